"""numpy's own classes, and the entry point through which the lifter finds every model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from mathema.ir import Declined, Value, Vector, apply
from mathema.libraries import Foreign, Host, Model, Thunk
from mathema.plugin import Axiom

from . import (
    algebra,
    arranging,
    catalogue,
    composed,
    indexing,
    inspecting,
    making,
    masks,
    operators,
    rounding,
    rows,
    second_lift,
    selecting,
)
from .arrays import (
    Array,
    Flavour,
    Memory,
    as_python,
    held,
    is_compiled,
    new,
    result,
    stacked,
    table_of,
    whole,
)
from .catalogue import methods, models
from .dtypes import SCALARS, cast
from .rehearsal import Sampled, Sampler
from .sorts import (
    ArrayLike,
    Ndarray,
    Owner,
    Plain,
    RowArgument,
    Scalar,
    Sort,
    Text,
)
from .tables import choose, size

__all__ = ["ATTRIBUTES", "algebra", "arranging", "composed", "model", "selecting"]
LIBRARY = Axiom("numpy", "", versions=">=1.26,<3", pack="the models of mathema-numpy")
_Ufunc = Annotated[np.ufunc, Sort.UFUNC]
_Axis = Annotated[Value, Sort.INT | Sort.NONE]
# Methods that are the function of the same name, and functions that call a series' own method.
_METHODS = "sum prod mean var std min max all any cumsum cumprod dot round"
_DISPATCHED = {np.sum: "sum", np.prod: "prod", np.mean: "mean", np.min: "min", np.max: "max"}
_DISPATCHED |= {np.amin: "min", np.amax: "max", np.cumsum: "cumsum", np.cumprod: "cumprod"}
_DISPATCHED |= {np.std: "std", np.var: "var"}


def model(function: Any, described: Sequence[Axiom]) -> Model | None:
    """The stand-in for a callable of numpy's or scipy's."""
    home = str(getattr(function, "__module__", None) or "numpy").partition(".")[0]
    library = replace(LIBRARY, callable=home) if home in ("scipy", "bottleneck") else LIBRARY
    return second_lift.lookup(function, described, library)


def _shape(host: Host, array: ArrayLike) -> Value:
    table = table_of(host, array)
    return (masks.count(table), *table.shape[1:]) if table.shape else ()


def _rank(host: Host, array: ArrayLike) -> Value:
    return len(table_of(host, array).shape)


def _size(host: Host, array: ArrayLike) -> Value:
    return size(_shape(host, array))


ATTRIBUTES: dict[str, Callable[[Host, Array], Value]] = {
    "shape": _shape,
    "ndim": _rank,
    "size": _size,
    "dtype": inspecting.dtype_of,
    "T": making.transpose,
    "__sum__": operators.builtin_sum,
}


def _real_part(host: Host, val: Plain, /) -> Value:
    if table_of(host, val).dtype == bool and not isinstance(val, Array):
        raise Declined("the real part of a bool is an int, unless it is numpy's")
    return making.as_array(host, val) if isinstance(val, Vector | tuple) else held(host, val)


@models(*methods(np.ndarray, "conj conjugate"))
def _conjugate(host: Host, a: Ndarray, /) -> Value:
    """numpy gives an array of real numbers back as it is, and makes no copy."""
    if is_compiled(host):
        raise Declined("numba copies an array to conjugate it")
    return a


def _imaginary_part(host: Host, val: Owner, /) -> Value:
    if not isinstance(val, Array) or val.kind not in (np.ndarray, np.float64):
        raise Declined("this imaginary part has no model")
    table = table_of(host, val)
    zeros = replace(table, cell=cast(host, table_of(host, 0), table.dtype).cell)
    return Array(val.kind, Memory(zeros))


_OWN_ATTRIBUTES = {**ATTRIBUTES, "real": _real_part, "imag": _imaginary_part, "flat": composed.flat}
Flavour.known[np.ndarray] = Flavour(lambda real: real, attributes=_OWN_ATTRIBUTES)
models(np.real)(_real_part)
models(np.imag)(_imaginary_part)
models(*methods(np.ndarray, "T"))(making.transpose)


@models(*methods(np.ndarray, "dtype"), *methods(np.float64, "dtype"))
def _dtype(host: Host, array: Owner) -> Value:
    return table_of(host, array).dtype


@models(*methods(np.ndarray, "__iter__"))
def _iterate(host: Host, array: Ndarray) -> Value:
    """The rows of a module's table."""
    if type(array) is not np.ndarray and not array.memory.fixed:
        raise Declined("iterates over an array that may change")
    found = held(host, array).elements(host).elements()
    if found is None:
        raise Declined("iterates over an array whose length is not fixed")
    return iter(found)


