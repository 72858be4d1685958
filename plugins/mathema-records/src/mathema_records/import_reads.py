"""Note what importing the user's code reads, so a later run can tell that none of it changed."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from mathema.origins import is_project_file

_UNREPEATABLE = ("subprocess.Popen", "os.system", "socket.connect", "sqlite3.connect")
# By path, or by `$NAME` for an environment variable: its state when it was first read.
seen: dict[str, str] = {}
_watching = False


def state_of(name: str) -> str:
    """A hash of a file, a folder's listing or an environment variable as it is now."""
    try:
        if name[0] == "$":
            data = ascii(os.environ.get(name[1:])).encode()
        elif os.path.isdir(name):
            data = ascii(sorted({*os.listdir(name)} - {"__pycache__", ".mathema"})).encode()
        else:
            data = Path(name).read_bytes() if os.path.isfile(name) else b"absent"
    except OSError:
        return "unreadable"
    return sha256(data).hexdigest()[:16]


def _note(name: str) -> None:
    global _watching
    if _watching and name not in seen:
        _watching = False
        seen[name] = state_of(name)
        _watching = True


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if not _watching:
        return
    if event in _UNREPEATABLE and _caller_is_project():
        seen[event] = "never the same"
    elif event in ("open", "os.listdir", "os.scandir") and not isinstance(args[0], int):
        path = os.path.abspath(os.fsdecode(args[0] or "."))
        by_import = event != "open" and sys._getframe(1).f_code.co_filename.startswith(
            "<frozen imp"
        )
        is_ours = path.endswith(".pyc") or Path(path).parent.name.partition("_")[0] == "mathema"
        if is_project_file(path) and not by_import and not (is_ours and not _caller_is_project()):
            _note(path)


def _caller_is_project() -> bool:
    """Whether the innermost module being run is the project's, and not a library's."""
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return (
        bool(frame) and os.path.isfile(name := frame.f_code.co_filename) and is_project_file(name)
    )


@cache
def _install() -> None:
    sys.addaudithook(_audit)
    kind: Any = type(os.environ)
    lookup = kind.__getitem__

    def noted(environment: Any, name: Any) -> Any:
        if _watching and isinstance(name, str | bytes) and _caller_is_project():
            _note(f"${os.fsdecode(name)}")
        return lookup(environment, name)

    kind.__getitem__ = noted


@contextmanager
def watching() -> Iterator[None]:
    """Add to `seen` whatever is read meanwhile."""
    global _watching
    _install()
    before, _watching = _watching, True
    try:
        yield
    finally:
        _watching = before
