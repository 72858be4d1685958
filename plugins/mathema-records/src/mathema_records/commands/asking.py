"""Ask a person, and not a program."""

from __future__ import annotations

import sys
from functools import partial

import click
from mathema.errors import MathemaError
from mathema.output.text import printable

from .. import people
from ..deciding import Attest


def need_terminal(what: str) -> None:
    """Refuse piped input."""
    if not (sys.stdin and sys.stdin.isatty()):
        raise MathemaError(f"{what} needs a person at a terminal; nothing was changed")


def confirm(question: str) -> None:
    """Go on only if the answer is yes."""
    click.confirm(printable(question), default=False, abort=True, err=True)


def ask_pin(prompt: str = "PIN", twice: bool = False) -> str:
    """A PIN, typed unseen."""
    need_terminal("entering a PIN")
    return str(click.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))


def attester(otherwise: str) -> Attest:
    """Signs events with this person's key, asking for the PIN now if one is set."""
    key = people.open_key(ask_pin()) if people.own_public_key() else None
    return partial(people.attest, key=key, otherwise=otherwise)
