"""Parameters that take one of numpy's scalars."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from mathema.claims import Region
from mathema.ir import Declined, Node, Value, number
from numpy.typing import NDArray

from .containers import Arrays, narrowed
from .singles import Single


@dataclass(frozen=True)
class NumpyScalar:
    """A float or an int of a fixed width."""

    kind: Any

    @property
    def bits(self) -> int:
        """The precision of a float."""
        return Arrays(np.dtype(self.kind)).bits

    def neighbours(self, x: float) -> list[float]:
        """The nearest float that it can hold, and then those on either side of that."""
        return Arrays(np.dtype(self.kind)).neighbours(x)

    def fit(self, region: Region) -> Region | None:
        if region.kind == "set":
            are_numbers = all(m is None or isinstance(m, int | float) for m in region.members)
            held = (m and self.build(m).item() for m in region.members if self._holds(m))
            return replace(region, members=tuple(held)) if are_numbers else None
        if region.kind not in ("real", "int") or not isinstance(region.scalar, NumpyScalar | None):
            return None
        if np.dtype(self.kind).kind == "f":
            largest = float(np.finfo(self.kind).max)
            # With no domain, it keeps as far from overflow as a double's 1e100 does.
            limit = largest if region.limit > 1e300 else min(region.limit, largest ** (1 / 3))
            return replace(region, scalar=self, limit=limit)
        array: Any = NDArray
        whole = narrowed(replace(region, annotation=array[self.kind]))
        return replace(whole, annotation=region.annotation, scalar=self)

    def _holds(self, value: Any) -> bool:
        try:
            return value is None or bool(np.isfinite(self.build(value)))
        except (ValueError, TypeError):
            return False

    def build(self, value: Any) -> Any:
        if np.dtype(self.kind).kind == "f":
            with np.errstate(over="ignore"):
                made = self.kind(float(value))
            is_held = np.isfinite(made) or not np.isfinite(float(value))
        else:
            span = np.iinfo(self.kind)
            is_held = value % 1 == 0 and span.min <= value <= span.max
            made = self.kind(int(value)) if is_held else None
        if not is_held:
            raise ValueError(f"no np.{self.kind.__name__} equals {value}")
        return made

    def show(self, value: Any) -> str:
        return f"np.{self.kind.__name__}({self.build(value)!s})"

    def symbolic(self, value: Value) -> Value:
        if self.kind is np.float32 and type(value) in (Node, int, float):
            return Single.of(number(value))
        raise Declined(f"a parameter of `np.{self.kind.__name__}` has no model, so it is only run")


def scalar(cls: type) -> NumpyScalar | None:
    """For numpy's concrete floats and ints, up to 64 bits."""
    if cls not in np.sctypeDict.values() or cls is np.timedelta64:
        return None
    dtype: np.dtype[Any] = np.dtype(cls)
    return NumpyScalar(cls) if dtype.kind in "fiu" and dtype.itemsize <= 8 else None
