"""Ranges of variables, and a cheap, sound, one-pass bound on any node. It never bisects."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .build import apply
from .evaluate import nearest_float
from .nodes import Node, const, fold
from .shapes import SHAPES, FunctionShape

Endpoint = Any  # an int, a Fraction, or a float infinity
Bound = tuple[Endpoint, Endpoint]
_Rounding = Callable[[Fraction], int]
_ANY: Bound = (-math.inf, math.inf)
_MAYBE: Bound = (0, 1)
_PI = (Fraction(314159265358979, 10**14), Fraction(314159265358980, 10**14))


def _image(shape: FunctionShape) -> Bound:
    low, high = shape.image
    if shape.is_angle:  # each of these images holds 0, so the larger pi widens it
        return low * _PI[1], high * _PI[1]
    return low, high


_FIXED: dict[str, Bound] = {
    **{op: _image(shape) for op, shape in SHAPES.items()},
    **dict.fromkeys(["gcd", "bit_count", "str.len", "str.count", "list.size"], (0, math.inf)),
    "factorial": (1, math.inf),
    "atan2": (-_PI[1], _PI[1]),
    "pi": _PI,
}


@dataclass(frozen=True)
class Range:
    """An interval with exact ends. A missing end is a float infinity."""

    low: Endpoint = -math.inf
    high: Endpoint = math.inf
    low_open: bool = False
    high_open: bool = False

    def __contains__(self, value: Any) -> bool:
        above = value > self.low if self.low_open else value >= self.low
        return bool(above and (value < self.high if self.high_open else value <= self.high))

    def conditions(self, subject: Node) -> list[Node]:
        """That `subject` lies in this range."""
        ends = (
            ("gt" if self.low_open else "ge", self.low),
            ("lt" if self.high_open else "le", self.high),
        )
        return [apply(op, subject, const(end)) for op, end in ends if _finite(end)]


Box = Mapping[Node, Range]  # a sequence's range holds for each element; a missing one is all reals


def _finite(end: Endpoint) -> bool:
    return not isinstance(end, float)


def _times(a: Endpoint, b: Endpoint) -> Endpoint:
    if _finite(a) and _finite(b):
        return a * b
    if a == 0 or b == 0:
        return 0
    return math.inf if (a > 0) == (b > 0) else -math.inf


def _plus(a: Endpoint, b: Endpoint) -> Endpoint:
    if _finite(a) == _finite(b):
        return a + b
    return b if _finite(a) else a  # adding would convert a long fraction to a float


def _product(x: Bound, y: Bound) -> Bound:
    corners = [_times(a, b) for a in x for b in y]
    return min(corners), max(corners)


def _quotient(x: Bound, y: Bound) -> Bound:
    if y[0] <= 0 <= y[1]:
        return _ANY
    high, low = (1 / Fraction(end) if _finite(end) else 0 for end in y)
    return _product(x, (low, high))


def _magnitude(x: Bound) -> Bound:
    return max(x[0], -x[1], 0), max(-x[0], x[1])


def _whole(x: Bound, low: _Rounding = math.floor, high: _Rounding = math.floor) -> Bound:
    return low(x[0]) if _finite(x[0]) else x[0], high(x[1]) if _finite(x[1]) else x[1]


def _power(x: Bound, y: Bound) -> Bound:
    if y[0] == y[1] and y[0] in range(65):
        low, high = x if y[0] % 2 else _magnitude(x)
        return (low ** int(y[0]), high ** int(y[0])) if y[0] else (1, 1)
    if x[0] >= 1 and y[0] >= 0:
        return 1, x[1] ** math.ceil(y[1]) if y[1] <= 256 else math.inf
    if x[0] < 0:
        return _ANY
    return 0, 1 if x[1] <= 1 and y[0] >= 0 else math.inf


def _less(x: Bound, y: Bound) -> Bound:
    return int(x[1] < y[0]), int(x[0] < y[1])


def _negation(x: Bound) -> Bound:
    return 1 - x[1], 1 - x[0]


def _equal(x: Bound, y: Bound) -> Bound:
    return int(x[0] == x[1] == y[0] == y[1]), int(x[0] <= y[1] and y[0] <= x[1])


def _bitwise(x: Bound, y: Bound) -> Bound:
    largest = max(_magnitude(x)[1], _magnitude(y)[1])
    limit = 1 << int(largest).bit_length() if _finite(largest) else math.inf
    return 0 if min(x[0], y[0]) >= 0 else -limit, limit - 1


def _mask(x: Bound, y: Bound) -> Bound:
    caps = [high for low, high in (x, y) if low >= 0]
    return (0, min(caps)) if caps else _bitwise(x, y)


def _root(x: Bound) -> Bound:
    low, high = _whole((max(x[0], 0), max(x[1], 0)), math.floor, math.ceil)
    return math.isqrt(low), math.isqrt(high) + 1 if _finite(high) else high


def _bit_length(x: Bound) -> Bound:
    low, high = _magnitude(x)
    return int(low).bit_length(), int(high).bit_length() if _finite(high) else high


def _shift_right(x: Bound, y: Bound) -> Bound:
    if y[0] == y[1] and 0 <= y[0] <= 4096:
        return _whole(_quotient(x, (1 << int(y[0]),) * 2))
    return min(x[0], 0), max(x[1], 0)


def _choice(condition: Bound, yes: Bound, no: Bound) -> Bound:
    is_certain, is_possible = condition
    if is_certain:
        return yes
    return (min(yes[0], no[0]), max(yes[1], no[1])) if is_possible else no


_RULES: dict[str, Callable[..., Bound]] = {
    "add": lambda x, y: (_plus(x[0], y[0]), _plus(x[1], y[1])),
    "sub": lambda x, y: (_plus(x[0], -y[1]), _plus(x[1], -y[0])),
    "mul": _product,
    "div": _quotient,
    "neg": lambda x: (-x[1], -x[0]),
    "abs": _magnitude,
    "floordiv": lambda x, y: _whole(_quotient(x, y)),
    "mod": lambda x, y: (min(y[0], 0), max(y[1], 0)),
    "pow": _power,
    "ipow": _power,
    "min": lambda x, y: (min(x[0], y[0]), min(x[1], y[1])),
    "max": lambda x, y: (max(x[0], y[0]), max(x[1], y[1])),
    "floor": _whole,
    "ceil": lambda x: _whole(x, math.ceil, math.ceil),
    "trunc": lambda x: _whole(x, math.trunc, math.trunc),
    "round": lambda x: _whole(x, round, round),
    "float": lambda x: x,
    "library": lambda x, *operands: x,
    "item": lambda x, *indices: x,
    "sqrt": _root,
    "isqrt": _root,
    "exp": lambda x: (int(x[0] >= 0), 1 if x[1] <= 0 else math.inf),
    "log": lambda x: (0 if x[0] >= 1 else -math.inf, max(x[1] - 1, -1)),
    "bitand": _mask,
    "bitor": _bitwise,
    "bitxor": _bitwise,
    "bit_length": _bit_length,
    "lshift": lambda x, y: _product(x, _power((2, 2), y)),
    "rshift": _shift_right,
    "lt": _less,
    "gt": lambda x, y: _less(y, x),
    "ge": lambda x, y: _negation(_less(x, y)),
    "le": lambda x, y: _negation(_less(y, x)),
    "eq": _equal,
    "ne": lambda x, y: _negation(_equal(x, y)),
    "not": _negation,
    "and": lambda x, y: (min(x[0], y[0]), min(x[1], y[1])),
    "or": lambda x, y: (max(x[0], y[0]), max(x[1], y[1])),
    "ite": _choice,
}


def _shorten(end: Endpoint, outward: float) -> Endpoint:
    """Round a long fraction outward, so that chains of operations stay cheap."""
    if not _finite(end) or max(end.numerator.bit_length(), end.denominator.bit_length()) < 1100:
        return end
    rounded = math.nextafter(nearest_float(end), outward)
    return Fraction(rounded) if math.isfinite(rounded) else rounded


def bounds(root: Node, box: Box, done: dict[Node, Bound] | None = None) -> Bound:
    """Closed bounds on a node's value over the reals, wherever it is defined. A bool is 0 or 1.

    These say nothing about float64, where rounding may carry a value past them.
    """

    def visit(each: Node, args: list[Bound]) -> Bound:
        if each.type == "str":
            return _ANY
        if each.op == "const":
            return each.data, each.data
        if each in box:
            known = box[each]
            low, high = known.low, known.high
            if each.type == "int":
                if known.low_open and _finite(low):
                    low = math.floor(low) + 1
                if known.high_open and _finite(high):
                    high = math.ceil(high) - 1
        elif each.op == "mul" and each.args[0] is each.args[1]:
            low, high = _power(args[0], (2, 2))
        elif each.op == "mod" and each.type == "int" and args[1][0] > 0:
            low, high = 0, args[1][1] - 1
        elif each.op in _RULES:
            low, high = _RULES[each.op](*args)
        else:
            low, high = _MAYBE if each.type == "bool" else _FIXED.get(each.op, _ANY)
        if each.type == "bool":  # the rules read its ends as truth values
            low, high = max(low, 0), min(high, 1)
        result = _shorten(low, -math.inf), _shorten(high, math.inf)
        return _whole(result, math.ceil, math.floor) if each.type == "int" else result

    return fold(root, visit, done)


def decide(condition: Node, box: Box, done: dict[Node, Bound] | None = None) -> bool | None:
    """Whether a condition is true, or false, all over the box; None if the bounds cannot tell."""
    low, high = bounds(condition, box, done)
    return bool(low) if low == high else None
