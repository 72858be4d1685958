"""Vectors as series, and matrices and named columns as frames."""

from __future__ import annotations

from typing import Any

import polars as pl
from mathema.claims import Region
from mathema.ir import Declined, Value, Vector
from mathema_numpy.api import (
    Arrays,
    dtype_for,
    text,
)

from .models import frame, lazy_frame

VECTOR = pl.Series
TABLES = {pl.DataFrame: frame, pl.LazyFrame: lazy_frame}


class _Series(Arrays):
    kind, spelling = pl.Series, "pl.Series"

    def _own_dtype(self, value: Any) -> Any:
        """None stays a null, so it has no say in the dtype."""
        dtype = self.dtype_of([each for each in value if each is not None])
        return dtype and {"f": pl.Float64, "i": pl.Int64, "b": pl.Boolean}.get(dtype.kind)

    def build(self, value: Any) -> Any:
        return pl.Series(value, dtype=self._own_dtype(value), strict=False)

    def show(self, value: Any) -> str:
        dtype = self.build(value).dtype
        said = pl.Series(value[:1]).dtype == dtype
        return f"pl.Series({text(value)}{'' if said else f', dtype=pl.{dtype}'})"


class _Frames(Arrays):
    kind = pl.DataFrame

    def build(self, value: Any) -> Any:
        return pl.DataFrame(value, orient="row")

    def show(self, value: Any) -> str:
        return f'pl.DataFrame({text(value)}, orient="row")'

    def symbolic(self, vector: Vector) -> Value:
        raise Declined("a proof needs a frame's columns by name, as in `for df.price in [0, 1]^n`")


def container(region: Region) -> Arrays | None:
    """For `pl.Series` and `pl.DataFrame`."""
    made = {pl.Series: _Series, pl.DataFrame: _Frames}.get(region.annotation)
    return made(dtype_for(region)) if made else None
