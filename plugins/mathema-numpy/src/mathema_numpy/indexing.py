"""Subscripts of arrays: views by ints and slices, and selections by masks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from mathema import ir
from mathema.ir import Declined, Node, Value, Vector, apply
from mathema.libraries import Host

from . import gathering, masks, tidying
from .arrays import Array, held, is_series, new, result, shares_memory, table_of, whole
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

_OVERLAPS = "stores into an array whose memory it reads too"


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

        return self._tidied(table.remapped(self.shape, source))

    def _tidied(self, table: Table) -> Table:
        """At a fixed shape, each position ends up a constant, which leaves nothing to tidy."""
        is_fixed = all(each.op == "const" for each in table.shape)
        is_whole = all(start is ZERO and step == 1 for start, step, _ in self.axes)
        return table if is_fixed or is_whole else tidying.with_plain_positions(table)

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
        cell = choose(ir.conjunction(inside), part.at(*index), old.cell)
        return self._tidied(replace(old, cell=cell))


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


def _with_an_axis(host: Host, key: Value) -> Value | None:
    """A subscript that begins with one bool, as that of the same array with a new first axis."""
    first, *rest = _parts(key) or [None]
    mask = table_of(host, first) if type(first) in (Array, Node, bool) else None
    if not mask or mask.dtype != BOOL or mask.shape:
        return None
    return (new(host, mask.flat()), *rest) if rest else new(host, mask.flat())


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


def _leading_mask(host: Host, table: Table, key: Value) -> tuple[Table, list[Value]] | None:
    """A mask on only the first axes of an ndarray, with the ints and slices that follow it."""
    first, *rest = _parts(key) or [None]
    mask = mask_of(host, first)
    if not mask or (type(key) is not tuple and len(mask.shape) >= len(table.shape)):
        return None
    if len(mask.shape) > len(table.shape) or any(map(gathering.is_positions, rest)):
        raise Declined("this mask has no model beside the rest of its subscript")
    for own, length in zip(mask.dense().shape, table.dense().shape, strict=False):
        same_length(host, own, length)
    return replace(mask, labels=None), rest


def _by_one_row(host: Host, mask: Table, rest: list[Value], use: Callable[[Value], Value]) -> Value:
    """A mask of one element picks all of its first axis or none, which a slice can say."""
    if any(each is not ONE for each in mask.shape):
        raise Declined("picks whole rows by a mask that may be longer than 1")
    others = [0] * (len(mask.shape) - 1)
    return host.branch(
        mask.at(*[ZERO] * len(mask.shape)).value,
        lambda: use((slice(0, 1), *others, *rest)),
        lambda: use((slice(0, 0), *others, *rest)),
    )


def _get_under(host: Host, table: Table, mask: Table, rest: list[Value]) -> Value:
    def part(key: Value) -> Table:
        return window(host, table.shape, key).read(table)

    view = part((*[slice(None)] * len(mask.shape), *rest))
    if len(view.shape) == len(mask.shape):
        return new(host, masked(host, view, mask))
    return _by_one_row(host, mask, rest, lambda key: new(host, part(key)))


def _put_under(host: Host, array: Array, mask: Table, rest: list[Value], given: Table) -> None:
    old, rank = array.read(host), len(mask.shape)
    picks = window(host, old.shape, (*[slice(None)] * rank, *rest))
    view = picks.read(old)
    if len(view.shape) == rank:
        stored = _under_mask(host, view, _mask_on(host, view, mask), given)
    elif not given.shape:
        stored = replace(
            view, cell=choose(mask.at(*view.index[:rank]).value, given.cell, view.cell)
        )
    else:
        _by_one_row(host, mask, rest, lambda key: put(host, array, key, new(host, given)))
        return
    array.write(host, picks.write(old, stored))


def get(host: Host, array: Owner, key: Key) -> Value:
    """`array[key]`, by position."""
    array = held(host, array)
    table, kind = table_of(host, array), getattr(array, "kind", np.ndarray)
    if not is_series(kind) and (widened := _with_an_axis(host, key)):
        return get(host, new(host, window(host, table.dense().shape, None).read(table)), widened)
    if kind is np.ndarray and (found := _leading_mask(host, table, key)):
        return _get_under(host, table, *found)
    if mask := mask_of(host, key):
        return new(host, masked(host, table, mask), kind)
    if kind is np.ndarray and any(map(gathering.is_positions, _parts(key))):
        picked = _at_positions(host, table.dense(), _parts(key))
        has_axes = picked.shape or any(each is ... for each in _parts(key))
        return result(host, picked, np.ndarray if has_axes else table.dtype.type)
    if type(key) in (int, Node):
        table = table.compacted()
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


def _stride(host: Host, array: Array, picks: Window | None = None) -> tuple[int, ...]:
    """How far one step along a view's last axis goes along each axis of its memory."""
    stored = Array(array.kind, array.memory).read(host)
    found = []
    for coordinate in stored.index:
        places = array.view(replace(stored, cell=Cell(coordinate)))
        places = picks.read(places) if picks else places
        others = [ZERO] * (len(places.shape) - 1)
        step = apply("sub", places.at(*others, ONE).value, places.at(*others, ZERO).value)
        step = ir.substitute(step, {each: ONE for each in step.free if each.type == "int"})
        if step.op != "const":
            raise Declined(_OVERLAPS)
        found.append(int(step.data))
    return tuple(found)


def _check_overlap(host: Host, array: Array, key: Value, value: Value) -> None:
    """numpy stores element by element, and only in some cases copies what it would overwrite."""
    is_own_mask = key is array and array.read(host).dtype == BOOL
    if not is_own_mask and any(shares_memory(array, part) for part in _parts(key)):
        raise Declined(_OVERLAPS)
    if not shares_memory(array, value):
        return
    if not all(_is_basic(host, part) for part in _parts(key)):
        raise Declined(_OVERLAPS)
    picks = window(host, array.read(host).dense().shape, key)
    if len(picks.shape) == 1 and value.read(host).shape:
        # On one axis, it copies if they run opposite ways, and else takes them to be in step.
        ours, theirs = _stride(host, array, picks), _stride(host, value)
        if ours not in (theirs, tuple(-each for each in theirs)):
            raise Declined(_OVERLAPS)


def _is_basic(host: Host, part: Value) -> bool:
    if part is None or part is ... or type(part) is slice:
        return True
    table = table_of(host, part)
    return not table.shape and table.dtype != BOOL


def put(host: Host, array: Owner, key: Key, value: ArrayLike) -> None:
    """`array[key] = value`, by position."""
    if not isinstance(array, Array):
        raise Declined("changes an array that outlives the call")
    _check_overlap(host, array, key, value)
    old, given = array.read(host).dense(), table_of(host, value)
    holds = old.dtype == given.dtype or (old.dtype.kind == "f" and given.dtype != BOOL)
    if not holds and array.kind is not np.ndarray:
        raise Declined("stores a value that may change the dtype of a series")
    if old.dtype.kind in "iu" and given.dtype.kind in "iu":
        within(host, given, old.dtype)
    given = cast(host, given, old.dtype)
    if array.kind is np.ndarray and (widened := _with_an_axis(host, key)):
        return put(host, get(host, array, None), widened, new(host, given))
    if array.kind is np.ndarray and (found := _leading_mask(host, old, key)):
        return _put_under(host, array, *found, given)
    if mask := mask_of(host, key):
        return array.write(host, _under_mask(host, old, _mask_on(host, old, mask), given))
    if array.kind is np.ndarray and len(_parts(key)) == 1:
        (only,) = _parts(key)
        if gathering.is_positions(only) and table_of(host, only).shape:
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
