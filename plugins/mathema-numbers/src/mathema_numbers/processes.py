"""Runs jobs side by side, each in a new process, and leaves none behind."""

from __future__ import annotations

import ast
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mathema.registry import registry

from .settings import Settings

_GRACE = 2.0  # seconds that a process may take to end once its job is done


@cache
def reads() -> Any:
    """The means by which `verify` follows what code imports and reads."""
    return registry().service("reads")


@dataclass
class Outcome:
    """What came of one job."""

    started: float
    results: list[Any] = field(default_factory=list)
    error: str = ""
    events: list[tuple[str, str, str]] = field(default_factory=list)  # see sitecustomize.py
    sources: dict[str, str] = field(default_factory=dict)


class _Process:
    def __init__(self, job: dict[str, Any], folder: Path, settings: Settings) -> None:
        self.folder, self.timeout = folder, settings.timeout
        self.outcome, self.heard, self.size = Outcome(time.time()), time.monotonic(), 0
        folder.mkdir()
        places = {"root": str(settings.root), "config_dir": str(settings.config_dir)}
        job = {**job, **places, "import_path": settings.import_path}
        (folder / "job").write_text(json.dumps(job), "utf-8")
        (folder / "messages").touch()
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        path = [str(Path(__file__).with_name("startup")), *map(os.path.abspath, inherited)]
        env = {"PYTHONHASHSEED": "0", **os.environ, "PYTHONPATH": os.pathsep.join(path)}
        env["MATHEMA_NUMBERS_RECORDER"] = reads().RECORDER
        with (folder / "output").open("wb") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}.worker"],
                cwd=folder,
                env={**env, "MATHEMA_NUMBERS_LOG": str(folder / "log")},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def is_over(self) -> bool:
        size = (self.folder / "messages").stat().st_size
        if size != self.size:
            self.size, self.heard = size, time.monotonic()
        silence = time.monotonic() - self.heard
        if self.process.poll() is not None or silence > self.timeout:
            return True
        # A thread that the claim left running must not hold up the run.
        return silence > _GRACE and any(kind in ("done", "error") for kind, _ in self._messages())

    def stop(self) -> None:
        if os.name == "posix":
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.communicate()

    def _lines(self, name: str) -> list[str]:
        """The whole lines: a process may be stopped in the middle of one."""
        path = self.folder / name
        return path.read_text("utf-8", errors="replace").split("\n")[:-1] if path.exists() else []

    def _messages(self) -> list[Any]:
        return [json.loads(line) for line in self._lines("messages")]

    def finish(self) -> None:
        status = self.process.poll()
        self.stop()
        messages, outcome = self._messages(), self.outcome
        last = dict(messages)
        outcome.results = [content for kind, content in messages if kind == "result"]
        outcome.events = [ast.literal_eval(line) for line in self._lines("log")]
        outcome.sources = last.get("done", {})
        if "done" not in last:
            inputs = f", with {last['at']}" if last.get("at") else ""
            outcome.error = (last.get("error") or self._ending(status)) + inputs

    def _ending(self, status: int | None) -> str:
        if status is None:
            return f"it did not return in {self.timeout:g} s (the `timeout` setting)"
        how = f"was killed ({signal.strsignal(-status)})" if status < 0 else f"exited with {status}"
        said = "".join(f" after printing `{line[:200]}`" for line in self._lines("output")[-1:])
        return f"its process {how}{said}"


def run(jobs: Sequence[dict[str, Any]], settings: Settings) -> list[Outcome]:
    """The outcome of each job."""
    width = os.cpu_count() or 1
    started: list[_Process] = []
    running: list[_Process] = []
    with TemporaryDirectory(prefix="mathema-numbers-", ignore_cleanup_errors=True) as scratch:
        try:
            while running or len(started) < len(jobs):
                if len(running) < width and (at := len(started)) < len(jobs):
                    running.append(_Process(jobs[at], Path(scratch, str(at)), settings))
                    started.append(running[-1])
                time.sleep(0.01)
                for each in [each for each in running if each.is_over()]:
                    each.finish()
                    running.remove(each)
        finally:
            for each in running:
                each.stop()
    return [each.outcome for each in started]
