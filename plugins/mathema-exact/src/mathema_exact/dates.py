"""Models of `date`, of `datetime` with no zone, and of `calendar`."""

from __future__ import annotations

import calendar
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import partial

from mathema.ir import COMPARISONS, Declined, Node, Require, Unlifted, Value
from mathema.libraries import Exact, Host

from . import gregorian
from .catalogue import INT, NONE, class_of, methods, model, really
from .durations import MOMENT, TIMEDELTA
from .gregorian import LAST_ORDINAL, Civil
from .operands import integer
from .times import CLOCK, DAY, MIDNIGHT, Duration, Moment, TimeOfDay, clock_from, clock_of
from .wholes import Whole, whole

DATE, DATETIME, TIME = frozenset([date]), frozenset([datetime]), frozenset([time])
DATE_FIELDS = ("year", "month", "day")
FIELDS = (*DATE_FIELDS, *CLOCK)
_CLASS = frozenset([type])
_C_INT = 2**31 - 1  # beyond this, the error is one of converting the argument
_KEPT = object()  # a field that `replace` is not given


def _in_range(require: Require, value: Whole, low: int, high: int) -> Whole:
    require(value.between(low, high), ValueError)
    return value.known_within(low, high)


def made(require: Require, kind: type, fields: Mapping[str, Whole]) -> Moment:
    """What the constructor makes of these fields."""
    for each in fields.values():
        require(each.between(-_C_INT, _C_INT), Unlifted)
    year = _in_range(require, fields["year"], date.min.year, date.max.year)
    month = _in_range(require, fields["month"], 1, 12)
    require(fields["day"].between(1, gregorian.days_in_month(year, month)), ValueError)
    anchor = Civil(year, month, fields["day"].known_within(1, 31))
    if kind is date:
        return Moment(date, anchor)
    limits = {name: count - 1 for name, (_, count) in CLOCK.items()}
    clock = {n: _in_range(require, fields.get(n, whole(0)), 0, most) for n, most in limits.items()}
    return Moment(datetime, anchor, clock=clock_from(clock))


def _constructed(host: Host, kind: type, fields: Mapping[str, Whole]) -> Moment:
    def require(condition: Node, error: type[BaseException]) -> None:
        note = "may be given a huge number" if error is Unlifted else f"is no {kind.__name__}"
        host.require(condition, error, note)

    return made(require, kind, fields)


def _given(host: Host, *values: Value) -> dict[str, Whole]:
    pairs = zip(FIELDS, values, strict=False)
    return {name: integer(host, each) for name, each in pairs if each is not _KEPT}


@model(date, ask=really, **dict.fromkeys(DATE_FIELDS, INT))
def _make_date(host: Host, year: Value, month: Value, day: Value) -> Moment:
    return _constructed(host, date, _given(host, year, month, day))


@model(datetime, ask=really, **dict.fromkeys(FIELDS, INT))
def _make_datetime(
    host: Host,
    year: Value,
    month: Value,
    day: Value,
    hour: Value = 0,
    minute: Value = 0,
    second: Value = 0,
    microsecond: Value = 0,
) -> Moment:
    fields = _given(host, year, month, day, hour, minute, second, microsecond)
    return _constructed(host, datetime, fields)


@model(time, ask=really, **dict.fromkeys(CLOCK, INT))
def _make_time(
    host: Host, hour: Value = 0, minute: Value = 0, second: Value = 0, microsecond: Value = 0
) -> Value:
    fields = _given(host, 1, 1, 1, hour, minute, second, microsecond)
    return TimeOfDay(_constructed(host, datetime, fields).clock)


@model(date.replace, ask=really, value=DATE, **dict.fromkeys(DATE_FIELDS, INT))
def _replace_date(
    host: Host, value: Value, /, year: Value = _KEPT, month: Value = _KEPT, day: Value = _KEPT
) -> Moment:
    return _constructed(host, date, Moment.of(value).fields() | _given(host, year, month, day))


@model(datetime.replace, ask=really, value=DATETIME, **dict.fromkeys(FIELDS, INT))
def _replace_datetime(
    host: Host,
    value: Value,
    /,
    year: Value = _KEPT,
    month: Value = _KEPT,
    day: Value = _KEPT,
    hour: Value = _KEPT,
    minute: Value = _KEPT,
    second: Value = _KEPT,
    microsecond: Value = _KEPT,
) -> Moment:
    start = Moment.of(value)
    changes = _given(host, year, month, day, hour, minute, second, microsecond)
    if changes.keys().isdisjoint(DATE_FIELDS):  # the day stays as it is written
        any_day = dict.fromkeys(DATE_FIELDS, whole(1))
        clock = _constructed(host, datetime, start.fields() | any_day | changes).clock
        return replace(start, clock=clock)
    return _constructed(host, datetime, start.fields() | changes)


