"""Models of the functions that only move elements about."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from mathema import ir
from mathema.ir import Declined, Node, Value, Vector
from mathema.libraries import Host

from . import budgets, indexing
from .arrays import Array, new, table_of
from .catalogue import methods, models, sort_of
from .constants import constant_value
from .dtypes import cast
from .making import as_array, contents, joined, lengths_of, parts_of, transpose
from .rehearsal import really, refused
from .sorts import ArrayLike, Ndarray, Plain, Several, Shape, Sort, Text
from .tables import ONE, Table, broadcast, select, stretched, tabulate

_Axis = Annotated[Value, Sort.INT]
_Axes = Annotated[Value, Sort.INT | Sort.SEQUENCE]
_Option = Annotated[Value, Sort.WHOLE | Sort.SEQUENCE | Sort.ARRAY | Sort.NONE | Sort.TEXT]
_PRIMES = (2, 3, 5, 7, 11, 13)  # as the lengths of axes, they show where each one went
_COPYING_MODES = ("constant", "edge", "reflect", "symmetric", "wrap")


def _run(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    try:
        return really(function, args, kwargs)
    except Exception as error:  # numpy has errors of its own
        raise refused(error) from None


def _on_axes(host: Host, a: Value, move: Callable[[Any], Any]) -> Array:
    """A view whose axes are in another order, or have gained some of length 1."""
    array: Array = as_array(host, a)
    table = array.read(host)
    rank = len(table.shape)
    if rank > len(_PRIMES):
        raise Declined("an array has too many axes")
    moved = _run(move, np.broadcast_to(0.0, _PRIMES[:rank])).shape
    if moved == _PRIMES[:rank]:
        return array.viewed(lambda same: same, lambda old, part: part)
    table.dense()
    places = [moved.index(length) for length in _PRIMES[:rank]]

    def view(whole: Table) -> Table:
        shape = [ONE if n == 1 else whole.shape[_PRIMES.index(n)] for n in moved]
        return whole.remapped(shape, lambda *index: [index[at] for at in places])

    def unview(old: Table, part: Table) -> Table:
        def source(*index: Node) -> list[Node]:
            return [ir.const(0) if n == 1 else index[_PRIMES.index(n)] for n in moved]

        return part.remapped(old.shape, source)

    return array.viewed(view, unview)


@models(np.expand_dims)
def _expand(host: Host, a: Plain, axis: _Axes) -> Value:
    axis = constant_value(host, axis, "an axis")
    return _on_axes(host, a, lambda real: np.expand_dims(real, axis))


@models(np.swapaxes, *methods(np.ndarray, "swapaxes"))
def _swap(host: Host, a: Plain, axis1: _Axis, axis2: _Axis, /) -> Value:
    axes = constant_value(host, (axis1, axis2), "an axis")
    return _on_axes(host, a, lambda real: np.swapaxes(real, *axes))


@models(np.moveaxis)
def _move(host: Host, a: Plain, source: _Axes, destination: _Axes) -> Value:
    axes = constant_value(host, (source, destination), "an axis")
    return _on_axes(host, a, lambda real: np.moveaxis(real, *axes))


@models(np.transpose)
def _transpose(host: Host, a: ArrayLike, axes: _Axes = None) -> Value:
    return transpose(host, a) if axes is None else _permute(host, a, axes)


@models(*methods(np.ndarray, "transpose"))
def _permute(host: Host, a: Ndarray, /, *axes: _Axes) -> Value:
    if not axes:
        return transpose(host, a)
    order = constant_value(host, axes, "an axis")
    return _on_axes(host, a, lambda real: real.transpose(*order))


def _add_at_least(function: Any) -> None:
    @models(function)
    def at_least(host: Host, first: ArrayLike, /, *others: ArrayLike) -> Value:
        if others and np.lib.NumpyVersion(np.__version__) < "2.0.0":
            raise Declined("gives a list of arrays")
        arrays = tuple(_on_axes(host, each, function) for each in (first, *others))
        return arrays if others else arrays[0]


_function: Any
for _function in (np.atleast_1d, np.atleast_2d, np.atleast_3d):
    _add_at_least(_function)


@models(np.squeeze, *methods(np.ndarray, "squeeze"), *methods(np.float64, "squeeze"))
def _squeeze(host: Host, a: Plain, axis: Annotated[Value, Sort.INT | Sort.TUPLE] = None) -> Value:
    a = host.notes.get(a, a) if type(a) is Node else a  # the scalar that a number stands for
    if isinstance(a, Array | np.generic) and sort_of(a) & Sort.NUMPY_SCALAR:
        return a
    if type(a) in (Node, bool, int, float) and not (type(a) is Node and a.op == "var"):
        raise Declined("squeezes a number, which may be numpy's and then stays a scalar")
    array = as_array(host, a)
    table = array.read(host).dense()
    rank = len(table.shape)

    def without(dropped: Sequence[int]) -> Value:
        key = (0 if at in dropped else _ALL for at in range(rank))
        return indexing.get(host, array, (*key, ...))

    if axis is not None:
        given = np.atleast_1d(constant_value(host, axis, "an axis")).tolist()
        named = [each % rank for each in given if -rank <= each < rank]
        if len(named) < len(given) or any(table.shape[at] is not ONE for at in named):
            raise Declined("squeezes an axis whose length may not be 1")
        return without(named)
    ones = [at for at, length in enumerate(table.shape) if length is ONE]
    unknown = [at for at, length in enumerate(table.shape) if length.op != "const"]
    if not unknown:
        return without(ones)
    for at in unknown[1:]:
        note = "squeezes an axis whose length may be 1"
        host.require(ir.apply("ne", table.shape[at], 1), ir.Unlifted, note)
    is_one = ir.apply("eq", table.shape[unknown[0]], 1)
    return host.branch(is_one, lambda: without([*ones, unknown[0]]), lambda: without(ones))


_ALL, _REVERSED = slice(None), slice(None, None, -1)


@models(np.flip)
def _flip(host: Host, m: Plain, axis: _Axis = None) -> Value:
    array = as_array(host, m)
    rank = len(array.read(host).shape)
    if axis is not None and not -rank <= constant_value(host, axis, "an axis") < rank:
        raise Declined("flips an axis that the array lacks")
    turned = range(rank) if axis is None else [constant_value(host, axis, "an axis") % rank]
    return indexing.get(host, array, tuple(_REVERSED if n in turned else _ALL for n in range(rank)))


@models(np.flipud)
def _flip_rows(host: Host, m: Plain) -> Value:
    return _flip(host, m, 0)


@models(np.fliplr)
def _flip_columns(host: Host, m: Plain) -> Value:
    return _flip(host, m, 1)


@models(np.broadcast_to)
def _broadcast_to(host: Host, array: ArrayLike, shape: Shape) -> Value:
    source, lengths = as_array(host, array), tuple(lengths_of(host, shape))
    own = source.read(host).dense().shape
    if broadcast(host, [lengths, own]) != lengths:
        raise Declined("broadcasts to a shape that may be smaller")
    return source.viewed(lambda table: table.remapped(lengths, lambda *i: stretched(table, i)))


@models(np.stack)
def _stack(host: Host, arrays: Several, axis: _Axis = 0) -> Value:
    axis, parts = constant_value(host, axis, "an axis"), parts_of(host, arrays)
    widened = [_expand(host, new(host, each), axis).read(host) for each in parts]
    return joined(host, widened, axis)


@models(np.meshgrid)
def _mesh(host: Host, x: ArrayLike, y: ArrayLike, /, *, indexing: Text = "xy") -> Value:
    if indexing not in ("xy", "ij"):
        raise Declined("this `indexing` has no model")
    lines = [contents(host, each).dense().flat() for each in (x, y)]
    axes = (1, 0) if indexing == "xy" else (0, 1)
    shape = [lines[axis].shape[0] for axis in axes]
    grids = (
        line.remapped(shape, lambda *index, axis=axis: [index[axis]])
        for line, axis in zip(lines, axes, strict=True)
    )
    return tuple(new(host, each) for each in grids)


def _by_numbering(host: Host, a: Value, move: Callable[[Any], Any], copies: bool) -> Value:
    """Run the function on the elements' numbers, from 1, to see where each goes. 0 is a zero."""
    array = as_array(host, a)
    table = array.read(host).dense()
    shape = constant_value(host, table.shape, "the shape")
    if np.prod(shape) > budgets.MAX_CONSTANT_ELEMENTS:
        raise Declined("rearranges too many elements")
    cells = [cast(host, table_of(host, 0), table.dtype).cell]
    cells += [table.at(*map(ir.const, index)) for index in np.ndindex(*shape)]

    def nested(numbers: Any, index: Sequence[Node]) -> Any:
        if not index:
            return cells[numbers]
        return select(index[0], [nested(each, index[1:]) for each in numbers])

    def held(numbers: Any) -> Value:
        if type(numbers) is not np.ndarray or numbers.size > budgets.MAX_CONSTANT_ELEMENTS:
            raise Declined("rearranges an array into something that has no model")
        lengths = [ir.const(each) for each in numbers.shape]
        moved = tabulate(lengths, lambda *index: nested(numbers, index), table.dtype)
        return new(host, moved) if copies else array.shared(host, moved, np.ndarray)

    found = _run(move, np.arange(1, len(cells)).reshape(shape))
    return Vector.of([held(each) for each in found]) if type(found) is list else held(found)


