"""Split a bound on round-off at a test that may go one way in floats and the other over the reals.

Where the runs agree, the error is that of one branch. Where they part, the test's sides are within
their errors of each other. The error is then at most the gap between the branches' floats, plus the
round-off of the branch that the exact run takes; and if the branches meet there, the gap is small.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np
from mathema import ir
from mathema.ir import FALSE, TRUE, Node, apply
from mathema.plugin import FloatGoal

from .adjoints import Run
from .floats import TINY, largest
from .program import MEASURES

_ORDERS = ("lt", "le", "gt", "ge")
_PAD = 1 + 2.0**-40  # for the roundings of a few sums of bounds


def measured(conclusion: Node) -> Node | None:
    """The one `roundoff` that a conclusion bounds from above by a number."""
    if conclusion.op not in _ORDERS:
        return None
    less, more = conclusion.args if conclusion.op in ("lt", "le") else conclusion.args[::-1]
    while less.op == "add":  # a gap that an earlier split has added
        less = less.args[1] if MEASURES.isdisjoint(ir.operations(less.args[0])) else conclusion
    return less if less.op == "roundoff" and more.op == "const" else None


def unstable_tests(error: Node, run: Run) -> list[Node]:
    """The comparisons on which the two runs may differ, innermost first."""
    steps = run.program.order(error.args)
    return [s.node for s in steps if s.kind in _ORDERS and not run.agrees(s.node).all()]


def cases(goal: FloatGoal, test: Node, whole: Callable[[FloatGoal], Run]) -> list[FloatGoal] | None:
    """Goals that together imply this one, none of which has the test in its measure."""
    error, run = measured(goal.conclusion), whole(goal)
    # A test on one element of a vector would be taken to hold of all.
    if error is None or run.program.reduces(goal.nodes) or not _has_value(test, run):
        return None
    close = _closeness(test, run)
    if close is None:
        return None
    sides = {truth: ir.substitute(error.args[0], {test: truth}) for truth in (TRUE, FALSE)}
    found = []
    for truth, other, fact in ((TRUE, FALSE, test), (FALSE, TRUE, apply("not", test))):
        taken = replace(goal, premises=(*goal.premises, fact), proven=None)
        parted = replace(taken, premises=(*taken.premises, *close))
        if not _has_value(sides[other], whole(parted)):
            return None
        gap = apply("mul", apply("abs", apply("sub", sides[truth], sides[other])), _PAD)
        crossed = apply("add", gap, apply("roundoff", sides[other]))
        for case, bound in ((taken, apply("roundoff", sides[truth])), (parted, crossed)):
            found.append(replace(case, conclusion=ir.substitute(goal.conclusion, {error: bound})))
    return found


def _has_value(root: Node, run: Run) -> bool:
    """Whether every operation is defined in floats, though the run might not have come to it."""
    program = run.program
    needs = [ir.defined(step.node) for step in program.order([root]) if step.operands]
    is_plain = all(step.node.op != "library" for step in program.order([root]))
    return is_plain and all((run.is_certain(each) | run.is_outside()).all() for each in needs)


def _closeness(test: Node, run: Run) -> tuple[Node, Node] | None:
    """What holds of a test's sides in floats wherever the two runs differ on it."""
    left, right = test.args if test.args[0].free else test.args[::-1]
    if left.type != "real":
        return None
    reach = (run.distance(left) + run.distance(right))[0] * _PAD + TINY
    subject, centre = apply("sub", left, right), 0.0
    limit = run.range(right)
    if not right.free and limit.lo[0] == limit.hi[0]:
        # Near the limit, a relative error is a share of the limit and not of the whole range.
        subject, centre = left, limit.lo[0]
        relative, absolute = run.error(left)
        own = relative * (largest(limit) + reach) + absolute
        reach = min(reach, (own + run.distance(right))[0] * _PAD + TINY)
    low, high = np.nextafter([centre - reach, centre + reach], [-np.inf, np.inf])
    if not np.isfinite([low, high]).all():
        return None
    return apply("ge", subject, ir.const(Fraction(low))), apply(
        "le", subject, ir.const(Fraction(high))
    )
