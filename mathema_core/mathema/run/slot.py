"""Shared memory in which a worker shows its input and its progress, for when it never answers."""

from __future__ import annotations

import marshal
import mmap
import os
import pickle
import struct
import sys
import tempfile
from collections.abc import Mapping
from typing import Any

from ..plain_data import portable

_HEADER = struct.Struct("QI")  # how many messages there have been; the current one's size, or 0
_ROOM = 1 << 23  # for one message
_SIZE = 3 * _ROOM  # the input, then two reports in turn, so that a kill never tears the last one
_INPUT = 2 * _HEADER.size


class Slot:
    """Made by the supervisor without a `handle`, and opened by the worker with it."""

    def __init__(self, handle: str | None = None) -> None:
        self._count = 0
        self.inherited: tuple[int, ...] = ()
        if sys.platform == "win32":
            self.handle = handle or f"mathema-{os.urandom(8).hex()}"
            self._memory = mmap.mmap(-1, _SIZE, self.handle)
        else:
            if handle is None:
                with tempfile.TemporaryFile() as file:
                    file.truncate(_SIZE)
                    self.inherited = (os.dup(file.fileno()),)
                handle = str(self.inherited[0])
            self.handle = handle
            self._memory = mmap.mmap(int(self.handle), _SIZE)

    def show(self, point: Mapping[str, Any] | None) -> None:
        """Publish the running input, or that there is none."""
        if point is None:
            _HEADER.pack_into(self._memory, 0, self._count, 0)
            return
        try:
            data = marshal.dumps(point)  # type: ignore[arg-type]
        except ValueError:
            data = marshal.dumps(portable(point))
        if len(data) > _ROOM - _INPUT:
            data = marshal.dumps({})
        self._count += 1
        self._memory[_INPUT : _INPUT + len(data)] = data
        _HEADER.pack_into(self._memory, 0, self._count, len(data))

    def show_again(self) -> None:
        """Publish the running input as if it had just started."""
        self._count += 1
        _HEADER.pack_into(self._memory, 0, self._count, _HEADER.unpack_from(self._memory)[1])

    def report(self, progress: Any) -> None:
        """Publish what a task has found so far. Unlike a pipe, this wakes nobody."""
        if len(data := pickle.dumps(progress)) <= _ROOM:
            count = self.reports() + 1  # a copy of this process may have made the last one
            start = _ROOM * (1 + count % 2)
            self._memory[start : start + len(data)] = data
            _HEADER.pack_into(self._memory, _HEADER.size, count, len(data))

    def reports(self) -> int:
        """How many reports there have been."""
        return int(_HEADER.unpack_from(self._memory, _HEADER.size)[0])

    def progress(self) -> Any:
        """The last report. Read it only once the worker is dead."""
        count, size = _HEADER.unpack_from(self._memory, _HEADER.size)
        start = _ROOM * (1 + count % 2)
        return pickle.loads(self._memory[start : start + size]) if size else None

    def running(self) -> int | None:
        """A number that changes with each input; None between inputs."""
        count, size = _HEADER.unpack_from(self._memory)
        return int(count) if size else None

    def point(self) -> dict[str, Any] | None:
        """The input that a worker was running. Read it only once the worker is dead."""
        _, size = _HEADER.unpack_from(self._memory)
        return marshal.loads(self._memory[_INPUT : _INPUT + size]) if size else None

    def close(self) -> None:
        """Release the memory."""
        self._memory.close()
        for descriptor in self.inherited:
            os.close(descriptor)
