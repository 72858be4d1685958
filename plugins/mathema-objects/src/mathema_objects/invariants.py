"""The verdict on `always`: search, prove, search again, and weigh the evidence."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from mathema.claims import Point
from mathema.errors import ClaimError
from mathema.plugin import Proof
from mathema.results import Line, Probe, Result
from mathema.run.tasks import Task
from mathema.sandbox.calling import Interrupted
from mathema.sandbox.clock import clock
from mathema.semantics.domains import is_empty
from mathema.settings import UNLIFTABLE, Settings
from mathema.sources.claim import Claim
from mathema.verdict.gathering import ENOUGH_RUNS
from mathema.verdict.rule import Grounds
from mathema.verdict.weighing import Counterexample, Doubt, Evidence, LineEvidence, weigh

from .induction import DriverCheck, Induction
from .invariant import Invariant
from .running import Fault, Judge
from .scripts import Move, Script, as_witness, driver_of, from_witness, script_text, with_point
from .searching import Search, shrunk
from .steps import Action, find_steps

FIRST_CALLS, PROVEN_CALLS, UNPROVEN_CALLS = 2500, 1200, 6000
MAX_JUDGED = 4  # faults that are run again in exact arithmetic, while only rounding explains them
MAX_LIFTED = 25  # moves of a script that is lifted
SCRIPT_EFFORT = 150  # of the provers, on one sequence of steps
MAX_SOLVED = 8  # short sequences of steps whose arguments the provers are asked for


def check_invariant(
    cls: type, claim: Claim, task: Task, report: Callable[[list[Result], bool], None]
) -> Result | str:
    """The verdict; or why a claim that was given for many classes does not fit this one."""
    try:
        check = InvariantCheck(Invariant(cls, claim), task.settings, lambda r, s: report([r], s))
        result = clock.judged(check.run(task.replay))
    except ClaimError as error:
        if task.if_it_fits:
            return str(error)
        raise
    return check.judge.misfit if task.if_it_fits and check.judge.misfit else result


class InvariantCheck:
    """One `always` claim on one class."""

    def __init__(
        self, invariant: Invariant, settings: Settings, progress: Callable[[Result, bool], None]
    ) -> None:
        self.invariant, self.settings, self.progress = invariant, settings, progress
        self.cls, self.claim = invariant.cls, invariant.claim
        self.deadline = time.monotonic() + settings.timeout
        self.steps = find_steps(invariant)
        names = {name for step in self.steps for name in step.parameters}
        clauses = [invariant.clauses(step.parameters, names) for step in self.steps]
        invariant.require_used(clauses, names)
        self.judge = Judge(invariant)
        self.actions: list[Action] = []
        self.gaps: list[Doubt] = []  # a step that is not run could do anything
        for step, own in zip(self.steps, clauses, strict=True):
            action = None if step.unrun else Action(invariant, step, own)
            if action is None or action.unserved:
                unserved = action.unserved if action else None
                self.gaps.append(Doubt(*(unserved or ("unsupported-type", step.unrun))))
            elif empty := [r.name for r in action.problem.regions.values() if is_empty(r)]:
                self.gaps.append(Doubt("empty-domain", f"the domain of `{empty[0]}` is empty"))
            elif self.actions or step is self.steps[0]:
                self.actions.append(action)
        self.search = Search(self.judge, self.actions, settings.seed)
        self.induction: Induction | None = None  # if it has succeeded
        self.obstacle = "no proof was asked for" if self.claim.route == "probe" else UNLIFTABLE
        self.refuting: Fault | None = None  # over the reals too
        self.breaking: Fault | None = None
        self.is_unsure = False  # whether it is open if rounding is to blame for `breaking`
        self._judged = 0

    def run(self, replay: Sequence[Point]) -> Result:
        """The verdict."""
        self.progress(self._result("timeout"), False)
        if not self.actions:
            return self._result()
        stored = (from_witness(each, self.actions) for each in replay)
        self._examine(self._played(filter(None, stored)))
        self._examine(self.search.faults(FIRST_CALLS, self.deadline))
        may_prove = self.claim.route != "probe" and self.settings.lifts
        if may_prove and self.search.n and not (self.refuting or self.search.interruption):
            self.progress(self._result(), False)
            self._prove()
        if not (self.induction and self.breaking):
            calls = PROVEN_CALLS if self.induction else UNPROVEN_CALLS
            self._examine(self.search.faults(calls, self.deadline))
        return self._result()

    def _prove(self) -> None:
        unproven = [step.unproven or step.unrun for step in self.steps]
        induction = Induction(self.invariant, self.search, self.settings, self.deadline)
        if self.gaps or any(unproven):
            self.obstacle = next(filter(None, unproven), "")
        elif induction.prove():
            self.induction = induction
        else:
            self.obstacle = induction.obstacle
            self._examine(self._played(self._solved(induction.suspects)))

    def _played(self, scripts: Iterable[Script]) -> Iterator[Fault]:
        for script in scripts:
            with suppress(Interrupted):
                yield from filter(None, [self.judge.play(script)])

    def _solved(self, suspects: Sequence[Action]) -> Iterator[Script]:
        """Short scripts that end in a suspect step, with arguments that the provers chose."""
        first, *steps = self.actions
        lead_ups = (each for length in range(3) for each in product(steps, repeat=length))
        sequences = ([first, *each, last] for each in lead_ups for last in suspects)
        for actions in islice(sequences, MAX_SOLVED) if suspects else [[first]]:
            script = [Move(action, {}) for action in actions]
            if not clock.is_past(self.deadline) and (run := self._check(script).trials.refuting):
                yield with_point(script, run.point)

    def _check(self, script: Script) -> DriverCheck:
        """The mathematics of one sequence of steps, tried first on the script's own arguments."""
        driver = driver_of(self.cls, script)
        starts = [driver.point] if driver.point else []
        claim = self.invariant.after(driver.clauses)
        check = DriverCheck(driver, claim, self.settings, starts, self.deadline)
        check.lines, check.effort = ["mathematics"], SCRIPT_EFFORT
        check.run(observe_policy=False)
        return check

    def _examine(self, faults: Iterator[Fault]) -> None:
        """Keep the first fault, and go on to one that rounding does not explain."""
        while not self.refuting and self._judged < MAX_JUDGED and (fault := next(faults, None)):
            self._judged += 1
            small = shrunk(self.judge, fault, self.deadline)
            if not self.breaking:
                self.breaking = small
                self.progress(self._result(), False)
            # Shrinking may have ended at a failure that is so slight as to be only rounding.
            self.refuting = self._refutation(small) or self._refutation(fault, is_shrunk=False)
            self.breaking = self.refuting or self.breaking

    def _refutation(self, fault: Fault, is_shrunk: bool = True) -> Fault | None:
        """A script with the same steps that fails over the reals too, if one is found."""
        if self.induction or len(fault.script) > MAX_LIFTED or not self.settings.lifts:
            self.is_unsure = not self.induction
            return None if fault.has_floats or not is_shrunk else fault
        check = self._check(fault.script)
        run = check.trials.refuting
        self.is_unsure |= not (run or check.trials.cases)
        if run is None:
            return None if fault.has_floats or check.trials.cases or not is_shrunk else fault
        return next(self._played([with_point(fault.script, run.point)]), None)

    def _result(self, reason: str = "") -> Result:
        claim = self.claim
        lines: dict[Line, str] = {"mathematics": claim.name, "computation": f"{claim.name}[float]"}
        if claim.route == "derive":
            del lines["computation"]
        if reason:
            probes = [Probe(name, "unknown", line, reason=reason) for line, name in lines.items()]
        else:
            evidence = tuple(self._line(line, name) for line, name in lines.items())
            probes = weigh(Evidence(evidence, self.search.n, tuple(self._assumptions()), ()))
        return Result(
            claim.name, claim.statement.text, tuple(probes), file=claim.file, line=claim.line
        )

    def _line(self, line: Line, name: str) -> LineEvidence:
        is_mathematics, induction = line == "mathematics", self.induction
        fault = self.refuting if is_mathematics else self.breaking
        found = None
        if fault:
            found = Counterexample(self.judge.describe(fault), as_witness(fault.script))
        parts = induction.parts if induction else []
        is_proven = bool(parts) and (is_mathematics or all(p.is_proven_in_floats for p in parts))
        sketch = "No operation rounds in the constructor or in any step."
        if is_mathematics and induction:
            sketch = self._sketch(induction)
        doubt = self._doubt(is_mathematics)
        not_run = (place for each in parts for place in each.check.proofs.forks_not_run or ())
        grounds = Grounds(
            proof=Proof("induction" if is_mathematics else "exactness", sketch)
            if is_proven
            else None,
            agreeing_runs=sum(each.check.trials.compared for each in parts),
            has_disagreement=any(each.check.trials.disagreement for each in parts),
            has_counterexample=fault is not None,
            meets_premises=self.search.n > 0,
            has_open_question=bool(self._open_question()),
            forks_not_run=tuple(dict.fromkeys(not_run)) if is_mathematics else (),
        )
        in_floats = "no proof covers the float64 run over any number of steps" * bool(induction)
        obstacle = self.obstacle if is_mathematics else in_floats
        return LineEvidence(line, name, grounds, sketch, found, doubt, obstacle)

    def _open_question(self) -> Doubt | None:
        if self.search.interruption:
            script, stop = self.search.interruption
            is_slow = stop.reason == "timeout"
            remedy = "narrow the domain" if is_slow else "--allow-effects permits it"
            note = f"the last step of `{script_text(self.cls, script)}` {stop.what}; {remedy}"
            return Doubt(stop.reason, note, as_witness(script))
        if self.judge.misfit:
            return Doubt("unevaluable", f"the relation could not be read: {self.judge.misfit}")
        if self.judge.misuse:
            return Doubt("needs-domain", self.judge.misuse)
        return self.gaps[0] if self.gaps else None

    def _doubt(self, is_mathematics: bool) -> Doubt | None:
        if doubt := self._open_question():
            return doubt
        varies = any(each.problem.domains for each in self.actions)
        idle = [each.step.name for each in self.actions if each not in self.search.taken]
        if self.breaking and self.is_unsure:
            note = f"rounding may be to blame for the failure, or may not: {self.obstacle}"
            return Doubt("not-lifted", note)
        if idle and not self.breaking:
            return Doubt("too-few-runs", f"no call of `{idle[0]}` went through; check its domains")
        if self.search.n < (ENOUGH_RUNS if varies else 1):
            note = f"only {self.search.n} scripts gave the relation a value; {ENOUGH_RUNS} must"
            return Doubt("too-few-runs", note)
        is_demanded = is_mathematics and self.claim.route == "derive"
        return Doubt("unproven", self.obstacle) if is_demanded else None

    def _assumptions(self) -> Iterator[str]:
        notes = (note for action in self.actions for note in action.problem.notes)
        yield from dict.fromkeys(notes)
        kept = dict.fromkeys(f"`{name}`" for step in self.steps for name in step.kept_defaults)
        if kept:
            yield f"left at the default: {', '.join(kept)}"

    def _sketch(self, induction: Induction) -> str:
        names = dict.fromkeys(f"`{step.name.partition('(')[0]}`" for step in self.steps[1:])
        methods = dict.fromkeys(each.probes[0].method for each in induction.parts)
        kept = f"each of {', '.join(names)} keeps it, also when it refuses"
        added = ", ".join(map(str, induction.added))
        sentences = [
            f"The constructor establishes it, and {kept if names else 'there is no public method'}"
            f" (by {', '.join(filter(None, methods))}).",
            f"Proven with it: {added}." if added else "",
            f"This is about `{self.cls.__name__}` itself, not a subclass, while nothing but these "
            "steps changes the object or what it was given or has returned.",
        ]
        cases = (case for each in induction.parts for case in each.check.proofs.over_reals.cases)
        axioms = dict.fromkeys(f"`{axiom.callable}`" for case in cases for axiom in case.axioms)
        sentences.append(f"Axioms: {', '.join(axioms)}." if axioms else "")
        return " ".join(filter(None, sentences))
