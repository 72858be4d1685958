"""Where a project starts, and where its claims files are."""

from __future__ import annotations

from pathlib import Path

_SUFFIXES = (".claims.yaml", ".claims.yml")
_ROOT_MARKS = ("pyproject.toml", ".mathema", ".git", "setup.py")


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
