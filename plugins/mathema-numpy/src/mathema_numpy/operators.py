"""Python's operators and conversions on any class of array, as the ufuncs that they stand for."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import Declined, Node, Value
from mathema.libraries import Host, Model

from . import masks, rows
from .arrays import Array, is_compiled, is_series, new, result, table_of
from .catalogue import methods, models
from .outlines import VARYING
from .sorts import (
    ArrayLike,
    Owner,
    Plain,
)
from .tables import BOOL, FLOAT, INT, ONE, Cell, combine

_COMPARISONS = {"eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal}
_COMPARISONS |= {"gt": np.greater, "ge": np.greater_equal}
_UNARY: dict[str, Any] = {
    "neg": np.negative,
    "pos": np.positive,
    "abs": np.absolute,
    "invert": np.logical_not,
}
_BINARY: dict[str, Any] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
}
_BINARY |= {"floordiv": np.floor_divide, "mod": np.remainder, "pow": np.power, "matmul": np.matmul}
_BINARY |= {"and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor}
_LOGICAL = ("and", "or", "xor", "invert")  # which are those ufuncs only on bools


def _divisible(host: Host, dividend: Array, divisor: Value) -> None:
    """pandas may give Python's own nan for a missing scalar, and that raises when divided by 0."""
    if dividend.kind is np.float64 and type(divisor) in (Node, bool, int, float):
        by_zero = ir.apply("eq", ir.number(table_of(host, divisor).cell.value), 0)
        raises = ir.apply("and", dividend.read(host).cell.missing, by_zero)
        host.require(ir.apply("not", raises), ir.Unlifted, "may divide Python's nan by zero")


def _on_bits(host: Host, name: str, operands: Sequence[Value]) -> Value:
    """An int64 has the same bits as Python's int of that value."""
    tables = [table_of(host, each).complete(host) for each in operands]
    has_series = any(isinstance(each, Array) and is_series(each.kind) for each in operands)
    if name == "invert" or has_series or any(each.dtype != INT for each in tables):
        raise Declined("this bitwise operation has no model")
    table = combine(host, tables, lambda a, b: Cell(ir.apply(f"bit{name}", a.value, b.value)), INT)
    return result(host, table, np.ndarray if table.shape else np.int64)


def operate(host: Host, name: str, *operands: Value) -> Value:
    """An operator by its name in the `operator` module."""
    if name in _LOGICAL and any(table_of(host, each).dtype != BOOL for each in operands):
        return _on_bits(host, name, operands)
    if is_compiled(host) and name in _BINARY and name not in _LOGICAL:
        tables = [table_of(host, each) for each in operands]
        if all(each.dtype == BOOL and not each.shape for each in tables):
            raise Declined("numba computes with two bools as with ints")
    if name == "pow" and table_of(host, operands[0]).dtype == BOOL:
        raise Declined(VARYING)  # a square has a dtype of its own
    if name in ("truediv", "floordiv", "mod") and isinstance(operands[0], Array):
        _divisible(host, *operands)
    ufunc = {**_COMPARISONS, **_UNARY, **_BINARY}[name]
    return rows.call(host, ufunc, operands, {}, getattr(operator, f"__{name}__"))


def unary(name: str) -> Model:
    """The model of a method that is an operator on its owner."""

    def run(host: Host, array: Owner, /) -> Value:
        return operate(host, name, array)

    return run


def forward(name: str) -> Model:
    """The model of a method that is an operator on its owner and one more operand."""

    def run(host: Host, array: Owner, other: ArrayLike) -> Value:
        return operate(host, name, array, other)

    return run


def reflected(name: str) -> Model:
    """The same with its owner on the right."""

    def run(host: Host, array: Owner, other: ArrayLike, /) -> Value:
        return operate(host, name, other, array)

    return run


def _in_place(name: str) -> Model:
    def run(host: Host, array: Owner, other: ArrayLike, /) -> Value:
        takes_over = isinstance(other, Array) and is_series(other.kind)
        if takes_over and other.kind is not getattr(array, "kind", None):
            raise Declined("a series on the right of this operator takes it over")
        rows.check_overlap(host, array, [other])
        return rows.assign(host, array, table_of(host, operate(host, name, array, other)))

    return run


def _swapped(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda right, left: function(left, right)


def add_operators(cls: type) -> None:
    """Model the operators that a class has."""
    without: tuple[str, ...] = _LOGICAL if issubclass(cls, np.number) else ()
    if cls is np.bool_:
        without = ("neg", "pos", "pow")
    binary = [name for name in _BINARY if name not in without]
    for name in (name for name in _UNARY if name not in without):
        models(*methods(cls, f"__{name}__"))(unary(name))
    for name in (*_COMPARISONS, *binary):
        real = getattr(operator, f"__{name}__")
        models(*methods(cls, f"__{name}__"), real=real)(forward(name))
    for name in binary:
        real = _swapped(getattr(operator, f"__{name}__"))
        models(*methods(cls, f"__r{name}__"), real=real)(reflected(name))
        if name != "matmul":  # which has errors of its own in place
            models(*methods(cls, f"__i{name}__"))(_in_place(name))
    models(*methods(cls, "__len__"))(length)


def _add_bitwise(name: str) -> None:
    @models(getattr(np, f"bitwise_{name}"))
    def run(host: Host, x: Plain, y: Plain, /) -> Value:
        tables = [table_of(host, each) for each in (x, y)]
        if all(each.dtype == BOOL for each in tables):
            return rows.call(host, _BINARY[name], [x, y], {})
        return _on_bits(host, name, [x, y])


for _name in ("and", "or", "xor"):
    _add_bitwise(_name)


def length(host: Host, array: Owner) -> Value:
    """`len(array)`."""
    table = table_of(host, array)
    if not table.shape:
        raise Declined("takes the length of an array with no axis")
    return masks.count(table)


def truth(host: Host, array: Owner) -> Value:
    """What `if` makes of a scalar."""
    table = table_of(host, array).complete(host)
    if any(each is not ONE for each in table.dense().shape):
        raise Declined("takes the truth of an array")
    value = table.at(*[ir.const(0)] * len(table.shape)).value
    return value if value.type == "bool" else ir.apply("ne", value, 0)


def item(host: Host, array: Owner) -> Value:
    """The one element, as a Python number."""
    table = table_of(host, array).dense()
    if any(each is not ONE for each in table.shape):
        raise Declined("takes the one element of an array that may have more")
    only = table.remapped((), lambda: [ir.const(0)] * len(table.shape))
    return result(host, only, float)


def builtin_sum(host: Host, array: Array) -> Value:
    """`sum(array)`, which skips nothing."""
    table = array.read(host)
    if table.dtype != FLOAT or len(table.shape) != 1:
        return NotImplemented
    has_elements = ir.apply("ge", masks.count(table), 1)  # the sum of nothing is the int 0
    return host.branch(
        has_elements, lambda: rows.call(host, np.sum, [new(host, table)], {}), lambda: 0
    )
