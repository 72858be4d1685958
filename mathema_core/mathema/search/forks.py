"""A guard on `proven`: each side of each fork that the lifter took is run, or cannot be reached.

A formula is only known to be right where a real run has agreed with it. A line that a run executes
and that was never lifted is a disagreement too.
"""

from __future__ import annotations

import dis
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from types import FrameType
from typing import NamedTuple, Protocol

from .. import ir
from ..claims import Point
from ..contracts import Disproof, Goal, Proof
from ..ir import Environment, Fork, Node, Span, apply
from ..ir.evaluate import Evaluator
from ..plain_data import leaves
from ..routing import ProofSession, Shared, over_the_reals
from ..sandbox.lines import Listener, following
from ..semantics.cases import Case

SIDE_EFFORT = 300  # for an input that takes one side
SIDES_IN_FULL = 5  # how many sides of one claim may take all of that
# Forks share a place in a chain of comparisons, a helper that is called twice or an unrolled loop.
MAX_APART = 6  # of those, how many are each confirmed alone; one run will do for all the rest
MAX_INSTANCES = 32  # of the rest
SHORT_LENGTH = 3  # of a vector that is steered into a loop's fork: an element and its neighbours
MAX_LOOKED_UP = 400  # runs among which a side is sought before a solver is asked
MAX_FOLLOWED = 40  # runs whose lines are followed, to see a loop's forks

Function = tuple[str, int]  # a file and a first line
SideKey = tuple[Span | None, bool, int]  # a place, a side, and which of the forks at that place


class Agreed(NamedTuple):
    """A real run that the formula agreed with."""

    case: Case
    point: Point
    env: Environment


class Runs(Protocol):
    """What the guard needs of whoever runs the function."""

    agreed: list[Agreed]

    @property
    def disagreement(self) -> str:
        """Why the formula was discarded, if it was."""

    def run_near(self, case: Case, env: Environment) -> None:
        """Run the inputs around a solver's values, holding the formula against each."""

    def repeat(self, point: Point) -> None:
        """Run a point again. It counts for nothing."""

    def discard_formula(self, why: str) -> None:
        """Note a disagreement."""


@dataclass
class _Side:
    """One way out of a fork in the source, and in each case the conditions that lead there."""

    span: Span | None
    is_true: bool
    conditions: dict[Case, list[Node]] = field(default_factory=dict)

    def __str__(self) -> str:
        side = "true" if self.is_true else "false"
        test = f"`{self.span.text}`" if self.span and self.span.text else "a test"
        return f"{self.span or ''} where {test} is {side}".strip()


class _Jumps:
    """The forks inside loops. No formula says which way those went, so real runs are watched."""

    def __init__(self) -> None:
        self._expected: dict[tuple[str, int], dict[Node, Span]] = {}
        # By line and then by instruction, where each conditional jump was seen to go.
        self._targets: dict[tuple[str, int], dict[tuple[int, int], set[int]]] = {}

    def expect(self, span: Span, condition: Node) -> None:
        self._expected.setdefault((span.file, span.line), {})[condition] = span

    def is_one_way(self, span: Span) -> bool:
        return any((each.file, each.line) == (span.file, span.line) for each in self.one_way())

    def one_way(self) -> Iterator[Span]:
        """A fork of each line whose jumps have not been seen to go both ways."""
        for line, spans in self._expected.items():
            jumps = self._targets.get(line)
            both_ways = sum(len(targets) > 1 for targets in (jumps or {}).values())
            if jumps is None or both_ways < min(len(spans), len(jumps)):
                yield next(iter(spans.values()))

    def listener(self, frame: FrameType) -> Listener | None:
        code = frame.f_code
        if not any(file == code.co_filename for file, _ in self._expected):
            return None
        instructions, pending = code.co_code, list[set[int]]()

        def step(frame: FrameType) -> None:
            if pending:
                pending.pop().add(frame.f_lasti)
            jumps = self._targets.setdefault((code.co_filename, frame.f_lineno), {})
            if "_IF_" in dis.opname[instructions[frame.f_lasti]]:
                pending.append(jumps.setdefault((id(code), frame.f_lasti), set()))

        return step


