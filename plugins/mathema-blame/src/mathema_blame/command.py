"""`mathema describe`."""

from __future__ import annotations

import json
import shutil
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from decimal import ROUND_CEILING, ROUND_HALF_EVEN, Context
from pathlib import Path

import click
from mathema.cli.options import root_option, session
from mathema.errors import ClaimError, MathemaError
from mathema.output.json_format import strict_json
from mathema.output.text import printable
from mathema.run.supervisor import Lost
from mathema.sources.claim import Claim
from mathema.sources.targets import Found

from .describing import Description, describe
from .measuring import Roundoff


@click.command("describe")
@click.argument("target")
@click.option(
    "--for",
    "domain",
    default="",
    metavar="DOMAIN",
    help='Where the parameters range, such as "x in [0, 1]". By default, their annotations.',
)
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "latex", "json"], case_sensitive=False),
    default="text",
    show_default=True,
)
@root_option
def command(target: str, domain: str, format_: str, root: Path | None) -> None:
    """Print the formula that a function computes, where it is defined, and its round-off."""
    with session(root) as run:

        def lift(found: Found) -> Description:
            try:
                arguments = [found.location, domain, format_ == "latex", _first_claim(found)]
                description: Description = run.pool.run(describe, arguments, run.settings)
                return description
            except Lost as lost:
                formula: Description | None = lost.progress
                if formula is None:
                    return Description(declined=f"lifting it {lost.how}")
                return replace(formula, roundoff=Roundoff(note=f"measuring it {lost.how}"))

        listed = [each for each in run.find([target]) if not each.is_class]
        described = {found.location.key: each for found, each in run.each(lift, listed)}
    if format_ == "json":
        functions = {key: asdict(each) for key, each in described.items()}
        click.echo(json.dumps({"version": 1, "functions": strict_json(functions)}, indent=2))
    else:
        for key, description in described.items():
            click.secho(printable(key), bold=True)
            for line in _lines(description):
                text = f"  {printable(line)}"
                click.echo(text if format_ == "latex" else _wrapped(text))
    if run.errors or not described:
        raise MathemaError("\n".join(run.errors) or f"no function found in {target}")


def _first_claim(found: Found) -> Claim | None:
    """The first declared claim that gives a domain."""
    for claim in found.claims:
        with suppress(ClaimError):  # `check` reports it
            if claim.statement.domains:
                return claim
    return None


def _wrapped(line: str) -> str:
    width = max(shutil.get_terminal_size((100, 24)).columns, 40)
    indent = " " * (len(line) - len(line.lstrip()) + 6)
    return textwrap.fill(
        line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _lines(description: Description) -> Iterator[str]:
    if description.declined:
        yield f"no formula: {description.declined}"
    for formula in description.formulas:
        yield from formula.lines
        yield from (f"defined where {condition}" for condition in formula.defined)
        yield from (f"not known where {condition}" for condition in formula.unlifted)
        if not formula.defined and not formula.unlifted:
            yield "defined everywhere"
    if description.axioms:
        yield f"axioms: {', '.join(description.axioms)}"
    if description.roundoff:
        yield from _roundoff_lines(description.roundoff)


def _roundoff_lines(roundoff: Roundoff) -> Iterator[str]:
    yield f"round-off {roundoff.domain}".rstrip()
    if roundoff.failure:
        yield f"  no bound: {roundoff.failure}"
    elif roundoff.bound is not None:
        yield f"  proven at most  {_rounded(roundoff.bound, ROUND_CEILING)}"
    else:
        yield f"  no proven bound: {roundoff.note}"
    if roundoff.worst is not None:
        where = f" at {roundoff.at}" if roundoff.worst and roundoff.at else ""
        runs = f"{roundoff.n:,} run{'s' * (roundoff.n != 1)}"
        yield f"  worst found     {_rounded(roundoff.worst, ROUND_HALF_EVEN)}{where}, in {runs}"


def _rounded(value: float, direction: str) -> str:
    """Three digits. A bound is rounded up, so that it is still one."""
    return f"{Context(3, direction).create_decimal(repr(value)).normalize():g}".replace("e+", "e")
