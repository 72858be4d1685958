"""Evaluate a graph over a batch of boxes: its values, where it is smooth, and what facts imply."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from weakref import WeakKeyDictionary

import numpy as np
from mathema.ir import COMPARISONS, ENTIRE, SMOOTH_WHERE, Node, apply, postorder

from . import budgets
from .functions import ENCLOSE, enclose_formula, square
from .kernel import ANY, MAYBE, ONE, Array, Interval, between, constant, select

Values = dict[Node, Interval]
ROUGH, LIPSCHITZ, SMOOTH = 0, 1, 2

_closed: WeakKeyDictionary[Node, Interval] = WeakKeyDictionary()


def is_opaque(node: Node) -> bool:
    """Whether intervals can say nothing of this operation."""
    if node.op == "const":
        return node.type == "str"
    return node.op not in ENCLOSE or any(arg.type == "str" for arg in node.args)


def enclose(roots: Iterable[Node], values: Values) -> int:
    """Add an enclosure of each node under `roots` to `values`; the number of operations it took.

    `values` starts with the variables. Any that is missing, and each opaque node, may be anything.
    """
    count = 0
    for node in postorder(roots, lambda n: n not in values and not is_opaque(n)):
        if node in values:
            continue
        if node.free:
            values[node] = step(node, values)
            count += budgets.BY_ARB if node.op in ("gamma", "lgamma") else 1
        elif (known := _closed.get(node)) is not None:
            values[node] = known
        else:
            values[node] = _closed[node] = step(node, values)
    return count


def step(node: Node, values: Values) -> Interval:
    """A node's enclosure from those of its operands."""
    if is_opaque(node):
        return MAYBE if node.type == "bool" else ANY
    if node.op == "const":
        return constant(node.data)
    if node.op == "mul" and node.args[0] is node.args[1]:
        result = square(values[node.args[0]])
    else:
        result = ENCLOSE[node.op](*(values[arg] for arg in node.args))
    return whole(result) if node.type == "int" else result


def whole(x: Interval) -> Interval:
    """Without the fractional parts that no integer in it needs."""
    low = np.ceil(x.lo)
    return between(low, np.maximum(np.floor(x.hi), low))


def _inside(node: Node, args: Sequence[Interval], value: Interval) -> Array:
    """Where the operation is analytic all over its operands' intervals."""
    if node.op in SMOOTH_WHERE:
        certain = (enclose_formula(each, *args).lo > 0 for each in SMOOTH_WHERE[node.op])
        return reduce(np.logical_and, certain)
    if node.op == "pow":
        exponent = node.args[1]
        if exponent.op == "const" and exponent.data.denominator == 1:
            return args[0].excludes_zero() | (exponent.data >= 0)
        return args[0].lo > 0
    return (node.op == "floor" or node.type == "bool") & (value.lo == value.hi)


def kink(node: Node) -> Node | None:
    """The condition on which a piecewise operation switches."""
    match node.op:
        case "abs":
            return apply("lt", node.args[0], 0)
        case "min" | "max":
            return apply("lt" if node.op == "min" else "gt", *reversed(node.args))
    return node.args[0] if node.op == "ite" else None


def regularity(root: Node, values: Values) -> Array:
    """For each box, whether `root` is certainly defined and SMOOTH or LIPSCHITZ all over it.

    A condition counts as smooth where it is defined and constant.
    """
    levels: dict[Node, Array] = {}
    for node in postorder([root], lambda n: bool(n.free) and not is_opaque(n)):
        if not node.free or node.op == "var":
            levels[node] = SMOOTH
            continue
        if is_opaque(node):
            levels[node] = ROUGH
            continue
        inner, args = [levels[arg] for arg in node.args], [values[arg] for arg in node.args]
        if node.op == "ite":
            branch = np.where(args[0].lo > 0, inner[1], inner[2])
            levels[node] = np.where((args[0].lo == args[0].hi) & (inner[0] > ROUGH), branch, ROUGH)
            continue
        level = reduce(np.minimum, inner)
        if (condition := kink(node)) is not None:
            enclose([condition], values)
            level = np.minimum(level, LIPSCHITZ + (values[condition].lo == values[condition].hi))
        elif node.op not in ENTIRE:
            level = level * _inside(node, args, values[node])
        levels[node] = level
    return levels[root]


def _other_factor(product: Interval, factor: Interval) -> Interval:
    return select(factor.excludes_zero() | product.excludes_zero(), product / factor, ANY)


def _up_to(x: Interval) -> Interval:
    return between(np.full_like(x.hi, -np.inf), x.hi)


def _signed(size: Interval, x: Interval) -> Interval:
    return select(x.lo > -size.lo, size, select(x.hi < size.lo, -size, size | -size))


# Given an operation's result and operands: where the operands must lie.
_INVERSES: dict[str, Callable[..., Sequence[Interval]]] = {
    "add": lambda z, x, y: (z - y, z - x),
    "sub": lambda z, x, y: (z + y, x - z),
    "mul": lambda z, x, y: (_other_factor(z, y), _other_factor(z, x)),
    "div": lambda z, x, y: (z * y, _other_factor(x, z)),
    "neg": lambda z, x: (-z,),
    "abs": lambda z, x: (_signed(z, x),),
    "sqrt": lambda z, x: (square(z),),
    "exp": lambda z, x: (ENCLOSE["log"](z),),
    "log": lambda z, x: (ENCLOSE["exp"](z),),
    "eq": lambda z, x, y: (y, x),
    **dict.fromkeys(["le", "lt"], lambda z, x, y: (_up_to(y), -_up_to(-x))),
    **dict.fromkeys(["ge", "gt"], lambda z, x, y: (-_up_to(-y), _up_to(x))),
}


def narrow(facts: Sequence[Node], values: Values) -> Array:
    """Shrink `values`, variables included, to where the facts hold; False where they cannot."""
    enclose(facts, values)
    possible: Array = np.True_
    for fact in facts:
        possible = possible & (values[fact].hi > 0)
    reached = {fact: ONE for fact in facts if fact.op in COMPARISONS}
    for node in reversed(list(postorder(reached, lambda n: not is_opaque(n)))):
        if node not in reached or not node.free or is_opaque(node):
            continue
        args = [values[arg] for arg in node.args]
        if _is_square(node):
            implied: Sequence[Interval] = [_signed(ENCLOSE["sqrt"](values[node]), args[0])]
        else:
            implied = _INVERSES[node.op](values[node], *args) if node.op in _INVERSES else ()
        for arg, limits in zip(node.args, implied, strict=False):
            met = values[arg] & limits
            possible = possible & (met.lo <= met.hi)
            if arg.free and arg.type != "bool":  # an equal condition need not be a true one
                met = whole(met) if arg.type == "int" else met
                values[arg] = reached[arg] = met.clip(values[arg].lo, values[arg].hi)
    return possible


def _is_square(node: Node) -> bool:
    if node.op == "pow":
        return node.args[1].op == "const" and bool(node.args[1].data == 2)
    return node.op == "mul" and node.args[0] is node.args[1]
