"""The shapes that a function is said to have, and to lack."""

import mathema
import pytest


def square(x):
    return x * x


def cube(x):
    return x**3


def ramp(x):
    return max(x, 0.0)


def difference(a, b):
    return a - b


def product(a, b):
    return a * b


def ignores(x, unused):
    return 2 * x


def bracket(income):
    return 0.1 * income if income < 5e7 else 5e6 + 0.3 * (income - 5e7)


def notch(x):
    return x - 1 if x == 12345.678 else x


def tiny(x):
    return 1e-30 * x * x


def pairs(n: int):
    return n * (n - 1) // 2


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("function", "has", "lacks"),
    [
        (square, {"even", "convex[x]", "range[0, oo)"}, {"monotonic[x]", "idempotent"}),
        (cube, {"odd", "increasing[x]"}, {"convex[x]", "concave[x]", "idempotent"}),
        (ramp, {"increasing[x]", "convex[x]", "idempotent", "range[0, oo)"}, {"even", "odd"}),
        (difference, {"increasing[a]", "decreasing[b]", "affine[a]", "affine[b]"}, {"symmetric"}),
        (product, {"affine[a]", "affine[b]", "symmetric"}, {"monotonic[a]", "monotonic[b]"}),
        (ignores, {"increasing[x]", "affine[x]", "constant[unused]"}, {"symmetric"}),
        (bracket, {"increasing[income]", "convex[income]"}, {"even", "odd", "idempotent"}),
        (pairs, {"convex[n]", "range[0, oo)"}, {"monotonic[n]", "even", "odd", "idempotent"}),
    ],
)
def test_shapes(function, has, lacks):
    record = mathema.check(function, isolate=False)
    shapes = [each for each in record.results if each.description]
    assert {each.name for each in shapes if each.verdict in ("proven", "holds")} == has
    assert {each.name for each in shapes if each.verdict == "falsified"} == lacks
    assert all(each.passes(strict=True) for each in shapes)


@pytest.mark.parametrize("function", [notch, tiny])
def test_neither_one_point_nor_tiny_values_hide_a_fall(function):
    results = mathema.check(function, isolate=False).results
    held = {each.name for each in results if each.verdict in ("proven", "holds")}
    assert not held & {"increasing[x]", "decreasing[x]", "constant[x]", "affine[x]"}


def test_the_shapes_that_it_lacks_share_a_line():
    lines = repr(mathema.check(cube, isolate=False)).splitlines()
    assert lines[-1].strip() == "not convex[x], concave[x], idempotent"
