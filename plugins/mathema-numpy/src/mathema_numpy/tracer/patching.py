"""For the length of a run, replace what would turn a traced array into a real one.

numpy lets an array take over its functions, but not `asarray` and its like, nor the routines of
other libraries. A replacement does what the original does unless a run is recording in its thread.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np

from . import methods
from .array import METHODS, Traced, cast, holds_traced, moved, settle, traced, value, varies
from .models import Model, checked
from .options import Definition
from .routines import BY_KIND, ROUTINES, piecewise_polynomial
from .series import Series
from .spectra import TRANSFORM, TRANSFORMS, Pair
from .tape import PACKAGE, active

Namespace = dict[str, Any]
_MISSING = object()
_UNTOUCHED = (PACKAGE, "mathema.", "sympy", "mpmath", "pandas.", "numpy.ma.", "numpy.random")
_lock = threading.RLock()
_found: dict[str, tuple[Any, list[str]]] = {}  # by module: when it was searched, and what for
_array = np.array
METHODS.update(methods.TABLE)


class Replacement:
    """Stands for a function. `model` returns `NotImplemented` to let the call through."""

    def __init__(self, original: Any, model: Model) -> None:
        self.__dict__.update(__wrapped__=original, __doc__=original.__doc__, _model=model)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        made = NotImplemented if active.get() is None else self._model(*args, **kwargs)
        return self.__wrapped__(*args, **kwargs) if made is NotImplemented else made

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)


def _class_like(original: type, model: Model) -> type:
    """The same for a class, which `isinstance` and `dtype=` must go on accepting."""
    call = Replacement(original, model)

    class Like(type):
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            return call(*args, **kwargs)

        def __instancecheck__(cls, instance: Any) -> bool:
            return isinstance(instance, original)

        def __subclasscheck__(cls, subclass: type) -> bool:
            return issubclass(subclass, original)

        def __eq__(cls, other: object) -> bool:
            return other is cls or other is original

        def __hash__(cls) -> int:
            return hash(original)

    numeric = issubclass(original, float)
    return Like(original.__name__, (), {"dtype": np.dtype(original)} if numeric else {})


def _number(kind: type, x: Any = None, /, *more: Any) -> Any:
    if more or type(x) is not Traced or not varies(x):
        return NotImplemented
    if kind is np.float64 and x.ndim:
        return cast(x, kind)
    return Traced(x.ids.reshape(()).copy(), scalar=kind)


def _convert(
    real: Model, allocate: bool, a: Any = None, dtype: Any = None, *args: Any, **options: Any
) -> Any:
    if type(a) is Pair and dtype is None:
        return a
    if not holds_traced(a):
        if not allocate or not isinstance(a, list | tuple):
            return NotImplemented
        return _allocate(real, a, dtype, *args, **options)
    x = traced(a)
    if dtype is not None and np.dtype(dtype).kind not in "biuf" and not varies(x):
        return real(value(x), dtype, *args, **options)
    if real is _finite_array:
        real(value(x))
    x = x if dtype is None else cast(x, dtype)
    if x.dtype.kind != "f" and not varies(x):
        return real(value(x), dtype, *args, **options)
    ids = (_array if real is _finite_array else real)(x.ids, None, *args, **options)
    return x if ids is x.ids and not x.scalar else Traced(ids.copy() if x.scalar else ids, x.dtype)


_finite_array = np.asarray_chkfinite


def _allocate(real: Model, *args: Any, **kwargs: Any) -> Any:
    """A new float array, traced so that the code can go on to fill it."""
    if str(sys._getframe(2).f_globals.get("__name__")).startswith(_UNTOUCHED):
        return NotImplemented
    if real.__name__ == "empty_like" and holds_traced(args):
        return NotImplemented
    made = real(*settle(args), **kwargs)
    if type(made) is not np.ndarray or made.dtype != np.float64:
        return made
    if real.__name__.startswith("empty"):
        made[...] = np.nan  # so that no formula rests on an element that was never set
    return Traced(_array(traced(made).ids, order="F" if made.flags.fnc else "C"))


def _filled(shape: Any, fill_value: Any, dtype: Any = None, order: str = "C") -> Any:
    x = traced(fill_value)
    return moved(np.broadcast_to, cast(x, dtype or x.dtype), shape).copy(order)


_FULL = Definition("full", _filled, np.full)


def _full(shape: Any, fill_value: Any, *args: Any, **options: Any) -> Any:
    if not holds_traced(fill_value):
        return NotImplemented
    return _FULL(shape, fill_value, *args, **options)


def _strided(real: Model, x: Any, *args: Any, **kwargs: Any) -> Any:
    return moved(real, x, *args, **kwargs) if type(x) is Traced else NotImplemented


def _routine(real: Model, definition: Definition, /, *args: Any, **kwargs: Any) -> Any:
    if not holds_traced([args, kwargs]):
        return NotImplemented
    return checked(real, definition, args, kwargs)


@cache
def routine_definition(name: str, real: Model) -> Definition:
    """What stands for one of the compiled routines."""
    formula = partial(BY_KIND[name], real) if name in BY_KIND else ROUTINES[name]
    return Definition(name, formula, real)


def _vectorized(self: Any, *args: Any, **kwargs: Any) -> Any:
    if active.get() is None or not holds_traced(args) or kwargs or self.signature or self.excluded:
        return _vectorize(self, *args, **kwargs)
    arrays = np.broadcast_arrays(*map(traced, args))
    results = [self.pyfunc(*(x.item(i) for x in arrays)) for i in range(arrays[0].size)]
    dtype = self.otypes[0] if self.otypes else traced(results[0]).dtype
    return cast(traced(results), dtype).reshape(arrays[0].shape)


_vectorize = np.vectorize.__call__


def _by_type(real: Model, *args: Any, **kwargs: Any) -> Any:
    """A function that asks what kind of array it has, and not what is in it."""
    return real(*value(args), **kwargs)


class _Converter(list[Any]):
    """numpy's private helper that makes arrays of its arguments and wraps a result like them."""

    def as_arrays(self, **options: Any) -> tuple[Any, ...]:
        return tuple(self)

    def result_type(self, *extra: Any, ensure_inexact: bool = False) -> Any:
        return np.result_type(*self, *extra, *([1.0] if ensure_inexact else []))

    def wrap(self, made: Any, to_scalar: Any = None) -> Any:
        return made[()] if to_scalar is not False and not np.ndim(made) else made


