"""Call a class."""

from __future__ import annotations

import builtins
import inspect
from collections.abc import Iterable, Sequence
from enum import Enum, EnumMeta, Flag
from functools import partial
from types import BuiltinFunctionType, FunctionType, SimpleNamespace, WrapperDescriptorType
from typing import Any

from mathema.ir import Declined, Value

from . import operators
from .classes import (
    MISSING,
    defines,
    descends,
    inherits,
    is_class,
    is_python_above,
    lookup,
    name_of,
)
from .concrete import run_pure
from .machine import Machine
from .protocol import special
from .sorts import NONE, NUMBER, STR, Family, one_of, sort_of
from .values import Choice, Keywords, Raised, is_key, is_number, is_text, kind_of

_BUILT_IN_ERRORS = [
    c for c in vars(builtins).values() if is_class(c) and descends(c, BaseException)
]
# The others check their arguments, or choose a subclass by them.
SIMPLE_ERRORS = [
    cls
    for cls in _BUILT_IN_ERRORS
    if not descends(cls, OSError, SyntaxError)
    and lookup(cls, "object") is MISSING  # those of Unicode
    and lookup(cls, "exceptions") is MISSING  # groups
]
_PRINTABLE = NONE | NUMBER | STR | one_of(Family.OPAQUE_TEXT, Family.MEMBER)


def construct(m: Machine, cls: type, args: Sequence[Value], kwargs: Keywords) -> Value:
    """`cls(*args, **kwargs)`."""
    if type(cls) is EnumMeta and len(args) == 1 and not kwargs:
        return _member(m, cls, args[0])
    has_usual_life = inherits(type(cls), type, "__call__") and not defines(cls, "__del__")
    if not has_usual_life or inspect.isabstract(cls):
        raise Declined(f"`{cls.__name__}` is not made in the usual way")
    if descends(cls, BaseException):
        return _exception(m, cls, args, kwargs)
    if cls is SimpleNamespace and not args:
        return m.new(cls, dict(kwargs))
    new = lookup(cls, "__new__")
    if type(new) is staticmethod and type(new.__func__) is FunctionType:
        made = m.call(new.__func__, cls, *args, **kwargs)
        return m.split(made, lambda one: _initialised(m, cls, one, args, kwargs))
    if defines(cls, "__new__"):
        raise Declined(f"no axiom describes `{name_of(cls)}`")
    instance = blank(m, cls)
    if defines(cls, "__init__"):
        special(m, instance, "__init__", *args, **kwargs)
    elif args or kwargs:
        raise Declined("passes the wrong arguments")
    return instance


def blank(m: Machine, cls: type) -> Value:
    """`object.__new__(cls)`."""
    if not is_class(cls) or not is_python_above(cls):
        raise Declined(f"no axiom describes `{name_of(cls)}`")
    if defines(cls, "__del__") or inspect.isabstract(cls):
        raise Declined(f"`{cls.__name__}` is not made in the usual way")
    return m.new(cls, {})


def _initialised(
    m: Machine, cls: type, made: Value, args: Sequence[Value], kwargs: Keywords
) -> Value:
    """What a class's own `__new__` gave, once `__init__` has run on it."""
    if kind_of(made) is not cls:
        raise Declined(f"the `__new__` of `{cls.__name__}` gives something else")
    if defines(cls, "__init__"):
        special(m, made, "__init__", *args, **kwargs)
    return made


def _exception(m: Machine, cls: type, args: Sequence[Value], kwargs: Keywords) -> Raised:
    """An exception, if making it raises no other and gives this very class."""
    has_own_init = type(lookup(cls, "__init__")) is not WrapperDescriptorType
    has_own_new = type(lookup(cls, "__new__")) is not BuiltinFunctionType
    bases = list(SIMPLE_ERRORS)
    if len(args) <= 1 or has_own_init:
        bases += [each for each in _BUILT_IN_ERRORS if descends(each, OSError, SyntaxError)]
    if has_own_new or not is_python_above(cls, *bases) or (kwargs and not has_own_init):
        raise Declined(f"`{cls.__name__}` is not made in the usual way")
    assert issubclass(cls, BaseException)
    if not has_own_init:
        return Raised(cls, printable=all(sort_of(each) in _PRINTABLE for each in args))
    fields = m.new(cls, {})
    special(m, fields, "__init__", *args, **kwargs)
    printable = all(sort_of(each) in _PRINTABLE for each in (*args, *kwargs.values()))
    return Raised(cls, fields=fields, printable=printable)


def _member(m: Machine, cls: EnumMeta, value: Value) -> Value:
    if type(value) is cls:
        return value
    members: Iterable[Enum] = cls.__members__.values()
    values = [vars(each)["_value_"] for each in members]
    is_simple = is_key(value) or is_number(value) or is_text(value)
    if not is_simple or not values or not all(map(is_key, values)) or descends(cls, Flag):
        raise Declined(f"looks up a member of `{cls.__name__}` by a value that is not fixed")
    if not is_key(value):
        return _member_by_node(m, cls, value)
    if value not in values and not inherits(cls, Enum, "_missing_"):
        raise Declined(f"`{cls.__name__}` has its own `_missing_`")
    return run_pure(m, cls, value)


def _member_by_node(m: Machine, cls: Any, value: Value) -> Value:
    # Python looks in this table, which an enum's own `__new__` can fill with more than its values.
    table = vars(cls)["_value2member_map_"]
    if cls.__new__ is not Enum.__new__ or not all(map(is_key, table)):
        raise Declined(f"`{cls.__name__}` is not made in the usual way")

    def search() -> None:
        for key, member in table.items():
            m.branch(operators.same(m, key, value), partial(m.leave, search, member), lambda: None)
        has_all = all(vars(each)["_value_"] in table for each in cls.__members__.values())
        if not has_all or not inherits(cls, Enum, "_missing_"):
            raise Declined(f"`{cls.__name__}` has its own `_missing_`")
        m.fail(ValueError, "is not the value of a member")

    found = m.catch(search, search)
    are_their_ints = descends(cls, int) and all(int.__eq__(v, k) is True for k, v in table.items())
    if type(found) is Choice and kind_of(value) is int and are_their_ints:
        m.memo[found] = value  # which is the plainest way to say which member it is
    return found
