"""Read, build and iterate over sequences, of fixed or symbolic length."""

from __future__ import annotations

import sys
from collections.abc import Callable
from enum import EnumMeta
from typing import Any

from mathema.ir import Declined, Keyed, Node, Value, Vector
from mathema.libraries import Foreign

from . import characters, imitations, lists, loops, strings, views, words
from .budgets import FITS_IN_MEMORY, MAX_ELEMENTS
from .classes import MISSING, lookup
from .concrete import refuse
from .host import host_of
from .machine import Machine
from .protocol import special
from .sorts import ITERABLE, LIVE_VIEW, NONE, NUMBER, SEQUENCE, Family, one_of, sort_of
from .values import (
    UNREAD,
    Appended,
    Choice,
    Consumer,
    Ref,
    Sifted,
    Stream,
    alternatives,
    is_key,
    is_view,
    kind_of,
    lower,
    same_keys,
)


def view(m: Machine, value: Value) -> Value:
    """What iterating would now give: a tuple, a range, a `Vector` or a choice of those."""
    if type(value) is Choice:
        return m.split(value, lambda one: view(m, one))
    if type(value) is Stream:
        return value.view() if value.view else view(m, collect(m, value))
    if type(value) is Ref and value.kind is list:
        return m.split(m.heap[value], lambda contents: view(m, contents))
    if isinstance(value, Foreign):
        m.foreign = True
        return view(m, value.elements(host_of(m)))
    if value is UNREAD:
        raise Declined(UNREAD.reason)
    if type(value) is Sifted:
        return view(m, lists.kept(value))
    if type(value) is Appended:
        raise Declined(lists.UNFOLLOWED)
    sort = sort_of(value)
    if isinstance(value, Vector) and sort in SEQUENCE:
        fixed = value.elements()
        return value if fixed is None else lower(tuple(fixed))
    if type(value) is range:
        return value
    if sort is dict:
        table = m.heap[value] if type(value) is Ref else value
        return m.split(
            table, lambda one: view(m, one.members) if type(one) is Keyed else tuple(one)
        )
    if sort in SEQUENCE | LIVE_VIEW or type(value) in (str, bytes, EnumMeta):
        return tuple(value)
    if type(value) is Node and sort is str:
        return words.characters(m, value)
    if sort is Family.OBJECT or _has_model_of_iteration(m, value):
        return view(m, iterable(m, value))
    return refuse(m, "iterating over {}", iter, value)


def iterable(m: Machine, value: Value) -> Value:
    """A value that is about to be iterated over, with its own `__iter__` called."""
    if type(value) is Choice:
        return m.split(value, lambda one: iterable(m, one))
    sort = sort_of(value)
    if sort is Family.OBJECT or (sort not in ITERABLE and _has_model_of_iteration(m, value)):
        return special(m, value, "__iter__")
    if sort not in ITERABLE:
        refuse(m, "iterating over {}", iter, value)
    if isinstance(value, Foreign):
        value.elements(host_of(m))  # a scalar is refused now, though it may never be read
    return value


def _has_model_of_iteration(m: Machine, value: Value) -> bool:
    """Whether this is a library's value from outside the call, such as a module's array."""
    method = lookup(type(value), "__iter__")
    return method is not MISSING and m.context.model_of(method) is not None


def iterator(m: Machine, value: Value) -> Value:
    """The same where the iteration starts later, by when a dict must not have changed."""
    if type(value) is Choice:
        return m.split(value, lambda one: iterator(m, one))
    if kind_of(value) is dict or is_view(value):
        return m.stream(view=lambda: view(m, value), watched=watched(value))
    return iterable(m, value)


def each(m: Machine, source: Value, consume: Consumer) -> None:
    """Pass every element to a consumer, in order."""
    if type(source) is not Choice and not isinstance(source, Foreign):
        source = iterable(m, source)
    if type(source) is Choice:
        m.split(source, lambda one: each(m, one, consume))
    elif type(source) is Node:
        _walk_text(m, source, consume)
    elif type(source) is Stream and source.run:
        use(m, source)
        with m.not_following(StopIteration):  # it ends a `map`, and is an error in a generator
            source.run(consume)
    elif type(source) is Ref and type(m.heap[source]) is Choice:
        m.narrow(source, lambda: each(m, source, consume))
    elif type(source) is Ref and type(m.heap[source]) is Sifted:
        _walk_sifted(m, source, consume)
    else:
        if type(source) is Stream:
            use(m, source)
        m.split(view(m, source), lambda items: _walk(m, source, items, consume))


