"""Pick from containers, store into them and search them."""

from __future__ import annotations

import operator
import re
import sys
from collections.abc import Callable
from enum import EnumMeta

from mathema.ir import Declined, Node, Value, Vector, apply, fresh, node

from . import arithmetic, mappings, operators, sequences, slicing, strings, views, words
from .budgets import MAX_CHOSEN_CHARACTERS
from .classes import defines
from .concrete import refuse, run_pure
from .letters import Letter
from .machine import Machine
from .protocol import special
from .sorts import DICT, NONE, NUMBER, SEQUENCE, SET, STR, Family, not_understood, one_of, sort_of
from .values import (
    Choice,
    Items,
    Truth,
    is_float,
    is_key,
    is_number,
    is_plain,
    is_text,
    kind_of,
    lower,
    merge,
)

_KEYS: type = type({}.keys())


def subscript(m: Machine, owner: Value, key: Value) -> Value:
    """`owner[key]`."""
    if type(owner) is Choice or type(key) is Choice:
        return m.split_all([owner, key], lambda pair: subscript(m, *pair))
    if kind_of(owner) is dict:
        return mappings.find(m, owner, key, lambda: m.fail(KeyError, "has no such key"))
    if type(owner) is EnumMeta and type(key) is str:
        return subscript(m, dict(owner.__members__), key)
    if type(owner) is str and type(key) is slice and is_plain((key.start, key.stop, key.step)):
        return run_pure(m, str.__getitem__, owner, key)
    if type(owner) is str and type(key) is Node and len(owner) > MAX_CHOSEN_CHARACTERS:
        index = arithmetic.position(m, len(owner), key)
        return words.character(m, Letter(owner, node(index)))
    if is_text(owner) and (type(owner) is not str or type(key) is slice):
        return strings.subscript(m, owner, key)
    if (pieces := strings.pieces_of(m, owner)) and pieces.first and type(key) is int and not key:
        return pieces.first()
    if kind_of(owner) is re.Match:
        return m.call(re.Match.__getitem__, owner, key)
    sort = sort_of(owner)
    if sort in NONE | NUMBER | SET:
        refuse(m, "indexing {} by {}", operator.getitem, owner, key)
    if sort not in SEQUENCE | STR:
        return special(m, owner, "__getitem__", key)
    if type(key) is slice:
        if kind_of(owner) is range:
            raise Declined("slices a range")
        return sequences.like(
            m, owner, m.split(sequences.view(m, owner), lambda items: slicing.sliced(m, items, key))
        )
    return m.split(
        sequences.view(m, owner),
        lambda items: views.element(items, arithmetic.position(m, views.size(items), key)),
    )


def store(m: Machine, owner: Value, key: Value, value: Value) -> None:
    """`owner[key] = value`."""

    def replaced(old: Value) -> Value:
        items = sequences.view(m, old)
        if type(key) is slice:
            raise Declined("assigns to a slice")
        index = arithmetic.position(m, views.size(items), key)
        if m.compiled and not _holds_as_it_is(items, value):
            raise Declined("numba may convert this value to the class of the list's elements")
        if type(items) is not tuple:
            return Vector(items.length, lambda i: _where(i, index, value, items.at(i)))
        if type(index) is int:
            return (*items[:index], value, *items[index + 1 :])
        return tuple(_where(i, index, value, old) for i, old in enumerate(items))

    if type(owner) is Choice or type(key) is Choice:
        m.split_all([owner, key], lambda pair: store(m, pair[0], pair[1], value))
    elif kind_of(owner) is dict:
        mappings.store(m, owner, key, value)
    elif kind_of(owner) is list:
        m.update(sequences.owned(owner), replaced)
    elif sort_of(owner) in NONE | NUMBER or (sort_of(owner) is tuple and _is_small(key)):
        refuse(m, "assigning into {}", lambda target: operator.setitem(target, 0, 0), owner)
    else:
        special(m, owner, "__setitem__", key, value)


def _holds_as_it_is(items: Items, value: Value) -> bool:
    """Whether numba's list, whose numbers are all of one class, would keep a value as it is."""
    elements = [items.at(fresh("int"))] if isinstance(items, Vector) else items
    if not is_number(value) or not all(map(is_number, elements)):
        return False
    if any(is_float(node(each)) for each in elements):
        return True
    return kind_of(value) is not float and all(kind_of(each) is kind_of(value) for each in elements)


def _is_small(key: Value) -> bool:
    """Python reads a tuple's index before it refuses the assignment, and that can fail."""
    return type(key) is int and abs(key) <= sys.maxsize


def _where(a: Value, b: Value, yes: Value, no: Value) -> Value:
    same = apply("eq", a, b)
    return (yes if same.data else no) if same.op == "const" else merge(same, yes, no)


def find(m: Machine, source: Value, test: Callable[[Value], Truth]) -> Truth:
    """Whether any element passes a test, stopping at the first that does."""
    found = object()

    def look() -> bool:
        sequences.each(
            m, source, lambda v: m.branch(test(v), lambda: m.leave(found, True), lambda: None)
        )
        return False

    result: Truth = m.catch(found, look)
    return result


def contains(m: Machine, source: Value, wanted: Value) -> Value:
    """`wanted in source`."""
    if type(source) is Choice or type(wanted) is Choice:
        return m.split_all([source, wanted], lambda pair: contains(m, *pair))
    if type(source) is _KEYS:
        source = dict.fromkeys(mappings.members(m, source))
    sort = sort_of(source)
    if sort in (str, bytes, range, tuple) and is_plain((source, wanted)):
        return run_pure(m, operator.contains, source, wanted)
    if sort is EnumMeta and type(wanted) is source and is_plain(wanted):
        return True
    if sort is range and kind_of(wanted) is int and source.step == 1:
        ends = apply("ge", wanted, source.start), apply("lt", wanted, source.stop)
        return lower(apply("and", *ends))
    if m.compiled and sort not in SEQUENCE | STR:
        raise Declined("numba converts what is looked for in a set or a dict")
    if sort in SET | DICT | one_of(Family.VIEW):
        mappings.check_hashable(wanted)
    if sort in SET:
        source = mappings.members(m, source)
        if is_key(wanted):
            return wanted in source
    elif sort is dict:
        source = m.split(mappings.entries(m, source), lambda one: mappings.column(one, dict.keys))
    elif sort in NONE | NUMBER:
        refuse(m, "looking in {} for {}", operator.contains, source, wanted)
    elif sort is EnumMeta:
        raise not_understood("looking in an enum for {}", wanted)
    elif not _is_searched(source):
        return operators.truth(m, special(m, source, "__contains__", wanted))
    return find(m, source, lambda value: operators.same(m, value, wanted))


def _is_searched(source: Value) -> bool:
    """Whether `in` compares each element in turn."""
    sort = sort_of(source)
    if sort is Family.OBJECT:
        return not defines(kind_of(source), "__contains__")
    return sort in SEQUENCE | one_of(Family.ITERATOR, Family.VIEW)
