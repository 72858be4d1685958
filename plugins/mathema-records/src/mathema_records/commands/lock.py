"""`mathema lock`."""

from __future__ import annotations

from pathlib import Path

import click
from mathema.cli.options import root_option, session
from mathema.output.text import printable

from ..deciding import lock
from ..verifying import Verification


@click.command("lock")
@click.argument("target", metavar="KEY")
@click.option("--note", default="", help="Why.")
@click.option("--deep", is_flag=True, help="Also pin all that the function reaches.")
@root_option
def command(target: str, note: str, deep: bool, root: Path | None) -> None:
    """Pin a function's body and the constants in it, so that `verify` fails if they change."""
    with session(root) as run:
        key, entry = lock(Verification(run), target, note, deep)
    reach = ", with all that it reaches" if entry["deep"] else ""
    click.echo(printable(f"locked {key} at form {entry['form']}{reach}, by {entry['by']}"))
