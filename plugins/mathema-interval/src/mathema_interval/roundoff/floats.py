"""The range of each value of the float64 run, over a batch of boxes.

Rounding is monotone, so a basic operation's range is its float result at the corners, with nothing
to spare. Ranges hold where the premises do and the operation is defined. They read an overflow as
a value beyond the largest float; that there is none is proven on its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

import numpy as np
from mathema.ir import COMPARISONS, MIRRORED, NEGATED, Node, apply, const
from mathema.plugin import ALLOWANCE

from ..functions import ENCLOSE
from ..kernel import ANY, LARGEST, ONE, ZERO, Array, Interval, between, select
from .accuracy import ufunc_range
from .program import PICKS, REDUCTIONS, Program, Step

UNIT = 2.0**-53  # the largest relative error of one rounding
TINY = 2.0**-1022  # covers any underflow, in the run or in a bound
UNIT32, TINY32 = 2.0**-24, 2.0**-126  # the same for float32
EXACT_INTS = 2.0**53
_ON_ITSELF = {"sub": ZERO, "div": ONE, "eq": ONE, "le": ONE, "ge": ONE}
_ON_ITSELF |= dict.fromkeys(["ne", "lt", "gt"], ZERO)


def largest(x: Interval) -> Array:
    return np.maximum(-x.lo, x.hi)


def smallest(x: Interval) -> Array:
    return np.maximum(np.maximum(x.lo, -x.hi), 0.0)


def _corners(values: Array) -> Interval:
    values = values.reshape(4, -1)
    return between(np.fmin.reduce(values), np.fmax.reduce(values))


def _product(x: Interval, y: Interval) -> Interval:
    corners = x.ends[:, None] * y.ends[None]
    return _corners(np.where(np.isnan(corners), 0.0, corners))  # zero times any finite number


def _quotient(x: Interval, y: Interval) -> Interval:
    corners, apart = _corners(x.ends[:, None] / y.ends[None]), y.excludes_zero()
    return corners if apart.all() else select(apart, corners, x / y)


def _hypot(x: Interval, y: Interval) -> Interval:
    x, y = abs(x), abs(y)
    low, high = np.hypot(x.ends, y.ends)
    low = np.maximum(np.minimum(low, LARGEST) * (1 - 2.0**-46) - TINY, np.maximum(x.lo, y.lo))
    return between(low, high * (1 + 2.0**-46) + TINY)


def summing_error(terms: Sequence[Interval]) -> Array:
    """How far any way of adding up floats, compensated or not, may be from their exact sum."""
    return 2 * (len(terms) + 1) * UNIT * (sum(map(largest, terms)) * 1.001) + TINY


def _total(*terms: Interval) -> Interval:
    total, slack = reduce(Interval.__add__, terms), summing_error(terms)
    wide = total + between(-slack, slack)
    share = between(*(1 + side * 4 * (len(terms) + 1) * UNIT for side in (-1, 1)))
    return select(has_one_sign(terms) & np.isfinite(slack), total * share, wide)


def _fused(total: Interval) -> Interval:
    """A product that is fused into a sum may underflow another way, but keeps its sign."""
    low = np.where(total.lo >= 0, np.maximum(total.lo - TINY, 0.0), total.lo - TINY)
    high = np.where(total.hi <= 0, np.minimum(total.hi + TINY, 0.0), total.hi + TINY)
    return between(low, high)


def share_of_sum(count: Interval) -> Array:
    """The error of a sum in any order, with fused products, over the sum of its terms' sizes."""
    share = (np.maximum(count.hi, 0) + 2) * UNIT
    return np.where(share < 1e-3, share * 1.01, np.inf)


def _reduced(step: Step, element: Interval, count: Interval, *_: Interval) -> Interval:
    if step.kind in PICKS:
        return element
    if step.kind == "all":
        return between(*np.broadcast_arrays(element.lo, np.where(count.lo >= 1, element.hi, 1.0)))
    if step.kind == "any":
        return between(*np.broadcast_arrays(np.where(count.lo >= 1, element.lo, 0.0), element.hi))
    total = Interval(np.maximum(count.ends, 0.0)) * element
    if not step.is_real:
        return total
    slack = largest(total) * share_of_sum(count) * 1.001
    wide = total + between(-slack, slack)
    share = np.minimum(share_of_sum(count), 1.0)
    tight = total * between(1 - share, 1 + share)
    total = select(has_one_sign([element]) & np.isfinite(slack), tight, wide)
    low = np.where(element.lo >= 0, np.maximum(total.lo, 0.0), total.lo)
    return _fused(between(low, np.where(element.hi <= 0, np.minimum(total.hi, 0.0), total.hi)))


def has_one_sign(terms: Sequence[Interval]) -> Array:
    hull = reduce(Interval.__or__, terms)
    return (hull.lo >= 0) | (hull.hi <= 0)


def _floor_divide(x: Interval, y: Interval) -> Interval:
    """Python's `//` on floats is the exact floor while that is well short of 53 bits."""
    exact = ENCLOSE["floordiv"](x, y)
    rough = (x / y) * between(0.5, 2.0) + between(-2.0, 2.0)
    return select(largest(exact) < 2.0**50, exact, rough)


def _angle(y: Interval, x: Interval) -> Interval:
    """On the cut, the sign of a zero picks the side."""
    on_cut = (x.lo <= 0) & ~y.excludes_zero()
    return select(on_cut, between(-np.pi, np.pi), ENCLOSE["atan2"](y, x))


