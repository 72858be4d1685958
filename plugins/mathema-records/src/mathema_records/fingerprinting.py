"""A worker's part of a survey: import functions afresh, and take their fingerprints."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from types import ModuleType
from typing import Any

from mathema.origins import is_project_file
from mathema.sandbox.calling import guard
from mathema.sources.claim import Claim
from mathema.sources.targets import Found, Location, forget_project_modules, imported

from .constants import constants
from .details import Details
from .prints import DETAILS, Fingerprint
from .private.origins import origins_of
from .reach import Reach, reach_of, summary
from .reads import installed
from .reads.journal import is_the_users, journal, nodes_of, watching
from .reads.states import LOCALE, ZONE, keyed
from .setting_up import late_modules, setups

_LOCAL_TIME = frozenset({"astimezone", "fromtimestamp", "timestamp"})


def fingerprint_at(location: Location, claims: Sequence[Claim], key: str = "") -> Fingerprint:
    """A function's fingerprint as it is imported, without what earlier calls left behind.

    `key` goes into the hashes of private values.
    """
    if guard.has_called:
        guard.has_called = False
        forget_project_modules()
    module, function = imported(location), location.load()[0]
    with watching():
        reach = reach_of(function, module, claims)
        taken = summary(reach, module, location.qualname)
        late = list(late_modules(module, reach).values())
        details = Details(reach, claims)
        if origins := origins_of([module, *late, *reach.modules]):
            veiled = reach_of(function, module, claims, origins)
            masked, plain, details = veiled.digests(), details.hashes, Details(veiled, claims)
            differing = (each for each in taken.depends.items() if masked.get(each[0]) != each[1])
            taken.private = {name: keyed(key, each) for name, each in differing}
            taken.depends = masked
            if details.hashes != plain:
                taken.private[DETAILS] = keyed(key, plain)
        taken.constants = constants(function, module, location.qualname, origins)
        taken.setups = setups(module, reach)
    _add_reads(taken, reach, [module, *late])
    taken.setups |= details.hashes
    taken.unpinned = taken.unpinned or details.unpinned
    if late:  # what they registered must not show in the next function's fingerprint
        forget_project_modules()
    return replace(taken, key=key)


def _add_reads(taken: Fingerprint, reach: Reach, modules: list[ModuleType]) -> None:
    taken.builds = installed.builds(taken.libraries)
    code = {name for each in modules for name in nodes_of(each)}
    code |= {f"library:{name}" for each in taken.builds for name in (each, *_held_by(each))}
    read = journal.closure(code)
    taken.sources = sorted(each for each in code if each.startswith("source:"))
    taken.watched = sorted({ZONE, *(n for n in read if not n.startswith(("source:", "connect:")))})
    # What the project's imports read shows in the values that they made, unless those are masked,
    # or are settings. A release's import is not followed in a record: mathema may have loaded it.
    readers = [f"library:{each}" for each in taken.builds if not installed.is_released(each)]
    readers += taken.sources if taken.private or taken.setups else []
    named = {name for each in readers for name in journal.reads.get(each, ()) if is_the_users(name)}
    if any(_LOCAL_TIME & each.form.attributes for each in reach.visited):
        named.add(ZONE)
    if any(LOCALE in journal.reads.get(each, ()) for each in taken.sources):
        named.add(LOCALE)
    taken.reads = sorted(named)


@cache
def _held_by(library: str) -> set[str]:
    """The libraries whose modules this one holds, which it need not have declared."""
    own = [each for name, each in list(sys.modules.items()) if name.partition(".")[0] == library]
    values = (value for each in own for value in list(getattr(each, "__dict__", {}).values()))
    names = {each.__name__.partition(".")[0] for each in values if type(each) is ModuleType}
    return set(filter(installed.is_library_name, names))


def take_fingerprints(group: list[Found], key: str, progress: Any = None) -> Any:
    """Each function's fingerprint, the hash of each source that was run, and all that was read."""
    prints = [fingerprint_at(each.location, each.claims, key) for each in group]
    read = journal.closure(f"source:{file}" for file in journal.sources)
    return prints, journal.sources, read.union(_searched(), *(each.watched for each in prints))


def _searched() -> set[str]:
    """Where imports look. A new module there may be an optional one, or may hide another."""
    places = {*sys.path, *sys.path_importer_cache, *map(os.path.dirname, journal.sources)}
    paths = (os.path.abspath(each) for each in places if isinstance(each, str))
    return {f"modules:{each}" for each in paths if is_project_file(os.path.join(each, "x"))}
