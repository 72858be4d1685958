"""Run the points that samplers and provers offer, and keep the evidence."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice, product
from random import Random
from typing import Any

from ..claims import Point
from ..contracts import Disproof, Goal, Model
from ..errors import MathemaError
from ..hookspecs import Provider
from ..ir import Environment, Node, apply, exact_evaluator, postorder
from ..ir.ops import Undecided
from ..plain_data import leaves, plain
from ..registry import registry
from ..routing import ProofSession, Shared, over_the_reals
from ..sandbox.calling import Interrupted
from ..sandbox.clock import clock
from ..semantics.allowance import Allowance
from ..semantics.cases import Case, as_decimals, environment, gather
from ..semantics.problem import Problem
from ..semantics.state import POINT
from ..settings import LARGE
from .agreement import Agreement
from .forks import Agreed
from .overruns import NeverReturns, Workload, has_stalled, largest
from .runs import Run, Runner, call_text, outcome_text

MAX_JUDGED = 150  # failing runs of each status that one phase evaluates exactly
FAR_APART = 1e-3  # a miss, as a share of the sides
MAX_COMPARED = 8  # calls of one run that are held against the formula
LONG = 1100  # elements, beyond which a vector is not worth holding against a formula
MAX_NESTED = 100_000  # likewise, turns of a formula's nested reductions
VERY_LONG = 20_000  # elements, beyond which a vector is not evaluated exactly
MAX_SOLVING = 600  # steps that samplers may ask of the provers


class SearchOver(BaseException):
    """Unwinds a sampler or a prover once there is nothing left for it to find."""


class Trials:
    """The core's side of `plugin.Search`."""

    def __init__(
        self, problem: Problem, cases: Sequence[Case], seed: int, deadline: float = math.inf
    ) -> None:
        self.problem, self.runner = problem, Runner(problem)
        self.domains = problem.domains
        self.random = Random(seed)
        self.draws, self.proven, self.settled = 0, False, False
        regions = problem.regions.values()
        are_scalars = all(r.kind in ("real", "int", "set") and not r.shape for r in regions)
        self._are_scalars = are_scalars and not problem.is_exact
        self._narrow = {
            n: held for n, d in self.domains.items() if (held := getattr(d, "held", None))
        }
        self._least_odd = math.inf
        self.constants = registry().service("constants")(problem, cases)
        self.estimated = bool(problem.kinds() & {"derivative", "integral", "limit"})
        self.approximate = _is_approximate(problem, cases)
        self.n = 0  # distinct points that met the premises
        self.called = False  # whether any of them ran the function and had a value to judge
        self.compared = 0  # runs in which the graph was seen to agree
        self.agreed: list[Agreed] = []  # and the points of those
        self.disagreement = ""
        self.refuting: Run | None = None  # fails over the reals too
        self.breaking: Run | None = None  # fails in float64, beyond the allowance
        self.interruptions: list[tuple[Point, Interrupted]] = []
        self.typical: Run | None = None  # an unremarkable run, to vary for the policy lines
        self.exactly_inside = False  # whether some point met the premises over the reals
        self.undefined = ""  # why the claim's own terms had no value, if that happened
        self.unevaluable: Run | None = None  # the same, where floats are not to blame
        self.ambiguous: Run | None = None  # its truth turns on when a variable is read
        self.left_out: Run | None = None  # a term on the inputs alone has no value there
        self.nearest_miss: Run | None = None  # the worst of those that the allowance let pass
        self.set_aside: list[Point] = []  # runs that were merely too long
        self.faults: list[str] = []
        self.deadline = deadline  # only a backstop
        self._workload: Workload | None = None  # of the samplers, while they are at work
        self._margins: dict[str, float | None] = {}
        self._judged = {"near": 0, "broke": 0, "undefined": 0}
        self._judge = registry().service("rounding_judge")(problem, self._run)
        self._hint: Environment | None = None
        self._solver = ProofSession(MAX_SOLVING)
        self._agreements: dict[Case, list[Agreement]] = {}
        self.endings = registry().service("endings")(self)
        self.use(cases)

    def use(self, cases: Sequence[Case]) -> None:
        """Take these cases as the exact meaning of the claim."""
        self.cases: list[Case] = self.endings.restate(cases)
        self.models = [case.model for case in self.cases]
        self.runner.sizing.cases = self.cases
        self._fixed = list(cases[0].model.fixed) if cases else []
        self._by_key = {self._key(case.model.fixed): case for case in cases}
        self.runner.reader.exact_values = {
            site: self._exact_value(site) for case in cases for site in case.roundoffs
        }

    def _key(self, point: Point) -> str:
        return repr([point[name] for name in self._fixed]) if self._fixed else ""

    def case_of(self, point: Point) -> Case | None:
        """The case that covers a point, unless that is too long to evaluate exactly."""
        if self.problem.dimensions and max(self.problem.sizes(point).values()) > VERY_LONG:
            return None
        return self._by_key.get(self._key(point))

    def _exact_value(self, site: int) -> Any:
        compiled = registry().service("exact_result", exact_evaluator)
        evaluators = {c: compiled([c.roundoffs[site]]) for c in self.cases if site in c.roundoffs}

        def exact_value(env: Environment) -> Any:
            coded = {**env, **env.get(POINT, {})}
            return evaluators[self.case_of(coded)](self.environment(coded))[0]  # type: ignore[index]

        return exact_value

    @property
    def finished(self) -> bool:
        """Whether more runs could change nothing."""
        only_floats = self.proven or self.runner.reader.exact_values  # as in a round-off claim
        is_settled = self.breaking and (self.refuting or only_floats or self.endings.have_enough)
        return bool(self.interruptions or is_settled)

    def sample(self, providers: Iterable[Provider], draws: int, seconds: float = math.inf) -> None:
        """Let samplers offer points, for about `draws` in all. A verdict gives no `seconds`."""
        self.deadline = min(self.deadline, time.monotonic() + seconds)
        chosen = list(providers)
        shapes = (region.shape for region in self.problem.regions.values())
        elements = sum(math.prod(n for n in each if isinstance(n, int)) for each in shapes)
        cost = 20 if self.estimated else min(20, 1 + elements // LONG)
        self.draws = max(10, draws // cost)
        self._judged = dict.fromkeys(self._judged, 0)
        self._workload = Workload()
        for provider in chosen:
            sampler = None if self.finished else registry().load(provider)
            try:
                if sampler:
                    sampler(self)
            except SearchOver:
                break
            except MathemaError:
                raise
            except Exception as error:
                if os.environ.get("MATHEMA_DEBUG"):
                    raise
                self.faults.append(registry().blame(provider, error))
        self._workload = None

    def environment(self, point: Point) -> Environment:
        return dict(point) if self._are_scalars else environment(self.problem, point)

    def _charge(self, point: Point) -> None:
        """End the search if it has had its share of work, or of time."""
        if clock.is_past(self.deadline):
            raise SearchOver
        if self._workload and self._workload.is_spent(lambda: self._rerun(point)):
            raise SearchOver

    def _rerun(self, point: Point) -> None:
        if self._inside(point):
            self.endings.repeat(point)

    def rehearse(self, point: Point) -> None:
        self._charge(point)
        try:
            self.endings.repeat(point)
        except Interrupted:
            raise SearchOver from None

    def shortfall(self, point: Point) -> float:
        try:
            return self.runner.shortfall(point) if self._inside(point) else math.inf
        except Interrupted as interruption:
            self._interrupted(point, interruption)
            return math.inf

    def _inside(self, point: Point) -> bool:
        return not self._is_too_large(point) and self._in_domains(point)

    def _is_too_large(self, point: Point) -> bool:
        return bool(self.set_aside) and largest(point) > self.runner.ceiling

    def _in_domains(self, point: Point) -> bool:
        if len(point) != len(self.domains):
            return False
        for name, domain in self.domains.items():
            if point[name] not in domain:
                return False
        return not self.problem.dimensions or self._lengths_agree(point)

    def _lengths_agree(self, point: Point) -> bool:
        sizes = self.problem.sizes(point)

        def fits(value: Any, shape: Sequence[int | str]) -> bool:
            size = sizes[shape[0]] if isinstance(shape[0], str) else shape[0]
            return len(value) == size and (not shape[1:] or all(fits(v, shape[1:]) for v in value))

        return all(fits(point[n], r.shape) for n, r in self.problem.regions.items() if r.shape)

    def attempt(self, point: Point) -> float | None:
        point = self._held(point)
        key = repr([point.get(name) for name in self.domains])
        if key not in self._margins:
            self._charge(point)
            run = self._run(point)
            counts = run is not None and self._weigh(run)
            self._margins[key] = run.margin if run and counts else None
            self.n += counts
            self.called |= bool(counts and run and run.calls and not run.vacuous)
            if self.finished or (self.breaking and self._judged["broke"] >= MAX_JUDGED):
                raise SearchOver
        return self._margins[key]

    def _held(self, point: Point) -> Point:
        """A point as containers of narrow floats would hold it."""
        if not self._narrow:
            return point
        return point | {n: held(point[n]) for n, held in self._narrow.items() if n in point}

    def replay(self, stored: Point) -> None:
        """Attempt a stored witness."""
        if (point := self.restored(stored)) is not None:
            self.attempt(point)

    def restored(self, stored: Point) -> Point | None:
        """A stored witness as a point; None if it is outside."""
        point = self.problem.restored(stored)
        return point if self._inside(self._held(point)) else None

    def _run(self, point: Point) -> Run | None:
        point = self._held(point)
        if not self._in_domains(point):
            return None
        point = {name: point[name] for name in self.domains}
        try:
            run: Run | None = self.endings.endless(point)
            if run or self._is_too_large(point):
                return run
            made: Run = self.endings.run(point)
        except Interrupted as interruption:
            run = self._if_endless(point) if interruption.reason == "timeout" else None
            if run is None:
                self._interrupted(point, interruption)
            return run
        self._hold_against_graph(made)
        return made

    def _if_endless(self, point: Point) -> Run | None:
        try:
            run: Run | None = self.endings.endless(point, is_stuck=True)
        except Interrupted:
            return None
        return run

    def _interrupted(self, point: Point, interruption: Interrupted) -> None:
        if interruption.reason == "timeout" and self.is_long(point):
            raise SearchOver  # the shorter vectors have been run, and say what they said
        may_be_counting = interruption.reason == "timeout" and largest(point) > LARGE
        if may_be_counting and not has_stalled(lambda: self.runner.run(point)):
            self.put_aside(point)
            return
        self.interruptions.append((dict(point), interruption))
        raise SearchOver

    def is_long(self, point: Point) -> bool:
        """Whether a vector of the point, or its run, is too long to follow step by step."""
        if self.problem.dimensions and max(self.problem.sizes(point).values()) > LONG:
            return True
        return bool(self.endings.is_endless(point))

    def put_aside(self, point: Point) -> None:
        """Note a run that was merely too long. From here on, only smaller inputs are run."""
        self.set_aside.append(dict(point))
        self.runner.ceiling = LARGE

    def _hold_against_graph(self, run: Run) -> None:
        case = self.case_of(run.point) if run.calls else None
        if case is None or self.is_long(run.point):
            return
        length = max(self.problem.sizes(run.point).values(), default=0)
        if length and length ** max(each.height for each in case.nodes) > MAX_NESTED:
            return
        if case not in self._agreements:
            self._agreements[case] = [Agreement(call) for call in case.calls]
        env = self.environment(run.point)
        if kind := _library_scalar_passed_on(run):
            self.discard_formula(f"it does not say how a `{kind}` is passed on")
            return
        compared = self.compared
        for logged in run.calls[:MAX_COMPARED]:
            for agreement in self._agreements[case]:
                if agreement.call.term is not logged.term:
                    continue
                agrees = agreement.check(env, logged)
                self.compared += bool(agrees)
                if agrees is False:
                    ran = f"{call_text(logged)} {outcome_text(logged)}"
                    self.discard_formula(f"{ran} and the formula does not")
                    return
        if self.compared > compared and run.status != "outside":
            self.agreed.append(Agreed(case, run.point, env))

    def discard_formula(self, why: str) -> None:
        """Go on without the lifted formula, which a run has contradicted."""
        self.disagreement = f"the lifted formula was discarded, because {why}"
        self.use([])
        if self.refuting and not self._refutes(self.refuting):
            self.refuting = None

    def run_near(self, case: Case, env: Environment) -> None:
        """Attempt the inputs around a solver's values, even if the search has ended."""
        with suppress(SearchOver):
            self.attempt_near(case.model, env)

    def repeat(self, point: Point) -> None:
        """Run a point again. It counts for nothing."""
        with suppress(Interrupted):
            self.endings.repeat(point)

    def _weigh(self, run: Run) -> bool:
        """Keep a run if it is a witness, and say whether it counts as evidence."""
        if run.status == "outside":
            self.left_out = self.left_out or (run if run.error else None)
            return False
        if run.status == "ambiguous":
            self.ambiguous = self.ambiguous or run
            return False
        if run.status == "undefined":
            return self._weigh_undefined(run)
        self._note(run)
        if run.status == "passed":
            return True
        if run.status == "near" and not (
            self.nearest_miss and self.nearest_miss.margin <= run.margin
        ):
            self.nearest_miss = run
        self._judged[run.status] += 1
        limit = MAX_JUDGED // 10 if self.proven and run.status == "near" else MAX_JUDGED
        wanted = not self.refuting or (run.status == "broke" and self.refuting.status != "broke")
        refutes = (
            wanted and (self._judged[run.status] <= limit or self._hint) and self._refutes(run)
        )
        if refutes:
            self.refuting = run
        broke = run.status == "broke" and not self.estimated
        if (broke and not self.breaking) or (refutes and run.status != "near"):
            self.breaking = run
        return True

    def _weigh_undefined(self, run: Run) -> bool:
        """A run with no truth in floats. It counts only if the exact run breaks the claim."""
        error, case = run.error, self.case_of(run.point)
        if error is not None:
            self.undefined = self.undefined or f"{type(error).__name__}: {error}"
        self._judged["undefined"] += 1
        if self.refuting or (self._judged["undefined"] > MAX_JUDGED and not self._hint):
            return False
        fails = case.fails_exactly(self.environment(run.point)) if case else None
        if fails and "roundoff" not in self.problem.kinds():
            self.refuting = self.breaking = run
            return True
        of_floats = error is None or isinstance(error, OverflowError | Undecided)
        is_misfit = isinstance(error, TypeError | AttributeError | LookupError)
        if is_misfit or (
            fails is None and not of_floats and (case or self._judge.is_tame(run.point))
        ):
            self.unevaluable = self.unevaluable or run
        return False

    def _note(self, run: Run) -> None:
        may_be_typical = self._least_odd and self.n < MAX_JUDGED and run.calls
        if may_be_typical and run.calls[0].error is None and _oddness(run) < self._least_odd:
            self.typical, self._least_odd = run, _oddness(run)
        case = None if self.exactly_inside or self.n > MAX_JUDGED else self.case_of(run.point)
        if case:
            env = self.environment(run.point)
            self.exactly_inside = case.admits(env) or case.admits(as_decimals(env))

    def _refutes(self, run: Run) -> bool:
        """Whether a failing run fails over the reals too."""
        if run.calls and isinstance(stop := run.calls[-1].error, NeverReturns):
            return stop.over_the_reals
        if run.status == "near" and (self.estimated or self._is_meant_to_be_near(run)):
            return False
        if run.status in ("ambiguous", "outside"):
            return False
        if self.estimated and run.truth:
            return run.status == "broke"
        case = self.case_of(run.point)
        if case and "roundoff" not in self.problem.kinds():
            env, thorough = self.environment(run.point), run.status != "near"
            hint = [{**env, **self._hint}] if self._hint else []
            for reading in (env, as_decimals(env), *hint):
                fails = case.fails_exactly(reading, thorough)
                if fails:
                    return True
                if fails is None:
                    break
            else:
                return False
        if run.status == "near":
            return self._is_wrong_but_tiny(run)
        self.runner.measure(run)
        return run.status == "broke" and bool(self._judge.is_beyond_rounding(run))

    def _is_meant_to_be_near(self, run: Run) -> bool:
        """Whether a miss within the allowance is no fault, even if it is one over the reals."""
        if not self.approximate:
            return False
        return not self._is_wrong_but_tiny(run)

    def _is_wrong_but_tiny(self, run: Run) -> bool:
        """Whether the sides pass only by being tiny, and differ as rounding never does."""
        assert run.truth
        leeway, (op, *sides) = run.truth.leeway, run.truth.deciding or ("",)
        has_floor = isinstance(leeway, Allowance) and leeway.has_floor and op != "approx"
        if not has_floor or not all(type(each) is float and each for each in sides):
            return False
        is_far = abs(run.margin) > FAR_APART * max(map(abs, sides))
        return bool(is_far and self._judge.is_tame(run.point) and self._judge.is_smooth(run))

    def attempt_near(self, model: Model, environment: Environment) -> None:
        sizes = {name: environment.get(name, 1) for name in self.problem.dimensions}
        if not all(isinstance(size, int) and 0 <= size <= 10_000 for size in sizes.values()):
            return
        options = []
        for name, domain in self.domains.items():
            if name in model.fixed:
                options.append([model.fixed[name]])
                continue
            default = next(iter(domain.edges(sizes)), None)
            if default is None:
                return
            options.append(list(domain.nearest(gather(name, domain.region, environment, default))))
        self._hint = environment
        try:
            for values in islice(product(*options), 64):
                self.attempt(dict(zip(self.domains, values, strict=True)))
        finally:
            self._hint = None

    def solve(self, model: Model, condition: Node) -> Environment | None:
        leads: list[Environment] = []
        self._solver.shared = Shared(leads.append, self.deadline)
        goal = over_the_reals(Goal(apply("not", condition), model.box, model.premises))
        outcome = self._solver.prove(goal, effort=MAX_SOLVING // 6)
        if outcome is None:
            return leads[-1] if leads else None
        return outcome.point if isinstance(outcome, Disproof) else None

    def shrink_witnesses(self) -> None:
        """Simplify each witness, keeping it the kind of witness that it is."""
        self._workload = Workload()
        same = self.refuting is self.breaking
        self.refuting = self.refuting and self._shrunk(self.refuting, exact=True)
        self.breaking = (
            self.refuting if same else self.breaking and self._shrunk(self.breaking, False)
        )
        if self.breaking and not self.refuting and self._refutes(self.breaking):
            self.refuting = self.breaking

    def _shrunk(self, witness: Run, exact: bool) -> Run:
        best = witness

        def still_breaks(point: Point) -> bool:
            nonlocal best
            self._charge(point)
            run = self._run(point)
            if run and run.status in ("broke", best.status) and (not exact or self._refutes(run)):
                best = run
            return run is best

        with suppress(SearchOver):
            registry().service("shrink")(self.problem, witness.point, still_breaks)
        return best

    def covers_domain(self) -> bool:
        """Whether every point of a finite domain was attempted."""
        members = [domain.members() for domain in self.domains.values()]
        total = 1
        for values in members:
            total *= (
                len(values[: len(self._margins) + 1])
                if values is not None
                else len(self._margins) + 1
            )
        if total > len(self._margins) or self.interruptions or self.set_aside:
            return False
        return all(repr(list(values)) in self._margins for values in product(*members))  # type: ignore[arg-type]


def _library_scalar_passed_on(run: Run) -> str:
    """The type of a scalar such as `np.uint8` that one call handed to another. Graphs lose it."""
    for logged in run.calls[1:MAX_COMPARED]:
        for value in islice(leaves(logged.values), MAX_COMPARED):
            if not isinstance(value, (int, float)) and isinstance(plain(value), int | float):
                return type(value).__name__
    return ""


def _oddness(run: Run) -> int:
    vectors = [each for each in run.point.values() if isinstance(each, list)]
    numbers = [each for each in islice(leaves(run.point), 12) if isinstance(each, int | float)]
    return sum(len(each) not in (2, 3) for each in vectors) + sum(
        2 * (not 0.01 < abs(x) < 1000) + (len(repr(x)) > 6) for x in numbers
    )


def _is_approximate(problem: Problem, cases: Sequence[Case]) -> bool:
    """Whether a tiny miss is expected: under `~=`, or from a constant that is a rounded float."""
    if any(term.kind == "compare" and "approx" in term.value for term in problem.terms()):
        return True
    return any(
        each.op == "const"
        and each.type == "real"
        and 1e-300 < abs(each.data) < 1e300
        and float(f"{float(each.data):.15g}") != float(each.data)
        for case in cases
        for each in postorder(case.nodes)
    )
