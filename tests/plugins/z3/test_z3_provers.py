import ast
from fractions import Fraction
from itertools import count
from threading import Event
from unittest.mock import patch

import pytest
from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st

pytest.importorskip("z3")

from mathema.ir import (
    UNDEFINED,
    Range,
    apply,
    bind,
    const,
    exact_evaluator,
    item,
    laws,
    needs,
    operations,
    substitute,
    var,
)
from mathema.plugin import Disproof, Goal, Proof
from mathema.routing import ProofSession
from mathema.testing import prove
from mathema_z3 import facts, provers, solving
from mathema_z3.bits import KEPT, Bits
from mathema_z3.lowering import Lowering
from mathema_z3.script import Unencodable

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
MILLION = range(1, 10**6 + 1)


@pytest.fixture(autouse=True, scope="module")
def more_operators():
    """Goals here are written in the notation of the laws, with Python's integer operators too."""
    names = {"FloorDiv": "floordiv", "BitAnd": "bitand", "BitOr": "bitor", "BitXor": "bitxor"}
    names |= {"LShift": "lshift", "RShift": "rshift"}
    with patch.dict(laws._OPERATORS, {getattr(ast, name): op for name, op in names.items()}):
        yield


def goal(text, /, *assumptions, **spans):
    """A `range` makes an int variable, `int` an unbounded one, and a pair a real one."""
    whole = {var(k): var(k, "int") for k, span in spans.items() if not isinstance(span, tuple)}
    box = {
        whole.get(var(k), var(k)): Range(Fraction(str(span[0])), Fraction(str(span[-1])))
        for k, span in spans.items()
        if span is not int
    }
    conclusion, *premises = (substitute(laws.parse(t), whole) for t in (text, *assumptions))
    return Goal(conclusion, box, tuple(premises))


def settle(subject, effort=600, leads=None):
    outcome = prove(subject, provers.decide, effort=effort)
    return outcome or prove(subject, provers.prove_from_facts, effort=effort, leads=leads)


def breaks(subject, point):
    *premises, conclusion = exact_evaluator(subject.nodes)(point)
    inside = all(point[v.data] in span for v, span in subject.box.items())
    return inside and conclusion is False and all(each is True for each in premises)


def cases(*rows):
    return pytest.mark.parametrize(("text", "spans"), rows, ids=[row[0] for row in rows])


@cases(
    ("x**4 * y**2 + x**2 * y**4 - 3 * x * x * y * y + 1 >= 0", {}),
    ("a / (b + c) + b / (a + c) + c / (a + b) >= 1.5", dict.fromkeys("abc", (0.1, 10))),
    ("sqrt(x * y) <= (x + y) / 2", {"x": (0, 9), "y": (0, 9)}),
    ("cbrt(x**3) == x", {}),
    ("(2 * x) ** -0.25 < x**-0.25", {"x": (3, 100)}),
    ("a <= -(-a // b) * b < a + b", {"a": MILLION, "b": range(1, 1000)}),
    ("b < a % b <= 0", {"a": int, "b": range(-50, 0)}),
    ("abs(trunc(x)) <= abs(x) and abs(round(x) - x) <= 0.5", {}),
    ("round(a + 0.5) % 2 == 0", {"a": int}),
    ("a * (a + 1) * (a + 2) % 6 == 0", {"a": int}),
    ("6 * (a * (a + 1) * (2 * a + 1) // 6) == a * (a + 1) * (2 * a + 1)", {"a": int}),
    ("(a * a + b * b) % 4 != 3", {"a": int, "b": int}),
    ("a <= (a + 63) & -64 < a + 64", {"a": int}),
    ("0 <= a & (a - 1) < a", {"a": range(1, 2**32)}),
    ("2 * abs(a) - 1 <= (a << 1) ^ (a >> 31) <= 2 * abs(a)", {"a": range(-(2**31), 2**31)}),
    ("a < 1 << bit_length(a) <= 2 * a", {"a": MILLION}),
    ("a < 1 << bit_length(a)", {"a": int}),
    ("bit_count(a & (a - 1)) == bit_count(a) - 1", {"a": range(1, 256)}),
    ("log(1 + exp(x)) >= max(x, 0)", {}),
    ("exp(r * t) >= 1 + r * t", {}),
    ("(b - a) / b <= log(b / a) <= (b - a) / a", {"a": (1, 200), "b": (1, 200)}),
    ("sqrt(a * b) <= (a - b) / log(a / b) <= (a + b) / 2", {"a": (20, 100), "b": (1, 15)}),
    ("1 / (1 + exp(-log(p / (1 - p)))) == p", {"p": (0.001, 0.999)}),
    ("(x * cos(t) - y * sin(t)) ** 2 + (x * sin(t) + y * cos(t)) ** 2 == x * x + y * y", {}),
    ("cosh(x) ** 2 - sinh(x) ** 2 == 1", {}),
    ("x**1.1098 <= x", {"x": (0, 1)}),
    ("x ** (n + 1) == x * x**n", {"n": range(500)}),
    ("gcd(a, b) <= min(a, b)", {"a": MILLION, "b": MILLION}),
    ("x / (1 + exp(-x)) >= -0.3", {"x": (-20, 20)}),
    ("x * log(2) <= 0.69315", {"x": (0, 1)}),
)
def test_true_goals_are_proven(text, spans):
    assert isinstance(settle(goal(text, **spans)), Proof)


