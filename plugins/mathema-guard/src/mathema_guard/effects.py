"""Say what is a side effect: from Python's audit events, and from the system's refusals."""

from __future__ import annotations

import errno
import os
import re
import sys
from collections.abc import Iterator
from opcode import opmap
from types import FrameType
from typing import Any

from mathema.origins import is_project_file
from mathema.sandbox import calling
from mathema.sandbox.calling import guard

from .places import is_free

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_TWO_PATHS = ("os.rename", "os.link")
_ON_FILES = {
    **dict.fromkeys(["os.remove", "os.rmdir", "shutil.rmtree"], "delete"),
    **dict.fromkeys(["open", "os.mkdir", "os.truncate", "sqlite3.connect", "os.symlink"], "write"),
    **dict.fromkeys(["os.chmod", "os.chown", "os.chflags", "os.utime", *_TWO_PATHS], "write"),
    **dict.fromkeys(["os.setxattr", "os.removexattr"], "write"),
}
_ELSEWHERE = {
    **dict.fromkeys(["subprocess.Popen", "os.system", "os.exec", "os.spawn"], "start a process"),
    **dict.fromkeys(["os.posix_spawn", "os.fork", "os.forkpty", "os.startfile"], "start a process"),
    **dict.fromkeys(["socket.connect", "socket.bind", "socket.sendto"], "open a socket"),
    **dict.fromkeys(["socket.getaddrinfo", "socket.gethostbyname"], "open a socket"),
    **dict.fromkeys(["os.kill", "os.killpg"], "send a signal"),
}
_ON_SETTINGS = ("os.putenv", "os.unsetenv", "os.chdir")
_HEARD = frozenset([*_ON_FILES, *_ELSEWHERE, *_ON_SETTINGS, "import"])
# These ask the system about itself, or are mathema at work for a script that uses it.
_TRUSTED_MODULES = ("platform", "uuid", "ctypes.util", "mathema.run.supervisor")
# How libraries word the system's refusal, which most of them pass on only as text.
_REFUSALS = re.compile(
    r"permission denied|operation not permitted|readonly database|unable to open database",
    re.IGNORECASE,
)
MAX_CAUSES = 8  # of one exception
_imported: set[str] = set()
settings_changed = [0]  # how often an import of the project's has changed the environment or folder


def audit(event: str, args: tuple[Any, ...]) -> None:
    """The audit hook."""
    if event not in _HEARD or not (guard.calling or guard.importing):
        return
    if event in _ON_FILES:
        effect = _on_files(event, args)
    elif event in _ELSEWHERE:
        is_own_signal = event == "os.kill" and (args[0] == os.getpid() or args[1] == 0)
        effect = "" if is_own_signal else _ELSEWHERE[event]
    else:
        _notice(event, args)
        return
    if effect and not _is_trusted() and (refusal := guard.refuses(effect)):
        raise refusal


def _notice(event: str, args: tuple[Any, ...]) -> None:
    if event == "import" and guard.calling and args[0] not in _imported:
        _imported.add(args[0])
        guard.restart_clock()  # a library that loads its parts on first use is no hang
    elif event in _ON_SETTINGS and not _is_trusted():
        settings_changed[0] += 1


def _on_files(event: str, args: tuple[Any, ...]) -> str:
    if event == "open" and not args[2] & _WRITING:
        return ""
    named = args[:2] if event in _TWO_PATHS else args[1:2] if event == "os.symlink" else args[:1]
    for path in (os.fsdecode(each) for each in named if not isinstance(each, int)):
        if _is_harmless(event, path):
            continue
        if "__pycache__" in path.split(os.sep) and _ON_FILES[event] == "write":
            if is_project_file(path) and not guard.allow_effects:
                # Python and numba then do without this cache, or keep it elsewhere.
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
            continue
        return f"{_ON_FILES[event]} {path!r}"
    return ""


def _is_harmless(event: str, path: str) -> bool:
    if event == "sqlite3.connect" and (path in ("", ":memory:") or "mode=memory" in path):
        return True
    if event == "os.mkdir" and os.path.isdir(path):
        return True
    # `rmtree` has asked for the whole tree, and names each part relative to its folder.
    is_part_of_tree = event in ("os.remove", "os.rmdir") and _is_inside("shutil", "rmtree")
    return is_part_of_tree or is_free(path)


def frames() -> Iterator[FrameType]:
    """Those of the user's running code and of all that it has called, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code is not calling.call.__code__:
        yield frame
        frame = frame.f_back


def _is_inside(module: str, function: str) -> bool:
    return any(
        (each.f_globals.get("__name__"), each.f_code.co_name) == (module, function)
        for each in frames()
    )


def _is_trusted() -> bool:
    """Whether an installed library is loading, which may probe the machine and fill its caches."""
    for frame in frames():
        module = frame.f_globals.get("__name__")
        if module in _TRUSTED_MODULES or frame.f_code is trusted.__code__:
            return True
        if frame.f_code.co_name == "<module>" and "__file__" in frame.f_globals:
            return not is_project_file(frame.f_code.co_filename)
        if frame.f_code.co_name == "<module>" and module == "__main__":
            break
    return False


def trusted(function: Any, *args: Any, **kwargs: Any) -> Any:
    """A call whose effects the caller has made harmless."""
    return function(*args, **kwargs)


def refused_in(error: BaseException) -> str:
    """The effect that the system refused, if that is what this exception comes from."""
    cause: BaseException | None = error
    for _ in range(MAX_CAUSES):
        if cause is None:
            break
        if _is_refusal(cause):
            name = getattr(cause, "filename", None)
            said = str(cause).partition("\n")[0][:120]
            return f"write {name!r}" if name else f"do what the system refused ({said})"
        cause = cause.__cause__ or cause.__context__
    return ""


def _is_refusal(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno:
        return error.errno in (errno.EACCES, errno.EPERM, errno.EBADF, errno.EXDEV)
    # An error of the project's own, such as `PermissionError("permission denied")`, is a result.
    entry = error.__traceback__
    while entry and entry.tb_next:
        entry = entry.tb_next
    is_raised_by_project = entry and _is_raise_statement(entry.tb_frame, entry.tb_lasti)
    texts = (each for each in error.args if isinstance(each, str))
    return not is_raised_by_project and any(map(_REFUSALS.search, texts))


def _is_raise_statement(frame: FrameType, offset: int) -> bool:
    code = frame.f_code
    return is_project_file(code.co_filename) and code.co_code[offset] == opmap["RAISE_VARARGS"]
