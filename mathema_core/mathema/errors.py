"""The errors that mathema raises on purpose. The command line prints each one and exits 2."""

from __future__ import annotations

from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable

_EXCERPT = 36  # characters shown on each side of a caret


class MathemaError(Exception):
    """The work could not be done: a bad claim, a bad file or a failed import."""


class ClaimError(MathemaError, ValueError):
    """A mistake in a claim. With `text` and `at`, it prints a caret under the place."""

    def __init__(self, cause: str, text: str = "", at: int | None = None) -> None:
        super().__init__(cause, text, at)
        self.cause, self.text, self.at = cause, text, at

    def __str__(self) -> str:
        if not self.text or self.at is None:
            return self.cause
        start, end = max(0, self.at - _EXCERPT), self.at + _EXCERPT
        lead = "..." if start else ""
        shown = "".join(c if c.isprintable() else " " for c in self.text[start:end])
        tail = "..." if end < len(self.text) else ""
        caret = " " * (len(lead) + self.at - start) + "^"
        return f"{self.cause}\n    {lead}{shown}{tail}\n    {caret}"


class TargetError(MathemaError):
    """A function, module or claims file could not be found or loaded."""


class StateLost(TargetError):
    """A worker cannot be given a setting that the function has in the caller."""


class ImportEffect(TargetError):
    """Importing a module tried a side effect, which was stopped. The message is one line."""


class NotFound(TargetError):
    """No module or function has this name."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A clause naming the nearest known name, or nothing if none is near."""
    by_lower = {option.lower(): option for option in sorted(known)}
    nearest = get_close_matches(name.lower(), by_lower, n=1, cutoff=0.55)
    return f"; did you mean `{by_lower[nearest[0]]}`?" if nearest else ""
