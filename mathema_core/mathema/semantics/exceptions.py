"""The exception that a claim names in `raises`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import NamedTuple


class ExceptionClass(NamedTuple):
    """A class by its place, since a module that is loaded twice makes its classes twice."""

    module: str
    qualname: str

    @classmethod
    def of(cls, error: type[BaseException]) -> ExceptionClass:
        """That of a real class."""
        return cls(error.__module__, error.__qualname__)

    @property
    def name(self) -> str:
        """What a traceback ends with."""
        return self.qualname.rpartition(".")[2]

    def covers(self, error: type[BaseException]) -> bool:
        """Whether an `except` of this class catches that one."""
        return any(self == (each.__module__, each.__qualname__) for each in error.__mro__)


def classes_named(path: str) -> set[ExceptionClass]:
    """The loaded exceptions whose dotted name ends with `path`, or that its module exports."""
    module, _, name = path.rpartition(".")
    exported = getattr(sys.modules.get(module or "builtins"), name, None)
    if isinstance(exported, type) and issubclass(exported, BaseException):
        return {ExceptionClass.of(exported)}
    loaded = map(ExceptionClass.of, _subclasses(BaseException))
    return {e for e in loaded if not path or f".{e.module}.{e.qualname}".endswith(f".{path}")}


def _subclasses(cls: type[BaseException]) -> Iterator[type[BaseException]]:
    yield cls
    for each in type.__subclasses__(cls):
        yield from _subclasses(each)
