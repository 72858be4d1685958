"""Claims that the base install must prove, and near misses that it must not."""

import cmath
import colorsys
import math
import subprocess
import sys

import mathema
import pytest


def discounted(price, rate):
    return price * (1 - rate)


def step(x):
    return (x + 1.0) - x


def parity(s, k, r, t, v):
    cdf = lambda z: 0.5 * (1 + math.erf(z / math.sqrt(2)))  # noqa: E731
    d1 = (math.log(s / k) + (r + v * v / 2) * t) / (v * math.sqrt(t))
    d2 = d1 - v * math.sqrt(t)
    long = s * cdf(d1) - k * math.exp(-r * t) * cdf(d2)
    return long - (k * math.exp(-r * t) * cdf(-d2) - s * cdf(-d1))


def call(s, k, r, t, v):
    d1 = (math.log(s / k) + (r + v * v / 2) * t) / (v * math.sqrt(t))
    near, far = (0.5 * (1 + math.erf(d / math.sqrt(2))) for d in (d1, d1 - v * math.sqrt(t)))
    return s * near - k * math.exp(-r * t) * far


def payment(loan, rate, n):
    return loan * rate / (1 - (1 + rate) ** -n)


def sigmoid(x):
    if x >= 0:
        return 1 / (1 + math.exp(-x))
    return math.exp(x) / (1 + math.exp(x))


def softplus(x):
    return max(x, 0) + math.log1p(math.exp(-abs(x)))


def huber(r, delta):
    return r * r / 2 if abs(r) <= delta else delta * (abs(r) - delta / 2)


def smoothstep(x):
    t = min(max(x, 0.0), 1.0)
    return t * t * (3 - 2 * t)


def cost(q):
    if q < 0:
        raise ValueError(q)
    return q**3 + 2 * q


def normal(x, mu, sd):
    return math.exp(-(((x - mu) / sd) ** 2) / 2) / (sd * math.sqrt(2 * math.pi))


def triangle(x, c):
    if x < 0 or x > 1:
        return 0.0
    return 2 * x / c if x < c else 2 * (1 - x) / (1 - c)


def heaviside(x):
    return 1.0 if x >= 0 else 0.0


def sinc(x):
    return 1.0 if x == 0 else math.sin(x) / x


def distances(x):
    return sum(abs(x - i) for i in range(20))


def chaos(x):
    for _ in range(40):
        x = 3.5 * x * (1 - x)
    return x


def cayley(z: complex):
    return (z - 1j) / (z + 1j)


def phasors(z: complex):
    return cmath.exp(z), cmath.sin(z), cmath.cos(z), cmath.sinh(z), cmath.cosh(z)


MARKET = "for s in [50, 150], k in [50, 150], r in [0, 0.1], t in [0.1, 2], v in [0.05, 0.8], "
D1 = "((log(s/k) + (r + v^2/2)*t) / (v*sqrt(t)))"
BELL, CALL = f"exp(-{D1}^2/2) / sqrt(2*pi)", "f(s, k, r, t, v)"
NORMAL = "for mu in [-3, 3], sd in [0.1, 5], "
LOAN = "for p in [1, 1e6], r in [0.001, 0.2], n in [1, 360] subset Z, "
SPHERE = "for a in [-1.5, 1.5], b in [-1.5, 1.5], c in [-7, 7], "
HAVERSINE = "sin((b - a)/2)^2 + cos(a)*cos(b)*sin(c/2)^2"

