"""`mathema audit`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import click
from mathema.cli.options import root_option, session
from mathema.errors import MathemaError, did_you_mean

from ..auditing import COLUMNS, Audit, Row, audit
from .tables import counted, echo_json, echo_lines, format_option, jobs_option, raise_errors, table

RANKED = 10
_COMPACT = "key,claimed,pure,liftable,blocker,blocker_line,tested,locked"
_WORDS = {True: "yes", False: "no", None: "?"}


@click.command("audit")
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@format_option
@click.option("--compact", is_flag=True, help="JSON on one line, with each row as a list.")
@click.option("--cols", metavar="NAME,...", help="The columns of `--compact`, which it implies.")
@root_option
@jobs_option
@click.option(
    "--timeout", type=float, default=30.0, show_default=True, help="Seconds for one function."
)
def command(
    targets: tuple[str, ...],
    format_: str,
    compact: bool,
    cols: str | None,
    root: Path | None,
    jobs: int | None,
    timeout: float,
) -> None:
    """List every function as claimed, pure, liftable, tested and locked. None is called."""
    columns = [name.strip().lower() for name in (_COMPACT if cols is None else cols).split(",")]
    for name in columns:
        if name not in COLUMNS:
            hint = did_you_mean(name, COLUMNS) or f"; there are {', '.join(COLUMNS)}"
            raise MathemaError(f"no column `{name}`{hint}")
    with session(root, jobs, timeout=timeout) as run:
        result = audit(run, targets)
    if not result.rows:
        nothing = f"no function found in {', '.join(targets) or run.root}"
        raise_errors([*result.skipped, *(run.errors or [nothing])])
    data = result.data(run.errors)
    if compact or cols:
        rows = [[row[name] for name in columns] for row in data.pop("functions")]
        if "locked" in columns:  # beside the rows, whose cells are the columns asked for
            data["locked_forms"] = {r.key: r.locked_form for r in result.rows if r.locked_form}
        echo_json({"cols": columns, "rows": rows, **data}, compact=True)
    elif format_ == "json":
        echo_json(data)
    else:
        heading = ["function", "claimed", "pure", "liftable", "tested", "locked", "why"]
        echo_lines([*table([heading, *map(_cells, result.rows)]), "", *_summary(result)])
    raise_errors(run.errors)


def _cells(row: Row) -> list[str]:
    blocker = row.blocker and f"{Path(row.blocker_file).name}:{row.blocker_line} {row.blocker}"
    why = "; ".join(filter(None, [blocker, row.effect]))
    locked = " at ".join(filter(None, [row.locked, row.locked_form]))
    marks = [_WORDS[row.pure], row.liftable, _WORDS[row.tested], locked or "no"]
    return [row.key, str(row.claimed or "no"), *marks, why]


def _summary(result: Audit) -> Iterator[str]:
    summary = result.summary()
    yield from (f"skipped: {each}" for each in result.skipped)
    counts = (f"{summary[n]:,} {n}" for n in ("claimed", "pure", "liftable", "tested", "locked"))
    yield f"{counted(summary['functions'], 'function')}: {', '.join(counts)}"
    if numeric := summary["numeric_public"]:
        whole, partly = summary["numeric_public_liftable"], summary["numeric_public_partly"]
        share = f"{whole:,} of {counted(numeric, 'numeric public function')}"
        yield f"{share} lift ({100 * whole // numeric}%)" + f", and {partly:,} partly" * bool(
            partly
        )
        if fixed := summary["numeric_public_fixed"]:
            yield f"{fixed:,} of those that lift need a fixed length or word; see --cols key,domain"
    if summary["blockers"]:
        yield "what blocks the rest:"
        yield from (f"{count:>6,}  {blocker}" for blocker, count in summary["blockers"][:RANKED])
