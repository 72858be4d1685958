"""What differs in the records between git revisions, or since one. No user code runs."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

from mathema.errors import MathemaError
from mathema.results import Change

from .acceptances import in_force
from .entries import claim_of, identity, verdicts
from .gate import plugin_gates
from .history import ends, git
from .locks import sealed
from .prints import changes as changed_dependencies
from .store import Damaged, Data, Stored, key_of_file, parse_record, read_versioned

_RECORDS = Path(".mathema/verified")
_LOCKS, _POLICY = Path(".mathema/meta/locks.yaml"), Path(".mathema/meta/policy.yaml")


def changes(root: Path, ref: str = "HEAD", errors: list[str] | None = None) -> list[Change]:
    """Each change since `ref`. A gate that fails is added to `errors`, or else raises."""
    revision, end = ends(root, ref)
    failed: list[str] = []
    after = _committed(root, end) if end else _on_disk(root)
    found = list(_compare(_read(_committed(root, revision)), _read(after)))
    found.sort(key=lambda each: each.key)
    for name, gate in plugin_gates(root, failed):
        if end and git(root, "diff", "--name-only", "--no-ext-diff", end, "--", "."):
            failed.append(f"the `{name}` gate reads the working tree; check out {end[:12]} first")
            continue
        try:
            found += gate.review(root, revision)
        except MathemaError as error:
            failed.append(str(error))
        except Exception as error:
            if os.environ.get("MATHEMA_DEBUG"):
                raise
            failed.append(f"the `{name}` gate failed: {type(error).__name__}: {error}")
    if errors is not None:
        errors += failed
    elif failed:
        raise MathemaError("\n".join(failed))
    return found


def _is_wanted(path: Path) -> bool:
    return path in (_LOCKS, _POLICY) or (path.parent == _RECORDS and path.suffix == ".yaml")


def _committed(root: Path, revision: str) -> dict[Path, bytes]:
    blobs = {}
    for line in git(root, "ls-tree", "-r", "-z", revision, "--", ".mathema").split(b"\0")[:-1]:
        about, name = line.split(b"\t", 1)
        _, kind, blob = about.split()
        if kind == b"blob" and _is_wanted(path := Path(os.fsdecode(name))):
            blobs[path] = blob + b"\n"
    stream = BytesIO(git(root, "cat-file", "--batch", stdin=b"".join(blobs.values())))
    files = {}
    for path in blobs:
        size = stream.readline().split()[-1]
        if not size.isdigit():
            raise MathemaError(f"git does not have {path} as of {revision}")
        files[path] = stream.read(int(size) + 1)[:-1]
    return files


def _on_disk(root: Path) -> dict[Path, bytes]:
    paths = (each.relative_to(root) for each in sorted(root.glob(".mathema/*/*.yaml")))
    files = {}
    for path in filter(_is_wanted, paths):
        try:
            files[path] = (root / path).read_bytes()
        except OSError:
            files[path] = b""  # which is reported as damaged
    return files


@dataclass
class _State:
    """One revision of what is stored."""

    records: dict[str, Stored] = field(default_factory=dict)
    locks: Data = field(default_factory=dict)
    keys: Data = field(default_factory=dict)
    damaged: dict[Path, str] = field(default_factory=dict)


def _read(files: Mapping[Path, bytes]) -> _State:
    state = _State()
    for path, content in files.items():
        read = (parse_record if path.parent == _RECORDS else read_versioned)(path, content)
        if isinstance(read, Damaged):
            state.damaged[path] = read.how
        elif isinstance(read, Stored):
            state.records[read.key] = read
        else:
            try:
                if path == _LOCKS:
                    state.locks = {str(k): each for k, each in (read.get("locks") or {}).items()}
                else:
                    state.keys = {str(e["key"]): str(e.get("name", "")) for e in read["keys"] or ()}
            except (AttributeError, KeyError, TypeError):
                state.damaged[path] = "was edited by hand"
    return state


def _compare(old: _State, new: _State) -> Iterator[Change]:
    for path in sorted({*old.damaged, *new.damaged}):
        key = key_of_file(path) if path.parent == _RECORDS else ""
        if path in new.damaged:
            yield Change(key, "", "damaged", note=f"{path.as_posix()} {new.damaged[path]}")
        else:
            yield Change(key, "", "repaired", note=f"{path.as_posix()} is no longer damaged")
    unreadable = {key_of_file(path) for path in new.damaged}
    for was, key in _renames(old, new, unreadable).items():
        yield Change(key, "", "renamed", was, key)
        old.records[key] = old.records.pop(was)
        if was in old.locks and key not in old.locks and _is_sealed(was, old.locks[was]):
            old.locks[key] = old.locks.pop(was)
    for key in sorted({*old.records, *new.records, *old.locks, *new.locks}):
        before, after = (state.records.get(key) or Stored(key) for state in (old, new))
        if key not in unreadable:
            yield from _claims(key, before, after)
            yield from _acceptances(key, before, after)
            yield from _code(key, before, after)
        unlocks = [each for each in after.lock_history if each not in before.lock_history]
        for each in unlocks:
            yield Change(key, "", "unlocked", each.get("form", ""), note=_who(each))
        if _LOCKS not in new.damaged:
            yield from _lock(key, old.locks.get(key), new.locks.get(key), bool(unlocks))
    for public in () if _POLICY in new.damaged else sorted(old.keys.keys() ^ new.keys.keys()):
        kind = "key added" if public in new.keys else "key removed"
        yield Change("", (old.keys | new.keys)[public], kind, note=public)


def _renames(old: _State, new: _State, unreadable: set[str]) -> dict[str, str]:
    """Records that went, each with the one new record that has its form."""
    arrived = [each for key, each in new.records.items() if key not in old.records]
    found: dict[str, str] = {}
    for key in sorted(old.records.keys() - new.records.keys() - unreadable):
        heirs = [each for each in arrived if each.renamed_from == key]
        heirs = heirs or [each for each in arrived if each.form == old.records[key].form]
        if len(heirs) == 1 and heirs[0].key not in found.values():
            found[key] = heirs[0].key
    return found


def _standing(entry: Data) -> str:
    """The verdict, with each line's if they differ."""
    lines = verdicts(entry)
    return str(entry["verdict"]) + f" ({lines})" * (len({*lines.split("/")}) > 1)


