"""Every entry of the catalogue is run beside the real callable. It must agree or decline."""

import decimal
import enum
import inspect
import os
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from itertools import count
from random import Random
from types import NoneType, SimpleNamespace

import pytest
from mathema import ir
from mathema.ir import Declined, Node, Range, Unlifted
from mathema.ir.ops import DECIMAL_MODES
from mathema.libraries import Exact
from mathema.plain_data import plain
from mathema_exact import terms
from mathema_exact.amounts import Amount
from mathema_exact.models import CATALOGUE
from mathema_exact.ratios import Ratio
from mathema_exact.wholes import bounded

CASES = int(os.environ.get("MATHEMA_EXACT_CASES", "12"))  # for each entry


class Level(enum.IntEnum):
    LOW = 2


class Money(Decimal):
    def __add__(self, other):
        return 7


class Day(date):
    pass


DECIMALS = "0 -0.00 1 -1 2 3 0.01 0.05 -0.05 0.125 2.5 -2.5 3.5 7.005 1E+2 1.00 99999.5 -12345.678"
SPECIMENS = {
    int: [
        0,
        1,
        1,
        2,
        2,
        3,
        -1,
        -2,
        7,
        12,
        13,
        23,
        28,
        29,
        30,
        31,
        60,
        1900,
        2000,
        2023,
        10**9,
        10**30,
    ],
    bool: [True, False],
    float: [0.5, 2.0, -0.25, 0.1, float("inf")],
    NoneType: [None],
    str: [*DECIMAL_MODES, "1.50", "2/3", "nan", "prec"],
    Decimal: [*map(Decimal, DECIMALS.split()), Decimal("9" * 28), Decimal("0." + "3" * 31)],
    Fraction: [
        Fraction(*pair) for pair in [(0, 1), (1, 2), (-1, 2), (5, 2), (-7, 3), (1, 8), (3, 1)]
    ],
    timedelta: [
        *(timedelta(days=n) for n in (0, 1, -1, 4, -28, 29, -62, 84, 366)),
        *(timedelta(hours=n) for n in (1, -1, 23, 25)),
        *(timedelta(microseconds=n) for n in (1, -1, 3, 1_500_001)),
        timedelta.max,
        timedelta.min,
    ],
    date: [
        *(date(year, 2, 28) for year in (1900, 2000, 2023, 2100)),
        *(date(2024, *pair) for pair in [(1, 1), (1, 31), (2, 29), (3, 1), (12, 31)]),
        date.min,
        date.max,
    ],
    datetime: [
        datetime(2024, 2, 29),
        datetime(2023, 12, 31, 23, 59, 59, 999_999),
        datetime(2024, 3, 1, 0, 30),
        datetime.min,
        datetime.max,
    ],
    time: [time(0), time(22, 15, 1, 5)],
    type: [date, datetime, Day],
    decimal.Context: [decimal.Context()],
}
ODD = [
    Level.LOW, Money(2), Day(2024, 1, 1), Decimal("NaN"), Decimal("-Infinity"), Decimal("1E+9999"),
    datetime(2024, 1, 1, tzinfo=timezone.utc), datetime(2024, 1, 1, fold=1), (), 1j, b"1",
    *(values[1] for values in SPECIMENS.values() if values[1:]),
]  # fmt: skip
# What these give is no value to compare; test_exact_code.py runs them inside functions.
CONTEXTS = (decimal.localcontext, decimal.getcontext, decimal.Context.__setattr__)


class Failed(Exception):
    pass


