"""An enclosure for each operation of the graph.

Library functions are computed in floats and widened by `MARGINS`, which the tests hold against
Arb with ample room. The gamma functions err too much for that and go to Arb itself.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import flint
import numpy as np
from mathema.ir import OPS, SHAPES, Formula

from .kernel import (
    ANY,
    LARGEST,
    MINUS_ONE,
    ONE,
    OUTWARD,
    PI,
    ZERO,
    Array,
    Interval,
    between,
    constant,
    is_short,
    select,
)

_INF = math.inf
_UNDERFLOW = 2.0**-1020  # the absolute error allowed besides, even if subnormals are flushed
_UNITS = {0: ZERO, 1: ONE, -1: MINUS_ONE}  # callers tell these by identity, to save a product
_TWO_PI = PI + PI
_GAMMA_TURNS = (1.4616321449683, 1.4616321449684)  # its only minimum right of 0 lies between
_LEAST_RIGHT_OF_ZERO = {"gamma": 0.885, "lgamma": -0.122}

LIBRARY: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in ("exp", "expm1", "log", "log1p", "log2", "log10")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "cbrt")},
    **{"a" + name: getattr(np, "arc" + name) for name in ("sin", "cos", "tan", "tan2")},
    **{"a" + name: getattr(np, "arc" + name) for name in ("sinh", "cosh", "tanh")},
    "erf": np.vectorize(math.erf, otypes=[float]),
    "erfc": np.vectorize(math.erfc, otypes=[float]),
    "pow": np.power,
}
# Relative errors: 64 to 128 ulp, and 32 times that for erfc, whose tail is hard.
MARGINS = {**dict.fromkeys(LIBRARY, 2.0**-46), "erfc": 2.0**-41}


def _call(name: str, *args: Array) -> tuple[Array, Array]:
    """Bounds below and above a library function's true value at these points."""
    value = np.minimum(np.maximum(LIBRARY[name](*args), -LARGEST), LARGEST)
    error = np.abs(value) * MARGINS[name] + _UNDERFLOW
    return value - error, value + error


@dataclass(frozen=True)
class _Monotone:
    """A monotone library function, with points of its graph that rounding must not step over."""

    name: str
    through: tuple[tuple[float, float], ...]
    domain: tuple[float, float]
    image: tuple[float, float]
    rising: bool

    @classmethod
    def of(cls, name: str) -> _Monotone:
        """From the graph's tables. An even function is taken right of 0, where it rises."""
        shape = SHAPES[name]
        # Of an angle's exact values only 0 is a float.
        points = {x: y for x, y in shape.values.items() if not (shape.is_angle and y)}
        if shape.parity == "odd":
            points |= {-x: -y for x, y in points.items()}
        lows = [end for (test, _, end), _ in OPS[name].needs if test in ("gt", "ge")]
        highs = [end for (test, _, end), _ in OPS[name].needs if test in ("lt", "le")]
        unit = float(PI.hi[0]) if shape.is_angle else 1.0
        return cls(
            name,
            tuple((float(x), float(y)) for x, y in points.items()),
            (max(lows, default=-_INF), min(highs, default=_INF)),
            (shape.image[0] * unit, shape.image[1] * unit),
            shape.trend != "falls",
        )

    def __call__(self, x: Interval) -> Interval:
        ends = x.clip(*self.domain).ends
        ends = ends if self.rising else ends[::-1]
        below, above = _call(self.name, ends)
        low, high = below[0], above[1]
        beyond = operator.ge if self.rising else operator.le
        for at, value in self.through:
            np.maximum(low, value, out=low, where=beyond(ends[0], at))
            np.minimum(high, value, out=high, where=beyond(at, ends[1]))
        return between(low, high).clip(*self.image)


_cosh = _Monotone.of("cosh")


def _sqrt(x: Interval) -> Interval:
    square = x.clip(0, _INF).ends
    root = np.sqrt(square)
    exact = is_short(root) & (root * root == square)
    return Interval(np.where(exact, root, np.nextafter(root, OUTWARD)))


def _at_ends(name: str, x: Interval) -> Interval:
    """The hull of a periodic function's values at both ends."""
    ends = x.clip(-LARGEST, LARGEST).ends
    below, above = _call(name, ends)
    if name != "cos":
        below[(ends >= 0) & (ends < 1) & (below < 0)] = 0
        above[(ends <= 0) & (ends > -1) & (above > 0)] = 0
    return between(below.min(0), above.max(0))


