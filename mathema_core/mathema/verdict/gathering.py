"""Put what the runs and the provers found into one unchanging record of the evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..contracts import Goal, Proof
from ..ir import FALSE
from ..plain_data import assignments, leaves, literal, portable
from ..prove.obligations import Attempt, sketch_of
from ..registry import registry
from ..results import Line, Result
from ..routing import ProofSession, over_the_reals
from ..search import remarks
from ..search.runs import Run, explain
from ..search.trials import Trials
from ..semantics.cases import Case
from .rule import Grounds
from .weighing import Counterexample, Doubt, Evidence, LineEvidence, joined

ENOUGH_RUNS = 30  # for `holds`; fewer could all pass by luck
PREMISE_EFFORT, PREMISE_CASES = 500, 8  # in asking whether any input meets the premises
_SLOW = "raise --timeout or narrow the domain"
_EXTRAS = ("z3", "interval")  # provers that the base install lacks


@dataclass
class Proofs:
    """What the lifters and provers have come to so far."""

    declined: str = ""  # why the code has no formula
    over_reals: Attempt = field(default_factory=Attempt)
    in_floats: Proof | str = ""  # the computation's proof, or what stood in its way
    weak_premise: Result | None = None  # an assumed claim that is not proven
    forks_not_run: tuple[str, ...] | None = None


def gather(trials: Trials, proofs: Proofs, names: dict[Line, str]) -> Evidence:
    """The evidence for these lines, as it stands."""
    gatherer = _Gatherer(trials, proofs)
    read = {"mathematics": gatherer.mathematics, "computation": gatherer.computation}
    return Evidence(
        tuple(read[line](name) for line, name in names.items()),
        trials.n,
        (*trials.problem.notes, *remarks.on_inputs(trials)),
        tuple(dict.fromkeys(trials.faults)),
    )


class _Gatherer:
    def __init__(self, trials: Trials, proofs: Proofs) -> None:
        self.trials, self.problem = trials, trials.problem
        self.proofs, self.attempt = proofs, proofs.over_reals

    def mathematics(self, name: str) -> LineEvidence:
        trials, attempt = self.trials, self.attempt
        stopped_effect = any(each.reason == "side-effect" for _, each in trials.interruptions)
        unclear = self._unproven_premise() or self._unclear()
        # Runs cannot estimate every limit that can be proven.
        is_confirmed = bool(trials.compared and (trials.called or trials.estimated))
        is_candidate = bool(attempt.proof and is_confirmed and not trials.disagreement)
        grounds = Grounds(
            proof=attempt.proof,
            agreeing_runs=trials.compared if is_confirmed else 0,
            has_disagreement=bool(trials.disagreement),
            has_counterexample=trials.refuting is not None,
            meets_premises=is_candidate and self._meets_premises(),
            has_open_question=bool(unclear or self.proofs.weak_premise or stopped_effect),
            forks_not_run=self.proofs.forks_not_run if attempt.not_run is None else attempt.not_run,
        )
        if is_candidate and not (grounds.meets_premises or grounds.has_open_question):
            unclear = Doubt(
                "contradictory-premises", "only rounding lets any input meet the premises"
            )
        doubt = unclear or self._lack_of_runs() or self._doubt_over_the_reals()
        sketch, assumes = self._sketch(attempt.proof) if attempt.proof else ("", "")
        refuted = self._refutation(trials.refuting) if trials.refuting else None
        obstacle = self._obstacle()
        return LineEvidence(
            "mathematics", name, grounds, sketch, refuted, doubt, obstacle, assumes=assumes
        )

    def computation(self, name: str) -> LineEvidence:
        trials, found = self.trials, self.proofs.in_floats
        proof, obstacle = (None, found) if isinstance(found, str) else (found, "")
        unclear = self._unclear()
        grounds = Grounds(
            proof=proof,
            agreeing_runs=trials.compared if trials.called else 0,
            has_disagreement=bool(trials.disagreement),
            has_counterexample=bool(trials.breaking or trials.refuting),
            meets_premises=trials.called,  # in floats, so a run shows it
            has_open_question=bool(unclear or trials.interruptions or trials.undefined),
            forks_not_run=self._forks_for_computation(),
        )
        limit = self.problem.limit or self._default_limit()
        return LineEvidence(
            "computation",
            name,
            grounds,
            sketch_of(proof) if proof else "",
            self._counterexample(trials.breaking) if trials.breaking else None,
            unclear or self._lack_of_runs(),
            obstacle,
            joined(remarks.on_allowance(trials), limit and f"|inf| = {literal(limit)}"),
        )

    def _forks_for_computation(self) -> tuple[str, ...] | None:
        not_run = self.proofs.forks_not_run
        is_named_already = not_run is not None and self.attempt.proof is not None
        return () if is_named_already else not_run

    def _counterexample(self, run: Run, note: str = "") -> Counterexample:
        return Counterexample(explain(run, self.trials.estimated), portable(run.point), note)

    def _refutation(self, run: Run) -> Counterexample:
        is_exact = self.trials.case_of(run.point) or self.trials.estimated
        seen = [(call.values, call.result) for call in run.calls]
        has_floats = any(type(each) is float for each in leaves(seen))
        is_exact = is_exact or bool(self.problem.codings and not has_floats)
        note = "" if is_exact else f"not repeated in exact arithmetic: {self._obstacle()}"
        return self._counterexample(run, note)

    def _unproven_premise(self) -> Doubt | None:
        weak = self.proofs.weak_premise
        if weak is None or weak.probes[0].verdict == "holds":
            return None
        note = f"the assumed claim `{weak.name}` is {weak.probes[0].verdict}"
        return Doubt("unproven-premise", note)

    def _unclear(self) -> Doubt | None:
        """That some run shows the claim to have no one meaning."""
        if run := self.trials.ambiguous:
            return Doubt("ambiguous-state", remarks.on_ambiguity(run), portable(run.point))
        if run := self.trials.unevaluable:
            return Doubt("unevaluable", remarks.on_unevaluable(run), portable(run.point))
        return None

    def _meets_premises(self) -> bool:
        """Whether some point does over the reals, and not just in floats."""
        outcomes = _attempts_at_vacuity(self.attempt.cases[:PREMISE_CASES])
        return self.trials.exactly_inside or any(each == "met" for each in outcomes)

    def _doubt_over_the_reals(self) -> Doubt | None:
        trials, disproof = self.trials, self.attempt.disproof
        is_nearly_true = trials.approximate and not trials.estimated
        if disproof and not is_nearly_true and not trials.disagreement:
            point = {
                name: float(value)
                for name, value in disproof.point.items()
                if name in trials.domains and not isinstance(value, list) and abs(value) < 1e308
                if name not in self.problem.codings
            }
            near = f" near {assignments(point)}" if point else ""
            return Doubt("unreproduced", f"false over the reals{near}, but no float input shows it")
        if trials.breaking and not trials.case_of(trials.breaking.point):
            is_deep = any(type(call.error) is RecursionError for call in trials.breaking.calls)
            suspect = "the recursion limit" if is_deep else "rounding"
            note = f"{suspect} may be to blame for the failure, or may not: {self._obstacle()}"
            return Doubt("not-lifted", note)
        if self.problem.claim.route == "derive":
            return Doubt("unproven", self._obstacle())
        return None

    def _sketch(self, proof: Proof) -> tuple[str, str]:
        """The argument, and the part of it that is not just the meaning of a library's calls."""
        cases = self.attempt.cases
        axioms = {
            f"`{a.callable}` ({' '.join(filter(None, [a.pack, a.versions]))})"
            + (f" states `{a.fact}`" if a.fact else ""): bool(a.fact)
            for case in cases
            for a in case.axioms
        }
        facts = [text for text, is_fact in axioms.items() if is_fact]
        trusted = [*dict.fromkeys(call.lifted.assumes for case in cases for call in case.calls)]
        if lemmas := [f"`{term.value}`" for term in self.problem.lemmas]:
            trusted.append(f"Assumes the proven {', '.join(lemmas)}.")
        whole = [sketch_of(proof), f"Axioms: {', '.join(axioms)}." if axioms else "", *trusted]
        return " ".join(filter(None, whole)), " ".join(filter(None, [joined(*facts), *trusted]))

    def _obstacle(self) -> str:
        """Why there is no proof, and what would help."""
        declined, weak = self.proofs.declined, self.proofs.weak_premise
        if self.problem.claim.route == "probe":
            return declined or "no proof was asked for"
        if weak:
            return f"the assumed claim `{weak.name}` is not proven"
        if self.trials.disagreement or (declined and not self.attempt.proof):
            return self.trials.disagreement or declined
        if self.attempt.proof:
            return "a proof was found, but no run could confirm the lifted formula"
        if self.attempt.disproof:
            return "it is not exactly true, but no run missed by more than the allowance"
        lacking = [f"`{extra}`" for extra in _EXTRAS if extra not in registry().plugins]
        hint = f"the {' or '.join(lacking)} extra may prove it" if lacking else ""
        return joined(self.attempt.obstacle or "the provers did not finish", hint)

    def _lack_of_runs(self) -> Doubt | None:
        trials, name = self.trials, self.problem.name
        for point, stop in trials.interruptions:
            is_slow = stop.reason == "timeout"
            remedy = _SLOW if is_slow else "--allow-effects permits it"
            point = self.problem.presentable(point)
            note = f"{name}({assignments(point)}) {stop.what}; {remedy}"
            return Doubt(stop.reason, note, portable(point))
        if trials.n and not trials.called:
            note = (
                "no run called the function, or each compared a number with an empty vector; "
                "state what guards the call as a premise"
            )
            return Doubt("too-few-runs", note)
        if trials.n >= ENOUGH_RUNS or (trials.n and trials.covers_domain()):
            return None
        for point in map(self.problem.presentable, trials.set_aside):
            return Doubt("timeout", f"{name}({assignments(point)}) did not return in time; {_SLOW}")
        if not trials.n and trials.runner.refusal:
            note = f"{trials.runner.refusal}; give the constructor's parameters their domains"
            return Doubt("too-few-runs", note)
        may_be_vacuous = not trials.n and self.problem.premises and trials.cases
        if may_be_vacuous and all(each == "unmet" for each in _attempts_at_vacuity(trials.cases)):
            return Doubt("contradictory-premises", "no input meets the premises")
        if "roundoff" in self.problem.kinds() and not trials.cases:
            return Doubt("not-lifted", f"round-off needs the exact value: {self._obstacle()}")
        return Doubt("too-few-runs", self._too_few())

    def _too_few(self) -> str:
        trials = self.trials
        did = "gave a numerical estimate" if trials.estimated else "gave the claim a value"
        met = "met the premises and " if self.problem.premises else ""
        note = f"only {trials.n} inputs {met}{did}; {ENOUGH_RUNS} must"
        if trials.estimated and self.problem.claim.route != "probe":
            note += f"; no proof: {self._obstacle()}"
        return note + (f" ({trials.undefined})" if trials.undefined else "")

    def _default_limit(self) -> float | None:
        unbounded = [
            (region.coding.described if region.coding else region).limit
            for region in self.problem.regions.values()
            if region.kind in ("real", "int", "complex")
            and isinstance(region.range.high - region.range.low, float)
        ]
        return max(unbounded, default=None)


def _attempts_at_vacuity(cases: Sequence[Case]) -> Iterator[Literal["met", "unmet", "open"]]:
    """For each case, whether the provers find that some input meets its premises."""
    session = ProofSession(PREMISE_EFFORT)
    for case in cases:
        outcome = session.prove(over_the_reals(Goal(FALSE, case.model.box, case.model.premises)))
        yield "open" if outcome is None else "unmet" if isinstance(outcome, Proof) else "met"
