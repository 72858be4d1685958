"""Faults of the kinds that get reported against libraries, each wrong on very few inputs."""

import math

import mathema
import pytest

NEEDLES = {}


def needle(text):
    def register(function):
        NEEDLES[function.__name__] = function, text
        return function

    return register


@needle("for p in [-80, 80], q in [-75, 85], w in [-170, 160], f(p, q, w) >= 0")
def law_of_cosines(p, q, w):
    p, q, w = math.radians(p), math.radians(q), math.radians(w)
    return math.acos(math.sin(p) * math.sin(q) + math.cos(p) * math.cos(q) * math.cos(w))


@needle("for a in [-80, 84], b in [-180, 180], f(a, b) >= 0")
def corner_of_a_special_case(a, b):
    if 56 <= a < 64 and 3 <= b < 12:
        return min(math.hypot(a - 56, b - 3) - 1e-9, 1e-9)
    return 1e-9


@needle("for w in [0.2, 0.9], x in [0.1, 0.8], y in [0.15, 1], z in [-1, -0.05], f(w,x,y,z) < 2")
def gimbal_pitch(w, x, y, z):
    size = math.sqrt(w * w + x * x + y * y + z * z)
    w, x, y, z = w / size, x / size, y / size, z / size
    return math.asin(2 * (w * y - z * x))


@needle("for a in [1, 9], b in [2, 11], t in [-1, 2], f(a, b, t) >= 0")
def third_side(a, b, t):
    return math.sqrt(a**2 + b**2 - 2 * a * b * math.cos(t))


@needle("for a in [1,9], b in [2,11], c in [1,15], assuming abs(a-b) <= c <= a+b, f(a,b,c) >= 0")
def triangle_angle(a, b, c):
    return math.acos((a * a + b * b - c * c) / (2 * a * b))


@needle("for xs in [1, 50]^3, ys in [60, 99]^3, f(xs, ys) >= 0")
def cosine_similarity(xs, ys):
    dot = sum(x * y for x, y in zip(xs, ys, strict=True))
    return math.acos(dot / math.sqrt(sum(x * x for x in xs) * sum(y * y for y in ys)))


@needle("for n in [0, 1e12] subset Z, f(n) < 1024")
def binary_size(n):
    while n >= 1024:
        n /= 1024
    return round(n, 2)


@needle('for n in [2000, 9e8] subset Z, f(n) != "1000K"')
def short_count(n):
    return f"{n / 1e6:.0f}M" if n >= 1e6 else f"{n / 1e3:.0f}K"


@needle('for t in [7, 3000], not (":60" in f(t))')
def stopwatch(t):
    minutes, seconds = divmod(t, 60)
    return f"{int(minutes)}:{seconds:06.3f}"


@needle("for d in [0.3, 179.2], f(d)[2] < 60")
def degrees_minutes_seconds(d):
    minutes = (d - int(d)) * 60
    return int(d), int(minutes), round((minutes - int(minutes)) * 60, 5)


@needle("for a in [-10, 11], -pi <= f(a) < pi")
def wrap_to_pi(a):
    return (a + math.pi) % (2 * math.pi) - math.pi


@needle("for x in [-3, 5], y in [1, 7], f(x, y) < 360")
def bearing(x, y):
    return math.degrees(math.atan2(x - 0.37, y)) % 360


@needle("for h in [-2.3, 3.1], f(h) >= 0")
def hue_sector(h):
    return (3, 1, 4, 1, 5, 9)[int((h - 0.07) % 1.0 * 6)]


@needle("for n in [1, 2e9] subset Z, f(n) > 0")
def reserved_identifier(n):
    return 0 if n * 13 - 77 == 11358024614 else n


@needle("for n in [1, 4e9] subset Z, f(n) != 0")
def scrambled(n):
    return (n * 2654435761 + 97) & 0xFFFFFFFF


@needle("for n in [1, 1e16] subset Z, f(n) == 1")
def digits_by_logarithm(n):
    return int(10 ** int(math.log10(n)) <= n)


@needle("for n in [1, 1e17] subset Z, f(n)^2 <= n")
def root_by_floats(n):
    return int(math.sqrt(n))


@needle("for y in [1950, 90000] subset Z, f(y) == 1")
def leap_rule(y):
    return int((y % 4 == 0 and (y % 100 != 0 or y % 400 == 0)) == (y % 4 == 0 and y % 100 != 0))


@needle("for x in [0, 500], f(x) < 1.5")
def lorentz_peak(x):
    return 1 + 0.001 * math.sin(x) + 1e-12 / (1e-12 + (1.7 * x - 411.3) ** 2)


@needle("for x in [-50, 50], y in [-50, 50], f(x, y) < 0.5")
def hot_spot(x, y):
    return math.exp(-1e8 * ((x + y - 12.34) ** 2 + (x - 2 * y + 5.6) ** 2))


@needle("for x in [0, 90], f(x) >= 0.2")
def tent_dip(x):
    return 1 - max(0.0, 1 - 1e7 * abs(math.sqrt(x) - 7.123))


