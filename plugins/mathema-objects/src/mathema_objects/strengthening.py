"""Guess simple relations that are always true too. None is used until it is proven."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from mathema.claims import Term
from mathema.plain_data import literal

from .shapes import NUMBER, Shape

State = Mapping[str, Any]
MAX_QUANTITIES = 8  # that are compared with each other
_COMPARE = {"<=": operator.le, ">=": operator.ge, ">": operator.gt}


@dataclass(frozen=True)
class Quantity:
    """A field that is a number; or the `len`, `min` or `max` of one that is a list."""

    path: str
    measure: Any = None

    def __str__(self) -> str:
        return f"{self.measure.__name__}(self.{self.path})" if self.measure else f"self.{self.path}"

    @property
    def term(self) -> Term:
        """The quantity as a term about `self`."""
        term = Term("name", value="self")
        for name in self.path.split("."):
            term = Term("field", (term,), name)
        return Term("call", (term,), self.measure.__name__) if self.measure else term

    def of(self, state: State) -> Any:
        """None for an extreme of an empty list."""
        value = state[self.path]
        if self.measure in (min, max):
            return self.measure(value, default=None)
        return self.measure(value) if self.measure else value


@dataclass(frozen=True)
class Guess:
    """A comparison of a quantity with another, or with a constant."""

    left: Quantity
    op: str
    right: Quantity | float

    def __str__(self) -> str:
        right = self.right if isinstance(self.right, Quantity) else literal(self.right)
        return f"{self.left} {self.op} {right}"

    @property
    def term(self) -> Term:
        """The guess as a relation about `self`."""
        right = self.right.term if isinstance(self.right, Quantity) else _number(self.right)
        term = Term("compare", (self.left.term, right), (_COMPARE[self.op].__name__,))
        if self.left.measure not in (min, max):
            return term
        is_empty = Term("compare", (Quantity(self.left.path, len).term, _number(0)), ("eq",))
        return Term("or", (is_empty, term))

    def holds(self, state: State) -> bool:
        """Whether it is true of a real state."""
        try:
            left = self.left.of(state)
            right = self.right.of(state) if isinstance(self.right, Quantity) else self.right
            is_empty = left is None and self.left.measure is not None
            return is_empty or bool(_COMPARE[self.op](left, right))
        except (KeyError, TypeError):
            return False


def _number(value: float) -> Term:
    size = Term("number", value=literal(abs(value)))
    return Term("neg", (size,)) if value < 0 else size


def guesses(
    shapes: Sequence[Shape], states: Sequence[State], constants: Sequence[float]
) -> list[Guess]:
    """Bounds on the fields, and orders between them, that were true in every state seen."""

    def paths(*forms: Any) -> list[str]:
        return [path for path in shapes[0] if all(s.get(path) in forms for s in shapes)]

    lists = paths(list[int], list[float])
    numbers = [*map(Quantity, paths(int, float, NUMBER)), *(Quantity(p, len) for p in lists)]

    def true(candidates: Iterator[Guess]) -> list[Guess]:
        return [each for each in candidates if all(map(each.holds, states))]

    found: list[Guess] = []
    rising = sorted(constants)
    for each in (*numbers, *(Quantity(path, min) for path in lists)):
        found += true(Guess(each, ">=", c) for c in rising if c or each.measure is not len)[-1:]
        if each.measure is not len:
            found += true(Guess(each, op, 0) for op in (">", ">="))
    for each in (*numbers, *(Quantity(path, max) for path in lists)):
        found += true(Guess(each, "<=", c) for c in rising)[:1]
    found += true(Guess(a, "<=", b) for a, b in permutations(numbers[:MAX_QUANTITIES], 2))
    return list(dict.fromkeys(found))
