"""Calls through `functools.cache` and `lru_cache`."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from typing import Any

from mathema.ir import Declined, Value, node

from . import mappings
from .classes import descends
from .machine import Heap, Machine
from .values import Keywords, alternatives, is_data, is_float, is_number, kind_of

# Values of different classes can be equal only within one of these groups.
_COMPARABLE = ((int, float), (str,), (tuple,))


def through_live_cache(m: Machine, cache: Any, args: Sequence[Value], kwargs: Keywords) -> Value:
    """A call through a cache from outside the call, which may hold results already."""
    function = cache.__wrapped__
    if not is_data((*args, *kwargs.values())):
        raise Declined("a cache may have met this object before it changed")
    if not cache.cache_info().currsize:
        return cached(m, function, args, kwargs)
    if (through_live_cache, cache) not in m.memo:
        m.memo[through_live_cache, cache] = _stored_keys(cache)
    for stored in m.memo[through_live_cache, cache]:
        # A key holds the arguments, then a mark, and then each keyword with its value.
        given, named = stored[: len(args)], stored[len(args) + 1 :]
        is_alike = len(stored) == len(args) + (2 * len(kwargs) + 1 if kwargs else 0)
        if is_alike and named[::2] == tuple(kwargs):
            _keep_kinds(m, (function, len(args), *kwargs), given + named[1::2])
    with m.remembering():
        return cached(m, function, args, kwargs)


def _stored_keys(cache: Any) -> list[tuple[Any, ...]]:
    """One key for each pattern of classes. A lone int or text is not kept in a tuple."""
    tables = (each for each in gc.get_referents(cache) if type(each) is dict)
    keys = (key for table in tables for key in table if type(key) is tuple)
    return list({_classes(key): key for key in keys}.values())


def _classes(value: Any) -> Any:
    return tuple(map(_classes, value)) if type(value) is tuple else type(value)


def cached(m: Machine, function: Value, args: Sequence[Value], kwargs: Keywords) -> Value:
    """A call through a cache, which shows only if it has effects or gives something mutable."""
    m.note_timing(shifts_time=True)
    given = (*args, *kwargs.values())
    mappings.check_hashable(given)
    _keep_kinds(m, (function, len(args), *kwargs), given)
    before = dict(m.heap)
    seen: Heap = m.memo.setdefault((cached, function), {})  # what its earlier calls have read
    if any(before.get(place, old) is not old for place, old in seen.items()):
        raise Declined("a cached function depends on something that can change")
    with m.reading() as read:
        result = m.call(function, *args, **kwargs)
    seen.update({place: before[place] for place in read})
    if any(m.heap.get(key) is not old for key, old in before.items()) or not is_data(result):
        raise Declined("a cached function has effects or returns something that can change")
    return result


def _keep_kinds(m: Machine, key: tuple[Any, ...], given: Value) -> None:
    """1, 1.0 and True are one key to a cache, so each argument must keep to one class."""
    for _, each in alternatives(given):
        if isinstance(each, tuple):
            for at, part in enumerate(each):
                _keep_kinds(m, (*key, at), part)
        cls = kind_of(each)
        group = next((bases for bases in _COMPARABLE if descends(cls, *bases)), None)
        may_be_either = cls is float and is_number(each) and not is_float(node(each))
        kind = object() if may_be_either else cls
        if group and m.memo.setdefault((cached, group, *key), kind) is not kind:
            raise Declined("a cache may take an int for the float that equals it, or the like")
