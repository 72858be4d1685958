"""Real results as plain data, and plain data as text."""

from __future__ import annotations

import cmath
import dataclasses
import datetime
import enum
import inspect
import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

_SCALARS = frozenset([float, int, bool, str, type(None), complex])
_LONG_RUN = 20
_LISTED = frozenset([range, deque, type({}.values())])  # ordered, so they read as lists
MAX_LISTED = 1_000_000
_PRECISIONS = {"float32": 24, "complex64": 24, "float16": 11, "bfloat16": 8}


class Returned(list[Any]):
    """An array's elements, with the array itself in case it is passed on."""

    original: Any


class CodedPoint(dict[str, Any]):
    """A point in which numbers stand for other values. It is shown and stored as those."""

    stored: Callable[[], dict[str, Any]]


def deeply(change: Callable[[Any], Any], value: Any) -> Any:
    """A value changed, or each element of nested lists."""
    return [deeply(change, each) for each in value] if type(value) is list else change(value)


def decimal_text(number: Fraction, places: int = 0) -> str | None:
    """A number written out with at least so many decimal places; None if that never ends."""
    bits = number.denominator.bit_length()
    if 10**bits % number.denominator:
        return None
    places = next(k for k in range(places, places + bits + 1) if not 10**k % number.denominator)
    return format(Decimal(f"{number * 10**places}e-{places}"), "f")


def plain(value: Any) -> Any:
    """Library scalars as Python numbers, and arrays, series and frames as lists and dicts."""
    kind = type(value)
    if kind in _SCALARS or isinstance(value, enum.Enum | type):
        return value
    if kind in (list, tuple):
        return kind(map(plain, value))
    if isinstance(value, Decimal):
        return Fraction(value) if value.is_finite() else math.nan
    for method in ("tolist", "to_list"):
        if hasattr(kind, method):
            data = getattr(value, method)()
            if isinstance(data, list):
                data = Returned(data)
                data.original = value
            return data
    if kind in _LISTED and len(value) <= MAX_LISTED:
        data = Returned(map(plain, value))
        data.original = value
        return data
    return value


def precision_of(value: Any) -> int:
    """The bits of precision of a library's number or array; those of a double for the rest."""
    name = str(getattr(value, "dtype", "")).lower().rpartition(".")[2]
    return _PRECISIONS.get(name, 53)


def leaves(value: Any) -> Iterator[Any]:
    """The scalars inside a value."""
    if isinstance(value, (dict, list, tuple, set, frozenset)):
        for each in list(value.values()) if isinstance(value, dict) else value:
            if type(each) in _SCALARS:
                yield each
            else:
                yield from leaves(each)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = (getattr(value, each.name, None) for each in dataclasses.fields(value))
        yield from (each for each in fields if type(each) in _SCALARS)
    else:
        yield value


def is_finite(value: Any, allow_complex: bool = True) -> bool:
    """Whether a value holds no nan, no infinity and, if so asked, no complex number."""
    if type(value) is float:
        return math.isfinite(value)
    if type(value) is int:
        return True
    if isinstance(value, list) and {*map(type, value)} == {float}:
        return all(map(math.isfinite, value))
    return all(
        cmath.isfinite(each) and (allow_complex or not isinstance(each, complex))
        for each in leaves(value)
        if isinstance(each, float | complex)
    )


def portable(value: Any) -> Any:
    """A point's data in built-in types alone, so that any process can read it."""
    if type(value) in _SCALARS:
        return value
    if isinstance(value, CodedPoint):
        value = value.stored()
    if isinstance(value, Mapping):
        return {name: portable(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [portable(each) for each in value]
    return float(value) if isinstance(value, float) else literal(value)


def literal(value: Any, limit: int = 0) -> str:
    """A value as text that can be pasted into Python; with `limit`, cut to about that length."""
    if isinstance(value, enum.Enum):
        text = f"{type(value).__name__}.{value.name}"
    elif isinstance(value, float):
        text = float.__repr__(value).replace("e+", "e")
    elif type(value) is int and value.bit_length() > 4000:
        text = hex(value)
    elif type(value) is Fraction and max(map(abs, value.as_integer_ratio())) < 10**30:
        text = decimal_text(value) or repr(value)
    elif isinstance(value, datetime.date | datetime.timedelta):
        text = repr(value).replace("datetime.", "").replace("zoneinfo.", "")
    elif inspect.isfunction(value):
        text = value.__name__
    elif type(value) is tuple:
        text = f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    elif type(value) in (list, Returned):
        text = list_literal(value, literal)
    elif type(value).__name__ == "LazyFrame":
        text = f"{literal(value.collect())}.lazy()"
    elif type(value).__name__ == "DataFrame":  # its own text is a picture
        alias = {"pandas": "pd.", "polars": "pl."}.get(type(value).__module__.partition(".")[0], "")
        columns = (f"{name!r}: {literal(plain(value[name]))}" for name in value.columns)
        text = f"{alias}DataFrame({{{', '.join(columns)}}})"
    else:
        text = repr(value)
    return text if not limit or len(text) <= limit else f"{text[:limit]}..."


def list_literal(values: Sequence[Any], show: Callable[[Any], str]) -> str:
    """A list as Python. A long run of one number is written as a product."""
    distinct = {id(each): each for each in values}  # a long vector repeats a few objects
    shown = {key: show(each) for key, each in distinct.items()}
    texts = [shown[id(each)] for each in values]
    if len(values) < _LONG_RUN or not {*map(type, values)} <= {int, float}:
        return f"[{', '.join(texts)}]"
    runs = [(text, len(list(same))) for text, same in groupby(texts)]
    parts = []
    for is_long, group in groupby(runs, lambda run: run[1] >= _LONG_RUN):
        if is_long:
            parts += [f"[{text}] * {count}" for text, count in group]
        else:
            parts.append(f"[{', '.join(text for text, count in group for _ in range(count))}]")
    return " + ".join(parts)


def assignments(point: Mapping[str, Any]) -> str:
    """A point as `x=1, y=2`."""
    shown = point.stored() if isinstance(point, CodedPoint) else point
    return ", ".join(f"{name}={literal(value)}" for name, value in shown.items())
