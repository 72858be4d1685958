"""Hand a function to the plugins that answer built-in claims."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

from mathema.claims import Point, Term
from mathema.errors import ClaimError, MathemaError, did_you_mean
from mathema.plain_data import portable
from mathema.registry import registry
from mathema.results import WEAKEST_FIRST, Probe, Result
from mathema.sandbox.calling import Interrupted
from mathema.sandbox.clock import clock
from mathema.search.overruns import NeverReturns
from mathema.search.runs import Run, Runner, explain
from mathema.search.trials import Trials
from mathema.semantics.cases import Case
from mathema.semantics.parameters import parameters
from mathema.semantics.problem import Problem
from mathema.semantics.resolver import dotted
from mathema.settings import Settings
from mathema.sources.builtin_names import requests
from mathema.sources.claim import Claim, parse
from mathema.verdict.check import Check
from mathema.verdict.gathering import ENOUGH_RUNS

from .faults import JudgedScope
from .scope import Budget

MAX_GLANCES = 10  # that go on to a search and a proof, for one function
STATED_SCALE = 10  # how much more is spent on a claim that somebody stated


class _Glance(Check):
    draws, effort, shrinks = (60, 200, 300), 150, False
    liftable = True

    def _lift(self) -> list[Case]:
        return super()._lift() if self.liftable else []


class Examination:
    """The core's side of `plugin.Subject`."""

    def __init__(self, function: Any, claim: Claim | None, settings: Settings) -> None:
        self.function, self.settings = function, settings
        self.parameters = parameters(function) or {}
        self.random = Random(settings.seed)
        self.asked: dict[str, list[str]] = {}
        self.declared: set[str] = set()
        self._claim, self._clauses, self._glances = claim or Claim(""), "", 0
        self._budget = Budget(time.monotonic() + settings.timeout)
        if claim:
            self._read(claim)

    def _read(self, claim: Claim) -> None:
        statement = claim.statement
        for name, terms in requests(claim).items():
            self.asked[name] = [self._parameter(term, statement.source) for term in terms]
        self.declared = {each.name for each in (*statement.domains, *statement.lets)}
        start = min(term.at for term in parse(statement.text).relation.walk())
        self._clauses = statement.text[:start].rstrip("(")
        self._budget.scale = self._budget.meter.scale = STATED_SCALE
        if [*self.asked] == ["terminates"]:  # which makes its own runs, as an ordinary claim does
            self._budget.meter.scale = 1
        self._budget.may_prove = claim.route != "probe"

    def restrict(self, clauses: str) -> None:
        """Put these clauses before all that is asked from here on."""
        self._clauses = f"{clauses}, "
        self.declared = {each.name for each in parse(f"{clauses}, f() == 0").domains}
        self._glances, self._budget.liftable = 0, True

    def _parameter(self, term: Term, source: str) -> str:
        name = dotted(term)
        if name.partition(".")[0] not in self.parameters:
            cause = f"`{name}` is not a parameter" if name else "expected a parameter's name"
            raise ClaimError(cause + did_you_mean(name, self.parameters), source, term.at)
        return name

    def _with(self, name: str, text: str) -> Claim:
        return replace(self._claim, name=name, text=self._clauses + text)

    def scope(self, clauses: Sequence[str], call: str) -> JudgedScope:
        problem = Problem(self.function, self._with("", ", ".join([*clauses, f"raises({call})"])))
        if unserved := problem.why_unserved():
            raise ClaimError(unserved[1])
        return JudgedScope(problem, self._budget)

    def check(self, name: str, text: str, points: Sequence[Point] | None = None) -> Result:
        claim = self._with(name, text)
        if points is None:
            result = Check(self.function, claim, self.settings).run(observe_policy=False)
            return replace(result, builtin=True)
        check = _Glance(self.function, claim, self.settings)
        if name == "terminates":
            return Result(name, claim.statement.text, (self._endless(check, points),), builtin=True)
        stops = self._budget.meter.stops
        probe = self._first_look(check.problem, points)
        # A search has no line limit, so it is not for a function that is slow anywhere.
        if probe.verdict == "holds" and not stops and self._glances < MAX_GLANCES:
            self._glances += 1
            check.lines, check.liftable = ["mathematics"], self._budget.liftable
            probe = check.run(observe_policy=False).probes[0]
        return Result(name, claim.statement.text, (probe,), builtin=True)

    def _endless(self, check: _Glance, points: Sequence[Point]) -> Probe:
        """Runs at these points had to be stopped. None is made unless it is known to be endless."""
        name = check.claim.name
        trials = Trials(check.problem, check._lift(), self.settings.seed)
        for point in points:
            with suppress(Interrupted):
                if run := trials.endings.endless(point, is_stuck=True):
                    stop = run.calls[-1].error
                    is_exact = isinstance(stop, NeverReturns) and stop.over_the_reals
                    probe = Probe(name, "falsified", "mathematics" if is_exact else "computation")
                    return replace(probe, counterexample=explain(run), witness=portable(point), n=1)
        return Probe(name, "unknown", reason="timeout", note="no run is known to be endless")

    def _first_look(self, problem: Problem, points: Sequence[Point]) -> Probe:
        runner, name, n, doubtful = Runner(problem), problem.claim.name, 0, 0
        meter = self._budget.meter
        limit = meter.lines + 100_000
        for point in points:
            if self._budget.is_spent or meter.lines > limit:
                break
            try:
                with meter.limit():
                    run = runner.run(point)
            except Interrupted as stop:
                self._budget.note(stop)
                continue
            if run.status == "broke":
                text, witness = explain(run), portable(run.point)
                return Probe(name, "falsified", counterexample=text, witness=witness, n=n + 1)
            n += run.status in ("passed", "near")
            doubtful += _is_doubtful(run)
        if n < ENOUGH_RUNS or doubtful > n / 10:
            note = "too few inputs gave the claim a clear value"
            return Probe(name, "unknown", n=n, reason="too-few-runs", note=note)
        return Probe(name, "holds", n=n)

    def unknown(self, name: str, reason: str, note: str) -> Result:
        probe = Probe(name, "unknown", reason=reason, note=note)
        return Result(name, name, (probe,), builtin=True)

    def results(self) -> Iterator[Result]:
        """What each plugin answers. One that breaks costs only its own claims."""
        for provider, answer in registry().loaded("facts", self.asked or None):
            try:
                yield from map(clock.judged, answer(self))
            except MathemaError:
                raise
            except Exception as error:
                if os.environ.get("MATHEMA_DEBUG"):
                    raise
                yield self.unknown(provider.name, "plugin-fault", registry().blame(provider, error))


