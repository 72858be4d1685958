"""Ask a plugin for the formulas and plot data that a reporter draws."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ..registry import registry
from ..results import Record
from ..sources.claim import Claim
from ..sources.targets import Found
from .session import Session
from .tasks import Source

Origin = tuple[Source, Sequence[Claim]]


def is_drawn(trigger: str, format_: str = "") -> bool:
    """Whether a reporter with this trigger is installed; with `format_`, under that name."""
    if format_.lower() in ("text", "json"):  # the core's own, which need no search for plugins
        return False
    offered = registry().providers("reporters")
    return any(trigger in p.triggers and format_.lower() in ("", p.name) for p in offered)


def origins(functions: Iterable[Found]) -> dict[str, Origin]:
    """What `with_exhibits` needs to know of these functions."""
    return {each.location.key: (each.location, each.claims) for each in functions}


def with_exhibits(
    run: Session, records: Sequence[Record], sources: Mapping[str, Origin], isolate: bool = True
) -> list[Record]:
    """The records, with an exhibit for each of the gravest stated claims and warnings."""
    return list(registry().service("exhibits")(run, records, sources, isolate))
