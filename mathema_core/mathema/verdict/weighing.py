"""From the evidence on one claim to its lines. Nothing here runs code or changes anything."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..results import Line, Probe
from .rule import Grounds, proven

_FAULT = "was found too: a fault in mathema; please report"


class Doubt(NamedTuple):
    """A reason for `unknown`."""

    reason: str
    note: str
    witness: dict[str, Any] | None = None


class Counterexample(NamedTuple):
    """A real run that broke the claim."""

    text: str
    witness: dict[str, Any]
    note: str = ""


@dataclass(frozen=True)
class LineEvidence:
    """What is known about the mathematics, or about the computation."""

    line: Line
    name: str
    grounds: Grounds
    sketch: str
    counterexample: Counterexample | None
    doubt: Doubt | None  # what keeps it from holding, if it is neither proven nor falsified
    obstacle: str  # what stood in the way of a proof
    remark: str = ""  # for a line that is proven or holds
    assumes: str = ""  # what the proof takes on trust


@dataclass(frozen=True)
class Evidence:
    """All that was found out about one claim."""

    lines: tuple[LineEvidence, ...]
    runs: int  # on distinct inputs that met the premises
    assumptions: tuple[str, ...]  # about the inputs
    faults: tuple[str, ...]  # of plugins


def weigh(evidence: Evidence) -> list[Probe]:
    """The lines. What concerns them all is said once, beside the first."""
    first, *rest = (_line(each, evidence.runs) for each in evidence.lines)
    assumptions = () if first.verdict == "falsified" else evidence.assumptions
    return [replace(first, note=joined(first.note, *assumptions, *evidence.faults)), *rest]


def _line(evidence: LineEvidence, runs: int) -> Probe:
    probe = Probe(evidence.name, "holds", evidence.line, n=runs, note=evidence.remark)
    if found := evidence.counterexample:
        proof = evidence.grounds.proof
        is_contradicted = proof and not evidence.grounds.has_disagreement
        note = f"a proof by {proof.method} {_FAULT}" if proof and is_contradicted else found.note
        return replace(
            probe, verdict="falsified", counterexample=found.text, witness=found.witness, note=note
        )
    if line := proven(probe, evidence.grounds, evidence.sketch):
        return replace(line, assumes=evidence.assumes)
    if evidence.doubt:
        return unknown(probe, evidence.doubt)
    return replace(probe, note=joined(evidence.obstacle, evidence.remark))


def unknown(probe: Probe, doubt: Doubt) -> Probe:
    """A line that is left open."""
    return replace(
        probe, verdict="unknown", reason=doubt.reason, note=doubt.note, witness=doubt.witness
    )


def joined(*remarks: object) -> str:
    """The remarks that say something, as one note."""
    return "; ".join(str(each) for each in remarks if each)
