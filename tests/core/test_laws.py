"""Each row of the graph's tables of laws, shapes and derivatives is true, and is defined."""

import math
import subprocess
import sys
from fractions import Fraction
from functools import cache
from itertools import pairwise
from random import Random

import pytest
from mathema import ir
from mathema.ir import DERIVATIVES, SHAPES, SMOOTH_WHERE, UNDEFINED, apply, laws, var

X, Y = var("x"), var("y")
REALS = [Fraction(n, 4) for n in (-30, -13, -8, -4, -2, -1, 0, 0, 1, 2, 3, 4, 4, 8, 12, 13, 27)]
INTEGERS = [-9, -4, -2, -1, 0, 0, 1, 1, 2, 3, 4, 6, 8, 12]
ON_INTEGERS = ("factorial", "gcd", "bitand", "bit_count", "bit_length")
BINARY = ("add", "sub", "mul", "div", "pow", "gcd", "bitand", "atan2")
ALL_LAWS = {
    f"{ops}: {name}": (ops, laws.parse(law))
    for ops, rows in laws.LAWS.items()
    for name, law in rows.items()
} | {
    f"{ops}: {row[0]}": (ops, laws.identity(*row))
    for ops, rows in laws.IDENTITIES.items()
    for row in rows
}


def term(op):
    return apply(op, X, Y) if op in BINARY else apply(op, X)


@cache
def evaluator(op):
    return ir.exact_evaluator([ir.defined(term(op)), term(op)], [128])


def operands_and_values(ops, random):
    """Values for a law's names. Operands are often related, or no premise would ever hold."""
    values = {}
    for op, role in reversed(list(zip(ops.split(), laws.ROLES, strict=False))):
        pool = [random.choice(INTEGERS if op in ON_INTEGERS else REALS) for _ in "xy"]
        known = [x for x in values.values() if isinstance(x, int | Fraction) and abs(x) < 50]
        for x, y in ((random.choice(known), random.choice(known)) for _ in known):
            pool += [x, x, -x, x + random.choice([1, 2, y]), x * random.choice([2, -2, y])]
        operands = {name: random.choice(pool) for name in "xy"}
        is_defined, value = evaluator(op)(operands)
        if is_defined is not True or value is UNDEFINED:
            return None
        values.update(zip(role, (value, *operands.values()), strict=True))
    return values


@pytest.mark.parametrize(("ops", "law"), ALL_LAWS.values(), ids=ALL_LAWS)
def test_a_law_is_defined_and_true_where_its_terms_are_defined(ops, law):
    # Balls cannot tell an undefined law from a tie, so floats say whether it is defined.
    exactly, in_floats = ir.exact_evaluator([law], [128]), ir.float_evaluator([law])
    random, held = Random(0), 0
    for _ in range(40 * len(ops.split()) ** 2):
        values = operands_and_values(ops, random)
        if values is None:
            continue
        rounded = {name: x if isinstance(x, int) else float(x) for name, x in values.items()}
        assert in_floats(rounded)[0] is not UNDEFINED, values
        (truth,) = exactly(values)
        assert truth is not False, values
        held += truth is True
    assert held


def graph_of(op):
    """The function's values on a grid, where it is defined."""
    run = ir.float_evaluator([ir.defined(term(op)), term(op)])
    found = {n / 16: run({"x": n / 16}) for n in range(-80, 81)}
    return {x: value for x, (is_defined, value) in found.items() if is_defined}


@pytest.mark.parametrize("op", SHAPES)
def test_a_function_has_its_shape(op):
    shape, graph = SHAPES[op], graph_of(op)
    changes = [after - before for before, after in pairwise(graph.values())]
    assert (shape.trend == "rises") == (min(changes) > 0)
    assert (shape.trend == "falls") == (max(changes) < 0)
    for parity, sign in (("odd", -1), ("even", 1)):
        mirrors = (math.isclose(graph.get(-x, math.nan), sign * y) for x, y in graph.items())
        assert (shape.parity == parity) == all(mirrors)
    for x in shape.values:
        assert math.isclose(graph[x], ir.float_evaluator([shape.at(x)])({})[0])
    low, high = (end * (math.pi if shape.is_angle else 1) for end in shape.image)
    assert all(low < y < high if shape.is_open else low <= y <= high for y in graph.values())
    low, high = ir.bounds(term(op), {})
    assert all(low <= y <= high for y in graph.values())


@pytest.mark.parametrize("op", DERIVATIVES)
def test_a_derivative_is_defined_and_is_the_slope_where_the_operation_is_smooth(op):
    where = SMOOTH_WHERE.get(op, [("gt", "x", 0)])  # a power is smooth for a positive base
    smooth = ir.float_evaluator([ir.conjunction(ir.instantiate(c, [X, Y]) for c in where)])
    partials = ir.float_evaluator([ir.instantiate(each, [X, Y]) for each in DERIVATIVES[op]])
    value, step, checked = ir.float_evaluator([term(op)]), 1e-6, 0
    for point in ({"x": n / 4, "y": y} for n in range(-9, 10) for y in (-1.5, 0.0, 2.0)):
        if not smooth(point)[0]:
            continue
        for name, slope in zip("xy", partials(point), strict=False):
            (after,), (before,) = (value(point | {name: point[name] + h}) for h in (step, -step))
            assert slope == pytest.approx((after - before) / (2 * step), rel=1e-5, abs=1e-8)
            checked += 1
    assert checked


def test_importing_the_graph_loads_no_algebra_library():
    code = "import sys, mathema.ir.laws; print(*{'flint', 'sympy', 'numpy'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, text=True)
    assert done.stdout.split() == []
