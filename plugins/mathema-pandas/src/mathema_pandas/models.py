"""What pandas does that no row can say: labels, missing values, windows and frames."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Annotated, Any

import pandas as pd
from mathema import ir
from mathema.ir import Declined, Node, Value
from mathema.libraries import Foreign, Host, Model
from mathema.plugin import Axiom
from mathema_numpy import api
from mathema_numpy.api import (
    ATTRIBUTES,
    BOOL,
    FLOAT,
    ZERO,
    AnyFrame,
    AnySeries,
    Array,
    ArrayLike,
    Dtype,
    Flavour,
    Frame,
    Real,
    Sampled,
    Sampler,
    Several,
    Sort,
    Table,
    Text,
    Truth,
    Whole,
    combine,
    methods,
    minus,
    models,
    new,
    outline,
    table_of,
    to_list,
    whole,
    within,
)

from . import groups, windows

__all__ = ["frame", "groups", "model", "windows"]

LIBRARY = Axiom("pandas", "", versions=">=2.2,<4", pack="the models of mathema-pandas")
Series, DataFrame = pd.Series, pd.DataFrame


def model(function: Any, described: Sequence[Axiom]) -> Model | None:
    """The stand-in for a callable of pandas'."""
    return api.lookup(function, described, LIBRARY)


def frame(**columns: Any) -> Any:
    """The frame that a claim's columns make."""
    return DataFrame(columns)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Indexer(Sampled):
    """`iloc` or `loc`."""

    kind: type = object
    series: Array

    def sample(self, sampler: Sampler) -> object:
        real = sampler(self.series)
        return real.iloc if self.kind is _ILOC else real.loc


@dataclass(frozen=True, eq=False, kw_only=True)
class _Index(Sampled):
    kind: type = pd.Index
    subclasses = (pd.RangeIndex,)  # it may be one of these
    table: Table

    def sample(self, sampler: Sampler) -> object:
        return pd.RangeIndex(*sampler.shape(self.table.shape))

    def attribute(self, host: Host, name: str) -> Value:
        if name not in ("size", "shape", "empty"):
            return NotImplemented
        count = _index_length(host, self)
        return {"size": count, "shape": (count,), "empty": ir.apply("eq", count, 0)}[name]


_Positions = Annotated[_Indexer, Sort.ACCESSOR]
_Labels = Annotated[Value, Sort.ACCESSOR]
_Subscript = Annotated[Value, Sort.WHOLE | Sort.SLICE | Sort.LIST | Sort.ARRAY | Sort.SERIES]
_Stored = Annotated[Value, Sort.SCALAR | Sort.ARRAY | Sort.SERIES]
_Vector = Annotated[Value, Sort.LIST | Sort.ARRAY | Sort.SERIES]
_ByName = Annotated[Value, Sort.DICT]
_Columns = Annotated[Value, Sort.TEXT | Sort.LIST | Sort.ARRAY | Sort.SERIES]
_Labelled = Annotated[Value, Sort.ACCESSOR | Sort.SERIES]
_Name = Annotated[Value, Sort.TEXT]
_Replaced = Annotated[Value, Sort.INT | Sort.FLOAT | Sort.LIST]
_Copied = Annotated[Value, Sort.SERIES | Sort.FRAME]
_OUT_OF_RANGE = (IndexError, KeyError)
_ILOC, _LOC = type(Series([1]).iloc), type(Series([1]).loc)
Flavour.known[Series] = Flavour(
    Series,
    labelled=True,
    attributes={
        **ATTRIBUTES,
        "values": api.as_array,
        "empty": lambda host, series: ir.apply("eq", api.length(host, series), 0),
        "iloc": lambda host, series: _Indexer(kind=_ILOC, series=series),
        "loc": lambda host, series: _Indexer(kind=_LOC, series=series),
        "index": lambda host, series: _Index(table=series.read(host)),
    },
)
api.add_operators(Series)
for _name, _op in {"div": "truediv", "divide": "truediv", "multiply": "mul"}.items():
    models(*methods(Series, _name))(api.forward(_op))