def _converter(real: Model, *args: Any) -> Any:
    return _Converter(map(np.asarray, args)) if holds_traced(args) else NotImplemented


def _full_like(real: Model, a: Any, fill_value: Any, *args: Any, **kwargs: Any) -> Any:
    return (
        real(traced(a), fill_value, *args, **kwargs) if holds_traced(fill_value) else NotImplemented
    )


def _transform(real: Model, x: Any, *args: Any, **kwargs: Any) -> Any:
    return TRANSFORM(real, x, *args, **kwargs) if type(x) is Pair or varies(x) else NotImplemented


# These are handed the original first.
_WRAPPED: dict[str, Model] = {
    "numpy.convolve": lambda real, *args, **kwargs: (  # a `poly1d` hides its array from numpy
        real(*map(traced, args[:2]), *args[2:], **kwargs) if holds_traced(args) else NotImplemented
    ),
    "numpy.full_like": _full_like,
    "numpy.lib.stride_tricks.as_strided": _strided,
    "numpy._core._multiarray_umath._array_converter": _converter,
    "scipy.interpolate._ppoly.evaluate": piecewise_polynomial,
    **{f"{home}.fft.{name}": _transform for home in ("numpy", "scipy") for name in TRANSFORMS},
    **{
        f"{home}.array_api_compat.{name}": _by_type
        for home in ("scipy._lib", "scipy._external", "sklearn.externals")
        for name in ("array_namespace", "is_lazy_array", "is_numpy_array")
    },
}


def _loaded(dotted: str) -> Any:
    module, _, name = dotted.rpartition(".")
    return getattr(sys.modules.get(module), name, None)


def _replacements(allocate: bool) -> dict[int, tuple[Any, Any]]:
    """Each original and what replaces it, by the original's identity."""
    models: dict[Any, Model] = {np.full: _full}
    for name in (
        "array",
        "asarray",
        "asanyarray",
        "ascontiguousarray",
        "asfortranarray",
        "asarray_chkfinite",
    ):
        models[getattr(np, name)] = partial(_convert, getattr(np, name), allocate)
    for name in ("zeros", "empty", "empty_like"):  # `ones`, `full` and `eye` are made from these
        real = getattr(np, name)
        models[real] = partial(_allocate, real) if allocate else lambda *_, **__: NotImplemented
    for dotted, wrap in _WRAPPED.items():
        if real := _loaded(dotted):
            models[real] = partial(wrap, real)
    for name in (*ROUTINES, *BY_KIND):
        if real := _loaded(name):
            models[real] = partial(_routine, real, routine_definition(name, real))
    return {id(real): (real, Replacement(real, model)) for real, model in models.items()}


def _places(wanted: dict[int, Any]) -> Iterator[tuple[Namespace, str]]:
    """Every module attribute that is one of these objects."""
    for name, module in list(sys.modules.items()):
        # A cffi library only poses as a module.
        if not issubclass(type(module), type(sys)) or name.startswith(_UNTOUCHED):
            continue
        namespace = object.__getattribute__(module, "__dict__")  # a lazy module stays unloaded
        state = (id(namespace), len(namespace), len(wanted))
        if name not in _found or _found[name][0] != state:
            _found[name] = (
                state,
                [key for key, each in namespace.copy().items() if id(each) in wanted],
            )
        for key in _found[name][1]:
            yield namespace, key


def _classes(converters: Iterable[Namespace]) -> Iterator[tuple[Namespace, str, Any]]:
    """Classes are replaced only where code was seen to need it, since `is` tells them apart."""
    for home in converters:
        if "float" not in home:
            yield home, "float", _class_like(float, partial(_number, float))
        if home.get("np") is np:
            yield home, "np", _Numpy()
    if pandas := sys.modules.get("pandas"):
        yield vars(pandas), "Series", _class_like(pandas.Series, Series.of)


class _Numpy:
    """numpy, with a `float64` that accepts traced numbers."""

    float64 = _class_like(np.float64, partial(_number, np.float64))

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)


@contextmanager
def patched(
    allocate: bool, home: Namespace, converters: Iterable[Namespace]
) -> Iterator[Callable[[Any], Any]]:
    """Replace the libraries' entry points in every module, and in the function's own globals."""
    with _lock:
        wanted = _replacements(allocate)
        places = [*_places(wanted), *((home, key) for key in list(home))]
        changes = [
            (space, key, wanted[id(space[key])][1])
            for space, key in places
            if id(space.get(key)) in wanted
        ]
        changes += _classes(converters)
        before = [(space, key, space.get(key, _MISSING)) for space, key, _ in changes]
        try:
            for space, key, new in changes:
                space[key] = new
            np.vectorize.__call__ = _vectorized  # type: ignore[method-assign]
            yield lambda function: wanted.get(id(function), (None, function))[1]
        finally:
            np.vectorize.__call__ = _vectorize  # type: ignore[method-assign]
            for space, key, old in before:
                if old is _MISSING:
                    space.pop(key, None)
                else:
                    space[key] = old
