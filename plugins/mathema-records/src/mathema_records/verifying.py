"""Bring the records up to date, checking only what changed, and say how they stand."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from mathema.origins import is_project_file
from mathema.registry import registry
from mathema.results import Finding, Record, Report
from mathema.run.session import make_record
from mathema.run.tasks import Checked, Task
from mathema.sources.claim import Claim, named

from . import acceptances, entries
from .forms import digest
from .freshness import Environment, code_change, declared_digest, rules_change, unsettled
from .last_survey import Surveyed
from .local import Local
from .locks import Locks, mirror
from .lookup import Lookup
from .people import registered_keys
from .prints import Fingerprint
from .reads.states import portable
from .store import Damaged, Stored, checksum
from .survey import kept_claims


@dataclass
class _Work:
    """One function's part in a run."""

    function: Surveyed
    record: Stored | None
    why: str = ""  # it is checked again; empty if the record is fresh
    is_due: bool = False  # it is checked again, and has something to check
    tasks: list[Task] = field(default_factory=list)
    live: Record | None = None


class Verification(Lookup):
    """One run of `verify`. Call `find`, then `update`."""

    @cached_property
    def environment(self) -> Environment:
        """What checks claims here."""
        return Environment(self.store)

    def update(self, everything: bool = False, builtin: bool = False) -> Report:
        """Check what is stale, or `everything`. With `builtin`, also functions with no claims."""
        self.report_faults()
        self._local = Local(self.store, self.survey.states)
        functions = self.run.share(self.survey.functions)
        work = [w for each in functions if (w := self._plan(each, everything, builtin))]
        if due := sum(each.is_due for each in work):  # workers load while claims are parsed here
            self.run.pool.warm(0 if self.run.delegate else min(due, self.run.jobs), True)
        work = [each for each in work if not each.is_due or self._assign_tasks(each)]
        stale = [each for each in work if each.why]
        try:
            self._check(stale)
            self._store_mirrors(work)
        finally:
            self.store.remember_written()
            self._local.save()
        keys = registered_keys(self.store)
        for record in filter(None, [*(each.record for each in work), *self.vanished]):
            self.findings += acceptances.unattested(record, keys)
        records = [record for record in map(self._standing, work) if record.results or record.lock]
        return Report(records, self.run.errors, findings=self.findings, root=str(self.run.root))

    def _check(self, stale: Sequence[_Work]) -> None:
        """Each record is written as its function finishes, so that an interrupted run keeps it."""

        def finished(place: int, outcomes: Sequence[Checked]) -> None:
            self.survey.confirm_unchanged()
            with self.store.writing():
                self._renew(stale[place], outcomes)

        plan = [(each.function.found, each.tasks) for each in stale]
        for place, outcomes in enumerate(self.run.outcomes(plan, finished)):
            if stale[place].live is None:  # it had no task, or one that could not be done
                finished(place, outcomes)

    def _store_mirrors(self, work: Sequence[_Work]) -> None:
        if any(each.why or self._lacks_mirror(each) for each in work):
            with self.store.writing():
                self.locks = Locks(self.store, {})
                for each in filter(self._lacks_mirror, work):
                    self._store_mirror(each)

    def _plan(self, function: Surveyed, everything: bool, builtin: bool) -> _Work | None:
        found, now = function.found, function.fingerprint
        key = found.location.key
        moved = [
            replace(self._with_comparison(each, function), file=found.file, line=found.line)
            for each in self.locks.findings(key, now)
        ]
        self.findings += moved
        record = self.records.get(key)
        if isinstance(record, Damaged) or key in self.locks.disputed or any(f.fails for f in moved):
            return None
        work, stored = _Work(function, record), record.claims.values() if record else ()
        builtin = builtin or any(each.get("builtin") for each in stored)
        builtin = builtin and not (found.claims or found.is_class)
        if not (found.claims or builtin or stored):
            return work
        work.why = code_change(record, now, found.claims)
        if record and not work.why:
            work.why = unsettled(record, now, acceptances.in_force(record, now.form))
            work.why = work.why or self._doubt(record, function) or self._local.change(key)
            if not work.why:
                self._local.adopt(key, now.watched)
        work.why = work.why or "asked for" * everything
        work.is_due = bool(work.why and (found.claims or builtin))
        return work

    def _doubt(self, record: Stored, function: Surveyed) -> str:
        """Why a record of the same code must be checked here, unless it has been already."""
        now = function.fingerprint
        doubt = self.environment.doubt(record, now)
        if not doubt and (outside := record.reads or [*now.private]):
            doubt = f"it reads {outside[0]}, which a record cannot hold"
        if doubt and self._local.is_confirmed(record.key, self._token(record, function)):
            return ""
        return doubt

    def _with_comparison(self, finding: Finding, function: Surveyed) -> Finding:
        """A lock that a new body has tripped, with whether that body does the same."""
        locked = self.locks.entries[finding.key]["form"]
        if not finding.fails or locked == function.fingerprint.form:
            return finding
        compare = registry().service("since_locked", lambda *_: "")
        location = replace(function.found.location, file=function.found.file)
        said = compare(self.run, location, locked)
        return replace(finding, message=f"{finding.message}. {said}") if said else finding

    def _assign_tasks(self, work: _Work) -> bool:
        """False if its claims cannot be read."""
        tasks, record = self.run.tasks(work.function.found), work.record
        for task in (each for each in tasks if not self._is_retired(each, work)):
            entry = entries.earlier(record.claims, task.claim) if record and task.claim else {}
            work.tasks.append(replace(task, replay=entries.witnesses(entry.get("witnesses", ()))))
        return bool(tasks)

    def _is_retired(self, task: Task, work: _Work) -> bool:
        form = work.function.fingerprint.form
        return task.claim is not None and acceptances.is_retired(work.record, form, task.claim)

    def _token(self, record: Stored, function: Surveyed) -> str:
        """Stands for having confirmed this record on this machine."""
        here, now = self.environment, function.fingerprint
        code = now.libraries, now.builds, now.private
        return digest((checksum(record.data()), code, here.platform, here.plugins))

    def _renew(self, work: _Work, outcomes: Sequence[Checked]) -> None:
        found, now = work.function.found, work.function.fingerprint
        key = found.location.key
        work.live = make_record(key, outcomes, found.file, found.line, now.form)
        old = self.salvaged.get(key) or self.store.read(key)
        if isinstance(old, Damaged) or len(outcomes) < len(work.tasks):
            work.record = None  # an error is reported, and the old record must stay stale
            return
        new = work.record = self._updated(old or Stored(key), work, outcomes)
        is_cut_short = "timeout" in _reasons(new)
        if old and (lacking := self.environment.lacking(old)) and _has_fallen(old, new):
            claims = {name: entries.without_weakening(each) for name, each in new.claims.items()}
            new = work.record = replace(new, claims=claims)
            if _broken(new) <= _broken(old):
                self._leave(old, work, lacking)
                return
        elif old and not code_change(old, now, found.claims) and self._says_the_same(old, new, now):
            new = work.record = old
        self.store.write(new)
        if not is_cut_short:
            watched = {name for each in outcomes for name in each.reads.watched}
            reads = {*now.watched, *now.reads, *watched} - {*now.sources}
            self._local.confirm(key, self._token(new, work.function), reads)

    def _says_the_same(self, old: Stored, new: Stored, now: Fingerprint) -> bool:
        """Whether a record of the same code should stay as it is, and so spare a commit."""
        if _verdicts(old) != _verdicts(new) or not {*new.reads} <= {*old.reads}:
            return False
        if not _witnesses(old) <= _witnesses(new):  # one is private
            return False
        if old.platform != new.platform or self.environment.lacking(old):
            return True
        is_same = new.unpinned == old.unpinned and _reasons(old) == _reasons(new)
        return is_same and not self.environment.changed_versions(old, now)

    def _leave(self, old: Stored, work: _Work, lacking: Sequence[str]) -> None:
        """Less is shown here only because less is installed, which says nothing of the code."""
        plugins = ", ".join(f"mathema-{name}" for name in lacking)
        message = (
            f"its record is left as it is, since it was made with {plugins}, not installed here"
        )
        self.findings.append(Finding("plugins", old.key, message, fails=False))
        if work.record and not code_change(
            old, work.function.fingerprint, work.function.found.claims
        ):
            # With no solver, a run may miss what the record knows to be false.
            broken = {name: old.claims[name] for name, _ in _broken(old) - _broken(work.record)}
            work.record = replace(work.record, claims=work.record.claims | broken)
            assert work.live
            results = tuple(each for each in work.live.results if each.name not in broken)
            work.live = replace(work.live, results=results)

    def _updated(self, old: Stored, work: _Work, outcomes: Sequence[Checked]) -> Stored:
        found, now = work.function.found, work.function.fingerprint
        claims = {claim.name: claim for claim in named(found.claims)}
        only_here = {
            c.name for c in (*kept_claims(old), *self.kept) if not claims.get(c.name, c).file
        }
        new, withheld = {}, {text for each in outcomes for text in each.reads.withheld}
        for result in (r for checked in outcomes for r in checked.results if not r.description):
            claim = claims.get(result.name) or Claim(result.statement or result.name)
            before = old.claims.get(result.name) or entries.earlier(old.claims, claim)
            kept = [each for each in before.get("witnesses", ()) if each not in withheld]
            entry = entries.entry_of(claim, result, {**before, "witnesses": kept})
            new[result.name] = entries.without_weakening(entry) if rules_change(old) else entry
            new[result.name] |= {"kept": True} if result.name in only_here else {}
        new |= self._left_over(old, claims, new)
        pinned = {*now.sources, *(f"library:{name}" for name in now.builds)}
        reads = {*now.reads, *(name for each in outcomes for name in each.reads.named)} - pinned
        all_proven = all(entry["verdict"] == "proven" for entry in new.values())
        return replace(
            old,
            file=self.file_of(work.function),
            form=now.form,
            renamed_from="" if old.declared else old.renamed_from,
            depends=now.depends,
            setups=now.setups,
            reads=portable(reads, self.run.root),
            unpinned=now.unpinned,
            declared=declared_digest(found.claims),
            versions=self.environment.versions(now, {p for c in outcomes for p in c.plugins}),
            builds=now.builds,
            platform=self.environment.platform,
            installed="" if all_proven else self.environment.installed,
            effects=sorted({effect for checked in outcomes for effect in checked.effects}),
            claims=dict(sorted(new.items())),
            acceptances=[a for a in old.acceptances if a.get("claim") in (None, *new)],
        )

    def _left_over(
        self, old: Stored, declared: Collection[str], checked: Collection[str]
    ) -> dict[str, dict[str, object]]:
        """Entries that were not checked but stay: retired ones, and invalidated ones."""
        kept, retired = {}, {a.get("claim") for a in old.acceptances if a["as"] == "historical"}
        for name, entry in old.claims.items():
            if name in checked or entry.get("builtin") or "lines" not in entry:
                continue
            if name in declared or (entry.get("status") == "invalidated" and name not in retired):
                kept[name] = entry
            else:
                message = f"the claim `{name}` is no longer declared"
                self.findings.append(Finding("removed", old.key, message, fails=False))
        return kept

    def file_of(self, function: Surveyed) -> str:
        """Where a record says that its function is; nothing for an installed library's."""
        path = function.found.location.file or function.fingerprint.file
        return self.store.shown(path) if path and is_project_file(path) else ""

    def _lacks_mirror(self, work: _Work) -> bool:
        key = work.function.found.location.key
        return key in self.locks.entries and not (work.record and work.record.lock)

    def _store_mirror(self, work: _Work) -> None:
        key = work.function.found.location.key
        entry = self.locks.entries[key]
        record = self.store.read(key) or Stored(key, entry["file"], entry["form"])
        if isinstance(record, Stored):
            self.store.write(replace(record, lock=mirror(entry)))

    def _standing(self, work: _Work) -> Record:
        """A function's results as the gate reads them, with what was accepted."""
        found, now, record = work.function.found, work.function.fingerprint, work.record
        key = found.location.key
        results = {each.name: each for each in (work.live.results if work.live else ())}
        places = {name: c for c in found.claims for name in (c.name, c.text.strip())}
        accepted = acceptances.in_force(record, now.form) if record else {}
        lapsed = {each.get("claim") for each in record.acceptances} if record else set()
        for name, entry in record.claims.items() if record else ():
            claim = places.get(name) or places.get(entry["statement"]) or Claim("")
            if entry.get("status") == "invalidated" and not claim.text and name not in accepted:
                remedy = f"Declare it again, or: mathema accept {key} {name} --as historical"
                message = f"`{name}` was deleted while it was invalidated. {remedy}"
                self.findings.append(Finding("removed", key, message, fails=False))
            results[name] = replace(
                results.get(name) or entries.result_of(name, entry),
                status=entry.get("status", ""),
                accepted=accepted[name]["as"] if name in accepted else "lapsed" * (name in lapsed),
                file=claim.file,
                line=claim.line,
            )
        return Record(
            key,
            tuple(results.values()),
            now.form,
            work.live.effects if work.live else tuple(record.effects if record else ()),
            found.file,
            found.line,
            why=work.why or "fresh",
            guard=work.live.guard if work.live else "",
            lock=self.locks.entries.get(key, {}).get("by", ""),
        )


def _reasons(record: Stored) -> list[str]:
    lines = (line for _, entry in sorted(record.claims.items()) for line in entry["lines"].values())
    return [line.get("reason", "") for line in lines]


def _lines(record: Stored) -> dict[tuple[str, str], str]:
    """The verdict of each line, by its claim's name and its label."""
    return {
        (name, label): line["verdict"]
        for name, entry in record.claims.items()
        for label, line in entry.get("lines", {}).items()
    }


def _broken(record: Stored) -> set[tuple[str, str]]:
    return {line for line, verdict in _lines(record).items() if verdict == "falsified"}


def _has_fallen(old: Stored, new: Stored) -> bool:
    """Whether a line that was settled is no longer, or one that held is unknown."""
    known, now = {"unknown": 0, "holds": 1, "proven": 2, "falsified": 2}, _lines(new)
    return any(known[now[line]] < known[then] for line, then in _lines(old).items() if line in now)


def _witnesses(record: Stored) -> set[str]:
    return {text for entry in record.claims.values() for text in entry.get("witnesses", ())}


def _verdicts(record: Stored) -> dict[str, str]:
    return {name: entries.verdicts(entry) for name, entry in record.claims.items()}
