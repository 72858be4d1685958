"""Take a sequence apart, by a slice or by unpacking it."""

from __future__ import annotations

from mathema.ir import Declined, Value, Vector, apply

from . import arithmetic, sequences, views
from .machine import Machine
from .values import Stream, is_plain, lower


def unpack(m: Machine, value: Value, count: int, star: int | None) -> tuple[Value, ...]:
    """The values for `count` targets, of which the one at `star` takes the rest."""
    if type(value) is tuple and len(value) == count and star is None:
        return value

    def parts(items: Value) -> tuple[Value, ...]:
        found = views.size(items)
        fits = apply("eq", found, count) if star is None else apply("ge", found, count - 1)
        m.require(fits, ValueError, "unpacks the wrong number of values")
        if star is None:
            return tuple(views.element(items, i) for i in range(count))
        after = count - 1 - star
        rest = m.new(list, sliced(m, items, slice(star, -after or None)))
        last = [views.element(items, lower(views.plus(found, i))) for i in range(-after, 0)]
        return (*(views.element(items, i) for i in range(star)), rest, *last)

    if type(value) is Stream and value.run and star is None:
        with m.out_of_order():  # Python stops at the first value too many
            value = sequences.collect(m, value)
    result: tuple[Value, ...] = m.split(sequences.contents(m, value), parts)
    return result


def _is_negative(number: Value) -> bool:
    return type(number) is int and number < 0


def sliced(m: Machine, items: Value, key: slice) -> Value:
    """`items[key]`."""
    parts = key.start, key.stop, key.step
    start, stop, step = (None if part is None else arithmetic.whole(m, part) for part in parts)
    if step == 0:
        m.fail(ValueError)
    if type(items) is tuple and is_plain((start, stop, step)):
        return items[start:stop:step]
    whole = views.vector(items)
    if step == -1 and start is None and stop is None:
        return views.backwards(whole)
    if type(step) is int and step < 0 and stop is None and (start is None or _is_negative(start)):
        return sliced(m, views.backwards(whole), slice(start and -1 - start, None, -step))
    if step is not None and (type(step) is not int or step < 0):
        raise Declined("this step in a slice of symbolic length")

    def clamped(end: Value) -> Value:
        return m.branch(
            apply("ge", end, 0),
            lambda: views.extreme(m, "min", end, whole.length),
            lambda: views.extreme(m, "max", views.plus(whole.length, end), 0),
        )

    # A start past the end leaves nothing, so only a negative one has to be adjusted.
    low = 0 if start is None else start if m.known(apply("ge", start, 0)) else clamped(start)
    high = whole.length if stop is None else clamped(stop)
    indices = views.vector(views.span(m, low, high, step or 1))
    return Vector(indices.length, lambda index: whole.at(indices.at(index)))
