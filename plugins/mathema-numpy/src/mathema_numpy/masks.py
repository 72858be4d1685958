"""Apply a row to some of a vector's elements: those that a mask picked, or that are not missing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from mathema import ir
from mathema.ir import FALSE, TRUE, Declined, Node, Vector, apply
from mathema.libraries import Host

from . import rounding
from .tables import FLOAT, ZERO, Cell, Table, distinct, extreme, minus, offset_of, plus

_NEUTRAL = {"sum": 0, "prod": 1, "all": True, "any": False}


def leading(host: Host, condition: Node, index: Node) -> Node | None:
    """How many first indices a condition holds of, if it plainly holds of no others."""
    if condition is FALSE:
        return ZERO
    count = ZERO
    for part in ir.conjuncts(apply("not", condition)):
        if part.op != "ge" or index in part.args[1].free or {e.type for e in part.args} != {"int"}:
            return None
        term, shift = offset_of(part.args[0])
        if term is not index:
            return None
        count = extreme(host, "max", count, minus(part.args[1], shift))
    return count


def without_first(host: Host, table: Table, count: Node) -> Table:
    """A vector less its first elements."""
    length = extreme(host, "max", minus(table.shape[0], count), ZERO)
    rest = table.remapped([length], lambda i: [plus(i, count)])
    return replace(rest, labels=moved(table.labels, count))


def moved(labels: object, count: Node) -> object:
    """Labels less the first few."""
    if isinstance(labels, Node):
        return plus(labels, count)
    return None if labels is None else (labels, count)


def picked(host: Host, table: Table, keep: Node) -> Table:
    """The elements of a vector of which a condition on its index holds."""
    if table.keep is TRUE:
        count = leading(host, apply("not", keep), table.index[0])
        if count is not None:
            return table if count is ZERO else without_first(host, table, count)
    return replace(table, keep=apply("and", table.keep, keep))


def with_nans(host: Host, table: Table) -> Table:
    """The same, with a quotient missing where it is 0 / 0, which is certainly a nan."""
    cell = table.cell
    if cell.value.op != "div" or cell.missing is not FALSE or table.dtype != FLOAT:
        return table
    dividend, divisor = cell.value.args
    by_zero = apply("not", ir.defined(cell.value))
    inner = (each for each in ir.postorder([dividend, divisor]) if each.op in ir.OPS)
    if cell.faults != (by_zero,) or any(ir.defined(each) is not TRUE for each in inner):
        return table
    if rounding.is_wanted(host):  # no float prover follows a nan, so it must not arise
        return table
    of_zero = apply("eq", dividend, 0)
    nan, infinite = (apply("and", by_zero, each) for each in (of_zero, apply("not", of_zero)))
    return replace(table, cell=Cell(cell.value, nan, distinct([infinite])))


def without_gaps(host: Host, table: Table) -> Table:
    """The elements of a vector that are not missing."""
    table = table.sound(host)
    cleared = replace(table, cell=replace(table.cell, missing=FALSE))
    return picked(host, cleared, apply("not", table.cell.missing))


def present(host: Host, table: Table) -> Table:
    """The same as a new vector, of which the code may go on to read only a part."""
    table = table.sound(host)
    rounding.must_not_overflow(host, table)
    return without_gaps(host, table)


def count(table: Table) -> Node:
    """The length of the first axis."""
    if table.keep is TRUE:
        return table.shape[0]
    return Vector(table.shape[0], table.kept).reduce("sum")


def over_kept(
    tables: Sequence[Table], read: Callable[[list[Vector]], Sequence[Node]]
) -> list[Node]:
    """Terms about the kept elements of vectors, as reductions over all of their elements.

    The terms are read of stand-ins, and each reduction then passes over what is not kept.
    """
    first, length = tables[0], ir.fresh("int", "kept")
    stand_ins = [ir.fresh("seq", "kept") for _ in tables]
    pairs = list(zip(stand_ins, tables, strict=True))

    def element(stand_in: Node, table: Table) -> Callable[[Node], Node]:
        return lambda i: ir.item(stand_in, i, type_=table.cell.value.type)

    def rule(each: Node) -> Node:
        if each.op not in ir.REDUCTIONS or each.args[1] is not length or each.op == "kth":
            return each
        (index,), (body, _) = ir.unbind(each)
        position = ir.fresh("int", "i")
        items = {element(s, t)(index): t.at(position).value for s, t in pairs}
        body, keep = ir.substitute(body, items), first.kept(position)
        if index in body.free:
            return each

        def reduced(op: str, otherwise: object) -> Node:
            term = apply("ite", keep, body, otherwise)
            return Vector(first.shape[0], lambda i: ir.substitute(term, {position: i})).reduce(op)

        if each.op in _NEUTRAL:
            return reduced(each.op, _NEUTRAL[each.op])
        return reduced(each.op, reduced("greatest" if each.op == "least" else "least", 0))

    roots = [ir.rewrite(each, rule) for each in read([Vector(length, element(*p)) for p in pairs])]
    if any(not root.free.isdisjoint(stand_ins) for root in roots):
        raise Declined("needs the positions of elements that a mask picked")
    return ir.substitute_all(roots, {length: count(first)})
