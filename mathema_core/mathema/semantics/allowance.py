"""How far each comparison of a claim may miss."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Protocol

from ..claims import Term

RELATIVE_EQUAL, RELATIVE_ORDER = 1e-6, 1e-12
FLOOR = 1e-12  # of the size of the function's results, for sides that cross or cancel to zero
DOUBLE = 53  # the bits of precision that these figures are meant for
_PLAIN_KINDS = frozenset(["number", "constant", "object", "neg", "add", "sub", "mul", "div", "pow"])


@dataclass(eq=False)
class Allowance:
    """What one comparison may miss by on the computation line: the larger of the two figures."""

    absolute: float = 0.0
    relative: float = 0.0  # to the larger side
    for_exact_numbers: bool = False  # whether it applies to ints, Decimals and Fractions too
    sides: tuple[Term, ...] = ()
    has_floor: bool = False  # then `absolute` is set from the size of the results, once needed

    def settle(self, size: float, bits: int) -> None:
        """Set the floor. A narrower float keeps the same share of its digits as a double."""
        self.relative **= bits / DOUBLE
        self.absolute = size * FLOOR ** (bits / DOUBLE)

    def between(self, op: str, left: Term, right: Term) -> Leeway:
        """The same allowance for any comparison."""
        return self


@dataclass(frozen=True)
class Within:
    """A leeway that the claim states. It is part of the relation, so it is on both lines."""

    amount: Any  # a number, as its reader has it
    is_relative: bool

    def between(self, op: str, left: Term, right: Term) -> Leeway:
        """It is the same for every comparison under it."""
        return self


Leeway = Allowance | Within
EXACT = Allowance()


class Policy(Protocol):
    """Gives each comparison of a relation its leeway."""

    def between(self, op: str, left: Term, right: Term) -> Leeway:
        """The leeway of one comparison."""


class Allowances:
    """Those of one claim. Runs and proofs in floats share them, so they cannot drift apart."""

    def __init__(self, tolerance: float | None) -> None:
        self.tolerance = tolerance
        self.unsettled: list[Allowance] = []  # those whose floor is not yet known
        self._made: dict[tuple[str, int, int], Allowance] = {}

    def between(self, op: str, left: Term, right: Term) -> Allowance:
        """The allowance of one comparison, the same object each time."""
        key = (op, id(left), id(right))
        if key not in self._made:
            self._made[key] = allowance = self._new(op, left, right)
            if allowance.has_floor:
                self.unsettled.append(allowance)
        return self._made[key]

    def _new(self, op: str, left: Term, right: Term) -> Allowance:
        sides = (left, right)
        kinds = {term.kind for side in sides for term in side.walk()}
        if op in ("lt", "gt", "ne") or "roundoff" in kinds:
            return Allowance(sides=sides)
        if self.tolerance is not None:
            return Allowance(self.tolerance, 0.0, for_exact_numbers=True, sides=sides)
        is_bound = op in ("le", "ge", "member")
        if is_bound and any(map(is_plain_number, sides)):
            return Allowance(sides=sides)  # callers pass such results to `sqrt`, `acos` and `log`
        relative = RELATIVE_ORDER if op in ("le", "ge") else RELATIVE_EQUAL
        is_estimate = bool(kinds & {"derivative", "integral", "limit"})  # it has its own error
        return Allowance(0.0, relative, op == "approx", sides, has_floor=not is_estimate)


def is_plain_number(term: Term) -> bool:
    """Whether a term is a number as people write one: `0`, `-1`, `1/3` or `2*pi`."""
    return all(each.kind in _PLAIN_KINDS for each in term.walk())
