"""Let the samplers roam a domain, and note which way the code goes at each point."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from types import FrameType
from typing import Any

from mathema import ir
from mathema.claims import Point
from mathema.errors import MathemaError
from mathema.ir import Declined, Node, apply
from mathema.plain_data import assignments, portable
from mathema.plugin import Model
from mathema.registry import registry
from mathema.run.tasks import Source
from mathema.sandbox.calling import guarding
from mathema.sandbox.lines import Listener, following
from mathema.search.runs import Run
from mathema.search.trials import Trials
from mathema.semantics.cases import Case, build_case, fixed_points
from mathema.semantics.objects import scalars
from mathema.semantics.problem import Problem
from mathema.sources.claim import Claim

DRAWS, SECONDS, MAX_EVENTS = 600, 10.0, 3000
Visit = tuple[Point, frozenset[int]]


def explore(source: Source, claim: Claim, only_call: bool, progress: Any = None) -> list[Visit]:
    """Each point that met the premises, with a number for each turn that the code took there."""
    function, funcs = source.load()
    problem = Problem(function, replace(claim, funcs=funcs.get(claim.name, claim.funcs)))
    with guarding(False), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        explorer = _Explorer(problem, [], 0)
        with suppress(Declined):
            cases = [build_case(problem, fixed, only_call) for fixed in fixed_points(problem)]
            explorer.follow([_of_the_code(case) for case in cases])
        # Nobody wants a test on a vector of many thousands of elements.
        samplers = [
            each for each in registry().providers("samplers") if each.name != "long vectors"
        ]
        explorer.sample(samplers, DRAWS, SECONDS)
    if explorer.interruptions and not explorer.visits:
        point, stop = explorer.interruptions[0]
        shown = assignments(problem.presentable(point))
        raise MathemaError(f"{problem.name}({shown}) {stop.what}")
    return explorer.visits


def _of_the_code(case: Case) -> Model:
    """A model that holds all that the calls compute, whatever the claim makes of it."""
    returns = [each for call in case.calls for each in call.lifted.returns]
    parts = [p for when, value in returns for p in (when, *(p for _, p in scalars(value, "")))]
    nodes = [p for p in parts if isinstance(p, Node) and p.type in ("bool", "int", "real")]
    tests = [n if n.type == "bool" else apply("le", n, 0) for n in nodes]
    whole = [each for each in tests if each.free <= case.model.box.keys()]
    failures = tuple(each for call in case.calls for each in call.lifted.failures)
    return replace(case.model, failures=failures, conclusion=ir.conjunction(whole))


def _kinks(model: Model) -> Iterator[Node]:
    """The tests that no jump in the bytecode stands for."""
    for node in ir.postorder([model.conclusion], lambda each: not each.binds):
        if node.op in ("min", "max"):
            yield apply("lt", *node.args)
        elif node.op == "abs":
            yield apply("lt", node.args[0], 0)
        elif node.op == "ite":
            yield node.args[0]


class _Explorer(Trials):
    """A search that no failure ends."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.problem.allowances.unsettled.clear()  # the runs that measure them are not its own
        self.visits: list[Visit] = []
        self._numbers: dict[Hashable, int] = {}
        self._turns: list[Hashable] = []
        self._kinks: list[Any] = []
        self._package = str(getattr(self.problem.function, "__module__", "")).partition(".")[0]

    def follow(self, models: list[Model]) -> None:
        self.models = models
        self._kinks = [ir.float_evaluator([*_kinks(model)]) for model in models]

    def _listener(self, frame: FrameType) -> Listener | None:
        if str(frame.f_globals.get("__name__")).partition(".")[0] != self._package:
            return None
        last = -1

        def step(frame: FrameType) -> None:
            nonlocal last
            if len(self._turns) > MAX_EVENTS:
                frame.f_trace_opcodes = False
            else:
                self._turns.append((frame.f_code, last, frame.f_lasti))
            last = frame.f_lasti

        return step

    def _run(self, point: Point) -> Run | None:
        self._turns = []
        with following(self._listener, "opcode"):
            return super()._run(point)

    def _weigh(self, run: Run) -> bool:
        if run.status == "outside":
            return False
        for i, (model, kinks) in enumerate(zip(self.models, self._kinks, strict=True)):
            if all(run.point[name] == value for name, value in model.fixed.items()):
                self._turns += [
                    (i, *each) for each in enumerate(kinks(self.environment(run.point)))
                ]
        numbers = (self._numbers.setdefault(each, len(self._numbers)) for each in self._turns)
        self.visits.append((portable(run.point), frozenset(numbers)))
        return True
