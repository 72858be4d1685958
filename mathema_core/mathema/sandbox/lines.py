"""Follow the lines of Python that the user's calls run. Every tracer of the core is a listener."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Literal

from . import calling
from .calling import guard

Listener = Callable[[FrameType], None]  # hears of each step just before it runs
Chooser = Callable[[FrameType], Listener | None]  # asked once for each frame that starts


class _Tracer:
    """An import is never followed, so it is never counted or cut short."""

    def __init__(self, choosers: tuple[tuple[Chooser, str], ...]) -> None:
        self.choosers, self._importing = choosers, False

    def __call__(self, frame: FrameType, event: str, arg: Any) -> Any:
        code = frame.f_code
        if self._importing or not guard.calling or code.co_filename == calling.__file__:
            return None
        if code.co_name == "_find_and_load":
            self._importing = True
            return self._await_import
        listeners = [(each, step) for choose, step in self.choosers if (each := choose(frame))]
        if not listeners:
            return None

        def trace(frame: FrameType, event: str, arg: Any) -> Any:
            for listener, step in listeners:
                if event == step:
                    listener(frame)
            return trace

        if any(step == "opcode" for _, step in listeners):
            frame.f_trace = trace  # 3.13 heeds the next line only on a frame that is traced
            frame.f_trace_opcodes = True
        return trace

    def _await_import(self, frame: FrameType, event: str, arg: Any) -> Any:
        self._importing = event != "return"
        return self._await_import


@contextmanager
def following(choose: Chooser, step: Literal["line", "opcode"] = "line") -> Iterator[None]:
    """Follow the calls made inside. Those who were already following go on hearing of them."""
    before = sys.gettrace()
    earlier = before.choosers if isinstance(before, _Tracer) else ()
    if step == "opcode":
        sys._getframe().f_trace_opcodes = True  # early 3.12 sends no opcode event without this
    sys.settrace(_Tracer((*earlier, (choose, step))))
    try:
        yield
    finally:
        sys.settrace(before)


@contextmanager
def line_limit(
    lines: Iterator[int], counts: Callable[[FrameType], bool] = lambda frame: True
) -> Iterator[None]:
    """Stop a call once it has used up `lines`: a timeout that is quick and repeats exactly."""

    def count(frame: FrameType) -> None:
        if next(lines, None) is None:
            guard.stop("timeout", "did not return")

    with following(lambda frame: count if counts(frame) else None):
        yield
