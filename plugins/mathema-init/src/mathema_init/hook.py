"""`mathema pre-commit`. A git hook starts at the repository's top, wherever its projects are."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click
from mathema.cli import main
from mathema.errors import MathemaError
from mathema.registry import registry
from mathema.reporting import printable
from mathema.settings import project_table
from mathema.sources.docstrings import mentions_claims
from mathema.sources.places import claims_files, is_project, source_files, walk

_INTERRUPTED = 130


@click.command("pre-commit", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[VERIFY OPTION]...")
def command(arguments: tuple[str, ...]) -> None:
    """Run `verify` in each project at or below the current folder, or in that of --root."""
    top = Path.cwd().resolve()
    is_named = any(each.partition("=")[0] == "--root" for each in arguments)
    worst = 0
    for project in [top] if is_named else projects(top):
        if project != top:
            click.echo(printable(f"in {project.relative_to(top).as_posix()}:"), err=True)
        worst = max(worst, _verify(project, arguments))
        if worst == _INTERRUPTED:
            break
    sys.exit(worst)


def projects(top: Path) -> list[Path]:
    """Each folder with a store or a gate, and the project of each claim that is in neither."""
    stored = [folder for folder, _ in walk(top) if _has_store(folder) or _has_gate(folder)]

    def is_new(path: Path) -> bool:
        return not any(map(path.is_relative_to, stored))

    sources = filter(mentions_claims, filter(is_new, source_files(top)))
    homes = {_home(path, top) for path in [*sources, *filter(is_new, claims_files(top))]}
    outermost = [each for each in homes if homes.isdisjoint(each.parents)]
    return sorted([*stored, *outermost]) or [top]


def _has_store(folder: Path) -> bool:
    return any((folder / ".mathema" / name).is_dir() for name in ("verified", "meta"))


def _has_gate(folder: Path) -> bool:
    """Whether a project sets up a plugin's part of `verify`, which needs no claim."""
    if not is_project(folder):
        return False
    try:
        settings = project_table(folder, "tool", "mathema")
    except MathemaError:
        return False  # if it has claims, `verify` says what is wrong
    tables = [name for name, value in settings.items() if type(value) is dict]
    return bool(tables or registry().providers("gates", os.listdir(folder)))


def _home(path: Path, top: Path) -> Path:
    return next(folder for folder in path.parents if folder == top or is_project(folder))


def _verify(project: Path, arguments: Sequence[str]) -> int:
    start = Path.cwd()
    os.chdir(project)
    try:
        main(["verify", *arguments], prog_name="mathema")
    except SystemExit as done:
        return int(done.code or 0)
    finally:
        os.chdir(start)
    return 0
