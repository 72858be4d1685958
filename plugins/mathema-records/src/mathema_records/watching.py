"""The core's seams round an import and a task: note what each reads, and veil what it says."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from mathema.run.tasks import Checked, Task
from mathema.sandbox.calling import guard

from .entries import witness_text
from .private.veil import Veil, veil_for, veil_for_import
from .reads.journal import TASK, is_the_users, journal, watching

Progress = Callable[[Checked], None]


@dataclass(frozen=True)
class Reads:
    """What a task's calls read, by the names of `reads.states`."""

    named: tuple[str, ...] = ()  # those that do not depend on what the worker did before
    watched: tuple[str, ...] = ()  # all of them
    withheld: tuple[str, ...] = ()  # stored witnesses that must not be kept


@contextmanager
def watch_import() -> Iterator[None]:
    """Note what an import reads. If it fails, its message does not repeat that."""
    try:
        with watching():
            yield
    except (ImportError, SyntaxError, PermissionError):  # the core tells these by their kind
        raise
    except (Exception, SystemExit) as error:
        files = [each.filename for each in traceback.extract_tb(error.__traceback__)]
        message = veil_for_import(files).text(str(error))
        if message == str(error):
            raise
        stand_in = type(type(error).__name__, (Exception,), {})
        raise stand_in(message).with_traceback(error.__traceback__) from None


class _Watch:
    def __init__(self, task: Task) -> None:
        self.task, self.veil = task, Veil()
        self._veiled_at: Any = None
        self._announce = guard.announce

    def _renew_veil(self) -> None:
        news = [len(journal.reads.get(TASK, ())), len(journal.loads.get(TASK, ()))]
        news.append(len(journal.sources))
        if news != self._veiled_at:
            claims = [*filter(None, [self.task.claim])]
            veil = veil_for(self.task.source, claims)
            self._veiled_at, self.veil = news, veil if veil or not self.veil else self.veil
            guard.announce = self.announce if self.veil else self._announce

    def announce(self, point: Any) -> None:
        """The supervisor prints the running input if the worker dies."""
        self._announce(point if point is None or self.veil.shows(point) else {})

    def close(self) -> None:
        guard.announce = self._announce

    def outgoing(self, checked: Checked) -> Checked:
        self._renew_veil()
        veil, own = self.veil, journal.reads.get(TASK, set())
        code = {each for each in own if each.startswith("source:")} | journal.loaded_by(TASK)
        reads = Reads(
            tuple(sorted({*filter(is_the_users, own), *code})),
            tuple(sorted(journal.closure([TASK]))),
            tuple(witness_text(point) for point in self.task.replay if not veil.shows(point)),
        )
        return replace(
            checked,
            results=[veil.result(each) for each in checked.results],
            effects=[veil.text(each) for each in checked.effects],
            reads=reads,
        )


def watch_task(work: Any, progress: Progress) -> Checked:
    """Do the work, which is a `partial` of its task. All that it finds passes the veil."""
    watch = _Watch(work.args[0])
    journal.start_task()
    try:
        return watch.outgoing(work(lambda checked: progress(watch.outgoing(checked))))
    finally:
        watch.close()
