"""Compiled routines of scipy and its users, by their defining formulas, keyed by dotted name.

A routine returns `NotImplemented` for arguments that its formula does not cover.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from .. import budgets
from . import algebra, ordering, reductions
from .array import Traced, holds_traced, moved, settle, traced, value
from .elementwise import confirm, primitive
from .options import harmless, passes_on, spoils
from .tape import recording, refuse


def _lfilter(b: Any, a: Any, x: Any, axis: int = -1, zi: Any = None) -> Any:
    """The difference equation, in transposed direct form."""
    b, a, x = traced(b).ravel(), traced(a).ravel(), moved(np.moveaxis, x, axis, 0) * 1.0
    b, a, order = b / a[0], a / a[0], max(len(a), len(b)) - 1
    y = np.zeros_like(x, shape=(len(x) + order, *x.shape[1:]))  # the tail is the final state
    if zi is not None:
        y[:order] = moved(np.moveaxis, zi, axis, 0)
    for k in range(len(b)):
        y[k : k + len(x)] += b[k] * x
    for n in range(len(x)):
        for k in range(1, len(a)):
            y[n + k] -= a[k] * y[n]
    output, state = (np.moveaxis(part, 0, axis) for part in (y[: len(x)], y[len(x) :]))
    return output if zi is None else (output, state)


def _sosfilt(sos: Any, x: Any, axis: int = -1) -> Any:
    settle(traced(sos)[:, 3] == 1)  # or scipy raises
    return reduce(lambda y, section: _lfilter(section[:3], section[3:], y, axis), traced(sos), x)


@passes_on
def linear(real: Callable[..., Any], x: Any, *args: Any, **kwargs: Any) -> Any:
    """A routine that is affine in its first argument: its matrix is read off unit inputs."""
    x = traced(x)
    if holds_traced([args, kwargs]) or x.size > budgets.MAX_LINEAR_INPUTS or x.tape.strict:
        return NotImplemented
    with recording(None):
        offset = real(np.zeros(x.shape), *args, **kwargs)
        units = np.eye(x.size).reshape(x.size, *x.shape)
        matrix = np.stack([real(unit, *args, **kwargs) - offset for unit in units], -1)
    return matrix @ x.ravel() + offset


def _ranked(real: Callable[..., Any], x: Any, padding: Any, **options: Any) -> Any:
    """A routine that returns some of an array's elements, or padding, by their ranks."""
    if holds_traced([padding, options]):
        return NotImplemented
    pool = np.append(traced(x), float(padding))
    values = ordering.assume_ranks(pool)
    with recording(None):
        picked = real(value(x), **options)
    return pool[(picked[..., None] == values).argmax(-1)]


def _rank_filter(
    real: Callable[..., Any],
    input: Any,
    size: Any = None,
    footprint: Any = None,
    *,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
) -> Any:
    return _ranked(
        real, input, cval, size=size, footprint=footprint, mode=mode, cval=cval, origin=origin
    )


def _median_filter(real: Callable[..., Any], volume: Any, kernel_size: Any = None) -> Any:
    return _ranked(real, volume, 0.0, kernel_size=kernel_size)


def piecewise_polynomial(
    real: Any, c: Any, x: Any, xp: Any, dx: int, extrapolate: Any, out: Any
) -> Any:
    """scipy's evaluator of splines in the power basis, which fills `out`."""
    if not holds_traced([c, x, xp, out]):
        return NotImplemented
    c, x, xp, actual = traced(c), traced(x), traced(xp), np.zeros(out.shape)
    if type(out) is not Traced or not x[0] < x[-1]:
        refuse("this piecewise polynomial has no formula")
    real(*value([c, x, xp]), dx, extrapolate, actual)
    piece = ordering.searchsorted(x[1:-1], xp, "right")
    powers, offset = range(len(c) - 1, dx - 1, -1), (xp - x[piece])[:, None]
    out[...] = sum(math.perm(k, dx) * c[-1 - k, piece] * offset ** (k - dx) for k in powers)
    if not extrapolate:
        out[(xp < x[0]) | (xp > x[-1])] = np.nan
    confirm("PPoly", out, actual)
    return None


@harmless("check_finite")
@spoils(overwrite_ab=1, overwrite_b=2)
def _solve_banded(l_and_u: Any, ab: Any, b: Any) -> Any:
    ab = traced(ab)
    rows, columns = np.indices((ab.shape[1], ab.shape[1]))
    band = l_and_u[1] + rows - columns
    return algebra.solve(
        np.where((band >= 0) & (band < len(ab)), ab[band % len(ab), columns], 0.0), b
    )


