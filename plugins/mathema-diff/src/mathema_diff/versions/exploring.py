"""Make up inputs that take the code many ways, by varying those that took it a new way."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from random import Random
from typing import Any

from mathema.claims import Domain, Point
from mathema.plain_data import leaves

from .. import budgets

_LANDMARKS = (0, 1, -1, 2, 3, 0.5, -0.5, -2, 10, 100, 0.1)
_SPANS = ((1, 9), (0.05, 0.95), (-9, 9), (10, 90), (0.001, 0.1), (100, 3000), (-3000, 3000))
_LENGTHS = (2, 3, 1, 0, 4, 2, 3, 7)
FRESH_SHARE = 0.25  # of the points, which are not made from an earlier one
MAX_EDGES = 12


class Explorer:
    """Offers points, and is told which of them were worth trying."""

    def __init__(self, domains: Mapping[str, Domain], constants: Sequence[Any], seed: int) -> None:
        self._domains, self._random = domains, Random(seed)
        numbers = [each for each in constants if not isinstance(each, str) and abs(each) < 1e15]
        self._numbers = numbers or [1]
        self._texts = [each for each in constants if isinstance(each, str)]
        shapes = (domain.region.shape for domain in domains.values())
        self._dimensions = sorted({s for shape in shapes for s in shape if isinstance(s, str)})
        self._kept: list[Point] = []
        self._working: list[Point] = []  # those on which the function returned

    def keep(self, point: Point, has_returned: bool) -> None:
        """Remember a point that took the code a new way."""
        (self._working if has_returned else self._kept).append(point)

    def points(self) -> Iterator[Point]:
        """Plain ones first, then without end. Some lie outside the domains."""
        for span, length in product(_SPANS[:3], _LENGTHS[:4]):
            yield self._filled(span, dict.fromkeys(self._dimensions, length))
        while True:
            pool = self._working if self._random.random() < 0.8 else self._kept
            pool = pool or self._kept
            if not pool or self._random.random() < FRESH_SHARE:
                yield self._fresh()
                continue
            point = self._random.choice(pool)
            for _ in range(self._random.choice((1, 1, 2, 3))):
                point = self._varied(point)
            yield point

    def _fresh(self) -> Point:
        length = self._random.choice(_LENGTHS)
        is_even = self._random.random() < 0.6
        sizes = {n: length if is_even else self._random.choice(_LENGTHS) for n in self._dimensions}
        point = self._filled(self._random.choice(_SPANS), sizes)
        for _ in range(self._random.randrange(2 * len(point) + 1)):
            point = self._varied(point)
        return point

    def _filled(self, span: tuple[float, float], sizes: Mapping[str, int]) -> Point:
        def nested(domain: Domain, shape: Sequence[int | str]) -> Any:
            if not shape:
                return _cast(domain, float(f"{self._random.uniform(*span):.3g}"))
            size = sizes[shape[0]] if isinstance(shape[0], str) else shape[0]
            return [nested(domain, shape[1:]) for _ in range(size)]

        point = {}
        for name, domain in self._domains.items():
            value = nested(domain, domain.region.shape) if _is_numeric(domain) else None
            is_inside = value is not None and value in domain
            point[name] = value if is_inside else domain.draw(self._random, sizes)
        return point

    def _varied(self, point: Point) -> Point:
        if not point:
            return point
        name = self._random.choice(list(point))
        domain, value = self._domains[name], point[name]
        if not _is_numeric(domain) or self._random.random() < 0.1:
            return {**point, name: self._from_domain(domain, value)}
        others = [each for each in leaves(point) if type(each) in (int, float)]
        return {**point, name: self._varied_within(domain, value, others)}

    def _from_domain(self, domain: Domain, value: Any) -> Any:
        sizes, inner = {}, value
        for size in domain.region.shape:
            sizes[str(size)], inner = len(inner), inner[0] if inner else []
        choice = self._random.random()
        if choice < 0.3 and self._texts and isinstance(value, str):
            return self._random.choice(self._texts)
        edges = list(islice(domain.edges(sizes), MAX_EDGES)) if choice < 0.6 else []
        made = self._random.choice(edges) if edges else domain.draw(self._random, sizes)
        is_count = domain.region.kind == "int" and not domain.region.coding
        is_too_large = is_count and any(abs(each) > budgets.MAX_WHOLE for each in leaves(made))
        return value if is_too_large else made

    def _varied_within(self, domain: Domain, value: Any, others: Sequence[float]) -> Any:
        if not isinstance(value, list):
            return _cast(domain, self._number(value, others))
        if not value:
            return value
        at = self._random.randrange(len(value))
        changed = self._varied_within(domain, value[at], others)
        if self._random.random() < 0.15:
            return [changed] * len(value)
        return [*value[:at], changed, *value[at + 1 :]]

    def _number(self, was: float, others: Sequence[float]) -> float:
        random = self._random
        constant, another = random.choice(self._numbers), random.choice(self._numbers)
        rounded = round(was / constant) * constant if constant and abs(was) < 1e15 else was
        choices = [
            constant,
            constant + random.choice((-1, 1)),
            math.nextafter(constant, random.choice((-math.inf, math.inf))),
            constant * random.choice((-1, 0.5, 0.99, 1.01, 2, 3, 5)),
            float(f"{random.uniform(constant, another):.4g}"),
            rounded,
            random.choice(_LANDMARKS),
            random.choice(others),
            -was,
            was + random.choice((-1, 1, 2, 7)),
            float(f"{random.uniform(*random.choice(_SPANS)):.3g}"),
            random.randrange(1000),
        ]
        return random.choice(choices)


def _is_numeric(domain: Domain) -> bool:
    return domain.region.kind in ("real", "int")


def _cast(domain: Domain, number: float) -> Any:
    if domain.region.kind == "int":
        return round(number)
    return float(number) if abs(number) < 1e300 else 0.0
