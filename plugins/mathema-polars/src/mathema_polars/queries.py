"""`select`, `with_columns`, `filter` and `group_by`, on eager and lazy frames."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import polars as pl
from mathema import ir
from mathema.ir import Declined, Value
from mathema.libraries import Host
from mathema_numpy import api
from mathema_numpy.api import (
    BOOL,
    FLOAT,
    AnyFrame,
    Cell,
    Frame,
    Sampled,
    Sampler,
    Sort,
    Table,
    Text,
    methods,
    models,
    table_of,
)
from polars.dataframe.group_by import GroupBy
from polars.lazyframe.group_by import LazyGroupBy

from .expressions import Expression, Named, expression_of

_Rows = Annotated[Value, Sort.FRAME | Sort.ACCESSOR]
_Predicate = Annotated[Value, Sort.ACCESSOR | Sort.VECTOR]


@dataclass(frozen=True, eq=False, kw_only=True)
class Query(Sampled):
    """A lazy frame, or one whose rows come in no fixed order. Only expressions can read it."""

    kind: type = pl.LazyFrame
    frame: Frame
    is_ordered: bool = True

    def sample(self, sampler: Sampler) -> object:
        real = sampler(self.frame)
        return real.lazy() if self.kind is pl.LazyFrame else real

    def is_like(self, host: Host, real: Any) -> bool:
        if not isinstance(real, self.kind):
            return False
        frame: Any = real
        try:
            return self.frame.is_like(host, frame.lazy().collect())
        except pl.exceptions.PolarsError:
            return False

    def returned(self, host: Host) -> Value:
        return self if self.frame.fixed else super().returned(host)


def _query(owner: Value) -> Query:
    return owner if isinstance(owner, Query) else Query(kind=pl.DataFrame, frame=owner)


def _delivered(query: Query) -> Value:
    return query.frame if query.kind is pl.DataFrame and query.is_ordered else query


def _holding(host: Host, query: Query, tables: Mapping[str, Table]) -> Value:
    return _delivered(replace(query, frame=query.frame.holding(host, tables)))


@models(*methods(pl.DataFrame, "lazy"))
def _lazy(host: Host, owner: AnyFrame) -> Value:
    return Query(frame=owner)


@models(*methods(pl.LazyFrame, "collect"))
def _collect(host: Host, owner: Annotated[Query, Sort.ACCESSOR]) -> Value:
    return _delivered(replace(owner, kind=pl.DataFrame))


def _by_name(exprs: Sequence[Value], named: Mapping[str, Value]) -> dict[str, Expression]:
    """Two of one name are refused in the rehearsal."""
    found = {each.name: each for each in map(expression_of, exprs)}
    return found | {name: expression_of(each) for name, each in named.items()}


def _read(host: Host, frame: Frame, expression: Expression) -> Table:
    table = expression.read(host, frame)
    if expression.is_literal and table.dtype != FLOAT:
        raise Declined("a column of one int has a narrow dtype")
    return table


def _beside(host: Host, like: Table, table: Table) -> Table:
    return api.combine(host, [like, table], lambda _, cell: cell, table.dtype)


@models(*methods(pl.DataFrame, "select"), *methods(pl.LazyFrame, "select"))
def _select(host: Host, owner: _Rows, /, *exprs: Named, **named: Named) -> Value:
    query = _query(owner)
    tables = {name: _read(host, query.frame, each) for name, each in _by_name(exprs, named).items()}
    if not tables:
        raise Declined("selects nothing")
    like = next((each for each in tables.values() if each.shape), None)
    if like is None:
        one_row = {name: each.flat() for name, each in tables.items()}
        return _holding(host, replace(query, is_ordered=True), one_row)
    return _holding(host, query, {n: _beside(host, like, t) for n, t in tables.items()})


@models(*methods(pl.DataFrame, "with_columns"), *methods(pl.LazyFrame, "with_columns"))
def _with_columns(host: Host, owner: _Rows, /, *exprs: Named, **named: Named) -> Value:
    query = _query(owner)
    tables = dict(query.frame.read(host))
    first = next(iter(tables.values()))
    for name, expression in _by_name(exprs, named).items():
        tables[name] = _beside(host, first, _read(host, query.frame, expression))
    return _holding(host, query, tables)


def passing(host: Host, predicate: Table) -> Table:
    """The rows that a filter keeps. A null counts as false."""
    table = predicate.sound(host)
    if table.dtype != BOOL or len(table.shape) != 1:
        raise Declined("filters by something other than a vector of bools")
    passes = ir.apply("and", api.is_there(table.cell.missing), table.cell.value)
    return replace(table, cell=Cell(passes))


@models(*methods(pl.DataFrame, "filter"), *methods(pl.LazyFrame, "filter"))
def _filter(host: Host, owner: _Rows, predicate: _Predicate, /) -> Value:
    query = _query(owner)
    if isinstance(predicate, Sampled):
        table = expression_of(predicate).read(host, query.frame)
    elif query.is_ordered:
        table = table_of(host, predicate)
    else:
        raise Declined("filters rows whose order is not fixed by their positions")
    return _delivered(replace(query, frame=query.frame.where(host, passing(host, table))))


@models(*methods(pl.DataFrame, "item"))
def _item(host: Host, owner: AnyFrame) -> Value:
    table, *others = owner.read(host).values()
    if others or table.dense().shape != (ir.const(1),):
        raise Declined("takes the one value of a frame that may have more")
    cell = table.remapped((), lambda: [api.ZERO]).sound(host, ir.NotReal).cell
    return host.branch(cell.missing, lambda: None, lambda: cell.value)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Groups(Sampled):
    kind: type = GroupBy
    query: Query
    by: str

    def sample(self, sampler: Sampler) -> object:
        return sampler(self.query).group_by(self.by)


@models(*methods(pl.DataFrame, "group_by"), *methods(pl.LazyFrame, "group_by"))
def _group_by(host: Host, owner: _Rows, by: Text, /) -> Value:
    query = _query(owner)
    return _Groups(kind=GroupBy if query.kind is pl.DataFrame else LazyGroupBy, query=query, by=by)


@models(*methods(GroupBy, "agg"), *methods(LazyGroupBy, "agg"))
def _aggregate(
    host: Host, groups: Annotated[_Groups, Sort.ACCESSOR], /, *exprs: Named, **named: Named
) -> Value:
    frame = groups.query.frame
    keys = expression_of(groups.by).read(host, frame)
    tables = {groups.by: api.grouped(host, keys, keys, "key")}
    if tables[groups.by].keep is ir.TRUE:  # while it is a selection, no model reads its order
        raise Declined("groups rows whose keys are constants")
    for name, expression in _by_name(exprs, named).items():
        how, inner = expression.reduces or ("", expression)
        if not how or not inner.is_rowwise:
            raise Declined("only the sum or mean of a row's own values has a model in a group")
        tables[name] = api.grouped(host, keys, inner.read(host, frame), how)
    return _holding(host, replace(groups.query, is_ordered=False), tables)
