"""The context under which Decimals are computed: the thread's own, or that of a `with`."""

from __future__ import annotations

import decimal
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from mathema.ir import Declined, Value
from mathema.ir.ops import DECIMAL_MODES
from mathema.libraries import Exact, Host, Thunk

from .amounts import MAX_DIGITS
from .catalogue import INT, NONE, STR, is_symbolic, methods, model, really

_CURRENT = object()  # among a host's notes: the `LocalContext` of the innermost `with`
_TRAPS = {decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow}
_EXPONENTS = 999_999  # the default, which amounts of `MAX_DIGITS` stay far inside


@dataclass(frozen=True, eq=False)
class Settings(Exact):
    """What matters of a context that has the usual traps and exponents."""

    prec: int
    rounding: str


@dataclass(eq=False)
class LocalContext(Exact):
    """The context of a `with`. Its settings are in the host's heap, as a branch may change them."""

    kind = decimal.Context

    def attribute(self, host: Host | None, name: str) -> Value:
        if host is None or name not in ("prec", "rounding"):
            return NotImplemented
        return getattr(_stored(host, self), name)

    def returned(self, host: Host) -> Value:
        raise Declined("returns a decimal context")


@dataclass(eq=False)
class Manager(Exact):
    """What `localcontext` gives. The settings are copied when it is made."""

    settings: Settings
    is_used: bool = False
    changes_settings = True  # so the lifter must run nothing out of its turn

    def within(self, host: Host, body: Thunk) -> None:
        self.entered(host, lambda context: body())

    def entered(self, host: Host, body: Callable[[Value], Value]) -> None:
        if self.is_used:
            raise Declined("enters one `localcontext` twice")
        self.is_used = True
        outer, context = host.notes.get(_CURRENT), LocalContext()
        host.store(context, self.settings)
        host.notes[_CURRENT] = context
        try:
            body(context)
        finally:
            host.notes[_CURRENT] = outer

    def returned(self, host: Host) -> Value:
        raise Declined("returns a decimal context")


def _stored(host: Host, context: LocalContext) -> Settings:
    try:
        settings: Settings = host.load(context)
    except Declined:
        raise Declined("the settings of a decimal context depend on a branch") from None
    return settings


def _settings_of(context: decimal.Context) -> Settings:
    traps = {signal for signal, is_set in context.traps.items() if is_set}
    is_wide = min(-context.Emin, context.Emax) >= _EXPONENTS and not context.clamp
    if traps != _TRAPS or not is_wide:
        raise Declined("the decimal context has traps or exponents of its own")
    return _checked(Settings(context.prec, context.rounding))


def _checked(settings: Settings) -> Settings:
    is_digits = type(settings.prec) is int and 1 <= settings.prec <= MAX_DIGITS
    if not is_digits or type(settings.rounding) is not str:
        raise Declined("this setting of a decimal context is not lifted")
    if settings.rounding not in DECIMAL_MODES:
        raise Declined("this rounding mode is not one of `decimal`'s")
    return settings


def current(host: Host) -> Settings:
    """The settings in force."""
    context = host.notes.get(_CURRENT)
    return _stored(host, context) if context else _settings_of(decimal.getcontext())


def mode_of(host: Host, rounding: Value) -> str:
    """The rounding mode that an argument names, or else the context's."""
    settings = current(host)
    return _checked(
        replace(settings, rounding=settings.rounding if rounding is None else rounding)
    ).rounding


def in_context(host: Host, function: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Value:
    """Ask `decimal` itself under the settings in force, and leave the thread's flags alone."""
    settings = current(host)
    with decimal.localcontext() as context:
        context.prec, context.rounding = settings.prec, settings.rounding
        return really(host, function, *args, **kwargs)


@model(decimal.localcontext, ask=None, ctx=NONE, prec=INT | NONE, rounding=STR | NONE)
def _local(host: Host, ctx: None = None, *, prec: Value = None, rounding: Value = None) -> Manager:
    changes = {"prec": prec, "rounding": rounding}
    changes = {name: value for name, value in changes.items() if value is not None}
    if changes and not is_symbolic(prec):
        really(host, decimal.localcontext, **changes)  # older versions take no keywords
    return Manager(_checked(replace(current(host), **changes)))


@model(decimal.getcontext, ask=None)
def _get(host: Host) -> Value:
    context = host.notes.get(_CURRENT)
    if context is None:
        raise Declined("uses the thread's decimal context, which outlives the call")
    return context


_CONTEXT = frozenset([decimal.Context])


@model(
    *methods(decimal.Context, "__setattr__"), ask=None, context=_CONTEXT, name=STR, value=INT | STR
)
def _set(host: Host, context: Value, name: str, value: Value, /) -> None:
    if type(context) is not LocalContext or name not in ("prec", "rounding"):
        raise Declined(f"sets `{name}` of a decimal context")
    host.store(context, _checked(replace(_stored(host, context), **{name: value})))
