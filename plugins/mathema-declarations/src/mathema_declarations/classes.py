"""Where a class is defined, and the claims in its docstring."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from mathema.errors import ClaimError
from mathema.sources.claim import Claim
from mathema.sources.docstrings import docstring_claims, reads_as_claim

from .trees import UNREADABLE, syntax_tree


def _classes(holder: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.ClassDef]]:
    for node in ast.iter_child_nodes(holder):
        if isinstance(node, ast.ClassDef):
            yield prefix + node.name, node
            yield from _classes(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _classes(node, f"{prefix}{node.name}.<locals>.")
        elif not isinstance(node, ast.expr):
            yield from _classes(node, prefix)


@lru_cache(maxsize=16)
def _lines(source: bytes) -> dict[str, tuple[int, int]]:
    """By qualified name, where each class starts and where its body does."""
    return {
        name: (min([node.lineno, *(d.lineno for d in node.decorator_list)]), node.body[0].lineno)
        for name, node in _classes(syntax_tree(source))
    }


def _located(cls: type) -> tuple[str, int, int]:
    with suppress(OSError, TypeError, *UNREADABLE):
        if file := inspect.getsourcefile(cls):
            return file, *_lines(Path(file).read_bytes()).get(cls.__qualname__, (0, 0))
    return "", 0, 0


def class_place(cls: type) -> tuple[str, int]:
    """The file and line of a class's definition, if it has one."""
    return _located(cls)[:2]


def class_claims(cls: type) -> list[Claim]:
    """Those in its own docstring. There, `Claims:` may also head prose, as an insurer's would."""
    file, _, line = _located(cls)
    try:
        claims = docstring_claims(cls.__doc__, file, line)
    except ClaimError:
        if re.search(r"\balways\b.*\bself\.", cls.__doc__ or ""):
            raise
        return []
    return claims if any(reads_as_claim(each.text) for each in claims) else []
