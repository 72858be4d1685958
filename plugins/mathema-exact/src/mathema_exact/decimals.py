"""Models of `Decimal`. A result is exact only where its bounds show that the precision holds it."""

from __future__ import annotations

import decimal
import math
import operator
from collections.abc import Callable
from decimal import Decimal, DivisionByZero, InvalidOperation
from fractions import Fraction
from functools import partial

from mathema.ir import TRUE, Declined, Node, Unlifted, Value, apply
from mathema.libraries import Host

from .amounts import MAX_DIGITS, Amount, selected
from .catalogue import FLOAT, INT, NONE, STR, is_symbolic, methods, model
from .contexts import current, in_context, mode_of
from .operands import amount
from .rationals import DECIMAL, ZERO, Arithmetic, fixed, model_operator, power
from .ratios import Ratio, remainder
from .wholes import Whole

method = partial(model, ask=in_context)


def _in_precision(host: Host, result: Amount) -> Amount:
    """The result of an operation, as the context leaves it."""
    settings = current(host)
    _check_exponent(result)
    fits = result.fits(settings.prec)
    if result.value.size == math.inf and fits is not None:
        host.require(fits, Unlifted, f"may need more than the context's {settings.prec} digits")
        return result
    return result.to_digits(settings.prec, settings.rounding)


def _check_exponent(result: Amount) -> None:
    """Keep clear of overflow and underflow, which repeated squaring soon reaches."""
    unit, bottom = result.ideal.unit, result.ideal.bottom
    largest = max(unit.numerator, unit.denominator, bottom.high if bottom.high < math.inf else 1)
    if largest > 10**MAX_DIGITS:
        raise Declined("the exponent of this Decimal may be too large")


def _require_divisor(host: Host, a: Amount, b: Amount) -> None:
    is_divisor = b.compare("ne", ZERO)
    if is_divisor is not TRUE:
        is_defined = apply("or", is_divisor, a.compare("ne", ZERO))
        host.require(is_defined, InvalidOperation, "divides zero by zero")
        host.require(is_divisor, DivisionByZero, "divides by zero")


def _within_digits(host: Host, count: Whole, what: str) -> Whole:
    digits = current(host).prec
    most = 10**digits - 1
    note = f"{what} needs more than {digits} digits"
    host.require(count.between(-most, most), InvalidOperation, note)
    return count.known_within(-most, most)


def _quotient(host: Host, a: Amount, b: Amount) -> Amount:
    _require_divisor(host, a, b)
    return _in_precision(host, a / b)


def _whole_quotient(host: Host, a: Amount, b: Amount) -> Amount:
    _require_divisor(host, a, b)
    count = _within_digits(host, (a / b).rounded(decimal.ROUND_DOWN), "the quotient")
    return Amount.exactly(Decimal, Ratio.of(count))


def _divmod(host: Host, a: Amount, b: Amount) -> tuple[Amount, Amount]:
    if a.error or b.error:
        raise Declined("the remainder of a Decimal that was rounded is not lifted")
    # Python's two implementations of `decimal` raise different errors for `divmod(x, 0)`.
    host.require(b.compare("ne", ZERO), Unlifted, "may divide by zero")
    quotient = _whole_quotient(host, a, b)
    left = Amount.exactly(Decimal, remainder(a.value, b.value, has_sign_of_dividend=True))
    return quotient, _in_precision(host, left)


def _remainder(host: Host, a: Amount, b: Amount) -> Amount:
    host.require(b.compare("ne", ZERO), InvalidOperation, "divides by zero")
    return _divmod(host, a, b)[1]


_OPERATORS: dict[str, Arithmetic] = {
    "add": lambda host, a, b: _in_precision(host, a + b),
    "sub": lambda host, a, b: _in_precision(host, a - b),
    "mul": lambda host, a, b: _in_precision(host, a * b),
    "truediv": _quotient,
    "floordiv": _whole_quotient,
    "mod": _remainder,
    "divmod": _divmod,
}
for _name, _run in _OPERATORS.items():
    model_operator(Decimal, _name, DECIMAL | INT, _run, in_context)


@method(Decimal, value=DECIMAL | INT | STR | FLOAT)
def _make(host: Host, value: Value = "0") -> Amount:
    return amount(host, value, Decimal)


