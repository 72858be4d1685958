"""What polars does that no row can say: nulls, subscripts and frames."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import polars as pl
from mathema import ir
from mathema.ir import Declined, Value
from mathema.libraries import Host, Model
from mathema.plugin import Axiom
from mathema_numpy import api
from mathema_numpy.api import (
    ATTRIBUTES,
    FLOAT,
    AnyFrame,
    AnySeries,
    Dtype,
    Flavour,
    Real,
    Scalar,
    Sort,
    Whole,
    cast,
    may_be_int,
    methods,
    models,
    new,
    table_of,
    to_list,
    whole,
)

from .queries import Query, passing

LIBRARY = Axiom("polars", "", versions=">=1.20,<3", pack="the models of mathema-polars")
Series, DataFrame = pl.Series, pl.DataFrame
_Vector = Annotated[Value, Sort.SEQUENCE | Sort.ARRAY | Sort.SERIES]
_NameOrData = Annotated[Value, Sort.TEXT | Sort.SEQUENCE | Sort.ARRAY | Sort.SERIES]
_Subscript = Annotated[Value, Sort.INT | Sort.SLICE]


def model(function: Any, described: Sequence[Axiom]) -> Model | None:
    """The stand-in for a callable of polars'."""
    return api.lookup(function, described, LIBRARY)


def frame(**columns: Any) -> Any:
    """The frame that a claim's columns make."""
    return DataFrame(columns)


def lazy_frame(**columns: Any) -> Any:
    """The lazy frame that a claim's columns make."""
    return frame(**columns).lazy()


def _numpy_dtype(real: pl.Series) -> Any:
    """That of its elements, or `object` if numpy has none as wide."""
    is_too_wide = real.dtype.is_integer() and "128" in str(real.dtype)
    return object if is_too_wide else real.clear().to_numpy().dtype


Flavour.known[Series] = Flavour(
    Series,
    dtype=_numpy_dtype,
    attributes={"shape": ATTRIBUTES["shape"]},
    nulls=True,
)
# A series has no operators that work in place.
api.add_operators(Series)
models(*methods(Series, "abs"))(api.unary("abs"))
models(*methods(Series, "pow"))(api.forward("pow"))
models(*methods(Series, "len"))(api.length)
models(*methods(Series, "clone"))(api.copy)
models(*methods(Series, "to_list"))(to_list)
models(*methods(Series, "is_null"))(api.tested(Series.is_null, lambda missing: missing))
models(*methods(Series, "is_not_null"))(api.tested(Series.is_not_null, api.is_there))


@models(*methods(Series, "is_empty"))
def _is_empty(host: Host, series: AnySeries) -> Value:
    return ir.apply("eq", api.length(host, series), 0)


@models(*methods(Series, "to_numpy"))
def _to_numpy(host: Host, series: AnySeries) -> Value:
    return api.as_array(host, series)


@models(Series)
def _series(host: Host, name: _NameOrData = None, values: _Vector = None) -> Value:
    data = name if values is None else values
    table = table_of(host, data).dense().complete(host)
    items = data.elements() if isinstance(data, ir.Vector) else None
    mixed = len({table_of(host, each).dtype for each in items or ()}) > 1
    if len(table.shape) != 1 or mixed or any(may_be_int(host, each) for each in items or [data]):
        raise Declined("makes a series of something other than a vector of one type")
    return api.as_series(host, data, replace(table, labels=None), Series)


@models(*methods(Series, "__getitem__"), raises=(IndexError,))
def _get(host: Host, series: AnySeries, key: _Subscript) -> Value:
    if type(key) is slice:
        return api.get(host, series, key)
    table = table_of(host, series).dense()
    at = api.position(host, key, table.shape[0])
    cell = table.remapped((), lambda: [at]).sound(host, ir.NotReal).cell
    return host.branch(cell.missing, lambda: None, lambda: cell.value)


def _ends(name: str) -> Model:
    def run(host: Host, series: AnySeries, n: Whole = 10) -> Value:
        count = whole(host, n)
        host.require(ir.apply("ge", count, 1), ir.Unlifted, "takes no positive count")
        key = slice(None, count) if name == "head" else slice(ir.apply("neg", count), None)
        return api.get(host, series, key)

    return run


for _name in ("head", "tail"):
    models(*methods(Series, _name))(_ends(_name))


@models(*methods(Series, "reverse"))
def _reverse(host: Host, series: AnySeries) -> Value:
    return api.get(host, series, slice(None, None, -1))


@models(*methods(Series, "drop_nulls"))
def _drop_missing(host: Host, series: AnySeries) -> Value:
    return new(host, api.present(host, table_of(host, series)), Series)


@models(*methods(Series, "fill_null"))
def _fill(host: Host, series: AnySeries, value: Scalar) -> Value:
    table_of(host, value).complete(host)
    return api.filled(host, Series.fill_null, series, value)


@models(*methods(Series, "clip"))
def _clip(
    host: Host, series: AnySeries, lower_bound: Real = None, upper_bound: Real = None
) -> Value:
    return api.clipped_series(host, series, lower_bound, upper_bound)


@models(*methods(Series, "cast"))
def _cast(host: Host, series: AnySeries, dtype: Dtype) -> Value:
    if dtype is not pl.Float64 and dtype is not float:
        raise Declined("this cast has no model")
    return new(host, cast(host, table_of(host, series), FLOAT), Series)


@models(*methods(Series, "filter"))
def _filter(host: Host, series: AnySeries, predicate: _Vector) -> Value:
    mask = passing(host, table_of(host, predicate))
    return new(host, api.masked(host, table_of(host, series), mask), Series)


@models(frame)
def _claimed_frame(host: Host, /, **columns: _Vector) -> Value:
    return api.frame_of_columns(host, DataFrame, Series, columns)


@models(DataFrame)
def _frame(host: Host, data: Annotated[Value, Sort.DICT]) -> Value:
    if not all(getattr(each, "kind", None) is Series for each in data.values()):
        raise Declined("makes a frame of something other than series")
    made = api.frame_of_columns(host, DataFrame, Series, data)
    return made.holding(host, made.read(host))


@models(lazy_frame)
def _claimed_lazy_frame(host: Host, /, **columns: _Vector) -> Value:
    return Query(frame=_claimed_frame(host, **columns))


@models(*methods(DataFrame, "__len__"))
def _height(host: Host, owner: AnyFrame) -> Value:
    return owner.height(host)


models(*methods(DataFrame, "__getitem__ get_column"))(api.frame_subscript)
