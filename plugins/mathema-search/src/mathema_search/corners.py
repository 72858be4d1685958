"""The inputs most likely to break code, tried before any prover runs."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product, zip_longest
from typing import Any

from mathema.claims import Point, Sizes
from mathema.plugin import Search

from .axes import Space, jiggled
from .points import Drawer, dimensions, written_lengths

_LENGTHS = (1, 2, 3, 4, 5, 8)
_LONG = 100
_BESIDE_ONE_REAL = 100  # it has nothing to be tied to, and only so many floats lie by its edges


def sample(search: Search) -> None:
    """Run the whole domain if it is small; otherwise its corners, edges and coincidences."""
    every = whole_domain(search, search.draws)
    if every is None:
        drawer = Drawer(search)
        likely = _in_turn([_corners(search, sizes) for sizes in _sizes(search)])
        coincidences = _coincidences(drawer)
        if _is_one_real(search):
            coincidences = islice(coincidences, _BESIDE_ONE_REAL)
        ways = [likely, likely, _one_at_a_time(drawer), coincidences]
        every = islice(_in_turn(ways), search.draws)
    for point in every:
        search.attempt(point)


def whole_domain(search: Search, most: int) -> Iterator[Point] | None:
    """Every point, if there are no more than `most`."""
    columns = []
    for domain in search.domains.values():
        members = domain.members()
        if members is None:
            return None
        columns.append(list(islice(members, most + 1)))
    if math.prod(map(len, columns)) > most:
        return None
    return (dict(zip(search.domains, row, strict=True)) for row in product(*columns))


def _is_one_real(search: Search) -> bool:
    regions = [domain.region for domain in search.domains.values()]
    return len(regions) == 1 and regions[0].kind == "real" and not regions[0].shape


def _in_turn(streams: Sequence[Iterator[Point]]) -> Iterator[Point]:
    return (point for group in zip_longest(*streams) for point in group if point is not None)


def _sizes(search: Search) -> list[Sizes]:
    least = dimensions(search)
    if not least:
        return [{}]
    is_flat = all(len(domain.region.shape) < 2 for domain in search.domains.values())
    lengths = dict.fromkeys([*_LENGTHS, *written_lengths(search)[:4], *[_LONG] * is_flat])
    sizes = [least, *(dict.fromkeys(least, length) for length in lengths if length > 1)]
    if len(least) > 1:
        sizes += [{name: 1 + (i + turn) % 3 for i, name in enumerate(least)} for turn in range(3)]
    return [*sizes, dict.fromkeys(least, 1)] if 0 in least.values() else [*sizes]


def _corners(search: Search, sizes: Sizes) -> Iterator[Point]:
    """Combinations of edges, those of the simplest edges first."""
    columns = {name: list(islice(d.edges(sizes), 64)) for name, d in search.domains.items()}
    if not all(columns.values()):
        return
    depth = max(map(len, columns.values()))
    ordered = (ranks for deepest in range(depth) for ranks in _shell(columns, deepest))
    # Shells grow too fast in many variables to reach the far edges, so random picks are mixed in.
    for ranks in ordered:
        yield {name: columns[name][rank] for name, rank in zip(columns, ranks, strict=True)}
        if len(columns) > 2:
            yield {name: search.random.choice(edges[:5]) for name, edges in columns.items()}


def _shell(columns: dict[str, list[Any]], deepest: int) -> Iterator[tuple[int, ...]]:
    """The tuples of ranks whose greatest is `deepest`."""
    counts = [len(edges) for edges in columns.values()]
    for first, count in enumerate(counts):
        if deepest < count:
            before = [range(min(n, deepest)) for n in counts[:first]]
            after = [range(min(n, deepest + 1)) for n in counts[first + 1 :]]
            yield from product(*before, [deepest], *after)


def _one_at_a_time(drawer: Drawer) -> Iterator[Point]:
    """Each constant and edge of each variable, with the others at random."""

    def vary(name: str) -> Iterator[Point]:
        sizes = drawer.sizes()
        edges = drawer.search.domains[name].edges(sizes) if len(drawer.names) > 1 else ()
        for value in chain(drawer.constants[name], edges):
            yield {**drawer.plain(sizes), name: value}

    return _in_turn([vary(name) for name in drawer.names])


def _coincidences(drawer: Drawer) -> Iterator[Point]:
    """Variables tied to each other, and corners missed by a float or two."""
    search, space = drawer.search, Space(drawer.search)
    while True:
        sizes = drawer.sizes()
        point = drawer.plain(sizes)
        drawer.relate(point)
        yield point
        rank = search.random.randrange(5)
        for name, domain in search.domains.items():
            edges = list(islice(domain.edges(sizes), 5)) or [point[name]]
            point = {**point, name: edges[rank % len(edges)]}
            rank = rank if search.random.random() < 0.7 else search.random.randrange(5)
        yield jiggled(point, space.axes(point), search.random)
