"""Floats as a line of whole numbers, and which of them are easy to read."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from mathema.plain_data import Returned

_DOUBLE, _LONG = struct.Struct("d"), struct.Struct("q")


def ordinal(x: float) -> int:
    """How many floats `x` is from zero, with its sign."""
    count: int = _LONG.unpack(_DOUBLE.pack(abs(x)))[0]
    return -count if x < 0 else count


def from_ordinal(count: int) -> float:
    """The inverse of `ordinal`."""
    x: float = _DOUBLE.unpack(_LONG.pack(abs(count)))[0]
    return -x if count < 0 else x


def is_number(value: Any) -> bool:
    """Whether a value is a finite int or float. A bool is not."""
    return type(value) is int or (isinstance(value, float) and math.isfinite(value))


def rounded(x: float, digits: int) -> float:
    """`x` to so many significant digits."""
    return float(f"{x:.{digits - 1}e}")


def _decimal(x: float) -> tuple[int, int]:
    """The significant digits of the shortest decimal, and the power of ten of the last."""
    _, digits, exponent = Decimal(repr(abs(x))).as_tuple()
    text = "".join(map(str, digits))
    stripped = text.rstrip("0") or "0"
    return int(stripped), int(exponent) + len(text) - len(stripped)


def complexity(x: float) -> tuple[Any, ...]:
    """A total order with the easiest to read first: few digits, then a scale near 1."""
    if x == 0:
        return (0, math.copysign(1, x) < 0)
    digits, last = _decimal(x)
    count = len(str(digits))
    scale = abs(last + count - 1)
    return (3 * count + min(scale, 4), scale, last < 0, abs(x), x < 0)


def halvings(distance: int) -> Iterator[int]:
    """A distance, half of it, and so on down to one step."""
    while distance:
        yield distance
        distance = distance // 2 if distance > 0 else -(-distance // 2)


def plainer(x: float) -> Iterator[float]:
    """Floats that may be easier to read than `x`, and that keep more and more of it."""
    yield from (0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5, 10.0, -10.0, -x)
    digits, last = _decimal(x)
    text = str(digits)
    scale = last + len(text) - 1
    forms = [(lead, scale - step) for step in halvings(scale) for lead in (1, int(text[0]))]
    forms += [(digits, last - step) for step in halvings(scale)]
    forms += [(digits - step, last) for step in halvings(digits // 2)]
    forms += [(lead, scale) for lead in range(1, 10)]
    for kept in range(1, len(text)):
        forms += [(int(text[:kept]) + up, scale - kept + 1) for up in (0, 1)]
    forms.append((1, scale + 1))
    if len(text) > 5:  # a failure that rounding causes by luck needs many tries to recur
        forms += [(lead, scale - 1) for lead in range(11, 100)]
    for mantissa, exponent in forms:
        yield math.copysign(float(f"{mantissa}e{exponent}"), x)


def with_floats(value: Any, change: Callable[[float], float]) -> Any:
    """Plain data with each float in it changed."""
    if type(value) is dict:
        return {name: with_floats(each, change) for name, each in value.items()}
    if type(value) in (list, tuple, Returned):
        return [with_floats(each, change) for each in value]
    return change(value) if type(value) is float else value
