"""Stand-ins for the checks that scikit-learn makes of its arguments."""

from __future__ import annotations

import inspect
import sys
from types import FunctionType
from typing import Any

from ..signals import passes
from . import array_api
from .parts import Table, closed_over, unfollowed

np: Any = sys.modules["numpy"]  # scikit-learn has imported it
STAND_INS = Table()
_VALIDATION = "sklearn.utils.validation"
array_api.add_to(STAND_INS, "sklearn.externals")


@STAND_INS.makes("sklearn.utils._param_validation", "wrapper")
def _validated(real: FunctionType) -> Any:
    """The wrapper of `validate_params`. The real constraints are asked about each argument."""
    free = closed_over(real)
    if not {"func", "parameter_constraints"} <= free.keys():
        return None
    inner, constraints = free["func"], free["parameter_constraints"]
    signature = inspect.signature(inner)

    def validate(*args: Any, **kwargs: Any) -> None:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        real.__globals__["validate_parameter_constraints"](constraints, bound.arguments, "it")

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        passes(validate, *args, **kwargs)
        return inner(*args, **kwargs)

    return wrapper


def _numbers(value: Any) -> Any:
    if not isinstance(value, (np.ndarray, list, tuple)):
        unfollowed("passes scikit-learn something other than an array or a list")
    array = np.asarray(value)
    if array.dtype != np.float64 and array.dtype != np.int64:
        unfollowed("passes scikit-learn an array of narrow numbers")
    return array


@STAND_INS.replaces(_VALIDATION, "check_array")
def _check_array(
    array: Any,
    accept_sparse: Any = False,
    *,
    dtype: Any = "numeric",
    copy: bool = False,
    ensure_2d: bool = True,
    ensure_all_finite: Any = True,
    ensure_non_negative: bool = False,
    ensure_min_samples: int = 1,
    order: Any = None,
    estimator: Any = None,
    input_name: str = "",
) -> Any:
    result = _numbers(array)
    if ensure_all_finite not in (True, False, "allow-nan"):
        unfollowed("these options of `check_array` are not followed")
    if isinstance(dtype, (list, tuple)):
        if result.dtype not in dtype:
            result = result.astype(dtype[0])
    elif dtype is not None and not (isinstance(dtype, str) and dtype == "numeric"):
        result = np.asarray(result, dtype=dtype)
    has_rank = result.ndim == 2 or (result.ndim == 1 and not ensure_2d)
    if not has_rank:
        unfollowed("passes scikit-learn an array of the wrong rank")
    if len(result) < ensure_min_samples or (result.ndim == 2 and result.shape[1] < 1):
        unfollowed("may pass scikit-learn too few samples")
    if not np.all(np.isfinite(result)) or (ensure_non_negative and np.any(result < 0)):
        unfollowed("may pass scikit-learn numbers that it refuses")
    return np.asarray(result.copy() if copy else result, order=order)


@STAND_INS.replaces(_VALIDATION, "_num_samples")
def _count(x: Any) -> Any:
    return len(_numbers(x))


@STAND_INS.replaces(_VALIDATION, "check_consistent_length")
def _check_lengths(*arrays: Any) -> None:
    lengths = [_count(each) for each in arrays if each is not None]
    if any(each != lengths[0] for each in lengths[1:]):
        unfollowed("may pass scikit-learn arrays of different lengths")


@STAND_INS.replaces(_VALIDATION, "column_or_1d")
def _vector(y: Any, *, input_name: str = "y", warn: bool = False, device: Any = None) -> Any:
    array = _check_array(y, ensure_2d=False, ensure_min_samples=0, order="C")
    if array.ndim == 2 and array.shape[1] != 1:
        unfollowed("passes scikit-learn a matrix for a vector")
    return array[:, 0] if array.ndim == 2 else array


@STAND_INS.replaces("sklearn.metrics._classification", "accuracy_score")
def _accuracy(y_true: Any, y_pred: Any, *, normalize: Any = True, sample_weight: Any = None) -> Any:
    """Most of the real one works out what kind of labels it has, and any ints will do."""
    truth, guess = (_check_array(each, ensure_2d=False) for each in (y_true, y_pred))
    are_labels = all(each.ndim == 1 and each.dtype == np.int64 for each in (truth, guess))
    if not are_labels or sample_weight is not None or not normalize or len(truth) != len(guess):
        unfollowed("passes scikit-learn something other than two vectors of labels")
    return float(np.mean(truth == guess))
