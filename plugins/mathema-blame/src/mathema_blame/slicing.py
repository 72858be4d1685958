"""Run a claim along one variable, through its witness or a typical point, for a plot."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import median_low
from typing import Any

from mathema import ir
from mathema.claims import Point, Term
from mathema.ir.exact import precision
from mathema.ir.ops import Undecided
from mathema.plain_data import assignments, leaves
from mathema.results import Slice
from mathema.sandbox.calling import Raised, guard
from mathema.search.runs import Run
from mathema.search.trials import Trials
from mathema.semantics.cases import Case, build_case, fixed_points
from mathema.semantics.problem import Problem
from mathema.semantics.value_reader import BadResult, NoEvidence
from mathema.settings import Settings

from .shadow import BITS, numbers, relative_error

POINTS, GLANCE, MAX_VARIABLES = 120, 12, 6
_NO_VALUE = (Raised, BadResult, NoEvidence, Undecided, ArithmeticError, ValueError, TypeError)
_WIDEST = 1e300  # so that the width of a range is a float


def slice_of(
    problem: Problem, witness: Point | None, stated: bool, settings: Settings
) -> Slice | None:
    """None if no variable is a number, or nothing that the claim compares is one."""
    if problem.unserved or problem.policy:
        return None
    if witness and not all(n in witness and witness[n] in d for n, d in problem.domains.items()):
        return None
    slicer = _Slicer(problem, stated, settings)
    centre = {name: witness[name] for name in problem.domains} if witness else slicer.typical()
    names = [
        name
        for name, value in (centre or {}).items()
        if problem.regions[name].kind in ("real", "int") and _is_number(_first(value))
    ][:MAX_VARIABLES]
    if not centre or not names:
        return None
    if len(names) > 1:
        names.sort(key=lambda name: _dullness(slicer.along(name, centre, bool(witness), GLANCE)))
    found = slicer.along(names[0], centre, bool(witness), POINTS // (1 + slicer.trials.estimated))
    has_values = any(math.isfinite(y) for _, values in found.sides for y in values)
    return found if has_values and len(found.xs) > 1 else None


def _dullness(each: Slice) -> tuple[bool, int]:
    """A slice tells most if the claim turns from true to false on it, and if its values vary."""
    values = {y for _, side in each.sides for y in side if math.isfinite(y)}
    return len(set(each.broken)) < 2, -min(len(values), GLANCE // 2)


class _Slicer:
    def __init__(self, problem: Problem, stated: bool, settings: Settings) -> None:
        self.problem, self.stated = problem, stated
        self.deadline = time.monotonic() + settings.call_timeout
        cases: list[Case] = []
        with suppress(ir.Declined):
            cases = [build_case(problem, fixed) for fixed in fixed_points(problem)]
        self.trials = Trials(problem, cases, settings.seed)
        resolved, written = _sides(problem.relation), _sides(problem.statement.relation)
        if not stated or not resolved or len(resolved) != len(written):
            calls = (t for t in problem.relation.walk() if t.value is problem.subject)
            resolved, written = [next(calls)], [Term("name", value="f")]
        pairs = sorted(
            zip(resolved, written, strict=True),
            key=lambda pair: all(t.value is not problem.subject for t in pair[0].walk()),
        )
        reader, relation = self.trials.runner.reader, problem.relation
        self.labels = [label for _, label in pairs]
        self.sides = [reader.value(side) for side, _ in pairs]
        # Where the first half of an implication is false, the sides of the second mean nothing.
        self.given = reader.condition(relation.args[0]) if relation.kind == "implies" else None

    def typical(self) -> Point | None:
        """A round number in each range, or else a draw that meets the premises."""
        domains, sizes = self.problem.domains, dict.fromkeys(self.problem.dimensions, 3)
        for attempt in range(200):
            point = {name: each.draw(self.trials.random, sizes) for name, each in domains.items()}
            for name, each in domains.items() if attempt < 20 else ():
                if each.region.kind in ("real", "int"):
                    grid = _grid(each.region, 1.0, False, 30)[0] or [_first(point[name])]
                    # The very middle is often 0, which hides much.
                    upper = [_rounded(x, grid[0]) for x in grid[len(grid) // 3 :]]
                    pick = self.trials.random.choice if attempt or each.region.shape else median_low
                    point[name] = _filled(point[name], lambda: pick(upper))  # noqa: B023
            inside = all(point[name] in each for name, each in domains.items())
            if inside and not self.trials.runner.shortfall(point):
                return point
        return None

    def along(self, name: str, centre: Point, is_witness: bool, count: int) -> Slice:
        domain, middle = self.problem.domains[name], _first(centre[name])
        grid, knee = _grid(domain.region, middle, is_witness, count)
        error_of = self._error(centre)
        xs, rows, broken, errors = [], [], [], []
        for x in sorted({*grid, middle}):
            point = {**centre, name: _with_first(centre[name], x)}
            if time.monotonic() > self.deadline:
                raise ir.Declined("the function is too slow to plot")
            if point[name] in domain:
                run = self.trials.runner.run(point)
                xs.append(float(x))
                broken.append(run.status == "broke" and (self.stated or run.truth is None))
                errors.append(error_of(run))
                rows.append([self._value(side, run) for side in self.sides])
        held = assignments({n: v for n, v in centre.items() if n != name or domain.region.shape})
        return Slice(
            name + "[0]" * len(domain.region.shape),
            held,
            tuple(xs),
            tuple(zip(self.labels, zip(*rows, strict=True), strict=False)),
            tuple(broken),
            tuple(errors),
            float(middle) if is_witness else None,
            knee,
        )

    def _value(self, side: Callable[[Any], Any], run: Run) -> float:
        if run.status == "outside":
            return math.nan
        self.trials.runner.reader.reset()
        guard.announce(run.point)
        try:
            env = self.problem.environment(run.point)
            value = side(env) if not self.given or self.given(env).strict else math.nan
            return float(value) if _is_number(value) else math.nan
        except (*_NO_VALUE, LookupError, AttributeError):
            return math.nan
        finally:
            guard.announce(None)

    def _error(self, centre: Point) -> Callable[[Run], float]:
        """The relative error of the claim's first call, wherever its graph does what it did."""
        case = self.trials.case_of(centre)
        calls = [c for c in case.calls if c.term.value is self.problem.subject] if case else []
        returns = calls[0].lifted.returns if calls else ()
        nodes = list(numbers(returns[0][1])) if len(returns) == 1 else []
        # A call inside a sum or an integral has a variable that no point gives.
        is_closed = case and all(node.free <= case.model.box.keys() for node in nodes)
        if not is_closed or all(node.type != "real" for node in nodes):
            return lambda run: math.nan
        in_floats, exactly = ir.float_evaluator(nodes), ir.exact_evaluator(nodes, (BITS,))

        def error(run: Run) -> float:
            results = [*leaves(next((c.result for c in run.calls if c.term is calls[0].term), ()))]
            env = self.trials.environment(run.point)
            if len(results) != len(nodes) or not all(map(_agree, results, in_floats(env))):
                return math.nan
            exact = exactly(env)
            with precision(BITS):
                known = all(each is not ir.UNDEFINED for each in exact)
                return max(map(relative_error, results, exact)) if known else math.nan

        return error


