"""What a class defines, found by identity and without running any of its code."""

from __future__ import annotations

import enum
import functools
from abc import ABCMeta
from enum import Enum, EnumMeta, Flag
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, WrapperDescriptorType
from typing import Any, TypeGuard

MISSING = object()
CACHED = type(functools.cache(len))
# What becomes a bound method when it is read from an instance.
METHODS = (FunctionType, MethodDescriptorType, WrapperDescriptorType, CACHED)
_HEAP_TYPE = 1 << 9
_ENUM_BASES = (object, int, str, *(c for c in vars(enum).values() if type(c) is EnumMeta))
# The `enum` module copies these into each class that it makes.
_ENUM_METHODS = {id(each) for base in _ENUM_BASES for each in vars(base).values()}
_NO_BEHAVIOUR = frozenset(
    f"__{name}__"
    for name in ("init", "new", "new_member", "doc", "dict", "weakref", "annotate_func")
)
_OF_METACLASSES = _NO_BEHAVIOUR | {
    f"__{name}__" for name in ("module", "prepare", "firstlineno", "static_attributes")
}
_SEQUENCE_METHODS = [
    f"__{name}__"
    for name in ("iter", "len", "getitem", "contains", "bool", "reversed", "getattribute")
]


def lookup(cls: type, name: str, start: int = 0) -> Any:
    """What a class or its bases hold under a name, or `MISSING`."""
    for base in cls.__mro__[start:]:
        if name in vars(base):
            return vars(base)[name]
    return MISSING


def inherits(cls: type, base: type, *names: str) -> bool:
    """Whether a class has these methods exactly as `base` has them, or lacks them as it does."""
    return all(lookup(cls, name) is lookup(base, name) for name in names)


def defines(cls: type, name: str) -> bool:
    """Whether a class has anything under a name other than what every object has."""
    return not inherits(cls, object, name)


def descends(cls: type, *bases: type) -> bool:
    """`issubclass` as operators and handlers apply it, which no abstract class can change."""
    return any(each is base for each in cls.__mro__ for base in bases)


def is_class(value: object) -> TypeGuard[type]:
    """Whether this is a class, whatever its `__class__` pretends."""
    return descends(type(value), type)


def is_member(value: object) -> TypeGuard[Enum]:
    """Whether this is a member of any enum."""
    return descends(type(value), Enum)


def is_python(cls: type) -> bool:
    """Whether a class adds no C code to its bases."""
    if not cls.__flags__ & _HEAP_TYPE:
        return False
    for each in vars(cls).values():
        if type(each) in (MethodDescriptorType, WrapperDescriptorType) and each.__objclass__ is cls:
            return False
        if type(each) is BuiltinFunctionType and each.__self__ is cls:
            return False
    return True


def is_python_above(cls: type, *built_in: type) -> bool:
    """Whether a class and all its bases are written in Python, but for `object` and these."""
    return all(base is object or base in built_in or is_python(base) for base in cls.__mro__)


def plain_metaclass(meta: type) -> type | None:
    """`type` or `ABCMeta`, if a metaclass differs from that only in how it makes a class."""
    base = ABCMeta if descends(meta, ABCMeta) else type
    own = (name for each in meta.__mro__ if each not in base.__mro__ for name in vars(each))
    is_plain = all(not name.startswith("__") or name in _OF_METACLASSES for name in own)
    return base if is_plain and is_python_above(meta, type) else None


def is_named_tuple(value: object) -> bool:
    """Whether this is of a subclass of `tuple` that holds and gives out its elements as usual."""
    cls = type(value)
    if cls is tuple or not issubclass(cls, tuple):
        return False
    if not is_python_above(cls, tuple) or not inherits(cls, tuple, *_SEQUENCE_METHODS):
        return False
    return not (cls.__dictoffset__ and vars(value))


def is_standard_enum(cls: type) -> bool:
    """Whether an enum, perhaps of ints or strings, has only the special methods of any other."""
    if type(cls) is not EnumMeta or descends(cls, Flag) or not is_python_above(cls, int, str):
        return False
    own = (item for base in cls.__mro__ if base not in _ENUM_BASES for item in vars(base).items())
    for name, each in own:
        is_special = name.startswith("__") and name not in _NO_BEHAVIOUR
        acts = each is None or callable(each) or defines(type(each), "__get__")
        if is_special and acts and (each is None or id(each) not in _ENUM_METHODS):
            return False
    return True


def hashes_as_usual(cls: type) -> bool:
    """Whether an enum's members are compared and hashed by Python's own code."""
    mixed_in: list[type] = [base for base in (int, str) if descends(cls, base)]
    return any(inherits(cls, base, "__eq__", "__hash__") for base in mixed_in or [Enum, object])


def name_of(function: object) -> str:
    """A callable's name, for a message."""
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", None)
    module = getattr(function, "__module__", None)
    name = name if isinstance(name, str) else type(function).__name__
    return name if module in (None, "builtins") else f"{module}.{name}"
