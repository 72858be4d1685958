"""Prove a condition over the reals, with room for the rounding error of each comparison.

The exact run is made to follow the float run's branches. A branch's test then only holds up to its
own error, so where the two runs might part, both ways are covered.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np
from mathema import ir
from mathema.ir import COMPARISONS, Node, Range, apply
from mathema.plugin import ALLOWANCE, FloatGoal, Goal, Proof, Session

from ..kernel import Array
from .errors import Errors
from .order import is_total
from .paving import Batch, Paving, thresholds
from .program import MEASURES, STAIRS, Program, Step, shown

_EFFORT = 300


def _margins(goal: FloatGoal, atoms: list[Step], program: Program, session: Session) -> Array:
    """For each comparison, a bound on the error of its gap; for a staircase, of its operand."""
    found: list[float] = []

    def measure(batch: Batch) -> tuple[Array, int]:
        run = Errors(program, batch, goal.premises, follows=True)
        gaps = [sum(map(run.distance, atom.operands)) for atom in atoms]
        inside = ~run.is_outside()
        found.extend(np.where(inside, gap, 0.0).max() for gap in gaps)
        return np.zeros(1), run.operations

    nodes = [atom.node for atom in atoms]
    box = {each: goal.box[each] for each in ir.variables(*nodes, *goal.premises)}
    session.spend(Paving(box, thresholds(program, nodes), measure).refine(0))
    return found


def _short(margin: float) -> Fraction:
    """A little more, in few digits."""
    return Fraction(2) ** math.frexp(max(margin * 1.001, 2.0**-200))[1] if margin else Fraction(0)


class _Relaxed:
    def __init__(self, goal: FloatGoal, program: Program, margins: Mapping[Node, Fraction]) -> None:
        self.box, self._program, self._margins = dict(goal.box), program, margins
        self._terms: dict[Node, Node] = {}

    def term(self, root: Node) -> Node:
        for step in self._program.order([root], self._terms):
            self._terms[step.node] = self._term(step, [self._terms[n] for n in step.operands])
        return self._terms[root]

    def _term(self, step: Step, args: list[Node]) -> Node:
        if not args:
            return ir.expand(step.node, ("float",))
        if step.kind in ("same", "float", "float32", "total"):
            return args[0] if len(args) == 1 else ir.Vector.of(args).reduce("sum")
        if step.kind == "hypot":
            return apply("sqrt", apply("add", *(apply("mul", each, each) for each in args)))
        op = step.node.args[0].op if step.kind == ALLOWANCE else step.kind
        if margin := self._margins.get(step.node):
            slip = ir.fresh("real", "error")
            self.box[slip] = Range(-margin, margin)
            args[0] = apply("add", args[0], slip)
        return apply(op, *args)

    def claim(self, node: Node) -> Node:
        """Something that implies a condition. At its top, the worst error is known."""
        step = self._program[node]
        if step.kind in ("and", "or"):
            return apply(step.kind, *map(self.claim, step.operands))
        op = node.args[0].op if step.kind == ALLOWANCE else step.kind
        if op not in ("lt", "le", "gt", "ge") and step.kind != ALLOWANCE:
            return self.term(node)
        if any(each.type == "bool" for each in step.operands):
            return self.term(node)
        room = (node.args[1].data if step.kind == ALLOWANCE else 0) - self._margins[node]
        room = Fraction(2) ** (math.frexp(room)[1] - 2) if room > 0 else room
        left, right = map(self.term, step.operands)
        if room < 0 and op == "eq":
            return ir.FALSE
        pairs = [(left, right)] * (op[0] != "g") + [(right, left)] * (op[0] != "l")
        below = "lt" if op in ("lt", "gt") else "le"
        return ir.conjunction(
            apply(below, a, apply("add", b, room) if room else b) for a, b in pairs
        )


def by_margins(goal: FloatGoal, program: Program, session: Session) -> Proof | None:
    condition = goal.conclusion
    steps = list(program.order([*goal.premises, condition]))
    atoms = [each for each in steps if each.kind in COMPARISONS | STAIRS | {ALLOWANCE}]
    if any(each.kind in MEASURES for each in steps):
        return None
    margins = _margins(goal, atoms, program, session)
    if not all(each < 1e300 for each in margins):
        return None
    model = _Relaxed(
        goal, program, {a.node: _short(m) for a, m in zip(atoms, margins, strict=True)}
    )
    premises, claim = list(map(model.term, goal.premises)), model.claim(condition)
    if claim is ir.FALSE or not is_total([*premises, claim], model.box, session):
        return None
    outcome = session.prove(Goal(claim, model.box).assuming(*premises), _EFFORT)
    if not isinstance(outcome, Proof):
        return None
    sketch = (
        f"`{shown(condition)}` holds by {outcome.method} even if each comparison, in a branch or "
        f"in the claim, is off by its rounding error of at most {max(margins, default=0) * 1.1:.1e}"
    )
    return Proof("error bounds", sketch)
