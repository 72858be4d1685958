"""Hears what a Python process touches. It stands alone, since a child may be another Python.

| Event | Its text |
|---|---|
| `read`, `write`, `stat`, `list` | a path |
| `name` | a path that was only mentioned, as native readers mention theirs |
| `scratch` | a temporary folder that the process made |
| `variable` | the name of an environment variable, or `*` for all of them |
| `locale` | nothing |
| `source` | the file of a module that starts to run |
| `import`, `load` | a module that a statement looks for, or that `import_module` is asked for |
| `connect` | what kind of connection was opened |
"""

from __future__ import annotations

import importlib
import locale
import os
import sys
from _thread import get_ident
from contextlib import contextmanager

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FrameType
    from typing import Any

# These say where and how a program runs. They count only if the project's own code asks for them.
_MACHINE_NAMES = frozenset(
    {"_", "CI", "COLUMNS", "HOME", "HOSTNAME", "LINES", "LOGNAME", "OLDPWD", "PATH", "PWD"}
    | {"SHELL", "SHLVL", "TEMP", "TERM", "TMP", "TMPDIR", "USER", "USERNAME", "USERPROFILE"}
    | {"APPDATA", "LOCALAPPDATA", "PATHEXT", "SYSTEMROOT", "COMSPEC", "DISPLAY", "VIRTUAL_ENV"}
    | {"COLORTERM", "FORCE_COLOR", "NO_COLOR", "LANG", "LANGUAGE", "MPLCONFIGDIR"}
)
_MACHINE_STARTS = ("PYTHON", "_PYTHON", "PYTEST_", "MATHEMA_", "XDG_", "LC_", "LD_", "MALLOC_")
_STANDARD = os.path.dirname(os.__file__) + os.sep
_DEVICES = ("/dev/", "/proc/", "/sys/")
SYSTEM = ("/usr/", "/bin/", "/lib/", "/lib64/", "/System/", "/Library/", sys.base_prefix + os.sep)
_IMPORTING = ("_find_and_load", "_find_spec", "exec_module")
_PATH_EVENTS = {
    "os.listdir": "list",
    "os.scandir": "list",
    "ctypes.dlopen": "name",
    "sqlite3.connect": "name",
    "tempfile.mkdtemp": "scratch",
}
_CONNECTIONS = ("subprocess.Popen", "os.system", "socket.connect", "sqlite3.connect")
_HEARD = frozenset(["open", "os.rename", "import", "exec", *_PATH_EVENTS, *_CONNECTIONS])
_fspath = os.fspath


def is_installed(path: str) -> bool:
    """Whether a path is part of Python or of an installed library."""
    folders = path.replace("\\", "/").split("/")
    is_in_packages = "site-packages" in folders or "dist-packages" in folders
    return is_in_packages or path.startswith((_STANDARD, "<"))


def is_about_machine(variable: str) -> bool:
    """Whether a variable is one that shells and tools set for their own ends."""
    is_listed = variable in _MACHINE_NAMES or variable.startswith(_MACHINE_STARTS)
    return is_listed or variable.endswith(("_THREADS", "_MALLOC_CONF"))


def as_text(path: Any) -> str:
    """A path of any type."""
    plain = _fspath(path)
    return plain if isinstance(plain, str) else plain.decode(errors="surrogateescape")


def _is_standard(file: str) -> bool:
    return file.startswith(("<", _STANDARD)) and "-packages" not in file


