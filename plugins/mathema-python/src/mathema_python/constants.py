"""Library calls that are really run, because no input's value can change what they give."""

from __future__ import annotations

import math
import sys
import warnings
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Value, Vector
from mathema.libraries import Foreign

from .attributes import attribute
from .classes import CACHED, descends, name_of
from .host import as_number, host_of
from .machine import Machine
from .sorts import not_understood
from .source import home_of
from .values import Keywords, Ref, alternatives, is_input, is_key, is_number, kind_of, may_be_int

# These look only at the classes, dtypes and ranks of their arguments, and at settings.
_COMPATIBILITY = """array_namespace is_lazy_array is_numpy_array is_torch_array is_jax_array
    is_dask_array is_cupy_array is_pydata_sparse_array is_numpy_namespace is_torch_namespace
    is_jax_namespace is_dask_namespace is_cupy_namespace is_pydata_sparse_namespace
    is_array_api_strict_namespace device"""
_BY_KIND = {
    "scipy._lib._array_api": "array_namespace xp_result_type xp_default_dtype is_marray",
    "scipy._lib._util": "_deprecate_dtypes",
    "scipy._lib.array_api_compat": _COMPATIBILITY,
    "scipy._external.array_api_compat": _COMPATIBILITY,
    "sklearn._config": "get_config",
    "sklearn.externals.array_api_compat": _COMPATIBILITY,
    "sklearn.utils._array_api": """get_namespace get_namespace_and_device _is_numpy_namespace
        _find_matching_floating_dtype _max_precision_float_dtype""",
}


def goes_by_kind(function: Any) -> bool:
    """Whether this very object is a library's function that never looks at an element."""
    inner = function.__wrapped__ if type(function) is CACHED else function
    if home_of(inner).partition(".")[0] not in ("scipy", "sklearn"):
        return False
    # Before numpy 2, the dtype of a result depended on the values of scalars.
    return not sys.modules["numpy"].__version__.startswith("1.") and any(
        module in sys.modules and vars(sys.modules[module]).get(name) is function
        for module, names in _BY_KIND.items()
        for name in names.split()
    )


def by_kind(m: Machine, function: Any, args: Sequence[Value], kwargs: Keywords) -> Value:
    """Run such a function on specimens of its arguments."""

    def run(values: list[Value]) -> Value:
        is_alike = function.__name__ == "array_namespace"  # for a float and a float64
        given = [1.0 if is_alike and _is_real(each) else specimen(m, each) for each in values]
        keywords = dict(zip(kwargs, given[len(args) :], strict=True))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                result = function(*given[: len(args)], **keywords)
        except (TypeError, ValueError, LookupError, AttributeError, RuntimeError, ImportError):
            raise Declined(f"`{name_of(function)}` refuses these arguments") from None
        return m.new(dict, result) if type(result) is dict else result

    return m.split_all([*args, *kwargs.values()], run)


def _is_real(value: Value) -> bool:
    return type(value) is Node and value.type == "real"


def checked(m: Machine, check: Any, args: Sequence[Value], kwargs: Keywords) -> None:
    """Run a check that looks at no element of an array, though it may look at a number."""
    for _, each in (one for value in (*args, *kwargs.values()) for one in alternatives(value)):
        is_scalar = isinstance(each, Foreign) and each.kind is not sys.modules["numpy"].ndarray
        if is_scalar or type(each) is Node:
            raise Declined("a library checks the range of this number")
    by_kind(m, check, args, kwargs)


def specimen(m: Machine, value: Value) -> Any:
    """A real value of the same class, dtype and rank."""
    numpy, cls = sys.modules["numpy"], kind_of(value)
    if isinstance(value, Foreign) and cls.__module__ == "numpy" or cls is numpy.ndarray:
        dtype, rank = (attribute(m, value, name) for name in ("dtype", "ndim"))
        ones = numpy.ones([1] * rank, dtype)
        return ones if cls is numpy.ndarray else ones[()]
    if is_key(value) or type(value) is float or _is_inert(value):
        return value
    if type(value) is tuple and all(map(_is_inert, value)):
        return value
    if cls in (list, tuple) and isinstance(value, Ref | Vector | list | tuple):
        return m.split(m.call(numpy.asarray, value), lambda one: _listed(m, cls, one))
    if is_number(value) and not may_be_int(value):
        if not is_input(value):
            m.refuse_foreign("the dtype of this number")
        return cls(1)
    raise not_understood("asking a library about {}", value)


def _listed(m: Machine, cls: type, array: Value) -> Any:
    return cls(specimen(m, array).tolist())


def _is_inert(value: Value) -> bool:
    numpy = sys.modules["numpy"]
    is_scalar_class = descends(type(value), type) and value.__module__ == "numpy"
    return is_scalar_class or descends(type(value), numpy.dtype) or type(value) is ModuleType


def _is_special_function(function: Any) -> bool:
    """Whether this is one of the ufuncs of `scipy.special`, all of which are pure."""
    special = sys.modules.get("scipy.special")
    if special is None or type(function) is not sys.modules["numpy"].ufunc:
        return False
    return vars(special).get(function.__name__) is function


def evaluated(m: Machine, function: Any, args: Sequence[Value], kwargs: Keywords) -> Value:
    """The float that a special function with no formula has at constant arguments, or None."""
    if not _is_special_function(function):
        return None
    numpy = sys.modules["numpy"]
    if kwargs or len(args) != function.nin or function.nout != 1:
        return None
    if any(isinstance(each, Foreign) and each.kind is not numpy.float64 for each in args):
        return None
    numbers = [as_number(m, each) for each in args]
    if not all(is_number(each) and not ir.node(each).free for each in numbers):
        return None
    if host_of(m).context.candidates(function, numbers, {}):
        return None
    values = ir.float_evaluator([ir.node(each) for each in numbers])({})
    if not all(type(each) is float or (type(each) is int and abs(each) < 2**53) for each in values):
        return None
    result = function(*values)
    if type(result) is not numpy.float64 or not math.isfinite(result):
        return None
    shown = f"{function.__name__}({', '.join(map(repr, values))})"
    m.trust(f"`{shown}` is taken to be {float(result)!r}, which scipy gives.")
    return m.call(numpy.float64, float(result))
