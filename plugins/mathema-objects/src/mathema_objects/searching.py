"""Look for a script that breaks the relation, and make it short."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice, permutations
from random import Random
from typing import Any

from mathema.claims import Point
from mathema.plain_data import leaves
from mathema.sandbox.calling import Interrupted
from mathema.sandbox.clock import clock
from mathema.search.overruns import largest
from mathema.settings import LARGE
from mathema.signatures import constants_of

from .running import Fault, Judge, Walk, numbers_in, snapshot
from .scripts import MAX_REPEATS, Move, Script
from .steps import Action

LENGTHS = (2, 4, 4, 8, 8, 16, 40)  # of a random script; most faults need few steps
MAX_STATES = 400  # that are kept, to guess what else is always true
MAX_SHRINKING = 30_000  # calls
MAX_COMPARED = 5  # of an object's numbers, to tell whether a state is of a new kind
MAX_DRAWS = 30  # for arguments that meet the premises


class Search:
    """Random scripts. An argument is often a number that the object or its code already has."""

    def __init__(self, judge: Judge, actions: Sequence[Action], seed: int) -> None:
        self.judge, self.actions, self.random = judge, actions, Random(seed)
        self.constants: list[Any] = list(dict.fromkeys(self._constants()))
        self.states: list[dict[str, Any]] = []
        self.taken: set[Action] = set()
        self.interruption: tuple[Script, Interrupted] | None = None
        self._scripts: set[int] = set()
        # For each order in which the object's numbers have stood, the shortest way there.
        self._novel: dict[tuple[int, ...], Script] = {}
        self._edges: dict[tuple[Action, str, str], list[Any]] = {}
        self._only_small = False  # a step has proved slow on large numbers

    @property
    def n(self) -> int:
        """How many different scripts have been run."""
        return len(self._scripts)

    def _constants(self) -> Iterator[int | float]:
        yield from (0, 1)
        for action in self.actions:
            function = action.step.function
            code = getattr(getattr(function, "__init__", 0), "__code__", None)
            code = getattr(function, "__code__", code)
            yield from numbers_in(constants_of(code) if code else ())
            for region in action.problem.regions.values():
                ends = [e for e in (region.range.low, region.range.high) if abs(e) < 1e300]
                yield from (int(end) if end % 1 == 0 else float(end) for end in ends)
        numbers = (each.value for each in self.judge.problem.terms() if each.kind == "number")
        yield from (int(n) if n.isdigit() else float(n) for n in numbers if not n.endswith("j"))

    def faults(self, calls: int, deadline: float) -> Iterator[Fault]:
        """Those found in about this many calls. Each step is also repeated many times."""
        limit, steps, random = self.judge.calls + calls, self.actions[1:], self.random
        while self.judge.calls < limit and self._has_time(deadline):
            self.judge.calls += 1
            if self._novel and steps and random.random() < 0.5:
                start = random.choice([*self._novel.values()][-random.choice((4, MAX_STATES)) :])
                yield from self._walk(random.choices(steps, k=3), start=start)
                continue
            # Leaving some steps out lets the others pile up their effects.
            chosen = random.sample(steps, random.randint(min(1, len(steps)), len(steps)))
            length = random.choice(LENGTHS) if steps else 0
            yield from self._walk([self.actions[0], *random.choices(chosen, k=length)])
        for action in steps[: calls // MAX_REPEATS * 2]:
            if self._has_time(deadline):
                yield from self._walk([self.actions[0], action], MAX_REPEATS)

    def _has_time(self, deadline: float) -> bool:
        return not (self.interruption or clock.is_past(deadline))

    def _walk(
        self, actions: Sequence[Action], times: int = 1, start: Script = ()
    ) -> Iterator[Fault]:
        walk = Walk(self.judge)
        try:
            for action in actions if all(map(walk.take, start)) else ():
                point = self.draw(action, walk)
                if point is None and not walk.script:
                    return
                if point is None:
                    continue
                if not walk.take(Move(action, point, times if walk.script else 1)):
                    break
                self._note(walk)
        except Interrupted as stop:
            is_large = any(largest(move.point) > LARGE for move in walk.script)
            if stop.reason == "timeout" and is_large and not self._only_small:
                self._only_small = True
            else:
                self.interruption = walk.script, stop
        if walk.fault:
            yield walk.fault

    def _note(self, walk: Walk) -> None:
        self.taken.add(walk.script[-1].action)
        if walk.judged:
            self._scripts.add(hash(repr([(id(m.action), m.point) for m in walk.script[-8:]])))
        numbers = [0, *walk.numbers[:MAX_COMPARED]]
        order = tuple((a > b) - (a < b) for a, b in combinations(numbers, 2))
        is_short = sum(move.times for move in walk.script) <= max(LENGTHS)
        if is_short and len(walk.script) < len(self._novel.get(order, range(MAX_REPEATS))):
            self._novel[order] = list(walk.script)
        if len(self.states) < MAX_STATES:
            self.states.append(snapshot(walk.subject))
        elif self.random.random() < 0.1:
            self.states[self.random.randrange(MAX_STATES)] = snapshot(walk.subject)

    def draw(self, action: Action, walk: Walk | None = None) -> Point | None:
        """Arguments for a step, if any are found that meet the premises."""
        for _ in range(MAX_DRAWS):
            sizes = dict.fromkeys(action.problem.dimensions, self.random.choice((0, 1, 2, 2, 3, 5)))
            for name in sizes.keys() - action.problem.may_be_empty:
                sizes[name] = sizes[name] or 1
            point = {n: self._value(action, n, sizes, walk) for n in action.problem.domains}
            if action.admits(point) and not (self._only_small and largest(point) > LARGE):
                return point
        return None

    def _value(self, action: Action, name: str, sizes: dict[str, int], walk: Walk | None) -> Any:
        domain, random = action.problem.domains[name], self.random
        earlier = [v for move in (walk.script if walk else ()) for v in move.point.values()]
        is_number = domain.region.kind in ("int", "real") and not domain.region.shape
        share = random.random()
        if share < 0.25 and earlier:
            return random.choice(earlier) if not is_number else self._near(domain, earlier, sizes)
        if share < 0.5 and is_number:
            return self._near(domain, walk.numbers if walk else (), sizes)
        if share < 0.65 and is_number:
            return self._near(domain, random.choice([range(-2, 8), self.constants]), sizes)
        key = action, name, repr(sizes)
        if key not in self._edges:
            self._edges[key] = list(islice(domain.edges(sizes), 12))
        if share < 0.8 and self._edges[key]:
            return random.choice(self._edges[key])
        return domain.draw(random, sizes)

    def _near(self, domain: Any, values: Iterable[Any], sizes: dict[str, int]) -> Any:
        """One of these numbers, a neighbour of it, or the gap between two."""
        numbers = [x for x in leaves(list(values)) if type(x) in (int, float) and abs(x) < 1e100]
        x, y = self.random.choices(numbers or self.constants, k=2)
        wanted = self.random.choice((x, x, x, x + 1, x - 1, x - y, x - y + 1))
        nearest = list(islice(domain.nearest(wanted), 1))
        return nearest[0] if nearest else domain.draw(self.random, sizes)


def shrunk(judge: Judge, fault: Fault, deadline: float) -> Fault:
    """Take each shorter or simpler script that still fails in the same way."""
    limit, tried = judge.calls + MAX_SHRINKING, set()
    while True:
        for script in _simpler(fault.script):
            if judge.calls > limit or clock.is_past(deadline):
                return fault
            key = repr([(id(action), point, times) for action, point, times in script])
            if key in tried or not all(move.action.admits(move.point) for move in script):
                continue
            tried.add(key)
            try:
                other = judge.play(script)
            except Interrupted:
                return fault
            if other and type(other.error) is type(fault.error):
                fault = other
                break
        else:
            return fault


def _simpler(script: Script) -> Iterator[Script]:
    run = len(script) - 1
    while run:
        for start in range(1, len(script) - run + 1):
            yield [*script[:start], *script[start + run :]]
        run //= 2
    places = [(i, name) for i, move in enumerate(script) for name in move.point]
    numbers = sorted({x for move in script for x in move.point.values() if type(x) in (int, float)})
    ranks = {x: rank for rank, x in enumerate((x for x in numbers if x > 0), 1)}
    # Arguments that are held against each other can only become small together.
    yield _with_numbers(script, lambda x: min(x, ranks.get(x, x)))
    for divisor in (100, 10, 2):
        yield _with_numbers(script, lambda x: int(x / divisor) if 2 <= abs(x) < 1e300 else x)  # noqa: B023
    for (i, name), (j, other) in permutations(places if len(places) < MAX_DRAWS else (), 2):
        x, y = script[i].point[name], script[j].point[other]
        if i and script[i].action is script[j].action and name == other and type(x) in (int, float):
            merged = _with_value(script, [(j, other)], x + y)  # one call may do the work of two
            yield [*merged[:i], *merged[i + 1 :]]
    for i, name in places:
        value, domain = script[i].point[name], script[i].action.problem.domains[name]
        shorter = [value[1:], value[:-1]] if type(value) is list and value else []
        # Equal arguments often have to move as one.
        alike = [(j, other) for j, other in places if repr(script[j].point[other]) == repr(value)]
        for new in (*shorter, *islice(domain.simpler(value), 40)):
            if len(alike) > 1:
                yield _with_value(script, alike, new)
            yield _with_value(script, [(i, name)], new)


def _with_numbers(script: Script, change: Callable[[Any], Any]) -> Script:
    def changed(value: Any) -> Any:
        return type(value)(change(value)) if type(value) in (int, float) else value

    return [m._replace(point={n: changed(v) for n, v in m.point.items()}) for m in script]


def _with_value(script: Script, places: Sequence[tuple[int, str]], value: Any) -> Script:
    changed = list(script)
    for i, name in places:
        changed[i] = changed[i]._replace(point={**changed[i].point, name: value})
    return changed
