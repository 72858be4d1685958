"""What a function of series or frames is handed."""

import mathema
import pandas as pd
import pytest
from mathema.claims import Region
from mathema.errors import ClaimError
from mathema.ir import Range
from mathema_pandas.containers import container


def guessed(prices):
    return prices.cummax().iloc[-1]


def tail(s: pd.Series):
    return s.iloc[1:]


def first(s: pd.Series):
    return s[0]


def total(df: pd.DataFrame):
    return df["a"].sum()


def probe(function, text, **options):
    return mathema.check(function, claims=[mathema.claim(text, **options)], isolate=False).probes[0]


@pytest.mark.parametrize("kind", ["real", "int"])
@pytest.mark.parametrize("value", [[1, 2], [0.5], [], [1.0, float("nan")]])
def test_the_text_of_a_series_builds_it(kind, value):
    series = container(Region("s", kind, Range(0, 9), annotation=pd.Series))
    pd.testing.assert_series_equal(eval(series.show(value)), series.build(value))


def test_a_series_is_guessed_from_its_methods():
    text = "for prices in [1, 9]^n, f(prices) == max(prices)"
    assert probe(guessed, text, route="derive").verdict == "proven"


def test_a_result_keeps_its_index_when_it_is_passed_on():
    text = "for s in [1, 9]^n, assuming n >= 2, f(g(s)) == s[1]"
    found = probe(first, text, funcs={"g": tail})
    assert found.verdict == "falsified" and "KeyError" in found.counterexample


def test_a_frame_needs_its_columns_named():
    with pytest.raises(ClaimError, match="name its columns"):
        probe(total, "f(df) >= 0")


def smoothed(s: pd.Series):
    return s.rolling(3).mean().iloc[-1]


@pytest.mark.slow
def test_what_a_rolling_sum_keeps_of_a_large_term_does_not_cost_the_proof():
    text = "for s in [0, 100]^n, assuming dim(s) >= 3, min(s) <= f(s) <= max(s)"
    assert probe(smoothed, text).verdict == "proven"
