"""The computation line, from claim text to verdict.

`PROVEN` must be proven. Each of `BROKEN` is false at its witness and must not be, even when the
search is kept out of it. The labels are model-written, and each witness is run.
"""

import math
from dataclasses import dataclass

import mathema
import pytest
from mathema.ir import Declined
from mathema.registry import registry
from mathema.search.trials import SearchOver, Trials
from mathema.semantics.cases import build_case, fixed_points
from mathema.semantics.problem import Problem
from mathema.settings import Settings
from mathema.verdict.check import Check
from mathema_floats.computation import Computation

pytest.importorskip("mathema_interval.roundoff.prover")
pytest.importorskip("mathema_z3")


def discount(price, rate):
    return price * (1 - rate)


def rescale(x, lo, hi):
    return (x - lo) / (hi - lo)


def slope(x0, y0, x1, y1):
    if abs(x1 - x0) < 1e-9:
        return 0.0
    return (y1 - y0) / (x1 - x0)


def root_gap(b, c):
    d = b * b - 4 * c
    return math.sqrt(d) if d >= 0 else 0.0


def circle(x):
    return math.sqrt(1 - x * x)


def product(x, y):
    return x * y


def share(a, b):
    return a / (a + b)


def average(xs):
    return sum(xs) / len(xs)


def careful_average(xs):
    return math.fsum(xs) / len(xs)


def partial_total(xs):
    return math.fsum([xs[0] + xs[1], xs[2], xs[3]])


def distance(x, y):
    return math.hypot(x, y)


def wrap(angle):
    return angle % 360.0


def with_tax(price):
    return round(price * 1.2, 2)


def log_add(a, b):
    top = max(a, b)
    return top + math.log(math.exp(a - top) + math.exp(b - top))


def fee(amount):
    return 0.03 * amount if 0.03 * amount > 1.5 else 1.5


def tier(x):
    return 1.0 if x * 3 <= 0.3 else 2.0


def relu(x):
    return max(x, 0)


def half(n):
    return n / 2


def as_float(n):
    return n * 1.0


def grow(balance, years):
    for _ in range(years):
        balance *= 1.05
    return balance


def clamp(x):
    return min(max(x, 0.1), 0.7)


def unused_exponential(x):
    _weight = math.exp(x)
    return x


def eager_sigmoid(x):
    grown = math.exp(x)
    return 1.0 if x > 30 else grown / (1 + grown)


def lazy_sigmoid(x):
    return 1.0 if x > 30 else math.exp(x) / (1 + math.exp(x))


def inverse_square(x):
    return 1 / (x * x)


def square(x):
    return x**2


def is_kept(x):
    return x + 0.1 - 0.1 >= x


def shifted(x):
    return x + 0.1 - 0.1


def bearing(y):
    return math.atan2(y, -1.0)


def midpoint(a, b):
    return (a + b) / 2


def cents(amount):
    return int(amount * 100)


def triple_over(n, m):
    return n / m * m


def polar(r, t):
    return r * math.cos(t), r * math.sin(t)


def checked_root(x):
    if x < 0:
        raise ValueError("negative")
    return math.sqrt(x)


def gamma(x):
    return math.gamma(x)


def same(x):
    return x


@dataclass
class Loan:
    principal: float
    rate: float


def interest(loan: Loan):
    return loan.principal * loan.rate / 12


