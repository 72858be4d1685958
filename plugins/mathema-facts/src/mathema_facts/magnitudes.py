"""`is_overflow_safe` and `is_numerically_stable`: what float64 does to the mathematics."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import count
from typing import Any

from mathema import Result, ir
from mathema.claims import Point
from mathema.ir import UNDEFINED, Node
from mathema.plugin import Fault, Formula, Outcome
from mathema.registry import registry

from .definedness import applies, fails
from .survey import RELATIVE, Survey, differ, is_evidence, is_sound, place
from .values import mapped, numbers

_SCALES = (1e8, 1e-8, 1e12, 1e-12, 1e16, 1e-16, -1e8, -1e-8, -1e16, 1 + 1e-12, 1 - 1e-12)
_MILDER_SCALES = (1.3e-7, 7e-7, 3e-6, 1.7e-4, 1.3e7, 7e5, 1.7e4)
# An error that so small a change of the inputs could cause is the problem's own. The sizes are
# irregular, so that a periodic function cannot hide them.
NUDGES = [Fraction((-1) ** k, 7_777_777_777_771 + k * 1_234_567_890_133) for k in range(16)]
_LEAST_NORMAL = sys.float_info.min
FINE_BITS = 2400  # enough to tell any float from zero beside any other
MAX_EXACT = 260  # points evaluated exactly, with no claim stated


def is_overflow_safe(survey: Survey) -> Iterator[Result]:
    """No call raises `OverflowError`, or comes to an infinity or a nan by overflowing."""
    if not survey.about("is_overflow_safe"):
        return

    def overflows(outcome: Outcome) -> bool:
        if outcome.error:
            return isinstance(outcome.error, OverflowError) and not outcome.deliberate
        if is_sound(outcome) or not outcome.returned:
            return False
        # An infinity or a nan may be meant, as the answer to an input that has no other.
        if survey.formulas:
            formula = next(each for each in survey.formulas if applies(each, outcome))
            return fails(survey, formula, outcome) is False
        is_infinite = any(each in (math.inf, -math.inf) for each in numbers(outcome.result))
        return is_infinite and any(
            abs(x) > 100 or 0 < abs(x) < 1e-100 for x in numbers(outcome.point)
        )

    def judge(outcome: Outcome) -> Fault | bool:
        is_complex = any(isinstance(each, complex) for each in numbers(outcome.result))
        return (
            survey.fault(outcome) if not is_complex and overflows(outcome) else is_evidence(outcome)
        )

    def matters(outcome: Outcome) -> bool:
        # Where the true result is itself too large for a float, there is no better answer.
        exacts = [_Exact(survey, f) for f in survey.formulas if applies(f, outcome)]
        is_infinite = any(each in (math.inf, -math.inf) for each in numbers(outcome.result))
        # Nor is an answer worth much that is only there because an amount is exactly 0.
        zeros = {name: survey.anchors[0][name] for name, x in outcome.point.items() if x == 0}
        points = [outcome.point, *survey.admitted([{**outcome.point, **zeros}])]
        has_answer = all(exacts[0].at(p) is not None for p in points) if exacts else not is_infinite
        return survey.is_intended(outcome.point) and has_answer

    result = survey.warn("is_overflow_safe", judge, matters, survey.everywhere)
    yield replace(result, suggestion="let |inf| be 1e9, is_overflow_safe")


class _Exact:
    """A formula's numbers over the reals."""

    def __init__(self, survey: Survey, formula: Formula) -> None:
        self.survey, self.formula = survey, formula
        lifted = formula.lifted
        self.fails = ir.disjunction(each.condition for each in lifted.failures)
        self.parts = list(_scalars(lifted.returns[0][1])) if len(lifted.returns) == 1 else []
        self._evaluate = ir.exact_evaluator([self.fails, *self.parts], (256,))
        self._evaluate_finely = ir.exact_evaluator([self.fails, *self.parts], (FINE_BITS,))

    def at(self, point: Point) -> list[float] | None:
        """None where the function is undefined, or no precision settles its value."""
        env = self.survey.scope.environment(point)
        for evaluate in (self._evaluate, self._evaluate_finely):
            failing, *values = evaluate(env)
            if failing is not False or any(each is UNDEFINED for each in values):
                return None
            radii = (float(each.rad()) if hasattr(each, "rad") else 0 for each in values)
            floats = [ir.nearest_float(each) for each in values]
            if all(r <= 1e-20 * abs(x) < math.inf for r, x in zip(radii, floats, strict=True)):
                return floats
        return None

    def floor(self, point: Point, position: int) -> float:
        """The miss that does not count where the exact value is 0.

        A residual, which is 0 all around, has no digits of its own to lose, so it is measured
        against the values on the way.
        """
        for name, value in point.items():
            for target in range(len(list(numbers(value)))):
                other = self.at({**point, name: _scaled(value, target, 1 + NUDGES[0])})
                if other is None or other[position]:
                    return 0.0
        nodes = list(ir.postorder([self.parts[position]], lambda each: not each.binds))
        on_the_way = ir.float_evaluator([each for each in nodes if each.type == "real"])
        values = on_the_way(self.survey.scope.environment(point))
        return RELATIVE * max(map(abs, numbers([values, point])), default=0)

    def underflows(self, point: Point) -> bool:
        """Whether a value on the way is too small for a float to hold all of its digits."""
        nodes = ir.postorder(self.parts, lambda each: not each.binds)
        on_the_way = ir.exact_evaluator([each for each in nodes if each.type == "real"], (256,))
        values = [*on_the_way(self.survey.scope.environment(point)), *numbers(point)]
        return any(
            each is not UNDEFINED and abs(each) > 0 and abs(ir.nearest_float(each)) < _LEAST_NORMAL
            for each in values
        )

    def is_well_conditioned(self, point: Point, position: int, computed: float) -> bool:
        """Whether the exact values around a point all stay far from the computed one."""
        middle = self.at(point)
        assert middle is not None
        left = abs(computed - middle[position]) / 2
        for name, value in point.items():
            for target in (i for i, x in enumerate(numbers(value)) if type(x) is float):
                reach = 0.0
                for step in NUDGES:
                    other = self.at({**point, name: _scaled(value, target, 1 + step)})
                    reach = max(reach, abs(other[position] - middle[position]) if other else left)
                    if reach >= left:
                        return False
                left -= reach
        return True

    def culprit(self, point: Point) -> str:
        """The first operation whose float value is far from its exact one."""
        spans = self.formula.lifted.spans
        nodes = ir.postorder(self.parts, lambda each: not each.binds)
        located = [each for each in nodes if each in spans and each.type == "real"]
        env = self.survey.scope.environment(point)
        exact, rounded = ir.exact_evaluator(located, (256,))(env), ir.float_evaluator(located)(env)
        for each, true, value in zip(located, exact, rounded, strict=True):
            if true is not UNDEFINED and value is not UNDEFINED:
                near = ir.nearest_float(true)
                if abs(value - near) > 1e-7 * abs(near) > 0:
                    return place(spans[each]) + " loses the precision"
        return ""


