"""Guards, asserts and the contracts of icontract and deal, under a bare check.

PYTEST_DONT_REWRITE, since the asserts of these functions must be those of their source.
"""

import deal
import icontract
import mathema
import pytest
from mathema.settings import Settings
from mathema_builtin.subject import Examination
from mathema_contracts.promises import _checked, _promises

pytest.importorskip("z3")


def results(function):
    return {each.name: each for each in mathema.check(function, isolate=False).results}


def promised(function):
    subject = Examination(function, None, Settings())
    return {r.name: r.probes[0].verdict for r in _checked(subject, list(_promises(function)))}


def hump(x: float) -> float:
    y = x * (1 - x)
    assert y <= 0.2
    return y


def test_an_assert_after_the_work_is_a_claim_and_bends_no_shape():
    found = results(hump)
    broken = found["assert y <= 0.2"]
    x = broken.probes[0].witness["x"]
    assert x * (1 - x) > 0.2
    assert not broken.passes(strict=True)
    assert [n for n, r in found.items() if r.description and r.verdict != "falsified"] == []


def total(prices: tuple[int, int], off: int) -> int:
    first, second = prices
    assert 0 <= first <= second
    gap = second - first + off * off
    assert gap >= 0
    return gap


def test_an_assert_about_the_inputs_is_a_guard():
    assert promised(total) == {"assert gap >= 0": "proven"}


def trend(year: int, rate: float) -> float:
    if not 1900 <= year <= 2100:
        raise ValueError("year")
    if rate <= 0.011 or rate >= 0.012:
        raise ValueError("rate")
    return rate / (year - 2000)


def test_narrow_guards_give_the_domain():
    found = results(trend)
    assert "for year in [1900, 2100], for rate in (0.011, 0.012)" in found["is_defined"].statement
    assert found["is_pole_safe[year]"].probes[0].witness["year"] == 2000


@icontract.require(lambda n: n >= 0)
@icontract.snapshot(lambda n: n, name="n")
@icontract.ensure(lambda OLD, result: result >= OLD.n)  # noqa: N803
def square(n: int) -> int:
    return n * n


@deal.pre(lambda a, b: b > 0)
@deal.post(lambda rest: rest >= 0)
@deal.ensure(lambda _: _.result < _.b)
def rest(a: int, b: int) -> int:
    return a % b


@deal.pre(lambda a, b: b > 0 or "b must be positive")
@deal.post(lambda code: code != 123457)
def code(a: int, b: int) -> int:
    return a + 3 * b


@pytest.mark.parametrize(
    ("function", "verdict"), [(square, "proven"), (rest, "proven"), (code, "falsified")]
)
def test_postconditions(function, verdict):
    assert promised(function) == {"postconditions": verdict}


def test_a_precondition_is_no_fault():
    record = mathema.check(rest, ["is_pole_safe"], isolate=False)
    assert record.ok


def test_a_claim_lifts_through_the_decorators():
    claims = ["for n in N, f(n) == n^2", "for n in [-9, -1], raises(f(n))"]
    record = mathema.check(square, claims, isolate=False)
    assert [each.probes[0].verdict for each in record.results] == ["proven", "proven"]


def scaled(x: float, by=lambda x: x + 1) -> float:
    return x * by(x)


def test_a_lambda_on_the_line_of_a_definition_is_not_taken_for_it():
    claim = "for x in [0, 1], f(x) == x*x + x"
    assert mathema.check(scaled, claim, isolate=False).probes[0].verdict == "proven"
