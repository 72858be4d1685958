"""Where a worker may write: its own temporary folder, and caches."""

from __future__ import annotations

import os
import site
import sys
import sysconfig
from contextlib import suppress
from glob import glob
from importlib.util import find_spec
from pathlib import Path

_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "nvidia*", "dri", "kfd")
_free: list[str] = []  # folders in which a write is no side effect


def is_free(path: str) -> bool:
    """Whether the user's code may write or delete there."""
    real = os.path.realpath(path)
    return path == os.devnull or any(Path(real).is_relative_to(each) for each in _free)


def set_free(scratch: str) -> list[str]:
    """Let the user's code write in these folders from now on, and list them."""
    _free[:] = [os.path.realpath(each) for each in (scratch, *_caches()) if not _holds_work(each)]
    return list(_free)


def _holds_work(folder: str) -> bool:
    return Path.cwd().resolve().is_relative_to(os.path.realpath(folder))


def _caches() -> list[str]:
    """Those of numba and matplotlib, which cannot make their folders once they are confined."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    folders, needed = [], []
    if find_spec("numba"):
        folders.append(os.environ.get("NUMBA_CACHE_DIR") or os.path.join(cache, "numba"))
    if find_spec("matplotlib"):
        folders.append(os.environ.get("MPLCONFIGDIR") or os.path.join(cache, "matplotlib"))
        needed.append(os.environ.get("MPLCONFIGDIR") or os.path.join(config, "matplotlib"))
    for folder in (*folders, *needed) if sys.platform == "linux" else ():
        with suppress(OSError):  # each library then does without
            os.makedirs(folder, exist_ok=True)
    return folders


def for_libraries() -> list[str]:
    """Where only Python and compiled libraries write: bytecode, semaphores and devices."""
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    folders = [*installed, "/dev/shm", *filter(None, [sys.pycache_prefix])]
    devices = [path for name in _DEVICES for path in glob(f"/dev/{name}")]
    return [each for each in folders if not _holds_work(each)] + devices
