"""Hold an axiom against the installed library. This calls the library, so it runs in a worker."""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any, Literal

from mathema import ir
from mathema.errors import ClaimError
from mathema.plugin import Axiom
from mathema.sandbox.calling import Interrupted, guarding
from mathema.search.agreement import Agreement
from mathema.search.runs import Runner, call_text, outcome_text
from mathema.semantics.cases import as_decimals, build_case, environment
from mathema.semantics.lifting import axioms_for, covers_installed_version
from mathema.semantics.value_reader import Logged
from mathema.settings import Settings
from mathema.verdict.check import Check

from .inspecting import Reading
from .row_calls import Typing, points_of, problem_of, typings_of, usual_indices
from .stated import Fact

RELATIVE, ABSOLUTE = 1e-12, 1e-13  # how far a library may be from a definition's exact value


@dataclass(frozen=True)
class Outcome:
    """A row is `skipped` if it is not in use here, and `unchecked` if no run could test it."""

    status: Literal["agrees", "differs", "unchecked", "skipped"]
    note: str = ""
    runs: int = 0


def check_row(row: Axiom) -> Outcome:
    """Run a row's callable on many inputs, and compare with what the row says."""
    try:
        with warnings.catch_warnings(), guarding(False):
            warnings.simplefilter("ignore")
            return _check(row)
    except ClaimError as error:
        return Outcome("differs", f"the row is not valid: {error.cause}")
    except Interrupted as interruption:
        return Outcome("differs", f"it {interruption.what}")
    except Exception as error:  # a plugin's row, and a library's import
        if os.environ.get("MATHEMA_DEBUG"):
            raise
        return Outcome("differs", f"checking it failed: {type(error).__name__}: {error}")


def _check(row: Axiom) -> Outcome:
    library = row.callable.partition(".")[0]
    try:
        resolve_name(library)
    except ImportError:
        return Outcome("skipped", f"{library} is not installed")
    if not covers_installed_version(row):
        return Outcome("skipped", f"the installed {library} is outside {row.versions}")
    try:
        function = resolve_name(row.callable)
    except (ImportError, AttributeError):
        return Outcome("differs", f"the installed {library} has no such callable")
    if bool(row.fact) == bool(row.definition):
        raise ClaimError("it needs either a `definition` or a `fact`")
    return _check_fact(row, function) if row.fact else _check_definition(row, function)


def _check_fact(row: Axiom, function: Any) -> Outcome:
    problem = Fact(row, function).problem
    check = Check(problem.function, replace(problem.claim, route="probe"), Settings())
    result = check.run(observe_policy=False)
    for probe in result.probes:
        if probe.verdict == "falsified":
            return Outcome("differs", probe.counterexample)
    if result.verdict != "holds" or check.trials.typical is None:
        return Outcome("unchecked", result.probes[0].note)
    first, again = (Runner(problem).run(check.trials.typical.point) for _ in range(2))
    for call, repeated in zip(first.calls, again.calls, strict=False):
        if not isinstance(call.result, int if row.returns == "int" else int | float):
            return Outcome("differs", f"{_text(call)}, which is no {row.returns}")
        if call.result != repeated.result:
            return Outcome("differs", f"{_text(call)}, and then {repeated.result!r}")
    return Outcome("agrees", runs=result.probes[0].n)


def _check_definition(row: Axiom, function: Any) -> Outcome:
    if not any(replace(each, pack=row.pack) == row for each in axioms_for(function)):
        return Outcome("unchecked", "the name stands for something from another package")
    runs, note = 0, "no call with numbers or vectors reaches this row"
    for typings in typings_of(row):
        for typing in typings:
            outcome = _compare(row, function, typing)
            if outcome.status == "differs":
                return outcome
            runs, note = runs + outcome.runs, outcome.note or note
        if runs and not row.form:  # a function of numbers may do anything with a list
            break
    return Outcome("agrees", runs=runs) if runs else Outcome("unchecked", note)


