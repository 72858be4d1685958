"""Models of the functions that choose between elements, or ask whether they are missing."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import FALSE, Declined, Node, Value, apply
from mathema.libraries import Host, Model

from . import masks, rounding, rows, searching, ways
from .arrays import Array, is_series, new, result, shares_memory, table_of
from .catalogue import methods, models
from .dtypes import cast, within
from .making import contents, parts_of
from .outlines import VARYING, outline
from .sorts import (
    ArrayLike,
    Ndarray,
    Plain,
    Real,
    Scalar,
    Several,
    Whole,
)
from .tables import BOOL, FLOAT, INT, Cell, Table, choose, combine, same_length


def _may_be_undefined(host: Host, table: Table) -> bool:
    """Whether one number has an operation in it that is not plainly defined."""
    parts = () if table.shape else ir.postorder([table.cell.value], lambda each: not each.binds)
    needs = (ir.defined(each) for each in parts)
    return any(n is not ir.TRUE and not ir.decide(n, host.context.box) for n in needs)


def selected(host: Host, dtype: np.dtype[Any], condition: Table, yes: Table, no: Table) -> Table:
    """One table's element where a condition holds, and the other's elsewhere."""
    sides = (yes, no)
    if any(_may_be_undefined(host, each) for each in sides):
        ways.discarding.add(host.context)
    for each in sides:
        if dtype.kind != "f" and each.dtype.kind == "f":
            raise Declined(VARYING)
        if dtype.kind in "iu" and each.dtype.kind in "iu":
            within(host, each, dtype)
    operands = [cast(host, condition, BOOL).complete(host), *(cast(host, t, dtype) for t in sides)]
    return combine(host, operands, lambda c, a, b: choose(c.value, a, b), dtype)


@models(np.where)
def _where(host: Host, condition: ArrayLike, /, *sides: ArrayLike) -> Value:
    if not sides:
        return searching.nonzero(host, new(host, replace(table_of(host, condition), labels=None)))
    if len(sides) != 2:
        raise Declined("these arguments of `where` have no model")
    x, y = sides
    made = outline(host, np.where, [condition, x, y], {})
    given = [replace(table_of(host, each), labels=None) for each in (condition, x, y)]
    return new(host, selected(host, made.dtype, *given))


@models(np.select)
def _select(host: Host, condlist: Several, choicelist: Several, default: Scalar = 0) -> Value:
    conditions, choices = parts_of(host, condlist), parts_of(host, choicelist)
    if len(conditions) != len(choices) or any(each.dtype != BOOL for each in conditions):
        raise Declined("selects by something other than one array of bools for each choice")
    table = contents(host, default)
    if any(each.dtype not in (FLOAT, INT) for each in (*choices, table)):
        raise Declined("selects among something other than float64s and int64s")
    dtype = np.result_type(*(each.dtype for each in (*choices, table)))
    for condition, choice in reversed(list(zip(conditions, choices, strict=True))):
        table = selected(host, dtype, condition, choice, table)
    return new(host, table)


def _all_of(host: Host, function: Any, *args: Value, **kwargs: Value) -> Value:
    each = rows.call(host, function, args, kwargs)
    return table_of(host, rows.call(host, np.all, [each], {})).complete(host).cell.value


@models(np.allclose)
def _all_close(host: Host, a: Plain, b: Plain, rtol: Real = 1e-5, atol: Real = 1e-8) -> Value:
    return _all_of(host, np.isclose, a, b, rtol, atol)


@models(np.array_equal)
def _all_equal(host: Host, a1: Plain, a2: Plain) -> Value:
    shapes = [table_of(host, each).dense().shape for each in (a1, a2)]
    if len(shapes[0]) != len(shapes[1]):
        return False
    for lengths in zip(*shapes, strict=True):
        same_length(host, *lengths)
    return _all_of(host, np.equal, a1, a2)


def keeps_dtype(host: Host, array: Value, dtype: np.dtype[Any]) -> None:
    """pandas widens a dtype only once it replaces an element, which it may never do."""
    if isinstance(array, Array) and array.flavour.labelled and table_of(host, array).dtype != dtype:
        raise Declined(VARYING)


def _limits(bound: Value, free: float) -> bool:
    return bound is not None and not (type(bound) is float and bound == free)


def clipped(host: Host, real: Callable[..., Any], array: Value, low: Value, high: Value) -> Value:
    """The greater of each element and `low`, then the lesser of that and `high`."""
    made, value = outline(host, real, [array, low, high], {}), array
    for ufunc, bound, free in ((np.maximum, low, -math.inf), (np.minimum, high, math.inf)):
        if _limits(bound, free):
            table_of(host, bound).complete(host)
            value = rows.call(host, ufunc, [value, bound], {})
    table = table_of(host, value)
    keeps_dtype(host, array, made.dtype)
    if made.dtype.kind != "f" and table.dtype.kind == "f":
        raise Declined(VARYING)
    return result(host, cast(host, table, made.dtype), made.kind)


def _same_family(series: Table, stored: Table) -> None:
    """A series takes a bool among numbers, or a number among bools, in a way of its own."""
    if (series.dtype == BOOL) != (stored.dtype == BOOL):
        raise Declined(VARYING)


def clipped_series(host: Host, array: Array, low: Value, high: Value) -> Value:
    """`clip` in a library that treats crossed bounds its own way."""
    if low is None and high is None:
        raise Declined("clips a series without bounds, which may give the series itself")
    for bound in (low, high):
        if _limits(bound, -math.inf) and _limits(bound, math.inf):
            _same_family(table_of(host, array), table_of(host, bound))
    if _limits(low, -math.inf) and _limits(high, math.inf):
        ends = [table_of(host, each).complete(host) for each in (low, high)]
        crossed = combine(host, ends, lambda a, b: Cell(apply("gt", a.value, b.value)), BOOL)
        found = crossed.anywhere(host, crossed.cell.value)
        host.require(apply("not", found), ir.Unlifted, "clips between bounds that may cross")
    return clipped(host, lambda series, a, b: series.clip(a, b), array, low, high)


def _clip(
    host: Host, a: ArrayLike, /, min: ArrayLike = None, max: ArrayLike = None, out: Ndarray = None
) -> Value:
    if isinstance(a, Array) and a.flavour.labelled:
        value = clipped_series(host, a, min, max)
    else:
        value = clipped(host, np.clip, a, min, max)
    if out is None:
        return value
    if any(getattr(each, "kind", None) is not np.ndarray for each in (value, out)):
        raise Declined("this `out` has no model")
    return rows.assign(host, out, table_of(host, value))


@models(np.clip)
def _clip_function(
    host: Host,
    a: ArrayLike,
    /,
    a_min: ArrayLike = None,
    a_max: ArrayLike = None,
    out: Ndarray = None,
    *,
    min: ArrayLike = None,
    max: ArrayLike = None,
) -> Value:
    # Which of these may be given together depends on the version, and the rehearsal finds out.
    return _clip(host, a, min if a_min is None else a_min, max if a_max is None else a_max, out)


models(*methods(np.ndarray, "clip"), *methods(np.float64, "clip"))(_clip)


@models(np.putmask, np.place)
def _put_under(host: Host, a: Ndarray, mask: Plain, value: Real, /) -> None:
    if table_of(host, mask).shape != table_of(host, a).shape:
        raise Declined("this mask has another shape than the array")
    _copy_to(host, a, value, where=mask)


@models(np.copyto)
def _copy_to(host: Host, dst: Ndarray, src: Plain, *, where: Plain = True) -> None:
    old, mask = table_of(host, dst), table_of(host, where)
    if old.dtype != FLOAT or mask.dtype != BOOL:
        raise Declined("copies into something other than floats, or not under a mask")
    if shares_memory(dst, src):
        raise Declined("copies from an array into one that it may overlap")
    rows.assign(host, dst, selected(host, FLOAT, mask, table_of(host, src), old))


def looked_into(host: Host, array: Value) -> Table:
    """An array's contents, where each element is a number or is certainly missing."""
    table = table_of(host, array)
    rounding.looked_into(host, table.cell.value, "numpy.isfinite")
    has_nulls = isinstance(array, Array) and array.flavour.nulls
    return (table if has_nulls else masks.with_nans(host, table)).sound(host)


