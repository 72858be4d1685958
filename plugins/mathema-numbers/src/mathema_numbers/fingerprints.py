"""What a value was computed from, and whether any of it has changed.

An input is a file, by its path from the root; a folder's list of names, ending in `/`; all of a
`path:` or a `package:`; an installed `library:`; or a `variable:` that is not set. A lock file is
committed, so it holds nothing of what may be secret, and a run that reads that is not reused.
"""

from __future__ import annotations

import hashlib
import json
import os
import platform
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mathema.reporting import repository_of

from . import __version__
from .processes import Outcome, reads
from .settings import Settings

MISSING = "missing"
_CACHES = {"__pycache__", ".git", ".mathema", ".DS_Store"}
_CREDENTIALS = re.compile(r"^\.env|\.(env|pem|key)$|secret|token|credential|passw", re.I)
_ABOUT_PATHS = ("read", "write", "stat", "list", "name", "scratch")
_LOCAL_TIME = re.compile(rb"\b(astimezone|(from)?timestamp|localtime|mktime)\(")


def digest(data: Any) -> str:
    """The SHA-256 of plain data."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


class Fingerprints:
    """The project as it is now."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._homes = {repository_of(settings.root), settings.config_dir}
        reads().forget()
        self._hashes: dict[tuple[Path, int, int], str] = {}

    @cached_property
    def environment(self) -> dict[str, Any]:
        """The platform and versions."""
        return {
            "distributions": {name: _version(name) for name in self.settings.distributions},
            "followed": "files, libraries, variables",  # an entry from before these is computed
            "machine": platform.machine(),
            "mathema_numbers": __version__,
            "python_implementation": platform.python_implementation(),
            "python_version": platform.python_version(),
            "sys_platform": sys.platform,
        }

    def key(self, path: Path | str) -> str:
        """A file as an input."""
        return Path(os.path.relpath(path, self.settings.root)).as_posix()

    def changed(self, inputs: Mapping[str, str]) -> list[str]:
        """The inputs that are no longer as they were."""
        return [key for key, was in inputs.items() if self.of(key) != was]

    def of(self, key: str) -> str:
        """The digest of one input."""
        root = self.settings.root
        if key.startswith("library:"):
            name = key.removeprefix("library:")
            return reads().build(name) if reads().places(name) else MISSING
        if key.startswith("variable:"):
            return "set" if key.removeprefix("variable:") in os.environ else "unset"
        if key.startswith("package:"):
            return self._trees(self._package(key.removeprefix("package:")))
        if key.startswith("path:"):
            name = key.removeprefix("path:")
            wild = not (root / name).exists() and not os.path.isabs(name)
            return self._trees(sorted(root.glob(name)) if wild else [root / name])
        if key.endswith("/"):
            return digest([each.name for each in self._children(root / key)])[:16]
        return self._file(root / key)

    def touched(self, outcomes: Sequence[Outcome], listed: bool) -> tuple[dict[str, str], str]:
        """The inputs of some runs, and why they may not be all, unless the claim `listed` them."""
        keys: set[str] = set()
        doubts = []
        for outcome in outcomes:
            files, folders = self._read_by(outcome)
            secret = {each for each in files if _may_be_secret(each)}
            doubts += [f"it reads {self.key(each)}, which may be secret" for each in secret]
            files -= secret
            doubts += self._unkept(outcome, listed)
            own = {*outcome.sources.values()}
            keys.update(k for k in _beyond_files(outcome) if k.removeprefix("library:") not in own)
            keys.update(map(self.key, files), (f"{self.key(each)}/" for each in folders))
            for file, package in outcome.sources.items():
                if not self._own(file):
                    keys.add(f"package:{package}")
                    if not self._package(package):
                        doubts.append(f"it imports `{package}` from outside the project")
            if any(_modified_since(each, outcome.started) for each in files):
                doubts.append("a file changed while it was being read")
            if not outcome.events:
                doubts.append("what it read could not be followed")
            programs = [
                name for event, name, _ in outcome.events if event == "start" and not listed
            ]
            doubts += [f"it starts {name} and lists no `paths` or `packages`" for name in programs]
        return {key: self.of(key) for key in sorted(keys)}, min(doubts, default="")

    def _unkept(self, outcome: Outcome, listed: bool) -> Iterator[str]:
        """What a run read that a lock file, which goes to other machines, cannot hold."""
        made = [text for event, text, _ in outcome.events if event in ("write", "scratch")]
        for event, text, importing in outcome.events:
            by_release = reads().is_released(reads().library_of(importing))
            if event == "variable" and text in os.environ:
                yield f"it reads ${text}"
            elif by_release:  # which looks round the machine as it loads
                continue
            elif event == "variable" and text == "*":
                if not any(each[0] == "connect" for each in outcome.events):  # as for a child
                    yield "it reads the whole environment"
            elif event == "locale":
                yield "it reads the locale"
            elif event == "source" and self._own(text) and _uses_local_time(text):
                yield "it depends on the time zone"
            elif not (listed or text.startswith(tuple(made))) and self._is_outside(event, text):
                yield "it reads a file outside the project, and lists no `paths`"

    def _is_outside(self, event: str, text: str) -> bool:
        """Whether it is the user's data, but not in the project."""
        if event not in ("read", "stat", "list", "name"):
            return False
        path = Path(os.path.normpath(text))
        is_known = any(map(path.is_relative_to, [*self._homes, Path(sys.prefix)])) or self._own(
            text
        )
        if is_known or text.startswith(reads().SYSTEM) or "__pycache__" in text or "\0" in text:
            return False
        if event == "name":
            return os.path.isfile(path) and path.suffix != ".py"
        return event != "stat" or not os.path.isdir(path)

    def _read_by(self, outcome: Outcome) -> tuple[set[Path], set[Path]]:
        """The files and folders that a run looked at, but for those that it made."""
        seen: defaultdict[str, set[Path]] = defaultdict(set)
        for heard, text, _ in outcome.events:
            event = "read" if heard == "source" else heard
            path = self._own(text) if event in _ABOUT_PATHS else None
            if path and not (event == "read" and path in seen["write"]):
                seen[event].add(path)
        looked_at = {*seen["stat"], *filter(os.path.isfile, seen["name"])} - seen["write"]
        files = {each for each in seen["read"] | looked_at if not os.path.isdir(each)}
        folders = {each for each in seen["list"] if _CACHES.isdisjoint(Path(self.key(each)).parts)}

        def lasting(paths: Iterable[Path]) -> set[Path]:
            return {each for each in paths if seen["scratch"].isdisjoint((each, *each.parents))}

        return lasting(files), lasting(folders)

    def _own(self, text: str) -> Path | None:
        """A path, if it is the project's."""
        if "\0" in text or "__pycache__" in text:
            return None
        prefix = Path(sys.prefix)
        for path in map(Path, (os.path.normpath(text), os.path.realpath(text))):
            for home in filter(path.is_relative_to, self._homes):
                in_environment = path.is_relative_to(prefix) and not home.is_relative_to(prefix)
                return None if in_environment or path == self.settings.lock else path
        return None

    def _file(self, path: Path) -> str:
        try:
            if not path.is_file():
                return "present" if path.exists() else MISSING
            status = path.stat()
            known = (path, status.st_ctime_ns, status.st_size)
            if known not in self._hashes:
                hashed = hashlib.sha256()
                with path.open("rb") as file:
                    while block := file.read(1 << 20):
                        hashed.update(block)
                self._hashes[known] = hashed.hexdigest()[:16]
        except OSError:
            return MISSING
        return self._hashes[known]

    def _children(self, folder: Path) -> list[Path]:
        try:
            children = sorted(folder.iterdir())
        except OSError:
            return []
        return [
            each for each in children if each.name not in _CACHES and each != self.settings.lock
        ]

    def _tree(self, path: Path, above: tuple[Path, ...] = ()) -> Any:
        if not path.is_dir() or path.resolve() in above:
            return self._file(path)
        above = (*above, path.resolve())
        return {each.name: self._tree(each, above) for each in self._children(path)}

    def _trees(self, paths: Sequence[Path]) -> str:
        return digest([(each.name, self._tree(each)) for each in paths])[:16] if paths else MISSING

    def _package(self, name: str) -> list[Path]:
        """Where a package's files are, found without importing it."""
        top, *below = name.split(".")
        try:
            spec = PathFinder.find_spec(top, [*self.settings.import_path, *sys.path]) or find_spec(
                top
            )
        except (ImportError, ValueError):
            return []
        places = spec and (spec.submodule_search_locations or filter(None, [spec.origin]))
        paths = [Path(each, *below) for each in dict.fromkeys(places or ())]
        return [each for path in paths for each in (path, Path(f"{path}.py")) if each.exists()]


def _beyond_files(outcome: Outcome) -> Iterator[str]:
    """The libraries that a run loaded or looked for, and the variables that it found unset."""
    for event, text, _ in outcome.events:
        name = reads().library_of(text) if event == "source" else text.partition(".")[0]
        if event in ("source", "import", "load") and reads().is_library_name(name):
            yield f"library:{name}"
        elif event == "variable" and text != "*" and text not in os.environ:
            yield f"variable:{text}"


def _may_be_secret(path: Path) -> bool:
    return path.suffix != ".py" and bool(_CREDENTIALS.search(path.name)) and path.is_file()


def _uses_local_time(file: str) -> bool:
    return os.path.isfile(file) and bool(_LOCAL_TIME.search(Path(file).read_bytes()))


def _modified_since(path: Path, moment: float) -> bool:
    return os.path.isfile(path) and moment < path.stat().st_mtime <= time.time()


def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"
