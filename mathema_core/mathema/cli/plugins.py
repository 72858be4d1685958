"""`mathema plugins`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from ..output.text import printable
from ..registry import registry
from .options import root_option


@click.command("plugins")
@click.option("--format", "format_", type=click.Choice(["text", "json"]), default="text")
@root_option
def command(format_: str, root: Path | None) -> None:
    """List the installed plugins, what each provides, and what failed to load."""
    plugins = list(registry().plugins.values())
    for plugin in plugins:
        for providers in plugin.provides.values():
            for provider in providers:
                registry().load(provider)
    rows = [
        {
            **vars(plugin),
            "provides": {hook: [p.name for p in found] for hook, found in plugin.provides.items()},
        }
        for plugin in plugins
    ]
    if format_ == "json":
        click.echo(json.dumps({"version": 1, "plugins": rows}, indent=2))
        return
    for row in rows:
        click.echo(f"{row['name']} {row['version']}" + " (bundled)" * row["bundled"])
        for hook, names in row["provides"].items():
            click.echo(f"  {hook}: {', '.join(names)}")
        for problem in row["problems"]:
            click.secho(f"  failed: {printable(problem)}", fg="red")
