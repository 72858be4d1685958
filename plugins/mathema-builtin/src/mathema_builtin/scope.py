"""Run and lift one call of a function on behalf of the built-in claims."""

from __future__ import annotations

import dis
import linecache
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, product
from typing import Any

from mathema import ir
from mathema.claims import Domain, Point
from mathema.ir import Declined, Environment, Node, Span, apply
from mathema.plain_data import assignments, is_finite, plain
from mathema.plugin import Disproof, Formula, Goal, Outcome, Proof
from mathema.routing import ProofSession, Shared, over_the_reals
from mathema.sandbox.calling import Interrupted, Raised, call, guard
from mathema.sandbox.clock import clock
from mathema.search.agreement import Agreement
from mathema.search.forks import Agreed, ForkGuard
from mathema.search.runs import Runner, call_text, outcome_text
from mathema.semantics.cases import Case, as_decimals, build_case, environment, fixed_points, gather
from mathema.semantics.problem import Problem
from mathema.semantics.value_reader import Logged, NoEvidence
from mathema.settings import Settings
from mathema.verdict.rule import Grounds

from .metering import Meter

_CONTRACT_LIBRARIES = ("icontract", "deal")  # their wrappers raise on the function's behalf
MAX_FORMULAS, MAX_LEADS = 16, 4
EFFORT, GOAL_EFFORT = 600, 120  # for all the goals of an unstated claim, and for one


@dataclass
class Budget:
    """What all the scopes of one function may spend."""

    deadline: float  # on the monotonic clock; only a backstop
    scale: int = 1  # of the budgets that count steps
    may_prove: bool = True
    liftable: bool = True  # until the lifters have declined it once
    meter: Meter = field(default_factory=Meter)
    halts: int = 0  # calls that were stopped by the clock

    @property
    def is_spent(self) -> bool:
        """Whether the function has proved too slow to be run again."""
        return self.halts > 1 or clock.is_past(self.deadline)

    def note(self, stop: Interrupted) -> None:
        """Count a stopped call."""
        self.halts += stop.what.endswith("in time")


