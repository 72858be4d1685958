"""Explain a float64 run that broke a claim which the reals do not: where, how, and whose fault."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from mathema.ir import UNDEFINED, Declined, Node, Span, Unlifted, nearest_float
from mathema.ir.exact import precision
from mathema.plain_data import is_finite, leaves
from mathema.results import Blame, Probe
from mathema.search.runs import Run, call_text
from mathema.semantics.cases import Case
from mathema.semantics.value_reader import Logged

from .losses import ACCURATE, Culprit, find_culprit, short
from .rewrites import Suggestion, suggest
from .shadow import BITS, UNIT, Shadow, distance, is_lost, is_opaque, numbers, ratio, written

MAX_CALLS = 4
ILL_CONDITIONED = 1e3
_STABLE = 16  # code is blameless if it errs by no more than so many roundings of its inputs would


@dataclass
class _Finding:
    """The worst part of one call's result."""

    call: Logged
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


def blamed(probe: Probe, run: Run, case: Case | None) -> Probe:
    """A falsified computation line with its blame, or as it was if none can be found."""
    try:
        with precision(BITS):
            blame, words = _explain(run, case)
    except Declined:
        return probe
    except Exception:  # an explanation is never worth a verdict
        if os.environ.get("MATHEMA_DEBUG"):
            raise
        return probe
    return replace(probe, blame=blame, note="\n".join(filter(None, [*words, probe.note])))


def _explain(run: Run, case: Case | None) -> tuple[Blame, list[str]]:
    failed = [call for call in run.calls[-1:] if run.truth is None and run.error is None]
    calls = failed or list({call_text(call): call for call in run.calls}.values())
    findings = [_jump(call) or _examine(call) for call in calls[:MAX_CALLS]]
    if not findings:
        raise Declined("the claim called nothing")
    worst = max(findings, key=lambda f: (f.error * (f.error > ACCURATE), f.condition, f.error))
    if worst.error <= ACCURATE and calls[MAX_CALLS:]:
        raise Declined("the loss may be in a call that was not examined")
    if not worst.error and worst.condition < ILL_CONDITIONED:
        words = "the function's result is exact here; it is the claim's own arithmetic that rounds"
        return Blame("rounding", "claim", worst.condition, 0.0), [words]
    fault, reason = _fault(worst)
    if worst.error <= ACCURATE and fault == "input":
        words = f"{call_text(worst.call)} is accurate, but {reason}"
        return Blame("amplification", fault, worst.condition, worst.error), [words]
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
    if fault == "code" and worst.value is not None and not worst.is_jump:
        better = suggest(worst.shadow, culprit.path, worst.value, worst.call, case)
    if better is None:
        return blame, [words]
    blame = replace(blame, suggestion=better.text, replaces=better.span.text)
    return blame, [words, _advice(better, span, worst.error)]


def _jump(call: Logged) -> _Finding | None:
    """A step or a test that goes the wrong way for the number that the caller wrote.

    `int(price * 100)` is exact for the float nearest to 0.29, but the caller meant 0.29.
    """
    if all(written(each) == each for each in leaves(call.values) if isinstance(each, float)):
        return None
    try:
        finding = _examine(call, as_written=True)
    except Declined:
        return None
    finding.is_jump = finding.error > ACCURATE and finding.culprit.kind in ("branch", "floor")
    return finding if finding.is_jump else None


def _examine(call: Logged, as_written: bool = False) -> _Finding:
    """Prefer the graph that holds for any ints, unless it hides the steps of a loop."""
    unrolled = partial(Shadow, call, unrolled=True, as_written=as_written)
    try:
        general = Shadow(call, as_written=as_written)
    except Declined:
        return _finding(call, unrolled())
    if any(map(is_opaque, general.order)) or not general.lifted.returns:
        try:
            return _finding(call, unrolled())
        except Declined:
            pass
    return _finding(call, general)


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
        return _Finding(call, shadow, value, raised.condition, raised.span)
    for when, _ in lifted.returns:
        if shadow.error(when):
            return _Finding(call, shadow, value, when)
        if exact[when] is True:
            break
    if value is None or not _agrees(call, floats[value]):
        raise Declined("the graph does not do what the call did")
    return _Finding(call, shadow, value, value)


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
    kappa = f"κ ≈ {_figure(condition * (condition >= 0.01))}" if condition < math.inf else "κ = ∞"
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
            f"the result's relative error is only {_figure(finding.error)} ({kappa}), but the "
            "claim leaves no room for that much"
        )
    if finding.condition < ILL_CONDITIONED:
        cause = f"the problem is well conditioned ({kappa})"
    else:
        cause = f"the problem is ill conditioned ({kappa}), but not enough to explain this"
    return "code", f"{cause}, so the code is at fault, not the input"


def _advice(better: Suggestion, blamed_span: Span | None, before: float) -> str:
    where = "" if better.span == blamed_span else f" for `{better.span.text}`"
    if blamed_span and better.span.line != blamed_span.line:
        where += f" on line {better.span.line}"
    proviso = f" where `{better.proviso}`" if better.proviso else ""
    was = f", not {_figure(before)}" if before < math.inf else ""
    gain = f"the relative error here is then {_figure(better.error)}{was}"
    if not better.error:
        gain = "the result here is then the nearest float"
    return f"try `{better.text}`{where}: it is equal over the reals{proviso}, and {gain}"


def _figure(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}" if 0.01 <= value < 1000 or not value else short(value, 1)