EXACTLY = {"tolerance": 0.0}
PROVEN = [
    (discount, "for price in [0, 1e300], rate in [0, 1], f(price, rate) <= price", EXACTLY),
    (discount, "for price in [0, oo), rate in [0, 1], 0 <= f(price, rate) <= price", {}),
    (
        discount,
        "for p in [0, 1e9], a in [0, 1], b in [0, 1], assuming a <= b, f(p, b) <= f(p, a)",
        EXACTLY,
    ),
    (
        rescale,
        "for x in [-9, 9], lo in [-9, 9], hi in [-9, 9], assuming lo <= x <= hi, assuming lo < hi, "
        "0 <= f(x, lo, hi) <= 1",
        {},
    ),
    (
        slope,
        "for a in [-9, 9], b in [-9, 9], c in [-9, 9], d in [-9, 9], abs(f(a, b, c, d)) < 1e11",
        {},
    ),
    (root_gap, "for b in [-10, 10], c in [-10, 10], f(b, c) >= 0", {}),
    (circle, "for x in [-1, 1], 0 <= f(x) <= 1", EXACTLY),
    (product, "for x in [-1e9, 1e9], y in [-1e9, 1e9], f(x, y) == f(y, x)", EXACTLY),
    (product, "for x in [1e-99, 1e99], y in [1e-99, 1e99], f(x, y) / y == x", {}),
    (
        product,
        "for x in [1e-99, 1e99], y in [1e-99, 1e99], relative_roundoff(f(x, y)) < 1.2e-16",
        {},
    ),
    (product, "for x in [-1e9, 1e9], roundoff(f(x, 4)) <= 1e-300", {}),
    (share, "for a in (0, 1e100], b in [0, 1e100], 0 <= f(a, b) <= 1", {}),
    (share, "for a in [1, 1e100], b in [1, 1e100], f(a, b) + f(b, a) == 1", {}),
    (average, "for xs in [-100, 100]^5, min(xs) <= f(xs) <= max(xs)", {}),
    (careful_average, "for xs in [0, 1e6]^4, f(xs) == mean(xs)", {}),
    (distance, "for x in [0, 1e200], y in [0, 1e200], f(x, y) <= 2 * max(x, y)", {}),
    (wrap, "for angle in [-1e6, 1e6], 0 <= f(angle) <= 360", {}),
    (with_tax, "for price in [0, 1e4], abs(f(price) - 1.2 * price) <= 0.0051", {}),
    (log_add, "for a in [-1000, 1000], b in [-1000, 1000], f(a, b) >= max(a, b)", {}),
    (fee, "for a in [0, 1e4], b in [0, 1e4], abs(f(a) - f(b)) <= 0.03 * abs(a - b)", {}),
    (relu, "for x in R, f(x) >= x", {}),
    (relu, "for x in R, f(x) + f(-x) == abs(x)", {}),
    (half, "for n in [0, 1e15] subset Z, roundoff(f(n)) <= 0.07", {}),
    (as_float, "for n in [0, 2^53 - 1] subset Z, roundoff(f(n)) <= 0", {}),
    (grow, "for b in [1, 1e6], years in [0, 12] subset Z, f(b, years) == b * 1.05^years", {}),
    (clamp, "for x in R, 0.1 <= f(x) <= 0.7", EXACTLY),
    (lazy_sigmoid, "for x in R, 0 <= f(x) <= 1", {}),
    (square, "for x in [-1e150, 1e150], f(x) == x * x", {}),
    (shifted, "for x in [0, 0.3], f(x) == x", {}),
    (midpoint, "for a in [0, 1e300], b in [0, 1e300], assuming a <= b, a <= f(a, b) <= b", {}),
    (cents, "for amount in [0, 1e6], 0 <= f(amount) <= 1e8", {}),
    (polar, "for r in [0, 10], t in [-pi, pi], f(r, t)[0]^2 + f(r, t)[1]^2 == r^2", {}),
    (checked_root, "for x in [-5, 0), raises(f(x), ValueError)", {}),
    (checked_root, "for x in [0, 100], f(x)^2 == x", {}),
    (checked_root, "for x in [1e-300, 1e300], relative_roundoff(f(x)) <= 1.2e-16", {}),
    (interest, "for loan.principal in [0, 1e9], loan.rate in [0, 0.2], f(loan) >= 0", {}),
]
BROKEN = [
    (
        partial_total,
        "for xs in [-1e16, 1e16]^4, f(xs) == sum(xs)",
        {"tolerance": 1e-9},
        {"xs": [1e16, 1.0, -1e16, 0.0]},
    ),
    (cents, "for n in [0, 99] subset Z, f(n / 100) == n", {}, {"n": 29}),
    (discount, "for p in [1, 9], r in (0, 1], f(p, r) < p", {}, {"p": 1.0, "r": 1e-20}),
    (discount, "for p in (0, 9], r in [0, 0.9], f(p, r) > 0", {}, {"p": 5e-324, "r": 0.9}),
    (product, "for x in (0, 1], y in (0, 1], f(x, y) != 0", {}, {"x": 1e-200, "y": 1e-200}),
    (product, "for x in (0, 1], relative_roundoff(f(x, x)) <= 1e-9", {}, {"x": 1e-161}),
    (product, "for x in [1, 9], f(x, 0.1) * 10 == x", EXACTLY, {"x": 3.0}),
    (wrap, "for angle in [-1, 1], f(angle) < 360", {}, {"angle": -1e-20}),
    (tier, "for x in [0, 0.1], f(x) == 1", {}, {"x": 0.1}),
    (cents, "for x in [0, 1], roundoff(f(x)) <= 0.5", {}, {"x": 0.03}),
    (same, "for x in [0, 0.1], 3 * x <= 0.3 and f(x) == x", EXACTLY, {"x": 0.1}),
    (same, "for x in [0, 0.1], not (3 * f(x) > 0.3)", {}, {"x": 0.1}),
    (same, "for x in [0, 1], assuming x + 1 <= 1, 1e20 * f(x) <= 0", {}, {"x": 1e-17}),
    (same, "for x in [1, 700], f(e^x) == exp(x)", EXACTLY, {"x": 700.0}),
    (half, "for n in [0, 2^60] subset Z, roundoff(f(n)) <= 0.5", {}, {"n": 2**59 + 9}),
    (half, "for n in N, not (2 * f(n) != n)", {}, {"n": 2**53 + 1}),
    (as_float, "for n in [0, 2^53 + 1] subset Z, f(n) > n - 1", {}, {"n": 2**53 + 1}),
    (as_float, "for n in N, f(n * n) >= 0", {}, {"n": 10**200}),
    (
        triple_over,
        "for n in [1, 999] subset Z, m in [1, 999] subset Z, f(n, m) >= n",
        EXACTLY,
        {"n": 1, "m": 49},
    ),
    (unused_exponential, "for x in [0, 710], f(x) == x", {}, {"x": 710.0}),
    (eager_sigmoid, "for x in [0, 710], f(x) <= 1", {}, {"x": 710.0}),
    (inverse_square, "for x in (0, 1], f(x) >= 1", {}, {"x": 1e-200}),
    (inverse_square, "for x in [1e-160, 1], f(x) >= 1", {}, {"x": 1e-160}),
    (square, "for x in [0, 1e155], f(x) >= 0", {}, {"x": 1e155}),
    (is_kept, "for x in [0, 1], f(x)", {}, {"x": 1e-20}),
    (is_kept, "for x in [0, 1], x + 0.1 - 0.1 >= x and f(x)", {}, {"x": 1e-20}),
    (shifted, "for x in [0, 1], f(x) >= x => f(x) < 2 and not f(x) > x", {}, {"x": 0.3}),
    (bearing, "for y in [0, 1], f(y) > 0", {}, {"y": -0.0}),
    (midpoint, "for a in [0, oo), b in [0, oo), f(a, b) >= 0", {}, {"a": 1e308, "b": 1e308}),
    (cents, "for n in [0, 1e6] subset Z, f(n / 100) == n", {}, {"n": 29}),
    (rescale, "for x in [0, 1], hi in (0, 1], f(x, 0, hi) >= 0", {}, {"x": 1.0, "hi": 1e-320}),
    (
        average,
        "for xs in [-1e16, 1e16]^3, f(xs) * 3 - xs[0] - xs[1] == xs[2]",
        {"tolerance": 1e-9},
        {"xs": [1e16, 0.0, 0.5]},
    ),
]