class _Change:
    """New values for a run's scalars and for the elements that a condition reads.

    The vectors keep their lengths and their other elements, so the goal is about scalars alone.
    """

    def __init__(self, run: Agreed, condition: Node) -> None:
        self._env = run.env
        whole = _avoiding(run.case, condition)
        box = {each: range_ for each, range_ in whole.box.items() if each.type != "seq"}
        # For each element that is read: its vector's name, and variables for its indices and value.
        self._elements: list[tuple[str, list[Node], Node]] = []
        replacements, in_range = {}, []
        for item in ir.postorder([condition], lambda each: not each.binds):
            if item.op != "item" or item.args[0] not in whole.box:
                continue
            vector, *indices = item.args
            value = replacements[item] = ir.fresh(item.type)
            box[value] = whole.box[vector]
            places, rows = [ir.fresh("int") for _ in indices], run.env[vector.data]
            for place, index in zip(places, indices, strict=True):
                in_range += [apply("eq", place, index), apply("ge", place, 0)]
                in_range.append(apply("lt", place, len(rows)))
                rows = rows[0] if rows else []
            self._elements.append((vector.data, places, value))
        for each in box:
            is_length = (
                each.type == "int" and each.data.isidentifier() and each.data not in run.point
            )
            if is_length and each.data in run.env:
                in_range.append(apply("eq", each, run.env[each.data]))
        conclusion, *in_range = ir.substitute_all([whole.conclusion, *in_range], replacements)
        scalar = [p for p in whole.assumptions if all(each.type != "seq" for each in p.free)]
        self.goal = Goal(conclusion, box, (*scalar, *in_range))

    def applied(self, values: Environment) -> Environment:
        """The run's values, with a solver's in their place."""
        env = {**self._env, **values}
        env |= {name: deepcopy(env[name]) for name, _, _ in self._elements}
        for name, places, value in self._elements:
            # A lead may lack a value, or be out of range.
            with suppress(LookupError, TypeError):
                *outer, last = (int(values[place.data]) for place in places)
                reduce(getitem, outer, env[name])[last] = values[value.data]
        return env