TRUE = [
    f"{SPHERE}0 <= {HAVERSINE} <= 1",
    f"{SPHERE}sqrt({HAVERSINE}) <= 1",
    f"{SPHERE}-1 <= sin(a)*sin(b) + cos(a)*cos(b)*cos(c) <= 1",
    "for x in [-1.5, 1.5], sqrt(1 - sin(x)^2) == cos(x)",
    "for x in [-50, 50], log(1 + exp(x)) >= x",
    "for a in [-50, 50], b in [-50, 50], log(exp(a) + exp(b)) <= max(a, b) + log(2)",
    # The main job.
    ("for price in [0, 1e6], rate in [0, 1], f(price, rate) <= price", discounted),
    ("for x in [0, 1e16], f(x) == 1", step),
    (MARKET + "f(s, k, r, t, v) == s - k*exp(-r*t)", parity),
    ("for r in [0,1], g in [0,1], b in [0,1], f(r,g,b)[2] == max(r,g,b)", colorsys.rgb_to_hsv),
    # Inverse pairs.
    ("for p in (0, 1), f(log(p / (1 - p))) == p", sigmoid),
    ("for x in [-20, 20], log(f(x) / (1 - f(x))) == x", sigmoid),
    ("for x in [-20, 20], log(expm1(f(x))) == x", softplus),
    "for x in [-50, 50], 10*log10(10^(x/10)) == x",
    "for m in [0, 127], 69 + 12*log2(440 * 2^((m - 69)/12) / 440) == m",
    "for x in [0, 1], g in [1, 3], (x^g)^(1/g) == x",
    "for x in [0.1, 9], c in [0.1, 2], (c*((x^c - 1)/c) + 1)^(1/c) == x",
    "for x in [-5, 5], asinh(sinh(x)) == x and atanh(tanh(x)) == x",
    "for x in [0, 5], acosh(cosh(x)) == x",
    "for x in [-1.5, 1.5], atan(tan(x)) == x and asin(sin(x)) == x",
    "for r in [0.1, 9], a in [-3, 3], atan2(r*sin(a), r*cos(a)) == a",
    "for x in [-9, 9], y in [1, 9], hypot(x, y) * cos(atan2(y, x)) == x",
    # Identities.
    "for x in R, sin(3*x) == 3*sin(x) - 4*sin(x)^3",
    "for x in [-1, 1], tan(x/2) == sin(x) / (1 + cos(x))",
    "for x in R, y in R, cosh(x + y) == cosh(x)*cosh(y) + sinh(x)*sinh(y)",
    "for x in [-1, 1], cos(4*acos(x)) == 8*x^4 - 8*x^2 + 1",
    "for x in [0.1, 9], atan(x) + atan(1/x) == pi/2",
    "for x in [-1.5, 1.5], c in [1, 2], atan(tan(atan(c*tan(x)))/c) == x",
    "for x in [-9, 9], 2*atan(tanh(x/2)) == atan(sinh(x))",
    "4*atan(1/5) - atan(1/239) == pi/4",
    ("for x in [-30, 30], f(x) == (1 + tanh(x/2)) / 2", sigmoid),
    ("for x in [-30, 30], f(x) - f(-x) == x", softplus),
    "for x in [1, 9], sqrt(x + 1) - sqrt(x) == 1 / (sqrt(x + 1) + sqrt(x))",
    "for a in [1, 9], b in [1, 9], c in [-2, 2], (a*b)^c == a^c * b^c",
    "for x in [0.5, 9], gamma(x + 1) == x * gamma(x)",
    "for x in [-9, 9], asinh(-x) == -asinh(x)",
    "for x in [-1.5, 1.5], sqrt(1 - sin(x)^2) == cos(x)",
    "for x in [0, 1], acos(1 - 2*x) == 2 * asin(sqrt(x))",
    # Signs.
    "for a in [0, 9], b in [0, 9], c in [0, 9], a^3 + b^3 + c^3 >= 3*a*b*c",
    "for a in R, b in R, c in R, w in R, hypot(a + c, b + w) <= hypot(a, b) + hypot(c, w)",
    "for r in [0, 1], n in [1, 30], (1 + r)^n >= 1 + n*r",
    # Finance.
    (MARKET + f"d({CALL}, t) > 0", call),
    (LOAN + "f(p, r, n) * ((1 + r)^n - 1) / r == p * (1 + r)^n", payment),
    (LOAN + "f(p, r, n) > p * r", payment),
    "for a in [1, 9], b in [1, 9], t in [1, 30], a * (1 + ((b/a)^(1/t) - 1))^t == b",
    (MARKET + f"d({CALL}, s) == (1 + erf({D1} / sqrt(2))) / 2", call),
    (MARKET + f"d({CALL}, s, s) == {BELL} / (s*v*sqrt(t))", call),
    (MARKET + f"d({CALL}, v) == s * sqrt(t) * {BELL}", call),
    (MARKET + f"d({CALL}, v) > 0 and d({CALL}, k) < 0 and 0 <= d({CALL}, s) <= 1", call),
    (MARKET + f"d({CALL}, t) == v^2*s^2/2 * d({CALL}, s, s) + r*s*d({CALL}, s) - r*{CALL}", call),
    # Derivatives across branches and at the edge of the domain.
    ("for x in [-9, 9], d(f(x), x) == f(x) * (1 - f(x))", sigmoid),
    ("for x in [-9, 9], d(f(x), x) == 1 / (1 + exp(-x))", softplus),
    ("for r in [-9, 9], c in [0.1, 3], abs(d(f(r, c), r)) <= c", huber),
    ("for x in [-1, 2], 0 <= f'(x) <= 1.5", smoothstep),
    ("for q in [0, 9], f'(q) > 0 and d(f(q), q, q) >= 0", cost),
    "for x in [-2, 2], d(x * abs(x), x) == 2 * abs(x)",
    "for x in [1, 2], y in [1, 2], d(log(x^2 + y^2), x, x) + d(log(x^2 + y^2), y, y) == 0",
    "for x in [0.1, 3], d(x^x, x) == x^x * (1 + log(x))",
    "for x in [0.1, 3], n in [1, 9] subset Z, d(x^n, x) == n * x^(n - 1)",
    ("for x in [0.1, 0.9], f'(x) == -18", distances),
    # Integrals.
    (NORMAL + "integrate(f(x, mu, sd), x, -oo, oo) == 1", normal),
    (NORMAL + "integrate(x * f(x, mu, sd), x, -oo, oo) == mu", normal),
    (NORMAL + "integrate((x - mu)^2 * f(x, mu, sd), x, -oo, oo) == sd^2", normal),
    ("for c in [0.1, 0.9], integrate(f(x, c), x, -oo, oo) == 1", triangle),
    "for m in [-2, 2], b in [0.1, 3], integrate(exp(-abs(x - m)/b) / (2*b), x, -oo, oo) == 1",
    "for g in [0.1, 3], integrate(g / (pi * (x^2 + g^2)), x, -oo, oo) == 1",
    "for a in [1.5, 4], m in [1, 3], integrate(a * m^a / x^(a + 1), x, m, oo) == 1",
    "for k in [0.5, 4], c in [1, 3], integrate(k/c * (x/c)^(k-1) * exp(-(x/c)^k), x, 0, oo) == 1",
    "for s in [0.5, 2], integrate(exp(-log(x)^2/(2*s^2)) / (x*s*sqrt(2*pi)), x, 0, oo) == 1",
    "for r in [0.5, 3], integrate(r^3 * x^2 * exp(-r*x) / 2, x, 0, oo) == 1",
    "integrate(exp(-x) / (1 + exp(-x))^2, x, -oo, oo) == 1",
    "integrate(1 / cosh(x)^2, x, -oo, oo) == 2",
    "integrate(2/pi * sqrt(1 - x^2), x, -1, 1) == 1",
    "integrate(1 / sqrt(1 - x^2), x, -1, 1) == pi",
    "integrate(exp(-x - exp(-x)), x, -oo, oo) == 1",
    "integrate(log(x), x, 0, 1) == -1",
    "for a in [0.1, 2], integrate(exp(-a*x) * cos(x), x, 0, oo) == a / (a^2 + 1)",
    "for b in [-3, 3], integrate(abs(x), x, 0, b) == b * abs(b) / 2",
    "integrate(integrate(x*y, y, 0, x), x, 0, 1) == 1/8",
    "for b in [0, 3], integrate(d(x * sin(x), x), x, 0, b) == b * sin(b)",
    "for b in [-3, 3], d(integrate(exp(-x^2), x, 0, b), b) == exp(-b^2)",
    "integrate(abs(sin(x)), x, 0, 2*pi) == 4",
    "for n in [1, 9] subset Z, integrate(sin(n*t)^2, t, 0, pi) == pi/2",
    "integrate(atan(x), x, 0, 1) == pi/4 - log(2)/2",
    "integrate(x * log(x)^2, x, 0, 1) == 1/4",
    # Limits.
    ("lim(f(x), x, 0) == 1", sinc),
    ("lim(f(x), x, oo) == 0", sinc),
    ("lim(f(x), x, oo) == 1 and lim(f(x), x, -oo) == 0", sigmoid),
    ("lim(f(x) - x, x, oo) == 0 and lim(f(x), x, oo) == oo", softplus),
    ("for p in [1, 9], n in [1, 360] subset Z, lim(f(p, r, n), r, 0) == p / n", payment),
    ("for p in [1, 9], r in [0.01, 0.2], lim(f(p, r, n), n, oo) == p * r", payment),
    ("for s in [1,9], k in [1,9], r in [0,1], t in [1,2], lim(f(s,k,r,t,v), v, oo) == s", call),
    "for r in [-1, 1], lim((1 + r/n)^n, n, oo) == exp(r)",
    "for c in [0.1, 9], lim((c^(1 - g) - 1) / (1 - g), g, 1) == log(c)",
    "for a in [1, 9], b in [1, 9], lim(((a^p + b^p) / 2)^(1/p), p, 0) == sqrt(a*b)",
    "lim((x - sin(x)) / x^3, x, 0) == 1/6",
    "lim(x * log(x), x, 0) == 0 and lim(x^x, x, 0) == 1",
    "lim(sqrt(x^2 + x) - x, x, oo) == 1/2",
    "lim(x^5 * exp(-x), x, oo) == 0 and lim(log(x) / sqrt(x), x, oo) == 0",
    "lim(1 / x^2, x, 0) == oo and lim(log(x), x, 0) == -oo",
    "for a in [-2, 2], lim((sin(a + h) - sin(a)) / h, h, 0) == cos(a)",
    "lim(x * (pi/2 - atan(x)), x, oo) == 1",
    # Complex numbers.
    "for z in C, w in C, abs(z * w) == abs(z) * abs(w)",
    "for z in C, w in C, (z + w)^3 == z^3 + 3*z^2*w + 3*z*w^2 + w^3",
    ("for z in C, assuming z != -1j, 1j * (1 + f(z)) / (1 - f(z)) == z", cayley),
    ("for x in R, abs(f(x)) == 1", cayley),
    "for t in R, exp(1j*t)^3 == cos(3*t) + 1j*sin(3*t)",
    ("for z in C, w in C, f(z + w)[0] == f(z)[0] * f(w)[0]", phasors),
    ("for z in C, f(1j*z)[0] == f(z)[2] + 1j*f(z)[1] and f(z)[0] == f(z)[3] + f(z)[4]", phasors),
    ("for z in C, f(1j*z)[4] == f(z)[2]", phasors),
]

