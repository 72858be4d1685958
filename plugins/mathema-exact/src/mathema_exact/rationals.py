"""Models of `Fraction`, and of what it shares with `Decimal`."""

from __future__ import annotations

import decimal
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial, reduce

from mathema.ir import COMPARISONS, Declined, Node, Value
from mathema.libraries import Host

from .amounts import MAX_DIGITS, Amount
from .catalogue import FLOAT, INT, NONE, STR, Classes, class_of, methods, model, really
from .contexts import current
from .operands import amount, integer
from .ratios import Ratio, remainder

DECIMAL, FRACTION = frozenset([Decimal]), frozenset([Fraction])
MAX_POWER = 64  # a product of more factors is beyond the provers
ZERO = Amount.exactly(Fraction, Ratio.of(0))
TO_INTEGER = {
    "__int__": decimal.ROUND_DOWN,
    "__trunc__": decimal.ROUND_DOWN,
    "__floor__": decimal.ROUND_FLOOR,
    "__ceil__": decimal.ROUND_CEILING,
}
Arithmetic = Callable[[Host, Amount, Amount], Value]


def power(base: Amount, exponent: int) -> Amount:
    """A constant power that is not negative."""
    if exponent > MAX_POWER:
        raise Declined(f"a power above {MAX_POWER} of an exact number is not lifted")
    return reduce(operator.mul, [base] * exponent, Amount.exactly(base.kind, Ratio.of(1)))


def fixed(host: Host, value: Value, what: str) -> int:
    """An int that must be known, such as a number of places."""
    known = integer(host, value).constant
    if known is None or abs(known) >= MAX_DIGITS:
        raise Declined(f"{what} is not fixed, or is too large")
    return known


def model_operator(
    cls: type, name: str, others: Classes, run: Arithmetic, ask: Callable[..., Value] | None
) -> None:
    """Register a binary operator's two methods."""

    def forward(host: Host, a: Value, b: Value, /) -> Value:
        return run(host, amount(host, a, cls), amount(host, b, cls))

    def reflected(host: Host, a: Value, b: Value, /) -> Value:
        return forward(host, b, a)

    own = frozenset([cls])
    model(*methods(cls, f"__{name}__"), ask=ask, a=own, b=others)(forward)
    model(*methods(cls, f"__r{name}__"), ask=ask, a=own, b=others)(reflected)


def _compare(op: str, host: Host, a: Value, b: Value, /) -> Value:
    if b is None or type(b) is str or (class_of(a), class_of(b)) == (Fraction, Decimal):
        return NotImplemented
    if type(b) is float:
        current(host)  # which declines a context that traps floats
    return amount(host, a, Fraction).compare(op, amount(host, b, Fraction))


def _to_integer(mode: str, host: Host, value: Value, /) -> Node:
    return amount(host, value, Fraction).rounded(mode).node


def _truth(host: Host, value: Value, /) -> Node:
    return amount(host, value, Fraction).compare("ne", ZERO)


def _float(host: Host, value: Value, /) -> Node:
    return amount(host, value, Fraction).as_float()


for _cls in (Decimal, Fraction):
    _own = frozenset([_cls])
    for _op in sorted(COMPARISONS):
        _others = DECIMAL | FRACTION | INT | FLOAT | NONE | STR
        model(*methods(_cls, f"__{_op}__"), ask=None, a=_own, b=_others)(partial(_compare, _op))
    for _name, _mode in TO_INTEGER.items():
        model(*methods(_cls, _name), value=_own)(partial(_to_integer, _mode))
    model(*methods(_cls, "__bool__"), value=_own)(_truth)
    model(*methods(_cls, "__float__"), ask=None, value=_own)(_float)


def _quotient(host: Host, a: Amount, b: Amount) -> Amount:
    host.require(b.compare("ne", ZERO), ZeroDivisionError)
    return a / b


def _whole_quotient(host: Host, a: Amount, b: Amount) -> Node:
    return _quotient(host, a, b).rounded(decimal.ROUND_FLOOR).node


def _remainder(host: Host, a: Amount, b: Amount) -> Amount:
    host.require(b.compare("ne", ZERO), ZeroDivisionError)
    if a.error or b.error:
        raise Declined("the remainder of a number that was rounded is not lifted")
    return Amount.exactly(Fraction, remainder(a.value, b.value))


_OPERATORS: dict[str, Arithmetic] = {
    "add": lambda host, a, b: a + b,
    "sub": lambda host, a, b: a - b,
    "mul": lambda host, a, b: a * b,
    "truediv": _quotient,
    "floordiv": _whole_quotient,
    "mod": _remainder,
    "divmod": lambda host, a, b: (_whole_quotient(host, a, b), _remainder(host, a, b)),
}
for _name, _run in _OPERATORS.items():
    model_operator(Fraction, _name, FRACTION | INT, _run, really)


@model(
    Fraction, numerator=INT | FRACTION | DECIMAL | STR | FLOAT, denominator=INT | FRACTION | NONE
)
def _make(host: Host, numerator: Value = 0, denominator: Value = None) -> Amount:
    if denominator is None:
        return amount(host, numerator, Fraction)
    if class_of(numerator) not in INT | FRACTION:
        raise Declined("these arguments of `Fraction` are not lifted")
    return _quotient(host, amount(host, numerator, Fraction), amount(host, denominator, Fraction))


def _unary(change: Callable[[Amount], Amount], host: Host, value: Amount, /) -> Amount:
    return change(value)


model(Fraction.__neg__, value=FRACTION)(partial(_unary, operator.neg))
model(Fraction.__abs__, value=FRACTION)(partial(_unary, abs))
model(Fraction.__pos__, value=FRACTION)(partial(_unary, lambda same: same))


@model(*methods(Fraction, "__pow__"), ask=None, base=FRACTION, exponent=INT)
def _power(host: Host, base: Value, exponent: Value, /) -> Amount:
    count = fixed(host, exponent, "the exponent of a Fraction")
    result = power(amount(host, base, Fraction), abs(count))
    return result if count >= 0 else _quotient(host, amount(host, 1, Fraction), result)


@model(*methods(Fraction, "__round__"), ask=None, value=FRACTION, ndigits=INT | NONE)
def _round(host: Host, value: Value, ndigits: Value = None, /) -> Value:
    value = amount(host, value, Fraction)
    if ndigits is None:
        return value.rounded(decimal.ROUND_HALF_EVEN).node
    unit = Fraction(10) ** -fixed(host, ndigits, "the number of places")
    count = (value / amount(host, unit, Fraction)).rounded(decimal.ROUND_HALF_EVEN)
    return Amount.exactly(Fraction, Ratio.of(count, unit))
