"""A few long vectors, on which counts wrap around and rounding adds up.

Whether a call is cheap enough is told from the lines that it runs and the memory that it takes on
shorter ones, and never from the clock.
"""

from __future__ import annotations

import math
import tracemalloc
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice
from random import Random
from types import FrameType
from typing import Any

from mathema.claims import Domain, Point
from mathema.plugin import Search
from mathema.sandbox.lines import following
from mathema.semantics.allowance import DOUBLE

from .points import dimensions, is_numeric

SHORT, LONGER = 48, 192  # the lengths that are measured
GROWTH = 6  # of the cost from one to the other, beyond which it is not about linear
# Past a batch of 1,024 and the cube root of 2**31; past its square root; where float32 sums drift.
LENGTHS, VECTORISED, NARROW = (1_500, 12_000), 70_000, 600_000
MAX_LINES, MAX_BYTES = 4_000_000, 400_000_000  # of one run
DISTINCT = 2_000  # values that are drawn for a vector; a longer one repeats them
# Of its range, the value of a constant vector. Each addition of a number that is no binary fraction
# rounds the same way, and by more the larger the sum is.
SHARES = {"constant": 0.1, "high": 0.9913, "middling": 0.6177, "largest": 1.0}


def sample(search: Search) -> None:
    """Run a constant, a sorted and a random vector at each length that is cheap."""
    vectors = [d for d in search.domains.values() if _is_stretched(d)]
    is_flat = all(len(d.region.shape) == 1 and is_numeric(d) or _is_column(d) for d in vectors)
    if search.settled or not vectors or not is_flat:
        return
    costs = [_cost(search, length) for length in (SHORT, LONGER)]
    if costs[0] is None or costs[1] is None:
        return
    if any(longer > GROWTH * max(short, 1) for short, longer in zip(*costs, strict=True)):
        return
    lines, memory = ((b - a) / (LONGER - SHORT) for a, b in zip(*costs, strict=True))
    lengths = [*LENGTHS]
    if lines < 1 and len(vectors) <= 2 and not any("." in d.region.name for d in vectors):
        lengths.append(VECTORISED)
    if any(getattr(each, "bits", DOUBLE) < DOUBLE for each in vectors):
        lengths.append(NARROW)
    for length in lengths:
        if lines * length > MAX_LINES or memory * length > MAX_BYTES:
            return
        for point in islice(_points(search, length), 3 if length == LENGTHS[0] else 1):
            search.attempt(point)
        if length == LENGTHS[-1]:  # where a product of the largest values overflows
            search.attempt(next(_points(search, length, ["largest"])))
    for length in _longest_admitted(search):
        if lines * length <= MAX_LINES and memory * length <= MAX_BYTES:
            for point in _points(search, length, ["random", *SHARES]):
                search.attempt(point)


def _longest_admitted(search: Search) -> list[int]:
    """The lengths at which a premise such as `dim(v) <= 10000` ends."""

    def is_admitted(length: int) -> bool:
        return not search.shortfall(next(_points(search, length, ["constant"])))

    numbers = {c for c in search.constants if type(c) in (int, float) and LONGER < c <= VECTORISED}
    near = sorted({int(c) - step for c in numbers for step in (0, 1)})
    return [length for length in near[-8:] if is_admitted(length) and not is_admitted(length + 1)]


def _is_stretched(domain: Domain) -> bool:
    return any(isinstance(size, str) for size in domain.region.shape)


def _is_column(domain: Domain) -> bool:
    return len(domain.region.shape) == 1 and domain.region.kind == "set"


def _cost(search: Search, length: int) -> tuple[int, int] | None:
    """The lines and the bytes of one run; None if no such point is in the claim."""
    points = (each for each in _points(search, length) if search.attempt(each) is not None)
    point, lines = next(points, None), count()
    if point is None or tracemalloc.is_tracing():
        return None

    def note(frame: FrameType) -> None:
        next(lines)

    tracemalloc.start()
    try:
        with following(lambda frame: note):
            search.rehearse(point)
        return next(lines), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _points(search: Search, length: int, only: Sequence[str] = ()) -> Iterator[Point]:
    random, sizes = Random(length), dict.fromkeys(dimensions(search), 1)
    ways = (
        ("constant", "random", "sorted") if length == NARROW else ("random", "sorted", "constant")
    )
    for way in only or ways:
        yield {
            name: _vector(domain, random, length, way, position % 2 == 1)
            if _is_stretched(domain)
            else domain.draw(random, sizes)
            for position, (name, domain) in enumerate(search.domains.items())
        }


def _vector(domain: Domain, random: Random, length: int, way: str, falls: bool) -> list[Any]:
    region = domain.region
    if region.kind == "set":
        return random.choices(region.members[:1] if way in SHARES else region.members, k=length)
    centre = min(max(0, region.range.low), region.range.high)
    low, high = max(region.range.low, centre - 1000), min(region.range.high, centre + 1000)
    count = min(length, DISTINCT)
    shares = [SHARES[way]] if way in SHARES else [random.random() for _ in range(count)]
    kind = round if region.kind == "int" else float
    low, high = (end if region.kind == "int" else float(end) for end in (low, high))
    digits = 4 - math.floor(math.log10(high - low or 1))  # so that a witness is short
    drawn = [kind(min(max(round(low + s * (high - low), digits), low), high)) for s in shares]
    values = list(islice(cycle([x for x in drawn if [x] in domain] or drawn), length))
    return sorted(values, reverse=falls) if way == "sorted" else values
