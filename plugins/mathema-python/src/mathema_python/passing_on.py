"""A library's scalars that one call of a claim returns and another is given.

A claim holds them as plain numbers, so what the lifter returned is remembered for each case.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from mathema import ir
from mathema.ir import Declined, Exported, Instance, Node, Value, Vector

from .machine import Machine


@dataclass
class _Returned:
    narrow: set[Node] = field(default_factory=set)  # a library's, which may wrap around or round
    doubtful: dict[int, Value] = field(default_factory=dict)  # by identity; may be a library's


_returned: WeakKeyDictionary[object, _Returned] = WeakKeyDictionary()


def _record_of(m: Machine) -> _Returned:
    return _returned.setdefault(m.context, _Returned())


def _parts(value: Value) -> Iterator[Value]:
    """The numbers and lists in a value. An array keeps its own class, so it is left out."""
    if isinstance(value, Instance):
        value = value.fields
    if isinstance(value, tuple | list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _parts(each)
    elif type(value) in (Node, bool, int):
        yield ir.node(value)
    elif isinstance(value, Vector) and not isinstance(value, Exported):
        yield value


def note_scalar(m: Machine, number: Value, original: Value = None) -> None:
    """Remember the plain number for which a library's value was returned."""
    if type(number) is Node and (number.type == "int" or getattr(original, "is_narrow", False)):
        _record_of(m).narrow.add(number)


def note_result(m: Machine, result: Value) -> None:
    """Remember the result of a call that used a library."""
    if m.foreign:
        computed = (e for e in _parts(result) if type(e) is not Node or e.op != "const")
        _record_of(m).doubtful.update((id(each), each) for each in computed)


def check_arguments(m: Machine, arguments: Value) -> None:
    """Treat what an earlier call may have made with a library as that library's."""
    record = _record_of(m)
    for each in _parts(arguments):
        if type(each) is Node and each in record.narrow:
            raise Declined("is given a library's integer or float32 that another call returned")
        if id(each) in record.doubtful:
            m.foreign = True
