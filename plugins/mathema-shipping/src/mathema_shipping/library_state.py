"""Give a worker's libraries the settings that they have in the caller, for one task."""

from __future__ import annotations

import contextvars
import enum
import importlib
import inspect
import io
import pickle
import re
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from mathema.errors import StateLost
from mathema.sandbox.calling import undoing

from .reached import ABSENT, CONTAINERS, Address, Reached, fields_of, has_fields, value_at

MAX_NESTING = 6  # of a value that is compared


@dataclass(frozen=True)
class Variable:
    """One variable as the caller has it. `pickled` is None if its value cannot be sent."""

    address: Address
    description: str
    pickled: bytes | None


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, pid: Any) -> Any:
        return sys.intern(pid[0].decode(errors="surrogatepass"))


def keeping_identity(obj: Any) -> Any:
    """A pickler's `persistent_id`, for what a library may compare with `is`."""
    if type(obj) is object:
        raise pickle.PicklingError("a copy of a sentinel is not that sentinel")
    return (obj.encode(errors="surrogatepass"),) if type(obj) is str else None


def capture(
    roots: Iterable[Any], dumps: Callable[[Any], bytes | None], with_project: bool
) -> list[Variable]:
    """The variables that these functions reach. A holder comes before its attributes."""
    variables = Reached(roots, with_project).variables
    return [
        Variable(address, _describe(value), dumps(value))
        for address, value in sorted(variables.items(), key=lambda pair: len(pair[0]))
    ]


def adopt(variables: Iterable[Variable]) -> None:
    """Set each variable that differs here, until the task ends."""
    for variable in variables:
        name = ".".join(variable.address)
        try:
            if variable.address[0] not in sys.modules:
                importlib.import_module(variable.address[0])
            if _describe(value_at(variable.address)) == variable.description:
                continue
            if variable.pickled is None:
                raise pickle.PicklingError("its value cannot be pickled")
            _set(variable.address, _Unpickler(io.BytesIO(variable.pickled)).load())
        except Exception as error:  # importing and unpickling run the library's code
            raise StateLost(
                f"`{name}` has a value in this process that a worker cannot be given ({error}); "
                "use `isolate=False`"
            ) from None


def _set(address: Address, value: Any) -> None:
    holder, name, old = value_at(address[:-1]), address[-1], value_at(address)
    if type(old) is type(value) and isinstance(old, dict | list | set):
        # In place, since other modules may have imported the same object.
        undoing.callback(_refill, old, old.copy())
        _refill(old, value)
        return
    # An object's own `__setattr__` may refuse, or convert what is already converted.
    is_plain = has_fields(holder) and not isinstance(holder, threading.local)
    assign: Any = object.__setattr__ if is_plain else setattr
    remove: Any = object.__delattr__ if is_plain else delattr
    assign(holder, name, value)
    if old is ABSENT:
        undoing.callback(remove, holder, name)
    else:
        undoing.callback(assign, holder, name, old)


def _refill(container: Any, contents: Any) -> None:
    container.clear()
    if isinstance(container, list):
        container.extend(contents)
    else:
        container.update(contents)


def _describe(value: Any) -> str:
    """Text that is the same for like values in two processes."""
    if value is ABSENT:
        return ""
    # Its attributes are compared one by one, at their own addresses.
    if has_fields(value) and fields_of(value):
        return _name(type(value))
    return _contents(value, ())


def _contents(value: Any, outer: tuple[int, ...]) -> str:
    kind = type(value)
    if kind is int:
        return hex(value)  # `repr` refuses a long one
    if kind in (str, float, bool, bytes):
        return repr(value)
    if issubclass(kind, enum.Enum):
        return f"{_name(kind)}.{value.name}"
    if id(value) in outer or len(outer) > MAX_NESTING:
        return _name(kind)
    outer = (*outer, id(value))
    if issubclass(kind, CONTAINERS):
        items = dict.items(value) if issubclass(kind, dict) else value
        parts = [_contents(item, outer) for item in list(items)]
        is_unordered = kind in (dict, set, frozenset)  # their order may follow the hash seed
        return f"{_name(kind)}({', '.join(sorted(parts) if is_unordered else parts)})"
    if inspect.isfunction(value):
        return f"{_name(value)} at line {value.__code__.co_firstlineno}"
    if inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value):
        return _name(value)
    if kind is contextvars.ContextVar:
        unset = value not in contextvars.copy_context()
        return _name(kind) if unset else f"{_name(kind)}({_contents(value.get(), outer)})"
    if has_fields(value) and (fields := fields_of(value)):
        return f"{_name(kind)}({_contents(fields, outer)})"
    if kind.__module__ == "numpy" and hasattr(value, "tolist"):  # its `repr` rounds and cuts
        return f"{value.dtype}({_contents(value.tolist(), outer)})"
    try:
        text = repr(value)
    except Exception:  # a library's own code, such as a proxy that is not bound
        return _name(kind)
    # A lock, a stream or a logger shows where it is, and not a value.
    return _name(kind) if text.startswith("<") else re.sub(r" at 0x\w+", "", text)


def _name(thing: Any) -> str:
    own = getattr(thing, "__qualname__", None) or getattr(thing, "__name__", "")
    return f"{getattr(thing, '__module__', '')}.{own}"