def _scalars(value: Any) -> Iterator[Node]:
    if isinstance(value, tuple | list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _scalars(each)
    elif isinstance(value, int | float) or (isinstance(value, Node) and value.type != "str"):
        yield ir.number(0 if isinstance(value, float) and not math.isfinite(value) else value)


def _scaled(value: Any, target: int, factor: Fraction) -> Any:
    """A value with one of its numbers multiplied, exactly."""
    seen = count()
    return mapped(value, lambda x: Fraction(x) * factor if next(seen) == target else x)


def is_numerically_stable(survey: Survey) -> Iterator[Result]:
    """Where the problem is well conditioned, the result is close to the exact one."""
    name, floats = "is_numerically_stable", survey.about("is_numerically_stable", ["real"])
    if not floats:
        return
    exacts = [_Exact(survey, formula) for formula in survey.formulas]
    if not any(each.parts for each in exacts):
        if not exacts or survey.subject.asked:
            why = survey.obstacle or "the result is not a fixed set of numbers"
            yield survey.subject.unknown(name, "not-lifted", why)
        return

    latest: list[tuple[Formula, Node, ir.Environment]] = []  # where the last fault was
    vanished: list[Point] = []  # where a divisor is zero in floats alone

    def judge(outcome: Outcome) -> Fault | bool:
        if not (survey.subject.asked or survey.is_intended(outcome.point)):
            return False
        exact = next(each for each in exacts if applies(each.formula, outcome))
        truth = exact.at(outcome.point) if is_evidence(outcome) else None
        if not truth:
            return False
        if isinstance(outcome.error, ValueError) and not outcome.deliberate:
            latest.clear()
            return survey.fault(outcome, ", although it is defined there over the reals")
        if isinstance(outcome.error, ZeroDivisionError):
            vanished.append(outcome.point)
        computed = list(numbers(outcome.result))
        if not is_sound(outcome) or len(computed) != len(truth):
            return False
        for position, (value, true) in enumerate(zip(computed, truth, strict=True)):
            if not differ(value, true, 0):
                continue
            if exact.underflows(outcome.point):
                return False
            if not true and not differ(value, true, exact.floor(outcome.point, position)):
                continue
            if exact.is_well_conditioned(outcome.point, position, value):
                witness = survey.scope.environment(outcome.point)
                latest[:] = [(exact.formula, exact.parts[position], witness)]
                where = f" for element {position}" * (len(truth) > 1)
                why = f", but the exact value{where} is {true:.9g}, and is well conditioned"
                return Fault(survey.scope.describe(outcome) + why, exact.culprit(outcome.point))
        return True

    extreme = survey.admitted(survey.varied(_SCALES, floats))
    points = [*survey.typical[:36], *extreme, *survey.everywhere[36:]]
    if not survey.subject.asked:
        points = [each for each in points if survey.is_intended(each)][:MAX_EXACT]
    result = survey.never(name, judge, points)
    if vanished and result.verdict != "falsified":  # short of there, it may have a few wrong digits
        milder = survey.admitted(survey.varied(_MILDER_SCALES, floats))
        result = survey.never(name, judge, [*milder, *points])
    *others, last = result.probes
    if last.verdict == "falsified" and latest:
        rewrite = registry().service("rewrite", lambda probe, *_: probe)
        result = replace(result, probes=(*others, rewrite(last, *latest[-1])))
    yield result