FALSE = [
    f"{SPHERE}{HAVERSINE} < 1",
    f"{SPHERE}sqrt({HAVERSINE}) <= 0.999999",
    f"{SPHERE}sin(a)*sin(b) + cos(a)*cos(b)*cos(c)*(1 - cos(c)) >= -1",
    "for x in [-1.5, 1.6], sqrt(1 - sin(x)^2) == cos(x)",
    "for x in [1.6, 3], atan(sin(x)/cos(x)) == x",
    ("for price in R, rate in [0, 1], f(price, rate) <= price", discounted),
    "for x in [-1, 1], sqrt(x^2) == x",
    "for x in [-1, 1], |x| / x == 1",
    "for x in [0, 1.6], asin(sin(x)) == x",
    "for x in [1.6, 3], c in [1, 2], atan(tan(atan(c*tan(x)))/c) == x",
    "for x in [-9, -1], atan(x) + atan(1/x) == pi/2",
    "for r in [0.1, 9], a in [-3, 3.1416], atan2(r*sin(a), r*cos(a)) == a",
    "for x in [0, 1], n in [-3, 0] subset Z, x^(-n) != 0",
    "for x in [0, 1], g in [0, 3], x^g * x^(1 - g) > 0",
    "for x in [7, 12], sin(x) >= 0",
    "for z in C, abs(z)^2 == z^2",
    "for x in [-1.6, 1.6], sqrt(1 - sin(x)^2) == cos(x)",
    "for r in [0, 1], n in [0.9, 30], (1 + r)^n >= 1 + n*r",
    # A derivative must exist.
    "for x in [-1, 1], d(abs(x), x) <= 1",
    ("for x in [-1, 1], f'(x) == 0", heaviside),
    "for x in [0.5, 1.5], d(floor(x), x) == 0",
    "for x in [0, 1], d(sqrt(x), x) > 0",
    "for x in [-1, 1], d(cbrt(x), x) > 0",
    "for x in [-1, 1], d(sqrt(x^2), x) <= 1",
    "for x in [0, 1], d(max(x, 0), x) == 1",
    ("for x in [0.1, 1], f'(x) == -18", distances),
    "for x in [-1, 1], d(x * abs(x), x, x) <= 2",
    "for y in [-1, 1], d(atan2(y, -1), y) < 0",
    ("for x in [0, 1], d(f(x), x, x) <= 6", smoothstep),
    "for x in [-1, 1], 0 * d(abs(x), x) == 0",
    # An antiderivative must be continuous, and an integral must converge.
    "integrate(abs(sin(x)), x, 0, 10) == 1 - cos(10) + 2 * (1 + cos(10))",
    "integrate(1 / x^2, x, -1, 1) == -2",
    "integrate(1 / x, x, -1, 1) == 0",
    "integrate(1 / (2 + cos(x)), x, 0, 2*pi) == 0",
    "integrate(x / (1 + x^2), x, -oo, oo) == 0",
    "integrate(sin(x), x, 0, oo) <= 2",
    "for r in [0, 1], integrate(r * exp(-r*x), x, 0, oo) == 1",
    "for a in [1, 2], integrate(x^(-a), x, 1, oo) > 0",
    "for b in [-1, 1], integrate(x^2, x, 0, b) >= 0",
    ("integrate(f(x), x, 0, 1) > 1", chaos),
    # A limit must exist, from both sides.
    ("lim(f(x), x, 0) == 1", heaviside),
    "lim(abs(x) / x, x, 0) == 1",
    "lim(1 / x, x, 0) == oo",
    "lim(exp(-1/x), x, 0) == 0",
    "lim(floor(x), x, 1) == 1",
    "lim(sin(1/x), x, 0) <= 1",
    "lim(x * sin(x), x, oo) == oo",
    "lim(x, x, oo) - lim(x, x, oo) == 0",
    "for r in [0, 1], lim(exp(-r*x), x, oo) == 0",
    "for a in [0, 1], lim(a*x / (a*x + 1), x, oo) == 1",
    "lim(sqrt(-1 - x^2) * 0, x, 0) == 0",
]


