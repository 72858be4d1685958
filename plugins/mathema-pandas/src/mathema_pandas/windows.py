"""Rolling, expanding and weighted windows. Their rows take the series and the window's settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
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

    def sample(self, sampler: Sampler) -> object:
        return self.make(*sampler(self.args))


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
    host: Host, series: AnySeries, *, span: Real = None, alpha: Real = None, adjust: Truth = True
) -> Value:
    if (span is None) == (alpha is None):
        raise Declined("a weighted window takes a `span` or an `alpha`")
    if alpha is not None:
        weight = table_of(host, alpha).complete(host).cell.value
        host.require(
            ir.apply("and", ir.apply("gt", weight, 0), ir.apply("le", weight, 1)), ValueError
        )
    else:
        width = table_of(host, span).complete(host).cell.value
        host.require(ir.apply("ge", width, 1), ValueError)
        alpha = ir.apply("div", 2, ir.apply("add", width, 1))

    def make(real: Any, alpha: float, adjust: bool) -> Any:
        return real.ewm(alpha=alpha, adjust=adjust)

    return _Windows(ExponentialMovingWindow, (series, alpha, adjust), make)


def _reduction(name: str) -> Model:
    def run(host: Host, windows: Annotated[_Windows, Sort.ACCESSOR], /) -> Value:
        def real(*args: Any) -> Any:
            return getattr(windows.make(*args), name)()

        return api.call_by_row(host, getattr(windows.kind, name), windows.args, {}, real)

    return run


_WITH_ROWS = {
    Rolling: "sum mean min max std var",
    Expanding: "sum mean min max",
    ExponentialMovingWindow: "mean",
}
for _class, _names in _WITH_ROWS.items():
    for _name in _names.split():
        models(*methods(_class, _name))(_reduction(_name))
