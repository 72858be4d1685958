"""Match what is stored with the functions that exist, following renames."""

from __future__ import annotations

from collections.abc import Sequence

from mathema.results import Finding
from mathema.run.session import Session
from mathema.sources.claim import Claim

from . import acceptances
from .last_survey import Surveyed
from .locks import Locks
from .renames import Renames
from .store import Damaged, Store, Stored
from .survey import Survey


class Lookup:
    """The records, the locks and the functions that they are about."""

    def __init__(self, run: Session, kept: Sequence[Claim] = ()) -> None:
        self.run, self.store = run, Store(run.root)
        self.findings: list[Finding] = []
        self.kept = kept  # claims that only the record will declare
        self.salvaged: dict[str, Stored] = {}
        self._hints: dict[str, str] = {}  # the new name of each vanished function that has one
        self._whole = True
        if not self.store.cache.exists():  # workers will be needed; they start while records load
            run.pool.warm(min(run.jobs, 2))
        self._read()

    def _read(self) -> None:
        self.records = self.store.read_all()
        self.locks = Locks(self.store, self.records)
        self.recorded = {key: r for key, r in self.records.items() if isinstance(r, Stored)}
        for key, entry in self.locks.entries.items():
            self.recorded.setdefault(
                key, Stored(key, entry["file"], entry["form"], entry.get("was", ""))
            )
        self.survey = Survey(self.run, self.store)
        self.vanished: list[Stored] = []

    def find(self, targets: Sequence[str] = ()) -> dict[str, Surveyed]:
        """The functions that the targets name, or all with a claim or a record. Follows renames."""
        self._whole = not targets
        self._survey(targets)
        if self._follow_renames():
            self.run.errors.clear()
            self.run.missing.clear()
            self._read()
            self._survey(targets)
            self._follow_renames()
        self._name_damaged()
        return self.survey.functions

    def _name_damaged(self) -> None:
        """A file's name only hints at a key that is long or not ASCII."""
        damaged = {r.path: key for key, r in self.records.items() if isinstance(r, Damaged)}
        for key in self.survey.functions if damaged else ():
            if (hinted := damaged.get(self.store.path(key))) is not None:
                self.records[key] = self.records.pop(hinted)

    def _survey(self, targets: Sequence[str]) -> None:
        survey, recorded, missing = self.survey, self.recorded, self.run.missing
        if not targets:
            survey.everything(recorded)
            return
        functions = [
            each
            for each in self.run.find(targets, classes=True)
            if not each.is_class or each.claims or each.named or each.location.key in recorded
        ]
        if self.kept:  # they are for the one target, and not for the methods of a class
            functions = [each for each in functions if each.named] or functions
        for found in functions:
            found.claims += self.kept
        survey.add(functions, recorded)
        for typed in list(missing):
            keys = [key for key in recorded if f".{key}".endswith(f".{typed}")]
            if len(keys) == 1:
                error = missing.pop(typed)
                self.run.errors[:] = [each for each in self.run.errors if each != error]
                missing[keys[0]] = ""
        named_here = dict(survey.functions)
        forms = {each.fingerprint.form for key, each in named_here.items() if key not in recorded}
        survey.add_recorded([each for each in recorded.values() if each.form in forms], recorded)
        survey.functions = named_here

    def _follow_renames(self) -> bool:
        renames, followed = Renames(self.store, self.recorded), False
        for key, error in self.run.missing.items():
            old = self.recorded.get(key)
            if old is None or key in self.survey.functions:
                continue
            heir = renames.heir(old, self.locks.entries.get(key, {}).get("form") or old.form)
            if heir and not (error or self._is_in_doubt(key) or self._is_in_doubt(heir[0])):
                renames.follow(old, *heir, self.locks)
                message = (
                    f"renamed from `{key}`; its record{' and lock' * (key in self.locks)} moved"
                )
                self.findings.append(Finding("renamed", heir[0], message, fails=False))
                followed = True
            else:
                self.vanished.append(old)
                self._hints[key] = heir[0] if heir else ""
        return followed

    def _is_in_doubt(self, key: str) -> bool:
        return key in self.locks.disputed or isinstance(self.store.read(key), Damaged)

    def substitute(self, salvaged: Stored) -> None:
        """Start from what could be saved of a damaged record, and write over that record."""
        key = salvaged.key
        self.records[key] = self.salvaged[key] = salvaged
        if key in self.survey.functions:
            found = self.survey.functions.pop(key).found
            self.survey.add([found], {key: salvaged})

    def _report_vanished(self, old: Stored) -> None:
        key, error = old.key, self.run.missing[old.key]
        accepted = acceptances.in_force(old, old.form)
        retired = all(accepted.get(name, {}).get("as") == "historical" for name in old.claims)
        if self._hints[key]:
            kind = "renamed"
            remedy = "rename it in the claims file" if error else "restore its record and lock"
            message = f"it is now `{self._hints[key]}`; {remedy}"
        elif key in self.locks:
            kind = "lock"
            message = f"it is locked, but gone. Restore it, or a person runs `mathema unlock {key}`"
        elif not retired:
            kind = "deleted"
            message = f"it is gone. To retire its claims: mathema accept {key} --as historical"
        else:
            return
        if error in self.run.errors:
            self.run.errors.remove(error)
        self.findings.append(Finding(kind, key, message, str(self.store.path(key))))

    def _report_damaged(self, key: str, damaged: Damaged) -> None:
        message = (
            f"{self.store.shown(damaged.path)} {damaged.how}. Restore it from git, or check "
            f"afresh and keep its decisions with `mathema accept {key} --as reconciled`"
            + ("" if key in self.survey.functions else ". If there is no such function, delete it")
        )
        self.findings.append(Finding("damaged", key, message, str(damaged.path)))

    def report_faults(self) -> None:
        """Add a finding for each lock changed by hand, vanished function and damaged record."""
        self.findings += self.locks.faults
        for old in self.vanished:
            self._report_vanished(old)
        for key, record in self.records.items():
            if isinstance(record, Damaged) and (self._whole or key in self.survey.functions):
                self._report_damaged(key, record)
