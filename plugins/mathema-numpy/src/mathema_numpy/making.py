"""Models of the functions that make, copy, join and reshape arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from mathema.ir import TRUE, Declined, Node, Unlifted, Value, Vector, apply
from mathema.libraries import Host

from . import budgets, indexing, rounding
from .arrays import (
    EXPOSED,
    Array,
    Memory,
    constant,
    is_series,
    may_be_int,
    new,
    result,
    table_of,
    whole,
)
from .catalogue import methods, models
from .dtypes import cast, modelled, within
from .outlines import VARYING
from .sorts import (
    ArrayLike,
    Dtype,
    Ndarray,
    Owner,
    Plain,
    Scalar,
    Several,
    Shape,
    Sort,
    Text,
    Truth,
    Whole,
)
from .tables import (
    FLOAT,
    INT,
    ONE,
    UNSET,
    ZERO,
    Cell,
    Table,
    broadcast,
    choose,
    extreme,
    minus,
    plus,
    same_length,
    size,
    stretched,
    tabulate,
)

_Copying = Annotated[Value, Sort.BOOL | Sort.NONE]
_Order = Annotated[Value, Sort.TEXT]
_Flags = Annotated[Value, Sort.SEQUENCE]
_Axis = Annotated[Value, Sort.INT | Sort.NONE]


def contents(host: Host, value: Value, dtype: Value = None) -> Table:
    """What an ndarray made of a value holds."""
    table = replace(table_of(host, value), labels=None)
    if isinstance(value, Array) and value.flavour.nulls and table.dtype != FLOAT:
        table = table.complete(host)
    if dtype is None and may_be_int(host, value):
        raise Declined(VARYING)
    wanted = table.dtype if dtype is None else modelled(constant(dtype, "a dtype"))
    if wanted == table.dtype:
        return table
    if wanted.kind in "iu" and table.dtype.kind in "iu" and not isinstance(value, Array):
        within(host, table, wanted)  # Python's ints, and any in a list, do not wrap around
    return cast(host, table, wanted)


@models(np.array)
def _array(
    host: Host,
    object: ArrayLike,
    dtype: Dtype = None,
    *,
    copy: _Copying = True,
    order: _Order = None,
    subok: Truth = False,
    ndmin: Annotated[Value, Sort.INT] = 0,
) -> Value:
    constant(subok, "`subok`")  # no subclass of `ndarray` gets here
    if constant(copy, "`copy`") is True:
        array = new(host, contents(host, object, dtype))
    else:
        array = _converted(host, object, dtype, order, copy=copy)
    missing = constant(ndmin, "`ndmin`") - len(array.read(host).shape)
    if missing > 0:
        array = indexing.get(host, array, (*[None] * min(missing, budgets.MAX_AXES), ...))
    return array


@models(np.copy)
def _copy_function(host: Host, a: ArrayLike) -> Value:
    return _array(host, a)


def _maybe_copied(host: Host, source: Value, array: Array) -> Array:
    """An array that is copied or not according to its layout, which is not followed."""
    is_source = isinstance(source, Array) and array.memory is source.memory
    return array.shared(host, array.read(host), np.ndarray) if is_source else array


@models(np.asarray, np.asanyarray)
def _converted(
    host: Host, a: ArrayLike, dtype: Dtype = None, order: _Order = None, *, copy: _Copying = None
) -> Value:
    if constant(copy, "`copy`"):
        return new(host, contents(host, a, dtype))
    array = as_array(host, a, dtype)
    is_same = isinstance(a, Array) and array is a
    if copy is False and not (is_same and order is None):
        raise Declined("forbids a copy that may be needed")
    return array if order is None else _maybe_copied(host, a, array)


@models(np.ascontiguousarray, np.asfortranarray)
def _contiguous(host: Host, a: ArrayLike, dtype: Dtype = None) -> Value:
    return _array(host, a, dtype, copy=None, order="C", ndmin=1)


@models(np.require)
def _required(host: Host, a: Plain, dtype: Dtype = None, requirements: _Flags = None) -> Value:
    flags = requirements.elements() if isinstance(requirements, Vector) else requirements or ()
    if flags is None or not all(type(each) is str for each in flags):
        raise Declined("these requirements are not fixed")
    return _maybe_copied(host, a, as_array(host, a, dtype))


@models(np.asarray_chkfinite)
def _checked_finite(host: Host, a: ArrayLike, dtype: Dtype = None, order: _Order = None) -> Value:
    array = _converted(host, a, dtype, order)
    table = array.read(host).complete(host)
    rounding.looked_into(host, table.cell.value, "numpy.asarray_chkfinite")
    return array


def as_array(host: Host, a: ArrayLike, dtype: Dtype = None) -> Value:
    """`np.asarray`, which copies only if it must."""
    table = contents(host, a, dtype)
    if isinstance(a, np.ndarray):
        return Array(np.ndarray, Memory(table))
    if not isinstance(a, Array) or issubclass(a.kind, np.generic):
        return new(host, table)
    if table.dtype != a.read(host).dtype:
        return new(host, table)
    if a.flavour.labelled and not a.memory.fixed:
        host.notes[EXPOSED] = True
    return a if a.kind is np.ndarray else a.shared(host, table, np.ndarray)


def as_series(host: Host, data: Value, table: Table, kind: type) -> Array:
    """A series of a table that was read from `data`, whose memory it may take over."""
    if not isinstance(data, Array):
        return new(host, table, kind)
    if is_series(data.kind) and data.kind is not kind:
        raise Declined("makes a series of another library's")
    data.memory.watched = True
    return data.shared(host, table, kind)


@models(*methods(np.ndarray, "copy"))
def copy(host: Host, array: Owner) -> Value:
    """A copy of the same class."""
    return new(host, table_of(host, array), getattr(array, "kind", np.ndarray))


def as_type(host: Host, array: Owner, dtype: Dtype) -> Value:
    """A copy of another dtype."""
    table = cast(host, table_of(host, array), modelled(constant(dtype, "a dtype")))
    return new(host, table, getattr(array, "kind", np.ndarray))


@models(*methods(np.ndarray, "astype"))
def _as_type(
    host: Host, array: Ndarray, dtype: Dtype, *, casting: Text = "unsafe", copy: Truth = True
) -> Value:
    """A cast that `casting` forbids is refused in the rehearsal, since only dtypes decide it."""
    if casting not in ("no", "equiv", "safe", "same_kind", "unsafe"):
        raise Declined("this `casting` depends on the values")
    is_same = table_of(host, array).dtype == modelled(constant(dtype, "a dtype"))
    if is_same and not constant(copy, "`copy`"):
        return as_array(host, array)
    return as_type(host, array, dtype)


def scalar_as_type(host: Host, number: Scalar, dtype: Dtype = None) -> Value:
    """`astype` or `copy` of one of numpy's scalars."""
    table = table_of(host, number)
    wanted = table.dtype if dtype is None else modelled(constant(dtype, "a dtype"))
    return result(host, cast(host, table, wanted), wanted.type)