@passes_on
def _distances(xa: Any, xb: Any, metric: Any = "euclidean", **options: Any) -> Any:
    distance = sys.modules["scipy.spatial.distance"]
    measure = metric if callable(metric) else getattr(distance, metric, None)
    if measure is None or metric in ("seuclidean", "mahalanobis"):
        return NotImplemented
    return traced([[measure(u, v, **options) for v in traced(xb)] for u in traced(xa)])


@passes_on
def _pairwise(x: Any, metric: Any = "euclidean", **options: Any) -> Any:
    x = traced(x)
    rows = [_distances(x[i : i + 1], x[i + 1 :], metric, **options) for i in range(len(x) - 1)]
    return NotImplemented if rows[0] is NotImplemented else np.concatenate([r[0] for r in rows])


@harmless("method")  # it picks the algorithm
def _signal(combine: Callable[..., Any], in1: Any, in2: Any, mode: str = "full") -> Any:
    if traced(in1).ndim != 1:
        return NotImplemented
    if mode != "same":
        return combine(in1, in2, mode)
    start = (len(in2) - 1) // 2
    return combine(in1, in2, "full")[start : start + len(in1)]


@harmless("check_finite")
def _norm(a: Any, ord: Any = None, axis: Any = None, keepdims: Any = False) -> Any:
    return np.linalg.norm(a, ord, axis, keepdims)


def _whole(ufunc: Any, x: Any) -> int:
    return int(ufunc(x))


def _math(name: str) -> Callable[..., Any]:
    ufunc = getattr(np, name, None) or getattr(np, f"arc{name[1:]}")
    return lambda *args: ufunc(*args) if len(args) == ufunc.nin else NotImplemented


def _erf(op: str, x: Any) -> Any:
    x = traced(x)
    return Traced(primitive(x.tape, op, np.array(getattr(math, op)(value(x))), [x.ids])[()])


_MATH = (
    "sqrt exp expm1 log1p log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh"
    " atanh fabs degrees radians copysign isnan isinf isfinite"
)

ROUTINES: dict[str, Callable[..., Any]] = {
    **{f"math.{name}": _math(name) for name in _MATH.split()},
    **{f"math.{op}": partial(_erf, op) for op in ("erf", "erfc", "gamma", "lgamma")},
    "math.log": lambda x, base=None: np.log(x) if base is None else np.log(x) / np.log(base),
    "math.pow": lambda x, y: np.power(x, y),
    "math.hypot": lambda *xs: np.sqrt((traced(xs) ** 2).sum()),
    "math.fsum": lambda xs: traced(xs).sum(),
    "math.floor": partial(_whole, np.floor),
    "math.ceil": partial(_whole, np.ceil),
    "scipy.linalg.det": algebra.det,
    "scipy.linalg.inv": algebra.inv,
    "scipy.linalg.solve": algebra.solve,
    "scipy.linalg.solve_banded": _solve_banded,
    "scipy.linalg.solve_triangular": algebra.solve_triangular,
    "scipy.linalg.cholesky": algebra.cholesky,
    "scipy.linalg.cho_solve": algebra.cho_solve,
    "scipy.linalg.pinv": algebra.pinv,
    "scipy.linalg.lstsq": algebra.lstsq,
    "scipy.linalg.norm": _norm,
    "scipy.signal.lfilter": _lfilter,
    "scipy.signal.sosfilt": _sosfilt,
    "scipy.signal.convolve": partial(_signal, reductions.convolve),
    "scipy.signal.fftconvolve": partial(_signal, reductions.convolve),
    "scipy.signal.correlate": partial(_signal, reductions.correlate),
    "scipy.spatial.distance.cdist": _distances,
    "scipy.spatial.distance.pdist": _pairwise,
    "statsmodels.tools.tools.pinv_extended": lambda x, rcond=None: (
        algebra.pinv(x, rcond),
        algebra.singular_values(x),
    ),
}

_SMOOTHING = "gaussian_filter gaussian_filter1d uniform_filter uniform_filter1d convolve convolve1d"
# These are handed the real routine first.
BY_KIND: dict[str, Callable[..., Any]] = {
    **{f"scipy.ndimage.{name}": linear for name in _SMOOTHING.split()},
    **{
        f"scipy.ndimage.{name}": linear for name in ("correlate", "correlate1d", "laplace", "sobel")
    },
    **{f"scipy.fft.{name}": linear for name in ("dct", "idct", "dst", "idst")},
    **{f"scipy.signal.{name}": linear for name in ("savgol_filter", "detrend", "resample")},
    **{f"scipy.ndimage.{name}_filter": _rank_filter for name in ("median", "minimum", "maximum")},
    "scipy.signal.medfilt": _median_filter,
    "scipy.linalg.cho_factor": algebra.cho_factor,
}
