"""Hold the claims in the source against those that imported functions carry."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from mathema.origins import is_project_file
from mathema.sources.claim import Claim
from mathema.sources.targets import Found, Location

from .blocks import Block, Kind, blocks_of
from .triage import CHECKED

_MOVE = "move them to the docstring of the function that they are about"
_CAUSES: dict[Kind, str] = {
    "function": "importing its module gives no function with that docstring. Is it nested, "
    "redefined, in a branch not taken, a property's setter, or wrapped without `functools.wraps`?",
    "assigned": "importing its module gives no function with that docstring",
    "class": "importing its module gives no class with that docstring. Is it inside a function?",
    "module": f"they are in the module's docstring; {_MOVE}",
    "string": "they are in a string that is no docstring, which is one plain literal that comes "
    "first in a function",
    "comment": f"they are in a comment; {_MOVE}",
}
_IN_A_STUB = "they are in a stub; move them to the module or to a claims file"


def unchecked(locations: Sequence[Location], found: Sequence[Found]) -> list[str]:
    """An error for each claim that is written at these locations, and that no function carries."""
    carried = _Carried(found)
    errors: list[str] = []
    for location in locations:
        for path, module, within in _sources(location):
            for block in blocks_of(path) or ():
                if _is_within(block, within) and not _is_left_to_a_test(block, path):
                    errors += _faults(block, path, module, carried)
    return list(dict.fromkeys(errors))


class _Carried:
    """The claims that were found, by their function's name and by the file they were read from."""

    def __init__(self, found: Sequence[Found]) -> None:
        self._real = cache(os.path.realpath)
        self._by_key: dict[str, set[tuple[str, str]]] = {}
        self._lines: dict[tuple[str, tuple[str, str]], set[int]] = {}
        for function in found:
            for claim in function.claims:
                self._by_key.setdefault(function.location.key, set()).add(_said(claim))
                place = (self._real(claim.file), _said(claim))
                self._lines.setdefault(place, set()).update((claim.line, function.line))

    def has(self, claim: Claim, block: Block, path: Path, module: str) -> bool:
        """An overload or another branch may repeat the claims of the function of its name."""
        if _said(claim) in self._by_key.get(f"{module}.{block.owner}", ()):
            return True
        lines = self._lines.get((self._real(path), _said(claim)), ())
        return any(line in block.lines for line in lines)


def _said(claim: Claim) -> tuple[str, str]:
    return claim.name, " ".join(claim.text.split())


def _faults(block: Block, path: Path, module: str, carried: _Carried) -> Iterator[str]:
    lost = [
        claim
        for claim in block.claims
        if block.kind not in CHECKED or not carried.has(claim, block, path, module)
    ]
    if lost:
        whose = f"the claims of `{block.owner}`" if block.owner else "these claims"
        cause = _IN_A_STUB if path.suffix == ".pyi" else _CAUSES[block.kind]
        yield f"{path}:{lost[0].line}: {whose} cannot be checked, as {cause}"
    for line in block.strays:
        yield (
            f"{path}:{line}: this reads as a claim, but is in no `Claims:` section, so it is not "
            "checked; indent it under that heading in a function's docstring, or reword it"
        )


def _sources(location: Location) -> Iterator[tuple[Path, str, str]]:
    """The project's file and stub for a location, with their module and the name asked for."""
    parts = location.key.split(".")
    candidates = (
        [(Path(location.file), location.module, location.qualname)]
        if location.file
        else [
            (Path(folder, *parts[: size - 1], name), ".".join(parts[:size]), ".".join(parts[size:]))
            for size in range(len(parts), 0, -1)
            for folder in location.paths
            for name in (f"{parts[size - 1]}/__init__.py", f"{parts[size - 1]}.py")
        ]
    )
    for path, module, within in candidates:
        if path.is_file() and is_project_file(str(path)):
            files = filter(Path.is_file, dict.fromkeys([path, path.with_suffix(".pyi")]))
            yield from ((each, module, within) for each in files)
            return


def _is_within(block: Block, name: str) -> bool:
    """What is nested in a function is no part of it, when that one function is asked for."""
    inside = f"{block.owner}.".removeprefix(f"{name}.")
    return not name or (inside != f"{block.owner}." and not inside.startswith("<locals>"))


def _is_left_to_a_test(block: Block, path: Path) -> bool:
    """A test may define a function with claims, and check it itself."""
    is_test = re.fullmatch(r"test_.*|.*_test|conftest", path.stem)
    return bool(is_test) and ("<locals>" in block.owner or not block.claims)
