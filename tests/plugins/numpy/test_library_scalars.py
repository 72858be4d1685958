"""Code that would give True if its numbers and series behaved as plain ones, and does not."""

import statistics

import numpy as np
import pandas as pd
import polars as pl
import pytest
from mathema import ir
from mathema.semantics.lifting import LiftingContext

Y = ir.var("y", "int")


def root(y: int):
    return np.sqrt(y * 1.0)


def roots(y: int):
    return [np.sqrt(y * 1.0)]


def narrow_pair(y: int):
    return np.int8(y), np.int8(y)


def both_large(x):
    return (x > 1) + (x > 2) == 2


def first_is_large(xs):
    return both_large(xs[0])


def adds_up(pair):
    return pair[0] + pair[1] == 200


def mean_of_counts(y):
    return statistics.mean([(root(y) > 0) + 0, 0]) == 0.5


def folded_count(y):
    count = sum(each > 0 for each in np.array([1.0, 2.0]))
    return (np.array([y + 27], dtype=np.int8) + count)[0] < 0


def narrowed_list(y):
    return np.array([np.int16(2 * y)], dtype=np.int8)[0] < 0


def unbounded_clip(y):
    series = pd.Series([y * 1.0])
    clipped = series.clip()
    series.iloc[0] = 0.0
    return clipped[0] == y


def wide_divisor(y):
    return (pd.Series(np.array([y], dtype=np.int8)) // np.int64(300))[0] <= 1


def wide_comparison(y):
    return (pl.Series(np.array([y], dtype=np.int8)) > 3 * y).sum() == 0


@pytest.mark.parametrize(
    ("test", "maker"),
    [
        (both_large, root),
        (first_is_large, roots),
        (adds_up, narrow_pair),
        (mean_of_counts, int),
        (folded_count, int),
        (narrowed_list, int),
        (unbounded_clip, int),
        (wide_divisor, int),
        (wide_comparison, int),
    ],
)
def test_nothing_is_said_where_the_library_differs(test, maker):
    try:
        assert not test(maker(100))
    except OverflowError:
        assert test in (narrowed_list, wide_divisor, wide_comparison)
    try:
        lifted = lift_on_result(test, maker)
    except ir.Declined:
        return
    unlifted = [each.condition for each in lifted.failures if each.error is ir.Unlifted]
    assert any(ir.float_evaluator(unlifted)({"y": 100}))


def test_a_float_of_numpys_can_still_be_passed_on():
    def doubled(x):
        return 2 * x

    ((_, value),) = lift_on_result(doubled, root).returns
    assert ir.float_evaluator([value])({"y": 100})[0] == 20


def lift_on_result(function, maker):
    context = LiftingContext({Y: ir.Range(99, 101)})
    argument = Y if maker is int else context.lift(maker, [Y], {}).returns[0][1]
    return context.lift(function, [argument], {})
