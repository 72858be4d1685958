"""Send each numpy function and ufunc on a traced array to what stands for it."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from . import algebra, ordering, reductions
from .array import FUNCTIONS, Traced, cast, moved, settle, traced, value, varies
from .elementwise import confirm, elementwise, where
from .options import Definition, definitions, forget, harmless, passes_on
from .tape import recording, refuse

Model = Callable[..., Any]


def checked(real: Model, model: Definition, args: Any, kwargs: dict[str, Any]) -> Any:
    """A routine's value by its definition, held against what the routine itself returns."""
    name = model.name
    operands = value(args)
    try:
        with recording(None):
            actual = real(*operands, **value(kwargs))
    except (ValueError, ArithmeticError) as error:  # it has tested the numbers, out of sight
        if name.startswith("math."):
            model(*args, **kwargs)
        elif varies([args, kwargs]):
            refuse(f"`{name}` raises {type(error).__name__} here, by a test that cannot be traced")
        raise
    if not varies([args, kwargs]):
        return actual
    out = kwargs.pop("out", None)
    changed = [x for x, after in zip(args, operands, strict=True) if _has_changed(x, after)]
    defined = model(*args, **kwargs)
    for each in changed:
        forget(each)
    if defined is NotImplemented:
        refuse(f"`{name}` has no formula for these arguments")
    if not isinstance(actual, tuple):
        return stored(_as(name, defined, actual), out)
    parts = [_as(name, *pair) for pair in zip(defined, actual, strict=True)]
    return getattr(type(actual), "_make", tuple)(parts)


def _has_changed(operand: Any, after: Any) -> bool:
    return type(operand) is Traced and not np.array_equal(value(operand), after, equal_nan=True)


def _as(name: str, defined: Any, actual: Any) -> Any:
    if np.size(value(defined)) != np.size(actual):
        refuse(f"`{name}` does not return what its definition gives here")
    if type(defined) is Traced:
        scalar = None if isinstance(actual, np.ndarray) else type(actual)
        defined = Traced(defined.ids.reshape(np.shape(actual)), defined.dtype, scalar)
    confirm(name, defined, actual)
    return defined


def stored(new: Any, out: Any, mask: Any = True) -> Any:
    """A result, written to `out` if there is one."""
    if out is None:
        return new
    if mask is not True:
        new = where(mask, new, out)
    if type(out) is not Traced:
        if out.dtype.kind == "f" and varies(new):
            refuse("a result is stored in an array that is not traced")
        new = settle(new)
    out[...] = new
    return out


