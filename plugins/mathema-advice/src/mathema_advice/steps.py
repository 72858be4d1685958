"""What to do about a claim that is neither proven nor plainly false."""

from __future__ import annotations

import re

from mathema import ClaimError
from mathema.errors import did_you_mean
from mathema.results import Probe, Result
from mathema.sources.claim import parse

# By what stopped the proof over the reals. The first that matches counts.
_FOR_A_PROOF = {
    r"no proof was asked for|extra may prove it|would help": "",  # the note has the step
    r"may never end": "add `assuming terminates(f)` to ask only about calls that return",
    r"not exactly true": "state the leeway, as in `within 1e-9` after the comparison",
    r"the assumed claim": "get the assumed claim proven first",
    r"no axiom describes": (
        "for a proof, describe that call in an axiom pack, or pass its result in as an argument"
    ),
    r"no prover|did not finish|may fail": (
        "for a proof, narrow the ranges, or state a claim on the helper that does that work"
    ),
    r"was discarded|no run could confirm": "please report this, with the function",
    r"\.py:\d+|not lifted": "for a proof, rewrite that, or state the claim on a part without it",
}
_FOR_THE_REALS = "if the reals are enough, give it `route: derive` in a claims file"
# By the reason for `unknown`. The notes of the other reasons end in their own step.
_TO_SETTLE = {
    "contradictory-premises": "correct the `assuming` clause, or widen the ranges",
    "too-few-runs": "narrow the `for` ranges to the inputs that the claim is about",
    "unproven-premise": "settle the assumed claim first",
    "unreproduced": "leave that point out, by a range or by `assuming`",
    "crash": "please report this, with the output of a run with MATHEMA_DEBUG=1",
}
_MISUSE = re.compile(r"=-?\d[\d.e+-]*[,)].* raised (TypeError|AttributeError): .*\bfloat\b")
_GIVE_A_TYPE = (
    "a parameter with no annotation and no `for` is given floats; if it takes something else, "
    "say so, as in `for n in Z`, `for s in L[ascii]` or `for xs in R^n`"
)
_NEEDS_AN_INT = re.compile(
    r"raised TypeError: .*('float' object cannot be interpreted as an integer"
    r"|must be integers.*not '?float|non-int of type 'float')"
)
_SAY_WHOLE = (
    "a variable with no annotation is given floats; if it is a whole number, "
    "say so, as in `for n in [0, 9] subset Z`"
)
_REFUSAL = re.compile(r"^[^;]*\) raised (?!(ZeroDivision|Overflow|Recursion|Memory)Error)\w")
_LEAVE_OUT = (
    "if it is meant to refuse that input, leave it out of the ranges, "
    "or add `assuming is_defined(f)`"
)
_NO_ORDER = re.compile(r"returned (\w+)\(.*(not supported between|unsupported operand).*'\1'")
_READ_A_FIELD = "the result is an object: compare a field, as in `f(x).value`, or `float(f(x))`"


def next_step(result: Result) -> str:
    """One step for the line that decides a claim; empty if its note has it, or none helps."""
    if result.builtin or not result.provable or result.verdict == "proven":
        return ""
    probe = next(each for each in result.probes if each.verdict == result.verdict)
    if probe.verdict == "falsified":
        return _if_the_claim_is_at_fault(result, probe)
    if probe.reason == "unevaluable" and _NO_ORDER.search(probe.note):
        return _READ_A_FIELD
    if probe.verdict == "unknown" and probe.reason not in ("unproven", "not-lifted"):
        return _TO_SETTLE.get(probe.reason, "")
    if probe.line == "computation" and result.probes[0].verdict == "proven":
        return _FOR_THE_REALS
    return _for_a_proof(probe)


def _if_the_claim_is_at_fault(result: Result, probe: Probe) -> str:
    """A counterexample needs no step, unless it may be an input that the author did not mean."""
    if misspelt := _misspelt_variable(result.statement, probe):
        return misspelt
    if twice := _passed_twice(result.statement, probe):
        return twice
    if _NEEDS_AN_INT.search(probe.counterexample):
        return _SAY_WHOLE
    if _MISUSE.search(probe.counterexample):
        return _GIVE_A_TYPE
    is_about_raising = re.search(r"\b(raises|is_\w+|missing|always)\b", result.statement)
    is_refusal = _REFUSAL.search(probe.counterexample) and not probe.blame
    return _LEAVE_OUT if is_refusal and not is_about_raising else ""


def _misspelt_variable(text: str, probe: Probe) -> str:
    """A `for` that nothing uses, beside a variable of a like name that has none."""
    try:
        ranged = [each.name for each in parse(text).domains]
    except ClaimError:  # a plugin's result need not be in the claim language
        return ""
    unranged = [name for name in probe.witness or () if name not in ranged]
    calls = probe.counterexample.partition("(")[2]
    for name in filter(str.isidentifier, ranged):
        is_idle = len(re.findall(rf"\b{name}\b", text)) == 1 and f"{name}=" not in calls
        if is_idle and (hint := did_you_mean(name, unranged)):
            return f"`{name}` has a `for`, but nothing uses it{hint}"
    return ""


def _passed_twice(text: str, probe: Probe) -> str:
    """A variable that stands for one parameter, and by its name is passed as another too."""
    shown = re.match(r"\w+\((.*?)\) (returned|raised)", probe.counterexample)
    passed = re.findall(r"(?:^|, )(\w+)=", shown[1]) if shown else []
    for call in re.findall(r"\bf\(([\w, ]+)\)", text):
        given = call.split(", ")
        if twice := [name for name in passed[len(given) :] if name in given]:
            said = f"`{twice[0]}` is also passed as the parameter of that name"
            return f"{said}; if you did not mean that, rename the variable"
    return ""


def _for_a_proof(probe: Probe) -> str:
    return next((step for said, step in _FOR_A_PROOF.items() if re.search(said, probe.note)), "")
