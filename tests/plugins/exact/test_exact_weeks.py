"""The plain equivalents of a date's methods give what the methods do."""

from datetime import date, datetime, timedelta

import mathema
import pytest
from mathema_exact.weeks import WRITTEN

STARTS = [datetime(year, 12, 24, 5, 6, 7) for year in (*range(1995, 2025), 1, 2099, 9998)]
DAYS = [start + timedelta(days) for start in STARTS for days in (*range(16), 66, 67, 68)]


@pytest.mark.parametrize("real", WRITTEN, ids=lambda real: real.__qualname__)
def test_an_equivalent_agrees(real):
    for day in (*DAYS, datetime.min, datetime.max):
        given = day if real.__objclass__ is datetime else day.date()
        found, expected = WRITTEN[real](given), real(given)
        assert found == expected
        names = [name for name, each in vars(type(found)).items() if type(each) is property]
        assert [getattr(found, name) for name in names] == [getattr(expected, n) for n in names]


def week_of(year: int, day: int) -> int:
    return date(year, 1, day).isocalendar().week


def test_the_fourth_of_january_is_in_the_first_week():
    def verdict(day):
        claim = f"for year in [1, 9999], f(year, {day}) == 1"
        return mathema.check(week_of, claim, isolate=False).results[0].probes[0].verdict

    assert (verdict(4), verdict(3)) == ("proven", "falsified")