for _name in ("shape", "ndim", "size"):
    models(getattr(np, _name), *methods(np.ndarray, _name))(ATTRIBUTES[_name])


def _dispatching(function: Any, name: str) -> Model:
    def run(host: Host, a: ArrayLike, /, *args: RowArgument, **kwargs: RowArgument) -> Value:
        if not (isinstance(a, Array) and a.flavour.labelled):
            return rows.call(host, function, [a, *args], kwargs)
        if args or "out" in kwargs:
            raise Declined(f"these arguments of `{name}` have no model on a series")
        keywords = {"ddof": 0, **kwargs} if name in ("std", "var") else kwargs
        return rows.call(host, getattr(a.kind, name), [a], keywords, function)

    return run


def to_list(host: Host, array: Owner) -> Value:
    """A vector's elements as Python numbers."""
    table = table_of(host, array).dense().complete(host)
    if len(table.shape) > 1:
        raise Declined("makes nested lists of an array")
    return table.vector(lambda cell: as_python(cell.value))


def _conversion(cls: type) -> Model:
    def run(host: Host, value: ArrayLike, /) -> Value:
        table = making.contents(host, value, cls)
        return making.as_array(host, value, cls) if table.shape else result(host, table, cls)

    return run


def _index(host: Host, array: Owner) -> Value:
    return whole(host, array)


for _class in (np.ndarray, *SCALARS):
    operators.add_operators(_class)
    models(*methods(_class, "__bool__"))(operators.truth)
    models(*methods(_class, "__index__"))(_index)
    models(*methods(_class, "item"))(operators.item)
    models(*methods(_class, "tolist"))(to_list)
    for _name in _METHODS.split():
        models(*methods(_class, _name))(catalogue.by_rows(getattr(np, _name)))
for _class in SCALARS:
    models(_class)(_conversion(_class))
    models(*methods(_class, "conjugate"))(catalogue.by_rows(np.conjugate))
    models(*methods(_class, "copy astype"))(making.scalar_as_type)
for _function, _name in _DISPATCHED.items():
    models(_function)(_dispatching(_function, _name))
models(*methods(np.ndarray, "trace"))(catalogue.by_rows(np.trace))
models(*methods(np.ndarray, "__getitem__"), raises=(IndexError,))(indexing.get)
models(*methods(np.ndarray, "__setitem__"), raises=(IndexError,))(indexing.put)


@models(*methods(np.ndarray, "sort"))
def _sort_in_place(host: Host, array: Ndarray) -> None:
    rows.assign(host, array, table_of(host, rows.call(host, np.sort, [array], {})))


def _of_ufunc(name: str) -> Model:
    """The rows of `accumulate` and `reduce` take the ufunc by its name."""

    def run(host: Host, ufunc: _Ufunc, /, *args: RowArgument, **kwargs: RowArgument) -> Value:
        def real(_: str, /, *given: Any, **keywords: Any) -> Any:
            return getattr(ufunc, name)(*given, **keywords)

        real.__name__ = name
        known = next((key for key, each in vars(np).items() if each is ufunc), "")
        return rows.call(host, getattr(np.ufunc, name), [known, *args], kwargs, real)

    return run


models(np.ufunc.accumulate)(_of_ufunc("accumulate"))


_REDUCTIONS = {np.add: np.sum, np.multiply: np.prod, np.maximum: np.max, np.minimum: np.min}
_REDUCTIONS |= {np.logical_and: np.all, np.logical_or: np.any}


@models(np.ufunc.reduce)
def _reduce(host: Host, ufunc: _Ufunc, array: Plain, /, axis: _Axis = 0) -> Value:
    if ufunc not in _REDUCTIONS or not table_of(host, array).shape:
        raise Declined("this reduction has no model")
    return rows.call(host, _REDUCTIONS[ufunc], [array], {"axis": axis})


