"""Lift the code afresh at each point of a small domain, where it does not lift for all at once.

On constants the lifter follows nearly everything, since it really runs the built-ins.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random

from mathema import ir
from mathema.prove.obligations import MAX_SPLIT, Attempt, Obligations
from mathema.sandbox.clock import clock
from mathema.search.trials import Trials
from mathema.semantics.cases import Case, build_case, fixed_points
from mathema.semantics.lifting import LiftingContext

MAX_STEPS = 450_000  # of the lifter, at all the points together
STEPS_TO_READ = 50  # what it costs to read the claim at each, and to hold a run against it
TRIED_FIRST = 12  # points, from which the steps of all are estimated


class _Counting(LiftingContext):
    max_lifters = 1
    steps = STEPS_TO_READ

    def spend(self, steps: int) -> None:
        self.steps += steps


def _is_partial(case: Case) -> bool:
    return any(each.error is ir.Unlifted for each in case.model.failures)


def prove_by_points(trials: Trials, lemmas: Sequence[Case], effort: int) -> Attempt:
    """A proof with a case for each point. The core has tried this on a smaller domain."""
    problem, contexts = trials.problem, list[_Counting]()
    regions = problem.regions.values()
    if any(each.shape or each.kind not in ("int", "set") for each in regions):
        return Attempt()
    sizes = [len(r.members) or r.range.high - r.range.low + 1 for r in regions]
    is_lifted = trials.cases and not any(map(_is_partial, trials.cases))
    if is_lifted or not MAX_SPLIT < math.prod(sizes) <= MAX_STEPS // STEPS_TO_READ:
        return Attempt()

    def counting(box: ir.Box, lengths: Sequence[ir.Node]) -> _Counting:
        contexts.append(_Counting(box, lengths))
        return contexts[-1]

    points, cases, steps = fixed_points(problem, list(problem.regions)), [], 0
    Random(0).shuffle(points)
    for point in points:
        try:
            cases.append(build_case(problem, point, lifting=counting))
        except ir.Declined:
            return Attempt()
        steps += contexts.pop().steps
        is_too_long = steps / max(len(cases), TRIED_FIRST) * len(points) > MAX_STEPS
        if is_too_long or _is_partial(cases[-1]) or clock.is_past(trials.deadline):
            return Attempt()
    attempt = Obligations(problem, trials, lemmas, trials.deadline, effort).each_case(cases)
    if attempt.proof:
        trials.use(cases)  # from here on, real runs are held against these
    return attempt if attempt.proof else Attempt()
