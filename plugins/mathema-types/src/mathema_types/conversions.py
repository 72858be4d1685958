"""Give each argument the annotated type. A claim itself computes on plain and exact numbers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Value, Vector
from mathema.libraries import Exact as ExactValue
from mathema.libraries import Scalar
from mathema.plain_data import list_literal, literal
from mathema.semantics.annotations import MAX_AXES, options
from mathema.semantics.parameters import scalar_type
from mathema.semantics.value_reader import NoValue

from .constraints import accepts
from .exact import Exact

_SINGLE = (int, float, Fraction, datetime, date, timedelta)


class Unconvertible(NoValue, ValueError):
    """The parameter's type has no such value, so the input lies outside the claim."""


def scalars_in(hint: Any, depth: int = 0) -> list[Scalar]:
    """The classes of single values that an annotation allows, in lists and tuples too."""
    found: list[Scalar] = []
    for option in options(hint) if depth <= MAX_AXES else ():
        if scalar := scalar_type(option.kind):
            found.append(scalar)
        elif option.kind is tuple or (option.kind and accepts(option.kind, list)):
            found += [s for each in option.arguments for s in scalars_in(each, depth + 1)]
    return found


@dataclass(frozen=True)
class Typed:
    """The conversion for one parameter."""

    hint: Any
    exact: Exact | None  # the type of the exact variables that it is given

    def _scalar(self, hint: Any, given: type) -> Scalar | None:
        """The class for a value of a plain type; None if it is passed as it is."""
        kinds = [each.kind for each in options(hint)] or [None]
        found = next(filter(None, map(scalar_type, kinds)), None)
        if self.exact and (isinstance(found, Exact) or kinds == [None]):
            own = found if isinstance(found, Exact) else self.exact
            return (
                replace(own, places=self.exact.places) if given in (int, float, Fraction) else None
            )
        return (
            None if any(accepts(kind, given) and kind is not Fraction for kind in kinds) else found
        )

    def _parts(self, hint: Any, count: int) -> list[Any]:
        """The annotation of each element."""
        inner = next((each.arguments for each in options(hint) if each.arguments), (None,))
        return list(inner) if len(inner) == count else [inner[0]] * count

    def _each(self, value: Any, hint: Any, make: Callable[[Scalar | None, Any], Any]) -> Any:
        if type(value) not in (list, tuple):
            plain = next((cls for cls in _SINGLE if isinstance(value, cls)), None)
            is_single = plain is not None and not isinstance(value, bool | Enum)
            return make(self._scalar(hint, plain) if plain and is_single else None, value)
        hints = self._parts(hint, len(value))
        return [self._each(each, h, make) for each, h in zip(value, hints, strict=True)]

    def build(self, value: Any, env: Mapping[str, Any]) -> Any:
        try:
            built = self._each(value, self.hint, _built)
        except (ValueError, OverflowError) as error:
            raise Unconvertible(error) from None
        return _shaped_as(value, built)

    def show(self, value: Any, text: str, env: Mapping[str, Any]) -> str:
        if not text.startswith(("[", "(")) and isinstance(value, list | tuple):
            return text  # it is in a library's container
        try:
            return _joined(value, self._each(value, self.hint, _shown))
        except (ValueError, OverflowError, TypeError):
            return text

    def symbolic(self, value: Value, env: Mapping[str, Any]) -> Value:
        return self._lifted(value, self.hint)

    def _lifted(self, value: Value, hint: Any) -> Value:
        if type(value) in (list, tuple):
            hints = self._parts(hint, len(value))
            return type(value)(map(self._lifted, value, hints))
        if isinstance(value, Vector):
            if len(set(map(repr, self._parts(hint, len(value.elements() or [0]))))) > 1:
                raise Declined("passes a tuple whose elements are of several types")
            (inner,) = self._parts(hint, 1)
            for each in value.elements() or [value.at(ir.fresh("int", "i"))]:
                self._lifted(each, inner)  # so that it declines now, if it ever would
            return replace(value, at=lambda i: self._lifted(value.at(i), inner))
        plain = _plain_type(value)
        scalar = self._scalar(hint, plain) if plain in _SINGLE else None
        if plain is Fraction and not isinstance(scalar, Exact):
            raise Declined("passes an exact number to a parameter of another type")
        return scalar.symbolic(value) if scalar else value


def _plain_type(value: Value) -> type | None:
    """The class that a symbolic value has in a run of the claim."""
    if isinstance(value, Node):
        return {"int": int, "real": float}.get(value.type)
    kind = value.kind if isinstance(value, ExactValue) else type(value)
    return Fraction if kind is Decimal else kind


def _built(scalar: Scalar | None, value: Any) -> Any:
    if scalar:
        return scalar.build(value)
    if type(value) is Fraction:  # a parameter of another type takes the nearest that it can
        return int(value) if value.denominator == 1 else float(value)
    return value


def _shown(scalar: Scalar | None, value: Any) -> str:
    return scalar.show(value) if scalar else literal(_built(None, value))


def _shaped_as(value: Any, built: Any) -> Any:
    """A list is the call's own already, and stays the same object."""
    if type(value) is tuple:
        return tuple(map(_shaped_as, value, built))
    if type(value) is list:
        value[:] = map(_shaped_as, value, built)
        return value
    return built


def _joined(value: Any, texts: Any) -> str:
    if type(value) not in (list, tuple):
        return str(texts)
    parts = list(map(_joined, value, texts))
    if type(value) is tuple:
        return f"({', '.join(parts)}{',' * (len(parts) == 1)})"
    by_identity = dict(zip(map(id, value), parts, strict=True))
    return list_literal(value, lambda each: by_identity[id(each)])
