"""A worker's account of what was read, by the module that read it.

A read belongs to the module or library whose import made it, and otherwise to the running task.
So a module that an earlier task imported brings the same reads to each task that needs it.
"""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType, ModuleType

from mathema.origins import is_project_file, is_project_module
from mathema.sandbox.calling import guard
from mathema.sources.setups import loaded_with, setup_of

from . import installed
from .recorder import SYSTEM, Recorder
from .states import ENVIRONMENT, content_hash

TASK = "task:"


class Journal:
    """Readers and reads have the names of `states`. A module or a library is both."""

    def __init__(self) -> None:
        self.reads: defaultdict[str, set[str]] = defaultdict(set)
        self.loads: defaultdict[str, set[str]] = defaultdict(set)  # asked for by a computed name
        self.sources: dict[str, str] = {}  # the hash of each project file, as it was run
        # By file and line of the project's code: the variables and files that it read at import.
        self.lines: defaultdict[str, dict[int, str]] = defaultdict(dict)
        self.borrowers: set[str] = set()  # modules that read by way of another's function
        self.libraries: dict[str, str] = {}  # the same, for a library as a whole
        self.importing = False
        self._made: set[str] = set()

    def hear(self, event: str, text: str, frames: list[FrameType]) -> None:
        """Take one event of the recorder."""
        is_import = bool(frames) and frames[-1].f_code.co_name == "<module>"
        reader = _node(frames[-1].f_code.co_filename) if is_import else TASK
        if event == "source":
            self._start(text)
            self.reads[reader].add(_node(text))
        elif event in ("import", "load"):
            if installed.is_library_name(top := text.partition(".")[0]):
                self.reads[reader].add(f"library:{top}")
            if event == "load":
                self.loads[reader].add(text)
        elif event in ("write", "scratch"):
            self._made.add(os.path.normpath(text))
        elif event == "connect":
            if reader.startswith("source:"):  # in a call, the guard on side effects sees to these
                self.reads[reader].add(f"connect:{text}")
        elif name := self._name(event, text):
            self.reads[reader].add(name)
            if reader.startswith("source:") and is_telling(name):
                self._note_lines(name, frames)
            elif (library := reader.removeprefix("library:")) != reader and is_telling(name):
                self._note_library(name, library)

    def _note_library(self, name: str, library: str) -> None:
        """A release looks round the machine as it loads; a sibling package may load settings."""
        if not installed.is_released(library):
            self.libraries.setdefault(library, name)

    def _note_lines(self, name: str, frames: list[FrameType]) -> None:
        own = [each for each in frames if each.f_code.co_filename in self.sources]
        for frame in own:
            self.lines[frame.f_code.co_filename].setdefault(frame.f_lineno, name)
        if any(each.f_globals is not frames[-1].f_globals for each in own):
            self.borrowers.add(frames[-1].f_globals.get("__name__", ""))

    def _start(self, file: str) -> None:
        if _node(file).startswith("source:"):
            self.sources[file] = content_hash(file)
            self.lines.pop(file, None)

    def _name(self, event: str, text: str) -> str:
        if event in ("variable", "locale"):
            return f"{event}:{text}"
        path = os.path.normpath(text)
        is_made = any(path == each or path.startswith(each + os.sep) for each in self._made)
        if is_made or "__pycache__" in path:
            return ""
        if event == "name":
            return f"read:{path}" if os.path.isfile(path) and not path.endswith(".py") else ""
        return f"{event}:{path}"

    def start_task(self) -> None:
        """Forget what the last task read."""
        self.reads.pop(TASK, None)
        self.loads.pop(TASK, None)

    def closure(self, names: Iterable[str]) -> set[str]:
        """These, and all that was read or imported in importing them."""
        found: set[str] = set()
        pending = list(names)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += [*self.reads.get(name, ()), *self.loaded_by(name)]
        return found - {"", TASK}

    def loaded_by(self, reader: str) -> set[str]:
        """What a reader asked `import_module` for, whether or not that was loaded already."""
        modules = (sys.modules.get(each) for each in self.loads.get(reader, ()))
        return {name for each in modules if each for name in nodes_of(each)}


def _node(file: str) -> str:
    if library := installed.library_of(file):
        return f"library:{library}" if installed.is_library_name(library) else ""
    is_ours = os.path.basename(os.path.dirname(file)).partition("_")[0] == "mathema"
    return f"source:{file}" if is_project_file(file) and not is_ours else ""


def nodes_of(module: ModuleType) -> set[str]:
    """A module, with the modules and libraries that its import statements lead to."""
    if not is_project_module(module):
        return {_node(getattr(module, "__file__", None) or "<frozen>")} - {""}
    own = loaded_with(module).values()
    tops = {name.partition(".")[0] for each in own for name in setup_of(each).imports}
    libraries = {f"library:{each}" for each in tops if installed.is_library_name(each)}
    return {f"source:{each.__file__}" for each in own} | libraries


def is_the_users(name: str) -> bool:
    """Whether a read is of the user's data or settings, and not of the system's own files."""
    kind, _, text = name.partition(":")
    if kind in ("read", "stat", "list"):
        is_system = text.startswith(SYSTEM) and not text.startswith(os.getcwd())
        return not (is_system or (kind == "stat" and os.path.isdir(text)))
    return kind in ("variable", "locale")


def is_telling(name: str) -> bool:
    """Whether a read gave a value that is worth keeping to oneself, as a switch is not."""
    kind, _, text = name.partition(":")
    if kind == "variable" and name != ENVIRONMENT:
        value = os.environ.get(text, "").strip()
        return len(value) > 2 and value.lower() not in ("true", "false", "yes", "off", "none")
    if kind == "read":
        return is_the_users(name) and os.path.isfile(text) and os.path.getsize(text) > 3
    return name == ENVIRONMENT


journal = Journal()


@cache
def _install() -> None:
    Recorder(journal.hear, lambda: journal.importing or guard.calling).install()


@contextmanager
def watching() -> Iterator[None]:
    """The user's code is imported meanwhile. From then on, calls are watched too."""
    _install()
    before, journal.importing = journal.importing, True
    try:
        yield
    finally:
        journal.importing = before
        # Such a function may keep what it read, and so hide the reading from the next module.
        while journal.borrowers:
            if module := sys.modules.get(journal.borrowers.pop()):
                setup_of(module).meddles = True