def _agree(result: Any, modelled: Any) -> bool:
    return (
        _is_number(result) and _is_number(modelled) and math.isclose(result, modelled, rel_tol=1e-6)
    )


def _sides(relation: Term) -> Sequence[Term]:
    """What a relation compares; of several, the conclusion or the first."""
    if relation.kind in ("and", "or", "not", "implies", "within"):
        return _sides(relation.args[relation.kind == "implies"])
    if relation.kind == "in" and relation.args[1].kind == "interval":
        return [relation.args[0], *relation.args[1].args]
    return relation.args if relation.kind in ("compare", "equivalent") else ()


def _grid(region: Any, centre: float, is_witness: bool, count: int) -> tuple[list[Any], float]:
    """Points across a range, and the size above which they are spaced by ratio; 0 if evenly."""
    low, high = (ir.nearest_float(end) for end in (region.range.low, region.range.high))
    reach = 2 * max(5.0, *(abs(float(x)) for x in (centre, low, high) if abs(x) < math.inf))
    low, high = (x if math.isfinite(x) else math.copysign(reach, x) for x in (low, high))
    low, high = (max(-_WIDEST, min(x, _WIDEST)) for x in (low, high))
    knee = 0.0
    if low > 0 and high > 1e4 * low:
        knee = low
    elif is_witness and 0 < abs(centre) < 1e-3 * (high - low) and low <= 0 <= high:
        knee = abs(centre) / 100
    knee = knee and max(knee, max(-low, high) / _WIDEST, 1 / _WIDEST)
    first, last = (math.asinh(x / knee) if knee else x for x in (low, high))
    steps = (first + (last - first) * i / count for i in range(1, count))
    grid = [low, *(knee * math.sinh(u) if knee else u for u in steps), high]
    return [round(x) for x in grid] if region.kind == "int" else grid, knee


def _rounded(x: float, low: float) -> float:
    """With as few digits as keep it near its place in a range."""
    return round(x, 1 - math.floor(math.log10(x - low))) if x > low else x


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) <= 1.7976931348623157e308


def _first(value: Any) -> Any:
    return _first(value[0]) if isinstance(value, list) and value else value


def _with_first(value: Any, x: Any) -> Any:
    return [_with_first(value[0], x), *value[1:]] if isinstance(value, list) else x


def _filled(value: Any, element: Callable[[], Any]) -> Any:
    return [_filled(each, element) for each in value] if isinstance(value, list) else element()
