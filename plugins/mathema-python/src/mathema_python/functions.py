"""Bind a function's parameters, and run its body."""

from __future__ import annotations

import ast
import functools
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import FunctionType, MethodType

from mathema.ir import Declined, Unlifted, Value

from . import expressions, names, statements
from .machine import Machine
from .source import Definition, definition_of, layout_of, span_of
from .values import UNBOUND, Closure, Consumer, Keywords, Partial, Scope


def closure_of(function: FunctionType, definition: Definition | None = None) -> Closure:
    """A live function with its source."""
    defaults = tuple(map(names.outer, function.__defaults__ or ()))
    keywords = {name: names.outer(each) for name, each in (function.__kwdefaults__ or {}).items()}
    return Closure(definition or definition_of(function), Scope(function), defaults, keywords)


def unwrapped(
    function: Value, args: Sequence[Value], kwargs: Keywords
) -> tuple[Value, Sequence[Value], Keywords]:
    """What a bound method or a partial call really calls, with all of its arguments."""
    if type(function) is MethodType:
        return unwrapped(function.__func__, [function.__self__, *args], kwargs)
    if type(function) is functools.partial:
        function = Partial(function.func, function.args, function.keywords)
    if type(function) is Partial:
        return unwrapped(function.function, [*function.args, *args], {**function.kwargs, **kwargs})
    return function, args, kwargs


def bind(m: Machine, callee: Closure, args: Sequence[Value], kwargs: Keywords) -> dict[str, Value]:
    """Each parameter's value."""
    spec = callee.definition.args
    positional = [each.arg for each in spec.posonlyargs + spec.args]
    by_name = positional[len(spec.posonlyargs) :] + [each.arg for each in spec.kwonlyargs]
    bound = dict(zip(positional, args, strict=False))
    named = {name: value for name, value in kwargs.items() if name in by_name}
    rest = tuple(args[len(positional) :])
    extra = {name: value for name, value in kwargs.items() if name not in named}
    is_repeated = bool(bound.keys() & named)
    is_left_over = (rest and not spec.vararg) or (extra and not spec.kwarg)
    defaults = dict(zip(reversed(positional), reversed(callee.defaults), strict=False))
    given = defaults | callee.keyword_defaults | bound | named
    if is_repeated or is_left_over or any(name not in given for name in positional + by_name):
        raise Declined("passes the wrong arguments")
    for name in sorted(given.keys() - bound.keys() - named.keys()):
        if m.remembers and type(given[name]).__hash__ is None:  # a default that can change
            raise names.stale(name)
    bound = {name: given[name] for name in positional + by_name}
    if spec.vararg:
        bound[spec.vararg.arg] = rest
    if spec.kwarg:
        bound[spec.kwarg.arg] = m.new(dict, extra)
    return bound


def _is_plumbing(function: FunctionType) -> bool:
    """Whether a function is Python's or mathema's, so that a message should name its caller."""
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    return package in sys.stdlib_module_names or package.partition("_")[0] == "mathema"


def enter(m: Machine, callee: Closure, bound: Keywords, emit: Consumer | None = None) -> Value:
    """Run a function's body on bound parameters."""
    definition, where = callee.definition, m.where
    layout = layout_of(definition)
    if layout.globals.intersection(callee.scope.function.__code__.co_freevars):
        raise Declined("declares a name global that an enclosing function also binds")
    own = {name: m.cell(bound.get(name, UNBOUND)) for name in layout.locals}
    cells = {k: v for k, v in callee.scope.cells.items() if k not in layout.globals} | own
    positional = definition.args.posonlyargs + definition.args.args
    first = positional[0].arg if positional else None
    scope = Scope(
        callee.scope.function, cells, own, first, emit, followed=m.trail.enter(definition)
    )
    run: Callable[..., Value] = statements.run
    if isinstance(definition, ast.Lambda):
        run = expressions.evaluate
    failures = len(m.failures)
    try:
        result = m.catch((scope, ast.Return), lambda: run(m, scope, definition.body))
    finally:
        if where is not None and _is_plumbing(callee.scope.function):
            m.where = where
            m.failures[failures:] = [
                replace(each, span=span_of(where)) if each.error is Unlifted else each
                for each in m.failures[failures:]
            ]
    if not layout.captures:
        for cell in own.values():
            del m.heap[cell]
    m.where = where
    return result
