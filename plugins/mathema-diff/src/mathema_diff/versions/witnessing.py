"""Keep the runs of two versions side by side, and find one that shows a real difference."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from mathema.claims import Point
from mathema.errors import MathemaError

from .. import budgets
from . import exactly, running
from .formulas import Graphs
from .outcomes import Gap, Outcome, gap_between, kinds_in
from .sides import Side

UNEQUAL = ("numbers", "outright")


class Run(NamedTuple):
    """Both versions at one point."""

    old: Outcome
    new: Outcome
    gap: Gap


class Told(NamedTuple):
    """A run in words, and some further texts, with no value that a version was told in private."""

    witness: Point | None
    call: str
    old: str
    new: str
    texts: list[str]


class Runs:
    """The evidence from runs. `graphs` are each version's, once it has been lifted."""

    def __init__(self, old: Side, new: Side, heeds_types: bool) -> None:
        self.old, self.new, self._heeds_types = old, new, heeds_types
        self.graphs: tuple[Sequence[Graphs], Sequence[Graphs]] = (), ()
        self.deadline = math.inf  # on the monotonic clock; only a backstop
        self._kept: dict[str, Run] = {}

    def __iter__(self) -> Iterator[Run]:
        return iter(self._kept.values())

    def require_time(self) -> None:
        """Raises `MathemaError` once it is too late for further work."""
        if time.monotonic() > self.deadline:
            raise MathemaError("the time ran out; raise --timeout, or narrow the domain with --for")

    def _paired(self, old: Sequence[Outcome], new: Sequence[Outcome]) -> list[Run]:
        pairs = zip(old, new, strict=True)
        return [Run(a, b, gap_between(a, b, self._heeds_types)) for a, b in pairs]

    def _keep(self, runs: list[Run]) -> list[Run]:
        self._kept |= {repr(run.old.point): run for run in runs}
        return runs

    def add_old(self, outcomes: Sequence[Outcome]) -> list[Run]:
        """Run the new version where the old one has been."""
        return self._keep(self._paired(outcomes, _outcomes(self.new, [e.point for e in outcomes])))

    def add_new(self, outcomes: Sequence[Outcome]) -> None:
        """Run the old version where only the new one has been."""
        fresh = [each for each in outcomes if repr(each.point) not in self._kept]
        self._keep(self._paired(_outcomes(self.old, [each.point for each in fresh]), fresh))

    def at(self, points: Sequence[Point]) -> list[Run]:
        """Runs that are not kept, since their points may lie outside the domain."""
        return self._paired(_outcomes(self.old, points), _outcomes(self.new, points))

    def told(self, run: Run | None, *texts: str) -> Told:
        """Each version veils its own words, and the new one the old one's too."""
        points = [run.old.point] if run else []
        old = self.old.ask(running.tell, points, texts)
        new = self.new.ask(running.tell, points, [*old.texts, *chain(*old.runs)])
        call, before = new.texts[len(texts) :] or ("", "")
        witness = points[0] if points and old.shows_points and new.shows_points else None
        return Told(witness, call, before, new.runs[0][1] if run else "", new.texts[: len(texts)])

    def in_words(self, run: Run) -> str:
        """What each version did."""
        told = self.told(run)
        return f"{told.call} {told.old} before, and now {told.new}"

    def witness(self, is_proven: bool = False) -> Run | None:
        """A run that shows more than rounding, and that shows it again in a clean state."""
        unequal = sorted((run for run in self if run.gap.kind in UNEQUAL), key=_least_doubtful)
        suspects = []
        for run in unequal[: budgets.MAX_JUDGED]:
            is_real = self._is_real(run)
            if is_real:
                self.confirm(run)
                return run
            if is_real is None and not is_proven:
                suspects.append(run)
        for run in filter(self._is_steady, suspects[: budgets.MAX_SUSPECTS]):
            self.confirm(run)
            return run
        return None

    def _is_real(self, run: Run) -> bool | None:
        """Whether a run shows more than rounding; None if only further runs can tell."""
        if run.gap.kind not in UNEQUAL:
            return False
        if run.gap.kind == "outright" and _differs_in_kind(run):
            return True
        exact = exactly.differs_exactly(*self.graphs, run.old)
        return (is_plain(run) or None) if exact is None else exact

    def _is_steady(self, run: Run) -> bool:
        if run.gap.kind == "numbers" and run.gap.relative < exactly.STEADY_SHARE:
            return False
        self.require_time()
        nearby = [each.gap for each in self.at(exactly.nudged(run.old.point))]
        if run.gap.kind == "outright":
            return all(each.kind == "outright" for each in nearby)
        return exactly.is_steady(run.gap, nearby)

    def confirm(self, run: Run) -> None:
        """Raises `MathemaError` if a version does not even agree with itself."""
        for again in self.at([run.old.point] * 2):
            gaps = gap_between(run.old, again.old), gap_between(run.new, again.new)
            if any(each.kind not in ("none", "message") for each in gaps):
                cause = "does not do the same twice, so the versions cannot be compared"
                raise MathemaError(f"{self.told(run).call} {cause}")

    def shrunk(self, run: Run) -> Run:
        """A simpler witness. Each round takes the shortest of all that a shrinker offers."""
        visited = set()
        for _ in range(budgets.SHRINKING_ROUNDS):
            visited.add(repr(run.old.point))
            offered = self.old.ask(running.simpler, run.old.point)
            simpler = self.add_old([each for each in offered if repr(each.point) not in visited])
            simpler.sort(key=lambda each: len(repr(each.old.point)))
            better = next(filter(self._is_real, simpler), None)
            run = better or run
            if better is None or time.monotonic() > self.deadline:
                break
        return run


def _outcomes(side: Side, points: Sequence[Point]) -> list[Outcome]:
    return side.ask(running.run_all, points) if points else []


def is_plain(run: Run) -> bool:
    """Whether the versions differ, at an everyday input, by more than rounding plausibly could."""
    if run.gap.kind == "outright":
        return exactly.is_everyday(run.old)
    return run.gap.kind == "numbers" and exactly.is_plainly_apart(run.gap, run.old)


def _least_doubtful(run: Run) -> tuple[bool, bool, float]:
    return not exactly.is_everyday(run.old), run.gap.kind != "outright", -run.gap.relative


def _differs_in_kind(run: Run) -> bool:
    """Whether they differ in what no formula holds: a type, or what became of the arguments."""
    if run.old.error or run.new.error:
        return False
    has_changed = [repr(each.given) != repr(each.left) for each in (run.old, run.new)]
    return kinds_in(run.old.value) != kinds_in(run.new.value) or len(set(has_changed)) > 1
