"""Special methods, which Python looks up on the class and never on the instance."""

from __future__ import annotations

import sys
from types import NoneType

from mathema.ir import Declined, Value, apply
from mathema.libraries import Foreign

from .classes import METHODS, lookup
from .machine import Machine
from .sorts import STAND_IN, not_understood, sort_of
from .values import Stream, is_view, kind_of, may_be_int

_RETURNS = {"__bool__": bool, "__float__": float, "__iter__": Stream, "__init__": NoneType}
_RETURNS |= dict.fromkeys(["__len__", "__int__", "__index__"], int)


def special(m: Machine, value: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """Call a special method. Without one, Python has fallbacks that are not followed."""
    cls = kind_of(value)
    method = lookup(cls, name)
    if sort_of(value) in STAND_IN or type(method) not in METHODS:
        raise not_understood(f"`{name}` of {{}}", value)
    result = m.call(method, value, *args, **kwargs)
    if name in _RETURNS and not isinstance(value, Foreign):
        return m.split(result, lambda one: _accepted(m, name, one))
    return result


def _accepted(m: Machine, name: str, result: Value) -> Value:
    """A special method's result, if it is one that Python takes."""
    if kind_of(result) is not _RETURNS[name] or may_be_int(result) or is_view(result):
        raise Declined(f"`{name}` returns what Python may refuse")
    if name == "__len__":
        m.require(apply("ge", result, 0), ValueError, "has a negative length")
        m.limit(result, sys.maxsize)
    return result
