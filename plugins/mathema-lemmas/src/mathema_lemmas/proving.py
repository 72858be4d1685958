"""A second attempt at a proof, from what axiom packs and helpers' claims say about calls.

An unknown number stands for more functions than the real one, so only a proof counts here: a
counterexample is believed only once the real code has shown it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from mathema import ir
from mathema.claims import Point
from mathema.plain_data import assignments, is_finite, plain
from mathema.plugin import Proof
from mathema.prove.obligations import Attempt, Obligations
from mathema.registry import registry
from mathema.sandbox.calling import Interrupted, Raised, call, guard
from mathema.sandbox.clock import clock
from mathema.search.forks import ForkGuard
from mathema.search.runs import Run, Runner
from mathema.search.trials import SearchOver, Trials
from mathema.semantics.cases import Case, build_case, fixed_points
from mathema.semantics.problem import Problem
from mathema.settings import Settings

from .helpers import Helpers
from .opaque import OpaqueCall, OpaqueContext
from .points import prove_by_points

DRAWS = 300
MAX_RETRIES = 3  # helpers whose source is tried in place of their claims, one at a time
MAX_NAMED = 4  # calls, in the reason why there is no proof
MAX_POINTS = 40_000  # of a finite domain, at each of which the unknown calls are run
_CLASSES: dict[str, Any] = {"int": int, "real": int | float, "str": str}


def prove_by_facts(
    trials: Trials, lemmas: Sequence[Case], settings: Settings, effort: int
) -> Attempt:
    """A proof that real runs bear out; what spoke against one; or nothing.

    A helper's claims may say less than its source, so each in turn is then followed after all.
    """
    helpers = Helpers(trials.problem, settings, trials.deadline)
    first = _lifted(trials.problem, helpers, ())
    attempt = _prove(first, trials, lemmas, settings, effort)
    used = list({function: None for each in first for function in each.context.helpers_used})
    for function in used[:MAX_RETRIES] if len(used) > 1 else ():
        if attempt.proof or trials.refuting:
            break
        again = _prove(
            _lifted(trials.problem, helpers, [function]), trials, lemmas, settings, effort
        )
        attempt = again if again.proof else attempt
    if attempt.proof or trials.refuting:
        return attempt
    by_points = prove_by_points(trials, lemmas, effort)
    return by_points if by_points.proof else attempt


def _lifted(problem: Problem, helpers: Helpers, followed: Collection[Any]) -> list[_Lifted]:
    found: list[_Lifted] = []
    with suppress(ir.Declined):
        for fixed in fixed_points(problem):
            found.append(_Lifted(problem, fixed, partial(OpaqueContext, helpers, followed)))
        return found
    return []


def _prove(
    lifted: list[_Lifted], trials: Trials, lemmas: Sequence[Case], settings: Settings, effort: int
) -> Attempt:
    problem = trials.problem
    if not any(each.context.calls for each in lifted):
        return Attempt()
    held, attempt = _Held(problem, lifted, settings.seed), Attempt()
    held.deadline = deadline = trials.deadline
    with suppress(SearchOver):
        attempt = Obligations(problem, held, lemmas, deadline, effort).each_case(held.cases)
        if not (attempt.proof or held.refuting) and (by_points := _exhausted(lifted, deadline)):
            attempt = Attempt(by_points, cases=held.cases)
    if attempt.proof:
        samplers = [each for each in registry().providers("samplers") if each.cost < 50]
        held.sample(samplers, DRAWS)
        attempt.not_run = ForkGuard(held.cases, held, deadline).not_run()
    for run in filter(None, (held.refuting, held.breaking)):
        trials.attempt(run.point)
    if held.disagreement:
        return Attempt(obstacle=held.disagreement)
    if not (attempt.proof and held.compared) or held.interruptions:
        names = _names(list(lifted[0].context.calls.values())[:MAX_NAMED]) or "its calls"
        cause = attempt.obstacle or "no run could confirm them"
        return Attempt(obstacle=f"the facts about {names} do not settle it: {cause}")
    trials.compared += held.compared
    trials.exactly_inside |= held.exactly_inside
    assert attempt.proof
    return replace(attempt, proof=_with_what_it_trusts(attempt.proof, lifted))


def _names(calls: Iterable[OpaqueCall]) -> str:
    return ", ".join({f"`{each.name}`": None for each in calls})


def _with_what_it_trusts(proof: Proof, lifted: list[_Lifted]) -> Proof:
    calls = [each for one in lifted for each in one.context.calls.values()]
    sentences = {text: None for each in calls for fact in each.facts for text in fact.trusts}
    if names := _names(each for each in calls if not each.facts and each.value.type != "real"):
        sentences[f"Of {names}, it is known only that the call is pure and returns."] = None
    text = " ".join(filter(None, sentences))
    return Proof(proof.method, text, (proof,)) if text else proof


def _exhausted(lifted: list[_Lifted], deadline: float) -> Proof | None:
    """Evaluate the claim exactly on a finite domain, with the unknown ints and texts really run."""
    grids = [each.grid() for each in lifted]
    total = sum(math.prod(map(len, grid.values())) for grid in grids if grid is not None)
    if None in grids or total > MAX_POINTS:
        return None
    for each, grid in zip(lifted, grids, strict=True):
        assert grid is not None
        evaluate = ir.exact_evaluator(each.case.judgement)
        for values in product(*grid.values()):
            env: dict[str, Any] = dict(zip(grid, values, strict=True))
            if clock.is_past(deadline) or each.complete(env):
                return None
            is_whole = all(value.data in env for value in each.context.calls)
            if not is_whole or any(found is not False for found in evaluate(env)):
                return None
    return Proof("exhaustion", f"The claim is evaluated exactly at each of its {total:,} points.")


class _Lifted:
    """One case with opaque calls, and the means to hold its facts against real runs."""

    def __init__(self, problem: Problem, fixed: Point, make: Callable[..., OpaqueContext]) -> None:
        self._make = make
        self.case = case = build_case(problem, fixed, lifting=self._context)
        context = self.context
        self.instances = list(context.instances())
        assumed = [ir.implies(each.inside, each.stated) for each in self.instances]
        assumed += context.contracts
        case.facts = [each for each in (*assumed, *context.congruences()) if each is not ir.TRUE]
        case.axioms = list(context.used)
        self._calls = [
            (each, _evaluator(each.covered, each.arguments)) for each in context.calls.values()
        ]
        self._facts = [
            (each, Runner(each.fact.problem), _evaluator(each.inside, list(each.values.values())))
            for each in self.instances
        ]

    def _context(self, *arguments: Any) -> OpaqueContext:
        self.context = self._make(*arguments)
        return self.context

    def grid(self) -> dict[str, range] | None:
        """The values of each input, if they are few and no float goes into an unknown call."""
        calls, box = self.context.calls.values(), self.case.model.box
        operands = [a for each in calls for a in each.arguments if isinstance(a, ir.Node)]
        is_exact = all(each.type != "real" for each in ir.postorder(operands))
        if not is_exact or any(each.facts or each.value.type == "real" for each in calls):
            return None
        grid = {}
        for variable in set(ir.variables(*self.case.nodes, *operands)) - self.context.calls.keys():
            known = box.get(variable, ir.Range())
            if variable.type != "int" or not known.high - known.low < MAX_POINTS:
                return None
            grid[variable.data] = range(known.low, known.high + 1)
        return grid

    def complete(self, env: dict[str, Any]) -> str:
        """Add what each covered call really returns. Says which fact that breaks, if any."""
        for each, evaluate in self._calls:
            if (arguments := evaluate(env)) is not None:
                env[each.value.data] = result = _result(each, arguments)
                if not (isinstance(result, _CLASSES[each.value.type]) and is_finite(result)):
                    shown = ", ".join(map(repr, arguments))
                    source = each.facts[0].row.pack if each.facts else "its model"
                    return f"`{each.name}({shown})` returns no {each.value.type}, as {source} says"
        for instance, runner, evaluate in self._facts:
            if (values := evaluate(env)) is not None:
                point, row = dict(zip(instance.values, values, strict=True)), instance.fact.row
                if runner.run(point).status == "broke":
                    fact = f"`{row.fact}`, a fact of {row.pack} about `{row.callable}`"
                    return f"{fact}, fails at {assignments(point)}"
        return ""


def _evaluator(condition: ir.Node, values: Sequence[Any]) -> Any:
    """A function from an environment to the values in floats; None where the condition fails."""
    nodes = [each for each in values if isinstance(each, ir.Node)]
    evaluate = ir.float_evaluator([condition, *nodes])

    def run(env: ir.Environment) -> list[Any] | None:
        holds, *found = evaluate(env)
        if holds is not True or any(each is ir.UNDEFINED for each in found) or not is_finite(found):
            return None
        return [found.pop(0) if isinstance(each, ir.Node) else each for each in values]

    return run


def _result(made: OpaqueCall, arguments: list[Any]) -> Any:
    try:
        return plain(call(made.run, arguments, {}))
    except Raised:
        return None


class _Held(Trials):
    """Runs in which the graphs are given the library's real results."""

    def __init__(self, problem: Problem, lifted: Sequence[_Lifted], seed: int) -> None:
        super().__init__(problem, [each.case for each in lifted], seed)
        self._lifted = {each.case: each for each in lifted}
        self._last: tuple[Point, dict[str, Any]] = {}, {}

    def environment(self, point: Point) -> ir.Environment:
        return self._last[1] if point is self._last[0] else super().environment(point)

    def _hold_against_graph(self, run: Run) -> None:
        if not run.calls or (case := self.case_of(run.point)) is None:
            return
        self._last = run.point, dict(super().environment(run.point))
        guard.announce(run.point)
        try:
            self.disagreement = self._lifted[case].complete(self._last[1])
        except Interrupted as interruption:
            self.interruptions.append((run.point, interruption))
        finally:
            guard.announce(None)
        if self.disagreement or self.interruptions:
            raise SearchOver
        super()._hold_against_graph(run)
