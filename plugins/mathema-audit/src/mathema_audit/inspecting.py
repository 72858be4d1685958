"""Whether one function lifts, and whether it is pure. This runs in a worker, and never calls it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mathema import ir
from mathema.errors import ClaimError
from mathema.registry import registry
from mathema.semantics.cases import build_case, fixed_points
from mathema.semantics.lifting import LiftingContext
from mathema.semantics.parameters import VARIADIC, Parameter, parameters, region_of
from mathema.semantics.problem import any_call
from mathema.signatures import annotations_of
from mathema.sources.targets import Found

from .guessing import domains
from .inspections import Inspection, Lift, is_fixed, unfinished
from .traits import traits_of

MAX_CASES = 8
_MISUSED = "on a guessed type, it"
_BEST_LAST = ("no", "partly", "yes")


class Reading(LiftingContext):
    """A lifting context for lifters that read. One that would run the function is declined."""

    def run(self, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        raise ir.Declined("only running it would tell")


def inspect_function(found: Found) -> Inspection:
    """Lift a function on the likeliest kinds of input."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            seen = _inspect(found, found.location.load()[0])
        reason, file, line = seen.lift.blocker
        if reason:  # which may quote a value from the environment
            veil = registry().service("veil")(found.location, found.claims)
            seen.lift.blocker = veil.text(reason), file, line
        return seen
    except Exception:  # the worker's boundary: one odd object must not end the audit
        if os.environ.get("MATHEMA_DEBUG"):
            raise
        return unfinished("failed; to report that, run again with MATHEMA_DEBUG=1")


def _inspect(found: Found, function: Any) -> Inspection:
    traits, declared = traits_of(function), parameters(function) or {}
    inputs = [each for each in declared.values() if each.kind not in VARIADIC]
    best = None
    for domain in _distinct(domains(function, declared, found.claims, traits)):
        lift = _lift(function, domain)
        best = max(best or lift, lift, key=lambda each: _BEST_LAST.index(each.liftable))
        # Once a size fits, a smaller one could only lift by skipping the hard part.
        fits = not lift.blocker[0].startswith((_MISUSED, "never returns", "the attribute"))
        if best.liftable == "yes" or (fits and is_fixed(domain)):
            break
    assert best
    pure = False if traits.effect else True if best.liftable == "yes" else None
    returns = annotations_of(function).get("return")
    numeric = traits.computes and any(map(_is_numeric, inputs)) and returns not in (str, "str")
    numeric &= all(traits.uses.get(each.name) != "function" for each in inputs)
    return Inspection(best, numeric, pure, traits.effect, ">>> " in str(function.__doc__))


def _distinct(domains: Iterator[str]) -> Iterator[str]:
    seen = set()
    for each in domains:
        if each not in seen:
            seen.add(each)
            yield each


def _is_numeric(parameter: Parameter) -> bool:
    if parameter.name == "self":
        return False
    region = region_of(parameter.name, parameter.annotation)
    is_option = parameter.annotation is None and isinstance(parameter.default, str | bool)
    return region is not None and region.kind in ("real", "int", "complex") and not is_option


def _lift(function: Any, domain: str) -> Lift:
    try:
        problem = any_call(function, domain)
        if unserved := problem.why_unserved():
            raise ir.Declined(unserved[1])
        points = fixed_points(problem)[:MAX_CASES]
        cases = [build_case(problem, fixed, only_call=True, lifting=Reading) for fixed in points]
    except ClaimError as error:
        return Lift(blocker=(error.cause.partition(";")[0], "", 0))
    except ir.Declined as declined:
        return Lift(blocker=_blocker(declined.reason, declined.span))
    calls = [(case.calls[-1].lifted, case.model.box) for case in cases]
    failures = [f for lifted, box in calls for f in lifted.failures if _may_happen(f, box)]
    if not any(lifted.returns for lifted, _ in calls):
        always = (_blocker(f"never returns: it {f.note}", f.span) for f in failures[-1:])
        return Lift(blocker=next(always, ("never returns", "", 0)))
    blockers = [_blocker(f.note, f.span) for f in failures if f.error is ir.Unlifted]
    blockers += [_blocker(f"{_MISUSED} {f.note}", f.span) for f in _misuses(failures)]
    return Lift("partly", blockers[0], domain) if blockers else Lift("yes", domain=domain)


def _misuses(failures: Sequence[ir.Failure]) -> Iterator[ir.Failure]:
    """A wrong guess ends a branch early, which would hide whatever in it does not lift."""
    for each in failures:
        is_meant = each.span and each.span.text.startswith("raise")
        if each.error in (TypeError, AttributeError) and not is_meant:
            yield each


def _may_happen(failure: ir.Failure, box: ir.Box) -> bool:
    return failure.error is not ir.Unlifted or ir.decide(failure.condition, box) is not False


def _blocker(reason: str, span: ir.Span | None) -> tuple[str, str, int]:
    return (reason, span.file, span.line) if span else (reason, "", 0)
