"""Prove an invariant: the constructor establishes it, and each step keeps it.

Each part is an ordinary claim about a driver, so it passes every guard that other proofs do. A step
starts from any object that meets the relation, which the class may never reach. So a part that is
false says nothing against the claim.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mathema.claims import Point
from mathema.ir import Declined
from mathema.results import Probe, Result
from mathema.sandbox.clock import clock
from mathema.semantics.cases import Case, build_case, fixed_points
from mathema.semantics.problem import Problem
from mathema.settings import Settings
from mathema.sources.claim import Claim
from mathema.verdict.check import Check

from . import lifter
from .invariant import Invariant, with_head
from .running import snapshot
from .scripts import Driver, Move
from .searching import Search
from .shapes import Shape, any_object, as_point, fits, has_floats, joined, logs_in, shapes_left
from .steps import Action
from .strengthening import Guess, guesses

MAX_SHAPES = 12
MAX_ROUNDS = 16  # of dropping the guesses that some step does not keep
STEP_EFFORT = 800  # of the provers, on one step
MAX_STARTS = 40  # real states from which a step is run first
_UNROUNDED = ("exactness", "exhaustion")  # proofs in floats that do not rest on `|inf|`


class _Total(Problem):
    """A state in which the relation has no value would be a gap in the induction."""

    @property
    def may_be_empty(self) -> list[str]:
        return []


class DriverCheck(Check):
    """A short check of one driver. The scripts stand in for its last search."""

    draws, effort, shrinks = (60, 0, 0), STEP_EFFORT, False

    def __init__(
        self,
        driver: Driver,
        claim: Claim,
        settings: Settings,
        starts: Sequence[Point],
        deadline: float,
    ) -> None:
        super().__init__(driver.function(), claim, replace(settings, too_long=()), replay=starts)
        self.problem, self.deadline = _Total(self.problem.function, claim), deadline

    def _weigh(self) -> Result:
        # A relation about each element of a list is truly established by an empty one.
        self.trials.called |= bool(self.trials.compared)
        return super()._weigh()


@dataclass
class Obligation:
    """That one step keeps the relations from one shape; with no shape, that they start true."""

    action: Action
    shape: Shape | None
    check: DriverCheck
    probes: Sequence[Probe]

    @property
    def is_vacuous(self) -> bool:
        """Whether the provers showed that no object of this shape meets the relations."""
        is_unmet = self.probes[0].reason == "contradictory-premises"
        return self.shape is not None and is_unmet and not self.check.trials.n

    @property
    def is_proven(self) -> bool:
        """Over the reals."""
        return self.probes[0].verdict == "proven" or self.is_vacuous

    @property
    def is_proven_in_floats(self) -> bool:
        """Whether it is true of the run, however large the fields have grown."""
        last = self.probes[-1]
        is_exact = last.verdict == "proven" and last.method in _UNROUNDED
        return (last.line == "computation" and is_exact) or self.is_vacuous


class Induction:
    """One attempt at a proof. `obstacle` says why there is none."""

    def __init__(
        self, invariant: Invariant, search: Search, settings: Settings, deadline: float
    ) -> None:
        self.invariant, self.search, self.settings = invariant, search, settings
        self.actions, self.deadline = search.actions, deadline
        self.shapes: list[Shape] = []
        self.parts: list[Obligation] = []
        self.added: list[Guess] = []
        self.suspects: list[Action] = []  # steps that do not keep the relation from every state
        self.obstacle = ""
        self._logs = logs_in(invariant.cls, search.states)

    def prove(self) -> bool:
        """Whether every part is proven, if need be with a stronger relation."""
        try:
            self._find_shapes()
            if not all(any(fits(s, state) for s in self.shapes) for state in self.search.states):
                raise Declined("a run gave a field a type that the formulas do not")
            failed = self._first_unproven()
            if failed and failed.shape is not None and failed.check.trials.cases:
                self.suspects.append(failed.action)
                if self._strengthen():
                    return True
            self.obstacle = self._explain(failed) if failed else ""
        except Declined as declined:
            self.obstacle = str(declined)
        return not self.obstacle

    def _driver(self, action: Action, shape: Shape | None) -> Driver:
        """Logs are no part of a shape: a step gets any list, and is shown to leave a list."""
        cls = self.invariant.cls
        driver = Driver(cls) if shape is None else any_object(cls, shape)
        for name in self._logs if shape is not None else ():
            driver.lines.append(f"_set(it, {name!r}, {driver.named(lifter.any_log)}())")
        driver.add(int(shape is not None), Move(action, {}))
        driver.lines += [f"{driver.named(lifter.drop_log)}(it, {name!r})" for name in self._logs]
        return driver

    def _pairs(self, shapes: Sequence[Shape]) -> Iterator[tuple[Action, Shape | None]]:
        yield self.actions[0], None
        yield from ((action, shape) for shape in shapes for action in self.actions[1:])

    def _find_shapes(self) -> None:
        """Lift the steps until they lead to no shape that is new."""
        pending = list(self._pairs([]))
        while pending:
            self._require_time()
            action, start = pending.pop(0)
            if start is not None and start not in self.shapes:
                continue  # a wider one has taken its place
            driver = self._driver(action, start)
            problem = Problem(driver.function(), self.invariant.only_after(driver.clauses))
            if unserved := problem.why_unserved():
                raise Declined(unserved[1])
            for fixed in fixed_points(problem):
                for shape in shapes_left(build_case(problem, fixed)):
                    if not self._is_covered(shape):
                        pending += list(self._pairs([self._widen(shape)]))[1:]

    def _is_covered(self, shape: Shape) -> bool:
        return any(joined(shape, known) == known for known in self.shapes)

    def _widen(self, shape: Shape) -> Shape:
        for known in self.shapes[:]:
            if (both := joined(shape, known)) is not None:
                self.shapes.remove(known)
                shape = both
        if len(self.shapes) == MAX_SHAPES:
            raise Declined(f"the fields' types come in more than {MAX_SHAPES} combinations")
        self.shapes.append(shape)
        return shape

    def _require_time(self) -> None:
        if clock.is_past(self.deadline):
            raise Declined("the induction ran out of time; raise --timeout")

    def _first_unproven(self) -> Obligation | None:
        self.parts = []
        for action, shape in self._pairs(self.shapes):
            self.parts.append(part := self._attempt(action, shape))
            if not part.is_proven:
                return part
            if not part.is_vacuous:
                self._require_closed(part.check.proofs.over_reals.cases)
        return None

    def _require_closed(self, cases: Sequence[Case]) -> None:
        """The very formulas that were proven must keep the fields' types."""
        left = [shape for case in cases for shape in shapes_left(case)]
        if not left or not all(map(self._is_covered, left)):
            raise Declined("the types of the fields are not shown to be kept")

    def _attempt(self, action: Action, shape: Shape | None) -> Obligation:
        driver, cls = self._driver(action, shape), self.invariant.cls
        state = None if shape is None else any_object(cls, shape).function("it")
        claim = self.invariant.after(driver.clauses, [each.term for each in self.added], state)
        self._require_time()
        starts = list(self._starts(action, shape))
        check = DriverCheck(driver, claim, self.settings, starts, self.deadline)
        if any(map(has_floats, self.shapes)):
            check.lines = ["mathematics"]
        probes = check.run(observe_policy=False).probes
        if not hasattr(check, "trials"):
            raise Declined(probes[0].note)
        return Obligation(action, shape, check, probes)

    def _starts(self, action: Action, shape: Shape | None) -> Iterator[Point]:
        """States that were really reached. A draw would seldom meet a relation such as `==`."""
        states = self.search.states
        for state in states[:: len(states) // MAX_STARTS + 1] if shape is not None else ():
            start, arguments = as_point(shape or {}, state), self.search.draw(action)
            if start is not None and arguments is not None:
                new = action.renaming(1)
                yield start | {with_head(name, new): value for name, value in arguments.items()}

    def _strengthen(self) -> bool:
        """Assume every guess, and drop those that a step breaks until the rest are kept."""
        self.added = guesses(self.shapes, self.search.states, self.search.constants)
        for _ in range(MAX_ROUNDS):
            if not self.added:
                break
            failed = self._first_unproven()
            if failed is None:
                return True
            run = failed.check.trials.refuting
            calls = [c for c in run.calls if c.term.value.name == "f"] if run else []
            if not (calls and calls[-1].original):
                break
            state = snapshot(calls[-1].original[0])
            kept = [each for each in self.added if each.holds(state)]
            if kept == self.added:
                break
            self.added = kept
        return False

    def _explain(self, failed: Obligation) -> str:
        name, probe = failed.action.step.name, failed.probes[0]
        if failed.shape is None:
            return f"the constructor is not shown to establish it: {probe.note}".rstrip(": ")
        if probe.verdict != "falsified":
            return f"`{name}` is not shown to keep it: {probe.note}".rstrip(": ")
        return (
            f"`{name}` does not keep it from every state that meets it, though no script reached "
            "such a state; a stronger relation may be provable"
        )
