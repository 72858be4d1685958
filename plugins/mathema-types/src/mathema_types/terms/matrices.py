"""Matrices, as vectors of rows."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mathema.claims import Term
from mathema.ir import Declined, library
from mathema.plain_data import deeply
from mathema.semantics.graph_reader import SymbolicReader
from mathema.semantics.reader import Reader

MAX_COFACTORS = 4  # rows of a matrix whose inverse is written out for the provers


def shape(reader: Reader, value: Any) -> tuple[Any, ...]:
    """The length along each axis."""
    if not reader.is_vector(value):
        return ()
    length = reader.length(value)
    is_empty = getattr(length, "data", length) == 0
    return (length,) if is_empty else (length, *shape(reader, reader.index(value, 0)))


def _columns(reader: Reader, rows: Any) -> Any:
    def column(j: Any) -> Any:
        return reader.mapped(lambda row: reader.index(row, j), rows)

    if not isinstance(reader, SymbolicReader) and len(set(map(len, rows))) > 1:
        raise TypeError("the rows of this matrix differ in length")
    if isinstance(reader, SymbolicReader) and reader.may_be_ragged(rows):
        raise Declined("the rows of a matrix may differ in length")
    return reader.tabulate(reader.length(reader.index(rows, 0)), column)


def _transposed(reader: Reader, value: Any) -> Any:
    axes = len(shape(reader, value))
    if axes > 2:
        raise TypeError("`.T` takes a vector or a matrix")
    return _columns(reader, value) if axes == 2 else value


def _of_vectors(name: str, read: Callable[[Reader, Any], Any]) -> Callable[[Reader, Any], Any]:
    """A field that any other object may have too."""

    def field(reader: Reader, value: Any) -> Any:
        is_own = not reader.is_vector(value) or hasattr(type(value), name)
        return reader.field(value, name) if is_own else read(reader, value)

    return field


def _along(reader: Reader, name: str, axis: Any, value: Any, *options: Any) -> Any:
    reduce, axes = reader.function(Term("call", value=name)), len(shape(reader, value))
    position = reader.known(axis)
    if type(position) is not int or not -axes <= position < axes:
        raise TypeError(f"a value with {axes} axes has no axis {position}")

    def along(rows: Any, position: int, axes: int) -> Any:
        if axes == 1:
            return reduce(rows, *options)
        parts = rows if position else _columns(reader, rows)
        return reader.mapped(lambda part: along(part, max(position - 1, 0), axes - 1), parts)

    return along(value, position % axes, axes)


def _eye(reader: Reader, size: Any) -> Any:
    def entry(i: Any, j: Any) -> Any:
        return reader.choose(reader.op("eq", i, j), lambda: 1, lambda: 0)

    return reader.tabulate(size, lambda i: reader.tabulate(size, lambda j: entry(i, j)))


def _trace(reader: Reader, matrix: Any) -> Any:
    sizes = shape(reader, matrix)
    if len(sizes) != 2:
        raise TypeError("`trace` takes a matrix")
    count = sizes[0] if sizes[0] is sizes[1] else reader.op("min", *sizes)
    diagonal = reader.tabulate(count, lambda i: reader.index(reader.index(matrix, i), i))
    return reader.reduce("sum", diagonal)


def _inverse(reader: Reader, matrix: Any) -> Any:
    sizes = [reader.known(each) for each in shape(reader, matrix)]
    if len(sizes) != 2 or sizes[0] != sizes[1]:
        raise TypeError("`inv` takes a square matrix")
    if isinstance(reader, SymbolicReader):
        return _by_cofactors(reader, matrix, sizes[0])
    reader.spend(sizes[0] ** 5)  # the digits of exact entries grow with the size too
    inverse = _by_elimination([[Fraction(x) for x in row] for row in matrix])
    is_exact = not any(isinstance(x, float) for row in matrix for x in row)
    return inverse if is_exact else deeply(float, inverse)


def _by_elimination(rows: list[list[Fraction]]) -> list[list[Fraction]]:
    """It is exact, so that the claim's own rounding never breaks the claim."""
    size = len(rows)
    rows = [[*row, *(Fraction(i == j) for j in range(size))] for i, row in enumerate(rows)]
    for k in range(size):
        rows[k:] = sorted(rows[k:], key=lambda row: not row[k])
        pivot = [x / rows[k][k] for x in rows[k]]
        rows = [[x - row[k] * p for x, p in zip(row, pivot, strict=True)] for row in rows]
        rows[k] = pivot
    return [row[size:] for row in rows]


def _by_cofactors(reader: SymbolicReader, matrix: Any, size: int) -> Any:
    if size > MAX_COFACTORS:
        raise Declined(f"an inverse of more than {MAX_COFACTORS} rows is only run")
    if reader.may_be_ragged(matrix):
        raise Declined("the rows of a matrix may differ in length")
    det = reader.function(Term("call", value="det"))
    rows = [[reader.index(reader.index(matrix, i), j) for j in range(size)] for i in range(size)]

    def entry(i: int, j: int) -> Any:
        minor = [row[:i] + row[i + 1 :] for row in rows[:j] + rows[j + 1 :]]
        cofactor = reader.op("mul", det(minor) if minor else 1, -1 if (i + j) % 2 else 1)
        return library("the claim's inverse", reader.op("div", cofactor, whole))

    whole = det(rows)
    return [[entry(i, j) for j in range(size)] for i in range(size)]


TERMS: dict[str, Callable[..., Any]] = {
    "eye": _eye,
    "trace": _trace,
    "inv": _inverse,
    ".T": _of_vectors("T", _transposed),
    ".shape": _of_vectors("shape", shape),
    ".along": _along,
}
