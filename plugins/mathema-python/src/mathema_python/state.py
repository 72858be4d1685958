"""The part of the heap that a loop changes."""

from __future__ import annotations

from collections.abc import Callable, Set
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Value, Vector

from . import views
from .lists import ListShape
from .machine import Heap
from .shapes import LOST, Shape
from .tables import TableShape, is_table
from .values import (
    UNBOUND,
    Appended,
    Ref,
    Sifted,
    alternatives,
    is_data,
    is_tuple,
    lower,
    merge,
    same_keys,
)

Values = dict[Node, Node]


class State:
    """A shape for each place that changes, except for lists that only grow.

    With `follows_lists` those have a shape too, so that a turn may read them and assign into them.
    """

    def __init__(self, heap: Heap, follows_lists: bool = False) -> None:
        self.before, self.follows_lists = dict(heap), follows_lists
        self.places: dict[Any, Shape | ListShape | TableShape | None] = {}
        self._general: Heap = {}

    def general(self) -> Heap:
        """The places that change, at the start of any turn."""
        self._general = {
            key: self._stored(key, shape.value()) if shape else Appended()
            for key, shape in self.places.items()
        }
        return self._general

    def widen(self, heap: Heap) -> bool:
        """Make room for the heap at the end of a turn; whether that changed anything."""
        grown = False
        for key, old in self.before.items():
            new = heap.get(key, old)
            if new is self._general.get(key, old):
                continue
            is_fixed = key not in self.places or type(self.places[key]) is Shape
            if _is_list(key) and is_fixed and not views.same_length(old, new):
                self.places[key], grown = ListShape(old) if self.follows_lists else None, True
            if is_fixed and type(key) is Ref and (is_table(old) or is_table(new)):
                self.places[key], grown = TableShape(old), True
            if key not in self.places:
                self.places[key], grown = Shape(self._flat(key, old)), True
            shape = self.places[key]
            grown |= bool(shape and shape.widen(self._flat(key, new)))
        return grown

    def _flat(self, key: Any, contents: Value) -> Value:
        """The contents of a dict or an object as a tuple."""
        if type(key) is not Ref or _is_list(key) or type(self.places.get(key)) is TableShape:
            return contents
        first = self.before[key]
        if type(first) is not dict or type(contents) is not dict or not same_keys(contents, first):
            raise Declined("adds or removes keys in a loop of symbolic length")
        return tuple(contents.values())

    def _stored(self, key: Any, value: Value) -> Value:
        if type(key) is not Ref or _is_list(key) or type(self.places.get(key)) is TableShape:
            return value
        return dict(zip(self.before[key], value, strict=True))

    def encode(self, heap: Heap) -> Values:
        """What each variable is in a heap."""
        parts = (s.encode(self._flat(key, heap[key])) for key, s in self.places.items() if s)
        return {variable: value for part in parts for variable, value in part.items()}

    def lengths(self) -> list[Node]:
        """The variables that are the lengths of lists."""
        return [
            shape.length
            for shape in self.places.values()
            if isinstance(shape, ListShape | TableShape)
        ]

    def loses_a_list(self, end: Heap, variables: Set[Node], is_counted: bool) -> bool:
        """Whether a list does more than grow, or grows by a rule that reads these variables.

        That does no harm if it gains one element at each turn of a counted loop.
        """
        for key in (key for key, shape in self.places.items() if shape is None):
            index = ir.fresh("int", "i")
            grown = _grown(self.before[key], end[key], index, lambda _: {})
            if grown is LOST:
                return True
            parts = grown.pairs.at(index) if type(grown) is Sifted else ()
            if type(grown) is Vector and not is_counted:
                parts = (grown.at(index),)
            if any(type(each) is Node and each.free & variables for each in parts):
                return True
        return False

    def tags(self) -> set[Node]:
        """The variables that tell forms apart."""
        return {shape.tag for shape in self.places.values() if shape}

    def spare(self) -> set[Node]:
        """The variables of names that the loop is first to set. Few are read after it."""
        shapes = (shape for shape in self.places.values() if shape and _may_be_unbound(shape.start))
        return {variable for shape in shapes for variable in shape.variables()}

    def final(
        self, end: Heap, values: Values, index: Node, after: Callable[[Node], Values]
    ) -> Heap:
        """The places that change, where the variables have these values."""
        return {
            key: self._stored(key, shape.value(values.__getitem__))
            if shape
            else _grown(self.before[key], end[key], values[index], after)
            for key, shape in self.places.items()
        }


def _may_be_unbound(value: Value) -> bool:
    return any(each is UNBOUND for _, each in alternatives(value))


def _is_list(key: Any) -> bool:
    return type(key) is Ref and key.kind is list


def _grown(start: Value, added: Value, count: Node, after: Callable[[Node], Values]) -> Value:
    """A list that each turn added at most one element to."""
    options = alternatives(added)
    if not all(type(each) is Appended and len(each) <= 1 for _, each in options):
        return LOST
    when, element = next(((w, each[0]) for w, each in options if each), (ir.FALSE, 0))
    if not is_data(element):
        return LOST
    if when is ir.TRUE and type(start) in (tuple, Vector):
        return views.joined(start, Vector(count, lambda i: _substituted(element, after(i))))
    if type(start) is tuple and not start:
        return Sifted(Vector(count, lambda i: _substituted((when, element), after(i))))
    return LOST


def _substituted(value: Value, values: Values) -> Value:
    *others, (_, result) = alternatives(value)
    if type(result) is Node:
        result = lower(ir.substitute(result, values))
    elif is_tuple(result):
        result = tuple.__new__(type(result), [_substituted(each, values) for each in result])
    for when, each in others:
        result = merge(ir.substitute(when, values), _substituted(each, values), result)
    return result
