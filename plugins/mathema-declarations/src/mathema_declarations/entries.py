"""Tell claims files from other data, and give their entries to functions."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from mathema.errors import did_you_mean
from mathema.run.session import Session
from mathema.sources.docstrings import reads_as_claim
from mathema.sources.files import Entry, is_about
from mathema.sources.targets import Found

_CLAIMS_KEY = re.compile(r"""(^|[{,])[ \t"']*claims\W?:""", re.I | re.M)
_VALUE = re.compile(r"""(?:^[ \t]*-?|\w["']?:|[=\[])[ \t]*["']?(?=([^\r\n"]+))""", re.M)


def holds_claims(path: Path, text: str) -> bool:
    """Whether a data file is meant as a claims file, even one with a mistake in it."""
    text = "\n".join(text.lstrip("\ufeff").splitlines())
    first = re.search(r"^(?!---|[ \t]*(#|$)).", text, re.M)
    if first and first[0] in "-[" and ".claims" not in path.name.lower():
        return False  # a claims file is a mapping, and a list is some other data
    is_named = ".claims" in path.name.lower() or path.parent.name.lower() == "claims"
    is_record = re.search(r"^checksum:", text, re.M)
    if is_record or not (is_named or _CLAIMS_KEY.search(text)):
        return False
    if ".claims." in path.name.lower() and _CLAIMS_KEY.search(text) and "statement:" in text:
        return True
    values = (each.strip(" '[]") for each in _VALUE.findall(text))
    return any(reads_as_claim(each) for each in values if not each.startswith("#"))


def reexporting(entries: Sequence[Entry], found: Sequence[Found]) -> list[Entry]:
    """Those that name a function of the listed modules as a package above it would export it."""
    exported = set()
    for location in (each.location for each in found if not each.named):
        package = location.module
        while package := package.rpartition(".")[0]:
            exported.add(f"{package}.{location.qualname}")
    return [each for each in entries if each.key in exported]


def attach(
    run: Session,
    entries: Sequence[Entry],
    found: Sequence[Found],
    whole_modules: Collection[str],
    due: Collection[str],
) -> None:
    """Give each function its entries. One whose key is `due` must find a function."""
    by_name: dict[str, list[Found]] = {}
    for each in found:
        by_name.setdefault(each.location.key.rpartition(".")[2], []).append(each)
    all_loaded = not run.errors  # otherwise an entry's function may be in what failed
    for entry in entries:
        holder, _, name = entry.key.rpartition(".")
        matches = [f for f in by_name.get(name, ()) if is_about(entry, f.location.key, f.file)]
        matches = [each for each in matches if each.location.key == entry.key] or matches
        neighbours = (each for each in found if each.location.module == holder)
        if len({os.path.realpath(each.file) + str(each.line) for each in matches}) > 1:
            run.errors.append(
                f"{entry.place}: `{entry.key}` names several functions; give the dotted name"
            )
        elif matches:
            matches[0].claims += entry.claims
        elif run.missing.get(entry.key, "").startswith(entry.place):
            continue
        elif (
            entry.key in run.missing
            or (entry.key in due and entry.claims and all_loaded)
            or (holder in whole_modules and any(entry.may_mean(each.file) for each in neighbours))
        ):
            unplaced = run.missing.get(entry.key)
            cause = unplaced or f"no function `{entry.key}`{did_you_mean(name, by_name)}"
            run.missing[entry.key] = f"{entry.place}: {cause}"
            run.errors[:] = [each for each in run.errors if each != unplaced]
            run.errors.append(run.missing[entry.key])
