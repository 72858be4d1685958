"""Vectors as torch tensors."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from mathema.claims import Region
from mathema.plain_data import precision_of

from .tensors import Tensors

_TORCH = import_module("torch")
VECTOR = _TORCH.Tensor
TABLES: dict[type, Any] = {}


def container(region: Region) -> Tensors | None:
    """For `torch.Tensor`."""
    if region.annotation is not VECTOR:
        return None
    return Tensors(VECTOR, _TORCH.tensor, "torch.tensor", precision_of(_TORCH.tensor([0.0])))
