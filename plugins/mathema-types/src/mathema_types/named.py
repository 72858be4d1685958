"""What a function's code and its helpers name, as hints for the values to try."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta, tzinfo
from decimal import Decimal
from fractions import Fraction
from types import CodeType
from typing import Any
from zoneinfo import ZoneInfo

from mathema.origins import is_project_file
from mathema.plain_data import leaves
from mathema.semantics.parameters import namespace, owner
from mathema.signatures import nested_code

HELPER_DEPTH = 2
_ZONE = re.compile(r"[A-Z][A-Za-z]+(/[A-Z][A-Za-z_-]+){1,2}")
_DECIMAL = re.compile(r"-?\d{1,15}(\.\d{1,15})?")


def named_by(function: Any, depth: int = HELPER_DEPTH) -> Iterator[Any]:
    """The names and strings in the code, and the values of its defaults and of its globals."""
    inner = inspect.unwrap(function)
    code = getattr(inner, "__code__", None)
    if code is None:
        return
    names = {**vars(owner(inner) or object), **namespace(inner)}
    yield from leaves([inner.__defaults__ or (), inner.__kwdefaults__ or {}])
    for word in _words(code):
        yield word
        found = names.get(word)
        if inspect.isfunction(found):
            is_helper = found.__module__ == inner.__module__
            if depth and (is_helper or is_project_file(found.__code__.co_filename)):
                yield from named_by(found, depth - 1)
        elif type(found) in (list, tuple, dict):
            yield from (each for each, _ in zip(leaves(found), range(100), strict=False))
        elif found is not None:
            yield found


def _words(code: CodeType) -> Iterator[str]:
    for each in nested_code(code):
        yield from each.co_names
        yield from (constant for constant in each.co_consts if isinstance(constant, str))


def landmarks_in(named: list[Any]) -> Iterator[Any]:
    """The exact numbers, the times and the zones among those."""
    for each in named:
        if type(each) is str and _DECIMAL.fullmatch(each):
            yield Decimal(each)
        elif type(each) is str and _ZONE.fullmatch(each):
            with suppress(LookupError, ValueError, OSError):
                yield ZoneInfo(each)
        elif isinstance(each, Decimal):
            yield from [each] if each.is_finite() else []
        elif isinstance(each, Fraction | date | timedelta | tzinfo):
            yield each
