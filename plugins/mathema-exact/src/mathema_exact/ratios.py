"""Rational numbers as two integers, so that nothing in a graph of them is a float."""

from __future__ import annotations

import decimal
import math
from dataclasses import dataclass, replace
from fractions import Fraction

from mathema import ir
from mathema.ir import FALSE, TRUE, Bound, Endpoint, Node, apply

from .wholes import Number, Whole, choose, compare, greatest, whole

_X, _Y = ir.var("x"), ir.var("y")
_ONE = whole(1)


def _span(op: str, *spans: Bound) -> Bound:
    operands = (_X, _Y)[: len(spans)]
    return ir.bounds(apply(op, *operands), {}, dict(zip(operands, spans, strict=True)))


@dataclass(frozen=True, eq=False)
class Ratio:
    """`unit * top / bottom`, which lies in `span`. The unit and the bottom are positive.

    An amount in cents has the unit 1/100 and the bottom 1, so sums of amounts stay linear.
    """

    top: Whole
    bottom: Whole
    unit: Fraction
    span: Bound

    @classmethod
    def of(cls, value: Number | Fraction, unit: Fraction = Fraction(1)) -> Ratio:
        """A constant, or a whole number of units."""
        if isinstance(value, Whole):
            return _made(value, _ONE, unit, (-math.inf, math.inf))
        exact = value * unit
        return cls(whole((exact > 0) - (exact < 0)), _ONE, abs(exact) or Fraction(1), (exact,) * 2)

    @property
    def size(self) -> Endpoint:
        """The largest that its magnitude can be."""
        return max(-self.span[0], self.span[1])

    @property
    def is_zero(self) -> bool:
        """Whether it is the constant 0."""
        return self.top.constant == 0

    @property
    def terms(self) -> tuple[Whole, Whole]:
        """A numerator and a positive denominator, which may have a common factor."""
        return self.top * self.unit.numerator, self.bottom * self.unit.denominator

    def in_lowest_terms(self) -> tuple[Whole, Whole]:
        """The numerator and the denominator that a `Fraction` would have."""
        top, bottom = self.terms
        if bottom.constant == 1:
            return top, bottom
        common = Whole(apply("gcd", top.node, bottom.node), 1, bottom.high)
        return top // common, (bottom // common).known_within(1, bottom.high)

    def __add__(self, other: Ratio) -> Ratio:
        if self.is_zero or other.is_zero:
            return other if self.is_zero else self
        mine, theirs, bottom, unit = aligned(self, other)
        return _made(mine + theirs, bottom, unit, _span("add", self.span, other.span))

    def __sub__(self, other: Ratio) -> Ratio:
        if self.is_zero or other.is_zero:
            return -other if self.is_zero else self
        mine, theirs, bottom, unit = aligned(self, other)
        return _made(mine - theirs, bottom, unit, _span("sub", self.span, other.span))

    def __mul__(self, other: Ratio) -> Ratio:
        top, bottom = self.top * other.top, self.bottom * other.bottom
        return _made(top, bottom, self.unit * other.unit, _span("mul", self.span, other.span))

    def __truediv__(self, other: Ratio) -> Ratio:
        """The quotient wherever the divisor is not zero, and some number where it is."""
        top = self.top * other.bottom
        top = choose(other.top < 0 if other.top.high > 0 else TRUE, -top, top)
        bottom = self.bottom * greatest(abs(other.top), 1)
        return _made(top, bottom, self.unit / other.unit, _span("div", self.span, other.span))

    def __neg__(self) -> Ratio:
        return replace(self, top=-self.top, span=_span("neg", self.span))

    def __abs__(self) -> Ratio:
        return replace(self, top=abs(self.top), span=_span("abs", self.span))

    def compare(self, op: str, other: Ratio) -> Node:
        """A comparison with another ratio."""
        low, high = _span(op, self.span, other.span)
        if low == high:
            return ir.const(bool(low))
        return compare(op, *aligned(self, other)[:2])

    def rounded(self, mode: str) -> Whole:
        """The integer that one of `decimal`'s rounding modes gives."""
        low, high = self.span
        low = math.floor(low) if low > -math.inf else low
        high = math.ceil(high) if high < math.inf else high
        return _rounded(*self.terms, mode).known_within(low, high)


