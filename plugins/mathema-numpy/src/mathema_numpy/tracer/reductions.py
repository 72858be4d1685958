"""Reductions, running reductions and the products that are sums."""

from __future__ import annotations

import functools
import math
import string
from typing import Any

import numpy as np
from numpy import asarray

from .. import budgets
from . import elementwise
from .array import FLOAT, Traced, cast, moved, result, settle, traced, value, varies
from .elementwise import ON_BOOLS, confirm
from .options import given, harmless
from .tape import current, refuse

_OPS: dict[Any, str] = {
    np.add: "sum", np.multiply: "prod", np.minimum: "least", np.maximum: "greatest",
    np.logical_and: "all", np.logical_or: "any",
}  # fmt: skip


def reduce(
    ufunc: Any,
    x: Any,
    /,
    axis: Any = 0,
    dtype: Any = None,
    keepdims: Any = False,
    initial: Any = None,
    where: Any = True,
) -> Any:
    """`ufunc.reduce`."""
    if where is not True and (where is None or traced(where).dtype != bool):
        refuse("a `where` that is not of bools has no formula")
    options = {"dtype": dtype, "keepdims": keepdims, "initial": initial, "where": where}
    options = {name: each for name, each in options.items() if given(each)}
    x = traced(x)
    real = asarray(ufunc.reduce(value(x), axis, **value(options)))
    x = _operand(ufunc, x, real.dtype) if varies([x, options]) else x
    if not varies([x, options]):
        return result(traced(real).ids, real.dtype)
    ufunc = ON_BOOLS.get(ufunc, ufunc) if real.dtype.kind == "b" else ufunc
    masked = where is not True
    if ufunc not in _OPS and (masked or given(initial)):
        refuse(f"`{ufunc.__name__}.reduce` with `initial` or `where` has no formula")
    if masked:
        neutral = initial if ufunc.identity is None else ufunc.identity
        x = traced(elementwise.where(where, x, neutral))
    axes = range(x.ndim) if axis is None or not x.ndim else [a % x.ndim for a in np.ravel(axis)]
    for each in sorted(axes, reverse=True):
        x = _along(ufunc, x, each, real)
    if given(initial):
        x = traced(ufunc(cast(traced(initial), real.dtype), x))
    return result(x.ids.reshape(real.shape), real.dtype)


def _operand(ufunc: Any, x: Traced, dtype: Any) -> Any:
    """The terms in the result's dtype. For a proof, ints that could wrap around are assumed."""
    counts = x.dtype.kind == "b" and dtype.itemsize == 8
    if current().strict and dtype.kind in "iu" and ufunc in (np.add, np.multiply) and not counts:
        x = traced(settle(x))
    return cast(x, dtype)


def _along(ufunc: Any, x: Traced, axis: int, real: Any) -> Any:
    tape, terms = current(), np.moveaxis(x.ids, axis, -1)
    values = tape.values[terms]
    if not terms.size:
        return traced(real)
    if terms.shape[-1] == 1:
        return Traced(terms[..., 0], x.dtype)
    if ufunc not in _OPS or not np.isfinite(values).all():
        return traced(functools.reduce(ufunc, Traced(np.moveaxis(terms, -1, 0), x.dtype)))
    op, total = _OPS[ufunc], ufunc.reduce(values, -1)
    if not np.isfinite(total).all():
        refuse(f"`{op}` overflows here")
    if (
        op in ("least", "greatest")
        and terms.shape[-1] > budgets.MAX_LISTED_EXTREMES
        and not tape.strict
    ):
        place = extreme(op == "greatest", Traced(terms), -1, keepdims=True)
        return Traced(np.take_along_axis(terms, place, -1)[..., 0], x.dtype)
    return Traced(tape.reduce(op, total, terms), x.dtype)


def accumulate(ufunc: Any, x: Any, axis: int = 0, dtype: Any = None) -> Any:
    """`ufunc.accumulate`."""
    real = ufunc.accumulate(value(traced(x)), axis, dtype)
    x = _operand(ufunc, traced(x), real.dtype)
    if ufunc in _OPS and real.dtype.kind != "b" and x.size and np.isfinite([real, value(x)]).all():
        values, terms = (np.moveaxis(each, axis, -1) for each in (real, x.ids))
        return result(
            np.moveaxis(x.tape.reduce(_OPS[ufunc], values, terms, True), -1, axis), x.dtype
        )
    partial = moved(np.moveaxis, x, axis, 0).copy()
    for i in range(1, len(partial)):
        partial[i] = ufunc(partial[i - 1], partial[i])
    return moved(np.moveaxis, partial, 0, axis)


def extreme(
    greatest: bool, x: Any, axis: Any = None, out: Any = None, keepdims: Any = False
) -> Any:
    """`argmax` or `argmin`, assuming that the same element wins."""
    x, tape = traced(x), current()
    find: Any = np.argmax if greatest else np.argmin
    ids = x.ids.ravel() if axis is None else np.moveaxis(x.ids, axis, -1)
    place = find(tape.values[ids], -1, keepdims=True)
    best, index = (
        np.broadcast_to(np.take_along_axis(ids, place, -1), ids.shape),
        np.arange(ids.shape[-1]),
    )
    for op, others in (("lt", index < place), ("le", index > place)):  # the first of equals wins
        assume_order(op, *(ids[others], best[others])[:: 1 if greatest else -1])
    return find(value(x), axis, out, keepdims=given(keepdims) and keepdims)


