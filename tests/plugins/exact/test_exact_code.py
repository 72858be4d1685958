"""Whole functions on Decimals, Fractions and dates lift to what they really do, or are declined."""

import calendar
import decimal
import math
import os
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from functools import cache, partial
from random import Random

import pytest
from mathema import ir
from mathema.claims import Term
from mathema.ir import Declined, Range, Unlifted
from mathema.ir.ops import DECIMAL_MODES
from mathema.plain_data import plain
from mathema.search.agreement import Agreement
from mathema.semantics.graph_reader import Call
from mathema.semantics.value_reader import Logged
from mathema.testing import check_model, lift
from mathema_exact import mathema_models
from mathema_exact.models import model

CHAINS = int(os.environ.get("MATHEMA_EXACT_CASES", "12")) * 3
CENT = Decimal("0.01")
EPOCH = date(2024, 1, 1)
HOLIDAYS = {date(2024, 1, 1), date(2024, 1, 15)}
A, B = ir.var("a", "int"), ir.var("b", "int")


def agreements(function, first, second, points=60):
    """At how many points of two ranges the lift speaks. It must be right at each."""
    lifted = lift(function, A, B, box={A: Range(*first), B: Range(*second)})
    agreement, random, count = Agreement(Call(Term("call"), [], ir.TRUE, lifted, {})), Random(0), 0
    for _ in range(points):
        env, result, error = {"a": random.randint(*first), "b": random.randint(*second)}, None, None
        try:
            result = plain(function(*env.values()))
        except (ArithmeticError, ValueError, TypeError) as raised:
            error = raised
        agrees = agreement.check(env, Logged(Term("call"), env, [], result, error))
        assert agrees is not False, (env, result, error)
        count += bool(agrees)
    return count


def built_ins(a, b):
    x, y = Decimal(a) / 8, Fraction(a, 6)
    whole = int(x), round(x), math.floor(x), math.ceil(x), math.trunc(x), round(y), math.floor(y)
    return *whole, abs(x), round(x, 1), round(y, ndigits=1), float(x), divmod(b, y + 99), y**-2


def collections(a, b):
    amounts = [Decimal(a) / 4, Decimal(b), CENT]
    return sum(amounts), min(amounts), max(amounts[0], 0), sorted([*amounts[:2], -amounts[0]])


def branches(a, b):
    fee = CENT if a > 3 else Decimal(b) / 3
    fee += 1
    if not fee or fee is None or not isinstance(fee, Decimal):
        return Decimal(0)
    return fee.quantize(CENT, ROUND_HALF_UP) if b % 2 else fee


def handled(a, b):
    try:
        return Decimal(a) / b
    except ZeroDivisionError:
        return CENT
    except decimal.InvalidOperation:
        return Decimal(a) % 2


def local_settings(a, b):
    with localcontext() as context:
        context.prec = 2
        context.rounding = ROUND_DOWN
        inside = Decimal(a) / 7 + Decimal(1) / 3
        if b > 5:
            return inside, round(inside, 0)
        with localcontext():
            decimal.getcontext().prec = 4
            nested = inside / 7
        after = nested * 1
    return nested + Decimal(b) / 3, after


@dataclass(frozen=True)
class Price:
    amount: Decimal

    def times(self, count):
        return Price((self.amount * count / 3).quantize(CENT))


def in_an_object(a, b):
    return Price(Decimal(a)).times(b).amount


def working_day(a, b):
    day = EPOCH + timedelta(days=a + 20)
    while day.weekday() >= 5 or day in HOLIDAYS:
        day += timedelta(1)
    return day, (day - EPOCH).days, day.year - EPOCH.year, day < EPOCH + timedelta(weeks=b)


def months(a, b):
    year, month = divmod(2023 * 12 + a, 12)
    first, last = calendar.monthrange(year, month + 1)
    day = date(year, month + 1, last - abs(b) if b else 1 + (calendar.FRIDAY - first) % 7)
    return day.replace(year=year + 1), date.fromordinal(day.toordinal() + 400).month


def clocks(a, b):
    start = datetime.combine(EPOCH + timedelta(a), time(22)) + timedelta(minutes=97 * b)
    gap = start - start.replace(hour=0, minute=5)
    opens = time(9, abs(b))
    is_open = opens <= start.time() < time(17), start.time().hour, datetime.combine(EPOCH, opens)
    return (
        is_open,
        start,
        start.date(),
        gap.total_seconds(),
        gap // timedelta(hours=1),
        abs(gap) / 7,
    )


LIFTED = [
    built_ins, collections, branches, handled, local_settings, in_an_object, working_day, months,
    clocks,
]  # fmt: skip