def lengths_of(host: Host, shape: Value) -> list[Node]:
    """A shape as it is given to a function that makes an array."""
    parts: Value = shape.elements() if isinstance(shape, Vector) else shape
    lengths = [whole(host, each) for each in (parts if type(parts) in (tuple, list) else [parts])]
    for each in lengths:
        host.require(apply("ge", each, 0), ValueError)
    return lengths


@models(np.full, raises=(ValueError,))
def _full(host: Host, shape: Shape, fill_value: Scalar, dtype: Dtype = None) -> Value:
    fill = contents(host, fill_value, dtype)
    if fill.shape:
        raise Declined("fills an array with another")
    return new(host, fill.remapped(lengths_of(host, shape), lambda *_: ()))


@models(np.full_like)
def _full_like(host: Host, a: ArrayLike, fill_value: Scalar, dtype: Dtype = None) -> Value:
    like = contents(host, a)
    if like.keep is not TRUE:
        fill = contents(host, fill_value, like.dtype if dtype is None else dtype)
        return new(host, replace(like, cell=fill.cell, dtype=fill.dtype))
    return _full(host, like.shape, fill_value, like.dtype if dtype is None else dtype)


def _add_filled(plain: Any, like: Any, fill: float) -> None:
    @models(plain, raises=(ValueError,))
    def filled(host: Host, shape: Shape, dtype: Dtype = None) -> Value:
        return _full(host, shape, fill, FLOAT if dtype is None else dtype)

    @models(like)
    def filled_like(host: Host, a: ArrayLike, dtype: Dtype = None) -> Value:
        return _full_like(host, a, fill, dtype)


