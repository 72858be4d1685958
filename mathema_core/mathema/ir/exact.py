"""Each operation over the reals: on ints and fractions where that is exact, else on Arb balls.

A ball always contains the true value. A question that the ball cannot settle raises `Undecided`,
and an operation outside its domain raises what Python would.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from typing import Any

import flint

from .ops import MAX_BITS, OPS, Undecided

arb: Any = flint.arb
_FRACTION_BITS = 1 << 13  # a longer fraction becomes a ball, or iteration would blow up


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work with balls of this many bits."""
    context: Any = flint.ctx
    before, context.prec = context.prec, bits
    try:
        yield
    finally:
        context.prec = before


def ball(x: Any) -> Any:
    """An exact value as a ball."""
    return arb(flint.fmpq(x.numerator, x.denominator)) if isinstance(x, Fraction) else arb(x)


def _bits(x: int | Fraction) -> int:
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def _settle(x: Any) -> Any:
    if isinstance(x, arb):
        if not x.is_finite():
            raise Undecided("the ball is unbounded")
        if x.is_exact():
            mantissa, exponent = x.man_exp()
            if abs(int(exponent)) < _FRACTION_BITS // 2:
                return int(mantissa) * Fraction(2) ** int(exponent)
    elif isinstance(x, Fraction) and _bits(x) > _FRACTION_BITS:
        return ball(x)
    elif isinstance(x, int) and x.bit_length() > MAX_BITS:
        raise Undecided("the integer is too large")
    return x


def _arithmetic(function: Callable[[Any, Any], Any], x: Any, y: Any) -> Any:
    if isinstance(x, arb) or isinstance(y, arb):
        x, y = ball(x), ball(y)
    return _settle(function(x, y))


_add, _sub, _mul = (partial(_arithmetic, f) for f in (operator.add, operator.sub, operator.mul))


def _compare(holds: Callable[[Any, Any], Any], fails: Callable[[Any, Any], Any]) -> Any:
    def compare(x: Any, y: Any) -> bool:
        if not isinstance(x, arb) and not isinstance(y, arb):
            return bool(holds(x, y))
        if holds(ball(x), ball(y)):
            return True
        if fails(ball(x), ball(y)):
            return False
        raise Undecided("the balls overlap")

    return compare


_eq, _lt = _compare(operator.eq, operator.ne), _compare(operator.lt, operator.ge)
_le = _compare(operator.le, operator.gt)


def _div(x: Any, y: Any) -> Any:
    if _eq(y, 0):
        raise ZeroDivisionError
    return _arithmetic(operator.truediv, Fraction(x) if isinstance(x, int) else x, y)


def _floor(x: Any) -> int:
    if not isinstance(x, arb):
        return int(math.floor(x))
    whole = x.floor().unique_fmpz() if abs(x) < arb(2) ** MAX_BITS else None
    if whole is None:
        raise Undecided("the ball holds an integer")
    return int(whole)


def _floordiv(x: Any, y: Any) -> int:
    return x // y if isinstance(x, int) and isinstance(y, int) else _floor(_div(x, y))


def _round(x: Any) -> int:
    return _floor(x + ball(Fraction(1, 2))) if isinstance(x, arb) else int(round(x))


def _round_to(x: Any, digits: int) -> Any:
    scale = _pow(10, digits)
    return round(x, digits) if isinstance(x, int) else _div(_round(_mul(x, scale)), scale)


def _root(x: Any, degree: int) -> Any:
    if not isinstance(x, arb) and degree <= 64:
        top, bottom = (int(flint.fmpz(n).root(degree)) for n in (x.numerator, x.denominator))
        if Fraction(top, bottom) ** degree == x:
            return Fraction(top, bottom)
    return _settle(ball(x) ** ball(Fraction(1, degree)))