@models(np.ufunc.outer)
def _outer(host: Host, ufunc: _Ufunc, a: Plain, b: Plain, /) -> Value:
    columns = making.as_array(host, b)
    spare = [None] * len(columns.read(host).shape)
    lines = indexing.get(host, making.as_array(host, a), (..., *spare))
    return rows.call(host, ufunc, [lines, columns], {})


def _add_quantiles(function: Any) -> None:
    @models(function)
    def quantiles(host: Host, a: ArrayLike, q: Plain, axis: _Axis = None) -> Value:
        """Its row is about one quantile."""
        levels = table_of(host, q).dense().complete(host)
        if not levels.shape:
            return rows.call(host, function, [a, q], {"axis": axis})
        found = levels.vector(lambda cell: cell.value).elements()
        if len(levels.shape) > 1 or not found or table_of(host, a).dtype != float:
            raise Declined("takes a number of quantiles that is not fixed, or not of floats")
        each = (rows.call(host, function, [a, level], {"axis": axis}) for level in found)
        return new(host, stacked(host, [table_of(host, one) for one in each]))


for _function in (np.quantile, np.percentile):
    _add_quantiles(_function)


@models(*methods(np.ndarray, "fill"))
def _fill(host: Host, array: Ndarray, value: Scalar, /) -> None:
    indexing.put(host, array, ..., value)


@models(np.fill_diagonal)
def _fill_diagonal(host: Host, a: Ndarray, val: Scalar) -> None:
    old = table_of(host, a).dense()
    if len(old.shape) != 2 or old.dtype != float:
        raise Declined("fills the diagonal of something other than a matrix of floats")
    stored = cast(host, table_of(host, val), old.dtype).cell
    rows.assign(host, a, replace(old, cell=choose(apply("eq", *old.index), stored, old.cell)))


@models(np.isscalar)
def _is_scalar(host: Host, element: ArrayLike) -> Value:
    table_of(host, element)
    kind = element.kind if isinstance(element, Array | Vector) else type(element)
    return kind not in (*Flavour.known, list, tuple, range)


@dataclass(frozen=True)
class _ErrorState(Foreign):
    raising: bool
    place: Memory  # holds this until it is entered, which numpy allows only once

    @property
    def changes_settings(self) -> bool:
        """Whether code may do something else under it than it does elsewhere."""
        return self.raising

    def within(self, host: Host, body: Thunk) -> None:
        if host.load(self.place) is not self:
            raise Declined("enters one `errstate` twice")
        host.store(self.place, Foreign())
        before = host.notes.get(rows.RAISING)
        host.notes[rows.RAISING] = before or self.raising
        try:
            body()
        finally:
            host.notes[rows.RAISING] = before


@dataclass(frozen=True)
class _EarlierMode(Sampled):
    """`ignore` or `warn`, as `seterr` gives it. It can only be handed back."""

    kind: type = str

    def sample(self, sampler: Sampler) -> object:
        return "ignore"


def _set_for_a_moment(**modes: Any) -> Any:
    with np.errstate():
        return np.seterr(**modes)


@models(np.seterr, real=_set_for_a_moment)
def _set_modes(host: Host, **modes: Annotated[Value, Sort.TEXT | Sort.ACCESSOR]) -> Value:
    """Between these two modes, only warnings differ."""
    given = [each for each in modes.values() if not isinstance(each, _EarlierMode)]
    are_quiet = all(each in ("ignore", "warn") for each in given)
    if not are_quiet or not rounding.is_quiet(host.context) or host.notes.get(rows.RAISING):
        raise Declined("this handling of floating-point errors has no model")
    return dict.fromkeys(np.geterr(), _EarlierMode())


@models(np.errstate)
def _error_state(host: Host, **modes: Text) -> Value:
    if "call" in modes or any(mode not in ("ignore", "warn", "raise") for mode in modes.values()):
        raise Declined("this handling of floating-point errors has no model")
    state = _ErrorState("raise" in modes.values(), Memory())
    if any(mode == "raise" and event != "divide" for event, mode in modes.items()):
        rounding.give_up(host, "numpy.errstate")  # no proof looks for an underflow
    host.store(state.place, state)
    return state