def use(m: Machine, stream: Stream) -> None:
    """Mark an iterator as used."""
    if m.heap[stream] is not False:
        raise Declined("uses an iterator a second time")
    if is_stale(m, stream) and not stream.reusable:
        raise Declined("changes a list or a dict after making an iterator over it")
    m.heap[stream] = not stream.reusable


def is_stale(m: Machine, stream: Stream) -> bool:
    """Whether something that an iterator watches has changed since it was made."""
    return any(m.heap[r] is not old for r, old in zip(stream.watched, stream.began, strict=True))


def watched(source: Value) -> tuple[Any, ...]:
    """The places in the heap whose changes an iteration would see."""
    return (source,) if type(source) is Ref else source.watched if type(source) is Stream else ()


def _walk(m: Machine, source: Value, items: Value, consume: Consumer) -> None:
    refs, count = watched(source), views.size(items)
    if not refs:
        return loops.for_loop(m, items, consume)
    before = [m.heap[ref] for ref in refs]
    removals = [m.removals[ref] for ref in refs]

    def changed() -> bool:
        return any(m.heap[ref] is not old for ref, old in zip(refs, before, strict=True))

    def current() -> Value:
        if removals != [m.removals[ref] for ref in refs] and changed():
            raise Declined("removes from a dict while iterating over it")
        now = view(m, source) if changed() else items
        is_as_long = len(now) == count if type(now) is tuple else _same_places(now, items)
        if now is not items and not is_as_long:
            raise Declined("changes the length of a list while iterating over it")
        for ref, old in zip(refs, before, strict=True):
            if m.heap[ref] is not old and not _same_places(m.heap[ref], old):
                raise Declined("adds to or removes from a list or a dict while iterating over it")
        return now

    def visit(index: Value) -> None:
        consume(views.element(current(), index))
        current()

    indices = range(count) if type(count) is int else views.progression(0, count, 1, count)
    return loops.for_loop(m, indices, visit)


def _same_places(a: Value, b: Value) -> bool:
    if type(a) is type(b) is Vector:
        return a.length is b.length
    return views.same_length(a, b) or (type(a) is type(b) is dict and same_keys(a, b))


def _walk_text(m: Machine, text: Node, consume: Consumer) -> None:
    """A loop that only rewrites each character is kept whole, since automata follow it."""
    obstacle, restore = None, m.checkpoint()
    if not words.is_better_spelt(m, text):
        try:
            return characters.each(m, text, consume)
        except Declined as declined:
            obstacle = declined
            restore()
    try:
        found = words.characters(m, text)
    except Declined as declined:
        raise obstacle or declined from None
    m.split(found, lambda items: loops.for_loop(m, items, consume))
    return None


def _walk_sifted(m: Machine, source: Ref, consume: Consumer) -> None:
    sifted = m.heap[source]

    def visit(pair: tuple[Value, Value]) -> None:
        m.branch(pair[0], lambda: consume(pair[1]), lambda: None)
        if m.heap[source] is not sifted:
            raise Declined("changes a list while iterating over it")

    each(m, sifted.pairs, visit)


def collect(m: Machine, source: Value) -> Ref:
    """`list(source)`."""
    if type(source) is Ref and source.kind is list:
        copied = m.split(m.heap[source], lambda old: old if type(old) is Sifted else view(m, old))
        return m.new(list, copied)
    if type(source) is not Stream and type(source) is not Choice:
        return m.new(list, contents(m, source))
    result = m.new(list, ())
    each(m, source, lambda value: append(m, result, value))
    return result


def vetted(m: Machine, source: Value, vet: Callable[[Value], object]) -> Value:
    """An iterable whose elements are each vetted before a generator goes on to the next.

    It is for a model that collects them all, where Python acts on each as it comes.
    """
    if type(source) is not Stream or not source.run:
        return source

    def pass_on(emit: Consumer, value: Value) -> None:
        for _, one in alternatives(value):
            vet(one)
        emit(value)

    return m.stream(run=lambda emit: each(m, source, lambda value: pass_on(emit, value)))


