"""The formula behind a call, and an input for each of its branches. A plugin does the work."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .errors import MathemaError
from .registry import registry
from .semantics.lifting import LiftingContext


def to_sympy(fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """The formula that a call computes: `.formula`, `.assumptions`, `.value` and `.pretty()`.

    Raises `NotImplementedError`, naming the operation and its line, if there is no exact one.
    """
    return _tracer("to_sympy")(fn, args, kwargs, LiftingContext({}))


def explore(fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Arguments shaped like these, one set for each branch and each boundary that is found."""
    return _tracer("explore")(fn, args, kwargs, LiftingContext({}))


def _tracer(name: str) -> Any:
    for provider in registry().providers("tracers"):
        if provider.name == name and (run := registry().load(provider)):
            return run
    raise MathemaError(f"`mathema.{name}` needs the `numpy` extra; see `mathema plugins`")
