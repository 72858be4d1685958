"""Numbers that note what code compares them with, divides by them and rounds them to."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable
from typing import Any

MAX_OPERATIONS = 3000  # after so many in one run, results are plain numbers again
_REPEATS = 3  # an instruction in a loop counts as so many sites, for its first passes
_OURS = ("mathema.", "mathema_search.")  # checking an input against its domain is no boundary

Site = tuple[str, Any, int, int]  # a target's kind, the code, the instruction, and the pass


class Notes:
    """What one run did with its numbers."""

    def __init__(self) -> None:
        self.values: dict[Site, Any] = {}
        self.operations = 0

    def watch(self, value: Any) -> Any:
        """The same data, with each number in it watched."""
        if type(value) is list:
            return [self.watch(each) for each in value]
        self.operations += 1
        if type(value) not in _WATCHED or self.operations > MAX_OPERATIONS:
            return value
        watched = _WATCHED[type(value)](value)
        watched.notes = self
        return watched

    def add(self, kind: str, value: Any) -> None:
        """Note a value at the instruction that called the watched number's method."""
        frame = sys._getframe(2)
        if value == value and not frame.f_globals.get("__name__", "").startswith(_OURS):
            for turn in range(_REPEATS):
                site = (kind, frame.f_code, frame.f_lasti, turn)
                if site not in self.values:
                    self.values[site] = value
                    return


def _arithmetic(run: Callable[..., Any], is_reflected: bool) -> Callable[..., Any]:
    def method(self: Any, other: Any, *modulus: Any) -> Any:
        if not isinstance(other, int | float):
            return NotImplemented
        x, y = (other.real, self.real) if is_reflected else (self.real, other.real)
        if run in _DIVISIONS and type(self if is_reflected else other) in _WATCHED.values():
            self.notes.add("pole", y)
        elif run is pow and type(y) is float and not is_reflected:
            self.notes.add("pole", x)
        if run in _DIVISIONS[1:] and y:
            self.notes.add("step", x // y)
        return self.notes.watch(run(x, y, *modulus))

    return method


def _comparison(run: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Any, other: Any) -> Any:
        if not isinstance(other, int | float):
            return NotImplemented
        self.notes.add("zero", self.real - other.real)
        return run(self.real, other.real)

    return method


def _unary(run: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Any, *digits: Any) -> Any:
        result = run(self.real, *digits)
        if run in (abs, bool):
            self.notes.add("zero", self.real)
        elif run is not operator.neg:
            self.notes.add("step", result)
        return result if run is int else self.notes.watch(result)

    return method


def _methods() -> dict[str, Any]:
    # With no hash, a watched number cannot become the key of a cache and so outlive its run.
    methods: dict[str, Any] = {"__hash__": None}
    for run in (*_DIVISIONS, operator.add, operator.sub, operator.mul, pow, *_ON_BITS):
        name = run.__name__.rstrip("_")
        methods[f"__{name}__"] = _arithmetic(run, False)
        methods[f"__r{name}__"] = _arithmetic(run, True)
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        methods[f"__{name}__"] = _comparison(getattr(operator, name))
    for run in (abs, bool, int, round, math.floor, math.ceil, math.trunc, operator.neg):
        methods[f"__{run.__name__}__"] = _unary(run)
    return methods


_DIVISIONS: tuple[Any, ...] = (operator.truediv, operator.floordiv, operator.mod, divmod)
_ON_BITS = (operator.and_, operator.or_, operator.xor, operator.lshift, operator.rshift)
_WATCHED: dict[type, Any] = {kind: type("Watched", (kind,), _methods()) for kind in (int, float)}
