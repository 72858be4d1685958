"""A claim's own terms on exact values. Its arithmetic is that of Fractions, and never rounds."""

from __future__ import annotations

import decimal
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol

from mathema import ir
from mathema.ir import COMPARISONS, Box, Declined, Node, Range, Value, apply
from mathema.libraries import EXACT_VALUES

from . import dates, durations, gregorian
from .amounts import Amount, constant, selected
from .catalogue import class_of
from .rationals import ZERO, power
from .ratios import Ratio, quotient_within, remainder
from .times import DAY, MIDNIGHT, Duration, Moment
from .wholes import Whole, bounded, clamped, greatest, least, whole

_MODES = {
    "floor": decimal.ROUND_FLOOR,
    "ceil": decimal.ROUND_CEILING,
    "trunc": decimal.ROUND_DOWN,
    "round": decimal.ROUND_HALF_EVEN,
}
_WITHOUT_ROUNDING = {name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs")}
_ARITHMETIC = ("add", "sub", "mul", "mod", "floordiv")
_TIMES = (date, datetime, timedelta)


class Reader(Protocol):
    """What these terms need of the reader of a claim."""

    box: Box

    def require(self, condition: Node, error: type[BaseException], note: str = "") -> None: ...

    def scalar(self, op: str, *operands: Any) -> Any: ...


def operate(reader: Reader, op: str, operands: Sequence[Value]) -> Value:
    """An operation or a comparison; None if it is one on plain values.

    `ite` takes its condition first, and `is_number` asks whether a value is an exact number.
    """
    values = operands[1:] if op == "ite" else operands
    if op == "is_number":
        return class_of(values[0]) in (Decimal, Fraction)
    if any(each is None for each in values):
        return None
    if not any(isinstance(each, EXACT_VALUES) for each in values) and not _is_rational(op, values):
        return None
    if op == "approx" and any(isinstance(each, Amount) and each.error for each in values):
        raise Declined("`~=` is only run on a Decimal that lost digits; a proof needs `within`")
    op = "eq" if op == "approx" else op
    if any(class_of(each) in _TIMES for each in values):
        return _of_times(reader, op, operands)
    amounts = [_amount(reader.box, each) for each in values]
    exact = [each for each in amounts if each is not None]
    # Where a claim may pick a literal such as 0.1, a run goes on with that float.
    picks_float = op in ("min", "max", "ite", "pow") and any(_is_real(each) for each in values)
    if len(exact) < len(amounts) or picks_float:
        return _of_reals(reader, op, operands)
    if op == "ite":
        return selected(operands[0], *exact)
    result = _of_amounts(reader, op, *exact)
    return _of_reals(reader, op, operands) if result is NotImplemented else result


def _is_rational(op: str, values: Sequence[Value]) -> bool:
    """In a claim about exact numbers, `n / 3` and `n * 0.1` are exact too."""
    gives_real = op == "div" or (op in _ARITHMETIC and any(map(_is_real, values)))
    return gives_real and all(_amount({}, each) for each in values)


def _is_real(value: Value) -> bool:
    return type(value) is float or (isinstance(value, Node) and value.type == "real")


def _amount(box: Box, value: Value) -> Amount | None:
    """A number that a run has exactly, as it has a literal beside such a number."""
    if isinstance(value, Amount):
        return replace(value, kind=Fraction)
    if class_of(value) in (Decimal, Fraction):
        return constant(Fraction(value))
    if class_of(value) in (int, bool):
        return Amount.exactly(Fraction, Ratio.of(bounded(value, box)))
    if isinstance(value, Node) and value.op == "neg" and value.args[0].op == "const":
        positive = _amount(box, value.args[0])
        return positive and -positive
    if isinstance(value, Node) and value.op == "const" and value.type == "real":
        nearest = ir.nearest_float(value.data)
        if math.isfinite(nearest) and Fraction(repr(nearest)) == value.data:
            return constant(value.data)
    return None


def _of_amounts(reader: Reader, op: str, a: Amount, b: Amount = ZERO) -> Value:
    if op in COMPARISONS:
        return a.compare(op, b)
    if op in _WITHOUT_ROUNDING:
        return _WITHOUT_ROUNDING[op](*((a,) if op in ("neg", "abs") else (a, b)))
    if op in _MODES:
        return a.rounded(_MODES[op]).node
    if op in ("min", "max"):
        return selected(b.compare("lt" if op == "min" else "gt", a), b, a)
    if op in ("div", "floordiv", "mod"):
        note = f"the claim's own `{op}` is undefined"
        reader.require(b.compare("ne", ZERO), ZeroDivisionError, note)
        if op == "mod" and not (a.error or b.error):
            return Amount.exactly(Fraction, remainder(a.value, b.value))
        if op != "mod":
            return a / b if op == "div" else (a / b).rounded(decimal.ROUND_FLOOR).node
    count = b.value.span[0]
    is_count = not b.error and count == b.value.span[1] and count in range(-100, 101)
    if op == "pow" and is_count and count >= 0:
        return power(a, int(count))
    if op == "round_to" and is_count:
        unit = Fraction(10) ** -int(count)
        whole_units = (a / constant(unit)).rounded(decimal.ROUND_HALF_EVEN)
        return Amount.exactly(Fraction, Ratio.of(whole_units, unit))
    return NotImplemented


def _of_reals(reader: Reader, op: str, operands: Sequence[Value]) -> Value:
    """Beside a float, an exact number is a real one whose run no float prover will follow."""

    def real(value: Value) -> Value:
        if class_of(value) not in (Decimal, Fraction):
            if not isinstance(value, Node | int | float):
                raise Declined(f"the claim applies `{op}` to an exact number and something else")
            return value
        exact = _amount(reader.box, value)
        assert exact is not None
        return ir.library("exact arithmetic beside floats", exact.as_float())

    reals = [real(each) for each in operands]
    return apply(op, *reals) if op == "ite" else reader.scalar(op, *reals)


def _time(value: Value) -> Value:
    if class_of(value) is timedelta:
        return Duration.of(value)
    return Moment.of(value) if class_of(value) in _TIMES else value


def _of_times(reader: Reader, op: str, operands: Sequence[Value]) -> Value:
    values = [_time(each) for each in operands]
    a: Value = values[-2] if len(values) > 1 else values[0]
    b: Value = values[-1] if len(values) > 1 else None
    first, second = class_of(a), class_of(b)

    def require(condition: Node, error: type[BaseException]) -> None:
        reader.require(condition, error, f"the claim's own `{op}` is undefined")

    if first is second and op in COMPARISONS:
        return a.compare(op, b)
    if first is second and op in ("min", "max", "ite"):
        is_first = values[0] if op == "ite" else a.compare("le" if op == "min" else "ge", b)
        return a.merged(is_first, b)
    if op == "add" and first is timedelta and isinstance(b, Moment):
        a, b, second = b, a, first
    if isinstance(a, Moment) and second is timedelta and op in ("add", "sub"):
        return dates.moved(require, a, b, is_back=op == "sub")
    if isinstance(a, Moment) and first is second and op == "sub":
        return a.since(b)
    if op == "mul" and first is int:
        a, b, first, second = b, a, second, first
    if first is timedelta:
        result = _of_durations(reader, op, a, b)
        if isinstance(result, Duration):
            require(durations.is_held(result), OverflowError)
        if result is not NotImplemented:
            return result
    raise Declined(f"the claim's `{op}` of these times is only run")


def _of_durations(reader: Reader, op: str, a: Duration, b: Value) -> Value:
    if op in ("neg", "abs"):
        return Duration(_WITHOUT_ROUNDING[op](a.count), a.unit)
    if op == "mul" and class_of(b) is int:
        return Duration(a.count * bounded(b, reader.box), a.unit)
    if not isinstance(b, Duration):
        return NotImplemented
    if op in ("add", "sub"):
        return _WITHOUT_ROUNDING[op](a, b)
    mine, theirs, unit = a.aligned(b)
    if op not in ("div", "floordiv", "mod"):
        return NotImplemented
    reader.require(theirs.differs(0), ZeroDivisionError, f"the claim's own `{op}` is undefined")
    return Duration(mine % theirs, unit) if op == "mod" else apply(op, mine.node, theirs.node)


def field(value: Value, name: str) -> Value:
    """An attribute, or a method that takes nothing, whose name then ends in `()`."""
    value = _time(value)
    found: Value = NotImplemented
    if isinstance(value, Moment):
        methods: dict[str, Callable[[], Value]] = {
            "weekday()": lambda: value.weekday().node,
            "isoweekday()": lambda: (value.weekday() + 1).node,
            "toordinal()": lambda: value.ordinal.node,
        }
        if value.kind is datetime:
            methods["date()"] = lambda: replace(value, kind=date, clock=MIDNIGHT)
        found = methods[name]() if name in methods else value.attribute(None, name)
    elif isinstance(value, Duration):
        is_total = name == "total_seconds()"
        found = durations.seconds_in(value) if is_total else value.attribute(None, name)
    if found is NotImplemented:
        raise Declined(f"`{name}` of this value is only run")
    return found


def made(reader: Reader, kind: type, arguments: Sequence[Value]) -> Value:
    """A date, a datetime or a timedelta of which some argument is a variable."""
    if any(class_of(each) is not int for each in arguments):
        raise Declined(f"a `{kind.__name__}` is only proven if it is made of ints")
    wholes = [bounded(each, reader.box) for each in arguments]

    def require(condition: Node, error: type[BaseException]) -> None:
        reader.require(condition, error, f"the claim's own `{kind.__name__}` is undefined")

    if kind is not timedelta:
        return dates.made(require, kind, dict(zip(dates.FIELDS, wholes, strict=False)))
    result = durations.total(wholes)
    require(durations.is_held(result), OverflowError)
    return result


def _count(code: Node, span: Range, step: Fraction) -> Whole:
    """A variable that counts the steps to a value in a range."""
    low, high = (end if isinstance(end, float) else end / step for end in (span.low, span.high))
    return bounded(code, {code: Range(low, high, span.low_open, span.high_open)})


def on_step(code: Node, span: Range, step: Fraction) -> Amount:
    """The exact number that is so many steps."""
    return Amount.exactly(Fraction, Ratio.of(_count(code, span, step), step))


def any_rational(code: Node, span: Range) -> Amount:
    """An exact number with no step, as two integer variables that are named after its own."""
    if code.op != "var":
        raise Declined("a vector of exact numbers is only proven with a `step` or a fixed length")
    bottom = clamped(ir.var(f"{code.data}.denominator", "int"), 1, math.inf)
    top = clamped(ir.var(f"{code.data}.numerator", "int"), -math.inf, math.inf)
    if span.low > -math.inf:
        end = Ratio.of(bottom) * Ratio.of(Fraction(span.low))
        above = end.rounded(decimal.ROUND_FLOOR) + 1
        top = greatest(top, above if span.low_open else end.rounded(decimal.ROUND_CEILING))
    if span.high < math.inf:
        end = Ratio.of(bottom) * Ratio.of(Fraction(span.high))
        below = end.rounded(decimal.ROUND_CEILING) - 1
        top = least(top, below if span.high_open else end.rounded(decimal.ROUND_FLOOR))
    return Amount.exactly(Fraction, quotient_within(top, bottom, (span.low, span.high)))


def on_clock(code: Node, span: Range, step: Fraction, origin: date | timedelta) -> Value:
    """The time that is so many steps after a midnight. The range and the step are in seconds."""
    elapsed = Duration(_count(code, span, step), int(step * 10**6))
    if isinstance(origin, timedelta):
        return elapsed
    ordinal = (elapsed.in_units(DAY) + origin.toordinal()).known_within(1, gregorian.LAST_ORDINAL)
    return Moment(type(origin), gregorian.civil_of(ordinal), whole(0), elapsed.beyond(DAY))


def passed(value: Value, kind: type) -> Value:
    """A claim's number as an argument of the class `Decimal` or `Fraction`."""
    exact = _amount({}, value)
    if exact is None:
        raise Declined(f"a float is passed as a `{kind.__name__}`, which is only run")
    if kind is Decimal and not _has_last_digit(exact):
        raise Declined("no Decimal may equal this argument, so it is only run")
    return replace(exact, kind=kind)


def _has_last_digit(number: Amount) -> bool:
    """Whether all that divides a number is a power of ten, or the denominator of an input."""
    unit = Amount.exactly(Decimal, Ratio.of(number.ideal.unit))
    divisors = ir.variables(number.ideal.bottom.node)
    return unit.fits(1) is not None and all(v.data.endswith(".denominator") for v in divisors)
