"""One line for each thing that needs a look."""

from __future__ import annotations

import os
from pathlib import Path

from mathema import Report
from mathema.reporting import Row, printable, repository_of, rows

_SEVERITIES = {"error": "error", "failure": "error", "warning": "warning", "note": "info"}


def render(report: Report) -> str:
    """What passes is left out. Paths start at the current folder, as a compiler's do."""
    top = repository_of(Path(report.root))
    return "\n".join(_line(row, top) for row in rows(report) if row.level != "pass")


def _line(row: Row, top: Path) -> str:
    path = os.path.relpath(top / row.place.path) if row.place.path else "mathema"
    place = f"{printable(path)}:{row.place.line or 1}:{row.place.column or 1}"
    return f"{place}: {_SEVERITIES[row.level]}: {row.title}: {_gist(row)}"


def _gist(row: Row) -> str:
    """Of a claim's lines, the first that has its verdict."""
    lines = row.text.splitlines()
    for line in lines[1:] if row.name else ():
        heading, _, said = line.partition(": ")
        if heading.endswith(("falsified", "unknown")):
            return said
    return "; ".join(each.strip() for each in lines)
