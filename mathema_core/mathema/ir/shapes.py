"""The shape of each function of one real operand: its trend, symmetry, image and exact values."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from .build import apply
from .nodes import PI, Node, literal

Number = int | Fraction


@dataclass(frozen=True)
class FunctionShape:
    """What holds of a function all over its domain. An angle's numbers are multiples of pi."""

    trend: Literal["rises", "falls", ""] = ""  # strictly
    parity: Literal["odd", "even", ""] = ""
    values: Mapping[Number, Number] = field(default_factory=dict)  # none left of 0
    image: tuple[Number | float, Number | float] = (-math.inf, math.inf)
    is_open: bool = False  # whether it never reaches an end of its image
    is_angle: bool = False

    def at(self, x: Number) -> Node:
        """The exact value at one of the listed points."""
        value = self.values[x]
        if self.is_angle and value:
            return apply("div", PI, literal(1 / Fraction(value)))
        return literal(value)


_HALF = Fraction(1, 2)
_UNIT, _QUARTER_TURNS = (-1, 1), (-_HALF, _HALF)
_ODD_AND_RISING = FunctionShape("rises", "odd", {0: 0})
_SIGMOID = FunctionShape("rises", "odd", {0: 0}, _UNIT, is_open=True)
_LOGARITHM = FunctionShape("rises", "", {1: 0})

SHAPES: dict[str, FunctionShape] = {
    "abs": FunctionShape("", "even", {0: 0}, (0, math.inf)),
    "cbrt": FunctionShape("rises", "odd", {0: 0, 1: 1}),
    "exp": FunctionShape("rises", "", {0: 1}, (0, math.inf), is_open=True),
    "expm1": FunctionShape("rises", "", {0: 0}, (-1, math.inf), is_open=True),
    "log": _LOGARITHM,
    "log2": _LOGARITHM,
    "log10": _LOGARITHM,
    "log1p": FunctionShape("rises", "", {0: 0}),
    "sin": FunctionShape("", "odd", {0: 0}, _UNIT),
    "cos": FunctionShape("", "even", {0: 1}, _UNIT),
    "tan": FunctionShape("", "odd", {0: 0}),
    "asin": FunctionShape(
        "rises", "odd", {0: 0, _HALF: Fraction(1, 6), 1: _HALF}, _QUARTER_TURNS, is_angle=True
    ),
    "acos": FunctionShape("falls", "", {1: 0, 0: _HALF}, (0, 1), is_angle=True),
    "atan": FunctionShape(
        "rises", "odd", {0: 0, 1: Fraction(1, 4)}, _QUARTER_TURNS, is_open=True, is_angle=True
    ),
    "sinh": _ODD_AND_RISING,
    "cosh": FunctionShape("", "even", {0: 1}, (1, math.inf)),
    "tanh": _SIGMOID,
    "asinh": _ODD_AND_RISING,
    "acosh": FunctionShape("rises", "", {1: 0}, (0, math.inf)),
    "atanh": _ODD_AND_RISING,
    "erf": _SIGMOID,
    "erfc": FunctionShape("falls", "", {0: 1}, (0, 2), is_open=True),
}

RISING = tuple(op for op, shape in SHAPES.items() if shape.trend == "rises")
ODD = tuple(op for op, shape in SHAPES.items() if shape.parity == "odd")
