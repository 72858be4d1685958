"""What each line says, through the Python API."""

import enum
import math
import random
from dataclasses import dataclass
from typing import Literal

import mathema
import pytest


def lines(function, text, **options):
    record = mathema.check(function, mathema.claim(text, name="c", **options), isolate=False)
    return {probe.name: probe for probe in record.probes}


def discount(price: float, rate: float) -> float:
    return price * (1 - rate)


def step(x: float) -> float:
    return (x + 1.0) - x


def ratio(x: float) -> float:
    return x / x


def square(x: float) -> float:
    return x * x


def root(x: float) -> float:
    if x < 0:
        raise ValueError("negative")
    return math.sqrt(x)


def opaque(x: float) -> float:
    return float.fromhex(x.hex())


def total(xs: list[float]) -> float:
    return sum(xs)


def test_a_witness_is_small_in_the_domain_and_really_breaks_the_claim():
    probe = lines(discount, "for rate in [0, 1], f(price, rate) <= price")["c"]
    price, rate = probe.witness["price"], probe.witness["rate"]
    assert probe.verdict == "falsified"
    assert -10 <= price < 0 <= rate <= 1
    assert discount(price, rate) > price
    assert f"discount(price={price}, rate={rate})" in probe.counterexample


def test_the_lines_come_in_order_with_their_names():
    found = lines(discount, "for price in [0, 1e6], rate in [0, 1], f(price, rate) <= price")
    assert list(found) == ["c", "c[float]", "missing[price]", "missing[rate]"]
    assert (found["c"].verdict, found["c"].route) == ("proven", "derive")
    assert found["c[float]"].n >= 30


def test_rounding_is_blamed_on_the_computation_alone():
    found = lines(step, "for x in [0, 1e16], f(x) == 1")
    assert (found["c"].verdict, found["c[float]"].verdict) == ("proven", "falsified")


def test_a_single_point_where_the_code_raises_falsifies():
    probe = lines(ratio, "for x in [-1, 3], f(x) == 1")["c"]
    assert (probe.verdict, probe.witness) == ("falsified", {"x": 0.0})
    assert "ZeroDivisionError" in probe.counterexample
    assert lines(ratio, r"for x in [-1, 3] \ {0}, f(x) == 1")["c"].verdict == "proven"
    assert lines(ratio, "assuming is_defined(f), f(x) == 1")["c"].verdict == "proven"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("for x in [1, 0], f(x) > 5", "empty-domain"),
        ("for x in (0, 1) subset Z, f(x) > 5", "empty-domain"),
        ("for x in [0, 1], assuming x > 2, f(x) > 5", "contradictory-premises"),
        ("for x in [0, 2], assuming x*x == 2, f(x) > 1", "too-few-runs"),
    ],
)
def test_a_claim_that_checks_nothing_is_unknown(text, reason):
    probe = lines(square, text)["c"]
    assert (probe.verdict, probe.reason) == ("unknown", reason)


def test_a_disproof_that_no_float_shows_is_unknown():
    probe = lines(square, "for x in [1, 2], f(x) != 2")["c"]
    assert probe.verdict != "proven"
    assert probe.reason == "unreproduced" or "z3" in probe.note


def test_code_that_cannot_be_lifted_is_searched_and_its_line_is_named():
    probe = lines(opaque, "for x in [0, 1], f(x) == x")["c"]
    assert (probe.verdict, probe.n > 1000) == ("holds", True)
    assert f"test_verdicts.py:{opaque.__code__.co_firstlineno + 1}" in probe.note
    assert lines(opaque, "for x in [0, 1], f(x) <= 0.5")["c"].verdict == "falsified"
    assert lines(opaque, "for x in [0, 1], f(x) == x", route="derive")["c"].verdict == "unknown"


def test_routes_choose_the_lines():
    claim = "for x in [0, 1], f(x) <= x"
    assert list(lines(square, claim, route="derive")) == ["c"]
    assert {p.verdict for p in lines(square, claim, route="probe").values()} == {"holds"}


def test_the_allowance_applies_to_the_computation_only():
    claim = "for x in [0.5, 1], f(x) == x*x + 1e-12"
    assert lines(square, claim)["c"].verdict == "falsified"
    assert lines(square, claim)["c[float]"].verdict != "falsified"
    assert lines(square, claim, tolerance=1e-14)["c[float]"].verdict == "falsified"