def _stored(m: Machine, items: Value) -> Value:
    if kind_of(items) is range:
        m.limit(views.size(items), FITS_IN_MEMORY)
    if type(items) is range and views.size(items) <= MAX_ELEMENTS:
        return tuple(items)
    return (
        items
        if type(items) is tuple
        else Vector(views.vector(items).length, views.vector(items).at)
    )


def contents(m: Machine, source: Value) -> Value:
    """The elements of any iterable: a tuple, a `Vector` or a choice of those."""
    items = view(m, collect(m, source) if type(source) is Stream else source)
    return m.split(items, lambda one: _stored(m, one))


def elements(m: Machine, source: Value) -> Value:
    """The same, where the length must be fixed."""

    def fixed(items: Value) -> Value:
        if type(items) is not tuple:
            raise Declined("needs a sequence of fixed length")
        return items

    return m.split(contents(m, source), fixed)


def like(m: Machine, model: Value, items: Value) -> Value:
    """Contents as a new list if the model is one, otherwise as a tuple."""
    return m.new(list, items) if kind_of(model) is list else m.split(items, views.as_tuple)


def settled_set(m: Machine, value: Value) -> Value:
    """A set that the call has filled with constants as a real one; anything else as it is."""
    if type(value) is not Ref or value.kind is not imitations.Set:
        return value
    fields = m.heap[value]
    held = fields.get("_held") if type(fields) is dict else None
    members = m.heap[held] if type(held) is Ref else None
    return set(members) if type(members) is tuple and is_key(members) else value


def owned(value: Value) -> Ref:
    """A container that may be changed, because this call made it."""
    if type(value) is not Ref:
        raise Declined(f"changes a {kind_of(value).__name__} that outlives the call")
    return value


def append(m: Machine, target: Value, value: Value) -> None:
    """`target.append(value)`."""

    def extended(old: Value) -> Value:
        if old is UNREAD:
            return old
        if type(old) is Appended:
            return Appended((*old, value))
        return views.joined(old if type(old) is tuple else view(m, old), (value,))

    m.update(owned(target), extended)


def concatenate(m: Machine, a: Value, b: Value) -> Value:
    """`a + b`."""
    return like(
        m, a, m.split_all([contents(m, a), contents(m, b)], lambda pair: views.joined(*pair))
    )


def repeat(m: Machine, source: Value, count: Value) -> Value:
    """`source * count`."""

    def repeated(items: Value) -> Value:
        if type(count) is int and type(items) in (tuple, str):
            if len(items) * count > MAX_ELEMENTS or abs(count) > sys.maxsize:
                raise Declined(f"builds a sequence of more than {MAX_ELEMENTS:,} elements")
            return items * count
        if type(items) is not tuple or len(items) != 1:
            raise Declined("repeats a sequence a symbolic number of times")
        m.limit(count, FITS_IN_MEMORY)
        return Vector(views.extreme(m, "max", count, 0), lambda index: items[0])

    if kind_of(source) is str:
        is_fixed = type(source) is str and type(count) is int
        return repeated(source) if is_fixed else strings.repeat(m, source, count)
    return like(m, source, m.split(contents(m, source), repeated))


def length(m: Machine, value: Value) -> Value:
    """`len(value)`."""
    if type(value) is Choice:
        return m.split(value, lambda one: length(m, one))
    if type(value) is Ref and value.kind is list:
        return length(m, m.heap[value])
    if type(value) is Sifted:
        return Vector(value.pairs.length, lambda index: value.pairs.at(index)[0]).reduce("sum")
    if type(value) is Appended:
        return view(m, value)
    if kind_of(value) is range:
        m.limit(views.size(value), sys.maxsize)
    if type(value) in (set, frozenset, str):
        return len(value)
    if type(value) is Node and value.type == "str":
        return strings.length(m, value)
    if isinstance(value, Vector):
        return views.size(value)
    sort = sort_of(value)
    if sort in SEQUENCE | one_of(dict, EnumMeta):
        return m.split(view(m, value), views.size)
    if (pieces := strings.pieces_of(m, value)) and pieces.count:
        return pieces.count()
    if sort in NONE | NUMBER:
        refuse(m, "the length of {}", len, value)
    return special(m, value, "__len__")
