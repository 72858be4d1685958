"""Best-first branch and bound, a batch of boxes at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from mathema.ir import Node

from . import budgets
from .enclosures import LIPSCHITZ, ROUGH, SMOOTH, Values, enclose, narrow, regularity
from .kernel import ANY, LARGEST, Array, Interval, select
from .taylor import Expansion

Relation = Literal["ge", "gt", "ne"]  # of the gap to zero
Status = Literal["open", "proven", "broken", "stuck"]


def holds(relation: Relation, gap: Interval) -> Array:
    if relation == "ne":
        return gap.excludes_zero()
    return gap.lo > 0 if relation == "gt" else gap.lo >= 0


def fails(relation: Relation, gap: Interval) -> Array:
    if relation == "ne":
        return (gap.lo == 0) & (gap.hi == 0)
    return gap.hi <= 0 if relation == "gt" else gap.hi < 0


def middle(low: Array, high: Array) -> Array:
    """Where to cut: halfway, or halfway in magnitude across a vast range."""
    near, far = np.maximum(low, -LARGEST), np.minimum(high, LARGEST)
    nearest = np.maximum(np.maximum(near, -far), 1.0)
    vast = far - near > 1e4 * nearest
    leap = np.minimum(8 * nearest**1.5, np.sqrt(nearest) * np.sqrt(far - near))
    outward = np.where(low >= 0, leap, np.where(high <= 0, -leap, 0.0))
    return np.minimum(np.maximum(np.where(vast, outward, near / 2 + far / 2), near), far)


class BranchAndBound:
    """Show that `gap` stands in `relation` to zero wherever `facts` hold in a box.

    The boxes still open are the columns of `_boxes`, by end and variable. `lead` is the point most
    likely to break the claim.
    """

    def __init__(
        self,
        gap: Node,
        relation: Relation,
        facts: Sequence[Node],
        box: Values,
        spend: Callable[[float], bool],
    ) -> None:
        self.gap, self.relation, self.facts, self._spend = gap, relation, facts, spend
        self.variables = list(box)
        self.expansion = Expansion(gap, self.variables)
        self.status: Status = "open"
        self.lead: dict[Node, float] = {}
        self.examined, self.order, self._rounds = 0, 0, 0
        self._whole = np.array([[each.type != "real"] for each in box])
        self._boxes = np.stack([each.ends for each in box.values()], axis=1)
        self._span = np.maximum(self._extent(self._boxes), 1e-300)
        self._urges = self._extent(self._boxes) / self._span  # how much each side needs cutting
        self._bounds = np.zeros(1)
        self.lost = False  # a box was set aside, so only a violation can still be found

    def run(self, steps: float) -> Status:
        """Go on for about this many steps, or until a box breaks the claim or defies cutting."""
        self.status = "open"
        while self.status == "open" and steps > 0 and len(self._bounds):
            spent = self._round()
            steps = steps - spent if self._spend(spent) else 0
        if self.status == "open" and not len(self._bounds):
            self.status = "stuck" if self.lost else "proven"
        return self.status

    def _extent(self, boxes: Array) -> Array:
        low, high = np.arcsinh(np.minimum(np.maximum(boxes, -1e6), 1e6))
        size = np.abs(boxes).max(0)
        beyond = np.where(
            size > 1e6, np.minimum((boxes[1] - boxes[0]) / np.minimum(size, LARGEST), 1), 0
        )
        return high - low + beyond

    def _round(self) -> float:
        ranked = np.argsort(self._bounds, kind="stable")
        worst, rest = ranked[: budgets.MOST_BOXES // 2], ranked[budgets.MOST_BOXES // 2 :]
        spent = budgets.ROUND
        self._rounds += 1
        order = self.expansion.order
        is_crowded = order > 0 and len(ranked) > budgets.FEWEST_BOXES * order**2
        if self._rounds == 2 or is_crowded:
            spent += budgets.PER_DERIVATIVE_NODE * self.expansion.raise_order()
        boxes = self._cut(self._boxes[..., worst], self._urges[:, worst])
        self.examined += boxes.shape[2]
        kept, urges, bounds, operations = self._examine(boxes)
        self._boxes = np.concatenate([kept, self._boxes[..., rest]], axis=2)
        self._urges = np.concatenate([urges, self._urges[:, rest]], axis=1)
        self._bounds = np.concatenate([bounds, self._bounds[rest]])
        return spent + budgets.batch(operations + 10, boxes.shape[2])

    def _centres(self, boxes: Array) -> Array:
        centres = middle(boxes[0], boxes[1])
        return np.where(self._whole, np.floor(centres), centres)

    def _cut(self, boxes: Array, urges: Array) -> Array:
        """Halve each box across its neediest side, and again until there are enough."""
        for _ in range(7):
            side = np.arange(len(urges))[:, None] == urges.argmax(0)
            cuts = self._centres(boxes)
            lower, upper = boxes.copy(), boxes.copy()
            np.copyto(lower[1], cuts, where=side)
            np.copyto(upper[0], cuts + (self._whole & (np.abs(cuts) < 2.0**52)), where=side)
            split = (side & (boxes[0] < boxes[1])).any(0)
            boxes = np.concatenate([lower, upper[..., split]], axis=2)
            urges = np.where(side, urges / 2, urges)
            urges = np.concatenate([urges, urges[:, split]], axis=1) * (boxes[0] < boxes[1])
            if boxes.shape[2] >= budgets.FEWEST_BOXES:
                break
        return boxes

    def _values(self, boxes: Array) -> Values:
        return {each: Interval(boxes[:, i]) for i, each in enumerate(self.variables)}

    def _contract(self, boxes: Array) -> tuple[Array, int]:
        """Drop what the facts rule out, and the boxes where they imply the claim."""
        values = self._values(boxes)
        possible = narrow(self.facts, values)
        operations = 3 * len(values) + enclose([self.gap], values)
        boxes = np.stack([values[each].ends for each in self.variables], axis=1)
        keep = possible & ~holds(self.relation, values[self.gap])
        return boxes[..., np.broadcast_to(keep, boxes.shape[2:])], operations

    def _examine(self, boxes: Array) -> tuple[Array, Array, Array, int]:
        """The boxes that stay open, with their urges and bounds, and the operations it took."""
        boxes, operations = self._contract(boxes) if self.facts else (boxes, 0)
        nothing = boxes[..., :0], boxes[0, :, :0], boxes[0, 0, :0]
        if not boxes.shape[2]:
            return *nothing, operations
        values = self._values(boxes)
        operations += enclose([self.gap, *self.facts], values)
        gap = values[self.gap] & Interval(np.broadcast_to(ANY.ends, boxes[:, 0].shape))
        if holds(self.relation, gap).all():
            return *nothing, operations
        centres = self._centres(boxes)
        at_centre = self._values(np.array([centres, centres]))
        operations += enclose([self.gap, *self.facts], at_centre)
        extent = self._extent(boxes)
        urges = extent / self._span
        stuck = self._stuck(boxes, extent, at_centre)
        if self.expansion.order:
            before = len(values)
            gap, count = self._tighten(gap, values, at_centre)
            boxes, urges = self._follow_slopes(boxes, urges, values)
            operations += max(count, len(values) - before) + before // 2 + 4 * len(urges)
        keep = ~holds(self.relation, gap)
        self._take_lead(keep, stuck, centres, at_centre)
        keep &= ~stuck
        bounds = -np.minimum(-gap.lo, gap.hi) if self.relation == "ne" else gap.lo
        return boxes[..., keep], urges[:, keep], bounds[keep], operations

    def _met(self, at_centre: Values) -> Array:
        met = np.ones(len(at_centre[self.variables[0]].lo), bool)
        for fact in self.facts:
            met &= at_centre[fact].lo > 0
        return met

    def _stuck(self, boxes: Array, extent: Array, at_centre: Values) -> Array:
        """The boxes that more cutting cannot settle."""
        size = np.abs(boxes)
        tiny = (extent <= 1e-18 * self._span) | (boxes[1] - boxes[0] <= 1e-14 * size.min(0))
        tiny = np.where(self._whole & (size.max(0) < 2.0**52), boxes[0] == boxes[1], tiny)
        far = np.isinf(size).any(0) & (np.maximum(boxes[0], -boxes[1]) > budgets.FAR)
        return (
            tiny.all(0)
            | far.any(0)
            | (self._met(at_centre) & ~holds(self.relation, at_centre[self.gap]))
        )

    def _take_lead(self, keep: Array, stuck: Array, centres: Array, at_centre: Values) -> None:
        if not keep.any():
            return
        gap, met = at_centre[self.gap], self._met(at_centre)
        broken = keep & met & fails(self.relation, gap)
        if (keep & stuck).any():
            self.lost = True
            self.status = "broken" if broken.any() else "stuck"
        among = next(mask for mask in (broken, keep & stuck, keep & met, keep) if mask.any())
        margin = abs(gap).hi if self.relation == "ne" else gap.hi
        best = np.where(among, np.minimum(margin, LARGEST), np.inf).argmin()
        self.lead = dict(zip(self.variables, centres[:, best].tolist(), strict=True))

    def _tighten(self, gap: Interval, values: Values, at_centre: Values) -> tuple[Interval, int]:
        expansion = self.expansion
        operations = enclose([expansion.function], values)
        self._level = regularity(expansion.function, values)
        self.order = expansion.order
        for order in sorted({1, expansion.order}):
            form, count = expansion.form(order, values, at_centre)
            gap = select(self._level >= (LIPSCHITZ if order == 1 else SMOOTH), gap & form, gap)
            operations += count
        return gap, operations

    def _follow_slopes(self, boxes: Array, urges: Array, values: Values) -> tuple[Array, Array]:
        """Reduce boxes to the face where the gap is least; urge cuts where it varies most."""
        regular = np.broadcast_to(self._level > ROUGH, boxes.shape[2:])
        sure = {
            fact: (values[fact].lo > 0) & (regularity(fact, values) > ROUGH) for fact in self.facts
        }
        boxes, smears, unsure = boxes.copy(), np.zeros_like(urges), np.zeros_like(urges)
        for i, each in enumerate(self.variables):
            free = regular.copy()
            for fact in (fact for fact in self.facts if each in fact.free):
                free &= sure[fact]
            unsure[i] = ~free
            if (partial := self.expansion.partials.get((each,))) is None:
                continue
            enclose([partial], values)
            slope, (low, high) = values[partial], boxes[:, i]
            if self.relation != "ne":
                np.copyto(high, low, where=free & (slope.lo >= 0) & np.isfinite(low))
                np.copyto(low, high, where=free & (slope.hi <= 0) & np.isfinite(high))
            smears[i] = np.where(high > low, abs(slope).hi * (high - low), 0.0)
        urges = urges * (boxes[0] < boxes[1])
        urges = urges / np.maximum(urges.max(0), 1e-300)
        smears = smears / smears.max(0)
        usable = regular & np.isfinite(smears).all(0)
        return boxes, np.where(usable, smears + urges * (unsure + 0.01), urges)
