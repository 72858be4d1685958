"""Subscripts of arrays: views by ints and slices, and selections by masks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from mathema import ir
from mathema.ir import Declined, Node, Value, Vector, apply
from mathema.libraries import Host

from . import gathering, masks
from .arrays import Array, held, new, result, table_of, whole
from .dtypes import cast, may_be_huge, within
from .sorts import (
    ArrayLike,
    Key,
    Owner,
)
from .tables import (
    BOOL,
    ONE,
    ZERO,
    Cell,
    Table,
    broadcast,
    choose,
    extreme,
    minus,
    plus,
    same_length,
    stretched,
    tabulate,
)


@dataclass(frozen=True)
class Window:
    """The part of a table that ints and slices pick."""

    shape: tuple[Node, ...]
    axes: tuple[tuple[Node, int, int], ...]  # for each of the table's: start, step and own axis

    def read(self, table: Table) -> Table:
        """What shows through it."""

        def source(*index: Node) -> list[Node]:
            return [
                _stepped(start, step, index[axis]) if step else start
                for start, step, axis in self.axes
            ]

        return table.remapped(self.shape, source)

    def write(self, old: Table, part: Table) -> Table:
        """A table with that part replaced."""
        inside, index = [], [ZERO] * len(self.shape)
        for i, length, (start, step, axis) in zip(old.index, old.shape, self.axes, strict=True):
            if not step:
                inside.append(apply("eq", i, start))
                continue
            gap = minus(i, start) if step > 0 else minus(start, i)
            index[axis] = gap if abs(step) == 1 else apply("floordiv", gap, abs(step))
            if start is not ZERO:
                inside.append(apply("ge", gap, 0))
            if abs(step) > 1:
                inside.append(apply("eq", apply("mod", gap, abs(step)), 0))
            if step != 1 or plus(start, self.shape[axis]) is not length:
                inside.append(apply("lt", index[axis], self.shape[axis]))
        return replace(old, cell=choose(ir.conjunction(inside), part.at(*index), old.cell))


def _stepped(start: Node, step: int, i: Node) -> Node:
    distance = i if abs(step) == 1 else apply("mul", i, abs(step))
    return plus(distance, start) if step > 0 else minus(start, distance)


def _from_start(host: Host, end: Node, length: Node) -> Node:
    ahead = host.known(apply("ge", end, 0))
    if ahead is None:
        return apply("ite", apply("ge", end, 0), end, plus(length, end))
    return end if ahead else plus(length, end)


def position(host: Host, key: Value, length: Node, error: type[Exception] = IndexError) -> Node:
    """An index counted from 0, with the failure if it is out of range."""
    written = whole(host, key)
    index = _from_start(host, written, length)
    if may_be_huge(host, written):  # each library has its own error for what 64 bits cannot hold
        is_huge = apply("gt", apply("abs", written), int(np.iinfo(np.int64).max))
        inside = apply("and", apply("ge", index, 0), apply("lt", index, length))
        host.require(apply("or", inside, apply("not", is_huge)), ir.Unlifted, "may overflow int64")
    for gap in (index, minus(minus(length, 1), index)):
        if not host.known(apply("ge", gap, 0)):
            host.require(apply("ge", gap, 0), error)
    return index


def _span(host: Host, key: slice, length: Node) -> tuple[Node, int, Node]:
    step = 1 if key.step is None else key.step
    if type(step) is not int or not step or (step < 0 and (key.start, key.stop) != (None, None)):
        raise Declined("this step in a slice of an array")

    def counted(end: Value, default: Node) -> Node:
        return default if end is None else _from_start(host, whole(host, end), length)

    start = extreme(host, "max", counted(key.start, ZERO), ZERO)
    stop = extreme(host, "min", counted(key.stop, length), length)
    count = extreme(host, "max", minus(stop, start), ZERO)
    if abs(step) > 1:
        count = apply("floordiv", plus(count, abs(step) - 1), abs(step))
    return start if step > 0 else minus(length, 1), step, count


def _parts(key: Value) -> list[Value]:
    return list(key) if type(key) is tuple else [key]


def window(host: Host, shape: Sequence[Node], key: Value) -> Window:
    """What a subscript of ints, slices, `None` and `...` picks."""
    parts = _parts(key)
    spare = len(shape) - sum(each is not None and each is not ... for each in parts)
    dots = [at for at, each in enumerate(parts) if each is ...] or [len(parts)]
    if spare < 0 or len(dots) > 1:
        raise Declined("indexes more axes than the array has")
    parts[dots[0] : dots[0] + 1] = [slice(None)] * spare
    lengths: list[Node] = []
    axes: list[tuple[Node, int, int]] = []
    for part in parts:
        if part is None:
            lengths.append(ONE)
        elif type(part) is slice:
            start, step, count = _span(host, part, shape[len(axes)])
            axes.append((start, step, len(lengths)))
            lengths.append(count)
        else:
            axes.append((position(host, part, shape[len(axes)]), 0, 0))
    return Window(tuple(lengths), tuple(axes))


def mask_of(host: Host, key: Value) -> Table | None:
    """A subscript's contents, if it is an array of bools."""
    table = table_of(host, key) if isinstance(key, Array | Vector | np.ndarray) else None
    return table.complete(host) if table and table.dtype == BOOL and table.shape else None


def _lone_mask(host: Host, table: Table, key: Value) -> Node | None:
    """A subscript's value, if it is one bool on an array with no axis."""
    if table.shape or type(key) not in (Array, Node, bool):
        return None
    mask = table_of(host, key)
    return mask.complete(host).cell.value if mask.dtype == BOOL and not mask.shape else None


