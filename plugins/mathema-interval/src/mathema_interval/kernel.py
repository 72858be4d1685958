"""Batches of intervals with outward-rounded float ends, and their arithmetic.

A result contains the true value wherever the operation is defined, and says nothing elsewhere.
No end is nan, a lower end is never +inf and an upper end never -inf. Rounding keeps signs and
exact results, so `1 - x*x` on [0, 1] is [0, 1]. Call these under `numpy.errstate(all="ignore")`.
"""

from __future__ import annotations

import math
import sys
from fractions import Fraction
from typing import Any

import numpy as np
from mathema.ir import nearest_float

Array = Any  # a numpy array; its last axis runs over the batch
LARGEST = sys.float_info.max
OUTWARD = np.array([[-np.inf], [np.inf]])
_SIDES = np.array([[-1.0], [1.0]])


class Interval:
    """`ends[0]` holds the lower ends and `ends[1]` the upper. A batch of one broadcasts.

    A condition is an interval within [0, 1]: `lo` says it is certain, `hi` that it is possible.
    """

    __slots__ = ("ends",)

    def __init__(self, ends: Array) -> None:
        self.ends = ends

    @property
    def lo(self) -> Array:
        return self.ends[0]

    @property
    def hi(self) -> Array:
        return self.ends[1]

    def __repr__(self) -> str:
        return f"Interval({self.lo}, {self.hi})"

    def __neg__(self) -> Interval:
        return Interval(-self.ends[::-1])

    def __abs__(self) -> Interval:
        return between(np.maximum(np.maximum(self.lo, -self.hi), 0.0), np.abs(self.ends).max(0))

    def __add__(self, other: Interval) -> Interval:
        a, b = self.ends, other.ends
        total = a + b
        part = total - a
        error = (a - (total - part)) + (b - part)  # exact (Knuth), or nan past the largest float
        return Interval(np.nextafter(total, OUTWARD, out=total, where=~(error * _SIDES <= 0)))

    def __sub__(self, other: Interval) -> Interval:
        return self + -other

    def __mul__(self, other: Interval) -> Interval:
        a, b = self.ends[:, None], other.ends[None]
        zero = (a == 0) | (b == 0)
        return _around(np.where(zero, 0.0, a * b), zero | (is_short(a) & is_short(b)))

    def __truediv__(self, other: Interval) -> Interval:
        a = self.ends[:, None]
        b = np.where(other.ends == 0, -0.0 * _SIDES, other.ends)[None]  # zero, seen from inside
        zero = (a == 0) | np.isinf(b)
        corners = np.where(zero, 0.0, a / b)
        exact = zero | (is_short(corners) & is_short(b) & (corners * b == a))
        return select((other.lo < 0) & (other.hi > 0), ANY, _around(corners, exact))

    def __and__(self, other: Interval) -> Interval:
        """The intersection. Where there is none, `lo > hi`: the caller must deal with that."""
        return between(np.maximum(self.lo, other.lo), np.minimum(self.hi, other.hi))

    def __or__(self, other: Interval) -> Interval:
        """The hull."""
        return between(np.minimum(self.lo, other.lo), np.maximum(self.hi, other.hi))

    def clip(self, low: Array, high: Array) -> Interval:
        """With each end moved into [low, high], so never empty."""
        return Interval(np.minimum(np.maximum(self.ends, low), high))

    def excludes_zero(self) -> Array:
        return (self.lo > 0) | (self.hi < 0)


def between(low: Array, high: Array) -> Interval:
    """The intervals with these ends: arrays of one length, or floats."""
    return Interval(np.array([low, high], dtype=float).reshape(2, -1))


def select(mask: Array, yes: Interval, no: Interval) -> Interval:
    return Interval(np.where(mask, yes.ends, no.ends))


def float_below(value: int | Fraction | float) -> float:
    """The largest float that is not above an exact value."""
    nearest = nearest_float(value)
    return nearest if nearest <= value else math.nextafter(nearest, -math.inf)


def float_above(value: int | Fraction | float) -> float:
    return 0.0 - float_below(-value)


def constant(value: int | Fraction) -> Interval:
    return between(float_below(value), float_above(value))


def is_short(x: Array) -> Array:
    """Whether these fit single precision, so that a product of two is exact."""
    return x.astype(np.float32) == x


def _around(corners: Array, exact: Array) -> Interval:
    """The hull of correctly rounded results, each of which has the sign of the true one."""
    corners, inexact = corners.reshape(4, -1), ~exact.reshape(4, -1)
    candidates = np.concatenate([corners, corners])
    np.nextafter(corners, 0.0, out=candidates[:4], where=inexact)
    np.nextafter(corners, np.copysign(np.inf, corners), out=candidates[4:], where=inexact)
    return Interval(np.array([candidates.min(0), candidates.max(0)]))


ANY = between(-np.inf, np.inf)
MAYBE = between(0.0, 1.0)
ZERO, ONE, MINUS_ONE = constant(0), constant(1), constant(-1)
PI = between(math.pi, math.nextafter(math.pi, 4))
