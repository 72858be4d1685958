"""Inputs spread over a domain, with the exact result at each, on which rewrites are judged."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from mathema import ir
from mathema.ir import UNDEFINED, Environment, Lifted, Node, Range, Vector, apply
from mathema.plugin import Model
from mathema.semantics.cases import Case
from mathema.semantics.value_reader import Logged

from .shadow import BITS, LiftedCall, is_lost, numbers

EVERYDAY = 1e16  # magnitudes are drawn within this factor of 1, unless a domain asks for others
_WELL_CONDITIONED = 100  # the most that one input's relative change may then be magnified
_NUDGE = 2.0**-40
_TRIES = 6  # draws for each sample that is wanted, as premises reject some
_LEAST, _GREATEST = sys.float_info.min, sys.float_info.max


@dataclass(frozen=True)
class Domain:
    """The inputs of a model, and each variable of a lifted call in terms of them."""

    model: Model
    passed: Mapping[Node, Node]
    is_everyday: bool = False  # whether only well-conditioned inputs of ordinary size count

    @staticmethod
    def of_call(case: Case | None, call: Logged, lift: LiftedCall) -> Domain | None:
        """The inputs that a claim makes this call with, if they are single numbers."""
        lifted = [each for each in case.calls if each.term is call.term] if case else []
        if not case or len(lifted) != 1:
            return None
        passed: dict[Node, Node] = {}
        for ours, theirs in zip(lift.arguments, lifted[0].args, strict=True):
            given = ir.node(theirs) if isinstance(theirs, int | float) else theirs
            variables, values = list(numbers(ours)), list(numbers(given))
            if not isinstance(ours, Vector) and len(variables) == len(values):
                passed |= dict(zip(variables, values, strict=True))
        return Domain(case.model, passed)

    @staticmethod
    def where_well_conditioned(model: Model, value: Node, witness: Environment) -> Domain:
        """The inputs at which a stable formula is accurate."""
        passed = {each: each for each in (*model.box, *value.free) if each.data in witness}
        return Domain(model, passed, is_everyday=True)

    @property
    def inputs(self) -> str:
        """What the samples are, in words."""
        if self.is_everyday:
            return "well-conditioned inputs of sizes from 1e-16 to 1e16"
        return "inputs across the domain"

    def draws(self, witness: Environment, random: Random, count: int) -> Iterator[Environment]:
        """Inputs of the call that meet the premises. None if one of them cannot be drawn."""
        names = [variable.data for variable in self.passed]
        roots = [ir.conjunction(self.model.premises), *self.passed.values()]
        variables = ir.variables(*roots)
        is_scalar = all(each.type in ("real", "int") for each in variables)
        if not variables or not is_scalar or any(each.free - {*self.model.box} for each in roots):
            return
        evaluate = ir.float_evaluator(roots)
        known = {
            meant: witness[ours.data] for ours, meant in self.passed.items() if meant.op == "var"
        }
        for _ in range(count):
            point: dict[str, Any] = {}
            for each in variables:
                marks = [1, -1, *point.values(), known.get(each, 1)]
                point[each.data] = self._draw(each, marks, random)
            if all(point[each.data] in self.model.box[each] for each in variables):
                is_admitted, *values = evaluate(point)
                if is_admitted is True and not any(map(is_lost, values)):
                    yield {**witness, **dict(zip(names, values, strict=True))}

    def _draw(self, variable: Node, marks: Sequence[float], random: Random) -> float:
        """Evenly, or evenly in magnitude, or at or beside a number where formulas cancel."""
        low, high = _ends(self.model.box[variable], EVERYDAY if self.is_everyday else _GREATEST)
        way = random.random()
        if way < 0.06:
            value = random.choice([low, high, *(x for x in (0.0, 1.0) if low <= x <= high)])
        elif way < 0.18 and (inside := [x for x in marks if low <= x <= high]):
            shift = random.choice([1, -1]) * 10 ** random.uniform(-14, 0)
            value = random.choice(inside) * (1 + shift)
        elif way < 0.3 and high - low < 1e6:
            value = random.uniform(low, high)
        else:
            sign = random.choice([s for s, end in ((1, high), (-1, -low)) if end > 0] or [1])
            least, most = max(min(sign * low, sign * high), _LEAST), max(sign * low, sign * high)
            # Most changes of regime lie near 1, and few inputs lie beyond everyday sizes.
            reach = 1e3 if way < 0.55 else EVERYDAY if way < 0.92 or self.is_everyday else math.inf
            if least < reach and most > 1 / reach:
                least, most = max(least, 1 / reach), min(most, reach)
            logarithm = random.uniform(math.log(least), math.log(max(most, least)))
            value = sign * math.exp(min(logarithm, 709.7))
        value = min(max(value, low), high)
        return round(value) if variable.type == "int" else value


def _ends(known: Range, most: float) -> tuple[float, float]:
    """The least and greatest float in a range, with `most` for a missing end."""
    low, high = ir.nearest_float(known.low), ir.nearest_float(known.high)
    if low == -math.inf:
        low = min(-most, high)
    if high == math.inf:
        high = max(most, low)
    low = low if low in known else math.nextafter(low, math.inf)
    return low, high if high in known else math.nextafter(high, -math.inf)


class Samples:
    """The witness, then inputs at which the call returns `value` and that is a normal float."""

    def __init__(
        self, lifted: Lifted, value: Node, witness: Environment, truth: Any, domain: Domain | None
    ) -> None:
        self.points, self.truths = [witness], [ir.nearest_float(truth)]
        self._domain, self._random = domain, Random(0)
        whens = [when for when, returned in lifted.returns if value in numbers(returned)]
        fails = ir.disjunction(each.condition for each in lifted.failures)
        applies = apply("and", apply("not", fails), ir.disjunction(whens))
        self._exact = [ir.exact_evaluator([applies, value], (bits,)) for bits in (320, BITS)]

    def extend(self, count: int) -> None:
        """Add up to so many samples."""
        if self._domain is None:
            return
        wanted, seen = len(self.points) + count, set(map(repr, self.points))
        for point in self._domain.draws(self.points[0], self._random, count * _TRIES):
            if repr(point) in seen:
                continue
            seen.add(repr(point))
            truth = self._truth(point)
            if truth and (not self._domain.is_everyday or self._is_calm(point, truth)):
                self.points.append(point)
                self.truths.append(truth)
            if len(self.points) == wanted:
                return

    def _truth(self, point: Environment) -> float | None:
        for evaluate in self._exact:
            applies, exact = evaluate(point)
            if applies is False:
                return None
            if applies is True and exact is not UNDEFINED:
                near = ir.nearest_float(exact)
                if not hasattr(exact, "rad") or exact.rel_accuracy_bits() > 64:
                    return near if _LEAST <= abs(near) < math.inf else None
        return None

    def _is_calm(self, point: Environment, truth: float) -> bool:
        floats = [name for name, x in point.items() if type(x) is float and x]
        moved = (self._truth({**point, name: point[name] * (1 + _NUDGE)}) for name in floats)
        return all(x and abs(x / truth - 1) <= _WELL_CONDITIONED * _NUDGE for x in moved)

    def values(self, roots: Sequence[Node]) -> list[tuple[Any, ...]]:
        """The float values of some nodes at each sample."""
        return list(map(ir.float_evaluator(roots), self.points))

    def errors(self, value: Node, proviso: Node = ir.TRUE) -> list[float]:
        """The relative error at each sample; infinite with no result, or where `proviso` fails."""
        return [
            _error(computed, truth) if holds is True else math.inf
            for (computed, holds), truth in zip(
                self.values([value, proviso]), self.truths, strict=True
            )
        ]


def _error(computed: Any, truth: float) -> float:
    if is_lost(computed) or math.isinf(truth):
        return math.inf
    miss = abs(ir.nearest_float(computed) - truth)
    return miss / abs(truth) if truth else math.inf if miss else 0.0
