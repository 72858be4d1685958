"""Put claims into docstrings by editing text, so that every other byte of the source survives."""

from __future__ import annotations

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Sequence
from pathlib import Path

from mathema.errors import MathemaError, TargetError
from mathema.sources.claim import Claim
from mathema.sources.docstrings import docstring_claims

from .stored import replace_whole

Function = ast.FunctionDef | ast.AsyncFunctionDef
_INLINE = re.compile(r"\W*claims?\W*:", re.I)  # a heading with its entry on the same line
_LITERAL = re.compile(r"([rRuU]?)(\"\"\"|'''|\"|')(.*)\2", re.S)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_STEP = "    "


def put_in_docstrings(path: Path, wanted: Sequence[tuple[int, Claim]]) -> list[str]:
    """Give the function at each line a claim, in place of its namesake if it has one.

    For each, the reason why it was not done, or nothing. The file is replaced whole or not at all.
    """
    try:
        before = path.read_bytes()
        encoding = tokenize.detect_encoding(io.BytesIO(before).readline)[0]
        text = before.decode(encoding)
        if text.encode(encoding) != before:
            raise TargetError(f"its encoding, {encoding}, would not keep every byte")
        refusals = [""] * len(wanted)
        places = {_first_line(each): i for i, each in enumerate(_functions(_parse(text)))}
        for i, (line, claim) in enumerate(wanted):
            edited = line in places and _with_claim(text, places[line], claim, encoding)
            text = edited or text
            if not edited:
                refusals[i] = f"cannot edit this docstring; under `Claims:` put {_entry(claim)}"
        if not all(refusals):
            replace_whole(path, text.encode(encoding), before)
        return refusals
    except (OSError, SyntaxError, ValueError, MathemaError) as error:
        return [getattr(error, "strerror", None) or str(error)] * len(wanted)


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text)


def _functions(tree: ast.AST) -> list[Function]:
    return [node for node in ast.walk(tree) if isinstance(node, Function)]


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])


def _entry(claim: Claim) -> str:
    text = claim.text.strip()
    return f"{claim.name}: " * bool(claim.name) + (
        text if text.isprintable() else claim.statement.text
    )


def _with_claim(text: str, position: int, claim: Claim, encoding: str) -> str | None:
    """The edited source, if reading it back shows this change and no other."""
    tree = _parse(text)
    function = _functions(tree)[position]
    try:
        edited = _edit(text, function, claim, encoding)
        edited.encode(encoding)
        after = _parse(edited)
        old, new = (_take_claims(_functions(each)[position]) for each in (tree, after))
    except (SyntaxError, ValueError, IndexError, MathemaError):
        return None
    kept = [each for each in old if not (claim.name and each[0] == claim.name)]
    expected = sorted([*kept, (claim.name, claim.statement.text)])
    return edited if sorted(new) == expected and ast.dump(tree) == ast.dump(after) else None


def _take_claims(function: Function) -> list[tuple[str, str]]:
    """Remove a function's docstring from its tree, and give the claims in it."""
    docstring = ast.get_docstring(function, clean=False)
    del function.body[: docstring is not None]
    return [(each.name, each.statement.text) for each in docstring_claims(docstring)]


def _edit(text: str, function: Function, claim: Claim, encoding: str) -> str:
    lines, first = _LINE.findall(text), function.body[0]
    heading = lines[function.lineno - 1]
    newline = heading[len(heading.rstrip("\r\n")) :] or "\n"
    pad = _indentation(lines[_first_line(first) - 1])
    entry = _entry(claim)
    if ast.get_docstring(function) is None:
        at = _first_line(first) - 1
        while lines[at - 1].strip()[:1] in ("", "#"):  # a comment stays with its statement
            at -= 1
        body = _section(_escaped(entry, '"', encoding), pad, newline).lstrip()
        return "".join([*lines[:at], f'{pad}"""{newline}{pad}{body}"""{newline}', *lines[at:]])

    def offset(line: int | None, column: int | None) -> int:
        assert line and column is not None
        return sum(map(len, lines[: line - 1])) + len(lines[line - 1].encode()[:column].decode())

    start, end = (
        offset(first.lineno, first.col_offset),
        offset(first.end_lineno, first.end_col_offset),
    )
    literal = _LITERAL.fullmatch(text[start:end])
    if literal is None:
        raise ValueError("not one plain literal")
    prefix, quote, body = literal[1], literal[2][0] * 3, literal[3]
    entry = entry if prefix.lower() == "r" else _escaped(entry, quote[0], encoding)
    body = _edited_body(body, claim.name, entry, pad, newline)
    return f"{text[:start]}{prefix}{quote}{body}{quote}{text[end:]}"


def _escaped(entry: str, quote: str, encoding: str) -> str:
    entry = re.sub(f"{quote}(?={quote}|$)", rf"\\{quote}", entry.replace("\\", "\\\\"))
    return entry.encode(encoding, "backslashreplace").decode(encoding)


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _section(entry: str, pad: str, newline: str) -> str:
    step = "\t" if "\t" in pad else _STEP
    return f"{pad}Claims:{newline}{pad}{step}{entry}{newline}{pad}"


def _edited_body(body: str, name: str, entry: str, pad: str, newline: str) -> str:
    """The text between a docstring's quotes, with one entry replaced or added."""
    lines = _LINE.findall(body)
    claims = docstring_claims("".join(line.rstrip("\r\n") + "\n" for line in lines))
    namesake = next((each for each in claims if name and each.name == name), None)
    if not (namesake or claims) or (not namesake and _INLINE.match(lines[claims[-1].line])):
        prose = body.rstrip(" \t")
        gap = newline * (1 if prose.endswith(("\n", "\r")) else 2)
        return prose + gap + _section(entry, pad, newline)
    first = last = (namesake or claims[-1]).line
    indent, starts = _indentation(lines[first]), {each.line for each in claims}
    for at, line in enumerate(lines[first + 1 :], first + 1):
        if at in starts or (line.strip() and len(_indentation(line)) <= len(indent)):
            break
        last = at if line.strip() else last
    ending = lines[last][len(lines[last].rstrip("\r\n")) :]
    if namesake:
        lines[first : last + 1] = [lines[first][: _name_at(lines[first], name)] + entry + ending]
    else:
        bullet = re.match(r"[-*•]\s+|", lines[first].lstrip())
        lead = newline * (not ending) + indent + (bullet[0] if bullet else "")
        lines.insert(last + 1, lead + entry + ending)
    return "".join(lines)


def _name_at(line: str, name: str) -> int:
    found = re.search(rf"(?<![\w-]){re.escape(name)}\s*:", line)
    if found is None:
        raise ValueError("an escape hides the entry")
    return found.start()
