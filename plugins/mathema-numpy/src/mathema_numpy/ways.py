"""The slower ways of lifting, which are only taken once the usual way has fallen short."""

from __future__ import annotations

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from weakref import WeakSet


@dataclass(frozen=True)
class Ways:
    """How one lift is made."""

    keeps_scalars: bool = False  # a float64 is not handed back as a plain number
    copies_arguments: bool = False  # so that the function may change them
    followed: frozenset[Any] = frozenset()  # numpy's functions whose Python is read


WAYS: ContextVar[Ways] = ContextVar("ways")
# The contexts in which a plain number that may be an infinity or nan was chosen from.
discarding: WeakSet[object] = WeakSet()


def current() -> Ways:
    """Those of the lift that is being made."""
    return WAYS.get(Ways())
