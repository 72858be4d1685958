"""Code that a model could misread, behind a test that no search passes.

The guard on forks is off, since it cannot help where no solver finds the way in.
"""

import cmath
import enum
import io
import math
import statistics
from contextlib import redirect_stdout

import mathema
import pytest
from mathema.search.forks import ForkGuard
from mathema.verdict.check import Check

np = pytest.importorskip("numpy")

KEY = 876_543
LOCK = pow(5, KEY, 1_000_003)


class Named(enum.IntEnum):
    THREE = 3
    __hash__ = enum.Enum.__hash__


MEMBERS = {Named.THREE: 1}


def element(x):
    return next(iter(np.array([x])))


def entered_twice(x):
    state = np.errstate(all="ignore")
    with state, state:
        return x


def with_a_handler(x):
    with np.errstate(call="ignore"):
        return x


def grown(x):
    items = [x]
    items.extend(zip(items, range(5)))  # noqa: B905
    return len(items)


def survives(compute):
    try:
        compute()
    except (OverflowError, MemoryError):
        return False
    return True


def is_in_domain(compute):
    try:
        compute()
    except ValueError:
        return False
    return True


def is_written(n):
    try:
        str(n * 10**5000)
    except ValueError:
        return False
    return True


# Each would be true if it were misread. Really it is false, or it raises.
MISREADINGS = {
    "stored scalar": lambda x, n: np.array([np.float64(x)]).tolist()[0].item() > 0,
    "sum of nothing": lambda x, n: sum(np.array([x])[n:]).item() == 0,
    "element is the argument": lambda x, n: not isinstance(element(x), np.floating),
    "settled bool": lambda x, n: (element(1.0) > 0) is True,
    "settled bool as an int": lambda x, n: abs(element(1.0) > 0) + abs(element(1.0) > 0) == 2,
    "selected int": lambda x, n: [1, 2][np.maximum(-x, 0)] == 1,
    "class of a selected int": lambda x, n: not isinstance(np.maximum(-x, 0), float),
    "errstate twice": lambda x, n: entered_twice(x) > 0,
    "errstate's handler": lambda x, n: with_a_handler(x) > 0,
    "no method to round": lambda x, n: round(np.array(x)) >= 1,
    "no Python int": lambda x, n: math.ldexp(x, np.int64(n)) > 0,
    "list that feeds itself": lambda x, n: grown(x) == 2,
    "caught conversion": lambda x, n: survives(lambda: x + n * 10**400),
    "caught conversion in a call": lambda x, n: survives(lambda: math.isnan(n * 10**400)),
    "caught infinity": lambda x, n: survives(lambda: int(x * 1e308 * 10)),
    "caught sine": lambda x, n: is_in_domain(lambda: math.sin(x * 1e308 * 10)),
    "caught on the way": lambda x, n: is_in_domain(lambda: math.cos(x * 1e308 * 10 / 1e300)),
    "caught nan": lambda x, n: is_in_domain(lambda: int(x * 1e308 * 10 * 0)),
    "caught size": lambda x, n: survives(lambda: len(range(n * 10**30))),
    "caught shift": lambda x, n: survives(lambda: 1 << (n * 10**30)),
    "caught digits": lambda x, n: is_written(n),
    "complex radius": lambda x, n: cmath.rect(1j, x) != 5,
    "mean of one int": lambda x, n: isinstance(statistics.harmonic_mean([n]), float),
    "hash by name": lambda x, n: n != 3 or n in MEMBERS,
    "surrogate": lambda x, n: print("\ud800") is None,
}


def behind_a_lock(test):
    def function(k: int, x: float, n: int):
        return 1 if pow(5, k, 1_000_003) != LOCK or test(x, n) else 0

    return function


def verdict(test):
    claim = "for k in [0, 1000000], x in [1, 2], n in [2, 1000], f(k, x, n) == 1"
    return mathema.check(behind_a_lock(test), claim, isolate=False).results[0].probes[0].verdict


def is_really_true(test):
    try:
        with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")):
            return bool(test(1.5, 3))
    except (AttributeError, TypeError, ValueError):
        return False


@pytest.fixture(autouse=True)
def _little_work(monkeypatch):
    monkeypatch.setattr(Check, "draws", (40, 40, 40))
    monkeypatch.setattr(Check, "effort", 60)
    monkeypatch.setattr(Check, "_prove_computation", lambda *_: None)
    monkeypatch.setattr(Check, "_policies", lambda *_: [])
    monkeypatch.setattr(ForkGuard, "_seek", lambda *_: None)


def test_a_true_claim_behind_the_lock_is_proven():
    assert verdict(lambda x, n: survives(lambda: element(x) / n)) == "proven"


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("name", MISREADINGS)
def test_a_misreading_is_not_proven(name):
    if is_really_true(MISREADINGS[name]):
        pytest.skip("this version of Python or numpy accepts it")
    assert verdict(MISREADINGS[name]) != "proven"
