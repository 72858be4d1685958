"""Which results count as a real value, in a run and in a formula."""

from __future__ import annotations

import cmath
import dataclasses
import inspect
from collections.abc import Iterator
from datetime import date, timedelta
from enum import Enum
from fractions import Fraction
from typing import Any

from mathema import ir
from mathema.ir import Complex, Instance, Node, Vector, apply
from mathema.libraries import Exact
from mathema.plugin import Formula, Outcome
from mathema.signatures import signature

from .survey import Survey

_MAX_DEPTH = 32  # of containers, which may hold themselves
_NUMBERS = (Node, Complex, Exact, int, float, complex, Fraction)
_PLAIN = (*_NUMBERS, date, timedelta, str, bytes, Enum, range, type(None))


@dataclasses.dataclass(frozen=True)
class Expected:
    """A nan or an infinity is never a value; `None` or a complex number is if it is meant."""

    is_procedure: bool
    is_complex: bool

    @classmethod
    def of(cls, survey: Survey) -> Expected:
        """What the function declares, or, with no claim stated, what it usually returns."""
        try:
            declared = signature(survey.subject.function).return_annotation
        except (TypeError, ValueError, NameError):
            declared = inspect.Signature.empty
        usual = [] if survey.subject.asked else [each.result for each in survey.usage.anchors]
        is_complex = any(region.kind == "complex" for region in survey.values.regions.values())
        return cls(
            declared in (None, "None") or {type(each) for each in usual} == {type(None)},
            declared in (complex, "complex") or is_complex,
        )

    def is_met(self, outcome: Outcome) -> bool:
        """Whether a call returned a value."""
        return outcome.returned and not any(map(self._spoils, _parts(outcome.result)))

    def unmet(self, formula: Formula) -> dict[Node, Node]:
        """For each return that gives no value, its well guarded condition and its own one."""
        return {
            guarded: when
            for guarded, when, value in _returns(formula)
            if any(map(self._spoils, _parts(value)))
        }

    def unclear(self, formula: Formula) -> list[Node]:
        """The conditions of the returns that hold an object which cannot be looked into."""
        return [
            guarded
            for guarded, _, value in _returns(formula)
            if not all(isinstance(part, _PLAIN) for part in _parts(value))
        ]

    def _spoils(self, part: Any) -> bool:
        if part is None:
            return not self.is_procedure
        if isinstance(part, complex | Complex) and not self.is_complex:
            return True
        return isinstance(part, float | complex) and not cmath.isfinite(part)


def _returns(formula: Formula) -> Iterator[tuple[Node, Node, Any]]:
    lifted = formula.lifted
    passed = ir.conjunction(apply("not", each.condition) for each in lifted.failures)
    earlier = ir.TRUE
    for when, value in lifted.returns:
        own = apply("and", earlier, when)
        yield apply("and", passed, own), own, value
        earlier = apply("and", earlier, apply("not", when))


def _parts(value: Any, depth: int = 0) -> Iterator[Any]:
    """The scalars in a real or a symbolic value. A record's field may be left as `None`."""
    inside: Any
    if isinstance(value, Vector):
        inside = value.elements()
        if inside is None:
            inside = [value.at(ir.fresh("int"))]
    elif isinstance(value, Instance):
        inside = [each for each in value.fields.values() if each is not None]
    elif isinstance(value, dict):
        inside = value.values()
    elif isinstance(value, list | tuple | set | frozenset):
        inside = value
    elif dataclasses.is_dataclass(value) and not isinstance(value, (type, *_PLAIN)):
        fields = (getattr(value, each.name, None) for each in dataclasses.fields(value))
        inside = [each for each in fields if each is not None]
    else:
        inside = None
    if inside is None or depth > _MAX_DEPTH:
        yield value
    else:
        for each in inside:
            yield from _parts(each, depth + 1)