for _name in ["add", "sub", "mul", "truediv", "pow", "eq", "ne", "lt", "le", "gt", "ge"]:
    models(*methods(Series, _name))(api.forward(_name))
for _name, _op in {"radd": "add", "rsub": "sub", "rmul": "mul", "rdiv": "truediv"}.items():
    models(*methods(Series, _name))(api.reflected(_op))
models(*methods(Series, "abs"))(api.unary("abs"))
models(*methods(Series, "tolist to_list"))(to_list)
models(*methods(Series, "item"))(api.item)
models(*methods(Series, "astype"))(api.as_type)
models(pd.isna, *methods(Series, "isna isnull"))(api.tested(pd.isna, lambda missing: missing))
models(pd.notna, *methods(Series, "notna notnull"))(api.tested(pd.notna, api.is_there))


@models(*methods(pd.Index, "__len__"))
def _index_length(host: Host, index: Annotated[_Index, Sort.ACCESSOR]) -> Value:
    return api.length(host, new(host, replace(index.table, labels=None)))


@models(*methods(Series, "to_numpy"), *methods(pd.Index, "to_numpy"))
def _to_numpy(host: Host, owner: _Labelled, dtype: Dtype = None) -> Value:
    if not isinstance(owner, _Index):
        return api.as_array(host, owner, dtype)
    table = owner.table.dense()
    if dtype is not None or not isinstance(table.labels, Node):
        raise Declined("reads an index that is not known")
    labels = api.Cell(ir.apply("add", table.index[0], table.labels))
    array = new(host, replace(table, cell=labels, dtype=api.INT, labels=None))
    return array.shared(host, array.read(host), array.kind)  # the index may keep it


@models(Series)
def _series(
    host: Host, data: ArrayLike, index: _Labels = None, dtype: Dtype = None, name: _Name = None
) -> Value:
    """Its name is not kept, so nothing that reads one has a model."""
    source = table_of(host, data)
    table = replace(api.contents(host, data, dtype), labels=source.labels)
    if len(table.shape) != 1 or (source.dtype.kind == "f" and table.dtype.kind != "f"):
        raise Declined("makes a series of something other than a vector")
    if source.dtype != table.dtype and table.dtype.kind in "iu":
        within(host, source, table.dtype)
    if index is not None:
        like = index.table.dense() if isinstance(index, _Index) else None
        if like is None or like.shape != table.dense().shape or table.labels is not None:
            raise Declined("this index has no model")
        table = replace(table, labels=like.labels)
    elif table.labels is None:
        table = replace(table, labels=ZERO if table.keep is ir.TRUE else object())
    return api.as_series(host, data, table, Series)


def _position(host: Host, series: Value, label: Value) -> Node:
    table = table_of(host, series).dense()
    if not isinstance(table.labels, Node):
        raise Declined("looks up a label in an index that is not known")
    place = minus(whole(host, label), table.labels)
    host.require(ir.apply("ge", place, 0), KeyError)
    return api.position(host, place, table.shape[0], KeyError)


@models(*methods(Series, "__getitem__"), raises=(KeyError,))
def _get(host: Host, series: AnySeries, key: _Subscript) -> Value:
    by_position = type(key) is slice or api.mask_of(host, key)
    return api.get(host, series, key if by_position else _position(host, series, key))


@models(*methods(Series, "__setitem__"))
def _put(host: Host, series: AnySeries, key: _Vector, value: _Stored) -> None:
    if not api.mask_of(host, key):
        raise Declined("assigns by label, which may lengthen a series")
    api.put(host, series, key, value)


@models(*methods(_ILOC, "__getitem__"), *methods(_LOC, "__getitem__"), raises=_OUT_OF_RANGE)
def _locate(host: Host, indexer: _Positions, key: _Subscript) -> Value:
    if indexer.kind is _ILOC and not isinstance(key, Array):
        return api.get(host, indexer.series, key)
    if indexer.kind is _ILOC or type(key) is slice:
        raise Declined("this subscript of a series has no model")
    return _get(host, indexer.series, key)


