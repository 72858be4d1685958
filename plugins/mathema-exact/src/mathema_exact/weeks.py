"""Methods of `date` that are other methods in disguise, in plain Python for the lifter."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NoReturn

from mathema.ir import Declined


class _Fields(tuple[int, ...]):
    """Stands for one of Python's own tuples with names.

    Having these two keeps the lifter from asking for its class, or for what it lacks.
    """

    __slots__ = ()
    __class__ = property(lambda self: tuple)

    def __new__(cls, *fields: int) -> _Fields:
        return tuple.__new__(cls, fields)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name)


def _with_fields(name: str, fields: str) -> type[_Fields]:
    def field(at: int) -> property:
        return property(lambda self: self[at])

    named = {each: field(at) for at, each in enumerate(fields.split())}
    return type(name, (_Fields,), {"__slots__": (), **named})


_Iso = _with_fields("IsoCalendarDate", "year week weekday")
_Time = _with_fields(
    "struct_time", "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst"
)


def _day_of_year(day: date) -> int:
    return date.toordinal(day) - date(day.year, 1, 1).toordinal() + 1


def _iso_calendar(day: date, /) -> _Fields:
    """A week belongs to the year of its Thursday."""
    weekday = date.isoweekday(day)
    year, thursday = day.year, _day_of_year(day) - weekday + 4
    if thursday < 1:
        year -= 1
        thursday += _length(year)
    elif thursday > _length(year):
        thursday -= _length(year)
        year += 1
    return _Iso(year, (thursday + 6) // 7, weekday)


def _length(year: int) -> int:
    return 366 if year % 4 == 0 and (year % 100 != 0 or year % 400 == 0) else 365


def _date_tuple(day: date, /) -> _Fields:
    weekday = date.weekday(day)
    return _Time(day.year, day.month, day.day, 0, 0, 0, weekday, _day_of_year(day), -1)


def _time_tuple(time: datetime, /) -> _Fields:
    day = datetime.date(time)
    clock = time.hour, time.minute, time.second
    return _Time(day.year, day.month, day.day, *clock, day.weekday(), _day_of_year(day), -1)


def _iso_text(day: date, /) -> str:
    date.weekday(day)  # which only the exact classes pass
    return f"{day.year:04d}-{day.month:02d}-{day.day:02d}"


@dataclass(frozen=True)
class Equivalent:
    """A model that is followed as source."""

    equivalent: Any

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise Declined("this method of a date is only followed from source")


WRITTEN = {
    date.isocalendar: _iso_calendar,
    date.timetuple: _date_tuple,
    datetime.timetuple: _time_tuple,
    date.isoformat: _iso_text,
}
EQUIVALENTS = {id(real): Equivalent(plain) for real, plain in WRITTEN.items()}
