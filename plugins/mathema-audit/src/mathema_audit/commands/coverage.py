"""`mathema coverage`."""

from __future__ import annotations

import sys
from itertools import groupby
from pathlib import Path
from typing import Any

import click
from mathema.cli.options import running_options, session
from mathema.errors import MathemaError

from ..covering import Covered, coverage
from .tables import counted, echo_json, echo_lines, format_option, raise_errors, table

_COLUMNS = ("statements", "proofs", "draws", "tests", "missing")


@click.command("coverage")
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option("--run-tests", is_flag=True, help="Run the tests under coverage.py first.")
@click.option(
    "--data-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="coverage.py's data. By default, .coverage in the project's folder.",
)
@click.option(
    "--fail-under",
    type=click.FloatRange(0, 100),
    default=0,
    metavar="PERCENT",
    help="Exit 1 if fewer of the statements are reached.",
)
@format_option
@running_options
def command(
    targets: tuple[str, ...],
    run_tests: bool,
    data_file: Path | None,
    fail_under: float,
    format_: str,
    **running: Any,
) -> None:
    """Show which statements are reached by proofs, by draws and by tests."""
    if run_tests and data_file:
        raise MathemaError("--run-tests makes its own data, so it takes no --data-file")
    with session(**running) as run:
        result = coverage(run, targets, data_file, run_tests)
    if not result.functions:
        nothing = f"no function found in {', '.join(targets) or run.root}"
        raise_errors(run.errors or [*result.notes, nothing])
    totals = {name: result.total(name) for name in _COLUMNS}
    reached = totals["statements"] - totals["missing"]
    percent = 100 * reached / totals["statements"]
    if format_ == "json":
        functions, summary = list(map(vars, result.functions)), {**totals, "percent": percent}
        echo_json(
            {
                "functions": functions,
                "summary": summary,
                "notes": result.notes,
                "errors": run.errors,
            }
        )
    else:
        rows = table([["function", *_COLUMNS], *map(_cells, result.functions)])
        share = (
            f"{reached:,} of {counted(totals['statements'], 'statement')} reached ({int(percent)}%)"
        )
        ways = ", ".join(f"{totals[name]:,} by {name}" for name in _COLUMNS[1:4])
        echo_lines([*rows, "", *result.notes, f"{share}: {ways}"])
    raise_errors(run.errors)
    sys.exit(1 if result.tests_failed or percent < fail_under else 0)


def _cells(each: Covered) -> list[Any]:
    stretches = groupby(each.statements, each.missing.__contains__)
    gaps = (list(lines) for is_missing, lines in stretches if is_missing)
    missing = ", ".join(f"{gap[0]}-{gap[-1]}" if gap[1:] else str(gap[0]) for gap in gaps)
    return [each.key, *(len(getattr(each, name)) for name in _COLUMNS[:4]), missing]