def _is_mathemas(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__package__")).partition(".")[0].partition("_")[0] == "mathema"


class Recorder:
    """Tells `hear` each event with its text and its frames, whenever `is_on()`.

    The frames are those outside the standard library, innermost first. They end with the top level
    of the module that is being imported, if one is.
    """

    def __init__(
        self, hear: Callable[[str, str, list[FrameType]], None], is_on: Callable[[], bool]
    ) -> None:
        self._hear, self._is_on = hear, is_on
        self._deaf: set[int] = set()

    def install(self) -> None:
        """Listen from now on. This cannot be undone."""
        sys.addaudithook(self._audit)
        for name in ("stat", "lstat", "access", "readlink"):
            setattr(os, name, _Watched(self, name, "stat"))
        vars(os)["fspath"] = _Watched(self, "fspath", "name")
        environment = type(os.environ)
        self._precede(environment, "__getitem__", "variable", lambda _, name: as_text(name))
        self._precede(environment, "__iter__", "variable", lambda _: "*")
        self._precede(locale, "_setlocale", "locale", lambda *_: "")
        self._precede(vars(importlib)["_bootstrap"], "_gcd_import", "load", _absolute_name)

    def _precede(self, holder: Any, name: str, event: str, text_of: Callable[..., str]) -> None:
        original = getattr(holder, name)

        def heard(*args: Any, **options: Any) -> Any:
            if self._is_on():
                self.note(event, text_of(*args, **options))
            return original(*args, **options)

        setattr(holder, name, heard)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in _HEARD or not self._is_on():
            return
        if event == "open":
            if args[2] & (os.O_TRUNC | os.O_EXCL):
                self.note_path("write", args[0])
            elif not args[2] & os.O_WRONLY:
                self.note_path("read", args[0])
        elif event in _PATH_EVENTS:
            self.note_path(_PATH_EVENTS[event], args[0] or ".")
        elif event == "os.rename":
            self.note_path("write", args[1])
        elif event == "import":
            self.note("import", args[0])
            if args[1]:  # set for an extension module
                self.note("source", args[1])
        elif event == "exec":
            file = getattr(args[0], "co_filename", "<none>")
            if not _is_standard(file) and args[0].co_name == "<module>":
                self.note("source", os.path.abspath(file))
        if event in _CONNECTIONS:
            self.note("connect", event)

    def note_path(self, event: str, path: Any) -> None:
        """Report an event about a path, unless a library's own state stands for that."""
        if not self._is_on():
            return
        try:
            text = as_text(path)
            if not (text.startswith(os.sep) or text[1:2] == ":"):
                text = os.getcwd() + os.sep + text
        except (TypeError, OSError):  # a descriptor, or a folder that is gone
            return
        if not (is_installed(text) or text.startswith(_DEVICES) or "\0" in text):
            self.note(event, text)

    def note(self, event: str, text: str) -> None:
        """Report an event, unless Python or mathema caused it for its own sake."""
        if get_ident() in self._deaf:
            return
        with self.deaf():
            frames = _callers(event)
            if frames is None:
                return
            is_direct = bool(frames) and not is_installed(frames[0].f_code.co_filename)
            if event != "variable" or not is_about_machine(text) or (is_direct and _is_asked()):
                self._hear(event, text, frames)

    @contextmanager
    def deaf(self) -> Iterator[None]:
        """What this thread does meanwhile is not heard."""
        self._deaf.add(get_ident())
        try:
            yield
        finally:
            self._deaf.discard(get_ident())


def _absolute_name(name: str, package: Any = None, level: int = 0) -> str:
    if not (level and isinstance(package, str)):
        return str(name)
    return f"{package.rsplit('.', level - 1)[0]}.{name}".rstrip(".")


def _outer_frame() -> FrameType | None:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals is globals():
        frame = frame.f_back
    return frame


def _is_asked() -> bool:
    """Whether a variable is read by `os.environ` or `getenv`, with no other module between."""
    frame = _outer_frame()
    while frame and frame.f_globals.get("__name__") in ("os", "collections.abc"):
        frame = frame.f_back
    return frame is not None and not _is_standard(frame.f_code.co_filename)


def _callers(event: str) -> list[FrameType] | None:
    frames: list[FrameType] = []
    frame, is_import = _outer_frame(), event in ("source", "import")
    while frame:
        code = frame.f_code
        if _is_standard(code.co_filename):
            finds_code = code.co_name in _IMPORTING and "importlib" in code.co_filename
            if not is_import and (finds_code or frame.f_globals.get("__name__") == "linecache"):
                return None
        elif frame.f_globals is globals():
            pass
        elif _is_mathemas(frame):
            is_stand_in = code.co_name == "__call__" and "mathema_guard" in code.co_filename
            if not is_stand_in:  # as for `open`, which only passes the user's call on
                return frames if frames or event == "source" else None
        else:
            frames.append(frame)
            if code.co_name == "<module>":
                break
        frame = frame.f_back
    return frames


class _Watched:
    """A function of `os` that raises no audit event. It is no method when a class holds it."""

    __module__ = "os"

    def __init__(self, recorder: Recorder, name: str, event: str) -> None:
        self.__name__, self._event, self._function = name, event, getattr(os, name)
        self._note = recorder.note_path
        abilities = (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks)
        for able in (*abilities, os.supports_effective_ids):
            if self._function in able:
                able.add(self)

    def __call__(self, path: Any, *args: Any, **options: Any) -> Any:
        self._note(self._event, path)
        return self._function(path, *args, **options)

    def __reduce__(self) -> str:
        return self.__name__
