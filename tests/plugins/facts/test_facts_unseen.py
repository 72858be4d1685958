"""What a built-in claim's formula does not show is not proven."""

import math
import random

import mathema
import pytest


def stated(function, text):
    return mathema.check(function, text, isolate=False).results[0]


def random_when_rounded_to_zero(x: float):
    try:
        return 1 / (1 + (x * 7 - 2.1875) ** 2 + 1e-20 - 1)
    except ZeroDivisionError:
        return random.random()


def random_on_overflow(x: float):
    return x if math.isfinite(1e300 * (1 / ((x * 7 - 2.1875) ** 2 + 1e-9))) else random.random()


def zero_on_overflow(x: float):
    return x if math.isfinite(x * x) else 0.0


@pytest.mark.parametrize("function", [random_when_rounded_to_zero, random_on_overflow])
def test_determinism_is_not_proven_of_a_branch_that_only_floats_take(function):
    assert function(0.3125) != function(0.3125)
    assert stated(function, "for x in [0, 1], is_deterministic").verdict != "proven"


def test_determinism_is_proven_if_such_a_branch_can_reach_nothing():
    assert stated(zero_on_overflow, "for x in [0, 1], is_deterministic").verdict == "proven"


def test_a_pole_that_only_a_text_moves_is_found():
    pytest.importorskip("mathema_language")

    def share(n: int, s: str):
        return n / (len(s) * 7 - 539)

    result = stated(share, "for n in [1, 9], s in L[ascii], is_pole_safe")
    assert result.verdict == "falsified"
