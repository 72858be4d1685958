"""Evaluate a goal about a few bounded ints at every point, exactly, in arrays of int64.

It settles what calendars do with floors and remainders, on which solvers are slow. A rational is a
numerator and a positive denominator. The attempt ends before any product could overflow.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import Node
from mathema.plugin import Goal, Proof, Session

BATCH = 1 << 14  # points at a time, so that the arrays stay in the cache
PER_STEP = 250_000  # operations on one point
MAX_EXPONENT = 8
_LARGEST = 2**62
_DEFINED = ("ceil", "trunc", "round", "round_to", "abs", "min", "max", "lshift", "rshift")
_LOGIC = {"and": np.logical_and, "or": np.logical_or, "not": np.logical_not}
_BITWISE = {"bitand": operator.and_, "bitor": operator.or_, "bitxor": operator.xor}


class _TooLarge(Exception):
    """A number may not fit in an int64."""


@dataclass
class _Ints:
    """An array or one Python int, with a bound on its size."""

    values: Any
    most: int

    def tightened(self) -> int:
        self.most = int(np.abs(self.values).max())
        return self.most


def _constant(value: int) -> _Ints:
    if abs(value) >= _LARGEST:
        raise _TooLarge
    return _Ints(value, abs(value))


def _is_fixed(number: _Ints) -> bool:
    return type(number.values) is int


def _checked(op: Callable[[Any, Any], Any], size: Any, a: _Ints, b: _Ints) -> _Ints:
    if size(a.most, b.most) >= _LARGEST and size(a.tightened(), b.tightened()) >= _LARGEST:
        raise _TooLarge
    return _Ints(op(a.values, b.values), size(a.most, b.most))


def _times(a: _Ints, b: _Ints) -> _Ints:
    for one, other in ((a, b), (b, a)):
        if _is_fixed(one) and one.values == 1:
            return other
    return _checked(operator.mul, operator.mul, a, b)


Ratio = tuple[_Ints, _Ints]
_ONE = _constant(1)


def _aligned(x: Ratio, y: Ratio) -> tuple[_Ints, _Ints, _Ints]:
    """Two numerators over one denominator."""
    for_x, for_y = y[1], x[1]
    if _is_fixed(for_x) and _is_fixed(for_y):
        shared = math.gcd(for_x.values, for_y.values)
        for_x, for_y = _constant(for_x.values // shared), _constant(for_y.values // shared)
    return _times(x[0], for_x), _times(y[0], for_y), _times(x[1], for_x)


def _not_zero(divisor: _Ints) -> Any:
    """A goal is well guarded, so what a division by zero gives never matters."""
    values = divisor.values
    return (values or 1) if _is_fixed(divisor) else np.where(values == 0, 1, values)


def _arithmetic(op: str, x: Ratio, y: Ratio) -> Any:
    if op == "mul":
        return _times(x[0], y[0]), _times(x[1], y[1])
    if op in _BITWISE:
        if not all(_is_fixed(below) and below.values == 1 for _, below in (x, y)):
            raise _TooLarge
        return _checked(_BITWISE[op], lambda a, b: 2 * max(a, b) + 1, x[0], y[0]), _ONE
    a, b, below = _aligned(x, y)
    if op in ir.COMPARISONS:
        return ir.COMPARE[op](a.values, b.values)
    if op in ("add", "sub"):
        return _checked(getattr(operator, op), operator.add, a, b), below
    divisor = _not_zero(b)
    if op == "floordiv":
        return _Ints(a.values // divisor, a.most), _ONE
    if op == "mod":
        return _Ints(a.values % divisor, max(b.most, 1)), below
    top = _Ints(a.values * (divisor // abs(divisor)), a.most)
    return top, _Ints(abs(divisor), max(b.most, 1))


def _value(node: Node, args: list[Any]) -> Any:
    op = node.op
    if op == "const":
        return (
            node.data
            if node.type == "bool"
            else tuple(map(_constant, node.data.as_integer_ratio()))
        )
    if op in _LOGIC:
        return _LOGIC[op](*args)
    if node.args[-1].type == "bool":
        return np.where(*args) if op == "ite" else ir.COMPARE[op](*args)
    if op == "ite":
        a, b, below = _aligned(*args[1:])
        return _Ints(np.where(args[0], a.values, b.values), max(a.most, b.most)), below
    top, below = args[0]
    if op == "neg":
        return _Ints(-top.values, top.most), below
    if op == "floor":
        return _Ints(top.values // below.values, top.most), _ONE
    if op in ("pow", "ipow"):
        power = _ONE, _ONE
        for _ in range(node.args[1].data):
            power = _arithmetic("mul", power, args[0])
        return power
    return _arithmetic(op, *args)


_KNOWN = {"const", "var", "ite", "neg", "floor", "add", "sub", "mul", "div", "floordiv", "mod"}
_KNOWN |= {*_LOGIC, *_BITWISE, *ir.COMPARISONS}


def _is_evaluable(root: Node) -> bool:
    def is_small_power(node: Node) -> bool:
        is_fixed = node.op in ("pow", "ipow") and node.args[1].op == "const"
        return is_fixed and node.args[1].type == "int" and 0 <= node.args[1].data <= MAX_EXPONENT

    nodes = ir.postorder([root])
    return all(
        n.type in ("int", "real", "bool") and (n.op in _KNOWN or is_small_power(n)) for n in nodes
    )


def _batches(ranges: dict[Node, range]) -> Iterator[dict[Node, Any]]:
    sizes = [len(each) for each in ranges.values()]
    for first in range(0, math.prod(sizes), BATCH):
        flat = np.arange(first, min(first + BATCH, math.prod(sizes)), dtype=np.int64)
        places = zip(ranges.items(), np.unravel_index(flat, sizes), strict=True)
        yield {variable: at.astype(np.int64) + span.start for (variable, span), at in places}


def prove(goal: Goal, session: Session) -> Proof | None:
    """Assumptions about other variables are left out, so a miss is only a lead."""
    ranges = {}
    for variable in ir.variables(goal.conclusion):
        low, high = ir.bounds(variable, goal.box)
        if variable.type != "int" or not -(2**40) < low <= high < 2**40:
            return None
        ranges[variable] = range(low, high + 1)
    count = math.prod(map(len, ranges.values()))
    if not ranges or count > session.effort * PER_STEP:
        return None
    done: dict[Node, Node] = {}
    *assumptions, conclusion = (ir.expand(each, _DEFINED, done) for each in goal.nodes)
    kept = [each for each in assumptions if each.free <= ranges.keys() and _is_evaluable(each)]
    breaks = ir.conjunction([*kept, ir.apply("not", conclusion)])
    nodes = [each for each in ir.postorder([breaks]) if each.op != "var"]
    if not _is_evaluable(breaks) or count * len(nodes) > session.effort * PER_STEP:
        return None
    for batch in _batches(ranges):
        session.spend(min(count, BATCH) * len(nodes) / PER_STEP)
        values: dict[Node, Any] = {
            variable: (_Ints(column, int(np.abs(column).max())), _ONE)
            for variable, column in batch.items()
        }
        try:
            for each in nodes:
                values[each] = _value(each, [values[arg] for arg in each.args])
        except _TooLarge:
            return None
        if np.any(values[breaks]):
            at = int(np.argmax(values[breaks]))
            session.suggest({variable.data: int(column[at]) for variable, column in batch.items()})
            return None
    claim = ir.show(goal.conclusion, 80)
    return Proof("exhaustion", f"`{claim}` is evaluated exactly at each of {count:,} points")
