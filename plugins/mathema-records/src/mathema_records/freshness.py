"""Whether a record still speaks of the function as it is, and of this machine."""

from __future__ import annotations

import os
import platform
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from mathema import __version__
from mathema.origins import is_project_file
from mathema.sources.claim import Claim

from .entries import identity
from .forms import digest
from .prints import Fingerprint, changes
from .store import Store, Stored

# The revision of the rules by which a verdict is given. Raise it whenever a change can turn a
# stored verdict into another, and say in docs/changelog.md what a user must then do.
RULES = 2
_RULES_ENTRY = "verdict rules"  # among a record's versions; no library can have this name

_BESIDE_CHECKING = {"reporters", "commands", "gates", "executors", "scaffolds"}
_TRANSIENT = ("timeout", "crash", "side-effect")


def declared_digest(claims: Sequence[Claim]) -> str:
    """A hash of a function's claims, whatever their order."""
    return digest(sorted({(claim.name, identity(claim)) for claim in claims}))


def installation() -> Any:
    """The interpreter and its installed distributions, by the names of their folders."""
    folders = [
        each for each in sys.path if os.path.isdir(each) and not is_project_file(each + "/x")
    ]
    installed = [n for each in folders for n in sorted(os.listdir(each)) if n != "__pycache__"]
    python = sys.executable, sys.version, sys.flags.optimize
    return __version__, RULES, python, sys.path, os.getcwd(), installed


class Environment:
    """This interpreter, with mathema and its plugins. A store spares it the search for those."""

    def __init__(self, store: Store | None = None) -> None:
        self._store = store

    @cached_property
    def _scanned(self) -> dict[str, Any]:
        stamp = digest(installation())
        known: dict[str, Any] = (self._store and self._store.recall("plugins")) or {}
        if known.get("stamp") != stamp:
            from mathema.registry import registry

            found = registry().plugins.values()
            checking = {p.name: p.version for p in found if p.provides.keys() - _BESIDE_CHECKING}
            gates = [each.triggers for each in registry().providers("gates")]
            known = {"stamp": stamp, "checking": checking, "gates": gates}
            if self._store and self._store.folder.exists() and not any(p.problems for p in found):
                self._store.remember("plugins", known)
        return known

    def has_gate(self, present: Collection[str]) -> bool:
        """Whether one of these names triggers a plugin's gate."""
        return any(not each or not {*each}.isdisjoint(present) for each in self._scanned["gates"])

    @cached_property
    def platform(self) -> str:
        """Such as `cpython 3.12.1 linux x86_64`. musl is named, since its `math` rounds apart."""
        python = f"{sys.implementation.name} {platform.python_version()}"
        python += " -O" * bool(sys.flags.optimize)  # which leaves out every `assert`
        is_musl = "musl" in getattr(sys.implementation, "_multiarch", "")
        return f"{python} {sys.platform}{'-musl' if is_musl else ''} {platform.machine()}"

    @cached_property
    def plugins(self) -> dict[str, str]:
        """The version of each plugin that takes part in checking."""
        return dict(self._scanned["checking"])

    @cached_property
    def installed(self) -> str:
        """A hash of those, for a claim that another plugin might settle."""
        return digest(sorted(self.plugins))

    def versions(self, now: Fingerprint, used: Iterable[str]) -> dict[str, str]:
        """Of mathema and its rules, of these plugins and of the libraries reached."""
        plugins = {f"mathema-{name}": self.plugins.get(name, "none") for name in sorted(used)}
        return {"mathema": __version__, _RULES_ENTRY: str(RULES), **plugins, **now.libraries}

    def changed_versions(self, record: Stored, now: Fingerprint) -> str:
        """Which versions differ from the record's."""
        used = [name[len("mathema-") :] for name in record.versions if name.startswith("mathema-")]
        then, current = record.versions, self.versions(now, used)
        moved = ", ".join(
            f"{name} went from {then.get(name, 'none')} to {current.get(name, 'none')}"
            for name in sorted({*then, *current})
            if then.get(name) != current.get(name)
        )
        rebuilt = _differing(record.builds, now.builds)
        return moved or ", ".join(f"the library {name} changed" for name in rebuilt)

    def lacking(self, record: Stored) -> list[str]:
        """The plugins that took part in a record, and are not installed here."""
        used = (name for name, version in record.versions.items() if version != "none")
        names = (name.removeprefix("mathema-") for name in used if name.startswith("mathema-"))
        return [name for name in names if name not in self.plugins]

    def doubt(self, record: Stored, now: Fingerprint) -> str:
        """Why a record of the same code should be confirmed here."""
        if record.platform != self.platform:
            return f"recorded on {record.platform}"
        if record.installed not in ("", self.installed):
            return "the installed plugins changed"
        return self.changed_versions(record, now)


def _differing(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [name for name in sorted({*then, *now}) if then.get(name) != now.get(name)]


def rules_change(record: Stored) -> str:
    """Why a record's verdicts cannot be taken as they are, on any machine and for any code."""
    then = record.versions.get(_RULES_ENTRY, "1")
    if then == str(RULES):
        return ""
    return f"the rules of verdicts changed from revision {then} to {RULES}"


def code_change(record: Stored | None, now: Fingerprint, claims: Sequence[Claim]) -> str:
    """What changed in the code, the claims or the rules since the record was made."""
    if record is None or not record.platform:
        return "no record yet"
    if record.form != now.form:
        return "its code changed"
    if not record.declared:
        return f"renamed from {record.renamed_from}" if record.renamed_from else "to be confirmed"
    if change := rules_change(record):  # first, since other rules may take other fingerprints
        return change
    if record.depends != now.depends:
        return _upgrades(record, now) or changes(record.depends, now.depends)
    if set_up := _differing(record.setups, now.setups):
        return f"a change in {set_up[0]}"
    return "claims changed" if record.declared != declared_digest(claims) else ""


def _upgrades(record: Stored, now: Fingerprint) -> str:
    """A library's new version may move its classes, which the user's own code then seems to do."""
    return ", ".join(
        f"{name} went from {record.versions[name]} to {version}"
        for name, version in now.libraries.items()
        if record.versions.get(name, version) != version
    )


def unsettled(record: Stored, now: Fingerprint, owned: Collection[str]) -> str:
    """Why a record is never fresh. `owned` are the claims that a person accepted."""
    if now.unpinned or record.unpinned:
        return f"it depends on {now.unpinned or record.unpinned}, which cannot be pinned down"
    retired = {each.get("claim") for each in record.acceptances if each["as"] == "historical"}
    for name, entry in record.claims.items():
        # A faster machine may finish what the clock cut short, and find the claim false.
        doubts = ("timeout",) if name in owned or entry.get("builtin") else _TRANSIENT
        for line in () if name in retired and name in owned else entry["lines"].values():
            if line.get("reason") in doubts:
                return f"the last check ended in a {line['reason']}"
    return ""
