"""Models of the functions that find positions, or look values up by them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from mathema import ir
from mathema.ir import Declined, Node, Unlifted, Value, Vector, apply
from mathema.libraries import Host

from . import budgets, indexing, rows
from .arrays import new, result, table_of, whole
from .catalogue import methods, models
from .constants import constant_value
from .dtypes import cast
from .gathering import Order, order_of
from .making import as_array, contents, reshape
from .sorts import ArrayLike, Plain, Real, Sort, Text, Truth, Whole
from .tables import BOOL, FLOAT, INT, UNSET, ZERO, Cell, Table, minus, plus, same_length, tabulate

_Axis = Annotated[Value, Sort.INT]
_STABLE = ("stable", "mergesort")


def _vector(host: Host, value: Value) -> Table:
    table = contents(host, value).dense().complete(host)
    if len(table.shape) != 1 or table.dtype not in (FLOAT, INT):
        raise Declined("needs a vector of float64 or int64 here")
    return table


def _values(table: Table) -> Vector:
    vector: Vector = table.vector(lambda cell: cell.value)
    return vector


def _delivered(host: Host, table: Table) -> Value:
    return result(host, table, np.ndarray if table.shape else table.dtype.type)


@models(np.flatnonzero)
def _flat_nonzero(host: Host, a: Plain) -> Value:
    mask = cast(host, contents(host, a).dense().flat(), BOOL).complete(host)
    return new(host, Table(mask.shape, mask.index, Cell(mask.index[0]), INT, mask.cell.value))


@models(np.nonzero, *methods(np.ndarray, "nonzero"))
def nonzero(host: Host, a: Plain) -> Value:
    """The positions of a vector's true elements."""
    if len(table_of(host, a).shape) != 1:
        raise Declined("finds the true elements of something other than a vector")
    return (_flat_nonzero(host, a),)


@models(np.take, *methods(np.ndarray, "take"))
def _take(host: Host, a: Plain, indices: Plain, axis: _Axis = None) -> Value:
    array = as_array(host, a)
    rank = len(array.read(host).shape)
    if axis is None:
        array, axis, rank = array if rank == 1 else reshape(host, array, -1), 0, 1
    axis = constant_value(host, axis, "an axis")
    if not -rank <= axis < rank or table_of(host, indices).dtype != INT:
        raise Declined("takes along an axis that the array lacks, or by something other than ints")
    positions = indices if getattr(indices, "kind", None) is np.ndarray else as_array(host, indices)
    return indexing.get(host, array, (*[slice(None)] * (axis % rank), positions))


def _unspecified(host: Host, table: Table, where: Node) -> Table:
    """The same, with elements that may be anything where a condition holds."""
    host.notes[UNSET] = True
    return replace(table, cell=replace(table.cell, faults=(where,)))


def _ascending(host: Host, keys: Table) -> Table:
    return table_of(host, rows.call(host, np.sort, [new(host, keys)], {}))


def _rank(values: Vector, j: Node) -> Node:
    """Where a stable sort puts an element."""

    def precedes(k: Node) -> Node:
        x, y = values.at(k), values.at(j)
        return apply("ite", apply("lt", k, j), apply("le", x, y), apply("lt", x, y))

    return Vector(values.length, precedes).reduce("sum")


def _is_tied(values: Vector, key: Node) -> Node:
    return apply("gt", _count(values, "eq", key), 1)


def _ranks(host: Host, order: Order) -> Value:
    """The order of an order, written without the sums that would otherwise nest four deep."""
    values = _values(order.keys)
    table = tabulate(order.keys.shape, lambda j: Cell(_rank(values, j)), INT)
    if not order.is_stable:
        table = _unspecified(host, table, _is_tied(values, values.at(table.index[0])))
    return new(host, table)


