"""The unit of work: one claim, or the built-in ones, on one function. It always gets a verdict."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol

from ..claims import Point
from ..errors import ClaimError, StateLost, TargetError
from ..plain_data import assignments, leaves
from ..registry import registry
from ..results import Probe, Result
from ..sandbox.calling import guard, guarding
from ..sandbox.clock import clock, cut_short
from ..settings import LARGE, UNLIFTABLE, Settings
from ..sources.claim import Claim
from .supervisor import Lost, Pool


class Source(Protocol):
    """A way for a worker to get the function."""

    def load(self) -> tuple[Any, Mapping[str, Mapping[str, Any]]]:
        """The function, and by claim name the other functions that Python bound for it."""


@dataclass(frozen=True)
class Task:
    """`claim` is None for the built-in claims. `siblings` may be assumed by name."""

    key: str
    source: Source
    claim: Claim | None
    settings: Settings
    siblings: Sequence[Claim] = ()
    replay: Sequence[Point] = ()  # earlier witnesses, which are run first
    if_it_fits: bool = False  # a claim that does not fit the signature is dropped, not an error


@dataclass
class Checked:
    """What a task found. While it runs, the last result is provisional unless `settled`."""

    results: list[Result] = field(default_factory=list)
    effects: list[str] = field(default_factory=list)
    settled: bool = True
    misfit: str = ""
    plugins: list[str] = field(default_factory=list)  # those that took part
    guard: str = ""  # what was in force against side effects
    may_have_state: bool = False  # one call may have borne on the next
    reads: Any = ()  # what `watch_task` saw


def perform(task: Task, progress: Callable[[Checked], None] = lambda checked: None) -> Checked:
    """Do a task in this process, and note what it reads."""
    checked: Checked = registry().service("watch_task")(partial(_perform, task), progress)
    return checked


def _perform(task: Task, progress: Callable[[Checked], None]) -> Checked:
    from ..sources.builtin_names import is_builtin
    from ..verdict.check import Check
    from ..verdict.fitting import misfit

    try:
        function, funcs = task.source.load()
    except StateLost as lost:
        name, text = (task.claim.name, task.claim.text) if task.claim else ("is_defined", "")
        probe = Probe(name, "unknown", reason="state-lost", note=str(lost))
        return Checked([Result(name, text, (probe,), builtin=task.claim is None)])
    registry().used.clear()
    clock.reset()
    clock.has_run_out = task.settings.is_late
    siblings = {c.name: replace(c, funcs=funcs.get(c.name, c.funcs)) for c in task.siblings}
    claim = task.claim and replace(task.claim, funcs=funcs.get(task.claim.name, task.claim.funcs))
    claims = [*siblings.values(), *filter(None, [claim])]
    guard.is_inert = registry().service("is_inert")(function, claims)
    in_force = "" if task.settings.allow_effects else guard.name
    with guarding(task.settings.allow_effects) as effects, warnings.catch_warnings():
        warnings.simplefilter("ignore")

        def found(results: list[Result], settled: bool = True) -> Checked:
            used = sorted({"grammar", *registry().used})
            return Checked(results, list(effects), settled, "", used, in_force, not guard.is_inert)

        def report(results: list[Result], settled: bool) -> None:
            progress(found(results, settled))

        if claim and claim.is_invariant and isinstance(function, type):
            outcome = registry().service("invariant")(function, claim, task, report)
            return Checked(misfit=outcome) if isinstance(outcome, str) else found([outcome])
        if claim and task.if_it_fits and (reason := misfit(function, claim)):
            return Checked(misfit=reason)
        if claim is None or is_builtin(claim):
            results = registry().service("builtin")(function, claim, task.settings, report)
            if task.if_it_fits and results[0].probes[0].reason == "not-applicable":
                return Checked(misfit=results[0].probes[0].note)
        else:
            check = Check(
                function, claim, task.settings, siblings, lambda r, s: report([r], s), task.replay
            )
            results = [check.run()]
        return found(results)


def perform_isolated(task: Task, pool: Pool) -> Checked:
    """Do a task in a worker. A hang or a crash becomes part of the verdict."""
    try:
        done: Checked = pool.run(perform, [task], task.settings)
        return registry().service("confirm")(task, done, pool) if done.may_have_state else done
    except Lost as lost:
        if lost.progress is None:
            raise TargetError(f"loading `{task.key}` {lost.how}") from None
        checked: Checked = lost.progress
        in_lifting = not checked.settled and checked.results[-1].probes[0].note == UNLIFTABLE
        if in_lifting and lost.point is None and task.settings.lifts:
            # A lifter works out calls on constants, which may be as unruly as any. Runs still tell.
            settings = replace(task.settings, lifts=False, is_late=lost.timed_out)
            return perform_isolated(replace(task, settings=settings), pool)
        if (
            task.claim
            and _was_merely_long(lost)
            and not (checked.settled or task.settings.too_long)
        ):
            settings = replace(task.settings, too_long=(lost.point or {},))
            return perform_isolated(replace(task, settings=settings), pool)
        if not checked.settled:
            checked.results[-1] = _after_loss(
                checked.results[-1], task.key.rpartition(".")[2], lost
            )
        return checked
    except ClaimError as error:
        raise placed(error, task.claim) from None


def _was_merely_long(lost: Lost) -> bool:
    """Whether compiled code, which cannot be interrupted, was given a large whole number."""
    whole = (each for each in leaves(lost.point or {}) if type(each) is int)
    return lost.timed_out and any(abs(each) > LARGE for each in whole)


def placed(error: ClaimError, claim: Claim | None) -> ClaimError:
    """The error, with where its claim was declared."""
    if claim is None or not claim.file or error.cause.startswith(claim.file):
        return error
    return ClaimError(f"{claim.file}:{claim.line}: {error.cause}", error.text, error.at)


def _after_loss(result: Result, name: str, lost: Lost) -> Result:
    def amended(probe: Probe) -> Probe:
        if probe.verdict == "falsified":
            return probe
        if lost.point is None and lost.timed_out:
            return cut_short(probe, "mathema's own work ran out of time; raise --timeout")
        if lost.point is None:
            is_enough = probe.verdict == "holds" and probe.n > 0
            note = f"mathema's own work {lost.how}"
            return replace(probe, note=note, reason="" if is_enough else "crash")
        text = f"{name}({assignments(lost.point)}) {lost.how}"
        blank = Probe(probe.name, "unknown", probe.line, witness=lost.point, n=probe.n)
        if lost.timed_out:
            return replace(
                blank, reason="timeout", note=f"{text}; raise --timeout or narrow the domain"
            )
        return replace(blank, verdict="falsified", counterexample=text)

    return replace(result, probes=tuple(map(amended, result.probes)))
