"""Whatever induction proves must be true. Samples would hide a wrong rule, so they are blinded."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mathema import ir
from mathema.ir import Range, apply
from mathema.plugin import Goal, Proof
from mathema.testing import prove
from mathema_sympy.induction import arithmetic, prover, scope, simplify

N, A, XS = ir.var("n", "int"), ir.var("a", "int"), ir.var("xs", "seq")
BOX = {N: Range(0, 4), A: Range(-2, 3), XS: Range(-1, 2)}
LISTS = [[-1] * 7, [2] * 7, [0] * 7, [2, -1, 0, 1, 2, -1, 1], [-1, Fraction(1, 2), 2, 2, 0, 1, -1]]
POINTS = [{"n": n, "a": a, "xs": xs} for n, a, xs in product(range(5), range(-2, 4), LISTS)]
EXAMPLES, EFFORT = 8, 80
seeded = settings(
    derandomize=True, deadline=None, max_examples=EXAMPLES, suppress_health_check=list(HealthCheck)
)
randoms = st.randoms(use_true_random=True)


def term(random, leaves, depth=2):
    if not depth or random.random() < 0.2:
        return random.choice([*leaves, *leaves, ir.const(random.randint(-1, 3))])
    x, y, z = (term(random, leaves, depth - 1) for _ in range(3))
    op = random.choice(["add", "add", "sub", "mul", "min", "max", "abs", "ite", "floordiv"])
    if op == "ite":
        return apply(op, apply(random.choice(["lt", "ge", "eq"]), x, z), y, x)
    return apply(op, x) if op == "abs" else apply(op, x, 2 if op == "floordiv" else y)


def reduction(random):
    i = ir.fresh("int")
    op = random.choice(["sum", "sum", "sum", "prod", "least", "greatest", "kth", "all", "any"])
    count = apply("add", N, 1 if op in ("least", "greatest", "kth") else random.randint(-1, 1))
    place = random.choice([i, i, apply("add", i, 1), apply("sub", N, i)])
    body = term(random, [ir.item(XS, place), ir.item(XS, i), i, A], random.randint(0, 2))
    if random.random() < 0.15:
        body = apply("sub", ir.substitute(body, {i: apply("add", i, 1)}), body)
    if op in ("all", "any"):
        return ir.number(ir.bind(op, [i], apply("le", body, A), count))
    return ir.bind(op, [i], body, count, *[random.choice([0, N])] * (op == "kth"))


def loop(random):
    k, s, t = ir.fresh("int"), ir.fresh("real"), ir.fresh("real")
    leaves = [s, s, t, k, A, ir.item(XS, k)]
    count = apply("add", N, random.randint(-1, 1))
    test = apply(random.choice(["lt", "le"]), k, count)
    if random.random() < 0.3:
        test = apply("and", test, apply("le", term(random, leaves, 1), 3))
    steps = [apply("add", k, random.choice([1, 1, 2])), *(term(random, leaves) for _ in "st")]
    starts = [0, term(random, [A], 0), term(random, [A], 0)]
    return ir.get(ir.bind("loop", [k, s, t], test, *steps, *starts), random.choice([0, 1, 1, 1]))


def recursion(random):
    p, q = ir.fresh("int"), ir.fresh("int")
    deeper = apply("gt", p, random.randint(0, 1))
    smaller = random.choice([apply("sub", p, 1), apply("sub", p, 2), apply("floordiv", p, 2)])
    inner = ir.get(ir.again(deeper, smaller, term(random, [q, q, p], 1)), 0, "int")
    value = apply("ite", deeper, term(random, [inner, inner, p, q]), term(random, [p, q], 1))
    return ir.get(ir.bind("recursion", [p, q], value, True, True, N, A), 0)


def iterated(random):
    whole = apply("add", N, random.randint(0, 2))
    base = random.choice([A, apply("mul", A, A), ir.const(2), ir.const(0.5)])
    choices = [("pow", base, whole), ("factorial", whole), ("gcd", A, whole)]
    return apply(*random.choice(choices))


def values(*roots):
    evaluate = ir.exact_evaluator(roots)
    return [evaluate(point) for point in POINTS]


def nudged(random, kind):
    """A bound on a term, or on its distance from a like one, that just fails somewhere."""
    first = kind(random)
    like = ir.substitute(first, random.choice([{N: apply("add", N, 1)}, {A: apply("neg", A)}]))
    difference = apply("sub", first, random.choice([0, N, A, kind(random), like]))
    found = [value for (value,) in values(difference) if value is not ir.UNDEFINED]
    if len(found) < len(POINTS) or not all(isinstance(v, int | Fraction) for v in found):
        return ir.FALSE
    op, end = random.choice([("lt", max(found)), ("gt", min(found))])
    return apply(op, difference, ir.const(end))


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("kind", [reduction, loop, recursion, iterated])
@seeded
@given(randoms)
def test_a_claim_nudged_until_it_fails_is_never_proven(kind, random):
    claim = nudged(random, kind)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scope.ProofScope, "plausible", lambda self, condition: True)
        assert not isinstance(prove(Goal(claim, BOX), prover.prove, effort=EFFORT), Proof)


@pytest.mark.parametrize("kind", [reduction, loop, recursion, iterated])
@seeded
@given(randoms)
def test_simplifying_keeps_the_value(kind, random):
    root = kind(random)
    for before, after in values(root, simplify.Simplifier(BOX)(root)):
        assert before is ir.UNDEFINED or before == after


@seeded
@given(randoms)
def test_the_laws_of_powers_factorials_and_gcds_are_true(random):
    nodes = [iterated(random) for _ in range(5)]
    with pytest.MonkeyPatch.context() as patch:
        for name in ("occurs", "often"):
            patch.setattr(scope.ProofScope, name, lambda self, condition: True)
        laws = list(arithmetic.facts(scope.ProofScope(scope.Work(None, None), BOX), nodes))
    assert laws
    assert not any(each is False for row in values(*laws) for each in row)


@pytest.mark.parametrize("step", [("add", 0), ("sub", 2), ("mul", 1)])
def test_a_loop_that_can_run_for_ever_is_not_said_to_end(step):
    s = ir.fresh("int")
    binder = ir.bind("loop", [s], apply("ne", s, 0), apply(step[0], s, step[1]), N)
    assert prove(Goal(apply("halts", binder), BOX), prover.prove) is None


def test_a_recursion_that_can_run_for_ever_is_not_said_to_end():
    p = ir.fresh("int")
    deeper = apply("ne", p, 0)
    inner = ir.get(ir.again(deeper, apply("sub", p, 2)), 0, "int")
    binder = ir.bind("recursion", [p], apply("ite", deeper, inner, 0), True, True, N)
    assert prove(Goal(apply("halts", binder), BOX), prover.prove) is None


def test_an_endless_loop_in_a_branch_not_taken_proves_nothing():
    s = ir.fresh("int")
    result = ir.get(ir.bind("loop", [s], apply("gt", s, 0), apply("add", s, 1), A), 0)
    claim = apply("le", apply("ite", apply("le", A, 0), result, 1), 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scope.ProofScope, "plausible", lambda self, condition: True)
        assert prove(Goal(claim, BOX), prover.prove, effort=600) is None
