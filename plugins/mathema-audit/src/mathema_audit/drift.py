"""Where docstrings and claims files disagree, and copying claims from one to the other."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from mathema.errors import ClaimError, MathemaError
from mathema.origins import is_project_file
from mathema.run.session import Session, parsed
from mathema.sources.claim import Claim
from mathema.sources.files import is_about, read_file
from mathema.sources.places import claims_files
from mathema.sources.targets import Found

from .docstring_writing import put_in_docstrings
from .stored import add_claim, restate_claim


@dataclass
class Drift:
    """One claim of a function. A side is None if the claim is not there."""

    found: Found
    in_docstring: Claim | None
    in_file: Claim | None
    written: str = ""  # the file that was changed to mend it

    @property
    def kind(self) -> Literal["differs", "docstring-only", "file-only"]:
        """Which sides have the claim."""
        if self.in_docstring and self.in_file:
            return "differs"
        return "docstring-only" if self.in_docstring else "file-only"


def drifts(run: Session, functions: Sequence[Found]) -> list[Drift]:
    """Each claim of the project's own functions that the two places do not state alike."""
    found: list[Drift] = []
    for function in functions:
        try:
            parsed(function.claims)
        except ClaimError as error:
            run.errors.append(str(error))
        else:
            found += _compare(function) if is_project_file(function.file) else ()
    return found


def _compare(found: Found) -> Iterator[Drift]:
    filed = [each for each in found.claims if each.file.lower().endswith((".yaml", ".yml"))]
    stated = [each for each in found.claims if not any(each is other for other in filed)]
    for ours in stated:
        namesake = next((each for each in filed if each.name and each.name == ours.name), None)
        if namesake and not (_says_same(ours, namesake) and _fits_docstring(namesake)):
            yield Drift(found, ours, namesake)
        elif not any(_says_same(ours, each) for each in filed):
            yield Drift(found, ours, None)
    for theirs in filter(_fits_docstring, filed):
        if not any(_says_same(theirs, c) or (c.name and c.name == theirs.name) for c in stated):
            yield Drift(found, None, theirs)


def _says_same(first: Claim, second: Claim) -> bool:
    return first.statement == second.statement


def _fits_docstring(claim: Claim) -> bool:
    """A docstring has no way to give a route or a tolerance."""
    return claim.route == "both" and claim.tolerance is None


def mend(run: Session, found: Sequence[Drift], files: bool, docstrings: bool) -> None:
    """Write to the sides that are allowed. With both, nothing says which of two texts is right."""
    settled = [
        each
        for each in found
        if each.kind != "differs"
        or (files != docstrings and each.in_file and _fits_docstring(each.in_file))
    ]
    by_source: dict[str, list[Drift]] = {}
    for each in settled:
        if docstrings and each.in_file:
            by_source.setdefault(each.found.file, []).append(each)
    for source, group in by_source.items():
        wanted = [(each.found.line, each.in_file) for each in group if each.in_file]
        for each, refusal in zip(group, put_in_docstrings(Path(source), wanted), strict=True):
            each.written = "" if refusal else source
            run.errors += [f"{source}:{each.found.line}: {refusal}"] * bool(refusal)
    homes = _Homes(run.root)
    for each in settled if files else ():
        try:
            _write_to_file(each, homes)
        except MathemaError as error:
            run.errors.append(str(error))


def _write_to_file(drift: Drift, homes: _Homes) -> None:
    claim = drift.in_docstring
    if claim and drift.in_file:
        restate_claim(Path(drift.in_file.file), drift.in_file, claim.text)
        drift.written = drift.in_file.file
    elif claim:
        path, key = homes.of(drift.found)
        add_claim(path, key, replace(claim, file="", line=0))
        drift.written = str(path)


class _Homes:
    """The claims file, and the key in it, under which a function's claims belong."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._entries = [(path, e) for path in claims_files(root) for e in read_file(path)]

    def of(self, found: Found) -> tuple[Path, str]:
        key, module = found.location.key, found.location.module
        for path, entry in self._entries:
            if entry.key.endswith(key.rpartition(".")[2]) and is_about(entry, key, found.file):
                return path, entry.key
        beside = (path for path, entry in self._entries if entry.key.startswith(f"{module}."))
        return next(beside, self._root / "claims" / f"{module}.claims.yaml"), key
