"""Helpers' proven claims serve their callers, and pure calls with no model cost no proof."""

import math
import time
import unicodedata
import zlib
from fractions import Fraction
from types import SimpleNamespace

import mathema
import pytest
from mathema.prove.obligations import Obligations
from mathema.semantics.problem import Problem
from mathema.settings import Settings
from mathema.verdict import check as checking
from mathema_lemmas.helpers import Helpers
from mathema_lemmas.proving import _lifted

SECRET = pow(5, 777_777, 1_000_003)  # no solver and no search finds the exponent


def mathematics(function, claim):
    return mathema.check(function, claims=[claim], isolate=False).probes[0]


@pytest.fixture(autouse=True)
def helpers_first(monkeypatch):
    monkeypatch.setattr(checking, "LARGE_GRAPH", 0)
    monkeypatch.setattr(checking.Check, "draws", (40, 40, 40))
    monkeypatch.setattr(checking.Check, "effort", 300)


def share(x: float) -> float:
    """Claims:
    unit: for x in [0, 10], 0 <= f(x) <= 1
    """
    return min(1.0, max(0.0, math.sin(x))) if x <= 10 else 5.0


def price(base: float, x: float) -> float:
    return base * (1 + share(x))


def test_a_proven_claim_is_a_lemma():
    line = mathematics(price, "for base in [1, 9], x in [0, 10], f(base, x) <= 2 * base")
    assert line.verdict == "proven" and "a helper's proven claim" in line.sketch


def width(n: int) -> int:
    """Claims:
    fits: for n in [0, 1500] subset Z, 1 <= f(n) <= 5
    """
    return len(format(n, ","))


def padding(a: int, b: int) -> int:
    return 5 - width(a + b)


def test_a_finite_domain_is_run_through_an_unknown_call():
    line = mathematics(padding, "for a in [0, 700] subset Z, b in [0, 800] subset Z, f(a, b) >= 0")
    assert line.verdict == "proven" and "`for n in [0, 1500] subset Z" in line.sketch


def carried(amount: int, account: int) -> int:
    return amount + zlib.crc32(str(account).encode()) - zlib.crc32(str(account).encode())