class CallScope:
    """The runs and formulas of `plugin.Scope`. The problem's relation is `raises(f(...))`."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget, self.domains = problem, budget, problem.domains
        self._runner, self._term = Runner(problem), problem.relation.args[0]
        self._slots = [str(slot) for slot in problem.subject.slots(self._term)]
        self._values = [
            self._runner.reader.value(arg.args[0] if arg.kind == "keyword" else arg)
            for arg in self._term.args
        ]
        self._outcomes: dict[str, Outcome] = {}
        self._unchecked: list[tuple[Point, Logged]] = []  # not yet held against the formulas
        self._obstacle = ""
        self._meets_premises = False
        self.agreed: list[Agreed] = []
        self._typical: Point = {}
        self._on_forks: list[Point] = []  # the points that were run to confirm forks
        self._leads: list[Environment] = []
        self._known_leads: dict[Node, list[Environment]] = {}
        self._unlifted: tuple[Formula, list[Environment]] | None = None  # leads to such code
        shared = Shared(self._leads.append, budget.deadline)
        self._session = ProofSession(EFFORT * budget.scale, shared)

    def admits(self, point: Point) -> bool:
        if not all(point[name] in domain for name, domain in self.domains.items()):
            return False
        sizes = self.problem.environment(point)
        for name, region in self.problem.regions.items():
            size = region.shape[0] if region.shape else None
            if isinstance(size, str) and len(point[name]) != sizes[size]:
                return False
        if not self.meets_premises(point):
            return False
        if not self.problem.only_where_defined:
            return True
        outcome = self.run(point)
        if not self.problem.assumed_defined:
            return not outcome.stopped
        return outcome.returned and is_finite(outcome.result, allow_complex=False)

    def meets_premises(self, point: Point) -> bool:
        try:
            return not (self.problem.premises and self._runner.shortfall(point))
        except Interrupted:
            return False

    @property
    def constrained(self) -> set[str]:
        terms = (term for premise in self.problem.premises for term in premise.walk())
        return {term.value for term in terms if term.kind == "name"}

    def environment(self, point: Point) -> Environment:
        return environment(self.problem, point)

    def _plain_values(self, point: Point) -> list[Any]:
        env = self.problem.environment(point)
        return [value(env) for value in self._values]

    def arguments(self, point: Point) -> Mapping[str, Any]:
        def contain(value: Any, container: Domain) -> Any:
            return container.build(value) if type(value) is list else value

        values, env = self._plain_values(point), self.problem.environment(point)
        args, kwargs = self.problem.subject.arrange(self._term, values, contain, env)
        return dict(zip(self._slots, [*args, *kwargs.values()], strict=True))

    def split(self, given: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """Those arguments as the call passes them: by position, and by keyword."""
        keywords = [arg.value for arg in self._term.args if arg.kind == "keyword"]
        args = [value for slot, value in given.items() if slot not in keywords]
        return args, {name: given[name] for name in keywords}

    def run(self, point: Point, again: bool = False) -> Outcome:
        if again:
            return self._call(point)
        key = repr([point[name] for name in self.domains])
        if key not in self._outcomes:
            self._outcomes[key] = self._call(point)
        return self._outcomes[key]

    def _call(self, point: Point) -> Outcome:
        if self.budget.is_spent:
            return Outcome(point, stopped=True)
        earlier, guard.seen = guard.seen, {}
        guard.announce(point)
        try:
            outcome = self._attempt(point)
        except Interrupted as stop:
            self.budget.note(stop)
            outcome = Outcome(point, stopped=True)
        except (NoEvidence, TypeError, ValueError, OverflowError):  # no such argument can be built
            outcome = Outcome(point, stopped=True)
        finally:
            guard.announce(None)
            seen, guard.seen = guard.seen, earlier
            earlier.update(seen)
        if not outcome.stopped:
            logged = Logged(self._term, {}, [], outcome.result, outcome.error)
            self._unchecked.append((point, logged))
        return replace(outcome, effects=tuple(seen)) if seen else outcome

    def _attempt(self, point: Point) -> Outcome:
        given = self.arguments(point)
        callee = self.problem.subject
        args, kwargs = self.split(given)
        try:
            with self.budget.meter.limit():
                result = call(callee.function, args, kwargs)
        except Raised as raised:
            deliberate, place = self._origin(raised)
            return Outcome(point, None, raised.error, deliberate, place, arguments=given)
        return Outcome(point, plain(result), arguments=given)

    def _origin(self, raised: Raised) -> tuple[bool, Span | None]:
        package = str(getattr(self.problem.function, "__module__", "")).partition(".")[0]
        own = [step for step in raised.trail if step.module.partition(".")[0] == package]
        if not own:
            return raised.trail[-1].module.partition(".")[0] in _CONTRACT_LIBRARIES, None
        last, file = raised.trail[-1], own[-1].code.co_filename
        deliberate = last.code.co_code[last.offset] == dis.opmap["RAISE_VARARGS"]
        if last is not own[-1] and isinstance(raised.error, ArithmeticError):
            deliberate = False  # a library's guard, such as that of `Fraction(1, 0)`
        text = linecache.getline(file, own[-1].line).strip()
        return deliberate, Span(file, own[-1].line, text)

    def describe(self, outcome: Outcome) -> str:
        point = outcome.point
        if any(arg.kind == "record" for arg in self._term.walk()):
            text = f"{self.problem.name}({assignments(self.problem.presentable(point))})"
        else:
            text = call_text(Logged(self._term, {}, self._plain_values(point), None, None))
        if outcome.stopped:
            return f"{text} had to be stopped"
        return f"{text} {outcome_text(Logged(self._term, {}, [], outcome.result, outcome.error))}"

    @cached_property
    def _cases(self) -> dict[Formula, tuple[Case, Agreement]]:
        cases = {}
        try:
            choices = fixed_points(self.problem)
            if len(choices) > MAX_FORMULAS:
                raise Declined("the arguments have too many combinations of listed values")
            for case in (build_case(self.problem, fixed) for fixed in choices):
                own = next((each for each in case.calls if each.term is self._term), None)
                if own is None:
                    raise Declined("the call could not be lifted")
                formula = Formula(case.model, own.lifted)
                self._require_whole(formula)
                cases[formula] = case, Agreement(own)
        except Declined as declined:
            self._obstacle, self.budget.liftable = str(declined), False
        return cases

    def _require_whole(self, formula: Formula) -> None:
        earlier: list[Node] = []
        for failure in formula.lifted.failures:
            here = ir.conjunction([*earlier, failure.condition])
            if failure.error is ir.Unlifted and not self.rules_out(formula, here):
                self._unlifted = formula, self._leads[-MAX_LEADS:]
                raise Declined(failure.note, failure.span)
            earlier.append(apply("not", failure.condition))

    @property
    def formulas(self) -> Sequence[Formula]:
        cases = self._cases
        self._compare_new_runs()
        return [] if self._obstacle else list(cases)

    def _compare_new_runs(self) -> None:
        while self._unchecked and not self._obstacle:
            self._compare(*self._unchecked.pop())

    @property
    def obstacle(self) -> str:
        return "" if self.formulas else self._obstacle

    def _compare(self, point: Point, logged: Logged) -> None:
        """The first guard, and the third: a run that agrees and certainly meets the premises."""
        if not all(point[name] in domain for name, domain in self.domains.items()):
            return
        env = self.environment(point)
        for case, agreement in self._cases.values():
            if all(point[name] == value for name, value in case.model.fixed.items()):
                agrees = agreement.check(env, logged)
                if agrees is False:
                    self._obstacle = f"a run at {assignments(point)} contradicts the lifted formula"
                if agrees:
                    self.agreed.append(Agreed(case, point, env))
                if agrees and not self._meets_premises:
                    self._meets_premises = case.admits(env) or case.admits(as_decimals(env))

    def grounds(self, proof: Proof, typical: Point) -> tuple[Grounds, list[Point]]:
        """What a proof about the formulas rests on, and the points that were run on its forks."""
        self._typical = typical
        may_prove = self.budget.may_prove and bool(self.formulas)
        not_run = self._forks.not_run() if may_prove else None
        grounds = Grounds(
            proof=proof,
            agreeing_runs=len(self.agreed),
            has_disagreement=not self.formulas,
            has_counterexample=False,
            meets_premises=self._meets_premises,
            has_open_question=not may_prove,
            forks_not_run=not_run,
        )
        return grounds, self._on_forks

    @cached_property
    def _forks(self) -> ForkGuard:
        cases = [case for case, _ in self._cases.values()]
        return ForkGuard(cases, self, self.budget.deadline, GOAL_EFFORT * self.budget.scale)

    @property
    def disagreement(self) -> str:
        return self.obstacle

    def run_near(self, case: Case, env: Environment) -> None:
        formula = next(each for each, (own, _) in self._cases.items() if own is case)
        for point in self._near(formula, [env], self._typical):
            self._on_forks.append(self.run(point).point)
        self._compare_new_runs()

    def repeat(self, point: Point) -> None:
        self.run(point, again=True)

    def discard_formula(self, why: str) -> None:
        self._obstacle = f"the lifted formula was discarded, because {why}"

    def settle(self, formula: Formula, condition: Node) -> Proof | Disproof | None:
        """Ask the provers to show that a condition never holds."""
        model = formula.model
        goal = over_the_reals(Goal(apply("not", condition), model.box, model.premises))
        self._leads.clear()
        outcome = self._session.prove(goal, GOAL_EFFORT * self.budget.scale)
        # A goal that is put again is answered from memory, with no new leads.
        self._leads[:] = self._known_leads[condition] = [
            *self._known_leads.get(condition, ()),
            *self._leads,
        ]
        return outcome

    def rules_out(self, formula: Formula, condition: Node) -> bool:
        return isinstance(self.settle(formula, condition), Proof)

    def leads(self, formula: Formula, typical: Point) -> Iterator[Point]:
        """The runnable points near those that the provers last suggested."""
        return self._near(formula, self._leads[-MAX_LEADS:], typical)

    def blind_spots(self, typical: Point) -> Iterator[Point]:
        """Points that reach code which could not be lifted, however seldom a draw would."""
        if not self.formulas and self._unlifted:
            yield from self._near(*self._unlifted, typical)

    def _near(self, formula: Formula, leads: list[Environment], typical: Point) -> Iterator[Point]:
        return self.points_near(formula.model.fixed, leads, typical)

    def points_near(
        self, fixed: Point, leads: list[Environment], typical: Point
    ) -> Iterator[Point]:
        """The runnable points near a solver's values. `typical` fills in what those lack."""
        for env in leads:
            # A lead may be only that some vector is empty.
            empty = {
                n
                for n, r in self.problem.regions.items()
                if r.shape and env.get(str(r.shape[0])) == 0
            }
            env = {**env, **{name: [] for name in empty}}
            options = [
                [fixed[name]]
                if name in fixed
                else list(domain.nearest(gather(name, domain.region, env, typical[name])))
                for name, domain in self.domains.items()
            ]
            for values in islice(product(*options), 27):
                point = dict(zip(self.domains, values, strict=True))
                if self.admits(point):
                    yield point


def call_scope(problem: Problem, settings: Settings) -> CallScope:
    """A scope with a budget of its own, for a plugin that makes the problem itself."""
    return CallScope(problem, Budget(time.monotonic() + settings.timeout))
