"""`is_deterministic` and `is_state_safe`: whether a call depends on, or changes, anything else."""

from __future__ import annotations

import inspect
import io
import os
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

from mathema import Probe, Result
from mathema.ir import NotReal, Unlifted
from mathema.plugin import Fault, Outcome
from mathema.registry import registry

from . import hints
from .definedness import first_failures, is_meant
from .survey import Survey, is_evidence

MAX_FUNCTIONS, MAX_ITEMS, MAX_DEPTH = 12, 2000, 4
MAX_POINTS = 80  # with no claim stated
_BLOCKS = (*range(1, 129), 256, 1024, 4096)  # numpy keeps a pool for each small length
_ATOMS = (int, float, complex, str, bytes, type(None))
_OPAQUE = (ModuleType, FunctionType, io.IOBase)
Snapshot = dict[str, Any]


def frozen(value: Any) -> Any:
    """A value's contents, in a form that compares with `==`. It runs no code of the value's."""
    left = MAX_ITEMS

    def freeze(each: Any, depth: int) -> Any:
        nonlocal left
        left -= 1
        kind = type(each)
        if issubclass(kind, _ATOMS):
            return each if kind in (int, str, bytes, type(None)) or each == each else "nan"
        if left < 0 or depth > MAX_DEPTH or issubclass(kind, _OPAQUE):
            return kind
        if issubclass(kind, list | tuple | deque | set | frozenset | dict | bytearray):
            items = each.items() if issubclass(kind, dict) else each
            return len(each), [freeze(item, depth + 1) for item in islice(items, left)]
        library = kind.__module__.partition(".")[0]
        if library in ("numpy", "pandas", "polars", "array"):
            return repr(each)
        if library in ("logging", "re", "typing", "enum", "threading"):  # these cache or count
            return kind
        if library in ("decimal", "fractions", "datetime", "uuid", "itertools"):
            return repr(each).partition(" at 0x")[0]
        fields = getattr(each, "__dict__", None) or {
            slot: getattr(each, slot, None) for slot in getattr(kind, "__slots__", ())
        }
        return kind, [(n, freeze(v, depth + 1)) for n, v in fields.items() if n[:2] != "__"]

    return freeze(value, 0)


def snapshot(function: Any) -> Snapshot:
    """The state that a function, and those of its package that it names, can reach."""
    state: Snapshot = {"the working directory": os.getcwd()}
    state["the environment variables"] = hash(frozenset(os.environ.items()))
    pending = [inspect.unwrap(getattr(function, "func", function))]
    package = str(getattr(pending[0], "__module__", "")).partition(".")[0]
    for each in islice(pending, MAX_FUNCTIONS):
        for what, value in _reachable(getattr(each, "__func__", each)):
            if not isinstance(value, FunctionType):
                state[what] = state[what] if what in state else frozen(value)
            elif str(value.__module__).partition(".")[0] == package and value not in pending:
                pending.append(value)
    return state


