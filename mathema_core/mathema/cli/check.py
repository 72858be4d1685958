"""`mathema check`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ..results import Report
from ..run.exhibits import is_drawn, origins, with_exhibits
from ..run.session import parsed
from ..sources.claim import Claim
from .options import (
    finish,
    renderer,
    reported,
    reporting_options,
    running_options,
    session,
    spreading_options,
)


@click.command("check")
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option(
    "--claim",
    "-c",
    "claims",
    multiple=True,
    help="Check this claim in place of the declared ones. Repeatable.",
)
@reporting_options
@running_options
@spreading_options
def command(
    targets: tuple[str, ...],
    claims: tuple[str, ...],
    format_: str,
    output: Path | None,
    strict: bool,
    require: str,
    **running: Any,
) -> None:
    """Prove or break claims. Nothing is stored.

    A TARGET is a file, FILE.py:FUNCTION, a folder or a dotted name. A function with no declared
    claim gets the built-in ones. With no target, every declared claim of the project is checked.
    """
    if claims and not targets:
        raise click.UsageError("--claim needs a TARGET")
    render = renderer(format_)
    with reported(render, output, running["root"]), session(**running) as run:
        run.pool.warm(1, for_checking=True)
        given = parsed([Claim(text) for text in claims])
        every = run.find(targets, classes=any(each.is_invariant for each in given))
        by_key = {f"{found.location.key} {i}": found for i, found in enumerate(every)}
        share = run.share(by_key) if run.shard[1] > 1 else every
        records = run.check([(found, run.tasks(found, given)) for found in share])
        if is_drawn("exhibits", format_):
            records = with_exhibits(run, records, origins(share))
    if every and not share:
        click.echo("this shard is empty", err=True)
    elif not records and not run.errors:
        hint = f"{run.root}: it has no claim yet; name a file to get the built-in ones"
        run.errors.append(f"nothing found to check in {', '.join(targets) or hint}")
    elif not run.errors and all(
        r.builtin and r.verdict == "unknown" for e in records for r in e.results
    ):
        run.errors.append("nothing was checked: no built-in claim could be answered")
    report = Report(records, run.errors, strict, require == "proven", root=str(run.root))
    report.findings = run.findings
    finish(report, render, output)
