"""Bound a measure over the floats in a box, by best-first branch and bound in batches.

Floats are discrete, so the two halves of a box share no point. A cut at a constant that the code
compares with therefore settles that branch on both sides.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

import numpy as np
from mathema.ir import COMPARISONS, Box, Node

from .. import budgets
from ..kernel import Array, Interval, float_above, float_below
from .floats import EXACT_INTS
from .program import Program

Batch = Mapping[Node, Interval]
Measure = Callable[[Batch], tuple[Array, int]]  # an upper bound for each box; operations spent


cost = budgets.float_batch


def thresholds(program: Program, roots: Iterable[Node]) -> dict[Node, list[float]]:
    """For each variable, the constants that it or its magnitude is compared with."""
    found: dict[Node, list[float]] = {}
    for step in program.order(roots):
        if step.kind in COMPARISONS:
            for side, other in (step.operands, step.operands[::-1]):
                signs = (1, -1) if side.op == "abs" else (1,)
                variable = side.args[0] if side.op == "abs" else side
                if variable.op == "var" and program[other].kind == "constant":
                    value = float(program[other].value.lo[0])
                    found.setdefault(variable, []).extend(sign * value for sign in signs)
    return found


def _middle(low: Array, high: Array) -> Array:
    """Halfway, or halfway in magnitude across a range that is vast or ends close to zero."""
    near, far = np.maximum(np.maximum(low, -high), 0), np.maximum(-low, high)
    outward = np.sqrt(far) * np.sqrt(np.maximum(near, 1))
    inward = np.maximum(np.sqrt(far) * np.sqrt(near), far * far)
    vast, slight = far > 1e4 * np.maximum(near, 1), (far < 1e-3) & (far > 1e3 * near)
    leap = np.where(vast, outward, inward) * np.where(high > 0, 1, -1)
    cut = np.where(vast | slight, leap, low / 2 + high / 2)
    return np.where((low < 0) & (high > 0), 0.0, cut)


class Paving:
    """`upper` bounds the measure everywhere. `lower` is its most at one point, `worst`."""

    def __init__(self, box: Box, cuts: Mapping[Node, list[float]], measure: Measure) -> None:
        self.variables, self._measure = list(box), measure
        ends = [[float_below(r.low), float_above(r.high)] for r in box.values()]
        self._boxes = np.array(ends).reshape(-1, 2).T[..., None]  # by end, variable and box
        self._depths = np.zeros((len(box), 1))
        self._bounds = np.array([np.inf])
        self._whole = np.array([each.type != "real" for each in box])[:, None]
        self._cuts = [
            (i, at)
            for i, each in enumerate(box)
            for value in cuts.get(each, [])[: budgets.MAX_THRESHOLDS]
            for at in (np.nextafter(value, -np.inf), value)
        ]
        self._settled = self.lower = -np.inf
        self.worst: dict[Node, float] = {}
        self.examined = 0

    @property
    def upper(self) -> float:
        return float(max(self._settled, self._bounds.max(initial=-np.inf)))

    @property
    def open(self) -> int:
        """How many boxes are left to cut."""
        return len(self._bounds)

    def refine(self, enough: float) -> float:
        """Cut the worst boxes, set aside those measured at most `enough`; the steps it took."""
        ranked = np.argsort(-self._bounds, kind="stable")
        worst, rest = np.split(ranked, [budgets.MOST_FLOAT_BOXES // 2])
        boxes, depths = self._boxes[..., worst], self._depths[:, worst]
        for _ in range(7 if self.variables else 0):
            boxes, depths = self._halved(boxes, depths)
            if boxes.shape[2] >= budgets.FEWEST_FLOAT_BOXES:
                break
        count = boxes.shape[2]
        points = self._centres(boxes[..., :: -(-count // budgets.FLOAT_POINTS)])
        batch = np.concatenate([boxes, np.array([points, points])], axis=2)
        values, operations = self._measure(
            {each: Interval(batch[:, i]) for i, each in enumerate(self.variables)}
        )
        values = np.broadcast_to(np.where(np.isnan(values), np.inf, values), batch.shape[2:])
        self._note(points, values[count:])
        bounds, single = values[:count], (boxes[0] == boxes[1]).all(0)
        self._note(boxes[0][:, single], bounds[single])
        keep = (bounds > enough) & ~single
        self._settled = max(self._settled, bounds[~keep].max(initial=-np.inf))
        self._boxes = np.concatenate([boxes[..., keep], self._boxes[..., rest]], axis=2)
        self._depths = np.concatenate([depths[:, keep], self._depths[:, rest]], axis=1)
        self._bounds = np.concatenate([bounds[keep], self._bounds[rest]])
        self.examined += count
        return cost(operations + 20, count)

    def _note(self, points: Array, values: Array) -> None:
        if len(values) and values.max() > self.lower:
            self.lower = float(values.max())
            self.worst = dict(zip(self.variables, points[:, values.argmax()].tolist(), strict=True))

    def _centres(self, boxes: Array) -> Array:
        low, high = boxes
        centres = _middle(low, high)
        for i, at in self._cuts:
            at = np.floor(at) if self._whole[i] else at
            centres[i] = np.where((low[i] <= at) & (at < high[i]), at, centres[i])
        centres = np.minimum(centres, np.nextafter(high, -np.inf))
        return np.maximum(np.where(self._whole, np.floor(centres), centres), low)

    def _halved(self, boxes: Array, depths: Array) -> tuple[Array, Array]:
        """Each box cut across the side that has been cut least."""
        wide = boxes[0] < boxes[1]
        side = np.arange(len(depths))[:, None] == np.where(wide, depths, np.inf).argmin(0)
        side &= wide
        cuts = self._centres(boxes)
        # Between two huge floats there are ints, so there the halves overlap.
        after = np.where(
            self._whole, cuts + (np.abs(cuts) < EXACT_INTS), np.nextafter(cuts, np.inf)
        )
        lower, upper, split = boxes.copy(), boxes.copy(), side.any(0)
        np.copyto(lower[1], cuts, where=side)
        np.copyto(upper[0], after, where=side)
        pairs = np.stack([lower, upper], axis=3).reshape(2, len(depths), -1)
        kept = np.stack([np.ones_like(split), split], axis=1).reshape(-1)
        return pairs[..., kept], np.repeat(depths + side, 2, axis=1)[:, kept]