def _pow(x: Any, y: Any) -> Any:
    if isinstance(y, int | Fraction) and y.denominator == 1:
        if y < 0:
            return _div(1, _pow(x, -y))
        if not isinstance(x, arb) and (x in (0, 1, -1) or _bits(x) * y <= MAX_BITS):
            return _settle(x ** int(y))
        return _settle(ball(x) ** int(y))
    if _eq(x, 0):
        if _lt(y, 0):
            raise ZeroDivisionError
        return 0 if _lt(0, y) else 1
    if _lt(x, 0):
        _floor(y)  # undecided if the ball may be an integer
        raise ValueError("complex power")
    if isinstance(y, Fraction) and y.denominator <= 64:
        return _pow(_root(x, y.denominator), y.numerator)
    return _settle(ball(x) ** ball(y))


def _function(name: str, defined: Callable[[Any], bool] = lambda x: True) -> Any:
    def function(x: Any) -> Any:
        if not defined(x):
            raise ValueError(f"outside the domain of {name}")
        return _settle(getattr(ball(x), name)())

    return function


def _positive(x: Any) -> bool:
    return bool(_lt(0, x))


def _sqrt(x: Any) -> Any:
    if _lt(x, 0):
        raise ValueError("outside the domain of sqrt")
    return _settle(x.sqrt()) if isinstance(x, arb) else _root(x, 2)


_log = _function("log", _positive)
_gamma = _function("gamma", lambda x: _positive(x) or not _eq(_floor(x), x))


def _logarithm(base: int, x: Any) -> Any:
    result = _div(_log(x), _log(base))
    if not isinstance(x, arb):
        nearest = round(float(result))
        if Fraction(base) ** nearest == x:
            return nearest
    return result


def _extreme(pick_second: Callable[[Any, Any], bool], x: Any, y: Any) -> Any:
    try:
        return y if pick_second(x, y) else x
    except Undecided:
        return ball(x).union(ball(y))


def _atan2(y: Any, x: Any) -> Any:
    return _settle(arb.atan2(ball(y), ball(x)))


_ON_INTEGERS = "ipow bitand bitor bitxor lshift rshift bit_length bit_count gcd isqrt factorial not"
_ENTIRE = "exp expm1 sin cos tan atan sinh cosh tanh asinh erf erfc"

FUNCTIONS: dict[str, Any] = {
    **{name: OPS[name].run for name in _ON_INTEGERS.split()},
    **{name: _function(name) for name in _ENTIRE.split()},
    **{name: op.run for name, op in OPS.items() if "." in name and op.run},
    "add": _add,
    "sub": _sub,
    "mul": _mul,
    "div": _div,
    "neg": operator.neg,
    "abs": abs,
    "floordiv": _floordiv,
    "mod": lambda x, y: _sub(x, _mul(y, _floordiv(x, y))),
    "pow": _pow,
    "min": partial(_extreme, lambda x, y: _lt(y, x)),
    "max": partial(_extreme, _lt),
    "float": operator.pos,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "trunc": lambda x: -_floor(-x) if _lt(x, 0) else _floor(x),
    "round": _round,
    "round_to": _round_to,
    "sqrt": _sqrt,
    "cbrt": lambda x: -_root(-x, 3) if _lt(x, 0) else _root(x, 3),
    "log": _log,
    "log1p": _function("log1p", lambda x: _lt(-1, x)),
    "log2": partial(_logarithm, 2),
    "log10": partial(_logarithm, 10),
    "asin": _function("asin", lambda x: _le(abs(x), 1)),
    "acos": _function("acos", lambda x: _le(abs(x), 1)),
    "acosh": _function("acosh", lambda x: _le(1, x)),
    "atanh": _function("atanh", lambda x: _lt(abs(x), 1)),
    "atan2": _atan2,
    "gamma": _gamma,
    "lgamma": lambda x: _log(abs(_gamma(x))),
    "pi": arb.pi,
    "eq": _eq,
    "ne": lambda x, y: not _eq(x, y),
    "lt": _lt,
    "le": _le,
    "gt": lambda x, y: _lt(y, x),
    "ge": lambda x, y: _le(y, x),
}