def folded(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode("ascii")


def test_an_unknown_call_is_named():
    line = mathematics(carried, "for a in Z, b in [0, 1e12] subset Z, f(a, b) == a")
    assert line.verdict == "proven" and "`zlib.crc32`" in line.sketch


def test_unknown_text_has_what_is_done_to_it():
    pytest.importorskip("mathema_language")
    assert mathematics(folded, "for s in L[unicode], f(s) in L[ascii]").verdict == "proven"


def hidden(k):
    return pow(5, k, 1_000_003) == SECRET


def unproven(k: int) -> float:
    """Claims:
    positive: for k in [0, 1000000] subset Z, f(k) > 0
    """
    return -1.0 if hidden(k) else 1.0


def by_class(x: float) -> float:
    """Claims:
    positive: for x in [0, 10], f(x) > 0
    """
    return -1.0 if isinstance(x, int) else 1.0


def nearly(x: float) -> float:
    """Claims:
    near: for x in [0, 1], f(x) == 0 within 0.5
    """
    return x / 4


def where_defined(x: float) -> float:
    """Claims:
    positive: for x in [0, 10], assuming is_defined(f), f(x) > 0
    """
    return 1 / x


def scaled(x: float, factor: float = 1.0) -> float:
    """Claims:
    positive: for x in [1, 10], f(x) > 0
    """
    return x * factor


def mixed(x: float) -> float:
    """Claims:
    small: for x in [0, 10], 0 <= f(x) <= 10
    """
    return x if x > 0 else 0


def circular(k: int) -> float:
    """Claims:
    positive: for k in [0, 1000000] subset Z, f(k) > 0
    """
    return echo(k)


def echo(k: int) -> float:
    """Claims:
    positive: for k in [0, 1000000] subset Z, f(k) > 0
    """
    return circular(k) - 2 if hidden(k) else 1.0


def on_a_grid(x: float) -> float:
    """Claims:
    positive: for x in [0, 4] step 0.5, f(x) > 0
    """
    return -1.0 if 0.6 < x < 0.9 else 1.0


def on_ints(x: float) -> float:
    """Claims:
    positive: for x in [0, 4] subset Z, f(x) > 0
    listed: for x in {0.0, 1.0}, f(x) > 0
    """
    return -1.0 if 0.6 < x < 0.9 else 1.0


def exact(x: Fraction) -> float:
    """Claims:
    positive: for x in [0, 4], f(x) > 0
    """
    return -1.0 if isinstance(x, float) and x < 1 else 1.0


def on_one_side(x: float) -> float:
    """Claims:
    positive: for x in [-4, 4], x <= 0 or f(x) > 0
    """
    return 1 / x


FALSE = {
    "its claim is about a grid": lambda k: on_a_grid(0.75 if hidden(k) else 1.0),
    "its claim is about some values": lambda k: on_ints(0.75 if hidden(k) else 1.0),
    "its claim is about fractions": lambda k: exact(0.75 if hidden(k) else 1.0),
    "its claim does not always call it": lambda k: 1 + 0 * on_one_side(0.0 if hidden(k) else 1.0),
    "its claim is not proven": lambda k: unproven(k),
    "it is called outside its claim": lambda k: 2 - share(11.0 if hidden(k) else 1.0),
    "it is given an int": lambda k: by_class(1 if hidden(k) else 1.0),
    "its claim has an allowance": lambda k: 0.1 - nearly(1.0 if hidden(k) else 0.0),
    "its claim assumes that it returns": lambda k: where_defined(0.0 if hidden(k) else 1.0),
    "it is given another option": lambda k: scaled(2.0, -1.0 if hidden(k) else 1.0),
    "it may return an int": lambda k: by_class(mixed(0.0 if hidden(k) else 1.0)),
    "it would vouch for itself": lambda k: circular(k),
    "two unknown calls differ": lambda k: 1 + hidden(k) * (zlib.crc32(b"a") % 2 - 9),
    "two unknown formats differ": lambda k: (
        1 + hidden(k) * (len(format(k, "x")) - len(format(k, "b")))
    ),
    "an unknown call may raise": lambda k: (
        1 + zlib.crc32(("\ud800bcdefghij"[0 if hidden(k) else 1]).encode())
    ),
}


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_not_proven(name):
    function = FALSE[name]
    with pytest.raises((AssertionError, ArithmeticError, UnicodeError, RecursionError)):
        assert function(777_777) > 0
    assert mathematics(function, "for k in [0, 1000000] subset Z, f(k) > 0").verdict != "proven"


def root_of(curve, *options):
    optimize = pytest.importorskip("scipy.optimize")
    brentq = optimize.brentq
    return lambda y: brentq(curve, 0.0, 4.0, (y,), *options)


def test_a_root_is_known_by_its_contract():
    line = mathematics(root_of(lambda x, y: x * x - y), "for y in [1, 9], abs(f(y)^2 - y) <= 1e-9")
    assert line.verdict == "proven" and "is taken to converge" in line.sketch


ROOTS = {
    "it is only near": (lambda x, y: x * x - y, "f(y)^2 == y"),
    "the sign may not change": (
        lambda x, y: x - y if y != 1.2345678 * y * y - 1 else 1.0,
        "f(y) >= 0",
    ),
    "the function has a hole": (lambda x, y: x - y / 3 + 0 / (x * x - 2), "f(y) >= 0"),
    "the function jumps": (
        lambda x, y: x - y / 3 + (1e-7 if x > 2 else 0),
        "abs(f(y) - y/3) < 1e-9",
    ),
}


@pytest.mark.parametrize("name", ROOTS)
def test_a_contract_says_no_more_than_is_so(name):
    curve, relation = ROOTS[name]
    assert mathematics(root_of(curve), f"for y in [1, 9], {relation}").verdict != "proven"


def refuses_one(n: int) -> int:
    """Claims:
    left: for n in [-1e9, 1e9] subset Z, sqrt(n - 778) >= -f(n)
    """
    if n == 777:
        raise ValueError
    return n % 3


def clamped_rest(n: int) -> int:
    return min(1, max(0, refuses_one(n)))


@pytest.mark.parametrize(("low", "is_proven"), [(0, False), (778, True)])
def test_a_claim_does_not_vouch_for_inputs_at_which_its_own_terms_have_no_value(low, is_proven):
    claim = mathema.claim(f"for n in [{low}, 1e9] subset Z, 0 <= f(n) <= 1")
    problem = Problem(clamped_rest, claim)
    (lifted,) = _lifted(problem, Helpers(problem, Settings(), time.monotonic() + 3600), ())
    assert [len(each.facts) for each in lifted.context.calls.values()] == [1]
    trials = SimpleNamespace(faults=[], attempt_near=lambda *_: None)
    attempt = Obligations(problem, trials, [], math.inf, 300).each_case([lifted.case])
    assert bool(attempt.proof) is is_proven
