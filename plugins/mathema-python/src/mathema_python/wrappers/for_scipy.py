"""Stand-ins for scipy's array-API shims, its axis and nan decorator and its distributions."""

from __future__ import annotations

import inspect
import math
import sys
from types import FunctionType
from typing import Any

from . import array_api
from .parts import Table, closed_over, unfollowed

np: Any = sys.modules["numpy"]  # scipy has imported it
STAND_INS = Table()
_SHIMS, _STATS = "scipy._lib._array_api", "scipy.stats._stats_py"
_DISTRIBUTIONS = "scipy.stats._distn_infrastructure"
_EPSILON = sys.float_info.epsilon
_POLICIES = ("propagate", "omit", "raise")
for _place in ("_lib", "_external"):
    array_api.add_to(STAND_INS, f"scipy.{_place}")


def _array(value: Any, dtype: Any = None) -> Any:
    """A subclass or a series may be kept as it is, so only plain values are taken."""
    if not np.isscalar(value) and not isinstance(value, (np.ndarray, list, tuple)):
        unfollowed("passes scipy something other than an array, a list or a number")
    return np.asarray(value, dtype=dtype)


def _is_axis_of_vector(axis: Any) -> bool:
    """numpy refuses `0.0` and `False`, though they equal 0."""
    return axis is None or (type(axis) is int and axis in (0, -1))


def _has_no_nan(array: Any) -> None:
    if np.any(np.isnan(array)):
        unfollowed("passes scipy a nan")


@STAND_INS.replaces(_SHIMS, "_asarray")
def _asarray(
    array: Any,
    dtype: Any = None,
    order: Any = None,
    copy: Any = None,
    *,
    xp: Any = None,
    check_finite: bool = False,
    subok: bool = False,
) -> Any:
    if xp is not None and xp.__name__.rpartition(".")[2] != "numpy":
        unfollowed("asks for another library's array")
    result = np.asarray(_array(array, dtype) if subok else array, dtype=dtype, order=order)
    if check_finite and not np.all(np.isfinite(result)):
        unfollowed("passes scipy a nan or an infinity")
    return result.copy() if copy is True else result


@STAND_INS.replaces(_SHIMS, "xp_promote")
def _promote(*args: Any, broadcast: bool = False, force_floating: bool = False, xp: Any) -> Any:
    """On arrays of 64 bits, which have one shape if they are to be broadcast."""
    arrays = [each if each is None else _array(each) for each in args]
    given = [each for each in arrays if each is not None]
    if not given or not all(_is_wide(each) for each in given):
        unfollowed("passes scipy narrow numbers")
    if broadcast and any(each.shape != given[0].shape for each in given[1:]):
        unfollowed("may pass scipy arrays of different shapes")
    if force_floating or any(each.dtype == np.float64 for each in given):
        arrays = [each if each is None else _array(each, np.float64) for each in arrays]
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


@STAND_INS.replaces("scipy._lib._util", "_contains_nan")
def _contains_nan(
    a: Any, nan_policy: str = "propagate", *, xp_omit_okay: bool = False, xp: Any = None
) -> Any:
    if nan_policy not in _POLICIES:
        unfollowed("this `nan_policy` is not known")
    _has_no_nan(a)
    return False


@STAND_INS.replaces(_STATS, "_demean")
def _demean(a: Any, mean: Any, axis: Any, *, xp: Any, precision_warning: bool = True) -> Any:
    return a - mean  # the rest only decides on a warning


@STAND_INS.replaces(_STATS, "zscore")
def _zscore(a: Any, axis: Any = 0, ddof: Any = 0, nan_policy: str = "propagate") -> Any:
    array = _array(a)
    if array.dtype != np.float64 or array.ndim != 1 or not _is_axis_of_vector(axis):
        unfollowed("takes the z-scores of something other than a vector of floats")
    if _contains_nan(array, nan_policy) or len(array) <= ddof or ddof < 0:
        unfollowed("passes scipy a sample that is too small")
    mean, spread = np.mean(array), np.std(array, ddof=ddof)
    if spread <= abs(_EPSILON * mean):
        unfollowed("may take the z-scores of equal numbers")
    return (array - mean) / spread


@STAND_INS.replaces(_SHIMS, "_count_nonmasked", "_length_nonmasked")
def _count(x: Any, axis: Any, keepdims: bool = False, xp: Any = None) -> Any:
    return _array(x).size if axis is None else _array(x).shape[axis]


