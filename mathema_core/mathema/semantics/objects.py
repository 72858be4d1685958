"""What a claim may read of a lifted object, and write to it. All else is declined."""

from __future__ import annotations

import inspect
from collections import namedtuple
from collections.abc import Iterator, Mapping
from types import MemberDescriptorType
from typing import Any

from .. import ir
from ..ir import Complex, Declined, Instance, Node, Vector, apply
from .resolver import Blueprint

_ABSENT = object()
_TUPLE_FIELD = type(vars(namedtuple("Pair", "first"))["first"])
_SEQUENCE_METHODS = ("__getitem__", "__len__", "__iter__", "__contains__")


def attribute(value: Any, name: str) -> Any:
    """A field's value, or the `property` that computes it."""
    if isinstance(value, Complex) and name in ("real", "imag"):
        return getattr(value, name)
    if type(value) is dict and name in value:
        return value[name]
    cls = value.cls if isinstance(value, Instance) else type(value)
    in_class = _in_class(cls, name)
    if not inspect.isfunction(cls.__getattribute__):
        if isinstance(value, Instance | tuple) and type(in_class) is property:
            return in_class
        if isinstance(value, tuple) and type(in_class) is _TUPLE_FIELD:
            return getattr(value, name)
        if isinstance(value, Instance) and name in value.fields and _is_stored(in_class):
            return value.fields[name]
        if isinstance(value, Instance) and type(in_class) in (int, float, bool, str):
            return in_class
    raise Declined(f"the field `{name}` of the result is not known")


def _in_class(cls: type, name: str) -> Any:
    """What an instance finds in its class, which is never something of the metaclass."""
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), _ABSENT)


def _is_stored(in_class: Any) -> bool:
    """Whether the class lets a field be read and written as it is."""
    return type(in_class) is MemberDescriptorType or not hasattr(type(in_class), "__set__")


def plain_sequence(value: list[Any] | tuple[Any, ...]) -> list[Any] | tuple[Any, ...]:
    """A list or a tuple, unless its class has its own idea of what it holds."""
    if any(inspect.isfunction(getattr(type(value), name)) for name in _SEQUENCE_METHODS):
        raise Declined(f"`{type(value).__name__}` reads its elements in its own way")
    return value


def with_fields(made: Any, blueprint: Blueprint, given: Mapping[str, Any]) -> Any:
    """A constructed object, in which each field then has the value that the claim gives it."""
    if not isinstance(made, Instance):
        if blueprint.set_later:
            raise Declined(f"the fields of a `{blueprint.name}` cannot be set")
        return made
    fields = dict(made.fields)
    for name in blueprint.fields:
        value, stored = given[name], fields.get(name)
        is_changed = _is_number(value) and _is_number(stored) and stored is not value
        is_plain = _is_stored(_in_class(made.cls, name))
        if not is_plain and (name in blueprint.set_later or is_changed):
            raise Declined(f"`{blueprint.name}` sets its field `{name}` in its own way")
        if name in blueprint.set_later:
            fields[name] = value
        elif is_changed:
            fields[name] = apply("ite", apply("eq", stored, value), stored, value)
    return Instance(made.cls, fields)


def _is_number(value: Any) -> bool:
    return value.type in ("int", "real") if isinstance(value, Node) else type(value) in (int, float)


def has_complex(value: Any) -> bool:
    """Whether there is a complex number anywhere in a result."""
    if isinstance(value, Vector):
        elements = value.elements()
        return has_complex([value.at(ir.fresh("int", "i"))] if elements is None else elements)
    if isinstance(value, Instance):
        return hasattr(value.cls, "__dataclass_fields__") and has_complex(value.fields)
    if isinstance(value, dict):
        return has_complex(list(value.values()))
    if isinstance(value, list | tuple | set | frozenset):
        return any(map(has_complex, value))
    return isinstance(value, Complex | complex)


def scalars(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Vector):
        elements = value.elements()
        if elements is None:
            index = ir.var("ijklm"[path.count("[") % 5], "int")
            yield from scalars(value.at(index), f"{path}[{index.data}]")
            return
        value = elements
    if isinstance(value, list | tuple | dict) and value:
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from scalars(each, f"{path}[{key!r}]")
    elif isinstance(value, Instance | Complex):
        for name, each in (value.fields if isinstance(value, Instance) else vars(value)).items():
            yield from scalars(each, f"{path}.{name}")
    else:
        yield path, value
