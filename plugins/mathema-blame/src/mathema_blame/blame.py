"""Explain a float64 run that broke a claim which the reals do not: where, how, and whose fault."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from mathema.ir import UNDEFINED, Declined, Environment, Node, Span, Unlifted, nearest_float
from mathema.ir.exact import precision
from mathema.plain_data import is_finite, leaves
from mathema.plugin import Formula
from mathema.results import Blame, Probe
from mathema.search.runs import Run, call_text
from mathema.semantics.cases import Case
from mathema.semantics.value_reader import Logged

from .advice import advice, figure
from .losses import ACCURATE, Culprit, find_culprit
from .rewrites import suggest
from .samples import Domain
from .shadow import (
    BITS,
    UNIT,
    LiftedCall,
    Shadow,
    distance,
    is_lost,
    is_opaque,
    numbers,
    ratio,
    written,
)

MAX_CALLS = 4
ILL_CONDITIONED = 1e3
_STABLE = 16  # code is blameless if it errs by no more than so many roundings of its inputs would


@dataclass
class _Finding:
    """The worst part of one call's result."""

    shadow: Shadow
    value: Node | None  # the result, if the exact run gives a number
    target: Node  # that, or a test which sent the float run elsewhere
    span: Span | None = None  # of the raise that the float run reached
    is_jump: bool = False  # the result jumps between an argument as written and its float

    def __post_init__(self) -> None:
        shadow, value = self.shadow, self.value
        self.error = shadow.error(self.target) if value is self.target else math.inf
        self.culprit = find_culprit(shadow, self.target)
        self.condition, self.is_stable = 0.0, False
        if value is not None:
            moved = shadow.sensitivity(value, self.culprit.kind in ("branch", "floor"))
            self.condition = ratio(moved, shadow.exact[value]) / float(UNIT)
            missed = distance(shadow.floats[value], shadow.exact[value])
            self.is_stable = value is self.target and bool(missed <= _STABLE * moved)

    @property
    def gravity(self) -> tuple[float, float, float]:
        """What orders findings: an error that matters, then the condition number."""
        return self.error * (self.error > ACCURATE), self.condition, self.error


def blamed(probe: Probe, run: Run, case: Case | None) -> Probe:
    """A falsified computation line with its blame, or as it was if none can be found."""

    def explained() -> Probe:
        blame, words = _explain(run, case)
        return replace(probe, blame=blame, note="\n".join(filter(None, [*words, probe.note])))

    return _unless_it_fails(explained, probe)


def mended(probe: Probe, formula: Formula, value: Node, witness: Environment) -> Probe:
    """A finding that `value` is unstable at `witness`, with its blame and a rewrite."""

    def explained() -> Probe:
        if any(variable.type == "seq" for variable in value.free):
            raise Declined("the steps of a loop over a vector are not followed")
        finding = _Finding(Shadow(formula.lifted, witness), value, value)
        domain = Domain.where_well_conditioned(formula.model, value, witness)
        blame, words = _describe(finding, domain, is_general=True)
        return replace(probe, blame=blame, note="; ".join(filter(None, [probe.note, *words[1:]])))

    return _unless_it_fails(explained, probe)


def _unless_it_fails(explained: Callable[[], Probe], probe: Probe) -> Probe:
    try:
        with precision(BITS):
            return explained()
    except Declined:
        return probe
    except Exception:  # an explanation is never worth a verdict
        if os.environ.get("MATHEMA_DEBUG"):
            raise
        return probe


def _explain(run: Run, case: Case | None) -> tuple[Blame, list[str]]:
    failed = [call for call in run.calls[-1:] if run.truth is None and run.error is None]
    calls = failed or list({call_text(call): call for call in run.calls}.values())
    findings = [(*(_jump(call) or _examine(call)), call) for call in calls[:MAX_CALLS]]
    if not findings:
        raise Declined("the claim called nothing")
    worst, lift, call = max(findings, key=lambda each: each[0].gravity)
    if worst.error <= ACCURATE and calls[MAX_CALLS:]:
        raise Declined("the loss may be in a call that was not examined")
    if not worst.error and worst.condition < ILL_CONDITIONED:
        words = "the function's result is exact here; it is the claim's own arithmetic that rounds"
        return Blame("rounding", "claim", worst.condition, 0.0), [words]
    fault, reason = _fault(worst)
    if worst.error <= ACCURATE and fault == "input":
        words = f"{call_text(call)} is accurate, but {reason}"
        return Blame("amplification", fault, worst.condition, worst.error), [words]
    return _describe(worst, Domain.of_call(case, call, lift), lift.is_general)


def _describe(worst: _Finding, domain: Domain | None, is_general: bool) -> tuple[Blame, list[str]]:
    """The blame, and lines of words: the cause, then any advice."""
    fault, reason = _fault(worst)
    culprit = worst.culprit
    span = _place(worst, culprit)
    blame = Blame(culprit.kind, fault, worst.condition, worst.error)
    subject = "the code"
    if span:
        subject = f"{span}  `{span.text}`"
        blame = replace(blame, **vars(span))
    if is_opaque(culprit.path[-1]):
        subject += " runs a loop that"
    elif culprit.path[-1].op == "const":
        subject += " holds a literal that"
    kind = "" if culprit.kind in culprit.does else f" ({culprit.kind})"
    words = f"{subject} {culprit.does}{kind}; {reason}"
    better = None
    # Even where the input is at fault, another form may be accurate for the floats as given.
    if worst.error > ACCURATE and worst.value is not None and not worst.is_jump:
        better = suggest(worst.shadow, culprit, worst.value, domain, is_general)
    if better is None:
        return blame, [words]
    blame = replace(blame, suggestion=better.text, replaces=better.span.text)
    return blame, [words, *advice(better, span, worst.error)]


