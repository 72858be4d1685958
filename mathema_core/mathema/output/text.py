"""A report as text for a person, within the terminal's width."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Iterator

import click

from ..registry import registry
from ..results import WEAKEST_FIRST, Probe, Record, Report, Result

_COLOURS = {
    "proven": "green",
    "holds": "cyan",
    "falsified": "red",
    "unknown": "yellow",
    "warning": "yellow",
    "invalidated": "red",
    "weakened": "yellow",
    "finding": "red",
}
_MADE_UP_NAME = re.compile(r"claim_[0-9a-f]{6}")  # of a claim that was given none
_NARROW = 60  # below this, details go under their heading and not beside it


def printable(text: str, keep_lines: bool = False) -> str:
    """Text in which no character can steer a terminal."""
    kept = "\n" if keep_lines else ""
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)


def _block(
    report: Report, lead: str, verdict: str, label: str, paragraphs: list[str]
) -> Iterator[str]:
    head = f"{lead}{verdict:<10} {label}"
    indent = " " * (
        len(head) if report.width - len(head) >= _NARROW // 2 and len(head) < 34 else len(lead) + 4
    )
    lines: list[str] = []
    for paragraph in [printable(each) for each in paragraphs if each] or [""]:
        first = indent if lines else head
        wrapper = textwrap.TextWrapper(max(report.width, 20), first, indent, break_on_hyphens=False)
        lines += wrapper.wrap(paragraph) or [first.rstrip()]
    if report.colour and verdict:
        lines[0] = lines[0].replace(
            verdict, click.style(verdict, _COLOURS.get(verdict), bold=True), 1
        )
    yield from lines


def details(probe: Probe) -> list[str]:
    """What a line says beside its verdict, as paragraphs."""
    if probe.verdict == "proven":
        return [f"by {probe.method}" + (f": {probe.sketch}" if probe.sketch else ""), probe.note]
    if probe.verdict == "unknown":
        return [f"[{probe.reason}] {probe.note}"]
    if probe.verdict == "holds" and probe.line != "policy":
        runs = f"no counterexample in {probe.n:,} run{'s' * (probe.n != 1)}"
        return [f"{runs}; {probe.note}" if probe.note else runs]
    return [probe.counterexample, *probe.note.split("\n")]


def next_step(result: Result) -> str:
    """What to do about a verdict, unless its notes say so."""
    return "" if result.verdict == "proven" else str(registry().service("next_step")(result))


def _caveats(result: Result) -> list[str]:
    """What a claim that passes rests on, and what keeps it from being proven."""
    lines = [probe for probe in result.probes if probe.line != "policy"] or [*result.probes]
    proven = [probe for probe in lines if probe.verdict == "proven"]
    # The largest float that was tried is no assumption about the inputs that were meant.
    notes = (note for probe in proven for note in (probe.assumes, *probe.note.split("; ")))
    said = ["; ".join(note for note in notes if note and not note.startswith("|inf|"))]
    for probe in [each for each in lines if each.verdict == "holds"][:1]:
        lead = "proven over the reals; in float64, " if proven else ""
        said.append(lead + "; ".join(filter(None, details(probe))))
    return said


def _result_lines(record: Record, result: Result, report: Report) -> Iterator[str]:
    is_nameless = report.brief and _MADE_UP_NAME.fullmatch(result.name)
    label = "" if is_nameless else f"{printable(result.name)}  "
    remarks = [result.statement]
    if result.accepted:
        lapsed = "its acceptance lapsed, because the form, the claim or the verdict changed"
        remarks.append(lapsed if result.accepted == "lapsed" else f"accepted as {result.accepted}")
    is_quiet = report.brief and result.verdict in ("proven", "holds") and report.passes(result)
    step = next_step(result)
    remarks += [*_caveats(result), step and f"next: {step}"] if is_quiet else []
    yield from _block(report, "  ", result.status or result.verdict, label, remarks)
    shown: list[str] = []
    for probe in () if is_quiet else result.probes:
        paragraphs = details(probe)
        if report.brief and probe.verdict == "proven":
            paragraphs = [f"by {probe.method}", probe.assumes, probe.note]
        elif report.brief and probe.note.startswith("not repeated in exact arithmetic"):
            paragraphs = [probe.counterexample]
        elif report.brief and (probe.line, probe.verdict) == ("policy", "holds"):
            continue
        is_open = probe.verdict in ("falsified", "unknown")
        repeated = is_open and paragraphs[0] and "".join(shown[:1]).startswith(paragraphs[0])
        same = ["at the same input" if probe.verdict == "falsified" else "for the same reason"]
        yield from _block(
            report,
            " " * 6,
            probe.verdict,
            f"{probe.line:<12} ",
            same + paragraphs[1:] if repeated else paragraphs,
        )
        shown = paragraphs
    if step and not is_quiet:
        yield from _block(report, " " * 6, "next", "", [step])
    if not report.passes(result):
        remedy = registry().service("remedy", lambda *_: "")(record, result, report)
        if remedy:
            yield printable(f"      {remedy}")  # unwrapped, to be pasted


def record_text(record: Record, report: Report | None = None) -> str:
    """One function's lines."""
    report = report or Report()
    effects = "" if report.brief else "no side effects"
    if record.effects:
        effects = f"side effects: {', '.join(record.effects[:3])}"
    elif any(r.name == "is_state_safe" and r.verdict == "falsified" for r in record.results):
        effects = "changes state"
    form = f"form {record.form}" if record.form and not report.brief else ""
    parts = [record.key, effects if record.form or not record.why else ""]
    parts += [form, record.lock and f"locked by {record.lock}"]
    heading = " · ".join(filter(None, [*parts, record.why]))
    lines = textwrap.wrap(printable(heading), max(report.width, 20), subsequent_indent="    ")
    lines = [click.style(line, bold=True) if report.colour else line for line in lines]
    stated = [each for each in record.results if not each.builtin]
    for result in sorted(stated, key=report.passes) if report.brief else stated:
        lines += _result_lines(record, result, report)
    builtin = [each for each in record.results if each.builtin]
    rows = registry().service("builtin_rows")(builtin, report) if builtin else ()
    for verdict, names, paragraphs in rows:
        label = names and f"{printable(names)}  "
        beside = verdict not in ("warning", "falsified") and len(label) <= 20
        lines += _block(report, "  ", verdict, label * beside, [names] * (not beside) + paragraphs)
    return "\n".join(lines)


