"""Guess where a gap is least: exact points and curves on which it or its slope vanishes.

Nothing here needs to be right. Whatever is built on a guess is proven.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import numpy as np
from mathema.ir import PI, Node, apply, const, literal, postorder, substitute, variables

from . import budgets
from .attempts import ProofAttempt, SignTask
from .enclosures import Values, enclose
from .kernel import Array, Interval, between
from .regions import ZERO, is_finite, minus, negative
from .taylor import size

_ONE = const(1)
_INVERSES = {"exp": "log", "log": "exp", "neg": "neg", "expm1": "log1p", "log1p": "expm1"}
_SPREAD = np.array([0.3719, 0.8147, 0.5863, 0.2291, 0.6977])  # parts of a range, in no simple ratio


@cache
def _familiar() -> tuple[list[Node], Array]:
    """Simple numbers and their enclosures, simplest first."""
    ratios = dict.fromkeys(Fraction(n, d) for d in (1, 2, 3, 4, 6) for n in range(1, 2 * d + 1))
    sizes = [literal(each) for each in ratios]
    sizes += [PI if each is _ONE else apply("mul", each, PI) for each in sizes]
    sizes += [apply("exp", each) for each in (1, -1, 2, -2, 0.5, -0.5)]
    sizes += [apply(op, each) for op in ("sqrt", "log") for each in (2, 3, 0.5)]
    numbers = [ZERO, *(each for term in sizes for each in (term, negative(term)))]
    values: Values = {}
    enclose(numbers, values)
    return numbers, np.concatenate([values[each].ends for each in numbers], axis=1)


def _solve(term: Node, target: Node, variable: Node) -> Node | None:
    """Undo the operations around a variable that occurs once."""
    while term is not variable:
        holders = [i for i, arg in enumerate(term.args) if variable in arg.free]
        if len(holders) != 1:
            return None
        first, other = holders[0] == 0, term.args[holders[0] - 1]
        match term.op:
            case "add":
                target = minus(target, other)
            case "sub":
                target = apply("add", target, other) if first else minus(other, target)
            case "mul":
                target = apply("div", target, other)
            case "div":
                target = apply("mul", target, other) if first else apply("div", other, target)
            case "sqrt":
                target = apply("pow", target, 2)
            case "pow" if first:
                target = apply("pow", target, apply("div", 1, other))
            case op if op in _INVERSES:
                target = apply(_INVERSES[op], target)
            case _:
                return None
        term = term.args[holders[0]]
    return target


def boundaries(attempt: ProofAttempt, task: SignTask, variable: Node) -> Iterator[Node]:
    """The values of a variable at which a fact stops holding."""
    for fact in task.region.facts:
        is_bound = fact.op in ("ge", "gt") and variable in fact.free
        if is_bound and (root := _solve(fact.args[0], ZERO, variable)) is not None:
            yield attempt.tidy(root)


def _guesses(attempt: ProofAttempt, task: SignTask, variable: Node, slope: Node) -> Iterator[Node]:
    known = task.region[variable]
    yield from (literal(end) for end in (known.low, known.high) if is_finite(end))
    yield from boundaries(attempt, task, variable)
    for other in variables(task.gap):
        yield from (other, negative(other)) if other is not variable else ()
    factors = attempt.factors(slope)
    terms = [(factor, ZERO) for factor, times in (factors[1] if factors else ()) if times > 0]
    small = [n for n in postorder([task.gap]) if n.args and variable in n.free and size(n) < 8]
    terms += [
        (term, target) for term in small[: budgets.MAX_ANCHOR_TERMS] for target in (ZERO, _ONE)
    ]
    for term, target in terms:
        if variable in term.free and (root := _solve(term, target, variable)) is not None:
            yield root


def zeros(attempt: ProofAttempt, task: SignTask, variable: Node, slope: Node) -> list[Node]:
    """Values of a variable, in terms of the others, where the gap seems to vanish or to turn."""
    values: Values = {}
    for i, (each, span) in enumerate(task.region.intervals(task.region.box).items()):
        low, high = span.lo[0], span.hi[0]
        start = max(low, min(high - 2, -1))
        point = start + (min(high, start + 2) - start) * _SPREAD[i % len(_SPREAD)]
        point = np.round(point) if each.type == "int" and each is not variable else point
        values[each] = between(point, point)
    guesses = list(dict.fromkeys(_guesses(attempt, task, variable, slope)))
    operations = enclose(guesses, values)
    numbers, ends = _familiar()
    ends = np.concatenate([ends, *(values[each].ends for each in guesses)], axis=1)
    candidates, span = [*numbers, *guesses], task.region.enclosure(variable)
    inside = (ends[1] >= span.lo) & (ends[0] <= span.hi)
    for i, each in enumerate(guesses, len(numbers)):  # a curve need only cross the range somewhere
        reach = task.region.enclosure(each) & span
        inside[i] = reach.lo[0] <= reach.hi[0]
    at = {each: values[each] for each in task.region.box} | {variable: Interval(ends)}
    attempt.spend(budgets.anchoring(operations + enclose([task.gap, slope], at)))
    found: dict[float, Node] = {}
    for term in (task.gap, slope) if len(task.gap.free) > 1 else (task.gap,):
        near = _is_near_zero(at[term]) & inside & (ends[1] - ends[0] < 1e-6)
        for i in np.flatnonzero(near)[: budgets.MAX_NEAR_ZEROS]:
            place = round(float(ends[0, i]), 9)
            if len(found) < budgets.MAX_ANCHORS and place not in found:
                anchor = attempt.tidy(candidates[i])
                if attempt.vanishes(substitute(term, {variable: anchor}), task.region):
                    found[place] = anchor
        if found and term is task.gap:
            attempt.tight.add(task)
    return list(found.values())


def _is_near_zero(value: Interval) -> Array:
    return (value.lo <= 0) & (value.hi >= 0) & (value.hi - value.lo < 1e-6)


def resting_point(
    attempt: ProofAttempt, task: SignTask, slopes: list[Node]
) -> dict[Node, Node] | None:
    """A point with simple coordinates at which the gap and all its slopes seem to vanish."""
    free, (numbers, ends) = variables(task.gap), _familiar()
    spans = [task.region.enclosure(each) for each in free]
    most = int(4000 ** (1 / len(free)))
    axes = [np.flatnonzero((ends[1] >= s.lo) & (ends[0] <= s.hi))[:most] for s in spans]
    grid = [each.ravel() for each in np.meshgrid(*axes)]
    values = {each: Interval(ends[:, picks]) for each, picks in zip(free, grid, strict=True)}
    if not len(grid[0]):
        return None
    attempt.spend(budgets.batch(enclose([task.gap, *slopes], values), len(grid[0])))
    near = np.ones(len(grid[0]), bool)
    for term in (task.gap, *slopes):
        near &= _is_near_zero(values[term])
    if near.sum() != 1:
        return None
    return {each: numbers[picks[near][0]] for each, picks in zip(free, grid, strict=True)}
