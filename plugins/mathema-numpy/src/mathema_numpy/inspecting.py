"""Questions about classes, dtypes and shapes. The library itself answers them, on samples."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from mathema.ir import Declined, Node, Unlifted, Value, apply
from mathema.libraries import Foreign, Host

from . import budgets
from .arrays import Array, table_of
from .catalogue import methods, models
from .making import lengths_of
from .outlines import VARYING, sample
from .rehearsal import really, refused
from .sorts import Dtype, Plain, Shape, Sort, Text
from .tables import broadcast, size

_Typed = Annotated[Value, Sort.NUMERIC | Sort.DTYPE | Sort.TEXT]
_Kinds = Annotated[Value, Sort.DTYPE | Sort.TEXT | Sort.TUPLE]
_PLAIN_CLASSES = (bool, int, float, complex, str, bytes, object)
_CASTS_BY_VALUE = np.lib.NumpyVersion(np.__version__) < "2.0.0"
_OF_DTYPE = "kind char type name itemsize num isnative names fields byteorder hasobject base"
_LIMITS = "eps epsneg max min tiny smallest_normal smallest_subnormal resolution precision bits"
_LIMITS += " nmant nexp maxexp minexp dtype"


def _names_a_dtype(value: Value) -> bool:
    """numpy asks any other class for its `dtype`, which may run the project's code."""
    if type(value) is tuple:
        return bool(value) and all(map(_names_a_dtype, value))
    if isinstance(value, type):
        return value in _PLAIN_CLASSES or value.__module__.partition(".")[0] == "numpy"
    return type(value) is str or isinstance(value, np.dtype)


def _specimens(host: Host, value: Value) -> list[Any]:
    """Three real values, which cover each class that a plain number may have in the run."""
    if _names_a_dtype(value):
        return [value] * 3
    table = table_of(host, value)
    usual, mixed = sample(host, value), sample(host, value, mixed=True)
    may_be_numpy = type(value) in (Node, bool, float) and table.dtype.kind != "i"
    return [usual, mixed, table.dtype.type(usual) if may_be_numpy else usual]


def asked(host: Host, question: Callable[..., Any], args: Sequence[Value]) -> Any:
    """The library's answer, if it is the same for every class that the arguments may have."""
    try:
        calls = list(zip(*(_specimens(host, each) for each in args), strict=True))
        first, *others = (really(question, each, {}) for each in calls or [()])
    except Declined:
        raise
    except Exception as error:  # numpy has errors of its own
        raise refused(error) from None
    if any(each != first for each in others):
        raise Declined(VARYING)
    return first


def _add_question(function: Any, promotes: bool = False) -> None:
    @models(function)
    def answer(host: Host, first: _Typed, /, *others: _Typed) -> Value:
        numbers = [each for each in (first, *others) if not _names_a_dtype(each)]
        if promotes and _CASTS_BY_VALUE and not all(table_of(host, x).shape for x in numbers):
            raise Declined(VARYING)
        return asked(host, function, [first, *others])


for _function in (np.promote_types, np.iscomplexobj, np.isrealobj, np.common_type, np.iterable):
    _add_question(_function)
_add_question(np.result_type, promotes=True)


@models(np.dtype)
def _dtype(host: Host, dtype: Dtype, /) -> Value:
    return asked(host, np.dtype, [dtype])


@models(np.can_cast)
def _can_cast(host: Host, from_: Dtype, to: Dtype, casting: Text = "safe") -> Value:
    return asked(host, np.can_cast, [from_, to, casting])


@models(np.issubdtype)
def _is_subdtype(host: Host, arg1: Dtype, arg2: Dtype) -> Value:
    return bool(asked(host, np.issubdtype, [arg1, arg2]))


if hasattr(np, "isdtype"):

    @models(np.isdtype)
    def _is_dtype(host: Host, dtype: Dtype, kind: _Kinds) -> Value:
        return asked(host, np.isdtype, [dtype, kind])


def _add_attribute(attribute: Any) -> None:
    @models(attribute)
    def read(host: Host, dtype: Dtype, /) -> Value:
        return asked(host, attribute.__get__, [dtype])


def _add_comparison(method: Any) -> None:
    @models(method)
    def compare(host: Host, dtype: Dtype, other: Dtype, /) -> Value:
        return asked(host, method, [dtype, other])


for _method in methods(np.dtype, _OF_DTYPE):
    _add_attribute(_method.function)
for _method in methods(np.dtype, "__eq__ __ne__"):
    _add_comparison(_method.function)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Limits(Foreign):
    """What `finfo` or `iinfo` gives."""

    kind: type = object
    real: Any

    def attribute(self, host: Host, name: str) -> Value:
        if name not in _LIMITS.split() or not hasattr(self.real, name):
            raise Declined(f"the attribute `{name}` of `{self.kind.__name__}` has no model")
        return getattr(self.real, name)


def _add_limits(cls: Any) -> None:
    @models(cls)
    def limits(host: Host, dtype: Annotated[Value, Sort.DTYPE | Sort.TEXT | Sort.SCALAR]) -> Value:
        found = asked(host, lambda each: cls(each).dtype, [dtype])
        return _Limits(kind=cls, real=cls(found))


_add_limits(np.finfo)
_add_limits(np.iinfo)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Broadcast(Foreign):
    """What `np.broadcast` gives, of which only the shape can be read."""

    kind: type = np.broadcast
    shape: tuple[Node, ...]

    def attribute(self, host: Host, name: str) -> Value:
        found = {"shape": self.shape, "ndim": len(self.shape), "size": size(self.shape)}
        return found.get(name, NotImplemented)


@models(np.broadcast)
def _broadcast(host: Host, first: Plain, /, *others: Plain) -> Value:
    shapes = [table_of(host, each).dense().shape for each in (first, *others)]
    return _Broadcast(shape=broadcast(host, shapes))


@models(np.broadcast_shapes)
def _broadcast_shapes(host: Host, *args: Shape) -> Value:
    shape = broadcast(host, [lengths_of(host, each) for each in args])
    for length in (*shape, size(shape)):
        host.require(apply("le", length, budgets.MAX_LENGTH), Unlifted, "may be too large a shape")
    return shape


def dtype_of(host: Host, array: Array) -> Value:
    """`array.dtype`."""
    return table_of(host, array).dtype
