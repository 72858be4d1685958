"""Call things: by a model here, by an axiom, or by following the source."""

from __future__ import annotations

import ast
import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from types import BuiltinMethodType, FunctionType, MethodType, MethodWrapperType, ModuleType
from typing import Any

from mathema.ir import Declined, Value, node
from mathema.libraries import Foreign

from . import expressions, libraries, names, objects, recursion, statements
from .axioms import by_axiom
from .machine import Machine
from .models import MODELS, is_pure
from .source import definition_of, layout_of
from .values import (
    UNBOUND,
    Choice,
    Closure,
    Consumer,
    Partial,
    Ref,
    Scope,
    Unknown,
    alternatives,
    is_data,
    is_float,
    is_number,
    is_plain,
    kind_of,
)

Keywords = Mapping[str, Value]
_CACHED: Any = type(functools.lru_cache(len))


def call(m: Machine, function: Value, args: Sequence[Value], kwargs: Keywords) -> Value:
    """The result of any call."""
    kind = type(function)
    if kind is Choice:
        return m.split(function, lambda one: call(m, one, args, kwargs))
    if kind is Closure:
        return follow(m, function, args, kwargs)
    if kind is Partial:
        return call(m, function.function, [*function.args, *args], {**function.kwargs, **kwargs})
    if kind is functools.partial:
        return call(m, Partial(function.func, function.args, function.keywords), args, kwargs)
    if kind is MethodType:
        return call(m, function.__func__, [function.__self__, *args], kwargs)
    if kind in (BuiltinMethodType, MethodWrapperType) and not isinstance(
        function.__self__, ModuleType | type | None
    ):
        return call(m, objects.attribute(m, function.__self__, function.__name__), args, kwargs)
    if kind is Unknown:
        raise Declined(function.reason)
    if kind_of(function) is not kind:
        return call(m, objects.attribute(m, function, "__call__"), args, kwargs)
    return _call_live(m, function, args, kwargs)


def _call_live(m: Machine, function: Any, args: Sequence[Value], kwargs: Keywords) -> Value:
    owner = getattr(function, "__objclass__", None) if id(function) in MODELS else None
    if owner and args and not all(issubclass(kind_of(v), owner) for _, v in alternatives(args[0])):
        raise Declined(f"a method of `{owner.__name__}` is called on something else")
    if is_pure(function) and is_plain([*args, *kwargs.values()]):
        return run_pure(m, function, args, kwargs)
    if id(function) in MODELS:
        if MODELS[id(function)].splits and any(type(each) is Choice for each in args):
            return m.split_all(args, lambda each: _call_live(m, function, each, kwargs))
        result = MODELS[id(function)].call(m, args, kwargs)
        if result is not NotImplemented:
            return result
        if type(function) is FunctionType:
            m.trail.leave_out(function.__code__)
    elif model := m.context.model_of(function):
        return libraries.run(m, model, args, kwargs)
    if objects.is_generated(function) and function.__name__.startswith("__"):
        return objects.run_generated(m, function, args, kwargs)
    if type(function) is FunctionType and m.memo.get(function) is NotImplemented:
        return follow(m, _closure_of(function), args, kwargs)
    count = len(args)
    return m.split_all(
        [*args, *kwargs.values()],
        lambda all_: _unmodelled(
            m, function, all_[:count], dict(zip(kwargs, all_[count:], strict=True))
        ),
    )


def _unmodelled(m: Machine, function: Any, args: Sequence[Value], kwargs: Keywords) -> Value:
    if type(function) is BuiltinMethodType or function in (float, int):
        numbers = [libraries.number(m, each) for each in args]
        if any(isinstance(a, Foreign) and a is not b for a, b in zip(args, numbers, strict=True)):
            return m.split_all(numbers, lambda each: call(m, function, each, kwargs))
    restore = m.checkpoint() if type(function) is FunctionType else None
    try:
        result = by_axiom(m, function, args, kwargs)
    except Declined:
        if restore is None:
            raise
        restore()
        m.trail.leave_out(function.__code__)
        return follow(m, _closure_of(function), args, kwargs)
    if result is not NotImplemented:
        return result
    if type(function) is FunctionType:
        m.memo[function] = NotImplemented
        return follow(m, _closure_of(function), args, kwargs)
    if type(function) is _CACHED:  # the cache is C code, which only calls what it wraps
        return cached(m, function.__wrapped__, args, kwargs)
    if isinstance(function, type):
        return objects.construct(m, function, args, kwargs)
    if isinstance(objects.lookup(type(function), "__call__"), FunctionType):
        return objects.special(m, function, "__call__", *args, **kwargs)
    raise Declined(f"no axiom describes `{name_of(function)}`")


