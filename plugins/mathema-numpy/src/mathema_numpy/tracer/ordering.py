"""Functions whose result depends on the order of the elements, which they assume."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy import asarray

from .array import Traced, moved, result, settle, traced, value
from .options import given, harmless, passes_on
from .reductions import assume_order, mean
from .tape import current


@harmless("kind", "stable")
def sort(a: Any, axis: Any = -1) -> Any:
    """`np.sort`. Equal elements may change places, so ties need no assumption of their own."""
    a = traced(a)
    ids = a.ids.ravel() if axis is None else np.moveaxis(a.ids, axis, -1)
    ids = np.take_along_axis(ids, np.argsort(a.tape.values[ids], kind="stable"), -1)
    assume_order("le", ids[..., :-1], ids[..., 1:])
    return Traced(ids if axis is None else np.moveaxis(ids, -1, axis), a.dtype)


def assume_ranks(a: Any, axis: Any = None) -> Any:
    """Assume how every two elements compare, ties included, and give the real array.

    Whatever a routine finds out by comparing them is then the same under the assumptions.
    """
    a = traced(a)
    ids = a.ids.ravel() if axis is None else np.moveaxis(a.ids, axis, -1)
    ids = np.take_along_axis(ids, np.argsort(a.tape.values[ids], kind="stable"), -1)
    lower, upper = ids[..., :-1], ids[..., 1:]
    tied = a.tape.values[lower] == a.tape.values[upper]
    assume_order("lt", lower[~tied], upper[~tied])
    assume_order("eq", lower[tied], upper[tied])
    return value(a)


@passes_on
def argsort(a: Any, axis: Any = -1, *how: Any, **options: Any) -> Any:
    """`np.argsort`."""
    return np.argsort(assume_ranks(a, axis), axis, *how, **options)


@passes_on
def argpartition(a: Any, kth: Any, axis: Any = -1, **options: Any) -> Any:
    """`np.argpartition`."""
    return np.argpartition(assume_ranks(a, axis), settle(kth), axis, **options)


@passes_on
def partition(a: Any, kth: Any, axis: Any = -1, **options: Any) -> Any:
    """`np.partition`, leaving the rest in the order that numpy leaves them."""
    a, axis = (traced(a).ravel(), 0) if axis is None else (traced(a), axis)
    real = assume_ranks(a, axis)
    ranks = np.argsort(np.argsort(np.partition(real, settle(kth), axis, **options), axis), axis)
    return moved(
        np.take_along_axis, a, np.take_along_axis(np.argsort(real, axis), ranks, axis), axis
    )


def median(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    """`np.median`."""
    a = traced(a)
    real = asarray(np.median(value(a), axis, keepdims=given(keepdims) and keepdims))
    axes = np.arange(a.ndim) if axis is None else np.ravel(axis)
    ids = np.moveaxis(a.ids, axes.tolist(), range(-len(axes), 0)).reshape(*real.shape, -1)
    size = ids.shape[-1]
    middle = mean(sort(Traced(ids, a.dtype))[..., (size - 1) // 2 : size // 2 + 1], -1)
    return result(traced(np.where(np.isnan(real), np.nan, middle)).ids)


def searchsorted(a: Any, v: Any, side: Any = "left", sorter: Any = None) -> Any:
    """`np.searchsorted`, assuming a sorted array and the same neighbours for each value."""
    a, v = traced(a) if sorter is None else traced(a)[sorter], traced(v)
    values = value(a)
    if (values[:-1] > values[1:]).any():
        assume_ranks(np.concatenate([a, v.ravel()]))
        return np.searchsorted(values, value(v), side)
    assume_order("le", a.ids[:-1], a.ids[1:])
    found = np.searchsorted(values, value(v), side)
    places, wanted = np.ravel(found), v.ids.ravel()
    below, above = ("lt", "le") if side == "left" else ("le", "lt")
    assume_order(below, a.ids[places[places > 0] - 1], wanted[places > 0])
    assume_order(above, wanted[places < len(a)], a.ids[places[places < len(a)]])
    return found


def unique(
    ar: Any,
    return_index: Any = False,
    return_inverse: Any = False,
    return_counts: Any = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
) -> Any:
    """`np.unique`."""
    real = assume_ranks(ar)
    _, first, *rest = np.unique(
        real, True, return_inverse, return_counts, axis, equal_nan=equal_nan
    )
    found = moved(np.take, ar, first, axis)
    extras = [first, *rest] if return_index else rest
    return (found, *extras) if extras else found


def interp(
    x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None
) -> Any:
    """`np.interp`."""
    x, xp, fp = traced(x), traced(xp), traced(fp)
    if period is not None or len(xp) < 2 or not np.all(settle(xp[:-1] <= xp[1:])):
        return NotImplemented
    place = searchsorted(xp, x, "right")
    low = np.clip(place - 1, 0, len(xp) - 2)
    inside = fp[low] + (fp[low + 1] - fp[low]) / (xp[low + 1] - xp[low]) * (x - xp[low])
    after = fp[-1] if right is None else np.where(settle(x == xp[-1]), fp[-1], right)
    outside = np.where(place == 0, fp[0] if left is None else left, after)
    return result(traced(np.where((place == 0) | (place == len(xp)), outside, inside)).ids)


def nonzero(a: Any) -> Any:
    """`np.nonzero`."""
    a = traced(a)
    return np.nonzero(settle(a if a.dtype.kind == "b" else a != 0))


def bincount(x: Any, weights: Any = None, minlength: int = 0) -> Any:
    """`np.bincount`."""
    x = settle(x)
    counts = np.bincount(x, minlength=minlength)
    if weights is None:
        return counts
    return traced([traced(weights)[np.equal(x, k)].sum() for k in range(len(counts))])


def linspace(start: Any, stop: Any, num: Any = 50, endpoint: bool = True, dtype: Any = None) -> Any:
    """`np.linspace` between two numbers."""
    if dtype is not None and np.dtype(dtype) != np.float64:
        return NotImplemented
    steps = Traced(current().constants(np.linspace(0.0, 1.0, settle(num), endpoint)))
    points = start + np.multiply.outer(steps, stop - start)
    if len(points):
        points[0] = start
    if endpoint and len(points) > 1:
        points[-1] = stop
    return points


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Any:
    """`np.histogram`, with a number of bins or their edges."""
    a, bins = traced(a).ravel(), bins if np.ndim(bins) else settle(bins)
    if isinstance(bins, str):
        return NotImplemented
    if not np.ndim(bins):
        low, high = (a[a.argmin()], a[a.argmax()]) if range is None else range
        bins = linspace(*((low, high) if low != high else (low - 0.5, high + 0.5)), bins + 1)
    edges = traced(bins)
    settle(edges[:-1] <= edges[1:])  # or numpy raises
    place = searchsorted(edges[:-1], a, "right")
    inside = (place > 0) & settle(a <= edges[-1])
    weights = None if weights is None else traced(weights).ravel()[inside]
    counts = bincount(place[inside] - 1, weights, len(edges) - 1)
    return (counts / np.diff(edges) / counts.sum() if density else counts), edges
