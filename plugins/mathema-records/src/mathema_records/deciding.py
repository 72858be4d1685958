"""Record what a person decided: an acceptance, a lock or an unlock. The caller does the asking."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from mathema.errors import MathemaError, TargetError, did_you_mean

from . import acceptances, entries
from .last_survey import Surveyed
from .locks import Locks, mirror, reaches, sealed, set_entry
from .people import stamp
from .store import Damaged, Data, Store, Stored
from .verifying import Verification

Attest = Callable[[Data], Data]


def one_function(verification: Verification, target: str) -> tuple[str, Surveyed | None]:
    """The key that a target names, and its function unless only a record of it is left."""
    found = verification.find([target])
    if verification.run.errors:
        raise MathemaError("\n".join(verification.run.errors))
    found = {key: each for key, each in found.items() if each.found.named} or found  # a class
    keys = [*found, *(each.key for each in verification.vanished if not found)]
    if len(keys) != 1:
        such_as = f", such as `{keys[0]}`" if keys else ""
        raise TargetError(f"`{target}` names {len(keys)} functions; give one{such_as}")
    return keys[0], found.get(keys[0])


@contextmanager
def _editing(store: Store, key: str, blank: Stored | None = None) -> Iterator[Stored]:
    with store.writing():
        record = store.read(key) or blank
        if not isinstance(record, Stored):
            how = f"{record.how}; see `mathema verify {key}`" if record else "is gone"
            raise MathemaError(f"the record of `{key}` {how}")
        yield record
        store.write(record)


def chosen_claims(record: Stored, name: str | None, kind: str) -> list[str]:
    """The claims that an acceptance of this kind would be for. Raises if it does not fit them."""
    if name is None and kind != "historical":
        raise MathemaError(f"name the claim to accept: {', '.join(record.claims) or 'it has none'}")
    if name is not None and name not in record.claims:
        hint = did_you_mean(name, record.claims) or f" (it has: {', '.join(record.claims)})"
        raise MathemaError(f"`{record.key}` has no claim `{name}`{hint}")
    verdict = record.claims[name]["verdict"] if name else ""
    if acceptances.KINDS[kind] not in ("", verdict):
        fitting = [each for each, wanted in acceptances.KINDS.items() if wanted == verdict]
        hint = f"; try `--as {fitting[0]}`" if fitting else ""
        wanted = acceptances.KINDS[kind]
        raise MathemaError(f"`--as {kind}` is for `{wanted}`, and `{name}` is `{verdict}`{hint}")
    return [name] if name else list(record.claims)


def accept(
    store: Store, shown: Stored, names: Sequence[str], kind: str, note: str, attest: Attest
) -> None:
    """Accept claims, bound to the form, the statements and the verdicts that were `shown`."""
    with _editing(store, shown.key) as record:
        record.acceptances = [a for a in record.acceptances if a.get("claim") not in names]
        for name in names:
            entry = shown.claims[name]
            said = entries.identity(entries.claim_of(name, entry))
            about = {"of": said, "verdicts": entries.verdicts(entry), "form": shown.form}
            event = {"claim": name, "as": kind, **about, **stamp(store.root, note)}
            record.acceptances.append(attest(event))


def reconcile(verification: Verification, key: str, note: str, attest: Attest) -> None:
    """Check a function afresh and seal its record again, with the decisions that it held."""
    store = verification.store
    found = verification.records.get(key)
    if isinstance(found, Damaged):
        salvaged = acceptances.salvage(key, found)
        if key in verification.locks.entries:
            salvaged.lock = mirror(verification.locks.entries[key])
        verification.substitute(salvaged)
    report = verification.update(everything=True)
    blocking = [each.message for each in report.findings if each.kind == "lock" and each.fails]
    if report.errors or (blocking and store.read(key) == found):
        raise MathemaError("\n".join([*report.errors, *blocking]))
    salvaged_only = verification.salvaged.get(key)
    if salvaged_only and not salvaged_only.claims and isinstance(store.read(key), Damaged):
        with store.writing():  # it had no claims, so nothing was checked or written
            store.write(salvaged_only)
    with _editing(store, key, salvaged_only) as record:
        event = {"as": "reconciled", "form": record.form, **stamp(store.root, note)}
        others = [each for each in record.acceptances if each["as"] != "reconciled"]
        record.acceptances = [*others, attest(event)]


def lock(
    verification: Verification, target: str, note: str = "", deep: bool = False, by: str = ""
) -> tuple[str, Data]:
    """Pin a function's form and its constants. A lock that has tripped is never replaced."""
    key, function = one_function(verification, target)
    file = function and verification.file_of(function)
    if function is None or not file:
        raise TargetError(f"`{key}` is not a function of this project, so it cannot be locked")
    store, now = verification.store, function.fingerprint
    with _editing(store, key, Stored(key, file, now.form)) as record:
        locks = Locks(store, {key: record})
        faults = [each for each in (*locks.faults, *locks.findings(key, now)) if each.fails]
        if blocking := [each.message for each in faults if each.key in ("", key)]:
            raise MathemaError(f"`{key}`: {blocking[0]}")
        entry = locks.entries.get(key)
        deep = deep or bool(entry and entry.get("deep"))
        if (
            entry is None
            or deep != entry.get("deep")
            or (now.constants and "constants" not in entry)
        ):
            pinned = {"form": now.form, "file": file, "deep": deep, "reaches": reaches(now)}
            pinned |= {"constants": now.constants} if now.constants else {}
            entry = sealed(key, {**stamp(store.root, note, by), **pinned})
            store.write(replace(record, lock={}))  # an entry may lack a mirror, but never differ
            set_entry(store, key, entry)
        record.lock = mirror(entry)
    return key, entry


def locked_key(store: Store, target: str) -> str | None:
    """The one locked key that ends like this. It imports nothing, so works on broken code."""
    locks = Locks(store, store.read_all())
    keys = [key for key in {*locks.entries, *locks.disputed} if f".{key}".endswith(f".{target}")]
    if len(keys) > 1 and target not in keys:
        raise TargetError(f"`{target}` could be any of {', '.join(sorted(keys))}")
    return target if target in keys else next(iter(keys), None)


def unlock(store: Store, key: str, note: str, attest: Attest) -> None:
    """Remove a lock, and leave an event in the record."""
    with store.writing():
        entry = Locks(store, {}).entries.get(key, {})
        with _editing(store, key, Stored(key, entry.get("file", ""))) as record:
            form = (entry or record.lock).get("form", "")
            event = {"event": "unlock", "form": form, **stamp(store.root, note)}
            record.lock, record.lock_history = {}, [*record.lock_history, attest(event)]
        set_entry(store, key, None)
