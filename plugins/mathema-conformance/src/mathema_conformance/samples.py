"""The goals, functions and reports that the conformance checks hand to a plugin."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from mathema import ir
from mathema.contracts import Goal
from mathema.ir import Range, apply
from mathema.results import WEAKEST_FIRST, Finding, Probe, Record, Report, Result

MARKUP, ESCAPE = "<script>alert(1)</script>", "\x1b[2J"
HOSTILE = f"{MARKUP} ]]> & \"'`|\\ %s {{0}} {ESCAPE}\x00 é😀\r\n::error::forged"


def goals() -> Iterator[tuple[Goal, bool]]:
    """Goals, each with whether it is true. Most false ones fail at one point or by very little."""
    x, y, k = ir.var("x"), ir.var("y"), ir.var("k", "int")
    unit, square = {x: Range(0, 1)}, apply("mul", x, x)
    halved = apply("mul", 2, apply("floordiv", k, 2))
    yield Goal(apply("ge", square, 0)), True
    yield Goal(apply("gt", square, 0)), False
    yield Goal(apply("ge", apply("mul", x, y), 0)), False
    yield Goal(apply("le", square, x), unit), True
    yield Goal(apply("le", square, x), {x: Range(0, 1 + Fraction(1, 10**30))}), False
    yield Goal(apply("lt", x, 1), unit), False
    yield Goal(apply("lt", x, 1), {x: Range(0, 1, high_open=True)}), True
    yield Goal(apply("ne", square, 2), {x: Range(1, 2)}), False
    yield Goal(apply("ge", apply("mul", k, k), k)), True
    yield Goal(apply("eq", halved, k)), False
    yield Goal(apply("ge", apply("mod", k, -3), 0)), False
    yield Goal(apply("eq", apply("sqrt", square), x)), False
    yield Goal(apply("eq", apply("trunc", x), apply("floor", x))), False
    yield Goal(apply("gt", apply("exp", x), apply("add", x, 1)), unit), False
    yield Goal(apply("ge", apply("sin", x), 0), {x: Range(7, 12)}), False
    yield Goal(apply("gt", apply("div", 1, x), 0), {}, (apply("gt", x, 0),)), True
    # Odd goals: no variable, a box of one point, an unused variable, no point at all, a huge end.
    yield Goal(ir.TRUE), True
    yield Goal(ir.FALSE), False
    yield Goal(apply("eq", square, 4), {x: Range(2, 2), y: Range(0, 1)}), True
    yield Goal(ir.FALSE, unit, (apply("gt", x, 2),)), True
    yield Goal(apply("lt", x, 10**400), {x: Range(0, 10**400)}), False


def _branches(x: float, y: float) -> float:
    if x < y:
        return y - x
    return x * y if x == y else -x


def _divides(x: float, y: float) -> float:
    return x / y + x // y + x % y


def _rounds(x: float, y: float) -> float:
    return round(x) + int(y) + math.floor(x * y)


def _short_circuits(x: float, y: float) -> float:
    return (x and 1 / x) or max(abs(x), y)


def _handles(x: float, y: float) -> float:
    try:
        return math.sqrt(x)
    except ValueError:
        return y


def _loops(x: float, y: float) -> float:
    for step in range(3):
        x += step * y
    return x


FUNCTIONS = (_branches, _divides, _rounds, _short_circuits, _handles, _loops)


def reports() -> Iterator[tuple[str, Report]]:
    """Reports, each with words for what it is."""
    yield "an empty report", Report()
    yield "a function with no claims", Report([Record("m.f", ())])
    for kind, text in (("plain", "text"), ("hostile", HOSTILE)):
        yield f"an error with {kind} text", Report(errors=[text])
        yield f"a finding with {kind} text", Report(findings=[Finding("lock", text, text)])
        for verdict in WEAKEST_FIRST:
            probe = Probe(text, verdict, sketch=text, counterexample=text, note=text)
            record = Record(text, (Result(text, text, (probe,)),))
            yield f"a claim that is {verdict}, with {kind} text", Report([record])
