"""Two functions for code that drives an object, each beside what the lifter makes of it."""

from __future__ import annotations

import dis
from collections.abc import Callable, Sequence
from typing import Any

from mathema.ir import Declined, Value

from .classes import defines, is_class, is_python_above
from .machine import Handler, Machine
from .values import Keywords

_RAISE = dis.opmap["RAISE_VARARGS"]


def unless_refused(
    also: tuple[type[Exception], ...], function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> tuple[Any, ...]:
    """`(result,)`; or `()` if the call ends in a `raise`, an `assert` or one of these errors."""
    try:
        return (function(*args, **kwargs),)
    except Exception as error:
        last = error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        if isinstance(error, also) or (
            last and last.tb_frame.f_code.co_code[last.tb_lasti] == _RAISE
        ):
            return ()
        raise


def lift_unless_refused(m: Machine, args: Sequence[Value], kwargs: Keywords) -> Value:
    """The same on symbolic values."""
    also, function, *rest = args
    path, waiting, handler = m.path, len(m.exits), Handler(also, takes_refusals=True)
    with m.handling((*m.handlers, handler)):
        ends = m.attempt(lambda: (m.call(function, *rest, **kwargs),))
    refused = m.take(handler, waiting)
    for each in refused:
        each.value = ()
    return m.resume(refused + ends, path, waiting)


def blank(cls: type) -> Any:
    """An object that has no field yet."""
    return object.__new__(cls)


def lift_blank(m: Machine, args: Sequence[Value], kwargs: Keywords) -> Value:
    """The same on symbolic values."""
    (cls,) = args
    if not (is_class(cls) and is_python_above(cls)) or defines(cls, "__del__"):
        raise Declined("this class is not made in the usual way")
    return m.new(cls, {})


LIFTS = {id(unless_refused): lift_unless_refused, id(blank): lift_blank}
