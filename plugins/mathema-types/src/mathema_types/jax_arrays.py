"""Vectors as jax arrays."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from mathema.claims import Region
from mathema.plain_data import precision_of

from .tensors import Tensors

_ARRAY = import_module("jax.numpy").array
VECTOR = import_module("jax").Array
TABLES: dict[type, Any] = {}


def container(region: Region) -> Tensors | None:
    """For `jax.Array`."""
    if region.annotation is not VECTOR:
        return None
    return Tensors(VECTOR, _ARRAY, "jnp.array", precision_of(_ARRAY([0.0])))
