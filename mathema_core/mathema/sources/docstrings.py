"""Claims declared in a docstring, under a `Claims:` heading."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import ClaimError
from ..registry import registry
from .claim import Claim

# Whatever is under the documented heading is a claim; under any other, it must read as one.
HEADING = re.compile(r"^[^\S\n]*C(?:laims|LAIMS)[^\S\n]*:[^\S\n]*$", re.M)
_ANY_HEADING = re.compile(
    r"^[^\S\n]*(?:[#*_:@=]+|\.\.)?[^\S\n]*claims?(?: \([\w ]*\))?(?:[*_#=]|[^\S\n])*"
    r"(?:[:\uff1a]+[*_]*|$)(?P<rule>[^\S\n]*\n[^\S\n]*[-=~^]{3,}[^\S\n]*$)?",
    re.I | re.M,
)
ENTRY = re.compile(r"(?:(?:[-*+•]|\d+[.)])\s+)?`*(?:\**([\w-]+)\**\s*:(?!=))?[\s`]*(.*?)`*", re.S)
_RELATION = r"(?:(?<![->])>(?!>>)|[<≤≥≠≈]|[=!~]=)"
_FORMULA = re.compile(
    rf"(?=.*\bf'*\().*(?:{_RELATION}|=)|[\w.]+\(.*(?:{_RELATION}|\bf\b)|always \S+ {_RELATION}"
    r"|always .*\bself\b|(?:for|let|∀) ?\S+ (?:in|be|∈) (?:[\[({\d]|[RZNC]\b)"
)


def reads_as_claim(text: str) -> bool:
    """Whether text is meant as a claim, even one with a mistake in it, and is not prose."""
    text = " ".join(text.split())
    word = re.fullmatch(r"(\w+)(?:[(\[].*[)\]])?(?: and .*)?", text)
    if word and any(word[1] in each.triggers for each in registry().providers("facts")):
        return True
    return bool(_FORMULA.match(text)) and not text.startswith(">>>")


def docstring_claims(docstring: str | None, file: str = "", line: int = 0) -> list[Claim]:
    """Each entry is `name: claim` or a bare claim, and goes on over lines indented further.

    `line` is where the docstring starts.
    """
    text = (docstring or "").replace("\r\n", "\n").expandtabs()
    claims: list[Claim] = []
    for heading in _ANY_HEADING.finditer(text):
        first = line + text.count("\n", 0, heading.end())
        indent = _indent(heading.group()) if heading.start() else -1
        entries = _entries(text[heading.end() :].split("\n"), indent, bool(heading["rule"]))
        found = [_claim(entry, file, first + offset) for offset, entry in entries]
        is_documented = HEADING.match(text, heading.start())
        if is_documented and not found:
            raise ClaimError(f"{file}:{first}: the docstring's `Claims:` section is empty")
        if is_documented or any(reads_as_claim(each.text) for each in found):
            claims += found
    return claims


def _claim(entry: str, file: str = "", line: int = 0) -> Claim:
    parts = ENTRY.fullmatch(entry)
    assert parts
    return Claim(parts[2], parts[1] or "", file=file, line=line)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _entries(lines: list[str], heading_indent: int, underlined: bool) -> list[tuple[int, str]]:
    entries = [(0, lines[0].strip())] if lines[0].strip() else []
    level = heading_indent if entries else None
    for offset, line in enumerate(lines[1:], 1):
        if not line.strip() or re.fullmatch(r"\s*```\w*\s*", line):
            continue
        is_level = level is not None and level <= heading_indent and not underlined
        after_gap = not lines[offset - 1].strip(" `")
        if is_level and after_gap and not reads_as_claim(_claim(line.strip()).text):
            break  # entries level with the heading end where prose follows a blank line
        if _ANY_HEADING.match(line):
            break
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
    """Whether a function of a source file has claims, or might have. It runs nothing."""
    return bool(registry().service("declarations").declares(path))


def declared_in(function: object) -> list[Claim]:
    """The claims in a function's own docstring."""
    docstring = getattr(function, "__doc__", None)
    if docstring is None and sys.flags.optimize > 1:  # `python -OO` drops docstrings
        docstring = registry().service("declarations").written_docstring(function)
    if not isinstance(docstring, str) or not _ANY_HEADING.search(docstring):
        return []
    if isinstance(function, type):
        return list(registry().service("declarations").class_claims(function))
    try:
        lines, start = inspect.getsourcelines(function)  # type: ignore[arg-type]
        file = inspect.getsourcefile(inspect.unwrap(function)) or ""  # type: ignore[arg-type]
    except (OSError, TypeError):
        return docstring_claims(docstring)
    opening = (i for i, line in enumerate(lines) if re.match(r"\s*[rRuU]?['\"]", line))
    return docstring_claims(docstring, file, start + next(opening, 0))


def examples(function: Any, parameters: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The arguments of each `>>>` call of the function that passes only constants."""
    yield from registry().service("declarations").examples(function, parameters)
