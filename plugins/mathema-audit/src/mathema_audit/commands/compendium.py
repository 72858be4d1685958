"""`mathema compendium`."""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click
from mathema.cli.options import root_option, session
from mathema.errors import MathemaError, did_you_mean
from mathema.registry import registry
from mathema.semantics.lifting import installed_rows

from .. import exporting
from ..library_calls import library_calls
from ..listing import in_workers, listing
from ..row_checking import Outcome, check_row
from ..stored import Store
from .tables import counted, echo_json, echo_lines, format_option, jobs_option, raise_errors, table


@click.group("compendium")
def command() -> None:
    """See, test and publish the axioms that describe library functions."""


@command.command("status")
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@format_option
@root_option
def status(targets: tuple[str, ...], format_: str, root: Path | None) -> None:
    """List the library functions that the project calls: which have rows, and which do not."""
    called: dict[str, dict[str, Any]] = {}
    with session(root) as run:
        listed = listing(run, targets)
        for found, calls in in_workers(run, library_calls, listed.functions, lambda how: []):
            for call in calls:
                fields = {"callable": call.callable, "known": call.known, "packs": call.packs}
                entry = called.setdefault(call.callable, {**fields, "places": []})
                entry["places"].append(f"{Store(run.root).shown(found.file)}:{call.line}")
    if not listed.functions:
        nothing = f"no function found in {', '.join(targets) or run.root}"
        raise_errors([*listed.skipped, *(run.errors or [nothing])])
    rows = sorted(
        called.values(), key=lambda r: (bool(r["packs"]), -len(r["places"]), r["callable"])
    )
    if format_ == "json":
        echo_json({"callables": rows, "skipped": listed.skipped, "errors": run.errors})
    else:
        cells = [
            [r["callable"], r["known"], r["packs"], len(r["places"]), r["places"][0]] for r in rows
        ]
        heading = ["callable", "known by", "pack", "calls", "first at"]
        described = sum(row["known"] in ("definition", "facts") for row in rows)
        summary = f"{described} of {counted(len(rows), 'library callable')} described by rows"
        skipped = [f"skipped: {each}" for each in listed.skipped]
        echo_lines([*(table([heading, *cells]) + [""] if rows else ()), *skipped, summary])
    raise_errors(run.errors)


@command.command("verify")
@click.argument("packs", nargs=-1, metavar="[PACK]...")
@format_option
@root_option
@jobs_option
def verify(packs: tuple[str, ...], format_: str, root: Path | None, jobs: int | None) -> None:
    """Test each row of the installed packs against the installed library."""
    rows = installed_rows()
    names = sorted({row.pack for row in rows})
    broken = [
        f"plugin {plugin.name} failed ({problem})"
        for plugin in registry().plugins.values()
        if "axioms" in plugin.provides or not plugin.provides
        for problem in plugin.problems
    ]
    for pack in sorted({*packs} - {*names}):
        hint = did_you_mean(pack, names) or f" (installed: {', '.join(names)})"
        raise MathemaError("\n".join([f"no pack `{pack}`{hint}", *broken]))
    rows = [row for row in rows if not packs or row.pack in packs]
    with session(root, jobs) as run:
        checked = list(
            in_workers(run, check_row, rows, lambda how: Outcome("differs", f"it {how}"))
        )
    counts = {
        pack: Counter(o.status for r, o in checked if r.pack == pack) for pack in packs or names
    }
    if format_ == "json":
        about = ("pack", "callable", "signature", "fact", "versions")
        data = [{**{name: getattr(r, name) for name in about}, **vars(o)} for r, o in checked]
        echo_json({"rows": data, "errors": [*run.errors, *broken]})
    else:
        failed = [(row, each) for row, each in checked if each.status in ("differs", "unchecked")]
        echo_lines(
            f"{o.status}: {r.callable}({r.signature}) in {r.pack}: {o.note}" for r, o in failed
        )
        statuses: tuple[Any, ...] = ("agrees", "differs", "unchecked", "skipped")
        cells = [[pack, *(count[each] for each in statuses)] for pack, count in counts.items()]
        echo_lines(table([["pack", *statuses], *cells]))
    total = sum(counts.values(), Counter[Any]())
    nothing = total["skipped"] == len(rows)
    raise_errors([*run.errors, *broken, *["no row covers an installed library"] * nothing])
    sys.exit(1 if total["differs"] or total["unchecked"] else 0)


@command.command("export")
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    help="The pack's folder. By default, dist/NAME in the project.",
)
@click.option("--name", help="The pack's name. By default, the project's with `-axioms`.")
@click.option("--library-version", metavar="VERSION", help="By default, that in pyproject.toml.")
@root_option
def export(
    output: Path | None, name: str | None, library_version: str | None, root: Path | None
) -> None:
    """Write the project's proven, fresh claims as an axiom pack that can be installed."""
    with session(root) as run:
        name, version = exporting.release(run.root, name, library_version)
        result = exporting.export(run, version)
    echo_lines(f"left out {each}" for each in result.left_out)
    raise_errors(run.errors or ["no proven claim to export"] * (not result.rows))
    folder = output or run.root / "dist" / name
    exporting.write_pack(folder, name, version, result.rows)
    shown = output or Store(Path.cwd()).shown(folder)
    echo_lines([f"wrote {counted(len(result.rows), 'fact')} about version {version} to {shown}"])