def _made(top: Whole, bottom: Whole, unit: Fraction, span: Bound) -> Ratio:
    """A ratio with its constant factors in the unit, and the tighter of its two kinds of bound."""
    if divisor := bottom.constant:
        bottom, unit = _ONE, unit / divisor
    if factor := top.constant:
        top, unit = whole(1 if factor > 0 else -1), unit * abs(factor)
    quotient = _span("div", (top.low, top.high), (bottom.low, bottom.high))
    low, high = _span("mul", quotient, (unit, unit))
    if max(low, span[0]) <= min(high, span[1]):
        low, high = max(low, span[0]), min(high, span[1])
    top = top.known_within(0 if low >= 0 else -math.inf, 0 if high <= 0 else math.inf)
    return Ratio(top, bottom, unit, (low, high))


def quotient_within(top: Whole, bottom: Whole, span: Bound) -> Ratio:
    """A quotient of integers with a positive bottom, which the caller knows to lie in `span`."""
    return _made(top, bottom, Fraction(1), span)


def _common_unit(a: Ratio, b: Ratio) -> Fraction:
    if a.is_zero or b.is_zero:
        return b.unit if a.is_zero else a.unit
    x, y = a.unit, b.unit
    return Fraction(math.gcd(x.numerator, y.numerator), math.lcm(x.denominator, y.denominator))


def aligned(a: Ratio, b: Ratio) -> tuple[Whole, Whole, Whole, Fraction]:
    """The tops of two ratios over one bottom and in one unit; then those."""
    unit = _common_unit(a, b)
    mine, theirs = a.top * int(a.unit / unit), b.top * int(b.unit / unit)
    if a.bottom.node is b.bottom.node:
        return mine, theirs, a.bottom, unit
    return mine * b.bottom, theirs * a.bottom, a.bottom * b.bottom, unit


def either(condition: Node, yes: Ratio, no: Ratio) -> Ratio:
    """One of two ratios."""
    if condition is TRUE or condition is FALSE:
        return yes if condition is TRUE else no
    unit = _common_unit(yes, no)
    top = choose(condition, yes.top * int(yes.unit / unit), no.top * int(no.unit / unit))
    span = min(yes.span[0], no.span[0]), max(yes.span[1], no.span[1])
    return _made(top, choose(condition, yes.bottom, no.bottom), unit, span)


def remainder(a: Ratio, b: Ratio, has_sign_of_dividend: bool = False) -> Ratio:
    """What is left of a whole division, wherever the divisor is not zero."""
    top, divisor, bottom, unit = aligned(a, b)
    size = greatest(abs(divisor), 1)
    is_negative = top < 0 if has_sign_of_dividend else divisor < 0
    left = (abs(top) if has_sign_of_dividend else choose(is_negative, -top, top)) % size
    return _made(choose(is_negative, -left, left), bottom, unit, (-b.size, b.size))


def _rounded(top: Whole, bottom: Whole, mode: str) -> Whole:
    if bottom.constant == 1:
        return top
    if mode == decimal.ROUND_FLOOR:
        return top // bottom
    if mode == decimal.ROUND_CEILING:
        return -(-top // bottom)
    if mode == decimal.ROUND_HALF_EVEN:
        shifted, twice = top * 2 + bottom, bottom * 2
        above = shifted // twice
        is_odd_tie = apply("and", (shifted % twice).equals(0), (above % 2).equals(1))
        return choose(is_odd_tie, above - 1, above)
    size = _rounded_size(abs(top), bottom, mode)
    return choose(top < 0 if top.high > 0 else TRUE, -size, size)


def _rounded_size(size: Whole, bottom: Whole, mode: str) -> Whole:
    """The modes that treat both signs alike."""
    if mode == decimal.ROUND_DOWN:
        return size // bottom
    if mode == decimal.ROUND_UP:
        return (size + bottom - 1) // bottom
    if mode == decimal.ROUND_HALF_UP:
        return (size * 2 + bottom) // (bottom * 2)
    if mode == decimal.ROUND_HALF_DOWN:
        return (size * 2 + bottom - 1) // (bottom * 2)
    assert mode == decimal.ROUND_05UP
    cut = size // bottom
    goes_up = apply("and", (size % bottom).differs(0), (cut % 5).equals(0))
    return choose(goes_up, cut + 1, cut)
