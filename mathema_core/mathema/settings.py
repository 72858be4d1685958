"""The options of one run."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import MathemaError, did_you_mean

DEFAULT_TIMEOUT = 30.0
LARGE = 1000  # a call that is slow only on numbers beyond this is taken to be counting up to them
UNLIFTABLE = "lifting the code did not end"
_SWITCH = "true or false", lambda value: type(value) is bool
SETTINGS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "jobs": ("a whole number from 1 to 256", lambda n: type(n) is int and 1 <= n <= 256),
    "seed": ("a whole number", lambda n: type(n) is int),
    "timeout": ("a positive number", lambda t: type(t) in (int, float) and 0 < t < math.inf),
    "require": ('"holds" or "proven"', lambda word: str(word).lower() in ("holds", "proven")),
    **dict.fromkeys(["strict", "lenient", "allow-effects"], _SWITCH),
}


@dataclass(frozen=True)
class Settings:
    """Budgets count steps; `timeout`, in seconds for one claim, is only a backstop."""

    seed: int = 0
    timeout: float = DEFAULT_TIMEOUT
    allow_effects: bool = False
    lifts: bool = True  # false on a second try, after lifting hung or crashed
    is_late: bool = False  # an earlier try used up the time, so only a counterexample counts
    too_long: tuple[dict[str, Any], ...] = ()  # inputs on which an earlier try had to be killed

    def __post_init__(self) -> None:
        if not 0 < self.timeout < math.inf:
            raise MathemaError(f"the timeout is a positive number of seconds, not {self.timeout}")

    @property
    def call_timeout(self) -> float:
        """How long the function may take on one input."""
        return self.timeout / 10


def project_settings(root: Path) -> dict[str, Any]:
    """The project's `[tool.mathema]` table, with each setting checked and in its usual spelling."""
    file, settings = root / "pyproject.toml", {}
    for written, value in project_table(root, "tool", "mathema").items():
        name = written.lower().replace("_", "-")
        if name in SETTINGS:
            wanted, is_allowed = SETTINGS[name]
            if not is_allowed(value):
                cause = f"`{written}` in [tool.mathema] is {wanted}, not {value!r}"
                raise MathemaError(f"{file}: {cause}")
            settings[name] = value.lower() if isinstance(value, str) else value
        elif isinstance(value, dict):
            settings[written] = value  # a plugin's table
        else:
            hint = did_you_mean(name, SETTINGS) or f"; there are {', '.join(SETTINGS)}"
            raise MathemaError(f"{file}: [tool.mathema] has no setting `{written}`{hint}")
    return settings


def project_table(root: Path, *keys: str) -> dict[str, Any]:
    """A table of the project's pyproject.toml; empty if there is none."""
    path = root / "pyproject.toml"
    if not path.is_file():
        return {}
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        for key in keys:
            if not isinstance(table := table.get(key, {}), dict):
                raise MathemaError(f"{path}: `{key}` is a table, not {table!r}")
        return table
    except (OSError, ValueError, RecursionError) as error:
        raise MathemaError(f"cannot read {path}: {error}") from None
