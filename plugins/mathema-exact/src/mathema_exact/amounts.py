"""The value of a Decimal or a Fraction, with what the precision of a context has done to it.

A Decimal that was rounded to the context's digits is computed truly by the graph, but in a way that
no prover can read. So it also carries the unrounded value and a bound on the gap. A comparison or a
rounding to cents is told to provers in terms of those, and is left open where the gap could decide.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from mathema.ir import FALSE, TRUE, Declined, Endpoint, Node, Value, apply
from mathema.ir.ops import DECIMAL_MODES
from mathema.libraries import Exact, Host

from .ratios import Ratio, either, quotient_within
from .wholes import Whole, choose, compare, greatest, least

# Far inside the exponents that a context is required to allow, so that nothing overflows.
MAX_DIGITS = 2000
_LARGEST = 10**MAX_DIGITS
_FINEST_SLACK = 30  # digits; a prover is told a smaller gap as this one, which keeps numerals short


@dataclass(frozen=True, eq=False)
class Amount(Exact):
    """A number that is `value`, and is at most `error` from `ideal`."""

    kind: type = field()
    value: Ratio
    ideal: Ratio
    error: Fraction = Fraction(0)
    digits: int = 0  # if not 0, the value is the ideal one rounded once to so many digits

    @classmethod
    def exactly(cls, kind: type, value: Ratio) -> Amount:
        """A number that was never rounded."""
        return cls(kind, value, value)

    def observed(self) -> dict[str, Node]:
        top, bottom = self.value.in_lowest_terms()
        return {"numerator": top.node, "denominator": bottom.node}

    def attribute(self, host: Host | None, name: str) -> Value:
        if self.kind is Fraction and name in ("numerator", "denominator"):
            return self.observed()[name]
        return NotImplemented

    def merged(self, condition: Node, other: Any) -> Amount | None:
        if (
            isinstance(other, Decimal | Fraction)
            and type(other) is self.kind
            and is_moderate(other)
        ):
            other = constant(other)
        if type(other) is not Amount or other.kind is not self.kind:
            return None
        return selected(condition, self, other)

    def __add__(self, other: Amount) -> Amount:
        if not self.error and not other.error:
            return self.exactly(self.kind, self.value + other.value)
        error = self.error + other.error
        return Amount(self.kind, self.value + other.value, self.ideal + other.ideal, error)

    def __sub__(self, other: Amount) -> Amount:
        if not self.error and not other.error:
            return self.exactly(self.kind, self.value - other.value)
        error = self.error + other.error
        return Amount(self.kind, self.value - other.value, self.ideal - other.ideal, error)

    def __mul__(self, other: Amount) -> Amount:
        if not self.error and not other.error:
            return self.exactly(self.kind, self.value * other.value)
        error = self.error * _finite(other.value.size) + other.error * _finite(self.ideal.size)
        digits = self.digits if other._is_shift else other.digits if self._is_shift else 0
        return Amount(self.kind, self.value * other.value, self.ideal * other.ideal, error, digits)

    def __truediv__(self, other: Amount) -> Amount:
        if not self.error and not other.error:
            return self.exactly(self.kind, self.value / other.value)
        ideal = self.ideal / other.ideal
        smallest = _smallest(other.value)
        if not smallest or (other.error and not abs(other.ideal).span[0]):
            raise Declined("divides a rounded Decimal by one that may be near zero, or the reverse")
        error = (self.error + other.error * _finite(ideal.size)) / smallest
        digits = self.digits if other._is_shift else 0
        return Amount(self.kind, self.value / other.value, ideal, error, digits)

    def __neg__(self) -> Amount:
        return replace(self, value=-self.value, ideal=-self.ideal)

    def __abs__(self) -> Amount:
        return replace(self, value=abs(self.value), ideal=abs(self.ideal))

    @property
    def _is_shift(self) -> bool:
        """Whether this is a constant power of ten, which moves the point and keeps the digits."""
        ratio = self.value
        is_unit = not self.error and ratio.top.constant == 1 and ratio.bottom.constant == 1
        return is_unit and _coefficient(ratio.unit) == 1

    def fits(self, digits: int) -> Node | None:
        """When so many digits certainly hold it; None if it is not a multiple of a decimal."""
        coefficient = _coefficient(self.value.unit)
        if coefficient is None or self.value.bottom.constant != 1:
            return None
        return compare("le", abs(self.value.top) * coefficient, 10**digits)

    def to_digits(self, digits: int, mode: str) -> Amount:
        """Rounded to so many significant digits."""
        if 0 < self.digits <= digits or self.fits(digits) is TRUE:
            return self
        top, bottom = self.value.terms
        relative = Fraction(10, 10**digits)
        low, high = map(_finite, self.value.span)
        span = low - abs(low) * relative, high + abs(high) * relative
        operands = (top.node, bottom.node, digits, DECIMAL_MODES.index(mode))
        value = quotient_within(
            Whole(apply("int.significant", 0, *operands), -math.inf, math.inf),
            Whole(apply("int.significant", 1, *operands), 1, math.inf),
            span,
        )
        error = _rounded_up(self.error + self.value.size * relative)
        return Amount(self.kind, value, self.ideal, error, 0 if self.error else digits)

    def compare(self, op: str, other: Amount) -> Node:
        """A comparison with another amount."""
        truth = self.value.compare(op, other.value)
        error = self.error + other.error
        if not error or truth is TRUE or truth is FALSE:
            return truth
        gap = self.ideal - other.ideal
        # Unequal ideal values are at least one step apart.
        is_small = gap.bottom.high < math.inf and error * gap.bottom.high < gap.unit
        if is_small and (self._keeps(other) or other._keeps(self)):
            return self.ideal.compare(op, other.ideal)
        slack = Ratio.of(0 if is_small else _slack(error))
        is_clear = abs(gap).compare("gt", slack)
        unclear = choose(truth, 1, 0).hidden().equals(1)
        return apply("ite", is_clear, self.ideal.compare(op, other.ideal), unclear)

    def _keeps(self, other: Amount) -> bool:
        """Whether this equals the other wherever its ideal value does."""
        return bool(self.digits) and not other.error and other.fits(self.digits) is TRUE

    def rounded(self, mode: str) -> Whole:
        """The integer that one of `decimal`'s rounding modes gives."""
        if not self.error:
            return self.value.rounded(mode)
        top, bottom = self.ideal.terms
        # Every mode changes its answer only at multiples of a half. An ideal value that is not
        # one of those is at least 1 / (2 * bottom) from them.
        is_small = bottom.high < math.inf and 2 * self.error * bottom.high < 1
        if is_small and self.digits and 10 * self.value.size < 10**self.digits:
            return self.ideal.rounded(mode)  # each such multiple has few enough digits to be kept
        if is_small:
            ends = [Ratio.of(top * 4 + step) / Ratio.of(bottom * 4) for step in (-1, 1)]
        else:
            ends = [self.ideal + Ratio.of(step * _slack(self.error)) for step in (-1, 1)]
        lower, upper = (end.rounded(mode) for end in ends)
        truly = self.value.rounded(mode)
        return greatest(lower, least(upper, truly.hidden())).known_within(truly.low, truly.high)

    def as_float(self) -> Node:
        """The nearest float, which dividing two ints gives."""
        if self.error or self.value.size > 10**300:
            raise Declined("a float is made of a Decimal that was rounded, or may be too large")
        top, bottom = self.value.terms
        return apply("div", top.node, bottom.node)


