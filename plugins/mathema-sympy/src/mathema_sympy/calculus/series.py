"""Asymptotic series that carry their own error terms, so that what they say is exact."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction

from mathema.ir import PI, Node, apply, fresh, substitute
from mathema.ir.polynomials import Intractable, Ratio

from .. import budgets
from ..effort import charge
from ..laws import Laws
from ..signs import holds
from .derivatives import plain_slope, regular
from .scales import ONE, Scale, Scales

# A sum of scales, each times a constant or, for None, times something that stays bounded.
Series = dict[Scale, Ratio | None]
BOUNDED: Series = {ONE: None}
_T = fresh("real")


class Imprecise(Intractable):
    """An error term hides what was asked for. More terms may show it."""


class Expansions:
    """Arithmetic and the elementary functions on series, keeping `order` terms of each function."""

    def __init__(self, laws: Laws, order: int) -> None:
        self.laws, self.order, self.scales = laws, order, Scales(laws)
        self.number = laws.ring.number

    def constant(self, value: Ratio | int | Fraction) -> Series:
        """A series of one term, or of none for zero."""
        return {ONE: value if isinstance(value, Ratio) else self.number(value)} if value else {}

    def _collect(self, terms: Iterable[tuple[Scale, Ratio | None]]) -> Series:
        total: Series = {}
        for scale, value in terms:
            before = total.get(scale, self.number(0))
            total[scale] = None if value is None or before is None else before + value
        errors = [scale for scale, value in total.items() if value is None]
        return {
            scale: value
            for scale, value in total.items()
            if (value is None or value) and not any(self.scales.exceeds(e, scale) for e in errors)
        }

    def add(self, *terms: Series) -> Series:
        """The sum."""
        return self._collect(pair for each in terms for pair in each.items())

    def times(self, a: Series, b: Series) -> Series:
        """The product."""
        charge(self.laws.session, budgets.series_product(len(a) * len(b)))
        return self._collect(
            (self.scales.times(m, n), None if c is None or d is None else self.laws.reduce(c * d))
            for m, c in a.items()
            for n, d in b.items()
        )

    def scaled(self, series: Series, factor: Ratio | int | Fraction) -> Series:
        """A constant multiple."""
        return self.times(series, self.constant(factor))

    def lead(self, series: Series) -> tuple[Scale, Ratio]:
        """The term of the greatest scale."""
        scale = self.scales.greatest(list(series))
        if not isinstance(scale, Scale):
            raise Intractable
        if (value := series[scale]) is None:
            raise Imprecise
        return scale, value

    def sign(self, series: Series) -> int:
        """The sign that the series ends up with."""
        sign = self.scales.sign(self.lead(series)[1]) if series else 0
        if sign is None:
            raise Intractable
        return sign

    def parts(self, series: Series) -> tuple[Series, Ratio | None, Series]:
        """The terms that grow, the constant, and the terms that vanish."""
        trends = {scale: self.scales.trend(scale) for scale in series}
        if None in trends.values():
            raise Intractable
        large, small = ({m: c for m, c in series.items() if trends[m] == t} for t in (1, -1))
        return large, series.get(ONE, self.number(0)), small

    def _taylor(self, function: Node, centre: Ratio, small: Series) -> Series:
        at = {_T: self.laws.ring.node(centre)}
        if not small:
            return self.constant(self.laws.value(substitute(function, at)))
        smooth = substitute(regular(function, _T), at)
        if not holds(self.laws.goal.showing(smooth), self.laws.session):
            raise Intractable
        total: Series = {self.scales.power(scale, self.order): None for scale in small}
        raised = self.constant(1)
        for count in range(self.order):
            if count:
                function, raised = plain_slope(function, _T), self.times(raised, small)
            value = self.laws.value(substitute(function, at)) / math.factorial(count)
            total = self.add(total, self.scaled(raised, value))
        return total

    def _around_lead(self, series: Series, function: Node) -> Series:
        """A function of the series divided by its leading term, which must not be zero."""
        scale, value = self.lead(series)
        rest = {other: each for other, each in series.items() if other != scale}
        small = self.times(rest, {self.scales.power(scale, -1): value**-1})
        return self._taylor(function, self.number(1), small)

    def power(self, base: Series, exponent: Ratio) -> Series:
        """A constant power."""
        count = exponent.constant
        if count is not None and count.denominator == 1 and count >= 0:
            result = self.constant(1)
            for _ in range(int(count)):
                result = self.times(result, base)
            return result
        if not base and self.scales.sign(exponent) == 1:
            return {}
        scale, value = self.lead(base)
        if not self.laws.shows("ne" if count and count.denominator == 1 else "gt", value):
            raise Intractable
        lead: Series = {self.scales.power(scale, exponent): self.laws.power(value, exponent)}
        raised = apply("pow", _T, self.laws.ring.node(exponent))
        return self.times(lead, self._around_lead(base, raised))

    def log(self, series: Series) -> Series:
        """The logarithm."""
        if self.sign(series) != 1:
            raise Intractable
        scale, value = self.lead(series)
        growth: Series = {self.scales.as_scale(thing): c for thing, c in scale.parts.items()}
        rest = self._around_lead(series, apply("log", _T))
        return self.add(growth, self.constant(self.laws.log(value)), rest)

    def exp(self, series: Series) -> Series:
        """The exponential."""
        large, centre, small = self.parts(series)
        known = [(self.scales.as_part(m), c) for m, c in large.items() if c is not None]
        if len(known) < len(large):
            if self.sign(series) > 0:
                raise Imprecise
            scale, value = self.lead(series)  # half of a falling lead outweighs all the rest
            return {self.scales.exp([(self.scales.as_part(scale), value / 2)]): None}
        rest = BOUNDED if centre is None else self._taylor(apply("exp", _T), centre, small)
        return self.times({self.scales.exp(known): self.number(1)}, rest)

    def function(self, op: str, series: Series) -> Series:
        """Any other function of one number."""
        large, centre, small = self.parts(series)
        if large and op in ("atan", "erf"):
            return self._far(op, series)
        if large or centre is None:
            if op == "floor":
                return self.add(series, BOUNDED)
            if op in ("sin", "cos", "atan", "erf"):
                return BOUNDED
            raise Imprecise
        if op == "floor" and self.laws.ring.whole(centre):
            return self.constant(centre - int(self.sign(small) < 0))
        if op == "asin" and centre.constant in (1, -1):  # asin(u) = ±(π/2 - asin(√(1 - u²)))
            gap = self.add(self.constant(1), self.scaled(self.times(series, series), -1))
            rest = self.function(op, self.power(gap, self.number(Fraction(1, 2))))
            quarter = self.constant(self.laws.value(PI) / 2)
            return self.scaled(self.add(quarter, self.scaled(rest, -1)), centre)
        return self._taylor(apply(op, _T), centre, small)

    def _far(self, op: str, series: Series) -> Series:
        """`atan` or `erf` of what tends to an infinity: its limit, less a tail."""
        sign, inverse = self.sign(series), self.power(series, self.number(-1))
        if op == "atan":
            level, tail = self.laws.value(PI) / 2, self.function(op, inverse)
        else:  # the tail is exp(-u²) / (u √π) * (1 + O(1/u²))
            bell = self.exp(self.scaled(self.times(series, series), -1))
            near_one = self.add(self.constant(1), self.times(self.times(inverse, inverse), BOUNDED))
            tail = self.times(self.times(bell, inverse), near_one)
            level, tail = (
                self.number(1),
                self.scaled(tail, self.laws.value(apply("sqrt", PI)) ** -1),
            )
        return self.add(self.constant(level * sign), self.scaled(tail, -1))
