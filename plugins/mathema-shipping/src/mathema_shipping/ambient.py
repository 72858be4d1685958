"""Settings of a whole process that bear on a call: the environment, and how libraries round."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from importlib import import_module
from typing import Any, NamedTuple


class Setting(NamedTuple):
    """Both functions take the library's module."""

    read: Callable[[Any], Any]  # None if it is the default
    applied: Callable[[Any, Any], AbstractContextManager[Any]]


def _decimal_context(decimal: Any) -> Any:
    context = decimal.getcontext().copy()
    context.clear_flags()
    traps = [decimal.DivisionByZero, decimal.Overflow, decimal.InvalidOperation]
    default = decimal.Context(28, decimal.ROUND_HALF_EVEN, -999999, 999999, 1, 0, [], traps)
    return None if repr(context) == repr(default) else context


def _numpy_errors(numpy: Any) -> Any:
    return {kind: how for kind, how in numpy.geterr().items() if how == "raise"} or None


# A worker's provers use these libraries too, so a setting holds only while the function runs.
SETTINGS = {
    "decimal": Setting(_decimal_context, lambda decimal, context: decimal.localcontext(context)),
    "numpy": Setting(_numpy_errors, lambda numpy, errors: numpy.errstate(**errors)),
    "mpmath": Setting(
        lambda mpmath: None if mpmath.mp.prec == 53 else mpmath.mp.prec,
        lambda mpmath, bits: mpmath.workprec(bits),
    ),
}


def read() -> dict[str, Any]:
    """By library, each setting that is not its default here."""
    loaded = (name for name in SETTINGS if name in sys.modules)
    found = {name: SETTINGS[name].read(sys.modules[name]) for name in loaded}
    return {name: value for name, value in found.items() if value is not None}


def applier(settings: Mapping[str, Any]) -> Callable[[], AbstractContextManager[None]]:
    """What puts these settings in force for one call."""
    modules = {name: import_module(name) for name in settings}

    @contextmanager
    def applied() -> Iterator[None]:
        with ExitStack() as stack:
            for name, value in settings.items():
                stack.enter_context(SETTINGS[name].applied(modules[name], value))
            yield

    return applied


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Have exactly these environment variables for a while."""

    def become(wanted: Mapping[str, str]) -> None:
        for name in os.environ.keys() - wanted.keys():
            del os.environ[name]
        os.environ.update({k: v for k, v in wanted.items() if os.environ.get(k) != v})

    before = dict(os.environ)
    become(variables)
    try:
        yield
    finally:
        become(before)
