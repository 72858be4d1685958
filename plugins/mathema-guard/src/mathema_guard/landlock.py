"""Have Linux itself refuse writes, connections and signals, so that compiled code is covered.

The numbers are those of `linux/landlock.h`. The system calls have the same ones on every common
architecture, and the C library has no wrappers for them.
"""

from __future__ import annotations

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _SET_NO_NEW_PRIVS = 1, 1, 38
_WRITE_FILE, _REFER, _TRUNCATE, _REACH_UNIX_SOCKET = 1 << 1, 1 << 13, 1 << 14, 1 << 16
_REMOVE_AND_MAKE = sum(1 << bit for bit in range(4, 13))
# Each kind of right, by the version of Landlock that brought it.
_FILE_RIGHTS = {1: _WRITE_FILE | _REMOVE_AND_MAKE, 2: _REFER, 3: _TRUNCATE, 9: _REACH_UNIX_SOCKET}
_NETWORK_RIGHTS = {4: 0b11, 10: 0b1100}  # binding and connecting: by TCP, then by UDP
_SCOPES = {6: 0b11}  # abstract sockets and signals


def restrict(writable: Iterable[str]) -> bool:
    """Confine this thread and all that it starts, for good. False if the system cannot."""
    if sys.platform != "linux":
        return False
    library = ctypes.CDLL(None, use_errno=True)

    def system_call(*args: int | bytes | None) -> int:
        return int(library.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in args)))

    version = system_call(_CREATE_RULESET, None, 0, _ASK_VERSION)
    files, network, scopes = (
        sum(rights for since, rights in table.items() if since <= version)
        for table in (_FILE_RIGHTS, _NETWORK_RIGHTS, _SCOPES)
    )
    handled = struct.pack("=QQQ", files, network, scopes)
    ruleset = system_call(_CREATE_RULESET, handled, len(handled), 0) if files else -1
    if ruleset < 0:
        return False
    for path in writable:
        with suppress(OSError):  # it does not exist
            place = os.open(path, os.O_PATH)
            rights = files if os.path.isdir(path) else files & (_WRITE_FILE | _TRUNCATE)
            system_call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, place), 0)
            os.close(place)
    library.prctl(_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    is_restricted = system_call(_RESTRICT_SELF, ruleset, 0) == 0
    os.close(ruleset)
    return is_restricted
