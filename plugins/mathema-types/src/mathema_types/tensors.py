"""What jax arrays and torch tensors share. Both hold float32 unless told otherwise."""

from __future__ import annotations

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mathema.ir import Declined, Value, Vector
from mathema.plain_data import literal

_SINGLE, _BITS = struct.Struct("f"), struct.Struct("I")
_LARGEST = 3.4028234663852886e38


@dataclass(frozen=True)
class Tensors:
    """A library's arrays, in the dtype that it picks for the data."""

    kind: type
    build: Callable[[Any], Any]
    spelling: str
    bits: int
    assumes: str = "has the library's default dtype"

    def neighbours(self, x: float) -> list[float]:
        """The nearest float32, and then those on either side of that."""
        sign = -1.0 if x < 0 else 1.0
        (size,) = _BITS.unpack(_SINGLE.pack(min(abs(x), _LARGEST)))
        beside = (size, max(size - 1, 0), size + 1)
        return [sign * _SINGLE.unpack(_BITS.pack(each))[0] for each in beside]

    def show(self, value: Any) -> str:
        return f"{self.spelling}({literal(value)})"

    def symbolic(self, vector: Vector) -> Value:
        raise Declined(f"the result of `{self.spelling}` has no model, so it is only run")
