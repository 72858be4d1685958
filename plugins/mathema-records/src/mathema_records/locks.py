"""Pin a function's form and constants. `locks.yaml` holds each lock, and its record mirrors it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from mathema.errors import MathemaError
from mathema.results import Finding

from .prints import SIGNATURE, Fingerprint, changes
from .reads.states import keyed
from .store import VERSION, Damaged, Data, Store, Stored, checksum, read_versioned

_WAYS_ON = "Restore it, or a person runs `mathema unlock {}`"


def locks_path(store: Store) -> Path:
    """The file of locks."""
    return store.folder / "meta" / "locks.yaml"


def read_locks(store: Store) -> dict[str, Data] | Damaged:
    """Each entry by key, as it is written."""
    path = locks_path(store)
    data = read_versioned(path) if path.exists() else {}
    if isinstance(data, Damaged):
        return data
    locks = data.get("locks") or {}
    if not isinstance(locks, dict) or not all(isinstance(each, dict) for each in locks.values()):
        return Damaged(path, "was edited by hand")
    return {str(key): entry for key, entry in locks.items()}


def sealed(key: str, entry: Data) -> Data:
    """An entry with its own checksum, so that branches which lock different functions merge."""
    return {**entry, "checksum": checksum({**entry, "key": key})}


def mirror(entry: Data) -> Data:
    """What a record keeps of a lock."""
    return {name: entry[name] for name in ("at", "by", "form", "checksum")}


def set_entry(store: Store, key: str, entry: Data | None) -> None:
    """Add or remove one entry, inside `store.writing`."""
    locks = read_locks(store)
    if isinstance(locks, Damaged):
        raise MathemaError(_unreadable(store, locks).message)
    kept = {name: each for name, each in sorted({**locks, key: entry}.items()) if each is not None}
    store.write_yaml(locks_path(store), {"version": VERSION, "locks": kept})


def _unreadable(store: Store, damaged: Damaged) -> Finding:
    message = f"{store.shown(damaged.path)} {damaged.how}. Restore it, or keep both sides' entries"
    return Finding("damaged", "", message, str(damaged.path))


class Locks:
    """The locks in force. `faults` are entries that are not as mathema left them."""

    def __init__(self, store: Store, records: Mapping[str, Stored | Damaged]) -> None:
        written = read_locks(store)
        self.faults: list[Finding] = []
        self.unreadable = isinstance(written, Damaged)
        if isinstance(written, Damaged):
            self.faults, written = [_unreadable(store, written)], {}
        self.entries = {key: each for key, each in written.items() if each == sealed(key, each)}
        mirrors = {key: r.lock for key, r in records.items() if isinstance(r, Stored) and r.lock}
        self.disputed = {key for key in written if key not in self.entries}
        self.disputed |= {
            key
            for key, kept in mirrors.items()
            if self.entries.get(key, {}).get("checksum") != kept["checksum"]
        }
        for key in () if self.unreadable else sorted(self.disputed):
            how = "changed or moved" if key in written else "removed or moved"
            message = f"its lock was {how} by hand in {store.shown(locks_path(store))}. "
            finding = Finding("lock", key, message + _WAYS_ON.format(key), str(locks_path(store)))
            self.faults.append(finding)

    def __contains__(self, key: str) -> bool:
        return key in self.entries or key in self.disputed

    def findings(self, key: str, now: Fingerprint) -> Iterator[Finding]:
        """How a function has moved since it was locked."""
        entry = self.entries.get(key)
        if entry is None:
            return
        locked = f"locked by {entry['by']}" + (f" ({entry['note']})" if "note" in entry else "")
        pinned = entry.get("reaches", {})
        # A lock from before private values were masked has a hash of the values themselves.
        as_then = {n: h for n, h in pinned.items() if now.private.get(n) == keyed(now.key, h)}
        moved = changes(pinned, reaches(now) | as_then)
        if entry["form"] != now.form:
            change = f"but its code changed (form {entry['form']}, now {now.form})"
            yield Finding("lock", key, f"{locked}, {change}. {_WAYS_ON.format(key)}")
        elif altered := _altered(entry.get("constants", {}), now.constants):
            yield Finding("lock", key, f"{locked}, but {altered}. {_WAYS_ON.format(key)}")
        elif moved and entry.get("deep"):
            message = f"{locked} with all it reaches, but {moved}. {_WAYS_ON.format(key)}"
            yield Finding("lock", key, message)
        elif moved:
            yield Finding("moved", key, f"{locked}; since then, {moved}", fails=False)


def _altered(then: Mapping[str, str], now: Mapping[str, str]) -> str:
    names = ", ".join(f"`{name}`" for name, each in then.items() if now.get(name) != each)
    return names and f"the value of {names} changed"


def reaches(now: Fingerprint) -> dict[str, str]:
    """What a deep lock pins. Parameter names and annotations are free to change."""
    return {name: each for name, each in now.depends.items() if name != SIGNATURE}
