"""Nonlinear invariants and measures in several phases, on the corpus of loops."""

import importlib
import math
from pathlib import Path

import mathema
import pytest
import yaml
from mathema import ir
from mathema.prove.obligations import Obligations
from mathema.routing import TOTAL_EFFORT
from mathema.search.trials import Trials
from mathema.semantics.cases import build_case
from mathema.semantics.problem import Problem
from mathema_sympy.induction.invariants import brackets

pytest.importorskip("mathema_z3")

CORPUS = Path(__file__).resolve().parents[2] / "corpus/loops"
CASES = {each["id"]: each for each in yaml.safe_load((CORPUS / "cases.yaml").read_text("utf-8"))}
ENDS = "not raises(f(), RecursionError)"


def is_proven(target, text):
    """With no runs, which would otherwise find a false claim before the provers see it."""
    module, _, name = target.partition(":")
    problem = Problem(getattr(importlib.import_module(module), name), mathema.claim(text))
    trials = Trials(problem, [build_case(problem, {})], 0)
    trials.attempt_near = lambda model, point: None
    ways = Obligations(problem, trials, [], math.inf, TOTAL_EFFORT)
    return ways.each_case(trials.cases).proof is not None


@pytest.fixture(autouse=True)
def corpus(monkeypatch):
    monkeypatch.syspath_prepend(CORPUS)


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "name",
    [
        *("nonlinear-cube", "nonlinear-bezout", "nonlinear-product", "nonlinear-fermat"),
        *("nonlinear-counting-division", "nonlinear-binary-division", "nonlinear-triples"),
        *("ending-thrown", "ending-countdown", "ending-chase", "ending-refilled"),
    ],
)
def test_a_true_claim_is_proven(name):
    text = CASES[name]["claim"]
    if text.endswith("terminates(f)"):
        text = text.replace("terminates(f)", ENDS)
    assert is_proven(CASES[name]["target"], text)


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("target", "text"),
    [
        ("endings:thirds", f"for n in N, {ENDS}"),
        ("endings:rows_of", f"for n in N, step in N, {ENDS}"),
        ("endings:stuck_root", f"for n in N, {ENDS}"),
        ("polynomials:product", f"for a in Z, b in Z, {ENDS}"),
        ("polynomials:binary_division", f"for a in N, b in N, {ENDS}"),
    ],
)
def test_a_loop_that_may_not_end_is_not_proven_to(target, text):
    assert not is_proven(target, text)


TEXTBOOK = yaml.safe_load((CORPUS.parent / "textbook/cases.yaml").read_text("utf-8"))


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "name",
    [
        *("nonlinear-bit-count", "nonlinear-floor-log2", "nonlinear-root-by-search"),
        "lists-bits-of-again",
        pytest.param("nonlinear-newton-root", marks=pytest.mark.slow),
        pytest.param("nonlinear-alternating-sum", marks=pytest.mark.slow),
    ],
)
def test_a_textbook_claim_is_proven(name, monkeypatch):
    monkeypatch.syspath_prepend(CORPUS.parent / "textbook")
    (case,) = (each for each in TEXTBOOK if each["id"] == name)
    assert is_proven(case["target"], case["claim"])


def test_a_guess_never_puts_a_number_in_the_place_of_a_test():
    best, run, is_same = ir.var("best", "int"), ir.var("run", "int"), ir.var("same", "bool")
    longer = ir.apply("ite", ir.apply("not", is_same), 1, ir.apply("add", run, 1))
    step = ir.apply("ite", ir.apply("gt", longer, best), longer, best)
    choices = [n for n in ir.postorder(brackets(best, step)) if n.op == "ite"]
    assert all(each.args[0].type == "bool" for each in choices)
    assert list(brackets(best, ir.apply("ite", ir.apply("gt", longer, run), longer, best)))
