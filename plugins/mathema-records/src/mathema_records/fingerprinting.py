"""A worker's part of a survey: import functions afresh, and take their fingerprints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mathema.sandbox.calling import guard
from mathema.sources.claim import Claim
from mathema.sources.targets import Found, Location, forget_project_modules, imported

from . import import_reads as inputs
from .reach import Fingerprint, fingerprint


def fingerprint_at(location: Location, claims: Sequence[Claim]) -> Fingerprint:
    """A function's fingerprint as it is imported, without what earlier calls left behind."""
    if guard.has_called:
        guard.has_called = False
        forget_project_modules()
    module, function = imported(location), location.load()[0]
    with inputs.watching():
        return fingerprint(function, module, location.qualname, claims)


def take_fingerprints(group: list[Found], progress: Any = None) -> Any:
    """Each function's fingerprint, and what the imports read."""
    return [fingerprint_at(each.location, each.claims) for each in group], inputs.seen