class Host:
    """Follows the one path that the specimens take."""

    def __init__(self, random):
        self.random, self.env, self.names, self.notes = random, {}, count(), {}
        self.context = SimpleNamespace(box={})

    def value(self, node):
        return ir.float_evaluator([node])(self.env)[0]

    def require(self, condition, error, note=""):
        if not self.value(condition):
            raise Declined(note) if error in (Unlifted, TypeError) else Failed(error)

    def variable(self, number):
        """One that holds this number, in a narrow range or a wide one."""
        node = ir.var(f"x{next(self.names)}", "int")
        below, above = (self.random.choice([0, 1, 3, 40, 10**6]) for _ in range(2))
        self.env[node.data], self.context.box[node] = number, Range(number - below, number + above)
        return node

    def symbolic(self, value):
        if type(value) is int:
            return self.variable(value)
        if type(value) in (Decimal, Fraction) and value == value and abs(value) < 10**40:
            top, bottom = (
                bounded(self.variable(n), self.context.box) for n in value.as_integer_ratio()
            )
            if type(value) is Fraction:
                return Amount.exactly(Fraction, Ratio.of(top) / Ratio.of(bottom))
            return Amount.exactly(Decimal, Ratio.of(top, Fraction(1, value.as_integer_ratio()[1])))
        if type(value) is timedelta or (type(value) in (date, datetime) and class_is_naive(value)):
            origin = timedelta(0) if type(value) is timedelta else type(value)(2000, 1, 1)
            is_days = not (value - origin) % timedelta(days=1)
            tick = timedelta(days=1) if is_days else timedelta(microseconds=1)
            code = self.variable((value - origin) // tick)
            step, counts = (
                Fraction(tick // timedelta(microseconds=1), 10**6),
                self.context.box[code],
            )
            return terms.on_clock(code, Range(counts.low * step, counts.high * step), step, origin)
        return value

    def agrees(self, lifted, real):
        if type(lifted) is tuple:
            return all(self.agrees(a, b) for a, b in zip(lifted, real, strict=True))
        if isinstance(lifted, Node):
            value = self.value(lifted)
            return isinstance(real, type(value)) and value == real
        if isinstance(lifted, Exact):
            seen = {name: self.value(each) for name, each in lifted.observed().items()}
            return lifted.kind is type(real) and seen == {n: getattr(plain(real), n) for n in seen}
        return repr(lifted) == repr(real)


def class_is_naive(value):
    return not getattr(value, "tzinfo", None) and not getattr(value, "fold", 0)


def drawn(entry, random):
    """Arguments for an entry, of which one is now and then an odd one."""
    given = {}
    for name, parameter in list(inspect.signature(entry.run).parameters.items())[1:]:
        if parameter.default is parameter.empty or random.random() < 0.5:
            classes = sorted(entry.takes[name], key=lambda cls: cls.__name__)
            values = [each for cls in classes for each in SPECIMENS[cls]]
            if name in ("year", "month", "day") and int in classes and random.random() < 0.7:
                values = {"year": [1900, 2000, 2023, 2024], "month": [2, 4, 12]}.get(
                    name, [1, 29, 31]
                )
            given[name] = random.choice(ODD if random.random() < 0.05 else values)
    signature = inspect.signature(entry.run)
    positional = [
        n for n in given if signature.parameters[n].kind is inspect.Parameter.POSITIONAL_ONLY
    ]
    return [given.pop(name) for name in positional], given


def outcome(function, *args, **kwargs):
    try:
        return function(*args, **kwargs), None
    except Failed as failed:
        return None, failed.args[0]
    except (ArithmeticError, TypeError, ValueError, AttributeError) as error:
        return None, type(error)


ENTRIES = [entry for entry in CATALOGUE.values() if entry.real not in CONTEXTS]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.real.__qualname__)
def test_a_model_agrees_with_the_real_callable_or_declines(entry):
    random, agreed = Random(entry.real.__qualname__), 0
    real = entry.real.__get__ if inspect.isdatadescriptor(entry.real) else entry.real
    for _ in range(20 * CASES):
        args, kwargs = drawn(entry, random)
        host = Host(random)
        lifted = [host.symbolic(each) if random.random() < 0.7 else each for each in args]
        keywords = {n: host.symbolic(v) if random.random() < 0.5 else v for n, v in kwargs.items()}
        with decimal.localcontext() as context:
            context.prec, context.rounding = (
                random.choice([28, 28, 3]),
                random.choice(DECIMAL_MODES),
            )
            try:
                value, error = entry(host, *lifted, **keywords), None
            except Declined:
                continue
            except Failed as failed:
                value, error = None, failed.args[0]
            expected, raised = outcome(real, *args, **kwargs)
        assert error is raised, (args, kwargs)
        assert raised or host.agrees(value, expected), (args, kwargs, expected)
        agreed += 1
        if agreed == CASES:
            return
    pytest.fail("the model declined nearly everything")
