"""The entry point: run a call symbolically and hand back what it can return and raise."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mathema.ir import TRUE, Declined, Failure, Instance, Lifted, Node, Unlifted, Value
from mathema.plugin import Lifting

from . import calls, coroutines, expressions, in_place, operators, passing_on, powers, temporaries
from .budgets import PYTHON_FRAMES
from .machine import Machine, TooLarge
from .results import Outcomes, outcomes
from .sorts import Family, sort_of
from .source import span_of
from .values import Scope, Truth, alternatives, lower

YIELDS = "The iterator that is returned is read as the list that it yields."


class Interpreter(Machine):
    """The machine with Python's rules."""

    def call(self, function: Value, /, *args: Value, **kwargs: Value) -> Value:
        return calls.call(self, function, args, kwargs)

    def awaited(self, function: Value, /, *args: Value, **kwargs: Value) -> Value:
        return coroutines.awaited(self, function, args, kwargs)

    def binary(self, op: str, a: Value, b: Value) -> Value:
        return operators.binary(self, op, a, b)

    def truth(self, value: Value) -> Truth:
        return operators.truth(self, value)

    def evaluate(self, scope: Scope, node: ast.expr) -> Value:
        return expressions.evaluate(self, scope, node)


def lift(
    function: Callable[..., Any],
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
    context: Lifting,
) -> Lifted:
    """All that `function(*args, **kwargs)` can do, as graphs."""
    m, objects = Interpreter(context), temporaries.among(context, [*args, *kwargs.values()])
    try:
        lifted = _lift(m, function, args, kwargs, [])
    except Declined:
        if not (objects and m.sets_outside):
            raise
    else:
        if not (objects and m.sets_outside):
            return lifted
    lifted = _lift(Interpreter(context), function, args, kwargs, objects)
    lifted.changes_arguments = True
    return lifted


def _lift(
    m: Machine,
    function: Callable[..., Any],
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
    objects: Sequence[Instance],
) -> Lifted:
    """The `objects` are put in the heap, where their private fields may be set."""
    passing_on.check_arguments(m, [*args, *kwargs.values()])
    made: dict[int, Value] = {}

    def taken(value: Value) -> Value:
        is_owned = any(value is each for each in objects)
        return in_place.owned(m, value, made) if is_owned else _imported(value)

    result_shares = False
    is_coroutine = coroutines.is_coroutine_function(function)

    def run() -> Value:
        nonlocal result_shares
        if type(function) is in_place.InPlace:
            shapes, result_shares = in_place.run(m, function.function, args, dict(kwargs))
            return shapes
        call = coroutines.awaited if is_coroutine else calls.call
        given = [taken(each) for each in args], {name: taken(v) for name, v in kwargs.items()}
        before = dict(m.heap)
        result = call(m, function, *given)
        if any(sort_of(each) is Family.ITERATOR for _, each in alternatives(result)):
            result = m.split(result, lambda one: _drawn(m, one))
        earlier = len(m.failures)
        shapes = outcomes(m, result)
        m.failures[earlier:] = [replace(each, spoils_result=True) for each in m.failures[earlier:]]
        if objects:
            temporaries.spend(m, objects, made, before)
        in_place.note_result(m, result)
        temporaries.note_result(m, result, [each for _, each in shapes])
        return shapes

    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, PYTHON_FRAMES))
    try:
        ends = m.attempt(run)
    except TooLarge as error:
        raise Declined(str(error), span_of(m.where)) from None
    except RecursionError:
        raise Declined("is nested too deeply to follow", span_of(m.where)) from None
    finally:
        sys.setrecursionlimit(limit)
        if spend := getattr(m.context, "spend", None):
            spend(m.steps)
    if is_coroutine:
        coroutines.check_failures(m)
    lifted = _finished(m, ends[0].value if ends else [])
    return (
        in_place.changes(m, lifted, result_shares) if type(function) is in_place.InPlace else lifted
    )


def _drawn(m: Machine, result: Value) -> Value:
    if sort_of(result) is not Family.ITERATOR:
        return result
    m.trust(YIELDS)
    return m.call(list, result)


def _finished(m: Machine, shapes: Outcomes) -> Lifted:
    if shapes:
        *others, (_, last) = shapes
        values = [value for _, value in shapes]
        passing_on.note_result(m, values)
        failures = powers.settled(m, values)
        return _lifted(m, [*others, (TRUE, last)], failures)
    # What stops every path says more than an earlier branch, which may never be taken.
    for failure in sorted(m.failures, key=lambda each: each.condition is not TRUE):
        if failure.error is Unlifted:
            raise Declined(failure.note, failure.span)
    return _lifted(m, [], m.failures)


def _lifted(m: Machine, returns: list[tuple[Node, Value]], failures: list[Failure]) -> Lifted:
    forks, lines = m.trail.forks(), m.trail.lines()
    return Lifted(returns, failures, m.spans, m.run, m.trusted, forks, lines, m.stands_in)


def _imported(value: Value) -> Value:
    if type(value) is Instance:
        return Instance(value.cls, {name: _imported(each) for name, each in value.fields.items()})
    return tuple(map(_imported, value)) if type(value) is tuple else lower(value)
