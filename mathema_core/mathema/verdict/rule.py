"""The one place where a line becomes `proven`."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..contracts import Proof
from ..results import Probe

MAX_NAMED = 3  # of the forks that were not run


@dataclass(frozen=True)
class Grounds:
    """All that a `proven` rests on. No field has a default, so none can be forgotten."""

    proof: Proof | None  # of the lifted formula
    agreeing_runs: int  # real runs that did what the formula says
    has_disagreement: bool  # some run did not
    has_counterexample: bool
    meets_premises: bool  # some input does, over the reals
    has_open_question: bool  # such as a call that was stopped, or an assumed claim with no proof
    forks_not_run: tuple[str, ...] | None  # None until the forks have been looked into


def proven(probe: Probe, grounds: Grounds, sketch: str) -> Probe | None:
    """The line as proven, or None if the grounds do not bear that."""
    if grounds.proof is None or grounds.forks_not_run is None:
        return None
    if not grounds.agreeing_runs or not grounds.meets_premises:
        return None
    if grounds.has_disagreement or grounds.has_counterexample or grounds.has_open_question:
        return None
    return replace(
        probe,
        verdict="proven",
        route="derive",
        method=grounds.proof.method,
        sketch=sketch,
        note="; ".join(filter(None, [_not_run(grounds.forks_not_run), probe.note])),
    )


def _not_run(places: tuple[str, ...]) -> str:
    more = f" and {len(places) - MAX_NAMED} more" if len(places) > MAX_NAMED else ""
    return f"lifted, but not run: {', '.join(places[:MAX_NAMED])}{more}" if places else ""