def computation(function, text, **options):
    check = Check(function, mathema.claim(text, name="c", **options), Settings())
    check.draws = (150, 150, 150)
    return check.run(observe_policy=False).probes[-1]


def named(table):
    return [pytest.param(*row, id=f"{row[0].__name__}-{i}") for i, row in enumerate(table)]


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(("function", "text", "options"), named(PROVEN))
def test_true_of_the_floats_is_proven(function, text, options):
    probe = computation(function, text, **options)
    assert (probe.line, probe.verdict, probe.route) == ("computation", "proven", "derive"), probe
    assert probe.sketch


@pytest.mark.parametrize(("function", "text", "options", "witness"), named(BROKEN))
def test_false_of_the_floats_is_declined_without_any_search(function, text, options, witness):
    problem = Problem(function, mathema.claim(text, name="c", **options))
    trials = Trials(problem, [build_case(problem, fixed) for fixed in fixed_points(problem)], 0)
    assert trials.runner.run(witness).status == "broke"
    trials.attempt_near = lambda model, point: None
    # Each is true over the reals, which is the most that a float prover can be told.
    with pytest.raises((Declined, SearchOver)):
        Computation(problem, trials, "roundoff" not in text, math.inf).prove()


def test_the_sketch_names_the_accuracy_that_it_rests_on():
    assert "`exp` 1" in computation(lazy_sigmoid, "for x in R, f(x) >= 0").sketch


