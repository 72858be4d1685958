"""Regular expressions as automata. Lookaround, backreferences and the like are unsupported."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from . import budgets
from .alphabet import Distinctions, Unsupported, test_of

# An item is ("char", c), ("class", name), ANY, ("either", sequences) or
# ("repeat", sequence, least, most).
Item = tuple[Any, ...]
Items = tuple[Item, ...]
ANY: Item = ("any",)
ANYTHING: Item = ("repeat", (ANY,), 0, math.inf)

_parser: Any = import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
_CATEGORIES = {"DIGIT": "d", "SPACE": "s", "WORD": "w"}
_CATEGORIES |= {f"NOT_{name}": letter.upper() for name, letter in _CATEGORIES.items()}
_OF_CLASSES = {re.ASCII: "a", re.IGNORECASE: "i"}
_LOOSELY = 1 << 20  # which is no flag of Python's
_UNDERSTOOD = re.UNICODE | re.ASCII | re.DOTALL | re.VERBOSE | re.IGNORECASE


def literal(text: str) -> Items:
    """Exactly this text."""
    return tuple(("char", c) for c in text)


def widths(pattern: str) -> tuple[int, float]:
    """Bounds on the length of a match."""
    least, most = _parser.parse(pattern).getwidth()
    return least, most if most < _parser.MAXREPEAT - 1 else math.inf


def parse(pattern: str, how: str = "fullmatch", loosely: bool = False) -> Items:
    """The texts in which `re.fullmatch`, `re.match` or `re.search` finds the pattern.

    `loosely` leaves out lookaround and inner anchors, which lets in more texts.
    """
    parts, flags = _parts(pattern)
    flags |= _LOOSELY if loosely else 0
    before: Items = (ANYTHING,) if how == "search" else ()
    after: Items = () if how == "fullmatch" else (ANYTHING,)
    if parts and _anchor(parts[0]) in ("AT_BEGINNING", "AT_BEGINNING_STRING"):
        before, parts = (), parts[1:]
    if parts and _anchor(parts[-1]) in ("AT_END", "AT_END_STRING"):
        allows_newline = after and _anchor(parts[-1]) == "AT_END"
        after, parts = (("repeat", literal("\n"), 0, 1),) if allows_newline else (), parts[:-1]
    return (*before, *_sequence(parts, flags), *after)


def parse_run(pattern: str) -> tuple[Item, bool]:
    """A pattern that is one character of a class, or a greedy run of them; and which it is."""
    parts, flags = _parts(pattern)
    is_run = len(parts) == 1 and str(parts[0][0]) == "MAX_REPEAT"
    if is_run and parts[0][1][:2] != (1, _parser.MAXREPEAT):
        raise Unsupported
    items = _sequence(parts[0][1][2] if is_run else parts, flags)
    if len(items) != 1 or items[0][0] not in ("char", "class", "any"):
        raise Unsupported
    return items[0], is_run


def _parts(pattern: str) -> tuple[list[Any], int]:
    parsed = _parser.parse(pattern)
    if parsed.state.flags & ~_UNDERSTOOD.value:
        raise Unsupported
    return list(parsed), parsed.state.flags


def _anchor(part: Any) -> str:
    return str(part[1]) if str(part[0]) == "AT" else ""


def _sequence(parts: Iterable[Any], flags: int) -> Items:
    return tuple(item for kind, value in parts for item in _items(str(kind), value, flags))


def _items(kind: str, value: Any, flags: int) -> Items:
    if kind == "LITERAL" and not flags & re.IGNORECASE:
        return literal(chr(value))
    if kind in ("ASSERT", "ASSERT_NOT", "AT") and flags & _LOOSELY:
        return ()
    if kind == "ANY":
        return (ANY if flags & re.DOTALL else ("class", "[^\n]"),)
    letters = "".join(letter for flag, letter in _OF_CLASSES.items() if flags & flag)
    prefix = f"(?{letters})" if letters else ""
    if kind in ("LITERAL", "NOT_LITERAL"):
        return (("class", f"{prefix}[{'' if kind == 'LITERAL' else '^'}\\U{value:08x}]"),)
    if kind == "IN":
        members = "".join(_member(str(each), detail) for each, detail in value)
        return (("class", f"{prefix}[{members}]"),)
    if kind == "BRANCH":
        return (("either", tuple(_sequence(each, flags) for each in value[1])),)
    if kind == "SUBPATTERN" and not value[1] and not value[2]:  # a group that sets no flag
        return _sequence(value[3], flags)
    if kind in ("MAX_REPEAT", "MIN_REPEAT"):
        most = math.inf if value[1] == _parser.MAXREPEAT else value[1]
        if max(value[0], most if most < math.inf else 0) <= budgets.MAX_REPEAT:
            return (("repeat", _sequence(value[2], flags), value[0], most),)
    raise Unsupported


def _member(kind: str, value: Any) -> str:
    if kind == "CATEGORY":
        return "\\" + _CATEGORIES[str(value).removeprefix("CATEGORY_")]
    if kind not in ("NEGATE", "LITERAL", "RANGE"):
        raise Unsupported
    ends = value if kind == "RANGE" else [value]
    return "^" if kind == "NEGATE" else "-".join(f"\\U{end:08x}" for end in ends)


def accepts(item: Item, c: str) -> bool:
    """Whether a character fits an item that takes one."""
    return item == ANY or bool(c == item[1] if item[0] == "char" else test_of(item[1])(c))


def note(items: Iterable[Item], seen: Distinctions) -> None:
    """Record what these items tell characters apart by."""
    for kind, *details in items:
        if kind in ("char", "class"):
            (seen.constants if kind == "char" else seen.classes).add(details[0])
        elif kind != "any":
            for inner in details[0] if kind == "either" else details[:1]:
                note(inner, seen)


class Recogniser:
    """A deterministic automaton, built as it is run. A state is what may still have to be read."""

    def __init__(self, items: Items) -> None:
        self._states: list[frozenset[Items]] = []
        self._numbers: dict[frozenset[Items], int] = {}
        self._moves: dict[tuple[int, str], int] = {}
        self._settled: list[bool | None] = []
        self.start = self._state([items])

    def _state(self, pending: list[Items]) -> int:
        seen, ready = set(), set()
        while pending:
            rest = pending.pop()
            if rest in seen:
                continue
            seen.add(rest)
            if len(seen) > budgets.MAX_POSITIONS:
                raise Unsupported
            kind, *details = rest[0] if rest else ("end",)
            if kind == "either":
                pending += [option + rest[1:] for option in details[0]]
            elif kind == "repeat":
                body, least, most = details
                again = ("repeat", body, max(least - 1, 0), most - 1)
                if least == 0:
                    pending.append(rest[1:])
                if most > 0:
                    pending.append((*body, again, *rest[1:]))
            else:
                ready.add(rest)
        is_certain = (ANYTHING,) in seen
        state = frozenset([(), (ANY, ANYTHING)] if is_certain else ready)
        if state not in self._numbers:
            self._numbers[state] = len(self._states)
            self._states.append(state)
            is_open = bool(state) and not is_certain
            self._settled.append(None if is_open else is_certain)
        return self._numbers[state]

    def read(self, state: int, text: str) -> int:
        """The state after more text."""
        for c in text:
            if (state, c) not in self._moves:
                rests = [rest[1:] for rest in self._states[state] if rest and accepts(rest[0], c)]
                self._moves[state, c] = self._state(rests)
            state = self._moves[state, c]
        return state

    def verdict(self, state: int, ended: bool) -> bool | None:
        """Whether the text matches, if that is known by now."""
        return () in self._states[state] if ended else self._settled[state]