@needle("for w in [0.1, 70], f(w) > 0")
def postage(w):
    ounces = w * 35.25
    if ounces < 423:
        return 4.5
    if ounces > 423:
        return 9.0
    return 0.0


@needle("for n in [1, 1e7] subset Z, size in [1000, 5000] subset Z, (f(n, size) - 1) * size < n")
def page_count(n, size):
    return n // size + 1


@needle("for x in [-3.3, 0.3), f(x) >= 0")
def histogram_bin(x):
    counts = [0] * 7
    return counts[int((x + 3.3) / (0.3 + 3.3) * 7)]


@needle("for a in [0, 2e9] subset Z, b in [0, 147483700] subset Z, f(a, b) >= 0")
def midpoint_in_32_bits(a, b):
    total = (a + b) & 0xFFFFFFFF
    return (total - (1 << 32) if total >> 31 else total) // 2


@needle("for x in [-700, 700], k in [0.5, 1.015], f(x, k) >= 0")
def softplus(x, k):
    return math.log1p(math.exp(k * x)) / k


@needle("for x in [-30, 45], f(x) >= 0")
def cross_entropy(x):
    return -math.log(1 - 1 / (1 + math.exp(-x * 0.83)))


@needle("for r in [-0.05, 0.11], g in [0.013, 0.04], assuming r != g, f(r, g) > 5")
def growing_annuity(r, g):
    return (1 - ((1 + g) / (1 + r)) ** 10) / (r - g)


@needle("for x in [-2, 3.3], assuming x != 0.7, 0 < f(x) < 9")
def removable_gap(x):
    return (math.exp(x - 0.7) - 1) / (x - 0.7)


@needle("for xs in [3, 80]^n, assuming dim(xs) >= 4, assuming max(xs) > min(xs), f(xs) >= 0")
def robust_scale(xs):
    ordered = sorted(xs)
    return (ordered[-1] - ordered[0]) / (ordered[-2] - ordered[1])


@needle("for xs in [0.1, 0.9]^n, f(xs) <= 0")
def mean_above_all(xs):
    return int(sum(xs) / len(xs) > max(xs))


@needle("for xs in [1, 100]^n, f(xs) >= 0")
def deviation(xs):
    mean = sum(xs) / len(xs)
    return math.sqrt(sum(x * x for x in xs) / len(xs) - mean * mean)


@needle("for xs in [-500, 500]^n, f(xs) == len(xs)")
def readings_kept(xs):
    return len([x for x in xs if x != -273.15])


@needle("for xs in [0, 1000]^n, f(xs) >= 0")
def basket_rebate(xs):
    total = sum(xs)
    return -1.0 if 2345.67 < total < 2345.68 else total


@needle("for xs in [1, 1000]^n, assuming dim(xs) >= 2, f(xs) > 0")
def steepest_step(xs):
    return sum(1 / abs(xs[i + 1] - 3 * xs[i] - 0.125) for i in range(len(xs) - 1))


@needle("for a in [1, 50], b in [60, 200], t in [0, 1], f(a, b, t) == 0")
def overshoot(a, b, t):
    return int(a + (b - a) * t > b)


@needle("for x in [0.05, 40], f(x) < 1e6")
def tangent_pole(x):
    return math.tan(0.31 * x + 0.2)


@needle("for c in [1, 1e9] subset Z, f(c) >= 0")
def checksum_collision(c):
    return -1 if c % 9973 == 1234 and c % 1009 == 77 else c


@needle("for x in [1, 1000], f(x) == 0")
def truncated_upwards(x):
    return int(math.floor(x * 10) / 10 > x)


# Those that take a solver, or a sweep of the lifted formula, to hit a single integer or speck.
NEED_A_SOLVER = {"scrambled"}
NEED_A_MODEL = {
    *NEED_A_SOLVER,
    "corner_of_a_special_case",
    "hot_spot",
    "checksum_collision",
    "truncated_upwards",
}


def without_source(function):
    code = function.__code__.replace(co_filename="<nowhere>")
    return type(function)(code, function.__globals__)


def is_caught(function, text, route="probe"):
    record = mathema.check(
        function, claims=[mathema.claim(text, route=route)], isolate=False, timeout=300
    )
    return any(probe.verdict == "falsified" for probe in record.probes)


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("name", [name for name in NEEDLES if name not in NEED_A_SOLVER])
def test_the_search_finds_the_needle(name):
    assert is_caught(*NEEDLES[name])


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("name", [name for name in NEEDLES if name not in NEED_A_MODEL])
def test_the_search_finds_the_needle_in_code_that_cannot_be_lifted(name):
    function, text = NEEDLES[name]
    assert is_caught(without_source(function), text)


@pytest.mark.parametrize("name", sorted(NEED_A_SOLVER))
def test_a_solver_finds_the_needle(name):
    pytest.importorskip("mathema_z3")
    assert is_caught(*NEEDLES[name], route="both")
