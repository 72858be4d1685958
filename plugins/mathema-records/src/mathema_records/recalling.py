"""Check claims with what their records hold, and write nothing."""

from __future__ import annotations

from dataclasses import replace

from mathema.results import Record, Result
from mathema.run.session import Plan, Session, make_record
from mathema.run.tasks import Checked, Task

from . import acceptances, entries
from .people import registered_keys
from .store import Store, Stored


def check_recalling(run: Session, plan: Plan) -> list[Record]:
    """Stored witnesses run first. An acceptance holds for the verdict that it was made for."""
    store, records = Store(run.root), []
    for found, tasks in plan:
        key = found.location.key
        stored = _trusted(store, key)
        claims = {task.claim.name: task.claim for task in tasks if task.claim}
        retired = [n for n, c in claims.items() if acceptances.is_retired(stored, found.form, c)]
        live = [_replaying(t, stored) for t in tasks if not (t.claim and t.claim.name in retired)]
        kept = Checked(
            [
                entries.result_of(name, stored.claims[name])
                for name in retired
                if name in stored.claims
            ]
        )
        outcomes = [*run.outcomes([(found, live)])[0], kept]
        record = make_record(key, outcomes, found.file, found.line, found.form)
        now = {
            r.name: entries.entry_of(claims[r.name], r, None)
            for r in record.results
            if r.name in claims
        }
        accepted = acceptances.in_force(replace(stored, claims=now), found.form)
        results: list[Result] = [
            replace(each, accepted=accepted.get(each.name, {}).get("as", ""))
            for each in record.results
        ]
        records += [replace(record, results=tuple(results))] * bool(results)
    return records


def _trusted(store: Store, key: str) -> Stored:
    """A function's record, without its acceptances if one lacks a signature that it needs."""
    stored = store.read(key)
    if not isinstance(stored, Stored):
        return Stored(key)
    unsigned = any(acceptances.unattested(stored, registered_keys(store)))
    return replace(stored, acceptances=[]) if unsigned else stored


def _replaying(task: Task, stored: Stored) -> Task:
    entry = entries.earlier(stored.claims, task.claim) if task.claim else {}
    return replace(task, replay=entries.witnesses(entry.get("witnesses", ())))
