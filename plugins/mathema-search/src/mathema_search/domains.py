"""Turn a region into a domain: a scalar's, or that of lists of such scalars."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice, product
from random import Random
from typing import Any, get_origin

from mathema.claims import Domain, Region, Sizes

from .floats import is_number
from .scalars import MAX_LISTED, Complexes, Integers, Members, Reals

_SCALARS = {"real": Reals, "int": Integers, "complex": Complexes, "set": Members}
_UNSTATED_LENGTH = 3


def provide(region: Region) -> Domain | None:
    """The domain of any region but a language."""
    if region.kind not in _SCALARS:
        return None
    element: Any = _SCALARS[region.kind](replace(region, shape=()))
    domain: Domain = Vectors(region, element) if region.shape else element
    return domain


def flatten(value: Any, depth: int) -> list[Any]:
    """The elements of lists nested so deep, in order."""
    items = [value]
    for _ in range(depth):
        items = [element for row in items for element in row]
    return items


def nest(elements: Iterable[Any], lengths: Sequence[int]) -> Any:
    """The inverse of `flatten`. It takes only as many elements as it needs."""
    source = iter(elements)
    if not lengths:
        return next(source)
    if len(lengths) == 1:
        return list(islice(source, lengths[0]))
    return [nest(source, lengths[1:]) for _ in range(lengths[0])]


def lengths_of(value: Any, depth: int) -> list[int] | None:
    """The length at each depth, or None if the value is not lists of even length nested so deep."""
    lengths, rows = [], [value]
    for _ in range(depth):
        if not all(isinstance(row, list | tuple) and len(row) == len(rows[0]) for row in rows):
            return None
        lengths.append(len(rows[0]) if rows else 0)
        rows = flatten(rows, 2)
    return lengths


class Vectors:
    """Lists of a scalar domain's values, nested once for each dimension."""

    def __init__(self, region: Region, element: Domain) -> None:
        self.region, self._element, self._depth = region, element, len(region.shape)
        wants_tuple = (get_origin(region.annotation) or region.annotation) is tuple
        self.container: type | None = tuple if wants_tuple else list
        self._edges = list(element.edges({}))

    def _lengths(self, sizes: Sizes) -> list[int]:
        shape = self.region.shape
        return [sizes.get(d, _UNSTATED_LENGTH) if isinstance(d, str) else d for d in shape]

    def _fitting_lengths(self, value: Any) -> list[int] | None:
        lengths = lengths_of(value, self._depth)
        named: dict[str, int] = {}
        for dimension, length in zip(self.region.shape, lengths or (), strict=False):
            is_named = isinstance(dimension, str)
            if length != (named.setdefault(str(dimension), length) if is_named else dimension):
                return None
            if length == 0:
                return lengths if self.region.may_be_empty or not is_named else None
        return lengths

    def __contains__(self, value: Any) -> bool:
        if self._fitting_lengths(value) is None:
            return False
        distinct = {id(each): each for each in flatten(value, self._depth)}
        return all(each in self._element for each in distinct.values())

    def members(self) -> list[Any] | None:
        members, lengths = self._element.members(), self._lengths({})
        if members is None or any(isinstance(d, str) for d in self.region.shape):
            return None
        count = math.prod(lengths)
        if count > 64 or len(members[: MAX_LISTED + 1]) ** count > MAX_LISTED:
            return None
        return [nest(elements, lengths) for elements in product(members, repeat=count)]

    def edges(self, sizes: Sizes) -> Iterator[Any]:
        lengths = self._lengths(sizes)
        seen = set()
        for pattern in self._patterns(math.prod(lengths)) if self._edges else ():
            value = nest(cycle(pattern), lengths)
            if (key := repr(value)) not in seen:
                seen.add(key)
                yield value

    def _patterns(self, count: int) -> Iterator[list[Any]]:
        """Runs of elements to repeat: constant, alternating, sorted, one odd one out, crowded."""
        main = self._edges[:5]
        pairs = [(a, b) for a in main for b in main if a is not b]
        ramp = sorted(main) if all(map(is_number, main)) else main
        ramp = [ramp[i * len(ramp) // count] for i in range(count)] or ramp
        yield from ([each] for each in main)
        yield from ([ramp[0], ramp[-1]], ramp, ramp[::-1])
        yield from (self._crowd(each, (0, -0.1, 0.3, -0.9, 0.7)) for each in main)
        yield from ([each] for each in self._edges[5:])
        for a, b in pairs:
            yield from ([a, b], [a] + [b] * (count - 1), [b] * (count - 1) + [a])

    def _crowd(self, centre: Any, offsets: Iterable[float]) -> list[Any]:
        """Values within a hair of `centre`, relative to its size."""
        if not isinstance(centre, float):
            return [centre]
        near = (self._element.nearest(centre * (1 + 1e-9 * offset)) for offset in offsets)
        return [next(iter(values), centre) for values in near]

    def draw(self, random: Random, sizes: Sizes) -> Any:
        lengths = self._lengths(sizes)
        count, way = math.prod(lengths), random.random()

        def one() -> Any:
            return self._element.draw(random, sizes)

        if way < 0.1:
            spread = 10 ** random.uniform(-7, 7)
            elements = self._crowd(one(), [spread * random.uniform(-1, 1) for _ in range(count)])
        elif way < 0.25:
            elements = random.choices([one() for _ in range(random.randint(1, 3))], k=count)
        elif way < 0.33 and self._edges:
            elements = random.choices(self._edges[:5], k=count)
        else:
            elements = [one() for _ in range(count)]
            if way < 0.45 and all(map(is_number, elements)):
                elements.sort(reverse=way < 0.37)
        return nest(cycle(elements), lengths)

    def nearest(self, value: Any) -> list[Any]:
        lengths = self._fitting_lengths(value)
        if lengths is None:
            return []
        options = [list(self._element.nearest(each)) for each in flatten(value, self._depth)]
        if not all(options):
            return []
        ranks = range(max(map(len, options), default=1))
        return [nest((each[rank % len(each)] for each in options), lengths) for rank in ranks]

    def simpler(self, value: Any) -> Iterator[Any]:
        lengths = lengths_of(value, self._depth) or []
        elements = flatten(value, self._depth)
        places: dict[str, list[int]] = {}
        for index, element in enumerate(elements):
            places.setdefault(repr(element), []).append(index)
        options = {key: list(self._element.simpler(elements[at[0]])) for key, at in places.items()}
        # Equal elements move together first, since their being equal may be the fault.
        moves = [(key, at) for key, at in places.items() if len(at) > 1]
        moves += [(repr(element), [index]) for index, element in enumerate(elements)]
        for rank in range(max(map(len, options.values()), default=0)):
            for key, indices in moves:
                if rank < len(options[key]):
                    changed = list(elements)
                    for index in indices:
                        changed[index] = options[key][rank]
                    yield nest(changed, lengths)

    def build(self, value: Any) -> Any:
        container = self.container or list

        def copy(rows: Any, depth: int) -> Any:
            return container(rows if depth == 1 else (copy(row, depth - 1) for row in rows))

        return copy(value, self._depth)
