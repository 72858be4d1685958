"""Make sure that what was opened before a call cannot be written by it."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Collection
from contextlib import suppress

from .places import is_free


def open_descriptors() -> set[int]:
    """Those of this process, where the system lists them."""
    listed = map(int, os.listdir("/dev/fd")) if os.path.isdir("/dev/fd") else ()
    return {each for each in listed if os.path.exists(f"/dev/fd/{each}")}  # not the listing's own


def seal(own: Collection[int], may_write: bool) -> None:
    """Cut off each connection, and open each file again, so that its position is not shared."""
    for descriptor in open_descriptors().difference(own):
        with suppress(OSError):
            if replacement := _replacement(descriptor, may_write):
                os.dup2(replacement, descriptor, os.get_inheritable(descriptor))
                os.close(replacement)


def _replacement(descriptor: int, may_write: bool) -> int | None:
    import fcntl  # which Windows lacks, as it does the list of descriptors

    mode, link = os.fstat(descriptor).st_mode, f"/dev/fd/{descriptor}"
    is_read_only = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY
    if stat.S_ISSOCK(mode):
        return None if may_write or _is_pair(descriptor) else os.open(os.devnull, os.O_RDONLY)
    if not stat.S_ISREG(mode) or (not is_read_only and (may_write or is_free(link))):
        return None
    if sys.platform != "linux":  # elsewhere, opening the link only duplicates the descriptor
        return None if is_read_only else os.open(os.devnull, os.O_RDONLY)
    again = os.open(link, os.O_RDONLY)
    os.lseek(again, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
    return again


def _is_pair(descriptor: int) -> bool:
    """Whether a socket leads only to this process, as the one that wakes an event loop does."""
    import socket

    with socket.socket(fileno=os.dup(descriptor)) as copy:
        return copy.family == socket.AF_UNIX and not copy.getpeername()