def _is_unfit(number: Any) -> bool:
    is_number = isinstance(number, int | float | np.number | np.bool_)
    return not is_number or abs(float(number)) > budgets.MAX_CONSTANT_ELEMENTS


def _options(host: Host, *options: Value) -> Any:
    """Each is small, since it may be a count of copies."""
    found = constant_value(host, options, "an option")
    for each in found:
        numbers = np.asarray(0 if each is None or type(each) is str else each, object)
        if any(_is_unfit(n) for n in numbers.flat):
            raise Declined("rearranges too many elements")
    return found


def _add_moving(function: Any, copies: bool) -> None:
    @models(function)
    def moved(host: Host, a: Plain, /, *args: _Option, **kwargs: _Option) -> Value:
        given = _options(host, *args)
        named = dict(zip(kwargs, _options(host, *kwargs.values()), strict=True))
        if function is np.pad:
            mode = named.get("mode", given[1] if len(given) > 1 else "constant")
            if not (type(mode) is str and mode in _COPYING_MODES) or set(named) - {
                "mode",
                "pad_width",
            }:
                raise Declined("pads with something other than zeros or copies")
        return _by_numbering(host, a, lambda real: function(real, *given, **named), copies)


for _function in (np.tile, np.repeat, np.ndarray.repeat, np.delete, np.pad, np.triu, np.tril):
    _add_moving(_function, copies=True)
for _function in (np.diagonal, np.ndarray.diagonal, np.rot90, np.split, np.array_split):
    _add_moving(_function, copies=False)


@models(*methods(type(np.r_), "__getitem__"))
def _run_together(host: Host, joiner: Annotated[Value, Sort.JOINER], key: ArrayLike, /) -> Value:
    if joiner is not np.r_:
        raise Declined("only `r_` has a model")
    given = key if type(key) is tuple else (key,)
    parts = [replace(each, labels=None) for each in parts_of(host, given)]
    if any(each.dtype.itemsize != 8 for each in parts):
        raise Declined("joins narrow dtypes, which take over the numbers beside them")
    return joined(host, [each if each.shape else each.flat() for each in parts], 0)