@models(*methods(_ILOC, "__setitem__"), *methods(_LOC, "__setitem__"), raises=(IndexError,))
def _relocate(host: Host, indexer: _Positions, key: _Subscript, value: _Stored) -> None:
    if indexer.kind is _ILOC:
        api.put(host, indexer.series, whole(host, key), value)
    else:
        _put(host, indexer.series, key, value)


@models(*methods(Series, "head"))
def _head(host: Host, series: AnySeries, n: Whole = 5) -> Value:
    return api.get(host, series, slice(None, n))


@models(*methods(Series, "tail"))
def _tail(host: Host, series: AnySeries, n: Whole = 5) -> Value:
    host.require(ir.apply("ge", whole(host, n), 1), ir.Unlifted, "takes no positive count")
    return api.get(host, series, slice(ir.apply("neg", whole(host, n)), None))


@models(*methods(Series, "reset_index"))
def _reset_index(host: Host, series: AnySeries, *, drop: Truth) -> Value:
    if drop is not True:
        raise Declined("makes a frame of a series and its index")
    return new(host, replace(table_of(host, series).dense(), labels=ZERO), Series)


@models(*methods(Series, "dropna"))
def _drop_missing(host: Host, series: AnySeries) -> Value:
    return new(host, api.present(host, table_of(host, series)), Series)


@models(*methods(Series, "fillna"))
def _fill(
    host: Host, series: AnySeries, value: Annotated[Value, Sort.SCALAR | Sort.SERIES]
) -> Value:
    return api.filled(host, Series.fillna, series, value)


def _carrying(nearest: str, side: str) -> Model:
    """`ffill` or `bfill`: each element is the nearest on one side that is not missing."""

    def run(host: Host, series: AnySeries) -> Value:
        table = table_of(host, series).dense().sound(host)
        (place,), (length,) = table.index, table.shape
        nowhere = ir.const(-1) if nearest == "greatest" else length

        def candidate(j: Node) -> Node:
            counts = ir.apply("and", ir.apply(side, j, place), api.is_there(table.at(j).missing))
            return ir.apply("ite", counts, j, nowhere)

        if table.cell.missing is not ir.FALSE and length is not ZERO:
            source = ir.Vector(length, candidate).reduce(nearest)
            is_absent = ir.apply("eq", source, nowhere)
            value = ir.apply("ite", is_absent, table.cell.value, table.at(source).value)
            table = replace(table, cell=api.Cell(value, is_absent))
        return new(host, table, Series)

    return run


models(*methods(Series, "ffill"))(_carrying("greatest", "le"))
models(*methods(Series, "bfill"))(_carrying("least", "ge"))


@models(*methods(Series, "clip"))
def _clip(host: Host, series: AnySeries, lower: _Stored = None, upper: _Stored = None) -> Value:
    return api.clipped_series(host, series, lower, upper)


def _replacing(name: str) -> Model:
    def run(host: Host, series: AnySeries, cond: _Vector, other: _Stored = math.nan) -> Value:
        made = outline(host, getattr(Series, name), [series, cond, other], {})
        api.keeps_dtype(host, series, made.dtype)
        condition, own, others = (table_of(host, each) for each in (cond, series, other))
        if condition.dtype != BOOL:
            raise Declined("chooses by something other than bools")
        yes, no = (own, others) if name == "where" else (others, own)
        return new(host, api.selected(host, made.dtype, condition, yes, no), Series)

    return run


for _name in ("where", "mask"):
    models(*methods(Series, _name))(_replacing(_name))


@models(frame)
def _claimed_frame(host: Host, /, **columns: _Vector) -> Value:
    return api.frame_of_columns(host, DataFrame, Series, columns)


@models(DataFrame)
def _frame(host: Host, data: _ByName) -> Value:
    made = api.frame_of_columns(host, DataFrame, Series, data)
    return made.holding(host, made.read(host))


@models(pd.concat)
def _side_by_side(host: Host, objs: Several, *, axis: Annotated[Value, Sort.INT]) -> Value:
    parts = objs.elements() if isinstance(objs, ir.Vector) else objs
    if axis != 1 or not parts or any(getattr(each, "kind", None) is not Series for each in parts):
        raise Declined("joins anything but a fixed number of series, side by side")
    tables = [table_of(host, each).dense() for each in parts]
    aligned = [
        combine(host, tables, lambda *cells, at=at: cells[at], t.dtype)
        for at, t in enumerate(tables)
    ]
    # The columns take the names of the series, which are not known.
    return Frame(DataFrame, Series).holding(host, {object(): each for each in aligned})


