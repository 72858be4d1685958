"""A guard on `proven`: each side of each fork that the lifter took is run, or cannot be reached.

A formula is only known to be right where a real run has agreed with it. A line that a run executes
and that was never lifted is a disagreement too.
"""

from __future__ import annotations

import dis
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import NamedTuple, Protocol

from .. import ir
from ..claims import Point
from ..contracts import Disproof, Goal, Proof
from ..ir import Environment, Node, Span, apply
from ..ir.evaluate import Evaluator
from ..routing import ProofSession, Shared, over_the_reals
from ..sandbox.lines import Listener, following
from ..semantics.cases import Case
from ..semantics.graph_reader import Call

SIDE_EFFORT = 300  # for an input that takes one side
SIDES_IN_FULL = 5  # how many sides of one claim may take all of that
MAX_INSTANCES = 32  # of one fork in one case, as in an unrolled loop
MAX_LOOKED_UP = 400  # runs among which a side is sought before a solver is asked
MAX_FOLLOWED = 40  # runs whose lines are followed, to see a loop's forks

Function = tuple[str, int]  # a file and a first line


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
    """The forks inside loops. No solver can steer to those, so real runs are watched instead."""

    def __init__(self) -> None:
        self._expected: dict[tuple[str, int], dict[Span, None]] = {}
        # By line and then by instruction, where each conditional jump was seen to go.
        self._targets: dict[tuple[str, int], dict[tuple[int, int], set[int]]] = {}

    def expect(self, span: Span | None) -> None:
        if span is not None:
            self._expected.setdefault((span.file, span.line), {})[span] = None

    def one_way(self) -> Iterator[Span]:
        """A fork of each line whose jumps have not been seen to go both ways."""
        for line, spans in self._expected.items():
            jumps = self._targets.get(line)
            both_ways = sum(len(targets) > 1 for targets in (jumps or {}).values())
            if jumps is None or both_ways < min(len(spans), len(jumps)):
                yield next(iter(spans))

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


class ForkGuard:
    """Confirms the forks of some cases. It can be asked again once there are more runs."""

    def __init__(
        self, cases: Sequence[Case], runs: Runs, deadline: float, effort: int = SIDE_EFFORT
    ) -> None:
        self._effort = effort
        self.cases, self._runs = list(cases), runs
        self._leads: list[Environment] = []
        self._session = ProofSession(SIDES_IN_FULL * effort, Shared(self._leads.append, deadline))
        self._open: dict[tuple[Span | None, bool], _Side] = {}
        self._jumps = _Jumps()
        self._looked_up = 0
        for case in cases:
            for call in case.calls:
                self._add_forks(case, call)
        for case, point, _ in runs.agreed[-1:]:
            self._follow(case, point)
        self._look_up(MAX_LOOKED_UP)
        for key, side in list(self._open.items()):
            if key in self._open and not runs.disagreement:
                self._seek(key, side)
        self._follow_loops()

    def not_run(self) -> tuple[str, ...]:
        """The places that no agreeing run has reached, and that may be reachable."""
        self._look_up(len(self._runs.agreed))
        one_way = (f"{span} one side of `{span.text}`" for span in self._jumps.one_way())
        return (*map(str, self._open.values()), *one_way)

    def _add_forks(self, case: Case, call: Call) -> None:
        lifted = call.lifted
        for fork in lifted.forks:
            earlier = (apply("not", each.condition) for each in lifted.failures[: fork.after])
            reached = ir.conjunction([call.path, *earlier, fork.path])
            if fork.summarised or _has_bound_variable(reached, fork.condition):
                self._jumps.expect(fork.span)
                continue
            for is_true in (True, False):
                test = fork.condition if is_true else apply("not", fork.condition)
                side = self._open.setdefault((fork.span, is_true), _Side(fork.span, is_true))
                instances = side.conditions.setdefault(case, [])
                if len(instances) < MAX_INSTANCES:
                    instances.append(apply("and", reached, test))

    def _look_up(self, most: int) -> None:
        """Close each side that a run not yet looked at has taken."""
        fresh, self._looked_up = self._runs.agreed[self._looked_up :], len(self._runs.agreed)
        evaluators: dict[Case, tuple[list[tuple[Span | None, bool]], Evaluator]] = {}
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

    def _seek(self, key: tuple[Span | None, bool], side: _Side) -> None:
        """Ask the provers for an input that takes a side, or for a proof that none does."""
        unreachable = 0
        for case, instances in side.conditions.items():
            model, missed = case.model, apply("not", ir.disjunction(instances))
            goal = over_the_reals(Goal(missed, model.box, (*model.premises, *case.facts)))
            self._leads.clear()
            outcome = self._session.prove(goal, self._effort)
            unreachable += isinstance(outcome, Proof) and len(instances) < MAX_INSTANCES
            found = [outcome.point] if isinstance(outcome, Disproof) else self._leads[-2:]
            for env in [] if isinstance(outcome, Proof) else found:
                self._runs.run_near(case, env)
            self._look_up(MAX_LOOKED_UP)
            if key not in self._open or self._runs.disagreement or not self._session.effort:
                return
        if unreachable == len(side.conditions):
            del self._open[key]

    def _follow_loops(self) -> None:
        agreed = self._runs.agreed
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


def _has_bound_variable(*conditions: Node) -> bool:
    """Whether a test is on the variable of one of the claim's sums or integrals."""
    return any("#" in variable.data for each in conditions for variable in each.free)
