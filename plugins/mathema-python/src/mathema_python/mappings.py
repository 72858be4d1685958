"""Dicts, whose keys are constants or symbolic ints, and sets of constants."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from mathema.ir import Declined, Keyed, Value, Vector, apply, fresh

from . import imitations, names, operators, sequences, slicing, tables, views
from .classes import inherits
from .machine import Machine
from .sorts import LIVE_VIEW, STAND_IN, Family, not_understood, one_of, sort_of
from .values import Choice, Ref, alternatives, is_key, is_number, is_text, is_tuple, kind_of

# Any other iterable may have a method `keys`, which makes Python read it as a mapping.
PAIRS = one_of(dict, tuple, list, Family.ITERATOR, Family.VIEW) | LIVE_VIEW


def entries(m: Machine, owner: Value) -> Value:
    """A dict's contents, or a choice of them."""
    if kind_of(owner) is not dict:
        raise Declined(f"a `{kind_of(owner).__name__}` is used as a dict")
    if type(owner) is Ref:
        return m.heap[owner]
    if type(owner) is Keyed:
        return owner
    checked = entries, id(owner)
    if checked not in m.memo:
        for key in owner:
            _key(key)
        m.memo[checked] = owner  # kept, so that no other dict gets its id
    return owner


def fixed_entries(m: Machine, owner: Value) -> dict[Any, Value]:
    """The same, where the keys must not depend on a branch."""
    found = entries(m, owner)
    if type(found) is not dict:
        raise Declined("the keys of this dict depend on a branch")
    return found


def _key(value: Value) -> Value:
    if not is_key(value):
        raise Declined("a key or a member of a set is not a constant")
    return value


def check_hashable(value: Value) -> None:
    """Decline a value unless it can be hashed, and its hash agrees with what it equals."""
    for _, each in alternatives(value):
        cls = kind_of(each)
        if is_tuple(each) and inherits(cls, tuple, "__eq__", "__hash__"):
            for part in each:
                check_hashable(part)
            continue
        by_identity = sort_of(each) not in STAND_IN and inherits(cls, object, "__eq__", "__hash__")
        if cls is date:
            continue
        if not (is_number(each) or is_text(each) or is_key(each) or by_identity):
            raise not_understood("hashing {}", each)


def find(m: Machine, owner: Value, key: Value, missing: Callable[[], Value]) -> Value:
    """The value under a key, or what `missing` gives."""

    def look(table: dict[Any, Value] | Keyed) -> Value:
        if isinstance(table, Keyed):
            at, values = tables.place(table, key), column(table, dict.values)
            return m.branch(
                apply("lt", at, values.length), partial(views.element, values, at), missing
            )
        if is_key(key):
            return names.outer(table[key]) if key in table else missing()
        check_hashable(key)
        for each, value in table.items():
            m.branch(operators.same(m, each, key), partial(m.leave, look, value), lambda: None)
        return missing()

    if type(key) is Choice:
        return m.split(key, lambda one: find(m, owner, one, missing))
    return m.split(entries(m, owner), lambda table: m.catch(look, lambda: look(table)))


def store(m: Machine, owner: Value, key: Value, value: Value) -> None:
    """`owner[key] = value`."""
    target = sequences.owned(owner)
    if m.compiled:
        raise Declined("numba converts the keys and values of a dict")

    def stored(one: Value, old: Value) -> Value:
        if type(old) is Keyed or (is_number(one) and not is_key(one) and target.kind is dict):
            return tables.stored(old, one, value)
        return {**old, _key(one): value}

    m.split(key, lambda one: m.update(target, partial(stored, one)))


def column(table: Value, method: Any) -> Value:
    """What `dict.keys`, `dict.values` or `dict.items` gives of a dict's contents."""
    if type(table) is not Keyed:
        return tuple(method(table))
    keys, values = table.members, table.mapped
    if values is None:
        raise Declined("a set of symbolic size is not followed")
    if method is dict.items:
        return Vector(keys.length, lambda i: (views.element(keys, i), views.element(values, i)))
    return keys if method is dict.keys else values


def update(m: Machine, owner: Value, source: Value = (), /, **more: Value) -> None:
    """`owner.update(source, **more)`."""
    if kind_of(source) is dict:
        source = m.split(entries(m, source), lambda table: column(table, dict.items))
    elif sort_of(source) not in PAIRS:
        raise not_understood("making a dict from {}", source)
    for pairs in (source, tuple(more.items())):
        sequences.each(m, pairs, lambda p: store(m, owner, *slicing.unpack(m, p, 2, None)))


def constant_set(m: Machine, source: Value = (), /) -> Value:
    """A set. It is treated as made outside the call, so it is never changed."""
    if type(source) in (set, frozenset):
        return set(map(_key, source))
    source = sequences.vetted(m, source, _key)
    return m.split(sequences.elements(m, source), lambda items: set(map(_key, items)))


def check_distinct(*sets: Value) -> None:
    """Which of two equal members, such as 1 and 1.0, a new set keeps depends on their order."""
    every = [_key(each) for one in sets for each in one]
    if len({repr(each) for each in every}) != len(set(every)):
        raise Declined("these sets have members that are equal but not the same")


def members(m: Machine, source: Value) -> tuple[Value, ...]:
    """A set's members in a fixed order, for uses where the real order does not show."""
    return tuple(sorted(map(_key, source), key=repr))


def is_set(value: Value) -> bool:
    """Whether this is a set of constants, or one that the call fills."""
    return type(value) in (set, frozenset) or kind_of(value) is imitations.Set


def ordered_members(m: Machine, source: Value) -> Value:
    """The same for sorting, where the real order shows unless all the members can be compared."""
    if type(source) is not Ref:
        return _comparable(members(m, source))
    held = m.split(m.heap[source], lambda fields: sequences.contents(m, fields["_held"]))
    return m.split(held, _comparable)


def _comparable(items: Value) -> Value:
    found = items if type(items) is tuple else [items.at(fresh("int"))]
    if not all(map(is_number, found)) and not all(map(is_text, found)):
        raise Declined("orders a set that is not all numbers or all text")
    return items
