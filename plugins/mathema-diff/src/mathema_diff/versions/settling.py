"""From two lifted versions to a proof that the core's rule accepts, or to what stopped one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mathema.errors import MathemaError
from mathema.prove.obligations import sketch_of
from mathema.registry import registry
from mathema.results import Probe
from mathema.verdict.rule import proven

from ..budgets import FIRST_POINTS
from . import proving, running
from .abstracting import STOP, Abstracted, skeleton_of
from .running import Survey
from .sides import Version
from .usage import describe, usage_of

_CANCELLED = "The statements that have no formula are the same, and get the same numbers."


@dataclass(frozen=True)
class Settlement:
    """`line` is None unless the versions are proven the same."""

    attempt: proving.Attempt
    line: Probe | None = None


def pairs_of(old: Survey, new: Survey) -> list[proving.Pair]:
    """The graphs of each case; none unless both versions have the same cases."""
    cases = [[repr(graphs.fixed) for graphs in each.graphs] for each in (old, new)]
    return list(zip(old.graphs, new.graphs, strict=True)) if cases[0] == cases[1] else []


def settle(version: Version, old: Survey, new: Survey, heeds_types: bool) -> Settlement:
    """Ask the provers, in one of this version's workers."""
    if not (pairs := pairs_of(old, new)):
        unlike = "the two versions do not take the same inputs"
        return Settlement(proving.Attempt(obstacle=new.obstacle or old.obstacle or unlike))
    if obstacle := _left_out(pairs):
        return Settlement(proving.Attempt(obstacle=obstacle))
    attempt = version.ask(proving.prove, pairs, heeds_types, version.settings.timeout)
    if not (attempt.proof and old.grounds and new.grounds):
        return Settlement(attempt)
    sketch = sketch_of(attempt.proof, 2)
    first, second = (
        proven(Probe("diff", "holds"), replace(each, proof=attempt.proof), sketch)
        for each in (old.grounds, new.grounds)
    )
    if not (first and second):
        unconfirmed = "a proof was found, but no run could confirm the formulas"
        return Settlement(proving.Attempt(obstacle=unconfirmed))
    trusted = (graphs.assumes for pair in pairs for graphs in pair)
    note = "; ".join(filter(None, dict.fromkeys([first.note, second.note, *trusted])))
    return Settlement(attempt, replace(first, note=note))


def _left_out(pairs: Sequence[proving.Pair]) -> str:
    """What the formulas do not show, though the versions could differ in it."""
    lifter = registry().api("python")
    if any(lifter.READS_STATE in graphs.assumes for pair in pairs for graphs in pair):
        return "it reads a global that other code can change"
    if any(lifter.YIELDS in graphs.assumes for pair in pairs for graphs in pair):
        return "it returns an iterator"
    return ""


def settle_by_cancelling(old: Version, new: Version, narrowed: Sequence[str]) -> Settlement | None:
    """A proof that leaves out the statements which both versions share."""
    first, second = (each.recall(skeleton_of, each.source) for each in (old, new))
    if not (first and second and first.statements and first.statements == second.statements):
        return None
    if first.classes != second.classes or old.setup != new.setup:
        return None
    left = [Version(Abstracted(each.source), each.pool, each.settings) for each in (old, new)]
    try:
        before, after = (each.ask(describe, each.source) for each in left)
        if before.parameters != after.parameters:
            return None
        usage = left[0].ask(usage_of, left[0].source, narrowed, old.settings)
        usage = replace(usage, clauses=(*usage.clauses, f"for {STOP} in Z"))
        searched = left[0].called(usage).ask(running.search, before.constants, FIRST_POINTS)
        points = [each.point for each in searched.outcomes]
        lifted = [each.called(usage).ask(running.lift, points) for each in left]
    except MathemaError:
        return None
    # A statement may not read a number that is unset, or only later. Its stand-in fails at once.
    endings = (each for side in lifted for graphs in side.graphs for each in graphs.endings)
    if any(each.error in ("NameError", "UnboundLocalError") for each in endings):
        return None
    found = settle(left[1], lifted[0], lifted[1], heeds_types=True)
    if found.line is None:
        return None
    finite = ", ".join(f"`{name}`" for name in second.floats)
    note = f"it takes {finite} to be finite" if finite else ""
    return replace(found, line=replace(found.line, sketch=_CANCELLED, note=note))
