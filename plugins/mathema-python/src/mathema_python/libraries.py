"""Calls into libraries whose plugins model them, and the values that those make."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from mathema.ir import Declined, Node, Value, Vector
from mathema.libraries import Foreign, Model

from . import sequences
from .host import host_of
from .machine import Machine
from .values import Choice, Ref, Stream, Unknown, lower


def run(m: Machine, model: Model, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """A model's result."""

    def call(values: list[Value]) -> Value:
        given = [_given(m, each) for each in values]
        keywords = dict(zip(kwargs, given[len(args) :], strict=True))
        return taken(m, model(host_of(m), *given[: len(args)], **keywords))

    if is_exact(model):
        m.refuse_foreign("arithmetic on exact numbers and dates")
    else:
        m.foreign = True
    return m.split_all([*args, *kwargs.values()], call)


def is_exact(model: Model | None) -> bool:
    """Whether a model takes and gives only Python's own numbers, and values that are `Exact`."""
    return getattr(model, "is_exact", False)


def _given(m: Machine, value: Value) -> Value:
    if type(value) is Unknown:
        raise Declined(value.reason)
    if type(value) is Ref and value.kind is dict and type(m.heap[value]) is dict:
        return {key: _given(m, each) for key, each in m.heap[value].items()}
    if type(value) is Stream:  # a library may read it, or may hold it as one object
        raise Declined("passes an iterator or a view of a dict to a library")
    if type(value) in (list, range) or (type(value) is Ref and value.kind is list):
        items = sequences.contents(m, value)
        if type(items) is Choice:
            raise Declined("passes a list whose length depends on a branch to a library")
        return Vector.of([_given(m, each) for each in items]) if type(items) is tuple else items
    if type(value) in (Ref, Choice):
        raise Declined("passes a library something that it is not known to take")
    return tuple(_given(m, each) for each in value) if type(value) is tuple else value


def taken(m: Machine, value: Value) -> Value:
    """What a model gave, as a value of the lifter's."""
    if type(value) is tuple:
        return tuple(taken(m, each) for each in value)
    if isinstance(value, Iterator):
        items = taken(m, tuple(value))
        return m.stream(view=lambda: items)
    if type(value) is Vector and value.kind is list:
        return m.new(list, sequences.view(m, value))
    if isinstance(value, Foreign) and getattr(value, "changes_settings", False):
        m.note_timing(changes_settings=True)
    if isinstance(value, Foreign) and m.rehearsals:  # a loop's state holds plain numbers only
        value = value.simplified(host_of(m))
    if type(value) is Node:
        m.computed(value)
    return lower(value)