def is_moderate(value: Decimal | Fraction) -> bool:
    """Whether a real object is a finite number that can be written out."""
    if isinstance(value, Fraction):
        return bool(max(abs(value.numerator), value.denominator) < _LARGEST)
    if not value.is_finite():
        return False
    return max(abs(value.adjusted()), abs(int(value.as_tuple().exponent))) < MAX_DIGITS


def constant(value: Decimal | Fraction) -> Amount:
    """A real object that `is_moderate`."""
    return Amount.exactly(type(value), Ratio.of(Fraction(value)))


def selected(condition: Node, yes: Amount, no: Amount) -> Amount:
    """One of two amounts."""
    value = either(condition, yes.value, no.value)
    if not yes.error and not no.error:
        return Amount.exactly(yes.kind, value)
    digits = yes.digits if yes.digits == no.digits else 0
    ideal = either(condition, yes.ideal, no.ideal)
    return Amount(yes.kind, value, ideal, max(yes.error, no.error), digits)


def _coefficient(unit: Fraction) -> int | None:
    """The significant digits of a positive number, as an int; None if they never end."""
    scaled = unit * 10 ** unit.denominator.bit_length()
    if scaled.denominator != 1:
        return None
    digits = int(scaled)
    while digits % 10 == 0:
        digits //= 10
    return digits


def _smallest(divisor: Ratio) -> Fraction:
    """A magnitude that a ratio reaches unless it is zero."""
    step = divisor.unit / divisor.bottom.high if divisor.bottom.high < math.inf else 0
    return Fraction(max(abs(divisor).span[0], step))


def _finite(end: Endpoint) -> Fraction:
    if abs(end) > _LARGEST:
        raise Declined("nothing bounds this Decimal, so the digits that it loses are not known")
    return Fraction(end)


def _rounded_up(error: Fraction) -> Fraction:
    """A short fraction that is no smaller, so that a chain of errors stays cheap."""
    if not error:
        return error
    scale = Fraction(2) ** (error.numerator.bit_length() - error.denominator.bit_length() - 16)
    return math.ceil(error / scale) * scale


def _slack(error: Fraction) -> Fraction:
    """A power of ten that is no smaller than an error."""
    slack = Fraction(1, 10**_FINEST_SLACK)
    while slack < error:
        slack *= 10
    return slack