def _columns(owner: Any) -> Any:
    return tuple(owner.items())


@models(_columns)
def _columns_now(host: Host, owner: AnyFrame, /) -> Value:
    names = owner.read(host)
    return tuple((n if isinstance(n, str) else Foreign(), owner.column(host, n)) for n in names)


@api.stands_for(*(each.function for each in methods(DataFrame, "items")))
def _items(self: Any) -> Any:
    """pandas takes each column only when it gets there, by when that may have been replaced."""
    for place in range(len(_columns(self))):
        yield _columns(self)[place]


@models(*methods(DataFrame, "__getitem__"))
def _pick(host: Host, owner: AnyFrame, key: _Columns) -> Value:
    if isinstance(key, Array) and (mask := api.mask_of(host, key)):
        return owner.where(host, mask)
    return api.frame_subscript(host, owner, key)


@models(*methods(DataFrame, "__setitem__"))
def _set_column(host: Host, owner: AnyFrame, name: Text, value: ArrayLike) -> None:
    if owner.fixed:
        raise Declined("changes a frame that outlives the call")
    host.store(owner.place, api.Columns(owner.extended(host, {name: value})))


@models(*methods(DataFrame, "assign"))
def _assign(host: Host, owner: AnyFrame, /, **columns: ArrayLike) -> Value:
    return owner.holding(host, owner.extended(host, columns))


@models(*methods(DataFrame, "__len__"))
def _height(host: Host, owner: AnyFrame) -> Value:
    return owner.height(host)


@models(*methods(Series, "copy"), *methods(DataFrame, "copy"))
def _copy(host: Host, owner: _Copied, deep: Truth = True) -> Value:
    if deep is True:
        return _assign(host, owner) if isinstance(owner, Frame) else api.copy(host, owner)
    if isinstance(owner, Frame):
        raise Declined("a shallow copy of a frame has no model")
    return owner.shared(host, owner.read(host), Series)


@models(*methods(Series, "rename"))
def _rename(host: Host, series: AnySeries, index: Text) -> Value:
    return series.shared(host, series.read(host), Series)


@models(*methods(Series, "__setattr__"))
def _set_name(host: Host, series: AnySeries, attribute: Text, value: Text, /) -> None:
    if attribute != "name" or series.memory.fixed:
        raise Declined("sets an attribute other than the name of a series that the call made")


@models(*methods(Series, "replace"))
def _replace(host: Host, series: AnySeries, to_replace: _Replaced, value: Real) -> Value:
    """A path on which there is an infinity to replace is not lifted."""
    olds = to_replace.elements() if isinstance(to_replace, ir.Vector) else [to_replace]
    table = api.looked_into(host, series)
    if table.dtype != FLOAT or not olds or any(type(each) not in (int, float) for each in olds):
        raise Declined("replaces something other than constants among floats")
    if any(each != each or 2**53 < abs(each) < math.inf for each in olds):
        raise Declined("replaces a nan or a huge number")
    matches = (ir.apply("eq", table.cell.value, each) for each in olds if math.isfinite(each))
    is_old = ir.apply("and", api.is_there(table.cell.missing), ir.disjunction(matches))
    condition = replace(table, cell=api.Cell(is_old), dtype=BOOL)
    return new(host, api.selected(host, FLOAT, condition, table_of(host, value), table), Series)


@api.stands_for(*(each.function for each in methods(Series, "apply map")))
def _each_element(*args: Any, **kwargs: Any) -> Any:
    """pandas hands a plain function Python's own numbers."""
    if kwargs or len(args) != 2 or not isinstance(args[0], Series):
        return Series.transform(*args)
    series, function = args
    if not isinstance(function, FunctionType) or series.empty:
        return Series.transform(*args)
    return Series([function(each) for each in series.tolist()], index=series.index)
