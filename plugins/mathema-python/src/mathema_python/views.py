"""The elements of a sequence at one moment, and the arithmetic of their indices."""

from __future__ import annotations

from collections.abc import Sequence

from mathema import ir
from mathema.ir import Declined, Node, Value, Vector, apply

from .budgets import MAX_ELEMENTS, MAX_SELECTED
from .machine import Machine, TooLarge
from .values import Items, Progression, Whole, lower, merge


def size(items: Items) -> Value:
    """The length of a view."""
    if isinstance(items, range):
        return max(0, -((items.start - items.stop) // items.step))
    return lower(items.length) if isinstance(items, Vector) else len(items)


def vector(items: Items) -> Vector:
    """A view as a `Vector`."""
    if isinstance(items, Vector):
        return items
    if type(items) is range:
        return progression(items.start, items.stop, items.step, ir.const(size(items)))
    return Vector(ir.const(len(items)), lambda index: select(items, lower(index)))


def progression(start: Whole, stop: Whole, step: Whole, count: Node) -> Progression:
    """A range as a `Vector`."""

    def at(index: Node) -> Node:
        return plus(start, index if step == 1 else apply("mul", index, step))

    return Progression(count, at, range, start, stop, step)


def span(m: Machine, start: Whole, stop: Whole, step: Whole) -> range | Progression:
    """`range(start, stop, step)`."""
    start, stop = lower(start), lower(stop)
    if type(start) is int and type(stop) is int and type(step) is int:
        return range(start, stop, step)
    if type(step) is not int:
        count = apply("neg", apply("floordiv", minus(start, stop), step))
    else:
        count = minus(stop, start) if step > 0 else minus(start, stop)
        if abs(step) > 1:
            count = apply("floordiv", plus(count, abs(step) - 1), abs(step))
    return progression(start, stop, step, extreme(m, "max", count, 0))


def plus(a: Whole, b: Whole) -> Node:
    """The sum of two ints, with constant offsets gathered."""
    a, b = lower(a), lower(b)
    if type(a) is int:
        a, b = b, a
    if type(a) is not Node or type(b) is not int:
        return apply("add", a, b)
    base, offset = a, b
    if a.op in ("add", "sub") and a.args[1].op == "const":
        base = a.args[0]
        offset += a.args[1].data if a.op == "add" else -a.args[1].data
    if offset == 0:
        return base
    return apply("add" if offset > 0 else "sub", base, abs(offset))


def minus(a: Whole, b: Whole) -> Node:
    """The difference of two ints."""
    return plus(a, -lower(b)) if type(lower(b)) is int else apply("sub", a, b)


def extreme(m: Machine, op: str, a: Whole, b: Whole) -> Node:
    """The `min` or `max` of two ints, without the operation if the order is known."""
    for first, second in ((a, b), (b, a)):
        if m.known(apply("le" if op == "min" else "ge", first, second)):
            return ir.node(first)
    return apply(op, a, b)


def select(items: Sequence[Value], index: Value) -> Value:
    """The element at an index that is in range."""
    if type(index) is int:
        return items[index]
    if not 0 < len(items) <= MAX_SELECTED:
        raise Declined(f"a symbolic index into {len(items)} elements")
    result = items[-1]
    for position in reversed(range(len(items) - 1)):
        result = merge(apply("eq", index, position), items[position], result)
    return result


def element(items: Items, index: Whole) -> Value:
    """The element of a view at an index from 0 that is in range."""
    if type(index) is int and not isinstance(items, Vector):
        return items[index]
    return lower(vector(items).at(ir.node(index)))


def same_length(a: Value, b: Value) -> bool:
    """Whether the contents of two lists have one fixed length."""
    return type(a) is tuple and type(b) is tuple and len(a) == len(b)


def as_tuple(items: Value) -> Value:
    """Contents as a tuple value."""
    return items if type(items) is tuple else Vector(items.length, items.at, tuple)


def joined(a: Value, b: Value) -> Value:
    """The contents of two sequences, one after the other."""
    if type(a) is tuple and type(b) is tuple:
        if len(a) + len(b) > MAX_ELEMENTS:
            raise TooLarge(f"builds a list of more than {MAX_ELEMENTS:,} elements")
        return a + b
    if a == () or b == ():
        return b if a == () else a
    x, y = vector(a), vector(b)

    def at(index: Node) -> Value:
        early = apply("lt", index, x.length)
        if early.op == "const":
            return x.at(index) if early.data else y.at(minus(index, x.length))
        return merge(early, x.at(index), y.at(minus(index, x.length)))

    return Vector(plus(x.length, y.length), at)


def backwards(items: Items) -> Items:
    """A view in reverse."""
    if not isinstance(items, Vector):
        return items[::-1]
    return Vector(items.length, lambda index: items.at(minus(plus(items.length, -1), index)))
