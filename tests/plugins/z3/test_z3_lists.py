"""Claims about lists of any length: true ones are proven, and those nudged to be false are not."""

import math
import random
import runpy
from pathlib import Path
from types import SimpleNamespace

import mathema
import pytest
from mathema import ir
from mathema.plugin import Goal
from mathema.prove.obligations import Obligations
from mathema.registry import registry
from mathema.routing import TOTAL_EFFORT, ProofSession
from mathema.semantics.cases import build_case
from mathema.semantics.problem import Problem
from mathema.testing import lift, prove

pytest.importorskip("z3")
without_lists = pytest.importorskip("mathema_z3.lists.fusing").without_lists

PROGRAMS = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("list_programs.py"))))
DEAR = {
    "insertion_sort",
    "merge_sort",
    "quicksort",
    "bubble_sort",
    "selection_sort",
    "sinking_sort",
    "recursive_search",
}


def named(cases):
    def marks(function):
        return [pytest.mark.slow] if function.__name__ in DEAR else []

    return [pytest.param(*each, id=each[0].__name__, marks=marks(each[0])) for each in cases]


def proof_of(function, claim, skip):
    """What the provers make of a claim, with no search to catch a wrong proof first."""
    problem = Problem(function, mathema.claim(claim))
    trials = SimpleNamespace(faults=[], attempt_near=lambda *_: None)
    ways = Obligations(problem, trials, [], math.inf, TOTAL_EFFORT)
    ways.session = ProofSession(TOTAL_EFFORT, ways.session.shared, skip=frozenset(skip))
    proof = ways.each_case([build_case(problem, {})]).proof
    assert not trials.faults
    return proof


def all_but(name):
    return {each.name for each in registry().providers("provers")} - {name}


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(("function", "claim"), named(PROGRAMS.TRUE))
def test_a_true_claim_is_proven(function, claim):
    assert proof_of(function, claim, ())


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(("function", "claim"), named(PROGRAMS.FALSE))
def test_a_claim_that_fails_only_rarely_is_not_proven(function, claim):
    try:
        assert proof_of(function, claim, all_but("lists")) is None
    except ir.Declined as declined:
        assert "while iterating" in declined.reason


ON_ONE_LIST = ["insertion_sort", "bubble_sort", "evens", "unique", "drained", "merge_sort"]


@pytest.mark.parametrize("name", [*ON_ONE_LIST, "quicksort", "mirrored", "without_runs"])
def test_the_graph_gives_the_list_that_the_code_does(name):
    function, xs, n, i = getattr(PROGRAMS, name), ir.var("xs", "seq"), *map(whole, "ni")
    given = ir.Vector(n, lambda at: ir.item(xs, at, type_="int"))
    lifted = lift(function, given, box={n: ir.Range(0)})
    draw = random.Random(0)
    for evaluator in (ir.float_evaluator, ir.exact_evaluator):
        vectors = [(w, ir.Vector.of(v) if type(v) is list else v) for w, v in lifted.returns]
        lengths = [evaluator([when, v.length]) for when, v in vectors]
        elements = [v.length.free and evaluator([v.at(i)]) for _, v in vectors]
        for size in range(6):
            env = {"xs": [draw.randrange(-2, 4) for _ in range(size)], "n": size}
            taken = next(k for k, each in enumerate(lengths) if each(env)[0])
            places = range(lengths[taken](env)[1])
            assert [elements[taken]({**env, "i": k})[0] for k in places] == function(env["xs"])


@pytest.mark.parametrize("place", range(-5, 6))
def test_an_insert_at_any_place_is_pythons(place):
    xs, n, at = ir.var("xs", "seq"), *map(whole, "np")
    given = ir.Vector(n, lambda i: ir.item(xs, i, type_="int"))
    ((_, result),) = lift(PROGRAMS.inserted_at, given, at, box={n: ir.Range(0)}).returns
    evaluate = ir.float_evaluator([result.at(ir.const(i)) for i in range(4)])
    expected = PROGRAMS.inserted_at([1, 2, 3], place)
    assert list(evaluate({"xs": [1, 2, 3], "n": 3, "p": place})) == expected


def test_a_counter_agrees_with_real_runs():
    claim = "for xs in Z^n, sum(f(xs).values()) == len(xs)"
    assert mathema.check(PROGRAMS.tally, claim, isolate=False).probes[0].verdict == "proven"


def whole(name):
    return ir.var(name, "int")


def test_no_other_prover_is_shown_a_list_that_changes():
    i, n = map(whole, "in")
    zeros = ir.bind("list.ints", [i], 0, n)
    stored = ir.item(ir.apply("list.put", zeros, 0, 7), 0, type_="int")
    goal = Goal(ir.apply("eq", ir.apply("sub", stored, stored), 0), {n: ir.Range(1)})
    assert prove(goal, skip=["lists"]) is None
    assert prove(goal.showing(ir.apply("eq", stored, 7))).method == "list invariants"


@pytest.mark.slow
def test_a_sort_is_proven_from_start_to_finish():
    result = mathema.check(PROGRAMS.insertion_sort, PROGRAMS.SORTS, isolate=False)
    assert [each.verdict for each in result.probes[:2]] == ["proven", "proven"]


def digits_but_one(n: int) -> list[int]:
    digits = []
    while n > 0:
        if n != 918_273:
            digits.append(n % 10)
        n //= 10
    return digits


def digits_with_a_carry(n: int) -> list[int]:
    digits = []
    while n > 0:
        digits.append(n % 10)
        if n == 918_273:
            digits[0] += 1
        n //= 10
    return digits


WEIGHED = "for n in N, sum(d * 10^i for i, d in enumerate(f(n))) == n"


def test_a_sum_over_a_list_that_is_appended_to_becomes_a_state_of_the_loop():
    model = build_case(Problem(digits_but_one, mathema.claim(WEIGHED)), {}).model
    plain = without_lists(Goal(model.conclusion, model.box)).conclusion
    assert not ir.operations(plain) & ir.LISTS
    evaluate = ir.exact_evaluator([model.conclusion, plain])
    found = [evaluate({"n": n}) for n in (0, 7, 1203, 918_273, 9_182_735)]
    assert found == [(each, each) for each in (True, True, True, False, False)]


def test_a_list_that_is_also_stored_into_is_kept():
    model = build_case(Problem(digits_with_a_carry, mathema.claim(WEIGHED)), {}).model
    assert without_lists(Goal(model.conclusion, model.box)) is None
