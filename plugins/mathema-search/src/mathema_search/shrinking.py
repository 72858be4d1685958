"""Make a witness as simple as it can be while it still breaks the claim."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import combinations, permutations, zip_longest
from typing import Any

from mathema.claims import Point
from mathema.semantics.problem import Problem

MAX_ATTEMPTS = 3000
MAX_CHARACTERS = 5_000_000  # in all the points that are tried
_LONG = 1100  # elements, of a vector that is only made shorter
_SHORT = 6  # characters of a number that is easy enough to read


def shrink(problem: Problem, point: Point, still_breaks: Callable[[Point], bool]) -> Point:
    """Greedily take each simpler point that still breaks. None is tried twice."""
    for name in point:
        if own := getattr(problem.domains[name], "shrink", None):
            value = own(point[name], lambda value: still_breaks({**point, name: value}))  # noqa: B023
            point = {**point, name: value}
    tried = {repr(point)}
    moves = [_shorter, _rounded, *(_simpler(name) for name in point), _together, _traded]
    left = MAX_CHARACTERS
    changed = True
    while changed:
        changed = False
        for move in moves:
            progress = not (changed and move is _traded)  # the dearest waits for the rest to stall
            while progress:
                progress = False
                if move is not _shorter and max(problem.sizes(point).values(), default=0) > _LONG:
                    break
                for candidate in move(problem, point):
                    # Repeats count too: every cut of one size from a constant vector is the same.
                    left -= len(key := repr(candidate))
                    if len(tried) >= MAX_ATTEMPTS or left < 0:
                        return point
                    if key in tried:
                        continue
                    tried.add(key)
                    if still_breaks(candidate):
                        point, progress, changed = candidate, True, True
                        break
    return point


def _simpler(name: str) -> Callable[[Problem, Point], Iterator[Point]]:
    return lambda problem, point: (
        {**point, name: value} for value in problem.domains[name].simpler(point[name])
    )


def _rounded(problem: Problem, point: Point) -> Iterator[Point]:
    """Every float at once, to so many digits or decimal places."""
    for form in (f".{digits}{style}" for digits in range(15) for style in "ef"):
        candidate = {name: _formatted(value, form) for name, value in point.items()}
        if len(repr(candidate)) < len(repr(point)):
            yield candidate


def _formatted(value: Any, form: str) -> Any:
    if type(value) is list:
        return [_formatted(each, form) for each in value]
    return float(format(value, form)) + 0.0 if type(value) is float else value


def _together(problem: Problem, point: Point) -> Iterator[Point]:
    """Numbers that are equal or opposite, or nearly so, often have to move as one."""
    numbers = [name for name, value in point.items() if type(value) in (int, float) and value]
    for first, second in combinations(numbers, 2):
        x, y = point[first], point[second]
        if abs(x) == abs(y) or (type(x) is type(y) is float and _are_close(abs(x), abs(y))):
            sign = 1 if (x > 0) == (y > 0) else -1
            for value in problem.domains[first].simpler(x):
                yield {**point, first: value, second: type(y)(sign * value)}


def _are_close(x: float, y: float) -> bool:
    return math.isclose(x, y, rel_tol=1e-4)


def _traded(problem: Problem, point: Point) -> Iterator[Point]:
    """Simplify a long float, and move another so as to keep their sum, difference or ratio."""

    def trades(first: str, second: str) -> Iterator[Point]:
        x, y = point[first], point[second]
        for value in problem.domains[first].simpler(x):
            for moved in (y + (value - x), y - (value - x), y * value / x):
                for form in (".5e", ".11e"):
                    other = _formatted(moved, form)
                    if len(repr((value, other))) < len(repr((x, y))):
                        yield {**point, first: value, second: other}

    floats = [name for name, value in point.items() if type(value) is float and value]
    pairs = [(a, b) for a, b in permutations(floats, 2) if len(repr(point[a])) > _SHORT]
    for group in zip_longest(*(trades(*pair) for pair in pairs)):
        yield from filter(None, group)


def _shorter(problem: Problem, point: Point) -> Iterator[Point]:
    """Delete a run of positions from every vector that shares a length."""
    sizes = problem.sizes(point)
    for dimension in problem.dimensions:
        run = sizes[dimension]
        while run:
            for start in range(0, sizes[dimension], run):
                cut = slice(start, start + run)
                shorter = {
                    n: _without(v, problem.regions[n].shape, dimension, cut)
                    for n, v in point.items()
                }
                if shorter != point:
                    yield shorter
            run //= 2


def _without(value: Any, shape: tuple[int | str, ...], dimension: str, cut: slice) -> Any:
    if dimension not in shape:
        return value
    kept = [*value[: cut.start], *value[cut.stop :]] if shape[0] == dimension else value
    return [_without(each, shape[1:], dimension, cut) for each in kept]
