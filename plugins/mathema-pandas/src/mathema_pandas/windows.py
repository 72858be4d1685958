"""Rolling, expanding and weighted windows. Their rows take the series and the window's settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

from mathema import ir
from mathema.ir import Declined, Value
from mathema.libraries import Host, Model
from mathema_numpy import api
from mathema_numpy.api import (
    AnySeries,
    Real,
    Sampled,
    Sampler,
    Sort,
    Truth,
    Whole,
    methods,
    models,
    table_of,
    whole,
)
from pandas import Series
from pandas.api.typing import Expanding, ExponentialMovingWindow, Rolling


@dataclass(frozen=True, eq=False)
class _Windows(Sampled):
    kind: type = object
    args: tuple[Value, ...] = ()
    make: Callable[..., Any] = object  # the real thing, from real `args`
    delay: int = 0  # how many of the first results that have a value are withheld

    def sample(self, sampler: Sampler) -> object:
        return self.make(*sampler(self.args))


_AnyWindows = Annotated[_Windows, Sort.ACCESSOR]


@models(*methods(Series, "rolling"))
def _rolling(host: Host, series: AnySeries, window: Whole, min_periods: Whole = None) -> Value:
    host.require(ir.apply("ge", whole(host, window), 1), ir.Unlifted, "has an empty window")
    if min_periods is not None:
        periods = whole(host, min_periods)
        fits = ir.apply(
            "and", ir.apply("ge", periods, 0), ir.apply("le", periods, whole(host, window))
        )
        host.require(fits, ir.Unlifted, "needs more periods than its window has")
    least = () if min_periods is None else (min_periods,)
    return _Windows(Rolling, (series, window, *least), Series.rolling)


@models(*methods(Series, "expanding"))
def _expanding(host: Host, series: AnySeries) -> Value:
    return _Windows(Expanding, (series,), Series.expanding)


@models(*methods(Series, "ewm"), raises=(ValueError,))
def _weighted(
    host: Host,
    series: AnySeries,
    *,
    com: Real = None,
    span: Real = None,
    alpha: Real = None,
    min_periods: Annotated[Value, Sort.INT] = 0,
    adjust: Truth = True,
) -> Value:
    if sum(each is not None for each in (com, span, alpha)) != 1:
        raise Declined("a weighted window takes one of `com`, `span` and `alpha`")
    if type(min_periods) is not int or not 0 <= min_periods < 2**31:
        raise Declined("this `min_periods` has no model")
    if alpha is not None:
        weight = table_of(host, alpha).complete(host).cell.value
        host.require(
            ir.apply("and", ir.apply("gt", weight, 0), ir.apply("le", weight, 1)), ValueError
        )
    elif com is not None:
        centre = table_of(host, com).complete(host).cell.value
        host.require(ir.apply("ge", centre, 0), ValueError)
        alpha = ir.apply("div", 1, ir.apply("add", centre, 1))
    else:
        width = table_of(host, span).complete(host).cell.value
        host.require(ir.apply("ge", width, 1), ValueError)
        alpha = ir.apply("div", 2, ir.apply("add", width, 1))

    def make(real: Any, alpha: float, adjust: bool) -> Any:
        return real.ewm(alpha=alpha, adjust=adjust)

    return _Windows(ExponentialMovingWindow, (series, alpha, adjust), make, max(min_periods - 1, 0))


def _delayed(host: Host, series: Value, delay: int) -> Value:
    """What is missing of a weighted mean is always its beginning."""
    table = table_of(host, series)
    (place,) = table.index
    earlier = table.at(api.minus(place, delay)).missing
    missing = ir.apply("or", ir.apply("not", ir.apply("ge", place, delay)), earlier)
    return api.new(host, replace(table, cell=replace(table.cell, missing=missing)), Series)


def _reduction(name: str) -> Model:
    def run(host: Host, windows: _AnyWindows, /) -> Value:
        def real(*args: Any) -> Any:
            return getattr(windows.make(*args), name)()

        args = windows.args
        if windows.kind is Rolling and args[2:] == (0,) and name != "sum":
            args = (*args[:2], 1)  # these have no value on an empty window anyway
        result = api.call_by_row(host, getattr(windows.kind, name), args, {}, real)
        return _delayed(host, result, windows.delay) if windows.delay else result

    return run


def _spread(name: str) -> Model:
    def run(host: Host, windows: _AnyWindows, /, ddof: Annotated[Value, Sort.INT] = 1) -> Value:
        def real(series: Any, window: int, least: int, ddof: int) -> Any:
            return getattr(series.rolling(window, least), name)(ddof)

        series, window, *least = windows.args
        if not least and ddof == 1:
            return _reduction(name)(host, windows)
        periods = 1 if least == [0] else (*least, window)[0]
        args = (series, window, periods, ddof)
        return api.call_by_row(host, getattr(Rolling, name), args, {}, real)

    return run


for _name in ("std", "var"):
    models(*methods(Rolling, _name))(_spread(_name))
_WITH_ROWS = {
    Rolling: "sum mean min max",
    Expanding: "sum mean min max",
    ExponentialMovingWindow: "mean",
}
for _class, _names in _WITH_ROWS.items():
    for _name in _names.split():
        models(*methods(_class, _name))(_reduction(_name))
