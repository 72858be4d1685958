"""Claims declared in a docstring, under a `Claims:` heading."""

from __future__ import annotations

import ast
import inspect
import re
import warnings
from pathlib import Path

from ..errors import ClaimError
from .claim import Claim

HEADING = re.compile(r"^[^\S\n]*claims?[^\S\n]*(?::|\n\s*-{3,}[^\S\n]*$)", re.I | re.M)
_ENTRY = re.compile(r"(?:[-*•]\s+)?(?:([\w-]+)\s*:(?!=)\s*)?(.*)", re.S)


def docstring_claims(docstring: str | None, file: str = "", line: int = 0) -> list[Claim]:
    """Each entry is `name: claim` or a bare claim, and goes on over lines indented further.

    `line` is where the docstring starts.
    """
    text = (docstring or "").replace("\r\n", "\n").expandtabs()
    claims = []
    for heading in HEADING.finditer(text):
        first = line + text.count("\n", 0, heading.end())
        underlined = heading.group().rstrip().endswith("-")
        indent = _indent(heading.group()) if heading.start() else -1
        entries = _entries(text[heading.end() :].split("\n"), indent, underlined)
        if not entries:
            raise ClaimError(f"{file}:{first}: the docstring's `Claims:` section is empty")
        for offset, entry in entries:
            parts = _ENTRY.fullmatch(entry)
            assert parts
            claims.append(
                Claim(parts[2].strip("`"), parts[1] or "", file=file, line=first + offset)
            )
    return claims


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _entries(lines: list[str], heading_indent: int, underlined: bool) -> list[tuple[int, str]]:
    entries = [(0, lines[0].strip())] if lines[0].strip() else []
    level = heading_indent if entries else None
    for offset, line in enumerate(lines[1:], 1):
        if not line.strip():
            if level is not None and level <= heading_indent and not underlined:
                break  # entries level with the heading end at a blank line
            continue
        level = _indent(line) if level is None else level
        starts_section = lines[offset + 1 : offset + 2] and lines[offset + 1].strip()[:3] == "---"
        if starts_section or (
            _indent(line) < level and _indent(line) <= max(heading_indent, level - 4)
        ):
            break
        if _indent(line) > level and not re.match(r"\s*[\w-]+\s*:(?!=)", line):
            entries[-1] = (entries[-1][0], f"{entries[-1][1]} {line.strip()}")
        else:
            entries.append((offset, line.strip()))
    return entries


def mentions_claims(path: Path) -> bool:
    """Whether a source file has a docstring with claims, or might have. It runs nothing."""
    source = path.read_bytes()
    if not re.search(rb"claims?[^!-~]*(:|---)", source, re.I):
        return False
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        return True  # importing it will say what is wrong
    functions = (n for n in nodes if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
    return any(HEADING.search(ast.get_docstring(each, clean=False) or "") for each in functions)


def declared_in(function: object) -> list[Claim]:
    """The claims in a function's own docstring."""
    docstring = getattr(function, "__doc__", None)
    if not isinstance(docstring, str) or not HEADING.search(docstring):
        return []
    try:
        lines, start = inspect.getsourcelines(function)  # type: ignore[arg-type]
        file = inspect.getsourcefile(inspect.unwrap(function)) or ""  # type: ignore[arg-type]
    except (OSError, TypeError):
        return docstring_claims(docstring)
    opening = (i for i, line in enumerate(lines) if re.match(r"\s*[rRuU]?['\"]", line))
    return docstring_claims(docstring, file, start + next(opening, 0))
