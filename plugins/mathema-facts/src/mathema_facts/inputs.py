"""`is_empty_safe` and `is_representation_safe`: inputs that callers pass without thinking."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from mathema import Result
from mathema.claims import Point
from mathema.plugin import Fault, Outcome

from .survey import Survey, differ, is_evidence, is_sound
from .usage import TEXT
from .values import mapped, numbers

_FLOOR_SHARE = 1e-9  # of the usual results: a smaller gap is rounding around zero
_WHOLE = (1, 0, 2, -1, *range(3, 30), *range(-2, -12, -1), 100, 1000)


def is_empty_safe(survey: Survey) -> Iterator[Result]:
    """An empty vector or string gets a result, or an error that the function raises on purpose."""
    regions = survey.values.regions
    names = survey.about("is_empty_safe", ("real", "int", "complex", "set", "language", "coded"))
    blanks: list[Point] = []
    vectors = [n for n, r in regions.items() if r.shape and isinstance(r.shape[0], str)]
    for name in names:
        if name in vectors:
            blanks.append({each: [] for each in _as_long_as(survey, name, vectors)})
        elif regions[name].kind == "language" or survey.usage.kinds.get(name) == TEXT:
            blanks.append({name: ""})
    if not blanks:
        return
    has_index = any(
        isinstance(survey.scope.run(point).error, IndexError)
        for name in survey.about("", ["int"])
        for point in survey.admitted(
            [{**survey.anchors[0], name: 1000}] * (not regions[name].shape)
        )
    )

    def judge(outcome: Outcome) -> Fault | bool:
        # Other strings may fail in just the same way, as they do in a parser or a lookup.
        if isinstance(outcome.error, KeyError | ValueError) and "" in outcome.point.values():
            return True
        if isinstance(outcome.error, IndexError) and has_index:  # not for emptiness alone
            return True
        if outcome.error and not outcome.deliberate:
            return survey.fault(outcome)
        return not outcome.stopped

    around = [point for point in survey.typical if survey.scope.run(point).returned]
    points = {repr(p): p for p in ({**point, **blank} for point in around for blank in blanks)}
    allowed = list(filter(survey.scope.meets_premises, points.values()))
    if allowed or not points:  # an annotation may demand some elements
        yield survey.never("is_empty_safe", judge, allowed)


def _as_long_as(survey: Survey, name: str, vectors: list[str]) -> list[str]:
    """The vectors that must have this one's length: by their domains, or else for calls to work."""
    regions, anchor = survey.values.regions, survey.anchors[0]
    same = [each for each in vectors if regions[each].shape[0] == regions[name].shape[0]]
    if same == vectors:
        return same
    shorter = {**anchor, **{each: anchor[each][:-1] or anchor[each] for each in same}}
    longer = {**anchor, **{each: anchor[each] + anchor[each][-1:] for each in same}}
    is_free = all(survey.scope.run(each).returned for each in survey.admitted([shorter, longer]))
    return same if is_free else vectors


def is_representation_safe(survey: Survey) -> Iterator[Result]:
    """Equal numbers give equal results, whether they come as 1, 1.0 or True."""
    regions = survey.values.regions
    about = survey.about("is_representation_safe")
    names = [name for name in about if not regions[name].scalar]
    if not names:
        return

    # Nobody passes True for a number, so only someone who states the claim is told about that.
    twins = partial(_twins, names=names, with_bools=bool(survey.subject.asked))

    def judge(outcome: Outcome) -> Fault | bool:
        if not is_sound(outcome):
            return is_evidence(outcome)
        for twin in twins(outcome.point):
            other = survey.scope.run(twin)
            if _disagrees(survey, outcome, other):
                first = survey.scope.describe(outcome)
                return Fault(f"{first}, but {survey.fault(other).text}", survey.fault(other).note)
        return True

    values = survey.values
    alone = survey.varied(_WHOLE[:4], names) if len(names) > 1 else ()
    together = (values.filled(lambda: values.random.choice(_WHOLE), 3) for _ in range(24))
    # Ints of a fixed width wrap around only when several inputs are large at once.
    drawn = (values.drawn() for _ in range(300 if survey.subject.declared else 0))
    rounded = ({**p, **{n: mapped(p[n], _nearest_whole) for n in names}} for p in drawn)
    points = chain(alone, survey.varied(_WHOLE, names[:1]), together, rounded)
    whole = [point for point in survey.admitted(points) if any(True for _ in twins(point))]
    yield survey.never(
        "is_representation_safe", judge, whole[: None if survey.subject.asked else 70]
    )


def _nearest_whole(x: float) -> float:
    return type(x)(round(x)) if abs(x) <= 1000 else x


def _twins(point: Point, names: list[str], with_bools: bool) -> Iterator[Point]:
    """The same point with its whole numbers in another type: each variable's, then all."""

    def other_type(x: Any) -> Any:
        return float(x) if type(x) is int else int(x) if x % 1 == 0 and abs(x) <= 1000 else x

    def as_bool(x: Any) -> Any:
        return bool(x) if x in (0, 1) else x

    seen = {repr(point)}
    scalars = [name for name in names if with_bools and not isinstance(point[name], list)]
    for change, among in ((other_type, names), (as_bool, scalars)):
        for chosen in (*([name] for name in among), among):
            twin = {**point, **{name: mapped(point[name], change) for name in chosen}}
            if repr(twin) not in seen:
                seen.add(repr(twin))
                yield twin


def _disagrees(survey: Survey, outcome: Outcome, other: Outcome) -> bool:
    if other.returned:
        ours, theirs = list(numbers(outcome.result)), list(numbers(other.result))
        usual = (each.result for each in survey.usage.anchors if is_sound(each))
        size = max((abs(x) for x in numbers(list(usual)) if isinstance(x, float)), default=0)
        differs = partial(differ, floor=_FLOOR_SHARE * size)
        is_same = len(ours) == len(theirs) and not any(map(differs, ours, theirs))
        # A function that does not even agree with itself is for `is_deterministic` to report.
        return not is_same and ours == list(numbers(survey.scope.run(outcome.point, True).result))
    # An int may be passed for a `float`; no other swap is promised to be taken.
    changed = [
        name for name, value in other.point.items() if repr(value) != repr(outcome.point[name])
    ]
    promised = all(
        survey.values.regions[name].annotation is float and type(other.point[name]) is int
        for name in changed
    )
    return promised and not other.deliberate and isinstance(other.error, TypeError | AttributeError)
