"""List the functions of some modules of one tree, with their fingerprints."""

from __future__ import annotations

import ast
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mathema.errors import MathemaError
from mathema.registry import registry
from mathema.sources.targets import Found, Location, discover, imported


@dataclass(frozen=True)
class InFolder:
    """A function that is loaded and called with a tree's folder as the current one."""

    location: Location
    folder: str

    def load(self) -> tuple[Any, Mapping[str, Mapping[str, Any]]]:
        """As the location does."""
        os.chdir(self.folder)
        return self.location.load()


@dataclass(frozen=True)
class Function:
    """One function of one tree."""

    found: Found
    source: InFolder
    form: str
    depends: Mapping[str, str]
    text: str  # its syntax, without comments, layout, docstring or its own name

    @property
    def settings(self) -> dict[str, str]:
        """Its dependencies that are statements, such as one that sets the precision of decimals."""
        return {name: hashed for name, hashed in self.depends.items() if " " in name}

    @property
    def key(self) -> str:
        """Its dotted name."""
        return self.found.location.key


def survey(
    locations: Sequence[Location], folder: str, progress: Any = None
) -> list[list[Function] | MathemaError]:
    """For each module, its functions or what went wrong. This runs in a worker."""
    os.chdir(folder)
    found: list[list[Function] | MathemaError] = []
    for location in locations:
        try:
            functions = (_function(each, folder) for each in discover(location))
            found.append([each for each in functions if each.text])  # not a generated method
        except MathemaError as error:
            found.append(error)
    return found


def _function(found: Found, folder: str) -> Function:
    records, location = registry().api("records"), found.location
    function = location.load()[0]
    taken = records.fingerprint(function, imported(location), location.qualname, ())
    written = records.source_of(records.innermost(function))
    text = _spelt(written[0].node) if written else ""
    return Function(found, InFolder(location, folder), taken.form, taken.depends, text)


def _spelt(node: Any) -> str:
    if isinstance(node, ast.Lambda):
        return ast.unparse(node)
    body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    return "\n".join(map(ast.unparse, [*node.decorator_list, node.args, *body]))
