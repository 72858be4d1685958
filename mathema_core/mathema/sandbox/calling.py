"""The one place where the user's function is called: under a guard, and in a supervisor's sight."""

from __future__ import annotations

import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from itertools import islice
from types import CodeType
from typing import Any, NamedTuple

from ..registry import registry

MAX_YIELDED = 100_000


class HandedOver(BaseException):
    """A copy of this process has done the task, so this one is still as it was."""


class NeedsFreshWorker(BaseException):
    """What an earlier task did to this worker could bear on the present one."""


class Interrupted(BaseException):
    """A call was stopped by mathema, so it says nothing about the claim."""

    def __init__(self, reason: str, what: str) -> None:
        super().__init__(reason, what)
        self.reason, self.what = reason, what


class Step(NamedTuple):
    """Where one frame stood as an exception left it."""

    module: str
    code: CodeType
    offset: int
    line: int


class Raised(Exception):
    """The function raised, or asked to exit. `trail` is the traceback without its frames."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(error)
        self.trail: list[Step] = []
        entry = error.__traceback__
        while entry:
            module, code = str(entry.tb_frame.f_globals.get("__name__")), entry.tb_frame.f_code
            self.trail.append(Step(module, code, entry.tb_lasti, entry.tb_lineno))
            entry = entry.tb_next
        self.error = error.with_traceback(None)


class _Guard:
    def __init__(self) -> None:
        self.name = "the audit hook"  # what is in force
        self.calling = False
        self.importing = False  # mathema is loading the user's code
        self.has_called = False  # so the project's modules may no longer be as imported
        self.is_inert = False  # the task's calls can change nothing that outlives them
        self.allow_effects = False
        self.seen: dict[str, None] = {}
        self.stopped: Interrupted | None = None
        # A worker replaces this, to tell its supervisor which point is running, or None.
        self.announce: Callable[[Mapping[str, Any] | None], None] = lambda point: None
        self.restart_clock: Callable[[], None] = lambda: None  # likewise, for the running point
        self.before_changes: Callable[[], None] | None = None  # a worker sets its state aside
        # Puts the caller's settings in force for a call, if they are not a worker's own.
        self.ambient: Callable[[], AbstractContextManager[None]] = nullcontext

    def stop(self, reason: str, what: str) -> None:
        """End the running call. It stays stopped even if the function swallows the exception."""
        if self.calling:
            self.stopped = Interrupted(reason, what)
            raise self.stopped

    def refuses(self, effect: str) -> Interrupted | None:
        """Note that the user's code tries an effect. Gives what to raise, unless it is allowed."""
        self.seen[effect] = None
        if self.allow_effects:
            return None
        self.stopped = Interrupted("side-effect", f"tried to {effect}")
        return self.stopped

    def cause_of(self, error: BaseException) -> Interrupted | None:
        """Why the user's code ended with this error, if that was the guard's doing."""
        if self.stopped or self.allow_effects:
            return self.stopped
        effect = _effects().refused_in(error)
        return self.refuses(effect) if effect else None


guard = _Guard()
undoing = ExitStack()  # what was set up for one task; a worker closes it after each


@cache
def _effects() -> Any:
    effects = registry().service("effects")
    sys.addaudithook(effects.audit)  # cannot be removed, so it does nothing between calls
    return effects


@contextmanager
def guarding(allow_effects: bool) -> Iterator[dict[str, None]]:
    """Set the guard for a check, and give the side effects that it sees."""
    _effects()
    before = guard.allow_effects, guard.seen
    guard.allow_effects, guard.seen = allow_effects, {}
    try:
        yield guard.seen
    finally:
        guard.allow_effects, guard.seen = before


@contextmanager
def importing() -> Iterator[None]:
    """The user's code is imported meanwhile. Raises `Interrupted` if it tries an effect."""
    _effects()
    before, guard.importing, guard.stopped = guard.importing, True, None
    try:
        yield
    except Exception as error:
        raise guard.cause_of(error) or error from None
    finally:
        guard.importing = before
    if guard.stopped:
        raise guard.stopped


def call(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """The result, awaited or drawn into a list if need be. Raises `Raised` or `Interrupted`."""
    if guard.before_changes and not (guard.is_inert or guard.importing):
        guard.before_changes()
    bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # for imports inside the call
    guard.stopped, guard.calling, guard.has_called = None, True, True
    try:
        with guard.ambient():
            result = function(*args, **kwargs)
            if type(result) is not float:
                result = _finished(result)
    except (KeyboardInterrupt, Interrupted):
        raise
    except BaseException as error:
        raise guard.cause_of(error) or Raised(error) from None
    finally:
        guard.calling, sys.dont_write_bytecode = False, bytecode
    if guard.stopped:
        raise guard.stopped
    return result


def _finished(result: Any) -> Any:
    if isinstance(result, Coroutine | AsyncIterator):
        result = registry().service("awaited")(result)
    if isinstance(result, Iterator):
        result = list(islice(result, MAX_YIELDED + 1))
        if len(result) > MAX_YIELDED:
            guard.stop("timeout", f"yielded more than {MAX_YIELDED:,} values")
    return result
