"""Each next step works when it is taken, and each sketch is in the claim's own words."""

import hashlib
import math

import mathema
import pytest
from mathema import ir
from mathema.registry import registry
from mathema.reporting import next_step
from mathema.semantics.problem import Problem


def checked(function, text, **options):
    return mathema.check(function, mathema.claim(text, **options), isolate=False).results[0]


def fee(notional: float, rate: float) -> float:
    return max(min(notional, 10000) * rate + max(notional - 10000, 0) * rate / 2 + rate / 3, 5)


def spread(xs: list[float]) -> float:
    return sum(xs) / len(xs)


def bucket(n: int) -> int:
    return hashlib.sha256(str(n).encode()).digest()[0]


def log_of(x: float, y: float) -> float:
    return math.log(x - y)


def test_a_sketch_names_a_long_formula_by_its_call():
    result = checked(fee, "for notional in [0, 1e6], rate in [0, 0.1], f(notional, rate) >= 0")
    assert "`fee(notional, rate) >= 0`" in result.probes[0].sketch
    assert next_step(result) == ""


def test_a_claim_that_is_proven_only_over_the_reals_is_proven_by_its_next_step():
    text = "for xs in [1, 9]^n, f(xs) >= 0.5"
    assert "`route: derive`" in next_step(checked(spread, text))
    assert checked(spread, text, route="derive").verdict == "proven"


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("for n in [0, 1e6], f(n) >= 0", "axiom pack"),
        ("for n in [0, 1e6], assuming f(n) > 300, f(n) < 8", "narrow the `for` ranges"),
    ],
)
def test_a_report_ends_an_open_claim_with_its_step(text, step):
    record = mathema.check(bucket, text, isolate=False)
    assert step in " ".join(repr(record).split())


def test_a_float_for_a_parameter_with_no_type_is_pointed_out():
    assert "no annotation" in next_step(checked(lambda text: len(text), "f(text) >= 0"))


def test_a_range_of_whole_numbers_that_was_given_floats():
    def triangle(n):
        return sum(range(n))

    assert "subset Z" in next_step(checked(triangle, "for n in [0, 9], f(n) >= 0"))
    assert checked(triangle, "for n in [0, 9] subset Z, f(n) >= 0").verdict == "proven"


def test_a_variable_that_is_also_passed_by_its_name_is_pointed_out():
    def gap(u, v, w=1.0):
        return w * abs(u - v)

    claim = "for u in [-1, 1], v in [-1, 1], w in [-1, 1], f(u, w) <= f(u, v) + f(v, w)"
    assert "`w` is also passed" in next_step(checked(gap, claim))
    assert checked(gap, claim.replace("w", "z")).probes[0].verdict == "proven"


def test_a_misspelt_variable_is_pointed_out():
    result = checked(fee, "for notion in [0, 9], rate in [0, 1], f(notional, rate) <= 99")
    assert (
        next_step(result) == "`notion` has a `for`, but nothing uses it; did you mean `notional`?"
    )


def test_a_refused_input_is_left_out_by_its_next_step():
    text = "for x in [0, 1], y in [0, 1], f(x, y) <= 0"
    assert "`assuming is_defined(f)`" in next_step(checked(log_of, text))
    assert checked(log_of, f"assuming is_defined(f), {text}").passes()


def test_a_premise_is_offered_only_if_the_claim_reads_with_it():
    problem = Problem(log_of, mathema.claim("for x in [0, 1], y in [0, 1], f(x, y) <= 0"))
    x, y, other = (ir.var(name, "real") for name in ("x", "y", "other"))
    premise = registry().service("premise")
    offered = premise(problem, ir.apply("gt", x, y))
    assert checked(log_of, f"assuming {offered}, {problem.claim.text}").passes()
    assert premise(problem, ir.apply("gt", x, other)) == ""
    for _ in range(30):
        x = ir.apply("sin", x)
    assert premise(problem, ir.apply("gt", x, y)) == ""
