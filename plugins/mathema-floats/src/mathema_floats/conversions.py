"""Say in the graph where Python turns an int into a float, which rounds if the int is huge."""

from __future__ import annotations

import math
import sys
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, apply

EXACT_INTS = 2**53  # every int up to this is a float too
NEVER = -1
SELECTIONS = frozenset(["ite", "min", "max", "neg", "abs"])  # these keep an int as it is
_OF_ELEMENTS = ("sum", "least", "greatest", "kth")  # floats, if their elements are
_SCALAR = "numpy.float64"  # marks a number's class, and not how it was computed
_ON_INTS: dict[str, Any] = {  # a bound on the result if every operand is an int
    **dict.fromkeys(["add", "sub"], lambda x, y: x + y),
    **dict.fromkeys(["mod", "floordiv"], max),
    "mul": lambda x, y: x * y if x and y else 0,
    "pow": lambda x, y: max(x, 1) ** y if x <= EXACT_INTS and y <= 64 else math.inf,
    "round_to": lambda x, digits: 2 * x,
    "div": lambda x, y: NEVER,
}


class Conversions:
    """A "real" node may hold an int, as `max(x, 0)` does. This tracks how large it can then be."""

    def __init__(self, integers: ir.Box) -> None:
        self._integers = integers
        self._sizes: dict[Node, Any] = {}
        self._bounds: dict[Node, Any] = {}
        self._explicit: dict[Node, Node] = {}

    def as_int(self, root: Node) -> Any:
        """A bound on a node's magnitude while it holds an int; `NEVER` if it is always a float."""
        return ir.fold(root, self._size, self._sizes)

    def magnitude(self, root: Node) -> Any:
        """A bound on an int node, however large."""
        self.as_int(root)
        return max(map(abs, ir.bounds(root, self._integers, self._bounds)))

    def _size(self, each: Node, sizes: list[Any]) -> Any:
        if each.op == "str.len":
            self._bounds[each] = 0, sys.maxsize
        if each.type == "int":
            size = max(map(abs, ir.bounds(each, self._integers, self._bounds)))
            return size if size <= EXACT_INTS else math.inf
        if each.type != "real":
            return NEVER
        self._bounds[each] = -math.inf, math.inf  # bounds over the reals may not hold in floats
        if each.op in _OF_ELEMENTS and self.as_int(ir.unbind(each)[1][0]) == NEVER:
            return NEVER
        if each.binds or each.op == "get":
            return math.inf
        if each.op in SELECTIONS or each.op == "library":
            return max(sizes[:1] if each.op == "library" else sizes)
        return _ON_INTS[each.op](*sizes) if each.op in _ON_INTS and min(sizes) >= 0 else NEVER

    def explicit(self, root: Node) -> Node:
        """The same run, with a `float` wherever an operand's conversion may round."""
        return ir.rewrite(root, self._convert, self._explicit)

    def _convert(self, each: Node) -> Node:
        if each.op == "library" and each.type == "int":
            return each.args[0]  # whole numbers come out the same whichever way they are computed
        if each.op == "library" and each.data == _SCALAR:
            return each.args[0]
        keeps = each.op in SELECTIONS or each.op in ("get", "item", "roundoff", "relative_roundoff")
        if each.type != "real" or keeps or each.binds or not each.args:
            return each
        sizes = [self.as_int(arg) for arg in each.args]
        if each.op == "float":
            # Around a sum it stays, to tell `fsum([a + b, c])` from `fsum([a, b, c])`.
            return each.args[0] if sizes == [NEVER] and each.args[0].op != "add" else each
        if each.op == "div" and all(arg.type == "int" for arg in each.args):
            return each  # the exact quotient is rounded once
        if each.op in _ON_INTS and min(sizes) >= 0 and max(*sizes, self.as_int(each)) > EXACT_INTS:
            if each.height:
                raise Declined("rounding errors are not bounded over a loop of any length")
            raise Declined(f"`{ir.show(each, 60)}` may be worked out in ints or in floats")
        first = each.op == "library"  # its definition is no operand
        operands = [
            apply("float", arg) if size > EXACT_INTS and position >= first else arg
            for position, (arg, size) in enumerate(zip(each.args, sizes, strict=True))
        ]
        return ir.rebuild(each, operands)
