"""Expressions on columns of float64, int64 and bool, read through the models of a series."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import polars as pl
from mathema import ir
from mathema.ir import Declined, Value
from mathema.libraries import Host, Model
from mathema_numpy import api
from mathema_numpy.api import (
    BOOL,
    FLOAT,
    Frame,
    Sampled,
    Sampler,
    Sort,
    Table,
    Text,
    methods,
    models,
    new,
    table_of,
)

Reading = Callable[[Host, Frame], Table]  # a table with no axis is one value for every row


@dataclass(frozen=True, eq=False, kw_only=True)
class Expression(Sampled):
    """A `pl.Expr`."""

    kind: type = pl.Expr
    name: str  # of the column that it makes
    read: Reading
    make: Callable[[Sampler], Any]
    is_literal: bool = False  # an int then takes the dtype of what it meets, or else 32 bits
    is_rowwise: bool = True  # a row's value depends on no other row
    # Of a reduction that a group has a model for, its name and what it reduces.
    reduces: tuple[str, Expression] | None = None

    def sample(self, sampler: Sampler) -> object:
        return self.make(sampler)


AnyExpression = Annotated[Value, Sort.ACCESSOR]
Named = Annotated[Value, Sort.ACCESSOR | Sort.TEXT]
_Number = Annotated[Value, Sort.INT | Sort.FLOAT]
_Operand = Annotated[Value, Sort.ACCESSOR | Sort.INT | Sort.FLOAT]
_Part = Annotated[Value, Sort.ACCESSOR | Sort.INT | Sort.FLOAT | Sort.TEXT]


def _column(name: str) -> Expression:
    if name == "*" or name.startswith("^"):
        raise Declined("picks columns by a pattern")

    def read(host: Host, frame: Frame) -> Table:
        table = frame.column(host, name).read(host)
        if table.dtype not in (FLOAT, api.INT, BOOL):
            raise Declined("an expression on a narrow column has no model")
        return table

    return Expression(name=name, read=read, make=lambda _: pl.col(name))


def expression_of(value: Value) -> Expression:
    """An argument as an expression. Text names a column."""
    if type(value) is str:
        return _column(value)
    if isinstance(value, Expression):
        return value
    if isinstance(value, Sampled):
        raise Declined(f"a `{value.kind.__name__}` has no model as an expression")

    def read(host: Host, frame: Frame) -> Table:
        table = api.contents(host, value)
        host.require(ir.apply("not", table.cell.missing), ir.Unlifted, "a nan is no null")
        return table.sound(host)

    return Expression(
        name="literal", read=read, make=lambda sampler: pl.lit(sampler(value)), is_literal=True
    )


@models(pl.col)
def _pick(host: Host, name: Text, /) -> Value:
    return _column(name)


@models(pl.lit)
def _literal(host: Host, value: _Number) -> Value:
    return expression_of(value)


@models(*methods(pl.Expr, "alias"))
def _alias(host: Host, owner: AnyExpression, name: Text) -> Value:
    own = expression_of(owner)
    return replace(own, name=name, make=lambda sampler: sampler(own).alias(name))


def _as_series(host: Host, *tables: Table) -> list[Value]:
    """Series of one length. If all are single values, that is 1."""
    like = next((each for each in tables if each.shape), tables[0].flat())
    stretched = (api.combine(host, [like, t], lambda _, cell: cell, t.dtype) for t in tables)
    return [new(host, each, pl.Series) for each in stretched]


def _like(result: Table, *operands: Table) -> Table:
    return result if any(t.shape for t in operands) else result.remapped((), lambda: [api.ZERO])


def _operator(name: str, is_reflected: bool) -> Model:
    def run(host: Host, owner: AnyExpression, other: _Operand, /) -> Value:
        sides = [expression_of(owner), expression_of(other)]
        left, right = sides[::-1] if is_reflected else sides
        if left.is_literal and right.is_literal:
            raise Declined("an operator on two literals has no model")

        def read(host: Host, frame: Frame) -> Table:
            tables = [left.read(host, frame), right.read(host, frame)]
            if any((each.dtype == BOOL) != (name in ("and", "or")) for each in tables):
                raise Declined("this operator has no model on these dtypes")
            if name == "pow" and tables[0].dtype != FLOAT:
                raise Declined("a power of ints has no model")
            if name in ("and", "or", "pow"):  # a null does not always spread through these
                tables = [each.complete(host) for each in tables]
            result = api.forward(name)(host, *_as_series(host, *tables))
            return _like(table_of(host, result), *tables)

        def make(sampler: Sampler) -> Any:
            return getattr(operator, f"__{name}__")(sampler(left), sampler(right))

        is_rowwise = left.is_rowwise and right.is_rowwise
        return Expression(name=left.name, read=read, make=make, is_rowwise=is_rowwise)

    return run


for _name in ("add", "sub", "mul", "truediv", "pow", "and", "or"):
    models(*methods(pl.Expr, f"__r{_name}__"))(_operator(_name, True))
for _name in ("add", "sub", "mul", "truediv", "pow", "and", "or", *sorted(ir.COMPARISONS)):
    models(*methods(pl.Expr, f"__{_name}__"))(_operator(_name, False))


def _method(name: str, apply: Callable[..., Value], dtypes: tuple[Any, ...]) -> Model:
    """That of an expression, from what the method of a series does."""

    def run(host: Host, owner: AnyExpression, /, *options: _Number) -> Value:
        own = expression_of(owner)
        if options and name in _REDUCTIONS:
            raise Declined(f"these arguments of `{name}` have no model")

        def read(host: Host, frame: Frame) -> Table:
            table = own.read(host, frame)
            if not table.shape or table.dtype not in dtypes:
                raise Declined(f"`{name}` has no model on one value, or on this dtype")
            result = apply(host, new(host, table, pl.Series), *options)
            return result if isinstance(result, Table) else table_of(host, result)

        def make(sampler: Sampler) -> Any:
            return getattr(sampler(own), name)(*sampler(options))

        is_rowwise = own.is_rowwise and name in _ROWWISE
        reduces = (name, own) if name in ("sum", "mean") else None
        return Expression(
            name=own.name, read=read, make=make, reduces=reduces, is_rowwise=is_rowwise
        )

    return run


def _by_row(name: str) -> Callable[..., Value]:
    return lambda host, *args: api.call_by_row(host, getattr(pl.Series, name), args, {})


def _reducing(name: str) -> Callable[..., Value]:
    return lambda host, series: api.reduced_by_row(host, getattr(pl.Series, name), series)


def _clipped(host: Host, series: Value, *bounds: Value) -> Value:
    if len(bounds) not in (1, 2):
        raise Declined("these arguments of `clip` have no model")
    return api.clipped_series(host, series, *(*bounds, None)[:2])


def _filled(host: Host, series: Value, *values: Value) -> Value:
    if len(values) != 1:
        raise Declined("these arguments of `fill_null` have no model")
    table_of(host, *values).complete(host)
    return api.filled(host, pl.Series.fill_null, series, *values)


def _unary(name: str) -> Callable[..., Value]:
    return lambda host, series, *_: api.unary(name)(host, series)  # the rehearsal refuses more


_NUMBERS = (FLOAT, api.INT)
_OF_EACH = ("sqrt", "exp", "log", "log10", "log1p", "sin", "cos", "tan", "tanh", "floor", "ceil")
_REDUCTIONS = ("sum", "mean", "min", "max", "std", "var")
_ROWWISE = (*_OF_EACH, "abs", "__neg__", "__invert__", "clip", "fill_null")
_METHODS: dict[str, tuple[Callable[..., Value], tuple[Any, ...]]] = {
    **{name: (_by_row(name), (FLOAT,)) for name in (*_OF_EACH, "cum_prod", "pct_change")},
    **{n: (_by_row(n), _NUMBERS) for n in ("cum_sum", "cum_min", "cum_max", "shift", "diff")},
    **{name: (_reducing(name), _NUMBERS) for name in _REDUCTIONS},
    "abs": (_unary("abs"), _NUMBERS),
    "__neg__": (_unary("neg"), _NUMBERS),
    "__invert__": (_unary("invert"), (BOOL,)),
    "clip": (_clipped, (FLOAT,)),
    "fill_null": (_filled, (FLOAT,)),
}
for _name, _how in _METHODS.items():
    models(*methods(pl.Expr, _name))(_method(_name, *_how))


def _horizontal(name: str) -> Model:
    def run(host: Host, first: Named, /, *others: _Part) -> Value:
        parts = [expression_of(each) for each in (first, *others)]

        def read(host: Host, frame: Frame) -> Table:
            tables = [each.read(host, frame) for each in parts]
            if tables[0].dtype != FLOAT or any(each.dtype == BOOL for each in tables):
                raise Declined("compares columns that are not of floats")
            return api.across(host, [api.cast(host, each, FLOAT) for each in tables], name)

        def make(sampler: Sampler) -> Any:
            return getattr(pl, f"{name}_horizontal")(*map(sampler, parts))

        is_rowwise = all(each.is_rowwise for each in parts)
        return Expression(name=parts[0].name, read=read, make=make, is_rowwise=is_rowwise)

    return run


for _name in ("min", "max", "sum"):
    models(getattr(pl, f"{_name}_horizontal"))(_horizontal(_name))
