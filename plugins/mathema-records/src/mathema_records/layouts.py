"""Recognise a source file in which only comments and layout have changed, and follow its lines."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from .forms import tree_in

# A comment that mentions claims may be an error, which only a survey would report.
_TELLING_COMMENT = re.compile(rb"(?i)#.*claim")


class Layout(NamedTuple):
    """A file without its comments."""

    syntax: str  # a hash
    lines: list[int]  # of each statement and decorator


def layout_of(source: bytes) -> Layout | None:
    """None if its comments may matter, or if it does not parse."""
    if _TELLING_COMMENT.search(source):
        return None
    try:
        tree = tree_in(source)
        syntax = sha256(ast.dump(tree).encode(errors="backslashreplace")).hexdigest()[:24]
    except (SyntaxError, ValueError, RecursionError):
        return None
    return Layout(syntax, _lines(tree))


def _lines(holder: ast.AST) -> list[int]:
    lines = [each.lineno for each in getattr(holder, "decorator_list", ())]
    lines += [holder.lineno] if isinstance(holder, ast.stmt) else []
    for child in ast.iter_child_nodes(holder):
        if not isinstance(child, ast.expr):
            lines += _lines(child)
    return lines


def moved_lines(then: Layout, path: str) -> Callable[[int], int] | None:
    """Where each line of a file has gone. None unless it is still the same code."""
    now = layout_of(Path(path).read_bytes())
    if now is None or now.syntax != then.syntax:
        return None

    def moved(line: int) -> int:
        place = bisect_right(then.lines, line) - 1
        return line if place < 0 else line + now.lines[place] - then.lines[place]

    return moved
