"""Generated claims must mean to mathema what they mean to an independent reader.

Proof and runs share one claim reader, so neither can catch its mistakes. For a longer sweep, set
MATHEMA_ORACLE_CASES to the number of claims, and MATHEMA_ORACLE_SEED to any number.
"""

import os
from collections import Counter

import mathema
import pytest
from hypothesis import given, seed, settings
from mathema import ir
from mathema.plain_data import portable
from mathema.semantics.cases import build_case, environment, fixed_points
from mathema.semantics.problem import Problem

from .generating import claims
from .meaning import BROKEN, MET, OPEN, OUTSIDE, Claim, candidates, status
from .subjects import divided, repeated, shifted
from .wording import claim_text

CASES = int(os.environ.get("MATHEMA_ORACLE_CASES", "100"))
SEED = int(os.environ.get("MATHEMA_ORACLE_SEED", "0"))


def parsed(claim):
    others = {name: each for name, each in claim.functions.items() if name != "f"}
    return mathema.claim(claim_text(claim), funcs=others)


def described(claim):
    functions = ", ".join(f"{name} is {each.__name__}" for name, each in claim.functions.items())
    return f"{claim_text(claim)}  where {functions}"


def check_verdict(claim):
    """The headline, once every line has been held against the oracle."""
    statuses = {status(claim, point) for point in candidates(claim)}
    try:
        (result,) = mathema.check(claim.functions["f"], parsed(claim), isolate=False).results
    except mathema.ClaimError:  # as for a constant with no value
        return "refused"
    for probe in (each for each in result.probes if each.line != "policy"):
        said = f"{probe.line} is {probe.verdict}: {described(claim)}"
        assert "fault in mathema" not in probe.note, said
        if probe.verdict in ("proven", "holds"):
            assert BROKEN not in statuses, said
            assert statuses != {OUTSIDE}, said
        if probe.verdict == "falsified":
            witness = {name: probe.witness[name] for name in claim.domains}
            assert status(claim, witness) in (BROKEN, OPEN), f"at {witness}, {said}"
    return result.verdict if statuses != {OUTSIDE} else "empty"


def check_graph(claim):
    """Whether the claim has a graph, which must break at just the points where the claim does.

    A run that finds a counterexample would hide a graph that has none.
    """
    try:
        problem = Problem(claim.functions["f"], parsed(claim))
        cases = [build_case(problem, fixed) for fixed in fixed_points(problem)]
    except (mathema.ClaimError, ir.Declined):
        return False
    for case in cases:
        evaluate = ir.exact_evaluator(case.judgement)
        for point in candidates(claim):
            if any(point[name] != value for name, value in case.model.fixed.items()):
                continue
            coded = problem.restored(point)
            if portable(problem.presentable(coded)) != point:
                assert status(claim, point) in (OUTSIDE, OPEN)  # it is between two steps
                continue
            env = environment(problem, coded)
            box = case.model.box.items()
            breaks, is_unlifted = False, False
            if all(env[variable.data] in span for variable, span in box):
                breaks, is_unlifted = evaluate(env)
            truth = status(claim, point)
            if truth != OPEN and is_unlifted is False:
                said = f"at {point} the claim is {truth}, but not its graph: {described(claim)}"
                assert breaks is (truth == BROKEN), said
    return bool(cases)


def test_no_verdict_contradicts_the_oracle():
    verdicts = Counter()

    @seed(SEED)
    @settings(max_examples=CASES)
    @given(claims())
    def check(claim):
        verdicts[check_verdict(claim)] += 1

    check()
    total = verdicts.total() - verdicts["empty"]
    assert verdicts["proven"] + verdicts["holds"] + verdicts["falsified"] > 0.8 * total, verdicts
    assert min(verdicts["proven"], verdicts["falsified"]) > 0.1 * total, verdicts


@pytest.mark.slow
def test_each_graph_breaks_where_the_oracle_does():
    lifted = Counter()

    @seed(SEED + 1)
    @settings(max_examples=2 * CASES)
    @given(claims())
    def check(claim):
        lifted[check_graph(claim)] += 1

    check()
    assert lifted[True] > 0.6 * lifted.total(), lifted


def test_the_oracle_on_claims_that_are_worked_by_hand():
    def statuses(function, relation, **clauses):
        claim = Claim({"f": function}, {"x": ("set", 0, 2)}, relation, **clauses)
        return [status(claim, {"x": x}) for x in (0, 1, 2)]

    call = ("call", "f", "x")
    positive = ("compare", [">"], call, 0)
    assert statuses(divided, positive) == [BROKEN, OUTSIDE, MET]
    assert statuses(divided, positive, assumes_defined=True) == [OUTSIDE, OUTSIDE, MET]
    assert statuses(repeated, ("compare", ["=="], call, 1)) == [BROKEN, OUTSIDE, MET]
    assert statuses(repeated, ("compare", ["=="], ("max", call), 1)) == [OUTSIDE, OUTSIDE, MET]
    twice = ("compare", ["=="], ("Sum", "c", "x", 1, 2), ("*", 2, call))
    assert statuses(shifted, twice, lets={"c": ("+", "x", 1)}) == [MET, OUTSIDE, MET]
