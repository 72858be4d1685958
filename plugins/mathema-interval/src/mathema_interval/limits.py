"""One-sided limits by leading terms. It gives up where those cancel."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from mathema.ir import (
    ENTIRE,
    PI,
    Endpoint,
    Node,
    Range,
    apply,
    const,
    expand,
    fold,
    fresh,
    operations,
    rewrite,
    substitute,
)
from mathema.ir.polynomials import Intractable

from .attempts import ProofAttempt, SignTask
from .regions import ZERO, BoxRegion, is_finite, minus, negative, signed

_Order = tuple[Fraction | int, Fraction | int]
_BOUNDED: _Order = (0, 0)
_HALF_PI, _ONE = apply("div", PI, 2), const(1)
_AT_INFINITY = {  # towards -oo and +oo
    "atan": (negative(_HALF_PI), _HALF_PI),
    "tanh": (const(-1), _ONE),
    "erf": (const(-1), _ONE),
}
_BY_DEFINITION = frozenset(["expm1", "log1p", "log2", "log10", "erfc", "tan", "asinh", "atanh"])


class _Leading(NamedTuple):
    """(scale + o(1)) * t^order[0] * log(t)^order[1] as t grows. The scale may be zero."""

    scale: Node
    order: _Order = _BOUNDED


def limit(
    attempt: ProofAttempt, task: SignTask, variable: Node, start: Endpoint, side: int
) -> Node | None:
    """The gap's finite limit as a variable tends to `start`: from above if `side` is positive."""
    growing = fresh()
    region = task.region.over(growing, Range(3))
    if is_finite(start):
        paths = [minus(const(start), apply("div", -side, growing))]
    else:
        paths = [signed(-side, growing)]
        if "exp" in operations(task.gap):
            paths.append(signed(-side, apply("log", growing)))
    for path in paths:
        moved = expand(substitute(task.gap, {variable: path}), _BY_DEFINITION)
        value = _limit(moved, growing, region)
        if value is None and len(task.gap.free) < 3:  # cancel the leading terms by algebra first
            moved = _without_growing_logs(attempt.normal(moved, region), growing, region)
            value = _limit(attempt.normal(moved), growing, region)
        if value is not None:
            return value
    return None


def _leading(term: Node, growing: Node, region: BoxRegion) -> _Leading:
    def visit(node: Node, args: list[_Leading]) -> _Leading:
        if growing not in node.free:
            return _Leading(node)
        return _Leading(_ONE, (1, 0)) if node is growing else _step(node, args, region)

    return fold(term, visit)


def _limit(term: Node, growing: Node, region: BoxRegion) -> Node | None:
    try:
        return _value(_leading(term, growing, region))
    except Intractable:
        return None


def _without_growing_logs(term: Node, growing: Node, region: BoxRegion) -> Node:
    """With log(t + 1) as log(t) + log((t + 1) / t), and so on."""

    def rule(node: Node) -> Node:
        if node.op != "log" or node.args[0] is growing:
            return node
        times = const(_leading(node.args[0], growing, region).order[0])
        rest = apply("div", node.args[0], apply("pow", growing, times))
        return apply("add", apply("mul", times, apply("log", growing)), apply("log", rest))

    try:
        return rewrite(term, rule)
    except Intractable:
        return term


def _value(x: _Leading) -> Node:
    if x.order > _BOUNDED:
        raise Intractable
    return x.scale if x.order == _BOUNDED else ZERO


def _side(x: _Leading, region: BoxRegion) -> int:
    sign = region.sign(x.scale)
    if abs(sign) < 2:
        raise Intractable
    return sign // 2


def _power(x: _Leading, times: Fraction | int, region: BoxRegion) -> _Leading:
    if times.denominator != 1 and _side(x, region) < 0:
        raise Intractable
    if times < 0:
        _side(x, region)
    return _Leading(apply("pow", x.scale, const(times)), (x.order[0] * times, x.order[1] * times))


def _step(node: Node, args: list[_Leading], region: BoxRegion) -> _Leading:
    x, y = args[0], args[-1]
    match node.op:
        case "neg":
            return _Leading(negative(x.scale), x.order)
        case "add" | "sub":
            y = _Leading(signed(1 if node.op == "add" else -1, y.scale), y.order)
            if x.order == y.order:
                return _Leading(apply("add", x.scale, y.scale), x.order)
            return x if x.order > y.order else y
        case "mul" | "div":
            y = y if node.op == "mul" else _power(y, -1, region)
            order = x.order[0] + y.order[0], x.order[1] + y.order[1]
            return _Leading(apply("mul", x.scale, y.scale), order)
        case "sqrt":
            return _power(x, Fraction(1, 2), region)
        case "pow" if node.args[1].op == "const":
            return _power(x, node.args[1].data, region)
        case "log" if _side(x, region) > 0 and x.order[0]:
            return _Leading(const(x.order[0]), (0, 1))
        case "log" if _side(x, region) > 0 and x.order == _BOUNDED:
            return _Leading(apply("log", x.scale))
        case "exp" if x.order > _BOUNDED and _side(x, region) < 0:
            return _Leading(ZERO, (-64, 0) if x.order > (0, 1) else _BOUNDED)
        case op if op in _AT_INFINITY and x.order > _BOUNDED:
            return _Leading(_AT_INFINITY[op][_side(x, region) > 0])
        case op if op in ENTIRE:
            return _Leading(apply(op, _value(x)))
    raise Intractable
