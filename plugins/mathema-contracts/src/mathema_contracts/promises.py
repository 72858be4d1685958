"""A bare check: prove or break what a function promises, on the inputs that it accepts."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

from mathema import ClaimError, Result
from mathema.claims import Point
from mathema.ir import Failure
from mathema.plugin import Fault, Outcome, Scope
from mathema.sandbox.calling import Interrupted, Raised, call

from . import facts
from .decorators import BROKEN_PROMISE, Contract, accepts, contracts_of
from .domains import clauses
from .statements import definition, late_asserts, may_be_caught

MAX_NAME = 60
MAX_EDGES = 200  # points for a function that no ordinary call goes through
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # deal colours its messages
_STARVED = ("needs-domain", "too-few-runs")


@dataclass(frozen=True)
class Promise:
    """An assert that follows the work, or all the postconditions of a function."""

    name: str
    broke_in: Callable[[Scope, Outcome], bool]
    breaks_at: Callable[[Failure], bool]
    may_be_caught: bool = False  # so that neither a run nor a formula shows that it broke


def specified(subject: Any) -> Iterator[Result]:
    """The built-in results. If too few inputs get past the guards, those give the domain."""
    promises = list(_promises(subject.function))
    domain = clauses(subject.function, subject.parameters)
    if not domain:
        yield from _results(subject, promises)
        return
    results = list(_results(subject, promises))
    if any(p.reason in _STARVED for each in results if not each.description for p in each.probes):
        lead = ", ".join(domain)
        try:
            subject.restrict(lead)
            results = [_under(lead, each) for each in _results(subject, promises)]
        except ClaimError:  # the guards contradict each other, or an annotation
            pass
    yield from results


def _under(lead: str, result: Result) -> Result:
    """A result that says which domain it is about."""
    if result.statement.startswith(("for ", "assuming ", "let ")) and result.description:
        return result
    suggestion = result.suggestion and f"{lead}, {result.suggestion}"
    statement = f"{lead}, by its guards: {result.statement}"
    return replace(result, statement=statement, suggestion=suggestion)


def _results(subject: Any, promises: Sequence[Promise]) -> Iterator[Result]:
    """A shape is about the calls that return, so a promise that can fail would bend it."""
    own = list(_checked(subject, promises)) if promises else []
    yield from own
    verdicts = {each.probes[0].verdict for each in own}
    for result in subject.results():
        is_cut = result.description and "assuming is_defined" in result.statement
        if not is_cut or result.verdict == "falsified" or verdicts <= {"proven"}:
            yield result
        elif "falsified" not in verdicts and result.verdict in ("proven", "holds"):
            runs = replace(result.probes[0], verdict="holds", route="probe", method="", sketch="")
            yield replace(result, probes=(runs,))


def _promises(function: Any) -> Iterator[Promise]:
    written, names = definition(function), set()
    for node in late_asserts(written) if isinstance(written, ast.FunctionDef) and __debug__ else ():
        name = f"assert {ast.unparse(node.test)}"
        name = name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 3]}..."
        while name in names:
            name += "'"
        names.add(name)
        promise = _of_assert(name, inspect.unwrap(function).__code__.co_filename, node)
        yield replace(promise, may_be_caught=written is not None and may_be_caught(node, written))
    contracts = list(contracts_of(function))
    if any(each.promises or each.judges_errors for each in contracts):
        yield _of_contracts(contracts)


def _of_assert(name: str, file: str, node: ast.Assert) -> Promise:
    may_raise = not isinstance(node.msg, ast.Constant | None)  # its message, in its place

    def is_here(span: Any) -> bool:
        return bool(
            span and span.file == file and node.lineno <= span.line <= (node.end_lineno or 0)
        )

    return Promise(
        name,
        lambda scope, outcome: type(outcome.error) is AssertionError and is_here(outcome.place),
        lambda failure: (failure.error is AssertionError or may_raise) and is_here(failure.span),
    )


def _of_contracts(contracts: Sequence[Contract]) -> Promise:
    def broke_in(scope: Scope, outcome: Outcome) -> bool:
        """A wrapper raised, and not for a precondition."""
        if not outcome.deliberate or outcome.place:
            return False
        try:
            return all(call(accepts, (c, scope.arguments(outcome.point)), {}) for c in contracts)
        except (Raised, Interrupted):
            return False

    return Promise(
        "postconditions", broke_in, lambda f: bool(f.span and f.span.text == BROKEN_PROMISE)
    )


def _checked(subject: Any, promises: Sequence[Promise]) -> Iterator[Result]:
    try:
        scope, points, is_whole = _calls(subject)
    except ClaimError as error:
        yield from (subject.unknown(each.name, "needs-domain", error.cause) for each in promises)
        return
    for promise in promises:
        conditions = [
            (formula, condition)
            for formula in scope.formulas
            for failure, condition in facts.first_failures(formula)
            if promise.breaks_at(failure)
        ]
        known = conditions if is_whole and scope.formulas and not promise.may_be_caught else None
        yield scope.never(promise.name, promise.name, _judge(scope, promise), points, known)


def _calls(subject: Any) -> tuple[Scope, Sequence[Point], bool]:
    """How to call the function, on which points, and whether the formulas cover every input."""
    try:
        survey = facts.Survey(subject, facts.find_usage(subject))
        return survey.scope, survey.points, bool(survey.formulas)
    except ClaimError:  # it may be a promise that stops every ordinary call
        scope: Scope = subject.scope([], "f()")
    sizes = {size: 2 for each in scope.domains.values() for size in each.region.shape}
    edges = [list(islice(each.edges(sizes), 6)) for each in scope.domains.values()]  # type: ignore[arg-type]
    points = (dict(zip(scope.domains, each, strict=True)) for each in product(*edges))
    return scope, list(filter(scope.admits, islice(points, MAX_EDGES))), False


def _judge(scope: Scope, promise: Promise) -> Callable[[Outcome], Fault | bool]:
    def judge(outcome: Outcome) -> Fault | bool:
        if not promise.broke_in(scope, outcome):
            return outcome.returned
        place, message = outcome.place, " ".join(str(outcome.error).split("\n")[1:])
        return Fault(
            _COLOUR.sub("", scope.describe(outcome)),
            f"{place}  `{place.text}`" if place else message[:300],
        )

    return judge
