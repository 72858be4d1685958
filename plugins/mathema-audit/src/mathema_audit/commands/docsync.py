"""`mathema docsync`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from mathema.cli.options import root_option, session
from mathema.sources.claim import Claim

from ..drift import Drift, drifts, mend
from ..stored import Store
from .tables import counted, echo_json, echo_lines, format_option, raise_errors

_WORDS = {
    "differs": "differs",
    "docstring-only": "is only in the docstring",
    "file-only": "is only in a claims file",
}


@click.command("docsync")
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option("--write", is_flag=True, help="Copy the docstrings' claims into the claims files.")
@click.option(
    "--write-docstrings", is_flag=True, help="Copy the claims files' claims into the source."
)
@format_option
@root_option
def command(
    targets: tuple[str, ...], write: bool, write_docstrings: bool, format_: str, root: Path | None
) -> None:
    """Report claims that docstrings and claims files do not state alike. Exits 1 if any remain."""
    with session(root) as run:
        functions = [each for each in run.find(targets) if each.claims]
        found = drifts(run, functions)
    if not functions:
        raise_errors(run.errors or [f"no declared claim in {', '.join(targets) or run.root}"])
    mend(run, found, write, write_docstrings)
    rows = [_data(each, Store(run.root)) for each in found]
    left = sum(not each.written for each in found)
    if format_ == "json":
        echo_json({"drift": rows, "errors": run.errors})
    else:
        mended = f", {len(found) - left} mended" * (write or write_docstrings)
        summary = f"{counted(len(functions), 'function')}: {counted(left, 'claim')} adrift{mended}"
        echo_lines([*(line for row in rows for line in _lines(row)), summary])
    raise_errors(run.errors)
    sys.exit(1 if left else 0)


def _data(drift: Drift, store: Store) -> dict[str, Any]:
    def side(claim: Claim | None) -> dict[str, Any] | None:
        if claim is None:
            return None
        return {
            "file": store.shown(claim.file or drift.found.file),
            "line": claim.line,
            "statement": claim.text.strip(),
            "route": claim.route,
            "tolerance": claim.tolerance,
        }

    return {
        "key": drift.found.location.key,
        "name": (drift.in_docstring or drift.in_file or Claim("")).name,
        "kind": drift.kind,
        "docstring": side(drift.in_docstring),
        "claims_file": side(drift.in_file),
        "written": drift.written and store.shown(drift.written),
    }


def _lines(row: dict[str, Any]) -> Iterator[str]:
    name = f"`{row['name']}`" if row["name"] else "a claim"
    yield f"{row['key']}: {name} {_WORDS[row['kind']]}"
    for side in filter(None, (row["docstring"], row["claims_file"])):
        has_options = side["route"] != "both" or side["tolerance"] is not None
        note = " (with a route or a tolerance, which no docstring can state)" * has_options
        yield f"  {side['file']}:{side['line']}  {side['statement']}{note}"
    if row["written"]:
        yield f"  wrote {row['written']}"
