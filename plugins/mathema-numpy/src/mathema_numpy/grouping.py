"""Reductions of a frame's rows by a key, and across its columns, for any library of frames."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from mathema import ir
from mathema.ir import Declined, Node, Vector, apply
from mathema.libraries import Host

from . import budgets
from .dtypes import within
from .tables import BOOL, FLOAT, INT, Cell, Table, choose, combine, select, tabulate


def _possible(host: Host, keys: Table) -> list[Node]:
    """Every value that a key may have, in order."""
    if keys.dtype == BOOL:
        return [ir.FALSE, ir.TRUE]
    low, high = ir.bounds(keys.cell.value, host.context.box)
    if keys.dtype != INT or not high - low < budgets.MAX_GROUPS:
        raise Declined(f"groups by a key that is not one of {budgets.MAX_GROUPS} ints in a row")
    return [ir.const(each) for each in range(int(low), int(high) + 1)]


def grouped(host: Host, keys: Table, values: Table, name: str) -> Table:
    """The `sum`, `mean` or `key` of each group that has a row, in the order of their keys."""
    keys, values = keys.complete(host), values.complete(host)
    if not values.shape:  # it counts once in each group, and not once for each row
        raise Declined("reduces one value in a group")
    if name != "key" and values.dtype != FLOAT and (values.dtype, name) != (INT, "sum"):
        raise Declined("this dtype has no model in a group")
    rows = combine(host, [keys, values], lambda _, cell: cell, values.dtype)
    zero = ir.const(0.0 if values.dtype == FLOAT else 0)

    def group(key: Node) -> tuple[Node, Cell]:
        def is_member(i: Node) -> Node:
            return apply("and", rows.kept(i), apply("eq", keys.at(i).value, key))

        members = Vector(rows.shape[0], is_member)
        if name == "key":
            return members.reduce("any"), Cell(key)
        terms = Vector(rows.shape[0], lambda i: apply("ite", is_member(i), rows.at(i).value, zero))
        value = terms.reduce("sum")
        if name == "mean":
            value = apply("div", value, apply("max", members.reduce("sum"), 1))
        marked = ir.library("a group's sum", value) if values.dtype == FLOAT else value
        return members.reduce("any"), Cell(marked)

    occur, cells = zip(*map(group, _possible(host, keys)), strict=True)
    table = tabulate([ir.const(len(cells))], lambda i: select(i, cells), values.dtype)
    table = replace(table, keep=select(table.index[0], [*map(Cell, occur)]).value)
    if values.dtype == INT:
        within(host, table, INT)
    return table


def across(host: Host, columns: Sequence[Table], name: str) -> Table:
    """The `min`, `max` or `sum` of each row's elements that are not missing."""

    def extreme(a: Cell, b: Cell) -> Cell:
        both = Cell(apply(name, a.value, b.value))
        return choose(a.missing, b, choose(b.missing, Cell(a.value), both))

    def row(*cells: Cell) -> Cell:
        if name != "sum":
            return reduce(extreme, cells)
        terms = Vector.of([apply("ite", each.missing, 0.0, each.value) for each in cells])
        return Cell(ir.library("a row's sum", terms.reduce("sum")))

    return combine(host, [each.sound(host) for each in columns], row, columns[0].dtype)
