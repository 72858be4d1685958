"""The tight bound on round-off, working backwards.

The result's error is exactly the sum of each rounding error times its adjoint: the sum over all
paths of the product of the slopes. So a shared subexpression counts once, with whatever
cancellation its uses have, and the known errors of literals keep their signs.
"""

from __future__ import annotations

import numpy as np
from mathema.ir import Node

from ..functions import ENCLOSE
from ..kernel import MINUS_ONE, ONE, ZERO, Array, Interval, between, select
from .errors import PAD, Errors, times
from .floats import TINY, largest, smallest
from .program import BASIC, MEASURES, Step
from .slopes import slopes

_FUDGE = 1 + 2.0**-30  # for adding up the terms in plain floats


def _scaled(adjoint: Interval, slope: Interval) -> Interval:
    """The product, without the widening that multiplying by 1 or -1 would add."""
    if slope is ONE:
        return adjoint
    return -adjoint if slope is MINUS_ONE else adjoint * slope


class Run(Errors):
    """Also evaluates `roundoff` and `relative_roundoff`."""

    def _range(self, step: Step, args: list[Interval]) -> Interval:
        if step.kind not in MEASURES:
            return super()._range(step, args)
        (node,) = step.operands
        bound = self.bound(node) if step.kind == "roundoff" else self._relative_bound(node)
        return between(np.zeros_like(bound), bound)

    def bound(self, root: Node) -> Array:
        """The absolute error of a node."""
        forward = self.distance(root)
        return np.fmin(forward, self._backward(root)) if forward.any() else forward

    def _relative_bound(self, root: Node) -> Array:
        inverse = 1 / smallest(self.ranges[root])
        relative, absolute = self.error(root)
        share = np.minimum(relative + times(absolute, inverse), times(self.bound(root), inverse))
        return np.where(share < 0.5, share / (1 - share) * PAD, np.inf)  # of the exact value

    def _backward(self, root: Node) -> Array:
        adjoints, unsigned, signed = {root: ONE}, np.zeros(1), ZERO
        for step in reversed(list(self.program.order([root]))):
            adjoint = adjoints.get(step.node)
            if adjoint is None or not self.distance(step.node).any():
                continue
            self.operations += 4
            if step.kind == "constant":
                signed = signed + adjoint * step.miss
                continue
            noise, each_slope = self._local(step)
            unsigned = unsigned + times(largest(adjoint), noise)
            for operand, slope in each_slope.items():
                part = _scaled(adjoint, slope)
                adjoints[operand] = adjoints[operand] + part if operand in adjoints else part
        return (unsigned + largest(signed)) * _FUDGE

    def _local(self, step: Step) -> tuple[Array, dict[Node, Interval]]:
        """A step's own error and its slopes. Where it has none, its forward bound stands in."""
        whole = self.distance(step.node)
        if not step.operands:
            return whole, {}
        found: dict[Node, Interval] = {}
        smooth = np.isfinite(whole) & (step.kind not in ("floordiv", "atan2"))
        if step.kind == "ite":
            smooth = smooth & self.agrees(step.operands[0])
        hulls = [self.hull(each) for each in step.operands]
        for operand, slope in zip(step.operands, slopes(step, hulls), strict=True):
            if operand.type != "bool" and self.distance(operand).any():
                found[operand] = found[operand] + slope if operand in found else slope
                smooth = smooth & np.isfinite(largest(slope))
        if smooth.all():
            return self._noise(step), found
        kept = {operand: select(smooth, slope, ZERO) for operand, slope in found.items()}
        return np.where(smooth, self._noise(step), whole), kept

    def _noise(self, step: Step) -> Array:
        """Errors are steps of the binade that the result is in, not shares of the result."""
        relative, absolute = self.own_error(step)
        size = largest(self.ranges[step.node])
        if step.ulps:
            return step.ulps * np.spacing(size) + TINY
        if step.kind not in BASIC or not step.is_real:
            return times(relative, size) + absolute
        args = [self.ranges[each] for each in step.operands]
        half = np.spacing(size) / 2
        if (np.frexp(size)[0] == 0.5).any():  # a result that only reaches a power of two
            unrounded = largest(ENCLOSE[step.kind](*args))
            half = np.where(unrounded <= size, np.spacing(np.nextafter(size, 0)) / 2, half)
        if step.kind in ("add", "sub"):
            half = np.minimum(half, np.minimum(*map(largest, args)))
        return np.where(relative > 0, np.maximum(half, 5e-324), 0.0) + absolute
