"""Turn a domain as written into a region."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from fractions import Fraction
from typing import Any

from mathema.claims import Region, Term
from mathema.errors import ClaimError
from mathema.ir import UNDEFINED, Node, Range, Vector, apply, exact_evaluator, nearest_float
from mathema.semantics.domains import Member

from .sets import whole_numbers
from .steps import common_step
from .times import Time, time_of

MISSING = Term("name", value="missing")
MAX_ELEMENTS = 100_000
_SPACES = {"R": ("real", Range()), "Z": ("int", Range()), "C": ("complex", Range())}
_SPACES["N"] = ("int", Range(0))

# A closed term as a node or as any other object; None if it mentions a variable.
Constant = Callable[[Term], Any]


class RegionReader:
    """Reads one variable's domain. What a range cannot say exactly is left in `conditions`."""

    def __init__(self, name: str, constant: Constant, error: Callable[[str, Term], ClaimError]):
        self.name, self.constant, self.error = name, constant, error
        self.conditions: list[tuple[str, Term]] = []  # (comparison, bound), on each element
        self.includes_missing = self.excludes_missing = False
        self._left_out: list[Term] = []  # whole vectors, which only the outermost domain can drop

    def read(self, term: Term) -> Region:
        """The region, or one a little larger."""
        if term.kind == "interval":
            return self._interval(term)
        if term.kind == "space":
            kind, whole = _SPACES[term.value]
            return Region(self.name, kind, whole, limit=sys.float_info.max)  # type: ignore[arg-type]
        if term.kind == "language":
            return Region(self.name, "language", language=term.args[0].value)
        if term.kind == "set":
            self.includes_missing = MISSING in term.args
            members = tuple(self._member(each) for each in term.args if each != MISSING)
            return Region(self.name, "set", members=members)
        if term.kind not in ("integers", "step", "without", "array"):
            raise self.error("expected a domain, such as `[0, 1]`, `R` or `{1, 2}`", term)
        inner = self.read(term.args[0])
        if term.kind == "integers":
            if inner.scalar:
                raise self.error("dates and durations take a `step`, not `subset Z`", term)
            return whole_numbers(inner)
        if term.kind == "step":
            return replace(inner, step=common_step(inner.step, self._step(inner, term.args[1])))
        if term.kind == "without":
            return self._without(inner, term.args[1])
        if self._left_out:
            raise self.error("a whole vector can only be left out last", self._left_out[0])
        shape = tuple(self._dimension(each) for each in term.args[1:])
        if math.prod(size for size in shape if isinstance(size, int)) > MAX_ELEMENTS:
            raise self.error(f"a vector may have at most {MAX_ELEMENTS:,} elements", term)
        return replace(inner, shape=shape + inner.shape)

    def _step(self, region: Region, term: Term) -> Fraction:
        step = self.constant(term)
        if region.scalar:
            if not isinstance(step, timedelta) or step <= timedelta():
                raise self.error("this step is a duration, such as `timedelta(hours=1)`", term)
            return Time(timedelta).seconds(step)
        is_number = isinstance(step, Node) and step.type in ("int", "real")
        low, high = self._enclose(step, term) if is_number else (0, 0)
        if region.kind == "complex" or low != high or low <= 0:
            raise self.error("a step is a number above 0, such as `0.01` or `1/8`", term)
        return Fraction(low)

    def _dimension(self, term: Term) -> int | str:
        size = self.constant(term)
        if size is None and term.kind == "name":
            return str(term.value)
        if isinstance(size, Node) and size.op == "const" and size.type == "int" and size.data >= 0:
            return int(size.data)
        raise self.error("a length is a whole number or a name", term)

    def _member(self, term: Term) -> Any:
        member = self.constant(term)
        if member is None and term != Term("name", value="None"):
            raise self.error("a set's members must be constants", term)
        if not isinstance(member, Node):
            return member
        if member.type in ("str", "bool") or (member.op == "const" and member.type == "int"):
            return member.data
        low, high = self._enclose(member, term)
        return Member(nearest_float(Fraction(low + high) / 2), member)

    def _without(self, region: Region, removed: Term) -> Region:
        if removed.kind != "set":
            raise self.error("only a set of values, such as `{0}`, can be left out", removed)
        excluded = []
        for term in removed.args:
            if term == MISSING:
                self.includes_missing, self.excludes_missing = False, True
            elif region.shape and isinstance(self.constant(term), list | tuple | Vector):
                self._left_out.append(term)
                self.conditions.append(("ne", term))
            elif self.constant(term) is None and term != Term("name", value="None"):
                self.conditions.append(("ne", term))
            else:
                excluded.append(member := self._member(term))
                if (
                    region.kind != "set"
                    and member is not None
                    and _sort(region.scalar) != _sort(time_of(member))
                ):
                    raise self.error("this is not the kind of value that the domain holds", term)
        if region.kind == "set":
            return replace(region, members=tuple(m for m in region.members if m not in excluded))
        return replace(region, excluded=(*region.excluded, *excluded))

    def _interval(self, term: Term) -> Region:
        ends: list[tuple[Any, bool]] = []
        times: list[Time | None] = []  # the type of each end that is given; None for a number
        for side, (end, is_open) in enumerate(zip(term.args, term.value, strict=True)):
            comparison = (("ge", "gt"), ("le", "lt"))[side][is_open]
            value = self.constant(end)
            if isinstance(value, float) and math.isinf(value):
                ends.append((value, False))
            elif value is None:
                ends.append((math.inf if side else -math.inf, False))
                self.conditions.append((comparison, end))
            elif time := time_of(value):
                ends.append((time.seconds(value), is_open))
                times.append(time)
            elif isinstance(value, Node) and value.type in ("int", "real"):
                times.append(None)
                enclosure = self._enclose(value, end)
                is_whole = enclosure[side] == math.ceil(enclosure[side])
                # An end just beside a whole number must not let that number in.
                is_beside = is_whole and enclosure[0] != enclosure[1]
                ends.append((enclosure[side], is_open or is_beside))
                if enclosure[0] != enclosure[1]:
                    self.conditions.append(("exactly " + comparison, end))
            else:
                raise self.error("an interval's end must be a number, a date or a duration", end)
        if len({each and (each.kind, each.zone is None) for each in times}) > 1:
            raise self.error("the two ends of this interval are of different types", term)
        (low, low_open), (high, high_open) = ends
        if low == math.inf or high == -math.inf:
            low, high = 1, 0
        span, scalar = Range(low, high, low_open, high_open), next(iter(times), None)
        return Region(self.name, "real", span, limit=sys.float_info.max, scalar=scalar)

    def _enclose(self, value: Node, term: Term) -> tuple[Any, Any]:
        if value.op == "const":
            return value.data, value.data
        (exact,) = exact_evaluator([value])({})
        if exact is UNDEFINED:
            raise self.error("this constant is undefined or too large", term)
        if isinstance(exact, int | Fraction):
            return exact, exact
        if not abs(exact) < sys.float_info.max:
            raise self.error("this constant is too large", term)
        middle, radius = (
            int(mantissa) * Fraction(2) ** int(exponent)
            for mantissa, exponent in (exact.mid().man_exp(), exact.rad().man_exp())
        )
        grid = Fraction(2) ** (math.frexp(middle)[1] - 80)  # short enough for a solver
        low = math.floor((middle - radius) / grid) * grid
        high = math.ceil((middle + radius) / grid) * grid
        return _beside_whole_number(value, low, high)


def _sort(time: Time | None) -> type | None:
    return time.kind if time else None


def _beside_whole_number(value: Node, low: Fraction, high: Fraction) -> tuple[Any, Any]:
    """An enclosure with no whole number strictly inside, since `log(8, 2)` must be 3 exactly."""
    whole = math.ceil(low)
    if whole > high or high - low > 1:
        return low, high
    (is_above,) = exact_evaluator([apply("gt", value, whole)])({})
    if is_above is UNDEFINED:  # thousands of bits do not tell them apart
        return whole, whole
    step = high - low
    return (whole, whole + step) if is_above else (whole - step, whole)