def _stated(entry: Data) -> str:
    options = [f"{name} {entry[name]}" for name in ("route", "tolerance") if name in entry]
    return str(entry["statement"]) + f" ({', '.join(options)})" * bool(options)


def _claims(key: str, old: Stored, new: Stored) -> Iterator[Change]:
    for name in sorted({*old.claims, *new.claims}):
        was, now = old.claims.get(name, {}), new.claims.get(name, {})
        if not now:
            yield Change(key, name, "removed", _standing(was), note=_stated(was))
        elif not was:
            yield Change(key, name, "added", after=_standing(now), note=_stated(now))
        else:
            if identity(claim_of("", was)) != identity(claim_of("", now)):
                yield Change(key, name, "restated", _stated(was), _stated(now))
            if _standing(was) != _standing(now):
                witnesses = (line.get("counterexample") for line in now["lines"].values())
                note = next(filter(None, witnesses), "")
                kind = now.get("status", "changed")
                yield Change(key, name, kind, _standing(was), _standing(now), note)


def _code(key: str, old: Stored, new: Stored) -> Iterator[Change]:
    """The code can change under verdicts that stay as they were."""
    if not (old.claims and new.claims):
        return
    if old.form != new.form:
        yield Change(key, "", "rewritten", old.form, new.form)
    if old.key == new.key and old.depends != new.depends:
        yield Change(key, "", "dependency", note=changed_dependencies(old.depends, new.depends))


def _who(event: Data) -> str:
    how = f" ({event['verified_by']})" if "verified_by" in event else ""
    why = f": {event['note']}" if "note" in event else ""
    return f"by {event.get('by')}{how} at {event.get('at')}{why}"


def _acceptances(key: str, old: Stored, new: Stored) -> Iterator[Change]:
    then, now = in_force(old, old.form), in_force(new, new.form)
    for each in new.acceptances:
        name = each.get("claim", "")
        if each not in old.acceptances or (now.get(name) == each and then.get(name) != each):
            yield Change(key, name, "accepted", after=each["as"], note=_who(each))
    for name, each in then.items():
        if name not in now:
            kind = "lapsed" if each in new.acceptances else "withdrawn"
            yield Change(key, name, kind, each["as"], note=f"accepted {_who(each)}")


def _is_sealed(key: str, entry: object) -> bool:
    try:
        return isinstance(entry, dict) and entry == sealed(key, entry)
    except TypeError:  # its keys are not all text
        return False


def _lock(key: str, was: Data | None, now: Data | None, unlocked: bool) -> Iterator[Change]:
    if now is None:
        if was is not None and not unlocked:
            yield Change(key, "", "unlocked", note="with no record of who did it")
    elif not _is_sealed(key, now):
        yield Change(
            key, "", "damaged", note=f"its entry in {_LOCKS.as_posix()} was edited by hand"
        )
    elif not isinstance(was, dict) or any(
        was.get(name) != now.get(name) for name in ("at", "by", "form", "deep", "note")
    ):
        form = f"{now.get('form')}" + " (deep)" * bool(now.get("deep"))
        yield Change(key, "", "locked", after=form, note=_who(now))
