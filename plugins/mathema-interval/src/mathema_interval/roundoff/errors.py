"""Bound how far each value of the float64 run is from the exact one, working forwards.

A bound has a relative part, so that one box can span hundreds of binades. It holds wherever the
value is defined both ways. Bounds are worked out in plain floats and then padded.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np
from mathema.ir import COMPARISONS, Box, Node
from mathema.plugin import ALLOWANCE

from ..functions import ENCLOSE
from ..kernel import Array, Interval, between, float_above
from .floats import (
    TINY,
    TINY32,
    UNIT,
    UNIT32,
    Floats,
    has_one_sign,
    largest,
    share_of_sum,
    smallest,
    summing_error,
)
from .program import PICKS, ROUNDED, STAIRS, Program, Step
from .slopes import slopes

PAD = 1 + 2.0**-44  # far more than the rounding of one step's bound
_NONE = np.zeros(1)


class Error(NamedTuple):
    """|float - exact| <= relative * |float| + absolute. For a condition: 1 if they may differ."""

    relative: Array = _NONE
    absolute: Array = _NONE


def times(x: Array, y: Array) -> Array:
    """A product of bounds, in which zero beats infinity and underflow loses nothing."""
    return np.where((x == 0) | (y == 0), 0.0, np.maximum(x * y, TINY))


class Errors(Floats):
    """The exact run starts from the nearest input in `exact_box`, if that is given.

    With `follows`, it takes each branch and each step of a `floor` that the float run takes.
    """

    def __init__(
        self,
        program: Program,
        box: Mapping[Node, Interval],
        premises: Sequence[Node] = (),
        exact_box: Box | None = None,
        follows: bool = False,
    ) -> None:
        super().__init__(program, box, premises)
        self.exact_box, self.follows = exact_box or {}, follows
        self.errors: dict[Node, Error] = {}
        self.rounds: dict[Node, Array] = {}  # where a basic operation's result may be inexact
        self._grains: dict[Node, Array] = {}
        self._distances: dict[Node, Array] = {}
        self._hulls: dict[Node, Interval] = {}

    def error(self, root: Node) -> Error:
        if root not in self.errors:
            self.range(root)
            for step in self.program.order([root], self.errors):
                self.errors[step.node] = self._error(step)
                self.operations += 2 * bool(step.operands)
        return self.errors[root]

    def distance(self, node: Node) -> Array:
        """The bound as an absolute error alone."""
        if node not in self._distances:
            relative, absolute = self.error(node)
            self._distances[node] = (times(relative, largest(self.ranges[node])) + absolute) * PAD
        return self._distances[node]

    def agrees(self, node: Node) -> Array:
        """Where both runs certainly give the same value."""
        return self.distance(node) == 0

    def hull(self, node: Node) -> Interval:
        """A range that holds the float and the exact value."""
        if node not in self._hulls:
            (relative, absolute), value = self.error(node), self.ranges[node]
            slack = (times(relative, np.abs(value.ends)) + absolute) * PAD
            self._hulls[node] = value + between(-slack[0], slack[1]) if slack.any() else value
        return self._hulls[node]

    def _error(self, step: Step) -> Error:
        value = self.ranges[step.node]
        if step.node.type == "bool":
            return Error(absolute=np.where(self._is_stable(step), 0.0, 1.0))
        self._grains[step.node] = self._grain(step, value)
        relative, absolute = self._rounded(step, *self._inherited(step))
        size = largest(value)
        # A hull needs a relative error below 1, and nothing is known past an overflow.
        absolute = np.where(relative > 0.25, absolute + relative * size, absolute) * PAD
        known = (absolute >= 0) & (np.isfinite(size) | (not step.is_real))
        return Error(
            np.where(relative <= 0.25, relative * PAD, 0), np.where(known, absolute, np.inf)
        )

    def _is_stable(self, step: Step) -> Array:
        operands = step.operands
        if step.kind in ("var", "constant", "element") or self.follows:
            return np.True_
        agree = [self.agrees(each) for each in operands]
        if step.kind == ALLOWANCE:
            return np.False_
        if step.kind in COMPARISONS:
            either = ENCLOSE[step.kind](*map(self.hull, operands))
            return (agree[0] & agree[1]) | (either.lo == either.hi) | (operands[0] is operands[1])
        stable = reduce(np.logical_and, agree)
        if step.kind in ("and", "or"):
            for each, same in zip(operands, agree, strict=True):
                truth = self.ranges[each]
                stable = stable | (same & (truth.hi <= 0 if step.kind == "and" else truth.lo > 0))
        return stable

    def _grain(self, step: Step, value: Interval) -> Array:
        """A power of two that the value is a multiple of. It shows which results are exact."""
        own = np.spacing(np.minimum(smallest(value), 1e308))
        if step.kind == "constant" and 0 < abs(value.lo[0]) < np.inf and value.lo == value.hi:
            numerator, denominator = value.lo[0].as_integer_ratio()
            return np.array([(numerator & -numerator) / denominator])
        if not step.is_real:
            return np.ones(1)
        grains = [self._grains[each] for each in step.operands if each.type != "bool"]
        if step.kind in ("mul", "add", "sub", "float"):
            grain = grains[0] * grains[1] if step.kind == "mul" else reduce(np.minimum, grains)
            self.rounds[step.node] = ~(largest(value) < grain * 2.0**53)
            return np.maximum(np.minimum(grain, 2.0**900), own)
        if step.kind in ("neg", "abs", "min", "max", "ite", "same"):
            return reduce(np.minimum, grains)
        return own if step.kind != "constant" or value.lo != 0 else np.array([2.0**900])

    def own_error(self, step: Step) -> Error:
        """What this operation's rounding adds, on the operands of the float run."""
        kind, value = step.kind, self.ranges[step.node]
        if kind == "float32":
            may_underflow = (smallest(value) <= TINY32) & (
                largest(self.ranges[step.operands[0]]) > 0
            )
            return Error(np.array([UNIT32]), np.where(may_underflow, TINY32 * UNIT32, 0.0))
        if not step.is_real or not (kind in ROUNDED or step.ulps or kind in ("total", "sum")):
            return Error()
        args = [self.ranges[each] for each in step.operands]
        if kind == "total":
            share = 4 * (len(args) + 1) * UNIT
            alike = has_one_sign(args)
            absolute = np.where(alike, TINY if step.is_numpy else 0.0, summing_error(args))
            return Error(np.where(alike, share, 0.0), absolute)
        if kind == "sum":
            element, count = args
            part, alike = share_of_sum(count), has_one_sign([element])
            whole = times(part, times(np.maximum(count.hi, 0), largest(element))) * PAD
            return Error(np.where(alike, part, 0.0), np.where(alike, 0.0, whole) + TINY)
        underflow = np.where(smallest(value) <= TINY, TINY, 0.0)
        if step.ulps:
            return Error(np.array([4 * step.ulps * UNIT]), underflow)
        rounds = self.rounds.get(step.node, np.True_)
        if kind in ("add", "sub"):
            rounds = rounds & (largest(args[0]) > 0) & (largest(args[1]) > 0)
        if kind == "mod":
            rounds = ~has_one_sign(args)
        if kind in ("add", "sub", "float", "sqrt", "mod"):
            return Error(np.where(rounds, UNIT, 0.0))
        halves = kind == "div" and step.operands[0].type == "real"  # a huge int is no float
        factors = args if kind == "mul" else args[1:] if halves else []
        scales = any(_is_power_of_two(each) for each in factors)
        return Error(np.where(rounds & (not scales), UNIT, 0.0), np.where(rounds, underflow, 0.0))

    def _rounded(self, step: Step, relative: Array, absolute: Array) -> Error:
        """From an error relative to the unrounded result to one relative to the rounded."""
        own = self.own_error(step)
        return Error(
            relative * (1 + own.relative) + own.relative,
            absolute + own.absolute + times(relative, own.absolute),
        )

    def _inherited(self, step: Step) -> Error:
        """What the operands' errors do to the unrounded result."""
        kind, operands = step.kind, step.operands
        if not operands:
            return Error(absolute=self._input_gap(step))
        errors, args = [self.errors[n] for n in operands], [self.ranges[n] for n in operands]
        if kind == "atan2":  # the reals have no signed zero
            on_cut = (args[1].lo <= 0) & ~args[0].excludes_zero()
            return Error(absolute=np.where(on_cut, np.inf, self._through_slopes(step)))
        if kind == "floordiv" and step.is_real:
            exact = largest(self.ranges[step.node]) < 2.0**50
            return Error(absolute=np.where(exact, self._through_slopes(step), np.inf))
        if not any(each.relative.any() or each.absolute.any() for each in errors):
            return Error()
        if kind in ("neg", "abs", "float", "float32", "same"):
            return errors[0]
        if kind in ("add", "sub", "total"):
            alike = has_one_sign([args[0], -args[1]] if kind == "sub" else args)
            return self._summed(operands, alike)
        if kind == "sum":
            alike, count = has_one_sign(args[:1]) & step.is_real, np.maximum(args[1].hi, 0)
            each = np.where(alike, errors[0].absolute, self.distance(operands[0]))
            return Error(np.where(alike, errors[0].relative, 0.0), times(count, each))
        if kind in PICKS:
            same_place = reduce(np.logical_and, map(self.agrees, operands[1:]))
            return Error(errors[0].relative, np.where(same_place, errors[0].absolute, np.inf))
        if kind == "hypot":
            return self._summed(operands, np.True_)
        if kind in ("mul", "div"):
            return self._scaled(step, *errors)
        if kind == "ite":
            return self._branching(*operands)
        if kind in ("min", "max"):
            return Error(*map(np.maximum, *errors))
        if kind == "sqrt":
            (relative, absolute), root = errors[0], np.sqrt(np.maximum(args[0].lo, 0))
            return Error(
                relative, np.fmin(np.sqrt(absolute), absolute / root + TINY * (absolute > 0))
            )
        if kind == "pow" and self.program[operands[1]].kind == "constant":
            return self._raised(step)
        if kind in STAIRS:
            return Error(absolute=self._stepped(step))
        return Error(absolute=self._through_slopes(step))

    def _input_gap(self, step: Step) -> Array:
        if step.kind == "constant":
            return largest(step.miss)
        value, gap = self.ranges[step.node], _NONE
        variable = step.node.args[0] if step.kind == "element" else step.node
        exact = self.exact_box.get(variable) if step.is_real else None
        for side, end in ((value, exact.low), (-value, -exact.high)) if exact else ():
            if not isinstance(end, float) and (outside := side.lo < float_above(end)).any():
                most = float_above(end - Fraction(side.lo.min()))
                gap = np.maximum(gap, np.where(outside, most, 0.0))
        return gap

    def _summed(self, operands: Sequence[Node], alike: Array) -> Error:
        """Without cancellation, the worst relative error stands."""
        relatives, absolutes = zip(*(self.errors[each] for each in operands), strict=True)
        whole = sum(map(self.distance, operands))
        worst = reduce(np.maximum, relatives)
        return Error(np.where(alike, worst, 0.0), np.where(alike, sum(absolutes), whole))

    def _scaled(self, step: Step, first: Error, second: Error) -> Error:
        x, y = (self.ranges[each] for each in step.operands)
        size = largest(y)
        if step.kind == "div":  # as a product with the reciprocal
            size = 1 / smallest(y)
            share = (second.relative + times(second.absolute, size)) * PAD
            second = Error(np.where(share < 0.5, share / (1 - share), np.inf))
        absolute = (
            times(first.absolute, size) * (1 + second.relative)
            + times(second.absolute, largest(x)) * (1 + first.relative)
            + times(first.absolute, second.absolute)
        )
        relative = first.relative + second.relative + times(first.relative, second.relative)
        return Error(relative, absolute)

    def _raised(self, step: Step) -> Error:
        """A power keeps an error relative if its base has no other kind and its exponent none."""
        base, exponent = step.operands
        (relative, absolute), size = self.errors[base], largest(self.ranges[exponent])
        share = (relative + times(absolute, 1 / smallest(self.ranges[base]))) * PAD
        keeps = self.agrees(exponent) & (share * (size + 1) < 1e-3)
        return Error(
            np.where(keeps, times(share, size) * 1.01, 0.0),
            np.where(keeps, 0.0, self._through_slopes(step)),
        )

    def _branching(self, condition: Node, yes: Node, no: Node) -> Error:
        truth = self.ranges[condition]
        first, second = self.errors[yes], self.errors[no]
        relative, absolute = (
            np.maximum(np.where(truth.hi > 0, a, 0.0), np.where(truth.lo > 0, 0.0, b))
            for a, b in zip(first, second, strict=True)
        )
        stable = self.agrees(condition)
        if stable.all():
            return Error(relative, absolute)
        jump = largest(self.ranges[yes] - self.ranges[no])
        crossed = jump + np.maximum(self.distance(yes), self.distance(no))
        return Error(np.where(stable, relative, 0.0), np.where(stable, absolute, crossed))

    def _stepped(self, step: Step) -> Array:
        x, *digits = step.operands
        if self.follows:
            return np.where(self.agrees(digits[0]), 0.0, np.inf) if digits else _NONE
        either = ENCLOSE[step.kind](*map(self.hull, step.operands))
        height = 10.0 ** -self.ranges[digits[0]].lo * 1.001 + TINY if digits else 1.0
        most = np.where(
            self.agrees(digits[0]) if digits else True, self.distance(x) + height, np.inf
        )
        same = (either.lo == either.hi) | reduce(np.logical_and, map(self.agrees, step.operands))
        return np.where(same, 0.0, most)

    def _through_slopes(self, step: Step) -> Array:
        distances = [self.distance(each) for each in step.operands]
        if not any(each.any() for each in distances):
            return _NONE
        self.operations += 3
        each_slope = slopes(step, [self.hull(each) for each in step.operands])
        return sum(times(largest(s), d) for s, d in zip(each_slope, distances, strict=True))


def _is_power_of_two(x: Interval) -> bool:
    return bool(x.ends.shape[1] == 1 and x.lo == x.hi and abs(np.frexp(x.lo)[0]) == 0.5)
