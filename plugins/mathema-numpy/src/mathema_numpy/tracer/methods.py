"""The methods and properties of a traced array. Most of numpy's functions end up in one."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from . import ordering, reductions
from .array import Traced, cast, moved, settle, traced, value
from .models import Model, astype, stored
from .options import definitions, harmless, passes_on
from .tape import refuse


def _clip(
    x: Any, min: Any = None, max: Any = None, out: Any = None, *, casting: Any = "same_kind"
) -> Any:
    if min is None and max is None:
        x = x.copy()
    if min is not None:
        x = np.maximum(x, min, casting=casting)
    if max is not None:
        x = np.minimum(x, max, casting=casting)
    return stored(x, out)


def _mean(
    x: Traced,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    *,
    where: Any = True,
) -> Any:
    return stored(reductions.mean(x, axis, dtype, keepdims, where), out)


def _spread(finish: Model) -> Model:
    def method(
        x: Traced,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: Any = False,
        *,
        where: Any = True,
        mean: Any = None,
    ) -> Any:
        return stored(finish(reductions.variance(x, axis, dtype, ddof, keepdims, where, mean)), out)

    return method


def _reducing(ufunc: Any) -> Model:
    return passes_on(lambda x, axis=None, **options: ufunc.reduce(x, axis=axis, **options))


def _running(ufunc: Any) -> Model:
    def method(x: Traced, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
        return stored(ufunc.accumulate(x.ravel() if axis is None else x, axis or 0, dtype), out)

    return method


@harmless("kind", "stable")
def _sort(x: Traced, axis: int = -1) -> None:
    x[...] = ordering.sort(x, axis)


@passes_on
def _partition(x: Traced, kth: Any, axis: int = -1, **options: Any) -> None:
    x[...] = ordering.partition(x, kth, axis, **options)


@passes_on
def _moving(name: str, x: Traced, /, *args: Any, out: Any = None, **options: Any) -> Any:
    return stored(moved(getattr(np.ndarray, name), x, *args, **options), out)


@passes_on
def _trace(x: Traced, offset: int = 0, axis1: int = 0, axis2: int = 1, **options: Any) -> Any:
    return x.diagonal(offset, axis1, axis2).sum(-1, **options)


def _item(x: Traced, *index: Any) -> Any:
    one = Traced(np.int64(x.ids.item(*index)), x.dtype, float)
    if x.dtype.kind == "f":
        return one
    python_class = type(value(x).item(*index))
    return python_class(settle(Traced(one.ids, x.dtype)))


def _tolist(x: Traced) -> Any:
    return [_tolist(each) for each in x] if x.ndim else _item(x)


def _view(x: Traced, dtype: Any = np.ndarray, type: Any = np.ndarray) -> Traced:
    if not (dtype is np.ndarray or np.dtype(dtype) == x.dtype) or type is not np.ndarray:
        refuse("`view` as another type has no formula")
    return Traced(x.ids.view(), x.dtype)


class _Flat:
    """`array.flat`."""

    def __init__(self, x: Traced) -> None:
        self.x = x

    def __getitem__(self, key: Any) -> Any:
        return Traced(self.x.ids.flat[settle(key)], self.x.dtype)

    def __setitem__(self, key: Any, new: Any) -> None:
        self.x.ids.flat[settle(key)] = cast(traced(new), self.x.dtype).ids


def _round(x: Any, decimals: int = 0, out: Any = None) -> Any:
    scale = 10.0 ** abs(decimals)
    return stored(np.rint(x * scale) / scale if decimals >= 0 else np.rint(x / scale) * scale, out)


_REARRANGING = "reshape ravel flatten transpose swapaxes squeeze take repeat diagonal compress"
_PROPERTIES: dict[str, Model] = {
    "T": lambda x: x.transpose(),
    "mT": lambda x: x.swapaxes(-1, -2),
    "real": lambda x: x,
    "imag": np.zeros_like,
    "flat": _Flat,
    "device": lambda x: "cpu",
    "base": lambda x: None,
}
_METHODS: dict[str, Model] = {
    **{name: partial(_moving, name) for name in _REARRANGING.split()},
    "sum": _reducing(np.add),
    "prod": _reducing(np.multiply),
    "min": _reducing(np.minimum),
    "max": _reducing(np.maximum),
    "all": _reducing(np.logical_and),
    "any": _reducing(np.logical_or),
    "cumsum": _running(np.add),
    "cumprod": _running(np.multiply),
    "mean": _mean,
    "var": _spread(lambda variance: variance),
    "std": _spread(np.sqrt),
    "argmax": partial(reductions.extreme, True),
    "argmin": partial(reductions.extreme, False),
    "sort": _sort,
    "partition": _partition,
    "argsort": ordering.argsort,
    "argpartition": ordering.argpartition,
    "searchsorted": ordering.searchsorted,
    "nonzero": ordering.nonzero,
    "astype": astype,
    "clip": _clip,
    "item": _item,
    "tolist": _tolist,
    "view": _view,
    "round": _round,
    "dot": lambda x, other: np.dot(x, other),
    "copy": lambda x, order="C": Traced(x.ids.copy(order), x.dtype, x.scalar),
    "fill": lambda x, new: x.__setitem__(..., new),
    **dict.fromkeys(["conj", "conjugate"], lambda x: x),
    "setflags": lambda x, write=None: x.ids.setflags(write),
    "trace": _trace,
}
# A method's defaults are those of the function of its name, which has a signature in every version.
METHODS = definitions(_METHODS, lambda name: getattr(np, name, None))
TABLE: dict[str, Any] = {
    **{name: property(read) for name, read in _PROPERTIES.items()},
    **METHODS,
}
