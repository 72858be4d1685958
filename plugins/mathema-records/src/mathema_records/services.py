"""The work behind `mathema.write_spec`, and behind the stored side of `Project` and `Inputs`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mathema import Claim, ClaimError, MathemaError, Record, TargetError, check
from mathema.api import key_of
from mathema.claims import Point
from mathema.origins import is_project_file
from mathema.run.session import Session
from mathema.run.supervisor import Pool
from mathema.sandbox.calling import guard
from mathema.sources.places import project_root
from mathema.sources.targets import source_place

from . import deciding, entries
from .store import Store, Stored
from .verifying import Verification


def write_spec(
    fn: Callable[..., Any], given: list[Claim], root: str | os.PathLike[str] | None
) -> Record:
    """Check a function as it is saved in its file, and store its record."""
    file, name = source_place(fn)[0], getattr(fn, "__qualname__", "<>")
    if "<" in name or not os.path.isfile(file):
        raise TargetError("a record needs a function that can be imported from a file by its name")
    if any(each.funcs for each in given):
        raise ClaimError("a claim with `funcs=` cannot be stored; name them with `let`")
    if guard.importing:  # a worker is loading the very script that asks for the record
        return check(fn, given, isolate=False)
    folder = Path(root).resolve() if root else project_root(Path.cwd())
    with Pool() as pool:
        verification = Verification(Session(folder, pool), given)
        verification.find([f"{file}:{name}" if is_project_file(file) else key_of(fn)])
        report = verification.update(everything=True, builtin=True)
    problems = [*report.errors, *(f"{f.key}: {f.message}" for f in report.findings if f.fails)]
    if problems or not report.records:
        raise MathemaError("\n".join(problems) or f"nothing to check in `{key_of(fn)}`")
    return report.records[0]


def lock(run: Session, target: str, by: str, note: str, deep: bool) -> Mapping[str, Any]:
    """Lock a function, and give the `key`, `form`, `deep` and `by` of the lock."""
    key, entry = deciding.lock(Verification(run), target, note, deep, by)
    return {"key": key, **{name: entry[name] for name in ("form", "deep", "by")}}


def witnesses(function: Callable[..., Any]) -> list[Point]:
    """Those stored for any claim of a function."""
    file = source_place(function)[0]
    folders = [Path.cwd(), *([Path(file).parent] if os.path.isfile(file) else [])]
    roots = dict.fromkeys(map(project_root, folders))
    records = (Store(root).read(key_of(function)) for root in roots)
    claims = [each for r in records if isinstance(r, Stored) for each in r.claims.values()]
    return [point for each in claims for point in entries.witnesses(each.get("witnesses", ()))]
