"""The brief report on many functions that have no claims: each fault once, and little else."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from mathema.plain_data import leaves
from mathema.results import Finding, Record, Report, Result

from .text import is_fault

MAX_WHOLE = 3  # so many functions are still described in full
MAX_NAMED = 5
TINY, HUGE = 1e-5, 1e9  # few callers pass a number beyond these
_PLACE = re.compile(r"\S+\.py:\d+")


def digest(report: Report) -> Report:
    """A report that is only for show, with the warnings first."""
    bare = [each for each in report.records if _is_bare(each)]
    stated = [each for each in report.records if not _is_bare(each)]
    warned = [each for each in bare if any(map(is_fault, each.results))]
    warned.sort(key=_only_loses_digits)  # a crash matters to everyone, and the last digits to some
    rest = [each for each in bare if not any(map(is_fault, each.results))]
    if len(bare) <= MAX_WHOLE:
        return replace(report, records=[*warned, *stated, *rest])
    unanswered = [each.key for each in rest if _is_unanswered(each)]
    notes = []
    if remote := [each.key for each in warned if not report.strict and _is_remote(each)]:
        warned = [each for each in warned if each.key not in remote]
        notes.append(
            f"digits are lost at an input below {TINY:g} or above {HUGE:g} in {_some(remote)}; "
            "if such inputs matter, check one function alone"
        )
    if unanswered:
        notes.append(f"nothing could be checked of {_some(unanswered)}; -v says why")
    if quiet := len(rest) - len(unanswered):
        have = "1 function has" if quiet == 1 else f"{quiet} functions have"
        notes.append(f"{have} no warning; -v shows what is known of each, and what is unknown")
    findings = [*report.findings, *(Finding("digest", "", each, fails=False) for each in notes)]
    return replace(report, records=[*_each_fault_once(warned), *stated], findings=findings)


def _is_bare(record: Record) -> bool:
    return not record.why and all(each.builtin for each in record.results)


def _only_loses_digits(record: Record) -> bool:
    return all(each.name == "is_numerically_stable" for each in filter(is_fault, record.results))


def _is_remote(record: Record) -> bool:
    """Whether its one fault is a loss of digits, and the simplest input for that is extreme."""
    witnesses = [p.witness for each in filter(is_fault, record.results) for p in each.probes]
    sizes = [abs(each) for each in leaves(witnesses) if isinstance(each, float) and each]
    return _only_loses_digits(record) and any(not TINY <= each <= HUGE for each in sizes)


def _is_unanswered(record: Record) -> bool:
    return all(each.verdict == "unknown" for each in record.results)


def _each_fault_once(records: Sequence[Record]) -> list[Record]:
    """A fault in a helper is told of its first caller, which names the others."""
    sharing: dict[object, dict[str, None]] = {}
    for record in records:
        for result in filter(is_fault, record.results):
            sharing.setdefault(_cause(record, result), {})[record.key] = None
    shown = []
    for record in records:
        faults = []
        for result in filter(is_fault, record.results):
            first, *others = sharing[_cause(record, result)]
            if first == record.key:
                faults.append(_shared_with(result, others))
        if faults:
            shown.append(replace(record, results=tuple(faults)))
    return shown


def _cause(record: Record, result: Result) -> object:
    """The kind of fault and its line. Without a line, it is the function's own."""
    said = " ".join(f"{probe.note} {probe.counterexample}" for probe in result.probes)
    place = _PLACE.search(said)
    return result.name.partition("[")[0], record.file, place[0] if place else record.key


def _shared_with(result: Result, others: Sequence[str]) -> Result:
    if not others:
        return result
    *probes, last = result.probes
    note = f"{last.note}\nthe same line is at fault in {_some(others)}"
    return replace(result, probes=(*probes, replace(last, note=note)))


def _some(keys: Sequence[str]) -> str:
    more = f" and {len(keys) - MAX_NAMED} more" if keys[MAX_NAMED:] else ""
    return ", ".join(keys[:MAX_NAMED]) + more
