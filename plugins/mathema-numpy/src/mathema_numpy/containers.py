"""Vectors as ndarrays, and what the containers of other libraries share with them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, ClassVar, get_args, get_origin

import numpy as np
from mathema.claims import Region
from mathema.ir import Declined, Range, Value, Vector
from mathema.libraries import list_literal, literal

from . import models
from .arrays import argument
from .dtypes import modelled
from .tables import BOOL, FLOAT, INT

__all__ = ["TABLES", "VECTOR", "Arrays", "container", "dtype_for", "models", "narrowed", "text"]
VECTOR = np.ndarray
TABLES: dict[type, Any] = {}
_OF_KIND = {"real": FLOAT, "int": INT, "complex": np.dtype(complex)}
_HOLD_DOUBLES = (np.float64, np.floating, np.inexact, np.number)


def _mentioned(annotation: Any) -> Iterator[Any]:
    for each in get_args(annotation):
        yield each
        yield from _mentioned(each)


def _concrete(mentioned: list[Any]) -> list[Any]:
    return [each for each in mentioned if isinstance(each, type) and issubclass(each, np.generic)]


def _named_dtype(region: Region) -> np.dtype[Any] | None:
    """None if the annotation names no dtype, or allows float64 among others."""
    mentioned = list(_mentioned(region.annotation))
    if any((get_origin(each) or each) in _HOLD_DOUBLES for each in mentioned):
        return FLOAT if np.float64 in mentioned and len(_concrete(mentioned)) == 1 else None
    for each in mentioned:
        if each in np.sctypeDict.values():
            named: np.dtype[Any] = np.dtype(each)
            return named
        if (get_origin(each) or each) in (np.integer, np.signedinteger):
            return INT
    return None


def narrowed(region: Region) -> Region:
    """The values of a region that an array of the annotated dtype holds."""
    dtype, span = _named_dtype(region), region.range
    if dtype is None or dtype.kind not in "biu" or region.kind not in ("real", "int"):
        return region
    if dtype.kind == "b":
        members = tuple(each for each in (False, True) if each in span)
        return replace(region, kind="set", members=members, range=Range())
    low = math.ceil(max(span.low, np.iinfo(dtype).min))
    high = math.floor(min(span.high, np.iinfo(dtype).max))
    low += low not in span
    high -= high not in span
    return replace(region, kind="int", range=Range(low, high))


def dtype_for(region: Region) -> np.dtype[Any] | None:
    """The dtype that the annotation names, if it holds the domain; otherwise the domain's own."""
    if region.scalar:  # dates, or exact numbers
        return None
    own: Any = _OF_KIND.get(region.kind)
    if own is None:
        kinds = {isinstance(each, float) or type(each) for each in region.members}
        own = BOOL if kinds == {bool} else INT if kinds == {int} else FLOAT
        if not kinds <= {True, int, bool}:
            return None
    dtype = _named_dtype(region) or own
    if dtype.kind in "iu" and own == INT:
        low, high = region.range.low, region.range.high
        low, high = (min(region.members), max(region.members)) if region.members else (low, high)
        # Integers that no dtype holds go in an array of objects, as numpy itself would put them.
        options: list[Any] = [dtype, INT]
        fitting = (d for d in options if np.iinfo(d).min <= low and high <= np.iinfo(d).max)
        return next(fitting, None)
    return dtype if dtype.kind in "fc" and own.kind != "c" else own


def text(value: Any) -> str:
    """Nested lists as Python."""
    if isinstance(value, list | tuple):
        return list_literal(value, text)
    if isinstance(value, float):
        return (
            float.__repr__(value).replace("e+", "e")
            if math.isfinite(value)
            else f'float("{value}")'
        )
    return literal(value) if isinstance(value, date | timedelta) else repr(value)


@dataclass(frozen=True)
class Arrays:
    """Makes ndarrays of one dtype, or of whichever numpy picks."""

    dtype: np.dtype[Any] | None
    kind: ClassVar[type] = np.ndarray
    spelling: ClassVar[str] = "np.array"

    @property
    def assumes(self) -> str:
        """What a verdict takes for granted about such an input."""
        return "" if self.dtype is None else f"holds {self.dtype}"

    @property
    def bits(self) -> int:
        """The precision of its floats."""
        floats: np.dtype[Any] = FLOAT
        if self.dtype is not None and self.dtype.kind == "f":
            floats = self.dtype
        return int(np.finfo(floats).nmant) + 1

    def neighbours(self, x: float) -> list[float]:
        """The nearest float that it can hold, and then those on either side of that."""
        assert self.dtype is not None
        with np.errstate(all="ignore"):
            nearest = self.dtype.type(x)
            beside = [np.nextafter(nearest, self.dtype.type(end)) for end in (-np.inf, np.inf)]
        return [float(each) for each in (nearest, *beside)]

    def dtype_of(self, value: Any) -> np.dtype[Any] | None:
        """The dtype for some data. A claim may compute numbers that the domain's does not hold."""
        if self.dtype is None or self.dtype.kind == "c":
            return self.dtype
        found = np.asarray(value).dtype
        if self.dtype.kind == "f":
            return self.dtype if found.kind != "c" else None
        fits = found.kind in "biu" and np.array_equal(np.asarray(value).astype(self.dtype), value)
        return self.dtype if fits or not np.size(value) else None

    def build(self, value: Any) -> Any:
        """The real container."""
        return np.array(value, self.dtype_of(value))

    def dtype_text(self, dtype: np.dtype[Any]) -> str:
        """A dtype as this library spells it."""
        return f'"{dtype}"'

    def show(self, value: Any) -> str:
        """The same as text, with the dtype if the elements do not say it."""
        dtype = self.dtype_of(value)
        said = dtype is None or np.asarray(value).dtype == dtype and np.size(value)
        suffix = "" if said or dtype is None else f", dtype={self.dtype_text(dtype)}"
        return f"{self.spelling}({text(value)}{suffix})"

    def symbolic(self, vector: Vector) -> Value:
        """The same for the lifter."""
        if self.dtype is None:
            raise Declined("the dtype of this array depends on its elements; bound its domain")
        return argument(vector, modelled(self.dtype), self.kind)


def container(region: Region) -> Arrays | None:
    """For `np.ndarray`, `NDArray[...]` and the parts of `ArrayLike`."""
    kind = get_origin(region.annotation) or region.annotation
    is_other = isinstance(kind, type) and issubclass(kind, np.ndarray) and kind is not np.ndarray
    return None if is_other else Arrays(dtype_for(region))
