"""Where a project starts, and where its source and claims files are."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

_SUFFIXES = (".claims.yaml", ".claims.yml")
_SKIPPED_FOLDERS = frozenset(["build", "dist", "node_modules", "__pycache__", "site-packages"])
_ROOT_MARKS = ("pyproject.toml", ".mathema", ".git", "setup.py")


def source_files(folder: Path) -> Iterator[Path]:
    """The Python files below a folder, but not in hidden, build or virtual-environment ones."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if name[0] != "."
            and name not in _SKIPPED_FOLDERS
            and not any(Path(parent, name, mark).exists() for mark in ("pyvenv.cfg", "conda-meta"))
        )
        paths = (Path(parent, name) for name in sorted(files) if name.endswith(".py"))
        yield from filter(Path.is_file, paths)


def claims_files(folder: Path) -> list[Path]:
    """The claims files of a project folder."""
    found = (folder / "claims").rglob("*")
    return sorted(
        path for path in found if path.name.lower().endswith(_SUFFIXES) and path.is_file()
    )


def project_root(start: Path) -> Path:
    """The nearest folder at or above `start` that looks like a project, or else `start`."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if any((folder / mark).exists() for mark in _ROOT_MARKS) or (
            (folder / "claims").is_dir() and claims_files(folder)
        ):
            return folder
    return start
