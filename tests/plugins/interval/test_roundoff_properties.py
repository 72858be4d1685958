"""Ranges, error bounds and proofs on random expressions, held against exact arithmetic."""

import math
import os
from contextlib import contextmanager
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from mathema import ir, testing
from mathema.ir import Declined, Range, apply, const, var
from mathema.ir.exact import ball, precision
from mathema.plugin import ALLOWANCE, FloatGoal
from mathema.semantics.allowance import Allowance
from mathema.semantics.value_reader import ConcreteReader
from mathema_floats.conversions import Conversions

pytest.importorskip("mathema_interval.roundoff.prover")

from mathema_interval.kernel import between  # noqa: E402
from mathema_interval.roundoff.accuracy import ULPS, worst_error  # noqa: E402
from mathema_interval.roundoff.adjoints import Run  # noqa: E402
from mathema_interval.roundoff.program import Program  # noqa: E402

SCALE = int(os.environ.get("ROUNDOFF_EXAMPLES", "1"))
X, Y, N = var("x"), var("y"), var("n", "int")
BASIC = ["add", "sub", "mul", "div"] * 4 + ["min", "max", "neg", "abs", "sqrt", "ite", "ite"]
OTHERS = ["mod", "floordiv", "floor", "round", "round_to", "pow", "pow", "power", "total", "hypot"]
LIBRARY = [name for name in ULPS if name != "hypot" and hasattr(math, name)]
LITERALS = [0, 1, 2, 3, 0.0, 0.1, 0.5, 1.0, 2.0, -0.3, 1e-5, 1e16, 1e-300, 3e-320, 1e300, 2**60 + 1]
ENDS = [0, 0, 0.1, 0.5, 1, 1, 2, 3, 4, 100, 1e-8, 1e-160, 1e-310, 1e9, 1e17, 1e160, 1.7e308]
seeds = given(st.integers(0, 2**32))


def expression(random, size, ops):
    nodes = [X, Y, X, Y, N, *(const(random.choice(LITERALS)) for _ in range(3))]
    for _ in range(size):
        op = random.choice(ops)
        a, b, c, d = (random.choice(nodes[-3:] if i % 2 == 0 else nodes) for i in range(4))
        a, b = (a, b) if random.random() < 0.6 else (b, a)
        if op == "ite":
            made = apply("ite", apply(random.choice(["lt", "le", "eq"]), a, b), c, d)
        elif op == "power":
            made = apply("pow", a, random.choice([2, 3, -1, 0.5, 2.4, 0]))
        elif op == "round_to":
            made = apply(op, apply("float", a), random.choice([0, 2, -1]))
        elif op == "total":
            terms = [apply("float", each) for each in (a, b, c)]
            made = ir.library("math.fsum", ir.Vector.of(terms).reduce("sum"))
        elif op == "hypot":
            a, b = apply("float", a), apply("float", b)
            square = apply("add", apply("mul", a, a), apply("mul", b, b))
            made = ir.library("math.hypot", apply("sqrt", square), [a, b])
        elif op == "pow":
            made = apply(op, apply("float", a), b)
        else:
            two = op in ("add", "sub", "mul", "div", "min", "max", "mod", "floordiv", "atan2")
            made = apply(op, *[a, b][: 1 + two])
        nodes.append(made)
    return nodes[-1]


def domain(random):
    def span():
        low = random.choice(ENDS) * random.choice([1, 1, -1])
        narrow = low + abs(low) * random.choice([0, 1e-15, 1e-9, 1e-2])
        ends = low, min(narrow, 1.7e308) if random.random() < 0.5 else random.choice(ENDS)
        return Range(*sorted(Fraction(float(end)) for end in ends))

    start = random.choice([0, 1, -3, 1000, 2**53 - 2, 2**62])
    return {X: span(), Y: span(), N: Range(start, start + random.choice([0, 5, 1000]))}


def points(random, box, count):
    def one(variable, span):
        if variable is N:
            return random.randint(span.low, span.high)
        low, high, share = float(span.low), float(span.high), random.random()
        near = [low, high, 0.0, -0.0, 1.0, math.nextafter(low, high), high * share**40]
        value = random.choice(near) if random.random() < 0.4 else low * (1 - share) + high * share
        return min(max(value, low), high)

    return [{v.data: one(v, span) for v, span in box.items()} for _ in range(count)]


def runner(root):
    """The float run, or None where any operation of it fails or overflows."""
    nodes = list(ir.postorder([root]))
    evaluate = ir.float_evaluator(nodes)

    def run(point):
        values = evaluate(point)
        fine = all(v is not ir.UNDEFINED and abs(v) < math.inf for v in values)
        return values[-1] if fine else None

    return run