@cases(
    ("(4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2 >= -1.03", {}),
    ("sqrt(x * x) == x", {}),
    ("a % b >= 0", {"a": int, "b": range(-9, 0)}),
    ("-a // 2 == -(a // 2)", {"a": int}),
    ("trunc(x) <= x", {}),
    ("round(x) == floor(x + 0.5)", {}),
    ("a * b != 9384127", {"a": range(2, 5001), "b": range(2, 5001)}),
    ("(48271 * k + 12345) % 1000003 >= 1", {"k": MILLION}),
    ("w ^ 1515870810 != 523124044", {"w": range(2**32)}),
    ("a * a * a < 2**62 or a & b != 7", {"a": range(2**31), "b": range(2**31)}),
    ("x / (1 + exp(-x)) >= -0.278", {"x": (-20, 20)}),
)
def test_false_goals_get_a_true_counterexample(text, spans):
    subject = goal(text, **spans)
    outcome = settle(subject)
    assert isinstance(outcome, Disproof)
    assert breaks(subject, outcome.point)


@pytest.mark.parametrize(
    "text",
    [
        "x > 0 and sqrt(x) >= 0",
        "x != 0 and 1 / x != 0",
        "x > 0 and log(x) < x",
        "x > 0 and x**1.1098 > 0",
        "-1 <= x <= 1 and abs(asin(x)) < 2",
    ],
)
def test_an_operation_in_an_untaken_branch_says_nothing_of_its_operand(text):
    assert not isinstance(settle(goal(text)), Proof)


def test_fermat_for_cubes_is_unknown():
    assert settle(goal("a**3 + b**3 != c**3", a=MILLION, b=MILLION, c=MILLION), 300) is None


def test_a_constant_of_thousands_of_digits_is_declined():
    assert settle(Goal(apply("lt", apply("mul", var("x"), var("y")), 7**9000))) is None


def test_assumptions_bound_a_variable_enough_for_bit_vectors():
    assert (
        settle(goal("a ^ b <= a | b", "0 <= a < 256", "0 <= b", "b < a", a=int, b=int)).method
        == "bit-vectors"
    )


def test_elements_at_fixed_places_come_back_as_a_list():
    v = var("v", "seq")
    outcome = settle(Goal(apply("lt", item(v, 0), item(v, 2)), {v: Range(1, 2)}))
    values = outcome.point["v"]
    assert len(values) == 3 and values[0] >= values[2] and all(1 <= x <= 2 for x in values)


def test_elements_at_any_place_have_their_range_and_depend_on_the_place_alone():
    v, i, j = var("v", "seq"), var("i", "int"), var("j", "int")
    box = {v: Range(0, 1, low_open=True)}
    assert isinstance(settle(Goal(apply("gt", item(v, i), 0), box)), Proof)
    same = Goal(apply("eq", item(v, i), item(v, j)), box)
    assert isinstance(settle(same.assuming(apply("eq", i, j))), Proof)
    assert settle(same) is None


def test_a_sum_is_an_unknown_and_its_model_only_a_lead():
    i, n, leads = var("i", "int"), var("n", "int"), []
    total = bind("sum", [i], i, n)
    assert isinstance(settle(Goal(apply("gt", apply("add", total, 1), total))), Proof)
    assert settle(Goal(apply("ge", total, 0)), leads=leads) is None
    assert leads


def test_calculus_and_round_off_are_left_to_others():
    x = var("x")
    for term in (bind("derivative", [x], apply("abs", x), True, 0), apply("roundoff", x)):
        assert settle(Goal(apply("lt", term, apply("add", term, 1)))) is None


def test_a_counterexample_repeats_whatever_was_solved_before():
    subject = goal("x * y + z**3 != 7", x=(1, 5), y=(1, 5), z=(-3, 3))
    first = settle(subject)
    settle(goal("z * y < x * x"))
    assert settle(subject) == first


REALS = [Fraction(n, 4) for n in (-30, -13, -8, -4, -2, -1, 0, 0, 1, 2, 3, 4, 4, 8, 12, 13, 27)]


