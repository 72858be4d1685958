"""Do tasks on other machines, each of which must hold the same code and the same mathema."""

from __future__ import annotations

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from mathema import __version__
from mathema.errors import MathemaError, TargetError
from mathema.registry import registry
from mathema.run.session import Session
from mathema.run.supervisor import Lost, Pool
from mathema.run.tasks import Checked, Task, perform_isolated
from mathema.sources.places import source_files
from mathema.sources.targets import Location

from .fingerprinting import fingerprint_at
from .forms import digest
from .freshness import RULES, Environment

_pools: dict[str, Pool] = {}  # on the other machine: the workers of each run that it admitted
_admitting = threading.Lock()


@contextmanager
def delegating(run: Session, address: str) -> Iterator[None]:
    """Send a run's tasks to a scheduler. Finding functions and storing records stay here."""
    connect = next((each for _, each in registry().loaded("executors")), None)
    if connect is None:
        raise MathemaError("--scheduler needs the `dask` extra")
    identity, setting = os.urandom(8).hex(), _setting(run.root)
    with connect(address) as executor:

        def perform(task: Task) -> Checked:
            job = _Job(identity, str(run.root), setting, task, _reached(task, run.pool))
            checked: Checked = executor.run(job)
            return checked

        run.delegate = perform, executor.width
        try:
            yield
        finally:
            executor.run_everywhere(partial(_release, identity))


def _setting(root: Path) -> dict[str, Any]:
    """What two machines must share for a verdict on one to be the other's."""
    sources = {
        f"`{path.relative_to(root).as_posix()}`": digest(path.read_bytes().splitlines())
        for path in source_files(root)
    }
    here = Environment()
    return {**sources, "mathema": (__version__, RULES, here.plugins), "Python": here.platform}


def _reached(task: Task, pool: Pool) -> Any:
    try:
        return pool.run(_take_fingerprint, [task], task.settings)
    except Lost as lost:
        raise TargetError(f"loading `{task.key}` {lost.how}") from None


def _take_fingerprint(task: Task, progress: Any = None) -> Any:
    assert isinstance(task.source, Location)
    taken = fingerprint_at(task.source, task.siblings)
    values = {} if taken.unpinned else (taken.depends, taken.private)
    return taken.form, taken.libraries, taken.setups, values


def _release(identity: str) -> None:
    if pool := _pools.pop(identity, None):
        pool.close()


@dataclass(frozen=True)
class _Job:
    """One task, as the other machine gets it."""

    run: str
    root: str
    setting: dict[str, Any]
    task: Task
    reached: Any

    def __call__(self) -> Checked:
        root = os.environ.get("MATHEMA_ROOT") or self.root
        with _admitting:
            if self.run not in _pools:
                own = _setting(Path(root))
                for name in {**self.setting, **own}:
                    if own.get(name) != self.setting.get(name):
                        raise self._refusal(name, root)
                _pools[self.run] = Pool()
        pool, source = _pools[self.run], self.task.source
        assert isinstance(source, Location)
        there = partial(_moved, self.root, root)
        source = replace(source, paths=tuple(map(there, source.paths)), file=there(source.file))
        task = replace(self.task, source=source)
        if _reached(task, pool) != self.reached:
            raise self._refusal(f"what `{task.key}` reaches", root)
        checked = perform_isolated(task, pool)
        reads = checked.reads
        named, watched = (
            tuple(each.replace(f":{root}{os.sep}", f":{self.root}{os.sep}", 1) for each in names)
            for names in (reads.named, reads.watched)
        )
        return replace(checked, reads=replace(reads, named=named, watched=watched))

    def _refusal(self, what: str, root: str) -> MathemaError:
        where = f"a worker on {socket.gethostname()}, with the project at {root},"
        return MathemaError(f"{where} is refused: its copy of {what} differs")


def _moved(old: str, new: str, path: str) -> str:
    inside = bool(path) and Path(path).is_relative_to(old)
    return str(Path(new, Path(path).relative_to(old))) if inside else path
