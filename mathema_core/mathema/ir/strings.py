"""Operations on text. Each is total, and means exactly what Python's method of that name does."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any

from .nodes import Node, Type, postorder

_Row = tuple[Type, Callable[..., Any] | None]
MAX_LENGTH = 1 << 20  # an evaluator gives up on longer text
CASES = ("upper", "lower", "casefold", "swapcase", "title", "capitalize")
TESTS = (
    "isalnum", "isalpha", "isascii", "isdecimal", "isdigit", "isidentifier", "islower",
    "isnumeric", "isprintable", "isspace", "istitle", "isupper",
)  # fmt: skip


def _repeat(text: str, count: int) -> str:
    if len(text) * count > MAX_LENGTH:
        raise OverflowError("the text is too long")
    return text * max(count, 0) if text else text


def _found_by(find: Callable[[str, str], Any]) -> Callable[[str, str], bool]:
    return lambda text, pattern: find(pattern, text) is not None


def _methods(result: Type, *names: str) -> dict[str, _Row]:
    return {name: (result, getattr(str, name)) for name in names}


# By name: the result's type, and how to compute it. In the graph each name has `str.` before it.
# The binder `str.map` joins the values of its body for each character of its second operand.
TEXT: dict[str, _Row] = {
    **_methods("str", *CASES, "replace", "lstrip", "rstrip"),
    **_methods("bool", *TESTS, "startswith", "endswith"),
    **_methods("int", "count", "find"),
    "len": ("int", len),
    "contains": ("bool", operator.contains),
    "concat": ("str", operator.add),
    "repeat": ("str", _repeat),
    "slice": ("str", lambda text, start, stop: text[start:stop]),
    "reverse": ("str", lambda text: text[::-1]),
    "decimal": ("str", str),  # of an int
    "format": ("str", lambda x, spec: format(x if isinstance(x, int | float) else None, spec)),
    # A pattern is a constant that compiles, and a replacement stands for itself.
    **{name: ("bool", _found_by(getattr(re, name))) for name in ("fullmatch", "match", "search")},
    "sub": ("str", lambda text, pattern, new: re.sub(pattern, lambda _: new, text)),
    "map": ("str", None),
}


def is_text(each: Node) -> bool:
    """Whether a node is an operation on text, or a variable that holds text."""
    return each.op.startswith("str.") or (each.op == "var" and each.type == "str")


def has_text(*roots: Node) -> bool:
    """Whether there is any such node, inside binders too."""
    return any(map(is_text, postorder(roots)))
