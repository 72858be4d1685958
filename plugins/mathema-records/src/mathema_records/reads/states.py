"""The present state of what was read. States stay in the local cache, under a key of its own.

A read is named `KIND:TEXT`. The kinds are `variable`, `read`, `stat`, `list`, `modules`, `source`,
`library`, `zone`, `locale` and `connect`.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from . import installed
from .recorder import is_about_machine

ZONE, LOCALE, ENVIRONMENT = "zone:", "locale:", "variable:*"
_CACHES = {"__pycache__", ".mathema", ".git", ".DS_Store"}
_IMPORTABLE = re.compile(r"\w+(.*\.(py[cwd]?|so))?")
_UNSTEADY = "never the same"


def content_hash(path: str | Path) -> str:
    """That of a file, or why it has none."""
    try:
        if not os.path.isfile(path):
            return "folder" if os.path.isdir(path) else "absent"
        hashed = sha256()
        with open(path, "rb") as file:
            while block := file.read(1 << 20):
                hashed.update(block)
        return hashed.hexdigest()[:16]
    except OSError:
        return "unreadable"


def keyed(key: str, value: Any) -> str:
    """A hash that no table of guesses can be made for ahead of time."""
    return sha256(ascii((key, value)).encode()).hexdigest()[:16]


def _observed(kind: str, text: str) -> Any:
    if kind == "variable" and text == "*":
        return sorted(each for each in os.environ.items() if not is_about_machine(each[0]))
    if kind == "variable":
        return os.environ.get(text)
    if kind == "library":
        return installed.footprint(text)
    if kind == "zone":
        return os.environ.get("TZ"), time.tzname, time.timezone, content_hash("/etc/localtime")
    if kind == "locale":
        return sorted(each for each in os.environ.items() if each[0].startswith(("LC_", "LANG")))
    with suppress(OSError):
        if kind == "list":
            return sorted({*os.listdir(text)} - _CACHES)
        if kind == "stat":
            status = os.stat(text)
            return os.path.isdir(text) or (status.st_mode, status.st_size, status.st_mtime_ns)
        if kind == "modules" and os.path.isdir(text):
            return sorted({*filter(_IMPORTABLE.fullmatch, os.listdir(text))} - _CACHES)
        return content_hash(text)
    return None


class States:
    """The world as one run finds it. Each thing is looked at once."""

    def __init__(self, key: str) -> None:
        self.key, self._started = key, time.time()
        self._known: dict[str, str] = {}

    def _of(self, name: str) -> str:
        if name not in self._known:
            kind, _, text = name.partition(":")
            state = _observed(kind, text)
            if kind == "stat" and os.path.islink(text):
                state = state, os.readlink(text)
            self._known[name] = keyed(self.key, state)
        return self._known[name]

    def taken(self, names: Iterable[str]) -> dict[str, str]:
        """The states to keep. What changed during this run may have been read before or after."""
        return {name: self._of(name) if self._is_steady(name) else _UNSTEADY for name in names}

    def _is_steady(self, name: str) -> bool:
        kind, _, text = name.partition(":")
        if kind in ("read", "stat", "source") and os.path.isfile(text):
            return not self._started < os.path.getmtime(text) <= time.time()
        return kind != "connect"

    def changed(self, then: Mapping[str, str]) -> list[str]:
        """The reads that would not give what they gave."""
        return [name for name, state in then.items() if self._of(name) != state]


def portable(names: Iterable[str], root: Path) -> list[str]:
    """Reads in words that are the same in every clone, and that say nothing of their values."""
    found = {in_words(each, root) for each in names}
    if "the environment" in found:  # whose variables differ from one machine to the next
        found = {each for each in found if not each.startswith("$")}
    return sorted(found)


def in_words(name: str, root: Path) -> str:
    """One read."""
    kind, _, text = name.partition(":")
    if kind in ("read", "stat", "list", "source"):
        if not Path(text).is_relative_to(root):
            return "a file outside the project"
        return Path(text).relative_to(root).as_posix() + ("/" if kind == "list" else "")
    words = {
        "variable": "the environment" if text == "*" else f"${text}",
        "library": f"the library {text}",
        "zone": "the time zone",
        "locale": "the locale",
    }
    return words.get(kind, text)