@STAND_INS.makes("scipy.stats._axis_nan_policy", "axis_nan_policy_wrapper")
def _on_vectors(real: FunctionType) -> Any:
    """The decorator for `axis`, `nan_policy` and `keepdims` has little to do on plain vectors."""
    free = closed_over(real)
    inner, counts, outputs = free["hypotest_fun_in"], free["n_samples"], free["n_outputs"]
    optional, paired, default_axis = free["kwd_samples"], free["paired"], free["default_axis"]
    is_too_small, as_tuple = free["is_too_small"], free["result_to_tuple"]
    as_result, specification = free["tuple_to_result"], inspect.getfullargspec(inner)
    names, most = list(inspect.signature(inner).parameters), len(specification.args)
    if counts is None or specification.varargs:
        return None

    def wrapper(*args: Any, _no_deco: bool = False, **kwds: Any) -> Any:
        if _no_deco:
            return inner(*args, **kwds)
        if len(args) > most or any(name in kwds for name in names[: len(args)]):
            unfollowed("passes the wrong arguments")
        kwds.update(zip(names, args))  # noqa: B905
        count = counts(kwds) if callable(counts) else counts
        size = outputs(kwds) if callable(outputs) else outputs
        more = [name for name in optional if kwds.get(name) is not None]
        samples = [_array(kwds.pop(name)) for name in names[:count] + more]
        axis, policy = kwds.pop("axis", default_axis), kwds.pop("nan_policy", "propagate")
        if not _is_axis_of_vector(axis) or policy not in _POLICIES or kwds.pop("keepdims", False):
            unfollowed("this `axis`, `nan_policy` or `keepdims` is not followed")
        for sample in samples:
            if sample.ndim != 1 or sample.dtype != samples[0].dtype:
                unfollowed("passes scipy samples that are not vectors of one dtype")
            if paired and len(sample) != len(samples[0]):
                unfollowed("passes scipy samples of different lengths")
            _has_no_nan(sample)
        if is_too_small(samples, kwds):
            unfollowed("passes scipy a sample that is too small")
        kwds.update(zip(more, samples[count:]))  # noqa: B905
        return as_result(*as_tuple(inner(*samples[:count], **kwds), size))

    return wrapper


def _parameters(dist: Any, args: Any, kwds: Any) -> Any:
    """A distribution's shapes, location and scale, and the ends of its standard form."""
    if not _is_scipys(dist):  # whose methods treat a scalar as they do an array
        unfollowed("this distribution is not one of scipy's own")
    given, loc, scale = dist._parse_args(*args, **kwds)
    shapes = [_scalar(each) for each in given]
    loc, scale = _scalar(loc), _scalar(scale)
    if not (dist._argcheck(*shapes) and scale > 0):
        unfollowed("may be outside the distribution's parameters")
    low, high = dist._get_support(*shapes)
    return shapes, loc, scale, float(low), float(high)


def _scalar(value: Any) -> Any:
    array = np.asarray(value)
    if array.ndim or not _is_wide(array):
        unfollowed("gives a distribution a parameter that is not one number")
    return array[()]


def _is_wide(array: Any) -> Any:
    return array.dtype == np.float64 or array.dtype == np.int64


def _standard(x: Any, loc: Any, scale: Any) -> Any:
    array = np.asarray(x)
    if not _is_wide(array):
        unfollowed("gives a distribution narrow numbers")
    _has_no_nan(array)
    return (array - loc) / scale


def _is_inside(z: Any, low: float, high: float) -> Any:
    """Whether every element is strictly between the ends."""
    return (low == -math.inf or np.all(z > low)) and (high == math.inf or np.all(z < high))


def _one(z: Any) -> float:
    if np.ndim(z):
        unfollowed("may be outside the distribution's support")
    return float(z)


@STAND_INS.replaces(_DISTRIBUTIONS, "rv_continuous.cdf")
def _cdf(self: Any, x: Any, *args: Any, **kwds: Any) -> Any:
    shapes, loc, scale, low, high = _parameters(self, args, kwds)
    z = _standard(x, loc, scale)
    if _is_inside(z, low, high):
        return _like(z, self._cdf(z, *shapes))
    return np.float64(1.0 if _one(z) >= high else 0.0)


@STAND_INS.replaces(_DISTRIBUTIONS, "rv_continuous.sf")
def _sf(self: Any, x: Any, *args: Any, **kwds: Any) -> Any:
    shapes, loc, scale, low, high = _parameters(self, args, kwds)
    z = _standard(x, loc, scale)
    if _is_inside(z, low, high):
        return _like(z, self._sf(z, *shapes))
    return np.float64(1.0 if _one(z) <= low else 0.0)


