"""The verdict on two versions: run both, prove what runs cannot break, and explain."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

from mathema.claims import Point
from mathema.errors import MathemaError
from mathema.plain_data import assignments
from mathema.run.supervisor import Lost
from mathema.verdict.gathering import ENOUGH_RUNS

from .. import budgets
from . import exactly, proving, running
from .coverage import Coverage
from .running import Survey
from .settling import Settlement, pairs_of, settle, settle_by_cancelling
from .sides import Version
from .usage import Description, Usage, broken_call, describe, usage_of, variants
from .witnessing import UNEQUAL, Run, Runs, is_plain

Verdict = Literal[
    "differs", "unknown", "no-difference-found", "equivalent", "identical", "added", "removed"
]
WEAKEST_FIRST = ("differs", "unknown", "no-difference-found", "equivalent", "identical")
_REFUSED, _UNMADE = "each input was refused", "not every kind of call could be compared"
CANCELLING = 1e-3  # a larger gap, for the size of the results, is of results that are nearly 0


@dataclass(frozen=True)
class Comparison:
    """What was found of two versions."""

    verdict: Verdict
    reason: str = ""  # the proof's sketch, or what stopped it
    witness: Point | None = None
    call: str = ""  # at the witness
    old: str = ""  # what each version did there
    new: str = ""
    only_for: str = ""  # a condition outside which they are proven the same
    runs: int = 0
    notes: tuple[str, ...] = ()
    guard: str = ""


@dataclass(frozen=True)
class Wanted:
    """What counts as a difference, and how much is to be said of one."""

    narrowed: tuple[str, ...] = ()  # clauses such as `for x in [0, 1]`
    heeds_types: bool = True
    takes_all_inputs: bool = True  # of the annotations, and not only those that a claim would
    shrinks: bool = True
    explains: bool = True  # say where they differ, and note lesser differences


def compare(old: Version, new: Version, wanted: Wanted) -> Comparison:
    """The weakest verdict on any way of calling the old version."""
    try:
        before, after = (each.recall(describe, each.source) for each in (old, new))
        if broken := broken_call(before.parameters, after.parameters):
            return Comparison("differs", broken[1], call=broken[0])
        if before.is_async != after.is_async:
            since = "is now" if after.is_async else "is no longer"
            return Comparison("differs", f"{since} async", call="(...)")
        usual = old.recall(usage_of, old.source, wanted.narrowed, old.settings)
        if not wanted.takes_all_inputs:
            usual = replace(usual, coverage=Coverage())
        usages = list(variants(usual, before.parameters, after.parameters))
        return _weakest(list(_each_way(old, new, usages, (before, after), wanted)))
    except Lost as lost:
        where = f"at {assignments(lost.point)}, a version" if lost.point else "mathema's own work"
        return Comparison("unknown", f"{where} {lost.how}; narrow the domain with --for")
    except MathemaError as error:
        return Comparison("unknown", str(error).replace("a `for` clause", "--for"))


def _each_way(
    old: Version,
    new: Version,
    usages: Sequence[Usage],
    described: tuple[Description, Description],
    wanted: Wanted,
) -> Iterator[Comparison]:
    """Up to the first difference. Only the usual call must be one that can be made."""
    deadline = time.monotonic() + budgets.PATIENCE * old.settings.timeout
    for usage in usages:
        try:
            found = _Comparer(old, new, usage, described, wanted).compare(deadline)
        except MathemaError as error:
            if usage is usages[0]:
                raise
            found = Comparison("unknown", f"{_UNMADE}: {error}".replace("a `for` clause", "--for"))
        yield found
        if found.verdict == "differs":
            return


def _weakest(found: Sequence[Comparison]) -> Comparison:
    """A way to call it that tells nothing leaves the others' runs standing, but no proof."""
    idle = [each for each in found if each.reason.startswith((_REFUSED, _UNMADE))]
    taken = [each for each in found if each not in idle] or found
    weakest = min(taken, key=lambda each: WEAKEST_FIRST.index(each.verdict))
    if idle and weakest.verdict in ("identical", "equivalent"):
        return replace(weakest, verdict="no-difference-found", reason=idle[0].reason)
    return weakest


