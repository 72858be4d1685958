"""The domains of one real, integer, complex number or member of a set."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product
from numbers import Real
from random import Random
from typing import Any

from mathema.claims import Region, Sizes
from mathema.ir import Range, nearest_float

from .floats import complexity, from_ordinal, halvings, ordinal, plainer, rounded

MAX_LISTED = 100_000  # more values than this are never put in a list
_LARGEST = sys.float_info.max
_PLAIN = (0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.0)
# Where sums absorb, squares overflow or underflow, and exp overflows.
_SCALES = (0.1, 3.0, 10.0, 1e-9, 1e9, 1e-17, 1e16, 1e3, 1e-170, 1e170, 5e-324)
_FIRST_LANDMARKS = 16  # that count as edges
_WORDS = (2**8, 2**16, 2**31, 2**32, 2**53, 2**63, 2**64)


def _is_real(value: Any) -> bool:
    return isinstance(value, Real) and value == value


class Scalar:
    """What the scalar domains share."""

    container: type | None = None

    def __init__(self, region: Region) -> None:
        self.region = region

    def __contains__(self, value: Any) -> bool:
        raise NotImplementedError

    def build(self, value: Any) -> Any:
        return value

    def _kept(self, values: Iterable[Any]) -> list[Any]:
        """Those in the domain, each once."""
        return [value for value in dict.fromkeys(values) if value in self]


class Reals(Scalar):
    """The floats from `low` to `high`."""

    def __init__(self, region: Region) -> None:
        super().__init__(region)
        span, limit = region.range, min(nearest_float(region.limit), _LARGEST)
        low, high = nearest_float(span.low), nearest_float(span.high)
        low = math.nextafter(low, math.inf) if span.low_open else low
        high = math.nextafter(high, -math.inf) if span.high_open else high
        self.low = min(-limit, high) if span.low == -math.inf else low
        self.high = max(limit, low) if span.high == math.inf else high
        self.low, self.high = max(self.low, -_LARGEST) + 0.0, min(self.high, _LARGEST) + 0.0
        self._excluded = sorted(nearest_float(x) for x in region.excluded if _is_real(x))
        self._first, self._last = ordinal(self.low), ordinal(self.high)
        self._edges: list[float] = self._kept(self._likely()) if self.low <= self.high else []

    def __contains__(self, value: Any) -> bool:
        inside = isinstance(value, float) and self.low <= value <= self.high
        return inside and value not in self._excluded

    def members(self) -> Sequence[float] | None:
        # A range too narrow for more than one float still holds endless reals.
        return self._edges if self.region.range.low >= self.region.range.high else None

    def _likely(self) -> Iterable[float]:
        ends = sorted([self.low, self.high], key=complexity)
        yield from (*_PLAIN[:3], *ends, self.low / 2 + self.high / 2, *_PLAIN[3:])
        yield from self.region.landmarks[:_FIRST_LANDMARKS]
        for x in (*ends, *self._excluded, 1.0, -1.0):
            yield from (math.nextafter(x, -math.inf), math.nextafter(x, math.inf))
        yield from (sign * x for x in _SCALES for sign in (1, -1))

    def edges(self, sizes: Sizes) -> list[float]:
        return [*self._edges, -0.0] if self.low < 0 and 0.0 in self else self._edges

    def draw(self, random: Random, sizes: Sizes) -> float:
        for _ in range(20 if self._edges else 0):
            value = self._propose(random)
            if value in self:
                return value
        return self._edges[0] if self._edges else self.low

    def _propose(self, random: Random) -> float:
        way = random.random()
        if way < 0.55:
            return self._uniform(random)
        if way < 0.72:
            return rounded(self._uniform(random), random.randint(1, 4)) + 0.0
        if way < 0.80:
            return from_ordinal(random.randint(self._first, self._last))
        if way < 0.86:
            return random.choice((1, -1)) * math.pow(10, random.uniform(-20, 20))
        edge = random.choice(self._edges[:6])
        if way < 0.91:
            return edge
        if way < 0.94:
            return edge + math.ulp(edge) * random.randint(-4, 4)
        return edge + (self._uniform(random) - edge) * 10 ** random.uniform(-17, 0)

    def _uniform(self, random: Random) -> float:
        low, high = self.low, self.high
        if high - low > 1e7 and random.random() < (0.85 if high - low > 1e30 else 0.3):
            # Almost all of a vast range is vast, and everyday sizes matter more.
            centre, reach = min(max(0.0, low), high), 10.0 ** random.randint(0, 6)
            low, high = max(low, centre - reach), min(high, centre + reach)
        share = random.random()
        return low * (1 - share) + high * share

    def nearest(self, value: Any) -> list[float]:
        if not _is_real(value):
            return []
        x = min(max(nearest_float(value), self.low), self.high)
        return self._kept([x, math.nextafter(x, -math.inf), math.nextafter(x, math.inf)])

    def simpler(self, value: float) -> list[float]:
        ceiling = complexity(value)
        candidates = self._kept([*plainer(value), self.low, self.high])
        return sorted((x for x in candidates if complexity(x) < ceiling), key=complexity)


class Integers(Scalar):
    """The ints from `low` to `high`."""

    def __init__(self, region: Region) -> None:
        super().__init__(region)
        low, high = region.range.low, region.range.high
        limit = int(Fraction(repr(min(nearest_float(region.limit), _LARGEST))))
        self._bounded = low != -math.inf and high != math.inf
        self.low: int = math.ceil(min(-limit, high) if low == -math.inf else low)
        self.high: int = math.floor(max(limit, low) if high == math.inf else high)
        whole = (x for x in region.excluded if _is_real(x) and x % 1 == 0)
        self._excluded = sorted(int(x) for x in whole)
        self._origin = min(max(0, self.low), self.high)
        self._landmarks: list[int] = self._kept(region.landmarks)
        self._edges: list[int] = self._kept(self._likely())

    def __contains__(self, value: Any) -> bool:
        return type(value) is int and self.low <= value <= self.high and value not in self._excluded

    def members(self) -> Sequence[int] | None:
        if not self._bounded:
            return None
        every = range(self.low, self.high + 1)
        if not self._excluded:
            return every
        return self._kept(every) if self.high - self.low < MAX_LISTED else None

    def _likely(self) -> Iterable[int]:
        ends = sorted([self.low, self.high], key=abs)
        yield from (0, 1, -1, *(end for end in ends if self._bounded or end == self._origin))
        yield from self._landmarks[:_FIRST_LANDMARKS]
        yield from (2, -2, 3, -3)
        yield from (x + step for x in (self._origin, *self._excluded) for step in (1, -1))
        yield from (7, 10, 100, 1000, self.low + 1, self.high - 1, (self.low + self.high) // 2)
        yield from (x for word in _WORDS for x in (word - 1, word, word + 1, -word - 1))
        yield from ends

    def edges(self, sizes: Sizes) -> list[int]:
        return self._edges

    def draw(self, random: Random, sizes: Sizes) -> int:
        for _ in range(20 if self._edges else 0):
            value = self._propose(random)
            if value in self:
                return value
        return self._edges[0] if self._edges else self.low

    def _propose(self, random: Random) -> int:
        if self._landmarks and random.random() < 0.15:
            return random.choice(self._landmarks) + random.choice((0, 0, 1, -1))
        value = self._anywhere(random)
        if self.region.grains and random.random() < 0.4:
            return value - value % random.choice(self.region.grains)
        return value

    def _anywhere(self, random: Random) -> int:
        way, width = random.random(), self.high - self.low
        if way < (0.55 if self._bounded else 0.02):
            return random.randint(self.low, self.high)
        if way < 0.85:
            bits = min(width.bit_length(), random.choice((5, 12, 70)))
            offset = random.getrandbits(random.randint(0, bits))
            return self._origin + random.choice((1, -1)) * offset
        if way < 0.95:
            base = random.choice((2, 10))
            power: int = base ** random.randint(0, min(70, int(math.log(width + 1, base)) + 1))
            return random.choice((1, -1)) * power + random.randint(-1, 1)
        return random.choice(self._edges) + random.randint(-2, 2)

    def nearest(self, value: Any) -> list[int]:
        if not _is_real(value):
            return []
        x = round(min(max(value, self.low), self.high))
        return self._kept([x, x - 1, x + 1])

    def simpler(self, value: int) -> list[int]:
        grains = self.region.grains

        def size(x: int) -> tuple[int, int, bool]:
            return sum(x % grain != 0 for grain in grains) if is_fine else 0, abs(x), x < 0

        # A count of microseconds is easier to read for being round; one of cents for being small.
        is_fine = bool(grains) and grains[0] >= 1000
        candidates = [self._origin + step for step in range(-40, 41)] + self._landmarks
        for grain in grains:
            below = value - value % grain
            candidates += [below, below + grain]
            candidates += [value - grain * k for k in halvings((value - self._origin) // grain)]
        candidates += [-value, *(value - step for step in halvings(value - self._origin))]
        sign, digits = (1 if value > 0 else -1), int(math.log10(abs(value) + 1))
        candidates += [sign * 10 ** (digits - step) for step in (*halvings(digits), 0)]
        return sorted((x for x in self._kept(candidates) if size(x) < size(value)), key=size)


class Complexes(Scalar):
    """The complex numbers whose parts are both within the limit."""

    def __init__(self, region: Region) -> None:
        super().__init__(region)
        self._part = Reals(replace(region, range=Range(), excluded=()))

    def __contains__(self, value: Any) -> bool:
        if not isinstance(value, complex) or value in self.region.excluded:
            return False
        return value.real in self._part and value.imag in self._part

    def members(self) -> None:
        return None

    def edges(self, sizes: Sizes) -> list[complex]:
        parts = [*_PLAIN[:4], 2.0, 1e-9, self._part.high]
        return self._kept(complex(real, imag) for imag, real in product(parts, parts))

    def draw(self, random: Random, sizes: Sizes) -> complex:
        while True:
            value = complex(self._part.draw(random, sizes), self._part.draw(random, sizes))
            if value in self or self._part.high == 0:
                return value

    def nearest(self, value: Any) -> list[complex]:
        if not isinstance(value, Real | complex):
            return []
        pairs = product(self._part.nearest(value.real), self._part.nearest(value.imag))
        return self._kept(complex(*pair) for pair in pairs)[:3]

    def simpler(self, value: complex) -> list[complex]:
        candidates = [complex(value.real, imag) for imag in self._part.simpler(value.imag)]
        candidates += [complex(real, value.imag) for real in self._part.simpler(value.real)]
        return self._kept(candidates)


def _same(a: Any, b: Any) -> bool:
    """Equal and of one type, so that 1, 1.0 and True differ; nan is itself."""
    if a is b or type(a) is not type(b):
        return a is b
    if isinstance(a, tuple | list):
        return len(a) == len(b) and all(map(_same, a, b))
    return (a == b) is True or (isinstance(a, float) and math.isnan(a) and math.isnan(b))


class Members(Scalar):
    """A set of arbitrary objects. The earlier one was written, the simpler it is."""

    def __init__(self, region: Region) -> None:
        super().__init__(region)
        self._members: list[Any] = []
        for member in region.members:
            if member not in self and not any(self._rules_out(x, member) for x in region.excluded):
                self._members.append(member)

    @staticmethod
    def _rules_out(excluded: Any, member: Any) -> bool:
        if isinstance(excluded, Fraction):  # the exact value of a literal, which has no type
            return type(member) in (int, float) and member in (excluded, nearest_float(excluded))
        return _same(excluded, member)

    def __contains__(self, value: Any) -> bool:
        return any(_same(value, member) for member in self._members)

    def members(self) -> list[Any]:
        return self._members

    def edges(self, sizes: Sizes) -> list[Any]:
        return self._members

    def draw(self, random: Random, sizes: Sizes) -> Any:
        return random.choice(self._members) if self._members else None

    def nearest(self, value: Any) -> list[Any]:
        if value in self or not _is_real(value):
            return [member for member in self._members if _same(value, member)]
        numbers = [member for member in self._members if _is_real(member)]
        return sorted(numbers, key=lambda x: abs(nearest_float(x) - nearest_float(value)))[:3]

    def simpler(self, value: Any) -> list[Any]:
        position = next((i for i, x in enumerate(self._members) if _same(x, value)), 0)
        return self._members[:position]
