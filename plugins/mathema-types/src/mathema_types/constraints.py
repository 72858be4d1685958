"""Fit the domain that a claim gives a variable to the annotation of the parameter that takes it.

A value reaches a function only if it is of the annotated type and meets its constraints.
"""

from __future__ import annotations

import enum
import math
import typing
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from mathema.claims import Region
from mathema.ir import Range
from mathema.semantics.annotations import Option, is_array, library_of, options
from mathema.semantics.parameters import scalar_type

from .exact import Exact
from .sets import whole_numbers
from .steps import common_step, exactly
from .times import Time, time_of

_BOUNDS = ("ge", "gt", "le", "lt")
_LENGTHS = {"min_length": "ge", "max_length": "le"}
_DIGITS = ("decimal_places", "max_digits")
_UNREAD = ("func", "pattern", "is_valid")  # constraints that are code, or that no range can state
_PLAIN = (bool, int, float, complex, str, list, tuple)
_VALUES = {"real": float, "int": int, "complex": complex, "language": str}

Limit = tuple[str, str, Any]  # of "value", "length" or "multiple": a comparison and a number


@dataclass(frozen=True)
class Fit:
    """A region that an annotation accepts, and the constraints that it does not yet meet."""

    region: Region
    limits: tuple[Limit, ...] = ()


def fits(region: Region, hint: Any) -> Iterator[Fit]:
    """The ways in which an annotation can take a region's values, the most natural first."""
    allowed = options(hint) or [Option(None)]
    found = [(each, _fit(region, each, len(region.shape))) for each in allowed]
    exact = [replace(fit, region=_in(fit.region, each)) for each, fit in found if fit]
    yield from sorted(exact, key=lambda fit: _distance(fit, region))
    if not exact and not isinstance(region.scalar, Time):
        # Among Python's own types the author decides, as in passing a vector for a `float`.
        plain = (each for each in allowed if _is_plain(each, False) and not _limits(each))
        yield from (Fit(_in(region, each)) for each in plain)


def _distance(fit: Fit, region: Region) -> tuple[bool, bool]:
    return fit.region.kind != region.kind, fit.region.scalar != region.scalar


def _in(region: Region, option: Option) -> Region:
    return replace(region, annotation=option.annotation)


def takes_plain_values(hint: Any) -> bool:
    """Whether a number, a text or a list that a claim computes can be of this annotation."""
    return any(_is_plain(each, True) for each in options(hint) or [Option(None)])


def limits_of(hint: Any) -> list[Limit]:
    """The constraints of an annotation that allows one type."""
    allowed = options(hint)
    return (_limits(allowed[0]) or []) if len(allowed) == 1 else []


def is_constrained(option: Option) -> bool:
    """Whether an annotation demands more than a type."""
    return _limits(option) != []


def is_read_in_part(option: Option) -> bool:
    """Whether it limits a Decimal's digits but not its places, so only whole ones are drawn."""
    marks = list(_single_marks(option.marks))
    stated = {n for n in _DIGITS for mark in marks if getattr(mark, n, None) is not None}
    return stated == {"max_digits"}


def _is_plain(option: Option, is_converted: bool, depth: int = 0) -> bool:
    if _limits(option) is None:
        return False
    if option.kind is typing.Literal or is_array(option.kind):
        return True
    if scalar_type(option.kind):
        return is_converted
    if not any(accepts(option.kind, each) for each in _PLAIN):
        return False
    inner = option.arguments if depth < 4 else ()
    return all(any(_is_plain(o, is_converted, depth + 1) for o in options(each)) for each in inner)


def accepts(kind: Any, given: type) -> bool:
    """Whether a value of the class `given` is a `kind`, as a type checker sees it."""
    promoted = {int: (float, complex), bool: (float, complex), float: (complex,)}
    if kind is None or kind in promoted.get(given, ()):
        return True
    if not isinstance(kind, type):
        return False
    if getattr(kind, "_is_protocol", False):
        written = (cls for cls in kind.__mro__ if cls not in (typing.Generic, object))
        methods = {n for cls in written for n, v in vars(cls).items() if _is_member(n, v)}
        fields = getattr(kind, "__protocol_attrs__", ())
        return all(hasattr(given, name) for name in (*methods, *fields))
    return not typing.is_typeddict(kind) and issubclass(given, kind)


def _is_member(name: str, value: Any) -> bool:
    return (callable(value) or isinstance(value, property)) and not name.startswith("_abc")


def _fit(region: Region, option: Option, axes: int) -> Fit | None:
    limits = _limits(option)
    if limits is None:
        return None
    inner = _fit_elements(region, option, axes) if axes else _fit_scalar(region, option)
    if inner is None:
        return None
    is_outermost = axes == len(region.shape)
    region, left = inner.region, list(inner.limits)
    for limit in limits:
        measure, comparison, number = limit
        if measure == "value" and region.kind in ("real", "int", "set"):
            region = _bounded(region, comparison, number)
        elif measure == "multiple" and isinstance(region.scalar, Exact) and region.kind != "set":
            region = replace(region, step=common_step(region.step, exactly(number)))
        elif measure == "multiple" and region.kind != "int":
            return None  # a float is hardly ever an exact multiple
        elif measure == "multiple" or is_outermost:
            left.append(limit)
        else:
            return None
    return Fit(region, tuple(left))


