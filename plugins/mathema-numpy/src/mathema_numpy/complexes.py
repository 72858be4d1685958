"""complex128, as a table of real parts and one of imaginary parts that never change.

No other model lists such a value among its sorts, so only the calls here take one.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import Complex, Declined, Node, Unlifted, Value, apply
from mathema.libraries import Foreign, Host, Model

from . import rounding
from .arrays import Array, Memory, new, result, table_of
from .catalogue import sort_of
from .dtypes import cast
from .sorts import Sort
from .tables import FLOAT, Cell, Table, combine

_PLAIN = Sort.SCALAR | Sort.ARRAY


@dataclass(frozen=True, eq=False, kw_only=True)
class Pair(Foreign):
    """An ndarray of complex128 that has an axis. A scalar is held as a plain complex number."""

    kind: type = np.ndarray
    real: Table
    imag: Table

    def attribute(self, host: Host, name: str) -> Value:
        if name in ("real", "imag"):  # a view, and so not to be changed
            return Array(np.ndarray, Memory(getattr(self, name)))
        found = {"shape": self.real.shape, "ndim": len(self.real.shape)}
        return found.get(name, NotImplemented)


def _joined(real: Table, imag: Table) -> Value:
    if real.shape:
        return Pair(real=real, imag=imag)
    return Complex(real.cell.value, imag.cell.value)


def _is_complex(value: Value) -> bool:
    return type(value) in (Pair, Complex, complex)


def _floats(host: Host, value: Value) -> Table:
    if not sort_of(value) & _PLAIN:
        raise Declined("a complex number beside this value has no model")
    return cast(host, table_of(host, value).dense().complete(host), FLOAT)


def _parts(host: Host, value: Value) -> list[Table]:
    """One table for a real operand, and two for a complex one."""
    if type(value) is Pair:
        return [value.real, value.imag]
    if _is_complex(value):
        return [_floats(host, value.real), _floats(host, value.imag)]
    return [_floats(host, value)]


def _phase(z: Complex) -> Node:
    return ir.library("numpy.angle", apply("atan2", z.imag, z.real))


_OWN: dict[str, Callable[..., Value]] = {
    "conjugate": lambda z: Complex(z.real, apply("neg", z.imag)),
    "angle": _phase,
}


def _elementwise(op: str, host: Host, *operands: Value) -> Value:
    """Raises `Declined` for a power that is not a small constant int."""
    exponent = operands[1:] if op == "pow" else ()
    if exponent and type(exponent[0]) is not int:
        raise Declined("this power of a complex number has no model")
    groups = [_parts(host, each) for each in operands[: len(operands) - len(exponent)]]
    like = combine(host, [t for group in groups for t in group], lambda *cells: cells[0], FLOAT)

    def element(table: Table) -> Node:
        widened = combine(host, [like, table], lambda _, cell: cell, FLOAT)
        return widened.at(*like.index).value

    def need(condition: Node, error: type[BaseException]) -> None:
        broken = like.anywhere(host, apply("not", condition))
        host.require(apply("not", broken), Unlifted, "may be a complex infinity or nan")

    elements = [[element(table) for table in group] for group in groups]
    numbers = [Complex(*each) if each[1:] else each[0] for each in elements]
    value = _OWN[op](*numbers) if op in _OWN else ir.operate(op, [*numbers, *exponent], need)
    if type(value) is not Complex:
        table = replace(like, cell=Cell(value))
        return result(host, table, np.ndarray if like.shape else np.float64)
    return _joined(*(replace(like, cell=Cell(each)) for each in (value.real, value.imag)))


def _reflected(op: str, host: Host, owner: Value, other: Value) -> Value:
    return _elementwise(op, host, other, owner)


def _part(name: str, host: Host, value: Value) -> Value:
    if type(value) is Pair:
        return value.attribute(host, name)
    return getattr(Complex.of(value), name)


_ARITHMETIC = {"add": "add", "sub": "sub", "mul": "mul", "truediv": "div", "pow": "pow"}
_UFUNCS = {np.add: "add", np.subtract: "sub", np.multiply: "mul", np.divide: "div", np.exp: "exp"}
_CALLS: dict[int, tuple[Model, int]] = {  # each with the number of its operands
    **{id(each): (partial(_elementwise, op), each.nin) for each, op in _UFUNCS.items()},
    id(np.absolute): (partial(_elementwise, "abs"), 1),
    id(np.conjugate): (partial(_elementwise, "conjugate"), 1),
    id(np.angle): (partial(_elementwise, "angle"), 1),
    id(np.real): (partial(_part, "real"), 1),
    id(np.imag): (partial(_part, "imag"), 1),
}
for _class in (np.ndarray, np.float64):
    for _name, _op in _ARITHMETIC.items():
        _CALLS[id(getattr(_class, f"__{_name}__"))] = partial(_elementwise, _op), 2
        _CALLS[id(getattr(_class, f"__r{_name}__"))] = partial(_reflected, _op), 2
    for _op in ("neg", "abs"):
        _CALLS[id(getattr(_class, f"__{_op}__"))] = partial(_elementwise, _op), 1
# These do to each part what they do to an array of floats.
_LINEAR = (np.sum, np.mean, np.nansum, np.ndarray.sum, np.ndarray.mean, np.ndarray.__getitem__)


def _on_each_part(model: Model, host: Host, pair: Pair, *rest: Value, **axis: Value) -> Value:
    found = [model(host, new(host, each), *rest, **axis) for each in (pair.real, pair.imag)]
    real, imag = (_floats(host, each) for each in found)
    if getattr(found[0], "kind", None) is np.ndarray and not real.shape:
        raise Declined("a complex array with no axis has no model")
    return _joined(real, imag)


def with_complexes(function: Any, otherwise: Model | None) -> Model | None:
    """The model of a callable, given the one that it has for every other kind of value."""
    is_linear = any(function is each for each in _LINEAR)
    if otherwise is None or not (is_linear or id(function) in _CALLS):
        return otherwise

    def run(host: Host, /, *args: Value, **kwargs: Value) -> Value:
        if not any(map(_is_complex, args)):
            return otherwise(host, *args, **kwargs)
        rounding.give_up(host, "complex arithmetic")
        if is_linear and type(args[0]) is Pair and len(args) <= 2 and set(kwargs) <= {"axis"}:
            return _on_each_part(otherwise, host, *args, **kwargs)
        model, count = _CALLS.get(id(function), (otherwise, 0))
        owner = getattr(function, "__objclass__", None)
        is_owned = owner is None or getattr(args[0], "kind", None) is owner
        if kwargs or len(args) != count or not is_owned:
            raise Declined("these arguments have no model on complex numbers")
        return model(host, *args)

    return run
