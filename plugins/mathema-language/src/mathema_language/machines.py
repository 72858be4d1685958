"""Each operation on text as a machine that reads a character at a time and has few states.

A machine that cannot know what to write guesses, and rejects a wrong guess later. So among the
runs that end well is always the one that writes what Python does.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mathema import ir
from mathema.ir import Node

from . import budgets, patterns
from .alphabet import SIGMA, SMALL_SIGMAS, Distinctions, Unsupported

Moves = list[tuple[Any, str]]  # each possible next state, with what is written
CASED = ("islower", "isupper", "istitle")
_ON_ONE = {*ir.strings.CASES, *ir.strings.TESTS, "fullmatch", "match", "search"}
_IN_A_BODY = {"const", "ite", "and", "or", "not", "eq", "ne", "str.concat", "str.contains"}


@dataclass
class Transducer:
    """`end` gives the last text written, or None if a guess was wrong."""

    start: Any
    read: Callable[[Any, str], Moves]
    end: Callable[[Any], str | None] = lambda state: ""
    is_spent: Callable[[Any], bool] = lambda state: False  # whether it will write no more


def constant(node: Node) -> Any:
    """A constant's value."""
    if node.op != "const":
        raise Unsupported
    return node.data


def machine_for(node: Node, seen: Distinctions) -> tuple[Node, Transducer]:
    """The text that a node reads, and its machine. Raises `Unsupported`."""
    name = node.op.removeprefix("str.")
    if node.op == "str.map":
        return node.args[1], _mapping(node, seen)
    if not ir.strings.is_text(node) or not node.args:
        raise Unsupported
    text, *rest = node.args
    if name in ir.strings.CASES:
        return text, _casing(name, seen)
    if name == "slice":
        return text, _slicing(*(_boundary(each, text) for each in rest))
    if name not in _WITH_CONSTANTS:
        raise Unsupported
    return text, _WITH_CONSTANTS[name](seen, *map(constant, rest))


def _replacing(seen: Distinctions, old: str, new: str) -> Transducer:
    if not old:
        raise Unsupported
    seen.constants.update(old, new)

    def read(held: str, c: str) -> Moves:
        held += c
        if held == old:
            return [("", new)]
        cut = next(at for at in range(len(held) + 1) if old.startswith(held[at:]))
        return [(held[cut:], held[:cut])]

    return Transducer("", read, end=lambda held: held)


def _substituting(seen: Distinctions, pattern: str, new: str) -> Transducer:
    try:
        item, is_run = patterns.parse_run(pattern)
    except Unsupported:
        return _substituting_anywhere(seen, pattern, new)
    patterns.note([item, *patterns.literal(new)], seen)

    def read(in_run: bool, c: str) -> Moves:
        return [(is_run, "" if in_run else new) if patterns.accepts(item, c) else (False, c)]

    return Transducer(False, read)


def _substituting_anywhere(seen: Distinctions, pattern: str, new: str) -> Transducer:
    """Any stretch may be a match. The state says whether one has begun."""
    if not patterns.widths(pattern)[0]:
        raise Unsupported
    seen.constants.update(new)
    return Transducer(False, lambda inside, c: [(False, c), (True, new), *[(True, "")] * inside])


def _stripped(seen: Distinctions, chars: str | None) -> Callable[[str], bool]:
    if chars is None:
        seen.classes.add(r"[\s]")  # the same as `isspace`, and quicker to list
        return str.isspace
    seen.constants.update(chars)
    return chars.__contains__


def _stripping_left(seen: Distinctions, chars: str | None = None) -> Transducer:
    goes = _stripped(seen, chars)
    return Transducer(True, lambda early, c: [(True, "") if early and goes(c) else (False, c)])


def _stripping_right(seen: Distinctions, chars: str | None = None) -> Transducer:
    goes = _stripped(seen, chars)

    def read(state: str, c: str) -> Moves:
        if not goes(c):
            return [] if state == "last run" else [("kept", c)]
        inner, last = ("inner run", c), ("last run", "")
        return [each for each in (inner, last) if state in ("kept", each[0])]

    return Transducer("kept", read, lambda s: None if s == "inner run" else "", "last run".__eq__)


