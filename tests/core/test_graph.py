"""The graph's evaluators, bounds and rewriting agree with Python and with each other."""

import math
import pickle
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st
from mathema import ir
from mathema.ir import OPS, UNDEFINED, apply

X, Y = ir.var("x"), ir.var("y")
UNARY = ["neg", "abs", "floor", "ceil", "trunc", "round"]
BINARY = ["add", "sub", "mul", "div", "floordiv", "mod", "min", "max"]
numbers = st.integers(-40, 40).map(lambda n: n / 8)
trees = st.recursive(
    st.sampled_from("xy") | st.integers(-3, 3) | numbers,
    lambda inner: (
        st.tuples(st.sampled_from(UNARY), inner) | st.tuples(st.sampled_from(BINARY), inner, inner)
    ),
    max_leaves=8,
)


def graph(tree):
    if isinstance(tree, tuple):
        return apply(tree[0], *map(graph, tree[1:]))
    return ir.var(tree) if isinstance(tree, str) else ir.const(tree)


def python(tree, env, kind):
    if not isinstance(tree, tuple):
        return kind(env.get(tree, tree))
    return kind(OPS[tree[0]].run(*(python(each, env, kind) for each in tree[1:])))


def expected(tree, env, kind):
    try:
        return python(tree, env, kind)
    except ZeroDivisionError:
        return UNDEFINED


def same(first, second):
    return first is second if first is UNDEFINED or second is UNDEFINED else first == second


@given(trees, numbers, numbers)
def test_evaluation_is_pythons_in_floats_and_in_fractions(tree, x, y):
    env, roots = {"x": x, "y": y}, [graph(tree)]
    assert same(ir.float_evaluator(roots)(env)[0], expected(tree, env, lambda value: value))
    assert same(ir.exact_evaluator(roots)(env)[0], expected(tree, env, Fraction))


@given(trees, numbers, numbers, numbers)
def test_bounds_contain_the_value(tree, x, y, width):
    box = {X: ir.Range(Fraction(x) - abs(Fraction(width)), Fraction(x)), Y: ir.Range(Fraction(y))}
    value = expected(tree, {"x": x, "y": y}, Fraction)
    low, high = ir.bounds(graph(tree), box)
    assert value is UNDEFINED or low <= value <= high


@given(st.sampled_from([name for name, op in OPS.items() if op.means and op.run]), st.data())
def test_each_definition_is_the_operation(name, data):
    whole = name in ("lshift", "rshift", "ipow", "isqrt")
    x = data.draw(st.integers(-9, 9) if whole else numbers)
    y = data.draw(st.integers(-3, 3) if whole or name == "round_to" else numbers)
    operands = [ir.var(n, "int" if isinstance(v, int) else "real") for n, v in (("x", x), ("y", y))]
    binary = name in (*BINARY, "lshift", "rshift", "ipow", "round_to")
    operands = operands if binary else operands[:1]
    defined = ir.conjunction(condition for condition, _ in ir.needs(name, *operands))
    node = apply(name, *operands)
    ok, direct, expanded = ir.float_evaluator([defined, node, ir.expand(node, OPS)])(
        {"x": x, "y": y}
    )
    assert not ok or math.isclose(direct, expanded, rel_tol=1e-9, abs_tol=1e-9)


def test_nothing_is_simplified_that_hides_rounding_or_a_failure():
    step, ratio = apply("sub", apply("add", X, 1.0), X), apply("div", X, X)
    assert pickle.loads(pickle.dumps(step)) is step
    assert ir.float_evaluator([step])({"x": 1e16}) == (0.0,)
    assert ir.exact_evaluator([step])({"x": 1e16}) == (1,)
    assert ir.exact_evaluator([ratio])({"x": 0.0})[0] is UNDEFINED


def test_substitution_does_not_capture_a_bound_variable():
    i, n = ir.var("i", "int"), ir.var("n", "int")
    total = ir.bind("sum", [i], apply("mul", i, n), 3)
    assert ir.float_evaluator([ir.substitute(total, {n: i})])({"i": 10}) == (30,)


@st.composite
def nested_sums(draw, variables, depth=3):
    """An int term, and its value as a plain Python function of the variables."""
    kind = draw(st.sampled_from(["var", "const", *["add", "sum", "sum", "ite"] * bool(depth)]))
    if kind == "var":
        chosen = draw(st.sampled_from(variables))
        return chosen, lambda env: env[chosen]
    if kind == "const":
        value = draw(st.integers(0, 2))
        return ir.const(value), lambda env: value
    index = ir.fresh("int")
    inner = [*variables, index] if kind == "sum" else variables
    (a, of_a), (b, of_b) = (
        draw(nested_sums(inner, depth - 1)),
        draw(nested_sums(variables, depth - 1)),
    )
    if kind == "add":
        return apply("add", a, b), lambda env: of_a(env) + of_b(env)
    if kind == "ite":  # which may fold away, and so lower the binders around it
        test = apply("gt", variables[0], 0)
        return apply("ite", test, a, b), lambda env: (of_a if env[variables[0]] else of_b)(env)
    total = ir.bind("sum", [index], a, apply("mod", b, 4))
    return total, lambda env: sum(of_a(env | {index: k}) for k in range(of_b(env) % 4))


M, N = ir.var("m", "int"), ir.var("n", "int")


@given(nested_sums([M, N], 4), nested_sums([N], 2), st.integers(0, 3))
def test_substitution_in_nested_binders_keeps_the_value(term, replacement, n):
    (whole, of_whole), (part, of_part) = term, replacement
    result = ir.substitute(whole, {M: part})
    assert ir.float_evaluator([result])({"n": n}) == (of_whole({M: of_part({N: n}), N: n}),)


def test_a_long_chain_of_binders_is_substituted_to_the_same_node_as_it_is_built():
    def chain(start):
        for _ in range(60):
            index = ir.fresh("int")
            start = ir.bind("sum", [index], apply("add", index, start), start)
        return start

    assert ir.substitute(chain(M), {M: N}) is chain(N)


@given(st.lists(st.integers(-2, 30), min_size=1, max_size=5))
def test_a_series_has_the_same_value_whatever_was_evaluated_before(lengths):
    i, n = ir.fresh("int"), ir.var("n", "int")
    harmonic = ir.bind("sum", [i], ir.apply("div", 1, ir.apply("add", i, 1)), n)
    exactly, in_floats = ir.exact_evaluator([harmonic]), ir.float_evaluator([harmonic])
    for length in lengths:
        assert exactly({"n": length}) == (sum(Fraction(1, k + 1) for k in range(length)),)
        assert in_floats({"n": length}) == ir.float_evaluator([harmonic])({"n": length})


def test_an_element_of_unbounded_bools_may_be_either():
    element = ir.item(ir.var("flags", "seq"), ir.var("i", "int"), type_="bool")
    assert ir.bounds(ir.number(element), {}) == (0, 1)


def test_a_number_too_long_for_python_to_print_is_still_shown():
    assert ir.show(ir.apply("add", ir.var("x"), 9**9000)) == "x + (a long number)"