class ForkGuard:
    """Confirms the forks of some cases. It can be asked again once there are more runs."""

    def __init__(
        self, cases: Sequence[Case], runs: Runs, deadline: float, effort: int = SIDE_EFFORT
    ) -> None:
        self._effort = effort
        self.cases, self._runs = list(cases), runs
        self._leads: list[Environment] = []
        self._session = ProofSession(SIDES_IN_FULL * effort, Shared(self._leads.append, deadline))
        self._open: dict[SideKey, _Side] = {}
        self._jumps = _Jumps()
        self._in_loops: list[
            tuple[Case, Span, Node]
        ] = []  # with what takes one side, in some round
        self._looked_up = 0
        for case in cases:
            self._add_forks(case)
        for case, point, _ in runs.agreed[-1:]:
            self._follow(case, point)
        self._look_up(MAX_LOOKED_UP)
        # Each place has its turn before any has a second, in case the effort runs out.
        for key, side in sorted(self._open.items(), key=lambda item: item[0][2]):
            if key in self._open and not runs.disagreement:
                self._seek(key, side)
        self._follow_loops(runs.agreed)
        for case, span, condition in self._in_loops:
            if self._jumps.is_one_way(span) and not runs.disagreement:
                self._steer(case, condition)

    def not_run(self) -> tuple[str, ...]:
        """The places that no agreeing run has reached, and that may be reachable."""
        self._look_up(len(self._runs.agreed))
        one_way = (f"{span} one side of `{span.text}`" for span in self._jumps.one_way())
        return tuple(dict.fromkeys([*map(str, self._open.values()), *one_way]))

    def _add_forks(self, case: Case) -> None:
        seen: Counter[Span | None] = Counter()
        for fork, reached in _forks_of(case):
            tests = {True: fork.condition, False: apply("not", fork.condition)}
            sides = {is_true: apply("and", reached, test) for is_true, test in tests.items()}
            if fork.summarised or _has_bound_variable(reached, fork.condition):
                if fork.span:
                    self._jumps.expect(fork.span, fork.condition)
                    self._in_loops += [(case, fork.span, each) for each in sides.values()]
                continue
            which = min(seen[fork.span], MAX_APART)
            seen[fork.span] += 1
            for is_true, condition in sides.items():
                side = self._open.setdefault((fork.span, is_true, which), _Side(fork.span, is_true))
                instances = side.conditions.setdefault(case, [])
                if len(instances) < MAX_INSTANCES:
                    instances.append(condition)

    def _look_up(self, most: int) -> None:
        """Close each side that a run not yet looked at has taken."""
        fresh, self._looked_up = self._runs.agreed[self._looked_up :], len(self._runs.agreed)
        evaluators: dict[Case, tuple[list[SideKey], Evaluator]] = {}
        for case, point, env in fresh[:most]:
            if not self._open:
                return
            if case not in evaluators:
                keys = [key for key, side in self._open.items() if case in side.conditions]
                roots = [ir.disjunction(self._open[key].conditions[case]) for key in keys]
                evaluators[case] = keys, ir.float_evaluator(roots)
            keys, evaluate = evaluators[case]
            taken = [
                key for key, is_taken in zip(keys, evaluate(env), strict=True) if is_taken is True
            ]
            if [self._open.pop(key) for key in taken if key in self._open]:
                self._follow(case, point)

    def _seek(self, key: SideKey, side: _Side) -> None:
        """Ask the provers for an input that takes a side, or for a proof that none does."""
        unreachable = 0
        for case, instances in side.conditions.items():
            if not self._session.effort:
                return
            found = self._solve(_avoiding(case, ir.disjunction(instances)))
            if found is None and len(instances) < MAX_INSTANCES:
                unreachable += 1
            for env in found or ():
                self._runs.run_near(case, env)
            self._look_up(MAX_LOOKED_UP)
            if key not in self._open or self._runs.disagreement:
                return
        if unreachable == len(side.conditions):
            del self._open[key]

    def _solve(self, goal: Goal) -> list[Environment] | None:
        """Values that may break a goal, or None if it is proven that none do."""
        self._leads.clear()
        outcome = self._session.prove(over_the_reals(goal), self._effort)
        if isinstance(outcome, Proof):
            return None
        return [outcome.point] if isinstance(outcome, Disproof) else self._leads[-2:]

    def _steer(self, case: Case, condition: Node) -> None:
        """Change an earlier input so that some round of a loop may meet a condition, and run it.

        The loop's own variables are left to the solver, so its answer is only a lead.
        """
        earlier = [each for each in self._runs.agreed if each.case is case]
        if not earlier or not self._session.effort:
            return
        change = _Change(min(earlier, key=_distance_from_short), condition)
        before = len(self._runs.agreed)
        for values in self._solve(change.goal) or ():
            self._runs.run_near(case, change.applied(values))
        self._follow_loops(self._runs.agreed[before:])

    def _follow_loops(self, agreed: Sequence[Agreed]) -> None:
        for case, point, _ in agreed[:: max(1, len(agreed) // MAX_FOLLOWED)]:
            if any(self._jumps.one_way()):
                with following(self._jumps.listener, "opcode"):
                    self._follow(case, point)

    def _follow(self, case: Case, point: Point) -> None:
        """Repeat a run, and hold the lines that it executes against those that were lifted."""
        if self._runs.disagreement:
            return
        executed: set[tuple[Function, int]] = set()

        def choose(frame: FrameType) -> Listener | None:
            function = (frame.f_code.co_filename, frame.f_code.co_firstlineno)
            if function not in case.lines:
                return None
            return lambda frame: executed.add((function, frame.f_lineno))

        with following(choose):
            self._runs.repeat(point)
        for function, line in sorted(executed):
            if line not in case.lines[function]:
                self._runs.discard_formula(
                    f"a run executed {Span(function[0], line)}, which it lacks"
                )
                return


def _forks_of(case: Case) -> Iterator[tuple[Fork, Node]]:
    """Each fork, with the condition under which a run gets there."""
    for call in case.calls:
        for fork in call.lifted.forks:
            earlier = (apply("not", each.condition) for each in call.lifted.failures[: fork.after])
            yield fork, ir.conjunction([call.path, *earlier, fork.path])


def _avoiding(case: Case, condition: Node) -> Goal:
    """The goal that no input of a case meets a condition."""
    return Goal(apply("not", condition), case.model.box, (*case.model.premises, *case.facts))


def _distance_from_short(run: Agreed) -> int:
    vectors = [each for each in run.point.values() if isinstance(each, list)]
    return sum(abs(len(list(leaves(each))) - SHORT_LENGTH) for each in vectors)


def _has_bound_variable(*conditions: Node) -> bool:
    """Whether a test is on the variable of one of the claim's sums or integrals."""
    return any("#" in variable.data for each in conditions for variable in each.free)
