"""List the functions of some modules of one tree, with their fingerprints."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from mathema.errors import MathemaError
from mathema.registry import registry
from mathema.sources.targets import Found, Location, discover, imported, source_place

from .members import Member, access, other_members, stored
from .unhashed import written_sources


@dataclass(frozen=True)
class InFolder:
    """A function that is loaded and called with a tree's folder as the current one."""

    location: Location
    folder: str
    part: str = ""  # the attribute of a descriptor that holds it, as `fset` does a setter

    def load(self) -> tuple[Any, Mapping[str, Mapping[str, Any]]]:
        """As the location does."""
        os.chdir(self.folder)
        if self.part:
            return getattr(stored(imported(self.location), self.location.qualname), self.part), {}
        return self.location.load()


@dataclass(frozen=True)
class Function:
    """One function of one tree."""

    found: Found
    source: InFolder
    form: str
    depends: Mapping[str, str]
    text: str  # its syntax, without comments, layout, docstring or its own name
    member: Member
    access: str  # whether it is a method or a property, and so on

    @property
    def settings(self) -> dict[str, str]:
        """Its dependencies that are statements, such as one that sets the precision of decimals."""
        return {name: hashed for name, hashed in self.depends.items() if " " in name}

    @property
    def key(self) -> str:
        """Its dotted name."""
        return f"{self.found.location.key}.{self.member.suffix}".rstrip(".")

    @property
    def is_public(self) -> bool:
        """A special method is, since an operator calls it."""
        parts = self.found.location.qualname.split(".")
        is_special = len(parts) > 1 and parts[-1].startswith("__") and parts[-1].endswith("__")
        return not any(each.startswith("_") for each in (parts[:-1] if is_special else parts))


def survey(
    locations: Sequence[Location], folder: str, data: Sequence[Path], progress: Any = None
) -> list[list[Function] | MathemaError]:
    """For each module, its functions or what went wrong. This runs in a worker.

    `data` are this tree's copies of the files that changed and are not Python.
    """
    os.chdir(folder)
    found: list[list[Function] | MathemaError] = []
    for location in locations:
        try:
            found.append(list(_functions(location, folder, data)))
        except MathemaError as error:
            found.append(error)
    return found


def _functions(location: Location, folder: str, data: Sequence[Path]) -> Iterator[Function]:
    listed = {each.location.qualname: each for each in discover(location)}
    for qualname, found in listed.items():
        function = _function(found, Member(qualname), folder, data)
        if function.text:  # not a class, or a method that a decorator wrote
            yield function
    for member in list(other_members(imported(location), listed)):
        place = replace(location, qualname=member.qualname)
        file, line = source_place(InFolder(place, folder, member.part).load()[0])
        is_here = file == location.file
        found = Found(place, location.file, line if is_here else 1, named=False)
        yield _function(found, member, folder, data)


def _function(found: Found, member: Member, folder: str, data: Sequence[Path]) -> Function:
    records, source = registry().api("records"), InFolder(found.location, folder, member.part)
    function, module = source.load()[0], imported(found.location)
    written = records.source_of(records.innermost(function))
    text = _spelt(written[0].node) if written else ""
    # A property's getter and setter share a name, by which a form would be looked up.
    qualname = "" if member.suffix else member.qualname
    if member.origin:  # it is fingerprinted where it is written, and nothing is known of it here
        form, depends = member.origin, {"what it stands for": member.origin}
    else:
        form, depends = _fingerprint(function, module, qualname, data)
    return Function(found, source, form, depends, text, member, access(module, member.qualname))


def _fingerprint(
    function: Any, module: ModuleType, qualname: str, data: Sequence[Path]
) -> tuple[str, dict[str, str]]:
    records = registry().api("records")
    reach = records.reach_of(function, module, ())
    taken = records.summary(reach, module, qualname)
    depends = {**taken.depends, **records.setups(module, reach), **records.details_reached(reach)}
    for name, hashed in (written_sources(reach, module, data) if reach.unpinned else {}).items():
        depends[name] = depends.get(name, "") + hashed
    return taken.form, depends


def _spelt(node: Any) -> str:
    if isinstance(node, ast.Lambda):
        return ast.unparse(node)
    body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    return "\n".join(map(ast.unparse, [*node.decorator_list, node.args, *body]))
