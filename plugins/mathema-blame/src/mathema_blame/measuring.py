"""A function's absolute round-off over a domain: the proven bound, and the worst error found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from mathema.errors import ClaimError
from mathema.ir import Declined, Unlifted
from mathema.plain_data import assignments
from mathema.registry import registry
from mathema.search.runs import Run, explain
from mathema.search.trials import Trials
from mathema.semantics.cases import Case, build_case, fixed_points
from mathema.semantics.domains import is_empty
from mathema.semantics.problem import Problem
from mathema.sources.claim import Claim

DRAWS, SECONDS = 1000, 6.0
_MEASURE = "roundoff(f()) <= 0"


@dataclass
class Roundoff:
    """`note` says why there is no bound, unless a run that gave no number, `failure`, does."""

    domain: str = ""
    bound: float | None = None
    worst: float | None = None
    at: str = ""
    n: int = 0
    note: str = ""
    failure: str = ""


class _Maximising(Trials):
    """A search that no error ends."""

    worst: Run | None = None
    failed: Run | None = None

    def _weigh(self, run: Run) -> bool:
        if run.truth is None:
            if run.status == "broke":
                self.failed = self.failed or run
            return False
        self.worst = min(self.worst or run, run, key=lambda each: each.margin)
        return True


def measure(function: Any, clauses: str) -> Roundoff | None:
    """None unless the function is lifted and returns one float."""
    try:
        problem = Problem(function, Claim(f"{clauses}{', ' * bool(clauses)}{_MEASURE}"))
        if problem.unserved or any(map(is_empty, problem.regions.values())):
            return None
        cases = [build_case(problem, fixed) for fixed in fixed_points(problem)]
    except (ClaimError, Declined):
        return None
    if all(value.type != "real" for case in cases for value in case.roundoffs.values()):
        return None
    trials = _Maximising(problem, cases, 0)
    trials.sample(registry().providers("samplers"), DRAWS, SECONDS)
    found = Roundoff(clauses, n=trials.n)
    if trials.worst and trials.worst.truth and trials.worst.truth.deciding:
        found.worst, found.at = trials.worst.truth.deciding[1], assignments(trials.worst.point)
    if trials.failed:
        found.failure = explain(trials.failed)
    elif trials.disagreement or not trials.compared:
        found.note = trials.disagreement or "no run could confirm the lifted formula"
    else:
        found.bound, found.note = _bound(cases, found.worst or 0.0)
    return found


def _bound(cases: list[Case], worst: float) -> tuple[float | None, str]:
    if not registry().providers("error_bounds"):
        return None, "the `interval` extra may give one"
    bounds = []
    for case in cases:
        if any(failure.error is Unlifted for failure in case.model.failures):
            return None, "part of the code is not understood"
        if any(len(call.lifted.returns) > 1 for call in case.calls):
            return None, "the function returns values of several shapes"
        for value in case.roundoffs.values():
            bound = registry().service("error_bound")(value, case.model.box)
            if bound is None:
                return None, "no prover bounded the rounding errors"
            bounds.append(bound)
    if max(bounds) < worst:
        return None, "a run exceeded the bound that was found: a fault in mathema; please report"
    return max(bounds), ""
