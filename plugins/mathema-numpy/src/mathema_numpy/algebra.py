"""Models of `einsum`, `linspace` and the linear algebra of small matrices."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated

import numpy as np
from mathema import ir
from mathema.ir import Declined, Node, Unlifted, Value, Vector, apply
from mathema.libraries import Host

from . import budgets, rounding, rows
from .arrays import new, result, table_of, whole
from .catalogue import models
from .constants import constant_value
from .dtypes import cast
from .making import contents
from .sorts import ArrayLike, Plain, Real, Sort, Text, Truth, Whole
from .tables import (
    FLOAT,
    Cell,
    Table,
    broadcast,
    minus,
    same_length,
    select,
    stretched,
    tabulate,
)

_TERM = r"[a-zA-Z]*(?:\.\.\.)?[a-zA-Z]*"
_SUBSCRIPTS = re.compile(rf"({_TERM}(?:,{_TERM})*)(?:->({_TERM}))?")
Matrix = list[list[Node]]


def _floats(host: Host, operands: Sequence[Value]) -> list[Table]:
    tables = [contents(host, each).dense().complete(host) for each in operands]
    if all(each.dtype != FLOAT for each in tables):
        raise Declined("this has a model only on floats")
    return [cast(host, each, FLOAT) for each in tables]


def _labels(term: str, spare: int) -> list[str]:
    """A label for each axis. Those of an ellipsis are numbered from the right."""
    before, dots, after = term.partition("...")
    return [*before, *map(str, range(spare if dots else 0, 0, -1)), *after]


@models(np.einsum)
def _einsum(host: Host, subscripts: Text, /, *operands: Plain) -> Value:
    found = _SUBSCRIPTS.fullmatch(constant_value(host, subscripts, "a formula").replace(" ", ""))
    if not found or len(terms := found[1].split(",")) != len(operands):
        raise Declined("these subscripts of `einsum` have no model")
    tables = _floats(host, operands)
    spares = [len(t.shape) - len(s.replace("...", "")) for t, s in zip(tables, terms, strict=True)]
    labels = [_labels(term, spare) for term, spare in zip(terms, spares, strict=True)]
    lengths: dict[str, Node] = {}
    for table, own in zip(tables, labels, strict=True):
        if len(own) != len(table.shape):
            raise Declined("the subscripts of `einsum` do not fit its operands")
        for label, length in zip(own, table.shape, strict=True):
            lengths[label] = same_length(host, lengths.get(label, length), length)
    once = sorted(each for each in lengths if found[1].count(each) == 1)
    kept = _labels("..." + "".join(once) if found[2] is None else found[2], max(spares))
    summed = [each for each in lengths if each not in kept]
    if not set(kept) <= set(lengths) or (len(tables) == 1 and not summed):
        raise Declined("this `einsum` gives a view, or has a label that no operand has")

    def element(at: dict[str, Node], rest: Sequence[str]) -> Node:
        if rest:
            parts = Vector(lengths[rest[0]], lambda k: element({**at, rest[0]: k}, rest[1:]))
            return apply("float", parts.reduce("sum")) if not rest[1:] else parts.reduce("sum")
        pairs = zip(tables, labels, strict=True)
        factors = [apply("float", t.at(*(at[n] for n in own)).value) for t, own in pairs]
        return Vector.of(factors).reduce("prod")

    def cell(*index: Node) -> Cell:
        value = element(dict(zip(kept, index, strict=True)), summed)
        if rounding.is_wanted(host) and len(tables) <= 2 and len(summed) == 1 and is_dot:
            return Cell(rounding.in_any_order(host, value.args[0], index))
        return Cell(ir.library("numpy.einsum", value))

    # A label that only one of two operands has may be summed before the product is taken.
    is_dot = all(each in own for each in summed for own in labels)
    table = tabulate([lengths[each] for each in kept], cell, FLOAT)
    return result(host, table, np.ndarray if kept else np.float64)


@models(np.linspace)
def _spaced(host: Host, start: Real, stop: Real, num: Whole = 50, endpoint: Truth = True) -> Value:
    low, high = (contents(host, each, float).complete(host).cell.value for each in (start, stop))
    count = whole(host, num)
    host.require(apply("ge", count, 2), Unlifted, "spaces fewer than two points")
    steps = minus(count, 1) if constant_value(host, endpoint, "`endpoint`") else count
    step = apply("div", apply("sub", high, low), steps)

    def cell(i: Node) -> Cell:
        inner = ir.library("numpy.linspace", apply("add", apply("mul", i, step), low))
        return Cell(apply("ite", apply("eq", i, steps), high, inner))

    return new(host, tabulate([count], cell, FLOAT))


def _square(host: Host, a: Value) -> Matrix:
    table = cast(host, contents(host, a).dense().complete(host), FLOAT)
    if len(table.shape) != 2:
        raise Declined("needs one matrix here")
    size = next((each.data for each in table.shape if each.op == "const"), None)
    if size is None:  # a premise may fix the size, which is then taken to be the commonest
        size = 2
    if not 1 <= size <= budgets.MAX_INVERTED_ROWS:
        raise Declined("a matrix of this size has no model here")
    for length in table.shape:
        same_length(host, length, ir.const(size))
    return [[table.at(ir.const(i), ir.const(j)).value for j in range(size)] for i in range(size)]


def _cofactor(matrix: Matrix, i: int, j: int) -> Node:
    minor = [row[:j] + row[j + 1 :] for row in matrix[:i] + matrix[i + 1 :]]
    value = _determinant(minor) if minor else ir.const(1.0)
    return apply("neg", value) if (i + j) % 2 else value


def _determinant(matrix: Matrix) -> Node:
    terms = [apply("mul", each, _cofactor(matrix, 0, j)) for j, each in enumerate(matrix[0])]
    return Vector.of(terms).reduce("sum") if len(terms) > 1 else matrix[0][0]


def _solved(host: Host, matrix: Matrix, right: Table, name: str) -> Value:
    """Cramer's rule, for a vector or for each column of a matrix."""
    rounding.give_up(host, name)  # it may find a zero pivot, even if its result is never read
    determinant, size = _determinant(matrix), len(matrix)
    host.require(apply("ne", determinant, 0), Unlifted, "inverts a matrix that may be singular")
    same_length(host, right.shape[0], ir.const(size))

    def cell(i: Node, *column: Node) -> Cell:
        def unknown(row: int) -> Cell:
            known = (right.at(ir.const(k), *column).value for k in range(size))
            terms = [apply("mul", _cofactor(matrix, k, row), b) for k, b in enumerate(known)]
            value = apply("div", Vector.of(terms).reduce("sum"), determinant)
            return Cell(ir.library(name, value))

        return select(i, [unknown(row) for row in range(size)])

    return new(host, tabulate([ir.const(size), *right.shape[1:]], cell, FLOAT))