class _ByDefinition(Reading):
    """A float run of a graph may call the library itself, which would compare it with itself."""

    def lift(self, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> ir.Lifted:
        lifted = super().lift(function, args, kwargs)
        return replace(lifted, returns=[(when, _spelt(each)) for when, each in lifted.returns])


def _spelt(value: Any) -> Any:
    if isinstance(value, ir.Node):
        return ir.rewrite(
            value, lambda n: ir.library(n.data, n.args[0]) if n.op == "library" else n
        )
    if isinstance(value, ir.Vector):
        return replace(value, at=lambda i: _spelt(value.at(i)))
    return type(value)(map(_spelt, value)) if type(value) in (tuple, list) else value


def _compare(row: Axiom, function: Any, typing: Typing) -> Outcome:
    try:
        problem = problem_of(row, function, typing)
    except ClaimError:  # these arguments do not fit the signature
        return Outcome("unchecked")
    try:
        if problem.unserved:
            raise ir.Declined("no installed plugin can draw its arguments")
        case = build_case(problem, usual_indices(problem), only_call=True, lifting=_ByDefinition)
    except ir.Declined as declined:
        return Outcome("unchecked", declined.reason)
    if not any(replace(each, pack=row.pack) == row for each in case.axioms):
        return Outcome("unchecked")
    agreement, runner, runs = Agreement(case.calls[-1]), Runner(problem), 0
    for point in points_of(problem, typing):
        for call in runner.run(point).calls[:1]:
            if isinstance(call.error, TypeError | AttributeError):
                continue  # it does not take these types
            env = environment(problem, point)
            agrees = agreement.check(env, call)
            if agrees is False and (
                row.same_floats or not _is_near(case.calls[-1].lifted, env, call)
            ):
                return Outcome("differs", f"{_text(call)}, and the row says otherwise")
            if agrees and not problem.dimensions and _differs_in_type(case.calls[-1].lifted, call):
                return Outcome("differs", f"{_text(call)}, and the row gives another type")
            runs += bool(agrees)
    return Outcome("agrees", runs=runs)


def _is_near(lifted: ir.Lifted, env: ir.Environment, call: Logged) -> bool:
    """Whether a result is the exact value, which a definition run in floats may miss by far."""
    if call.error is not None or len(lifted.returns) != 1:
        return False
    wrong, pairs = (
        [each.condition for each in lifted.failures],
        [(lifted.returns[0][1], call.result)],
    )
    while pairs and all(isinstance(v, ir.Vector) and isinstance(r, list) for v, r in pairs):
        wrong += [ir.apply("ne", vector.length, len(items)) for vector, items in pairs]
        pairs = [(v.at(ir.const(i)), each) for v, items in pairs for i, each in enumerate(items)]
    if not all(isinstance(value, ir.Node) for value, _ in pairs):
        return False
    evaluate = ir.exact_evaluator([ir.disjunction(wrong), *(value for value, _ in pairs)])
    results = [result for _, result in pairs]
    return any(
        fails is False and all(map(_is_close, exact, results))
        for fails, *exact in map(evaluate, (env, as_decimals(env)))
    )


def _is_close(exact: Any, result: Any) -> bool:
    known = exact is not ir.UNDEFINED and isinstance(result, int | float)
    return known and math.isclose(
        ir.nearest_float(exact), result, rel_tol=RELATIVE, abs_tol=ABSOLUTE
    )


def _differs_in_type(lifted: ir.Lifted, call: Logged) -> bool:
    described = {each.type for _, each in lifted.returns if isinstance(each, ir.Node)}
    kinds: dict[type, str] = {float: "real", int: "int", bool: "bool"}
    return bool(described) and kinds.get(type(call.result), min(described)) not in described


def _text(call: Logged) -> str:
    return f"{call_text(call)} {outcome_text(call)}"
