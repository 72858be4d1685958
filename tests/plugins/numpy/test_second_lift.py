"""Claims that go through a second lift, groups or expressions: none that is false is proven."""

import mathema
import numpy as np
import pandas as pd
import polars as pl
import pytest
from mathema.settings import Settings
from mathema.verdict.check import Check
from numpy.typing import NDArray

TABLE = np.array([1.0, 2.0])


def normalised(v: np.ndarray):
    v /= v.sum()
    return v


def cleared(a: np.ndarray, b: np.ndarray):
    a[:] = 0.0
    return b.sum()


def table(x: float):
    return TABLE


def clears(a: np.ndarray):
    a[0] = 5.0
    return TABLE[0]


def counted(x: float):
    root = np.sqrt(x) + 1
    return ((root > 1) + (root > 2)).astype(int)


def guarded(x: float):
    ratio = 1 / np.sqrt(x)
    return np.where((x == 0) | (ratio > 9), 9.0, ratio)


def half_guarded(x: float):
    ratio = 1 / np.sqrt(x)
    return np.where((x < 0) | (ratio < 9), 0.0, 9.0 + 0 * ratio)


class Taker:
    def __array_function__(self, function, types, args, kwargs):
        return 7.0

    def __array__(self, dtype=None, copy=None):
        return np.zeros(1)


TAKER = Taker()


def taken_over(x: float):
    return np.nancumsum(TAKER) + x


def with_total(sales: pd.DataFrame):
    sales["total"] = sales["price"] * 2
    return sales["total"].min()


def all_stores(sales: pd.DataFrame):
    return sales.groupby("store")["price"].sum().sum()


def margin(sales: pl.LazyFrame):
    kept = sales.filter(pl.col("price") > 2)
    return kept.select((pl.col("price") - 2).sum()).collect().item()


def first(v: NDArray[np.integer | np.floating]):
    return v[0]


def proof_alone(function, text):
    """The mathematics line, with no search to correct the provers."""
    check = Check(function, mathema.claim(text, name="c"), Settings())
    check.draws, check.lines = (0, 0, 0), ["mathematics"]
    return check.run(observe_policy=False).probes[0].verdict


SALES = "for sales.store in {1, 2}^n, sales.price in [1, 9]^n"


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (normalised, "for v in [1, 9]^n, sum(f(v)) == 1"),
        (cleared, "for a in [1, 9]^n, b in [1, 9]^n, f(a, b) > 0"),
        (counted, "for x in [2, 9], f(x) == 1"),
        (guarded, "for x in [0, 4], 0.5 <= f(x) <= 9"),
        (with_total, "for sales.price in [1, 9]^n, f(sales) >= 2"),
        (all_stores, f"{SALES}, f(sales) >= 0"),
        (margin, "for sales.price in [1, 9]^n, f(sales) >= 0"),
    ],
)
def test_it_is_proven(function, text):
    assert proof_alone(function, text) == "proven"


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (cleared, "for a in [1, 9]^n, f(a, a) > 0"),
        (counted, "for x in [2, 9], f(x) == 2"),
        (half_guarded, "for x in [0, 4], f(x) <= 9"),
        (taken_over, "for x in [2, 9], f(x) == x"),
        (all_stores, f"{SALES}, f(sales) <= 9000"),
        (first, "for v in [0, 1]^n, f(v) * (1 - f(v)) == 0"),
    ],
)
def test_it_is_not_proven(function, text):
    assert proof_alone(function, text) != "proven"


@pytest.mark.parametrize(
    ("function", "text", "reason"),
    [
        (cleared, "for a in [1, 9]^n, f(a, a) > 0", "outlives"),
        (clears, "let g = table, for x in [0, 1], f(g(x)) == 1", "outlives"),
        (taken_over, "for x in [2, 9], f(x) == x", "nancumsum"),
    ],
)
def test_what_something_else_may_hold_or_take_over_is_declined(function, text, reason):
    check = Check(function, mathema.claim(text, name="c"), Settings())
    assert not check._lift()
    assert reason in check.proofs.declined
