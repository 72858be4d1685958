"""Read the YAML packs. Each is an attribute of this module: `reader.math()` gives its rows."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from functools import partial
from importlib.resources import files
from typing import Any

import yaml
from mathema.plugin import Axiom

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_FOLDER = files(__package__) / "packs"
# The class of each field that a row may have, by what the installed core knows.
_FIELDS = {
    field.name: str if field.default is dataclasses.MISSING else type(field.default)
    for field in dataclasses.fields(Axiom)
    if field.name not in ("callable", "pack")
}


def rows(pack: str) -> list[Axiom]:
    """A pack's rows, in the order in which they are tried."""
    return [row for row in read(pack, (_FOLDER / f"{pack}.yaml").read_bytes()) if row]


def read(pack: str, text: bytes) -> Iterator[Axiom | None]:
    """Each row of a pack's text, or None for one that the installed core cannot hold.

    A field that the core does not know may limit where the row is true, so the row is lost.
    """
    entries = yaml.load(text, _LOADER)
    defaults = {"signature": "x, /", **entries.get(".all", {})}
    for name, entry in entries.items():
        if str(name).startswith("."):
            continue
        for row in entry if isinstance(entry, list) else [entry]:
            yield _axiom(pack, name, defaults | row) if isinstance(row, dict) else None


def _axiom(pack: str, name: str, row: dict[str, Any]) -> Axiom | None:
    fields: dict[str, Any] = {key: tuple(x) if type(x) is list else x for key, x in row.items()}
    if any(type(value) is not _FIELDS.get(key) for key, value in fields.items()):
        return None
    listed = [each for value in fields.values() if type(value) is tuple for each in value]
    if any(type(each) not in (str, int) for each in listed):
        return None
    return Axiom(f"{pack}.{name}", pack=pack, **fields)


def __getattr__(name: str) -> Callable[[], list[Axiom]]:
    if not (_FOLDER / f"{name}.yaml").is_file():
        raise AttributeError(name)
    return partial(rows, name)
