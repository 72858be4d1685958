"""Check one claim: search, prove, search again, and weigh the evidence into lines."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..claims import Point
from ..claims.claim import Claim
from ..errors import did_you_mean
from ..ir import FALSE, Declined
from ..plugin import Goal, Proof
from ..registry import registry
from ..results import Line, Probe, Result
from .evidence import policy, remarks
from .evidence.runs import Run, explain
from .evidence.trials import SearchOver, Trials
from .meaning.data import assignments, literal, portable
from .meaning.domains import is_empty
from .meaning.models import Case, build_case, fixed_points
from .meaning.problem import Problem
from .proofs.assuming import prove_by_facts
from .proofs.computation import Computation
from .proofs.obligations import Attempt, Obligations, sketch_of
from .proofs.proving import TOTAL_EFFORT, ProofSession, over_the_reals
from .scheduling.settings import UNLIFTABLE, Settings

ENOUGH_RUNS = 30
FIRST_DRAWS, PROVEN_DRAWS, UNPROVEN_DRAWS = 400, 1500, 3000
SETTLED_DRAWS = 500  # once every line is proven, runs only guard against a fault in mathema
_EXTRAS = {"z3": "z3", "interval": "interval"}  # provers that the base install lacks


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
        self.attempt = Attempt()
        self.declined = ""
        self.in_floats: Proof | str = ""  # the computation's proof, or what stood in its way
        self.weak_premise: Result | None = None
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
            return self._result(
                [policy.check_stated(self.problem, self.claim.name, self._typical(40))]
            )
        self.progress(self._unfinished(note=UNLIFTABLE), False)
        lemmas = self._lemmas()
        self.trials = trials = Trials(self.problem, self._lift(), self.settings.seed)
        for point in self.settings.too_long:
            trials.put_aside(point)
        self.progress(self._unfinished(), False)
        kinds = {region.kind for region in self.problem.regions.values()}
        samplers, timeout = registry().providers("samplers", kinds), self.settings.timeout
        with suppress(SearchOver):
            for point in self.replay:
                trials.replay(point)
        trials.sample([s for s in samplers if s.cost < 50], self.draws[0], timeout / 6)
        wants_proof = self.claim.route != "probe" and "mathematics" in self.lines
        if wants_proof and self.settings.lifts and not (trials.refuting or trials.disagreement):
            self.progress(self._weigh(), False)
            self._prove(lemmas, time.monotonic() + timeout / 3)
        if self.claim.route != "probe" and "computation" in self.lines:
            self._prove_computation(time.monotonic() + timeout / 6)
        trials.settled = trials.proven and isinstance(self.in_floats, Proof)
        draws = self.draws[1 if trials.proven else 2]
        draws = min(draws, SETTLED_DRAWS) if trials.settled else draws
        trials.sample([s for s in samplers if s.cost >= 50], draws, timeout / 5)
        if self.shrinks and (trials.breaking or trials.refuting):
            self.progress(self._weigh(), True)
            trials.shrink_witnesses(timeout / 10)
        result = self._with_blame(self._weigh())
        if observe_policy and self.claim.route != "derive" and not trials.interruptions:
            self.progress(result, True)
            result = replace(result, probes=(*result.probes, *self._policies()))
        return result

    def _with_blame(self, result: Result) -> Result:
        run, (*others, last) = self.trials.breaking, result.probes
        if not run or last.line != "computation" or any(p.verdict == "falsified" for p in others):
            return result
        from .precision.blame import blamed

        self.progress(result, True)
        case = self.trials.case_of(run.point)
        is_lifted = case and case.fails_exactly(self.trials.environment(run.point)) is not None
        last = blamed(last, run, case if is_lifted else None)
        note = _joined(last.note, remarks.on_slight_failure(self.trials, run))
        return replace(result, probes=(*others, replace(last, note=note)))

    def _unfinished(self, reason: str = "timeout", note: str = "") -> Result:
        return self._result(
            [
                _unknown(Probe(self._name(line), "unknown", line), reason, note)
                for line in self.lines
            ]
        )

    def _cannot_run(self) -> tuple[str, str] | None:
        if unserved := self.problem.why_unserved():
            return unserved
        for region in self.problem.regions.values():
            if is_empty(region):
                return "empty-domain", f"the domain of `{region.name}` is empty"
        return None

    def _lift(self) -> list[Case]:
        if not self.settings.lifts:
            self.declined = UNLIFTABLE
            return []
        try:
            return [build_case(self.problem, fixed) for fixed in fixed_points(self.problem)]
        except Declined as declined:
            self.declined = str(declined)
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
                    case for case in check.attempt.cases if not check.problem.only_where_defined
                ][:8]
            elif not self.weak_premise or result.probes[0].verdict != "holds":
                self.weak_premise = result
        return cases

    def _prove(self, lemmas: list[Case], deadline: float) -> None:
        with suppress(SearchOver):
            obligations = Obligations(self.problem, self.trials, lemmas, deadline, self.effort)
            self.attempt = obligations.prove(self.declined)
            if not (self.attempt.proof or self.attempt.disproof):
                by_facts = prove_by_facts(self.trials, lemmas, self.settings, self.effort)
                if by_facts.proof or by_facts.obstacle:
                    self.attempt, self.declined = by_facts, ""
        self.trials.proven = self.attempt.proof is not None

    def _prove_computation(self, deadline: float) -> None:
        trials = self.trials
        if trials.breaking or trials.refuting or trials.interruptions or not trials.cases:
            return
        self.progress(self._weigh(), False)
        proven = trials.proven and not self.weak_premise
        try:
            with suppress(SearchOver):
                self.in_floats = Computation(self.problem, trials, proven, deadline).prove()
                trials.proven |= "mathematics" not in self.lines
        except Declined as declined:
            self.in_floats = str(declined)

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
        return list(policy.observe(self.problem, calls[0])) if calls else []

    def _name(self, line: Line) -> str:
        return self.claim.name if line == self.lines[0] else f"{self.claim.name}[float]"

    def _result(self, probes: Sequence[Probe]) -> Result:
        claim = self.claim
        return Result(
            claim.name, claim.statement.text, tuple(probes), file=claim.file, line=claim.line
        )

    def _weigh(self) -> Result:
        weigh = {"mathematics": self._mathematics, "computation": self._computation}
        probes = [
            weigh[line](Probe(self._name(line), "holds", line, n=self.trials.n))
            for line in self.lines
        ]
        assumed = [*self.problem.notes, *remarks.on_inputs(self.trials)]
        if probes[0].verdict == "falsified":  # the witness says all that there is to say
            assumed = []
        note = _joined(probes[0].note, *assumed, *dict.fromkeys(self.trials.faults))
        probes[0] = replace(probes[0], note=note)
        return self._result(probes)

    def _falsified(self, probe: Probe, run: Run, note: str = "") -> Probe:
        text, witness = explain(run, self.trials.estimated), portable(run.point)
        return replace(probe, verdict="falsified", counterexample=text, witness=witness, note=note)

    def _mathematics(self, probe: Probe) -> Probe:
        trials, attempt = self.trials, self.attempt
        proof = None if trials.disagreement else attempt.proof
        if trials.refuting:
            exact = trials.case_of(trials.refuting.point) or trials.estimated
            note = "" if exact else f"not repeated in exact arithmetic: {self._obstacle()}"
            if proof:
                note = f"a proof by {proof.method} was found too: a fault in mathema; please report"
            return self._falsified(probe, trials.refuting, note)
        if self.weak_premise and self.weak_premise.probes[0].verdict != "holds":
            weak = self.weak_premise
            note = f"the assumed claim `{weak.name}` is {weak.probes[0].verdict}"
            return _unknown(probe, "unproven-premise", note)
        if unclear := self._unclear(probe):
            return unclear
        stopped_effect = any(each.reason == "side-effect" for _, each in trials.interruptions)
        ran = trials.called or trials.estimated  # runs cannot estimate every provable limit
        if proof and ran and trials.compared and not self.weak_premise and not stopped_effect:
            if self._is_satisfiable():
                return self._proven(probe, proof)
            return _unknown(
                probe, "contradictory-premises", "only rounding lets any input meet the premises"
            )
        if lacking := self._lack_of_evidence(probe):
            return lacking
        is_nearly_true = trials.approximate and not trials.estimated
        if attempt.disproof and not is_nearly_true and not trials.disagreement:
            point = {
                name: literal(float(v))
                for name, v in attempt.disproof.point.items()
                if name in trials.domains and not isinstance(v, list) and abs(v) < 1e308
            }
            near = ", ".join(f"{name}={text}" for name, text in point.items())
            note = (
                f"false over the reals{f' near {near}' * bool(near)}, but no float input shows it"
            )
            return _unknown(probe, "unreproduced", note)
        if trials.breaking and not trials.case_of(trials.breaking.point):
            is_deep = any(type(call.error) is RecursionError for call in trials.breaking.calls)
            suspect = "the recursion limit" if is_deep else "rounding"
            note = f"{suspect} may be to blame for the failure, or may not: {self._obstacle()}"
            return _unknown(probe, "not-lifted", note)
        if self.claim.route == "derive":
            return _unknown(probe, "unproven", self._obstacle())
        return replace(probe, note=self._obstacle())

    def _unclear(self, probe: Probe) -> Probe | None:
        """The line, if some run shows that the claim has no one meaning."""
        if run := self.trials.ambiguous:
            unknown = _unknown(probe, "ambiguous-state", remarks.on_ambiguity(run))
        elif run := self.trials.unevaluable:
            unknown = _unknown(probe, "unevaluable", remarks.on_unevaluable(run))
        else:
            return None
        return replace(unknown, witness=portable(run.point))

    def _is_satisfiable(self) -> bool:
        """The third guard: some point meets the premises over the reals, not just in floats."""
        return self.trials.exactly_inside or any(
            not isinstance(ProofSession(300).prove(self._vacuity(case)), Proof | None)
            for case in self.attempt.cases[:8]
        )

    def _vacuity(self, case: Case) -> Goal:
        return over_the_reals(Goal(FALSE, case.model.box, case.model.premises))

    def _proven(self, probe: Probe, proof: Proof) -> Probe:
        sketch = sketch_of(proof)
        axioms = {
            f"`{a.callable}` ({' '.join(filter(None, [a.pack, a.versions]))})"
            + (f" states `{a.fact}`" if a.fact else ""): None
            for c in self.attempt.cases
            for a in c.axioms
        }
        if axioms:
            sketch += f" Axioms: {', '.join(axioms)}."
        trusted = {call.lifted.assumes: None for c in self.attempt.cases for call in c.calls}
        sketch = " ".join(filter(None, [sketch, *trusted]))
        if self.problem.lemmas:
            sketch += (
                f" Assumes the proven {', '.join(f'`{t.value}`' for t in self.problem.lemmas)}."
            )
        return replace(probe, verdict="proven", route="derive", method=proof.method, sketch=sketch)

    def _obstacle(self) -> str:
        """Why there is no proof, and what would help."""
        if self.claim.route == "probe":
            return self.declined or "no proof was asked for"
        if self.weak_premise:
            return f"the assumed claim `{self.weak_premise.name}` is not proven"
        if self.trials.disagreement or (self.declined and not self.attempt.proof):
            return self.trials.disagreement or self.declined
        if self.attempt.proof:
            return "a proof was found, but no run could confirm the lifted formula"
        if self.attempt.disproof:
            return "it is not exactly true, but no run missed by more than the allowance"
        lacking = [
            f"`{extra}`" for plugin, extra in _EXTRAS.items() if plugin not in registry().plugins
        ]
        help_ = f"; the {' or '.join(lacking)} extra may prove it" if lacking else ""
        return (self.attempt.obstacle or "the provers did not finish") + help_

    def _lack_of_evidence(self, probe: Probe) -> Probe | None:
        trials = self.trials
        if trials.interruptions:
            point, interruption = trials.interruptions[0]
            remedy = (
                "raise --timeout or narrow the domain"
                if interruption.reason == "timeout"
                else "--allow-effects permits it"
            )
            note = f"{self.problem.name}({assignments(point)}) {interruption.what}; {remedy}"
            return replace(_unknown(probe, interruption.reason, note), witness=portable(point))
        if trials.n and not trials.called:
            note = (
                "no run called the function, or each compared a number with an empty vector; "
                "state what guards the call as a premise"
            )
            return _unknown(probe, "too-few-runs", note)
        if trials.n >= ENOUGH_RUNS or (trials.n and trials.covers_domain()):
            return None
        if trials.set_aside:
            note = f"{self.problem.name}({assignments(trials.set_aside[0])}) did not return in time"
            return _unknown(probe, "timeout", f"{note}; raise --timeout or narrow the domain")
        if not trials.n and trials.runner.refusal:
            note = f"{trials.runner.refusal}; give the constructor's parameters their domains"
            return _unknown(probe, "too-few-runs", note)
        if not trials.n and self.problem.premises and trials.cases:
            session = ProofSession(500)
            if all(isinstance(session.prove(self._vacuity(case)), Proof) for case in trials.cases):
                return _unknown(probe, "contradictory-premises", "no input meets the premises")
        if "roundoff" in self.problem.kinds() and not trials.cases:
            return _unknown(
                probe, "not-lifted", f"round-off needs the exact value: {self._obstacle()}"
            )
        did = "gave a numerical estimate" if trials.estimated else "gave the claim a value"
        met = "met the premises and " if self.problem.premises else ""
        note = f"only {trials.n} inputs {met}{did}; {ENOUGH_RUNS} must"
        if trials.estimated and self.claim.route != "probe":
            note += f"; no proof: {self._obstacle()}"
        return _unknown(
            probe, "too-few-runs", note + (f" ({trials.undefined})" if trials.undefined else "")
        )

    def _computation(self, probe: Probe) -> Probe:
        if self.trials.breaking and isinstance(self.in_floats, Proof):
            note = f"a proof by {self.in_floats.method} was found too: a fault in mathema"
            return self._falsified(probe, self.trials.breaking, f"{note}; please report")
        if self.trials.breaking:
            return self._falsified(probe, self.trials.breaking)
        if unclear := self._unclear(probe):
            return unclear
        limit = self.problem.limit or self._default_limit()
        note = _joined(remarks.on_allowance(self.trials), limit and f"|inf| = {literal(limit)}")
        trials, proof = self.trials, self.in_floats
        doubted = trials.disagreement or trials.refuting or trials.interruptions or trials.undefined
        if isinstance(proof, Proof) and trials.called and trials.compared and not doubted:
            proven = replace(probe, verdict="proven", route="derive", method=proof.method)
            return replace(proven, sketch=sketch_of(proof), note=note)
        obstacle = proof if isinstance(proof, str) else ""
        return self._lack_of_evidence(probe) or replace(probe, note=_joined(obstacle, note))

    def _default_limit(self) -> float | None:
        unbounded = [
            region.limit
            for region in self.problem.regions.values()
            if region.kind in ("real", "int", "complex")
            and isinstance(region.range.high - region.range.low, float)
        ]
        return max(unbounded, default=None)


def _joined(*remarks: object) -> str:
    return "; ".join(str(each) for each in remarks if each)


def _unknown(probe: Probe, reason: str, note: str) -> Probe:
    return replace(probe, verdict="unknown", reason=reason, note=note)