def _may_hit(turns: Interval, phase: float) -> Array:
    """Whether an angle may be a whole number of turns plus this part of one."""
    shifted = turns - between(phase, phase)
    return np.ceil(shifted.lo) <= shifted.hi


def _wave(name: str, crest: float, x: Interval) -> Interval:
    ends, turns = _at_ends(name, x), x / _TWO_PI
    low = np.where(_may_hit(turns, crest + 0.5), -1.0, ends.lo)
    return between(low, np.where(_may_hit(turns, crest), 1.0, ends.hi)).clip(-1, 1)


def _tan(x: Interval) -> Interval:
    return select(_may_hit(x / PI, 0.5), ANY, _at_ends("tan", x))


def _atan2(y: Interval, x: Interval) -> Interval:
    below, above = _call("atan2", y.ends[:, None] + 0.0, x.ends[None] + 0.0)
    corners = between(below.min((0, 1)), above.max((0, 1)))
    corners = select((x.lo <= 0) & (y.lo <= 0) & (y.hi >= 0), -PI | PI, corners)
    return corners.clip(np.where(y.lo >= 0, 0.0, -PI.hi), PI.hi)


def _positive_power(x: Interval, y: Interval) -> Interval:
    base, exponent = np.abs(x.ends)[:, None], y.ends[None]
    below, above = _call("pow", base, exponent)
    side: Array = np.sign(base - 1) * np.sign(exponent)
    below = np.maximum(below, side >= 0)
    np.minimum(above, 1.0, out=above, where=side <= 0)
    above[(base == 0) & (exponent > 0)] = 0
    return between(below.min((0, 1)), above.max((0, 1)))


def power(x: Interval, y: Interval) -> Interval:
    if y.ends.shape[1] == 1 and y.lo[0] == y.hi[0] == 2:
        return square(x)
    right = _positive_power(x.clip(0, _INF), y)
    if (x.lo >= 0).all():
        return right
    left = _positive_power((-x).clip(0, _INF), y)
    fixed = y.lo == y.hi
    odd, even = fixed & (y.lo % 2 == 1), fixed & (y.lo % 2 == 0)
    left = select(odd, -left, select(even, left, left | -left))
    no_left = (x.lo >= 0) | (np.ceil(y.lo) > y.hi)  # a negative base needs a whole exponent
    return select(no_left, right, select(x.hi < 0, left, left | right))


def square(x: Interval) -> Interval:
    size = abs(x)
    return size * size


def _by_arb(name: str, low: float, high: float) -> tuple[float, float]:
    arb: Any = flint.arb
    if low < 0 or math.isinf(high):
        pieces = [(low, high)]
    else:  # monotone on each side of the turn
        turn = max(low, _GAMMA_TURNS[0]), min(high, _GAMMA_TURNS[1])
        pieces = [(low, low), (high, high), *([turn] if turn[0] <= turn[1] else [])]
    balls = [arb(a).union(arb(b)) for a, b in pieces]
    if name == "gamma":
        values = [ball.gamma() for ball in balls]
    else:
        values = [ball.lgamma() if low >= 0 else abs(ball.gamma()).log() for ball in balls]
    if not all(value.is_finite() for value in values):
        return -_INF if low < 0 else _LEAST_RIGHT_OF_ZERO[name], _INF
    least, most = min(float(v.lower()) for v in values), max(float(v.upper()) for v in values)
    return math.nextafter(least, -_INF), math.nextafter(most, _INF)


def _gamma(name: str, x: Interval) -> Interval:
    return Interval(np.array([_by_arb(name, *ends) for ends in x.ends.T.tolist()]).T)


def _mod(x: Interval, y: Interval) -> Interval:
    return (x - y * _floor(x / y)).clip(np.minimum(y.lo, 0), np.maximum(y.hi, 0))


def _floor(x: Interval) -> Interval:
    return Interval(np.floor(x.ends))


def _bit_length(x: Interval) -> Interval:
    size = abs(x).ends
    return Interval(np.where(np.isinf(size), _INF, np.frexp(size)[1]))


