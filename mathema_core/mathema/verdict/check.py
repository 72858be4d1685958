"""Check one claim: search, prove, search again, and weigh the evidence into lines."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from ..claims import Point
from ..contracts import Proof
from ..errors import did_you_mean
from ..ir import Declined, postorder
from ..ir.text import call_names
from ..prove.obligations import Attempt, Obligations
from ..registry import registry
from ..results import Line, Probe, Result
from ..routing import TOTAL_EFFORT
from ..sandbox.clock import clock
from ..search import remarks
from ..search.forks import ForkGuard
from ..search.trials import SearchOver, Trials
from ..semantics.cases import Case, build_case, fixed_points
from ..semantics.domains import is_empty
from ..semantics.problem import Problem
from ..settings import UNLIFTABLE, Settings
from ..sources.claim import Claim
from .gathering import Proofs, gather
from .weighing import joined, weigh

FIRST_DRAWS, PROVEN_DRAWS, UNPROVEN_DRAWS = 400, 1500, 3000
SETTLED_DRAWS = 500  # once every line is proven, runs only guard against a fault in mathema
COSTLY_GRAPH = 300  # nodes, beyond which a prover's step takes about twice as long
LARGE_GRAPH = 500  # nodes, beyond which helpers' claims are tried before their source


class Check:
    """One claim on one function.

    In case of a crash, `progress` hears the best result so far, and whether it is settled.
    """

    draws, effort = (FIRST_DRAWS, PROVEN_DRAWS, UNPROVEN_DRAWS), TOTAL_EFFORT
    shrinks = True

    def __init__(
        self,
        function: Any,
        claim: Claim,
        settings: Settings,
        siblings: Mapping[str, Claim] | None = None,
        progress: Callable[[Result, bool], None] = lambda result, settled: None,
        replay: Sequence[Point] = (),
    ) -> None:
        self.claim, self.settings, self.progress, self.replay = claim, settings, progress, replay
        self.siblings = siblings or {}
        self.problem = Problem(function, claim)
        self.proofs = Proofs()
        self.deadline = time.monotonic() + settings.timeout
        self._forks: ForkGuard | None = None
        kinds = self.problem.kinds()
        self.lines: list[Line] = ["mathematics", "computation"]
        if "roundoff" in kinds:
            self.lines = ["computation"]
        elif claim.route == "derive" or kinds & {"derivative", "integral", "limit"}:
            self.lines = ["mathematics"]

    def run(self, observe_policy: bool = True) -> Result:
        """The verdict. Raises `ClaimError` for a mistake in the claim."""
        if obstacle := self._cannot_run():
            return self._unfinished(*obstacle)
        if self.problem.policy:
            check_stated = registry().service("stated_policy")
            return self._result([check_stated(self.problem, self.claim.name, self._typical(40))])
        self.progress(self._unfinished(note=UNLIFTABLE), False)
        lemmas = self._lemmas()
        self.trials = trials = Trials(self.problem, self._lift(), self.settings.seed, self.deadline)
        for point in self.settings.too_long:
            trials.put_aside(point)
        self.progress(self._unfinished(), False)
        kinds = {region.kind for region in self.problem.regions.values()}
        samplers = registry().providers("samplers", kinds)
        with suppress(SearchOver):
            for point in self.replay:
                trials.replay(point)
        trials.sample([s for s in samplers if s.cost < 50], self.draws[0])
        wants_proof = self.claim.route != "probe" and "mathematics" in self.lines
        naming = call_names.set(cache(lambda: registry().service("call_names")(trials.cases)))
        try:
            if wants_proof and self.settings.lifts and not (trials.refuting or trials.disagreement):
                self.progress(self._weigh(), False)
                self._prove(lemmas)
            if self.claim.route != "probe" and "computation" in self.lines:
                self._prove_computation()
        finally:
            call_names.reset(naming)
        trials.settled = trials.proven and isinstance(self.proofs.in_floats, Proof)
        draws = self.draws[1 if trials.proven else 2]
        draws = min(draws, SETTLED_DRAWS) if trials.settled else draws
        trials.sample([s for s in samplers if s.cost >= 50 and draws], draws)
        if self._forks:
            self.proofs.forks_not_run = self._forks.not_run()
        if self.shrinks and (trials.breaking or trials.refuting):
            self.progress(self._weigh(), True)
            trials.shrink_witnesses()
        result = self._with_blame(self._weigh())
        if observe_policy and self.claim.route != "derive" and not trials.interruptions:
            self.progress(result, True)
            result = replace(result, probes=(*result.probes, *self._policies()))
        return result

    def _with_blame(self, result: Result) -> Result:
        run, (*others, last) = self.trials.breaking, result.probes
        if not run or last.line != "computation" or any(p.verdict == "falsified" for p in others):
            return result
        if self.trials.is_long(run.point):
            return result
        blamed = registry().service("blame", lambda probe, run, case: probe)
        self.progress(result, True)
        case = self.trials.case_of(run.point)
        is_lifted = case and case.fails_exactly(self.trials.environment(run.point)) is not None
        last = blamed(last, run, case if is_lifted else None)
        note = joined(last.note, remarks.on_slight_failure(self.trials, run))
        return replace(result, probes=(*others, replace(last, note=note)))

    def _unfinished(self, reason: str = "timeout", note: str = "") -> Result:
        return self._result(
            [
                Probe(self._name(line), "unknown", line, reason=reason, note=note)
                for line in self.lines
            ]
        )

    def _cannot_run(self) -> tuple[str, str] | None:
        if unserved := self.problem.why_unserved():
            return unserved
        for region in self.problem.regions.values():
            if is_empty(region):
                return "empty-domain", f"the domain of `{region.name}` is empty; check its bounds"
        return None

    def _lift(self) -> list[Case]:
        if not self.settings.lifts:
            self.proofs.declined = UNLIFTABLE
            return []
        try:
            return [build_case(self.problem, fixed) for fixed in fixed_points(self.problem)]
        except Declined as declined:
            self.proofs.declined = str(declined)
            return []

    def _lemmas(self) -> list[Case]:
        """The cases of each claim that is assumed, if it is proven."""
        others = {name: claim for name, claim in self.siblings.items() if name != self.claim.name}
        cases = []
        for term in self.problem.lemmas:
            if term.value not in others:
                hint = did_you_mean(term.value, [*others, *self.problem.known_names()])
                cause = f"`{term.value}` is not another claim of this function, or forms a cycle"
                raise self.problem.error(cause + hint, term)
            check = Check(self.problem.function, others[term.value], self.settings, others)
            result = check.run(observe_policy=False)
            if result.probes[0].verdict == "proven":
                cases += [
                    case
                    for case in check.proofs.over_reals.cases
                    if not check.problem.only_where_defined
                ][:8]
            elif not self.proofs.weak_premise or result.probes[0].verdict != "holds":
                self.proofs.weak_premise = result
        return cases

    def _prove(self, lemmas: list[Case]) -> None:
        prove_by_facts = registry().service("proof_by_facts", lambda *_: Attempt())
        by_facts = cache(lambda: prove_by_facts(self.trials, lemmas, self.settings, self.effort))
        size = sum(1 for case in self.trials.cases[:1] for _ in postorder(case.nodes))
        with suppress(SearchOver):
            if size < LARGE_GRAPH or not by_facts().proof:
                effort = self.effort // (2 if size > COSTLY_GRAPH else 1)
                ways = Obligations(self.problem, self.trials, lemmas, self.deadline, effort)
                self.proofs.over_reals = ways.prove(self.proofs.declined)
            is_settled = self.proofs.over_reals.proof or self.proofs.over_reals.disproof
            if not is_settled and (by_facts().proof or by_facts().obstacle):
                self.proofs.over_reals, self.proofs.declined = by_facts(), ""
        self.trials.proven = self.proofs.over_reals.proof is not None
        if self.trials.proven:
            self._confirm_forks()

    def _confirm_forks(self) -> None:
        """Run each side of each fork of the cases that a proof is about."""
        trials = self.trials
        if self._forks is None or self._forks.cases != trials.cases:
            self._forks = ForkGuard(trials.cases, trials, self.deadline)
            self.proofs.forks_not_run = self._forks.not_run()

    def _prove_computation(self) -> None:
        trials = self.trials
        if trials.breaking or trials.refuting or trials.interruptions or not trials.cases:
            return
        self.progress(self._weigh(), False)
        computation = registry().service("computation")
        proven = trials.proven and not self.proofs.weak_premise
        try:
            with suppress(SearchOver):
                self.proofs.in_floats = computation(
                    self.problem, trials, proven, self.deadline
                ).prove()
                trials.proven |= "mathematics" not in self.lines
                self._confirm_forks()
        except Declined as declined:
            self.proofs.in_floats = str(declined)

    def _typical(self, count: int) -> list[Point]:
        """Unremarkable points that meet the premises."""
        trials = Trials(self.problem, [], self.settings.seed)
        sizes = dict.fromkeys(self.problem.dimensions, 3)
        domains = self.problem.domains
        draws = (
            {n: d.draw(trials.random, sizes) for n, d in domains.items()} for _ in range(count * 5)
        )
        with suppress(SearchOver):
            return [point for point in draws if not trials.shortfall(point)][:count]
        return []

    def _policies(self) -> list[Probe]:
        sample = self.trials.typical
        calls = [c for c in sample.calls if c.term.value is self.problem.subject] if sample else []
        return list(registry().service("policies")(self.problem, calls[0])) if calls else []

    def _name(self, line: Line) -> str:
        return self.claim.name if line == self.lines[0] else f"{self.claim.name}[float]"

    def _result(self, probes: Sequence[Probe]) -> Result:
        claim = self.claim
        return Result(
            claim.name, claim.statement.text, tuple(probes), file=claim.file, line=claim.line
        )

    def _weigh(self) -> Result:
        names = {line: self._name(line) for line in self.lines}
        return clock.judged(self._result(weigh(gather(self.trials, self.proofs, names))))
