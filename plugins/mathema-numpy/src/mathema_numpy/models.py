"""numpy's own classes, and the entry point through which the lifter finds every model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from mathema.ir import Declined, Value, Vector
from mathema.libraries import Foreign, Host, Model, Thunk
from mathema.plugin import Axiom

from . import catalogue, indexing, making, masks, operators, rows, selecting, singles
from .arrays import Array, Flavour, Memory, as_python, result, table_of, whole
from .catalogue import methods, models
from .dtypes import SCALARS, modelled
from .sorts import (
    ArrayLike,
    Dtype,
    Ndarray,
    Owner,
    RowArgument,
    Sort,
    Text,
)
from .tables import size

__all__ = ["ATTRIBUTES", "model", "selecting"]
LIBRARY = Axiom("numpy", "", versions=">=1.26,<3", pack="the models of mathema-numpy")
_Ufunc = Annotated[np.ufunc, Sort.UFUNC]
# Methods that are the function of the same name, and functions that call a series' own method.
_METHODS = "sum prod mean var std min max all any cumsum cumprod dot round"
_DISPATCHED = {np.sum: "sum", np.prod: "prod", np.mean: "mean", np.min: "min", np.max: "max"}
_DISPATCHED |= {np.amin: "min", np.amax: "max", np.cumsum: "cumsum", np.cumprod: "cumprod"}
_DISPATCHED |= {np.std: "std", np.var: "var"}


def model(function: Any, described: Sequence[Axiom]) -> Model | None:
    """The stand-in for a callable of numpy's or scipy's."""
    home = str(getattr(function, "__module__", None) or "numpy").partition(".")[0]
    library = replace(LIBRARY, callable=home) if home in ("scipy", "bottleneck") else LIBRARY
    return singles.with_singles(function, catalogue.lookup(function, described, library))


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
    "dtype": lambda host, array: table_of(host, array).dtype,
    "T": making.transpose,
    "__sum__": operators.builtin_sum,
}
Flavour.known[np.ndarray] = Flavour(lambda real: real, attributes=ATTRIBUTES)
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

        known = next((key for key, each in vars(np).items() if each is ufunc), "")
        return rows.call(host, getattr(np.ufunc, name), [known, *args], kwargs, real)

    return run


models(np.ufunc.accumulate)(_of_ufunc("accumulate"))


@models(np.issubdtype)
def _is_subdtype(host: Host, arg1: Dtype, arg2: Dtype) -> Value:
    return bool(np.issubdtype(modelled(arg1), arg2 if isinstance(arg2, type) else modelled(arg2)))


@models(np.isscalar)
def _is_scalar(host: Host, element: ArrayLike) -> Value:
    table_of(host, element)
    kind = element.kind if isinstance(element, Array | Vector) else type(element)
    return kind not in (*Flavour.known, list, tuple, range)


@dataclass(frozen=True)
class _ErrorState(Foreign):
    raising: bool
    place: Memory  # holds this until it is entered, which numpy allows only once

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


@models(np.errstate)
def _error_state(host: Host, **modes: Text) -> Value:
    if "call" in modes or any(mode not in ("ignore", "warn", "raise") for mode in modes.values()):
        raise Declined("this handling of floating-point errors has no model")
    state = _ErrorState("raise" in modes.values(), Memory())
    host.store(state.place, state)
    return state
