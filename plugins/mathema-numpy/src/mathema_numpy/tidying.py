"""Clear what arrays' bookkeeping leaves in a formula, which would only hinder the provers.

Nothing that rounds is touched.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from mathema import ir
from mathema.ir import FALSE, TRUE, Node, apply

from . import budgets
from .tables import ONE, ZERO, Cell, Table, distinct, either, offset_of, plus

_LOGIC = ("and", "or", "not", "eq", "ne")


def _truth(each: Node) -> Node:
    """A bool that was counted as 0 or 1 and then compared with 0, as itself."""
    if each.op in ("eq", "ne") and each.args[1] is ZERO:
        counted = each.args[0]
        if counted.op == "ite" and counted.args[1:] == (ONE, ZERO):
            return counted.args[0] if each.op == "ne" else apply("not", counted.args[0])
    return each


@lru_cache(budgets.REMEMBERED_CONDITIONS)
def plain_truth(condition: Node) -> Node:
    """The same condition, as a row about bools gives it, less its detours through ints."""
    if condition.op in ("any", "all"):
        bound, (body, count) = ir.unbind(condition)
        body = plain_truth(body)
        if body is (FALSE if condition.op == "any" else TRUE):
            return body
        return ir.bind(condition.op, bound, body, count)
    if condition.op not in _LOGIC or _truth(condition) is not condition:
        return _truth(condition)
    return ir.rebuild(condition, [plain_truth(each) for each in condition.args])


def _on_positions(each: Node, positions: Collection[Node]) -> Node:
    if each.op in ("add", "sub") and each.type == "int" and each.args[1].op == "const":
        return plus(each.args[0], each.args[1], each.op)
    if each.op == "ite":
        return either(*each.args)
    if each.op not in ir.COMPARISONS or each.args[1].op != "const" or each.args[1].type != "int":
        return each
    term, offset = offset_of(each.args[0])
    if term not in positions or each.args[0].type != "int":
        return each
    op, bound = each.op, each.args[1].data - offset
    if op == "lt" or (op, bound) == ("eq", 0):  # one spelling, so that opposites are seen
        shifted = apply("not", apply("ge", term, bound if op == "lt" else 1))
    else:
        shifted = apply(op, term, bound)
    known = ir.decide(shifted, {term: ir.Range(0)})
    return shifted if known is None else ir.const(known)


def with_plain_positions(table: Table) -> Table:
    """The same with offsets added up, and without the cases that no position has."""
    positions, done = frozenset(table.index), dict[Node, Node]()

    def tidied(root: Node) -> Node:
        def is_open(each: Node) -> bool:
            return each not in done and not each.binds and not each.free.isdisjoint(positions)

        for each in ir.postorder([root], is_open):
            if each in done or each.free.isdisjoint(positions):
                done.setdefault(each, each)
            elif each.binds:
                bound, args = ir.unbind(each)
                done[each] = ir.bind(each.op, bound, *map(tidied, args))
            else:
                rebuilt = ir.rebuild(each, [done[arg] for arg in each.args])
                done[each] = _on_positions(rebuilt, positions)
        return done[root]

    cell = table.cell
    faults = distinct(map(tidied, cell.faults))
    return replace(table, cell=Cell(tidied(cell.value), tidied(cell.missing), faults))
