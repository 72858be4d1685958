"""Integrals with kinks, and limits of functions that overflow on the way."""

import math

import mathema
import pytest


def peak(x):
    return math.exp(-abs(x - 1))


def cusp(x):
    return abs(x - 0.3) / math.sqrt(x)


def logistic(x):
    return math.exp(x) / (1 + math.exp(x))


def softplus_slope(x):
    return math.log(1 + math.exp(x)) / x


def late_turn(x):
    """Every float run that returns gives about 1."""
    return math.exp(x) / (math.exp(x) + math.exp(2 * x - 2000))


@pytest.mark.parametrize(
    ("function", "term", "value"),
    [
        (peak, "integrate(f(x), x, -oo, oo)", 2),
        (cusp, "integrate(f(x), x, 0, 1)", 8 / 3 * 0.3**1.5 + 1 / 15),
        (logistic, "lim(f(x), x, oo)", 1),
        (softplus_slope, "lim(f(x), x, oo)", 1),
        (late_turn, "lim(f(x), x, oo)", 0),
    ],
)
def test_only_the_wrong_value_is_falsified(function, term, value):
    claims = [mathema.claim(f"{term} == {each}", route="probe") for each in (value, value + 0.01)]
    record = mathema.check(function, claims, isolate=False)
    assert [each.verdict for each in record.results] == ["holds", "falsified"]
