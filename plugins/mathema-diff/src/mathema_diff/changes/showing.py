"""A diff as text, as Markdown, and as a report that any reporter can show."""

from __future__ import annotations

import textwrap
from collections import Counter

import click
from mathema.reporting import markdown_table, printable
from mathema.results import Probe, Record, Report, Result, Verdict

from .diffing import Diff, Row

_ORDER = (
    "differs",
    "unknown",
    "no-difference-found",
    "equivalent",
    "identical",
    "added",
    "removed",
)
_COLOURS = dict(zip(_ORDER, ("red", "yellow", "cyan", "green", "green"), strict=False))
_AS_CLAIMS: dict[str, Verdict] = dict(
    zip(_ORDER, ("falsified", "unknown", "holds", "proven", "proven"), strict=False)
)


def _in_order(found: Diff) -> list[Row]:
    return sorted(found.rows, key=lambda row: _ORDER.index(row.comparison.verdict))


def details(row: Row) -> list[str]:
    """What is said beside a verdict, line by line."""
    found = row.comparison
    if found.verdict == "differs" and not found.old:
        lines = [f"{row.key.rpartition('.')[2]}{found.call} {found.reason}"]
    elif found.verdict == "differs":
        lines = [found.call, f"before: {found.old}", f"now:    {found.new}"]
        lines += [f"they differ only for {found.only_for}"] if found.only_for else []
    elif found.verdict == "no-difference-found":
        lines = [f"{found.runs:,} runs agree; no proof: {found.reason}"]
    else:
        lines = [found.reason] if found.verdict == "unknown" else []
    return [*lines, *found.notes]


def summary(found: Diff) -> str:
    """How many functions got each verdict."""
    counts = Counter(row.comparison.verdict for row in _in_order(found))
    if not counts:
        return f"no function has changed since {found.commit[:7]}"
    listed = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    total = len(found.rows)
    return f"{total} function{'s' * (total != 1)} changed since {found.commit[:7]}: {listed}"


def text(found: Diff, report: Report) -> str:
    """What needs a look comes first."""
    lines = []
    for row in _in_order(found):
        verdict = row.comparison.verdict
        shown = click.style(verdict, _COLOURS.get(verdict), bold=True) if report.colour else verdict
        heading = printable(" · ".join(filter(None, [row.key, row.cause])))
        lines.append(f"{shown}{' ' * max(1, 11 - len(verdict))}{heading}")
        for each in map(printable, details(row)):
            wrapper = textwrap.TextWrapper(max(report.width, 20), "    ", "      ")
            lines += wrapper.wrap(each)
    lines += [f"note       {printable(each.message)}" for each in report.findings]
    guards = sorted({f"guarded by {r.comparison.guard}" for r in found.rows if r.comparison.guard})
    if report.errors and not found.rows:
        return "\n".join(lines)
    return "\n\n".join(filter(None, ["\n".join(lines), "\n".join([*guards, summary(found)])]))


def markdown(found: Diff, report: Report) -> str:
    """For a pull request, or a job's summary."""
    body: list[tuple[str, ...]] = [
        (row.comparison.verdict, row.key, row.cause, "\n".join(details(row)))
        for row in _in_order(found)
    ]
    body += [("error", "", "", each) for each in report.errors]
    body += [("note", "", "", each.message) for each in report.findings]
    table = markdown_table(("Verdict", "Function", "Change", "Details"), body) if body else ""
    heading = "could not finish" if report.errors and not found.rows else summary(found)
    return f"### mathema diff: {heading}\n\n{table}".rstrip()


def records(found: Diff) -> list[Record]:
    """Each function with one claim: that it does what it did. Only `differs` fails."""
    made = []
    for row in (each for each in found.rows if each.comparison.verdict in _AS_CLAIMS):
        compared, said = row.comparison, "; ".join(details(row))
        verdict = _AS_CLAIMS[compared.verdict]
        probe = Probe(
            "unchanged",
            verdict,
            "computation" if compared.verdict != "equivalent" else "mathematics",
            method="comparison" if verdict == "proven" else "",
            sketch=compared.reason if verdict == "proven" else "",
            counterexample=said if verdict == "falsified" else "",
            witness=compared.witness,
            n=compared.runs,
            note="" if verdict == "falsified" else said,
            reason="not-compared" if verdict == "unknown" else "",
        )
        statement = f"it does what it did at {found.commit[:7]}"
        result = Result("unchanged", statement, (probe,), builtin=verdict == "unknown")
        made.append(Record(row.key, (result,), file=row.file, line=row.line, guard=compared.guard))
    return made
