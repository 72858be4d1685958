"""Lift a call that may change its arguments, and give what it leaves of them.

The arguments are put in the heap, as if the call had made them. That is only right if nothing else
holds their parts, which a value outside the heap cannot show. So each earlier result is looked at
before it leaves the heap.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn
from weakref import WeakSet

from mathema.ir import Complex, Declined, Instance, Lifted, Node, Unlifted, Value, Vector
from mathema.libraries import Foreign

from . import sequences
from .classes import is_member, is_python_above
from .machine import Machine
from .results import Outcomes, outcomes
from .values import Ref, alternatives, is_tuple, lower

_SCALARS = (Node, Complex, bool, int, float, str, type(None))
_OF_VALUES = ("decimal", "fractions", "datetime")  # whose objects never change
_entangled: WeakSet[object] = WeakSet()  # the contexts in which some object shares a part


@dataclass(frozen=True)
class InPlace:
    """Stands for a function, to ask the lifter for a `Changes`."""

    function: Any

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise Declined("only source code shows what a call leaves of its arguments")


@dataclass
class Changes(Lifted):
    """A call, with its arguments as they are left beside each of its returns."""

    left: list[tuple[Value, ...]] = field(default_factory=list)
    result_shares: bool = False  # it holds a part twice, or a list or dict from outside the call
    uses_library: bool = False  # then a plain number may stand for one of a library's


def _is_immutable(value: Value) -> bool:
    return isinstance(value, Foreign) and value.kind.__module__ in _OF_VALUES


def _changeable(m: Machine, value: Value, seen: set[int]) -> Iterator[bool]:
    """For each list, dict and object in a value, whether something else holds it too."""
    for _, one in alternatives(value):
        if type(one) in (list, dict) or (isinstance(one, Foreign) and not _is_immutable(one)):
            yield True
            continue
        if type(one) in (Ref, Instance) or (isinstance(one, Vector) and one.kind is not tuple):
            yield id(one) in seen
            if id(one) in seen:
                continue
            seen.add(id(one))
        inside = m.heap[one] if type(one) is Ref else one.fields if type(one) is Instance else one
        yield from _in_contents(m, inside, seen)


def _in_contents(m: Machine, contents: Value, seen: set[int]) -> Iterator[bool]:
    """The shapes that contents may have exclude each other, so they share nothing."""
    before = set(seen)
    for _, one in alternatives(contents):
        own = set(before)
        for part in one.values() if type(one) is dict else one if is_tuple(one) else ():
            yield from _changeable(m, part, own)
        seen |= own


def shares(m: Machine, value: Value) -> bool:
    """Whether a change to one part of a value could show in another, or outside it."""
    return any(any(_changeable(m, one, set())) for _, one in alternatives(value))


def note_result(m: Machine, result: Value) -> None:
    """Remember that an object which a later call may be given shares a part."""
    is_object = (
        type(one) is Ref and one.kind not in (list, dict) for _, one in alternatives(result)
    )
    if any(is_object) and shares(m, result):
        _entangled.add(m.context)


def owned(m: Machine, value: Value, made: dict[int, Value]) -> Value:
    """A value with its lists, dicts and objects in the heap."""
    if type(value) in _SCALARS or is_member(value) or _is_immutable(value):
        return lower(value)
    if is_tuple(value):
        return tuple.__new__(type(value), [owned(m, each, made) for each in value])
    if type(value) is Vector and value.kind is tuple:
        return value
    if id(value) not in made:
        made[id(value)] = m.new(*_kind_and_contents(m, value, made))
    return made[id(value)]


def _kind_and_contents(m: Machine, value: Value, made: dict[int, Value]) -> tuple[type, Value]:
    if type(value) is Vector and value.kind is list:
        items = sequences.view(m, value)
        return list, owned(m, items, made) if type(items) is tuple else items
    if type(value) is list:
        return list, owned(m, tuple(value), made)
    if type(value) is dict:
        return dict, {key: owned(m, each, made) for key, each in value.items()}
    if type(value) is Instance and is_python_above(value.cls):
        return value.cls, {name: owned(m, each, made) for name, each in value.fields.items()}
    kind = value.cls if type(value) is Instance else getattr(value, "kind", type(value))
    raise Declined(f"changes to a `{getattr(kind, '__name__', kind)}` are not followed")


def run(
    m: Machine, function: Any, args: Sequence[Value], kwargs: dict[str, Value]
) -> tuple[Outcomes, bool]:
    """Each shape of `(result, arguments)`, and whether the result shares a part."""
    if m.context in _entangled:
        raise Declined("an object shares a list, a dict or another object with something else")
    made: dict[int, Value] = {}
    given = [owned(m, each, made) for each in (*args, *kwargs.values())]
    keywords = dict(zip(kwargs, given[len(args) :], strict=True))
    result = m.call(function, *given[: len(args)], **keywords)
    first = len(m.failures)
    try:
        return outcomes(m, (result, tuple(given))), shares(m, result)
    finally:  # an object may well hold an infinity
        m.failures[first:] = [replace(each, error=Unlifted) for each in m.failures[first:]]


def changes(m: Machine, lifted: Lifted, result_shares: bool) -> Changes:
    """A lift of `run`, with the results and the arguments taken apart."""
    results = [(when, result) for when, (result, _) in lifted.returns]
    left = [arguments for _, (_, arguments) in lifted.returns]
    parts: dict[str, Any] = {**vars(lifted), "returns": results}
    return Changes(**parts, left=left, result_shares=result_shares, uses_library=m.foreign)