def _bitwise(function: np.ufunc, x: Interval, y: Interval) -> Interval:
    size = np.maximum(abs(x).hi, abs(y).hi)
    limit = 2.0 ** _bit_length(between(size, size)).hi
    low = np.where((x.lo >= 0) & (y.lo >= 0), 0.0, -limit)
    if function is np.bitwise_and:
        low = np.where((x.lo >= 0) | (y.lo >= 0), 0.0, low)
        for mask in (x, y):
            limit = np.where(mask.lo >= 0, np.minimum(limit, mask.hi), limit)
    return _exact_at_points(function, x, y, between(low, limit))


def _gcd(x: Interval, y: Interval) -> Interval:
    size = np.maximum(abs(x).hi, abs(y).hi)
    return _exact_at_points(np.gcd, x, y, between(x.excludes_zero() | y.excludes_zero(), size))


def _exact_at_points(function: np.ufunc, x: Interval, y: Interval, otherwise: Interval) -> Interval:
    point = (x.lo == x.hi) & (y.lo == y.hi) & (np.maximum(abs(x.lo), abs(y.lo)) < 2.0**52)
    value = function(*(np.where(point, each.lo, 0).astype(np.int64) for each in (x, y)))
    return select(point, between(value, value), otherwise)


def _less(x: Interval, y: Interval) -> Interval:
    return between(x.hi < y.lo, x.lo < y.hi)


def _at_most(x: Interval, y: Interval) -> Interval:
    return between(x.hi <= y.lo, x.lo <= y.hi)


def _least(x: Interval, y: Interval) -> Interval:
    return Interval(np.minimum(x.ends, y.ends))


def _greatest(x: Interval, y: Interval) -> Interval:
    return Interval(np.maximum(x.ends, y.ends))


def _not(x: Interval) -> Interval:
    return Interval(1 - x.ends[::-1])


def _choose(condition: Interval, yes: Interval, no: Interval) -> Interval:
    return select(condition.lo > 0, yes, select(condition.hi > 0, yes | no, no))


def enclose_formula(formula: Formula, *operands: Interval) -> Interval:
    """A formula from one of the graph's tables, on these operands."""
    if isinstance(formula, tuple):
        return ENCLOSE[formula[0]](*(enclose_formula(part, *operands) for part in formula[1:]))
    if isinstance(formula, str):
        return operands["xy".index(formula)]
    return _UNITS[formula] if formula in _UNITS else constant(Fraction(formula))


ENCLOSE: dict[str, Callable[..., Interval]] = {
    **{name: partial(enclose_formula, op.means) for name, op in OPS.items() if op.means},
    **{name: _Monotone.of(name) for name, shape in SHAPES.items() if shape.trend},
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs")},
    **{
        f"bit{name}": partial(_bitwise, getattr(np, f"bitwise_{name}"))
        for name in ("and", "or", "xor")
    },
    **{name: partial(_gamma, name) for name in ("gamma", "lgamma")},
    "div": operator.truediv,
    "mod": _mod,
    "pow": power,
    "min": _least,
    "max": _greatest,
    "floor": _floor,
    "trunc": lambda x: Interval(np.trunc(x.ends)),
    "round": lambda x: Interval(np.rint(x.ends)),
    "bit_length": _bit_length,
    "bit_count": lambda x: _least(abs(x), ONE) | _bit_length(x),
    "gcd": _gcd,
    **{name: lambda *operands: ANY for name in OPS if name.startswith("int.")},
    "factorial": lambda x: _gamma("gamma", _greatest(x, ZERO) + ONE).clip(1, _INF),
    "sqrt": _sqrt,
    "sin": partial(_wave, "sin", 0.25),
    "cos": partial(_wave, "cos", 0.0),
    "tan": _tan,
    "atan2": _atan2,
    "cosh": lambda x: _cosh(abs(x)),
    "pi": lambda: PI,
    "lt": _less,
    "le": _at_most,
    "gt": lambda x, y: _less(y, x),
    "ge": lambda x, y: _at_most(y, x),
    "eq": lambda x, y: _least(_at_most(x, y), _at_most(y, x)),
    "ne": lambda x, y: _greatest(_less(x, y), _less(y, x)),
    "and": _least,
    "or": _greatest,
    "not": _not,
    "ite": _choose,
}