def _unary(change: Callable[[Amount], Amount], host: Host, value: Amount, /) -> Amount:
    return _in_precision(host, change(value))


def _copy(change: Callable[[Amount], Amount], host: Host, value: Amount, /) -> Amount:
    return change(value)


def _answer(answer: bool, host: Host, value: Amount, /) -> bool:
    return answer


method(Decimal.__neg__, value=DECIMAL)(partial(_unary, operator.neg))
method(Decimal.__abs__, value=DECIMAL)(partial(_unary, abs))
method(Decimal.__pos__, Decimal.normalize, value=DECIMAL)(partial(_unary, lambda same: same))
method(Decimal.copy_negate, value=DECIMAL)(partial(_copy, operator.neg))
method(Decimal.copy_abs, value=DECIMAL)(partial(_copy, abs))
method(Decimal.is_finite, value=DECIMAL)(partial(_answer, True))
method(Decimal.is_nan, Decimal.is_infinite, value=DECIMAL)(partial(_answer, False))


def _extreme(op: str, host: Host, value: Value, /, other: Value) -> Amount:
    a, b = amount(host, value, Decimal), amount(host, other, Decimal)
    return _in_precision(host, selected(a.compare(op, b), a, b))


method(Decimal.max, value=DECIMAL, other=DECIMAL | INT)(partial(_extreme, "ge"))
method(Decimal.min, value=DECIMAL, other=DECIMAL | INT)(partial(_extreme, "le"))


@method(Decimal.is_zero, value=DECIMAL)
def _is_zero(host: Host, value: Amount, /) -> Node:
    return value.compare("eq", ZERO)


@method(Decimal.__pow__, base=DECIMAL, exponent=INT)
def _power(host: Host, base: Value, exponent: Value, /) -> Amount:
    base, count = amount(host, base, Decimal), fixed(host, exponent, "the exponent of a Decimal")
    if count == 0:
        host.require(base.compare("ne", ZERO), InvalidOperation, "raises zero to the power zero")
    result = power(base, max(count, 0))
    # `decimal` does not promise to round a power correctly.
    if count < 0 or result.fits(current(host).prec) is not TRUE:
        raise Declined("this power of a Decimal may need rounding, which is not lifted")
    return _in_precision(host, result)


@method(Decimal.scaleb, value=DECIMAL, other=INT)
def _scale(host: Host, value: Value, /, other: Value) -> Amount:
    shift = amount(host, Fraction(10) ** fixed(host, other, "the shift of a Decimal"), Decimal)
    return _in_precision(host, amount(host, value, Decimal) * shift)


def _to_exponent(host: Host, value: Value, exponent: int, mode: str) -> Amount:
    unit = Fraction(10) ** exponent
    count = (amount(host, value, Decimal) / amount(host, unit, Decimal)).rounded(mode)
    return Amount.exactly(Decimal, Ratio.of(_within_digits(host, count, "the result"), unit))


@method(Decimal.quantize, value=DECIMAL, exp=DECIMAL | INT, rounding=STR | NONE)
def _quantize(host: Host, value: Value, /, exp: Value, rounding: Value = None) -> Amount:
    if is_symbolic(exp):
        raise Declined("the places to which a Decimal is quantized are not fixed")
    exponent = int(Decimal(exp).as_tuple().exponent)
    return _to_exponent(host, value, exponent, mode_of(host, rounding))


@method(Decimal.__round__, value=DECIMAL, ndigits=INT)
def _round(host: Host, value: Value, ndigits: Value = None, /) -> Value:
    if ndigits is None:  # this form alone ignores the context's mode
        return amount(host, value, Decimal).rounded(decimal.ROUND_HALF_EVEN).node
    places = fixed(host, ndigits, "the number of places")
    return _to_exponent(host, value, -places, mode_of(host, None))


_TO_INTEGRAL = methods(Decimal, "to_integral_value", "to_integral", "to_integral_exact")


@method(*_TO_INTEGRAL, value=DECIMAL, rounding=STR | NONE)
def _to_integral(host: Host, value: Amount, /, rounding: Value = None) -> Amount:
    return Amount.exactly(Decimal, Ratio.of(value.rounded(mode_of(host, rounding))))