def test_a_function_with_no_stated_accuracy_is_declined():
    probe = computation(gamma, "for x in [1, 2], f(x) > 0.5")
    assert probe.verdict == "holds"
    assert "`gamma` has no stated accuracy" in probe.note


@pytest.mark.parametrize(
    ("host", "libc", "bound"),
    [("x86_64-pc-linux-gnu", "glibc", 1), ("x86_64-pc-linux-musl", "", 2), (None, "", 8)],
)
def test_the_accuracy_is_that_of_the_c_library(monkeypatch, host, libc, bound):
    from mathema_interval.roundoff import accuracy

    monkeypatch.setattr("sysconfig.get_config_var", lambda name: host)
    monkeypatch.setattr("platform.system", lambda: "Linux")
    monkeypatch.setattr("platform.libc_ver", lambda: (libc, ""))
    assert accuracy.ulps_of(accuracy.c_library())["atan2"] == bound


def test_a_library_that_misses_its_accuracy_is_not_trusted(monkeypatch):
    from mathema_interval.roundoff import accuracy

    monkeypatch.setattr(math, "erf", lambda x, erf=math.erf: erf(x) * (1 + 1e-14))
    assert not accuracy.is_trusted.__wrapped__("erf")


def test_inf_bounds_the_proof_and_is_printed():
    probe = computation(square, "let |inf| be 1e12, for x in R, f(x) >= 0")
    assert (probe.verdict, probe.note) == ("proven", "|inf| = 1000000000000.0")


def test_no_proof_without_an_input_that_meets_the_premises():
    assert computation(half, "for n in [0, 1], assuming n > 2, f(n) > 9").verdict == "unknown"


def test_no_proof_on_the_probe_route():
    assert computation(half, "for n in [0, 1], f(n) <= 1", route="probe").verdict == "holds"


def test_a_counterexample_beats_a_wrong_float_proof(monkeypatch):
    monkeypatch.setattr(Computation, "prove", lambda self: mathema.plugin.Proof("luck", "Trust it"))
    check = Check(wrap, mathema.claim("for angle in [-1, 1], f(angle) < 360"), Settings())
    sample = Trials.sample
    first = iter([lambda trials, *args: trials.attempt({"angle": 0.5})])
    monkeypatch.setattr(Trials, "sample", lambda *args: next(first, sample)(*args))
    probe = check.run(observe_policy=False).probes[-1]
    assert probe.verdict == "falsified"
    assert "a fault in mathema" in probe.note


@pytest.mark.parametrize(
    ("function", "text", "verdict", "method"),
    [
        (square, "for x in Z, f(x) >= 0", "proven", "exactness"),
        (relu, "for x in R, f(x) >= x", "proven", "exactness"),
        (half, "for n in [0, 999] subset Z, f(n) <= n", "proven", "exhaustion"),
        (half, "for n in [0, 1], f(n) <= n", "holds", ""),
    ],
)
def test_the_core_alone(monkeypatch, function, text, verdict, method):
    monkeypatch.setitem(registry().plugins["interval"].provides, "float_provers", [])
    probe = computation(function, text)
    assert (probe.verdict, probe.method) == (verdict, method)
    assert verdict == "proven" or "`interval` extra" in probe.note


def test_a_compensated_sum_that_cancels_still_agrees_with_its_formula():
    text = "for xs in [-100, 100]^5, f(xs) <= max(xs)"
    problem = Problem(careful_average, mathema.claim(text))
    trials = Trials(problem, [build_case(problem, {})], 0)
    trials.attempt({"xs": [-1.0, 0.9999999999999999, 0.0, -1.0, 1.0]})
    assert (trials.disagreement, trials.compared) == ("", 1)


def test_a_proof_over_the_reals_does_not_vouch_for_unlifted_code():
    def partly_known(n):
        return n if n < 10**6 else hash(n)

    problem = Problem(partly_known, mathema.claim("for n in N, f(n) == n"))
    trials = Trials(problem, [build_case(problem, {})], 0)
    trials.attempt_near = lambda model, point: None
    with pytest.raises(Declined):
        Computation(problem, trials, True, math.inf).prove()
