"""Run a witness again in a clean state, and find the earlier calls that it needs, if any."""

from __future__ import annotations

import warnings
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mathema.claims import Point
from mathema.plain_data import assignments, portable
from mathema.results import Probe
from mathema.run.supervisor import Lost, Pool
from mathema.run.tasks import Checked, Task, perform
from mathema.sandbox.calling import Interrupted, guard, guarding
from mathema.sources.builtin_names import is_builtin

MAX_SHOWN = 3  # of the earlier runs
MAX_HISTORY = 20_000
_NOT_REPEATED = "it did not happen again in a fresh process, so something else bears on the result"


def confirm(task: Task, checked: Checked, pool: Pool) -> Checked:
    """What a task found, with each counterexample saying what must be run before it."""
    if not any(each.verdict == "falsified" for each in checked.results):
        return checked
    if task.claim is None or is_builtin(task.claim) or task.claim.is_invariant:
        return checked
    (result,) = checked.results
    confirmation = _Confirmation(task, pool)
    with suppress(Lost):  # a real run has broken the claim, whatever else is found
        probes = tuple(map(confirmation.confirmed, result.probes))
        checked = replace(checked, results=[replace(result, probes=probes)])
    return checked


class _Confirmation:
    def __init__(self, task: Task, pool: Pool) -> None:
        self._task, self._pool = task, pool
        self._needed: dict[str, Sequence[Point] | None] = {}

    def confirmed(self, probe: Probe) -> Probe:
        if probe.verdict != "falsified" or probe.line == "policy" or probe.witness is None:
            return probe
        if (key := repr(probe.witness)) not in self._needed:
            self._needed[key] = self._runs_before(probe.witness)
        earlier = self._needed[key]
        if earlier is None:
            return replace(probe, note="; ".join(filter(None, [probe.note, _NOT_REPEATED])))
        lead = f"after {_told(earlier)}, " if earlier else ""
        return replace(probe, counterexample=lead + probe.counterexample)

    def _runs_before(self, witness: Point) -> Sequence[Point] | None:
        """Few runs after which the witness breaks the claim; None if there are none."""

        def breaks_after(earlier: Sequence[Point]) -> bool:
            return bool(
                self._pool.run(_breaks, [self._task, earlier, witness], self._task.settings)
            )

        if breaks_after([]):
            return []
        history = self._pool.run(_history, [self._task], self._task.settings)
        shown = repr(witness)
        last = max((i for i, each in enumerate(history) if repr(each) == shown), default=0)
        for earlier in ([witness] * last, history[:last]):
            if breaks_after(earlier):
                return _shortened(earlier, breaks_after)
        return None


def _shortened(runs: list[Point], suffices: Callable[[Sequence[Point]], bool]) -> list[Point]:
    end = bisect_left(range(len(runs)), True, key=lambda n: suffices(runs[:n]))
    kept = bisect_left(range(end), True, key=lambda n: suffices(runs[end - n : end]))
    return runs[end - kept : end]


def _told(runs: Sequence[Point]) -> str:
    texts = [assignments(each) or "no input" for each in runs]
    if len(set(texts)) == 1:
        return f"a run at {texts[0]}" if len(runs) == 1 else f"{len(runs):,} runs at {texts[0]}"
    more = f" and {len(runs) - MAX_SHOWN:,} more" if len(runs) > MAX_SHOWN else ""
    return f"runs at {'; '.join(texts[:MAX_SHOWN])}{more}"


def _history(task: Task, progress: Any) -> list[Point]:
    """The points that the task runs, in order."""
    announce, points = guard.announce, list[Point]()

    def noted(point: Mapping[str, Any] | None) -> None:
        if point is not None and len(points) < MAX_HISTORY:
            points.append(portable(point))
        announce(point)

    guard.announce = noted
    try:
        perform(task, progress)
    finally:
        guard.announce = announce
    return points


def _breaks(task: Task, earlier: Sequence[Point], witness: Point, progress: Any) -> bool:
    """False only if the witness is seen to pass. One that cannot be rebuilt stands as it is."""
    from mathema.search.trials import Trials
    from mathema.semantics.problem import Problem

    assert task.claim
    function, funcs = task.source.load()
    claim = replace(task.claim, funcs=funcs.get(task.claim.name, task.claim.funcs))
    trials = Trials(Problem(function, claim), [], task.settings.seed)
    if trials.estimated or "roundoff" in trials.problem.kinds():
        return True
    with guarding(task.settings.allow_effects), warnings.catch_warnings(), suppress(Interrupted):
        warnings.simplefilter("ignore")
        for point in filter(None, map(trials.restored, earlier)):
            trials.runner.run(point)
        last = trials.restored(witness)
        return last is None or trials.runner.run(last).status != "passed"
    return True
