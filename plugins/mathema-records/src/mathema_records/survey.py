"""Find the functions to verify, with their fingerprints. If nothing changed, import nothing."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from mathema.errors import MathemaError, TargetError
from mathema.run.session import Session
from mathema.run.supervisor import Lost
from mathema.sources.claim import Claim
from mathema.sources.places import claims_files, source_files
from mathema.sources.targets import Found, locate_file

from . import last_survey
from .entries import claim_of
from .forms import definitions, digest
from .freshness import installation
from .last_survey import Surveyed
from .local import states_for
from .reads.states import States, content_hash
from .store import Store, Stored


class Survey:
    """The functions of one run. It knows what their import ran and read."""

    def __init__(self, run: Session, store: Store) -> None:
        self.run, self.store = run, store
        self.functions: dict[str, Surveyed] = {}
        self._sources: dict[str, str] = {}  # the hash of each file, as it was run
        self._read: set[str] = set()
        self._unmoved: dict[str, Any] = {}  # how each file stood when it last had that hash

    @cached_property
    def states(self) -> States:
        """The world as this run finds it."""
        return states_for(self.store)

    def everything(self, recorded: Mapping[str, Stored]) -> None:
        """Each function with a declared claim or a record."""
        sources = [*source_files(self.run.root), *claims_files(self.run.root)]
        wanted = [(key, each.file, kept_claims(each)) for key, each in recorded.items()]
        hashes = {str(path): content_hash(path) for path in sources}
        stamp = digest((sorted(hashes), installation(), self.states.key))
        cached = self.store.recall("last survey")
        if cached and cached["stamp"] == stamp and self._recall(cached, wanted, hashes):
            return
        self.run.pool.warm(min(self.run.jobs, 2))
        self.add(self.run.find(()), recorded)
        declared = list(self.functions)
        self.add_recorded([each for key, each in recorded.items() if key not in declared], recorded)
        if self.run.errors or self.run.missing:
            return
        layouts = last_survey.layouts(self._sources, cached["layouts"] if cached else {})
        if layouts is not None:
            read = (each for each in sorted(self._read) if not each.startswith("source:"))
            kept = {
                "stamp": stamp,
                "hashes": hashes | self._sources,
                "run": list(self._sources),
                "layouts": layouts,
                "read": self.states.taken(read),
                "functions": last_survey.packed(self.functions),
                "declared": declared,
                "extra": _beyond(wanted, declared),
            }
            self.store.remember("last survey", kept)

    def _homes(self, record: Stored) -> Iterator[str]:
        """Targets for a recorded function: in its file, or else in one that has its module name."""
        root, last = self.run.root, self.run.root / record.file
        for path in [last] if last.is_file() else source_files(root):
            module = f"{locate_file(path, root).module}."
            name = record.key.removeprefix(module)
            if name != record.key and (
                path == last or any(each.qualname == name for each in definitions(path))
            ):
                yield f"{path}:{name}"

    def add_recorded(self, records: Sequence[Stored], recorded: Mapping[str, Stored]) -> None:
        """Look for functions where their records last saw them."""
        targets = []
        for record in records:
            if record.key in self.run.missing:
                continue
            if not record.file:
                targets.append(record.key)
            elif home := next(self._homes(record), ""):
                targets.append(home)
            else:
                self.run.missing.setdefault(record.key, "")
        errors, known = len(self.run.errors), set(self.run.missing)
        found = self.run.find(targets, classes=True) if targets else []
        found = [each for each in found if each.named]  # a class brings its methods along
        for key in self.run.missing.keys() - known:  # no claims file asks for these
            message, self.run.missing[key] = self.run.missing[key], ""
            self.run.errors[errors:] = [e for e in self.run.errors[errors:] if e != message]
        self.add(found, recorded)

    def add(self, functions: Sequence[Found], recorded: Mapping[str, Stored]) -> None:
        """Fingerprint functions, a module at a time."""
        modules: dict[str, list[Found]] = {}
        for found in functions:
            record, names = recorded.get(found.location.key), {c.name for c in found.claims}
            found.claims += [c for c in kept_claims(record) if c.name not in names]
            modules.setdefault(found.location.module, []).append(found)
        take = partial(self._fingerprints, self.states.key if modules else "")
        for group, (prints, sources, read) in self.run.each(take, list(modules.values())):
            self._sources = sources | self._sources
            self._read |= read
            for found, taken in zip(group, prints, strict=True):
                key = found.location.key
                first = self.functions.setdefault(key, Surveyed(found, taken)).found
                if first.file != found.file:
                    self.run.errors.append(f"`{key}` is in both {first.file} and {found.file}")

    def _fingerprints(self, key: str, group: list[Found]) -> Any:
        from .fingerprinting import take_fingerprints  # a run in which nothing changed needs none

        try:
            return self.run.pool.run(take_fingerprints, [group, key], self.run.settings)
        except Lost as lost:
            raise TargetError(f"importing `{group[0].location.module}` {lost.how}") from None

    def confirm_unchanged(self) -> None:
        """Refuse to go on if verdicts could be about other code than the fingerprints are."""
        for name, hashed in self._sources.items():
            status = os.stat(name) if os.path.exists(name) else None
            mark = status and (status.st_ctime_ns, status.st_mtime_ns, status.st_size)
            if not (mark and self._unmoved.get(name) == mark) and content_hash(name) != hashed:
                raise MathemaError(f"{self.store.shown(name)} changed during the run; run again")
            self._unmoved[name] = mark

    def _recall(self, cached: Any, wanted: list[Any], hashes: Mapping[str, str]) -> bool:
        if cached["extra"] != _beyond(wanted, cached["declared"]):
            return False
        now = {name: hashes.get(name) or content_hash(name) for name in cached["hashes"]}
        moved = last_survey.moves(cached["hashes"], now, cached["layouts"])
        if moved is None or self.states.changed(cached["read"]):
            return False
        self.functions = last_survey.unpacked(cached["functions"], moved)
        self._sources = {name: now[name] for name in cached["run"]}
        return True


def _beyond(wanted: list[Any], declared: Sequence[str]) -> str:
    """A hash of what records add to the project's own declarations."""
    known = set(declared)
    return digest([each for each in wanted if each[0] not in known or each[2]])


def kept_claims(record: Stored | None) -> list[Claim]:
    """The claims that were given to `write_spec`, and so are declared only in the record."""
    entries = record.claims.items() if record else ()
    return [claim_of(name, entry) for name, entry in entries if entry.get("kept")]
