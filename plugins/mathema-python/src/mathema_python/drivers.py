"""Functions for code that drives an object, each beside what the lifter makes of it."""

from __future__ import annotations

import dis
from collections.abc import Callable, Sequence
from typing import Any

from mathema.ir import Declined, Value

from .attributes import hides_fields
from .classes import defines, is_class, is_python_above
from .in_place import shares
from .machine import Handler, Machine
from .values import UNREAD, Keywords, Ref, alternatives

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
    hides_fields.add(m.context)
    return m.new(cls, {})


def any_log() -> list[Any]:
    """A list that stands for every list, so it can only be appended to."""
    return []


def lift_any_log(m: Machine, args: Sequence[Value], kwargs: Keywords) -> Value:
    """The same on symbolic values."""
    return m.new(list, UNREAD)


def drop_log(subject: Any, name: str) -> None:
    """Take away a field, which must hold a list of its own."""
    object.__delattr__(subject, name)


def lift_drop_log(m: Machine, args: Sequence[Value], kwargs: Keywords) -> None:
    """The same on symbolic values."""
    subject, name = args

    def without(fields: Keywords) -> Keywords:
        held = (each for _, each in alternatives(fields.get(name)))
        if not all(type(each) is Ref and each.kind is list for each in held):
            raise Declined(f"`{name}` may not be a list of the object's own")
        return {key: each for key, each in fields.items() if key != name}

    if type(subject) is not Ref or shares(m, subject):
        raise Declined("a field shares a list, a dict or an object with something else")
    hides_fields.add(m.context)
    m.update(subject, without)


LIFTS: dict[int, Callable[[Machine, Sequence[Value], Keywords], Value]] = {
    id(unless_refused): lift_unless_refused,
    id(blank): lift_blank,
    id(any_log): lift_any_log,
    id(drop_log): lift_drop_log,
}
