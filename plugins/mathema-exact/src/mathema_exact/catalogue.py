"""Every callable that this plugin models, by identity, with the classes that it accepts.

A model is reached only through its entry, which declines an argument of any other class, a subclass
too. The tests run every entry against the real callable.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from types import NoneType
from typing import Any, NoReturn, TypeVar

from mathema.ir import FALSE, Declined, Node, Value
from mathema.libraries import Exact, Host

from .amounts import is_moderate

F = TypeVar("F", bound=Callable[..., Value])
Classes = frozenset[type]

INT = frozenset([int, bool])
NONE = frozenset([NoneType])
STR = frozenset([str])
FLOAT = frozenset([float])  # only a constant that is the very decimal that it is written as
_OF_NODES = {"int": int, "bool": bool}


def class_of(value: Value) -> type | None:
    """The class of a value that a model may take; None for any other value."""
    if isinstance(value, Exact):
        return value.kind
    if isinstance(value, Node):
        return _OF_NODES.get(value.type)
    cls = type(value)
    if cls is float:
        is_as_written = math.isfinite(value) and Fraction(repr(value)) == value
        return cls if is_as_written else None
    if cls in (datetime, time):
        return cls if value.tzinfo is None and not value.fold else None
    return None if cls in (Decimal, Fraction) and not is_moderate(value) else cls


def is_symbolic(*values: Value) -> bool:
    """Whether any of the values is not a real object."""
    return any(isinstance(each, Exact | Node) for each in values)


def fail(host: Host, error: type[BaseException]) -> NoReturn:
    """Raise an exception in the lifted code."""
    host.require(FALSE, error)
    raise AssertionError("the path has ended")


def really(host: Host, function: Callable[..., Value], /, *args: Value, **kwargs: Value) -> Value:
    """Ask the library itself about real objects."""
    try:
        return function(*args, **kwargs)
    except (ArithmeticError, TypeError, ValueError) as error:
        fail(host, type(error))


@dataclass(frozen=True)
class Entry:
    """A callable and its model, which takes the host and then the callable's arguments."""

    real: Any
    run: Callable[..., Value]
    takes: Mapping[str, Classes]  # for each parameter of the model
    ask: Callable[..., Value] | None  # how to run the callable itself, if nothing is symbolic
    is_exact = True

    @cached_property
    def signature(self) -> inspect.Signature:
        """The ways of calling that are understood."""
        return inspect.signature(self.run)

    def __call__(self, host: Host, /, *args: Value, **kwargs: Value) -> Value:
        name = getattr(self.real, "__qualname__", "this")
        try:
            given = self.signature.bind(host, *args, **kwargs).arguments
        except TypeError:
            raise Declined(f"these arguments of `{name}` are not lifted") from None
        for parameter, value in list(given.items())[1:]:
            if class_of(value) not in self.takes[parameter]:
                raise Declined(f"passing {_named(value)} to `{name}` is not lifted")
        if self.ask and not is_symbolic(*args, *kwargs.values()):
            return self.ask(host, self.real, *args, **kwargs)
        return self.run(host, *args, **kwargs)


def _named(value: Value) -> str:
    if isinstance(value, Node):
        return "a float" if value.type == "real" else f"this {value.type}"
    if type(value) in (datetime, time) and value.tzinfo:
        return "a time with a zone"
    return f"this `{(value.kind if isinstance(value, Exact) else type(value)).__name__}`"


CATALOGUE: dict[int, Entry] = {}


def model(
    *callables: object, ask: Callable[..., Value] | None = really, **takes: Classes
) -> Callable[[F], F]:
    """Register a model of these callables, with the classes that each parameter accepts."""

    def register(run: F) -> F:
        if list(inspect.signature(run).parameters)[1:] != list(takes):
            raise TypeError(f"the entry for {callables} does not list its model's parameters")
        for real in callables:
            CATALOGUE[id(real)] = Entry(real, run, takes, ask)
        return run

    return register


def methods(cls: type, *names: str) -> list[Any]:
    """What a class or a base below `object` holds under each name, if this Python has it."""
    found = (next((vars(b)[n] for b in cls.__mro__[:-1] if n in vars(b)), None) for n in names)
    return [each for each in found if each is not None]
