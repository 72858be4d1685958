"""A row for every function: claimed, pure, liftable, tested and locked."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from mathema.origins import is_project_file
from mathema.run.session import Session
from mathema.sources.places import source_files
from mathema.sources.targets import Found

from . import stored
from .inspections import Inspection, is_fixed, unfinished
from .listing import aliases, in_workers, is_public, is_test, listing


@dataclass(frozen=True)
class Row:
    """One function. docs/audit.md describes the columns."""

    key: str
    file: str
    line: int
    public: bool
    numeric: bool
    claimed: int
    pure: bool | None
    effect: str
    liftable: str
    domain: str
    blocker: str
    blocker_file: str
    blocker_line: int
    tested: bool
    locked: str
    locked_form: str


COLUMNS = tuple(each.name for each in fields(Row))


@dataclass
class Audit:
    """`skipped` are the modules that could not be imported, each with the cause."""

    rows: list[Row]
    skipped: list[str]

    def data(self, errors: Sequence[str]) -> dict[str, Any]:
        """All of it as plain data."""
        rest = {"summary": self.summary(), "skipped": self.skipped, "errors": list(errors)}
        return {"functions": [vars(row) for row in self.rows], **rest}

    def summary(self) -> dict[str, Any]:
        """Counts, and the blockers of numeric public functions, the commonest first."""
        rows, numeric = self.rows, [row for row in self.rows if row.numeric and row.public]
        blockers = Counter(_kind(row.blocker) for row in numeric if row.blocker)
        return {
            "functions": len(rows),
            "claimed": sum(row.claimed > 0 for row in rows),
            "pure": sum(row.pure is True for row in rows),
            "liftable": sum(row.liftable == "yes" for row in rows),
            "tested": sum(row.tested for row in rows),
            "locked": sum(bool(row.locked) for row in rows),
            "numeric_public": len(numeric),
            "numeric_public_liftable": sum(row.liftable == "yes" for row in numeric),
            "numeric_public_fixed": sum(
                r.liftable == "yes" and is_fixed(r.domain) for r in numeric
            ),
            "numeric_public_partly": sum(row.liftable == "partly" for row in numeric),
            "blockers": sorted(blockers.items(), key=lambda pair: (-pair[1], pair[0])),
        }


def audit(run: Session, targets: Sequence[str] = ()) -> Audit:
    """Import the targets, or the whole project, and look at each function without calling it."""
    run.pool.warm(run.jobs, for_checking=True)
    listed, store, tests = listing(run, targets), stored.Store(run.root), _Tests(run.root)
    records = store.read_all()
    locks = stored.Locks(store, records)
    other_names = aliases(run, listed.functions, [*records, *locks.entries])

    def shown(path: str) -> str:
        return store.shown(path) if path and is_project_file(path) else path

    rows = []
    for found, seen in in_workers(run, _inspect, listed.functions, unfinished):
        key, (blocker, file, line) = found.location.key, seen.lift.blocker
        record = records.get(key)
        kept = stored.kept_claims(record if isinstance(record, stored.Stored) else None)
        names = [found, *other_names.get(key, ())]
        claims = {c.name or c.text for c in (*kept, *(c for each in names for c in each.claims))}
        lock = next(filter(None, (locks.entries.get(each.location.key) for each in names)), {})
        locked = "disputed" if key in locks.disputed else lock.get("by", "")
        where = (shown(file or found.file), line or found.line) if blocker else ("", 0)
        own = key, shown(found.file), found.line, is_public(key), seen.numeric, len(claims)
        lifting = seen.pure, seen.effect, seen.lift.liftable, seen.lift.domain, blocker, *where
        cells = *own, *lifting, seen.has_doctest or tests.name(found), locked, lock.get("form", "")
        rows.append(Row(*cells))
    return Audit(rows, listed.skipped)


def _inspect(found: Found) -> Inspection:
    from .inspecting import inspect_function  # only in a worker

    return inspect_function(found)


def _kind(blocker: str) -> str:
    """A blocker without the names of variables, so that like ones count together."""
    return blocker if "axiom" in blocker else re.sub(r"`[^`]*`", "`...`", blocker)


class _Tests:
    """The words in a project's test files."""

    def __init__(self, root: Path) -> None:
        self._files: dict[str, set[int]] = {}
        for number, path in enumerate(p for p in source_files(root) if is_test(p, root)):
            for word in set(re.findall(r"\w+", path.read_text("utf-8", "replace"))):
                self._files.setdefault(word, set()).add(number)

    def name(self, found: Found) -> bool:
        """Whether one of them names a function, its class if it has one, and its package."""
        words = [found.location.module.partition(".")[0], *found.location.qualname.split(".")]
        return bool(set.intersection(*(self._files.get(word, set()) for word in words)))
