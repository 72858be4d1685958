"""What the clock cuts short is noted here, so that no verdict rests on it."""

from __future__ import annotations

import time
from dataclasses import replace

from ..results import Probe, Result

_OUT_OF_TIME = "the time ran out before the work was done; raise --timeout or narrow the domain"
_PROVER_STOPPED = "no run broke it, but the clock stopped a prover; narrow the domain or split it"


class _Clock:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Start a task."""
        self.has_run_out = False
        self.has_stopped_a_prover = False  # one that did not heed its count of steps

    def is_past(self, deadline: float) -> bool:
        """Whether work must stop here. The deadline is on the monotonic clock."""
        is_past = time.monotonic() > deadline
        self.has_run_out |= is_past
        return is_past

    def judged(self, result: Result) -> Result:
        """The result, without any line that a faster machine might have given another verdict."""
        return replace(result, probes=tuple(map(self._judged_line, result.probes)))

    def _judged_line(self, probe: Probe) -> Probe:
        if probe.line == "policy" or probe.verdict == "falsified":
            return probe
        if self.has_run_out and probe.reason not in ("timeout", "side-effect"):
            return cut_short(probe, _OUT_OF_TIME)
        if self.has_stopped_a_prover and probe.verdict == "holds":
            return cut_short(probe, _PROVER_STOPPED)
        return probe


def cut_short(probe: Probe, note: str) -> Probe:
    """A line whose work was not finished."""
    return Probe(probe.name, "unknown", probe.line, n=probe.n, reason="timeout", note=note)


clock = _Clock()
