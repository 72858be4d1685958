"""float32 scalars. Each result is that of float64, marked as rounded again to 24 bits.

For `+`, `-`, `*`, `/` and `sqrt`, rounding twice in that way gives the bits that float32 gives.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import COMPARISONS, Declined, Node, NotReal, Value, apply
from mathema.libraries import Foreign, Host, Model

from .arrays import Array, Memory, is_compiled, table_of

ROUNDING = f"{__name__}.nearest"
_LARGEST_WHOLE = 2**24
_ARITHMETIC = {"add": "add", "sub": "sub", "mul": "mul", "truediv": "div", "pow": "pow"}
_EXACT = {np.abs: "abs", np.fabs: "abs", np.negative: "neg", np.minimum: "min", np.maximum: "max"}
_INEXACT = ("exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tanh")
# Before version 2, numpy gave a float64 for a float32 beside a Python number.
_KEEPS_FLOAT32 = type(np.float32(1) + 1.0) is np.float32


def nearest(x: float) -> float:
    """The float32 nearest to a number."""
    with np.errstate(all="ignore"):
        return float(np.float32(x))


def _in_float32(function: Callable[..., Any], *operands: float) -> float:
    with np.errstate(all="ignore"):
        return float(function(*map(np.float32, operands)))


# How a graph is run where numpy does not round correctly. No float prover knows these names.
RUN = SimpleNamespace(
    pow=partial(_in_float32, pow), **{n: partial(_in_float32, getattr(np, n)) for n in _INEXACT}
)


@dataclass(frozen=True, eq=False)
class Single(Foreign):
    """A float32, whose node gives a float64 of the same value."""

    node: Node
    kind = np.float32
    is_narrow = True  # so the number that a claim sees cannot stand for it in another call

    @classmethod
    def of(cls, number: Node) -> Single:
        """The nearest to a number."""
        if number.op == "library" and number.data == ROUNDING:
            return cls(number)
        if number.op not in ("var", "const", "item") or number.type != "real":
            number = apply("float", number)  # a real node may hold an int
        return cls(ir.library(ROUNDING, number, [number]))

    def number(self, host: Host | None) -> Node:
        return self.node

    returned = number

    def merged(self, condition: Node, other: Any) -> Single | None:
        if type(other) is not Single:
            return None
        return Single(apply("ite", condition, self.node, other.node))


def _rounded(result: Node) -> Single:
    return Single(ir.library(ROUNDING, result, [result]))


def _operand(value: Value) -> Node:
    """An operand as numpy converts it. Any other node may be a float64, which would widen."""
    if type(value) is Single:
        return value.node
    if type(value) is np.float32 and math.isfinite(value):
        written = float(str(value))
        return Single.of(ir.const(written if nearest(written) == value else float(value))).node
    is_input = isinstance(value, Node) and value.op == "var" and not {"[", "#"} & {*value.data}
    is_whole = type(value) is int and abs(value) <= _LARGEST_WHOLE
    is_float = type(value) is float and math.isfinite(nearest(value))
    if not _KEEPS_FLOAT32 or not (is_whole or is_float or (is_input and value.type == "real")):
        raise Declined("a float32 beside this value has no model")
    number = value if is_input else ir.const(float(value))
    is_held = not is_input and number.op == "const" and number.data == nearest(value)
    return number if is_held else Single.of(number).node


def _apply(op: str, host: Host, *values: Value) -> Value:
    if is_compiled(host):
        raise Declined("numba widens a float32 beside other numbers")
    operands = [_operand(each) for each in values]
    for condition, _ in ir.needs(op, *operands):
        host.require(condition, NotReal, "gives an infinity or nan")
    result = apply(op, *operands)
    if op in COMPARISONS:
        if result.op == "const":  # which would pass for Python's own `bool`
            return Array(np.bool_, Memory(table_of(host, result)))
        return result
    if op in _EXACT.values():
        return Single(result)
    if hasattr(RUN, op):
        return Single(ir.library(f"{__name__}.RUN.{op}", result, operands))
    return _rounded(result)


def _method(op: str, count: int, is_reflected: bool = False) -> Model:
    def run(host: Host, *args: Value, **kwargs: Value) -> Value:
        if kwargs or len(args) != count or not _has_single(args[:1]):
            raise Declined("these arguments of a float32's operator have no model")
        return _apply(op, host, *(args[::-1] if is_reflected else args))

    return run


def _make(host: Host, *args: Value, **kwargs: Value) -> Single:
    if kwargs or len(args) != 1:
        raise Declined("these arguments of `np.float32` have no model")
    (value,) = args
    return Single.of(value) if _is_number(value) else Single(_operand(value))


def _is_number(value: Value) -> bool:
    return isinstance(value, Node) and value.type == "real"


def _clip(host: Host, value: Value, low: Value, high: Value) -> Value:
    return _apply("min", host, _apply("max", host, value, low), high)


def _has_single(values: Sequence[Value]) -> bool:
    return any(type(each) in (Single, np.float32) for each in values)


_OWN = vars(np.float32)
METHODS: dict[Any, Model] = {
    np.float32: _make,
    **{_OWN[f"__{name}__"]: _method(op, 2) for name, op in _ARITHMETIC.items()},
    **{_OWN[f"__r{name}__"]: _method(op, 2, True) for name, op in _ARITHMETIC.items()},
    **{_OWN[f"__{op}__"]: _method(op, 2) for op in sorted(COMPARISONS)},
    **{_OWN[f"__{op}__"]: _method(op, 1) for op in ("neg", "abs")},
}
# Each with the number of its operands.
FUNCTIONS: dict[Any, tuple[Model, int]] = {
    **{ufunc: (partial(_apply, op), ufunc.nin) for ufunc, op in _EXACT.items()},
    **{getattr(np, op): (partial(_apply, op), 1) for op in ("sqrt", *_INEXACT)},
    np.clip: (_clip, 3),
}
_METHODS_BY_ID = {id(real): model for real, model in METHODS.items()}
_FUNCTIONS_BY_ID = {id(real): entry for real, entry in FUNCTIONS.items()}


def with_singles(function: Any, otherwise: Model | None) -> Model | None:
    """The model of a callable, given the one that it has for every other kind of value."""
    if id(function) not in _FUNCTIONS_BY_ID or otherwise is None:
        return _METHODS_BY_ID.get(id(function), otherwise)
    model, count = _FUNCTIONS_BY_ID[id(function)]

    def run(host: Host, /, *args: Value, **kwargs: Value) -> Value:
        if _has_single(args[:1]) and len(args) == count and not kwargs:
            return model(host, *args)
        return otherwise(host, *args, **kwargs)

    return run