def assume_order(op: str, lower: Any, upper: Any) -> None:
    """Assume a comparison of entries. One with nan or infinity holds whatever the inputs are."""
    tape = current()
    open_ = np.isfinite(tape.values[lower]) & np.isfinite(tape.values[upper]) & (lower != upper)
    tape.assume_that(op, lower[open_], upper[open_])


def mean(
    x: Traced, axis: Any = None, dtype: Any = None, keepdims: Any = False, where: Any = True
) -> Any:
    """The arithmetic mean."""
    if dtype is not None and np.dtype(dtype) != FLOAT:
        refuse(f"a mean in {np.dtype(dtype)} has no formula over the reals")
    total = reduce(np.add, x, axis=axis, dtype=FLOAT, keepdims=keepdims, where=where)
    return total / _count(x, axis, keepdims, where)


def variance(
    x: Traced, axis: Any, dtype: Any, ddof: Any, keepdims: Any, where: Any, centre: Any
) -> Any:
    """The variance about `centre` or else the mean, with `ddof` fewer degrees of freedom."""
    if centre is None or dtype is not None:
        own_mean = mean(x, axis, dtype, True, where)  # which refuses any other dtype
        centre = own_mean if centre is None else centre
    total = reduce(np.add, (x - centre) ** 2, axis=axis, keepdims=keepdims, where=where)
    return total / np.maximum(_count(x, axis, keepdims, where) - ddof, 0)


def _count(x: Traced, axis: Any, keepdims: Any, mask: Any) -> Any:
    return np.broadcast_to(settle(mask), x.shape).sum(axis, keepdims=keepdims)


@harmless("optimize")
def einsum(*arguments: Any, dtype: Any = None) -> Any:
    """`np.einsum` with a string of subscripts: one big product, then sums."""
    subscripts, *arrays = arguments
    if not isinstance(subscripts, str):
        refuse("`einsum` with lists of axes has no formula")
    operands = [traced(each) for each in arrays]
    real = np.einsum(subscripts, *value(operands), dtype=dtype)
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    spare = "".join(letter for letter in string.ascii_letters if letter not in subscripts)
    pairs = list(zip(inputs.split(","), operands, strict=True))
    extra = [x.ndim - len(term) + 3 if "..." in term else 0 for term, x in pairs]
    dots = spare[: max(extra)]
    terms = [
        term.replace("...", dots[len(dots) - n :])
        for (term, _), n in zip(pairs, extra, strict=True)
    ]
    once = sorted(letter for letter in inputs if letter.isalpha() and inputs.count(letter) == 1)
    kept = output.replace("...", dots) if arrow else dots + "".join(once)
    letters = [*dict.fromkeys(kept + "".join(terms))]
    factors = [
        _aligned(cast(x, real.dtype), t, letters) for t, x in zip(terms, operands, strict=True)
    ]
    if (
        math.prod(np.broadcast_shapes(*(each.shape for each in factors)))
        > budgets.MAX_PRODUCT_TERMS
    ):
        refuse("a product of arrays has too many terms")
    product = functools.reduce(np.multiply, factors)
    summed = reduce(np.add, product, axis=tuple(range(len(kept), len(letters))), dtype=real.dtype)
    confirm("einsum", summed, real)
    return summed


def _aligned(x: Traced, term: str, letters: list[str]) -> Any:
    """An operand with one axis for each letter, of length 1 where it has none."""
    own = "".join(letter for letter in letters if letter in term)
    ids = np.einsum(f"{term}->{own}", x.ids)
    return Traced(
        asarray(ids)[(..., *(slice(None) if c in own else None for c in letters))], x.dtype
    )


def matmul(a: Any, b: Any) -> Any:
    """The `@` operator."""
    left, right = "i" * (traced(a).ndim > 1), "k" * (traced(b).ndim > 1)
    np.matmul(*value([a, b]))  # for its errors
    return einsum(f"...{left}j,...j{right}->...{left}{right}", a, b)


def dot(a: Any, b: Any) -> Any:
    """`np.dot`."""
    a, b = traced(a), traced(b)
    np.dot(*value([a, b]))
    if not a.ndim or not b.ndim:
        return a * b
    left, right, last = "abcdefg"[: a.ndim - 1], "mnopqrs"[: max(b.ndim - 2, 0)], "k" * (b.ndim > 1)
    return einsum(f"{left}j,{right}j{last}->{left}{right}{last}", a, b)


def correlate(a: Any, v: Any, mode: Any = "valid") -> Any:
    """`np.correlate`."""
    a, v = traced(a), traced(v)
    real = np.correlate(value(a), value(v), mode)
    full = [
        dot(a[max(lag, 0) : lag + len(v)], v[max(-lag, 0) : len(a) - lag])
        for lag in range(1 - len(v), len(a))
    ]
    spare = len(full) - len(real)
    start = (spare + (len(v) > len(a))) // 2
    return traced(full[start : start + len(real)])


def convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    """`np.convolve`."""
    a, v = sorted([traced(a).ravel(), traced(v).ravel()], key=len, reverse=True)
    return correlate(a, v[::-1], mode)
