"""The worker process: it runs tasks, so that user code and solvers cannot harm the caller."""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import select
import shutil
import signal
import sys
import traceback
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import CodeType

from ..errors import MathemaError
from ..origins import is_project_file
from ..registry import registry
from ..sandbox.calling import HandedOver, NeedsFreshWorker, guard, undoing
from ..sources.targets import loading_early
from .slot import Slot

MEMORY_LIMIT = 3 << 30


def serve(slot_handle: str, scratch: str) -> None:
    """Answer each `(function, args)` with one message. Temporary files go in `scratch`."""
    _die_with_supervisor(scratch)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1) if os.environ.get("MATHEMA_DEBUG") else (0, 1, 2):
        os.dup2(nowhere, stream)
    slot = Slot(slot_handle)
    guard.announce, guard.restart_clock = slot.show, slot.show_again
    gc.set_threshold(20_000)  # checking makes many objects and few cycles
    _limit_resources()
    _always_read_project_source()
    with loading_early():
        keeper = registry().service("keeper")(scratch)
    while requests.peek(1):
        if (message := pickle.load(requests)) is None:
            _load_checking()
            continue
        request, seconds, allow_effects = message
        if sys.platform == "win32":  # ends an orphan even if it is stuck in compiled code
            faulthandler.dump_traceback_later(min(2 * seconds + 10, 1e6), exit=True, file=nowhere)
        try:
            keeper.begin(allow_effects)
            function, args = pickle.loads(request)
            with undoing:
                reply = pickle.dumps(("done", function(*args, progress=slot.report)))
        except HandedOver:
            continue
        except NeedsFreshWorker:
            reply = pickle.dumps(("unfit", None))
        except MathemaError as error:
            reply = pickle.dumps(("error", error))
        except BaseException:
            fault = MathemaError(f"a fault in mathema:\n{traceback.format_exc()}")
            reply = pickle.dumps(("error", fault))
        finally:
            if sys.platform == "win32":
                faulthandler.cancel_dump_traceback_later()
        replies.write(reply)
        replies.flush()
        keeper.end()
    os._exit(0)  # without what the user's code has left to be run at exit


def _die_with_supervisor(scratch: str) -> None:
    """Leave a process to wait for the end of the requests. A thread may never get its turn."""
    if sys.platform != "win32" and os.fork() == 0:
        os.close(1)
        waiting = select.poll()
        waiting.register(0, select.POLLHUP)
        waiting.poll()
        shutil.rmtree(scratch, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)


def _load_checking() -> None:
    with loading_early(), suppress(Exception):  # the task that needs a broken part will report it
        from ..sources.claim import parse
        from ..verdict import check  # noqa: F401

        parse("0 < 1")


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
