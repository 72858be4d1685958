"""The one place where the user's function is called: under a guard, and in a supervisor's sight."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from itertools import islice
from types import CodeType
from typing import Any, NamedTuple

MAX_YIELDED = 100_000
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_EFFECTS = {
    **dict.fromkeys(["os.remove", "os.rmdir", "shutil.rmtree"], "delete"),
    **dict.fromkeys(["open", "os.mkdir", "os.rename", "os.truncate", "sqlite3.connect"], "write"),
    **dict.fromkeys(["os.link", "os.symlink", "os.chmod", "os.chown", "os.utime"], "write"),
    **dict.fromkeys(["subprocess.Popen", "os.system", "os.exec", "os.spawn"], "start a process"),
    **dict.fromkeys(["os.posix_spawn", "os.fork", "os.forkpty", "os.startfile"], "start a process"),
    **dict.fromkeys(["socket.__new__", "socket.connect", "socket.bind"], "open a socket"),
    **dict.fromkeys(
        ["socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"], "open a socket"
    ),
}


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
        self.calling = False
        self.importing = False  # mathema is loading the user's code
        self.has_called = False  # so the project's modules may no longer be as imported
        self.allow_effects = False
        self.seen: dict[str, None] = {}
        self.stopped: Interrupted | None = None
        # A worker replaces this, to tell its supervisor which point is running, or None.
        self.announce: Callable[[Mapping[str, Any] | None], None] = lambda point: None
        self.restart_clock: Callable[[], None] = lambda: None  # likewise, for the running point
        # Puts the caller's settings in force for a call, if they are not a worker's own.
        self.ambient: Callable[[], AbstractContextManager[None]] = nullcontext
        self._imported: set[str] = set()

    def stop(self, reason: str, what: str) -> None:
        """End the running call. It stays stopped even if the function swallows the exception."""
        if self.calling:
            self.stopped = Interrupted(reason, what)
            raise self.stopped

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "import" and self.calling and args[0] not in self._imported:
            self._imported.add(args[0])
            self.restart_clock()  # a library that loads its parts on first use is no hang
        if not self.calling or event not in _EFFECTS:
            return
        what = _EFFECTS[event]
        if what in ("write", "delete"):
            harmless = args[0] in (os.devnull, ":memory:") or isinstance(args[0], int)
            if harmless:
                return
            if event == "open" and not args[2] & _WRITES:
                return
            what = f"{what} {os.fsdecode(args[0])!r}"
        self.seen[what] = None
        if not self.allow_effects:
            self.stop("side-effect", f"tried to {what}")


guard = _Guard()
undoing = ExitStack()  # what was set up for one task; a worker closes it after each


@cache
def _install_audit_hook() -> None:
    sys.addaudithook(guard.audit)  # cannot be removed, so it does nothing between calls


@contextmanager
def guarding(allow_effects: bool) -> Iterator[dict[str, None]]:
    """Set the guard for a check, and give the side effects that it sees."""
    _install_audit_hook()
    before = guard.allow_effects, guard.seen
    guard.allow_effects, guard.seen = allow_effects, {}
    try:
        yield guard.seen
    finally:
        guard.allow_effects, guard.seen = before


@contextmanager
def importing() -> Iterator[None]:
    """The user's code is imported meanwhile."""
    before, guard.importing = guard.importing, True
    try:
        yield
    finally:
        guard.importing = before


def call(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """The result, with an iterator drawn into a list. Raises `Raised` or `Interrupted`."""
    bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # for imports inside the call
    guard.stopped, guard.calling, guard.has_called = None, True, True
    try:
        with guard.ambient():
            result = function(*args, **kwargs)
            if type(result) is not float and isinstance(result, Iterator):
                result = list(islice(result, MAX_YIELDED + 1))
                if len(result) > MAX_YIELDED:
                    guard.stop("timeout", f"yielded more than {MAX_YIELDED:,} values")
    except (KeyboardInterrupt, Interrupted):
        raise
    except BaseException as error:
        raise guard.stopped or Raised(error) from None
    finally:
        guard.calling, sys.dont_write_bytecode = False, bytecode
    if guard.stopped:
        raise guard.stopped
    return result
