"""`mathema verify`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from mathema.cli.options import (
    finish,
    renderer,
    reported,
    reporting_options,
    running_options,
    session,
    spreading_options,
)
from mathema.run.exhibits import is_drawn

from ..gate import gate


@click.command("verify")
@click.argument("keys", nargs=-1, metavar="[KEY]...")
@click.option("--all", "everything", is_flag=True, help="Check again even what is fresh.")
@click.option("--lenient", is_flag=True, help="Pass an `unknown` that was accepted as a risk.")
@reporting_options
@running_options
@spreading_options
def command(
    keys: tuple[str, ...],
    everything: bool,
    lenient: bool,
    format_: str,
    output: Path | None,
    strict: bool,
    require: str,
    **running: Any,
) -> None:
    """Check each declared claim whose code has changed, and keep the records under .mathema/."""
    render = renderer(format_)
    with reported(render, output, running["root"]), session(**running) as run:
        report = gate(run, keys, everything, is_drawn("exhibits", format_))
    report = replace(report, strict=strict, require_proven=require == "proven", lenient=lenient)
    finish(report, render, output)
