"""Statements about sorted lists, restated by pairs of places and by counting."""

from __future__ import annotations

from mathema import ir
from mathema.ir import MIRRORED, Node, apply

from .terms import ZERO, Reads, over, plus


class Orders:
    """Two sorted lists are equal if each value is as often in one as in the other.

    That is said of one new variable, which stands for a value whose counts differ if there is one.
    A proof for all of its values covers that one.
    """

    def __init__(self, reads: Reads) -> None:
        self._reads = reads
        self._done: dict[Node, Node] = {}

    def restated(self, root: Node) -> Node:
        """The same condition, with no list compared to a sorted one."""
        return ir.fold(root, self._visit, self._done)

    def _visit(self, each: Node, args: list[Node]) -> Node:
        if each.op == "all":
            return self._by_counting(each)
        return each if each.binds else ir.rebuild(each, args)

    def _by_counting(self, atom: Node) -> Node:
        index, body, (count,) = self._reads.unbind(atom)
        if body.op != "eq" or not any(each.op == "kth" for each in body.args):
            return atom
        if any(each.type not in ("int", "real") for each in body.args):
            return atom
        value = ir.fresh("int" if all(a.type == "int" for a in body.args) else "real", "value")
        fits, ordered, elements = [], [], []
        for side in body.args:
            element = side
            if side.op == "kth":
                (inner,), (term, length, rank) = ir.unbind(side)
                if self._reads(rank) is not index or index in term.free | length.free:
                    return atom
                fits.append(apply("eq", length, count))
                element = self._reads(ir.substitute(term, {inner: index}))
            else:
                ordered.append(_pairwise("le", side, index, count))
            elements.append(element)
        counts = (
            ir.bind("sum", [index], ir.number(apply("eq", each, value)), count) for each in elements
        )
        same = ir.conjunction([*ordered, apply("eq", *counts)])
        return apply("ite", ir.conjunction(fits), same, atom)

    def chained(self, premise: Node) -> Node:
        """A premise that each element is in order with the next, said of any two."""
        if premise.op != "all":
            return premise
        index, body, (count,) = self._reads.unbind(premise)
        if body.op in MIRRORED:
            for op, (first, second) in ((body.op, body.args), (MIRRORED[body.op], body.args[::-1])):
                if self._reads(ir.substitute(first, {index: plus(index, 1)})) is second:
                    return _pairwise(op, first, index, plus(count, 1))
        return premise


def opened(conclusion: Node) -> Node:
    """What is to be shown of every place, said of a new variable."""
    if conclusion.op in ("and", "or"):
        return apply(conclusion.op, *map(opened, conclusion.args))
    if conclusion.op != "all":
        return conclusion
    (index,), (body, count) = ir.unbind(conclusion)
    return ir.implies(apply("and", apply("ge", index, 0), apply("lt", index, count)), opened(body))


def _pairwise(op: str, element: Node, index: Node, count: Node) -> Node:
    earlier = ir.fresh("int", "i")
    pair = apply(op, ir.substitute(element, {index: earlier}), element)
    return over("all", index, ZERO, count, over("all", earlier, ZERO, index, pair))
