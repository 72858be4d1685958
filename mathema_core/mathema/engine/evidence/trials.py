"""Run the points that samplers and provers offer, and keep the evidence."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from random import Random
from typing import Any

from ...claims import Point
from ...errors import MathemaError
from ...hookspecs import Provider
from ...ir import Environment, Node, apply, exact_evaluator, postorder
from ...plugin import Disproof, Goal, Model
from ...registry import registry
from ...signatures import constants_of
from ..meaning.data import is_finite, leaves, portable
from ..meaning.models import Case, as_decimals, environment, gather
from ..meaning.problem import Problem
from ..proofs.proving import ProofSession, Shared, over_the_reals
from ..workers.calling import Interrupted
from .agreement import Agreement
from .runs import Run, Runner, call_text, outcome_text
from .shrinking import shrink

MAX_JUDGED = 150  # failing runs of each status that one phase evaluates exactly
MAX_SOLVING = 600  # steps that samplers may ask of the provers
TAME = 1e6  # without an exact model, rounding is not blamed within this factor of 1


class SearchOver(BaseException):
    """Unwinds a sampler or a prover once there is nothing left for it to find."""


class Trials:
    """The core's side of `plugin.Search`."""

    def __init__(self, problem: Problem, cases: Sequence[Case], seed: int) -> None:
        self.problem, self.runner = problem, Runner(problem)
        self.domains = problem.domains
        self.random = Random(seed)
        self.draws, self.proven, self.settled = 0, False, False
        regions = problem.regions.values()
        self._are_scalars = all(r.kind in ("real", "int", "set") and not r.shape for r in regions)
        self._least_odd = math.inf
        self.constants = _constants(problem, cases)
        self.estimated = bool(problem.kinds() & {"derivative", "integral", "limit"})
        self.approximate = _is_approximate(problem, cases)
        self.n = 0  # distinct points that met the premises
        self.called = False  # whether any of them ran the function and had a value to judge
        self.compared = 0  # runs in which the graph was seen to agree
        self.disagreement = ""
        self.refuting: Run | None = None  # fails over the reals too
        self.breaking: Run | None = None  # fails in float64, beyond the allowance
        self.interruptions: list[tuple[Point, Interrupted]] = []
        self.typical: Run | None = None  # an unremarkable run, to vary for the policy lines
        self.exactly_inside = False  # whether some point met the premises over the reals
        self.undefined = ""  # why the claim's own terms had no value, if that happened
        self.faults: list[str] = []
        self.deadline = math.inf
        self._margins: dict[str, float | None] = {}
        self._judged = {"near": 0, "broke": 0, "undefined": 0}
        self._ceiling = math.inf
        self._hint: Environment | None = None
        self._solver = ProofSession(MAX_SOLVING)
        self._agreements: dict[Case, list[Agreement]] = {}
        self.use(cases)

    def use(self, cases: Sequence[Case]) -> None:
        """Take these cases as the exact meaning of the claim."""
        self.cases, self.models = list(cases), [case.model for case in cases]
        self._fixed = list(cases[0].model.fixed) if cases else []
        self._by_key = {self._key(case.model.fixed): case for case in cases}
        self.runner.reader.exact_values = {
            site: self._exact_value(site) for case in cases for site in case.roundoffs
        }

    def _key(self, point: Point) -> str:
        return repr([point[name] for name in self._fixed]) if self._fixed else ""

    def case_of(self, point: Point) -> Case | None:
        """The case that covers a point."""
        return self._by_key.get(self._key(point))

    def _exact_value(self, site: int) -> Any:
        evaluators = {
            c: exact_evaluator([c.roundoffs[site]]) for c in self.cases if site in c.roundoffs
        }
        return lambda env: evaluators[self.case_of(env)](self.environment(env))[0]  # type: ignore[index]

    @property
    def finished(self) -> bool:
        """Whether more runs could change nothing."""
        stopped = len(self.interruptions) > 1 or (self.interruptions and self._ceiling == math.inf)
        only_floats = self.proven or self.runner.reader.exact_values  # as in a round-off claim
        return bool(stopped or (self.breaking and (self.refuting or only_floats)))

    def sample(self, providers: Iterable[Provider], draws: int, seconds: float) -> None:
        """Let samplers offer points, for about `draws` in all."""
        chosen = list(providers)
        self.draws = max(10, draws // (20 if self.estimated else 1))
        self._judged = dict.fromkeys(self._judged, 0)
        self.deadline = self._solver.shared.deadline = time.monotonic() + seconds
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
        self.deadline = math.inf

    def environment(self, point: Point) -> Environment:
        return dict(point) if self._are_scalars else environment(self.problem, point)

    def rehearse(self, point: Point) -> None:
        if time.monotonic() > self.deadline:
            raise SearchOver
        try:
            self.runner.run(point)
        except Interrupted:
            raise SearchOver from None

    def shortfall(self, point: Point) -> float:
        try:
            return self.runner.shortfall(point) if self._inside(point) else math.inf
        except Interrupted as interruption:
            self._interrupted(point, interruption)
            return math.inf

    def _inside(self, point: Point) -> bool:
        if len(point) != len(self.domains):
            return False
        for name, domain in self.domains.items():
            if point[name] not in domain:
                return False
        if self._ceiling < math.inf and _largest(point) > self._ceiling:
            return False
        return not self.problem.dimensions or self._lengths_agree(point)

    def _lengths_agree(self, point: Point) -> bool:
        sizes = self.problem.environment(point)

        def fits(value: Any, shape: Sequence[int | str]) -> bool:
            size = sizes[shape[0]] if isinstance(shape[0], str) else shape[0]
            return len(value) == size and (not shape[1:] or all(fits(v, shape[1:]) for v in value))

        return all(fits(point[n], r.shape) for n, r in self.problem.regions.items() if r.shape)

    def attempt(self, point: Point) -> float | None:
        key = repr([point.get(name) for name in self.domains])
        if key not in self._margins:
            if time.monotonic() > self.deadline:
                raise SearchOver
            run = self._run(point)
            counts = run is not None and self._weigh(run)
            self._margins[key] = run.margin if run and counts else None
            self.n += counts
            self.called |= bool(counts and run and run.calls and not run.vacuous)
            if self.finished or (self.breaking and self._judged["broke"] >= MAX_JUDGED):
                raise SearchOver
        return self._margins[key]

    def replay(self, stored: Point) -> None:
        """Attempt a stored witness, in which a set's member may have become text."""
        point = {name: stored[name] for name in self.domains if name in stored}
        for name, value in point.items():
            members = self.domains[name].region.members
            point[name] = next((m for m in members if ascii(portable(m)) == ascii(value)), value)
        self.attempt(point)

    def _run(self, point: Point) -> Run | None:
        if not self._inside(point):
            return None
        try:
            run = self.runner.run({name: point[name] for name in self.domains})
        except Interrupted as interruption:
            self._interrupted(point, interruption)
            return None
        self._hold_against_graph(run)
        return run

    def _interrupted(self, point: Point, interruption: Interrupted) -> None:
        self.interruptions.append((dict(point), interruption))
        if interruption.reason == "timeout" and _largest(point) > 1000:
            self._ceiling = 1000  # it may just be slow on large inputs, so try small ones
        if self.finished:
            raise SearchOver

    def _hold_against_graph(self, run: Run) -> None:
        case = self.case_of(run.point) if run.calls else None
        if case is None:
            return
        if case not in self._agreements:
            self._agreements[case] = [Agreement(call) for call in case.calls]
        env = self.environment(run.point)
        for logged in run.calls[:8]:
            for agreement in self._agreements[case]:
                if agreement.call.term is not logged.term:
                    continue
                agrees = agreement.check(env, logged)
                self.compared += bool(agrees)
                if agrees is False:
                    self.disagreement = (
                        f"the lifted formula was discarded, because {call_text(logged)} "
                        f"{outcome_text(logged)} and the formula does not"
                    )
                    self.use([])
                    if self.refuting and not self._refutes(self.refuting):
                        self.refuting = None
                    return

    def _weigh(self, run: Run) -> bool:
        """Keep a run if it is a witness, and say whether it counts as evidence."""
        if run.status == "outside":
            return False
        self._note(run)
        if run.status == "passed":
            return True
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
        return run.status != "undefined" or bool(refutes)

    def _note(self, run: Run) -> None:
        if run.error is not None:
            self.undefined = self.undefined or f"{type(run.error).__name__}: {run.error}"
        may_be_typical = self._least_odd and self.n < MAX_JUDGED and run.calls
        if may_be_typical and run.calls[0].error is None and _oddness(run) < self._least_odd:
            self.typical, self._least_odd = run, _oddness(run)
        case = None if self.exactly_inside or self.n > MAX_JUDGED else self.case_of(run.point)
        if case:
            env = self.environment(run.point)
            self.exactly_inside = case.admits(env) or case.admits(as_decimals(env))

    def _refutes(self, run: Run) -> bool:
        """Whether a failing run fails over the reals too."""
        if run.status == "near" and (self.approximate or self.estimated):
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
        return run.status == "broke" and self._beyond_rounding(run)

    def _beyond_rounding(self, run: Run) -> bool:
        """With no exact model: whether the failure is too plain for rounding to have caused it."""
        numbers = [each for each in leaves(run.point) if isinstance(each, float) and each]
        if any(isinstance(call.error, OverflowError) for call in run.calls):
            return False
        compared = run.truth.deciding[1] if run.truth and run.truth.deciding else None
        if isinstance(compared, float) and abs(run.margin) <= 1e-9 * max(1.0, abs(compared)):
            return False
        if not all(1 / TAME <= abs(each) <= TAME for each in numbers):
            return False
        slight = isinstance(compared, float) and abs(run.margin) <= 1e-4 * max(1.0, abs(compared))
        if slight and not self._is_steady(run):
            return False
        results = [call.result for call in run.calls]
        if not is_finite(results) and any(abs(each) > 20 for each in numbers):
            return False  # an exponential may have overflowed
        if any(isinstance(call.error, ValueError) for call in run.calls) or not is_finite(results):
            # Rounding can push an operand just outside a domain, but only at scattered inputs.
            inside = [each.status == "broke" for each in self._runs_near(run.point, 0.01)]
            return sum(inside) >= 0.4 * len(inside) > 0
        if all(float(f"{each:.6g}") == each for each in numbers):
            return True
        nudged = (self._run(_rounded(run.point, digits)) for digits in (6, 7))
        return any(each and each.status == "broke" for each in nudged)

    def _is_steady(self, run: Run) -> bool:
        """Whether nearby inputs miss by about as much. Rounding errors jump about instead."""
        return all(
            each.status == "broke" and abs(each.margin - run.margin) <= abs(run.margin) / 2
            for each in self._runs_near(run.point, 0.1)
        )

    def _runs_near(self, point: Point, share: float) -> list[Run]:
        """Runs on shaken inputs. Some shrink or grow as a whole, to leave a corner inwards."""
        scales = [(1 - share, 1 + share)] * 12 + [(1 - share, 1), (1, 1 + share)] * 3
        runs = (self._run(_shaken(point, Random(i), *each)) for i, each in enumerate(scales))
        return [each for each in runs if each and each.status != "outside"]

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

    def shrink_witnesses(self, seconds: float) -> None:
        """Simplify each witness, keeping it the kind of witness that it is."""
        self.deadline = time.monotonic() + seconds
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
            if time.monotonic() > self.deadline:
                raise SearchOver
            run = self._run(point)
            if run and run.status in ("broke", best.status) and (not exact or self._refutes(run)):
                best = run
            return run is best

        with suppress(SearchOver):
            shrink(self.problem, witness.point, still_breaks)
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
        if total > len(self._margins) or self.interruptions:
            return False
        return all(repr(list(values)) in self._margins for values in product(*members))  # type: ignore[arg-type]


def _largest(point: Point) -> float:
    return max((abs(each) for each in leaves(point) if isinstance(each, int | float)), default=0)


def _oddness(run: Run) -> int:
    vectors = [each for each in run.point.values() if isinstance(each, list)]
    numbers = [each for each in islice(leaves(run.point), 12) if isinstance(each, int | float)]
    return sum(len(each) not in (2, 3) for each in vectors) + sum(
        2 * (not 0.01 < abs(x) < 1000) + (len(repr(x)) > 6) for x in numbers
    )


def _changed(value: Any, change: Callable[[float], float]) -> Any:
    if isinstance(value, Mapping):
        return {name: _changed(each, change) for name, each in value.items()}
    if isinstance(value, list):
        return [_changed(each, change) for each in value]
    return change(value) if type(value) is float else value


def _rounded(point: Point, digits: int) -> Any:
    return _changed(point, lambda x: float(f"{x:.{digits}g}"))


def _shaken(point: Point, random: Random, low: float, high: float) -> Any:
    return _changed(point, lambda x: x * random.uniform(low, high))


def _constants(problem: Problem, cases: Sequence[Case]) -> list[Any]:
    reader = Runner(problem).reader
    found = [reader.literal(t) for t in problem.terms() if t.kind in ("number", "string")]
    for each in postorder(cases[0].nodes if cases else []):
        if each.op == "const" and each.type != "bool" and len(found) < 100:
            found.append(
                each.data
                if each.type != "real"
                else float(each.data)
                if abs(each.data) < 1e308
                else 0
            )
    code = getattr(problem.function, "__code__", None)
    written = constants_of(code) if code else ()
    found += [c for c in leaves(written) if c is not getattr(problem.function, "__doc__", None)]
    return list({(type(c), c): c for c in found if type(c) in (int, float, str)}.values())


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
