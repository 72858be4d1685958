"""A function's fingerprint, as plain data. `reach` takes one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

SIGNATURE, BINDINGS = "(signature)", "(bindings)"  # the function's own, among its dependencies
INPUTS, DETAILS = "the values that its parameters take", "a detail of what it reaches"


@dataclass
class Fingerprint:
    """All that a function's verdicts depend on, apart from its claims and mathema itself."""

    form: str
    depends: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    unpinned: str = ""  # what it reaches that no hash can stand for
    file: str = ""  # of its module
    builds: dict[str, str] = field(default_factory=dict)  # of its libraries, and of theirs
    setups: dict[str, str] = field(default_factory=dict)  # what it does not reach, but may feel
    constants: dict[str, str] = field(default_factory=dict)  # those that its own body reads
    # The rest is never committed. Reads have the names of `reads.states`.
    private: dict[str, str] = field(default_factory=dict)  # a keyed hash of each masked dependency
    key: str = ""
    sources: list[str] = field(default_factory=list)  # the modules that it is known to need
    reads: list[str] = field(default_factory=list)  # at import, and with no hash to stand for them
    watched: list[str] = field(default_factory=list)  # all that its import read


def changes(then: Mapping[str, str], now: Mapping[str, str]) -> str:
    """Which dependencies differ, in words."""
    names = [name for name in {**now, **then} if then.get(name) != now.get(name)]
    own = {
        SIGNATURE: "its signature",
        BINDINGS: "its defaults, decorators or imports",
        DETAILS: DETAILS,
    }
    others = [f"`{name}`" for name in names if name not in own]
    shown = others[:4] + ([f"{len(others) - 4} more"] if others[4:] else [])
    shown = [f"dependency {', '.join(shown)}"] if shown else [own[name] for name in names]
    return f"{' and '.join(shown)} changed" if shown else ""
