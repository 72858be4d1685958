"""The tactic for a claim in several variables that is tight at one point."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import reduce

from mathema.ir import Node, Range, apply, differentiate, show, substitute, variables
from mathema.plugin import Proof

from . import budgets
from .anchors import resting_point
from .attempts import ProofAttempt, SignTask, show_all
from .regions import BoxRegion, meet, ray, signed
from .smoothness import is_elementary, is_linear, is_smooth


def by_convexity(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """A gap that is convex around a point where it and its slopes vanish is not negative there."""
    free = variables(task.gap)
    if task.relation != "ge" or len(free) not in (2, 3):
        return None
    if not all(each.type == "real" and is_elementary(task.gap, each) for each in free):
        return None
    slopes = [attempt.tidy(differentiate(task.gap, each)) for each in free]
    point = resting_point(attempt, task, slopes)
    if point is None:
        return None
    if not all(attempt.vanishes(substitute(t, point), task.region) for t in (task.gap, *slopes)):
        return None
    hessian = [[attempt.tidy(differentiate(slope, each)) for each in free] for slope in slopes]
    minors = [_determinant([row[:n] for row in hessian[:n]]) for n in range(1, len(free) + 1)]
    for radius in (Fraction(0), Fraction(1, 4), Fraction(1, 32)):
        near, far = _neighbourhood(attempt, task, point, radius)
        tasks = [SignTask(m, "ge" if m is minors[-1] else "gt", near) for m in minors]
        if not all(map(attempt.may_hold, tasks)):
            continue
        if not all(is_smooth(attempt, t, near, v) for t in (task.gap, *slopes) for v in free):
            continue
        if all(attempt.show(each, attempt.left / 3) for each in tasks):
            where = ", ".join(f"{show(each)} = {show(at)}" for each, at in point.items())
            extent = ", ".join(map(near.describe, free))
            sketch = f"The margin of {task.text} and its slopes vanish at `{where}`, "
            sketch += f"and it is convex for {extent}"
            steps = show_all(attempt, [task.within(region) for region in far])
            return None if steps is None else Proof("convexity", sketch, steps)
    return None


def _neighbourhood(
    attempt: ProofAttempt, task: SignTask, point: dict[Node, Node], radius: Fraction
) -> tuple[BoxRegion, list[BoxRegion]]:
    """A convex set that holds the point, and boxes that cover the rest of the task's region.

    A radius of zero stands for the whole region.
    """
    inner, far = task.region, []
    for each, at in point.items() if radius else ():
        span = inner.span(at)
        centre = Fraction(round(span.low * 1024), 1024)
        for side in (-1, 1):
            cut = centre + side * radius
            far.append(inner.over(each, meet(inner[each], ray(cut, side, True))))
            inner = inner.over(each, meet(inner[each], ray(cut, -side, False)))
    near = replace(inner, facts=())
    for each, at in point.items():
        span, known = near.span(at), near[each]
        if span.low not in known or span.high not in known:
            near = near.over(each, Range(min(known.low, span.low), max(known.high, span.high)))
    for fact in inner.facts:
        if fact.op in ("ge", "gt") and fact.free <= point.keys():
            inside = SignTask(substitute(fact.args[0], point), "gt", near)
            if is_linear(fact.args[0], fact.free) and attempt.show(inside, budgets.SIDE_STEPS):
                near = near.assuming(fact)
    return near, far


def _determinant(rows: list[list[Node]]) -> Node:
    if len(rows) == 1:
        return rows[0][0]
    terms = [
        signed((-1) ** i, apply("mul", entry, _determinant([r[:i] + r[i + 1 :] for r in rows[1:]])))
        for i, entry in enumerate(rows[0])
    ]
    return reduce(lambda a, b: apply("add", a, b), terms)
