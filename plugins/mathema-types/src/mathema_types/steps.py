"""Numbers on a step. A point holds the count of steps."""

from __future__ import annotations

import math
import sys
from dataclasses import replace
from fractions import Fraction
from typing import Any

from mathema.claims import Region
from mathema.ir import Node, Range, apply
from mathema.semantics.domains import Member

from .sets import whole_numbers


def exactly(number: Any) -> Fraction:
    """A number as it is written, so that 0.1 is one tenth. Raises `ValueError` for no number."""
    if isinstance(number, Member) and number.node.op == "const":
        return Fraction(number.node.data)
    return Fraction(float.__repr__(number) if isinstance(number, float) else number)


def common_step(first: Fraction | None, second: Fraction) -> Fraction:
    """The least step whose multiples are those of both."""
    if first is None:
        return second
    top = math.lcm(first.numerator, second.numerator)
    return Fraction(top, math.gcd(first.denominator, second.denominator))


class Steps:
    """The multiples of a step, as floats or ints. Subclasses read them as other types."""

    def __init__(self, region: Region, step: Fraction) -> None:
        self.described = region
        self.step = common_step(step, Fraction(1)) if region.kind == "int" else step
        self.neighbours = getattr(region.scalar, "neighbours", None)  # of a narrow float

    def read(self, code: int) -> Any:
        if self.described.kind == "int":
            return int(code) * self.step.numerator
        nearest = int(code) * self.step.numerator / self.step.denominator
        return self.neighbours(nearest)[0] if self.neighbours else nearest

    def symbolic(self, code: Node) -> Any:
        top, bottom = self.step.as_integer_ratio()
        scaled = code if top == 1 else apply("mul", code, top)
        # A quotient of ints rounds once, as the value that is run does.
        return scaled if self.described.kind == "int" else apply("div", scaled, bottom)

    def stored(self, code: int) -> Any:
        return self.read(code)

    def number(self, value: Any) -> Fraction:
        """A value's place on the line. Raises `ValueError` or `TypeError` if it has none."""
        return exactly(value)

    def code_of(self, value: Any) -> int | None:
        try:
            return round(self.number(value) / self.step)
        except (ValueError, TypeError, ArithmeticError):
            return None

    def grains(self) -> tuple[int, ...]:
        """Counts whose multiples are round. Rounding meets a tie at half of a last digit."""
        units = (half * Fraction(10) ** k for k in range(-6, 3) for half in (1, 5))
        counts = (unit / self.step for unit in units)
        return tuple(int(count) for count in counts if count > 1 and count.denominator == 1)

    def region(self, landmarks: list[Any]) -> Region:
        """That of the counts."""
        region, span = self.described, self.described.range
        low, high = (x if isinstance(x, float) else x / self.step for x in (span.low, span.high))
        counts = replace(region, range=Range(low, high, span.low_open, span.high_open))
        grains = self.grains()
        marked = (code for code in map(self.code_of, landmarks) if code is not None)
        excluded = (self.number(each) / self.step for each in region.excluded if each is not None)
        return replace(
            whole_numbers(counts),
            excluded=tuple(int(each) for each in excluded if each.denominator == 1),
            limit=self._most(),
            coding=self,
            landmarks=tuple(dict.fromkeys([*marked, *(k * g for g in grains for k in (1, 3, -1))])),
            grains=grains,
        )

    def _most(self) -> float:
        """The largest count that is run in place of an infinite end."""
        return float(min(exactly(self.described.limit) / self.step, exactly(sys.float_info.max)))
