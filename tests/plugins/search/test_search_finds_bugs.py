"""How well faults are found and shrunk. No prover is asked for a proof here."""

import math

import mathema
import pytest


def check(function, text):
    claims = [mathema.claim(text, name="c", route="probe")]
    return mathema.check(function, claims=claims, isolate=False)


def witness(function, text):
    found = [
        probe.witness for probe in check(function, text).probes if probe.verdict == "falsified"
    ]
    return found[0] if found else None


def hidden(function):
    """The same function, where no lifter can read it and none of its constants show."""
    return lambda *args: next(map(function, *zip(args, strict=True)))


def haversine(lat1, lon1, lat2, lon2):
    p, q, turn = math.radians(lat1), math.radians(lat2), math.radians(lon2 - lon1)
    h = math.sin((q - p) / 2) ** 2 + math.cos(p) * math.cos(q) * math.sin(turn / 2) ** 2
    return 2 * math.atan2(math.sqrt(h), math.sqrt(1 - h))


def saturation(r, g, b):
    high, low = max(r, g, b), min(r, g, b)
    if high == low:
        return 0.0
    total = high + low
    return (high - low) / (total if total <= 1 else 2.0 - total)


def printed_size(count):
    for unit in ("B", "kB", "MB"):
        if count < 1000:
            return f"{count:.1f} {unit}"
        count /= 1000
    return f"{count:.1f} GB"


def cosine_angle(x1, y1, x2, y2):
    return math.acos((x1 * x2 + y1 * y2) / (math.hypot(x1, y1) * math.hypot(x2, y2)))


def heron(a, b, c):
    s = (a + b + c) / 2
    return math.sqrt(s * (s - a) * (s - b) * (s - c))


def notch(x):
    return 1 - 2 * math.exp(-(((3.7 * x - 1234.567) * 1e6) ** 2))


def lens(focal, distance):
    return 1 / (1 / focal - 1 / (distance + 0.37))


def promotion(age, income, debt):
    if 63.2 < age + debt / 1000 < 63.21 and 0.31 < debt / income < 0.3101:
        return 1 - 2 * (income > 50_000)
    return 1


def half_up(x):
    return math.floor(x + 0.5)


def minutes_part(hours):
    return round(hours % 1 * 60, 4)


def wrapped(angle):
    return (angle + 12.5) % 360


def spread(xs):
    return sum(x * x for x in xs) / len(xs) - (sum(xs) / len(xs)) ** 2


def valley(x, y):
    return (1.3 - x) ** 2 + 100 * (y - x * x) ** 2


def tides(t):
    return math.sin(t) + math.sin(1.618 * t + 0.3) + math.sin(2.449 * t + 2)


def batched(xs):
    return sum(xs[:37])


def identity(x):
    return x


GLOBE = "for a in [-80, 85], b in [-170, 175], c in [-70, 60], d in [-160, 150]"
FAULTS = {
    "antipodes": (haversine, f"{GLOBE}, f(a, b, c, d) >= 0"),
    "almost white": (hidden(saturation), "for r in [0,1], g in [0,1], b in [0,1], f(r, g, b) >= 0"),
    "1000.0 kB": (printed_size, "for n in [0, 5e8] subset Z, len(f(n)) <= 8"),
    "parallel vectors": (
        cosine_angle,
        "for a in [1, 2], b in [3, 7], c in [11, 30], d in [50, 90], f(a, b, c, d) >= 0",
    ),
    "flat triangle": (
        heron,
        "for a in [1, 9], b in [1, 9], c in [1, 9], "
        "assuming c <= a + b and a <= b + c and b <= a + c, f(a, b, c) >= 0",
    ),
    "computed centre": (notch, "for x in [0, 1000], f(x) > 0"),
    "pole along a curve": (lens, "for u in [1, 9], v in [2.2, 7.7], f(u, v) != 0"),
    "thin branch": (promotion, "for a in [18, 90], i in [1e3, 2e5], d in [0, 1e5], f(a, i, d) > 0"),
    "just under a half": (half_up, "for x in [0, 0.5), f(x) == 0"),
    "sixty minutes": (minutes_part, "for h in [0.2, 23.7], f(h) < 60"),
    "full turn": (wrapped, "for a in [-100, 100], f(a) < 360"),
    "huge offset": (hidden(spread), "for xs in [0, 1e9]^n, f(xs) >= 0"),
    "curved valley": (hidden(valley), "for x in [-5, 5], y in [-5, 5], f(x, y) > 1e-6"),
    "one peak of many": (hidden(tides), "for t in [0, 700], f(t) < 2.974"),
    "long list": (batched, "for xs in [1, 2]^n, f(xs) == sum(xs)"),
    "equality premise": (
        hidden(valley),
        "for x in [0, 2], y in [0, 2], assuming x + y == 2.99, f(x, y) > 1e-4",
    ),
    "weights": (
        hidden(max),
        "for w in [0, 1]^5, assuming sum(w) <= 1, assuming min(w) >= 0.1, f(w) > 0.21",
    ),
}


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("name", FAULTS)
def test_the_fault_is_found(name):
    assert witness(*FAULTS[name]) is not None


@pytest.mark.parametrize(
    ("function", "text", "simplest"),
    [
        (identity, "for x in R, f(x) >= 0", {"x": -1.0}),
        (identity, "for x in R, f(x) < 123.456", {"x": 200.0}),
        (identity, "for x in Z, f(x) < 77777", {"x": 77777}),
        (printed_size, "for n in [0, 5e6] subset Z, len(f(n)) <= 8", {"n": 999950}),
        (batched, "for xs in [-9, 9]^n, f(xs) < 7", {"xs": [7.0]}),
    ],
)
def test_the_witness_is_simple(function, text, simplest):
    assert witness(function, text) == simplest


@pytest.mark.slow
@pytest.mark.parametrize("name", ["antipodes", "parallel vectors"])
def test_numbers_that_fail_only_together_shrink_together(name):
    assert all(len(repr(value)) <= 8 for value in witness(*FAULTS[name]).values())


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "text",
    [
        "for x in [0, 1], y in [0, 1], assuming x + y == 1, f(x) <= 1",
        "for x in [0, 1]^n, assuming sum(x) == 1, max(f(x)) <= 1",
        "for x in [0, 1]^8, assuming sum(x) <= 0.5, max(f(x)) <= 1",
        "for x in [0, 1]^n, assuming dim(x) >= 50, max(f(x)) <= 1",
        "for x in [0, 1e6] subset Z, y in [0, 1e6] subset Z, assuming 3*x+5*y == 99991, f(x) >= 0",
        "for x in R, y in R, assuming abs(x - y) < 1e-9, f(x) == x",
        "for x in R, y in Z, f(x) <= max(x, y)",
        "for x in Z, y in N, f(x) <= x + y",
        "for x in C, f(x) == x",
        "for x in R^(m,n), f(x)[0][0] <= max(x[0])",
        "for x in Z^n, min(f(x)) <= x[0]",
        'for x in {"a", 1, None}^n, len(f(x)) >= 1',
    ],
)
def test_a_true_claim_gets_enough_runs_on_any_domain(text):
    probe = check(identity, text).probes[0]
    assert probe.verdict == "holds" and probe.n >= 30


@pytest.mark.slow
def test_a_search_repeats():
    first, second = (check(*FAULTS["curved valley"]).probes[0] for _ in range(2))
    assert (first.n, first.witness) == (second.n, second.witness)
