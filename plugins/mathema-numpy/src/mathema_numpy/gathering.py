"""Subscripts that are arrays of positions."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from mathema import ir
from mathema.ir import TRUE, Declined, Node, Unlifted, Value, Vector, apply
from mathema.libraries import Host

from .arrays import Array, table_of
from .tables import INT, Cell, Table, broadcast, choose, same_length, stretched, tabulate


@dataclass(frozen=True)
class Order:
    """What is known of the result of `argsort`, however it breaks ties."""

    keys: Table
    ascending: Table
    is_stable: bool


def is_positions(key: Value) -> bool:
    """Whether this part of a subscript is an array or a list, with an axis or without."""
    if isinstance(key, Array | Vector):
        return key.kind in (np.ndarray, list)
    return type(key) is np.ndarray


def _is_selection(positions: Table, length: Node) -> bool:
    """Whether these are all the positions of which some condition holds, as `nonzero` gives."""
    return positions.shape == (length,) and positions.cell.value is positions.index[0]


def checked(host: Host, key: Value, length: Node) -> Table:
    """Positions counted from 0. The path goes on only where they are all in range."""
    positions = replace(table_of(host, key), labels=None)
    if positions.dtype != INT:
        raise Declined("takes something other than int64s as positions")
    positions = positions.complete(host)
    if _is_selection(positions, length):
        return positions
    value = positions.cell.value
    outside = apply("or", apply("ge", value, length), apply("lt", value, apply("neg", length)))
    note = "takes a position that may be out of range"
    host.require(apply("not", positions.anywhere(host, outside)), Unlifted, note)
    if positions.anywhere(host, apply("lt", value, 0)) is not ir.FALSE:
        value = apply("ite", apply("lt", value, 0), apply("add", value, length), value)
    return replace(positions, cell=replace(positions.cell, value=value))


def order_of(host: Host, key: Value) -> Order | None:
    """What is known of an array, if `argsort` gave it and nothing has changed it."""
    found = host.notes.get(key.read(host)) if isinstance(key, Array) else None
    return found if isinstance(found, Order) else None


def gathered(host: Host, table: Table, first: int, keys: list[Value]) -> Table:
    """A table in which some neighbouring axes are replaced by what the positions pick."""
    order = order_of(host, keys[0]) if len(table.shape) == 1 else None
    if order and table.shape == order.keys.shape and table.at(*order.keys.index) == order.keys.cell:
        return replace(order.ascending, dtype=table.dtype)
    picks = [checked(host, key, table.shape[first + at]) for at, key in enumerate(keys)]
    if len(table.shape) == 1:
        return replace(picks[0], cell=table.at(picks[0].cell.value), dtype=table.dtype)
    middle = broadcast(host, (each.dense().shape for each in picks))
    end = first + len(middle)

    def source(*index: Node) -> list[Node]:
        picked = [each.at(*stretched(each, index[first:end])).value for each in picks]
        return [*index[:first], *picked, *index[end:]]

    return table.remapped(
        [*table.shape[:first], *middle, *table.shape[first + len(keys) :]], source
    )


def scattered(host: Host, old: Table, key: Value, given: Table) -> Table:
    """A vector after `old[key] = given`."""
    if len(old.shape) != 1 or len(given.shape) > 1:
        raise Declined("stores at positions in something other than a vector")
    if order := order_of(host, key):
        return _unsorted(host, old, order, given.dense())
    picks = checked(host, key, old.shape[0])
    if len(picks.shape) != 1:
        raise Declined("stores at positions that are not a vector")
    if _is_selection(picks, old.shape[0]):
        keep = picks.kept(*old.index)
        if given.shape and (given.shape != old.shape or given.kept(*old.index) is not keep):
            raise Declined("stores values that another mask picked")
        cell = given.at(*old.index) if given.shape else given.cell
        return replace(old, cell=choose(keep, cell, old.cell))
    places = picks.dense().vector(lambda each: each.value).elements()
    if places is None or given.dense().shape not in ((), picks.shape):
        raise Declined("stores at a number of positions that is not fixed")
    cell = old.cell
    for at, place in enumerate(places):  # of two values for one place, the last stays
        stored = given.at(ir.const(at)) if given.shape else given.cell
        cell = choose(apply("eq", old.index[0], place), stored, cell)
    return replace(old, cell=cell)


def _unsorted(host: Host, old: Table, order: Order, given: Table) -> Table:
    """Values that depend on the sorted keys alone go back to where each key was."""
    if not given.shape or given.keep is not TRUE:
        raise Declined("stores one value in an order")
    for length in (given.shape[0], order.keys.shape[0]):
        same_length(host, old.shape[0], length)
    rank = ir.fresh("int", "i")
    ranked = order.ascending.at(rank).value

    def cell(place: Node) -> Cell:
        found = given.at(rank).replacing({ranked: order.keys.at(place).value})
        if any(rank in each.free for each in (found.value, found.missing, *found.faults)):
            raise Declined("undoes a sort of values that depend on their ranks")
        return found

    return tabulate(old.shape, cell, old.dtype)
