"""Proofs about the state that a call leaves."""

from contextlib import suppress

import mathema
import pytest
from mathema.ir import Declined
from mathema.semantics.cases import build_case, environment
from mathema.semantics.problem import Problem

pytest.importorskip("z3")


class Tank:
    def __init__(self, level: int = 0) -> None:
        self.level = level

    def draw(self, litres: int) -> int:
        delivered = min(litres, self.level)
        self.level -= delivered
        return delivered

    def leak(self, n: int) -> None:
        if n == 7:
            self.level = -1


class Twin:
    def __init__(self) -> None:
        self.first = self.second = [0]

    def mark(self, n: int) -> int:
        if n == 7:
            self.first[0] = 1
        return self.second[0]


def pour(source: Tank, target: Tank, litres: int) -> None:
    source.level -= litres
    target.level += litres


def push(xs: list[int], x: int) -> None:
    xs.append(x)


def mark_first(xs: list[int], ys: list[int], n: int) -> int:
    if n == 7:
        xs.append(0)
    return len(ys)


def verdict(function, text):
    return mathema.check(function, text, isolate=False).probes[0].verdict


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (
            Tank.draw,
            "for self.level in [0, 99], litres in [0, 99], after f(litres), "
            "result == old(self.level) - self.level",
        ),
        (pour, "for source.level in Z, after f(source, source), source.level == old(source.level)"),
        (push, "for xs in Z^n, after f(xs, x), sum(xs) == old(sum(xs)) + x and xs[-1] == x"),
    ],
)
def test_proven(function, text):
    assert verdict(function, text) == "proven"


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (Tank.leak, "for self.level in [0, 9], n in [0, 9], after f(n), self.level >= 0"),
        (Twin.mark, "for n in [0, 9], after f(n), result == 0"),
        (mark_first, "for xs in Z^2, n in [0, 9], after f(xs, xs, n), result == 2"),
    ],
)
def test_no_formula_overlooks_a_change(function, text):
    """Either the formula is false where the run is, or there is none."""
    problem = Problem(function, mathema.claim(text))
    point = {"self.level": 1, "xs": [0, 0], "n": 7}
    with suppress(Declined):
        case = build_case(problem, {})
        assert case.fails_exactly(environment(problem, point)) is not False
    assert verdict(function, text) == "falsified"
