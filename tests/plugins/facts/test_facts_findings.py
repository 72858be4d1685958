"""What the built-in claims find, and what they leave alone."""

import colorsys
import math
import os
import random
import statistics
from dataclasses import dataclass
from functools import lru_cache

import mathema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SEEN = []
TABLE = None


@pytest.fixture(autouse=True)
def without_shapes(monkeypatch):
    monkeypatch.setattr("mathema_facts.shapes.describe", lambda survey: ())


def results(function):
    return {each.name: each for each in mathema.check(function, isolate=False).results}


def warnings(function):
    found = results(function).values()
    return {r.name: r.probes[0] for r in found if r.verdict == "falsified" and not r.description}


def stated(function, text, **options):
    return mathema.check(function, mathema.claim(text, **options), isolate=False).results[0]


def gain(x: float) -> float:
    return 1 / (1 - x)


def guarded(x, y):
    if y == 0:
        raise ValueError("y must not be zero")
    return x / y


def guarded_by_the_same_error(x):
    if x == 0:
        raise ZeroDivisionError("x must not be zero")
    return 1 / x


def infinite_on_purpose(x):
    return math.inf if x == 0 else 1 / x


def root(x):
    return math.sqrt(x)


def logarithm(x):
    return math.log(x)


def sinc(x):
    return math.sin(x) / x


def payment(rate):
    return 1000 * rate / (2 * rate + rate**2) if rate > -1 else 0.0


def reynolds(speed, length, viscosity):
    return speed * length / viscosity


def in_parallel(first, second):
    """
    >>> in_parallel(100, 220)
    68.75
    """
    return first * second / (first + second)


def growth(x):
    return math.exp(x)


def tangent(x):
    return math.tan(x)


def entropy(ps: list[float]):
    return -sum(p * math.log(p) for p in ps)


def ratio(a, b, c):
    return a * b / (3 * c - 7.5)


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def stable_sigmoid(x):
    return 0.5 + 0.5 * math.tanh(x / 2)


def versine_ratio(x):
    return (1 - math.cos(x)) / x**2 if abs(x) > 1e-30 else 0.5


def naive_variance(xs: list[float]):
    if not xs:
        raise ValueError("no data")
    return sum(x * x for x in xs) / len(xs) - (sum(xs) / len(xs)) ** 2


def wave(x):
    return math.sin(math.pi * x) + x % 1.0


def mean(xs):
    return sum(xs) / len(xs)


def length(point):
    return abs(point[0]) + abs(point[1])


def initial(name: str):
    return name[0].upper()


def element(xs, i):
    return xs[i]


def reciprocal(z: complex):
    return 1 / (1 - z)


def all_optional(x=2.0):
    return 1 / (1 - x)


def triangle(n):
    return sum(range(n + 1))


def half(x):
    return x // 2 if isinstance(x, int) else x / 2


def wraps(x, y):
    return x * y % 2**19 if isinstance(x, int) else x * y


def hexadecimal(x: float):
    return len(x.hex())


def noisy(x):
    return x + random.random()


def sorts(xs: list[float]):
    xs.sort()
    return len(xs)


def remembers(x):
    SEEN.append(x)
    return x


def remembers_through_a_helper(x):
    return remembers(x)


def talks(x):
    print(x)
    return x


def loads_lazily(x):
    global TABLE
    if TABLE is None:
        TABLE = [1.0, 2.0]
    return x + TABLE[0]


@lru_cache
def cached(x):
    return 2 * x


def by_example(speed, rho=None, nu=None):
    """
    >>> by_example(2.5, nu=1e-5)
    250000.0
    """
    if rho is None and nu is None:
        raise ValueError("give one")
    return speed / (nu - 2e-5)


@dataclass
class Account:
    balance: float

    def deposit(self, amount: float):
        self.balance += amount
        return self.balance


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (gain, "is_pole_safe[x]"),
        (payment, "is_pole_safe[rate]"),
        (sinc, "is_pole_safe[x]"),
        (tangent, "is_pole_safe[x]"),
        (entropy, "is_pole_safe[ps]"),
        (ratio, "is_pole_safe[c]"),
        (reciprocal, "is_pole_safe[z]"),
        (all_optional, "is_pole_safe[x]"),
        (by_example, "is_pole_safe[nu]"),
        (sigmoid, "is_overflow_safe"),
        (versine_ratio, "is_numerically_stable"),
        (naive_variance, "is_numerically_stable"),
        (mean, "is_empty_safe"),
        (initial, "is_empty_safe"),
        (half, "is_representation_safe"),
        (hexadecimal, "is_representation_safe"),
        (noisy, "is_deterministic"),
        (sorts, "is_state_safe"),
        (remembers, "is_state_safe"),
        (remembers_through_a_helper, "is_state_safe"),
        (talks, "is_state_safe"),
    ],
)
def test_a_fault_is_the_only_warning(function, expected):
    assert list(warnings(function)) == [expected]


@pytest.mark.parametrize(
    "function",
    [
        guarded, guarded_by_the_same_error, infinite_on_purpose, root, stable_sigmoid, wave, length,
        triangle, loads_lazily, cached, Account.deposit, colorsys.hls_to_rgb, statistics.median,
        element,
    ],
)  # fmt: skip
def test_sound_code_raises_no_alarm(function):
    found = results(function)
    assert found["is_state_safe"].verdict == "holds"
    assert [n for n, r in found.items() if r.verdict == "falsified" and not r.description] == []


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (logarithm, "is_pole_safe[x]"),
        (reynolds, "is_pole_safe[viscosity]"),
        (in_parallel, "is_pole_safe[first]"),
        (growth, "is_overflow_safe"),
    ],
)
def test_a_failure_that_surprises_nobody_is_described_and_fails_only_if_stated(function, name):
    found = results(function)
    assert (found[name].verdict, found[name].description) == ("falsified", True)
    assert all(each.passes(strict=True) for each in found.values())
    assert not stated(function, name).passes()


