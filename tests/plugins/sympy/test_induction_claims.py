"""Claims about Python loops and recursion, on domains too large to try value by value."""

import math

import mathema
import pytest
from mathema.ir import apply, conjunction
from mathema.plugin import Goal, Proof
from mathema.prove.obligations import sketch_of
from mathema.routing import over_the_reals
from mathema.semantics.cases import build_case, fixed_points
from mathema.semantics.problem import Problem
from mathema.testing import prove
from mathema_sympy.induction import prover

pytest.importorskip("mathema_z3")


def savings(deposit: float, rate: float, years: int) -> float:
    balance = 0.0
    for _ in range(years):
        balance = (balance + deposit) * (1 + rate)
    return balance


def euclid(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return a


def by_subtraction(a: int, b: int) -> int:
    while a != b:
        if a > b:
            a -= b
        else:
            b -= a
    return a


def digit_sum(n: int) -> int:
    total = 0
    while n > 0:
        total += n % 10
        n //= 10
    return total


def factorial_down(n: int) -> int:
    result = 1
    while n > 1:
        result *= n
        n -= 1
    return result


def factorial_tail(n: int, acc: int = 1) -> int:
    return acc if n == 0 else factorial_tail(n - 1, acc * n)


def fib(n: int) -> int:
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


def hanoi(n: int) -> int:
    return 0 if n == 0 else 2 * hanoi(n - 1) + 1


def ema(xs: list[float], alpha: float) -> float:
    level = xs[0]
    for x in xs:
        level += alpha * (x - level)
    return level


def horner(cs: list[float], x: float) -> float:
    acc = 0.0
    for c in cs:
        acc = acc * x + c
    return acc


def newton(a: float, steps: int) -> float:
    x = a + 1
    for _ in range(steps):
        x = (x + a / x) / 2
    return x


def bisection(a: float) -> float:
    lo, hi = 0.0, 10.0
    for _ in range(40):
        mid = (lo + hi) / 2
        if mid * mid > a:
            hi = mid
        else:
            lo = mid
    return lo


def ternary_search(c: float) -> float:
    lo, hi = 0.0, 10.0
    for _ in range(40):
        a, b = lo + (hi - lo) / 3, hi - (hi - lo) / 3
        if (a - c) ** 2 < (b - c) ** 2:
            hi = b
        else:
            lo = a
    return lo


def running_mean(xs: list[float]) -> float:
    mean = 0.0
    for i, x in enumerate(xs):
        mean += (x - mean) / (i + 1)
    return mean


def variance(xs: list[float]) -> float:
    s = q = 0.0
    for x in xs:
        s += x
        q += x * x
    return q / len(xs) - (s / len(xs)) ** 2


def power(x: float, n: int) -> float:
    if n == 0:
        return 1.0
    half = power(x, n // 2)
    return half * half * x if n % 2 else half * half


def peasant(a: int, b: int) -> int:
    total = 0
    while b > 0:
        if b % 2 == 1:
            total += a
        a *= 2
        b //= 2
    return total


def isqrt(n: int) -> int:
    r = 0
    while (r + 1) * (r + 1) <= n:
        r += 1
    return r


def basel(n: int) -> float:
    return sum(1 / (k * k) for k in range(1, n + 1))


def cube(i: int) -> int:
    return i**3


def ratio(i: int) -> float:
    return (i + 1) / i


def find(xs: list[float], t: float) -> int:
    for i, x in enumerate(xs):
        if x >= t:
            return i
    return -1


def wrap(angle: float) -> float:
    while angle >= 360:
        angle -= 360
    return angle


def weighted(xs: list[float], ws: list[float]) -> float:
    return sum(x * w for x, w in zip(xs, ws, strict=True)) / sum(ws)


def softmax(v: list[float]):
    top = max(v)
    w = [math.exp(x - top) for x in v]
    s = sum(w)
    return [x / s for x in w]


def cosine(a: list[float], b: list[float]):
    return sum(x * y for x, y in zip(a, b, strict=True)) / (
        math.sqrt(sum(x * x for x in a)) * math.sqrt(sum(x * x for x in b))
    )


def median(v: list[float]):
    s = sorted(v)
    n = len(v)
    return s[n // 2] if n % 2 else (s[n // 2 - 1] + s[n // 2]) / 2


def total_gap(v: list[float]):
    s = sorted(v)
    return sum(s[i + 1] - s[i] for i in range(len(v) - 1))


def drawdown(v: list[float]):
    return max(1 - v[i] / max(v[: i + 1]) for i in range(len(v)))


def busiest_week(v: list[float]):
    return max(sum(v[i : i + 7]) / 7 for i in range(len(v) - 6))


def last_five(v: list[float]):
    return sum(v[-5:])


def best_trade(v: list[float]):
    return max(v[i] - min(v[: i + 1]) for i in range(len(v)))


def divergence(a: list[float], b: list[float]):
    s, t = sum(a), sum(b)
    return sum(a[i] / s * math.log(a[i] / s / (b[i] / t)) for i in range(len(a)))


def entropy(v: list[float]):
    total = sum(v)
    return -sum(x / total * math.log(x / total) for x in v)


def geometric_mean(v: list[float]):
    return math.exp(sum(math.log(x) for x in v) / len(v))


def mean_growth(v: list[float]):
    return sum(math.exp(x) for x in v) / len(v)


def backwards(v: list[float]):
    return sum(v[::-1])


def smallest_first(v: list[float]):
    return sum(sorted(v))


def manhattan(a: list[float], b: list[float]):
    return sum(abs(x - y) for x, y in zip(a, b, strict=True))


def energy(v: list[float]):
    return sum(x * x for x in v)


def orderings(n: int):
    return math.factorial(n)


def largest(xs: list[float]):
    best = xs[0]
    for x in xs:
        if x > best:
            best = x
    return best


def discounted(flows: list[float], d: float):
    total = 0.0
    for flow in flows:
        total = total * d + flow
    return total


def heron(a: float, steps: int):
    x = a
    for _ in range(steps):
        x = (x + a / x) / 2
    return x


def welford(xs: list[float]):
    mean = m2 = 0.0
    for i, x in enumerate(xs):
        delta = x - mean
        mean += delta / (i + 1)
        m2 += delta * (x - mean)
    return m2


def fib_recursive(n: int):
    return n if n < 2 else fib_recursive(n - 1) + fib_recursive(n - 2)


def ones(n: int):
    return 0 if n == 0 else n % 2 + ones(n // 2)


# The function, its domain, a true claim and a false one that small inputs seldom break.
CLAIMS = [
    (
        savings,
        "deposit in [0, 1000], rate in [0, 0.1], years in N",
        "f(deposit, rate, years) >= deposit*years",
        "f(deposit, rate, years) <= 1000*deposit*years",
    ),
    (
        euclid,
        "a in [1, oo) subset Z, b in [1, oo) subset Z",
        "f(a, b) == gcd(a, b)",
        "f(a, b) <= 1000",
    ),
    (by_subtraction, "a in [1, oo) subset Z, b in [1, oo) subset Z", "f(a, b) <= a", None),
    (digit_sum, "n in N", "f(n) % 9 == n % 9", "f(n) <= 100"),
    (factorial_down, "n in N", "f(n) == n!", "f(n) <= 100^n"),
    (factorial_tail, "n in N", "f(n) == n!", None),
    (fib, "n in N", "f(n + 2) == f(n + 1) + f(n)", "f(n) <= 1.61^n"),
    (hanoi, "n in N", "f(n) == 2^n - 1", "f(n) <= 2^99"),
    (
        ema,
        "xs in [-9, 9]^n, alpha in [0, 1]",
        "min(xs) <= f(xs, alpha) <= max(xs)",
        "f(xs, alpha) < 9",
    ),
    (
        horner,
        "cs in [-1, 1]^n, x in [-0.5, 0.5]",
        "abs(f(cs, x)) <= 2",
        "abs(f(cs, x)) <= 1.999999",
    ),
    (horner, "cs in [0, 1]^n, x in [0, 1]", "f(cs, x/2) <= f(cs, x)", None),
    (
        newton,
        "a in [0.01, 100], steps in N",
        "f(a, steps) >= sqrt(a)",
        "f(a, steps) >= sqrt(a) + 1e-300",
    ),
    (bisection, "a in [0, 99]", "f(a)^2 <= a", None),
    (ternary_search, "c in [0, 10]", "f(c) <= c", None),
    (running_mean, "xs in [-9, 9]^n", "f(xs) == mean(xs)", None),
    (variance, "xs in [0, 1]^n", "0 <= f(xs) <= 0.25", "f(xs) <= 0.2499"),
    (variance, "xs in [2, 8]^n", "f(xs) <= 9", None),
    (power, "x in [0.5, 2], n in N", "f(x, n) == x^n", None),
    (peasant, "a in Z, b in N", "f(a, b) == a*b", None),
    (isqrt, "n in N", "f(n)^2 <= n < (f(n) + 1)^2", "f(n)^2 + 200 >= n"),
    (basel, "n in [1, oo) subset Z", "f(n) <= 2 - 1/n", "f(n) <= 1.644"),
    (cube, "n in N", "Sum(f(i), i, 1, n) == (n*(n + 1)/2)^2", None),
    (ratio, "n in N", "Prod(f(i), i, 1, n) == n + 1", None),
    (find, "xs in [-1, 1]^n, t in [-1, 1]", "-1 <= f(xs, t) < dim(xs)", "f(xs, t) < 80"),
    (wrap, "angle in [0, oo)", "0 <= f(angle) < 360", "f(angle) <= 359.999"),
    (weighted, "xs in [-9, 9]^n, ws in [0.1, 5]^n", "min(xs) <= f(xs, ws) <= max(xs)", None),
    (softmax, "v in [-9, 9]^n", "sum(f(v)) == 1", "min(f(v)) >= 1e-10"),
    (cosine, "a in [0.1, 10]^n, b in [0.1, 10]^n", "f(a, b) <= 1", None),
    (median, "v in [0, 9]^n", "min(v) <= f(v) <= max(v)", None),
    (total_gap, "v in [0, 9]^n", "f(v) == max(v) - min(v)", None),
    (drawdown, "v in [1, 1000]^n", "0 <= f(v) < 1", "f(v) < 0.999"),
    (busiest_week, "v in [0, 9]^n, assuming dim(v) >= 7", "f(v) <= max(v)", "f(v) < max(v)"),
    (last_five, "v in [0, 9]^n", "f(v) <= sum(v)", "f(v) <= 44.999"),
    (best_trade, "v in [1, 9]^n", "f(v) <= max(v) - min(v)", "f(v) <= 7.999"),
    (divergence, "a in [1, 9]^n, b in [1, 9]^n", "f(a, b) >= 0", "f(a, b) >= 1e-12"),
    (entropy, "v in [1, 9]^n", "f(v) <= log(dim(v))", "f(v) <= log(dim(v)) - 1e-12"),
    (geometric_mean, "v in [1, 9]^n", "f(v) <= mean(v)", None),
    (mean_growth, "v in [-5, 5]^n", "f(v) >= exp(mean(v))", None),
    (backwards, "v in [1, 9]^n", "f(v) == sum(v)", None),
    (smallest_first, "v in [1, 9]^n", "f(v) == sum(v)", None),
    (manhattan, "a in [0, 9]^n, b in [0, 9]^n", "f(a, b) <= sum(a) + sum(b)", None),
    (energy, "v in [0, 9]^n", "f(v) <= max(v)*sum(v)", None),
    (orderings, "n in [1, oo) subset Z", "f(n) >= 2^(n - 1)", None),
    (largest, "xs in [-9, 9]^n", "f(xs) == max(xs)", "f(xs) < 9"),
    (
        discounted,
        "flows in [0, 9]^n, d in [0.5, 1]",
        "f(flows, d) == Sum(flows[i]*d^(dim(flows) - 1 - i), i, 0, dim(flows) - 1)",
        None,
    ),
    (heron, "a in [0.01, 100], steps in [1, oo) subset Z", "f(a, steps) >= sqrt(a)", None),
    (welford, "xs in [-9, 9]^n", "f(xs) == dim(xs)*var(xs)", None),
    (ones, "n in [0, 4294967295] subset Z", "f(n) <= 32", "f(n) <= 31"),
    (fib_recursive, "n in N", "f(n + 2) == f(n + 1) + f(n)", None),
]


def goals(function, domain, claim):
    """That the code is defined, then the claim."""
    problem = Problem(function, mathema.claim(f"for {domain}, {claim}"))
    (fixed,) = fixed_points(problem)
    model = build_case(problem, fixed).model
    safe = conjunction(apply("not", failure.condition) for failure in model.failures)
    return [over_the_reals(Goal(c, model.box, model.premises)) for c in (safe, model.conclusion)]


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(("function", "domain", "claim"), [row[:3] for row in CLAIMS])
def test_a_true_claim_is_proven(function, domain, claim):
    assert all(isinstance(prove(goal), Proof) for goal in goals(function, domain, claim))


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("function", "domain", "claim"), [(*row[:2], row[3]) for row in CLAIMS if row[3]]
)
def test_a_false_claim_is_not(function, domain, claim):
    assert prove(goals(function, domain, claim)[-1], prover.prove, effort=100) is None


def test_the_sketch_names_the_invariant_and_why_the_loop_ends():
    proof = prove(goals(euclid, "a in N, b in N", "f(a, b) == gcd(a, b)")[-1], prover.prove)
    sketch = sketch_of(proof)
    assert proof.method == "induction"
    assert "s1 starts at `b` and becomes `s0 % s1`" in sketch
    assert "`gcd(s0, s1) == gcd(a, b)`" in sketch
    assert "It ends, as `abs(s1)` is never negative" in sketch
