"""Rewrite graphs into the few operations that the encodings know, with the same values."""

from __future__ import annotations

import math
from collections.abc import Callable, Container
from fractions import Fraction
from functools import reduce

from mathema.ir import (
    MIRRORED,
    NEGATED,
    OPS,
    Bound,
    Box,
    Endpoint,
    Node,
    Range,
    apply,
    bounds,
    conjunction,
    conjuncts,
    const,
    expand,
    fold,
    postorder,
    rebuild,
    substitute,
)
from mathema.plugin import Goal

from . import budgets

_MIRRORED = MIRRORED | {"eq": "eq"}


def narrowed(goal: Goal) -> dict[Node, Range]:
    """The box, tightened by the assumptions that compare a variable with something bounded."""
    box = dict(goal.box)
    for assumption in conjuncts(conjunction(goal.assumptions)):
        op, args = assumption.op, assumption.args
        if op == "not" and args[0].op in NEGATED:
            op, args = NEGATED[args[0].op], args[0].args
        if op in _MIRRORED:
            for relation, (subject, other) in ((op, args), (_MIRRORED[op], args[::-1])):
                if subject.op == "var" and subject.type in ("int", "real"):
                    box[subject] = _meet(box.get(subject, Range()), relation, *bounds(other, box))
    # Bounds over an empty range mean nothing; the solver will see the contradiction itself.
    if not all(_is_inhabited(each, span) for each, span in box.items()):
        box = dict(goal.box)
    return {v: Range(*bounds(v, box)) if v.type == "int" else span for v, span in box.items()}


def _meet(span: Range, relation: str, low: Endpoint, high: Endpoint) -> Range:
    bottom, top = (span.low, span.low_open), (span.high, not span.high_open)
    if relation in ("gt", "ge", "eq"):
        bottom = max(bottom, (low, relation == "gt"))
    if relation in ("lt", "le", "eq"):
        top = min(top, (high, relation != "lt"))
    return Range(bottom[0], top[0], bottom[1], not top[1])


def _is_inhabited(variable: Node, span: Range) -> bool:
    low, high = bounds(variable, {variable: span})
    return bool(low < high or (low == high and low in span))


class Lowering:
    """Replaces each operation by its definition, and what the box settles by its value."""

    def __init__(self, box: Box, keep: Container[str] = ()) -> None:
        self.box, self._keep = box, keep
        self._bounds: dict[Node, Bound] = {}
        self._done: dict[Node, Node] = {}

    def bounds(self, node: Node) -> Bound:
        """Closed bounds on a node's value."""
        return self._bounds.get(node) or bounds(node, self.box, self._bounds)

    def __call__(self, root: Node) -> Node:
        return fold(root, self._visit, self._done)

    def _visit(self, original: Node, args: list[Node]) -> Node:
        node = original if original.binds else rebuild(original, args)
        if node.type in ("bool", "int", "real") and node.op != "const":
            low, high = self._bounds[node] = self._tighter_bounds(node)
            if low == high:
                return const({"bool": bool, "int": int, "real": Fraction}[node.type](low))
        simpler = node if node.op in self._keep else self._define(node)
        if simpler is not node:
            return self(simpler)
        self._done[node] = node
        return node

    def _tighter_bounds(self, node: Node) -> Bound:
        """Bit-vectors need a finite bound on two results that `bounds` leaves open."""
        low, high = self.bounds(node)
        if node.op in ("bit_count", "floordiv") and all(arg.type == "int" for arg in node.args):
            size = max(map(abs, self.bounds(node.args[0])))
            if node.op == "bit_count" and size != math.inf:
                size = int(size).bit_length()
            return max(low, -size), min(high, size)
        return low, high

    def _define(self, node: Node) -> Node:
        op, args = node.op, node.args
        whole = all(arg.type == "int" for arg in args)
        if op in ("pow", "ipow"):
            return self._power(node)
        if op in ("bitand", "bitor", "bitxor"):
            return _bitwise(node) if whole else node
        if op == "bit_length":
            return self._bit_length(node)
        if op in ("floordiv", "mod") and whole:
            return node
        if op == "floor" and args[0].op == "div" and all(a.type == "int" for a in args[0].args):
            return apply("floordiv", *args[0].args)
        if op in OPS and OPS[op].means is not None:
            return expand(node, [op], {arg: arg for arg in args})
        return node

    def _power(self, node: Node) -> Node:
        base, exponent = node.args
        if exponent.op == "const" and (base.op != "const" or exponent.type != "int"):
            return (
                apply("pow", base, exponent) if node.op == "ipow" and exponent.data >= 0 else node
            )
        low, high = self.bounds(exponent)
        low = max(low, 0) if node.op == "ipow" else low
        most = budgets.MAX_CASES if base.op == "const" else budgets.MAX_CASES_OF_VARIABLE_BASE
        if exponent.type != "int" or math.inf in (-low, high) or not 0 <= high - low < most:
            return node
        if base.op != "const":
            return _cases(exponent, low, high, lambda k: apply("pow", base, k))
        size = max(base.data.numerator.bit_length(), base.data.denominator.bit_length())
        if base.data == 0 or size * max(-low, high) > budgets.MAX_CONSTANT_BITS:
            return node
        return _cases(exponent, low, high, lambda k: _exact_power(base.data, k))

    def _bit_length(self, node: Node) -> Node:
        low, high = self.bounds(node)
        if high > budgets.MAX_CASES:
            return node
        size, result = apply("abs", node.args[0]), const(high)
        for length in reversed(range(low, high)):
            result = apply("ite", apply("lt", size, 1 << length), length, result)
        return result


