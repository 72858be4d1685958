"""Models that are made of other calls, and the array methods of numpy's scalars."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from mathema import ir
from mathema.ir import Declined, Value
from mathema.libraries import Host

from . import indexing, making, operators, rows
from .arrays import Array, is_series, new, result, table_of
from .catalogue import methods, models
from .dtypes import SCALARS, cast
from .rehearsal import Sampled, Sampler
from .sorts import ArrayLike, Ndarray, Plain, Shape, Sort, Whole
from .tables import FLOAT, Cell, Table, choose, combine

_Float = Annotated[Value, Sort.NUMPY_FLOAT]

for _class in SCALARS:
    models(*methods(_class, "__getitem__"), raises=(IndexError,))(indexing.get)


@models(*methods(np.float64, "reshape"))
def _reshape(host: Host, number: _Float, /, *shape: Shape) -> Value:
    return making.reshape(host, number, *shape)


@models(*methods(np.float64, "ravel flatten"))
def _flatten(host: Host, number: _Float, /) -> Value:
    return new(host, table_of(host, number).flat())


@models(*methods(np.ndarray, "item"))
def _item(host: Host, array: Ndarray, place: Whole = None, /) -> Value:
    if place is None:
        return operators.item(host, array)
    flat = table_of(host, array).dense().flat()
    at = indexing.position(host, place, flat.shape[0], ir.Unlifted)
    return result(host, flat.remapped((), lambda: [at]), float)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Flat(Sampled):
    kind: type = np.flatiter
    array: Array

    def sample(self, sampler: Sampler) -> object:
        return sampler(self.array).flat


def flat(host: Host, array: Array) -> Value:
    """`array.flat`, of which single elements can be read."""
    return _Flat(array=array)


@models(*methods(np.flatiter, "__getitem__"))
def _flat_element(host: Host, elements: Annotated[_Flat, Sort.ACCESSOR], place: Whole, /) -> Value:
    table = elements.array.read(host).dense().flat()
    at = indexing.position(host, place, table.shape[0], ir.Unlifted)
    return result(host, table.remapped((), lambda: [at]), table.dtype.type)


@models(np.dot)
def _dot(host: Host, a: ArrayLike, b: ArrayLike, out: Ndarray = None) -> Value:
    """Its rows are about vectors and matrices."""
    if out is not None or all(table_of(host, each).shape for each in (a, b)):
        return rows.call(host, np.dot, [a, b], {} if out is None else {"out": out})
    # A library of linear algebra may skip a product by zero, so nothing may be missing.
    tables = [making.contents(host, each).complete(host) for each in (a, b)]
    return rows.call(host, np.multiply, [new(host, each) for each in tables], {})


@models(np.divmod)
def _divide_and_remainder(host: Host, x: Plain, y: Plain, /) -> Value:
    return tuple(rows.call(host, each, [x, y], {}) for each in (np.floor_divide, np.remainder))


@models(np.modf)
def _parts(host: Host, x: Plain, /) -> Value:
    if making.contents(host, x).complete(host).dtype != FLOAT:
        raise Declined("splits something other than floats")
    whole = rows.call(host, np.trunc, [x], {})
    return rows.call(host, np.subtract, [x, whole], {}), whole


def _add_skipping(function: Any, op: str) -> None:
    @models(function)
    def extreme(host: Host, x: ArrayLike, y: ArrayLike, /, out: Ndarray = None) -> Value:
        """Its row is about operands in which nothing is missing."""
        tables = [table_of(host, each) for each in (x, y)]
        has_series = any(isinstance(each, Array) and is_series(each.kind) for each in (x, y))
        has_gaps = any(each.cell.missing is not ir.FALSE for each in tables)
        if out is not None or has_series or not has_gaps:
            return rows.call(host, function, [x, y], {} if out is None else {"out": out})

        def cell(a: Cell, b: Cell) -> Cell:
            both = Cell(ir.apply(op, a.value, b.value))
            return choose(a.missing, b, choose(b.missing, Cell(a.value), both))

        table = combine(host, [cast(host, t.sound(host), FLOAT) for t in tables], cell, FLOAT)
        return result(host, table, np.ndarray if table.shape else np.float64)


_add_skipping(np.fmax, "max")
_add_skipping(np.fmin, "min")


@models(np.polyval)
def _polynomial_at(host: Host, p: Plain, x: Plain) -> Value:
    """By Horner's rule, as numpy does it. Its row is about any number of coefficients."""
    table = making.contents(host, p).dense()
    if len(table.shape) != 1 or not table.vector(lambda cell: cell).elements():
        return rows.call(host, np.polyval, [p, x], {})
    points = making.contents(host, x).dense()
    zero = cast(host, table_of(host, 0), points.dtype).cell
    total, at = new(host, replace(points, cell=zero)), new(host, points)
    for place in range(table.shape[0].data):
        coefficient = indexing.get(host, new(host, table), place)
        total = rows.call(host, np.multiply, [total, at], {})
        total = rows.call(host, np.add, [total, coefficient], {})
    return total


@dataclass(frozen=True, eq=False, kw_only=True)
class _Polynomial(Sampled):
    kind: type = np.poly1d
    coefficients: Array

    def sample(self, sampler: Sampler) -> object:
        return np.poly1d(sampler(self.coefficients))


@models(np.poly1d)
def _polynomial(host: Host, c_or_r: Plain) -> Value:
    """Leading zeros are dropped, which changes no value."""
    array: Array = making.as_array(host, c_or_r)
    table: Table = array.read(host).dense().complete(host)
    if len(table.shape) != 1 or table.dtype.itemsize != 8:
        raise Declined("makes a polynomial of something other than a vector of 64 bits")
    return _Polynomial(coefficients=array.shared(host, table, np.ndarray))


@models(*methods(np.poly1d, "__call__"))
def _evaluate(host: Host, polynomial: Annotated[_Polynomial, Sort.ACCESSOR], val: Plain) -> Value:
    return _polynomial_at(host, polynomial.coefficients, val)
