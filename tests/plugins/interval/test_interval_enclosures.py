"""Enclosures contain the true values, which exact arithmetic and Arb supply."""

import math
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

np = pytest.importorskip("numpy")
flint = pytest.importorskip("flint")

from mathema.ir import OPS, UNDEFINED, apply, exact_evaluator, var  # noqa: E402
from mathema_interval.enclosures import enclose, narrow  # noqa: E402
from mathema_interval.functions import ENCLOSE, LIBRARY, MARGINS  # noqa: E402
from mathema_interval.kernel import between  # noqa: E402

from .interval_goals import term  # noqa: E402

X, Y = var("x"), var("y")
WHOLE = {"bitand", "bitor", "bitxor", "gcd", "bit_length", "bit_count", "factorial", "isqrt"}
WHOLE |= {"lshift", "rshift"}
BINARY = {"add", "sub", "mul", "div", "floordiv", "mod", "pow", "min", "max", "atan2"}
BINARY |= {
    "bitand",
    "bitor",
    "bitxor",
    "gcd",
    "lshift",
    "rshift",
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
}
LEFT_OUT = {"and", "or", "not", "ite", "pi", "library", "round_to", "ipow"}
LEFT_OUT |= {"int.hidden", "int.significant", "int.of_date"}  # which may be any int
SPECIAL = [0.0, 1.0, 2.0, 0.5, 3.0, math.pi, math.pi / 2, 5e-324, 1e-160, 1.4616321449683623, 710.0]


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def draw(random):
    size = random.choice(
        [
            random.choice(SPECIAL),
            math.nextafter(random.choice(SPECIAL), random.choice([0, 9])),
            random.uniform(0, 1),
            random.uniform(0, 30),
            10 ** random.uniform(-300, 300),
        ]
    )
    return random.choice([-1, 1]) * size + 0.0  # the reals have no -0.0


def around(random, point, whole):
    other = random.choice([point, point, random.randint(-40, 40) if whole else draw(random)])
    low, high = sorted([point, other])
    return random.choice([low] * 7 + [-math.inf]), random.choice([high] * 7 + [math.inf])


def excludes(low, high, value):
    if isinstance(value, flint.arb):
        return value < flint.arb(low) or value > flint.arb(high)
    return not low <= value <= high


@pytest.mark.parametrize("op", sorted(ENCLOSE.keys() - LEFT_OUT))
def test_each_operation_encloses_its_exact_value(op):
    random, whole = Random(op), op in WHOLE
    operands = [var(name, "int" if whole else "real") for name in "xy"[: 1 + (op in BINARY)]]
    node = apply(op, *operands)
    points = [
        {each.data: random.randint(-9, 40) if whole else draw(random) for each in operands}
        for _ in range(300)
    ]
    boxes = {v: np.array([around(random, p[v.data], whole) for p in points]).T for v in operands}
    values = {each: between(*ends) for each, ends in boxes.items()}
    enclose([node], values)
    evaluate, checked = exact_evaluator([node], [256]), 0
    for point, (low, high) in zip(points, values[node].ends.T.tolist(), strict=True):
        assert low <= high and low < math.inf and high > -math.inf, point
        if (value := evaluate(point)[0]) is not UNDEFINED:
            checked += 1
            assert not excludes(low, high, value), (point, low, high)
    assert checked > 30


@pytest.mark.parametrize("name", sorted(LIBRARY))
def test_library_functions_err_by_far_less_than_their_margins(name):
    random = Random(name)
    points = [[draw(random) for _ in range(600)] for _ in range(1 + (name in BINARY))]
    evaluate = exact_evaluator([apply(name, *[X, Y][: len(points)])], [256])
    checked = 0
    for result, *args in zip(LIBRARY[name](*map(np.array, points)).tolist(), *points, strict=True):
        (value,) = evaluate(dict(zip("xy", args, strict=False)))
        if value is UNDEFINED or not 1e-300 < abs(result) < math.inf:
            continue
        if isinstance(value, int | Fraction):
            value = flint.arb(flint.fmpq(value.numerator, value.denominator))
        checked += 1
        assert not abs(value - result) > abs(result) * MARGINS[name] / 4, args
    assert checked > 50


def test_every_numeric_operation_has_an_enclosure():
    numeric = {
        name for name, op in OPS.items() if op.run and not name.startswith(("str.", "list."))
    }
    assert numeric <= ENCLOSE.keys()


@pytest.mark.parametrize(
    ("text", "low", "high", "expected"),
    [
        ("1 - x*x", 0, 1, [0, 1]),
        ("1/x", 0, 2, [0.5, math.inf]),
        ("x*exp(x)", 0, math.inf, [0, math.inf]),
        ("cos(x)", -4, 4, [-1, 1]),
    ],
)
def test_exact_ends_stay_exact(text, low, high, expected):
    node, values = term(text, {"x": X}), {X: between(low, high)}
    enclose([node], values)
    assert values[node].ends.ravel().tolist() == expected


FACTS = ["x*y <= 1", "x*x + y*y >= 2", "x/y > 0.5", "abs(x - y) < 1", "exp(x) - y**2 <= 0"]
FACTS += ["(x < 0) == (y < 0)", "sqrt(abs(x)) >= -y", "x*y == 0"]
halves = st.integers(-6, 6).map(lambda n: n / 2)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.sampled_from(FACTS), st.tuples(halves, halves, halves), st.tuples(halves, halves, halves))
def test_narrowing_keeps_each_point_that_meets_the_fact(text, xs, ys):
    fact, (xs, ys) = term(text, {"x": X, "y": Y}), map(sorted, (xs, ys))
    values = {X: between(xs[0], xs[2]), Y: between(ys[0], ys[2])}
    with np.errstate(all="ignore"):
        possible = narrow([fact], values)
    if exact_evaluator([fact])({"x": xs[1], "y": ys[1]})[0] is True:
        assert possible.all()
        assert values[X].lo <= xs[1] <= values[X].hi and values[Y].lo <= ys[1] <= values[Y].hi
