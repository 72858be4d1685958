"""Keep a worker harmless, and as clean for each task as it was for the first.

A worker imports the user's code once. Just before the first call that could change anything, it
forks: the copy finishes the task and ends, and the original waits, unchanged, for the next.
"""

from __future__ import annotations

import os
import random
import signal
import sys
import tempfile
import threading
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from mathema.origins import is_project_file
from mathema.registry import registry
from mathema.sandbox.calling import HandedOver, NeedsFreshWorker, guard

from . import descriptors, landlock, marks, places, stand_ins

# They hold no lock and do no work that a copy of the process would wait for.
_IDLE_THREADS = ("jemalloc_bg_thd", "polars-ooc-clea")
_STARTS_THREADS = ("jax", "jaxlib", "polars", "tensorflow", "torch")
_FINISHED = "finished"  # a copy that ends without saying so has died
_PIPE_ROOM = 1 << 15  # bytes that a copy can write without being read


class Keeper:
    """A worker calls `begin` before each task, and `end` once it has sent the reply."""

    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self._own = descriptors.open_descriptors()
        self._allows_effects: bool | None = None  # the first task settles it for good
        self._is_spent = False
        self._to_original: int | None = None  # in a copy, a pipe
        self._inherited = 0  # in a copy, how many modules the original has

    def begin(self, allow_effects: bool) -> None:
        """Raises `NeedsFreshWorker`."""
        if self._allows_effects is None:
            self._allows_effects = guard.allow_effects = allow_effects
            random.seed(0)
            if not allow_effects:
                self._confine()
        if self._is_spent or allow_effects != self._allows_effects:
            raise NeedsFreshWorker
        marks.begin()
        guard.is_inert, guard.before_changes = False, self._branch_off

    def end(self) -> None:
        """A copy ends here, and tells the original what to load for the next one."""
        if self._to_original is not None:
            names = filter(_is_worth_loading, list(sys.modules)[self._inherited :])
            os.write(self._to_original, " ".join([_FINISHED, *names]).encode()[:_PIPE_ROOM])
            os._exit(0)

    def _confine(self) -> None:
        # `os.environ` stays as it is, so that a record sees the caller's variables.
        tempfile.tempdir = self._scratch
        os.putenv("TMPDIR", self._scratch)
        writable = [*places.set_free(self._scratch), *places.for_libraries()]
        stand_ins.install()
        if landlock.restrict(writable):
            guard.name = "Landlock and the audit hook"

    def _branch_off(self) -> None:
        guard.before_changes = None
        if _can_fork():
            self._fork()
        else:
            self._is_spent = True
        descriptors.seal([*self._own, self._to_original or 0], bool(self._allows_effects))

    def _fork(self) -> None:
        reading, writing = os.pipe()
        state = random.getstate()  # which a fork would throw away
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of the idle threads
            copy = os.fork()
        if copy == 0:
            os.close(reading)
            random.setstate(state)
            self._to_original = writing
            self._inherited = len(sys.modules)
            return
        os.close(writing)
        code = _wait_for(copy)
        os.set_blocking(reading, False)
        with open(reading, "rb") as pipe:
            said = (pipe.read() or b"").decode().split()
        if not said:
            _die_with(code)
        for name in said[1:]:
            # The task that needs a broken part will report it.
            with suppress(Exception), registry().service("watch_import")():
                import_module(name)
        raise HandedOver


def _is_worth_loading(name: str) -> bool:
    """Whether a module is mathema's, or a library's that each copy would have to import again."""
    if name.startswith("mathema"):
        return True
    parts, file = name.split("."), getattr(sys.modules[name], "__dict__", {}).get("__file__")
    is_public = len(parts) <= 2 and not any(each.startswith("_") for each in parts)
    is_library = isinstance(file, str) and not is_project_file(file)
    return is_public and is_library and parts[0] not in _STARTS_THREADS


def _can_fork() -> bool:
    """A copy has none of the other threads, and macOS's own libraries do not survive a fork."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return False
    try:
        names = [each.read_text().strip() for each in Path("/proc/self/task").glob("*/comm")]
    except OSError:  # one has just ended
        return False
    return sum(name not in _IDLE_THREADS for name in names) == 1


def _wait_for(copy: int) -> int:
    """The copy's exit code. Until then, the supervisor's signal is passed on to it."""

    def pass_on(number: int, frame: Any) -> None:
        with suppress(ProcessLookupError):
            os.kill(copy, number)

    before = signal.signal(signal.SIGUSR1, pass_on)
    code = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
    signal.signal(signal.SIGUSR1, before)
    return code


def _die_with(code: int) -> None:
    """End as the copy did, so that the supervisor can say how."""
    if code < 0:
        with suppress(OSError):  # SIGKILL has no handler
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)