def _fit_elements(region: Region, option: Option, axes: int) -> Fit | None:
    kind = option.kind
    if is_array(kind) or (library_of(kind) == "numpy" and not accepts(kind, list)):
        return Fit(region) if is_array(kind) else None
    if not (accepts(kind, list) or kind is tuple):
        return None
    fit = Fit(region)
    for element in option.arguments:
        each = (_fit(fit.region, o, axes - 1) for o in options(element) or [Option(None)])
        best = min(filter(None, each), key=lambda f: _distance(f, region), default=None)
        if best is None:
            return None
        fit = Fit(best.region, (*fit.limits, *best.limits))
    return fit


def _fit_scalar(region: Region, option: Option) -> Fit | None:
    kind = option.kind
    if scalar := scalar_type(kind):
        fitted = scalar.fit(region)
        return Fit(fitted) if fitted else None
    if isinstance(region.scalar, Time):
        return Fit(region) if accepts(kind, region.scalar.kind) else None
    if region.kind == "set":
        return _fit_members(region, kind)
    if region.kind == "language" and isinstance(region.language, type | dict):
        return Fit(region)  # the claim names the class of the records itself
    if kind is typing.Literal and region.kind in ("real", "int"):
        listed = (m for m in option.arguments if type(m) in (int, float) and m in region.range)
        members = tuple(m for m in listed if m not in region.excluded)
        return Fit(replace(region, kind="set", members=members, range=Range(), excluded=()))
    if accepts(kind, _VALUES[region.kind]):
        return Fit(region)
    if region.kind == "real" and (kind is bool or accepts(kind, int)):
        return Fit(whole_numbers(region))
    return None


def _fit_members(region: Region, kind: Any) -> Fit | None:
    if isinstance(kind, enum.EnumMeta):
        return Fit(replace(region, members=tuple(_as_member(kind, m) for m in region.members)))
    given = {type(each) for each in region.members if each is not None}
    classes = {float if issubclass(each, float | Fraction) else each for each in given}
    return Fit(region) if all(accepts(kind, each) for each in classes) else None


def _as_member(kind: Any, value: Any) -> Any:
    """An enum's member written as its name or its value."""
    named = kind.__members__.get(value) if isinstance(value, str) else None
    return next((each for each in kind if each is named or each.value == value), value)


def _limits(option: Option) -> list[Limit] | None:
    """What marks such as those of `annotated_types` demand; None if one cannot be read."""
    found: list[Limit] = []
    digits: dict[str, int] = {}
    for mark in _single_marks(option.marks):
        if any(getattr(mark, name, None) is not None for name in _UNREAD):
            return None
        stated = [
            *(("value", name, getattr(mark, name, None)) for name in _BOUNDS),
            *(("length", sign, getattr(mark, name, None)) for name, sign in _LENGTHS.items()),
            ("multiple", "eq", getattr(mark, "multiple_of", None)),
        ]
        found += [(what, sign, _number(n)) for what, sign, n in stated if n is not None]
        digits |= {n: size for n in _DIGITS if (size := getattr(mark, n, None)) is not None}
    if digits:  # pydantic's limits on a Decimal
        places = digits.get("decimal_places", 0)
        found.append(("multiple", "eq", Fraction(1, 10**places)))
        if "max_digits" in digits:
            most = 10 ** (digits["max_digits"] - places)
            found += [("value", "lt", most), ("value", "gt", -most)]
    are_numbers = all(type(number) in (int, float, Fraction) for _, _, number in found)
    return [limit for limit in found if abs(limit[2]) < math.inf] if are_numbers else None


def _number(bound: Any) -> Any:
    if isinstance(bound, date | timedelta) and (time := time_of(bound)):
        return time.seconds(bound)
    return Fraction(bound) if isinstance(bound, Decimal) and bound.is_finite() else bound


def _single_marks(marks: tuple[Any, ...]) -> Iterator[Any]:
    for mark in marks:
        if isinstance(getattr(mark, "metadata", None), list):  # pydantic's `Field`
            yield from _single_marks(tuple(mark.metadata))
        elif not isinstance(mark, str | type):
            yield mark


def _bounded(region: Region, comparison: str, number: float) -> Region:
    end, span = exactly(number), region.range
    is_open, is_low = comparison in ("gt", "lt"), comparison in ("ge", "gt")
    if region.kind == "set":
        half = Range(end, math.inf, is_open) if is_low else Range(-math.inf, end, False, is_open)
        numbers_listed = [m for m in region.members if isinstance(m, int | float | Fraction)]
        outside = [m for m in numbers_listed if exactly(m + 0) not in half]
        return replace(region, members=tuple(m for m in region.members if m not in outside))
    if is_low and (end, is_open) > (span.low, span.low_open):
        span = Range(end, span.high, is_open, span.high_open)
    if not is_low and (end, not is_open) < (span.high, not span.high_open):
        span = Range(span.low, end, span.low_open, is_open)
    narrowed = replace(region, range=span)
    return whole_numbers(narrowed) if region.kind == "int" else narrowed