def _reachable(function: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(function, FunctionType):
        return
    for name in (name for code in hints.code_objects(function) for name in code.co_names):
        if name in function.__globals__:
            yield f"the global `{name}`", function.__globals__[name]
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield f"the enclosing variable `{name}`", cell.cell_contents
        except ValueError:  # not yet assigned
            continue
    defaults = function.__defaults__, function.__kwdefaults__
    yield f"a default argument of `{function.__name__}`", defaults
    yield f"an attribute of `{function.__name__}`", function.__dict__


def is_state_safe(survey: Survey, untouched: Snapshot) -> Result:
    """A call leaves its arguments, its globals and the outside world as they were."""
    scope, function = survey.scope, survey.subject.function
    last = untouched

    def judge(first: Outcome) -> Fault | bool:
        nonlocal last
        with redirect_stdout(printed := io.StringIO()), redirect_stderr(printed):
            outcome = first if first.effects else scope.run(first.point, again=True)
        before, last = last, snapshot(function)
        # Filling in a global that was None is lazy initialisation, which no caller can see.
        changed = [
            what for what, was in before.items() if was is not None and last.get(what) != was
        ]
        changes = [
            *(f"tried to {effect}" for effect in outcome.effects[:1]),
            *_changed_arguments(survey, outcome),
            *(f"changed {what}" for what in changed),
            *[f"printed {printed.getvalue()[:40]!r}"] * bool(printed.getvalue()),
        ]
        if changes:
            call = scope.describe(outcome).removesuffix(" had to be stopped")
            return Fault(f"{call}{', and' * (not outcome.stopped)} {' and '.join(changes[:3])}")
        return is_evidence(outcome)

    result = survey.never("is_state_safe", judge, _some_points(survey))
    # A function that returns nothing is there for what it changes.
    is_procedure = all(each.returned and each.result is None for each in survey.usage.anchors)
    is_plain = is_procedure and result.verdict == "falsified" and not survey.subject.asked
    return replace(result, description=True) if is_plain else result


def _changed_arguments(survey: Survey, outcome: Outcome) -> Iterator[str]:
    mutable: Mapping[str, Any] = {
        name: value
        for name, value in outcome.arguments.items()
        # Changing its own object is what a method is for.
        if not isinstance(value, _ATOMS) and (name != "self" or survey.subject.asked)
    }
    untouched = survey.scope.arguments(outcome.point) if mutable else {}
    for name, value in mutable.items():
        if frozen(value) != frozen(untouched[name]):
            yield f"changed its argument `{name}`"


def _some_points(survey: Survey) -> list[Any]:
    points = survey.points
    step = 1 if survey.subject.asked else 1 + len(points) // MAX_POINTS
    return [*points[:36], *points[36::step]]


def is_deterministic(survey: Survey) -> Iterator[Result]:
    """The same arguments give the same result, at once and after other calls."""
    scope = survey.scope

    def gist(outcome: Outcome) -> Any:
        return type(outcome.error), frozen(outcome.result)

    def judge(first: Outcome) -> Fault | bool:
        if not is_evidence(first):
            return False
        _scribble(survey.subject.random.random())
        second = scope.run(first.point, again=True)
        if second.stopped or gist(first) == gist(second):
            return not second.stopped
        return Fault(f"{scope.describe(first)}, and then {scope.describe(second)}")

    # Code that was lifted whole is a formula of its arguments. A trace sees only what some runs
    # did, and past a nan, an infinity or a complex number the code goes on without being lifted.
    is_read = bool(survey.formulas) and not any(each.lifted.assumes for each in survey.formulas)
    doubts = [
        (formula, condition)
        for formula in survey.formulas
        for failure, condition in first_failures(formula)
        if failure.error is NotReal and not is_meant(failure)
    ]
    conditions: Any = [] if is_read else None
    result = survey.never("is_deterministic", judge, _some_points(survey), conditions, doubts)
    line = result.probes[0]
    if line.verdict == "proven" and len(result.probes) == 1 and _may_leave_its_formula(survey):
        in_floats = Probe(f"{line.name}[float]", "holds", "computation", n=line.n)
        result = replace(result, probes=(line, in_floats))
    yield result


def _may_leave_its_formula(survey: Survey) -> bool:
    """Whether rounding or overflow could lead into code that the formula does not describe.

    The lifter never sees a branch that is dead over the reals, such as one for an infinity. So
    that branch is taken to be harmless only if the function reaches no clock, file or the like.
    """
    failures = (each for formula in survey.formulas for each in formula.lifted.failures)
    if any(each.error is Unlifted for each in failures):
        return True
    return not registry().service("value_fingerprint", lambda _: "")(survey.subject.function)


def _scribble(value: float) -> None:
    """Write over the memory that numpy will hand out next, so that reading it unset shows."""
    numpy = sys.modules.get("numpy")
    if numpy is not None:
        for length in _BLOCKS:
            numpy.full(length, value)
