"""Show a goal's conclusion box by box: from float ranges, or from its truth over the reals."""

from __future__ import annotations

from functools import reduce

import numpy as np
from mathema import ir
from mathema.ir import Node
from mathema.plugin import ALLOWANCE, FloatGoal, Proof, Session

from ..kernel import Array
from .adjoints import Run
from .errors import PAD
from .floats import allowed
from .paving import Batch, Paving, thresholds
from .program import MEASURES, Program, shown


def is_shown(run: Run, goal: FloatGoal) -> Array:
    """The boxes in which the conclusion holds."""
    settled = run.is_certain(goal.conclusion) | run.is_outside()
    if goal.proven is None or settled.all():
        return settled
    covered = reduce(np.logical_and, map(run.agrees, goal.premises), np.True_)
    return settled | (covered & _carries_over(run, goal.conclusion))


def _carries_over(run: Run, node: Node) -> Array:
    """Where a relation that is true over the reals is true of the floats, within its allowance."""
    step, certain = run.program[node], run.is_certain(node)
    if step.kind in ("and", "or"):
        first, second = (_carries_over(run, each) for each in step.operands)
        return certain | (first & second)
    if step.kind != ALLOWANCE:
        return certain | run.agrees(node)
    room = allowed(step, *map(run.range, step.operands))
    whole = sum(map(run.distance, step.operands)) * PAD
    relative, absolute = map(sum, zip(*map(run.error, step.operands), strict=True))
    shares = relative / np.float64(node.args[2].data) + absolute / room
    return certain | (whole <= room) | (shares < 0.99)


def proof_by_boxes(goal: FloatGoal, boxes: int, by_ranges: bool) -> Proof:
    where, claim = f"on {boxes:,} boxes" if boxes > 1 else "on the whole domain", goal.conclusion
    if ir.operations(claim) & MEASURES:
        sketch = f"Each rounding error, times its effect on the result, is bounded {where}"
        return Proof("error bounds", sketch)
    if by_ranges:
        return Proof("float intervals", f"`{shown(claim)}` follows from float ranges {where}")
    sketch = f"`{shown(claim)}` is true over the reals, and errors bounded {where} cannot break it"
    return Proof("error bounds", sketch)


class Cutting:
    """Branch and bound on one goal, which can be taken up again."""

    def __init__(self, goal: FloatGoal, program: Program, session: Session) -> None:
        self.goal, self.program, self.session = goal, program, session
        roots = [*goal.premises, goal.conclusion]
        box = {each: goal.box[each] for each in ir.variables(*roots) if each.type != "seq"}
        self.paving = Paving(box, thresholds(program, roots), self._measure)

    def _measure(self, batch: Batch) -> tuple[Array, int]:
        """0 where the conclusion is shown, and otherwise more the further that is off."""
        goal, step = self.goal, self.program[self.goal.conclusion]
        run = Run(self.program, batch, goal.premises, goal.proven)
        miss: Array = 1.0
        if step.kind in ("le", "lt", "ge", "gt"):
            left, right = map(run.range, step.operands)
            if step.kind in ("ge", "gt"):
                left, right = right, left
            miss = np.maximum(left.hi - right.lo, 5e-324)
        return np.where(is_shown(run, goal), 0.0, miss), run.operations

    def run(self, steps: float) -> Proof | None:
        """Cut once, and again while these steps last, unless a single point already fails."""
        paving = self.paving
        while paving.open and paving.lower <= 0 and steps >= 0:
            spent = paving.refine(0)
            steps = steps - spent if self.session.spend(spent) else -1
        if paving.upper > 0:
            return None
        return proof_by_boxes(self.goal, paving.examined, self.goal.proven is None)

    def suggest(self) -> None:
        """Offer the worst point as a lead."""
        if self.paving.lower > 0:
            worst = self.paving.worst.items()
            self.session.suggest({v.data: x if v.type == "real" else int(x) for v, x in worst})
