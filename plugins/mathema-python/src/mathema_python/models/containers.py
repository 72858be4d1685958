"""The constructors and methods of lists, tuples, dicts and sets."""

from __future__ import annotations

import collections
import copy
import operator
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any

from mathema.ir import Declined, Unlifted, Value, Vector, apply

from .. import (
    arithmetic,
    imitations,
    indexing,
    mappings,
    operators,
    sequences,
    slicing,
    tables,
    views,
)
from ..concrete import run_pure
from ..machine import Machine, Stopped
from ..protocol import special
from ..sorts import (
    CLASS,
    DICT,
    ITERABLE,
    LIST,
    NONE,
    NUMBER,
    OBJECT,
    REAL,
    SET,
    STR,
    TUPLE,
    Family,
    one_of,
    sort_of,
)
from ..values import UNBOUND, Stream, alternatives, is_key, is_plain, kind_of
from .catalogue import ANY, model
from .iteration import fold

_SET_METHODS = "issubset issuperset isdisjoint union intersection difference symmetric_difference"
_END = NONE | one_of(int)
_ELEMENTS = STR | LIST | one_of(tuple, range, Family.ITERATOR, Family.VIEW)  # and no mapping
_CONSTANT = one_of(tuple, Family.MEMBER)


@model(list, source=ITERABLE)
def _list(m: Machine, source: Value = (), /) -> Value:
    return sequences.collect(m, source)


@model(tuple, source=ITERABLE)
def _tuple(m: Machine, source: Value = (), /) -> Value:
    return m.split(sequences.contents(m, source), views.as_tuple)


@model(dict, source=mappings.PAIRS, more=ANY)
def _dict(m: Machine, source: Value = (), /, **more: Value) -> Value:
    result = m.new(dict, {})
    mappings.update(m, result, source, **more)
    return result


def _from_keys(made: type, m: Machine, cls: Value, keys: Value, value: Value = None, /) -> Value:
    if cls is not made:
        raise Declined("makes a subclass of a dict from its keys")
    result = m.new(dict, {})
    sequences.each(m, keys, lambda key: mappings.store(m, result, key, value))
    return result if cls is dict else m.call(cls, result)


for _cls in (dict, collections.OrderedDict):
    model(vars(_cls)["fromkeys"], cls=CLASS, keys=ITERABLE, value=ANY)(partial(_from_keys, _cls))


@model(slice, first=_END, stop=_END, step=_END)
def _slice(m: Machine, first: Value, stop: Value = UNBOUND, step: Value = None, /) -> Value:
    return slice(first) if stop is UNBOUND else slice(first, stop, step)


@model(set, source=ITERABLE | SET)
def _set(m: Machine, source: Value = UNBOUND, /) -> Value:
    if source is UNBOUND:  # an empty one is made in order to be filled
        return m.call(imitations.Set)
    first, restore = len(m.failures), m.checkpoint()
    with suppress(Declined, Stopped):
        constants = mappings.constant_set(m, source)
        if all(each.error is not Unlifted for each in m.failures[first:]):
            return constants
    restore()
    return m.call(imitations.Set, source)


@model(collections.deque, iterable=_ELEMENTS, maxlen=_END)
def _deque(m: Machine, iterable: Value = (), maxlen: Value = None) -> Value:
    return m.call(imitations.Deque, iterable, maxlen)


@model(collections.OrderedDict, source=mappings.PAIRS)
def _ordered_dict(m: Machine, source: Value = (), /) -> Value:
    return m.call(imitations.OrderedDict, source)


@model(collections.defaultdict, make=one_of(type, FunctionType))
def _default_dict(m: Machine, make: Value, /) -> Value:
    return m.call(imitations.DefaultDict, make)


@model(collections.Counter, elements=_ELEMENTS)
def _counter(m: Machine, elements: Value = (), /) -> Value:
    return m.call(imitations.Counter, elements)


@model(frozenset, source=ITERABLE | SET)
def _frozenset(m: Machine, source: Value = (), /) -> Value:
    return m.split(mappings.constant_set(m, source), frozenset)


def _of_sets(method: Any) -> None:
    def run(m: Machine, owner: Value, /, *others: Value) -> Value:
        def combined(sets: list[Value]) -> Value:
            mappings.check_distinct(owner, *sets)
            return run_pure(m, method, owner, *sets)

        return m.split_all([mappings.constant_set(m, each) for each in others], combined)

    model(method, owner=SET, others=SET | STR | LIST | DICT | one_of(tuple, range, Family.VIEW))(
        run
    )


for _name in _SET_METHODS.split():
    _of_sets(vars(set)[_name])
    _of_sets(vars(frozenset)[_name])


@model(copy.copy, value=REAL | LIST | DICT | one_of(tuple))
def _copy(m: Machine, value: Value, /) -> Value:
    if kind_of(value) in (list, dict):
        return m.call(kind_of(value), value)
    return value


model(list.copy, dict.copy, value=LIST | DICT)(_copy)


@model(list.append, splits=False, target=LIST, value=ANY)
def _append(m: Machine, target: Value, value: Value, /) -> None:
    sequences.append(m, target, value)


@model(list.__iadd__, target=LIST, source=ITERABLE)
def _add_to(m: Machine, target: Value, source: Value, /) -> Value:
    if type(source) is Stream and source.run:  # which may read the list as it grows
        sequences.each(m, source, lambda value: sequences.append(m, target, value))
        return target
    if type(source) is Stream and target in source.watched:
        raise Declined("extends a list by an iterator over that list")
    more = sequences.contents(m, source)

    def extended(old: Value) -> Value:
        return m.split(more, lambda new: views.joined(sequences.view(m, old), new))

    if type(more) is tuple and len(more) == 1:
        sequences.append(m, target, more[0])
    else:
        m.update(sequences.owned(target), extended)
    return target


