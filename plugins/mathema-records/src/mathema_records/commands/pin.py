"""`mathema pin`."""

from __future__ import annotations

from pathlib import Path

import click
from mathema.cli.options import root_of, root_option
from mathema.errors import MathemaError

from .. import people
from ..store import Store
from .asking import ask_pin, need_terminal


@click.group("pin")
def command() -> None:
    """Keep a key, encrypted by a PIN, that signs acceptances and unlocks."""


def _need_pin() -> None:
    if not people.own_public_key():
        raise MathemaError("no PIN is set; `mathema pin set` sets one")


@command.command("set")
@root_option
def set_(root: Path | None) -> None:
    """Make a key if you have none, and offer to register it in this project."""
    need_terminal("setting a PIN")
    if people.own_public_key():
        people.open_key(ask_pin("A PIN is already set. PIN"))
    else:
        people.save_key(ask_pin("New PIN", twice=True))
        click.echo(f"the key is in {people.key_path()}")
    store, public = Store(root_of(root)), people.own_public_key() or ""
    question = f"Register it in {people.policy_path(store)}, so that `verify` demands signatures?"
    if public not in people.registered_keys(store) and click.confirm(question, err=True):
        people.register_key(store, public)


@command.command("rotate")
@root_option
def rotate(root: Path | None) -> None:
    """Change the PIN. The key stays, so what it signed stays valid."""
    _need_pin()
    key = people.open_key(ask_pin("Current PIN"))
    people.save_key(ask_pin("New PIN", twice=True), key)
    click.echo("the PIN is changed")


@command.command("remove")
@root_option
def remove(root: Path | None) -> None:
    """Delete the key. Projects that registered it still accept what it signed."""
    _need_pin()
    people.open_key(ask_pin())
    people.key_path().unlink()
    click.echo("the key is deleted")


@command.command("status")
@root_option
def status(root: Path | None) -> None:
    """Say whether a PIN is set, and whether this project registers its key."""
    public, keys = people.own_public_key(), people.registered_keys(Store(root_of(root)))
    click.echo(f"a PIN is set, for the key {public}" if public else "no PIN is set")
    own = f", and yours is {'' if public in keys else 'not '}one" if public else ""
    click.echo(f"keys registered in this project: {len(keys)}{own}")
