"""Tell a run that is merely too long from one that may never end."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from ..claims import Point
from ..plain_data import leaves
from ..sandbox.calling import Interrupted, guard
from ..sandbox.lines import following

MAX_LINES = 100_000  # that are watched
RECENT = 1000  # lines in a row that must bring nothing new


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

    with following(lambda frame: watch), suppress(Interrupted):
        run()
    return stale > RECENT
