"""What a stand-in calls to speak to the lifter."""

from __future__ import annotations

from typing import Any, NoReturn


def unfollowed(reason: str) -> NoReturn:
    """Give up the path that gets here."""
    raise NotImplementedError(reason)


def passes(check: Any, /, *args: Any, **kwargs: Any) -> None:
    """Go on if a check, which looks at numbers and options but at no element, raises nothing."""
    check(*args, **kwargs)


def hashable(value: Any, /) -> None:
    """Go on if a value has a hash, and that agrees with what it equals."""
    hash(value)