@models(np.argsort, *methods(np.ndarray, "argsort"))
def _sorting_order(host: Host, a: Plain, axis: _Axis = -1, kind: Text | None = None) -> Value:
    if constant_value(host, axis, "an axis") not in (0, -1):
        raise Declined("sorts along an axis that the array lacks")
    if order := order_of(host, a):
        return _ranks(host, order)
    keys = _vector(host, a)
    values, length = _values(keys), keys.shape[0]
    if length.op == "const" and length.data > budgets.MAX_RANKED_ELEMENTS:
        raise Declined("ranks too many elements")

    def place(i: Node) -> Cell:
        places = Vector(length, lambda j: apply("ite", apply("eq", _rank(values, j), i), j, 0))
        return Cell(places.reduce("sum"))

    table, ascending = tabulate(keys.shape, place, INT), _ascending(host, keys)
    if kind not in _STABLE:
        table = _unspecified(host, table, _is_tied(values, ascending.at(*table.index).value))
    array = new(host, table)
    host.notes[array.read(host)] = Order(keys, ascending, kind in _STABLE)
    return array


@models(np.partition)
def _partition(host: Host, a: Plain, kth: Whole) -> Value:
    keys, kth = _vector(host, a), whole(host, kth)
    ascending, place = _ascending(host, keys), indexing.position(host, kth, keys.shape[0], Unlifted)
    return new(host, _unspecified(host, ascending, apply("ne", ascending.index[0], place)))


def _require_rising(host: Host, values: Vector, op: str) -> None:
    steps = Vector(
        minus(values.length, 1), lambda i: apply(op, values.at(i), values.at(plus(i, 1)))
    )
    if values.length is not ZERO:
        host.require(steps.reduce("all"), Unlifted, "searches an array that may not be sorted")


def _count(values: Vector, op: str, wanted: Node) -> Node:
    return Vector(values.length, lambda i: apply(op, values.at(i), wanted)).reduce("sum")


@models(np.searchsorted, *methods(np.ndarray, "searchsorted"))
def _search_sorted(host: Host, a: Plain, v: ArrayLike, side: Text = "left") -> Value:
    table, wanted = _vector(host, a), contents(host, v).complete(host)
    if side not in ("left", "right") or wanted.dtype not in (FLOAT, INT):
        raise Declined("this search has no model")
    if table.dtype != wanted.dtype:
        table, wanted = cast(host, table, FLOAT), cast(host, wanted, FLOAT)
    _require_rising(host, _values(table), "le")
    count = _count(_values(table), "lt" if side == "left" else "le", wanted.cell.value)
    return _delivered(host, replace(wanted, cell=Cell(count), dtype=INT))


@models(np.digitize)
def _digitize(host: Host, x: ArrayLike, bins: Plain, right: Truth = False) -> Value:
    side = "left" if constant_value(host, right, "`right`") else "right"
    return _search_sorted(host, bins, x, side)


@models(np.interp)
def _interpolate(
    host: Host, x: ArrayLike, xp: ArrayLike, fp: ArrayLike, left: Real = None, right: Real = None
) -> Value:
    knots, heights = (_values(_vector(host, as_array(host, t, float))) for t in (xp, fp))
    length = same_length(host, knots.length, heights.length)
    if length is ZERO:
        raise Declined("interpolates between no points")
    host.require(apply("ge", length, 1), Unlifted, "interpolates between no points")
    _require_rising(host, knots, "lt")
    points, last = contents(host, x, float).complete(host), minus(length, 1)
    at = points.cell.value
    before, after = (
        heights.at(end) if given is None else contents(host, given, float).complete(host).cell.value
        for given, end in ((left, ZERO), (right, last))
    )

    def on_segment(j: Node) -> Node:
        rise, run = (apply("sub", each.at(plus(j, 1)), each.at(j)) for each in (heights, knots))
        part = apply("mul", apply("div", rise, run), apply("sub", at, knots.at(j)))
        return apply("add", part, heights.at(j))

    choice = partial(apply, "ite")
    value = choice(apply("gt", at, knots.at(last)), after, heights.at(last))
    if knots.elements() is None:
        inside = on_segment(minus(_count(knots, "le", at), 1))
        value = choice(apply("lt", at, knots.at(last)), inside, value)
    else:
        for j in map(ir.const, reversed(range(length.data - 1))):
            value = choice(apply("lt", at, knots.at(plus(j, 1))), on_segment(j), value)
    value = choice(apply("lt", at, knots.at(ZERO)), before, value)
    return _delivered(host, replace(points, cell=Cell(ir.library("numpy.interp", value))))