def summary(report: Report) -> str:
    """How many claims got each verdict."""
    results = [r for record in report.records for r in record.results if not r.description]
    counts = Counter(
        "accepted"
        if r.accepted not in ("", "lapsed") and report.passes(r)
        else r.status or r.verdict
        for r in results
        if not r.builtin or not report.passes(r)
    )
    kinds = [*reversed(WEAKEST_FIRST), "weakened", "invalidated", "accepted"]
    parts = [f"{counts[kind]} {kind}" for kind in kinds if counts[kind]]
    if locked := sum(bool(record.lock) for record in report.records):
        parts.append(f"{locked} locked")
    if failing := sum(each.fails for each in report.findings):
        parts.append(f"{failing} finding{'s' * (failing != 1)}")
    warnings = sum(r.builtin and r.verdict == "falsified" and report.passes(r) for r in results)
    if any(r.builtin for r in results):
        parts.append(f"{warnings} warning{'s' * (warnings != 1)} from built-in claims")
    if any(r.verdict == "holds" and not report.passes(r) for r in results):
        parts.append("and `holds` does not pass --require proven")
    kinds_of = Counter(
        "function" if all(r.provable for r in record.results) else "number"
        for record in report.records
    )
    counted = (kinds_of or {"function": 0}).items()
    functions = " and ".join(f"{count} {kind}{'s' * (count != 1)}" for kind, count in counted)
    if any(record.why for record in report.records):
        fresh = sum(record.why == "fresh" for record in report.records)
        functions += f" ({fresh} fresh, {len(report.records) - fresh} checked)"
    return f"{functions}: {', '.join(parts)}" if parts else ""


def _in_brief(record: Record, report: Report) -> str | None:
    """What `verify` says of a function that needs no attention; None if it needs some."""
    if not record.why or any(not report.passes(r) or r.status for r in record.results):
        return None
    counts = Counter(each.verdict for each in record.results if not each.description)
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    said = [f"{record.key} · {record.why} · {verdicts}"]
    return "" if record.why == "fresh" else "\n".join(_block(report, "", "checked", "", said))


def render(report: Report) -> str:
    """The whole run."""
    guards = sorted({f"guarded by {record.guard}" for record in report.records if record.guard})
    last = [textwrap.fill(each, max(report.width, 20)) for each in (*guards, summary(report))]
    if report.brief and any(each.builtin for record in report.records for each in record.results):
        report = registry().service("builtin_digest")(report)
    briefs = [(record, _in_brief(record, report)) for record in report.records]
    blocks = ["\n".join(brief for _, brief in briefs if brief)]
    shown = [record for record, brief in briefs if brief is None]
    clean = [each for each in shown if all(map(report.passes, each.results))]
    failing = [each for each in shown if not all(map(report.passes, each.results))]
    blocks += [record_text(record, report) for record in clean]
    pressing = [record_text(record, report) for record in failing]
    for each in report.findings:
        said = [": ".join(filter(None, [each.key, each.message]))]
        kind, place = ("finding", pressing) if each.fails else ("note", blocks)
        place.append("\n".join(_block(report, "", kind, "", said)))
    return "\n\n".join(filter(None, [*pressing, *blocks, "\n".join(last).strip()]))
