"""The lines that checking one claim really runs. This runs in a worker."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from mathema.run.tasks import Task
from mathema.sandbox.calling import guarding
from mathema.sandbox.lines import Listener, following
from mathema.sources.builtin_names import is_builtin
from mathema.verdict.check import Check

MAX_PATHS = 40
Lines = dict[str, set[int]]  # by file


@dataclass
class Traced:
    """`proven` is about the mathematics. A built-in claim has no verdict, and no lines."""

    verdict: str = ""
    proven: bool = False
    lines: Lines = field(default_factory=dict)


def trace_claim(task: Task, progress: Any = None) -> Traced:
    """Check a claim, and note the lines that its inputs reach."""
    assert task.claim
    function = task.source.load()[0]
    if is_builtin(task.claim):
        return Traced()
    siblings = {each.name: each for each in task.siblings}
    with guarding(task.settings.allow_effects), warnings.catch_warnings(), _recording() as lines:
        warnings.simplefilter("ignore")
        check = Check(function, task.claim, task.settings, siblings, lambda *_: progress(None))
        result = check.run(observe_policy=False)  # a policy is observed outside the domain
        proven = result.probes[0].verdict == "proven" and result.probes[0].line == "mathematics"
    return Traced(result.verdict, proven, lines)


@contextmanager
def _recording() -> Iterator[Lines]:
    lines: Lines = {}

    def choose(frame: FrameType) -> Listener:
        seen = lines.setdefault(frame.f_code.co_filename, set())
        return lambda frame: seen.add(frame.f_lineno)

    with following(choose):
        yield lines
