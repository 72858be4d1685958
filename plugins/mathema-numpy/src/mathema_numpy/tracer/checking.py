"""Hold a finished formula against the real function, on inputs that it has not seen."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy

from .. import budgets
from .running import Call, Point, Run, flattened
from .tape import CONSTANT, Array, Refusal, Tape

_STEPS = (0.3, 0.02, 1e-3, 1e-5, 1e-7, 1e-9)  # relative to each number
_TOLERANCE = 1e-9
_NUMPY: dict[Any, Any] = {
    sympy.Add: np.add, sympy.Mul: np.multiply, sympy.Pow: np.power, sympy.Abs: np.abs,
    sympy.Min: np.minimum, sympy.Max: np.maximum, sympy.And: np.logical_and,
    sympy.Or: np.logical_or, sympy.Not: np.logical_not, sympy.Eq: np.equal,
    sympy.Ne: np.not_equal, sympy.Lt: np.less, sympy.Le: np.less_equal, sympy.Gt: np.greater,
    sympy.Ge: np.greater_equal, sympy.ceiling: np.ceil, sympy.erf: np.vectorize(math.erf),
    sympy.erfc: np.vectorize(math.erfc), sympy.ITE: np.where,
    **{getattr(sympy, n): getattr(np, n) for n in ("exp", "log", "sin", "cos", "tanh", "floor")},
}  # fmt: skip


def evaluate(formula: Any, point: Point) -> Array:
    """A formula's value in floats. Each index is an axis, so a sum is one operation."""

    def under(scope: dict[Any, Array]) -> Any:
        return functools.cache(lambda x: step(x, scope))

    def bound(body: Any, ranges: Any, scope: dict[Any, Array]) -> Array:
        """The body, with a new last axis for each range."""
        for index, low, high in ranges:
            scope = {name: each[..., None] for name, each in scope.items()}
            scope[index] = np.arange(int(low), int(high) + 1)
        shape = np.broadcast_shapes(*(each.shape for each in scope.values()))
        return np.broadcast_to(values(scope)(body), shape)

    known: dict[int, tuple[Any, Any]] = {}

    def values(scope: dict[Any, Array]) -> Any:
        return known.setdefault(id(scope), (scope, under(scope)))[1]

    def step(x: Any, scope: dict[Any, Array]) -> Array:
        of = values(scope)
        if isinstance(x, sympy.Indexed):
            return point[str(x.base)][tuple(np.asarray(of(i)).astype(int) for i in x.indices)]
        if x.is_Symbol:
            return scope[x] if x in scope else point[x.name]
        if not x.args:
            return np.float64(bool(x)) if x.is_Boolean else np.float64(_real(x))
        if isinstance(x, sympy.Sum | sympy.Product):
            used = {index: each for index, each in scope.items() if x.function.has(index)}
            terms = bound(x.function, x.limits, used)
            axes = tuple(range(-len(x.limits), 0))
            return terms.sum(axes) if isinstance(x, sympy.Sum) else terms.prod(axes)
        if isinstance(x, sympy.Piecewise):
            tests = [np.asarray(of(test), bool) for _, test in x.args]
            return np.select(tests, [of(each) for each, _ in x.args], np.nan)
        if x.func in _NUMPY:
            args, ufunc = [of(each) for each in x.args], _NUMPY[x.func]
            return functools.reduce(ufunc, args) if getattr(ufunc, "nin", 1) == 2 else ufunc(*args)
        leaves = [
            leaf for each in x.args for leaf in (each if isinstance(each, sympy.Tuple) else [each])
        ]
        leaves = [leaf for leaf in leaves if not leaf.is_number]

        def one(*numbers: float) -> float:
            return _real(x.xreplace(dict(zip(leaves, map(sympy.Float, numbers), strict=True))))

        return np.vectorize(one, [float])(*map(of, leaves)) if leaves else np.float64(one())

    with np.errstate(all="ignore"):
        if isinstance(formula, sympy.tensor.array.ArrayComprehension):
            return bound(formula.function, formula.limits, {}).astype(float)
        of = values({})
        if isinstance(formula, sympy.NDimArray):
            return np.array([of(x) for x in sympy.flatten(formula)], float).reshape(
                tuple(map(int, formula.shape))
            )
        return np.asarray(of(formula), float)


def _real(number: Any) -> float:
    try:
        return float(number.evalf())
    except (TypeError, ValueError):  # not real
        return math.nan