def cached(m: Machine, function: Value, args: Sequence[Value], kwargs: Keywords) -> Value:
    """A call through a cache, which shows only if it has effects or gives something mutable."""
    given = (*args, *kwargs.values())
    objects.check_hashable(given)
    if any(type(each) is Ref for each in given) or _sees_changes(m, function):
        raise Declined("a cached function depends on something that can change")
    _keep_kinds(m, (function, len(args), *kwargs), given)
    before = dict(m.heap)
    result = call(m, function, args, kwargs)
    if any(m.heap[key] is not old for key, old in before.items()) or not is_data(result):
        raise Declined("a cached function has effects or returns something that can change")
    return result


def _keep_kinds(m: Machine, key: tuple[Any, ...], given: Value) -> None:
    """1, 1.0 and True are one key to a cache, so each argument must keep to one class."""
    for _, each in alternatives(given):
        if isinstance(each, tuple):
            for at, part in enumerate(each):
                _keep_kinds(m, (*key, at), part)
        elif is_number(each):
            is_sure = kind_of(each) is not float or is_float(node(each))
            kind = kind_of(each) if is_sure else object()
            if m.memo.setdefault((cached, *key), kind) is not kind:
                raise Declined("a cache may take an int for the float that equals it")


def _sees_changes(m: Machine, function: Value) -> bool:
    """Whether a variable that a nested function reads has changed since its first call."""
    if type(function) is not Closure:
        return False
    read = {each.id for each in ast.walk(function.definition) if type(each) is ast.Name}
    values = [m.heap[cell] for name, cell in function.scope.cells.items() if name in read]
    values += [m.heap[each] for each in values if type(each) is Ref]
    first = m.memo.setdefault(function, values)
    return len(first) != len(values) or any(map(operator.is_not, first, values))


def name_of(function: Any) -> str:
    """A callable's name, for a message."""
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", None)
    module = getattr(function, "__module__", None)
    name = name if isinstance(name, str) else type(function).__name__
    return name if module in (None, "builtins") else f"{module}.{name}"


def run_pure(m: Machine, function: Any, args: Sequence[Value], kwargs: Keywords) -> Value:
    """Really run a built-in that has no effects, on concrete values that hold no floats."""
    try:
        result = function(*args, **kwargs)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        m.fail(type(error))
    return m.new(list, tuple(result)) if type(result) is list else result


def _closure_of(function: FunctionType) -> Closure:
    defaults = tuple(map(names.outer, function.__defaults__ or ()))
    keywords = {name: names.outer(each) for name, each in (function.__kwdefaults__ or {}).items()}
    return Closure(definition_of(function), Scope(function), defaults, keywords)


def bind(m: Machine, callee: Closure, args: Sequence[Value], kwargs: Keywords) -> dict[str, Value]:
    """Each parameter's value."""
    spec = callee.definition.args
    positional = [each.arg for each in spec.posonlyargs + spec.args]
    by_name = positional[len(spec.posonlyargs) :] + [each.arg for each in spec.kwonlyargs]
    bound = dict(zip(positional, args, strict=False))
    named = {name: value for name, value in kwargs.items() if name in by_name}
    rest, extra = tuple(args[len(positional) :]), {k: kwargs[k] for k in kwargs if k not in named}
    fits = not bound.keys() & named and (spec.vararg or not rest) and (spec.kwarg or not extra)
    defaults = dict(zip(reversed(positional), reversed(callee.defaults), strict=False))
    given = defaults | callee.keyword_defaults | bound | named
    if not fits or any(name not in given for name in positional + by_name):
        m.fail(TypeError, "passes the wrong arguments")
    bound = {name: given[name] for name in positional + by_name}
    if spec.vararg:
        bound[spec.vararg.arg] = rest
    if spec.kwarg:
        bound[spec.kwarg.arg] = m.new(dict, extra)
    return bound


def follow(m: Machine, callee: Closure, args: Sequence[Value], kwargs: Keywords) -> Value:
    """Run a function's source."""
    bound = bind(m, callee, args, kwargs)
    if layout_of(callee.definition).generates:
        return m.stream(run=lambda consume: enter(m, callee, bound, _outside(m, consume)))
    return recursion.call(m, callee, bound)


def _outside(m: Machine, consume: Consumer) -> Consumer:
    """A generator's consumer, which the generator's own handlers do not cover."""
    handlers = m.handlers

    def emit(value: Value) -> None:
        with m.handling(handlers):
            consume(value)

    return emit


def enter(m: Machine, callee: Closure, bound: Keywords, emit: Consumer | None = None) -> Value:
    """Run a function's body on bound parameters."""
    definition, where = callee.definition, m.where
    layout = layout_of(definition)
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
    result = m.catch((scope, ast.Return), lambda: run(m, scope, definition.body))
    if not layout.captures:
        for cell in own.values():
            del m.heap[cell]
    m.where = where
    return result
