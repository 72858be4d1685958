"""Text made from the literals and lengths in the claim and the function."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, product, zip_longest
from typing import Any

from mathema.claims import Point
from mathema.plugin import Search

from . import awkward, budgets


def from_literals(search: Search) -> None:
    """Each literal alone and beside others, and at each length that the source names."""
    if not (names := _languages(search)):
        return
    words, lengths = _words(search), _lengths(search)
    streams = zip_longest(_combinations(words), _at_lengths(words, lengths))
    texts = (text for group in streams for text in group if text is not None)
    for text in islice(texts, search.draws):
        point = _draw(search)
        name = search.random.choice(names)
        if text in search.domains[name]:
            search.attempt(point | {name: text})
    _mutate(search, names, search.draws // 2)


def by_mutation(search: Search) -> None:
    """Put literals and awkward text into values, and go on from those nearest to failing."""
    if names := _languages(search):
        _mutate(search, names, search.draws // 2)


def _languages(search: Search) -> list[str]:
    return [name for name, domain in search.domains.items() if domain.region.kind == "language"]


def _words(search: Search) -> list[str]:
    """The literals, and the characters of the short ones."""
    written = [each for each in search.constants if isinstance(each, str) and 0 < len(each) < 200]
    characters = (c for each in written if len(each) <= 12 for c in each)
    return list(dict.fromkeys([*written, " ", "a", *characters]))


def _lengths(search: Search) -> list[int]:
    written = (abs(each) for each in search.constants if type(each) is int)
    return [each for each in dict.fromkeys(written) if 1 < each < budgets.MAX_LENGTH]


def _combinations(words: list[str]) -> Iterator[str]:
    yield from words
    yield from (word * count for count in (2, 3, 4) for word in words)
    for word in words:  # what is left when a literal is taken out may be that literal again
        yield from (
            f"a{word}",
            f"{word}a",
            f"a{word}a",
            word[:1] + word + word[1:],
            word.swapcase(),
        )
    yield from map("".join, chain(product(words, repeat=2), product(words, repeat=3)))


def _at_lengths(words: list[str], lengths: list[int]) -> Iterator[str]:
    """Text of about each length, and with each word just before, across and after that place."""
    yield from ("a" * (length + step) for length in lengths for step in (0, 1, -1))
    for word, length in product([*words[:8], "ß", "é", "\n"], lengths):
        yield from ("a" * (length + step) + word + "aa" for step in (-1, 0, -2))
        yield from ((word * (length + 1))[: length + step] for step in (0, 1))


def _draw(search: Search) -> Point:
    shapes = (domain.region.shape for domain in search.domains.values())
    sizes = {
        size: search.random.randint(1, 4) for s in shapes for size in s if isinstance(size, str)
    }
    return {name: domain.draw(search.random, sizes) for name, domain in search.domains.items()}


def _mutate(search: Search, names: list[str], count: int) -> None:
    random, words = search.random, _words(search)
    written = [c for c in search.constants if type(c) in (int, float) and abs(c) < 1e100]
    numbers: list[Any] = [*awkward.NUMBERS, *(c + step for c in written for step in (0, 0, 1, -1))]
    best: tuple[float, Point] | None = None
    for _ in range(count):
        point = dict(best[1]) if best and random.random() < 0.5 else _draw(search)
        name, way = random.choice(names), random.random()
        others = [point[each] for each in names if each != name and isinstance(point[each], str)]
        source = (words + others) if way < 0.7 else awkward.TEXTS
        if way < 0.3 and isinstance(point[name], str):
            point[name] = awkward.random_text(random, source)
        else:
            point[name] = awkward.varied(point[name], random, source, numbers)
        margin = search.attempt(point)
        if margin is not None and (best is None or margin <= best[0]):
            best = margin, point