@models(np.linalg.solve)
def _solve(host: Host, a: Plain, b: Plain) -> Value:
    right = cast(host, contents(host, b).dense().complete(host), FLOAT)
    if len(right.shape) not in (1, 2):
        raise Declined("solves for something other than a vector or a matrix")
    return _solved(host, _square(host, a), right, "numpy.linalg.solve")


@models(np.linalg.inv)
def _invert(host: Host, a: Plain) -> Value:
    matrix = _square(host, a)
    return _solved(host, matrix, table_of(host, np.eye(len(matrix))), "numpy.linalg.inv")


@models(np.linalg.matrix_power)
def _matrix_power(host: Host, a: Plain, n: Annotated[Value, Sort.INT]) -> Value:
    if not 2 <= (count := constant_value(host, n, "a power")) <= budgets.MAX_MULTIPLIED_POWER:
        raise Declined("this power of a matrix has no model")
    (table,) = _floats(host, [a])
    if len(table.shape) != 2:
        raise Declined("needs one matrix here")
    same_length(host, *table.shape)
    rounding.give_up(host, "numpy.linalg.matrix_power")
    power = matrix = new(host, table)
    for _ in range(count - 1):
        power = rows.call(host, np.matmul, [power, matrix], {})
    return power


@models(np.cross)
def _cross(host: Host, a: ArrayLike, b: ArrayLike) -> Value:
    x, y = (contents(host, each).dense().complete(host) for each in (a, b))
    if not x.shape or not y.shape:
        raise Declined("takes the cross product of a number")
    dtype, three = np.result_type(x.dtype, y.dtype), ir.const(3)
    if dtype != FLOAT and any(each.dtype != np.int64 for each in (x, y)):
        raise Declined("takes a cross product in a narrow dtype")
    x, y = (cast(host, each, dtype) for each in (x, y))
    for each in (x, y):
        same_length(host, each.shape[-1], three)

    def component(index: Sequence[Node], k: int) -> Cell:
        def at(table: Table, place: int) -> Node:
            return table.at(*stretched(table, [*index, three])[:-1], ir.const(place % 3)).value

        product = partial(apply, "mul")
        first, second = product(at(x, k + 1), at(y, k + 2)), product(at(x, k + 2), at(y, k + 1))
        return Cell(apply("sub", first, second))

    def cell(*index: Node) -> Cell:
        return select(index[-1], [component(index[:-1], k) for k in range(3)])

    shape = [*broadcast(host, [x.shape[:-1], y.shape[:-1]]), three]
    return new(host, cast(host, tabulate(shape, cell, dtype), dtype))
