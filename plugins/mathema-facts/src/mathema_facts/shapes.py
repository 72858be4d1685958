"""The function's shape. Each is an ordinary claim, about the inputs on which it is defined."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from mathema import Result
from mathema.claims import Point, Region
from mathema.ir import Range, nearest_float

from .survey import Survey, is_sound
from .values import MAX_WHOLE, mapped, numbers

MAX_VARIABLES = 8
_MODEST = 1e6  # beyond this, rounding could pass for a change of shape
_TRUE = ("proven", "holds")


def describe(survey: Survey) -> Iterator[Result]:
    """The shapes that the function has, and those that a run shows it to lack."""
    sound = [each for each in map(survey.scope.run, survey.points) if is_sound(each)]
    if survey.usage.has_text or not sound or not survey.values.numeric:
        return
    shapes = _Shapes(survey, [each.point for each in sound])
    results = [each.result for each in sound]
    if all(type(each) in (int, float) for each in results):
        if not any(survey.scope.run(point).stopped for point in survey.points):
            yield from shapes.range(results)
        for name in shapes.scalars[:MAX_VARIABLES]:
            yield from shapes.slope(name)
        for name in shapes.scalars[:MAX_VARIABLES]:
            yield from shapes.curvature(name)
        yield from shapes.parity()
    if all(any(True for _ in numbers(each)) for each in results):
        yield from shapes.symmetry()
        yield from shapes.idempotence(results)


class _Shapes:
    def __init__(self, survey: Survey, points: Sequence[Point]) -> None:
        self.survey, self.usage, self.regions = survey, survey.usage, survey.values.regions
        # A shape passes other terms in a variable's place, which its annotation must allow too.
        self.passed = [
            name
            for name in survey.values.numeric
            if name in self.usage.kinds and name not in survey.scope.constrained
        ]
        self.scalars = [name for name in self.passed if not self.regions[name].shape]
        self.points = [p for p in points if all(abs(x) <= _MODEST for x in numbers(p))]
        self.f = self.usage.call()
        self.may_fail = (
            not survey.formulas
            or any(each.lifted.failures for each in survey.formulas)
            or len(points) < len(survey.points)
        )
        has_counts = any(region.kind == "int" for region in self.regions.values())
        self.limit = str(MAX_WHOLE) if has_counts else "1e9"

    def _check(
        self, name: str, relation: str, points: Sequence[Point] = (), *clauses: str
    ) -> Result:
        head = [f"let |inf| be {self.limit}", *self.usage.clauses, *clauses]
        text = ", ".join([*head, *["assuming is_defined(f)"] * self.may_fail, relation])
        result = self.survey.subject.check(name, text, points or self.points)
        return replace(result, description=True, suggestion=result.statement)

    def _second(self, name: str) -> tuple[str, str, list[Point]]:
        """Another value of a variable: its name, its clause and points where it is the greater."""
        other, random = self.usage.unused(f"{name}2"), self.survey.subject.random
        is_whole = self.regions[name].kind == "int"
        points = []
        for point in self.points:
            step = 2 * random.randint(1, 3) if is_whole else (abs(point[name]) or 1) / 4
            for value in (random.choice(self.points)[name], point[name] + step):
                if value != point[name] and value in self.survey.scope.domains[name]:
                    low, high = sorted([value, point[name]])
                    points.append({**point, name: low, other: high})
        random.shuffle(points)
        return other, f"for {other} in {_domain_text(self.regions[name])}", points[:160]

    def slope(self, name: str) -> Iterator[Result]:
        other, clause, points = self._second(name)
        moved, ordered = self.usage.call({name: other}), f"assuming {name} <= {other}"
        if self._is_flat(name):
            flat = self._check(f"constant[{name}]", f"{self.f} == {moved}", points, clause)
            if flat.verdict in _TRUE:
                yield flat
                return
        tried = []
        for shape, op in (("increasing", "<="), ("decreasing", ">=")):
            relation = f"{self.f} {op} {moved}"
            tried.append(self._check(f"{shape}[{name}]", relation, points, clause, ordered))
            if tried[-1].verdict in _TRUE:
                yield tried[-1]
                return
        if all(each.verdict == "falsified" for each in tried):
            first, second = (each.probes[0] for each in tried)
            lack = replace(first, name=f"monotonic[{name}]", note=second.counterexample)
            yield replace(tried[0], name=lack.name, probes=(lack,))

    def _is_flat(self, name: str) -> bool:
        """Exactly, since tiny values all lie within the allowance of each other."""
        run, values = self.survey.scope.run, [point[name] for point in self.points[::7]]
        return all(
            run({**point, name: value}).result in (None, run(point).result)
            for point, value in zip(self.points, reversed(values), strict=False)
        )

    def curvature(self, name: str) -> Iterator[Result]:
        if self._is_flat(name):
            return
        call = self.usage.call
        if self.regions[name].kind == "int":
            ends, middle = f"{call({name: f'{name} - 1'})} + {call({name: f'{name} + 1'})}", self.f
            points, span = self.points, self.regions[name].range
            inside = [(span.low, f"{name} > {span.low}"), (span.high, f"{name} < {span.high}")]
            clauses = [f"assuming {text}" for end, text in inside if abs(end) < math.inf]
        else:
            other, clause, points = self._second(name)
            ends, middle = (
                f"{self.f} + {call({name: other})}",
                call({name: f"({name} + {other}) / 2"}),
            )
            clauses = [clause]
        lacks = []
        for shape, op in (("affine", "=="), ("convex", "<="), ("concave", ">=")):
            result = self._check(
                f"{shape}[{name}]", f"{middle} {op} ({ends}) / 2", points, *clauses
            )
            if result.verdict in _TRUE:
                yield result
                return
            lacks += [result] * (shape != "affine")  # which goes without saying
        yield from lacks

    def parity(self) -> Iterator[Result]:
        if len(self.regions) == len(self.scalars) == 1 and _is_even(self.regions[self.scalars[0]]):
            mirrored = self.usage.call({name: f"-{name}" for name in self.scalars})
            even = self._check("even", f"{mirrored} == {self.f}")
            odd = [] if even.verdict in _TRUE else [self._check("odd", f"{mirrored} == -{self.f}")]
            yield from odd if odd and odd[0].verdict in _TRUE else [even, *odd]

    def symmetry(self) -> Iterator[Result]:
        kinds = {_values_of(self.regions[name]) for name in self.passed}
        if len(self.passed) == 2 and len(kinds) == 1:
            first, second = self.passed
            swapped = self.usage.call({first: second, second: first})
            yield self._check("symmetric", f"{self.f} == {swapped}")

    def idempotence(self, results: Sequence[object]) -> Iterator[Result]:
        for name in self.passed[:1]:
            if self.regions[name].range != Range():
                return
            domain, is_real = self.survey.scope.domains[name], self.regions[name].kind == "real"
            if all(
                (mapped(each, nearest_float) if is_real else each) in domain for each in results[:8]
            ):
                result = self._check("idempotent", f"{self.usage.call({name: self.f})} == {self.f}")
                if len(self.passed) == 1 or result.verdict in _TRUE:
                    yield result

    def range(self, results: Sequence[float]) -> Iterator[Result]:
        """The tightest round bounds that no run has passed."""
        known = [1, -1, *(sign * c for c in self.survey.values.constants for sign in (1, -1))]
        low = _bound(min(results), known)
        high = _bound(-max(results), known)
        high = high if high is None else -high + 0
        tried = dict.fromkeys([(low, high), (low, None), (None, high)])
        for low, high in (pair for pair in tried if pair != (None, None)):
            start = "(-oo" if low is None else f"[{low}"
            name = f"range{start}, " + ("oo)" if high is None else f"{high}]")
            chain = " <= ".join(str(each) for each in (low, self.f, high) if each is not None)
            result = self._check(name, chain)
            if result.verdict in _TRUE:
                yield result
                return


def _domain_text(region: Region) -> str:
    """The domain of a scalar, as a claim would state it."""
    span = region.range
    if span == Range():
        return "Z" if region.kind == "int" else "R"
    low, high = (_end_text(end) for end in (span.low, span.high))
    start = "(" if span.low_open or span.low == -math.inf else "["
    stop = ")" if span.high_open or span.high == math.inf else "]"
    interval = f"{start}{low}, {high}{stop}"
    return f"{interval} subset Z" if region.kind == "int" else interval


def _end_text(end: Any) -> str:
    return str(int(end) if end % 1 == 0 else float(end)).replace("inf", "oo")


def _is_even(region: Region) -> bool:
    span = region.range
    return bool(span.low == -span.high and span.low_open == span.high_open)


def _values_of(region: Region) -> tuple[Any, ...]:
    """Equal for two variables that can take each other's place."""
    shape = tuple(size if isinstance(size, int) else None for size in region.shape)
    return region.kind, region.range, shape, region.annotation if shape else None


def _bound(least: float, known: Sequence[float]) -> float | None:
    """A round number just below the least result; failing that 0, if that is below it."""
    if abs(least) > _MODEST:
        return 0 if least > 0 else None
    close = [c for c in known if 0 <= least - c + 1e-12 <= 0.02 * abs(c)]
    if round(least, 2) == least and least not in (-1000, 1000, -_MODEST, _MODEST):
        close.append(least)
    bound = max(close, default=0 if least >= -1e-12 else -math.inf)
    return None if bound == -math.inf else int(bound) if bound % 1 == 0 else bound
