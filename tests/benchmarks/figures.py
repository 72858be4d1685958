"""The counts that docs/measurements.md prints. `mathema numbers check` keeps them true."""

import importlib
import runpy
import sys

import mathema
import yaml
from mathema_numbers import claim

SOURCE = ["mathema_core/**/*.py", "plugins/*/src", "compendium/src"]


def cases(context, true):
    listed = yaml.safe_load((context.root / "tests/corpus/claims/cases.yaml").read_text("utf-8"))
    return [case for case in listed if (str(case["truth"]).lower() == "true") == true]


def answer_to(function, text, tolerance=None):
    stated = mathema.claim(text, name="c", tolerance=tolerance)
    lines = {p.name: p.verdict for p in mathema.check(function, stated, timeout=120).probes}
    return {"mathematics": lines.get("c"), "computation": lines.get("c[float]")}


def count(context, true, mark):
    """How many cases the corpus's own scorer gives this mark. A wrong answer is an error."""
    scorer = runpy.run_path(str(context.root / "tests/corpus/score.py"))
    sys.path.insert(0, str(context.root / "tests/corpus/claims"))
    total = 0
    for case in cases(context, true):
        module, _, name = case["target"].partition(":")
        function = getattr(importlib.import_module(module), name)
        answer = answer_to(function, case["claim"])
        # A true bound on a plain number may miss by a few ulps, which the labels do not tell.
        is_float_miss = answer["computation"] == "falsified" != answer["mathematics"]
        answer["hairline"] = (
            true
            and is_float_miss
            and answer_to(function, case["claim"], 1e-9)["computation"] in ("proven", "holds")
        )
        marks = scorer["grade"](str(case["truth"]).lower(), answer)
        assert not set(marks) & set(scorer["WRONG"]), case["id"]
        total += mark in marks
    return total


@claim("true")
def true_claims(context):
    return len(cases(context, True))


@claim("false")
def false_claims(context):
    return len(cases(context, False))


@claim("proven", paths=SOURCE)
def proven(context):
    return count(context, True, "proven")


@claim("caught", paths=SOURCE)
def caught(context):
    return count(context, False, "caught")
