"""Keep a survey in the local cache, so that a run in which no code changed imports nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mathema.sources.claim import Claim
from mathema.sources.targets import Found, Location

from .layouts import Layout, layout_of, moved_lines
from .prints import Fingerprint
from .reads.states import content_hash

Moves = Mapping[str, Callable[[int], int]]  # by file, where its lines have gone

# A module that may take a constant from the clock, from chance or from a file
# whose reading Python does not see, is imported on every run.
_UNREPEATABLE = re.compile(
    rb"\b(time\.\w+\(|random\.\w|(time|now|today|utcnow|urandom|uuid\d|getpid|default_rng)\("
    rb"|(random|secrets|time) import|import (random|secrets|time) as|getmtime|getsize|linecache"
    rb"|(exists|is_?file|is_?dir|stat|(read|scan)_(csv|parquet|ipc|n?d?json))\("
    rb"|environ\b(?!\[|\.get|\.setdefault))"
)
_READS_SOURCE = re.compile(rb"getsource|getcomments|findsource|lineno")


@dataclass
class Surveyed:
    """A function as it is now."""

    found: Found
    fingerprint: Fingerprint


def layouts(run: Mapping[str, str], known: Mapping[str, Any]) -> dict[str, Any] | None:
    """The layout of each file that was run, by its hash. None if a survey must not be kept."""
    files = [Path(name) for name in run if name.endswith(".py") and os.path.isfile(name)]
    sources = {run[str(path)]: path.read_bytes() for path in files}
    has_changed = any(content_hash(path) != run[str(path)] for path in files)
    if has_changed or any(map(_UNREPEATABLE.search, sources.values())):
        return None
    if any(map(_READS_SOURCE.search, sources.values())):
        return {}
    return {hashed: known.get(hashed) or layout_of(source) for hashed, source in sources.items()}


def moves(
    then: Mapping[str, str], now: Mapping[str, str], laid_out: Mapping[str, Any]
) -> Moves | None:
    """Those of the files whose hashes differ. None if more than comments and layout changed."""
    found = {}
    for name in (name for name in then if then[name] != now[name]):
        layout = laid_out.get(then[name]) if os.path.isfile(name) else None
        moved = moved_lines(Layout(*layout), name) if layout else None
        if moved is None:
            return None
        found[name] = moved
    return found


def packed(functions: Mapping[str, Surveyed]) -> dict[str, Any]:
    """As plain data. The functions of a module share one list of sources, which can be long."""
    shared: dict[tuple[str, ...], int] = {}
    rows = {}
    for key, each in functions.items():
        claims = [vars(claim) for claim in each.found.claims]
        found = {**vars(each.found), "location": vars(each.found.location), "claims": claims}
        place = shared.setdefault(tuple(each.fingerprint.sources), len(shared))
        rows[key] = found, {**vars(each.fingerprint), "sources": place}
    return {"rows": rows, "sources": list(shared)}


def unpacked(data: Mapping[str, Any], moved: Moves) -> dict[str, Surveyed]:
    """The functions that were packed, at the lines where they are now."""

    def placed(fields: dict[str, Any]) -> dict[str, Any]:
        move = moved.get(fields["file"])
        return {**fields, "line": move(fields["line"])} if move else fields

    functions = {}
    for key, (found, taken) in data["rows"].items():
        place = found["location"]
        found["location"] = Location(**{**place, "paths": tuple(place["paths"])})
        found["claims"] = [Claim(**placed(claim)) for claim in found["claims"]]
        taken["sources"] = data["sources"][taken["sources"]]
        functions[key] = Surveyed(Found(**placed(found)), Fingerprint(**taken))
    return functions
