"""The built-in claims that are true of a function, as claims that a person could declare."""

from __future__ import annotations

import re
from dataclasses import replace

from mathema.errors import ClaimError
from mathema.results import Result
from mathema.run.session import Session, parsed
from mathema.run.tasks import Task, perform_isolated
from mathema.sources.claim import Claim
from mathema.sources.targets import Found


def plain_name(name: str) -> str:
    """A name that needs no quoting: `convex[x]` is `convex_x`, and `range[0, 1]` is `range`."""
    return re.sub(r"\W+", "_", re.sub(r"^range[(\[].*", "range", name)).strip("_")


def candidates_for(run: Session, found: Found) -> list[Claim]:
    """The true built-in claims that are not yet declared."""
    task = Task(found.location.key, found.location, None, run.settings)
    results = perform_isolated(task, run.pool).results
    declared = {each.statement.text for each in parsed(found.claims)}
    claims = []
    for result in results:
        if result.suggestion and result.verdict in ("proven", "holds"):
            try:
                text = Claim(result.suggestion).statement.text
            except ClaimError:  # a condition that the grammar cannot write
                continue
            claims += [Claim(text, plain_name(result.name))] * (text not in declared)
    return claims


def confirmed(run: Session, found: Found, claims: list[Claim]) -> list[tuple[Claim, Result]]:
    """Those that pass when checked in full, as they will be once adopted."""

    def check(claim: Claim) -> Result:
        task = Task(found.location.key, found.location, claim, run.settings)
        return perform_isolated(task, run.pool).results[0]

    passing = []
    for claim, result in run.each(check, claims):
        if result.passes():
            passing.append((claim, result))
        elif result.probes[0].verdict == "proven":  # true of the mathematics, but not of floats
            exact = replace(result, probes=result.probes[:1])
            passing.append((replace(claim, route="derive"), exact))
    return passing


def suggestions(run: Session, found: Found) -> list[tuple[Claim, Result]]:
    """The built-in claims that pass a full check, and that the function does not yet declare."""
    return confirmed(run, found, candidates_for(run, found))
