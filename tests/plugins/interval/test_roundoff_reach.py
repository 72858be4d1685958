"""Round-off under relational premises, across branches, through long loops and over bounded sums.

The provers work alone here, with no run to correct them. Each true bound must be proven, and
the claim with a bound just under an error that really occurs must not be.
"""

import importlib.util
import math
import os
import sys
from fractions import Fraction
from random import Random
from types import SimpleNamespace

import mathema
import numpy as np
import pytest
from mathema import ir
from mathema.ir import Declined, apply
from mathema.semantics.problem import Problem
from mathema_floats import computation
from mathema_floats.float_reader import read_in_floats
from mathema_interval.kernel import between
from mathema_interval.roundoff.program import Program
from mathema_interval.roundoff.zonotopes import LongRun
from mathema_search.balls import exact_result

SEEDS = int(os.environ.get("MATHEMA_ROUNDOFF_SEEDS", "12"))
TRIANGLE = (
    "for a in [1, 10], b in [1, 10], c in [1, 10], "
    "assuming a + b >= c + 0.5, b + c >= a + 0.5, a + c >= b + 0.5"
)
SQUARE = "for a in [0, 100], b in [0, 100], c in [1, 1]"
HERON = "s = (a + b + c) / 2; return math.sqrt(s * (s - a) * (s - b) * (s - c))"
RAMP = "t = (a - b) / c; return 0.0 if t <= 0 else 1.0 if t >= 1 else t * t * (3 - 2 * t)"
LOOP = "acc = 0.0; for x in v: acc += x; return acc"


@pytest.fixture
def define(tmp_path):
    def define(body, parameters="a: float, b: float, c: float"):
        lines = "".join(f"    {line}\n" for line in body.split("; "))
        (path := tmp_path / "code.py").write_text(f"import math\ndef f({parameters}):\n{lines}")
        spec = importlib.util.spec_from_file_location("code", path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return module.f

    return define


def is_proven(function, text, effort=300):
    problem = Problem(function, mathema.claim(text))
    prover = computation.Computation(problem, SimpleNamespace(faults=[]), False, math.inf)
    prover.session = computation.ProofSession(effort)
    try:
        return all(map(prover._up_to_a_length, read_in_floats(problem, {}, False)))
    except Declined:
        return False


def error_at(function, *point):
    problem = Problem(function, mathema.claim("roundoff(f(a, b, c)) <= 0"))
    (value,) = computation.build_case(problem, {}).roundoffs.values()
    (exact,) = ir.exact_evaluator([value])(dict(zip("abc", point, strict=True)))
    computed = function(*point)
    return float(abs((Fraction(computed) if isinstance(exact, Fraction) else computed) - exact))


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("body", "domain", "bound", "point"),
    [
        (HERON, TRIANGLE, 5e-12, (5.1, 5.3, 9.9)),
        (RAMP, "for a in [0, 10], b in [0, 10], c in [0.5, 10]", 2e-14, (2.3, 0.1, 2.7)),
        (
            "t = a + b; return 10 + 0.3 * (t - 100) if t > 100 else 0.1 * t",
            SQUARE,
            2e-13,
            (99.9, 77.7, 1.0),
        ),
        ("for _ in range(300): a += 0.2 * (b - a); return a", SQUARE, 1e-12, (3.3, 99.7, 1.0)),
    ],
)
def test_a_true_bound_is_proven_and_a_false_one_is_not(define, body, domain, bound, point):
    function = define(body)
    claim = domain + ", roundoff(f(a, b, c)) <= {!r}"
    assert is_proven(function, claim.format(bound), effort=2000)
    assert (seen := error_at(function, *point)) > 0
    assert not is_proven(function, claim.format(seen * 0.99))


@pytest.mark.parametrize(
    "body",
    [
        "return 1.0 if a + b > 100 else 0.0",
        "return a if a + b > 100 else a + 1e-9",
        "return 0.0 if a + b <= 100 else 1e-9 if a * 3 > b else 2e-9",
        "return 0.0 if a + b < 100 else math.sqrt(a + b - 100)",
    ],
)
def test_branches_that_do_not_meet_keep_their_gap(define, body):
    function = define(body)
    assert error_at(function, 100.0, 1e-15, 1.0) > 5e-10
    assert not is_proven(function, f"{SQUARE}, roundoff(f(a, b, c)) <= 5e-10")


def test_a_premise_that_holds_only_in_floats_is_not_taken_for_exact(define):
    function = define("return math.sqrt(a + b - c)")
    claim = "for a in [1, 2], b in [0, 1], c in [1, 3], assuming a + b >= c + {}, roundoff(f(a, b, c)) <= 1"  # noqa: E501
    assert is_proven(function, claim.format(0.001))
    assert not is_proven(function, claim.format(0))


