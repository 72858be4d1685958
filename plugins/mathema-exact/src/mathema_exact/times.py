"""Durations, dates and naive datetimes while a function is lifted."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

from mathema.ir import Node, Value
from mathema.libraries import Exact, Host

from . import gregorian
from .catalogue import class_of
from .gregorian import LAST_ORDINAL, SHORTEST_MONTH, Civil
from .wholes import Number, Whole, choose, compare, greatest, least, whole

SECOND = 10**6  # in microseconds, as all lengths of time are here
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86400 * SECOND
CLOCK = {
    "hour": (HOUR, 24),
    "minute": (MINUTE, 60),
    "second": (SECOND, 60),
    "microsecond": (1, SECOND),
}
_MAX_STEPS = 3  # of a month each; for a longer move, the date is worked out from its ordinal


@dataclass(frozen=True, eq=False)
class Duration(Exact):
    """So many units of time. Whole days have the unit `DAY`, so their sums need no division."""

    count: Whole
    unit: int
    kind = timedelta

    @classmethod
    def of(cls, value: Duration | timedelta) -> Duration:
        """A real or a symbolic duration."""
        if isinstance(value, Duration):
            return value
        length = value // timedelta(microseconds=1)
        unit = math.gcd(length, DAY)
        return cls(whole(length // unit), unit)

    def in_units(self, unit: int) -> Whole:
        """How many whole units it holds, rounded down."""
        common = math.gcd(unit, self.unit)
        return self.count * (self.unit // common) // (unit // common)

    def beyond(self, unit: int) -> Duration:
        """What is left after the whole units."""
        common = math.gcd(unit, self.unit)
        return Duration(self.count * (self.unit // common) % (unit // common), common)

    def aligned(self, other: Duration) -> tuple[Whole, Whole, int]:
        """The counts of two durations in one unit; then that."""
        unit = math.gcd(self.unit, other.unit)
        return self.in_units(unit), other.in_units(unit), unit

    def __add__(self, other: Duration) -> Duration:
        mine, theirs, unit = self.aligned(other)
        return Duration(mine + theirs, unit)

    def __sub__(self, other: Duration) -> Duration:
        mine, theirs, unit = self.aligned(other)
        return Duration(mine - theirs, unit)

    def __neg__(self) -> Duration:
        return Duration(-self.count, self.unit)

    def compare(self, op: str, other: Duration) -> Node:
        """A comparison with another duration."""
        return compare(op, *self.aligned(other)[:2])

    def observed(self) -> dict[str, Node]:
        return {
            "days": self.in_units(DAY).node,
            "seconds": self.beyond(DAY).in_units(SECOND).node,
            "microseconds": self.beyond(SECOND).in_units(1).node,
        }

    def attribute(self, host: Host | None, name: str) -> Value:
        return self.observed().get(name, NotImplemented)

    def merged(self, condition: Node, other: Any) -> Duration | None:
        if class_of(other) is not timedelta:
            return None
        return _either(condition, self, Duration.of(other))


MIDNIGHT = Duration(whole(0), DAY)


def _either(condition: Node, yes: Duration, no: Duration) -> Duration:
    mine, theirs, unit = yes.aligned(no)
    return Duration(choose(condition, mine, theirs), unit)


@dataclass(frozen=True, eq=False)
class Moment(Exact):
    """A date, or a datetime with no zone: so many `days` after `anchor`, at the time `clock`.

    Keeping the two apart lets `later - earlier` cancel, and lets the fields of a date near the
    anchor be found without a detour through the ordinal.
    """

    kind: type = field()
    anchor: Civil
    days: Whole = whole(0)  # noqa: RUF009 (it is immutable)
    clock: Duration = MIDNIGHT

    @classmethod
    def of(cls, value: Moment | date) -> Moment:
        """A real or a symbolic date or datetime."""
        if isinstance(value, Moment):
            return value
        anchor = Civil(*map(whole, (value.year, value.month, value.day, value.toordinal())))
        clock = clock_of(value.time()) if isinstance(value, datetime) else MIDNIGHT
        return cls(type(value), anchor, clock=clock)

    @property
    def reach(self) -> Whole:
        """Its ordinal, before it is known to be that of any date."""
        return self.anchor.ordinal + self.days

    @property
    def ordinal(self) -> Whole:
        """What `toordinal` gives."""
        return self.reach.known_within(1, LAST_ORDINAL)

    @property
    def is_near_anchor(self) -> bool:
        """Whether its fields follow from the anchor's in a few steps."""
        return bool(self.days.size <= _MAX_STEPS * SHORTEST_MONTH)

    @cached_property
    def civil(self) -> Civil:
        """Its year, month and day."""
        if not self.is_near_anchor:
            return gregorian.civil_of(self.ordinal)
        civil, left = self.anchor, self.days
        for _ in range(math.ceil(self.days.size / SHORTEST_MONTH)):
            step = greatest(least(left, SHORTEST_MONTH), -SHORTEST_MONTH)
            rest = (min(left.low + SHORTEST_MONTH, 0), max(left.high - SHORTEST_MONTH, 0))
            civil, left = civil.moved(step), (left - step).known_within(*rest)
        return replace(civil, year=civil.year.known_within(date.min.year, date.max.year))

    def shifted(self, by: Duration) -> Moment:
        """So much later. A date ignores all but the whole days."""
        clock = self.clock + by
        rest = clock.beyond(DAY) if self.kind is datetime else MIDNIGHT
        return Moment(self.kind, self.anchor, self.days + clock.in_units(DAY), rest)

    def since(self, other: Moment) -> Duration:
        """The time from another moment to this."""
        days = (
            self.days - other.days if self.anchor is other.anchor else self.ordinal - other.ordinal
        )
        return Duration(days, DAY) + (self.clock - other.clock)

    def compare(self, op: str, other: Moment) -> Node:
        """A comparison with another moment."""
        is_counted = all(each.anchor.given for each in (self, other))
        are_near = self.is_near_anchor and other.is_near_anchor
        if self.anchor is other.anchor or is_counted or not are_near:
            return self.since(other).compare(op, MIDNIGHT)
        mine, theirs = (Duration(each.civil.rank, DAY) + each.clock for each in (self, other))
        return mine.compare(op, theirs)

    def fields(self) -> dict[str, Whole]:
        """The arguments that its constructor would take."""
        fields = {"year": self.civil.year, "month": self.civil.month, "day": self.civil.day}
        return fields | _clock_fields(self.clock) if self.kind is datetime else fields

    def weekday(self) -> Whole:
        """From 0 for Monday."""
        start, days = (self.anchor.ordinal + 6) % 7, self.days % 7
        if days.constant is None:
            return (start + self.days) % 7
        # Each day of a loop then shares one remainder, which provers find far easier.
        return choose(start + days >= 7, start + days - 7, start + days).known_within(0, 6)

    def observed(self) -> dict[str, Node]:
        return {name: each.node for name, each in self.fields().items()}

    def attribute(self, host: Host | None, name: str) -> Value:
        if name == "tzinfo" and self.kind is datetime:
            return None
        is_field = name in ("year", "month", "day") or (name in CLOCK and self.kind is datetime)
        return self.fields()[name].node if is_field else NotImplemented

    def merged(self, condition: Node, other: Any) -> Moment | None:
        if class_of(other) is not self.kind:
            return None
        other = Moment.of(other)
        clock = _either(condition, self.clock, other.clock)
        anchor = gregorian.either(condition, self.anchor, other.anchor)
        return Moment(self.kind, anchor, choose(condition, self.days, other.days), clock)


@dataclass(frozen=True, eq=False)
class TimeOfDay(Exact):
    """A `time` with no zone."""

    clock: Duration
    kind = time

    def observed(self) -> dict[str, Node]:
        return {name: each.node for name, each in _clock_fields(self.clock).items()}

    def attribute(self, host: Host | None, name: str) -> Value:
        return self.observed().get(name, NotImplemented)


def _clock_fields(clock: Duration) -> dict[str, Whole]:
    return {name: clock.beyond(unit * n).in_units(unit) for name, (unit, n) in CLOCK.items()}


def clock_from(fields: Mapping[str, Number]) -> Duration:
    """The time of day with these fields."""
    parts = (Duration(whole(fields[name]), unit) for name, (unit, _) in CLOCK.items())
    return sum((each for each in parts if each.count.constant != 0), MIDNIGHT)


def clock_of(value: TimeOfDay | time) -> Duration:
    """A real or a symbolic time of day."""
    if isinstance(value, TimeOfDay):
        return value.clock
    return clock_from({name: getattr(value, name) for name in CLOCK})
