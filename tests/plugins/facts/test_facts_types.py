"""The built-in claims pass a function only what its annotations allow."""

import math
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated, get_origin
from uuid import UUID

import mathema
import numpy as np
import pytest


@dataclass(frozen=True)
class Limits:
    """Has the attributes of `annotated_types`' marks."""

    ge: float | None = None
    lt: float | None = None
    multiple_of: int | None = None
    min_length: int | None = None


def results(function):
    return {each.name: each for each in mathema.check(function, isolate=False).results}


def warnings(found):
    return [n for n, each in found.items() if each.verdict == "falsified" and not each.description]


def watched(annotation, seen):
    def function(x):
        seen.append(x)
        return x

    function.__annotations__ = {"x": annotation}
    return function


@pytest.mark.parametrize(
    "annotation",
    [Decimal, Fraction, date, dict, dict[str, float], np.float32, list[Decimal]],
)
def test_a_function_is_passed_its_annotated_type(annotation):
    seen = []
    assert results(watched(annotation, seen))["is_defined"].verdict == "holds"
    assert set(map(type, seen)) == {get_origin(annotation) or annotation}


@pytest.mark.parametrize("annotation", [Path, UUID])
@pytest.mark.parametrize("claim", [None, "is_deterministic", "for x in [0, 1], is_defined"])
def test_a_type_with_no_domain_is_unknown_and_never_passed_a_float(annotation, claim):
    seen = []
    (result,) = mathema.check(watched(annotation, seen), claim, isolate=False).results
    assert (result.verdict, seen) == ("unknown", [])
    assert "`x`" in result.probes[0].note


def test_an_example_that_passes_a_mapping_rules_out_the_guesses():
    def first(table):
        """
        >>> first({0: 1.5})
        1.5
        """
        return table[0]

    (result,) = results(first).values()
    assert result.verdict == "unknown"
    assert "dict" in result.probes[0].note


@pytest.mark.parametrize(
    ("annotation", "allows"),
    [
        (Annotated[float, Limits(ge=0, lt=1)], lambda x: 0 <= x < 1),
        (Annotated[int, Limits(ge=1)], lambda x: x >= 1),
        (Annotated[int, Limits(multiple_of=2)], lambda x: x % 2 == 0),
        (Annotated[list[float], Limits(min_length=1)], lambda x: len(x) >= 1),
        (Annotated[str, Limits(min_length=1)], lambda x: len(x) >= 1),
    ],
)
def test_no_call_breaks_a_constraint(annotation, allows):
    seen = []
    results(watched(annotation, seen))
    assert seen
    assert [each for each in seen if not allows(each)] == []


def test_a_pole_outside_the_constraint_is_no_warning():
    def odds(p: Annotated[float, Limits(ge=0, lt=1)]):
        return p / (1 - p)

    found = results(odds)
    assert warnings(found) == []
    assert found["increasing[p]"].verdict == "proven"
    assert not {"even", "odd"} & found.keys()


def test_an_empty_list_is_one_warning_and_leaves_the_shapes():
    def spread(xs: list[float]):
        return sum(abs(x) for x in xs) / len(xs)

    found = results(spread)
    assert warnings(found) == ["is_empty_safe"]
    assert found["range[0, oo)"].passes()


def test_lists_that_go_together_are_emptied_together():
    def dot(xs: list[float], ys: list[float]):
        return math.fsum(x * y for x, y in zip(xs, ys, strict=True))

    assert warnings(results(dot)) == []