_FLOATS = {
    "add": lambda x, y: Interval(x.ends + y.ends),
    "sub": lambda x, y: Interval(x.ends - y.ends[::-1]),
    "mul": _product,
    "div": _quotient,
    "sqrt": lambda x: Interval(np.sqrt(np.maximum(x.ends, 0.0))),
    "float": lambda x: x,
    "float32": lambda x: Interval(x.ends.astype(np.float32).astype(np.float64)),
    "floordiv": _floor_divide,
    "atan2": _angle,
    "hypot": _hypot,
    "total": _total,
}


def comparisons(facts: Sequence[Node]) -> Iterator[tuple[Node, str, Node]]:
    """Each fact that is a comparison, read from both sides."""
    for fact in facts:
        atom = fact.args[0] if fact.op == "not" else fact
        if atom.op in COMPARISONS:
            op, (left, right) = atom.op if atom is fact else NEGATED[atom.op], atom.args
            yield from ((left, op, right), (right, MIRRORED.get(op, op), left))


def allowed(step: Step, left: Interval, right: Interval) -> Array:
    """The least that a claim's comparison may miss by."""
    absolute, relative = (float(each.data) for each in step.node.args[1:])
    return np.maximum(absolute, 0.999 * relative * np.maximum(smallest(left), smallest(right)))


class Floats:
    """Evaluates nodes on demand. `box` holds a batch of ranges for each variable."""

    def __init__(
        self, program: Program, box: Mapping[Node, Interval], premises: Sequence[Node] = ()
    ) -> None:
        self.program, self.box, self.premises = program, box, premises
        self.ranges: dict[Node, Interval] = {}
        self.operations = 0
        self._feasible: Array = np.True_
        self._limits: dict[Node, list[tuple[str, Node]]] = {}
        for node, op, other in comparisons(premises):
            if node.free and program[other].kind in ("var", "constant"):
                self._limits.setdefault(node, []).append((op, other))
            if node.free and other.free and "bool" not in (node.type, other.type):
                # A difference never underflows, so it has the sign that the comparison says.
                self._limits.setdefault(apply("sub", node, other), []).append((op, const(0)))

    def range(self, root: Node) -> Interval:
        if root not in self.ranges:
            for step in self.program.order([root], self.ranges):
                ends = self._range(step, [self.ranges[each] for each in step.operands]).ends
                if step.operands and not np.isfinite(ends).all():
                    low, high = np.where(np.isnan(ends), ANY.ends, ends)
                    ends = np.array([np.minimum(low, LARGEST), np.maximum(high, -LARGEST)])
                self.ranges[step.node] = self._narrowed(step.node, Interval(ends))
                self.operations += bool(step.operands)
        return self.ranges[root]

    def is_certain(self, condition: Node) -> Array:
        return self.range(condition).lo > 0

    def is_outside(self) -> Array:
        """The boxes in which no input meets the premises."""
        refuted = [self.range(each).hi <= 0 for each in self.premises]
        return reduce(np.logical_or, refuted, ~self._feasible)

    def _range(self, step: Step, args: list[Interval]) -> Interval:
        kind, operands = step.kind, step.operands
        if not operands:
            return self.box.get(step.node, ANY) if kind == "var" else step.value
        if kind == "same":
            return args[0]
        if kind == "index":
            return between(np.zeros_like(args[0].hi), np.maximum(args[0].hi - 1, 0))
        if kind in REDUCTIONS:
            return _reduced(step, *args)
        if len(operands) == 2 and operands[0] is operands[1]:
            if kind in _ON_ITSELF:
                return _ON_ITSELF[kind]
            args = [abs(args[0])] * 2 if kind == "mul" else args
        if kind == ALLOWANCE:
            return self._nearly(step, *args)
        if kind == "div" and self._limits and (size := apply("abs", operands[1])) in self._limits:
            most = _quotient(abs(args[0]), self.range(size))  # a guard keeps the divisor off zero
            return _quotient(*args).clip(-most.hi, most.hi)
        if step.is_real and kind in _FLOATS:
            result: Interval = _FLOATS[kind](*args)  # type: ignore[operator]
            return _fused(result) if kind == "total" and step.is_numpy else result
        # The ends of an enclosure are floats, so it holds the rounded result as well as the exact.
        result = ENCLOSE[kind](*args)
        if step.is_numpy:
            return ufunc_range(kind, result)
        if step.node.type != "int":
            return result
        low = np.ceil(result.lo)
        return between(low, np.maximum(np.floor(result.hi), low))

    def _nearly(self, step: Step, left: Interval, right: Interval) -> Interval:
        gap, op = left - right, step.node.args[0].op
        miss = gap.hi if op == "le" else -gap.lo if op == "ge" else largest(gap)
        near = (miss <= allowed(step, left, right)) | (step.operands[0] is step.operands[1])
        return between(near, np.ones_like(near))

    def _narrowed(self, node: Node, value: Interval) -> Interval:
        for op, other in self._limits.get(node, ()):
            limit = self.box.get(other, self.program[other].value)
            low, high = limit.ends
            if op in ("lt", "gt", "ne"):  # no float or int lies between two small floats
                small = largest(limit) < EXACT_INTS
                low = np.where(small, np.nextafter(low, np.inf), low)
                high = np.where(small, np.nextafter(high, -np.inf), high)
            if op == "ne":
                point = limit.lo == limit.hi
                low = np.where(point & (value.lo == limit.lo), low, -np.inf)
                high = np.where(point & (value.hi == limit.hi), high, np.inf)
            low = value.lo if op in ("lt", "le") else np.maximum(value.lo, low)
            high = value.hi if op in ("gt", "ge") else np.minimum(value.hi, high)
            self._feasible = self._feasible & (low <= high)
            value = select(low <= high, between(*np.broadcast_arrays(low, high)), value)
        return value