@STAND_INS.replaces(_DISTRIBUTIONS, "rv_continuous.pdf")
def _pdf(self: Any, x: Any, *args: Any, **kwds: Any) -> Any:
    shapes, loc, scale, low, high = _parameters(self, args, kwds)
    z = _standard(x, loc, scale)
    if _is_inside(z, low, high) or (_is_at_an_end(_one(z), low, high) and _has(self, z, shapes)):
        return _like(z, self._pdf(z, *shapes) / scale)
    return np.float64(0.0)


def _is_at_an_end(z: float, low: float, high: float) -> bool:
    return z == low or z == high  # noqa: SIM109 (`in` would ask about an infinity's identity)


def _has(dist: Any, z: Any, shapes: Any) -> Any:
    """Whether a distribution counts this end among its support."""
    return dist._support_mask(z, *shapes)


@STAND_INS.replaces(_DISTRIBUTIONS, "rv_generic._support_mask")
def _support_mask(self: Any, x: Any, *args: Any) -> Any:
    low, high = self._get_support(*args)
    return np.bool_(float(low) <= _one(x) <= float(high))


@STAND_INS.replaces(_DISTRIBUTIONS, "rv_generic._open_support_mask")
def _open_support_mask(self: Any, x: Any, *args: Any) -> Any:
    low, high = self._get_support(*args)
    return np.bool_(float(low) < _one(x) < float(high))


@STAND_INS.replaces(_DISTRIBUTIONS, "rv_continuous.logpdf")
def _logpdf(self: Any, x: Any, *args: Any, **kwds: Any) -> Any:
    shapes, loc, scale, low, high = _parameters(self, args, kwds)
    z = _standard(x, loc, scale)
    if not _is_inside(z, low, high):
        unfollowed("may be outside the distribution's support")
    return _like(z, self._logpdf(z, *shapes) - np.log(scale))


def _quantile(dist: Any, standard: Any, q: Any, args: Any, kwds: Any) -> Any:
    shapes, loc, scale, _, _ = _parameters(dist, args, kwds)
    share = np.asarray(q)
    if share.dtype != np.float64 or not _is_inside(share, 0.0, 1.0):
        unfollowed("may ask for a quantile at or beyond 0 or 1")
    return _like(share, standard(share[()], *shapes) * scale + loc)


@STAND_INS.replaces(_DISTRIBUTIONS, "rv_continuous.ppf")
def _ppf(self: Any, q: Any, *args: Any, **kwds: Any) -> Any:
    return _quantile(self, self._ppf, q, args, kwds)


@STAND_INS.replaces(_DISTRIBUTIONS, "rv_continuous.isf")
def _isf(self: Any, q: Any, *args: Any, **kwds: Any) -> Any:
    return _quantile(self, self._isf, q, args, kwds)


def _count_and_support(dist: Any, k: Any, args: Any, kwds: Any) -> Any:
    """A discrete distribution's shapes, one count from its location, and its ends."""
    shapes, loc, _, low, high = _parameters(dist, args, kwds)
    return shapes, _scalar(k) - loc, low, high


@STAND_INS.replaces(_DISTRIBUTIONS, "rv_discrete.pmf")
def _pmf(self: Any, k: Any, *args: Any, **kwds: Any) -> Any:
    shapes, count, low, high = _count_and_support(self, k, args, kwds)
    if low <= float(count) <= high and self._nonzero(count, *shapes):
        return _like(count, np.clip(self._pmf(count, *shapes), 0.0, 1.0))
    return np.float64(0.0)


@STAND_INS.replaces(_DISTRIBUTIONS, "rv_discrete.cdf")
def _discrete_cdf(self: Any, k: Any, *args: Any, **kwds: Any) -> Any:
    shapes, count, low, high = _count_and_support(self, k, args, kwds)
    if low <= float(count) < high:
        return _like(count, np.clip(self._cdf(count, *shapes), 0.0, 1.0))
    return np.float64(1.0 if float(count) >= high else 0.0)


def _like(z: Any, values: Any) -> Any:
    """The result: a new array of floats, or one float."""
    if np.ndim(values) != np.ndim(z):
        unfollowed("this distribution gives a result of another shape")
    return np.array(values, dtype=np.float64)[()]


@STAND_INS.replaces(_DISTRIBUTIONS, "rv_frozen.__init__")
def _freeze(self: Any, dist: Any, *args: Any, **kwds: Any) -> None:
    if not _is_scipys(dist):
        unfollowed("freezes a distribution that is not one of scipy's own")
    self.args, self.kwds, self.dist = args, kwds, dist  # the real one makes a twin of it
    self.a, self.b = dist._get_support(*dist._parse_args(*args, **kwds)[0])


def _is_scipys(dist: Any) -> bool:
    from scipy import stats  # type: ignore[import-untyped,unused-ignore]

    return type(getattr(stats, dist.name, None)) is type(dist)
