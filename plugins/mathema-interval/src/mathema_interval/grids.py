"""Evaluate a goal about a few bounded ints at every point, exactly, in arrays of int64.

It settles what calendars do with floors and remainders, on which solvers are slow. A rational is a
numerator and a positive denominator. The attempt ends before any product could overflow.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import Node
from mathema.plugin import Goal, Proof, Session

BATCH = 1 << 14  # points at a time, so that the arrays stay in the cache
PER_STEP = 600_000  # operations on one point
MAX_EXPONENT = 8
MAX_TURNS = 70  # of a loop, at the point where it takes the most
_LARGEST = 2**62
_DEFINED = ("ceil", "trunc", "round", "round_to", "abs", "min", "max", "lshift", "rshift")
_LOGIC = {"and": np.logical_and, "or": np.logical_or, "not": np.logical_not}
_BITWISE = {"bitand": operator.and_, "bitor": operator.or_, "bitxor": operator.xor}


class _TooLarge(Exception):
    """A number may not fit in an int64, or the work is too long."""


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


def _chosen(condition: Any, yes: Any, no: Any) -> Any:
    if type(yes) is not tuple:
        return np.where(condition, yes, no)
    a, b, below = _aligned(yes, no)
    return _Ints(np.where(condition, a.values, b.values), max(a.most, b.most)), below


def _of_date(part: int, ordinal: _Ints) -> _Ints:
    """A year, a month or a day. An ordinal that is no date is never reached."""
    days = np.datetime64("0001-01-01") + (np.clip(ordinal.values, 1, date.max.toordinal()) - 1)
    months = days.astype("datetime64[M]")
    year, month = divmod(months.astype(np.int64), 12)
    day = (days - months).astype(np.int64)
    return _Ints((year + 1970, month + 1, day + 1)[part], date.max.year)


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
    if op == "ite":
        return _chosen(*args)
    if node.args[-1].type == "bool":
        return ir.COMPARE[op](*args)
    if op == "int.of_date":
        return _of_date(node.args[0].data, args[1][0]), _ONE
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
_KNOWN |= {"int.of_date", "loop", "get", "halts", *_LOGIC, *_BITWISE, *ir.COMPARISONS}


def _is_evaluable(root: Node) -> bool:
    def is_small_power(node: Node) -> bool:
        is_fixed = node.op in ("pow", "ipow") and node.args[1].op == "const"
        return is_fixed and node.args[1].type == "int" and 0 <= node.args[1].data <= MAX_EXPONENT

    nodes = ir.postorder([root])
    return all(
        n.type in ("int", "real", "bool", "tuple") and (n.op in _KNOWN or is_small_power(n))
        for n in nodes
    )


class _Evaluator:
    """Computes nodes on one batch of points."""

    def __init__(self, session: Session, size: int) -> None:
        self._session, self._size = session, size
        self._loops: dict[Node, tuple[list[Node], list[Node]]] = {}

    def values(self, roots: Sequence[Node], known: dict[Node, Any]) -> list[Any]:
        nodes = ir.postorder(roots, lambda each: not each.binds and each not in known)
        for each in (each for each in nodes if each not in known):
            if not self._session.spend(self._size / PER_STEP):
                raise _TooLarge
            if each.op == "loop":
                known[each] = self._ended(each, known)
            elif each.op in ("get", "halts"):
                known[each] = known[each.args[0]][each.data] if each.op == "get" else True
            else:
                known[each] = _value(each, [known[arg] for arg in each.args])
        return [known[each] for each in roots]

    def _ended(self, loop: Node, known: dict[Node, Any]) -> list[Any]:
        """A loop's state once it has ended at every point."""
        if loop not in self._loops:
            self._loops[loop] = ir.unbind(loop)
        bound, (test, *rest) = self._loops[loop]
        steps, state = rest[: len(bound)], self.values(rest[len(bound) :], known)
        for _ in range(MAX_TURNS):
            turn = known | dict(zip(bound, state, strict=True))
            (goes_on,) = self.values([test], turn)
            if not np.any(goes_on):
                return state
            pairs = zip(self.values(steps, turn), state, strict=True)
            state = [_chosen(goes_on, new, old) for new, old in pairs]
        raise _TooLarge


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
    evaluator = _Evaluator(session, min(count, BATCH))
    for batch in _batches(ranges):
        values: dict[Node, Any] = {
            variable: (_Ints(column, int(np.abs(column).max())), _ONE)
            for variable, column in batch.items()
        }
        try:
            (misses,) = evaluator.values([breaks], values)
        except _TooLarge:
            return None
        if np.any(misses):
            at = int(np.argmax(misses))
            session.suggest({variable.data: int(column[at]) for variable, column in batch.items()})
            return None
    claim = ir.show(goal.conclusion, 80)
    return Proof("exhaustion", f"`{claim}` is evaluated exactly at each of {count:,} points")
