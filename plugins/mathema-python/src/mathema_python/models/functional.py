"""Functions of functions, and the operators as functions."""

from __future__ import annotations

import functools
import inspect
import operator
import sys
import typing
from collections.abc import Callable
from functools import partial
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, MethodType, NoneType
from typing import Any

from mathema.ir import Declined, Node, Value

from .. import arithmetic, caching, indexing, operators
from ..budgets import MAX_NESTING
from ..classes import defines
from ..concrete import run_pure
from ..machine import Machine
from ..sorts import CLASS, INDEX, INTEGER, NONE, REAL, STR, Family, not_understood, one_of, sort_of
from ..values import Closure, Partial, alternatives, kind_of
from .catalogue import ANY, model

_CALLABLE = CLASS | one_of(
    FunctionType,
    BuiltinFunctionType,
    MethodType,
    MethodDescriptorType,
    Family.BOUND,
)
_FUNCTION = one_of(FunctionType)


@model(typing.cast, kind=ANY, value=ANY)
def _cast(m: Machine, kind: Value, value: Value, /) -> Value:
    return value


@model(functools.partial, splits=False, function=ANY, args=ANY, kwargs=ANY)
def _partial(m: Machine, function: Value, /, *args: Value, **kwargs: Value) -> Value:
    for _, each in alternatives(function):
        if not defines(kind_of(each), "__call__"):
            raise not_understood("a partial call of {}", each)
    return Partial(function, args, kwargs)


@model(functools.wraps, wrapped=_CALLABLE)
def _wraps(m: Machine, wrapped: Value, /) -> Value:
    return Partial(functools.update_wrapper, (), {"wrapped": wrapped})


@model(functools.update_wrapper, wrapper=_FUNCTION, wrapped=_CALLABLE)
def _update_wrapper(m: Machine, wrapper: Value, wrapped: Value) -> Value:
    if type(wrapper) is not Closure:  # whose attributes are never read
        raise Declined("changes a function that outlives the call")
    return wrapper


@model(functools.cache, function=_FUNCTION)
def _cache(m: Machine, function: Value, /) -> Value:
    return Partial(_call_through_cache, (function,))


@model(functools.lru_cache, maxsize=_FUNCTION | NONE | INTEGER, typed=one_of(bool))
def _lru_cache(m: Machine, maxsize: Value = None, typed: Value = False) -> Value:
    if type(maxsize) is Node or (type(maxsize) is int and maxsize > sys.maxsize):
        raise Declined("the size of this cache is not fixed")
    return _cache(m, maxsize) if sort_of(maxsize) is FunctionType else Partial(functools.cache, ())


def _call_through_cache(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    return functools.cache(function)(*args, **kwargs)


@model(_call_through_cache, splits=False, function=_FUNCTION, args=ANY, kwargs=ANY)
def _cached(m: Machine, function: Value, /, *args: Value, **kwargs: Value) -> Value:
    return caching.cached(m, function, args, kwargs)


def _inspected(reader: Any, m: Machine, function: Value, /) -> Value:
    """What `inspect` says of a live function. Only what it wraps is followed on the way."""
    inner = function
    for _ in range(MAX_NESTING):
        if type(inner) is not FunctionType:
            break
        if type(vars(inner).get("__signature__")) not in (NoneType, inspect.Signature):
            break
        if "__wrapped__" not in vars(inner) and not getattr(inner, "__annotate__", None):
            return run_pure(m, reader, function)
        inner = vars(inner).get("__wrapped__")
    raise Declined("the signature of this function may be computed")


for _reader in (inspect.signature, inspect.getfullargspec):
    model(_reader, function=_FUNCTION)(partial(_inspected, _reader))


@model(inspect.Signature.bind, signature=one_of(Family.OBJECT), args=ANY, kwargs=ANY)
def _bind(m: Machine, signature: Value, /, *args: Value, **kwargs: Value) -> Value:
    if type(signature) is not inspect.Signature:
        raise not_understood("binding arguments to {}", signature)
    arguments = run_pure(m, signature.bind, *args, **kwargs).arguments  # it looks at none
    for name, each in signature.parameters.items():
        if each.kind is each.VAR_KEYWORD and name in arguments:
            arguments[name] = m.new(dict, arguments[name])
    return m.call(inspect.BoundArguments, signature, m.new(dict, dict(arguments)))


@model(operator.itemgetter, key=ANY)
def _item_getter(m: Machine, key: Value, /) -> Value:
    return Partial(_item_of, (key,))


@model(operator.attrgetter, name=STR)
def _attribute_getter(m: Machine, name: Value, /) -> Value:
    if type(name) is not str or "." in name:
        raise Declined("this is not the fixed name of one attribute")
    return Partial(_attribute_of, (name,))


def _item_of(key: Any, owner: Any, /) -> Any:
    return owner[key]


def _attribute_of(name: str, owner: Any, /) -> Any:
    return getattr(owner, name)


# Each of these is the rule that the syntax uses, so the catalogue's tests cover the syntax too.
def _of_two(rule: Callable[..., Value], op: str, m: Machine, a: Value, b: Value, /) -> Value:
    return rule(m, op, a, b)


def _of_one(op: str, m: Machine, a: Value, /) -> Value:
    return operators.unary(m, op, a)


for _op in operators.ARITHMETIC:
    _name = operators.DUNDERS.get(_op, _op)
    model(getattr(operator, f"__{_name}__"), a=ANY, b=ANY)(partial(_of_two, operators.binary, _op))
    model(getattr(operator, f"i{_name}"), a=ANY, b=ANY)(partial(_of_two, operators.in_place, _op))
for _op in ("eq", "ne", "lt", "le", "gt", "ge"):
    model(getattr(operator, _op), a=ANY, b=ANY)(partial(_of_two, operators.binary, _op))
for _op in ("neg", "pos", "invert"):
    model(getattr(operator, _op), a=ANY)(partial(_of_one, _op))

model(operator.abs, a=ANY)(lambda m, a, /: m.call(abs, a))
model(operator.index, a=INDEX | REAL)(lambda m, a, /: arithmetic.whole(m, a))
model(operator.not_, a=ANY)(lambda m, a, /: arithmetic.negate(m.truth(a)))
model(operator.is_, a=ANY, b=ANY)(lambda m, a, b, /: operators.identical(m, a, b))
model(operator.getitem, a=ANY, b=ANY)(lambda m, a, b, /: indexing.subscript(m, a, b))
model(operator.setitem, a=ANY, b=ANY, c=ANY)(lambda m, a, b, c, /: indexing.store(m, a, b, c))
model(operator.contains, a=ANY, b=ANY)(lambda m, a, b, /: indexing.contains(m, a, b))
