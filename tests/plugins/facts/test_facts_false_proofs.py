"""A built-in claim is not proven of code that breaks it on one input, however it is written."""

import cmath
import math
import random
import time
from dataclasses import dataclass
from math import log as ln

import mathema
import numpy as np
import pytest

NEEDLE = 73129


def stated(function, text):
    return mathema.check(function, text, isolate=False).results[0]


def unstated(function, name):
    return next(r for r in mathema.check(function, isolate=False).results if r.name == name)


@pytest.fixture(autouse=True)
def without_shapes(monkeypatch):
    monkeypatch.setattr("mathema_facts.shapes.describe", lambda survey: ())


@dataclass
class Reading:
    value: complex
    remark: str | None = None


def in_a_loop(x):
    total = 0.0
    for i in range(3):
        total += math.log(abs(x - 0.375) + i)
    return total


def handled(x):
    try:
        return 1 / (x - 0.375)
    except ZeroDivisionError:
        return 0.0


def guarded(x):
    if x == 0.375:
        raise ValueError("no")
    return 1 / (x - 0.375)


def not_lifted(x):
    return float(repr(math.log(abs(x - 0.5))))


POLES = {
    "mod": lambda x: 1 % (x - 0.375),
    "floordiv": lambda x: 1 // (x - 0.375),
    "divmod": lambda x: divmod(1, x - 0.375)[0],
    "fmod": lambda x: math.fmod(1, x - 0.375),
    "remainder": lambda x: math.remainder(1, x - 0.375),
    "power": lambda x: (x - 0.375) ** -2,
    "math.pow": lambda x: math.pow(abs(x - 0.375), -1 - x),
    "zero to a power": lambda x: 0.0 ** (abs(x - 0.375) - 1e-7),
    "math.pow of zero": lambda x: math.pow(0, abs(x - 0.375) - 1e-7),
    "base": lambda x: math.log(2, x + 0.625),
    "log1p": lambda x: math.log1p(abs(x - 0.375) - 1),
    "atanh": lambda x: math.atanh(1 - abs(x - 0.375)),
    "gamma": lambda x: math.gamma(x - 3.375),
    "constant divisor": lambda x: 1.0 if abs(x - 0.375) > 1e-7 else x / 0,
    "constant modulus": lambda x: 1.0 if abs(x - 0.375) >= 1e-7 else x % 0,
    "constant logarithm": lambda x: 1.0 if abs(x - 0.375) >= 1e-7 else math.log(0),
    "constant fmod": lambda x: 1.0 if abs(x - 0.375) >= 1e-7 else math.fmod(x, 0),
    "loop": in_a_loop,
    "numpy scalar": lambda x: np.float64(1) / (x - 0.375),
    "numpy vector": lambda x: (1 / (np.array([1.0, 2.0]) * x - 0.375)).sum(),
    "numpy log": lambda x: np.log(np.abs(np.array([x, 2]) - 0.375)).sum(),
    "numpy constant": lambda x: 1.0 if abs(x - 0.375) >= 1e-7 else np.divide(x, 0.0),
    "after a complex power": lambda x: (x - 0.75) ** 0.5 + 1 / (x - 0.5),
    "not lifted": not_lifted,
}


@pytest.mark.parametrize("name", POLES)
def test_a_pole_is_found(name):
    assert stated(POLES[name], "for x in [0, 1], is_pole_safe(x)").verdict == "falsified"


@pytest.mark.parametrize(
    ("function", "clauses"),
    [
        (lambda x: math.gamma(x), "for x in [-5, -1] subset Z"),
        (lambda x, y: math.log(x) if y == NEEDLE else 0.0, "for x in [-1, 0], y in [0, 1e6]"),
        (lambda x, y: math.pow(y, x), "for x in [-2, -1], y in [0, 1]"),
        (lambda x, y: (x / y).sum(), "for x in [1, 2]^n, y in [0, 1]^n"),
        (lambda x: 1.0 if abs(x - 0.375) >= 1e-7 else ln(0), "for x in [0, 1]"),
        (lambda x: 1.0 if abs(x - 0.375) >= 1e-7 else np.log(0.0), "for x in [0, 1]"),
        (lambda x: pow(2, 3, x - NEEDLE), "for x in [0, 1e6] subset Z"),
    ],
)
def test_a_failure_that_may_be_a_pole_leaves_no_proof(function, clauses):
    assert stated(function, f"{clauses}, is_pole_safe(x)").probes[0].verdict != "proven"


