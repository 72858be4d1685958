"""Make points of a chosen size. A domain's own draws reach far beyond everyday numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import cycle, islice
from typing import Any

from mathema.claims import Point, Sizes
from mathema.plugin import Scope, Subject

from . import hints

MAX_WHOLE = 1000  # an int may be a count, an exponent or a length
_SPANS = ((0.05, 0.95), (1, 9), (0.05, 0.95), (1, 9), (10, 90), (-9, 9), (100, 900), (1e4, 1e6))
_LENGTHS = (3, 4, 2, 5, 1, 3, 6)


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """A number, or nested lists of numbers, with each changed."""
    if isinstance(value, list | tuple):
        return [mapped(each, change) for each in value]
    return change(value) if type(value) in (int, float) else value


def numbers(value: Any) -> Iterator[Any]:
    """The numbers inside a value."""
    if isinstance(value, list | tuple | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from numbers(each)
    elif isinstance(value, int | float | complex):
        yield value


class Values:
    """Points for one scope. Some fall outside its domains, so the caller filters them."""

    def __init__(self, subject: Subject, scope: Scope) -> None:
        self.random, self.domains, self.declared = subject.random, scope.domains, subject.declared
        self.regions = {name: domain.region for name, domain in self.domains.items()}
        self.numeric = [
            n for n, r in self.regions.items() if r.kind in ("real", "int") and not r.coding
        ]
        written = (c for c in hints.constants(subject.function) if not isinstance(c, str))
        self.constants = list(dict.fromkeys(c for c in written if 1e-9 <= abs(c) <= 1e9))[:12]

    def sizes(self, length: int) -> Sizes:
        """The same length for each named dimension."""
        return {s: length for r in self.regions.values() for s in r.shape if isinstance(s, str)}

    def cast(self, name: str, value: Any) -> Any:
        """Numbers in the type of a variable."""
        if self.regions[name].kind == "int":
            return mapped(value, lambda x: round(max(-MAX_WHOLE, min(MAX_WHOLE, x))))
        return mapped(value, float)

    def filled(self, draw: Callable[[], float], length: int) -> Point:
        """A point with each number from `draw`, where its domain allows that."""
        sizes, point = self.sizes(length), {}
        for name, domain in self.domains.items():

            def nest(shape: tuple[int | str, ...]) -> Any:
                if not shape:
                    return draw()
                size = sizes[shape[0]] if isinstance(shape[0], str) else shape[0]
                return [nest(shape[1:]) for _ in range(size)]

            value, coding = None, domain.region.coding
            if name in self.numeric:
                value = self.cast(name, nest(domain.region.shape))
            elif coding:  # an everyday amount; a date has no code for a number
                value = mapped(nest(domain.region.shape), coding.code_of)
            if value is not None and hasattr(domain, "held"):
                value = domain.held(value)
            is_inside = value is not None and value in domain
            point[name] = value if is_inside else domain.draw(self.random, sizes)
        return point

    def between(self, low: float, high: float, length: int) -> Point:
        """A point of short decimals."""
        return self.filled(lambda: float(f"{self.random.uniform(low, high):.3g}"), length)

    def ordinary(self, example: Mapping[str, Any]) -> Iterator[Point]:
        """Unremarkable points, starting with the docstring's example."""
        if example:
            shown = {n: v for n, v in example.items() if n in self.domains}
            cast = {n: self.cast(n, v) if n in self.numeric else v for n, v in shown.items()}
            point = {**self.between(1, 9, 3), **cast}
            yield point
            yield from (self.near(point, 0.05) for _ in range(11))
        spans = [*_SPANS, *((c / 2, c * 2) for c in self.constants[:4])]
        for (low, high), length in islice(zip(cycle(spans), cycle(_LENGTHS)), 120):
            yield self.between(low, high, length)
        yield from (self.drawn() for _ in range(1000 if self.declared else 0))

    def near(self, point: Point, share: float) -> Point:
        """A point with each number moved by up to that share of itself."""

        def move(x: float) -> float:
            step = self.random.uniform(-share, share) * (abs(x) or 1)
            return x + self.random.randint(-3, 3) if type(x) is int else float(f"{x + step:.4g}")

        return {n: mapped(v, move) if n in self.numeric else v for n, v in point.items()}

    def drawn(self, anywhere: bool = False) -> Point:
        """A point with the domains' own draws for the declared variables, or for all floats."""
        length = self.random.choice(_LENGTHS)
        low, high = self.random.choice(_SPANS)
        point = self.between(low, high, length)
        for name, domain in self.domains.items():
            if self.is_free(name, anywhere):
                point[name] = domain.draw(self.random, self.sizes(length))
        return point

    def is_free(self, name: str, anywhere: bool) -> bool:
        """Whether a variable may take any value of its domain."""
        return name in self.declared or (anywhere and self.regions[name].kind != "int")
