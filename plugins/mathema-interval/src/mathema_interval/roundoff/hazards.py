"""What must hold for a float64 run to be finite and to meet no failure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
from mathema import ir
from mathema.ir import TRUE, Declined, Node, apply
from mathema.plugin import FloatGoal

from ..kernel import LARGEST
from .floats import Floats
from .program import MEASURES, PICKS, SELECTIONS, Program, Step, shown

_FINITE = (("le", ir.const(Fraction(LARGEST))), ("ge", ir.const(Fraction(-LARGEST))))
_CANNOT_OVERFLOW = SELECTIONS | MEASURES | PICKS | {"var", "element"}


def hazards(
    goal: FloatGoal, steps: Sequence[Step], whole: Floats
) -> Iterator[tuple[Node, Declined]]:
    """Each condition, with what to say if it cannot be shown.

    Each may be shown as if nothing else went wrong: the first thing to go wrong would break one.
    """
    for failure in goal.failures:
        what = f"`{failure.span.text}`" if failure.span and failure.span.text else "the run"
        reason = f"{what} may fail in floats ({failure.note or failure.error.__name__})"
        yield apply("not", failure.condition), Declined(reason, failure.span)
    unbounded = [
        step.node
        for step in steps
        if step.is_real and step.kind not in _CANNOT_OVERFLOW
        if not np.isfinite(whole.range(step.node).ends).all()
    ]
    reached = _reached(goal, steps, whole.program) if unbounded else {}
    for node in unbounded:
        span = goal.spans.get(node)
        obstacle = Declined(f"`{span and span.text or shown(node)}` may overflow", span)
        if whole.program.reduces([node, reached[node]]):
            raise obstacle  # a guard on one element would be taken to hold of all
        for op, limit in _FINITE:
            yield ir.implies(reached[node], apply(op, node, limit)), obstacle


def _reached(goal: FloatGoal, steps: Sequence[Step], program: Program) -> dict[Node, Node]:
    """For each node, a condition that holds whenever it is evaluated."""
    ways: dict[Node, dict[Node, None]] = defaultdict(dict)
    roots = [*goal.premises, goal.conclusion]  # what a failure tests is computed, or is never run
    for when, node in [*((TRUE, root) for root in roots), *goal.computed]:
        ways[when][TRUE] = ways[node][when] = None
    reached = {}
    for step in reversed(steps):
        reached[step.node] = here = ir.disjunction(ways[step.node])
        guards = [TRUE] * len(step.operands)
        if step.kind in ("ite", "and", "or") and program.is_strict(test := step.operands[0]):
            failed = apply("not", test)
            guards[1:] = {"ite": [test, failed], "and": [test], "or": [failed]}[step.kind]
        for guard, operand in zip(guards, step.operands, strict=True):
            ways[operand][apply("and", here, guard)] = None
    return reached