_add_filled(np.zeros, np.zeros_like, 0.0)
_add_filled(np.ones, np.ones_like, 1.0)


def _unset(host: Host, zeros: Array) -> Value:
    """Each element is a fault until it is set, and one that is read then is not lifted."""
    host.notes[UNSET] = True
    table = zeros.read(host)
    return new(host, replace(table, cell=replace(table.cell, faults=(TRUE,))))


@models(np.empty)
def _empty(host: Host, shape: Shape, dtype: Dtype = None) -> Value:
    return _unset(host, _full(host, shape, 0, FLOAT if dtype is None else dtype))


@models(np.empty_like)
def _empty_like(host: Host, a: ArrayLike, dtype: Dtype = None) -> Value:
    return _unset(host, _full_like(host, a, 0, dtype))


@models(np.eye, np.identity, raises=(ValueError,))
def _identity(host: Host, n: Whole, /) -> Value:
    def cell(i: Node, j: Node) -> Cell:
        return Cell(apply("ite", apply("eq", i, j), 1.0, 0.0))

    return new(host, tabulate(lengths_of(host, (n, n)), cell, FLOAT))


@models(np.arange)
def _range(
    host: Host, first: Whole, stop: Whole = None, step: Whole = 1, /, dtype: Dtype = None
) -> Value:
    start, stop = (whole(host, each) for each in ((0, first) if stop is None else (first, stop)))
    if step not in (1, -1) or type(step) is not int:
        raise Declined("this step of `arange` has no model")
    count = extreme(host, "max", minus(stop, start) if step > 0 else minus(start, stop), ZERO)
    table = tabulate([count], lambda i: Cell(plus(i, start) if step > 0 else minus(start, i)), INT)
    wanted = INT if dtype is None else modelled(constant(dtype, "a dtype"))
    if wanted.kind == "b":
        raise Declined("a range of bools has no model")
    within(host, table, INT if wanted == FLOAT else wanted)
    return new(host, table if wanted == INT else cast(host, table, wanted))


@models(*methods(np.ndarray, "reshape"))
def reshape(host: Host, a: Ndarray, /, *shape: Shape) -> Value:
    """The same elements, row by row, in another shape."""
    array = as_array(host, a)
    flat = array.read(host).flat()
    parts = shape[0] if len(shape) == 1 and type(shape[0]) is tuple else shape
    spare = [type(each) is int and each == -1 for each in parts]
    lengths = lengths_of(host, tuple(1 if s else p for s, p in zip(spare, parts, strict=True)))
    if True in spare:
        rest = size(lengths)
        host.require(
            apply("and", sum(spare) == 1, apply("ge", rest, 1)), Unlifted, "has no one shape"
        )
        total = flat.shape[0]
        lengths[spare.index(True)] = total if rest is ONE else apply("floordiv", total, rest)
    same_length(host, size(lengths), flat.shape[0])

    def source(*index: Node) -> list[Node]:
        steps = (
            size([i, *lengths[at + 1 :]]) for at, i in enumerate(index) if lengths[at] is not ONE
        )
        total = ZERO
        for step in steps:
            total = plus(total, step)
        return [total]

    return array.shared(host, flat.remapped(lengths, source), np.ndarray)


@models(np.reshape)
def _reshape_function(host: Host, a: ArrayLike, /, shape: Shape) -> Value:
    return reshape(host, a, shape)


@models(np.ravel, *methods(np.ndarray, "ravel"))
def _ravel(host: Host, a: ArrayLike) -> Value:
    return reshape(host, a, -1)


@models(*methods(np.ndarray, "flatten"))
def _flatten(host: Host, a: Ndarray) -> Value:
    return new(host, contents(host, a).flat())


