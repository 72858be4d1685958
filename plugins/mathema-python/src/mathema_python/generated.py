"""The methods that `dataclass` and `namedtuple` write, which have no source.

A method is taken for one of these only if a twin class, made here, gets the very same code.
"""

from __future__ import annotations

import collections
import copy
import dataclasses
import dis
import inspect
import math
import sys
from collections.abc import Sequence
from functools import lru_cache
from types import FunctionType
from typing import Any

from mathema.ir import Declined, Value
from mathema.libraries import Foreign
from mathema.signatures import signature

from . import attributes
from .classes import defines, descends, is_class, is_named_tuple, is_python_above, lookup
from .machine import Machine
from .sorts import Family, not_understood, sort_of
from .source import essence
from .values import Keywords, kind_of

_COMPARISONS = ("__eq__", "__lt__", "__le__", "__gt__", "__ge__")
_LOADS = ("LOAD_FAST", "LOAD_CONST", "LOAD_SMALL_INT")
_REARRANGING = ("RESUME", *_LOADS, "BUILD_TUPLE", "RETURN_VALUE")
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def may_be_generated(function: object) -> bool:
    """Whether this is a special method that was compiled from a string."""
    if type(function) is not FunctionType:
        return False
    return function.__code__.co_filename == "<string>" and function.__name__.startswith("__")


def _same_code(twin: object, method: FunctionType) -> bool:
    return type(twin) is FunctionType and essence(twin.__code__) == essence(method.__code__)


def _named_tuple(new: FunctionType, args: Sequence[Value], kwargs: Keywords) -> Value:
    """Call the `__new__` of a named tuple."""
    fields, (cls, *rest) = new.__code__.co_varnames[1:], args or [None]
    is_generated = _same_code(_twin_tuple(fields).__new__, new)
    if not is_generated or new.__globals__.get("_tuple_new") is not tuple.__new__:
        raise Declined("the source of `__new__` is not available")
    if not is_class(cls) or not descends(cls, tuple):
        raise Declined("makes a tuple of a class that is not one")
    return tuple_of(cls, tuple(_arguments(new, rest, kwargs).values()))


def tuple_of(cls: Any, items: tuple[Value, ...]) -> Value:
    """`tuple.__new__(cls, items)`."""
    if is_python_above(cls, tuple) and not defines(cls, "__del__"):
        made = tuple.__new__(cls, items)
        if cls is tuple or is_named_tuple(made):
            return made
    raise Declined(f"`{cls.__name__}` is not a plain named tuple")


def only_rearranges(function: object) -> bool:
    """Whether this was compiled from a string, and can only return its arguments in tuples."""
    if type(function) is not FunctionType or function.__code__.co_filename != "<string>":
        return False
    steps = dis.get_instructions(function.__code__)
    is_plain = not function.__code__.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    is_plain &= not function.__code__.co_flags & _SUSPENDS
    return is_plain and all(each.opname.startswith(_REARRANGING) for each in steps)


def rearranged(function: FunctionType, args: Sequence[Value], kwargs: Keywords) -> Value:
    """Call such a function, which cannot tell the lifter's values from real ones."""
    try:
        return function(*args, **kwargs)
    except (TypeError, NameError):
        raise Declined("passes the wrong arguments") from None


@lru_cache(maxsize=256)
def _twin_tuple(fields: tuple[str, ...]) -> type:
    return collections.namedtuple("Twin", fields, rename=True)


def _arguments(method: FunctionType, args: Sequence[Value], kwargs: Keywords) -> dict[str, Value]:
    """The value of each parameter but the first."""
    try:
        bound = signature(method, follow_wrapped=False).bind(None, *args, **kwargs)
    except TypeError:
        raise Declined("passes the wrong arguments") from None
    bound.apply_defaults()
    return dict(list(bound.arguments.items())[1:])


def init_only(cls: type) -> list[str]:
    """The names of a dataclass's `InitVar`s, in the order that `__post_init__` takes them."""
    fields = lookup(cls, "__dataclass_fields__").values()
    return [each.name for each in fields if each._field_type is vars(dataclasses)["_FIELD_INITVAR"]]


