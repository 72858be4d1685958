"""Follow every way through a call, by making each of its tests come out the other way."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import Node

from .. import budgets
from .graphs import Reader
from .running import Call, Run, call_on
from .steering import Steering, Values, comparisons
from .tape import Refusal

Tests = tuple[Node, ...]


@dataclass
class Path:
    """One way through the code, and a point that takes it."""

    values: Values
    tests: Tests
    run: Run
    reader: Reader


class Explorer:
    """The paths of one call. `shapes` gives each parameter's, and `box` each number's range."""

    def __init__(
        self, call: Call, shapes: Mapping[str, tuple[int, ...]], box: Mapping[Node, ir.Range]
    ) -> None:
        self.call, self.shapes, self.box = call, shapes, box
        self.variables = {name: variables_of(name, shape) for name, shape in shapes.items()}
        self.steering = Steering(box, budgets.STEERING_EVALUATIONS)
        self.paths: list[Path] = []
        self.refused: list[tuple[Values, Refusal]] = []
        self.unreached: list[Tests] = []

    def point(self, values: Values) -> dict[str, Any]:
        """The numbers as one array a parameter."""
        return {
            name: np.array([values[each.data] for each in nodes]).reshape(self.shapes[name])
            for name, nodes in self.variables.items()
        }

    def follow(self, values: Values) -> Path:
        """The path that a point takes, without the tests that the box settles."""
        run = self.call.trace(self.point(values), strict=True)
        reader = Reader(run.tape, self.variables)
        tests = (each for each in reader.tests() if ir.decide(each, self.box) is not True)
        return Path(values, tuple(dict.fromkeys(tests)), run, reader)

    def explore(self, first: Path) -> None:
        """Fill in `paths`, `refused` and `unreached`."""
        self.paths.append(first)
        tried = set()
        for path in self.paths:  # which grows meanwhile
            for goal in _alternatives(path.tests):
                known = goal in tried or any(each.tests[: len(goal)] == goal for each in self.paths)
                tried.add(goal)
                if not known and not self._reach(goal, path.values):
                    self.unreached.append(goal)
            if path is self.paths[-1] and not self.refused:
                # Sorting tests other pairs for other orders, so no one test leads to what is left.
                left = ir.apply("not", covered([each.tests for each in self.paths]))
                if left is not ir.FALSE:
                    any(
                        self._reach((left,), each.values)
                        for each in self.paths[-budgets.STEERING_RESTARTS :]
                    )

    def _reach(self, goal: Tests, start: Values) -> bool:
        room = len(self.paths) + len(self.refused) < budgets.MAX_PATHS and self.steering.budget > 0
        values = self.steering.solve(goal, start) if room else None
        if values is None:
            return False
        try:
            found = self.follow(values)
        except Refusal as refusal:
            self.refused.append((values, refusal))
        else:
            if all(found.tests != each.tests for each in self.paths):
                self.paths.append(found)
        return True


def covered(paths: Sequence[Tests]) -> Node:
    """That one of these paths is taken. A test and its opposite cancel, so this is often `TRUE`."""
    if () in paths:
        return ir.TRUE
    following: dict[Node, list[Tests]] = {}
    for tests in paths:
        following.setdefault(tests[0], []).append(tests[1:])
    return ir.disjunction(ir.apply("and", test, covered(rest)) for test, rest in following.items())


def variables_of(name: str, shape: tuple[int, ...]) -> list[Node]:
    """A variable for each number of a parameter."""
    return [ir.var(f"{name}{list(index) if index else ''}") for index in np.ndindex(shape)]


def _alternatives(tests: Tests) -> Iterator[Tests]:
    for i, test in enumerate(tests):
        yield (*tests[:i], ir.apply("not", test))


@dataclass(frozen=True)
class Case:
    """Arguments that take one branch, or that sit on the boundary of one."""

    kind: str  # "branch" or "boundary"
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    conditions: list[Any] = field(default_factory=list)  # in sympy; they hold of these arguments
    note: str = ""  # what the call raises, or why it was not followed further


class Exploration(list[Case]):
    """The cases that were found. `unreached` has the conditions for which none was."""

    unreached: list[list[Any]]


def explore(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], axioms: Any
) -> Exploration:
    """An input for each branch, and for each boundary between branches."""
    import sympy

    call, point = call_on(function, args, kwargs, axioms)
    symbols, start = {}, {}
    for name, array in point.items():
        for index, node in zip(
            np.ndindex(array.shape), variables_of(name, array.shape), strict=True
        ):
            symbols[node] = sympy.IndexedBase(name)[index] if index else sympy.Symbol(name)
            start[node.data] = float(array[index])
    if not all(map(math.isfinite, start.values())):
        raise Refusal("exploring starts from finite numbers")
    explorer = Explorer(
        call, {n: x.shape for n, x in point.items()}, dict.fromkeys(symbols, ir.Range())
    )
    explorer.explore(explorer.follow(start))

    def written(tests: Tests) -> list[Any]:
        return [ir.to_sympy(each, symbols) for each in tests]

    def case(kind: str, values: Values, tests: Tests, note: object = None) -> Case:
        given, keywords = call.filled(explorer.point(values))
        return Case(kind, tuple(given), keywords, written(tests), str(note or ""))

    found = Exploration(
        case("branch", path.values, path.tests, path.run.error and f"raises {path.run.error!r}")
        for path in explorer.paths
    )
    found += [case("branch", values, (), refusal) for values, refusal in explorer.refused]
    found += [case("boundary", values, tests) for values, tests in _boundaries(explorer)]
    found.unreached = [written(goal) for goal in explorer.unreached]
    return found


def _boundaries(explorer: Explorer) -> Iterator[tuple[Values, Tests]]:
    steering, met = Steering(explorer.box, budgets.STEERING_EVALUATIONS), set()
    for path in explorer.paths:
        for i, test in enumerate(path.tests):
            for sides in (each.args for each in comparisons(test)):
                goal = (*path.tests[:i], ir.apply("eq", *sides))
                new = frozenset(sides) not in met and steering.budget > 0
                if new and (values := steering.solve(goal, path.values)) is not None:
                    met.add(frozenset(sides))
                    yield values, goal
