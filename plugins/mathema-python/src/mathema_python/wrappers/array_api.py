"""Stand-ins for the array-API packages, of which scipy and scikit-learn each carry a copy."""

from __future__ import annotations

import sys
from typing import Any

from .parts import Table, unfollowed

np: Any = sys.modules["numpy"]


def _asarray(obj: Any, /, *, dtype: Any = None, device: Any = None, copy: Any = None) -> Any:
    if device not in (None, "cpu") or copy is False:
        unfollowed("asks for a device, or for no copy")
    return np.array(obj, dtype=dtype) if copy else np.asarray(obj, dtype=dtype)


def _apply_where(
    cond: Any, args: Any, f1: Any, f2: Any = None, /, *, fill_value: Any = None, xp: Any = None
) -> Any:
    """On single floats, where it is an `if`."""
    values = args if isinstance(args, tuple) else (args,)
    if (f2 is None) == (fill_value is None) or any(np.ndim(each) for each in (cond, *values)):
        unfollowed("applies a function to a part of an array")
    if np.asarray(cond).dtype != np.bool_ or any(not _is_double(each) for each in values):
        unfollowed("applies a function to something other than floats")
    if not cond and f2 is None:
        return np.array(float(fill_value))
    numbers = [np.float64(each) for each in values]
    result = f1(*numbers) if cond else f2(*numbers)
    if not _is_double(result) or np.ndim(result):
        unfollowed("applies a function that gives something other than a float")
    return np.array(result)


def _is_double(value: Any) -> Any:
    return np.asarray(value).dtype == np.float64


def add_to(table: Table, package: str) -> None:
    """Register the stand-ins for the copies that are in this package."""
    table.replaces(f"{package}.array_api_compat.numpy._aliases", "asarray")(_asarray)
    table.replaces(f"{package}.array_api_extra._lib._funcs", "apply_where")(_apply_where)
