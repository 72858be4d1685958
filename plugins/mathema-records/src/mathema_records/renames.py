"""Carry a record and a lock over to a function that kept its form under another name."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from mathema.sources.places import source_files
from mathema.sources.targets import locate_file

from .forms import class_form, definitions
from .locks import Locks, mirror, sealed, set_entry
from .store import Store, Stored


class Renames:
    """Looks through the project's source, and imports nothing."""

    def __init__(self, store: Store, recorded: Mapping[str, Stored]) -> None:
        self.store, self.recorded = store, recorded

    @cached_property
    def _by_form(self) -> dict[str, dict[str, Path]]:
        found: dict[str, dict[str, Path]] = {}
        for path in source_files(self.store.root):
            module = locate_file(path, self.store.root).module
            for each in (written := definitions(path)):
                if "<" not in each.qualname:
                    is_class = isinstance(each.node, ast.ClassDef)
                    form = class_form(written, each.qualname) if is_class else each.form.digest
                    found.setdefault(form, {})[f"{module}.{each.qualname}"] = path
        return found

    def heir(self, old: Stored, form: str) -> tuple[str, Path] | None:
        """The one function with this form and no record of its own."""
        twins = [
            (key, path)
            for key, path in self._by_form.get(form, {}).items()
            if key not in self.recorded or self.recorded[key].renamed_from == old.key
        ]
        same_name = [t for t in twins if t[0].rpartition(".")[2] == old.key.rpartition(".")[2]]
        same_file = [t for t in twins if self.store.shown(t[1]) == old.file]
        return next((each[0] for each in (twins, same_name, same_file) if len(each) == 1), None)

    def follow(self, old: Stored, key: str, path: Path, locks: Locks) -> None:
        """Move in an order that a later run can finish, wherever this one is killed."""
        store, file = self.store, self.store.shown(path)
        with store.writing():
            current = store.read(old.key) or store.read(key)
            kept = current if isinstance(current, Stored) else old
            new = replace(kept, key=key, file=file, renamed_from=old.key, declared="", lock={})
            if old.key in locks.entries:
                entry = sealed(key, {**locks.entries[old.key], "file": file, "was": old.key})
                set_entry(store, key, entry)
                new.lock = mirror(entry)
            store.write(new)
            store.path(old.key).unlink(missing_ok=True)
            if old.key in locks.entries:
                set_entry(store, old.key, None)
