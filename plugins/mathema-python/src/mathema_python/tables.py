"""A dict of numbers whose keys are symbolic ints, as a list of its keys and one of its values."""

from __future__ import annotations

from mathema import ir
from mathema.ir import Declined, Keyed, Node, Value, Vector, apply

from . import views
from .lists import ListShape
from .shapes import Reading
from .values import alternatives, is_number, kind_of, merge


def _columns(contents: Value) -> tuple[Value, Value]:
    if type(contents) is Keyed and contents.mapped:
        return contents.members, contents.mapped
    if type(contents) is not dict or any(type(key) is not int for key in contents):
        raise Declined("a key or a member of a set is not a constant")
    if not all(map(is_number, contents.values())):
        raise Declined("a dict with a symbolic key holds more than numbers")
    return tuple(contents), tuple(contents.values())


def place(contents: Value, key: Value) -> Node:
    """Where a key is, or the number of keys if it is not there."""
    if not is_number(key) or kind_of(key) is not int:
        raise Declined("a key that is not a constant is not an int")
    keys = views.vector(_columns(contents)[0])
    if keys.length is ir.const(0):
        return keys.length
    index = ir.fresh("int", "i")
    is_there = apply("and", apply("lt", index, keys.length), apply("eq", keys.at(index), key))
    found = apply("ite", is_there, index, keys.length)
    return ir.bind("least", [index], found, views.plus(keys.length, 1))


def stored(contents: Value, key: Value, value: Value) -> Keyed:
    """The contents with a value under a key."""
    at, (keys, values) = place(contents, key), map(views.vector, _columns(contents))
    if not is_number(value):
        raise Declined("a dict with a symbolic key holds more than numbers")
    if keys.length is ir.const(0):
        return Keyed(views.vector((key,)), views.vector((value,)))
    if (kind_of(value) is bool) != (kind_of(values.at(ir.fresh("int"))) is bool):
        raise Declined("a dict with a symbolic key holds both bools and other numbers")
    length = apply("ite", apply("lt", at, keys.length), keys.length, views.plus(keys.length, 1))

    def changed(old: Vector, new: Value) -> Vector:
        # A constant index may be one past the end of a column that is written out.
        index = ir.fresh("int", "i")
        element = ir.node(merge(apply("eq", index, at), new, old.at(index)))
        return Vector(length, lambda i: ir.substitute(element, {index: i}))

    return Keyed(changed(keys, key), changed(values, value))


def is_table(contents: Value) -> bool:
    """Whether a dict's keys may be symbolic."""
    return any(type(each) is Keyed for _, each in alternatives(contents))


class TableShape:
    """All that such a dict may hold in a loop. It is used as a `Shape` is."""

    def __init__(self, start: Value) -> None:
        self.start, self.keys, self.values = start, ListShape(()), ListShape(())
        self.tag = self.keys.tag
        self.length = self.values.length = self.keys.length
        self.widen(start)

    def widen(self, contents: Value) -> bool:
        """Make room for a dict; whether that changed anything."""
        columns = [_columns(each) for _, each in alternatives(contents)]
        return any([self.keys.widen(keys) | self.values.widen(values) for keys, values in columns])  # noqa: C419

    def variables(self) -> list[Node]:
        """The variables that `value` is made of."""
        return [self.keys.items, self.values.items, self.length]

    def value(self, read: Reading = lambda variable: variable) -> Value:
        """The general contents."""
        return Keyed(self.keys.value(read), self.values.value(read)) if self.keys.kind else {}

    def encode(self, contents: Value) -> dict[Node, Node]:
        """What each variable is for contents that fit."""
        found: dict[Node, Node] = {}
        for when, one in reversed(alternatives(contents)):
            keys, values = _columns(one)
            for key, part in (self.keys.encode(keys) | self.values.encode(values)).items():
                found[key] = apply("ite", when, part, found[key]) if key in found else part
        return found
