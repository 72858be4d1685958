"""The machine as a library's models and values see it."""

from __future__ import annotations

from typing import Any

from mathema.ir import Declined, Value
from mathema.libraries import Foreign

from .machine import Machine
from .values import is_float, lower


class Host:
    """The machine as a model sees it."""

    def __init__(self, m: Machine) -> None:
        self._m, self.notes = m, m.memo
        self.context: Any = m.context
        self.known, self.require, self.branch = m.known, m.require, m.branch
        self.is_float, self.is_compiled, self.computed = is_float, m.compiled, m.computed

    def load(self, place: object) -> Value:
        heap = self._m.heap
        contents = heap[place] if place in heap else None  # noqa: SIM401 (`get` is not a read)
        if not isinstance(contents, Foreign):
            raise Declined("reads an array that a loop of symbolic length changes")
        return contents

    def store(self, place: object, contents: Foreign) -> None:
        self._m.heap[place] = contents


def host_of(m: Machine) -> Any:
    """What a `Foreign` value's methods take."""
    return Host(m)


def as_number(m: Machine, value: Value) -> Value:
    """A library's scalar as a Python number, or a choice of them; anything else as it is."""
    return lower(value.number(host_of(m))) if isinstance(value, Foreign) else value
