"""The worker process: it runs tasks, so that user code and solvers cannot harm the caller."""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any, BinaryIO

from ..errors import MathemaError
from ..origins import is_project_file
from ..sandbox.calling import guard, undoing
from ..sources.targets import loading_early
from .slot import Slot

MEMORY_LIMIT = 3 << 30


def serve(slot_handle: str) -> None:
    """Answer each `(function, args, seconds)` with one message."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1) if os.environ.get("MATHEMA_DEBUG") else (0, 1, 2):
        os.dup2(nowhere, stream)
    slot = Slot(slot_handle)
    guard.announce, guard.restart_clock = slot.show, slot.show_again
    gc.set_threshold(20_000)  # checking makes many objects and few cycles
    _limit_resources()
    _always_read_project_source()
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()

    def send(kind: str, payload: Any) -> None:
        replies.write(pickle.dumps((kind, payload)))
        replies.flush()

    while True:
        if (message := inbox.get()) is None:
            _load_checking()
            continue
        request, seconds = message
        # Ends an orphan even if it is stuck in compiled code.
        faulthandler.dump_traceback_later(min(2 * seconds + 10, 1e6), exit=True, file=nowhere)
        try:
            function, args = pickle.loads(request)
            with undoing:
                result = function(*args, progress=slot.report)
            send("done", result)
        except MathemaError as error:
            send("error", error)
        except BaseException:
            send("error", MathemaError(f"a fault in mathema:\n{traceback.format_exc()}"))
        faulthandler.cancel_dump_traceback_later()


def _load_checking() -> None:
    with loading_early(), suppress(Exception):  # the task that needs a broken part will report it
        from ..sources.claim import parse
        from ..verdict import check  # noqa: F401

        parse("0 < 1")


def _listen(requests: BinaryIO, inbox: queue.SimpleQueue[Any]) -> None:
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)  # the supervisor is gone


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        signal.signal(signal.SIGUSR1, lambda *_: guard.stop("timeout", "did not return in time"))
        for limit, value in ((resource.RLIMIT_DATA, MEMORY_LIMIT), (resource.RLIMIT_CORE, 0)):
            with suppress(ValueError, OSError):  # already lower, or not supported
                resource.setrlimit(limit, (value, resource.getrlimit(limit)[1]))


def _always_read_project_source() -> None:
    """Cached bytecode litters the project, and misses an edit of the same size and second."""
    cached = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if name.startswith("mathema") or not is_project_file(loader.path):
            return cached(loader, name)
        return loader.source_to_code(loader.get_data(loader.path), loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
