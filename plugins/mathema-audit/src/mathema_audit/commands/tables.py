"""What the commands that list things have in common."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any

import click
from mathema.errors import MathemaError
from mathema.output.text import printable

format_option = click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    show_default=True,
)
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(1, 256), help="Workers. By default, one a core."
)
_WIDEST = 48  # a longer cell pushes its own row aside, and not the whole column


def echo_lines(lines: Iterable[str]) -> None:
    """Print lines that may hold the user's text."""
    click.echo("".join(f"{printable(line)}\n" for line in lines), nl=False)


def echo_json(document: dict[str, Any], compact: bool = False) -> None:
    """Print a versioned document."""
    layout: Any = {"separators": (",", ":")} if compact else {"indent": 2}
    click.echo(json.dumps({"version": 1, **document}, **layout))


def table(rows: Sequence[Sequence[Any]]) -> list[str]:
    """Rows with their columns aligned."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def counted(number: int, noun: str) -> str:
    """Such as `1 row` or `2 rows`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def raise_errors(errors: Sequence[str]) -> None:
    """End the command with exit code 2, if there are any."""
    if errors:
        raise MathemaError("\n".join(errors))
