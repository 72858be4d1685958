"""Domains as strategies. Numbers and lists are Hypothesis's own, so they shrink as it does."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import cache
from itertools import islice
from random import Random
from typing import Any, TypeVar

from hypothesis import reject
from hypothesis import strategies as st
from mathema import ClaimError
from mathema.claims import Domain, Point, Region, Sizes
from mathema.ir import nearest_float
from mathema.plugin import Inputs

T = TypeVar("T")
MAX_LENGTH, MAX_SIDE = 20, 5  # of a vector and of a matrix, unless the premises ask for more
MAX_EDGES = 200
_STEPS = 24  # of simplifying a value that a plugin drew
_TRIES, _ENOUGH = 60, 40  # random points, and how many must meet the premises for a filter to do


def admitted(inputs: Inputs) -> st.SearchStrategy[dict[str, Any]]:
    """Built points that meet the premises. One that misses gives way to one that a search found."""
    lengths, spares = _lengths(inputs), []
    if _is_often_refused(inputs, lengths):
        spares = [point for point, _ in inputs.explore()]
        if not spares:
            raise ClaimError("no input was found that meets the premises")
        spares.sort(key=lambda point: len(repr(point)))

    @cache
    def values_of(name: str, /, **sizes: int) -> st.SearchStrategy[Any]:
        return values(inputs.domains[name], sizes)

    @st.composite
    def points(draw: st.DrawFn) -> dict[str, Any]:
        sizes = {name: draw(st.sampled_from(each)) for name, each in lengths.items()}
        point = {name: draw(values_of(name, **sizes)) for name in inputs.domains}
        if not inputs.admits(point):
            point = draw(st.sampled_from(spares)) if spares else reject()
        return dict(inputs.build(point))

    return points()


def _lengths(inputs: Inputs) -> dict[str, range]:
    regions = [each.region for each in inputs.domains.values()]
    lengths = {}
    for name in dict.fromkeys(size for r in regions for size in r.shape if isinstance(size, str)):
        users = [each for each in regions if name in each.shape]
        most = MAX_SIDE if any(each.shape[1:] for each in users) else MAX_LENGTH
        lengths[name] = range(0 if all(each.may_be_empty for each in users) else 1, most + 1)
    return lengths


def _is_often_refused(inputs: Inputs, lengths: dict[str, range]) -> bool:
    random = Random(0)

    def point() -> Point:
        sizes = {name: random.choice(each) for name, each in lengths.items()}
        return {name: each.draw(random, sizes) for name, each in inputs.domains.items()}

    return sum(inputs.admits(point()) for _ in range(_TRIES)) < _ENOUGH


def values(domain: Domain, sizes: Sizes) -> st.SearchStrategy[Any]:
    """Plain data of a domain."""
    strategy = _scalars(domain.region)
    if strategy is None:
        return _by_protocol(domain, sizes)
    for size in reversed(domain.region.shape):
        length = sizes[size] if isinstance(size, str) else size
        strategy = st.lists(strategy, min_size=length, max_size=length)
    return strategy.flatmap(lambda value: _inside(domain, value, sizes))


def _inside(domain: Domain, value: Any, sizes: Sizes) -> st.SearchStrategy[Any]:
    """A plugin's domain may be narrower than its region."""
    near = [value] if value in domain else list(islice(domain.nearest(value), 1))
    return st.just(near[0]) if near else _by_protocol(domain, sizes)


def _scalars(region: Region) -> st.SearchStrategy[Any] | None:
    span = region.range
    if region.kind == "set" and region.members:
        return st.sampled_from(region.members)
    if region.kind == "complex":
        return st.complex_numbers(max_magnitude=min(region.limit, 1e150))
    if region.kind not in ("int", "real"):
        return None
    low = min(-region.limit, span.high) if span.low == -math.inf else span.low
    high = max(region.limit, span.low) if span.high == math.inf else span.high
    if region.kind == "real":
        return st.floats(nearest_float(low), nearest_float(high), allow_infinity=False)
    # With a bound of 1e100, nearly every integer drawn would be enormous.
    is_far = region.limit > 2**128
    least, most = (
        None if is_far and abs(end) == math.inf else int(bound)
        for end, bound in ((span.low, low), (span.high, high))
    )
    return st.integers(least, most)


def _by_protocol(domain: Domain, sizes: Sizes) -> st.SearchStrategy[Any]:
    """An edge or a draw, then a walk through simpler values, of which each step of 0 takes one.

    Few steps are generated as 0. Hypothesis shrinks a step by making it so, and thereby shrinks
    with the domain's own `simpler`.
    """
    # A domain may draw from a stock, and Hypothesis needs the same value again for the same seed.
    draw = cache(lambda seed: _apart(domain.draw, Random(seed), sizes))
    drawn = st.integers(0, 2**32).map(lambda seed: deepcopy(draw(seed)))
    edges = _apart(lambda: list(islice(domain.edges(sizes), MAX_EDGES)))
    start = st.one_of(st.sampled_from(edges), drawn) if edges else drawn
    steps = st.lists(st.integers(0, 255), min_size=_STEPS, max_size=_STEPS)
    return st.builds(_simplified, st.just(domain), start, steps)


def _apart(work: Callable[..., T], *args: Any) -> T:
    """A domain may run Hypothesis itself, which refuses to be nested within one thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work, *args).result()


def _simplified(domain: Domain, value: Any, steps: Sequence[int]) -> Any:
    passed = 0
    for step in steps:
        if step:
            passed += 1
        elif options := list(islice(domain.simpler(value), passed + 1)):
            value, passed = options[passed % len(options)], 0
    return value
