"""What the stand-ins of every library share."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

from ..signals import unfollowed

__all__ = ["Table", "closed_over", "unfollowed"]
F = TypeVar("F", bound=Callable[..., Any])


class Table(dict[tuple[str, str], Callable[[FunctionType], Any]]):
    """By a function's module and name: what makes its stand-in, given the function."""

    def replaces(self, module: str, *names: str) -> Callable[[F], F]:
        """Register a stand-in."""

        def register(stand_in: F) -> F:
            self.update({(module, name): lambda real: stand_in for name in names})
            return stand_in

        return register

    def makes(self, module: str, name: str) -> Callable[[F], F]:
        """Register a maker of stand-ins for a decorator's wrappers. It may give None."""

        def register(make: F) -> F:
            self[module, name] = make
            return make

        return register


def closed_over(function: FunctionType) -> dict[str, Any]:
    """The variables of a wrapper's decorator."""
    return dict(inspect.getclosurevars(function).nonlocals)
