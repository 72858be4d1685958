"""What a function's signature says about the values that it takes."""

from __future__ import annotations

import collections.abc
import dataclasses
import enum
import inspect
import numbers
import sys
import typing
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..claims import Region
from ..libraries import Scalar
from ..registry import registry
from ..signatures import annotations_of, signature
from .annotations import MAX_AXES, Option, evaluate, is_array, library_of, main_type, options

Parameter = inspect.Parameter
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_SCALARS: dict[Any, Any] = {
    **dict.fromkeys([float, numbers.Real, numbers.Number, typing.SupportsFloat], "real"),
    **dict.fromkeys([int, numbers.Integral, typing.SupportsIndex], "int"),
    complex: "complex",
}
SEQUENCES = (list, tuple, collections.abc.Sequence, collections.abc.Iterable)
SEQUENCES += (collections.abc.Collection, collections.abc.MutableSequence)  # type: ignore[assignment]


def namespace(function: Any) -> dict[str, Any]:
    """The globals that a function's annotations and claims may name."""
    inner = inspect.unwrap(function.func if isinstance(function, partial) else function)
    module = sys.modules.get(getattr(inner, "__module__", None) or "")
    return {**(vars(module) if module else {}), **getattr(inner, "__globals__", {})}


def owner(function: Any) -> type | None:
    """The class whose body defines a plain function, or a compiled method."""
    if inspect.ismethoddescriptor(function) and hasattr(function, "__objclass__"):
        return function.__objclass__
    first, *rest = getattr(function, "__qualname__", "").split(".")
    found = namespace(function).get(first) if rest else None
    for name in rest[:-1]:
        found = getattr(found, name, None)
    return found if isinstance(found, type) else None


def _declared(function: Callable[..., Any]) -> Mapping[str, Parameter] | None:
    try:
        return signature(function).parameters
    except (TypeError, ValueError):
        return None


def hints(function: Callable[..., Any]) -> dict[str, Any]:
    """Each parameter's whole annotation, with its unions and constraints."""
    declared, names = _declared(function) or {}, namespace(function)
    found = {name: evaluate(each.annotation, names) for name, each in declared.items()}
    if next(iter(found), None) == "self" and found["self"] is None:
        found["self"] = owner(function)
    return found


def field_hints(cls: type) -> dict[str, Any]:
    """The annotations of a class's fields. Its constructor's come first."""
    written = {
        name: evaluate(annotation, namespace(base))
        for base in reversed(cls.__mro__)
        for name, annotation in annotations_of(base).items()
    }
    return written | {name: hint for name, hint in hints(cls).items() if hint is not None}


def parameters(function: Callable[..., Any]) -> dict[str, Parameter] | None:
    """The parameters, each annotated with its main type; None if there is no signature."""
    declared = _declared(function)
    if declared is None:
        return None
    return {n: declared[n].replace(annotation=main_type(h)) for n, h in hints(function).items()}


def resolve(annotation: Any, names: dict[str, Any]) -> Any:
    """An annotation as its main type; None if it says nothing."""
    return main_type(evaluate(annotation, names))


def scalar_type(cls: Any) -> Scalar | None:
    """What a plugin knows of a class of single values, such as `Decimal`."""
    offered = registry().loaded("scalars", [library_of(cls)]) if isinstance(cls, type) else ()
    return next(filter(None, (scalar(cls) for _, scalar in offered)), None)


def region_of(name: str, hint: Any, depth: int = 0) -> Region | None:
    """The values that an annotation allows, if they are scalars or a vector of them."""
    allowed = sorted(options(hint) or [Option(None)], key=lambda each: each.kind is not float)
    regions = (_region_of(name, each, depth) for each in allowed if depth <= MAX_AXES)
    return next(filter(None, regions), None)


def _region_of(name: str, option: Option, depth: int) -> Region | None:
    kind, args = option.kind, typing.get_args(option.annotation)
    region = partial(Region, name, annotation=option.annotation)
    if kind is None:
        return region("real")
    if kind is bool or kind is typing.Literal:
        return region("set", members=args or (False, True))
    if isinstance(kind, enum.EnumMeta):
        return region("set", members=tuple(kind))
    if kind is str:
        return region("language", language="unicode")
    if isinstance(kind, type) and kind in _SCALARS:
        return region(_SCALARS[kind])
    if scalar_type(kind):
        return region("real")
    if is_array(kind):
        return region("real", shape=("n",))
    if kind not in SEQUENCES or len(set(map(repr, option.arguments))) > 1:
        return None
    element = region_of(name, args[0] if args else None, depth + 1)
    if element is None or (element.shape and is_array(Option(element.annotation).kind)):
        return None
    is_fixed = kind is tuple and bool(args) and ... not in args
    length: int | str = len(args) if is_fixed else f"len({name})" + "'" * depth
    return dataclasses.replace(
        element,
        shape=(length, *element.shape),
        may_be_empty=element.may_be_empty or not is_fixed,
        annotation=option.annotation,
    )


def record_fields(cls: Any) -> dict[str, Parameter] | None:
    """The constructor's parameters, if `cls` is a class written in Python."""
    if not isinstance(cls, type) or cls.__module__ in sys.stdlib_module_names:
        return None
    found = parameters(cls)
    return found and {name: p for name, p in found.items() if p.kind not in VARIADIC}
