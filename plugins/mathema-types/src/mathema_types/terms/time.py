"""Dates and durations in claims. In a graph they can only be constants."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

from mathema.semantics.reader import Reader

from .. import TIME_FIELDS, TIME_METHODS


def _date(reader: Reader, year: Any, month: Any, day: Any) -> date:
    return date(*map(reader.known, (year, month, day)))


def _datetime(
    reader: Reader,
    year: Any,
    month: Any,
    day: Any,
    hour: Any = 0,
    minute: Any = 0,
    second: Any = 0,
    microsecond: Any = 0,
    tzinfo: Any = None,
) -> datetime:
    parts = map(reader.known, (year, month, day, hour, minute, second, microsecond))
    zone = None if tzinfo is None else timezone.utc if tzinfo == "UTC" else ZoneInfo(tzinfo)
    return datetime(*parts).replace(tzinfo=zone)


def _timedelta(
    reader: Reader,
    days: Any = 0,
    seconds: Any = 0,
    microseconds: Any = 0,
    milliseconds: Any = 0,
    minutes: Any = 0,
    hours: Any = 0,
    weeks: Any = 0,
) -> timedelta:
    parts = map(reader.known, (days, seconds, microseconds, milliseconds, minutes, hours, weeks))
    return timedelta(*(float(each) if isinstance(each, Fraction) else each for each in parts))


def _field(name: str) -> Callable[[Reader, Any], Any]:
    return lambda reader, value: reader.field(value, name)


def _method(name: str) -> Callable[[Reader, Any], Any]:
    def read(reader: Reader, value: Any) -> Any:
        owner = next((cls for cls in (datetime, date, timedelta) if isinstance(value, cls)), None)
        if owner is None or not hasattr(owner, name):
            raise TypeError(f"a {type(value).__name__} has no `{name}()` that a claim can call")
        return getattr(owner, name)(value)  # never a subclass's own

    return read


TERMS: dict[str, Callable[..., Any]] = {
    "date": _date,
    "datetime": _datetime,
    "timedelta": _timedelta,
    **{f".{name}": _field(name) for name in TIME_FIELDS},
    **{f".{name}()": _method(name) for name in TIME_METHODS},
}