@pytest.mark.parametrize(
    ("body", "premise", "relation", "proven"),
    [
        (LOOP, "dim(v) <= 10000", "roundoff(f(v)) <= 1e-7", True),
        (LOOP, "dim(v) < 10001", "roundoff(f(v)) <= 1e-10", False),
        (LOOP, "dim(v) >= 10", "roundoff(f(v)) <= 1e-7", False),
        ("return sum(v) / len(v)", "dim(v) <= 100", "roundoff(f(v)) <= 1e-13", True),
        ("return sum(v, 1e17)", "dim(v) <= 100", "roundoff(f(v)) <= 1", False),
        # Until Python 3.12, `sum` is that very loop.
        (LOOP + " - sum(v)", "dim(v) <= 100", "f(v) <= 0", sys.version_info < (3, 12)),
        (LOOP + " - math.fsum(v)", "dim(v) <= 100", "f(v) <= 0", False),
        (LOOP.replace("+= x", "+= x * 1e307"), "dim(v) <= 100", "f(v) >= 0", False),
    ],
)
def test_a_sum_is_bounded_at_the_lengths_that_the_claim_allows(
    define, body, premise, relation, proven
):
    claim = f"for v in [0, 1]^n, assuming {premise}, {relation}"
    assert is_proven(define(body, "v: list[float]"), claim) == proven


@pytest.mark.slow
def test_equal_terms_drift_at_the_longest_length_that_the_claim_allows(define):
    claim = "for v in [0, 1000]^n, assuming dim(v) <= 10000, abs(f(v) - fsum(v)) <= 1e-7"
    probes = mathema.check(define(LOOP, "v: list[float]"), [claim], isolate=False).probes
    (witness,) = [probe.witness for probe in probes if probe.verdict == "falsified"]
    assert 1000 < len(witness["v"]) <= 10000


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_bound_under_an_error_seen_at_a_kink_or_a_premise_is_proven(define, seed):
    random = Random(seed)
    k, edge, gap = (random.choice([0.1, 0.3, 1.0, 1.7, 3.0]) for _ in range(3))
    shape = seed % 5
    branches = (
        [
            f"{k} * t if t < {edge} else {k} * {edge} + 40 * (t - {edge})",
            f"t * t if t >= {edge} else {edge} * t",
            f"1 / (a - b) if t <= {edge} else t / {edge} / (a - b)",
            f"t if t > {edge} else t + {random.choice([1e-15, 1e-13])}",
            f"math.sqrt(a - b) * (t - {edge} if t > c else c - {edge})",
        ]
    )[shape]
    function = define(f"t = (a - b) * {k} + c; return {branches}")
    domain = f"for a in [0, 9], b in [0, 9], c in [-30, 3], assuming a >= b + {gap}"
    problem = Problem(function, mathema.claim("roundoff(f(a, b, c)) <= 0"))
    exactly = ir.exact_evaluator([*computation.build_case(problem, {}).roundoffs.values()])
    seen = 0.0
    for _ in range(150):
        b = random.uniform(0, 9 - gap)
        a = random.choice([b + gap, random.uniform(b + gap, 9)])
        c = random.choice([edge - (a - b) * k, random.uniform(-30, 3)])
        (exact,), computed = exactly({"a": a, "b": b, "c": c}), function(a, b, c)
        miss = (Fraction(computed) if isinstance(exact, Fraction) else computed) - exact
        seen = max(seen, float(abs(miss)))
    claim = domain + ", roundoff(f(a, b, c)) <= {!r}"
    assert not is_proven(function, claim.format(seen * 0.999), effort=150)
    if shape != 2:  # where ranges cannot see that the branches meet
        assert is_proven(function, claim.format(seen * 1e4), effort=600)


def recurrence(random):
    x, y, k = map(ir.var, "xyk")
    rate, shape = random.choice([0.01, 0.1, 0.3]), random.randrange(5)
    for _ in range(40):
        force = [
            x,
            apply("mul", k, x),
            apply("sin", x),
            apply("div", x, apply("add", 2, apply("abs", y))),
            apply("max", apply("mul", x, apply("sub", 1, k)), y),
        ][shape]
        y = apply("sub", y, apply("mul", rate, apply("add", force, y)))
        x = apply("add", x, apply("mul", rate, y))
    return x


@pytest.mark.parametrize("seed", range(SEEDS))
def test_affine_forms_hold_every_value_and_every_error(seed):
    random = Random(seed)
    root = recurrence(random)
    nodes = [each for each in ir.postorder([root]) if each.args]
    starts = {name: random.uniform(-1, 1) for name in "xyk"}
    width = random.choice([0, 1e-9, 0.01, 1])
    box = {ir.var(name): between(low, low + width) for name, low in starts.items()}
    with np.errstate(all="ignore"):
        run = LongRun(Program(), box, (), None)
        bounds = [(run.range(each), run.distance(each)[0]) for each in nodes]
    in_floats, exactly = ir.float_evaluator(nodes), ir.exact_evaluator(nodes)
    for _ in range(4):
        point = {
            n: low + width * random.choice([0, 1, random.random()]) for n, low in starts.items()
        }
        values = exactly(point)
        for (known, most), computed, exact in zip(bounds, in_floats(point), values, strict=True):
            assert known.lo[0] <= computed <= known.hi[0]
            miss = (Fraction(computed) if isinstance(exact, Fraction) else computed) - exact
            assert float(abs(miss)) <= most
        assert float(exact_result([root])(point)[0]) == float(values[-1])
