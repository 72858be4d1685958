"""The prover settles true inequalities, and never one that an exact evaluation breaks."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("mathema_interval.prover")

from mathema.ir import Range, apply, bind, conjuncts, item, var  # noqa: E402
from mathema.plugin import Disproof, Goal, Proof  # noqa: E402
from mathema.prove.obligations import sketch_of  # noqa: E402
from mathema.registry import registry  # noqa: E402
from mathema.testing import prove  # noqa: E402
from mathema_interval import prover  # noqa: E402

from .interval_goals import TRUE, goal, nudged  # noqa: E402


def settle(subject, effort=2500, leads=None):
    """By this plugin alone."""
    others = [each.name for each in registry().providers("provers", set())]
    return prove(subject, prover.prove, effort=effort, skip=others, leads=leads)


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("text", TRUE, ids=lambda text: text.split("|")[1].strip()[:60])
def test_a_true_inequality_is_proven(text):
    subject = goal(text)
    for part in conjuncts(subject.conclusion):
        assert isinstance(settle(subject.showing(part)), Proof)


@pytest.mark.parametrize(
    "text",
    [
        "x [-5, 4.1] | exp(x) > 1 + x",
        "x [-5, 4.1] | exp(x) >= 1 + x + 1e-30",
        "x [-1e-9, 2] | exp(x) >= 1 + x + x*x/2",
        "x [-1e-30, 2] | sin(x) <= x",
        "x [0, 1.5707963267948967] | sin(x) >= 2*x/pi",
        "x [0, oo) | exp(-x) >= 1e-200**2",
        "x [0, oo) | log(1 + x) <= 1000",
        "x (0, 1] | x*log(x) <= -1e-200**2",
        "x (0, 1] | log(x) >= -1000",
        "x [0, 1] | x*exp(x) > 0",
        "x [-1, 1]; x != 0 | 1/x <= 1",
        "x [0, 3]; cos(x) != 0 | tan(x) >= x",
        "x [0, 2] | (exp(x) if x != 1/3 else 0) >= 1 + x",
        "x [0, 2] | exp(x) - 1 - x - floor(x/2)*9 >= 0",
        "x [-1, 1] | sqrt(x*x) <= x",
        "x [-1, 1]; y [-1, 1] | x**2 + y**2 >= 2.0000001*x*y",
        "x [-1, 1]; y [-1, 1]; (x < 0) == (y < 0) | x + y <= 0",
        "x [0, 1]; y [0, 1] | x**y < 1 or x > 0 or y > 0",
        "x [0, 1]; y [0, 1] | x**y <= x + y",
        "x (-oo, oo) | sin(x/9) <= 0.99",
        "x (-oo, oo) | sin(x) + sin(sqrt(2)*x) <= 1.9999",
        "x [-4, 4] | atan2(0, x) < pi",
        "x [-9, 9] | (exp(x) if x > 0 else exp(x) - 1e-30) - x >= 1",
        "x [0, 1.08] | sin(x + 1) >= sin(x)",
        "n Z[0, 400] | sin(n) < 0.99999",
        "n Z[1, 9]; x [0, 9] | (x - n)**2 > 0",
        "a [1, 9]; b [1, 9]; a >= b | log(a) > log(b)",
    ],
)
def test_a_barely_false_inequality_is_not_proven(text):
    assert not isinstance(settle(goal(text), effort=500), Proof)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.randoms(use_true_random=True))
def test_a_claim_nudged_until_it_is_false_is_never_proven(random):
    subject, witness = nudged(random)
    assert not isinstance(settle(subject, effort=200), Proof), witness


def test_the_worst_point_is_a_lead_and_a_disproof():
    subject, leads = goal("x [0.01, 3] | exp(x*log(x)) >= 0.6923"), []
    outcome = settle(subject, leads=leads)
    assert isinstance(outcome, Disproof)
    assert outcome.point in leads
    assert outcome.point["x"] == pytest.approx(1 / math.e, abs=0.01)


def test_the_sketch_gives_the_argument():
    sketch = sketch_of(settle(goal("r [-0.2, 0.13]; t [0, 30] | exp(r*t) >= 1 + r*t")))
    assert "Put `u = r * t`" in sketch and "`u = 0`" in sketch


def test_an_element_of_a_sequence_is_bounded_by_its_range():
    values = var("v", "seq")
    first, box = item(values, 0), {values: Range(0, 1)}
    assert isinstance(settle(Goal(apply("le", apply("sin", first), first), box)), Proof)
    assert settle(Goal(apply("le", apply("sin", first), item(values, 1)), box)) is None


def test_a_derivative_is_left_to_provers_that_show_it_exists():
    x = var("x")
    slope = bind("derivative", [x], apply("abs", x), True, 0)
    assert settle(Goal(apply("ge", apply("exp", slope), 0))) is None
