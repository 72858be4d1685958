"""Domains that keep only some of another's values, and move the rest to the nearest of those."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from random import Random
from typing import Any

from mathema.claims import Domain, Sizes
from mathema.ir import nearest_float
from mathema.plain_data import deeply, leaves
from mathema.semantics.allowance import DOUBLE


class Subset:
    """The values of a domain that `held` leaves as they are."""

    def __init__(self, whole: Domain) -> None:
        self._whole = whole

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)

    def held(self, value: Any) -> Any:
        """The nearest value of the subset."""
        raise NotImplementedError

    def __contains__(self, value: Any) -> bool:
        raise NotImplementedError

    def members(self) -> list[Any] | None:
        listed = self._whole.members()
        return None if listed is None else [each for each in listed if each in self]

    def edges(self, sizes: Sizes) -> Iterator[Any]:
        return self._all_held(self._whole.edges(sizes))

    def draw(self, random: Random, sizes: Sizes) -> Any:
        return self.held(self._whole.draw(random, sizes))

    def nearest(self, value: Any) -> Iterator[Any]:
        return self._all_held(self._whole.nearest(value))

    def simpler(self, value: Any) -> Iterator[Any]:
        return (each for each in self._all_held(self._whole.simpler(value)) if each != value)

    def _all_held(self, values: Iterable[Any]) -> Iterator[Any]:
        return (each for each in map(self.held, values) if each in self)


class Held(Subset):
    """The numbers that a narrow type holds. `neighbours` gives the nearest, and those beside it."""

    def __init__(
        self, whole: Domain, neighbours: Callable[[float], list[float]], bits: int = DOUBLE
    ) -> None:
        super().__init__(whole)
        self.bits, self._neighbours = bits, lru_cache(maxsize=256, typed=True)(neighbours)
        span = whole.region.range
        self._low, self._high = nearest_float(span.low), nearest_float(span.high)

    def held(self, value: Any) -> Any:
        moved = {x: self._held(x) for x in _floats(value) if x}
        if all(x == y for x, y in moved.items()):
            return value
        return deeply(lambda x: moved.get(x, x) if type(x) is float else x, value)

    def _held(self, x: float) -> float:
        return next(filter(self._is_inside, self._neighbours(x)), x)

    def _is_inside(self, x: float) -> bool:
        span = self._whole.region.range
        above = x > self._low or (x == self._low and not span.low_open)
        below = x < self._high or (x == self._high and not span.high_open)
        return above and below and math.isfinite(x)

    def __contains__(self, value: Any) -> bool:
        return value in self._whole and all(self._neighbours(x)[0] == x for x in _floats(value))

    def members(self) -> Any:
        return self._whole.members() if self._whole.region.kind == "int" else super().members()


def _floats(value: Any) -> set[float]:
    if type(value) is list and {*map(type, value)} == {float}:
        return set(value)
    return {each for each in leaves(value) if type(each) is float}


class Rising(Subset):
    """The vectors of whole numbers that rise strictly."""

    def held(self, value: Any) -> Any:
        if not isinstance(value, list) or not all(type(each) is int for each in value):
            return value
        rising, high = sorted(value), self._whole.region.range.high
        for i in range(1, len(rising)):
            rising[i] = max(rising[i], rising[i - 1] + 1)
        return [int(min(x, high - (len(rising) - 1 - i))) for i, x in enumerate(rising)]

    def __contains__(self, value: Any) -> bool:
        return value in self._whole and all(a < b for a, b in zip(value, value[1:], strict=False))

    def simpler(self, value: Any) -> Iterator[Any]:
        size = sum(map(abs, value))
        return (each for each in super().simpler(value) if sum(map(abs, each)) < size)