def _ufunc(ufunc: Any, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    if any(hasattr(type(each), "__traced__") for each in inputs):
        return NotImplemented
    out = options.pop("out", [None])[0]
    if out is Ellipsis:  # asks for an array where there would be a scalar
        return np.asarray(_ufunc(ufunc, method, inputs, options))
    if method == "outer":
        first, second = map(traced, inputs)
        inputs, method = (first[(..., *[None] * second.ndim)], second), "__call__"
    if method in ("reduce", "accumulate"):
        return stored(OF_UFUNCS[method](ufunc, *inputs, **options), out)
    if method != "__call__" or (ufunc.signature and ufunc.__name__ not in PRODUCTS):
        refuse(f"`{ufunc.__name__}.{method}` has no formula".replace(".__call__", ""))
    if ufunc.signature:
        return stored(checked(ufunc, PRODUCTS[ufunc.__name__], inputs, options), out)
    mask = options.pop("where", True)
    if mask is not True and out is None:
        refuse("`where` without `out` leaves elements undefined")
    return stored(OF_UFUNCS["__call__"](ufunc, *inputs, **options), out, mask)


def _function(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
    if name in DEFINED:
        return checked(function, DEFINED[name], args, dict(kwargs))
    if name in MOVES and args:
        return moved(function, *args, **kwargs)
    if name in _SHAPE_ONLY:
        return function(*value(args), **value(kwargs))
    if name in DIRECT:
        return DIRECT[name](*args, **kwargs)
    source = getattr(function, "_implementation", function)
    needs_lapack = name.startswith("linalg.") and function.__name__ not in _READABLE
    if inspect.isfunction(source) and not needs_lapack:
        return source(*args, **kwargs)
    if varies([args, kwargs]):
        refuse(f"`{name}` has no formula")
    with recording(None):
        return function(*value(args), **value(kwargs))


def _concatenate(
    arrays: Any, axis: Any = 0, out: Any = None, dtype: Any = None, casting: Any = "same_kind"
) -> Any:
    parts = [traced(each) for each in arrays]
    np.concatenate(value(parts), axis, dtype=dtype, casting=casting)  # for its errors
    dtype = np.dtype(dtype or np.result_type(*(each.dtype for each in parts)))
    return stored(Traced(np.concatenate([cast(x, dtype).ids for x in parts], axis), dtype), out)


_UNSET = object()


def _like(
    fill: Any,
    a: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: Any = True,
    shape: Any = None,
) -> Any:
    blank = np.zeros_like(value(a), dtype, order, subok, shape)
    if fill is _UNSET:  # so that no formula rests on an element that was never set
        fill = np.nan if blank.dtype.kind == "f" else 0
    return stored(fill, traced(blank) if blank.dtype.kind == "f" else blank)


def _full_like(
    a: Any,
    fill_value: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: Any = True,
    shape: Any = None,
) -> Any:
    return _like(fill_value, a, dtype, order, subok, shape)


def _copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    np.copyto(np.empty(np.shape(dst), dst.dtype), value(src), casting)  # for its errors
    stored(src, dst, where)


@passes_on
def _write(function: Model, target: Any, key: Any, new: Any, *args: Any, **kwargs: Any) -> None:
    if type(target) is not Traced:
        function(target, settle(key), settle(new), *args, **kwargs)
    else:
        function(target.ids, settle(key), cast(traced(new), target.dtype).ids, *args, **kwargs)


@harmless("subok")  # a traced array has no subclass
def astype(
    x: Traced, dtype: Any, order: Any = "K", casting: Any = "unsafe", *, copy: bool = True
) -> Any:
    """`astype`, which gives a real array where no float is left."""
    if not np.can_cast(x.dtype, dtype, casting):
        raise TypeError(f"cannot cast from {x.dtype} to {np.dtype(dtype)} by the rule {casting!r}")
    if order not in ("K", None):
        x = Traced(x.ids.astype(x.ids.dtype, order, copy=False), x.dtype, x.scalar)
    converted = cast(x, dtype)
    if converted.dtype.kind != "f" and not varies(converted):
        return value(converted)
    return converted.__copy__() if copy and converted is x else converted


def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    a, b = traced(a), traced(b)
    real, finite = np.isclose(value(a), value(b), equal_nan=equal_nan), np.isfinite(a + b)
    return traced(where(finite, abs(a - b) <= atol + rtol * abs(b), real))[()]


def _cross(a: Any, b: Any) -> Any:
    a, b, first, second = traced(a), traced(b), [1, 2, 0], [2, 0, 1]
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        return NotImplemented
    return a[..., first] * b[..., second] - a[..., second] * b[..., first]


def _digitize(x: Any, bins: Any, right: bool = False) -> Any:
    bins = traced(bins)
    if not np.all(bins[:-1] <= bins[1:]):
        return NotImplemented
    return ordering.searchsorted(bins, x, "left" if right else "right")


def _skipping_nan(statistic: Model) -> Model:
    @passes_on
    def skipping(a: Any, *args: Any, where: Any = True, **options: Any) -> Any:
        return statistic(traced(a), *args, where=~np.isnan(a) & where, **options)

    return skipping


@harmless("keepdims")  # the result is given the shape of the real one
def _nanmedian(a: Any, axis: Any = None) -> Any:
    if not np.isnan(a).any():
        return ordering.median(a, axis)
    return (
        np.median(a[~np.isnan(a)]) if axis is None else np.apply_along_axis(np.nanmedian, axis, a)
    )


_PRODUCTS: dict[str, Model] = {
    "matmul": reductions.matmul,
    "vecdot": lambda a, b, axis=-1: np.multiply(
        np.moveaxis(a, axis, -1), np.moveaxis(b, axis, -1)
    ).sum(-1),
    "matvec": partial(reductions.einsum, "...ij,...j->...i"),
    "vecmat": partial(reductions.einsum, "...i,...ij->...j"),
}
# Compiled, or written with tricks that a traced array cannot follow.
_DEFINED: dict[str, Model] = {
    **{name: getattr(reductions, name) for name in ("dot", "einsum", "correlate", "convolve")},
    **{
        name: getattr(ordering, name)
        for name in ("median", "interp", "bincount", "histogram", "linspace", "unique")
    },
    **{
        f"linalg.{name}": getattr(algebra, name)
        for name in ["det", "slogdet", "inv", "solve", "pinv", "lstsq", "matrix_rank"]
    },
    "linalg.cholesky": lambda a, upper=False: algebra.cholesky(a, not upper),
    "polyfit": algebra.polyfit,
    "isclose": _isclose,
    "cross": _cross,
    "digitize": _digitize,
    "nanmean": _skipping_nan(np.mean),
    "nanvar": _skipping_nan(np.var),
    "nanstd": _skipping_nan(np.std),
    "nanmedian": _nanmedian,
    "vdot": lambda a, b: reductions.dot(traced(a).ravel(), traced(b).ravel()),
    "inner": lambda a, b: np.tensordot(a, b, (-1, -1)) if np.ndim(a) and np.ndim(b) else a * b,
    "count_nonzero": lambda a, axis=None, keepdims=False: traced(cast(a, bool)).sum(
        axis, keepdims=keepdims
    ),
    "i0": lambda x: Traced(x.tape.record("iv", np.i0(value(x)), 0, x.ids)),
}
_DIRECT: dict[str, Model] = {
    "where": lambda test, *options: where(test, *options) if options else ordering.nonzero(test),
    "concatenate": _concatenate,
    "copyto": _copyto,
    "empty_like": partial(_like, _UNSET),
    "zeros_like": partial(_like, 0),
    "ones_like": partial(_like, 1),
    "full_like": _full_like,
    "searchsorted": ordering.searchsorted,
    "astype": astype,
    **dict.fromkeys(
        ["may_share_memory", "shares_memory"],
        lambda a, b: np.shares_memory(traced(a).ids, traced(b).ids),
    ),
    "broadcast_arrays": harmless("subok")(
        lambda *xs: tuple(np.broadcast_to(x, np.broadcast_shapes(*map(np.shape, xs))) for x in xs)
    ),
    **{name: partial(_write, getattr(np, name)) for name in ("place", "putmask", "put")},
}
MOVES = frozenset([
    "broadcast_to", "copy", "delete", "diag", "diagflat", "resize", "roll", "tile", "tril", "triu",
    "lib.stride_tricks.sliding_window_view",
])  # fmt: skip
_SHAPE_ONLY = frozenset(["result_type", "can_cast", "iscomplexobj", "isrealobj", "common_type"])
_READABLE = frozenset([  # those of `linalg` that need no LAPACK
    "norm", "vector_norm", "matrix_norm", "matrix_power", "multi_dot", "trace", "outer", "cross",
    "matmul", "vecdot", "diagonal", "tensordot", "matrix_transpose",
])  # fmt: skip


def _in_numpy(name: str) -> Model | None:
    try:
        found: Model = attrgetter(name)(np)
    except AttributeError:  # not every version has each
        return None
    return found


PRODUCTS = definitions(_PRODUCTS, _in_numpy)
DEFINED = definitions(_DEFINED, _in_numpy)
DIRECT = definitions(_DIRECT, _in_numpy)
OF_UFUNCS = {
    "__call__": Definition("a ufunc", elementwise),
    "reduce": Definition("reduce", reductions.reduce),
    "accumulate": Definition("accumulate", reductions.accumulate),
}
FUNCTIONS.update({np.ufunc: _ufunc, Callable: _function})
