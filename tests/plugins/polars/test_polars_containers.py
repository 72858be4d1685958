"""What a function of series or frames is handed."""

import mathema
import polars as pl
import pytest
from mathema.claims import Region
from mathema.ir import Range
from mathema_polars.containers import container
from polars.testing import assert_series_equal


def large_sales(df: pl.DataFrame):
    return df.filter(df["units"] > 5)["price"].sum()


@pytest.mark.parametrize("kind", ["real", "int"])
@pytest.mark.parametrize("value", [[1, 2], [0.5], [], [1.0, float("nan")], [None], [1.0, None]])
def test_the_text_of_a_series_builds_it(kind, value):
    series = container(Region("s", kind, Range(0, 9), annotation=pl.Series))
    assert_series_equal(eval(series.show(value)), series.build(value))
    assert series.build(value).null_count() == value.count(None)


@pytest.mark.slow
def test_a_claim_names_the_columns_of_a_frame():
    text = "for df.price in [1, 9]^n, df.units in [0, 9]^n, 0 <= f(df) <= sum(df.price)"
    claim = mathema.claim(text, route="derive")
    assert mathema.check(large_sales, claims=[claim], isolate=False).probes[0].verdict == "proven"