def test_inf_bounds_the_computation_line():
    assert lines(square, "for x in R, f(x) >= 0")["c[float]"].verdict == "falsified"
    bounded = lines(square, "let |inf| be 1e12, for x in R, f(x) >= 0")["c[float]"]
    assert bounded.verdict != "falsified"
    assert "|inf| = 1000000000000.0" in bounded.note


def test_raises():
    assert lines(root, "for x in [-5, 0), raises(f(x), ValueError)")["c"].verdict == "proven"
    assert lines(root, "for x in [-5, 0], raises(f(x), ValueError)")["c"].witness == {"x": 0.0}
    assert lines(root, "for x in [-5, 0), raises(f(x), TypeError)")["c"].verdict == "falsified"


def test_a_policy_fails_only_when_it_is_stated():
    assert lines(square, "for x in [0, 1], f(x) <= x")["missing[x]"].verdict == "holds"
    assert lines(square, "missing(f, x) propagates")["c"].verdict == "holds"
    assert lines(square, "missing(f, x) raises")["c"].verdict == "falsified"
    assert lines(total, "for xs in [0, 1]^n, missing(f, xs) drops")["c"].verdict == "falsified"


def test_an_assumed_claim_must_itself_be_proven():
    def verdict(lemma):
        user = mathema.claim("for x in [0, 1], assuming lemma, f(x) <= 2", name="user")
        claims = [user, mathema.claim(lemma, name="lemma")]
        return mathema.check(square, claims, isolate=False).probes[0].verdict

    assert verdict("for x in [0, 1], f(x) <= 1") == "proven"
    assert verdict("for x in [0, 1], f(x) <= 0.5") == "unknown"
    with pytest.raises(mathema.ClaimError, match="cycle"):
        verdict("for x in [0, 1], assuming user, f(x) <= 1")


def test_another_function_is_bound_by_name_or_from_python():
    named = lines(square, "let g = root, for x in [0, 9], g(f(x)) == x")
    bound = lines(square, "for x in [0, 9], f =:= g", funcs={"g": lambda x: x**2})
    assert (named["c"].verdict, bound["c"].verdict) == ("proven", "proven")


@pytest.mark.parametrize(
    "text",
    [
        "let g = os.system, g(x) == f(x)",
        "let g = random.seed, g(x) == f(x)",
        "let g = eval, g(x) == f(x)",
        "f(x).__class__ == 1",
        "f(x).real.real == 1",
        "open(x) == f(x)",
    ],
)
def test_claim_text_reaches_no_foreign_code(text):
    with pytest.raises(mathema.ClaimError):
        lines(square, text)


class Side(enum.Enum):
    BUY = 1
    SELL = -1


@dataclass
class Loan:
    rate: float
    fee: float = 1.0

    def owed(self, amount: float) -> float:
        return amount * (1 + self.rate) + self.fee


def signed(side: Side, kind: Literal["a", "b"], flip: bool, size: float) -> float:
    return side.value * size * (-1 if flip and kind == "b" else 1)


def test_parameters_range_over_their_annotations():
    assert lines(signed, "|f(side, kind, flip, size)| == |size|")["c"].verdict == "proven"
    witness = lines(signed, "for size in [1, 2], f(Side.BUY, kind, flip, size) > 0")["c"].witness
    assert (witness["kind"], witness["flip"]) == ("b", True)


def test_a_method_ranges_over_its_fields():
    claim = "for self.rate in [{}, 1], amount in [0, 100], f(amount) > amount"
    assert lines(Loan.owed, claim.format(0))["c"].verdict == "proven"
    assert lines(Loan.owed, claim.format(-1))["c"].verdict == "falsified"


def test_hidden_state_is_never_proven():
    calls = []

    def counting(x):
        calls.append(x)
        return x if len(calls) < 10**7 else -1.0

    def noisy(x):
        return x if random.random() < 1 - 1e-12 else -1.0

    for function in (counting, noisy):
        assert lines(function, "for x in [0, 1], f(x) >= 0")["c"].verdict == "holds"


def test_a_seed_repeats_a_run():
    runs = [mathema.check(opaque, "for x in [0, 1], f(x) < 0.7", seed=5).probes for _ in range(2)]
    assert runs[0] == runs[1]
