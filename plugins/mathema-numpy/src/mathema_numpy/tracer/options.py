"""The one gate through which a definition is called, so that none can ignore an option.

A definition understands the parameters that it names. It may not have a `**` parameter, unless it
is marked as handing all of it to the library. Any other option ends the run, unless it has its
default value or the definition declares what it does.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np
from mathema.signatures import bind

from .array import Traced
from .tape import refuse

Routine = Callable[..., Any]
R = TypeVar("R", bound=Routine)

_harmless: dict[Routine, frozenset[str]] = {}
_spoiling: dict[Routine, Mapping[str, int]] = {}
_passing_on: set[Routine] = set()


def given(option: object) -> bool:
    """Whether an optional argument is neither None nor numpy's mark for a missing one."""
    return option is not None and not _is_unset(option)


def _is_unset(option: object) -> bool:
    return type(option).__name__ == "_NoValueType"


def harmless(*names: str) -> Callable[[R], R]:
    """Declare keywords that cannot change what the routine returns, or what it leaves behind."""

    def declare(formula: R) -> R:
        _harmless[formula] = frozenset(names)
        return formula

    return declare


def spoils(**positions: int) -> Callable[[R], R]:
    """Declare keywords that let the routine overwrite an argument, with that one's position."""

    def declare(formula: R) -> R:
        _spoiling[formula] = positions
        return formula

    return declare


def passes_on(formula: R) -> R:
    """Declare that the options in `**` go whole to the call that makes the result."""
    _passing_on.add(formula)
    return formula


@cache
def _signature(routine: Routine) -> inspect.Signature:
    return inspect.signature(routine)


@cache
def _defaults(real: Routine | None) -> Mapping[str, object]:
    try:
        parameters = inspect.signature(real).parameters if real else {}
    except (TypeError, ValueError):  # compiled code need not have a signature
        return {}
    return {name: each.default for name, each in parameters.items()}


@dataclass(frozen=True)
class Definition:
    """What stands for a library's routine on traced arrays."""

    name: str
    formula: Routine
    real: Routine | None = None  # the routine, whose signature says what its defaults are

    def __post_init__(self) -> None:
        if self._takes_any_keyword() and self.written not in _passing_on:
            raise TypeError(f"the definition of `{self.name}` could ignore an option")

    @property
    def written(self) -> Routine:
        """The function as it stands in the source."""
        return self.formula.func if isinstance(self.formula, partial) else self.formula

    def _takes_any_keyword(self) -> bool:
        parameters = _signature(self.formula).parameters.values()
        return any(each.kind is each.VAR_KEYWORD for each in parameters)

    def __call__(self, /, *args: Any, **options: Any) -> Any:
        spoiling = _spoiling.get(self.written, {})
        spoilt = [position for name, position in spoiling.items() if options.pop(name, False)]
        options = {name: each for name, each in options.items() if self._matters(name, each)}
        try:
            bind(_signature(self.formula), args, options)
        except TypeError:
            refuse(f"`{self.name}` has no formula for these arguments")
        result = self.formula(*args, **options)
        for position in spoilt:
            if position >= len(args):
                refuse(f"`{self.name}` may overwrite an argument that is given by name")
            forget(args[position])
        return result

    def _matters(self, name: str, option: object) -> bool:
        if _is_unset(option):
            return False
        if name in _signature(self.formula).parameters or self._takes_any_keyword():
            return True
        if name not in _harmless.get(self.written, ()) and not self._is_default(name, option):
            refuse(f"`{self.name}` has no formula with this `{name}`")
        return False

    def _is_default(self, name: str, option: object) -> bool:
        default = _defaults(self.real).get(name, inspect.Parameter.empty)
        is_plain = option is None or type(option) in (bool, int, float, str)
        return is_plain and type(option) is type(default) and option == default


def forget(array: object) -> None:
    """Leave an array with no formula, so that a result or a test that reads it is refused."""
    if type(array) is Traced:
        values = array.tape.values[array.ids]
        array.ids[...] = array.tape.record("an overwritten array", values, varies=array.ids >= 0)
    elif isinstance(array, np.ndarray):
        refuse("a routine may overwrite an array that is not traced")


def definitions(
    formulas: Mapping[str, Routine], real: Callable[[str], Routine | None]
) -> dict[str, Definition]:
    """A table of formulas behind the gate. `real` finds the routine of each name."""
    return {name: Definition(name, formula, real(name)) for name, formula in formulas.items()}
