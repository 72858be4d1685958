"""The points that all the built-in claims share, and what they have in common."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, islice
from typing import Any

from mathema import Result
from mathema.claims import Point, Region
from mathema.ir import Node, Span
from mathema.plugin import Fault, Formula, Judge, Outcome, Subject, examples

from .usage import Usage, is_misuse
from .values import Values, mapped, numbers

EVERYDAY = 1e9  # with no claim stated, inputs stay within this factor of 1
_LANDMARKS = (0, 1, -1, 0.5, 2, -2, -0.5, 10, -10, 1000, -1000, 1e-3, EVERYDAY, -EVERYDAY, 1e-9)
REACH = 1000  # how far, as a factor, an intended input may lie from the documented ones
RELATIVE = 1e-6  # the allowance of `==`


def is_sound(outcome: Outcome) -> bool:
    """Whether a call returned with no nan, infinity or complex number."""
    return outcome.returned and all(
        isinstance(each, int) or (isinstance(each, float) and math.isfinite(each))
        for each in numbers(outcome.result)
    )


def is_evidence(outcome: Outcome) -> bool:
    """Whether a call ran to its end on values that the function takes."""
    return not outcome.stopped and not is_misuse(outcome)


def differ(first: Any, second: Any, floor: float) -> bool:
    """Whether two numbers are further apart than rounding would explain."""
    try:
        return bool(abs(first - second) > max(floor, RELATIVE * max(abs(first), abs(second))))
    except OverflowError:
        return bool(first != second)


def place(span: Span | None) -> str:
    """A place in the source, with its text."""
    return f"{span}  `{span.text}`" if span and span.text else str(span or "")


class Survey:
    """One function, called in the way that it is meant to be."""

    def __init__(self, subject: Subject, usage: Usage) -> None:
        self.subject, self.usage, self.scope = subject, usage, usage.scope
        self.values = Values(subject, usage.scope)
        self.anchors = [each.point for each in usage.anchors]

    @property
    def formulas(self) -> Sequence[Formula]:
        """What the code computes, if that is known for every input."""
        return [] if self.usage.has_text or self._is_in_counts else self.scope.formulas

    @property
    def _is_in_counts(self) -> bool:
        """Whether an answer might quote a formula whose variables count cents or days."""
        is_coded = any(each.coding and each.scalar for each in self.values.regions.values())
        return is_coded and {*self.subject.asked} not in ({"is_defined"}, {"is_deterministic"})

    @property
    def obstacle(self) -> str:
        """Why there are no formulas."""
        if self._is_in_counts:
            return "exact numbers and times are only sampled here"
        return "text is only sampled" if self.usage.has_text else self.scope.obstacle

    def about(self, name: str, kinds: Iterable[str] = ("real", "int")) -> list[str]:
        """The variables of these kinds that a claim is about: those it names, or all."""
        named = self.subject.asked.get(name)
        return [
            each
            for each, region in self.values.regions.items()
            if _kind(region) in kinds and (not named or {each, each.partition(".")[0]} & {*named})
        ]

    def admitted(self, points: Iterable[Point]) -> list[Point]:
        """The distinct points that lie in the scope."""
        distinct = {repr(point): point for point in points}
        return [point for point in distinct.values() if self.scope.admits(point)]

    @cached_property
    def typical(self) -> list[Point]:
        """Points close to the calls that are known to go through."""
        near = (self.values.near(self.anchors[i % len(self.anchors)], 0.3) for i in range(48))
        return self.admitted([*self.anchors, *near])

    @cached_property
    def points(self) -> list[Point]:
        """The typical points, then landmarks and coincidences of everyday size."""
        values = self.values
        marks = [*_LANDMARKS, *(sign * c for c in values.constants for sign in (1, -1))]
        mixed = (values.filled(lambda: values.random.choice(marks[:7]), 2) for _ in range(24))
        spread = islice(values.ordinary({}), 24)
        counts = self.about("", ["int"])[:1]
        small = self.varied(range(3, 40), counts) if counts else ()
        every = [*self.varied(marks), *self._tied(), *mixed, *spread, *small, *self._own(False)]
        return self.admitted([*self.typical, *every])

    @cached_property
    def everywhere(self) -> list[Point]:
        """The same; for a stated claim, also the far reaches of its domains."""
        return (
            self.admitted([*self.points, *self._own(True)]) if self.subject.asked else self.points
        )

    def varied(self, marks: Sequence[float], names: Sequence[str] = ()) -> Iterator[Point]:
        """Each mark in each variable alone, then in all at once."""
        anchor, values = self.anchors[0], self.values
        for mark in marks:
            for name in (each for each in values.numeric if not names or each in names):
                for value in _holding(anchor[name], mark):
                    yield {**anchor, name: values.cast(name, value)}
            yield values.filled(lambda: mark, 3)  # noqa: B023

    def _tied(self) -> Iterator[Point]:
        anchor, values = self.anchors[0], self.values
        for first, second in islice(combinations(values.numeric, 2), 30):
            if values.regions[first].shape == values.regions[second].shape:
                yield {**anchor, second: values.cast(second, anchor[first])}
                yield {**anchor, second: values.cast(second, mapped(anchor[first], lambda x: -x))}
        yield values.between(1, 9, 1)

    def _own(self, anywhere: bool) -> Iterator[Point]:
        """The domains' own edges and draws."""
        values = self.values
        for name, domain in values.domains.items():
            if values.is_free(name, anywhere) or name not in values.numeric:
                for edge in islice(domain.edges(values.sizes(3)), 60):
                    yield {**values.between(1, 9, 3), name: edge}
        if self.subject.asked:
            yield from (values.drawn(anywhere) for _ in range(500))

    def fault(self, outcome: Outcome, why: str = "", span: Span | None = None) -> Fault:
        """A finding about a run."""
        return Fault(self.scope.describe(outcome) + why, place(span or outcome.place))

    def never(
        self,
        name: str,
        judge: Judge,
        points: Sequence[Point],
        conditions: Sequence[tuple[Formula, Node]] | None = None,
        doubts: Sequence[tuple[Formula, Node]] = (),
    ) -> Result:
        """The core's verdict on a built-in claim, with the text that states it."""
        text = name.replace("[", "(").replace("]", ")")
        result = self.scope.never(name, text, judge, points, conditions, doubts)
        return replace(result, suggestion=text)

    def warn(
        self,
        name: str,
        judge: Judge,
        matters: Callable[[Outcome], bool],
        points: Sequence[Point],
        conditions: Sequence[tuple[Formula, Node]] | None = None,
        doubts: Sequence[tuple[Formula, Node]] = (),
    ) -> Result:
        """Like `never`; but unless the claim is stated, a fault must matter to be a warning.

        One that does not still falsifies the claim, which is then listed with the shapes.
        """

        def if_it_matters(outcome: Outcome) -> Fault | bool:
            finding = judge(outcome)
            return finding if not isinstance(finding, Fault) or matters(outcome) else False

        if self.subject.asked:
            return self.never(name, judge, points, conditions, doubts)
        if any(isinstance(if_it_matters(self.scope.run(p)), Fault) for p in points):
            return self.never(name, if_it_matters, points, conditions, doubts)
        result = self.never(name, judge, points, conditions, doubts)
        witness = result.probes[-1].witness  # a prover may have led to a new one
        is_idle = witness is not None and not matters(self.scope.run(witness))
        return replace(result, description=is_idle)

    @cached_property
    def _documented(self) -> dict[str, tuple[float, float]]:
        """The least and greatest value of each scalar that the examples show only as positive."""
        shown: dict[str, list[Any]] = {}
        for example in examples(self.subject.function, self.subject.parameters):
            for name in example.keys() & self.values.numeric:
                shown.setdefault(name, [self.anchors[0][name]]).append(example[name])
        return {
            name: (min(seen), max(seen))
            for name, seen in shown.items()
            if all(type(each) in (int, float) and each > 0 for each in seen)
        }

    def is_intended(self, point: Point) -> bool:
        """Whether a point has the signs, and roughly the sizes, of the docstring's examples."""
        return all(
            low / REACH <= x <= high * REACH
            for name, (low, high) in self._documented.items()
            for x in numbers(point[name])
        )


def _kind(region: Region) -> str:
    """A set of numbers counts as real. Numbers that stand for other values do not."""
    if region.coding:
        return "coded"
    is_numeric = region.members and all(
        type(m) is int or isinstance(m, float) for m in region.members
    )
    return "real" if is_numeric else region.kind


def _holding(value: Any, mark: float) -> Iterator[Any]:
    """The mark itself; or for a vector, as its first element, as all of them and as an offset."""
    if not isinstance(value, list):
        yield mark
    elif value:
        yield [next(_holding(value[0], mark), []), *value[1:]]
        yield mapped(value, lambda x: mark)
        yield mapped(value, lambda x: x + mark)
