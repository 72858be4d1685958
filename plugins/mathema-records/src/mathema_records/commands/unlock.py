"""`mathema unlock`."""

from __future__ import annotations

from pathlib import Path

import click
from mathema.cli.options import root_option, session
from mathema.errors import TargetError
from mathema.output.text import printable

from .. import deciding
from ..verifying import Verification
from .asking import attester, confirm, need_terminal


@click.command("unlock")
@click.argument("target", metavar="KEY")
@click.option("--note", default="", help="Why.")
@root_option
def command(target: str, note: str, root: Path | None) -> None:
    """Remove a lock. It asks at a terminal, and for the PIN if one is set."""
    need_terminal("unlocking")
    with session(root) as run:
        verification = Verification(run)
        store = verification.store
        key = deciding.locked_key(store, target) or deciding.locked_key(
            store, deciding.one_function(verification, target)[0]
        )
    if key is None:
        raise TargetError(f"`{target}` is not locked")
    confirm(f"Unlock `{key}`?")
    deciding.unlock(store, key, note, attester("terminal"))
    click.echo(printable(f"unlocked {key}"))
