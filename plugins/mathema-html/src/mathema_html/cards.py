"""What the page says of each function and claim, ready for the templates."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

import mathema
from markupsafe import Markup
from mathema import MathemaError, Record, Report, Result
from mathema.reporting import Slice, next_step

from . import mathml
from .formulas import equations
from .listings import Line, listings

# The gravest first. Each is also a filter and a class in the style sheet.
KINDS = (
    "error", "finding", "invalidated", "falsified", "unknown", "weakened", "warning", "accepted",
    "note", "holds", "proven",
)  # fmt: skip


@dataclass(frozen=True)
class Figures:
    """A slice's plots, with what their captions need."""

    data: Slice
    values: Markup
    legend: list[Markup]
    errors: Markup | None
    worst: str  # the largest relative error
    gap: Markup | None  # between two sides, if the values are too close to show the failure
    gap_side: int | None


@dataclass(frozen=True)
class Item:
    """A stated claim, or a built-in one that found a fault."""

    result: Result
    kind: str
    fails: bool
    relation: Markup | None  # None if the statement is not in the claim language
    clauses: list[tuple[str, Markup]]
    remarks: list[str]
    figures: Figures | None


@dataclass(frozen=True)
class Card:
    """One function, or one document."""

    record: Record
    place: str
    items: list[Item]
    builtin: dict[str, list[Result]]  # the other built-in claims, under a heading
    figures: Figures | None  # of the function alone, if it has no item
    formula: list[Markup]
    listings: list[tuple[str, list[Line]]]

    @property
    def gravity(self) -> tuple[bool, int]:
        """Lower is graver."""
        ranks = [(not each.fails, KINDS.index(each.kind)) for each in self.items]
        return min(ranks, default=(True, len(KINDS)))

    @property
    def needs_attention(self) -> bool:
        """Whether it has a failure, a doubt or a warning."""
        return self.gravity < (True, KINDS.index("accepted"))


def card_of(record: Record, report: Report) -> Card:
    """Everything about one record."""
    listed = [r for r in record.results if not r.builtin or _is_fault(r) or r.status or r.accepted]
    items = [_item(record, result, report) for result in listed]
    items.sort(key=lambda each: (not each.fails, KINDS.index(each.kind)))
    builtin: dict[str, list[Result]] = {}
    for result in (each for each in record.results if each not in listed):
        shape = {"proven": "shape, proven", "holds": "shape, in every run", "falsified": "not"}
        if heading := shape.get(result.verdict) if result.description else result.verdict:
            builtin.setdefault(heading, []).append(result)
    formula = next((each.formula for each in record.exhibits.values() if each and each.formula), ())
    located = replace(record, file=record.file and os.path.join(report.root, record.file))
    return Card(
        record,
        _shown(record.file, report) + f":{record.line}" * bool(record.file and record.line),
        items,
        builtin,
        _figures(record, record.results[0]) if record.results and not items else None,
        equations(formula),
        [
            (_shown(file, report) * (file != located.file), lines)
            for file, lines in listings(located)
        ],
    )


def _is_fault(result: Result) -> bool:
    return result.verdict == "falsified" and not result.description


def _shown(file: str, report: Report) -> str:
    """A path that says nothing of the machine: from the project's folder, or else the bare name."""
    inside = os.path.join(report.root, "")
    if report.root and file.startswith(inside):
        return file.removeprefix(inside).replace(os.sep, "/")
    return os.path.basename(file) if os.path.isabs(file) else file


def _item(record: Record, result: Result, report: Report) -> Item:
    fails, kind = not report.passes(result), result.status or result.verdict
    if (
        not fails
        and result.accepted not in ("", "lapsed")
        and not replace(result, accepted="").passes()
    ):
        kind = "accepted"
    elif not fails and result.builtin and kind == "falsified":
        kind = "warning"
    relation, clauses = None, []
    if not result.builtin:
        try:
            statement = mathema.claim(result.statement).statement
            relation = mathml.math(statement.relation)
            clauses = mathml.clauses(statement)
        except (MathemaError, RecursionError):
            relation = None
    remarks = list(_remarks(result, fails))
    return Item(result, kind, fails, relation, clauses, remarks, _figures(record, result))


def _remarks(result: Result, fails: bool) -> Iterator[str]:
    if result.status:
        now = "is now falsified" if result.status == "invalidated" else "now has a weaker verdict"
        yield f"This claim passed before, and {now}."
    if result.accepted == "lapsed":
        yield "Its acceptance lapsed, because the form, the claim or the verdict changed."
    elif result.accepted:
        yield f"Accepted as {result.accepted}{', which needs `--lenient`' * fails}."
    if result.verdict == "holds" and fails:
        yield "`holds` does not pass `--require proven`."
    if step := next_step(result):
        yield f"Next: {step}."


def _figures(record: Record, result: Result) -> Figures | None:
    exhibit = record.exhibits.get(result.name)
    if not exhibit or not (data := exhibit.slice):
        return None
    from . import plots  # matplotlib takes longer to import than a plain page takes to write

    salt, known = f"{record.key} {result.name}", [e for e in data.errors if not math.isnan(e)]
    worst, side = max(known, default=0.0), plots.hidden_side(data)
    return Figures(
        data,
        plots.values_plot(data, salt),
        [mathml.math(term) for term, _ in data.sides[: plots.MAX_SIDES]],
        plots.error_plot(data, salt) if worst else None,
        "" if not known else plots.short(worst, 2).replace("inf", "∞"),
        plots.gap_plot(data, side, salt) if side else None,
        side,
    )