def _exact_power(base: int | Fraction, exponent: int) -> Node:
    return const(base**exponent if exponent >= 0 else Fraction(base) ** exponent)


def _cases(index: Node, low: int, high: int, value: Callable[[int], Node]) -> Node:
    result = value(high)
    for k in reversed(range(low, high)):
        result = apply("ite", apply("le", index, k), value(k), result)
    return result


def residue_table(dividend: Node, divisor: Node) -> Node | None:
    """A polynomial's remainder by a small constant, by cases on the remainders of its terms."""
    if divisor.op != "const" or divisor.data < 2 or not dividend.free:
        return None
    nodes = [n for n in postorder([dividend], _is_polynomial) if n.op != "const"]
    leaves = [n for n in nodes if not _is_polynomial(n)]
    products = (n for n in nodes if n.op in ("mul", "pow") and n not in leaves)
    is_linear = not any(n.op == "pow" or all(a.op != "const" for a in n.args) for n in products)
    if (
        is_linear
        or len(nodes) > budgets.MAX_RESIDUE_NODES
        or divisor.data ** len(leaves) > budgets.MAX_CASES
    ):
        return None

    def table(chosen: dict[Node, Node]) -> Node:
        if len(chosen) == len(leaves):
            return apply("mod", substitute(dividend, chosen), divisor)
        leaf = leaves[len(chosen)]
        residue = apply("mod", leaf, divisor)
        return _cases(residue, 0, divisor.data - 1, lambda k: table({**chosen, leaf: const(k)}))

    return table({})


def _is_polynomial(node: Node) -> bool:
    if node.op == "pow":
        exponent = node.args[1]
        is_low = exponent.op == "const" and exponent.data <= budgets.MAX_RESIDUE_POWER
        return node.type == "int" and is_low
    return node.op in ("add", "sub", "mul", "neg")


def _bitwise(node: Node) -> Node:
    """`|` and `^` in terms of `&`, and `&` with a constant as arithmetic."""
    x, y = node.args
    if node.op != "bitand":
        shared = apply("mul", 1 if node.op == "bitor" else 2, apply("bitand", x, y))
        return apply("sub", apply("add", x, y), shared)
    if x.op == "const":
        x, y = y, x
    if y.op != "const" or y.data.bit_length() > budgets.MAX_CASES:
        return node
    if y.data < 0:
        return apply("sub", x, apply("bitand", x, ~y.data))
    # A run of ones from bit a up to bit b keeps x % 2**b - x % 2**a.
    turns = y.data ^ (y.data << 1)
    lows = [apply("mod", x, 1 << bit) for bit in range(turns.bit_length()) if turns >> bit & 1]
    runs = [apply("sub", above, below) for below, above in zip(lows[::2], lows[1::2], strict=True)]
    return reduce(lambda total, run: apply("add", total, run), runs, const(0))
