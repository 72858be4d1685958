"""Note what a task reads."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from mathema.origins import is_project_file
from mathema.run.tasks import Checked
from mathema.sandbox.calling import guard

Progress = Callable[[Checked], None]
_reads: dict[str, None] = {}


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event == "open" and guard.calling and not isinstance(args[0], int):
        path = os.path.abspath(os.fsdecode(args[0]))
        is_read = args[2] & (os.O_WRONLY | os.O_RDWR) == 0 and path != os.devnull
        if is_read and not path.endswith((".py", ".pyc")) and is_project_file(path):
            _reads[path] = None


@cache
def _install() -> None:
    sys.addaudithook(_audit)


def watch_task(work: Callable[[Progress], Checked], progress: Progress) -> Checked:
    """Do the work. What it finds, on the way and in the end, carries the files that it read."""
    _install()
    _reads.clear()

    def with_reads(checked: Checked) -> Checked:
        return replace(checked, reads=list(_reads))

    return with_reads(work(lambda checked: progress(with_reads(checked))))
