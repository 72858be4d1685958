"""Call things: by a model here, by an axiom, or by following the source."""

from __future__ import annotations

import math
from collections.abc import Sequence
from types import (
    BuiltinMethodType,
    FunctionType,
    MethodDescriptorType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any

from mathema.ir import Declined, Value
from mathema.libraries import Foreign, Model

from . import (
    caching,
    compiled,
    constants,
    drivers,
    functions,
    generated,
    libraries,
    library_numbers,
    mappings,
    recursion,
    roots,
    signals,
    unknowns,
    wrappers,
)
from .axioms import by_axiom
from .classes import CACHED, descends, is_class, lookup, name_of
from .concrete import run_pure
from .construction import construct
from .host import as_number
from .machine import Machine, Thunk
from .models import CATALOGUE, is_pure
from .protocol import special
from .sorts import BUILT_IN, STAND_IN, sort_of
from .source import layout_of
from .values import Choice, Closure, Consumer, Keywords, is_plain, kind_of

# The built-ins that only call a special method, with how many arguments they may take.
_SPECIAL_METHODS = {id(round): ("__round__", (1, 2)), id(divmod): ("__divmod__", (2,))}
_SPECIAL_METHODS |= {
    id(each): (f"__{each.__name__}__", (1,))
    for each in (abs, int, float, math.floor, math.ceil, math.trunc)
}


def call(m: Machine, function: Value, args: Sequence[Value], kwargs: Keywords) -> Value:
    """The result of any call."""
    function, args, kwargs = functions.unwrapped(function, args, kwargs)
    kind = type(function)
    if kind is Choice:
        return m.split(function, lambda one: call(m, one, args, kwargs))
    if kind is Closure:
        return follow(m, function, args, kwargs)
    if descends(kind, BuiltinMethodType, MethodWrapperType) and _is_bound(function):
        method = lookup(type(function.__self__), function.__name__)
        if type(method) not in (MethodDescriptorType, WrapperDescriptorType):
            raise Declined(f"no axiom describes `{name_of(function)}`")
        return call(m, method, [function.__self__, *args], kwargs)
    if kind_of(function) is not kind or sort_of(function) in STAND_IN:
        return special(m, function, "__call__", *args, **kwargs)
    return _call_live(m, function, args, kwargs)


def _is_bound(built_in: BuiltinMethodType) -> bool:
    owner = built_in.__self__
    return owner is not None and type(owner) is not ModuleType and not is_class(owner)


def _call_live(m: Machine, function: Any, args: Sequence[Value], kwargs: Keywords) -> Value:
    if m.compiled:
        compiled.check_callee(m, function)
    if id(function) in drivers.LIFTS:
        return drivers.LIFTS[id(function)](m, args, kwargs)
    if is_pure(function) and is_plain([*args, *kwargs.values()]):
        return run_pure(m, function, *args, **kwargs)
    if id(function) in _SPECIAL_METHODS and args:
        if Choice in map(type, args):
            return m.split_all(args, lambda each: _call_live(m, function, each, kwargs))
        if method := _exact_method(m, function, args, kwargs):
            return call(m, *method, {})
    entry = CATALOGUE.get(id(function))
    if entry and not entry.splits:
        return entry.call(m, args, kwargs)
    if not entry and (plumbing := _plumbing(m, function, args, kwargs)):
        return plumbing()
    if not entry and (model := m.context.model_of(function)):
        if equivalent := getattr(model, "equivalent", None):  # a model that is written in Python
            return call(m, equivalent, args, kwargs)
        return _by_model(m, function, model, args, kwargs)
    if generated.may_be_generated(function):
        return generated.call(m, function, args, kwargs)
    is_python = type(function) is FunctionType and not entry
    if is_python and (result := unknowns.by_lemmas(m, function, args, kwargs)) is not None:
        return result
    if type(function) is FunctionType and m.memo.get(function) is NotImplemented:
        return follow(m, functions.closure_of(function), args, kwargs)

    def run(values: list[Value]) -> Value:
        given, keywords = values[: len(args)], dict(zip(kwargs, values[len(args) :], strict=True))
        result = entry.call(m, given, keywords) if entry else NotImplemented
        if entry and (result is not NotImplemented or not entry.defers):
            return result
        return _unmodelled(m, function, given, keywords)

    return m.split_all([*args, *kwargs.values()], run)


def _plumbing(m: Machine, function: Any, args: Sequence[Value], kwargs: Keywords) -> Thunk | None:
    """The way through a library's wrapper, shim or compiler, if this is one."""
    if function is signals.unfollowed:
        raise Declined(args[0])
    if function is signals.hashable:
        return lambda: mappings.check_hashable(args[0])
    if function is signals.passes:
        return lambda: constants.checked(m, args[0], args[1:], kwargs)
    if stand_in := wrappers.stand_in_for(m, function):
        return lambda: follow(m, functions.closure_of(stand_in), args, kwargs)
    if constants.goes_by_kind(function):
        return lambda: constants.by_kind(m, function, args, kwargs)
    if (value := constants.evaluated(m, function, args, kwargs)) is not None:
        return lambda: value
    if roots.is_finder(function):
        return lambda: roots.call(m, function, args, kwargs)
    if compiled.is_compiled(function):
        return lambda: compiled.call(m, function, args, kwargs)
    if wrappers.is_distribution(function):
        return lambda: special(m, function, "__call__", *args, **kwargs)
    if wrappers.is_plain_class(function):
        return lambda: construct(m, function, args, kwargs)
    if generated.only_rearranges(function):
        return lambda: generated.rearranged(function, args, kwargs)
    return None


def _by_model(
    m: Machine, function: Any, model: Model, args: Sequence[Value], kwargs: Keywords
) -> Value:
    """A library's call by its plugin's model or, failing that, by its source."""
    if not wrappers.is_followed(function):
        return libraries.run(m, model, args, kwargs)
    restore, was_foreign = m.checkpoint(), m.foreign
    try:
        return libraries.run(m, model, args, kwargs)
    except Declined:
        restore()
    m.foreign = was_foreign
    m.trail.leave_out(function.__code__)
    return follow(m, functions.closure_of(function), args, kwargs)


def _exact_method(
    m: Machine, function: Any, args: Sequence[Value], kwargs: Keywords
) -> tuple[Value, list[Value]] | None:
    """The special method that answers for a built-in, with its arguments, if that is modelled."""
    name, counts = _SPECIAL_METHODS[id(function)]
    operands = [*args, *kwargs.values()]
    if len(operands) not in counts or (kwargs and (function, *kwargs) != (round, "ndigits")):
        return None
    if function is round and operands[-1] is None and operands[1:]:
        operands.pop()
    if function is divmod and kind_of(operands[0]) is int:
        name, operands = "__rdivmod__", operands[::-1]
    if kind_of(operands[0]) in BUILT_IN:
        return None
    method = lookup(kind_of(operands[0]), name)
    return (method, operands) if libraries.is_exact(m.context.model_of(method)) else None


def _unmodelled(m: Machine, function: Any, args: Sequence[Value], kwargs: Keywords) -> Value:
    if type(function) is BuiltinMethodType or function is float or function is int:
        library_numbers.check_call(m, function, args)
        numbers = [as_number(m, each) for each in args]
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
        return follow(m, functions.closure_of(function), args, kwargs)
    if result is not NotImplemented:
        return result
    if type(function) is FunctionType:
        m.memo[function] = NotImplemented  # no axiom describes it, so none is looked for again
        return follow(m, functions.closure_of(function), args, kwargs)
    if type(function) is CACHED:  # the cache is C code, which only calls what it wraps
        return caching.through_live_cache(m, function, args, kwargs)
    if is_class(function):
        return construct(m, function, args, kwargs)
    if type(lookup(type(function), "__call__")) is FunctionType:
        return special(m, function, "__call__", *args, **kwargs)
    raise Declined(f"no axiom describes `{name_of(function)}`")


def follow(m: Machine, callee: Closure, args: Sequence[Value], kwargs: Keywords) -> Value:
    """Run a function's source."""
    bound = functions.bind(m, callee, args, kwargs)
    if layout_of(callee.definition).generates:
        return m.stream(run=lambda consume: functions.enter(m, callee, bound, _outside(m, consume)))
    return recursion.call(m, callee, bound)


def _outside(m: Machine, consume: Consumer) -> Consumer:
    """A generator's consumer, which the generator's own handlers do not cover."""
    handlers = m.handlers

    def emit(value: Value) -> None:
        with m.handling(handlers):
            consume(value)

    return emit
