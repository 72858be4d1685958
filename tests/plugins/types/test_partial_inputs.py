"""Nothing is proven from only some of the inputs that a claim means."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

import mathema
import pytest


@dataclass(frozen=True)
class Limit:
    ge: int | None = None
    max_digits: int | None = None


@dataclass
class Square:
    side: int


@dataclass
class Hole:
    side: int


def second(pair: tuple[int, float]):
    return pair[1] * (1 - pair[1])


def cents(x: Annotated[Decimal, Limit(max_digits=5)]):
    return x % 1


def count(n: Annotated[int, Limit(ge=0)]):
    return n


def either(x: Annotated[float, Limit(ge=0)] | int):
    return x


def area(shape: Square | Hole):
    return shape.side**2 * (1 if isinstance(shape, Square) else -1)


def same(x: float):
    return x


def copied(xs: list[int]):
    return list(xs)


def verdict(function, text):
    record = mathema.check(function, claims=[mathema.claim(text, name="c")])
    return record.probes[0].verdict


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (second, "for pair in [0, 1]^2, f(pair) == 0"),
        (cents, "for x in [0, 9], f(x) == 0"),
        (either, "f(x) >= 0"),
        (area, "f(shape) >= 0"),
        (same, "for x in [0, 2], assuming x ~= 1, f(x) == 1"),
        (same, "for x in [0, 2], (f(x) == 1 if x ~= 1 else True)"),
        (same, "for x in [0, 2], all(f(y) == 1 for y in [x] if y ~= 1)"),
        (same, "for x in [0, 2], (f(x) ~= 1) == (x == 1)"),
        (copied, "for xs in Z^n, f(xs) == [0] + xs"),
    ],
)
def test_part_of_a_domain_gives_no_proof(function, text):
    assert verdict(function, text) != "proven"


@pytest.mark.parametrize(("start", "wanted"), [(0, "proven"), (5, "falsified")])
def test_a_constraint_applies_only_where_the_call_is_made(start, wanted):
    text = f"for n in [0, 9], f(n) == ({start} if n == 0 else f(n - 1) + 1)"
    assert verdict(count, text) == wanted


@pytest.mark.parametrize("premise", ["0 <= n", "0 <= n <= 9", "n >= 0 and n < 9"])
def test_a_premise_lets_in_the_empty_vector_however_it_is_written(premise):
    assert verdict(copied, f"for xs in Z^n, assuming {premise}, len(f(xs)) > 0") == "falsified"