def transpose(host: Host, a: ArrayLike) -> Value:
    """The axes in reverse."""

    def turned(table: Table) -> Table:
        return replace(table, shape=table.shape[::-1], index=table.index[::-1])

    if isinstance(a, Array) and a.kind is not np.ndarray and not a.flavour.nulls:
        return a
    return as_array(host, a).viewed(turned, lambda old, part: turned(part))


@models(np.diag)
def _diagonal(host: Host, v: ArrayLike) -> Value:
    array = as_array(host, v)
    table = array.read(host).dense()
    if len(table.shape) == 2:
        length = extreme(host, "min", *table.shape)
        return array.shared(host, table.remapped([length], lambda i: (i, i)), np.ndarray)
    if len(table.shape) != 1:
        raise Declined("takes the diagonal of something that is not a matrix")
    zero = cast(host, table_of(host, 0), table.dtype).cell

    def cell(i: Node, j: Node) -> Cell:
        return choose(apply("eq", i, j), table.at(i), zero)

    return new(host, tabulate(table.shape * 2, cell, table.dtype))


def parts_of(host: Host, arrays: Value) -> list[Table]:
    """The contents of each of a fixed number of arrays."""
    items = arrays.elements() if isinstance(arrays, Vector) else arrays
    if type(items) not in (tuple, list) or not items:
        raise Declined("joins a number of arrays that is not fixed")
    return [contents(host, each).dense() for each in items]


def joined(host: Host, parts: Sequence[Table], axis: int) -> Array:
    """Tables end to end along an axis."""
    rank = len(parts[0].shape)
    if any(len(each.shape) != rank for each in parts) or not -rank <= axis < rank:
        raise Declined("joins arrays along an axis that they lack")
    axis, dtype = axis % rank, modelled(np.result_type(*(each.dtype for each in parts)))
    total, *rest = (each if each.dtype == dtype else cast(host, each, dtype) for each in parts)
    for part in rest:
        shape, index, before = list(total.shape), list(total.index), total.shape[axis]
        for other in set(range(rank)) - {axis}:
            same_length(host, shape[other], part.shape[other])
        shape[axis], index[axis] = plus(before, part.shape[axis]), minus(index[axis], before)
        cell = choose(apply("lt", total.index[axis], before), total.cell, part.at(*index))
        total = replace(total, shape=tuple(shape), cell=cell)
    return new(host, total)


@models(np.concatenate)
def _concatenate(host: Host, arrays: Several, /, axis: _Axis = 0) -> Value:
    parts = parts_of(host, arrays)
    if axis is None:
        return joined(host, [each.flat() for each in parts], 0)
    return joined(host, parts, constant(axis, "an axis"))


@models(np.append)
def _append(host: Host, arr: ArrayLike, values: ArrayLike, axis: _Axis = None) -> Value:
    return _concatenate(host, (arr, values), axis)


@models(np.hstack)
def _side_by_side(host: Host, arrays: Several, /) -> Value:
    parts = [each if each.shape else each.flat() for each in parts_of(host, arrays)]
    return joined(host, parts, 1 if len(parts[0].shape) > 1 else 0)


def _add_stacker(function: Any, axis: int) -> None:
    def lifted(table: Table) -> Table:
        if len(table.shape) > 1:
            return table
        flat = table.flat()
        shape = [ONE, *flat.shape] if axis == 0 else [*flat.shape, ONE]
        return flat.remapped(shape, lambda *index: [index[1 - axis]])

    @models(function)
    def stack(host: Host, tup: Several) -> Value:
        return joined(host, [lifted(each) for each in parts_of(host, tup)], axis)


_add_stacker(np.vstack, 0)
_add_stacker(np.column_stack, 1)


@models(np.broadcast_arrays)
def _broadcast_arrays(host: Host, *args: ArrayLike) -> Value:
    arrays = [as_array(host, each) for each in args]
    shape = broadcast(host, [each.read(host).shape for each in arrays])

    def widened(table: Table) -> Table:
        return table.remapped(shape, lambda *index: stretched(table, index))

    return tuple(each.viewed(widened) for each in arrays)