def _twin_dataclass(cls: type) -> type:
    """A dataclass with the same fields and options, and no methods of the user's."""
    passed, stored = init_only(cls), dataclasses.fields(cls)
    fields = [
        (name, dataclasses.InitVar if name in passed else object, copy.copy(each))
        for name, each in vars(cls)["__dataclass_fields__"].items()
        if name in passed or each in stored
    ]
    options = vars(cls)["__dataclass_params__"]
    return dataclasses.make_dataclass(
        "Twin",
        fields,
        namespace={"__post_init__": None} if defines(cls, "__post_init__") else {},
        init=options.init,
        order=options.order,
        frozen=options.frozen,
        slots=getattr(options, "slots", "__slots__" in vars(cls)),
    )


def _owner(m: Machine, method: FunctionType, instance: Value) -> type:
    """The dataclass for which this method was generated."""
    name = method.__name__
    for cls in kind_of(instance).__mro__:
        if vars(cls).get(name) is method and "__dataclass_fields__" in vars(cls):
            if (_owner, method) not in m.memo:
                twin = vars(_twin_dataclass(cls)).get(name)
                m.memo[_owner, method] = _same_code(twin, method)
            if m.memo[_owner, method]:
                return cls
    raise Declined(f"the source of `{name}` is not available")


def call(m: Machine, method: FunctionType, args: Sequence[Value], kwargs: Keywords) -> Value:
    """Call a dataclass's generated method."""
    name = method.__name__
    if name == "__new__":
        return _named_tuple(method, args, kwargs)
    instance, *rest = args or [None]
    cls = _owner(m, method, instance)
    if name == "__init__":
        return _initialise(m, cls, method, instance, _arguments(method, rest, kwargs))
    fields = dataclasses.fields(cls)
    if name == "__setattr__" and len(rest) == 2 and rest[0] in [each.name for each in fields]:
        m.fail(dataclasses.FrozenInstanceError)
    if name not in _COMPARISONS or len(rest) != 1 or kwargs:
        raise Declined(f"the source of `{name}` is not available")
    compared = [each.name for each in fields if each.compare]

    def compare(other: Value) -> Value:
        if sort_of(other) is Family.OPAQUE or defines(kind_of(other), "__class__"):
            raise not_understood("comparing a dataclass with {}", other)
        if kind_of(other) is not kind_of(instance):
            return NotImplemented
        mine = tuple(attributes.attribute(m, instance, each) for each in compared)
        theirs = tuple(attributes.attribute(m, other, each) for each in compared)
        is_by_field = name == "__eq__" and sys.version_info >= (3, 13)
        if is_by_field and not all(map(_equals_itself, mine + theirs)):
            # It no longer compares tuples, which take a field to equal itself and give a bool.
            raise Declined(f"compares two `{cls.__name__}` by fields that are not plain values")
        return m.binary(name.strip("_"), mine, theirs)

    return m.split(rest[0], compare)


def _equals_itself(field: Value) -> bool:
    """Whether `field == field` is surely the bool `True`."""
    if isinstance(field, Foreign) or (type(field) is float and math.isnan(field)):
        return False
    kind = kind_of(field)
    return kind.__module__ == "builtins" or lookup(kind, "__eq__") is object.__eq__


def _initialise(
    m: Machine, cls: type, method: FunctionType, instance: Value, given: Keywords
) -> None:
    is_frozen = vars(cls)["__dataclass_params__"].frozen
    write = attributes.set_field if is_frozen else attributes.set_attribute
    code = method.__code__
    parameters = signature(method, follow_wrapped=False).parameters
    for each in dataclasses.fields(cls):
        if each.name not in (code.co_consts if is_frozen else code.co_names):
            continue  # it is left to the class's own attribute
        value = given.get(each.name, each.default)
        was_left_out = not each.init or value is parameters[each.name].default
        if was_left_out and each.default_factory is not dataclasses.MISSING:
            value = m.call(each.default_factory)
        write(m, instance, each.name, value)
    if "__post_init__" in code.co_names:
        finish = attributes.attribute(m, instance, "__post_init__")
        m.call(finish, *(given[name] for name in init_only(cls)))
