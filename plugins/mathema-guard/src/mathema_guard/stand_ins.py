"""Let a module set itself up as usual, with logs, files and databases that it cannot harm."""

from __future__ import annotations

import builtins
import io
import logging
import os
from contextlib import suppress
from typing import Any

from mathema.sandbox.calling import guard

from .effects import frames, trusted
from .places import is_free

_LOGGERS = ("logging", "loguru", "structlog")
# The actions of SQLite's authorizer that change a database: creating, deleting, dropping,
# inserting, updating, attaching, altering, reindexing and analysing, but not temporary tables.
_SQL_WRITES = frozenset([1, 2, 7, 8, 9, 10, 11, 16, 17, 18, 23, 24, 26, 27, 28, 29, 30])
_SQL_OK, _SQL_DENY = 0, 1
_open, _mkdir, _handle = io.open, os.mkdir, logging.Handler.handle


def install() -> None:
    """For the rest of a worker's life."""
    logging.FileHandler._open = lambda handler: _open(os.devnull, "w")  # type: ignore[method-assign, assignment]
    logging.Handler.handle = _handle_quietly  # type: ignore[method-assign, assignment]
    builtins.open = io.open = _Opener()
    os.mkdir = _make_folder
    with suppress(ImportError):  # Python may be built without it
        import _sqlite3

        _sqlite3.connect = _Connector(_sqlite3.connect)


def _handle_quietly(handler: logging.Handler, record: logging.LogRecord) -> Any:
    """Drop a record that is bound for a file or another machine."""
    modules = {kind.__module__ for kind in type(handler).__mro__}
    is_bound_outside = isinstance(handler, logging.FileHandler) or "logging.handlers" in modules
    return is_bound_outside or _handle(handler, record)


def _is_logging() -> bool:
    packages = (str(each.f_globals.get("__name__")).partition(".")[0] for each in frames())
    return any(each in _LOGGERS for each in packages)


def _make_folder(path: Any, *args: Any, **kwargs: Any) -> None:
    """An import often makes a folder for later output, which the guard will stop anyway."""
    name = os.fsdecode(path)
    if not guard.importing or os.path.lexists(name) or is_free(name) or "__pycache__" in name:
        _mkdir(path, *args, **kwargs)


class _Sealed(io.FileIO):
    """Stands for a file that was opened to be added to."""

    def __init__(self, name: str) -> None:
        super().__init__(os.devnull, "w")
        self.name = name

    def write(self, data: Any) -> int:
        is_guarded = (guard.calling or guard.importing) and not _is_logging()
        if is_guarded and (refusal := guard.refuses(f"write {self.name!r}")):
            raise refusal
        return super().write(data)


class _Opener:
    """`open`. It is no function, so that a class which holds it does not get a method."""

    __name__ = __qualname__ = "open"
    __module__ = "io"

    def __call__(self, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        is_appending = isinstance(mode, str) and "a" in mode and "+" not in mode
        if not is_appending or isinstance(file, int) or is_free(os.fsdecode(file)):
            return _open(file, mode, *args, **kwargs)
        if not (guard.importing or _is_logging()):
            return _open(file, mode, *args, **kwargs)
        sealed = _Sealed(os.fsdecode(file))
        return sealed if "b" in mode else io.TextIOWrapper(sealed, "utf-8", write_through=True)

    def __reduce__(self) -> str:
        return "open"


class _Connector:
    """`sqlite3.connect`. At import it gives a connection that can only read."""

    def __init__(self, connect: Any) -> None:
        self._connect = connect

    def __call__(self, database: Any, *args: Any, **kwargs: Any) -> Any:
        name = os.fsdecode(database)
        if not guard.importing or not os.path.isfile(name) or is_free(name):
            return self._connect(database, *args, **kwargs)

        def authorize(action: int, *about: Any) -> int:
            # At import, `CREATE TABLE IF NOT EXISTS` may well change nothing.
            if guard.calling and action in _SQL_WRITES and about[2] != "temp":
                guard.refuses(f"write {name!r}")
                return _SQL_DENY
            return _SQL_OK

        connection = trusted(self._connect, database, *args, **kwargs)
        connection.execute("PRAGMA query_only = ON")
        connection.set_authorizer(authorize)
        return connection
