"""Comparisons with an infinity that the code wrote, as calls on finite numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from mathema.ir import Value
from mathema.libraries import Host

from . import rounding
from .arrays import Array, table_of
from .tables import FLOAT

# The infinity beside which each gives its other operand.
_NEUTRAL = {np.maximum: -math.inf, np.minimum: math.inf}
_COMPARISONS = (np.equal, np.less, np.less_equal, np.greater, np.greater_equal)


def stand_ins(host: Host, function: Any, args: Sequence[Value]) -> tuple[Any, list[Value]] | None:
    """A ufunc and finite operands that give the same, also where the other operand is a nan."""
    infinite = [type(each) is float and math.isinf(each) for each in args]
    if type(function) is not np.ufunc or sorted(infinite) != [False, True]:
        return None
    infinity, other = args if infinite[0] else args[::-1]
    if function not in (*_COMPARISONS, *_NEUTRAL):
        return None
    if isinstance(other, Array) and other.flavour.nulls:
        return None
    table = table_of(host, other)
    if table.dtype != FLOAT or _NEUTRAL.get(function, infinity) != infinity:
        return None
    rounding.looked_into(host, table.cell.value, "an infinity")
    if function in _NEUTRAL:
        return np.multiply, [other, 1.0]
    holds = function(infinity, 0.0) if infinite[0] else function(0.0, infinity)
    return np.less_equal if holds else np.less, [other, other]
