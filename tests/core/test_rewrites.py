"""Suggested rewrites, pasted into the source and held against mpmath over the whole range."""

import math
from random import Random

import mathema
import mpmath
import pytest
from mathema import ir
from mathema_blame.forms import _round_above
from mathema_blame.series import Centre, truncations
from mathema_blame.spelling import from_python, to_python

SMALL, LARGE = {"x": (1e-9, 1.4)}, {"x": (2.0, 1e15)}


def source(body, names):
    parameters = ", ".join(f"{name}: float" for name in names)
    return f"def f({parameters}):\n" + "".join(f"    {line}\n" for line in body.split("; "))


@pytest.fixture
def checked(tmp_path):
    def check(body, names, claim):
        path = tmp_path / "formula.py"
        path.write_text("from math import *\n\n" + source(body, names), encoding="utf-8")
        scope = {}
        exec(compile(path.read_text(encoding="utf-8"), str(path), "exec"), scope)
        claims = claim and [mathema.claim(claim, route="probe")]
        probes = mathema.check(scope["f"], claims, isolate=False).probes
        return next(probe for probe in probes if probe.blame)

    return check


def accurate(ranges):
    domain = ", ".join(f"{name} in [{low}, {high}]" for name, (low, high) in ranges.items())
    return f"for {domain}, relative_roundoff(f({', '.join(ranges)})) <= 1e-12"


def worst_error(body, blame, ranges):
    def compiled(text, library):
        scope = {**vars(library), "math": library}
        exec(source(text, ranges), scope)
        return scope["f"]

    ours = compiled(body.replace(blame.replaces, blame.suggestion), math)
    exact, draw, errors = compiled(body, mpmath), Random(1).uniform, []
    with mpmath.workprec(300):
        for _ in range(150):
            point = [
                math.copysign(math.exp(draw(*(math.log(abs(end)) for end in ends))), ends[0])
                for ends in ranges.values()
            ]
            errors.append(abs(ours(*point) / exact(*map(mpmath.mpf, point)) - 1))
    return max(errors)


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("body", "ranges", "is_series"),
    [
        ("return log(1 - x) / log(1 + x)", {"x": (1e-15, 0.9)}, False),
        ("return 1 / sqrt(x) - 1 / sqrt(x + 1)", LARGE, False),
        ("return (x + 1) * log(x + 1) - x * log(x) - 1", LARGE, False),
        ("return (x + 1) ** (1 / 3) - x ** (1 / 3)", LARGE, False),
        ("g = (1 + x) ** n; return x * g / (g - 1)", {"x": (1e-13, 0.2), "n": (1, 480)}, False),
        ("return pow(x + 1, 0.25) - pow(x, 0.25)", LARGE, False),
        ("return log(1 + x, 2)", SMALL, False),
        ("return asin(t + x) - asin(t)", {"x": (1e-14, 0.1), "t": (0.01, 0.8)}, False),
        ("return (x - sin(x)) / (x - tan(x))", SMALL, True),
        ("return 3 * (1 / x - 1 / tan(x))", SMALL, True),
        ("return t / x - (1 - exp(-x * t)) / x**2", {**SMALL, "t": (0.01, 20)}, True),
        ("return 1 - x * log(1 + 1 / x)", LARGE, True),
    ],
)
def test_a_rewrite_mends_the_whole_range(checked, body, ranges, is_series):
    probe = checked(body, ranges, accurate(ranges))
    assert worst_error(body, probe.blame, ranges) < 1e-13
    assert ("only an approximation" in probe.note) == is_series
    assert not (is_series and "proven" in probe.note)
    assert "the worst relative error goes from" in probe.note


def test_a_proviso_that_part_of_the_domain_misses_becomes_a_test(checked):
    body = "return sqrt(b * b + 1) - b"
    probe = checked(body, "b", accurate({"b": (-1e9, 1e9)}))
    assert probe.blame.suggestion.endswith("if b > 0 else math.sqrt(b * b + 1) - b")
    for ends in ((-1e9, -1e-9), (1e-9, 1e9)):
        assert worst_error(body, probe.blame, {"b": ends}) < 1e-14


def test_a_proviso_that_is_not_proven_is_stated(checked):
    claim = "for b in {-1.0, 1e9}, c in [1, 2], f(b, c) > 0"
    assert "over the reals where `b > 0`" in checked("return sqrt(b * b + c) - b", "bc", claim).note


def test_a_bound_is_proven_where_the_provers_reach(checked):
    pytest.importorskip("mathema_interval")
    probe = checked("return sqrt(x + 1) - sqrt(x)", "x", accurate(LARGE))
    assert "proven to be at most 1e-14 on the domain" in probe.note


def test_the_built_in_claim_offers_a_rewrite_for_both_signs(checked):
    body = "return exp(x) - 1 - x"
    probe = checked(body, "x", "is_numerically_stable")
    assert f"try `{probe.blame.suggestion}`" in probe.note
    for ends in ((-500, -1e-12), (1e-12, 500)):
        assert worst_error(body, probe.blame, {"x": ends}) < 1e-13


@pytest.mark.slow
def test_a_quotient_of_two_cancellations_is_warned_of(checked):
    body = "return (x - sin(x)) / (x - tan(x))"
    assert worst_error(body, checked(body, "x", None).blame, SMALL) < 1e-13


def test_a_name_whose_inputs_have_changed_is_not_replaced_by_its_definition(checked):
    probe = checked("g = exp(x); x = 7.0; return g - 1", "x", accurate(SMALL))
    assert probe.blame.suggestion == ""


@pytest.mark.parametrize(
    ("formula", "at", "expected"),
    [
        ("x - sin(x)", 0, "x ** 3 * (1 / 6 - x ** 2 * (1 / 120))"),
        ("log(x) - x + 1", 1, "-((x - 1) ** 2 * (0.5 - (x - 1) * (1 / 3)))"),
        ("sqrt(x + 1) - sqrt(x)", None, "(0.5 - 0.125 / x) / x ** 0.5"),
        ("log(x + 1)", None, "math.log(x) + 1 / x"),
        ("sin(y + x) - sin(y)", 0, "x * (math.cos(y) - x * (math.sin(y) / 2))"),
    ],
)
def test_the_first_two_terms_of_a_series(formula, at, expected):
    centre = Centre(ir.var("x"), None if at is None else ir.const(at))
    assert to_python(list(truncations(from_python(formula), centre))[1]) == expected


@pytest.mark.parametrize(
    ("value", "above"), [(0.3, 0.4), (0.95, 1), (2.0, 3), (-0.3, -0.2), (-0.35, -0.3), (-1.0, -0.9)]
)
def test_cuts_are_round_numbers(value, above):
    assert _round_above(value) == above
