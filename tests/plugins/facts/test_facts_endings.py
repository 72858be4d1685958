"""`terminates(f)` as a claim and as a premise, and runs that never end."""

import importlib
import itertools
from pathlib import Path

import mathema
import pytest
from mathema import ir
from mathema.plugin import Inputs
from mathema.sandbox.calling import Raised, call
from mathema.sandbox.lines import following
from mathema.search.trials import Trials
from mathema.semantics.cases import build_case
from mathema.semantics.problem import Problem
from mathema_builtin.endings import assuming_ends
from mathema_builtin.repeats import Repeats
from mathema_builtin.traps import trap
from mathema_builtin.walking import TooLong, Walker

CORPUS = Path(__file__).resolve().parents[2] / "corpus/loops"


@pytest.fixture
def endings(monkeypatch):
    monkeypatch.syspath_prepend(CORPUS)
    return importlib.import_module("endings")


def lines(function, text):
    probes = mathema.check(function, claims=[text], isolate=False).probes
    return [each for each in probes if each.line != "policy"]


def verdicts(function, text):
    return [each.verdict for each in lines(function, text)]


def test_a_loop_in_phases_is_proven_to_end(endings):
    assert (
        verdicts(endings.scan, "for n in [0, 9] subset Z, m in [0, 4] subset Z, terminates(f)")[0]
        == "proven"
    )


def test_a_state_that_repeats_falsifies_any_claim(endings):
    mathematics, computation = lines(endings.stuck_root, "for n in [0, 99] subset Z, f(n) <= n")
    assert (mathematics.verdict, computation.verdict) == ("falsified", "falsified")
    assert "its state repeats" in mathematics.counterexample


def test_a_loop_that_steps_past_its_end_is_found_though_no_state_repeats(endings):
    mathematics, _ = lines(endings.thirds, "for n in [0, 99] subset Z, terminates(f)")
    assert mathematics.verdict == "falsified"
    assert mathematics.witness["n"] % 3
    assert ") did not return; it was stopped, as the loop" in mathematics.counterexample


def test_a_bisection_that_stalls_falsifies_only_the_computation(endings):
    mathematics, computation = lines(endings.bisect_root, "for x in [1, 1e20], f(x) >= 0")
    assert mathematics.verdict != "falsified"
    assert "never ends in floats" in computation.counterexample


@pytest.mark.parametrize(
    ("relation", "verdict"), [("3*f(n) == n", "proven"), ("f(n) <= 5", "falsified")]
)
def test_the_premise_asks_only_about_calls_that_return(endings, relation, verdict):
    text = f"for n in Z, assuming terminates(f), {relation}"
    assert verdicts(endings.thirds, text)[0] == verdict


def test_a_bare_check_warns_of_an_endless_call(endings):
    results = mathema.check(endings.stuck_root, isolate=False).results
    assert [each.verdict for each in results if each.name == "terminates"] == ["falsified"]


def raises_on_the_way(n: int) -> int:
    return 1 // n + raises_on_the_way(n - 1) if n != -5 else 0


def test_the_premise_never_hides_a_call_that_ends_by_raising():
    problem = Problem(
        raises_on_the_way, mathema.claim("for n in Z, assuming terminates(f), f(n) < 9")
    )
    case = build_case(problem, {})
    failures = case.model.failures
    assert assuming_ends(case, problem.assumed_ending).model.failures == failures


def counts_down(n: int) -> int:
    while n != 0:
        n -= 2
    return n


def creeps(x: float) -> float:
    while x != 5000.0:
        x += 0.5
    return x


@pytest.mark.parametrize(("function", "env"), [(counts_down, {"n": 10**9}), (creeps, {"x": 1.0})])
@pytest.mark.parametrize("exact", [False, True])
def test_a_long_loop_is_not_taken_for_an_endless_one(function, env, exact):
    case = build_case(Problem(function, mathema.claim("f() <= 5000")), {})
    with pytest.raises(TooLong):
        Walker(exact, trap).first_failure(case.model.failures, env)


def squeezed(n: int) -> int:
    pieces = {0: "a" * n}
    while "aaa" in pieces[0]:
        pieces[0] = pieces[0].swapcase().swapcase()
    return n


def waits(n: int) -> int:
    while next(TICKS) < n:
        pass
    return n


def in_rounds(n: int) -> int:
    for _ in [0] * n:
        left = 1
        while left:
            left = 0
    return n


TICKS = itertools.count()


def test_a_state_that_repeats_is_seen_with_no_formula():
    with following(Repeats()), pytest.raises(Raised, match="its state repeats"):
        call(squeezed, [3], {})


@pytest.mark.parametrize("function", [waits, in_rounds])
def test_variables_that_repeat_while_something_else_moves_show_nothing(function):
    with following(Repeats()):
        assert call(function, [50], {}) == 50


def test_an_endless_loop_that_is_not_lifted_falsifies_terminates():
    mathematics, _ = lines(squeezed, "for n in [0, 9] subset Z, terminates(f)")
    assert (mathematics.verdict, mathematics.witness) == ("falsified", {"n": 3})


def test_inputs_leave_out_a_call_that_is_assumed_to_end_and_does_not(endings):
    inputs = Inputs(endings.thirds, "for n in Z, assuming terminates(f), f(n) >= 0, 3*f(n) == n")
    assert [inputs.admits({"n": n}) for n in (6, 7, -3, 9)] == [True, False, False, True]


def test_a_premise_may_make_a_call_that_is_assumed_to_end(endings):
    text = "for n in [0, 40] subset Z, assuming terminates(f), f(n) >= 1, f(n) < n"
    assert Trials(Problem(endings.thirds, mathema.claim(text)), [], 0).shortfall({"n": 7})


def squared_for_ever(base: int, n: int) -> int:
    while n != 0:
        base *= base
        n //= 2
    return base


@pytest.mark.parametrize("evaluator", [ir.float_evaluator, ir.exact_evaluator])
def test_a_formula_whose_ints_explode_has_no_value(evaluator):
    problem = Problem(squared_for_ever, mathema.claim("for base in Z, n in Z, f(base, n) >= 0"))
    evaluate = evaluator([build_case(problem, {}).model.conclusion])
    assert evaluate({"base": 3, "n": 5})[0] is True
    assert evaluate({"base": 3, "n": -1})[0] is ir.UNDEFINED


def test_a_run_whose_ints_explode_is_stopped():
    inputs = Inputs(squared_for_ever, "for base in Z, n in Z, assuming terminates(f)")
    assert [inputs.admits({"base": 3, "n": n}) for n in (5, -1)] == [True, False]
