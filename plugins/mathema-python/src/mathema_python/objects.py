"""Attributes, methods and the making of objects, by Python's own rules of lookup."""

from __future__ import annotations

import collections
import dataclasses
import functools
import inspect
import math
import sys
from collections.abc import Mapping, Sequence
from enum import Enum, EnumMeta
from types import (
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodDescriptorType,
    ModuleType,
    SimpleNamespace,
    WrapperDescriptorType,
)
from typing import Any

from mathema import ir
from mathema.ir import Complex, Declined, Instance, Node, Value, apply
from mathema.libraries import Foreign
from mathema.signatures import signature

from . import calls, libraries, names, operators
from .machine import Machine
from .values import (
    Choice,
    Partial,
    Raised,
    Ref,
    Stream,
    Unknown,
    alternatives,
    floatness,
    is_float,
    is_number,
    is_plain,
    is_view,
    kind_of,
)

_MISSING: Any = object()
_RETURNS = {"__bool__": bool, "__float__": float, "__iter__": Stream, "__init__": type(None)}
_RETURNS |= dict.fromkeys(["__len__", "__int__", "__index__"], int)
_METHODS = (FunctionType, MethodDescriptorType, WrapperDescriptorType, type(functools.cache(len)))
_FIELD = type(vars(collections.namedtuple("_Pair", "first"))["first"])


@dataclasses.dataclass
class Super:
    """What `super()` gives."""

    after: type
    instance: Value


def lookup(cls: type, name: str, default: Any = None, start: int = 0) -> Any:
    """What a class or its bases define under a name, without running anything."""
    return next((vars(base)[name] for base in cls.__mro__[start:] if name in vars(base)), default)


def overrides(cls: type, name: str) -> bool:
    """Whether a class defines a method in Python, outside the enum module."""
    method = lookup(cls, name, _MISSING)
    return method is None or (isinstance(method, FunctionType) and method.__module__ != "enum")


def check_hashable(value: Value) -> None:
    """Decline a value that may not be hashable, or whose class decides what it equals."""
    for _, each in alternatives(value):
        for part in each if isinstance(each, tuple) else ():
            check_hashable(part)
        if overrides(kind_of(each), "__hash__") or overrides(kind_of(each), "__eq__"):
            raise Declined(f"hashes a `{kind_of(each).__name__}`")


