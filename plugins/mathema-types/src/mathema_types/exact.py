"""Decimals and Fractions. A claim reads both as Fractions, so its own arithmetic never rounds."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from mathema.claims import Region
from mathema.ir import Node, Value
from mathema.plain_data import decimal_text
from mathema.registry import registry

from .steps import Steps, exactly

# With these, sums and small products stay inside the 28 digits of the default context.
LARGEST, PLACES = 1e12, 9
_SIMPLE = 10_000  # the largest denominator that a float is taken to stand for
_FRACTIONS = tuple(sign * k / d for d in (3, 7, 4, 8) for k in (1, 2, 3) for sign in (1, -1))
_HALVES = tuple(k * 10.0**-places for places in range(1, 5) for k in (5, 15, 25, -5))


@dataclass(frozen=True)
class Exact:
    """`Decimal` or `Fraction`."""

    kind: type
    places: int = 0  # that a Decimal is written with, at least

    def fit(self, region: Region) -> Region | None:
        if region.kind == "set":
            if not all(m is None or isinstance(m, int | float | Fraction) for m in region.members):
                return None
            members = tuple(m if m is None else exactly(m) for m in region.members)
            return replace(region, members=members, scalar=self)
        is_number = region.kind in ("real", "int") and not hasattr(region.scalar, "origin")
        limit = min(region.limit, LARGEST)
        return replace(region, scalar=self, limit=limit) if is_number else None

    def build(self, value: Any) -> Any:
        number = exactly(value)
        if self.kind is Fraction:
            return number
        text = decimal_text(number, self.places)
        if text is None:
            raise ValueError(f"no Decimal equals {number}")
        return Decimal(text)

    def show(self, value: Any) -> str:
        return repr(self.build(value))

    def symbolic(self, value: Value) -> Value:
        return registry().service("exact_terms").passed(value, self.kind)

    def coded(self, region: Region, landmarks: list[Any]) -> Region:
        """The region of the numbers that stand for these values."""
        if region.step or region.kind == "int":
            return ExactSteps(region, region.step or Fraction(1)).region(landmarks)
        marks = _FRACTIONS if self.kind is Fraction else tuple(round(x, 9) for x in _HALVES)
        written = (float(each) for each in landmarks if isinstance(each, Decimal | Fraction))
        return replace(region, coding=Written(region), landmarks=(*written, *marks))


def _text(number: Fraction) -> str:
    return decimal_text(number) or str(number)


class ExactSteps(Steps):
    """Exact multiples of a step."""

    def read(self, code: int) -> Fraction:
        return int(code) * self.step

    def symbolic(self, code: Node) -> Any:
        return registry().service("exact_terms").on_step(code, self.described.range, self.step)

    def stored(self, code: int) -> str:
        return _text(self.read(code))


class Written:
    """Exact numbers with no step. A float stands for the simplest one that rounds to it."""

    def __init__(self, region: Region) -> None:
        self.described, self._is_decimal = region, region.scalar.kind is Decimal
        width = min(region.range.high - region.range.low, 1)
        self.places = PLACES + max(0, -3 - math.floor(math.log10(width or 1))) if width >= 0 else 0

    def read(self, code: float) -> Fraction:
        if not self._is_decimal:
            simple = Fraction(code).limit_denominator(_SIMPLE)
            if float(simple) == code:
                return simple
        return exactly(float(code))

    def neighbours(self, x: float) -> list[float]:
        """The nearest number with few enough places, and those on either side."""
        unit = 10.0**-self.places
        return [round(x + offset, self.places) + 0.0 for offset in (0, -unit, unit)]

    def symbolic(self, code: Node) -> Any:
        return registry().service("exact_terms").any_rational(code, self.described.range)

    def stored(self, code: float) -> str:
        return _text(self.read(code))

    def code_of(self, value: Any) -> float | None:
        try:
            return float(exactly(value))
        except (ValueError, TypeError, ArithmeticError):
            return None


def scalar(cls: type) -> Exact | None:
    """For `Decimal` and `Fraction` themselves."""
    return Exact(cls) if cls in (Decimal, Fraction) else None
