"""Count the work of long runs, and tell them from runs that may never end."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from ..claims import Point
from ..plain_data import leaves
from ..sandbox.calling import Interrupted, call, guard
from ..sandbox.lines import Listener, following, line_limit

MAX_LINES = 100_000  # that are watched
RECENT = 1000  # lines in a row that must bring nothing new
SEARCH_LINES = 8_000_000  # for one search: a few seconds of Python on a slow machine
LEAST_RUNS = 64  # of a search, however much work they are
STRIDE, CHEAP_STRIDE = 16, 128  # runs from one that is counted to the next
CHEAP_LINES, COUNTED_LINES = 100, 300_000  # of one run; the second is where counting stops


class NeverReturns(BaseException):
    """Raised inside a call to stop it. With a message, the call is known to be endless."""

    over_the_reals = False  # and not only in floats


class Workload:
    """The lines of Python that a search has run. Counting is slow, so few runs stand for all."""

    def __init__(self) -> None:
        self._runs, self._counted, self._next, self._lines = 0, 0, STRIDE, 0

    def is_spent(self, run: Callable[[], object]) -> bool:
        """Whether there is no room for this run, which may be made to count its lines."""
        self._runs += 1
        if self._runs == self._next:
            left = iter(range(COUNTED_LINES, 0, -1))
            with line_limit(left), suppress(Interrupted):
                run()
            lines = COUNTED_LINES - next(left, 0)
            self._lines += lines * (self._runs - self._counted)
            self._counted = self._runs
            self._next += CHEAP_STRIDE if lines < CHEAP_LINES else STRIDE
        return self._lines > SEARCH_LINES and self._runs > LEAST_RUNS


def largest(point: Point) -> float:
    """The magnitude of a point's largest number."""
    return max((abs(each) for each in leaves(point) if isinstance(each, int | float)), default=0)


def has_stalled(run: Callable[[], object]) -> bool:
    """Whether a run keeps coming back to the same lines with the same numbers in its variables."""
    seen: set[tuple[Any, ...]] = set()
    lines = stale = 0

    def watch(frame: FrameType) -> None:
        nonlocal lines, stale
        numbers = (each for each in frame.f_locals.values() if isinstance(each, int | float))
        state = (id(frame.f_code), frame.f_lineno, *numbers)
        stale = stale + 1 if state in seen else 0
        seen.add(state)
        lines += 1
        if lines > MAX_LINES or stale > RECENT:
            guard.stop("timeout", "did not return")

    def choose(frame: FrameType) -> Listener:
        if frame.f_back and frame.f_back.f_code is call.__code__:
            seen.clear()  # a claim may make the same call many times
        return watch

    with following(choose), suppress(Interrupted):
        run()
    return stale > RECENT
