"""Tactics that follow a variable from where the gap is known, along a slope of known sign."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from mathema.ir import (
    Node,
    differentiate,
    fresh,
    show,
    substitute,
    variables,
)
from mathema.plugin import Proof

from . import budgets
from .anchors import zeros
from .attempts import ProofAttempt, SignTask
from .lines import TaskAlongLine
from .regions import is_finite
from .smoothness import is_elementary


def _directions(attempt: ProofAttempt, task: SignTask) -> Iterator[tuple[SignTask, Node, Node]]:
    """Each variable that calculus applies to, with the gap's slope. An integer is made real."""
    for variable in variables(task.gap) if task.relation != "ne" else ():
        if not attempt.spend(budgets.DIRECTION) or not is_elementary(task.gap, variable):
            continue
        relaxed, real = task, variable
        if variable.type == "int":
            real = fresh(hint=show(variable))
            region = task.region.forgetting(variable).over(real, task.region[variable])
            gap = substitute(task.gap, {variable: real})
            relaxed = SignTask(gap, task.relation, region.about(gap))
        yield relaxed, real, attempt.tidy(differentiate(relaxed.gap, real))


def from_zeros(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Move away from a point or a curve on which the claim is tight."""
    starts = [
        (TaskAlongLine(attempt, *each), anchor)
        for each in _directions(attempt, task)
        for anchor in zeros(attempt, *each)
    ]
    # Taylor's theorem is cheap, but asks the most; a cut leaves the most still to do.
    ways = [(True, False), (False, False), (True, True), (False, True)]
    ends = [end for known in task.region.box.values() for end in (known.low, known.high)]
    if len(task.gap.free) == 1 and all(map(is_finite, ends)):
        ways.insert(1, ways.pop(2))  # bisection will make short work of what is cut off
    for taylor, cut in ways:
        for line, anchor in starts:
            work = partial(line.around, anchor, taylor, cut)
            if proof := attempt.limited(attempt.left * 0.8, work):
                return proof
    return None


def from_point(attempt: ProofAttempt, task: SignTask, variable: Node, anchor: Node) -> Proof | None:
    """Move a real variable away from a given anchor."""
    if task.relation == "ne" or not is_elementary(task.gap, variable):
        return None
    line = TaskAlongLine(attempt, task, variable, attempt.tidy(differentiate(task.gap, variable)))
    return line.around(anchor, taylor=False, cut=False)


def from_plain_slopes(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Drop a variable in which the gap is evidently monotone."""
    for each in _directions(attempt, task) if len(task.gap.free) > 1 else ():
        if each[0].region.sign(each[2]) and (proof := TaskAlongLine(attempt, *each).from_ends()):
            return proof
    return None


def from_limits(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Find that the gap is least in the limit at an open end, at zero or at infinity."""
    return _first(attempt, task, TaskAlongLine.from_limits)


def from_limits_in_many(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """The same, tried early where there are too many variables for anything else to be likely."""
    return from_limits(attempt, task) if len(task.gap.free) > 3 else None


def from_edges(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Find that the gap is least on an edge of the region, or of a part cut off from it."""
    return _first(attempt, task, TaskAlongLine.from_ends) or _first(
        attempt, task, TaskAlongLine.off_an_end
    )


def _first(
    attempt: ProofAttempt, task: SignTask, way: Callable[[TaskAlongLine], Proof | None]
) -> Proof | None:
    for each in _directions(attempt, task):
        if proof := attempt.limited(
            attempt.left * 0.7, partial(way, TaskAlongLine(attempt, *each))
        ):
            return proof
    return None
