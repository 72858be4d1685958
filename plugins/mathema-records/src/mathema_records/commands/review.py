"""`mathema review`."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, astuple
from itertools import groupby
from pathlib import Path

import click
from mathema.cli.options import root_of, root_option
from mathema.reporting import markdown_table, printable, repository_of
from mathema.results import Change

from ..diffs import changes


@click.command("review")
@click.argument("ref", default="HEAD", metavar="[REF]")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "markdown", "json"], case_sensitive=False),
    default="text",
    show_default=True,
    help="How to print the changes.",
)
@root_option
def command(ref: str, format_: str, root: Path | None) -> None:
    """List what changed in the records since a git revision, by default HEAD.

    For a branch, that is since this one left it. REF may also be A...B or A..B. It compares what
    `verify` stored, and runs none of the project's code.
    """
    if (repository_of(root_of(root)) / ".git").exists():
        # A git hook is given these, and with them git takes any folder for the repository's top.
        for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
            os.environ.pop(name, None)
    errors: list[str] = []
    found = changes(root_of(root), ref, errors)
    if format_ == "json":
        listed = [asdict(each) for each in found]
        document = {"version": 1, "ref": ref, "changes": listed, "errors": errors}
        click.echo(json.dumps(document, indent=2))
    elif format_ == "markdown":
        click.echo(_markdown(found, errors))
    else:
        click.echo(_text(found, ref))
    for each in errors:
        click.echo(f"error: {printable(each)}", err=True)
    sys.exit(2 if errors else 0)


def _count(found: Sequence[Change]) -> str:
    return f"{len(found) or 'no'} change{'s' * (len(found) != 1)} in the records"


def _text(found: Sequence[Change], ref: str) -> str:
    lines = []
    for key, group in groupby(found, lambda each: each.key):
        lines.append(key or "the project")
        for each in group:
            moved = " -> ".join(filter(None, [each.before, each.after]))
            lines.append(
                "  ".join(["", *filter(None, [f"{each.kind:<11}", each.name, moved, each.note])])
            )
        lines.append("")
    span = f"in {ref}" if ".." in ref else f"since {ref}"
    return "\n".join(map(printable, [*lines, f"{_count(found)} {span}"]))


def _markdown(found: Sequence[Change], errors: Sequence[str]) -> str:
    body = [*(("", "", "error", "", "", each) for each in errors), *map(astuple, found)]
    table = markdown_table(["Function", "Claim", "Change", "Before", "After", "Note"], body)
    return f"### mathema: {_count(found)}" + f"\n\n{table}" * bool(body)
