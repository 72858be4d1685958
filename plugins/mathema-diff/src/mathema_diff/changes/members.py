"""What can be called in a module, besides the functions and methods that are written there."""

from __future__ import annotations

import inspect
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, partial, singledispatchmethod
from types import ModuleType
from typing import Any

from mathema.origins import is_project_class, is_project_file
from mathema.registry import registry

_PARTS = {"setter": "fset", "deleter": "fdel"}


@dataclass(frozen=True)
class Member:
    """A name that can be called."""

    qualname: str
    part: str = ""  # the attribute of its descriptor that holds the function
    suffix: str = ""  # which tells a property's setter from its getter
    origin: str = ""  # the function's own key, if this is only another name for it
    obstacle: str = ""  # why it is not called


def stored(module: ModuleType, qualname: str) -> Any:
    """What a name holds, before any descriptor has a say."""
    value: Any = module
    for name in qualname.split("."):
        value = inspect.getattr_static(value, name)
    return value


def access(module: ModuleType, qualname: str) -> str:
    """How the member of a class is used; empty for anything else."""
    member = stored(module, qualname) if "." in qualname else None
    if isinstance(member, property | cached_property):
        return "a property"
    if isinstance(member, staticmethod | classmethod):
        return "a static or class method"
    return "a method" if inspect.isfunction(member) else ""


def other_members(module: ModuleType, listed: Collection[str]) -> Iterator[Member]:
    """`listed` are the names of the classes and the functions that are written in the module."""
    written = registry().api("records").definitions(module.__file__ or "")
    defined = {each.qualname for each in written}
    for name, value in list(vars(module).items()):
        if name in listed and inspect.isclass(value):
            yield from _of_class(name, value)
        elif name not in listed and not name.startswith("_") and not inspect.isclass(value):
            yield from _of_value(module, name, value, name in defined)


def _of_value(module: ModuleType, name: str, value: Any, is_defined: bool) -> Iterator[Member]:
    if not callable(value):
        return
    if origin := _origin(value):
        # A module that imports a function for its own use does not offer it.
        is_offered = hasattr(module, "__path__") or name in vars(module).get("__all__", ())
        if is_offered or value.__module__ == module.__name__:
            yield Member(name, origin=origin)
    elif isinstance(value, partial) or is_project_class(type(value)):
        yield Member(name)
    elif is_defined:
        yield Member(name, obstacle=f"its decorator makes it a `{type(value).__name__}`")


def _of_class(prefix: str, cls: type) -> Iterator[Member]:
    for name, member in list(vars(cls).items()):
        qualname = f"{prefix}.{name}"
        if isinstance(member, property):
            parts = ((suffix, part) for suffix, part in _PARTS.items() if getattr(member, part))
            yield from (Member(qualname, part, suffix) for suffix, part in parts)
        elif isinstance(member, cached_property):
            yield Member(qualname, "func")
        elif isinstance(member, singledispatchmethod):
            yield Member(qualname, "func", obstacle="it is chosen by the type of its argument")
    inherited = {name: each for base in cls.__mro__[:0:-1] for name, each in vars(base).items()}
    for name, member in inherited.items():
        origin = _origin(member.fget if isinstance(member, property) else member)
        if origin and name not in vars(cls) and not name.startswith("_"):
            yield Member(f"{prefix}.{name}", origin=origin)


def _origin(value: Any) -> str:
    """The key of a function of the project; empty for anything else."""
    inner = inspect.unwrap(value) if "__wrapped__" in getattr(value, "__dict__", ()) else value
    is_own = inspect.isfunction(inner) and is_project_file(inner.__code__.co_filename)
    return f"{inner.__module__}.{inner.__qualname__}" if is_own else ""
