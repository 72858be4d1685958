"""Python that the lifter follows in place of a call, such as one that is given a function.

Each does what the library does on the arguments that it accepts. On any other it calls something
that has no model, which gives up that path.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from . import ways

F = TypeVar("F", bound=Callable[..., Any])
_WRITTEN: dict[int, Callable[..., Any]] = {}
_HOMES = tuple(os.path.dirname(each) + os.sep for each in (np.__file__, __file__))
# No model can be handed a function, so their own Python is always followed.
_TAKE_FUNCTIONS = (np.piecewise, np.apply_over_axes)


def stands_for(*callables: Any) -> Callable[[F], F]:
    """Register Python to follow in place of these callables."""

    def register(equivalent: F) -> F:
        _WRITTEN.update(dict.fromkeys(map(id, callables), equivalent))
        return equivalent

    return register


def is_written(function: Any) -> bool:
    """Whether this is the Python that stands for some callable."""
    return any(function is each for each in _WRITTEN.values())


def is_library(file: str) -> bool:
    """Whether a source file is numpy's or this plugin's."""
    return file.startswith(_HOMES)


def is_dispatched(function: Any) -> bool:
    """Whether this is numpy's wrapper round Python, which lets an argument take the call over."""
    is_wrapper = type(function) is type(np.sum)
    return is_wrapper and type(function.__wrapped__) is FunctionType


def of(function: Any) -> Callable[..., Any] | None:
    """What to follow for a callable, if anything."""
    if type(function) is np.vectorize:
        is_plain = not (function.excluded or function.signature or function.cache)
        return _elementwise(function.pyfunc, function.otypes) if is_plain else None
    if type(function) is np.poly1d:
        return _polynomial(function.coeffs)
    if is_dispatched(function) and function in (*_TAKE_FUNCTIONS, *ways.current().followed):
        return _undispatched(function.__wrapped__)
    return _WRITTEN.get(id(function))


def _takes_over(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return any(_takes_over(each) for each in value)
    if isinstance(value, (FunctionType, np.ufunc)):
        return False
    return hasattr(value, "__array_function__") and type(value) is not np.ndarray


def _undispatched(implementation: Any) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        if _takes_over([*args, *kwargs.values()]):
            return np.ndarray.__array_function__(*args)
        return implementation(*args, **kwargs)

    return call


def _polynomial(coefficients: Any) -> Callable[..., Any]:
    def call(val: Any) -> Any:
        return np.polyval(coefficients, val)

    return call


def _vectorized(pyfunc: Any, otypes: Any, args: Any, kwargs: Any) -> Any:
    """One result, of numbers or of vectors."""
    given = [*args, *kwargs.values()]
    if not given or not all(np.isscalar(x) or isinstance(x, np.ndarray) for x in given):
        return np.frompyfunc(pyfunc, 1, 1)
    arrays = np.broadcast_arrays(*given)
    rank = arrays[0].ndim
    if rank > 1 or arrays[0].size == 0 or (otypes is not None and len(otypes) != 1):
        return np.frompyfunc(pyfunc, 1, 1)

    def run(values: list[Any]) -> Any:
        named = {name: values[len(args) + at] for at, name in enumerate(kwargs)}
        result = pyfunc(*values[: len(args)], **named)
        return result if np.ndim(result) == 0 else np.frompyfunc(pyfunc, 1, 1)

    # The dtype is that of a first call, on numpy's scalars. The calls that count get Python's.
    first = [each[0] if rank else each[()] for each in arrays]
    dtype = np.asarray(run(first)).dtype if otypes is None else otypes[0]
    if not rank:
        return np.array(run([each.item() for each in arrays]), dtype)
    lists = [each.tolist() for each in arrays]
    return np.array([run([each[i] for each in lists]) for i in range(len(lists[0]))], dtype)


def _elementwise(pyfunc: Any, otypes: Any) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        return _vectorized(pyfunc, otypes, args, kwargs)

    return call


class _Vectorize(np.vectorize):
    """It can only be called. Asking for its class or changing a setting gives up the path."""

    def _refuse(self, *args: Any) -> Any:
        return np.frompyfunc(*args)

    __class__ = property(_refuse)
    pyfunc = otypes = excluded = signature = cache = property(_refuse, _refuse)

    def __init__(self, pyfunc: Any, otypes: Any) -> None:
        self._given = pyfunc, otypes

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _vectorized(self._given[0], self._given[1], args, kwargs)


@stands_for(np.vectorize)
def _vectorize(*args: Any, **options: Any) -> Any:
    otypes = options.get("otypes")
    is_plain = len(args) == 1 and len(options) == ("otypes" in options)
    if not is_plain or not isinstance(args[0], FunctionType) or isinstance(otypes, str):
        return np.frompyfunc(*args)
    return _Vectorize(args[0], None if otypes is None else [np.dtype(x).char for x in otypes])


@stands_for(np.apply_along_axis)
def _along_axis(*args: Any, **kwargs: Any) -> Any:
    """On a vector, which is its own only lane."""
    if len(args) < 3 or not isinstance(args[2], np.ndarray) or type(args[1]) is not int:
        return np.ndindex(*args)
    if any(name in kwargs for name in ("func1d", "axis", "arr")):
        return np.ndindex(*args)
    function, axis, array, *others = args
    if array.ndim != 1 or axis not in (0, -1) or _takes_over(array):
        return np.ndindex(*args)
    return np.array(function(array[...], *others, **kwargs))