def _jump(call: Logged) -> tuple[_Finding, LiftedCall] | None:
    """A step or a test that goes the wrong way for the number that the caller wrote.

    `int(price * 100)` is exact for the float nearest to 0.29, but the caller meant 0.29.
    """
    if all(written(each) == each for each in leaves(call.values) if isinstance(each, float)):
        return None
    try:
        finding, lift = _examine(call, as_written=True)
    except Declined:
        return None
    finding.is_jump = finding.error > ACCURATE and finding.culprit.kind in ("branch", "floor")
    return (finding, lift) if finding.is_jump else None


def _examine(call: Logged, as_written: bool = False) -> tuple[_Finding, LiftedCall]:
    """Prefer the graph that holds for any ints, unless it hides the steps of a loop."""

    def unrolled() -> tuple[_Finding, LiftedCall]:
        lift = LiftedCall(call, unrolled=True)
        return _finding(call, Shadow(lift.lifted, lift.inputs, as_written)), lift

    try:
        lift = LiftedCall(call)
        general = Shadow(lift.lifted, lift.inputs, as_written)
    except Declined:
        return unrolled()
    if any(map(is_opaque, general.order)) or not general.lifted.returns:
        try:
            return unrolled()
        except Declined:
            pass
    return _finding(call, general), lift


def _finding(call: Logged, shadow: Shadow) -> _Finding:
    lifted, floats, exact = shadow.lifted, shadow.floats, shadow.exact
    if any(exact[failure.condition] is True for failure in lifted.failures):
        raise Declined("the call fails over the reals too")
    taken = next((pair for pair in lifted.returns if exact[pair[0]] is True), None)
    parts = [n for n in numbers(taken[1]) if exact[n] is not UNDEFINED] if taken else []
    value = max(parts, key=shadow.error, default=None)
    raised = next((f for f in lifted.failures if floats[f.condition] is True), None)
    if raised and raised.error is Unlifted:
        raise Declined(raised.note)
    if raised and not any(
        span == raised.span and value is not None and is_lost(floats.get(node, 0))
        for node, span in lifted.spans.items()
    ):
        return _Finding(shadow, value, raised.condition, raised.span)
    for when, _ in lifted.returns:
        if shadow.error(when):
            return _Finding(shadow, value, when)
        if exact[when] is True:
            break
    if value is None or not _agrees(call, floats[value]):
        raise Declined("the graph does not do what the call did")
    return _Finding(shadow, value, value)


def _agrees(call: Logged, computed: Any) -> bool:
    if call.error is not None or not is_finite(call.result, allow_complex=False):
        return is_lost(computed) or isinstance(call.result, complex)
    returned = [call.result, getattr(call.result, "__dict__", None)]
    return not is_lost(computed) and any(
        each == computed or (isinstance(each, float) and math.isclose(each, computed))
        for each in leaves(returned)
        if isinstance(each, int | float)
    )


def _place(finding: _Finding, culprit: Culprit) -> Span | None:
    spans = finding.shadow.lifted.spans
    return next((spans[node] for node in reversed(culprit.path) if node in spans), finding.span)


def _fault(finding: _Finding) -> tuple[Literal["code", "input", "claim"], str]:
    if finding.is_jump:
        return "code", (
            "the code lets a rounding decide an exact step, so it is at fault, not the input"
        )
    condition = finding.condition
    kappa = f"κ ≈ {figure(condition * (condition >= 0.01))}" if condition < math.inf else "κ = ∞"
    exact = 0 if finding.value is None else finding.shadow.exact[finding.value]
    nearest = nearest_float(exact)
    if math.isinf(nearest):
        return "input", f"the exact result is too large for float64 ({kappa}); narrow the domain"
    if finding.error > ACCURATE and finding.value is finding.target:
        computed = finding.shadow.floats[finding.target]
        if computed is not UNDEFINED and computed == nearest:
            why = f"the exact result is too small for float64 ({kappa})"
            return "input", f"{why}; narrow the domain"
    if finding.condition >= ILL_CONDITIONED and (finding.is_stable or finding.error <= ACCURATE):
        return "input", (
            f"the problem is ill conditioned ({kappa}): rounding the inputs alone can cost as "
            "much, so the input is at fault, not the code"
        )
    if finding.error <= ACCURATE:
        return "claim", (
            f"the result's relative error is only {figure(finding.error)} ({kappa}), but the "
            "claim leaves no room for that much"
        )
    if finding.condition < ILL_CONDITIONED:
        cause = f"the problem is well conditioned ({kappa})"
    else:
        cause = f"the problem is ill conditioned ({kappa}), but not enough to explain this"
    return "code", f"{cause}, so the code is at fault, not the input"
