"""Where a project starts, and where its source and claims files are."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from ..registry import registry

_SUFFIXES = (".claims.yaml", ".claims.yml")
_NEVER_SOURCE = frozenset([".git", ".mathema", "node_modules", "__pycache__", "site-packages"])
_ROOT_MARKS = ("pyproject.toml", ".mathema", ".git", "setup.py")
_MAY_HOLD_CLAIMS = re.compile(r".*(\.ya?ml|\.pyi|\.claims|\.claims\b.*\.(json|toml|txt))", re.I)
_DATA_FOLDER = 1000  # with more files than this, only those whose path says `claim` are opened


@lru_cache(maxsize=50_000)
def _listing(folder: str, stamp: object) -> tuple[list[str], list[str], list[str]]:
    _, folders, files = next(os.walk(folder), (folder, [], []))
    files = sorted(name for name in files if not name.startswith((".#", "._")))
    links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
    return sorted({*folders} - {*links} - _NEVER_SOURCE), sorted({*links} - _NEVER_SOURCE), files


def walk(top: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder of a project once, with its files. One that has not changed is not read again."""
    pending, seen = [(str(top), False)], set[object]()
    while pending:
        folder, is_link = pending.pop()
        try:
            status = os.stat(folder)
        except OSError:
            continue
        is_settled = time.time() - status.st_ctime > 2  # file systems keep coarse times
        stamp = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns) if is_settled else object()
        folders, links, files = _listing(folder, stamp)
        identity = (status.st_dev, status.st_ino or folder)
        if identity in seen or (seen and not _is_source(folder, is_link, [*folders, *files])):
            continue
        seen.add(identity)
        yield Path(folder), files
        pending += [(os.path.join(folder, name), False) for name in reversed(folders)]
        pending[:0] = [(os.path.join(folder, name), True) for name in links]  # real paths first


def _is_source(folder: str, is_link: bool, names: list[str]) -> bool:
    """A hidden, built or linked folder counts only if it shows itself to be part of the code."""
    parent, name = os.path.split(folder)
    is_copy = os.path.basename(parent) == "build" and re.match(r"(lib|bdist)\b", name)
    if "pyvenv.cfg" in names or "conda-meta" in names or (is_copy and "__init__.py" not in names):
        return False
    if name[0] != "." and name not in ("build", "dist") and not is_link:
        return True
    signs = ("__init__.py" if name[0] == "." else ".py", *_SUFFIXES)
    in_package = name[0] != "." and os.path.exists(os.path.join(parent, "__init__.py"))
    return in_package or name == "claims" or any(each.lower().endswith(signs) for each in names)


def source_files(folder: Path) -> Iterator[Path]:
    """The Python files below a folder, but not in built copies or virtual environments."""
    for parent, files in walk(folder):
        yield from filter(Path.is_file, (parent / n for n in files if n.endswith((".py", ".pyw"))))


def claims_files(folder: Path, deep: bool = True) -> list[Path]:
    """The files other than modules that hold claims; unless `deep`, only here and in `claims/`."""
    folders = walk(folder) if deep else [next(walk(folder), (folder, []))]
    found = set()
    for parent, files in [*folders, *walk(folder / "claims")]:
        is_home = parent.is_relative_to(folder / "claims")
        for name in filter(_MAY_HOLD_CLAIMS.fullmatch, files):
            is_data = len(files) > _DATA_FOLDER and "claim" not in f"{parent.name}{name}".lower()
            is_named = is_home and name.lower().endswith(_SUFFIXES)
            if is_named or (not is_data and _holds_claims(parent / name)):
                found.add(parent / name)
    return sorted(found)


def _holds_claims(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return path.name.lower().endswith(_SUFFIXES)  # reading it will say what is wrong
    with path.open("rb") as file:
        text = file.read(200_000).replace(b"\0", b"").decode(errors="replace")  # UTF-16 too
    if "claim" not in f"{path.parent.name} {path.name} {text}".lower():
        return False
    return path.suffix == ".pyi" or registry().service("declarations").holds_claims(path, text)


def is_project(folder: Path) -> bool:
    """Whether a folder has the marks of a project's top."""
    return any((folder / mark).exists() for mark in _ROOT_MARKS)


def project_root(start: Path) -> Path:
    """The nearest folder at or above `start` that looks like a project, or else `start`."""
    start = start.resolve()
    for folder in (start, *start.parents):
        names = (name for _, files in walk(folder / "claims") for name in files)
        if is_project(folder) or any(name.lower().endswith(_SUFFIXES) for name in names):
            return folder
    return start
