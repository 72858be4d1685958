"""Models of `timedelta`."""

from __future__ import annotations

import decimal
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from fractions import Fraction
from functools import partial

from mathema.ir import COMPARISONS, Declined, Node, Value, apply
from mathema.libraries import Host

from .catalogue import FLOAT, INT, NONE, class_of, methods, model, really
from .operands import integer
from .ratios import Ratio
from .times import DAY, HOUR, MIDNIGHT, MINUTE, SECOND, Duration
from .wholes import Whole

TIMEDELTA, MOMENT = frozenset([timedelta]), frozenset([date, datetime])
UNITS = {
    "days": DAY, "seconds": SECOND, "microseconds": 1, "milliseconds": 1000,
    "minutes": MINUTE, "hours": HOUR, "weeks": 7 * DAY,
}  # fmt: skip


def is_held(duration: Duration) -> Node:
    """Whether a `timedelta` can be so long."""
    return duration.in_units(DAY).between(timedelta.min.days, timedelta.max.days)


def total(counts: Sequence[Whole]) -> Duration:
    """The duration of so many of each of `UNITS`."""
    parts = (Duration(count, unit) for count, unit in zip(counts, UNITS.values(), strict=True))
    return sum((each for each in parts if each.count.constant != 0), MIDNIGHT)


def _checked(host: Host, result: Duration) -> Duration:
    host.require(is_held(result), OverflowError, "is too long for a timedelta")
    return result


@model(timedelta, ask=really, **dict.fromkeys(UNITS, INT | FLOAT))
def _make(
    host: Host,
    days: Value = 0,
    seconds: Value = 0,
    microseconds: Value = 0,
    milliseconds: Value = 0,
    minutes: Value = 0,
    hours: Value = 0,
    weeks: Value = 0,
) -> Duration:
    counts = (days, seconds, microseconds, milliseconds, minutes, hours, weeks)
    if any(type(each) is float for each in counts):
        raise Declined("a timedelta that mixes a float with a variable is not lifted")
    return _checked(host, total([integer(host, each) for each in counts]))


def _compare(op: str, host: Host, a: Value, b: Value, /) -> Value:
    return NotImplemented if b is None else Duration.of(a).compare(op, Duration.of(b))


for _op in sorted(COMPARISONS):
    model(*methods(timedelta, f"__{_op}__"), a=TIMEDELTA, b=TIMEDELTA | NONE)(
        partial(_compare, _op)
    )


@model(timedelta.__add__, a=TIMEDELTA, b=TIMEDELTA | MOMENT)
def _add(host: Host, a: Value, b: Value, /) -> Value:
    if class_of(b) is not timedelta:
        return NotImplemented
    return _checked(host, Duration.of(a) + Duration.of(b))


@model(timedelta.__sub__, a=TIMEDELTA, b=TIMEDELTA)
def _subtract(host: Host, a: Value, b: Value, /) -> Duration:
    return _checked(host, Duration.of(a) - Duration.of(b))


@model(timedelta.__mul__, timedelta.__rmul__, a=TIMEDELTA, b=INT)
def _multiply(host: Host, a: Value, b: Value, /) -> Duration:
    a = Duration.of(a)
    return _checked(host, Duration(a.count * integer(host, b), a.unit))


def _divisor(host: Host, divisor: Whole) -> Whole:
    host.require(divisor.differs(0), ZeroDivisionError)
    return divisor.known_within(1, divisor.high) if divisor.low == 0 else divisor


def _counts(host: Host, a: Value, b: Value) -> tuple[Whole, Whole, int]:
    dividend, divisor, unit = Duration.of(a).aligned(Duration.of(b))
    return dividend, _divisor(host, divisor), unit


@model(timedelta.__floordiv__, a=TIMEDELTA, b=TIMEDELTA | INT)
def _whole_quotient(host: Host, a: Value, b: Value, /) -> Value:
    if class_of(b) is timedelta:
        dividend, divisor, _ = _counts(host, a, b)
        return (dividend // divisor).node
    share = Duration.of(a).in_units(1) // _divisor(host, integer(host, b))
    return _checked(host, Duration(share, 1))


@model(timedelta.__truediv__, ask=None, a=TIMEDELTA, b=TIMEDELTA | INT)
def _quotient(host: Host, a: Value, b: Value, /) -> Value:
    if class_of(b) is timedelta:
        dividend, divisor, _ = _counts(host, a, b)
        return apply("div", dividend.node, divisor.node)
    a = Duration.of(a)
    share = Ratio.of(a.count, Fraction(a.unit)) / Ratio.of(_divisor(host, integer(host, b)))
    return _checked(host, Duration(share.rounded(decimal.ROUND_HALF_EVEN), 1))


@model(timedelta.__mod__, a=TIMEDELTA, b=TIMEDELTA)
def _remainder(host: Host, a: Value, b: Value, /) -> Duration:
    dividend, divisor, unit = _counts(host, a, b)
    return _checked(host, Duration(dividend % divisor, unit))


@model(timedelta.__divmod__, a=TIMEDELTA, b=TIMEDELTA)
def _divmod(host: Host, a: Value, b: Value, /) -> tuple[Value, Duration]:
    return _whole_quotient(host, a, b), _remainder(host, a, b)


@model(timedelta.__neg__, value=TIMEDELTA)
def _negate(host: Host, value: Duration, /) -> Duration:
    return _checked(host, -value)


@model(timedelta.__abs__, value=TIMEDELTA)
def _magnitude(host: Host, value: Duration, /) -> Duration:
    return Duration(abs(value.count), value.unit)


@model(timedelta.__bool__, value=TIMEDELTA)
def _truth(host: Host, value: Duration, /) -> Node:
    return value.count.differs(0)


def seconds_in(duration: Duration) -> Node:
    """What `total_seconds` gives: a quotient of two ints, rounded once."""
    top, bottom = Ratio.of(duration.count, Fraction(duration.unit, SECOND)).terms
    return apply("div", top.node, bottom.node)


@model(timedelta.total_seconds, ask=None, value=TIMEDELTA)
def _total_seconds(host: Host, value: Value, /) -> Node:
    return seconds_in(Duration.of(value))
