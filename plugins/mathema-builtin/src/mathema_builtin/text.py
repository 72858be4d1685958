"""Fold the results of the built-in claims, so that only findings take a line of their own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from mathema.results import Report, Result

Row = tuple[str, str, list[str]]  # verdict, names, paragraphs
_MEASUREMENTS = re.compile(r"; at \d+ well-conditioned inputs.*")  # of a rewrite
_LONG_REWRITE = re.compile(r"; try `[^`]{160,}`.*")


def is_fault(result: Result) -> bool:
    """Whether a built-in claim's result is a warning."""
    return result.verdict == "falsified" and not result.description


def names(results: Iterable[Result]) -> str:
    """A list of names, with `convex[x], convex[y]` as `convex[x, y]`."""
    groups: dict[str, list[str]] = {}
    for result in results:
        match = re.fullmatch(r"(\w+)\[([\w.]+)\]", result.name)
        groups.setdefault(match[1] if match else result.name, []).extend(
            match.groups()[1:] if match else ()
        )
    return ", ".join(head + f"[{', '.join(of)}]" * bool(of) for head, of in groups.items())


def rows(results: Sequence[Result], report: Report) -> Iterator[Row]:
    """Its faults, where the function is defined, what is unknown, what passed, and its shape."""
    every = _rows(results, report)
    yield from sorted(every, key=lambda row: row[0] not in ("warning", "falsified"))


def _rows(results: Sequence[Result], report: Report) -> Iterator[Row]:
    groups: dict[tuple[str, str], list[Result]] = {}
    for result in (each for each in results if not each.description):
        probe = next(each for each in result.probes if each.verdict == result.verdict)
        if result.verdict in ("falsified", "unknown"):  # one cause is told once
            cause = result.name.partition("[")[0] if is_fault(result) else probe.reason + probe.note
            groups.setdefault((result.verdict, cause), []).append(result)
        elif result.name == "is_defined":
            yield result.verdict, result.name, [result.statement]
        elif result.probes[0].verdict == "proven" and not result.name.startswith("is_"):
            in_floats = [] if result.verdict == "proven" else ["over the reals; in floats it holds"]
            yield "proven", result.name, in_floats  # the code's own promise
        else:
            groups.setdefault((result.verdict, ""), []).append(result)
    for wanted in ("falsified", "unknown", "proven", "holds"):
        for group in (group for (verdict, _), group in groups.items() if verdict == wanted):
            yield _row(group, report)
    if shape := _shape([each for each in results if each.description]):
        yield "shape", "", shape


def _row(group: Sequence[Result], report: Report) -> Row:
    verdict = group[0].verdict
    probe = next(each for each in group[0].probes if each.verdict == verdict)
    if verdict == "falsified":
        first, *others = dict.fromkeys(p.note for each in group for p in each.probes)
        notes = "\n".join([first, *(f"also {each}" for each in others if each)])
        if report.brief:
            notes = _LONG_REWRITE.sub("; -v shows a rewrite", _MEASUREMENTS.sub("", notes))
        paragraphs = [probe.counterexample, *notes.split("\n")]
        return verdict if report.strict else "warning", names(group), paragraphs
    if verdict == "unknown":
        return verdict, names(group), [f"[{probe.reason}] {probe.note}"]
    return verdict, "", [names(group)]


def _shape(results: Sequence[Result]) -> list[str]:
    leads = {"proven": "proven ", "holds": "in every run ", "falsified": "not "}
    lists = {lead: names(r for r in results if r.verdict == v) for v, lead in leads.items()}
    return [lead + listed for lead, listed in lists.items() if listed]
