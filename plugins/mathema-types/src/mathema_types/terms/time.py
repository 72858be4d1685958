"""Dates and durations in claims."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

from mathema.ir import Node
from mathema.libraries import Exact
from mathema.registry import registry
from mathema.semantics.graph_reader import SymbolicReader
from mathema.semantics.reader import Reader

from .. import TIME_FIELDS, TIME_METHODS


def _has_variable(*values: Any) -> bool:
    return any(isinstance(v, Exact) or (isinstance(v, Node) and v.op != "const") for v in values)


def _date(reader: Reader, year: Any, month: Any, day: Any) -> Any:
    if _has_variable(year, month, day):
        return registry().service("exact_terms").made(reader, date, (year, month, day))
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
) -> Any:
    fields = (year, month, day, hour, minute, second, microsecond)
    if tzinfo is None and _has_variable(*fields):
        return registry().service("exact_terms").made(reader, datetime, fields)
    parts = map(reader.known, fields)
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
) -> Any:
    counts = (days, seconds, microseconds, milliseconds, minutes, hours, weeks)
    if _has_variable(*counts):
        return registry().service("exact_terms").made(reader, timedelta, counts)
    parts = map(reader.known, counts)
    return timedelta(*(float(each) if isinstance(each, Fraction) else each for each in parts))


def _field(name: str) -> Callable[[Reader, Any], Any]:
    return lambda reader, value: reader.field(value, name)


def _method(name: str) -> Callable[[Reader, Any], Any]:
    def read(reader: Reader, value: Any) -> Any:
        if isinstance(reader, SymbolicReader):
            return registry().service("exact_terms").field(value, f"{name}()")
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
