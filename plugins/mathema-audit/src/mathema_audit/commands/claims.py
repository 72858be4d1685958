"""`mathema claims`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import click
from mathema.cli.options import running_options, session
from mathema.errors import ClaimError, MathemaError, TargetError, did_you_mean
from mathema.output.text import printable
from mathema.run.session import Session, parsed
from mathema.sources.claim import named
from mathema.sources.targets import Found

from ..stored import add_claim, home_of
from ..suggesting import candidates_for, confirmed, plain_name


@click.command("claims")
@click.argument("key")
@click.option("--suggest", is_flag=True, help="Offer the built-in claims that are true of it.")
@click.option(
    "--adopt",
    multiple=True,
    metavar="NAME",
    help="Write this suggestion to a claims file. Repeatable.",
)
@running_options
def command(key: str, suggest: bool, adopt: tuple[str, ...], **running: Any) -> None:
    """List a function's claims, suggest more, or adopt a suggestion.

    KEY is a dotted name, a bare name that is unique, or FILE.py:FUNCTION.
    """
    with session(**running) as run:
        found = _one_function(run, key)
        if adopt:
            _adopt(run, found, adopt)
        elif suggest:
            _suggest(run, found)
        else:
            _list(found)


def _one_function(run: Session, key: str) -> Found:
    found = [each for each in run.find([key]) if not each.is_class]
    if run.errors:
        raise MathemaError("\n".join(run.errors))
    if len(found) != 1:
        some = f", such as `{found[0].location.key}`" if found else ""
        raise TargetError(f"`{key}` names {len(found)} functions; give one{some}")
    return found[0]


def _show(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo(printable("  " + "  ".join(map(str.ljust, row, widths)).rstrip()))


def _list(found: Found) -> None:
    claims = named(parsed(found.claims))
    click.echo(printable(found.location.key))
    _show([(each.name, each.statement.text) for each in claims])
    if not claims:
        click.echo("  no claim is declared; --suggest offers some")


def _suggest(run: Session, found: Found) -> None:
    offers = confirmed(run, found, candidates_for(run, found))
    key = printable(found.location.key)
    click.echo(key)
    _show(
        [
            (result.verdict, c.name, c.text + "  (route: derive)" * (c.route == "derive"))
            for c, result in offers
        ]
    )
    click.echo(
        f"to keep one: mathema claims {key} --adopt NAME" if offers else "  nothing to suggest"
    )


def _adopt(run: Session, found: Found, names: tuple[str, ...]) -> None:
    key, wanted = found.location.key, list(dict.fromkeys(map(plain_name, names)))
    for claim in found.claims:
        if claim.name in wanted:
            raise ClaimError(f"`{key}` already has a claim named `{claim.name}`")
    candidates = {each.name: each for each in candidates_for(run, found)}
    offers = confirmed(run, found, [candidates[name] for name in wanted if name in candidates])
    for name in wanted:
        if all(claim.name != name for claim, _ in offers):
            hint = "" if name in candidates else did_you_mean(name, candidates)
            raise ClaimError(f"`{name}` is not among the claims that --suggest offers{hint}")
    path, written_key = home_of(run.root, found)
    for claim, _ in offers:
        add_claim(path, written_key, claim)
        place = Path(os.path.relpath(path)).as_posix()
        click.echo(printable(f"added `{claim.name}` to {place}: {claim.text}"))
