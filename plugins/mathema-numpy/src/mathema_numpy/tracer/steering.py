"""Find numbers that make conditions true. A miss shows nothing: only provers rule a path out."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, islice, pairwise
from random import Random

from mathema import ir
from mathema.ir import Node

from .. import budgets

Values = dict[str, float]  # by variable name
_SCALES = (0.1, 1.0, 10.0, 1e3, 1e6, 1e12)


def comparisons(condition: Node) -> list[Node]:
    """The comparisons of numbers in a condition."""
    found = (each for each in ir.postorder([condition]) if each.op in ir.COMPARISONS)
    return [each for each in found if each.args[0].type != "bool"]


class Steering:
    """A search of a box, with a limit on how many points it evaluates in all."""

    def __init__(self, box: Mapping[Node, ir.Range], budget: int) -> None:
        self.box, self.budget, self.random = box, budget, Random(0)

    def draw(self, start: Values | None = None) -> Values:
        """A point of the box, often made of the numbers in `start`."""
        point = {}
        for variable, within in self.box.items():
            low, high = ir.nearest_float(within.low), ir.nearest_float(within.high)
            size = self.random.choice(_SCALES[1:3])
            centre = min(max(0.0, low), high)
            spread = (max(low, centre - size), min(high, centre + size))
            options = [self.random.uniform(*spread)]
            if math.isfinite(high - low):
                options += [self.random.uniform(low, high)] * 2
            options += [self.random.choice([*start.values()])] if start else []
            chosen = self.random.choice(options)
            short = float(f"{chosen:.3g}")
            point[variable.data] = next((x for x in (short, chosen) if x in within), options[0])
        return point

    def solve(self, conditions: Sequence[Node], start: Values) -> Values | None:
        """A point of the box, near `start` if possible, where all of the conditions hold."""
        atoms = [*dict.fromkeys(atom for each in conditions for atom in comparisons(each))]
        run = ir.float_evaluator([*conditions, *(ir.apply("sub", *each.args) for each in atoms)])
        place = {atom: len(conditions) + i for i, atom in enumerate(atoms)}

        def evaluate(point: Values) -> tuple[object, ...]:
            self.budget -= 1
            return run(point)

        def met(point: Values) -> int:
            """How many hold, from the first on."""
            values = evaluate(point)[: len(conditions)]
            return next((i for i, each in enumerate(values) if each is not True), len(values))

        point = start
        for _ in range(budgets.STEERING_ROUNDS):
            best = met(point)
            if best == len(conditions):
                return point
            gaps = [lambda at, i=place[x]: evaluate(at)[i] for x in comparisons(conditions[best])]
            following = None
            for candidate in self._candidates(point, conditions[best], gaps):
                if self.budget <= 0:
                    return None
                count = met(candidate) if self._inside(candidate) else -1
                if count == len(conditions):
                    return candidate
                if count > best or (count == best and following is None and candidate != point):
                    following, best = candidate, count
            if following is None:
                return None
            point = following
        return None

    def _inside(self, point: Values) -> bool:
        return all(math.isfinite(point[x.data]) and point[x.data] in r for x, r in self.box.items())

    def _candidates(
        self, point: Values, condition: Node, gaps: Sequence[Callable[[Values], object]]
    ) -> Iterator[Values]:
        variables = ir.variables(condition)[: budgets.STEERING_VARIABLES]
        for variable in variables:
            for gap in gaps[: budgets.STEERING_VARIABLES]:
                line = lambda x, name=variable.data, gap=gap: gap({**point, name: x})  # noqa: E731
                for x in _crossings(line, self._stops(variable, point)):
                    yield {**point, variable.data: x}
        for first, second in islice(
            combinations([each.data for each in variables], 2), budgets.STEERING_DRAWS
        ):
            yield {**point, first: point[second], second: point[first]}
        for level in (0.0, *(point[each.data] for each in variables[:1])):
            yield {**point, **{each.data: level for each in variables}}
            yield dict.fromkeys(point, level)
        for _ in range(budgets.STEERING_DRAWS):
            yield self.draw(point)

    def _stops(self, variable: Node, point: Values) -> list[float]:
        within, here = self.box[variable], point[variable.data]
        ends = map(ir.nearest_float, (within.low, within.high))
        stops = {0.0, here, *ends, *islice(point.values(), budgets.STEERING_VARIABLES)}
        stops |= {here + sign * size for size in _SCALES for sign in (-1, 1)}
        return sorted(x for x in stops if math.isfinite(x) and x in within)


def _crossings(gap: Callable[[float], object], stops: list[float]) -> Iterator[float]:
    """Where a function is zero or changes sign: points to either side, then the place itself."""

    def sign(x: float) -> int | None:
        value = gap(x)
        return (value > 0) - (value < 0) if isinstance(value, int | float) else None

    signs = [sign(x) for x in stops]
    changes = [
        pair for pair in pairwise(zip(stops, signs, strict=True)) if pair[0][1] != pair[1][1]
    ]
    for (low, side), (high, _) in changes[:3]:
        ends = low, high
        for _ in range(budgets.STEERING_HALVINGS):
            middle = (low + high) / 2
            if middle in (low, high):
                break
            low, high = (middle, high) if sign(middle) == side else (low, middle)
        for size in (1.0, 0.1, 1e-3):
            yield from (float(f"{high + step:.6g}") for step in (size, -size))
        yield from (*ends, float(f"{high:.10g}"), low, high)
