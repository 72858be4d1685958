"""The words that a format makes of a number, with one for each sign and count of digits.

Python writes the least and the greatest number of each kind. Where they differ are the digits.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from mathema import ir
from mathema.ir import Bound, Node, apply

from .letters import Letter, Word

WHOLE = re.compile(r"(?s)(.?[<>^=])?[-+ ]?#?[0-9]*[,_]?[bdoxX]?")
FIXED_POINT = re.compile(r"(?s)(?:.?[<>^=])?[-+ ]?#?[0-9]*[,_]?(?:\.([0-9]))?f")
WRITTEN = "format"  # marks a float that is written out
_DIGITS = {"b": "01", "o": "01234567", "x": "0123456789abcdef", "X": "0123456789ABCDEF"}
_DECIMAL = "0123456789"
_EXACT_DIGITS = 14  # a float is sure to keep so many

Options = Iterator[tuple[Node, Word]]


def of_int(number: Node, spec: str, span: Bound) -> Options:
    """`format(number, spec)`, for the ints between two ends."""
    digits = _DIGITS.get(spec[-1:], _DECIMAL)
    for sign, size in ((1, number), (-1, apply("neg", number))):
        least, most = sorted(sign * end for end in span)
        for low, high in _ranges(len(digits), max(least, sign < 0), most):
            low = max(low, sign < 0)
            ends = format(sign * int(low), spec), format(sign * high, spec)
            yield _between(size, low, high), _word(size, digits, *ends)


def places_of(spec: str) -> int:
    """How many digits a fixed-point format writes after the point."""
    found = FIXED_POINT.fullmatch(spec)
    assert found
    return int(found[1] or 6)


def of_real(number: Node, spec: str, span: Bound, in_floats: bool) -> Options:
    """The same for a fixed-point format. `in_floats` makes the words true of a float run too."""
    places = places_of(spec)
    scale, size = 10**places, number if span[0] > 0 else apply("abs", number)
    if places:
        size = apply("mul", apply("round_to", size, places) if in_floats else size, scale)
    size = apply("round", size)
    is_negative = apply("lt", number, 0)
    signs = [(1.0, apply("gt", number, 0))]
    if span[0] <= 0:
        if in_floats:  # only the angle tells the two zeros apart
            is_negative = apply("or", is_negative, apply("lt", apply("atan2", number, -1), 0))
        signs = [(1.0, apply("not", is_negative)), (-1.0, is_negative)]
    most = min(max(map(abs, span)) * scale + 1, 10**_EXACT_DIGITS - 1)
    for sign, has_sign in signs:
        for low, high in _ranges(10, 0, most):
            ends = (format(sign * (end / scale), spec) for end in (low, high))
            yield apply("and", has_sign, _between(size, low, high)), _word(size, _DECIMAL, *ends)


def _ranges(base: int, least: ir.Endpoint, most: ir.Endpoint) -> Iterator[tuple[int, int]]:
    """The first and the last number with each count of digits that lies between two ends."""
    low, high = 0, base - 1
    while max(low, least) <= most:
        if high >= least:
            yield low, high
        low, high = high + 1, (high + 1) * base - 1


def _between(size: Node, low: int, high: int) -> Node:
    return apply("and", apply("ge", size, int(low)), apply("le", size, high))


def _word(size: Node, digits: str, least: str, greatest: str) -> Word:
    varying = [at for at, (a, b) in enumerate(zip(least, greatest, strict=True)) if a != b]
    word = list(map(Letter, least))
    for power, at in enumerate(reversed(varying)):
        shifted = apply("floordiv", size, len(digits) ** power) if power else size
        word[at] = Letter(digits, apply("mod", shifted, len(digits)))
    return tuple(word)
