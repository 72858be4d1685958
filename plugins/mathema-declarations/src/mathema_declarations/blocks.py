"""The pieces of a source file that people write prose in, and what in them reads as a claim."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Literal

from mathema.errors import ClaimError, TargetError
from mathema.sources.claim import Claim, parse
from mathema.sources.docstrings import ENTRY, docstring_claims, reads_as_claim

from .trees import FUNCTIONS, UNREADABLE, syntax_tree

Kind = Literal["function", "assigned", "class", "module", "string", "comment"]
_CALL_OF_F = re.compile(rb"f\((?<![\w.]f\().*[<>=]")  # it starts with a literal, to be quick
_INTRODUCED = re.compile(r"\b(?i:claims?)\b[^:\n]{0,30}:\W*?\s(.*)")
_SECTION = re.compile(r"\W*([A-Z][\w ]*?)\W*")
_DESCRIBING = ("Note", "Notes", "Example", "Examples", "Returns", "References")
_OVER_A_DOMAIN = re.compile(r"(for|let) .*\bf\(")


@dataclass(frozen=True)
class Block:
    """A docstring, a loose string or a comment. `lines` start with its owner's definition."""

    kind: Kind
    owner: str  # a qualified name; empty for the module
    lines: range
    claims: tuple[Claim, ...]  # those under a heading
    strays: tuple[int, ...]  # the lines that read as claims, and are under none


def content(path: Path) -> bytes:
    """A source file's bytes."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise TargetError(f"{path}: {error.strerror}") from None


def blocks_of(path: Path) -> tuple[Block, ...] | None:
    """Those with something that reads as a claim. None if that takes a parse, and it fails."""
    source = content(path)
    if b"claim" not in source.lower() and not _CALL_OF_F.search(source):
        return ()
    try:
        return _blocks(source)
    except UNREADABLE:
        may_declare = re.search(rb"(?im)^\W*claims?\W*(:|$)", source.replace(b"\r", b"\n"))
        return None if may_declare else ()


@lru_cache(maxsize=4096)
def _blocks(source: bytes) -> tuple[Block, ...]:
    tree = syntax_tree(source)
    texts = [*_strings(tree, ""), *_comments(source)]
    blocks = (_read(*each) for each in texts)
    return tuple(each for each in blocks if each.claims or each.strays)


def _read(kind: Kind, owner: str, start: int, line: int, text: str) -> Block:
    is_live = kind in ("function", "assigned")
    try:
        claims = docstring_claims(text, "", line)
    except ClaimError:  # an empty section, which importing its function reports
        claims = [Claim("", line=line)]
    if not (is_live or any(reads_as_claim(each.text) for each in claims)):
        claims = []
    strays = () if kind == "comment" else tuple(_strays(text, line, claims))
    return Block(kind, owner, range(start, line + text.count("\n") + 1), tuple(claims), strays)


def _strays(text: str, first: int, claims: list[Claim]) -> Iterator[int]:
    """Lines that are claims in full, or that follow the word, and that no section took."""
    is_announced, is_described = False, False
    for number, line in enumerate(text.split("\n"), first):
        if section := _SECTION.fullmatch(line):
            is_described = section[1] in _DESCRIBING  # where a formula only explains
        name, entry = _entry(line)
        if not entry or entry.startswith((">>>", "...", "$ ")):
            is_announced = is_announced or _announces(line)
            continue
        introduced = _INTRODUCED.search(line)
        meant = _entry(introduced[1])[1] if introduced else entry
        is_taken = any(
            each.line == number or (each.line < number and entry in each.text) for each in claims
        )
        if not is_taken and "(" in meant and reads_as_claim(meant):
            is_labelled = name.islower() and "f(" in meant
            is_likely = (is_labelled or _OVER_A_DOMAIN.match(meant)) and not is_described
            if ((introduced or is_announced) and "f(" in meant) or (is_likely and _parses(meant)):
                yield number
        is_announced = _announces(line)


def _announces(line: str) -> bool:
    return bool(re.search(r"(?i)claims?\b.*:\W*$", line))


def _entry(line: str) -> tuple[str, str]:
    parts = ENTRY.fullmatch(line.expandtabs().strip())
    assert parts
    return parts[1] or "", parts[2]


def _parses(text: str) -> bool:
    try:
        parse(text)
    except ClaimError:
        return False
    return True


def _text(node: ast.AST | None) -> str | None:
    """A string literal's text, also if formatting keeps it from being a docstring."""
    if isinstance(node, ast.JoinedStr):
        return "".join(_text(part) or "x" for part in node.values)
    if isinstance(node, ast.BinOp):
        return _text(node.left)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return _text(node.func.value)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _strings(
    holder: ast.AST, owner: str, prefix: str = ""
) -> Iterator[tuple[Kind, str, int, int, str]]:
    for node in ast.iter_child_nodes(holder):
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            name = prefix + node.name
            inside = "." if isinstance(node, ast.ClassDef) else ".<locals>."
            yield from _strings(node, name, name + inside)
        elif isinstance(node, ast.Expr) and (text := _text(node.value)):
            kind = _kind(holder, node)
            start = getattr(holder, "lineno", 1) if kind == "function" else node.lineno
            yield kind, owner, start, node.lineno, text
        elif isinstance(node, ast.Assign | ast.AugAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            is_docstring = isinstance(target, ast.Attribute) and target.attr == "__doc__"
            if is_docstring and (text := _text(node.value)):
                name = prefix + ast.unparse(target).removesuffix(".__doc__")
                yield "assigned", name, node.lineno, node.value.lineno, text
        elif not isinstance(node, ast.expr):
            yield from _strings(node, owner, prefix)


def _kind(holder: ast.AST, node: ast.Expr) -> Kind:
    if not isinstance(holder, (*FUNCTIONS, ast.ClassDef, ast.Module)):
        return "string"
    if holder.body[0] is not node or not isinstance(node.value, ast.Constant):
        return "string"
    if isinstance(holder, FUNCTIONS):
        return "function"
    return "class" if isinstance(holder, ast.ClassDef) else "module"


def _comments(source: bytes) -> Iterator[tuple[Kind, str, int, int, str]]:
    """Runs of comment lines, but not code that was commented out."""
    if not re.search(rb"(?i)#\W*claim", source):
        return
    lines = io.BytesIO(b"\n".join([*source.splitlines(), b""])).readline
    comments = [each for each in tokenize.tokenize(lines) if each.type == tokenize.COMMENT]
    for _, numbered in groupby(enumerate(comments), lambda pair: pair[1].start[0] - pair[0]):
        run = [each for _, each in numbered]
        text = "\n".join(each.string[1:] for each in run)
        if '"""' not in text and "'''" not in text:
            yield "comment", "", run[0].start[0], run[0].start[0], text
