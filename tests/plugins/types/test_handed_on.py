"""A vector that is only handed on gets the container that its taker wants."""

import pytest
from mathema_types.containers import guess

pd = pytest.importorskip("pandas")


class Indicator:
    def __init__(self, close: pd.Series):
        self.first = close.iloc[0]


def last(values):
    return values.iloc[-1]


def by_class(close):
    return Indicator(close=close).first


def by_helper(close):
    return last(close)


def by_list(close):
    return first_of(close)


def first_of(values):
    return values[0]


def test_the_taker_decides():
    assert [guess(f, "close") for f in (by_class, by_helper, by_list)] == [
        pd.Series,
        pd.Series,
        None,
    ]