def _casing(name: str, seen: Distinctions) -> Transducer:
    """The state says whether the next character is in the middle of a word."""
    first, later = ("title", "lower") if name in ("title", "capitalize") else (name, name)
    seen.maps.update([first, later])
    seen.classes.update(CASED if name == "title" else ())

    def read(inside: bool, c: str) -> Moves:
        change = later if inside else first
        # Which small sigma is written depends on the letters around it, so allow both.
        images = SMALL_SIGMAS if c == SIGMA and change in ("lower", "swapcase") else None
        is_cased = name == "title" and any(getattr(c, test)() for test in CASED)
        state = is_cased or name == "capitalize"
        return [(state, image) for image in images or [getattr(c, change)()]]

    return Transducer(False, read)


def _mapping(node: Node, seen: Distinctions) -> Transducer:
    (character,), (body, _) = ir.unbind(node)
    for each in ir.postorder([body]):
        name = each.op.removeprefix("str.")
        if name in _ON_ONE and each.args[0] is character:
            if name in ir.strings.CASES:
                seen.maps.add("title" if name == "capitalize" else name)
            elif name in ir.strings.TESTS:
                seen.classes.add(name)
            else:
                patterns.note(patterns.parse(constant(each.args[1]), name), seen)
        elif each.op == "const" and each.type == "str":
            seen.constants.update(each.data)
        elif each is not character and each.op not in _IN_A_BODY:
            raise Unsupported
    evaluate = ir.float_evaluator([body])
    return Transducer(None, lambda _, c: [(None, evaluate({character.data: c})[0])])


# One end of a slice is a machine too. It writes the characters that lie past that end.


def _from_anywhere(is_past: bool, c: str) -> Moves:
    return [(True, c)] if is_past else [(True, c), (False, "")]


def _boundary(end: Node, text: Node) -> Transducer:
    if end is ir.apply("str.len", text):
        return Transducer(None, lambda _, c: [(None, "")])
    if end.op != "const" or abs(end.data) > budgets.MAX_COUNT:  # it may be anywhere
        return Transducer(False, _from_anywhere, is_spent=bool)
    size = abs(end.data)
    if end.data >= 0:
        return Transducer(
            0, lambda n, c: [(n, c) if n == size else (n + 1, "")], is_spent=lambda n: n == size
        )

    def read(state: tuple[bool, int], c: str) -> Moves:
        skipped, count = state
        moves: Moves = []
        if count == 0:
            moves.append(((True, 0), ""))
        if count < size:
            moves.append(((skipped, count + 1), c))
        return moves

    return Transducer(
        (False, 0), read, lambda s: None if s[0] and s[1] < size else "", lambda s: bool(s[1])
    )


def _slicing(start: Transducer, stop: Transducer) -> Transducer:
    def read(state: tuple[Any, Any], c: str) -> Moves:
        return [
            ((low, high), "" if beyond else within)
            for low, within in start.read(state[0], c)
            for high, beyond in stop.read(state[1], c)
        ]

    def end(state: tuple[Any, Any]) -> str | None:
        return None if None in (start.end(state[0]), stop.end(state[1])) else ""

    return Transducer((start.start, stop.start), read, end, lambda state: stop.is_spent(state[1]))


def shape_of(node: Node, box: ir.Box) -> str | None:
    """A pattern for the values of a node that no machine computes, if one is known."""
    if node.op == "str.repeat" and node.args[0].op == "const":
        return f"(?:{re.escape(node.args[0].data)})*"
    if node.op == "str.decimal":
        return "[0-9]+" if ir.bounds(node.args[0], box)[0] >= 0 else "-?[0-9]+"
    return None


_WITH_CONSTANTS: dict[str, Callable[..., Transducer]] = {
    "replace": _replacing,
    "sub": _substituting,
    "lstrip": _stripping_left,
    "rstrip": _stripping_right,
}
