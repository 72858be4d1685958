"""Make points from a search's domains, through the `Domain` protocol alone."""

from __future__ import annotations

from itertools import islice, permutations
from typing import Any

from mathema.claims import Domain, Point, Sizes
from mathema.ir import nearest_float
from mathema.plugin import Search

from .domains import lengths_of
from .floats import is_number

_LENGTHS = (1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 12)
_LONGEST = 1024
_COMBINED = 6  # constants
_MOST_CONSTANTS = 200


def is_numeric(domain: Domain) -> bool:
    """Whether its values, or their elements, lie on a line."""
    return domain.region.kind in ("real", "int")


def numeric_scalars(search: Search) -> list[str]:
    """The variables that are one real or one int."""
    return [name for name, d in search.domains.items() if is_numeric(d) and not d.region.shape]


def dimensions(search: Search) -> dict[str, int]:
    """Each named dimension, with its least length."""
    least: dict[str, int] = {}
    for domain in search.domains.values():
        for name in domain.region.shape:
            if isinstance(name, str):
                least[name] = max(least.get(name, 0), int(not domain.region.may_be_empty))
    return least


def written_lengths(search: Search) -> list[int]:
    """Lengths at and beside the ints in the source, which a premise or a branch may test for."""
    depth = max((len(domain.region.shape) for domain in search.domains.values()), default=1)
    whole = (int(c) for c in search.constants if is_number(c) and c == int(c) and c > 1)
    return [n + step for n in whole if n**depth <= _LONGEST for step in (0, 1)]


def relatives(x: Any, domain: Domain) -> list[Any]:
    """Values of a domain that code tends to treat specially beside `x`."""
    if is_number(x) and abs(x) < 1e300 and is_numeric(domain) and not domain.region.shape:
        span = domain.region.range
        half = (nearest_float(span.high) - nearest_float(span.low)) / 2  # as across a circle
        exact = [x, x, -x, -x, 1 - x, x * 2, x / 2, x + half, x - half, x + half, x - half]
        close = [x * (1 + 1e-13), x * (1 - 1e-8)]
        kind = int if domain.region.kind == "int" else float
        near = [kind(y) for y in (*exact, *close) if is_number(y)]
        return [
            y for y in (*near, *(domain.nearest(x) if kind(x) in domain else ())) if y in domain
        ]
    if isinstance(x, list) and all(map(is_number, x)):
        return [
            y for y in (x, x[::-1], [-each for each in x], [2 * each for each in x]) if y in domain
        ]
    return [x] if x in domain else []


class Drawer:
    """Random points, with some variables at constants from the source or tied to another."""

    def __init__(self, search: Search) -> None:
        self.search, self.random = search, search.random
        self.names = list(search.domains)
        self._dimensions, self._written = dimensions(search), written_lengths(search)
        self.constants = {name: _constants_in(search, d) for name, d in search.domains.items()}
        regions = {name: domain.region for name, domain in search.domains.items()}
        kinds = {name: (r.kind, r.range, r.shape) for name, r in regions.items()}
        self._twins = {a: {b for b in kinds if kinds[a] == kinds[b]} for a in kinds}
        scalars = (name for name, region in regions.items() if not region.shape)
        self._edges = {name: list(islice(search.domains[name].edges({}), 5)) for name in scalars}

    def sizes(self) -> Sizes:
        """One length for each named dimension, short ones mostly."""
        return {name: self._length(least) for name, least in self._dimensions.items()}

    def _length(self, least: int) -> int:
        way = self.random.random()
        if way < 0.045:
            longer = self.random.randint(7, 12), self.random.randint(13, 40)
            return self.random.choice((least, *longer))
        return self.random.choice(self._written if way < 0.075 and self._written else _LENGTHS)

    def plain(self, sizes: Sizes | None = None) -> Point:
        """Each variable drawn by itself."""
        sizes = self.sizes() if sizes is None else sizes
        return {name: d.draw(self.random, sizes) for name, d in self.search.domains.items()}

    def point(self) -> Point:
        """A plain point, or one with a coincidence in it."""
        point, way = self.plain(), self.random.random()
        if way < 0.1:
            for name, values in self.constants.items():
                if values and self.random.random() < 0.6:
                    point[name] = self.random.choice(values)
        elif way < 0.3:
            if way < 0.15:
                self._to_corner(point)
            self.relate(point)
        return point

    def _to_corner(self, point: Point) -> None:
        for name, edges in self._edges.items():
            if edges and self.random.random() < 0.6:
                point[name] = self.random.choice(edges)

    def relate(self, point: Point) -> None:
        """Tie some variables to others, by preference to ones with the same domain."""
        order = self.random.sample(self.names, len(self.names)) if self.names[1:] else []
        for position, name in enumerate(order[1:], 1):
            domain = self.search.domains[name]
            twins = [each for each in order[:position] if each in self._twins[name]]
            if self.random.random() < (0.9 if twins or position == 1 else 0.3):
                options = relatives(point[self.random.choice(twins or order[:position])], domain)
                depth = len(domain.region.shape)
                if options and lengths_of(options[0], depth) == lengths_of(point[name], depth):
                    point[name] = self.random.choice(options)


def _constants_in(search: Search, domain: Domain) -> list[Any]:
    """The source's constants, their products and the like, and the values beside them."""
    if domain.region.shape or domain.region.kind == "set":
        return []
    if not is_numeric(domain):
        return [each for each in search.constants if each in domain]
    if coding := domain.region.coding:
        codes = (coding.code_of(c) for c in search.constants if is_number(c))
        return [near for code in codes if code is not None for near in domain.nearest(code)]
    written = [c for c in search.constants if is_number(c) and 1e-100 < abs(c) < 1e100]
    made = [c**power for c in written for power in (2, 3, 4, -1)]
    for a, b in permutations(written[:_COMBINED], 2):
        made += [a * b, a / b, a + b, a - b]
    span = domain.region.range
    low, high = nearest_float(span.low), nearest_float(span.high)
    values: list[Any] = []
    for numbers in (filter(is_number, search.constants), made):
        inside = dict.fromkeys(x for c in numbers for x in (c, -c) if low <= x <= high)
        near = [list(domain.nearest(x)) for x in islice(inside, _MOST_CONSTANTS)]
        values += [x for rank in range(3) for each in near for x in each[rank : rank + 1]]
    return list(dict.fromkeys(values))
