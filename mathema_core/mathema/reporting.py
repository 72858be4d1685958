"""For reporters: a report as flat rows that agree with its exit code, and safe text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from .output.text import details, next_step, printable, summary
from .registry import registry
from .results import Exhibit, Record, Report, Result, Slice

__all__ = [
    "Exhibit", "Place", "Row", "Slice", "headline", "markdown_table", "next_step", "printable",
    "repository_of", "rows",
]  # fmt: skip

# An error or a failure makes the exit code 2 or 1; no other level does.
Level = Literal["error", "failure", "warning", "note", "pass"]
LEVELS: tuple[Level, ...] = ("error", "failure", "warning", "note", "pass")


@dataclass(frozen=True)
class Place:
    """Somewhere in the repository. Lines and columns count from 1; 0 is unknown."""

    path: str = ""  # from the top of the repository, with forward slashes
    line: int = 0
    column: int = 0
    last_column: int = 0


@dataclass(frozen=True)
class Row:
    """One claim, finding or error. All but the path is printable; only `text` holds newlines."""

    level: Level
    kind: str  # a verdict, a status, a finding's kind or "error"
    key: str
    name: str  # of the claim
    text: str
    place: Place
    accepted: str = ""  # the kind of acceptance that lets it pass

    @property
    def title(self) -> str:
        """What it is about and how that stands."""
        return ": ".join(filter(None, [f"{self.key} {self.name}".strip(), self.kind]))


def repository_of(root: Path) -> Path:
    """The top of the git repository that holds a project, or else the project's own folder."""
    root = root.resolve()
    return next((each for each in (root, *root.parents) if (each / ".git").exists()), root)


def headline(report: Report) -> str:
    """The outcome and the counts, in one line that quotes nothing of the user's."""
    outcome = ("passed", "failed", "could not finish")[report.exit_code]
    return " · ".join(filter(None, [f"mathema {outcome}", summary(report)]))


def rows(report: Report) -> list[Row]:
    """Every error, finding and claim, the gravest first. Mere descriptions are left out."""
    places = _Places(Path(report.root))
    found = [Row("error", "error", "", "", each, places.named_in(each)) for each in report.errors]
    for each in report.findings:
        level: Level = "failure" if each.fails else "note"
        found.append(
            Row(level, each.kind, each.key, "", each.message, places.at(each.file, each.line))
        )
    found += [
        _row(report, record, result, places.of(record, result))
        for record in report.records
        for result in record.results
        if not (result.description and report.passes(result))
    ]
    return sorted(map(_printable_row, found), key=lambda row: LEVELS.index(row.level))


def _printable_row(row: Row) -> Row:
    key, name, kind = map(printable, (row.key, row.name, row.kind))
    return replace(row, key=key, name=name, kind=kind, text=printable(row.text, keep_lines=True))


def _row(report: Report, record: Record, result: Result, place: Place) -> Row:
    passes = report.passes(result)
    accepted = result.accepted if passes and result.accepted != "lapsed" else ""
    lines = [result.statement]
    for probe in result.probes:
        said = "; ".join(filter(None, details(probe)))
        lines.append(f"{probe.line} {probe.verdict}" + (f": {said}" if said else ""))
    lines.append(next_step(result))
    if result.accepted == "lapsed":
        lines.append("its acceptance lapsed, because the form, the claim or the verdict changed")
    elif result.accepted:
        lines.append(f"accepted as {result.accepted}" + ", which needs --lenient" * (not passes))
    if result.verdict == "holds" and not passes:
        lines.append("`holds` does not pass --require proven")
    if record.why not in ("", "fresh"):
        lines.append(f"checked because: {record.why}")
    level: Level = "pass"
    if not passes:
        level = "failure"
    elif accepted or result.verdict == "unknown":
        level = "note"
    elif result.status or result.accepted or result.verdict == "falsified":
        level = "warning"
    text = "\n".join(filter(None, lines))
    return Row(
        level, result.status or result.verdict, record.key, result.name, text, place, accepted
    )


class _Places:
    def __init__(self, root: Path) -> None:
        self.root, self.repository = root, repository_of(root)

    def at(self, file: str, line: int) -> Place:
        """Nowhere, unless the file is the repository's own."""
        try:
            path = (self.root / file).resolve().relative_to(self.repository)
        except (OSError, ValueError):
            return Place()
        return (
            Place(path.as_posix(), line) if file and "site-packages" not in path.parts else Place()
        )

    def of(self, record: Record, result: Result) -> Place:
        """The blamed expression, else the claim, else the function."""
        for blame in (probe.blame for probe in result.probes if probe.blame):
            if (place := self.at(blame.file, blame.line)).path:
                if blame.end_column <= blame.column:
                    return place
                return replace(place, column=blame.column + 1, last_column=blame.end_column)
        place = self.at(result.file, result.line)
        return place if place.path else self.at(record.file, record.line)

    def named_in(self, error: str) -> Place:
        """The first `file:line` of the project that a message names."""
        named = re.search(rf"({re.escape(str(self.repository))}[^:\n]+):(\d{{1,9}})\b", error)
        return self.at(named[1], int(named[2])) if named else Place()


def markdown_table(heading: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    """A table whose cells stay text: each line is a code span, so it links and mentions nothing."""
    return str(registry().service("markdown_table")(heading, body))