def special(m: Machine, value: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """Call a special method, or give `NotImplemented` if the class has none."""
    if type(value) is Unknown:
        raise Declined(value.reason)
    method = lookup(kind_of(value), name, _MISSING)
    if method is None:
        raise Declined(f"`{name}` is switched off")
    if method is _MISSING or method is vars(object).get(name):
        if name == "__ne__" and lookup(kind_of(value), "__eq__") is not object.__eq__:
            return operators.negate(operators.truth(m, operators.binary(m, "eq", value, *args)))
        return NotImplemented
    result = calls.call(m, _described(m, method, value, kind_of(value), name), args, kwargs)
    if name in _RETURNS and not isinstance(value, Foreign):
        return m.split(result, lambda one: _accepted(m, name, one))
    return result


def _accepted(m: Machine, name: str, result: Value) -> Value:
    """A special method's result, if it is one that Python takes."""
    may_be_int = type(result) is Node and result.type == "real" and not is_float(result)
    if kind_of(result) is not _RETURNS[name] or may_be_int or is_view(result):
        raise Declined(f"`{name}` returns what Python may refuse")
    if name == "__len__":
        m.require(apply("ge", result, 0), ValueError, "has a negative length")
        m.limit(result, sys.maxsize)
    return result


def attribute(m: Machine, owner: Value, name: str) -> Value:
    """`owner.name`."""
    cls = kind_of(owner)
    if type(owner) is Choice:
        return m.split(owner, lambda one: attribute(m, one, name))
    if isinstance(owner, ModuleType) and name in vars(owner):
        return names.module_value(m, vars(owner), name, None)
    if type(owner) is Node and owner in m.memo and not hasattr(cls, name):
        return attribute(m, m.memo[owner], name)  # the library's scalar that this number stands for
    if isinstance(owner, Foreign):
        found = owner.attribute(libraries.host(m), name)
        if found is not NotImplemented:
            return libraries.taken(m, found)
    if type(owner) is Super:
        cls = owner.instance if isinstance(owner.instance, type) else kind_of(owner.instance)
        found = lookup(cls, name, _MISSING, cls.__mro__.index(owner.after) + 1)
        return _described(m, found, owner.instance, cls, name)
    if isinstance(owner, type):
        return _of_class(m, owner, name)
    if type(owner) is Unknown and cls is object:
        raise Declined(owner.reason)
    if type(owner) is Node and cls is float and not hasattr(int, name) and not is_float(owner):
        m.require(floatness(owner), ir.Unlifted, f"may be an int, which has no `{name}`")
    if name in ("real", "imag") and (is_number(owner) or cls is complex):
        m.inspects_numbers = True
        if name == "imag" and is_number(owner) and not is_float(ir.number(owner)):
            return m.branch(floatness(ir.number(owner)), lambda: 0.0, lambda: 0)
        return getattr(Complex.of(owner), name)
    if isinstance(owner, Enum) and name in ("name", "value") and not _redefines(cls, name):
        return names.outer(vars(owner)[f"_{name}_"])
    if name == "__class__" and not is_number(owner):
        return cls
    if isinstance(lookup(cls, "__getattribute__"), FunctionType):
        raise Declined(f"`{cls.__name__}` has its own `__getattribute__`")
    found = lookup(cls, name, _MISSING)
    if lookup(cls, "__getattr__") and isinstance(found, property):
        with m.not_following(AttributeError):
            return _described(m, found, owner, cls, name)
    if hasattr(type(found), "__set__") and type(found) is not MemberDescriptorType:
        return _described(m, found, owner, cls, name)

    def read(fields: Mapping[str, Value]) -> Value:
        return (
            names.outer(fields[name]) if name in fields else _described(m, found, owner, cls, name)
        )

    return m.split(fields_of(m, owner), read)


def _redefines(cls: type, name: str) -> bool:
    return lookup(cls, name) is not vars(Enum)[name]


def fields_of(m: Machine, owner: Value) -> Value:
    """An object's own attributes: a dict, or a choice of them."""
    if type(owner) is Ref:
        return {} if owner.kind in (list, dict, set) else m.heap[owner]
    if type(owner) is Instance:
        return owner.fields
    has_dict = kind_of(owner) is type(owner) and type(owner).__dictoffset__
    return object.__getattribute__(owner, "__dict__") if has_dict else {}


def _of_class(m: Machine, cls: type, name: str) -> Value:
    if isinstance(cls, EnumMeta) and name in cls.__members__:
        return cls.__members__[name]
    if name in ("__name__", "__qualname__"):
        return vars(type)[name].__get__(cls)
    if hasattr(lookup(type(cls), name), "__set__") or overrides(type(cls), "__getattribute__"):
        raise Declined(f"the attribute `{name}` of `{cls.__name__}` is computed by its metaclass")
    found = lookup(cls, name, _MISSING)
    if isinstance(found, (*_METHODS, property)):
        return found
    return _described(m, found, None, cls, name)


def _described(m: Machine, found: Any, owner: Value, cls: type, name: str) -> Value:
    """What a class attribute gives when it is read from an instance."""
    if found is _MISSING:
        raise Declined(f"the attribute `{name}` of `{cls.__name__}` is not known")
    if isinstance(found, _METHODS):
        return Partial(found, (owner,))
    if type(found) is staticmethod:
        return found.__func__
    if type(found) is classmethod:
        return Partial(found.__func__, (cls,))
    if type(found) is property and found.fget:
        return calls.call(m, found.fget, [owner], {})
    if type(found) is functools.cached_property and type(owner) is Ref:
        value = calls.call(m, found.func, [owner], {})
        set_field(m, owner, name, value)
        return value
    if type(found) is functools.cached_property:
        return calls.call(m, found.func, [owner], {})
    if type(found) is _FIELD and isinstance(owner, tuple):
        return tuple.__getitem__(owner, found.__reduce__()[1][0])
    if type(found) is MemberDescriptorType and type(owner) is cls and hasattr(owner, name):
        return names.outer(found.__get__(owner))
    if type(found) is GetSetDescriptorType and owner is not None:
        return calls.call(m, found, [owner], {})
    if hasattr(type(found), "__get__"):
        raise Declined(f"the attribute `{name}` of `{cls.__name__}` is computed by a descriptor")
    return names.outer(found)


def set_attribute(m: Machine, owner: Value, name: str, value: Value) -> None:
    """`owner.name = value`."""
    if type(owner) is Choice:
        m.split(owner, lambda one: set_attribute(m, one, name, value))
    elif isinstance(lookup(kind_of(owner), "__setattr__"), FunctionType):
        special(m, owner, "__setattr__", name, value)
    else:
        set_field(m, owner, name, value)


def set_field(m: Machine, owner: Value, name: str, value: Value) -> None:
    """`object.__setattr__`."""
    if type(owner) is not Ref or owner.kind in (list, dict, set):
        raise Declined(f"sets `{name}` on an object that outlives the call")
    found = lookup(owner.kind, name)
    if type(found) is property and found.fset:
        calls.call(m, found.fset, [owner, value], {})
    elif type(found) is MemberDescriptorType or (
        not hasattr(type(found), "__set__") and owner.kind.__dictoffset__
    ):
        m.update(owner, lambda fields: {**fields, name: value})
    else:
        raise Declined(f"the attribute `{name}` is not a plain one")


def construct(m: Machine, cls: type, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """Call a class."""
    if issubclass(cls, BaseException):
        return _exception(m, cls, args, kwargs)
    if isinstance(cls, EnumMeta) and len(args) == 1 and not kwargs:
        return _member(m, cls, args[0])
    new, init = lookup(cls, "__new__"), lookup(cls, "__init__")
    if lookup(type(cls), "__call__") is not vars(type)["__call__"] or inspect.isabstract(cls):
        raise Declined(f"`{cls.__name__}` is not made in the usual way")
    if issubclass(cls, tuple) and init is object.__init__ and is_generated(cls.__new__):
        return tuple.__new__(cls, list(_arguments(m, cls.__new__, args, kwargs).values()))
    if cls is SimpleNamespace and not args:
        return m.new(cls, dict(kwargs))
    if new is not object.__new__ or lookup(cls, "__del__"):
        raise Declined(f"no axiom describes `{calls.name_of(cls)}`")
    instance = m.new(cls, {})
    if init is not object.__init__:
        special(m, instance, "__init__", *args, **kwargs)
    elif args or kwargs:
        m.fail(TypeError, "passes the wrong arguments")
    return instance


def _exception(
    m: Machine, cls: type[BaseException], args: Sequence[Value], kwargs: Mapping[str, Value]
) -> Raised:
    """An exception, if making it raises no other and gives this very class."""
    own_init = overrides(cls, "__init__")
    if own_init:
        special(m, m.new(cls, {}), "__init__", *args, **kwargs)
    reads_arguments = issubclass(cls, OSError | SyntaxError) and len(args) > 1
    needs_arguments = hasattr(cls, "object") or hasattr(cls, "exceptions")  # Unicode, groups
    own_new = type(lookup(cls, "__new__")) is staticmethod
    if own_new or needs_arguments or (not own_init and (kwargs or reads_arguments)):
        raise Declined(f"`{cls.__name__}` is not made in the usual way")
    return Raised(cls)


def _member(m: Machine, cls: Any, value: Value) -> Value:
    if type(value) is cls:
        return value
    for member in cls.__members__.values() if is_plain(value) else ():
        if is_plain(member._value_) and member._value_ == value:
            return member
    if is_plain(value) and lookup(cls, "_missing_") is vars(Enum)["_missing_"]:
        m.fail(ValueError, f"is not a member of `{cls.__name__}`")
    raise Declined(f"looks up a member of `{cls.__name__}` by a value that is not fixed")


def is_generated(function: Any) -> bool:
    """Whether this is a method that `dataclass` or `namedtuple` wrote."""
    return type(function) is FunctionType and function.__code__.co_filename == "<string>"


def _arguments(
    m: Machine, method: Any, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> dict[str, Value]:
    try:
        bound = signature(method, follow_wrapped=False).bind(None, *args, **kwargs)
    except TypeError:
        m.fail(TypeError, "passes the wrong arguments")
    bound.apply_defaults()
    return dict(list(bound.arguments.items())[1:])


def run_generated(
    m: Machine, method: FunctionType, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> Value:
    """A dataclass's generated method, which has no source."""
    name = method.__name__
    bases = kind_of(args[0]).__mro__ if args else ()
    cls = next((base for base in bases if vars(base).get(name) is method), None)
    if cls is None or "__dataclass_fields__" not in vars(cls):
        raise Declined(f"the source of `{name}` is not available")
    if name == "__init__":
        extra = _initialise(m, cls, args[0], _arguments(m, method, args[1:], kwargs))
        if "__post_init__" in method.__code__.co_names:
            special(m, args[0], "__post_init__", *extra)
        return None
    if name == "__setattr__" and kind_of(args[0]) is cls:
        m.fail(dataclasses.FrozenInstanceError)
    if name.strip("_") not in ("eq", "lt", "le", "gt", "ge") or len(args) != 2:
        raise Declined(f"the source of `{name}` is not available")
    if kind_of(args[1]) is not kind_of(args[0]):
        return NotImplemented
    compared = [each.name for each in dataclasses.fields(cls) if each.compare]
    a, b = (tuple(attribute(m, owner, each) for each in compared) for owner in args)
    if name == "__eq__" and sys.version_info >= (3, 13) and not all(map(_is_ordinary, a + b)):
        # It no longer compares tuples, which take a field to equal itself and give a plain bool.
        raise Declined(f"compares two `{cls.__name__}` by fields that are not plain values")
    return operators.binary(m, name.strip("_"), a, b)


def _is_ordinary(field: Value) -> bool:
    """Whether `field == field` is surely the bool `True`."""
    kind = kind_of(field)
    if isinstance(field, Foreign) or (type(field) is float and math.isnan(field)):
        return False
    equals = lookup(kind, "__eq__")
    return kind.__module__ == "builtins" or equals is object.__eq__ or is_generated(equals)


def _initialise(m: Machine, cls: type, instance: Value, given: dict[str, Value]) -> list[Value]:
    """Set the fields, and give the arguments that are left over."""
    write = set_field if vars(cls)["__dataclass_params__"].frozen else set_attribute
    for each in dataclasses.fields(cls):
        value = given.pop(each.name, each.default)
        unset = value is dataclasses.MISSING or type(value).__module__ == "dataclasses"
        if unset and each.default_factory is not dataclasses.MISSING:
            value = calls.call(m, each.default_factory, [], {})
        if value is not dataclasses.MISSING:
            write(m, instance, each.name, value)
    return list(given.values())