def misses(root, box, random):
    """The float value at some points, each with a lower bound on its error, and the exact value."""
    run, exactly = runner(root), ir.exact_evaluator([root], (2400,))
    for point in points(random, box, 12):
        value = run(point)
        if value is not None and (exact := exactly(point)[0]) is not ir.UNDEFINED:
            with precision(2400):
                error = abs(ball(value) - ball(exact))
                if error.is_finite():
                    yield point, value, error.lower(), abs(ball(exact)).upper()


@contextmanager
def unless_declined():
    """An example that is declined checks nothing, so it does not count as one."""
    try:
        yield
    except Declined:
        reject()


@pytest.mark.parametrize("ops", [BASIC, BASIC + OTHERS, BASIC + OTHERS + LIBRARY], ids=len)
@settings(derandomize=True, max_examples=150 * SCALE, deadline=None)
@seeds
def test_one_box_holds_every_value_and_error(ops, seed):
    random = Random(seed)
    root, box = expression(random, random.randint(1, 7), ops), domain(random)
    with unless_declined(), np.errstate(all="ignore"):
        explicit = Conversions({N: box[N]}).explicit(root)
        pad = {v: 2.0**-50 * (v is N and r.high > 2**53) for v, r in box.items()}
        ranges = {
            v: between(float(r.low) * (1 - pad[v]), float(r.high) * (1 + pad[v]))
            for v, r in box.items()
        }
        run = Run(Program(), ranges)
        low, high = run.range(explicit).ends[:, 0].tolist()
        relative, absolute = (float(each[0]) for each in run.error(explicit))
        tight = float(run.bound(explicit)[0])
        share = float(run.range(apply("relative_roundoff", explicit)).hi[0])
        for point, value, error, exact in misses(root, box, random):
            assert low <= value <= high, (root, point)
            with precision(2400):
                assert not error > abs(ball(value)) * relative + absolute, (root, point)
                assert not error > tight and not error > exact * share, (root, point)


@settings(derandomize=True, max_examples=40 * SCALE, deadline=None)
@seeds
def test_the_bound_over_a_domain_holds(seed):
    random = Random(seed)
    root, box = expression(random, random.randint(2, 9), BASIC + LIBRARY[:5]), domain(random)
    bound = testing.error_bound(root, box, effort=20) or math.inf
    for point, _, error, _ in misses(root, box, random):
        assert not error > bound, (root, point)


@pytest.mark.slow
@settings(derandomize=True, max_examples=60 * SCALE, deadline=None)
@seeds
def test_a_goal_that_a_run_breaks_is_never_proven(seed):
    random = Random(seed)
    box, ops = domain(random), BASIC + OTHERS[:4]
    left, right, guard = (expression(random, random.randint(0, n), ops) for n in (4, 2, 2))
    point = points(random, box, 1)[0]
    values = [runner(each)(point) for each in (left, right, guard)]
    if None in values:
        reject()
    right = const(values[0]) if random.random() < 0.5 else right
    premise = apply(random.choice(["lt", "ge", "ne"]), guard, random.choice([X, Y, const(0.1)]))
    premise = premise if runner(premise)(point) else apply("not", premise)
    claim = apply(random.choice(["lt", "le", "gt", "ge", "ne", "eq"]), left, right)
    if runner(claim)(point):
        claim = apply(ir.NEGATED[claim.op], *claim.args) if claim.args else ir.FALSE
    with pytest.raises(Declined):
        explicit = Conversions({N: box[N]}).explicit
        testing.prove_in_floats(FloatGoal(explicit(claim), box, (explicit(premise),)), effort=200)


@settings(derandomize=True, max_examples=60 * SCALE, deadline=None)
@seeds
def test_an_identity_is_carried_over_only_within_the_allowance(seed):
    random = Random(seed)
    box, ops = domain(random), [op for op in BASIC if op not in ("div", "sqrt")] + ["floor"]
    value, noise = (expression(random, random.randint(0, n), ops) for n in (4, 2))
    detour = apply("sub", apply("add", apply("float", X), noise), noise)
    relation = apply(random.choice(["eq", "le", "ge"]), ir.substitute(value, {X: detour}), value)
    if not relation.args:
        reject()
    relative = 1e-6 if relation.op == "eq" else 1e-12
    claim = ir.library(ALLOWANCE, relation, [const(Fraction(1e-9)), const(Fraction(relative))])
    sides = [runner(side) for side in relation.args]
    with unless_declined():
        explicit = Conversions({N: box[N]}).explicit(claim)
        testing.prove_in_floats(FloatGoal(explicit, box, proven=box), effort=100)
        for point in points(random, box, 40):
            left, right = (side(point) for side in sides)
            if None not in (left, right):  # a branch that is not taken may overflow
                truth = ConcreteReader().compare(
                    relation.op, left, right, Allowance(1e-9, relative)
                )
                assert truth.lenient, (relation, point)


@pytest.mark.parametrize("name", [*LIBRARY, "hypot"])
def test_the_library_is_as_accurate_as_stated(name):
    assert 0.3 < worst_error(name, 3000) < ULPS[name]