def _each(cases):
    pairs = [(case, None) if isinstance(case, str) else case for case in cases]
    return pytest.mark.parametrize(("text", "function"), pairs, ids=[t[-70:] for t, _ in pairs])


@pytest.mark.sweep(every=5)
@_each(TRUE)
def test_proves(proves, text, function):
    assert proves(text, function)


@pytest.mark.sweep(every=5)
@_each(FALSE)
def test_does_not_prove(proves, text, function):
    assert not proves(text, function)


@pytest.mark.slow
@_each(
    [
        ("for z in C, assuming z != -1j, 1j * (1 + f(z)) / (1 - f(z)) == z", cayley),
        ("for p in [1, 9], n in [1, 12] subset Z, lim(f(p, r, n), r, 0) == p / n", payment),
        ("lim(f(x), x, oo) == oo", softplus),
    ]
)
def test_a_proof_stands_where_floats_are_imprecise(text, function):
    assert mathema.check(function, text, isolate=False, timeout=300).probes[0].verdict == "proven"


def test_unlifted_code_is_not_taken_for_a_side_without_values():
    def jump(x):
        return x if x >= 0 else hash(repr(x)) * 0 + 1.0

    assert mathema.check(jump, "lim(f(x), x, 0) == 0", isolate=False).probes[0].verdict != "proven"


@pytest.mark.slow
def test_only_an_antiderivative_imports_sympy(tmp_path):
    claim = "for b in [0, 1], f'(b) * lim(sin(x)/x, x, 0) == integrate(4*b*f(x), x, -1, 1) * 3/4"
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, mathema\n"
        "def square(b): return b * b\n"
        f"record = mathema.check(square, {claim!r}, isolate=False)\n"
        "print(record.probes[0].verdict, 'sympy' in sys.modules)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["proven", "False"]
