"""`is_pole_safe`: no input makes a divisor zero, or meets another singularity."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from mathema import Result, ir
from mathema.claims import Point
from mathema.ir import Node
from mathema.plugin import Fault, Formula, Judge, Outcome

from . import hints
from .definedness import applies, fails
from .singularities import Pole, singularities
from .survey import Survey, is_evidence, is_sound
from .values import mapped, numbers

_KINDS = ("real", "int", "complex")  # of the variables that get a result
_GRID = (0.0, *(sign * x for x in (0.1, 1, 3, 10, 100, 1e3, 1e6, 1e9) for sign in (1, -1)))
_APPROACH = (1e-4, 1e-7, 1e-10, 1e-13)  # distances from a pole, relative to where it lies
Conditions = Sequence[tuple[Formula, Node]]


def is_pole_safe(survey: Survey) -> Iterator[Result]:
    """One result for each numeric variable. A `raise` that guards a pole makes it safe."""
    for point in survey.typical:
        survey.scope.run(point)
    poles: list[Pole] = []
    doubts: list[tuple[Formula, Node]] = []
    for formula in survey.formulas:
        certain, possible = singularities(formula)
        poles += certain
        doubts += [(formula, condition) for condition in possible]
    for name in survey.about("is_pole_safe", _KINDS):
        if survey.formulas:
            yield _by_formula(survey, name, poles, doubts)
        else:
            judge = partial(_judge_by_runs, survey, name)
            yield _verdict(survey, name, judge, survey.everywhere)


def _involves(survey: Survey, pole: Pole, name: str) -> bool:
    """Whether a variable can move the pole's operand, or no other number can.

    Only numbers get a result, so a pole that only a text moves must count against them all.
    """
    is_hidden = name in pole.formula.model.fixed  # it is a constant in the formula
    if is_hidden or not pole.condition.free:
        return True
    moving = [each for each in survey.about("", _KINDS) if _moves(survey, pole, each)]
    return name in moving or not moving


def _moves(survey: Survey, pole: Pole, name: str) -> bool:
    own = {name, f"{name}.real", f"{name}.imag", *survey.values.regions[name].shape}
    return bool(own & pole.movers)


def _by_formula(survey: Survey, name: str, poles: list[Pole], doubts: Conditions) -> Result:
    own = [pole for pole in poles if _involves(survey, pole, name)]
    brackets = [(p, survey.admitted(pair)) for p in own[:8] for pair in _roots(survey, p, name)]

    def judge(outcome: Outcome) -> Fault | bool:
        if is_evidence(outcome) and not is_sound(outcome) and not outcome.deliberate:
            env = survey.scope.environment(outcome.point)
            met = [p for p in poles if applies(p.formula, outcome) and p.evaluate(env)[0] is True]
            for pole in met:
                if _involves(survey, pole, name):
                    return survey.fault(outcome, span=pole.span)
            if doubts and not met:
                return _judge_by_runs(survey, name, outcome)
        for pole, pair in brackets:
            if outcome.point in pair and _straddles(survey, pole, pair):
                return survey.fault(outcome, ", one float away from a pole", pole.span)
        return is_evidence(outcome)

    points = [*survey.everywhere, *(point for _, pair in brackets for point in pair)]
    conditions = [(pole.formula, pole.condition) for pole in own]
    return _verdict(survey, name, judge, points, conditions, doubts)


def _verdict(
    survey: Survey,
    name: str,
    judge: Judge,
    points: Sequence[Point],
    conditions: Conditions | None = None,
    doubts: Conditions = (),
) -> Result:
    matters = partial(_matters, survey)
    judge = _telling(judge) if survey.subject.asked else judge
    return survey.warn(f"is_pole_safe[{name}]", judge, matters, points, conditions, doubts)


def _telling(judge: Judge) -> Judge:
    """Keep shrinking from adding zeros to a witness, which would hide the one that matters."""
    fewest = math.inf

    def judge_if_telling(outcome: Outcome) -> Fault | bool:
        nonlocal fewest
        zeros = sum(each == 0 for each in numbers(outcome.point))
        finding = zeros <= fewest and judge(outcome)
        fewest = zeros if isinstance(finding, Fault) else fewest
        return finding

    return judge_if_telling


def _matters(survey: Survey, outcome: Outcome) -> bool:
    """A pole where a parameter is zero surprises nobody, unless there was an answer to give."""
    point = outcome.point
    if any(value == [] for value in point.values()):
        return False  # that is for `is_empty_safe` to report
    zeros = [name for name in survey.values.regions if point[name] == 0]
    if not zeros:
        return survey.is_intended(point)
    usual = {**point, **{name: survey.anchors[0][name] for name in zeros}}
    if len(zeros) > 1 or not survey.is_intended(usual):
        return False
    return _is_removable(survey, point, zeros[0])


def _is_removable(survey: Survey, point: Point, name: str) -> bool:
    """Whether the result nears one value other than 0 from both sides, as `sin(x) / x` does."""
    if survey.values.regions[name].kind != "real":
        return False
    scale = abs(survey.anchors[0][name]) or 1
    near = survey.admitted({**point, name: scale * step} for step in (1e-4, 1e-6, -1e-6))
    outcomes = [survey.scope.run(each) for each in near]
    if len(outcomes) < 3 or not all(map(is_sound, outcomes)):
        return False
    columns = list(zip(*(numbers(each.result) for each in outcomes), strict=False))
    return bool(columns) and all(
        math.isclose(min(column), max(column), rel_tol=0.01) for column in columns
    )


def _straddles(survey: Survey, pole: Pole, pair: list[Point]) -> bool:
    """Whether the result blows up on both sides of a pole that no float hits, as `tan`'s does."""
    ordinary = max(map(abs, numbers([1, survey.usage.anchors[0].result])))
    sizes = [max(map(abs, numbers(survey.scope.run(p).result)), default=0) for p in pair]
    blows_up = len(sizes) == 2 and min(sizes) > 10**12 * ordinary
    return blows_up and not survey.scope.rules_out(pole.formula, pole.condition)


