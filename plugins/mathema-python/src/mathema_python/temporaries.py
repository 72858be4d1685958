"""Objects that one call of a claim makes for the next, which may fill in their private caches.

Each real run makes such an object afresh for its one use, so nothing else sees the change.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from mathema.ir import Declined, Instance, Value

from . import in_place
from .machine import Heap, Machine
from .values import UNBOUND, Ref, alternatives, is_tuple


@dataclass
class _Made:
    """By identity. The objects are kept, so that no other gets the same id."""

    fresh: dict[int, Instance] = field(default_factory=dict)
    changed: dict[int, Instance] = field(default_factory=dict)


_made: WeakKeyDictionary[object, _Made] = WeakKeyDictionary()


def note_result(m: Machine, result: Value, shapes: Sequence[Value]) -> None:
    """Remember a returned object that shares no part with anything else."""
    is_new = all(type(each) is Ref for _, each in alternatives(result))
    if is_new and not m.foreign and not in_place.shares(m, result):
        objects = (each for each in shapes if type(each) is Instance)
        _made.setdefault(m.context, _Made()).fresh.update((id(each), each) for each in objects)


def among(context: object, arguments: Sequence[Value]) -> list[Instance]:
    """The arguments that are such objects. One that a call has changed cannot be used again."""
    made = _made.get(context, _Made())
    if any(id(each) in made.changed for each in arguments):
        raise Declined("is given an object that an earlier call has changed")
    return [each for each in arguments if id(each) in made.fresh]


def spend(m: Machine, objects: Sequence[Instance], places: dict[int, Value], before: Heap) -> None:
    """Decline unless the call has changed only private fields, and take those off the objects.

    The real objects change too, so those fields no longer say what was returned.
    """
    _made[m.context].changed.update((id(each), each) for each in objects)
    changes = {place: _changed_fields(m, place, old) for place, old in before.items()}
    for each in list(_objects_in(objects)):
        for name in changes[places[id(each)]]:
            each.fields.pop(name, None)


def _changed_fields(m: Machine, place: Ref, old: Value) -> set[str]:
    shapes = [new for _, new in alternatives(m.heap[place]) if new is not old]
    if shapes and (place.kind in (list, dict) or any(type(new) is not dict for new in shapes)):
        raise Declined("changes a list or a dict that outlives the call")
    names = {name for new in shapes for name in new if new[name] is not old.get(name, UNBOUND)}
    if public := sorted(name for name in names if not name.startswith("_")):
        raise Declined(f"sets `{public[0]}` on an object that outlives the call")
    return names


def _objects_in(value: Value) -> Iterator[Instance]:
    if type(value) is Instance:
        yield value
        value = value.fields
    if type(value) in (list, dict) or is_tuple(value):
        for each in value.values() if type(value) is dict else value:
            yield from _objects_in(each)
