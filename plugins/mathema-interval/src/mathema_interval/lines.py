"""A task along one variable: its value at an anchor or in a limit, and its slope from there."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from mathema.ir import (
    Endpoint,
    Node,
    Range,
    apply,
    differentiate,
    literal,
    nearest_float,
    show,
    substitute,
)
from mathema.plugin import Proof

from . import budgets
from .anchors import boundaries
from .attempts import ProofAttempt, SignTask
from .limits import limit
from .regions import BoxRegion, is_finite, meet, minus, ray, shown, signed
from .search import Relation
from .smoothness import is_defined, is_linear, is_smooth
from .taylor import size


class TaskAlongLine:
    """A task seen along one variable. `side` is the direction in which the gap should grow."""

    def __init__(self, attempt: ProofAttempt, task: SignTask, variable: Node, slope: Node) -> None:
        self.attempt, self.task, self.variable, self.slope = attempt, task, variable, slope
        self.range = task.region[variable]
        self.slopes = [slope]  # the derivatives found so far

    def _on(self, part: Range) -> TaskAlongLine:
        region = self.task.region.over(self.variable, meet(self.range, part))
        line = TaskAlongLine(self.attempt, self.task.within(region), self.variable, self.slope)
        line.slopes = self.slopes
        return line

    def _end(self, side: int) -> Endpoint:
        """The end of the range from which `side` leads into it."""
        return self.range.low if side > 0 else self.range.high

    def _beyond(self, anchor: Node, side: int, relation: Relation) -> bool:
        """Whether the whole region lies on one side of the anchor."""
        task = SignTask(signed(side, minus(self.variable, anchor)), relation, self.task.region)
        return self.attempt.show(task, budgets.SIDE_STEPS) is not None

    def around(self, anchor: Node, taylor: bool, cut: bool) -> Proof | None:
        """Show the task on each side of an anchor; with `cut`, by this means only near it."""
        if (cut and anchor.free) or not is_defined(self.attempt, anchor, self.task.region):
            return None
        order = self._order_at(anchor) if taylor else 1
        if taylor and order == 1:
            return None
        sides = next(([s] for s in (1, -1) if self._beyond(anchor, s, "ge")), [1, -1])
        if not cut and not all(
            self.attempt.may_hold(self._rising(anchor, s, order)) for s in sides
        ):
            return None
        steps = []
        for side in sides:
            if (
                proof := (self._near_and_far if cut else self._away_from)(anchor, side, order)
            ) is None:
                return None
            steps.append(proof)
        return Proof("monotonicity", "", tuple(steps))

    def _derivative(self, order: int) -> Node:
        while len(self.slopes) < order:
            self.slopes.append(self.attempt.tidy(differentiate(self.slopes[-1], self.variable)))
        return self.slopes[order - 1]

    def _order_at(self, anchor: Node) -> int:
        """An order below which every derivative vanishes at the anchor."""
        for order in range(1, budgets.MAX_VANISHING_ORDER):
            slope = self._derivative(order)
            at_anchor = substitute(slope, {self.variable: anchor})
            if size(slope) > budgets.MAX_SLOPE_NODES or not self.attempt.vanishes(
                at_anchor, self.task.region
            ):
                break
        return order

    def _near_and_far(self, anchor: Node, side: int, order: int) -> Proof | None:
        """Follow the slope only near the anchor, and leave the rest to the other tactics."""
        start = float(self.task.region.enclosure(anchor).lo[0])
        room = min(abs(nearest_float(self._end(-side)) - start), 4 * max(abs(start), 1))
        if not 1e-300 < room < math.inf:
            return None
        for part in (4, 32, 1024):
            step = Fraction(2) ** math.floor(math.log2(room / part))
            cut = (round(Fraction(start) / step) + side) * step
            if near := self._on(ray(cut, -side, False))._away_from(anchor, side, order):
                far = self.attempt.show(self._on(ray(cut, side, False)).task)
                return far and Proof("monotonicity", "", (near, far))
        return None

    def _paths(self, anchor: Node, side: int, relation: Relation) -> BoxRegion:
        """The paths from the anchor to the region's points on one side, which may leave it."""
        region, span = self.task.region, self.task.region.span(anchor)
        start = ray(span.low, 1, span.low_open) if side > 0 else ray(span.high, -1, span.high_open)
        paths = region.forgetting(self.variable).over(
            self.variable, meet(start, self._far_limit(side))
        )
        beyond = apply(relation, signed(side, minus(self.variable, anchor)), 0)
        return paths.assuming(*self._lasting_facts(anchor), beyond)

    def _rising(self, anchor: Node, side: int, order: int) -> SignTask:
        slope = signed(side**order, self._derivative(order))
        return SignTask(slope, "ge", self._paths(anchor, side, "gt"))

    def _away_from(self, anchor: Node, side: int, order: int = 1) -> Proof | None:
        """Show the task at an anchor and on one side of it, from a derivative's sign.

        The anchor is defined, and the derivatives of lower orders vanish there.
        """
        attempt, task, variable = self.attempt, self.task, self.variable
        rising, closed = self._rising(anchor, side, order), self._paths(anchor, side, "ge")
        if not attempt.may_hold(rising) or not is_defined(attempt, task.gap, closed, variable):
            return None
        if not is_smooth(attempt, task.gap, closed if order > 1 else rising.region, variable):
            return None
        value = attempt.tidy(substitute(task.gap, {variable: anchor}))
        base = attempt.show(SignTask(value, task.relation, task.region), attempt.left * 0.7)
        if base is None and task.relation == "gt" and self._beyond(anchor, side, "gt"):
            base = attempt.show(SignTask(value, "ge", task.region), attempt.left / 2)
            rising = replace(rising, relation="gt")
        if base is None or (slope := attempt.show(rising)) is None:
            return None
        origin = f"at `{show(variable)} = {show(anchor, 50)}`"
        if order == 1:
            return self._proof(origin, side, base, rising, slope)
        sketch = (
            f"{task.text} holds {origin}, and {'above' if side > 0 else 'below'} that by Taylor's "
            f"theorem: derivatives below order {order} vanish, and the next gives {rising.text}"
        )
        return Proof("Taylor's theorem", sketch, (base, slope))

    def _far_limit(self, side: int) -> Range:
        is_open = self.range.high_open if side > 0 else self.range.low_open
        return ray(self._end(-side), -side, is_open)

    def _lasting_facts(self, anchor: Node) -> Iterator[Node]:
        """The facts that hold all along a path: they are linear, and hold at both its ends."""
        variable, region = self.variable, self.task.region
        for fact in region.facts:
            if fact.op not in ("ge", "gt") or variable not in fact.free:
                continue
            gap = fact.args[0]
            if not is_linear(gap, {variable}):
                continue
            at_anchor = self.attempt.tidy(substitute(gap, {variable: anchor}))
            if self.attempt.show(
                SignTask(at_anchor, "gt" if fact.op == "gt" else "ge", region), 10
            ):
                yield fact

    def _proof(self, origin: str, side: int, base: Proof, rising: SignTask, slope: Proof) -> Proof:
        way = f"as `{show(self.variable)}` {'rises' if side > 0 else 'falls'}"
        sketch = f"{self.task.text} holds {origin}, and {way} since the slope gives {rising.text}"
        return Proof("monotonicity", sketch, (base, slope))

    def from_ends(self) -> Proof | None:
        anchors = list(boundaries(self.attempt, self.task, self.variable))
        for side in (1, -1):
            if is_finite(end := self._end(side)):
                anchors.append(literal(Fraction(end)))
        for anchor in anchors:
            side = next((s for s in (1, -1) if self._beyond(anchor, s, "ge")), 0)
            if not side or not self._may_rise(side):
                continue
            defined = is_defined(self.attempt, anchor, self.task.region)
            if defined and (proof := self._away_from(anchor, side)):
                return proof
        return None

    def _may_rise(self, side: int) -> bool:
        """A glance at the slope, before anything is spent on the value at the edge."""
        return self.attempt.may_hold(SignTask(signed(side, self.slope), "ge", self.task.region))

    def from_limits(self) -> Proof | None:
        for side in (1, -1):
            end = self._end(side)
            starts = [end] if is_finite(end) and end not in self.range else []
            starts += [0] if side * end > 0 else []
            for start in (*starts, -side * math.inf):
                if proof := self._from_limit(start, side):
                    return proof
        return None

    def _from_limit(self, start: Endpoint, side: int) -> Proof | None:
        """Show the task from the gap's limit at `start`, which is not inside the range."""
        attempt, task, variable = self.attempt, self.task, self.variable
        value = limit(attempt, task, variable, start, side)
        if value is None or not self._may_rise(side):
            return None
        reach = meet(ray(start, side, True), self._far_limit(side))
        paths = task.region.forgetting(variable).over(variable, reach)
        base = attempt.show(SignTask(attempt.tidy(value), "ge", task.region), attempt.left / 2)
        if base is None or not is_smooth(attempt, task.gap, paths, variable):
            return None
        rising = SignTask(signed(side, self.slope), task.relation, paths)
        slope = attempt.show(rising)
        origin = f"in the limit as `{show(variable)}` tends to {shown(start)}"
        return slope and self._proof(origin, side, base, rising, slope)

    def off_an_end(self) -> Proof | None:
        """Cut off an open or infinite end that defies bisection, and follow the slope there."""
        if not self.attempt.is_stuck(self.task):
            return None
        for side in (1, -1):
            end, other = self._end(side), self._end(-side)
            if is_finite(end) and end in self.range:
                continue
            if is_finite(end):
                room = min(Fraction(1), abs(other - end))
                cuts = [end + side * room / part for part in (8, 1024)]
            else:
                far = max(1, math.ceil(abs(other))) if is_finite(other) else 1
                cuts = [Fraction(-side * far * times) for times in (4, 64)]
            for cut in cuts:
                tip = self._on(ray(cut, -side, False))
                if self.attempt.show(tip.task, 1):
                    break  # this end is not the trouble
                if proof := tip.from_ends() or tip.from_limits():
                    rest = self.attempt.show(self._on(ray(cut, side, False)).task)
                    return rest and Proof("monotonicity", "", (proof, rest))
        return None
