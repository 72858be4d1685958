"""What inspecting a function finds. The main process needs only this, and none of the lifter."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

Lifts = Literal["no", "partly", "yes"]


@dataclass
class Lift:
    """How far lifting got."""

    liftable: Lifts = "no"
    blocker: tuple[str, str, int] = ("", "", 0)  # what first stopped it, with its file and line
    domain: str = ""  # on which it lifts, besides what the annotations say


@dataclass
class Inspection:
    """`pure` is None if the source shows no effect, but the function does not lift whole."""

    lift: Lift
    numeric: bool = False
    pure: bool | None = None
    effect: str = ""
    has_doctest: bool = False


def unfinished(how: str) -> Inspection:
    """The result for a function on which the work hung or crashed."""
    # It counts as numeric, or giving up on a function would raise the share that lifts.
    return Inspection(Lift(blocker=(f"lifting it {how}", "", 0)), numeric=True)


def is_fixed(domain: str) -> bool:
    """Whether a domain holds a length or a word at one value."""
    return bool(re.search(r'\^\(?\d|\{"', domain))
