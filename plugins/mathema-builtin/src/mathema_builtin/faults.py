"""The verdict on a built-in claim that says "no run has this fault"."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mathema import ir
from mathema.claims import Point
from mathema.ir import Node
from mathema.plain_data import portable
from mathema.plugin import Disproof, Fault, Formula, Judge, Outcome, Proof
from mathema.prove.obligations import sketch_of
from mathema.registry import registry
from mathema.results import Probe, Result
from mathema.routing import combine
from mathema.verdict.gathering import ENOUGH_RUNS
from mathema.verdict.rule import proven

from .scope import CallScope

_INSPECTION = Proof("inspection", "It is read off the lifted formula, which agreed with every run.")
ENOUGH_LINES, MAX_LINES = 50_000, 400_000  # of the function's code, for one claim
MAX_SHRINKS = 120
Conditions = Sequence[tuple[Formula, Node]]


class JudgedScope(CallScope):
    """The core's side of `plugin.Scope`."""

    def never(
        self,
        name: str,
        statement: str,
        judge: Judge,
        points: Sequence[Point],
        conditions: Sequence[tuple[Formula, Node]] | None = None,
        doubts: Sequence[tuple[Formula, Node]] = (),
    ) -> Result:
        probes = weigh(self, name, judge, points, conditions, doubts)
        return Result(name, statement, probes, builtin=True)


class _Hunt:
    """Runs points past a judge until one has the fault."""

    def __init__(self, scope: CallScope, judge: Judge) -> None:
        self.scope, self.judge = scope, judge
        self.passed: set[str] = set()
        self.stopped: Outcome | None = None
        self.found: tuple[Point, Fault] | None = None
        self._start = scope.budget.meter.lines

    def _is_tired(self) -> bool:
        budget = self.scope.budget
        limit = ENOUGH_LINES if len(self.passed) >= ENOUGH_RUNS else MAX_LINES
        return budget.meter.lines - self._start > limit * budget.scale

    def through(self, points: Iterable[Point]) -> None:
        for point in points:
            if self.found or self._is_tired():
                return
            outcome = self.scope.run(point)
            finding = self.judge(outcome)
            self.stopped = self.stopped or (outcome if outcome.stopped else None)
            if isinstance(finding, Fault):
                self.found = point, finding
            elif finding:
                self.passed.add(repr(point))

    def follow(self, leads: Iterable[Point]) -> None:
        """Leads are worth running even after the ordinary points have used up the budget."""
        self._start = self.scope.budget.meter.lines
        self.through(leads)

    def shrunk(self) -> tuple[Point, Fault]:
        assert self.found
        self._start, left = self.scope.budget.meter.lines, MAX_SHRINKS

        def still_breaks(point: Point) -> bool:
            nonlocal left
            left -= 1
            if left < 0 or self._is_tired() or not self.scope.admits(point):
                return False
            finding = self.judge(self.scope.run(point))
            if isinstance(finding, Fault):
                self.found = point, finding
            return isinstance(finding, Fault)

        if self.scope.admits(self.found[0]):
            registry().service("shrink")(self.scope.problem, self.found[0], still_breaks)
        return self.found


def weigh(
    scope: CallScope,
    name: str,
    judge: Judge,
    points: Sequence[Point],
    conditions: Conditions | None,
    doubts: Conditions,
) -> tuple[Probe, ...]:
    """Run first, prove only what survives, and run the provers' leads."""
    hunt = _Hunt(scope, judge)
    hunt.through(points)
    if points and scope.budget.scale > 1:
        hunt.follow(scope.blind_spots(points[0]))
    goals = [*(conditions or ()), *doubts]
    outcomes = []
    for formula, condition in goals:
        if points and not hunt.found:
            outcomes.append(scope.settle(formula, condition))
            hunt.follow(scope.leads(formula, points[0]))
    n = len(hunt.passed)
    runs = Probe(name, "holds", "computation", n=n)
    if hunt.found:
        return (_falsified(scope, runs, *hunt.shrunk(), conditions or ()),)
    if any(isinstance(each, Disproof) for each in outcomes[: len(conditions or ())]):
        note = "false over the reals, but no float input shows it"
        return (Probe(name, "unknown", n=n, reason="unreproduced", note=note),)
    runs = _sufficient(runs, hunt, len(set(map(repr, points))))
    proofs = [each for each in outcomes if isinstance(each, Proof)]
    if runs.reason in ("timeout", "side-effect") and scope.budget.scale > 1:
        return (runs,)
    if conditions is None or len(proofs) < len(goals) or not (n and points):
        return (runs,)
    proof = combine(proofs) if proofs else _INSPECTION
    grounds, leads = scope.grounds(proof, points[0])
    hunt.follow(leads)
    if hunt.found:
        return (_falsified(scope, runs, *hunt.shrunk(), conditions),)
    line = proven(Probe(name, "holds", n=n), grounds, sketch_of(proof))
    if line is None:
        return (runs,)
    return (line, replace(runs, name=f"{name}[float]")) if proofs else (line,)


def _falsified(
    scope: CallScope, probe: Probe, point: Point, fault: Fault, conditions: Conditions
) -> Probe:
    nodes = [
        condition
        for formula, condition in conditions
        if all(point[name] == value for name, value in formula.model.fixed.items())
    ]
    exact = ir.exact_evaluator(nodes, (192,))(scope.environment(point)) if nodes else ()
    return replace(
        probe,
        verdict="falsified",
        line="mathematics" if any(each is True for each in exact) else "computation",
        counterexample=fault.text,
        witness=portable(scope.problem.presentable(point)),
        note=fault.note,
    )


def _sufficient(probe: Probe, hunt: _Hunt, offered: int) -> Probe:
    is_enough = probe.n >= ENOUGH_RUNS or 0 < probe.n == offered
    # A stated claim is about its whole domain, so a call that was stopped leaves it open.
    if is_enough and not (hunt.stopped and hunt.scope.budget.scale > 1):
        return probe
    if hunt.stopped is None:
        reason, note = "too-few-runs", "too few inputs gave evidence; a `for` clause would help"
    elif hunt.stopped.effects:
        reason = "side-effect"
        note = f"it tried to {hunt.stopped.effects[0]}; --allow-effects permits it"
    else:
        reason, note = "timeout", f"{hunt.scope.describe(hunt.stopped)}; narrow the domain"
    return replace(probe, verdict="unknown", reason=reason, note=note)
