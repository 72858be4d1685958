"""Dates, moments and durations. Each is a number of seconds from an origin, on a step."""

from __future__ import annotations

import calendar
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, timezone, tzinfo
from fractions import Fraction
from itertools import chain, zip_longest
from typing import Any, ClassVar

from mathema.claims import Region
from mathema.ir import Declined, Node, Range, Value
from mathema.libraries import Foreign
from mathema.plain_data import decimal_text, literal
from mathema.registry import registry

from .steps import Steps, common_step

MICROSECOND, HOUR, DAY = Fraction(1, 10**6), 3600, 86_400
REACH = 36_524 * DAY  # a century: how far a range with no end goes from the origin
YEARS = 12  # whose landmarks are tried
_ORIGIN = datetime(2000, 1, 1)  # witnesses shrink towards it
_UNIX = datetime(1970, 1, 1, tzinfo=timezone.utc)
_TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Time:
    """`date`, `datetime` or `timedelta`. Only a `datetime` has a zone."""

    kind: type
    zone: tzinfo | None = None
    origin: ClassVar[datetime] = _ORIGIN

    def seconds(self, value: Any) -> Fraction:
        """A value's place on the line."""
        if isinstance(value, timedelta) != (self.kind is timedelta):
            raise TypeError("a duration is no date")
        if isinstance(value, datetime) and value.tzinfo:
            value = value.astimezone(timezone.utc).replace(tzinfo=None) - _ORIGIN
        elif isinstance(value, datetime):
            value -= _ORIGIN
        elif isinstance(value, date):
            value -= _ORIGIN.date()
        return Fraction(value // _TICK, 10**6)

    def at(self, seconds: Fraction) -> Any:
        """The inverse of `seconds`."""
        span = timedelta(microseconds=int(seconds * 10**6))
        if self.kind is timedelta:
            return span
        moment = _ORIGIN + span
        if self.zone:
            return moment.replace(tzinfo=timezone.utc).astimezone(self.zone)
        return moment if self.kind is datetime else moment.date()

    def fit(self, region: Region) -> Region | None:
        if region.kind == "set":
            is_fit = all(m is None or type(m) is self.kind for m in region.members)
            return region if is_fit else None
        given = region.scalar
        if isinstance(given, Time):
            if (given.kind, self.kind) == (date, datetime):
                return replace(region, scalar=self)
            return region if issubclass(given.kind, self.kind) else None
        is_unstated = region.kind == "real" and region.range == Range() and not region.excluded
        return replace(region, scalar=self) if is_unstated and given is None else None

    def build(self, value: Any) -> Any:
        if not isinstance(value, self.kind):
            raise TypeError(f"{literal(value, 40)} is not a {self.kind.__name__}")
        return value

    def show(self, value: Any) -> str:
        return literal(value)

    def symbolic(self, value: Value) -> Value:
        if not issubclass(value.kind if isinstance(value, Foreign) else type(value), self.kind):
            raise Declined(f"what is passed as a `{self.kind.__name__}` is not one")
        return value

    def bounded(self, region: Region) -> Region:
        """The region with an end in place of each that it lacks."""
        span = region.range
        low, high = span.low, span.high
        if low == -math.inf:
            low = min(-REACH, high - DAY * 366)
        if high == math.inf:
            high = max(REACH, low + DAY * 366)
        return replace(region, range=Range(low, high, span.low_open, span.high_open))

    def coded(self, region: Region, landmarks: list[Any]) -> Region:
        """The region of the counts that stand for these values."""
        least = Fraction(DAY) if self.kind is date else MICROSECOND
        ticks = Ticks(region, common_step(region.step, least))
        if self.kind is timedelta:
            units = [timedelta(seconds=s) for s in (DAY, HOUR, 60, 1, 7 * DAY, 0.5, 30, 1800)]
            return ticks.region([*landmarks, *units, *(-each for each in units)])
        first, last = (self.at(Fraction(x)).year for x in (region.range.low, region.range.high))
        years = _years(first, last)
        zones = {each for each in (*landmarks, self.zone) if isinstance(each, tzinfo)}
        changes = (
            self._seen(moment, zone)
            for year in years
            for zone in sorted(zones, key=str)
            for moment in clock_changes(zone, year)
        )
        mixed = zip_longest(_calendar(years), chain.from_iterable(changes))
        return ticks.region([*landmarks, *(day for pair in mixed for day in pair if day)])

    def _seen(self, change: datetime, zone: tzinfo) -> list[Any]:
        """The values around a change of the clocks, which may be read in that zone or in UTC."""
        local = (change - _TICK).astimezone(zone).replace(tzinfo=None) + _TICK
        if self.kind is date:
            return [local.date()]
        moments = [change] if self.zone else [local, change.replace(tzinfo=None)]
        return [each + timedelta(minutes=m) for m in (30, -30, 0, -720) for each in moments]


def _years(first: int, last: int) -> list[int]:
    """Recent years first, then those of the leap rule's exceptions, then the ends."""
    wanted = [2024, 2023, 2000, 2100, 1900, 2038, 2020, 2021, first, last, *range(first, last)[:8]]
    inside = (year for year in dict.fromkeys(wanted) if max(first, 2) <= year <= min(last, 9998))
    return list(inside)[:YEARS]


def _calendar(years: list[int]) -> Iterator[date]:
    for months in ((2, 12, 1), (3, 4, 8, 10), (5, 6, 7, 9, 11)):
        for year in years:
            yield from (date(year, month, calendar.monthrange(year, month)[1]) for month in months)


def clock_changes(zone: tzinfo, year: int) -> Iterator[datetime]:
    """The moments of a year, in UTC, at which a zone's offset changes."""
    start = datetime(year, 1, 1, tzinfo=timezone.utc)

    def offset(minutes: int) -> timedelta | None:
        return (start + timedelta(minutes=minutes)).astimezone(zone).utcoffset()

    week = 7 * 24 * 60
    for low in range(0, 53 * week, week):
        high = low + week
        if offset(low) != offset(high):
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if offset(middle) == offset(low) else (low, middle)
            yield start + timedelta(minutes=high)


def unix_landmarks(region: Region, named: list[Any]) -> tuple[float, ...]:
    """For a number that may be a Unix time: the moments just before the clocks change."""
    zones = sorted({each for each in named if isinstance(each, tzinfo)}, key=str)
    if not zones or region.range.high < 1e8:
        return ()
    ends = (min(max(end, 0), 2**32) for end in (region.range.low, region.range.high))
    first, last = ((_UNIX + timedelta(seconds=int(end))).year for end in ends)
    kind = int if region.kind == "int" else float
    return tuple(
        kind(change.timestamp() - before)
        for year in _years(first, last)[:4]
        for zone in zones
        for change in clock_changes(zone, year)
        for before in (0, 1800, 3600, 12 * HOUR)
    )


class Ticks(Steps):
    """Dates, moments or durations, as counts of days, of microseconds or of a stated step."""

    def read(self, code: int) -> Any:
        return self.described.scalar.at(int(code) * self.step)

    def symbolic(self, code: Node) -> Any:
        time = self.described.scalar
        if time.zone:
            raise Declined("a datetime with a zone has no model, so it is only run")
        terms = registry().service("exact_terms")
        return terms.on_clock(code, self.described.range, self.step, time.at(Fraction(0)))

    def stored(self, code: int) -> str:
        value = self.read(code)
        if isinstance(value, timedelta):  # as ISO 8601 writes it
            return f"PT{decimal_text(int(code) * self.step)}S"
        return str(value.isoformat())

    def number(self, value: Any) -> Fraction:
        if isinstance(value, str) and value.startswith("PT"):
            return Fraction(value[2:-1])
        if isinstance(value, str):
            value = datetime.fromisoformat(value)
        if not isinstance(value, date | timedelta):
            raise TypeError("a number is no time")
        seconds: Fraction = self.described.scalar.seconds(value)
        return seconds

    def grains(self) -> tuple[int, ...]:
        counts = (unit / self.step for unit in (Fraction(1, 1000), 1, 60, HOUR, DAY))
        return tuple(int(count) for count in counts if count > 1 and count.denominator == 1)


def time_of(value: Any) -> Time | None:
    """The type of a date, a moment or a duration."""
    found = scalar(type(value))
    return found and replace(found, zone=getattr(value, "tzinfo", None))


def scalar(cls: type) -> Time | None:
    """For the three classes themselves."""
    return Time(cls) if cls in (date, datetime, timedelta) else None