def agree(ours: list[Array], theirs: list[Array], slack: list[Array] | None = None) -> bool:
    """Whether two results have the same shapes and, up to rounding, the same numbers."""
    if [each.shape for each in ours] != [each.shape for each in theirs]:
        return False
    for i, (x, y) in enumerate(zip(ours, theirs, strict=True)):
        size = abs(y[np.isfinite(y)]).max(initial=0.0)
        allowed = 1e-13 * size + (np.nan_to_num(slack[i]) if slack else 0.0)
        if not np.isclose(x, y, _TOLERANCE, allowed, equal_nan=True).all():
            return False
    return True


def _holds_at(call: Call, formulas: list[Any], point: Point) -> bool:
    ours, theirs = [evaluate(each, point) for each in formulas], flattened(call.real(point))
    if agree(ours, theirs):
        return True
    # Where terms cancel, allow what a change in the inputs' last digits does to the formula.
    random, slack = np.random.default_rng(0), [np.zeros(each.shape) for each in ours]
    for _ in range(4):
        shaken = {n: x * (1 + 1e-12 * random.uniform(-1, 1, x.shape)) for n, x in point.items()}
        for total, formula, value in zip(slack, formulas, ours, strict=True):
            total += np.minimum(abs(evaluate(formula, shaken) - value), 1e-6 * (1 + abs(value)))
    floor = 1e-14 * max((abs(np.nan_to_num(x)).max() for x in point.values()), default=0.0)
    return agree(
        ours, theirs, [each + floor * (x == 0) for each, x in zip(slack, ours, strict=True)]
    )


def _path(tape: Tape) -> list[bytes]:
    """The same for two runs that take the same branches and do the same operations."""
    tests = [x.tobytes() for ids, outcomes in tape.tests for x in (tape.operands[ids], outcomes)]
    fixed = tape.kind[: tape.size] == CONSTANT
    compared = [tape.operands[ids[tape.is_equality(ids)], 1] for ids, _ in tape.tests]
    return [*tests, fixed.tobytes(), *(tape.values[x][fixed[x]].tobytes() for x in compared)]


def _moves(point: Point, step: float, random: np.random.Generator) -> Iterator[Point]:
    """Nearby points. The first moves every number; the later ones respect more structure."""

    def noise(x: Array) -> Array:
        return step * random.uniform(-1, 1, x.shape)

    yield {n: x + noise(x) * np.where(x == 0, 1.0, x) for n, x in point.items()}
    # An increasing function keeps every order, tie and zero.
    stretch, bend = step * random.uniform(0.2, 1, 2)
    yield {n: x * (1 + stretch + bend * abs(x) / (1 + abs(x))) for n, x in point.items()}
    for name, x in point.items():
        yield {**point, name: x * (1 + noise(x))}


def _single_moves(point: Point, random: np.random.Generator) -> Iterator[Point]:
    for name, x in point.items():
        for place in random.permutation(x.size)[:8]:
            for step in (1e-3, -1e-3):
                moved = x.copy()
                moved.flat[place] += step * (abs(moved.flat[place]) or 1.0)
                yield {**point, name: moved}


def fresh_points(call: Call, point: Point, run: Run) -> Iterator[Point]:
    """New inputs that meet a run's assumptions, the farthest first."""
    random, path = np.random.default_rng(0), _path(run.tape)
    nearby = (each for step in _STEPS for each in _moves(point, step, random))
    for candidates in (nearby, _single_moves(point, random)):
        for candidate in candidates:
            if all(np.array_equal(candidate[n], x, equal_nan=True) for n, x in point.items()):
                continue
            candidate = {name: np.asarray(each) for name, each in candidate.items()}
            try:
                again = call.trace(candidate)
            except Refusal:
                continue
            if again.error is None and _path(again.tape) == path:
                yield candidate


def check(call: Call, point: Point, run: Run, formulas: list[Any]) -> int:
    """How many fresh inputs the formulas were right on. Raises `Refusal` if they miss one."""
    if not _holds_at(call, formulas, point):
        raise Refusal("the traced formula does not give the function's own result")
    count = 0
    for fresh in fresh_points(call, point, run):
        if not _holds_at(call, formulas, fresh):
            raise Refusal("the traced formula is wrong on a fresh input")
        count += 1
        if count == budgets.FRESH_INPUTS:
            break
    if not count and not _pinned(run.tape):
        raise Refusal("no fresh input meets the assumptions, so the formula cannot be checked")
    return count


def _pinned(tape: Tape) -> bool:
    """Whether the assumptions give every input a value, so that there is no other to try."""
    fixed = set()
    for tests, outcomes in tape.tests:
        for test, outcome in zip(tests, outcomes, strict=True):
            op, sides = tape.parts(test)
            if op == ("eq" if outcome else "ne") and not tape.varies(sides).all():
                fixed.update(sides)
    inputs = (each.start + i for each in tape.inputs for i in range(math.prod(each.shape)))
    return all(entry in fixed or not tape.varies(entry) for entry in inputs)
