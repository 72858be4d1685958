"""Random formulas: each rewrite is checked numerically, and no false claim is proven."""

import math
import os
from fractions import Fraction
from random import Random

import flint
import mpmath
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from mathema.ir import (
    INFINITY,
    PI,
    TRUE,
    UNDEFINED,
    Range,
    apply,
    conjunction,
    const,
    exact_evaluator,
    float_evaluator,
    needs,
    postorder,
    var,
)
from mathema.ir.exact import ball, precision
from mathema.ir.polynomials import Intractable
from mathema.plugin import Disproof, Goal, Proof
from mathema.registry import registry
from mathema.routing import ProofSession
from mathema.testing import prove
from mathema_sympy import cases, identities, rearrange, signs, waves
from mathema_sympy.calculus.derivatives import derivative, unfolded
from mathema_sympy.calculus.integrals import Integration
from mathema_sympy.calculus.limits import infinite, one_sided
from mathema_sympy.facts import Facts
from mathema_sympy.laws import Laws
from mathema_sympy.terms import Terms

SCALE = int(os.environ.get("MATHEMA_TEST_SCALE", "1"))  # raise it for a longer hunt
OTHERS = [p.name for p in registry().providers("provers") if "mathema_sympy" not in p.target]
X, Y, N = var("x"), var("y"), var("n", "int")
ARITHMETIC = ["add", "sub", "mul", "mul", "div", "neg", "square"]
BRANCHES = ["abs", "min", "max", "ite"]
FAMILIES = {
    "polynomials": ["add", "sub", "mul", "square"],
    "branches": [*ARITHMETIC, *BRANCHES],
    "roots": [*ARITHMETIC, "sqrt", "sqrt", "cbrt", "abs", "pow", "pow"],
    "logarithms": [*ARITHMETIC, "exp", "log", "pow", "log1p", "expm1", "log2", "log10", "sqrt"],
    "angles": [*ARITHMETIC, "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "pi"],
    "hyperbolas": [*ARITHMETIC, "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc"],
    "steps": [*ARITHMETIC, "floor", "ceil", "mod", "floordiv", "trunc", "gamma", "lgamma"],
}
BINARY = {"add", "sub", "mul", "div", "min", "max", "pow", "atan2", "mod", "floordiv"}
CONSTANTS = [0, 1, 1, 2, 3, -1, -2, Fraction(1, 2), Fraction(1, 3), Fraction(3, 2)]
each_family = pytest.mark.parametrize("family", FAMILIES)


def seeded(examples):
    def decorate(test):
        chosen = settings(
            derandomize=True, deadline=None, database=None, max_examples=examples * SCALE
        )
        return chosen(given(random=st.integers(0, 2**32).map(Random))(test))

    return decorate


def formula(random, family, leaves=(X, X, Y, N), depth=3):
    if not depth or random.random() < 0.1:
        return random.choice(leaves) if random.random() < 0.7 else const(random.choice(CONSTANTS))
    op = random.choice(FAMILIES[family])
    a, b = (formula(random, family, leaves, depth - 1) for _ in range(2))
    if op == "ite":
        test = apply(random.choice(["lt", "le", "eq"]), random.choice(leaves), random.randint(0, 1))
        return apply("ite", test, a, b)
    if op in ("square", "pi"):
        return apply("pow", a, 2) if op == "square" else apply("mul", a, PI)
    return apply(op, a, b) if op in BINARY else apply(op, a)


def defined(*roots):
    nodes = (each for each in postorder(roots) if each.args)
    return conjunction(condition for n in nodes for condition, _ in needs(n.op, *n.args))


def situation(random):
    """A box, and a point of it that is often a corner or a zero."""
    box, point = {}, {}
    for variable in (X, Y, N):
        low = random.randint(-3, 2)
        box[variable] = Range(low, high := low + random.randint(1, 4))
        inner = low + (high - low) * Fraction(random.randint(0, 12), 12)
        value = random.choice([low, high, inner, inner, min(max(0, low), high)])
        point[variable.data] = math.floor(value) if variable is N else Fraction(value)
    return box, point


def at(node, point, bits=256):
    value = exact_evaluator([node], (bits,))(point)[0]
    return None if value is UNDEFINED else value


def near(a, b, tolerance):
    with precision(256):
        return not abs(ball(a) - ball(b)) > tolerance * (1 + abs(ball(a)))


@each_family
@seeded(40)
def test_a_normal_form_has_the_value_of_its_formula(family, random):
    node, (box, point) = formula(random, family), situation(random)
    if at(defined(node), point) is not True or (expected := at(node, point)) is None:
        reject()
    try:
        laws = Laws(Goal(TRUE, box), ProofSession(300), [node])
        normal = laws.ring.factored(laws.settle(lambda: laws.reduce(laws.value(node))))
    except Intractable:
        reject()
    assert at(defined(normal), point) is not False, (node, normal, point)
    found = at(normal, point)
    assert found is None or near(expected, found, 1e-25), (node, normal, point)


@each_family
@seeded(20)
def test_every_lemma_is_true(family, random):
    a, b, (box, point) = formula(random, family), formula(random, family), situation(random)
    if at(defined(a, b), point) is not True:
        reject()
    try:
        lemmas = Facts([apply("le", a, b)], box, ProofSession(300)).lemmas()
    except Intractable:
        reject()
    assert not [lemma for lemma in lemmas if at(lemma, point) is False], point


@seeded(40)
def test_a_sum_of_waves_has_the_value_of_their_polynomial(random):
    x, y = var("x"), var("y")

    def polynomial(depth):
        if not depth:
            parts = (apply("mul", random.choice(CONSTANTS), each) for each in (x, y))
            return apply(random.choice(("sin", "cos")), apply("sub", *parts))
        op = random.choice(("add", "sub", "mul", "mul"))
        return apply(op, polynomial(depth - 1), polynomial(depth - 1))

    node = polynomial(2)
    spectra = waves._Spectra(Terms([node], ProofSession()))
    for each in postorder([node], lambda each: each.op not in ("sin", "cos")):
        spectra.add(each)
    point = {"x": random.uniform(-3, 3), "y": random.uniform(-3, 3)}
    parts = [
        apply("mul", amplitude, apply(op, spectra.terms.ring.node(spectra._angles[angle])))
        for (op, angle), amplitude in spectra.of[node].items()
    ]
    whole, *values = float_evaluator([node, *parts])(point)
    assert sum(values) == pytest.approx(whole, abs=1e-12)


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("prover", [identities, signs, cases, rearrange], ids=lambda p: p.__name__)
@seeded(50)
def test_a_claim_nudged_to_fail_at_a_point_is_not_proven(prover, random):
    family = random.choice(list(FAMILIES))
    node, premise = formula(random, family), formula(random, family, depth=2)
    box, point = situation(random)
    if at(defined(node, premise), point) is not True or (value := at(node, point)) is None:
        reject()
    if isinstance(value, flint.arb):
        if not abs(value) < 1e9:
            reject()
        value = Fraction(float(value))
    nudge = random.choice([0, 0, Fraction(1, 10**9), Fraction(-1, 10**9)])
    claims = [apply(op, node, value + nudge) for op in ("lt", "le", "gt", "ge", "eq", "ne")]
    premises = [apply(op, premise, 0) for op in ("lt", "le", "gt", "ge", "eq", "ne")]
    assumed = [each for each in random.sample(premises, 2) if at(each, point) is True]
    for claim in claims:
        if at(claim, point) is False:
            goal = Goal(claim, box).assuming(defined(node, premise), *assumed)
            outcome = prove(goal, prover.prove, effort=60, skip=OTHERS)
            assert not isinstance(outcome, Proof), (goal, point)
            if isinstance(outcome, Disproof):
                assert at(claim, {**point, **outcome.point}) is False, goal


@each_family
@seeded(20)
def test_a_derivative_is_the_slope_on_each_side(family, random):
    body, (_, point) = formula(random, family), situation(random)
    try:
        found = derivative(X, body, defined(body), X, ProofSession(300))
    except Intractable:
        reject()
    if at(apply("and", found.inside, found.smooth), point) is not True:
        reject()
    claimed, middle = at(found.value, point), at(body, point)
    for step in (Fraction(1, 10**25), Fraction(-1, 10**25)):
        moved = at(body, {**point, "x": point["x"] + step})
        if None not in (claimed, middle, moved) and abs(ball(middle)) < 1e6:
            with precision(256):
                assert near(claimed, (ball(moved) - ball(middle)) / ball(step), 1e-9), (body, point)


@pytest.mark.sweep(every=5)
@each_family
@seeded(20)
def test_a_limit_is_where_the_values_go(family, random):
    top, bottom = (formula(random, family, (X, X, X, Y), depth) for depth in (3, 2))
    body, (box, point) = apply("div", top, bottom), situation(random)
    to, side = random.choice([(INFINITY, -1), (const(0), 1), (const(0), -1), (const(1), -1)])
    try:
        limit = one_sided(Goal(TRUE, box), X, body, defined(body), to, side, ProofSession(300))
    except Intractable:
        reject()
    gaps = Fraction(1, 10**30), Fraction(1, 10**90)
    points = [{**point, "x": 1 / gap if to is INFINITY else to.data + side * gap} for gap in gaps]
    assert at(defined(body), points[1], 2000) is not (limit is None), (body, to, side)
    values = [at(body, each, 2000) for each in points]
    if limit is None or None in values:
        return
    before, after = map(ball, values)
    if infinite(limit):
        assert not (after - before) * infinite(limit) <= 0, (body, to, side, point)
    elif (value := at(limit, point)) is not None:
        slow = any(
            each.op.startswith(("log", "asinh", "acosh", "atanh")) for each in postorder([body])
        )
        if not slow or near(before, after, 1e-6):
            assert near(value, after, 1e-5), (body, to, side, limit)


@pytest.mark.sweep(every=5)
@each_family
@seeded(10)
def test_an_integral_is_the_area(family, random):
    body, (box, point) = formula(random, family, (X, X, Y), 2), situation(random)
    span, session = box.pop(X), ProofSession(250, skip=frozenset(OTHERS))
    inside = Goal(defined(body), {**box, X: Range(span.low, span.high, True, True)})
    if not isinstance(session.prove(inside, 50), Proof):
        reject()
    try:
        ends = const(span.low), const(span.high)
        area = Integration(X, session, []).over(Goal(TRUE, box), unfolded(body), *ends)
    except Intractable:
        reject()
    run, y = float_evaluator([body]), float(point["y"])

    if run({"x": span.low + 0.3, "y": y})[0] is UNDEFINED:  # rounding spoilt a whole exponent
        reject()

    def height(x):
        (value,) = run({"x": float(x), "y": y})
        return 0.0 if value is UNDEFINED else value

    cuts = mpmath.linspace(span.low, span.high, 6 * (span.high - span.low) + 1)
    value = at(area, point)
    expected = float(mpmath.quad(height, cuts, maxdegree=3))
    assert value is None or near(expected, value, 5e-3), (body, span, point, area)
