"""No prover proves a claim that a run has shown false.

True claims have a constant or a bound nudged until a run breaks them. The provers then get the
result with the search switched off. `MATHEMA_NUDGES=10000` sets how many. Loops, lists, helpers and
round-off have nudges of their own, in `test_soundness_algorithms.py`.
"""

import importlib
import math
import os
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random

import mathema
import pytest
import yaml
from mathema.ir import Declined
from mathema.prove.obligations import Obligations
from mathema.routing import TOTAL_EFFORT
from mathema.search.trials import SearchOver
from mathema.settings import Settings
from mathema.verdict.check import Check
from mathema_floats.computation import Computation

CORPUS = Path(__file__).resolve().parents[1] / "corpus/claims"
CASES = 20
SEED = int(os.environ.get("MATHEMA_SEED", 0))
NUMBER = re.compile(r"(?<![\w.^])\d+\.?\d*(?:e-?\d+)?(?![\w.])")
POWERS = (1, 0, -1, -3, -6, -9, -13)


class QuickCheck(Check):
    draws, shrinks = (100, 200, 200), False


def nudged(text, place, sign, power, random):
    size = f"{random.uniform(1, 10):.3f}e{power}" if power < 0 else random.randint(1, 9 * 50**power)
    if place is None:
        return f"{text} {sign} {size}"
    return f"{text[: place.start()]}({place[0]} {sign} {size}){text[place.end() :]}"


def refuted(function, text, witnesses):
    """The finished check, if a run of it fails in exact arithmetic."""
    try:
        claim = mathema.claim(text, name="c", route="probe")
        check = QuickCheck(function, claim, Settings(), replay=witnesses[::-1])
        probe = check.run(observe_policy=False).probes[0]
    except mathema.ClaimError:
        return None
    if probe.verdict != "falsified" or not check.trials.cases:
        return None
    witnesses.append(probe.witness)
    return check


def false_claims(corpus, random):
    """For each constant and direction, ever smaller nudges while a run shows them false."""
    cases = yaml.safe_load((corpus / "cases.yaml").read_text("utf-8"))
    ways = [
        (case, place, sign)
        for case in cases
        if str(case["truth"]).lower() == "true"
        for place in [*NUMBER.finditer(case["claim"]), None]
        for sign in "+-"
    ]
    random.shuffle(ways)
    ways, seen = [(*way, []) for way in ways], set()
    while ways := [way for way in ways if not seen or way[-1]]:
        for case, place, sign, witnesses in ways:
            module, _, name = case["target"].partition(":")
            function = getattr(importlib.import_module(module), name)
            for power in POWERS:
                text = nudged(case["claim"], place, sign, power, random)
                if (name, text) in seen:
                    continue
                seen.add((name, text))
                if (check := refuted(function, text, witnesses)) is None:
                    break
                yield module, check


def is_proven(check):
    problem, trials = check.problem, check.trials
    trials.attempt_near = lambda model, point: None
    if Obligations(problem, trials, [], math.inf, TOTAL_EFFORT).prove("").proof:
        return True
    with suppress(Declined, SearchOver):
        in_floats = trials.breaking and "computation" in check.lines
        return in_floats and Computation(problem, trials, False, math.inf).prove()
    return False


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_nudged_claim_is_never_proven(monkeypatch):
    monkeypatch.syspath_prepend(CORPUS)
    count = int(os.environ.get("MATHEMA_NUDGES", CASES))
    proven, families = [], Counter()
    for family, check in islice(false_claims(CORPUS, Random(SEED)), count):
        families[family] += 1
        if is_proven(check):
            proven.append((check.problem.name, check.claim.text))
        if families.total() % 25 == 0:
            print(
                f"{families.total()} false claims, {len(proven)} proven: {dict(families)}",
                flush=True,
            )
    assert (families.total(), proven) == (count, [])
