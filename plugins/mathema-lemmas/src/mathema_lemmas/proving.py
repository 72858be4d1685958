"""A second attempt at a proof, from the facts that axiom packs state about library calls.

An unknown number stands for more functions than the real one, so only a proof counts here: a
counterexample is believed only once the real code has shown it.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from mathema import ir
from mathema.claims import Point
from mathema.plain_data import assignments, is_finite
from mathema.prove.obligations import Attempt, Obligations
from mathema.registry import registry
from mathema.sandbox.calling import Interrupted, Raised, call, guard
from mathema.search.forks import ForkGuard
from mathema.search.runs import Run, Runner
from mathema.search.trials import SearchOver, Trials
from mathema.semantics.cases import Case, build_case, fixed_points
from mathema.semantics.lifting import installed_rows
from mathema.semantics.problem import Problem
from mathema.settings import Settings

from .opaque import OpaqueCall, OpaqueContext

DRAWS = 300


def prove_by_facts(
    trials: Trials, lemmas: Sequence[Case], settings: Settings, effort: int
) -> Attempt:
    """A proof that real runs bear out; what spoke against one; or nothing."""
    if not any(row.fact for row in installed_rows(sys.modules)):
        return Attempt()
    problem = trials.problem
    try:
        lifted = [_Lifted(problem, fixed) for fixed in fixed_points(problem)]
    except ir.Declined:
        return Attempt()
    if not any(each.instances for each in lifted):
        return Attempt()
    held, attempt = _Held(problem, lifted, settings.seed), Attempt()
    held.deadline = deadline = trials.deadline
    with suppress(SearchOver):
        attempt = Obligations(problem, held, lemmas, deadline, effort).each_case(held.cases)
    if attempt.proof:
        samplers = [each for each in registry().providers("samplers") if each.cost < 50]
        held.sample(samplers, DRAWS)
        attempt.not_run = ForkGuard(held.cases, held, deadline).not_run()
    for run in filter(None, (held.refuting, held.breaking)):
        trials.attempt(run.point)
    if held.disagreement:
        return Attempt(obstacle=held.disagreement)
    if not (attempt.proof and held.compared) or held.interruptions:
        names = ", ".join({f"`{i.fact.row.callable}`": "" for e in lifted for i in e.instances})
        cause = attempt.obstacle or "no run could confirm them"
        return Attempt(obstacle=f"the facts about {names} do not settle it: {cause}")
    trials.compared += held.compared
    trials.exactly_inside |= held.exactly_inside
    return attempt


class _Lifted:
    """One case with opaque calls, and the means to hold its facts against real runs."""

    def __init__(self, problem: Problem, fixed: Point) -> None:
        self.case = case = build_case(problem, fixed, lifting=self._context)
        context = self.context
        self.instances = list(context.instances())
        assumed = [ir.implies(each.inside, each.stated) for each in self.instances]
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
        self.context = OpaqueContext(*arguments)
        return self.context

    def complete(self, env: dict[str, Any]) -> str:
        """Add what each covered call really returns. Says which fact that breaks, if any."""
        for each, evaluate in self._calls:
            if (arguments := evaluate(env)) is not None:
                env[each.value.data] = result = _result(each, arguments)
                kinds = int if each.value.type == "int" else int | float
                if not (isinstance(result, kinds) and is_finite(result)):
                    row = each.facts[0].row
                    shown = ", ".join(map(repr, arguments))
                    return f"`{row.callable}({shown})` returns no {row.returns}, as {row.pack} says"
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
    fact = made.facts[0]
    named: Any = dict(zip(fact.signature.parameters, arguments, strict=True))
    bound = inspect.BoundArguments(fact.signature, named)
    try:
        return call(fact.function, bound.args, bound.kwargs)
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
