"""True claims about money and dates are proven on both lines, and false ones never are."""

import calendar
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from math import fabs

import mathema
import pytest

CENT = Decimal("0.01")
CENTS = "[0, 1e6] step 0.01"
DAYS = "[date(2000, 1, 1), date(2050, 12, 31)]"


def share(total: Decimal, count: int) -> Decimal:
    return (total / count).quantize(CENT, ROUND_HALF_UP)


def unit_price(total: Decimal, count: int) -> Decimal:
    return total / count


def interest(balance: Decimal) -> Decimal:
    return (balance * (Decimal("0.07") / 12)).quantize(CENT, ROUND_HALF_UP)


def rounded_twice(total: Decimal) -> Decimal:
    with localcontext() as context:
        context.prec = 9
        return (total / 10001).quantize(CENT, ROUND_HALF_UP)


def odd_lot(position: Decimal, lot: Decimal) -> Decimal:
    return position % lot


def added(amounts: list[Decimal]) -> Decimal:
    return sum(amounts, Decimal(0))


def plus_one(amount: Decimal) -> Decimal:
    return amount + 1


def size(amount: Decimal) -> float:
    return fabs(amount)


def inverse(ratio: Fraction) -> Fraction:
    return 1 / ratio


def month_end(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def years(start: date, end: date) -> float:
    return (12 * (end.year - start.year) + end.month - start.month) / 12


def working_day(day: date) -> date:
    while day.weekday() >= 5:
        day += timedelta(1)
    return day


def to_thirteenth(day: date) -> date:
    while day.day != 13:
        day += timedelta(1)
    return day


def on_the_hour(moment: datetime) -> datetime:
    return moment.replace(minute=0, second=0, microsecond=0)


def verdicts(function, text):
    (result,) = mathema.check(function, mathema.claim(text), isolate=False).results
    return {probe.verdict for probe in result.probes if probe.line != "policy"}


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (share, f"for total in {CENTS}, |f(total, 7) - total / 7| < 0.005"),
        (unit_price, f"for total in {CENTS}, f(total, 3) * 3 == total within 1e-15"),
        (interest, f"for balance in {CENTS}, |f(balance) - balance * 0.07 / 12| <= 0.005"),
        (
            odd_lot,
            "for position in [-9, 0] step 0.01, lot in [1, 5] step 0.5, f(position, lot) <= 0",
        ),
        (added, "for amounts in [0, 9]^3 step 0.01, f(amounts) == sum(amounts)"),
        (inverse, "for ratio in (0, 1], f(f(ratio)) == ratio"),
        (month_end, f"for day in {DAYS}, (f(day) + timedelta(days=1)).day == 1"),
        (month_end, f"for day in {DAYS}, is_defined"),
        (working_day, f"for day in {DAYS}, f(day).weekday() < 5"),
        (
            on_the_hour,
            "for moment in [datetime(2000, 1, 1), datetime(2030, 1, 1)], f(moment) <= moment",
        ),
    ],
)
def test_a_true_claim_is_proven(function, text):
    assert verdicts(function, text) == {"proven"}


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (unit_price, f"for total in {CENTS}, f(total, 3) * 3 == total"),
        (rounded_twice, "for total in [0, 1e9] step 0.01, |f(total) - total / 10001| <= 0.005"),
        (plus_one, "for amount in [0, 1e27] step 0.01, f(amount) - amount == 1"),
        (size, f"for amount in {CENTS}, f(amount) * 100 in Z"),
        (inverse, "for ratio in [0, 1], f(ratio) >= 1"),
        (to_thirteenth, f"for day in {DAYS}, (f(day) - day).days < 30"),
    ],
)
def test_a_false_claim_is_falsified(function, text):
    assert "falsified" in verdicts(function, text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "text"),
    [
        # With no step, an amount may have more digits than a sum keeps.
        (plus_one, "for amount in [0, 1], f(amount) - amount == 1"),
        (unit_price, f"for total in {CENTS}, f(total, 3) * 3 ~= total"),
    ],
)
def test_a_claim_that_runs_cannot_break_only_holds(function, text):
    assert verdicts(function, text) == {"holds"}


def test_a_float_made_of_the_fields_of_dates_is_bounded():
    pytest.importorskip("mathema_interval")
    assert verdicts(years, f"for start in {DAYS}, end in {DAYS}, f(start, end) < 51") == {"proven"}


def test_no_formula_in_counts_of_cents_is_shown():
    results = mathema.check(inverse, isolate=False).results
    assert not any("numerator" in result.statement for result in results)
