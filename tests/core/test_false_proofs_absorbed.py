"""What a formula stops at, though the real code goes on."""

import functools
import warnings

import mathema
import numpy as np
import pytest

WITNESS = 73421


def gap(k):
    return (k * 48271 + 905544) % 1000003


def capped(k: int):
    return min(np.float64(1) / gap(k), 5.0)


def mended(k: int):
    root = np.sqrt(np.float64(gap(k) - 1))
    return 5.0 if root != root else 0 * root


def verdict(function, text):
    return mathema.check(function, text, isolate=False).probes[0].verdict


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("function", [capped, mended])
def test_an_input_whose_infinity_or_nan_is_absorbed_is_not_assumed_away(function):
    assert function(WITNESS) == 5
    assert verdict(function, "for k in [0, 999999], assuming is_defined(f), f(k) <= 1") != "proven"


def test_one_whose_nan_is_returned_is():
    def roots(xs: np.ndarray):
        return np.sqrt(xs)

    assert verdict(roots, "for xs in [-1, 1]^n, assuming is_defined(f), f(xs) <= 1") == "proven"


@functools.cache
def first_reading(counter):
    return counter.x


class Counter:
    def __init__(self):
        self.x = 0

    def step(self):
        self.x += 1

    def rebase(self, n: int):
        before = first_reading(self)
        if gap(n) == 0:
            self.x = before - self.x


def test_a_cache_may_hold_an_objects_earlier_state():
    counter = Counter()
    counter.rebase(0)
    counter.step()
    counter.rebase(WITNESS)
    assert counter.x == -1
    assert verdict(Counter, "for n in [0, 999999], always self.x >= 0") != "proven"


def test_a_warning_that_a_filter_makes_an_error():
    def noted(k: int):
        if gap(k) == 0:
            warnings.warn("rare", UserWarning, stacklevel=1)
        return 1

    claim = "for k in [0, 999999], f(k) == 1"
    assert verdict(noted, claim) == "proven"
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        with pytest.raises(UserWarning):
            noted(WITNESS)
        assert verdict(noted, claim) != "proven"
