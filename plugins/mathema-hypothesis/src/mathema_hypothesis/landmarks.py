"""The few points, of all that a search tried, that are worth running every time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from hypothesis import example
from mathema import ClaimError
from mathema.claims import Point
from mathema.plugin import Inputs
from mathema.signatures import signature

Test = TypeVar("Test", bound=Callable[..., Any])
Visit = tuple[Point, frozenset[int]]


def landmarks(inputs: Inputs) -> list[Point]:
    """Stored witnesses, a point in each branch, both sides of each boundary, and the ends."""
    visits = sorted(inputs.explore(), key=lambda visit: len(repr(visit[0])))
    if not visits:
        raise ClaimError("no input was found that meets the premises")
    completed = (_completed(inputs, each, visits) for each in inputs.witnesses())
    edges = [*_boundaries(visits), *_ends(inputs, visits)]
    found = [
        *filter(None, completed),
        *(point for point, _ in edges),
        *_branches([*edges, *visits]),
    ]
    return list({repr(sorted(point.items())): point for point in found}.values())


def _completed(inputs: Inputs, witness: Point, visits: Sequence[Visit]) -> Point | None:
    """The witness of another claim may lack some variables, or lie outside this domain."""
    return next(filter(inputs.admits, ({**point, **witness} for point, _ in visits[:20])), None)


def _branches(visits: Sequence[Visit]) -> Iterator[Point]:
    seen: set[int] = set()
    for point, turns in visits:
        if not seen or not turns <= seen:
            seen |= turns
            yield point


def _boundaries(visits: Sequence[Visit]) -> Iterator[Visit]:
    """Neighbouring numbers between which the code turns another way."""
    seen: set[frozenset[int]] = set()
    for name in visits[0][0]:
        lines: dict[str, list[Visit]] = {}
        for point, turns in visits:
            if _is_number(point[name]):
                lines.setdefault(repr({**point, name: None}), []).append((point, turns))
        for line in lines.values():
            line.sort(key=lambda visit: visit[0][name])
            for (low, before), (high, after) in pairwise(line):
                change = before ^ after
                if change and change not in seen and _are_neighbours(low[name], high[name]):
                    seen.add(change)
                    yield from ((low, before), (high, after))


def _ends(inputs: Inputs, visits: Sequence[Visit]) -> Iterator[Visit]:
    for name, domain in inputs.domains.items():
        numbers = [visit for visit in visits if _is_number(visit[0][name])]
        for pick, end in ((min, domain.region.range.low), (max, domain.region.range.high)):
            if numbers and abs(end) != math.inf:
                yield pick(numbers, key=lambda visit: visit[0][name])  # noqa: B023


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _are_neighbours(low: float, high: float) -> bool:
    return high == (low + 1 if isinstance(low, int) else math.nextafter(low, math.inf))


def with_examples(test: Test, found: Sequence[dict[str, Any]]) -> Test:
    """Hypothesis runs the outermost example first."""
    inner = getattr(getattr(test, "hypothesis", None), "inner_test", test)
    parameters = signature(inner).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    for values in reversed(found):
        named = {name: each for name, each in values.items() if takes_any or name in parameters}
        test = (example(**named) if named else example(values))(test)
    return test
