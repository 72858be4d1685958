"""Installed libraries as they are on disk: which code each is, and which others it needs."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.machinery import PathFinder
from pathlib import Path

from .recorder import is_installed

_UNUSED_FOLDERS = ("__pycache__", "tests", "include")
_COMPILED = re.compile(r"\.(so|pyd|dll|dylib)\b")
_IMPORT = re.compile(
    rb"(?:^|[:;])[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.M
)


def is_library_name(name: str) -> bool:
    """Whether a top-level name is neither Python's nor mathema's."""
    is_ours = name.partition("_")[0] == "mathema"
    return name.isidentifier() and not (is_ours or name in sys.stdlib_module_names)


def places(name: str) -> list[str]:
    """The folders or the file of a library, found without importing it. None if it is absent."""
    spec = PathFinder.find_spec(name) if is_library_name(name) else None
    found = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return [each for each in found if is_installed(each)]


def _files(place: str) -> Iterator[str]:
    if not os.path.isdir(place):
        yield place
    for folder, folders, names in os.walk(place):
        folders[:] = sorted(each for each in folders if each not in _UNUSED_FOLDERS)
        yield from (f"{folder}{os.sep}{each}" for each in sorted(names))


def footprint(name: str) -> str:
    """Changes when any file of a library does. It is quick, and means nothing on another disk."""
    marks = []
    for file in (file for place in places(name) for file in _files(place)):
        with suppress(OSError):
            status = os.stat(file)
            marks.append((file, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return sha256(ascii(marks).encode()).hexdigest()[:16]


def _content(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError:  # most files of a distribution's metadata are optional
        return b""


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


@cache
def _distributions(folder: str) -> dict[str, Path]:
    found = sorted(Path(folder).glob("*.dist-info"))
    return {_normal(each.name.partition("-")[0]): each for each in found}


@cache
def _listed(distribution: Path) -> list[str]:
    """The rows of its RECORD."""
    return _content(distribution / "RECORD").decode(errors="replace").splitlines()


@cache
def _top_names(distribution: Path) -> set[str]:
    rows = (row for row in _listed(distribution) if re.search(r"\.(py|so|pyd),", row))
    return {re.split(r"[/.]", row, maxsplit=1)[0] for row in rows}


@cache
def _owners(name: str) -> list[Path]:
    """The distributions that hold a library. Most have its name."""
    owners = []
    for place in places(name):
        known = _distributions(os.path.dirname(place))
        if _normal(name) in known:
            owners.append(known[_normal(name)])
        else:
            owners += [each for each in known.values() if name in _top_names(each)]
    return owners


@cache
def is_released(name: str) -> bool:
    """Whether an installer took it from an index, and so its metadata can speak for its files."""
    owners = _owners(name)
    return bool(owners) and all(
        any(",sha256=" in row for row in _listed(each)) and not (each / "direct_url.json").exists()
        for each in owners
    )


@cache
def build(name: str) -> str:
    """Which code a library is, in words that are the same wherever that code is installed."""
    versions = [each.stem.partition("-")[2] for each in _owners(name)]
    hashed = sha256()
    if is_released(name):
        rows = [row for each in _owners(name) for row in _listed(each)]
        if any(_COMPILED.search(row) for row in rows):  # each platform has its own wheel
            return " ".join(versions)
        own = (r for r in rows if r.startswith((f"{name}/", f"{name}.")) and ".pyc," not in r)
        hashed.update(ascii(sorted(own)).encode())
    else:
        for place in places(name):
            for file in _files(place):
                inside = Path(os.path.relpath(file, place)).as_posix()
                hashed.update(ascii(inside).encode() + _content(file).replace(b"\r\n", b"\n"))
    return " ".join([*versions, hashed.hexdigest()[:12]])


@cache
def _needs(name: str) -> set[str]:
    """What a release requires; for any other library, what its source imports."""
    names: set[str] = set()
    if is_released(name):
        for owner in _owners(name):
            text = _content(owner / "METADATA").decode(errors="replace")
            required = re.findall(r"^Requires-Dist: *([\w.-]+)(?!.*\bextra *==)", text, re.M)
            for folder in filter(is_installed, sys.path):
                found = (_distributions(folder).get(_normal(each)) for each in required)
                names.update(top for each in found if each for top in _top_names(each))
        return names
    sources = (file for place in places(name) for file in _files(place) if file.endswith(".py"))
    for package, listed in (found for file in sources for found in _IMPORT.findall(_content(file))):
        names.update(re.findall(r"(?:^|,)\s*(\w+)", (package or listed).decode()))
    return names


def builds(names: Iterable[str]) -> dict[str, str]:
    """The build of each of these libraries and of all that they need, whatever is loaded."""
    found: dict[str, str] = {}
    pending = list(names)
    while pending:
        name = pending.pop()
        if name not in found and places(name):
            found[name] = build(name)
            pending += _needs(name)
    return dict(sorted(found.items()))


def library_of(file: str) -> str:
    """The top-level name of the installed library that holds a file; empty if none does."""
    inside = re.search(r".*(?:site|dist)-packages[/\\](\w+)", file)
    return inside[1] if inside else ""


def forget() -> None:
    """Look at the disk again, since a process may outlive an installation."""
    for each in (_distributions, _listed, _top_names, _owners, is_released, build, _needs):
        each.cache_clear()