def _roots(survey: Survey, pole: Pole, name: str) -> Iterator[list[Point]]:
    """Bisect each change of the gap's sign along one variable, from an ordinary point."""
    if survey.values.regions[name].shape or name not in survey.values.numeric:
        return
    base = {**survey.anchors[0], **pole.formula.model.fixed}

    def gap(x: float) -> float:
        value = pole.evaluate(survey.scope.environment({**base, name: x}))[1]
        return math.nan if value is ir.UNDEFINED else ir.nearest_float(value)

    grid = sorted({survey.values.cast(name, x) for x in (*_GRID, base[name])})
    for low, high in pairwise(grid):
        sign = gap(low)
        if sign * gap(high) < 0:
            for _ in range(110):
                middle = (low + high) / 2 if isinstance(low, float) else (low + high) // 2
                low, high = (middle, high) if gap(middle) * sign > 0 else (low, middle)
            yield [{**base, name: high}, {**base, name: low}]


def _judge_by_runs(survey: Survey, name: str, outcome: Outcome) -> Fault | bool:
    """Where no formula tells, a pole is put down to each variable that can avoid it."""
    if not is_evidence(outcome) or is_sound(outcome) or outcome.deliberate:
        return is_evidence(outcome)
    if isinstance(outcome.error, ZeroDivisionError):
        is_pole = _is_avoidable(survey, name, outcome) or not survey.usage.anchors[0].returned
    elif outcome.returned and hints.writes_infinity(survey.subject.function):
        is_pole = False
    elif outcome.returned or isinstance(outcome.error, ValueError | FloatingPointError):
        is_pole = _grows_towards(survey, name, outcome.point) or (
            _is_sudden_infinity(survey, name, outcome) and _is_avoidable(survey, name, outcome)
        )
    else:
        is_pole = False
    return survey.fault(outcome) if is_pole else True


def _is_avoidable(survey: Survey, name: str, outcome: Outcome) -> bool:
    moved = ({**outcome.point, name: other[name]} for other in survey.typical[:3])
    return any(is_sound(survey.scope.run(point)) for point in survey.admitted(moved))


def _is_sudden_infinity(survey: Survey, name: str, outcome: Outcome) -> bool:
    """Whether the result is infinite, and not by overflowing."""
    if not any(each in (math.inf, -math.inf) for each in numbers(outcome.result)):
        return False
    if survey.formulas:
        formula = next(each for each in survey.formulas if applies(each, outcome))
        return fails(survey, formula, outcome) is True
    point = outcome.point
    if type(point[name]) is not int:
        return False
    beside = survey.admitted({**point, name: point[name] + step} for step in (-1, 1))
    outcomes = [survey.scope.run(each) for each in beside]
    return len(outcomes) == 2 and all(map(is_sound, outcomes))


def _grows_towards(survey: Survey, name: str, point: Point) -> bool:
    """Whether the result grows at least like a logarithm as one variable nears a point."""
    if survey.values.regions[name].kind != "real":
        return False
    for side in (1, -1):
        moves = (partial(_moved, share=side * share) for share in _APPROACH)
        near = survey.admitted({**point, name: mapped(point[name], move)} for move in moves)
        sizes = []
        for outcome in map(survey.scope.run, near):
            if not is_sound(outcome):
                break
            sizes.append(sum(map(abs, numbers(outcome.result))))
        gains = [closer - further for further, closer in pairwise(sizes)]
        if len(sizes) == len(_APPROACH) and all(gain > 0.9 * gains[0] > 0 for gain in gains):
            return True
    return False


def _moved(x: float, share: float) -> float:
    return x + share * (abs(x) or 1)
