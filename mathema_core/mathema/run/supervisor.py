"""Start workers, keep them warm, and replace one that hangs or dies."""

from __future__ import annotations

import atexit
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ..errors import MathemaError
from ..sandbox.calling import NeedsFreshWorker
from ..settings import Settings
from .slot import Slot

_BOOT = """
import sys
sys.path[:] = sys.argv[3:]
from mathema.run.worker import serve
serve(*sys.argv[1:3])
"""
_DEFAULTS = {
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    "POLARS_MAX_THREADS": "1",
    # Else glibc hands back, and then faults in again, the megabytes that each solver call takes.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}
_POLL = 0.1


def worker_environment() -> dict[str, str]:
    """The environment variables of a worker that works for this process as it is now."""
    return {**_DEFAULTS, **os.environ, "PYTHONHASHSEED": "0"}


@dataclass
class Lost(Exception):
    """A worker hung or died. `point` is the input that it was running, if it was in a call."""

    timed_out: bool
    how: str
    point: dict[str, Any] | None
    progress: Any


class Worker:
    """One worker process."""

    def __init__(self) -> None:
        try:
            self._slot = Slot()
            self._scratch = tempfile.mkdtemp(prefix="mathema-")
        except OSError as error:
            raise MathemaError(f"cannot make a worker's temporary files: {error}") from None
        self._messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self.alive = True
        # The project's folder must not shadow a module that the worker itself needs.
        paths = [path for path in sys.path if path and os.path.abspath(path) != os.getcwd()]
        paths.append(os.getcwd())
        self._process = subprocess.Popen(
            [sys.executable, "-c", _BOOT, self._slot.handle, self._scratch, *map(str, paths)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=worker_environment(),
            pass_fds=self._slot.inherited,
            start_new_session=True,
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(replies))
        self._messages.put(("died", None))

    def _send(self, request: tuple[bytes, float, bool] | None) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # a dead worker is noticed by its silence
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()

    def prepare(self) -> None:
        """Have it load what checking needs. There is no reply."""
        self._send(None)

    def run(self, function: Callable[..., Any], args: Sequence[Any], settings: Settings) -> Any:
        """Call `function(*args, progress=...)` in the worker. Raises `Lost` or a `MathemaError`."""
        before = reports = self._slot.reports()
        self._send((pickle.dumps((function, args)), settings.timeout, settings.allow_effects))
        heard = time.monotonic()
        call, since, nudged = None, heard, False
        while True:
            try:
                kind, payload = self._messages.get(timeout=_POLL)
            except queue.Empty:
                kind, payload = "silence", None
            now = time.monotonic()
            if kind == "done":
                return payload
            if kind == "error":
                raise payload
            if kind == "unfit":
                self.stop()
                self._slot.close()
                raise NeedsFreshWorker
            if kind == "died":
                raise self._lose(False, before)
            if (latest := self._slot.reports()) != reports:
                reports, heard = latest, now
            if (running := self._slot.running()) != call or running is None:
                call, since, nudged = running, now, False
            if now - since > settings.call_timeout + 1 or now - heard > settings.timeout + 1:
                raise self._lose(True, before, stuck=now - since > settings.call_timeout)
            if now - since > settings.call_timeout and not nudged and sys.platform != "win32":
                self._process.send_signal(signal.SIGUSR1)
                nudged = True

    def _lose(self, timed_out: bool, earlier_reports: int, stuck: bool = True) -> Lost:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0 if timed_out else 1)
        self.stop()
        code = self._process.returncode
        how = (
            f"crashed ({signal.strsignal(-code)})"
            if code < 0
            else f"ended the process with exit code {code}"
        )
        point = self._slot.point() if stuck else None
        progress = self._slot.progress() if self._slot.reports() > earlier_reports else None
        self._slot.close()
        return Lost(timed_out, "did not return in time" if timed_out else how, point, progress)

    def stop(self) -> None:
        """Kill the process and whatever it started."""
        with self._lock:
            if self.alive:
                self.alive = False
                if sys.platform != "win32":
                    with suppress(ProcessLookupError, PermissionError):
                        os.killpg(self._process.pid, signal.SIGKILL)
                self._process.kill()
                self._process.wait()
                with suppress(OSError):
                    self._process.stdin.close()  # type: ignore[union-attr]
                shutil.rmtree(self._scratch, ignore_errors=True)

    @property
    def is_running(self) -> bool:
        """Whether it can take a task."""
        return self.alive and self._process.poll() is None


class Pool:
    """Warm workers. It grows to as many as are in use at once."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._all: list[Worker] = []
        self._lock = threading.Lock()
        self._closed = False

    def warm(self, count: int, for_checking: bool = False) -> None:
        """Start workers now, so that they boot while the caller does something else."""
        with self._lock:
            self._idle += [self._start() for _ in range(count - len(self._idle))]
            for worker in self._idle if for_checking else ():
                worker.prepare()

    def _start(self) -> Worker:
        if self._closed:
            raise KeyboardInterrupt
        self._all = [*(each for each in self._all if each.alive), Worker()]
        return self._all[-1]

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        """A worker for one task. If the wait is interrupted, it is killed."""
        with self._lock:
            self._idle = [each for each in self._idle if each.is_running]
            worker = self._idle.pop() if self._idle else self._start()
        try:
            yield worker
        except (KeyboardInterrupt, SystemExit):
            worker.stop()
            raise
        finally:
            with self._lock:
                self._idle.append(worker)

    def run(self, function: Callable[..., Any], args: Sequence[Any], settings: Settings) -> Any:
        """Run one task on a warm worker that no earlier task has left a mark on."""
        while True:
            with self.worker() as worker, suppress(NeedsFreshWorker):
                return worker.run(function, args, settings)

    def close(self) -> None:
        """Stop every worker, for good."""
        with self._lock:
            self._closed = True
        for worker in self._all:
            worker.stop()

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


_shared: dict[int, Pool] = {}


def shared_pool() -> Pool:
    """The pool behind the Python API. A forked process gets its own."""
    pid = os.getpid()
    if pid not in _shared:
        _shared[pid] = Pool()
        atexit.register(lambda: _shared[pid].close() if os.getpid() == pid else None)
    return _shared[pid]
