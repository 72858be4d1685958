"""Count the lines of Python that calls run, as a timeout that is quick and repeats exactly."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from mathema.sandbox.calling import guard
from mathema.sandbox.lines import following

# The lines that a call may run, which fall as more calls have had to be stopped.
_PATIENCE = (*[100_000] * 2, *[10_000] * 10, 2000)


class Meter:
    """Stops a call that runs too long."""

    def __init__(self) -> None:
        self.lines = 0  # in all calls so far
        self.stops = 0
        self.scale = 1
        self._limit = 0

    @contextmanager
    def limit(self) -> Iterator[None]:
        """Meter the calls at one point."""
        self._limit = self.lines + self.scale * _PATIENCE[min(self.stops, len(_PATIENCE) - 1)]
        with following(lambda frame: self._count):
            yield

    def _count(self, frame: FrameType) -> None:
        self.lines += 1
        if self.lines > self._limit:
            self.stops += 1
            guard.stop("timeout", "did not return")