def _mask_on(host: Host, table: Table, mask: Table) -> Node:
    """A mask as a condition on a table's own index."""
    if len(mask.shape) != len(table.shape) or mask.kept(*table.index) is not table.keep:
        raise Declined("this mask has another shape than the array")
    if None not in (mask.labels, table.labels) and mask.labels != table.labels:
        raise Declined("aligns series whose indexes may differ")
    for a, b in zip(table.shape, mask.shape, strict=True):
        same_length(host, a, b)
    return mask.at(*table.index).value


def masked(host: Host, table: Table, mask: Table) -> Table:
    """The elements where a mask is true."""
    keep = _mask_on(host, table, mask)
    if len(table.shape) > 1:
        return masked(host, table.flat(), mask.flat())
    return masks.picked(host, table, keep)


def _at_positions(host: Host, table: Table, parts: list[Value]) -> Table:
    """What a subscript with arrays of positions picks. Beside those, an int counts as one."""
    is_basic = [each is None or each is ... or type(each) is slice for each in parts]
    first, count = is_basic.index(False), is_basic.count(False)
    if any(is_basic[first : first + count]):
        raise Declined("takes positions on axes that are apart")
    keys, after = parts[first : first + count], parts[first + count :]
    view = window(host, table.shape, (*parts[:first], *[slice(None)] * count, *after)).read(table)
    if any(each is ... for each in parts[:first]):
        first = len(view.shape) - count - len(after)
    return gathering.gathered(host, view, first, keys)


def get(host: Host, array: Owner, key: Key) -> Value:
    """`array[key]`, by position."""
    array = held(host, array)
    table, kind = table_of(host, array), getattr(array, "kind", np.ndarray)
    if (keep := _lone_mask(host, table, key)) is not None:
        return new(host, replace(table.flat(), keep=keep))
    if mask := mask_of(host, key):
        return new(host, masked(host, table, mask), kind)
    if kind is np.ndarray and any(map(gathering.is_positions, _parts(key))):
        picked = _at_positions(host, table.dense(), _parts(key))
        has_axes = picked.shape or any(each is ... for each in _parts(key))
        return result(host, picked, np.ndarray if has_axes else table.dtype.type)
    picks = window(host, table.dense().shape, key)
    if not picks.shape and key is not ... and not (type(key) is tuple and ... in key):
        return result(host, picks.read(table), table.dtype.type)
    if issubclass(kind, np.generic):
        return new(host, picks.read(table))
    if not isinstance(array, Array):
        raise Declined("takes a view of an array from outside the call")
    if any(map(gathering.is_positions, _parts(key))):
        raise Declined("an array as a subscript makes a copy, even with no axis")
    if kind is np.ndarray:
        return array.viewed(picks.read, picks.write)
    start, step, _ = picks.axes[0]
    if len(picks.shape) != 1 or not step:
        raise Declined("this subscript of a series")
    labels = masks.moved(table.labels if step == 1 or table.labels is None else object(), start)
    return array.shared(host, replace(picks.read(table), labels=labels), kind)


def put(host: Host, array: Owner, key: Key, value: ArrayLike) -> None:
    """`array[key] = value`, by position."""
    if not isinstance(array, Array):
        raise Declined("changes an array that outlives the call")
    old, given = array.read(host).dense(), table_of(host, value)
    holds = old.dtype == given.dtype or (old.dtype.kind == "f" and given.dtype != BOOL)
    if not holds and array.kind is not np.ndarray:
        raise Declined("stores a value that may change the dtype of a series")
    if old.dtype.kind in "iu" and given.dtype.kind in "iu":
        within(host, given, old.dtype)
    given = cast(host, given, old.dtype)
    if (keep := _lone_mask(host, old, key)) is not None:
        stored = _under_mask(host, old.flat(), keep, given)
        return array.write(host, stored.remapped((), lambda: [ZERO]))
    if mask := mask_of(host, key):
        return array.write(host, _under_mask(host, old, _mask_on(host, old, mask), given))
    if array.kind is np.ndarray and len(_parts(key)) == 1:
        (only,) = _parts(key)
        if gathering.is_positions(only) and table_of(host, only).shape:
            if array.memory in (getattr(value, "memory", None), getattr(only, "memory", None)):
                raise Declined("stores at positions in an array that it reads too")
            return array.write(host, gathering.scattered(host, old, only, given))
    picks = window(host, old.shape, key)
    aligns = given.labels is not None and old.labels is not None
    if aligns or broadcast(host, [picks.shape, given.dense().shape]) != picks.shape:
        raise Declined("stores a value of another shape")
    part = tabulate(picks.shape, lambda *i: given.at(*stretched(given, i)), old.dtype)
    return array.write(host, picks.write(old, part))


def _under_mask(host: Host, old: Table, keep: Node, given: Table) -> Table:
    cell: Cell = given.cell
    is_unlabelled = given.labels is None and old.labels is None
    if given.shape == (ONE,) and given.keep is ir.TRUE and is_unlabelled:
        cell = given.at(ZERO)
    elif given.shape:
        fits = len(old.shape) == 1 and given.shape == old.shape and given.kept(*old.index) is keep
        if not fits or given.labels not in (None, old.labels):
            raise Declined("stores values that another mask picked")
        cell = given.at(*old.index)
    return replace(old, cell=choose(keep, cell, old.cell))
