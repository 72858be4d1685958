"""What a number becomes in an array of some dtype."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import Declined, Node, Range, Unlifted, apply
from mathema.libraries import Host

from . import budgets, rounding
from .tables import BOOL, FLOAT, INT, Table

SCALARS: tuple[type, ...] = (
    np.float64,
    np.bool_,
    *(np.dtype(f"{kind}{size}").type for kind in "iu" for size in (1, 2, 4, 8)),
)
OF_NODE = {"real": FLOAT, "int": INT, "bool": BOOL}


def modelled(dtype: Any) -> np.dtype[Any]:
    """A dtype, if it is float64, bool or an integer."""
    try:
        found: np.dtype[Any] = np.dtype(dtype)
    except TypeError:
        raise Declined(f"the dtype `{dtype}` has no model") from None
    if found != FLOAT and found.kind not in "biu":
        raise Declined(f"the dtype `{found}` has no model")
    return found


def _fits(host: Host, table: Table, dtype: np.dtype[Any]) -> Node:
    value, limits = table.cell.value, np.iinfo(dtype)
    box = dict(host.context.box)
    box |= {each: Range(0, budgets.MAX_LENGTH) for each in (*host.context.lengths, *table.index)}
    lengths = [ir.bounds(each, box)[1] for each in table.shape]
    box |= {i: Range(0, most) for i, most in zip(table.index, lengths, strict=True)}
    exact = not any(each.type == "real" for each in ir.postorder([value]))
    low, high = ir.bounds(value, box)
    if limits.min <= low and high <= limits.max and (exact or max(-low, high) <= limits.max // 2):
        if not exact:  # the bounds are over the reals
            rounding.looked_into(host, value, f"numpy.{dtype}")
        return ir.TRUE
    return apply("and", apply("ge", value, int(limits.min)), apply("le", value, int(limits.max)))


def may_be_huge(host: Host, index: Node) -> bool:
    """Whether the claim's own numbers may take a subscript beyond 64 bits."""
    box = dict(host.context.box)
    counters = [each for each in index.free if each.type == "int" and each not in box]
    box |= {each: Range(0, budgets.MAX_LENGTH) for each in (*host.context.lengths, *counters)}
    low, high = ir.bounds(index, box)
    return bool(max(-low, high) > np.iinfo(np.int64).max)


def within(host: Host, table: Table, dtype: np.dtype[Any]) -> None:
    """Go on only where every element fits an integer dtype."""
    outside = apply(
        "and", apply("not", table.cell.missing), apply("not", _fits(host, table, dtype))
    )
    outside = table.anywhere(host, outside)
    short = [apply("le", n, budgets.MAX_LENGTH) for n in host.context.lengths if n in outside.free]
    host.require(apply("not", ir.conjunction([*short, outside])), Unlifted, f"may overflow {dtype}")


def cast(host: Host, table: Table, dtype: np.dtype[Any]) -> Table:
    """As `astype` converts: floats are truncated, and integers wrap around."""
    value = table.cell.value
    if dtype == FLOAT:
        value = ir.number(value)
        if value.type == "int":
            value = ir.const(value.data * 1.0) if _is_small(value) else apply("float", value)
    elif dtype == BOOL:
        if value.type != "bool":
            table, value = table.complete(host), apply("ne", value, 0)
    elif value.type == "real":
        table, value = table.complete(host), apply("trunc", value)
        rounding.must_not_overflow(host, table)
        within(host, holding(table, value), dtype)
    else:
        table, value = table.sound(host), ir.number(value)
        value = _wrapped(host, holding(table, value), dtype)
    return replace(holding(table, value), dtype=dtype)


def _is_small(value: Node) -> bool:
    return value.op == "const" and abs(value.data) <= 2**53


def holding(table: Table, value: Node) -> Table:
    """The same table with another formula for its element."""
    return replace(table, cell=replace(table.cell, value=value))


def _wrapped(host: Host, table: Table, dtype: np.dtype[Any]) -> Node:
    value, fits = table.cell.value, _fits(host, table, dtype)
    if dtype == INT and not value.free.isdisjoint(host.context.lengths):
        within(host, table, dtype)
        return value
    least = int(np.iinfo(dtype).min)
    around = apply("add", apply("mod", apply("sub", value, least), 256**dtype.itemsize), least)
    return apply("ite", fits, value, around)
