"""The calendar as integer arithmetic. Formulas are kept as simple as the bounds allow."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from mathema.ir import FALSE, TRUE, Node, apply, disjunction

from .wholes import Whole, choose, clamped, whole

LAST_ORDINAL = date.max.toordinal()
SHORTEST_MONTH = 28
# From March 1900 to February 2100, every fourth year is a leap year.
_REGULAR_YEARS = range(1901, 2100)
_SKIPPED_LEAP_DAYS = 15  # by the rule of the centuries, before those years


def is_leap(year: Whole) -> Node:
    """Whether a year has 29 February."""
    every_fourth = (year % 4).equals(0)
    if year.low in _REGULAR_YEARS and year.high in _REGULAR_YEARS:
        return every_fourth
    is_kept = apply("or", (year % 100).differs(0), (year % 400).equals(0))
    return apply("and", every_fourth, is_kept)


def days_in_month(year: Whole, month: Whole) -> Whole:
    """The length of a month from 1 to 12."""
    is_short = disjunction(month.equals(each) for each in (4, 6, 9, 11))
    return choose(month.equals(2), choose(is_leap(year), 29, 28), choose(is_short, 30, 31))


@dataclass(frozen=True, eq=False)
class Civil:
    """A year, a month and a day that make a date."""

    year: Whole
    month: Whole
    day: Whole
    given: Whole | None = None  # its ordinal, if that is known without the fields

    @cached_property
    def ordinal(self) -> Whole:
        """The days since the year 1 began, from 1."""
        if self.given is not None:
            return self.given
        past = self.year - 1
        leap_days = past // 4 - past // 100 + past // 400
        if self.year.low in _REGULAR_YEARS and self.year.high in _REGULAR_YEARS:
            leap_days = past // 4 - _SKIPPED_LEAP_DAYS
        before = whole(0)
        for month in range(2, 13):
            before = choose(self.month >= month, date(1, month, 1).toordinal() - 1, before)
        leap_day = choose(apply("and", self.month > 2, is_leap(self.year)), 1, 0)
        days = past * 365 + leap_days + before + leap_day + self.day
        return days.known_within(1, LAST_ORDINAL)

    @property
    def rank(self) -> Whole:
        """A number that orders dates as their ordinals do, with 31 places for each month."""
        return (self.year * 12 + self.month - 1) * 31 + self.day - 1

    def moved(self, days: Whole) -> Civil:
        """The date at most `SHORTEST_MONTH` days away, in this month or one beside it."""
        year, month, day = self.year, self.month, self.day + days
        length = days_in_month(year, month)
        is_over = day > length if days.high > 0 else FALSE
        is_under = day < 1 if days.low < 0 else FALSE
        is_last, is_first = month.equals(12), month.equals(1)
        next_month, last_month = choose(is_last, 1, month + 1), choose(is_first, 12, month - 1)
        year = choose(apply("and", is_over, is_last), year + 1, year)
        year = choose(apply("and", is_under, is_first), year - 1, year)
        earlier = choose(is_under, day + days_in_month(self.year, last_month), day)
        return Civil(
            year,
            choose(is_over, next_month, choose(is_under, last_month, month)).known_within(1, 12),
            choose(is_over, day - length, earlier).known_within(1, 31),
        )


def either(condition: Node, yes: Civil, no: Civil) -> Civil:
    """One of two dates."""
    if condition is TRUE or yes is no:
        return yes
    pairs = zip((yes.year, yes.month, yes.day), (no.year, no.month, no.day), strict=True)
    year, month, day = (choose(condition, a, b) for a, b in pairs)
    given = choose(condition, yes.given, no.given) if yes.given and no.given else None
    return Civil(year, month, day, given)


def civil_of(ordinal: Whole) -> Civil:
    """The date with an ordinal. `prover` says what its fields are."""
    first, last = (date.fromordinal(end).year for end in (ordinal.low, ordinal.high))
    valid = clamped(ordinal.node, 1, LAST_ORDINAL) if ordinal.node.free else ordinal
    ranges = enumerate([(first, last), (1, 12), (1, 31)])
    year, month, day = (clamped(apply("int.of_date", i, valid.node), *ends) for i, ends in ranges)
    return Civil(year, month, day, ordinal)
