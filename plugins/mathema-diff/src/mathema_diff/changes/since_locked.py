"""Compare a locked function's new body with the one that was locked, as git still has it."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from mathema.errors import MathemaError
from mathema.registry import registry
from mathema.run.session import Session
from mathema.sources.targets import Location

from ..versions.comparing import Wanted
from .diffing import diff
from .showing import details
from .trees import History

MAX_COMMITS = 50  # of the function's file
_SAID = {
    "identical": "The new body is proven identical to the locked one",
    "equivalent": "The new body is proven equivalent to the locked one, but for rounding",
    "no-difference-found": "No run shows the new body to differ from the locked one",
    "differs": "The new body differs from the locked one",
}


def since_locked(run: Session, location: Location, form: str) -> str:
    """A sentence; empty if the locked body is in no recent commit, or nothing can be said."""
    try:
        history = _history(run.root, location, form)
        quiet = replace(run, errors=[], findings=[])
        rows = diff(quiet, history, [location], Wanted()).rows if history else []
    except MathemaError:
        return ""
    if len(rows) != 1 or rows[0].comparison.verdict not in _SAID:
        return ""
    found = rows[0].comparison
    witness = f": {'; '.join(' '.join(each.split()) for each in details(rows[0])[:3])}"
    return _SAID[found.verdict] + (witness if found.verdict == "differs" else "")


def _history(root: Path, location: Location, form: str) -> History | None:
    if not Path(location.file).is_relative_to(root):
        return None
    records, file = registry().api("records"), Path(location.file).relative_to(root).as_posix()
    listed = records.git(root, "log", f"-{MAX_COMMITS}", "--format=%H", "--", file).decode().split()
    for commit in ("HEAD", *listed):
        source = records.git(root, "show", f"{commit}:./{file}", may_fail=True)
        for each in records.definitions_in(source):
            if (each.qualname, each.form.digest) == (location.qualname, form):
                return History(root, commit)
    return None
