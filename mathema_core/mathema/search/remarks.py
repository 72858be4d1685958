"""What a verdict says of the runs that missed by little, or were left out."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..plain_data import assignments, literal
from ..semantics.allowance import Allowance, is_plain_number
from ..settings import LARGE
from .runs import Run, call_text, outcome_text
from .trials import Trials

FEW_ULPS = 64
NEGLIGIBLE = 1e-6  # of the size of the results


def on_inputs(trials: Trials) -> Iterator[str]:
    """The inputs of the domain that a verdict is not about, or that were not run."""
    if run := trials.left_out:
        yield f"a term of the claim has no value at {assignments(run.point)}, so that is left out"
    if trials.set_aside:
        count, point = len(trials.set_aside), assignments(trials.set_aside[0])
        runs = "1 run was" if count == 1 else f"{count} runs were"
        yield f"{runs} too long and set aside ({point[:60]}), so no input beyond {LARGE} was run"


def on_allowance(trials: Trials) -> str:
    """That a line passes only thanks to the allowance, if so."""
    run = trials.nearest_miss
    return f"it needs the allowance: the worst miss seen is {-run.margin:.2g}" if run else ""


def on_slight_failure(trials: Trials, run: Run) -> str:
    """What would settle a line that fails by a few ulps."""
    truth = run.truth
    if not truth or not truth.deciding or not isinstance(truth.leeway, Allowance):
        return ""
    op, *sides = truth.deciding
    if op not in ("lt", "le", "gt", "ge") or not any(type(x) is float for x in sides):
        return ""
    trials.runner.measure(run)
    room = FEW_ULPS * math.ulp(max(run.size, *map(abs, sides)))
    if not truth.leeway.sides or -run.margin > room:
        return ""
    if room > NEGLIGIBLE * trials.runner.sizing.size(truth.leeway, on_the_way=False):
        return ""  # the rounding is as large as the results, so no leeway would be honest
    miss = (
        f"it misses by {-run.margin:.2g}, a few ulps" if run.margin else "it just touches the bound"
    )
    within = f"`within 1e{math.ceil(math.log10(room))}` after the comparison"
    is_plain = [*map(is_plain_number, truth.leeway.sides)]
    if op not in ("le", "ge") or not any(is_plain):
        return f"{miss}; write {within} if that is acceptable"
    is_ceiling = (op == "le") == is_plain[1]
    clamp = f"{'min' if is_ceiling else 'max'}(..., {literal(float(sides[is_plain[1]]))})"
    return f"{miss}; clamp the result with `{clamp}`, or write {within}"


def on_unevaluable(run: Run) -> str:
    """Why a run has no truth, and what to do."""
    calls = dict.fromkeys(f"{call_text(each)} {outcome_text(each)}" for each in run.calls[:2])
    where = "; ".join(calls) or f"at {assignments(run.point)}"
    cause = f"{type(run.error).__name__}: {run.error}"
    return (
        f"{where}, and a term of the claim cannot be evaluated ({cause}); "
        "correct the term, or leave such inputs out with `assuming`"
    )


def on_ambiguity(run: Run) -> str:
    """That the claim must say which state it means."""
    return (
        f"{call_text(run.calls[0])} changes `{run.changed}`, and the claim's truth turns on that; "
        f"write `after f(...), ...` to read it after the call, or `old(...)` to read it before"
    )