@model(list.extend, target=LIST, source=ITERABLE)
def _extend(m: Machine, target: Value, source: Value, /) -> None:
    _add_to(m, target, source)


def _edit(m: Machine, target: Value, change: Callable[[list[Value]], Value]) -> Value:
    """Change a list of fixed length through a real one."""

    def edited(items: tuple[Value, ...]) -> Value:
        real = list(items)
        result = change(real)
        m.heap[target] = tuple(real)
        return result

    return m.split(sequences.elements(m, sequences.owned(target)), edited)


def _fixed(index: Value) -> int:
    if type(index) is not int or abs(index) > sys.maxsize:
        raise Declined("this position in a list is not fixed")
    return index


@model(list.pop, target=LIST, index=one_of(int))
def _pop(m: Machine, target: Value, index: Value = -1, /) -> Value:
    def from_an_end(items: Value) -> Value:
        if type(items) is tuple or _fixed(index) not in (0, -1):
            return _edit(m, target, lambda r: r.pop(arithmetic.position(m, len(r), _fixed(index))))
        m.require(apply("ge", items.length, 1), IndexError)
        rest = views.plus(items.length, -1)
        m.heap[target] = Vector(rest, lambda i: items.at(i if index else views.plus(i, 1)))
        return views.element(items, rest if index else 0)

    return m.split(sequences.view(m, sequences.owned(target)), from_an_end)


@model(list.insert, target=LIST, index=one_of(int), value=ANY)
def _insert(m: Machine, target: Value, index: Value, value: Value, /) -> None:
    def into(items: Value) -> None:
        if type(items) is tuple:
            return _edit(m, target, lambda real: real.insert(_fixed(index), value))  # type: ignore[no-any-return]
        m.limit(index, sys.maxsize)
        if type(index) is int:
            _fixed(index)
        before, after = (slicing.sliced(m, items, s) for s in (slice(index), slice(index, None)))
        whole = views.joined(views.joined(before, (value,)), after)
        m.heap[target] = Vector(views.plus(views.size(items), 1), whole.at)
        return None

    m.split(sequences.view(m, sequences.owned(target)), into)


@model(list.reverse, target=LIST)
def _reverse(m: Machine, target: Value, /) -> None:
    m.update(sequences.owned(target), lambda old: views.backwards(sequences.view(m, old)))


def _is_printable(value: Value) -> bool:
    if type(value) is tuple:
        return all(_is_printable(each) for part in value for _, each in alternatives(part))
    return sort_of(value) in NONE | NUMBER | STR or is_plain(value)


# The error for a miss writes out what was wanted, which may run its own code.
@model(list.index, tuple.index, source=LIST | TUPLE, wanted=NONE | NUMBER | STR | _CONSTANT)
def _index(m: Machine, source: Value, wanted: Value, /) -> Value:
    def step(index: Value, value: Value) -> Value:
        m.branch(operators.same(m, value, wanted), lambda: m.leave(step, index), lambda: None)
        return operators.binary(m, "add", index, 1)

    def search() -> None:
        fold(m, source, step, 0)
        if not _is_printable(wanted):
            raise Declined("the error for this miss writes out an object")
        m.fail(ValueError, "does not find it")

    return m.catch(step, search)


@model(list.count, tuple.count, source=LIST | TUPLE, wanted=ANY)
def _count(m: Machine, source: Value, wanted: Value, /) -> Value:
    return fold(
        m, source, lambda n, v: operators.binary(m, "add", n, operators.same(m, v, wanted)), 0
    )


@model(dict.get, owner=DICT, key=ANY, default=ANY)
def _get(m: Machine, owner: Value, key: Value, default: Value = None, /) -> Value:
    return mappings.find(m, owner, key, lambda: default)


@model(dict.setdefault, owner=DICT, key=ANY, default=ANY)
def _set_default(m: Machine, owner: Value, key: Value, default: Value = None, /) -> Value:
    mappings.find(m, owner, key, lambda: mappings.store(m, owner, key, default))
    return indexing.subscript(m, owner, key)


@model(dict.pop, owner=DICT, key=ANY, default=ANY)
def _remove(m: Machine, owner: Value, key: Value, default: Value = UNBOUND, /) -> Value:
    if not is_key(key) or tables.is_table(mappings.entries(m, owner)):
        raise Declined("removes a key that is not a constant")
    if default is UNBOUND:
        value = indexing.subscript(m, owner, key)
    else:
        value = _get(m, owner, key, default)
    m.removals[sequences.owned(owner)] += 1
    m.update(owner, lambda old: {k: v for k, v in old.items() if k != key})
    return value


@model(operator.delitem, owner=LIST | DICT | OBJECT, key=ANY)
def _delete(m: Machine, owner: Value, key: Value, /) -> None:
    if kind_of(owner) is list:
        _pop(m, owner, key)
    elif kind_of(owner) is dict:
        _remove(m, owner, key)
    else:
        special(m, owner, "__delitem__", key)


@model(dict.update, owner=DICT, source=mappings.PAIRS, more=ANY)
def _update(m: Machine, owner: Value, source: Value = (), /, **more: Value) -> None:
    mappings.update(m, owner, source, **more)


def _dict_view(method: Any) -> None:
    def run(m: Machine, owner: Value, /) -> Value:
        def view() -> Value:
            return m.split(
                mappings.entries(m, owner),
                lambda table: sequences.view(m, mappings.column(table, method)),
            )

        return m.stream(view=view, watched=sequences.watched(owner), reusable=True)

    model(method, owner=DICT)(run)


for _method in (dict.keys, dict.values, dict.items):
    _dict_view(_method)