def test_only_a_stated_claim_passes_true_for_a_number():
    def negated(t: float):
        return float(t is not True) * t

    assert not warnings(negated)
    assert stated(negated, "is_representation_safe").verdict == "falsified"


def test_a_function_that_returns_nothing_may_change_state():
    def remember(x):
        SEEN.append(x)

    assert not warnings(remember)
    assert stated(remember, "is_state_safe").verdict == "falsified"


def test_an_example_may_do_arithmetic_on_its_numbers():
    def discount(rate):
        """>>> discount(0.05 / 12)"""
        return 1 / (1 + rate)

    assert not warnings(discount)


def test_an_overflow_is_plain_if_only_a_zero_amount_has_an_answer():
    def grown(amount: float, years: float):
        return amount * math.exp(years * years)

    assert "is_overflow_safe" not in warnings(grown)


def test_the_domain_is_proven_and_the_pole_is_run():
    record = mathema.check(gain, isolate=False)
    defined, pole = record.results[:2]
    assert (defined.name, defined.verdict, defined.statement) == (
        "is_defined",
        "proven",
        "1 - x != 0",
    )
    assert pole.probes[0].witness == {"x": 1.0}
    assert record.ok
    assert not pole.passes(strict=True)


@pytest.mark.parametrize(
    ("function", "condition"),
    [
        (root, "x >= 0"),
        (guarded, "y != 0"),
        (sigmoid, "everywhere"),
        (triangle, "for n in Z: everywhere"),
        (length, "for point in R^2: everywhere"),
    ],
)
def test_the_condition_holds_only_what_can_fail(function, condition):
    assert results(function)["is_defined"].statement == condition


@settings(max_examples=6)
@given(st.integers(-4000, 4000), st.sampled_from([1, 2, -4, 8]))
def test_a_pole_is_found_wherever_it_lies(offset, slope):
    def shifted(x):
        return 1 / (slope * x - offset)

    assert stated(shifted, "is_pole_safe(x)").probes[0].witness == {"x": offset / slope}


def test_a_write_is_stopped_and_reported(tmp_path):
    path = str(tmp_path / "out")

    def saves(x):
        os.mkdir(path)

    assert "tried to write" in warnings(saves)["is_state_safe"].counterexample
    assert not os.path.exists(path)


def test_a_function_that_never_returns_is_unknown():
    def spins(x):
        while True:
            x += 1

    assert [(r.verdict, r.probes[0].reason) for r in results(spins).values()] == [
        ("unknown", "needs-domain")
    ]


@pytest.mark.parametrize(
    ("function", "text", "verdict"),
    [
        (gain, "for x in [0, 0.9], is_pole_safe(x)", "proven"),
        (gain, "assuming x < 1, is_pole_safe[x]", "proven"),
        (gain, "for x in [0, 1], is_pole_safe(x)", "falsified"),
        (gain, "for x in {0, 1}, is_pole_safe(x)", "falsified"),
        (logarithm, "for x in {0, 1}, is_pole_safe(x)", "falsified"),
        (ratio, "for c in {2.5}, is_pole_safe(c)", "falsified"),
        (ratio, "is_pole_safe(a)", "proven"),
        (ratio, "is_deterministic and is_pole_safe", "falsified"),
        (root, "for x in [0, 4], is_defined", "proven"),
        (root, "is_defined(f)", "falsified"),
        (guarded, "is_defined", "falsified"),
        (sigmoid, "for x in [-700, 700], is_overflow_safe", "holds"),
        (sigmoid, "for x in [-720, 0], is_overflow_safe", "falsified"),
        (versine_ratio, "for x in [0.1, 3], is_numerically_stable", "holds"),
        (wraps, "for x in [1, 900], y in [1, 900], is_representation_safe", "falsified"),
        (Account.deposit, "is_state_safe", "falsified"),
        (gain, "is_empty_safe", "unknown"),
        (gain, "assuming x > 1, x < 0, is_deterministic", "unknown"),
    ],
)
def test_a_stated_claim_keeps_to_its_domain_and_can_fail_a_run(function, text, verdict):
    result = stated(function, text)
    assert result.probes[0].verdict == verdict
    assert result.passes() == (verdict in ("proven", "holds"))


def test_a_divisor_that_only_rounding_makes_zero_is_not_proven_safe():
    def inverse_square(x):
        return 1 / (x * x)

    result = stated(inverse_square, "for x in (0, 1], is_pole_safe(x)")
    assert (result.verdict, result.probes[-1].line) == ("falsified", "computation")


def test_the_derive_route_takes_nothing_less_than_a_proof():
    assert stated(root, "is_deterministic and is_state_safe", route="derive").verdict == "unknown"
    assert stated(root, "is_deterministic", route="derive").verdict == "proven"
    assert stated(root, "is_deterministic", route="probe").verdict == "holds"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("is_pole_safe(y)", "`y` is not a parameter"),
        ("is_pole_saf(x)", "did you mean `is_pole_safe`"),
        ("is_pole_safe(x) or f(x) > 0", "can only be joined to another"),
    ],
)
def test_a_mistake_is_explained(text, cause):
    with pytest.raises(mathema.ClaimError, match=cause):
        stated(gain, text)
