"""The kinds of language. A plugin that adds one can return a `Characters` or a `Drawn`."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from random import Random
from typing import TYPE_CHECKING, Any

from mathema.claims import Domain, Region, Sizes

from . import awkward, budgets

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_SHORT_TEXTS = [each for each in awkward.TEXTS if len(each) < 9]


class Language:
    """What all languages share. Their values are plain data."""

    container: type | None = None
    pattern: str | None = None

    def __init__(self, region: Region, accepts: Callable[[Any], object]) -> None:
        self.region, self._accepts = region, accepts

    def __contains__(self, value: Any) -> bool:
        return bool(self._accepts(value)) and value not in self.region.excluded

    def __repr__(self) -> str:
        language = self.region.language
        if isinstance(language, re.Pattern):
            return f"L[{language.pattern!r}]"
        if type(language) is dict:
            return "L[schema]"
        return f"L[{getattr(language, '__name__', language)}]"

    def members(self) -> Sequence[Any] | None:
        return None

    def nearest(self, value: Any) -> Iterable[Any]:
        return [value] if value in self else []

    def simpler(self, value: Any) -> Iterable[Any]:
        return (each for each in awkward.simpler(value) if each in self)

    def build(self, value: Any) -> Any:
        return copy.deepcopy(value) if isinstance(value, dict | list) else value


class Characters(Language):
    """Every string of the code points below a limit."""

    def __init__(self, region: Region, limit: int) -> None:
        self._limit = limit
        self.pattern = "" if limit > 0x10FFFF else f"[\\x00-\\U{limit - 1:08x}]*"
        fits = re.compile(self.pattern or "(?s).*").fullmatch
        super().__init__(region, lambda value: isinstance(value, str) and fits(value))
        self._words = [each for each in _SHORT_TEXTS if each and fits(each)]

    def edges(self, sizes: Sizes) -> Iterable[Any]:
        return (each for each in awkward.TEXTS if each in self)

    def draw(self, random: Random, sizes: Sizes) -> Any:
        limits = [min(each, self._limit) for each in (128, 128, 0x250, 0x3000, self._limit)]
        others = [chr(random.randrange(each)) for each in limits]
        words = random.choice((self._words, others, [*others, *random.sample(self._words, 5)]))
        return awkward.random_text(random, words)


class Drawn(Language):
    """The plain data that `accepts` takes, drawn from a Hypothesis strategy.

    `make` turns that data into what the function is handed. `first` are tried before any draw.
    """

    def __init__(
        self,
        region: Region,
        strategy: SearchStrategy[Any],
        accepts: Callable[[Any], object],
        make: Callable[[Any], Any] | None = None,
        first: Iterable[Any] = (),
    ) -> None:
        super().__init__(region, accepts)
        self._strategy, self._make, self._first = strategy, make, first
        self._seeds: dict[str, int] = {}  # of the batch that each value came in
        self._pool: list[Any] = []
        self._unused: list[Any] = []
        self._batches = 0

    def _batch(self, seed: int) -> list[Any]:
        from .drawing import examples

        found = [each for each in examples(self._strategy, seed) if each in self]
        self._seeds |= {repr(each): seed for each in found}
        self._pool += found
        return found

    @cached_property
    def _edges(self) -> list[Any]:
        drawn, random = self._batch(0), Random(0)
        changed = (
            awkward.varied(base, random, [word], awkward.NUMBERS)
            for word in awkward.TEXTS
            for base in drawn[:1] + drawn[-1:]
        )
        found = chain(drawn[:1], self._first, awkward.TEXTS, changed, drawn)
        return list({repr(each): each for each in found if each in self}.values())

    def edges(self, sizes: Sizes) -> Iterable[Any]:
        return self._edges

    def draw(self, random: Random, sizes: Sizes) -> Any:
        if not self._unused and self._batches < budgets.BATCHES:
            self._batches += 1
            self._unused = self._batch(random.getrandbits(32))
        if self._unused:
            return self._unused.pop()
        value = random.choice(self._pool or self._edges or [None])
        for _ in range(3):
            own = list(value) if isinstance(value, str) and random.random() < 0.6 else []
            other = awkward.varied(value, random, own or _SHORT_TEXTS, awkward.NUMBERS)
            value = other if other in self else value
        return value

    def shrink(self, value: Any, still_breaks: Callable[[Any], bool]) -> Any:
        """Hypothesis can shrink only what it drew."""
        from .drawing import shrunk

        seed = self._seeds.get(repr(value))
        return value if seed is None else shrunk(self._strategy, seed, value, still_breaks)

    def build(self, value: Any) -> Any:
        data = super().build(value)
        return self._make(data) if self._make else data


class Lists(Language):
    """Lists of another domain's values."""

    def __init__(self, region: Region, element: Domain) -> None:
        super().__init__(region, self._fits)
        self._element, self._size = element, region.shape[0]
        wanted = getattr(region.annotation, "__origin__", region.annotation)
        self.container = tuple if wanted is tuple else list

    def __contains__(self, value: Any) -> bool:
        return self._fits(value)

    def _fits(self, value: Any) -> bool:
        if not isinstance(value, list | tuple):
            return False
        is_named = isinstance(self._size, str)
        sized = value or self.region.may_be_empty if is_named else len(value) == self._size
        return bool(sized) and all(each in self._element for each in value)

    def _count(self, sizes: Sizes) -> int:
        return sizes.get(self._size, 3) if isinstance(self._size, str) else self._size

    def edges(self, sizes: Sizes) -> Iterator[Any]:
        edges, count = list(islice(self._element.edges(sizes), 40)), self._count(sizes)
        for at, each in enumerate(edges):
            yield [each] * count
            yield [edges[(at + step) % len(edges)] for step in range(count)]

    def draw(self, random: Random, sizes: Sizes) -> Any:
        return [self._element.draw(random, sizes) for _ in range(self._count(sizes))]

    def simpler(self, value: Any) -> Iterator[Any]:
        for at, each in enumerate(value):
            yield from ([*value[:at], x, *value[at + 1 :]] for x in self._element.simpler(each))

    def build(self, value: Any) -> Any:
        # The core builds a vector where the claim names it, and again as it is passed.
        element, container = self._element, self.container or list
        return container(element.build(x) if type(x) in (dict, list, str) else x for x in value)
