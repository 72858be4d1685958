"""Nodes as ratios, using only the laws of arithmetic. Every other operation is an atom."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property

from mathema.ir import OPS, Node, expand, postorder
from mathema.ir.polynomials import MAX_DEGREE, Intractable, Ratio, Ring
from mathema.plugin import Session

from . import budgets
from .effort import charge

_POLYNOMIAL: dict[str, Callable[..., Ratio]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
}
POWERS = ("pow", "ipow")
ARITHMETIC = frozenset([*_POLYNOMIAL, "div", "const"])
DERIVED = frozenset(["library", "float", "mod", "floordiv", "ceil", "lshift", "rshift", "isqrt"])


def eager(node: Node) -> bool:
    """Whether this is a function of numbers that are all evaluated whenever it is."""
    is_function = node.op in OPS and OPS[node.op].run is not None
    return is_function and node.type in ("int", "real")


class Terms:
    """Turns nodes into ratios. All the nodes given to one of these must be defined together."""

    defined_away = DERIVED
    atoms_per_operation = 1

    def __init__(self, roots: Iterable[Node], session: Session) -> None:
        self.session = session
        self._expanded: dict[Node, Node] = {}
        nodes = list(postorder(self._expand(root) for root in roots))
        charge(session, len(nodes) * budgets.PER_NODE_READ)
        self._size = 4 + sum(each.op not in ARITHMETIC for each in nodes)
        self.ring = Ring(self._size * self.atoms_per_operation, self._charge_writing)
        self.values: dict[Node, Ratio] = {}
        self._shapes: dict[Node, Ratio] = {}

    def _charge_writing(self, terms: int) -> None:
        charge(self.session, terms * budgets.PER_TERM_WRITTEN)

    def _expand(self, root: Node) -> Node:
        return expand(root, self.defined_away, self._expanded)

    def value(self, root: Node) -> Ratio:
        """A ratio equal to the node wherever that is defined."""
        root, values = self._expand(root), self.values
        for each in postorder([root], lambda node: node not in values and eager(node)):
            if each not in values:
                values[each] = result = self._visit(each)
                charge(self.session, budgets.arithmetic(len(result.top) + len(result.bottom)))
        return values[root]

    def difference(self, comparison: Node) -> Ratio:
        """A comparison's left side less its right."""
        return self.value(comparison.args[0]) - self.value(comparison.args[1])

    def _visit(self, node: Node) -> Ratio:
        if node.op == "const":
            return self.ring.number(node.data)
        if not eager(node):
            return self.ring.atom(self._shape(node), node)
        args = [self.values[arg] for arg in node.args]
        if node.op in _POLYNOMIAL:
            return _POLYNOMIAL[node.op](*args)
        if node.op == "div":
            return args[0] / args[1]
        exponent = args[1].constant if node.op in POWERS else None
        if exponent is not None and exponent.denominator == 1 and abs(exponent) <= MAX_DEGREE:
            return args[0] ** int(exponent)
        return self.function(node, args)

    def function(self, node: Node, args: list[Ratio]) -> Ratio:
        """The value of an operation that is not arithmetic."""
        op = "pow" if node.op in POWERS else node.op
        return self.ring.atom((op, *(arg.key for arg in args)), node)

    @cached_property
    def _formal(self) -> Ring:
        return Ring(self._size)

    def _shape(self, root: Node) -> Hashable:
        """Equal for nodes that differ only in how the polynomials inside them are written.

        The operands of a branch or a binder may be undefined, so nothing in them is cancelled.
        """
        if not root.args:
            return root
        try:
            for each in postorder([root], lambda node: node not in self._shapes):
                if each not in self._shapes:
                    charge(self.session, budgets.PER_NODE_SHAPED)
                    self._shapes[each] = self._formal_value(each)
        except Intractable:
            return root
        return "shape", self._shapes[root].key

    def _formal_value(self, node: Node) -> Ratio:
        args = [self._shapes[arg] for arg in node.args]
        if node.op == "const" and node.type in ("int", "real"):
            return self._formal.number(node.data)
        if node.op in _POLYNOMIAL:
            return _POLYNOMIAL[node.op](*args)
        key = node.op, node.data, node.type, node.binds, *(arg.key for arg in args)
        return self._formal.atom(key, node)