@pytest.mark.parametrize("function", LIFTED)
def test_code_lifts_to_what_it_does(function):
    assert agreements(function, (-20, 20), (-8, 8)) == 60


def with_a_float(a, b):
    return Decimal(a) * 0.5


def from_a_float(a, b):
    return Decimal(0.1) * a  # noqa: RUF032


def sets_the_precision(a, b):
    decimal.getcontext().prec = 28
    return Decimal(a)


def sets_a_trap(a, b):
    with localcontext() as context:
        context.traps[decimal.Inexact] = True
        return Decimal(a) / 3


def settings_by_branch(a, b):
    with localcontext() as context:
        if b > 0:
            context.prec = 2
        return Decimal(a) / 3


def with_a_zone(a, b):
    return datetime(2024, 1, 1, tzinfo=timezone.utc) + timedelta(a)


def looks_at_the_digits(a, b):
    return (Decimal(a) * CENT).as_tuple().exponent


def quantizes_to_a_variable(a, b):
    return CENT.quantize(Decimal(a))


@cache
def thousandths(count):
    return int(Decimal(count) / 3 * 1000)


def cached_under_another_context(a, b):
    with localcontext() as context:
        context.prec = 2
        thousandths(1)
    return thousandths(1)


def zipped_before_the_context(a, b):
    pairs = zip((Decimal(a) / 3 for _ in range(2)), [1, 2], strict=False)
    with localcontext() as context:
        context.prec = 2
        return list(pairs)


def adds_in_a_loop(a, b):
    total = Decimal(0)
    for _ in range(a):
        total += CENT * b
    return total


def lists_in_a_loop(a, b):
    return sum([Decimal(i) / 3 for i in range(a)])


@pytest.mark.parametrize(
    "function",
    [
        with_a_float, from_a_float, sets_the_precision, sets_a_trap, settings_by_branch,
        with_a_zone, looks_at_the_digits, quantizes_to_a_variable, adds_in_a_loop, lists_in_a_loop,
        cached_under_another_context, zipped_before_the_context,
    ],
)  # fmt: skip
def test_what_has_no_model_is_declined(function):
    try:
        lifted = lift(function, A, B, box={A: Range(2, 20), B: Range(-8, 8)})
    except Declined:
        return
    unlifted = [each.condition for each in lifted.failures if each.error is Unlifted]
    assert True in ir.float_evaluator(unlifted)({"a": 5, "b": 1})


def test_a_context_with_traps_of_its_own_is_declined():
    with localcontext() as context, pytest.raises(Declined, match="traps"):
        context.traps[decimal.Inexact] = True
        lift(in_an_object, A, B, box={A: Range(0, 9), B: Range(0, 9)})


STEPS = [
    lambda x, y, mode: x + y,
    lambda x, y, mode: x - y,
    lambda x, y, mode: x * y,
    lambda x, y, mode: x / y,
    lambda x, y, mode: x / 3,
    lambda x, y, mode: x * 3,
    lambda x, y, mode: x * 100,
    lambda x, y, mode: x // y,
    lambda x, y, mode: -abs(x),
    lambda x, y, mode: max(x, y),
    lambda x, y, mode: x + 1 if x == y else y,
    lambda x, y, mode: x if x >= 2 else y,
    lambda x, y, mode: x.quantize(CENT, mode),
    lambda x, y, mode: x.to_integral_value(mode),
]


def chain(steps, a, b):
    values = [Decimal(a) / 4, Decimal(b), Decimal(a) / b]
    for step, back, other, mode in steps:
        values.append(step(values[back], values[other], mode))
    return tuple(values)


@pytest.mark.parametrize("seed", range(CHAINS))
def test_the_bounds_on_rounding_never_change_a_result(seed):
    """With few digits, a second rounding often decides; the graph must follow it each time."""
    random = Random(seed)
    places = ([-1, -1, -2], [0, 1, 2, -1])
    steps = [
        (random.choice(STEPS), *map(random.choice, places), random.choice(DECIMAL_MODES))
        for _ in range(4)
    ]
    with localcontext() as context:
        context.prec, context.rounding = (
            random.choice([2, 3, 4, 6, 28]),
            random.choice(DECIMAL_MODES),
        )
        while True:
            try:
                assert agreements(partial(chain, tuple(steps)), (-40, 40), (1, 12), 150)
                return
            except Declined:
                steps.pop()


def test_the_models_pass_the_conformance_kit():
    (provider,) = mathema_models()
    inputs = [(a, b) for a in (-3, 0, 31) for b in (0, 2)]
    for function in (months, clocks):
        check_model(model, provider.triggers, function, inputs)
