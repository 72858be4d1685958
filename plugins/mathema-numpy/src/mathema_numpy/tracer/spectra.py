"""Discrete Fourier transforms, and the pairs of real arrays that stand for their results."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import budgets
from .array import Traced, holds_traced, moved, traced, value
from .elementwise import confirm
from .options import Definition
from .tape import recording, refuse


class Pair:
    """A complex array. It has the arithmetic that spectra usually meet, and no more."""

    __array_priority__ = 30_000.0
    dtype = np.dtype(np.complex128)

    def __init__(self, real: Any, imag: Any) -> None:
        self.real, self.imag = real, imag
        self.shape, self.ndim, self.size = np.shape(real), np.ndim(real), np.size(real)

    @classmethod
    def of(cls, x: Any) -> Pair:
        """Any number or array as a pair."""
        return x if type(x) is cls else cls(np.real(x), np.imag(x))

    def __traced__(self) -> Traced:
        refuse("a complex array has no formula here; take its `abs`, `real` or `imag` first")

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return self.__traced__()

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options or ufunc not in _UFUNCS:
            refuse(f"`{ufunc.__name__}` of a complex array has no formula")
        return _UFUNCS[ufunc](*map(Pair.of, inputs))

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        name = function.__name__
        if name in TRANSFORMS:
            return TRANSFORM(function, *args, **kwargs)
        if name in ("real", "imag"):
            return getattr(self, name)
        if name == "angle" and len(args) == 1 and not kwargs:
            return np.arctan2(self.imag, self.real)
        linear = len(args) <= 3 and kwargs.keys() <= {"axis", "axes", "shift", "keepdims"}
        if name not in ("sum", "mean", "fftshift", "ifftshift", "roll", "flip") or not linear:
            refuse(f"`{name}` of a complex array has no formula")
        return Pair(*(function(part, *args[1:], **kwargs) for part in (self.real, self.imag)))

    def __getitem__(self, key: Any) -> Pair:
        return Pair(self.real[key].copy(), self.imag[key].copy())

    def __len__(self) -> int:
        return len(self.real)

    def __abs__(self) -> Any:
        return np.sqrt(self.real**2 + self.imag**2)

    def __add__(self, other: Any) -> Pair:
        other = Pair.of(other)
        return Pair(self.real + other.real, self.imag + other.imag)

    def __sub__(self, other: Any) -> Pair:
        return self + Pair.of(other) * -1.0

    def __mul__(self, other: Any) -> Pair:
        z = Pair.of(other)
        return Pair(
            self.real * z.real - self.imag * z.imag, self.real * z.imag + self.imag * z.real
        )

    def __truediv__(self, other: Any) -> Pair:
        z = Pair.of(other)
        return Pair.of(self * z.conjugate() * (1 / (z.real**2 + z.imag**2)))

    def conjugate(self) -> Pair:
        """The complex conjugate."""
        return Pair(self.real * 1.0, -self.imag)

    conj, __radd__, __rmul__ = conjugate, __add__, __mul__

    def __eq__(self, other: object) -> bool:
        refuse("comparing complex arrays has no formula")

    def __bool__(self) -> bool:
        return self == 0


_UFUNCS: dict[Any, Callable[..., Any]] = {
    np.absolute: abs, np.conjugate: Pair.conjugate, np.add: Pair.__add__,
    np.subtract: Pair.__sub__, np.multiply: Pair.__mul__, np.true_divide: Pair.__truediv__,
}  # fmt: skip
TRANSFORMS = ("fft", "ifft", "rfft", "irfft")


def transform(
    real: Callable[..., Any], a: Any, n: Any = None, axis: int = -1, norm: Any = None
) -> Any:
    """A transform is linear over the reals, so its matrix is its value on the unit vectors."""
    parts = [(a.real, 1), (a.imag, 1j)] if type(a) is Pair else [(traced(a), 1)]
    length = parts[0][0].shape[axis]
    if holds_traced([n, axis]) or max(length, n or 0) > budgets.MAX_TRANSFORM_LENGTH:
        refuse(f"`{real.__name__}` of this many numbers is too long to write")
    with recording(None):
        actual = real(sum(value(part) * unit for part, unit in parts), n, axis, norm)
        matrix = np.concatenate([real(np.eye(length) * unit, n, -1, norm) for _, unit in parts])
    stacked = np.concatenate([moved(np.moveaxis, part, axis, -1) for part, _ in parts], -1)
    results = []
    for side in (np.real, np.imag):
        weights = np.where(abs(side(matrix)) < 1e-15, 0.0, side(matrix))  # sin(pi) and its like
        results.append(np.moveaxis(stacked @ weights, -1, axis))
        confirm(real.__name__, results[-1], side(actual))
    return Pair(*results) if np.iscomplexobj(actual) else results[0]


TRANSFORM = Definition("a Fourier transform", transform)
