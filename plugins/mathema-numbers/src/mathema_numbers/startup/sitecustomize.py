"""Logs what a Python process touches. On PYTHONPATH, it follows a claim into its child processes.

It stands alone, since a child may be another Python, and loads the recorder of `verify` by its
path. Each line of the log is `(event, text, the file that was being imported)`.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_VARIABLE = "MATHEMA_NUMBERS_LOG"
_HERE = os.path.dirname(__file__)
_get_code = SourceFileLoader.get_code
_seen: set[tuple[str, str, str]] = set()


def _log(event: str, text: str, frames: list[Any]) -> None:
    code = frames[-1].f_code if frames else None
    line = event, text, code.co_filename if code and code.co_name == "<module>" else ""
    if line not in _seen:
        _seen.add(line)
        os.write(_LOG, f"{line!a}\n".encode())


def start_afresh() -> None:
    """Forget what was logged so far, which the worker did for its own sake."""
    os.ftruncate(_LOG, 0)
    _seen.clear()


def _loaded(path: str) -> Any:
    module = type(sys)("_mathema_recorder")
    SourceFileLoader(module.__name__, path).exec_module(module)
    return module


def _is_followed(program: str, arguments: list[str], env: Any) -> bool:
    """Whether a child is a Python that will load this file."""
    import shutil

    env = os.environ if env is None else env
    if _VARIABLE not in env or _HERE not in env.get("PYTHONPATH", ""):
        return False
    if os.path.basename(program).startswith("python"):
        flags = (each for each in arguments[1:4] if each.startswith("-"))
        return not any({"I", "E", "S"} & set(each) for each in flags)
    try:
        with open(shutil.which(program) or program, "rb") as file:
            line = file.readline(500)
    except OSError:
        return False
    return line.startswith(b"#!") and b"python" in line


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event == "os.system":
        _log("start", "a shell", [])
    elif event in ("subprocess.Popen", "os.posix_spawn", "os.exec"):
        given = [args[1]] if isinstance(args[1], (str, bytes)) else args[1]
        arguments = [_reads.as_text(each) for each in given]
        program = _reads.as_text(args[0] or arguments[0])
        for each in arguments:
            _log("name", os.path.join(os.getcwd(), each), [])
        with _recorder.deaf():
            if not _is_followed(program, arguments, args[-1]):
                _log("start", os.path.basename(program), [])


def _from_source(loader: SourceFileLoader, name: str) -> Any:
    """Cached bytecode misses an edit that keeps a file's size within one second."""
    if _reads.is_installed(loader.path):
        return _get_code(loader, name)
    return loader.source_to_code(loader.get_data(loader.path), loader.path)


def _run_the_hidden_one() -> None:
    spec = PathFinder.find_spec("sitecustomize", [each for each in sys.path if each != _HERE])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize":
    _run_the_hidden_one()
    if _VARIABLE in os.environ:
        _LOG = os.open(os.environ[_VARIABLE], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        _reads = _loaded(os.environ["MATHEMA_NUMBERS_RECORDER"])
        sys.addaudithook(_audit)
        _recorder = _reads.Recorder(_log, lambda: True)
        _recorder.install()
        SourceFileLoader.get_code = _from_source  # type: ignore[method-assign, assignment]
