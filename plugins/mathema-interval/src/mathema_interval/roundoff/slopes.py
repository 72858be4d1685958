"""How an operation's result moves with each operand, over ranges that hold both runs.

The change in the result is the sum of each operand's change times some value of its slope. A slope
is unbounded wherever that cannot be said.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from mathema.ir import DERIVATIVES

from ..functions import ENCLOSE, enclose_formula, power, square
from ..kernel import ANY, MAYBE, MINUS_ONE, ONE, ZERO, Interval, between, select
from .program import Step

_SIGNS = between(-1.0, 1.0)


def _lesser(x: Interval, y: Interval) -> tuple[Interval, Interval]:
    first = between(x.hi <= y.lo, ~(y.hi < x.lo))
    return first, ONE - first


def _quotient(x: Interval, y: Interval) -> tuple[Interval, Interval]:
    inverse = select(y.excludes_zero(), ONE / y, ANY)
    return inverse, -(x * square(inverse))


def _power(x: Interval, y: Interval) -> tuple[Interval, Interval]:
    whole = (y.lo == y.hi) & (y.lo % 1 == 0) & (np.abs(y.lo) < 2.0**52)
    positive = (x.lo > 0) | ((x.lo >= 0) & (y.lo > 0))
    by_base = y * (x if (y.ends == 2).all() else power(x, y - ONE))
    by_base = select(positive | (whole & (x.excludes_zero() | (y.lo >= 1))), by_base, ANY)
    if (y.lo == y.hi).all():
        return by_base, ANY
    by_exponent = power(x, y) * ENCLOSE["log"](x)
    # Left of 1, x^y log x is never below -1 / (e y).
    floor = np.where(y.lo > 0, -0.37 / y.lo, -np.inf)
    return by_base, select(positive, by_exponent.clip(floor, np.inf), ANY)


def _angle(y: Interval, x: Interval) -> tuple[Interval, Interval]:
    inverse = select(y.excludes_zero() | (x.lo > 0), ONE / (square(x) + square(y)), ANY)
    return x * inverse, -(y * inverse)


def _magnitude(x: Interval) -> tuple[Interval]:
    return (select(x.lo >= 0, ONE, select(x.hi <= 0, MINUS_ONE, _SIGNS)),)


def _by_table(op: str, *operands: Interval) -> list[Interval]:
    return [enclose_formula(formula, *operands) for formula in DERIVATIVES[op]]


_SLOPES: dict[str, Callable[..., Sequence[Interval]]] = {
    **{op: partial(_by_table, op) for op in DERIVATIVES},
    "same": lambda x: (ONE,),
    "float32": lambda x: (ONE,),
    "total": lambda *terms: (ONE,) * len(terms),
    "abs": _magnitude,
    # The table's `1 - tanh(x)^2` cancels, and would hide how flat the tails are.
    "tanh": lambda x: (ONE / square(ENCLOSE["cosh"](x)),),
    # These three must be unbounded wherever the ranges may hold a pole or a jump.
    "div": _quotient,
    "pow": _power,
    "atan2": _angle,
    "hypot": lambda x, y: (_SIGNS, _SIGNS),
    "min": _lesser,
    "max": lambda x, y: _lesser(-x, -y),
    # Where both runs take the same branch.
    "ite": lambda c, x, y: (ZERO, c & MAYBE, ONE - (c & MAYBE)),
}


def slopes(step: Step, hulls: Sequence[Interval]) -> Sequence[Interval]:
    """One for each operand."""
    if step.kind not in _SLOPES:
        return (ANY,) * len(hulls)
    return _SLOPES[step.kind](*hulls)
