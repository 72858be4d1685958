"""Integer nodes that carry their bounds, and Python's operators on them.

Bounds belong to a value and not to its node, so they may rest on a check that the value has passed.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from mathema import ir
from mathema.ir import FALSE, TRUE, Bound, Box, Endpoint, Node, apply, const


@dataclass(frozen=True, eq=False)
class Whole:
    """An integer that lies from `low` to `high`. A comparison gives a node."""

    node: Node
    low: Endpoint
    high: Endpoint

    @property
    def constant(self) -> int | None:
        """Its value, if it has only one."""
        return int(self.low) if self.low == self.high else None

    @property
    def size(self) -> Endpoint:
        """The largest that its magnitude can be."""
        return max(-self.low, self.high)

    def known_within(self, low: Endpoint, high: Endpoint) -> Whole:
        """The same number, which the caller knows to lie in this range wherever it is used."""
        low, high = max(self.low, low), min(self.high, high)
        if low > high:  # it is never used, and empty bounds would decide every comparison
            return self
        return whole(int(low)) if low == high else Whole(self.node, low, high)

    def hidden(self) -> Whole:
        """The same number, of which provers are told only its bounds."""
        return clamped(apply("int.hidden", self.node), self.low, self.high)

    def __add__(self, other: Number) -> Whole:
        if self.constant == 0:
            return whole(other)
        return self if whole(other).constant == 0 else _step("add", self, other)

    def __sub__(self, other: Number) -> Whole:
        other = whole(other)
        if other.node is self.node:
            return whole(0)
        return self if other.constant == 0 else _step("sub", self, other)

    def __mul__(self, other: Number) -> Whole:
        if self.constant == 1:
            return whole(other)
        return self if whole(other).constant == 1 else _step("mul", self, other)

    def __floordiv__(self, other: Number) -> Whole:
        if whole(other).constant == 1:
            return self
        return _step("floordiv", self, other).known_within(-self.size, self.size)

    def __mod__(self, other: Number) -> Whole:
        other = whole(other)
        return self if self.low >= 0 and self.high < other.low else _step("mod", self, other)

    def __neg__(self) -> Whole:
        return _step("neg", self)

    def __abs__(self) -> Whole:
        if self.low >= 0:
            return self
        return -self if self.high <= 0 else _step("abs", self)

    def __lt__(self, other: Number) -> Node:
        return compare("lt", self, other)

    def __le__(self, other: Number) -> Node:
        return compare("le", self, other)

    def __gt__(self, other: Number) -> Node:
        return compare("gt", self, other)

    def __ge__(self, other: Number) -> Node:
        return compare("ge", self, other)

    def equals(self, other: Number) -> Node:
        """Whether two numbers are equal."""
        return compare("eq", self, other)

    def differs(self, other: Number) -> Node:
        """Whether they are not."""
        return compare("ne", self, other)

    def between(self, low: Number, high: Number) -> Node:
        """Whether it lies in a closed range."""
        return apply("and", self >= low, self <= high)


Number = Whole | int


def whole(value: Number) -> Whole:
    """An int as a `Whole`."""
    return value if isinstance(value, Whole) else Whole(const(int(value)), int(value), int(value))


def bounded(value: Node | int, box: Box) -> Whole:
    """An int or a bool of the program's, with the bounds that its variables' ranges give it."""
    node = ir.number(value)
    low, high = ir.bounds(node, box)
    return whole(int(low)) if low == high else Whole(node, low, high)


def clamped(node: Node, low: Endpoint, high: Endpoint) -> Whole:
    """A node that lies in a range, written so that provers can see that it does."""
    if node.op == "const":
        return whole(node.data)
    result = Whole(node, -math.inf, math.inf)
    result = greatest(result, low) if low > -math.inf else result
    return least(result, high) if high < math.inf else result


def _bounds(node: Node, *operands: Whole) -> Bound:
    return ir.bounds(node, {}, {each.node: (each.low, each.high) for each in operands})


def _step(op: str, *operands: Number) -> Whole:
    wholes = [whole(each) for each in operands]
    node = apply(op, *(each.node for each in wholes))
    low, high = _bounds(node, *wholes)
    return whole(int(low)) if low == high else Whole(node, low, high)


def compare(op: str, left: Number, right: Number) -> Node:
    """A comparison, which is a constant if the bounds settle it."""
    left, right = whole(left), whole(right)
    node = apply(op, left.node, right.node)
    low, high = _bounds(node, left, right)
    return const(bool(low)) if low == high else node


def choose(condition: Node, yes: Number, no: Number) -> Whole:
    """One of two numbers."""
    yes, no = whole(yes), whole(no)
    if condition is TRUE or condition is FALSE:
        return yes if condition is TRUE else no
    node = apply("ite", condition, yes.node, no.node)
    return Whole(node, min(yes.low, no.low), max(yes.high, no.high))


def least(a: Number, b: Number) -> Whole:
    """The smaller of two numbers."""
    a, b = whole(a), whole(b)
    return a if a.high <= b.low else b if b.high <= a.low else _step("min", a, b)


def greatest(a: Number, b: Number) -> Whole:
    """The larger."""
    a, b = whole(a), whole(b)
    return b if a.high <= b.low else a if b.high <= a.low else _step("max", a, b)