class _Comparer:
    def __init__(
        self,
        old: Version,
        new: Version,
        usage: Usage,
        described: tuple[Description, Description],
        wanted: Wanted,
    ) -> None:
        self._usage, self._wanted = usage, wanted
        self._before, self._after = described
        written = {each.name: each.annotation for each in self._after.parameters}
        changed = (each for each in usage.passed if each.annotation != written.get(each.name))
        as_before = replace(usage, annotations={each.name: each.annotation for each in changed})
        self._old, self._new = old.called(usage), new.called(as_before)
        self._runs = Runs(self._old, self._new, wanted.heeds_types)
        self._lifted = Survey(), Survey()
        omitted = (
            omission.text
            for omission in usage.coverage.omissions
            if any(omission.matters_to(each.reading) for each in described)
        )
        self._omitted = next(omitted, "")  # inputs that the formulas are not about

    def compare(self, deadline: float) -> Comparison:
        runs = self._runs
        runs.deadline = deadline
        runs.require_time()
        first = self._old.recall(running.search, self._before.constants, budgets.FIRST_POINTS)
        runs.add_old(first.outcomes)
        # Formulas help to shrink and to explain a witness, so they are wanted even with one.
        if self._wanted.shrinks or not runs.witness():
            self._lift([each.point for each in first.outcomes])
        settled = Settlement(proving.Attempt())
        if not (witness := runs.witness()):
            settled = settle(self._new.version, *self._lifted, self._wanted.heeds_types)
            self._follow(settled.attempt.leads)
            if settled.line and self._omitted:
                settled = Settlement(proving.Attempt(obstacle=self._omitted))
            witness = runs.witness(bool(settled.line))
        if not (witness or settled.attempt.is_bitwise):
            runs.require_time()
            witness = self._search(bool(settled.line))
        found = self._difference(witness) if witness else self._sameness(settled)
        guessed = [f"guessed {self._usage.guesses}"] if self._usage.guesses else []
        count = sum(run.gap.kind != "unrun" for run in runs)
        return replace(found, runs=count, notes=(*found.notes, *guessed), guard=first.guard)

    def _lift(self, points: Sequence[Point]) -> None:
        old, new = self._old.recall(running.lift, points), self._new.ask(running.lift, points)
        self._lifted, self._runs.graphs = (old, new), (old.graphs, new.graphs)
        self._runs.add_old(old.outcomes)
        self._runs.add_new(new.outcomes)

    def _follow(self, leads: Sequence[Any]) -> None:
        for run in islice(self._runs, 1) if leads else ():
            self._runs.add_old(self._old.ask(running.near, run.old.point, leads))

    def _search(self, is_proven: bool) -> Run | None:
        """Each version varies the inputs that take its own code a new way."""
        constants = (*self._after.constants, *self._before.constants)
        count = budgets.FIRST_POINTS if is_proven else budgets.MAX_POINTS
        self._runs.add_new(self._new.ask(running.search, constants, count).outcomes)
        if (witness := self._runs.witness(is_proven)) or is_proven:
            return witness
        self._runs.add_old(self._old.reseeded().ask(running.search, constants, count).outcomes)
        return self._runs.witness()

    def _difference(self, run: Run) -> Comparison:
        only_for = ""
        run = self._runs.shrunk(run) if self._wanted.shrinks else run
        coverage = self._usage.coverage
        has_other_ways = coverage.forms or coverage.odd_defaults or coverage.fields
        is_partial = self._usage.left_out or self._omitted or has_other_ways
        pairs = [] if is_partial else pairs_of(*self._lifted)
        if self._wanted.explains and pairs:
            others = islice(filter(is_plain, self._runs), budgets.MAX_JUDGED)
            differing, version = [each.old for each in (run, *others)], self._new.version
            only_for = version.ask(proving.condition_of, pairs, differing, version.settings.timeout)
        told = self._runs.told(run, only_for)
        return Comparison("differs", "", told.witness, told.call, told.old, told.new, told.texts[0])

    def _sameness(self, settled: Settlement) -> Comparison:
        if doubt := self._doubt():
            return Comparison("unknown", doubt)
        notes = tuple(self._notes()) if self._wanted.explains else ()
        if self._usage.left_out:
            return Comparison("no-difference-found", self._usage.left_out, notes=notes)
        if not settled.line and self._before.parameters == self._after.parameters:
            versions = self._old.version, self._new.version
            settled = settle_by_cancelling(*versions, self._wanted.narrowed) or settled
        if not settled.line:
            return Comparison("no-difference-found", settled.attempt.obstacle, notes=notes)
        has_gap = any(run.gap.kind in UNEQUAL for run in self._runs)
        is_identical = settled.attempt.is_bitwise and not has_gap
        (sketch,) = self._runs.told(None, settled.line.sketch).texts
        notes = (settled.line.note, *notes) if settled.line.note else notes
        if arrays := ", ".join(f"`{name}`" for name in self._usage.coverage.arrays):
            notes += (f"arrays are taken as vectors of one length, and never empty: {arrays}",)
        return Comparison("identical" if is_identical else "equivalent", sketch, notes=notes)

    def _doubt(self) -> str:
        """What keeps the runs from being evidence."""
        runs = self._runs
        for run in runs:
            for stopped in (run.new.stopped, run.old.stopped):
                if stopped.startswith("tried to"):
                    return f"{runs.told(run).call} {stopped}; --allow-effects permits it"
            was_quick = not run.old.stopped and run.old.lines < budgets.QUICK_LINES
            if was_quick and run.new.stopped.startswith("did not return"):
                return runs.in_words(run)
        made = [run for run in runs if run.gap.kind != "unrun"]
        if len(made) < min(ENOUGH_RUNS, max(1, len(list(runs)))):
            return f"only {len(made)} inputs could be run; give the domain with --for"
        for run in islice((each for each in made if each.gap.kind != "none"), 2):
            runs.confirm(run)  # or else the gaps are not rounding's
        is_certain = all(runs.graphs) and not (self._usage.guesses or self._usage.left_out)
        if not is_certain and all(run.old.error for run in made):
            return f"{_REFUSED}, as in {runs.told(made[0]).call}; give the domain with --for"
        return ""

    def _notes(self) -> Iterator[str]:
        runs = self._runs
        widest = {run.gap.kind: run for run in sorted(runs, key=_rounding_size)}
        if "outright" in widest:
            yield f"rounding can change the outcome: {runs.in_words(widest['outright'])}"
        elif "numbers" in widest:
            gap, call = widest["numbers"].gap, runs.told(widest["numbers"]).call
            size = f"{abs(gap.old - gap.new):.2g} in {max(abs(gap.old), abs(gap.new)):.2g}"
            yield f"the largest rounding difference found is {size}, at {call}"
        if "overflow" in widest:
            yield f"they differ in overflow: {runs.in_words(widest['overflow'])}"
        if "message" in widest:
            yield f"an error's message changed: {runs.in_words(widest['message'])}"
        if odd := self._on_non_finite_arguments():
            yield f"they differ for nan or infinite arguments: {runs.in_words(odd)}"

    def _on_non_finite_arguments(self) -> Run | None:
        typical = next((run.old.point for run in self._runs if not run.old.error), {})
        narrowed = {clause.split()[1] for clause in self._wanted.narrowed}
        floats = [n for n, value in typical.items() if type(value) is float and n not in narrowed]
        points = [{**typical, name: odd} for name in floats for odd in (math.nan, math.inf)]
        try:
            runs = self._runs.at(points)
        except Lost:
            return None
        return next((run for run in runs if run.gap.kind in ("outright", "overflow")), None)


def _rounding_size(run: Run) -> tuple[bool, float]:
    """Everyday inputs say more than others, and a result that cancels says little."""
    relative = run.gap.relative
    return exactly.is_everyday(run.old), relative if relative < CANCELLING else 0.0
