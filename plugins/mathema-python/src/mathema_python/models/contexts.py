"""The standard library's context managers."""

from __future__ import annotations

import contextlib
import warnings

from mathema.ir import Declined, Value

from ..classes import descends, is_class
from ..machine import Handler, Machine, Thunk
from ..sorts import CLASS, STR
from ..values import Manager, Unknown
from .catalogue import model

_FILTERING = object()  # in the memo, while the filters are sure to be put back
_HARMLESS = ("ignore", "always", "default", "module", "once")


def _managed(m: Machine, within: Manager) -> Value:
    value = Unknown("looks into a context manager")
    m.memo[value] = within
    return value


@model(contextlib.suppress, errors=CLASS)
def _suppress(m: Machine, *errors: Value) -> Value:
    if not all(type(each) is type and descends(each, Exception) for each in errors):
        raise Declined("what this suppresses is not a fixed class of exception")

    def within(body: Thunk) -> None:
        handler = Handler(errors)

        def run() -> None:
            with m.handling((*m.handlers, handler)):
                body()

        m.catch(handler, run)

    return _managed(m, Manager(within))


@model(warnings.catch_warnings)
def _catch_warnings(m: Machine) -> Value:
    entered = m.cell(False)

    def within(body: Thunk) -> None:
        if m.heap[entered] is not False:
            raise Declined("enters one `catch_warnings` twice")
        m.heap[entered], outer = True, m.memo.get(_FILTERING)
        m.memo[_FILTERING] = True
        try:
            body()
        finally:
            m.memo[_FILTERING] = outer

    return _managed(m, Manager(within))


@model(warnings.simplefilter, action=STR, category=CLASS)
def _filter(m: Machine, action: Value, category: Value = Warning) -> None:
    if type(action) is not str or action not in _HARMLESS:
        raise Declined("may turn a warning into an exception")
    if not m.memo.get(_FILTERING) or not (is_class(category) and descends(category, Warning)):
        raise Declined("changes the filters of warnings, which outlive the call")