def _is_doubtful(run: Run) -> bool:
    """Whether a miss is within the allowance only because the values are tiny."""
    sides = (
        run.truth.deciding[1:] if run.status == "near" and run.truth and run.truth.deciding else ()
    )
    return any(isinstance(each, float) and 0 < abs(each) < 1e6 * abs(run.margin) for each in sides)


def examine(
    function: Any,
    claim: Claim | None,
    settings: Settings,
    progress: Callable[[list[Result], bool], None],
) -> list[Result]:
    """The result of the built-in claim that `claim` names, or of them all."""
    subject = Examination(function, claim, settings)
    unfinished = subject.unknown("built_in", "timeout", "")
    if claim:
        progress([_as_stated(claim, [unfinished])], False)
        nothing = subject.unknown(
            "", "not-applicable", "no parameter is of a kind that it is about"
        )
        return [_as_stated(claim, list(subject.results()) or [nothing])]
    if handle := registry().service("live_handle")(function):
        note = f"it was not called, because it reaches {handle}; a claim that you state is checked"
        return [subject.unknown("built_in", "side-effect", note)]
    results: list[Result] = []
    progress([unfinished], False)
    for result in registry().service("specified", Examination.results)(subject):
        results.append(result)
        if not result.description:  # sending each of the many shapes would cost more than it saves
            progress([*results, unfinished], False)
    return results


def _as_stated(claim: Claim, parts: Sequence[Result]) -> Result:
    """One result for a claim that somebody stated: that of its weakest part."""
    weakest = min(parts, key=lambda part: (WEAKEST_FIRST.index(part.verdict), -len(part.probes)))
    first, *rest = weakest.probes
    probes = [
        replace(first, name=claim.name),
        *(replace(p, name=f"{claim.name}[float]") for p in rest),
    ]
    if claim.route == "derive" and weakest.verdict != "falsified":
        unproven = [p for part in parts for p in part.probes[:1] if p.verdict == "holds"]
        probes = probes[:1]
        if unproven and first.verdict != "unknown":
            note = unproven[0].note or "only runs speak for it"
            probes = [Probe(claim.name, "unknown", reason="unproven", note=note)]
    elif weakest.verdict == "holds":  # a proof of one part says nothing about another
        unproven = [p for part in parts for p in part.probes[:1] if p.verdict == "holds"]
        probes = [replace(unproven[0], name=claim.name)] if len(parts) > 1 and unproven else probes
    return Result(claim.name, claim.statement.text, tuple(probes), file=claim.file, line=claim.line)
