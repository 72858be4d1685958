"""What a function's signature says about the values that it takes."""

from __future__ import annotations

import collections.abc
import dataclasses
import enum
import inspect
import sys
import types
import typing
from collections.abc import Callable
from functools import partial
from typing import Any

from ...claims import Region
from ...signatures import signature

Parameter = inspect.Parameter
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_SCALARS: dict[Any, Any] = {float: "real", int: "int", complex: "complex"}
_SEQUENCES = (list, tuple, collections.abc.Sequence, collections.abc.Iterable)
_SEQUENCES += (collections.abc.Collection, collections.abc.MutableSequence)  # type: ignore[assignment]


def namespace(function: Any) -> dict[str, Any]:
    """The globals that a function's annotations and claims may name."""
    inner = inspect.unwrap(function.func if isinstance(function, partial) else function)
    module = sys.modules.get(getattr(inner, "__module__", None) or "")
    return {**(vars(module) if module else {}), **getattr(inner, "__globals__", {})}


def owner(function: Any) -> type | None:
    """The class whose body defines a plain function."""
    first, *rest = getattr(function, "__qualname__", "").split(".")
    found = namespace(function).get(first) if rest else None
    for name in rest[:-1]:
        found = getattr(found, name, None)
    return found if isinstance(found, type) else None


def parameters(function: Callable[..., Any]) -> dict[str, Parameter] | None:
    """The parameters with their annotations resolved; None if there is no signature."""
    try:
        declared = signature(function).parameters
    except (TypeError, ValueError):
        return None
    names = namespace(function)
    found = {n: p.replace(annotation=resolve(p.annotation, names)) for n, p in declared.items()}
    if next(iter(found), None) == "self" and found["self"].annotation is None:
        found["self"] = found["self"].replace(annotation=owner(function))
    return found


def resolve(annotation: Any, names: dict[str, Any]) -> Any:
    """An annotation as an object, without `Optional` or `Annotated`; None if it says nothing."""
    if annotation is Parameter.empty:
        return None
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    try:
        annotation = typing.get_type_hints(holder, names)["it"]
    except (NameError, AttributeError, TypeError, SyntaxError):
        return None  # such as a name imported only for the type checker
    annotation = getattr(annotation, "__supertype__", annotation)
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):
        options = [each for each in typing.get_args(annotation) if each is not type(None)]
        return float if float in options else options[0]
    return None if annotation is Any else annotation


def library_of(annotation: Any) -> str:
    """The top-level module that an annotation comes from."""
    kind = typing.get_origin(annotation) or annotation
    return str(getattr(kind, "__module__", "")).partition(".")[0]


def region_of(name: str, annotation: Any) -> Region | None:
    """The values that an annotation allows, if they are scalars or a vector of them."""
    kind, args = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    region = partial(Region, name, annotation=annotation)
    if annotation is None or getattr(kind, "__name__", "") in ("Real", "Number", "float64"):
        return region("real")
    if kind is bool or kind is typing.Literal:
        return region("set", members=args or (False, True))
    if isinstance(kind, enum.EnumMeta):
        return region("set", members=tuple(kind))
    if kind is str:
        return region("language", language="unicode")
    if isinstance(kind, type) and kind in _SCALARS:
        return region(_SCALARS[kind])
    if kind in _SEQUENCES:
        element = region_of(name, args[0] if args else None)
        fixed = kind is tuple and args and ... not in args
        length: int | str = len(args) if fixed else "m" if element and element.shape else "n"
        shape = (length, *element.shape) if element else ()
        return element and dataclasses.replace(element, shape=shape, annotation=annotation)
    if hasattr(kind, "__len__") and hasattr(kind, "__array__"):
        return region("real", shape=("n",))
    return None


def record_fields(cls: Any) -> dict[str, Parameter] | None:
    """The constructor's parameters, if `cls` is a class written in Python."""
    if not isinstance(cls, type) or cls.__module__ in sys.stdlib_module_names:
        return None
    found = parameters(cls)
    return found and {name: p for name, p in found.items() if p.kind not in VARIADIC}
