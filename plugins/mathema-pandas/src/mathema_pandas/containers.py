"""Vectors as series, and matrices and named columns as frames."""

from __future__ import annotations

from typing import Any, get_origin

import pandas as pd
from mathema.claims import Region
from mathema.ir import Declined, Value, Vector
from mathema_numpy.api import (
    Arrays,
    dtype_for,
)

from .labels import Labels
from .models import frame

__all__ = ["TABLES", "VECTOR", "Labels", "container"]
VECTOR = pd.Series
TABLES = {pd.DataFrame: frame}


class _Series(Arrays):
    kind, spelling = pd.Series, "pd.Series"

    def build(self, value: Any) -> Any:
        return self.kind(value, dtype=self.dtype_of(value))


class _Frames(_Series):
    kind, spelling = pd.DataFrame, "pd.DataFrame"

    def symbolic(self, vector: Vector) -> Value:
        raise Declined("a proof needs a frame's columns by name, as in `for df.price in [0, 1]^n`")


def container(region: Region) -> Arrays | None:
    """For `pd.Series` and `pd.DataFrame`."""
    kind = get_origin(region.annotation) or region.annotation
    if kind is pd.DataFrame:
        return _Frames(dtype_for(region))
    return _Series(dtype_for(region)) if kind is pd.Series else None