@model(vars(date)["fromordinal"], cls=_CLASS, ordinal=INT, ask=None)
def _from_ordinal(host: Host, cls: type, ordinal: Value, /) -> Moment:
    if cls not in MOMENT:
        raise Declined("`fromordinal` of a subclass is not lifted")
    days = integer(host, ordinal)
    host.require(days.between(-_C_INT, _C_INT), Unlifted, "may be given a huge number")
    return Moment(cls, gregorian.civil_of(_in_range(host.require, days, 1, LAST_ORDINAL)))


@model(vars(datetime)["combine"], cls=_CLASS, day=MOMENT, clock=TIME, ask=None)
def _combine(host: Host, cls: type, day: Value, clock: Value, /) -> Moment:
    if cls is not datetime:
        raise Declined("`combine` of a subclass is not lifted")
    return replace(Moment.of(day), kind=datetime, clock=clock_of(clock))


@model(datetime.date, value=DATETIME)
def _date(host: Host, value: Moment, /) -> Moment:
    return replace(value, kind=date, clock=MIDNIGHT)


@model(datetime.time, value=DATETIME)
def _time(host: Host, value: Moment, /) -> TimeOfDay:
    return TimeOfDay(value.clock)


@model(date.toordinal, value=MOMENT)
def _ordinal(host: Host, value: Moment, /) -> Node:
    return value.ordinal.node


@model(date.weekday, value=MOMENT)
def _weekday(host: Host, value: Moment, /) -> Node:
    return value.weekday().node


@model(date.isoweekday, value=MOMENT)
def _iso_weekday(host: Host, value: Moment, /) -> Node:
    return (value.weekday() + 1).node


def _field(name: str, host: Host, value: Value, /) -> Value:
    return Moment.of(value).attribute(host, name)


def _compare(op: str, host: Host, a: Value, b: Value, /) -> Value:
    return NotImplemented if b is None else Moment.of(a).compare(op, Moment.of(b))


def _compare_times(op: str, host: Host, a: Value, b: Value, /) -> Node:
    return clock_of(a).compare(op, clock_of(b))


def _field_of_time(name: str, host: Host, value: Value, /) -> Value:
    return TimeOfDay(clock_of(value)).attribute(host, name)


def moved(require: Require, start: Moment, by: Duration, is_back: bool = False) -> Moment:
    """A moment plus a duration, or less one."""
    if start.kind is date:  # the part of a day is dropped before the sign is changed
        by = Duration(by.in_units(DAY), DAY)
    result = start.shifted(-by if is_back else by)
    require(result.reach.between(1, LAST_ORDINAL), OverflowError)
    return result


def _add(host: Host, a: Value, b: Value, /) -> Moment:
    return moved(host.require, Moment.of(a), Duration.of(b))


def _subtract(host: Host, a: Value, b: Value, /) -> Value:
    if class_of(b) is timedelta:
        return moved(host.require, Moment.of(a), Duration.of(b), is_back=True)
    return Moment.of(a).since(Moment.of(b))


for _name in DATE_FIELDS:
    model(vars(date)[_name], ask=None, value=MOMENT)(partial(_field, _name))
for _name in CLOCK:
    model(vars(datetime)[_name], ask=None, value=DATETIME)(partial(_field, _name))
    model(vars(time)[_name], ask=None, value=TIME)(partial(_field_of_time, _name))
for _op in sorted(COMPARISONS):
    model(*methods(time, f"__{_op}__"), a=TIME, b=TIME)(partial(_compare_times, _op))
for _cls, _own in ((date, DATE), (datetime, DATETIME)):
    for _op in sorted(COMPARISONS):
        model(*methods(_cls, f"__{_op}__"), a=_own, b=_own | NONE)(partial(_compare, _op))
    model(*methods(_cls, "__add__", "__radd__"), a=_own, b=TIMEDELTA)(_add)
    model(*methods(_cls, "__sub__"), a=_own, b=_own | TIMEDELTA)(_subtract)


@model(calendar.isleap, year=INT)
def _is_leap(host: Host, year: Value) -> Node:
    return gregorian.is_leap(integer(host, year))


@dataclass(frozen=True, eq=False)
class Weekday(Exact):
    """A day of the week as `calendar` gives it, which from Python 3.12 is a member of an enum."""

    node: Node
    kind = type(calendar.MONDAY)

    def number(self, host: Host) -> Node:
        return self.node

    def observed(self) -> dict[str, Node]:
        return {"real": self.node}


@model(calendar.monthrange, year=INT, month=INT, ask=None)
def _month_range(host: Host, year: Value, month: Value) -> tuple[Value, Node]:
    year, month = integer(host, year), integer(host, month)
    host.require(month.between(1, 12), calendar.IllegalMonthError, "is no month")
    is_year = year.between(date.min.year, date.max.year)
    host.require(is_year, Unlifted, "may be given a year that no date has")
    first = Civil(year.known_within(1, date.max.year), month.known_within(1, 12), whole(1))
    weekday = Moment(date, first).weekday().node
    named = weekday if Weekday.kind is int else Weekday(weekday)
    return named, gregorian.days_in_month(first.year, first.month).node