@pytest.mark.parametrize(
    "function",
    [
        handled,
        guarded,
        lambda x: math.sqrt(x - 0.5) + math.asin(2 * x),
        lambda x: math.pow(x + 1, -x) + math.log(x + 1, 2) + x % 3,
        lambda x: math.inf if x == 0.5 else 1 / (x - 0.5),
        lambda x: np.log(x + 1) / np.sqrt(x + 2),
    ],
)
def test_code_with_no_pole_is_still_proven(function):
    assert stated(function, "for x in [0, 1], is_pole_safe(x)").probes[0].verdict == "proven"


NO_VALUE = {
    "None": lambda n: None if n == NEEDLE else 1.0,
    "in a tuple": lambda n: (1.0, None if n == NEEDLE else 1.0),
    "nested": lambda n: {"a": [1.0, None if n == NEEDLE else 1.0]},
    "beside text": lambda n: None if n == NEEDLE else "text",
    "nan": lambda n: (1.0, math.nan if n == NEEDLE else 1.0),
    "complex": lambda n: (1.0, 1j if n == NEEDLE else 1.0),
    "complex root": lambda n: cmath.sqrt(-1) if n == NEEDLE else 1.0,
    "in a record": lambda n: Reading(1j if n == NEEDLE else 1.0),
    "in a set": lambda n: {math.nan} if n == NEEDLE else {1.0},
}


@pytest.mark.parametrize("name", NO_VALUE)
def test_a_result_that_is_no_real_value_is_not_defined(name):
    result = stated(NO_VALUE[name], "for n in [0, 1e6] subset Z, is_defined")
    assert (result.verdict, result.probes[0].witness) == ("falsified", {"n": NEEDLE})


def test_the_condition_leaves_out_where_nothing_is_returned():
    def band(n: int):
        return 1.0 if n != NEEDLE else None

    assert unstated(band, "is_defined").statement == f"n != {NEEDLE}"


def test_a_procedure_and_an_optional_field_are_defined():
    def ignore(x: float) -> None:
        pass

    assert stated(ignore, "is_defined").passes()
    assert unstated(lambda x: None, "is_defined").statement == "everywhere"
    assert stated(lambda x: Reading(x), "is_defined").passes()


VARYING = {
    "empty": lambda n: np.empty(64).sum() if n == NEEDLE else 1.0,
    "empty_like": lambda n: np.empty_like(np.ones(5))[2] if n == NEEDLE else 1.0,
    "whole numbers": lambda n: np.empty(8, int)[3] if n == NEEDLE else 1,
    "random": lambda n: random.random() if n == NEEDLE else 1.0,
    "numpy's random": lambda n: np.random.rand() if n == NEEDLE else 1.0,
    "clock": lambda n: time.perf_counter_ns() if n == NEEDLE else 1,
}


@pytest.mark.parametrize("name", VARYING)
def test_a_value_that_varies_on_one_path_is_found(name):
    result = stated(VARYING[name], "for n in [0, 1e6] subset Z, is_deterministic")
    assert result.verdict == "falsified"


def test_what_follows_a_nan_is_not_proven_deterministic():
    def noisy(x):
        root = float(np.sqrt(x))
        return random.random() if x == -NEEDLE else root

    assert stated(noisy, "for x in [-1e6, 1e6], is_deterministic").verdict != "proven"
    assert stated(noisy, "for x in [0, 1e6], is_deterministic").probes[0].verdict == "proven"


def test_unset_memory_is_not_taken_for_undefined():
    claim = "for n in [0, 1e6] subset Z, assuming is_defined(f), f(n) == 1"
    assert stated(VARYING["empty"], claim).probes[0].verdict != "proven"


@pytest.mark.parametrize("unit", [1e-20, 1.0, 1e20])
@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (lambda x: math.exp(x) - 1, "falsified"),
        (lambda x: 1 - math.cos(x), "falsified"),
        (lambda x: math.expm1(x), "holds"),
        (lambda x: math.sin(math.pi * x), "holds"),
        (lambda x: math.sin(x) ** 2 + math.cos(x) ** 2 - 1, "holds"),
    ],
)
def test_stability_does_not_depend_on_the_units(formula, verdict, unit):
    claim = "for x in [-1, 1], is_numerically_stable"
    assert stated(lambda x: unit * formula(x), claim).verdict == verdict
