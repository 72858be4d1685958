"""Sorting and bisection."""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Value, Vector
from mathema.libraries import Exact

from .. import arithmetic, mappings, operators, sequences, views
from ..budgets import MAX_SORTED
from ..classes import inherits
from ..machine import Machine
from ..sorts import INTEGER, ITERABLE, LIST, SEQUENCE, SET
from ..values import Choice, Items, Ref, is_number, is_special, is_text, is_tuple, kind_of
from .catalogue import ANY, model


@model(list.sort, target=LIST, key=ANY, reverse=INTEGER)
def _sort(m: Machine, target: Value, /, *, key: Value = None, reverse: Value = False) -> None:
    items = sequences.collect(m, sequences.owned(target))
    m.heap[target] = ()  # as a key function would see it
    with m.out_of_order():
        result = _sorted(m, items, key=key, reverse=reverse)
    m.heap[target] = m.heap[result]


@model(sorted, source=ITERABLE | SET, key=ANY, reverse=INTEGER)
def _sorted(m: Machine, source: Value, /, *, key: Value = None, reverse: Value = False) -> Ref:
    def ordered(items: Items) -> Value:
        if type(items) is not tuple:
            ascending = _order_statistics(views.vector(items), key)
            return m.branch(backward, lambda: views.backwards(ascending), lambda: ascending)
        # Python computes the keys from the left. It reverses both before and after the sort,
        # so that equal keys keep their order.
        keys = items if key is None else [m.call(key, each) for each in items]
        pairs = list(zip(keys, items, strict=True))
        return m.branch(
            backward,
            lambda: _insertion_sort(m, pairs[::-1])[::-1],
            lambda: _insertion_sort(m, pairs[:]),
        )

    if mappings.is_set(source) and key is None:
        source = mappings.ordered_members(m, source)
    found = sequences.contents(m, source)
    backward = operators.truth(m, reverse)
    if kind_of(reverse) is int and reverse not in (0, 1):
        raise Declined("`reverse` is not a bool")
    return m.new(list, m.split(found, ordered))


def _order_statistics(items: Vector, key: Value) -> Vector:
    index = ir.fresh("int", "i")
    body = items.at(index)
    if key is not None or kind_of(body) not in (int, float):
        raise Declined("sorts a list of symbolic length by a key")
    return Vector(items.length, lambda k: ir.bind("kth", [index], body, items.length, k))


def _is_ordered(key: Value) -> bool:
    """Whether every stable sort puts such keys in the same order."""
    if type(key) is Choice:
        return all(_is_ordered(each) for _, each in key.options)
    if is_tuple(key):
        compares_as_usual = inherits(type(key), tuple, "__lt__", "__gt__", "__eq__")
        return compares_as_usual and all(map(_is_ordered, key))
    if isinstance(key, Exact):
        return True
    return is_number(key) or is_text(key) or (is_special(key) and not math.isnan(key))


def _insertion_sort(m: Machine, pairs: list[tuple[Value, Value]]) -> tuple[Value, ...]:
    """A stable sort of (key, element) pairs by exchanges, each a `min` and a `max` if it can be."""
    if len(pairs) > 2 and not all(_is_ordered(key) for key, _ in pairs):
        raise Declined("sorts values that may have no total order")
    for kinds in ({int}, {float}, {str}):
        if {type(key) for key, _ in pairs} <= kinds:
            return tuple(value for _, value in sorted(pairs, key=lambda pair: pair[0]))
    if len(pairs) > MAX_SORTED:
        raise Declined(f"sorts more than {MAX_SORTED} symbolic values")

    def exchanged(a: Any, b: Any) -> Any:
        numbers = all(key is value and kind_of(key) in (int, float) for key, value in (a, b))
        if numbers and Node in (type(a[0]), type(b[0])) and is_number(a[0]) and is_number(b[0]):
            low = arithmetic.operate(m, "min", a[0], b[0])
            high = arithmetic.operate(m, "max", b[0], a[0])
            return (low, low), (high, high)
        swaps = operators.truth(m, operators.binary(m, "lt", b[0], a[0]))
        return m.branch(swaps, lambda: (b, a), lambda: (a, b))

    for end in range(1, len(pairs)):
        for at in reversed(range(end)):
            pairs[at : at + 2] = exchanged(*pairs[at : at + 2])
    return tuple(value for _, value in pairs)


def _bisection(goes_left: Callable[[Machine, Value, Value], Value]) -> Callable[..., Value]:
    def run(m: Machine, a: Value, x: Value) -> Value:
        def search(items: Any, low: int, high: int) -> Value:
            if low == high:
                return low
            middle = (low + high) // 2
            return m.branch(
                goes_left(m, x, items[middle]),
                lambda: search(items, low, middle),
                lambda: search(items, middle + 1, high),
            )

        return m.split(sequences.elements(m, a), lambda items: search(items, 0, len(items)))

    return run


def _less(m: Machine, a: Value, b: Value) -> Value:
    return operators.truth(m, operators.binary(m, "lt", a, b))


def _not_greater(m: Machine, a: Value, b: Value) -> Value:
    return arithmetic.negate(_less(m, b, a))


model(bisect.bisect_right, a=SEQUENCE, x=ANY)(_bisection(_less))
model(bisect.bisect_left, a=SEQUENCE, x=ANY)(_bisection(_not_greater))