def tested(real: Callable[..., Any], test: Callable[[Node], Node]) -> Model:
    """The model of a question that depends only on whether an element is missing."""

    def run(host: Host, array: ArrayLike, /) -> Value:
        table = looked_into(host, array)
        if isinstance(array, Array) and array.flavour.nulls and isinstance(real, np.ufunc):
            table = table.complete(host)
        answer = replace(table, cell=Cell(test(table.cell.missing)), dtype=BOOL)
        return result(host, answer, outline(host, real, [array], {}).kind)

    return run


def is_there(missing: Node) -> Node:
    """The test for an element that is not missing."""
    return apply("not", missing)


models(np.isnan)(tested(np.isnan, lambda missing: missing))
models(np.isfinite)(tested(np.isfinite, is_there))
for _test in (np.isinf, np.isposinf, np.isneginf):
    models(_test)(tested(_test, lambda missing: FALSE))


def filled(host: Host, real: Callable[..., Any], array: Value, value: Value) -> Value:
    """An array with a value in place of each missing element."""
    made, table = outline(host, real, [array, value], {}), looked_into(host, array)
    if isinstance(array, Array) and is_series(array.kind):
        _same_family(table, table_of(host, value))
    holes = replace(table, cell=Cell(table.cell.missing), dtype=BOOL)
    rest = replace(table, cell=Cell(table.cell.value))
    return result(host, selected(host, made.dtype, holes, table_of(host, value), rest), made.kind)


@models(np.nan_to_num)
def _nan_to_num(
    host: Host, x: ArrayLike, *, nan: Scalar = 0.0, posinf: Real = None, neginf: Real = None
) -> Value:
    """A path on which there is an infinity to replace is not lifted."""
    if (posinf, neginf) != (None, None) and contents(host, x).dtype != FLOAT:
        raise Declined("replaces infinities among something other than floats")
    return filled(host, lambda array, value: np.nan_to_num(array, nan=value), x, nan)


def _first_place(op: str) -> Model:
    """`argmin` or `argmax` of a vector: the least index at which the extreme is attained."""

    def run(host: Host, a: ArrayLike, /, axis: Whole = None) -> Value:
        if axis is not None and (len(table_of(host, a).shape) != 1 or axis not in (0, -1)):
            raise Declined("finds an extreme along an axis of something other than a vector")
        table = table_of(host, a).dense().flat().complete(host)
        values, length = table.vector(lambda cell: ir.number(cell.value)), table.shape[0]
        host.require(apply("ge", length, 1), ValueError)
        best = values.reduce(op)
        places = ir.Vector(
            length, lambda i: apply("ite", apply("eq", values.at(i), best), i, length)
        )
        return result(host, Table((), (), Cell(places.reduce("least")), INT), np.int64)

    return run


models(np.argmin, *methods(np.ndarray, "argmin"), raises=(ValueError,))(_first_place("least"))
models(np.argmax, *methods(np.ndarray, "argmax"), raises=(ValueError,))(_first_place("greatest"))