@pytest.mark.parametrize("op", laws.NEAR_A_POINT)
def test_what_one_value_says_of_the_others_is_true(op):
    term = apply(op, var("t"))
    lemmas = [lemma for c in REALS[::2] for lemma in facts.near(term, c)]
    check = exact_evaluator(lemmas, [128])
    truths = [truth for t in range(-40, 41) for truth in check({"t": Fraction(t, 9)})]
    assert not any(truth is False for truth in truths)
    assert sum(truth is True for truth in truths) > 100


A, B, X = var("a", "int"), var("b", "int"), var("x")
BOX = {A: Range(-6, 9), B: Range(-3, 4), X: Range(-2, 3)}
POINTS = [
    {"a": a, "b": b, "x": Fraction((a * 7 + b * 3) % 21, 4) - 2}
    for a in range(-6, 10)
    for b in range(-3, 5)
]
ON_WHOLES = [
    "add",
    "sub",
    "mul",
    "floordiv",
    "mod",
    "min",
    "max",
    "bitand",
    "bitor",
    "bitxor",
    "lshift",
    "rshift",
    "ipow",
]


def guarded(op, *operands):
    """The operation where it is defined, and its first operand elsewhere."""
    if op in ("lshift", "ipow", "pow"):
        operands = operands[0], apply("min", apply("max", operands[1], -3), 3)
    result = apply(op, *operands)
    for need, _ in reversed(needs(op, *operands)):
        result = apply("ite", need, result, operands[0])
    return result


def expressions(leaves, unary, binary):
    def grow(inner):
        return st.builds(guarded, st.sampled_from(unary), inner) | st.builds(
            guarded, st.sampled_from(binary), inner, inner
        )

    return st.recursive(leaves, grow, max_leaves=4)


wholes = expressions(
    st.sampled_from([A, B, A, B, *map(const, (-5, -1, 0, 2, 3, 12))]),
    ["neg", "abs", "bit_length", "bit_count"],
    ON_WHOLES,
)
reals = expressions(
    st.sampled_from([X, X, A, B, *map(const, (0.5, -1.5, 2, 0))]),
    [
        "neg",
        "abs",
        "floor",
        "ceil",
        "trunc",
        "round",
        "sqrt",
        "cbrt",
        "exp",
        "log",
        "sin",
        "cos",
        "atan",
        "asin",
        "tanh",
        "erf",
    ],
    ["add", "sub", "mul", "div", "floordiv", "mod", "min", "max", "pow", "atan2"],
)


@pytest.mark.slow
@seeded
@given(wholes | reals, st.sampled_from(["le", "ge", "ne"]), st.integers(0, 3))
def test_a_goal_that_one_point_breaks_is_never_proven(term, relation, slack):
    value_at = exact_evaluator([term], [128])
    values = [value_at(point)[0] for point in POINTS]
    values = sorted(Fraction(float(v)) for v in values if v is not UNDEFINED and abs(v) < 1e30)
    assume(values)
    # The bound is at or just inside the extreme value, where an unsound step would show.
    edge = {"le": values[-1] - Fraction(slack, 64), "ge": values[0] + Fraction(slack, 64)}
    subject = Goal(apply(relation, term, edge.get(relation, values[slack % len(values)])), BOX)
    outcome, truth_at = settle(subject, effort=60), exact_evaluator(subject.nodes, [128])
    if isinstance(outcome, Proof):
        assert not any(truth_at(point)[0] is False for point in POINTS)
    elif outcome and not operations(term) & {"sqrt", "cbrt", "pow"}:
        assert truth_at(outcome.point)[0] is not True
        assert all(outcome.point[v.data] in span for v, span in BOX.items())


@pytest.mark.slow
@seeded
@given(wholes, st.sampled_from(POINTS))
def test_bit_vectors_compute_what_python_does(term, point):
    (value,) = exact_evaluator([term])(point)
    at_point = [apply("eq", v, point[v.data]) for v in (A, B)]
    for relation, is_possible in (("eq", True), ("ne", False)):
        script = Bits(Lowering(BOX, KEPT))
        try:
            for condition in (*at_point, apply(relation, term, value)):
                script.require(script.lowering(condition))
        except Unencodable:
            reject()
        answer = solving.Solver(ProofSession()).solve(script, solving.BLASTING, 500)
        assert (answer.values is not None) == is_possible


def test_a_call_that_ignores_its_limits_is_left_behind():
    released = Event()
    with (
        patch.object(solving, "_check", lambda *_: released.wait()),
        patch.object(solving.time, "process_time", count(step=5).__next__),
    ):
        outcome = prove(goal("x * x >= 2 * x - 1", x=(0, 5)), provers.decide)
    released.set()
    assert outcome is None


def test_euclids_step_says_nothing_at_a_zero_divisor():
    text = "y == 0 and x < 9 or y > 0 and exp(gcd(y, x % y)) + gcd(x, y) > exp(x % y) - 1e9"
    assert not isinstance(settle(goal(text, x=range(100), y=range(4))), Proof)
