"""The options of one run."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import MathemaError

DEFAULT_TIMEOUT = 30.0
LARGE = 1000  # a call that is slow only on numbers beyond this is taken to be counting up to them
UNLIFTABLE = "lifting the code did not end"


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
    """The project's `[tool.mathema]` table."""
    return project_table(root, "tool", "mathema")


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
            table = table.get(key, {})
        return dict(table)
    except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise MathemaError(f"cannot read {path}: {error}") from None
