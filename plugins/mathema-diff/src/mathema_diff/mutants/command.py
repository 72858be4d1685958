"""`mathema mutate`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

import click
from mathema.cli.options import finish, running_options, session
from mathema.output.json_format import strict_json
from mathema.reporting import printable
from mathema.results import Finding, Report
from mathema.run.session import Session

from .judging import Judge, Judged, Mutated
from .suggesting import suggestions

VERSION = 1


@click.command("mutate")
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option(
    "--fail-under",
    type=click.FloatRange(0, 100),
    default=0,
    metavar="PERCENT",
    help="Fail if the claims kill a smaller share of the mutants that differ.",
)
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    show_default=True,
)
@running_options
def command(targets: tuple[str, ...], fail_under: float, format_: str, **running: Any) -> None:
    """Show the small wrong versions of a function that every one of its claims still passes.

    With no target, each function that has a declared claim is mutated. No source is changed.
    """
    with session(**running) as run:
        results = _mutate(run, targets)
    if not results and not run.errors:
        run.errors.append(f"no function with a claim was found in {', '.join(targets) or run.root}")
    report = Report(errors=run.errors, findings=run.findings, root=str(run.root))
    if _score(results) < fail_under:
        said = f"the claims kill {_score(results):.0f}% of the mutants, under {fail_under:g}%"
        report.findings.append(Finding("mutants", "", said))
    show = _json if format_ == "json" else _text
    finish(report, lambda finished: show(results, finished), None)


def _mutate(run: Session, targets: Sequence[str]) -> list[Mutated]:
    claimed = [(found, run.tasks(found)) for found in run.find(targets) if found.claims]
    judges = [Judge(run, found, tasks) for found, tasks in claimed if tasks]
    edits = dict(run.each(Judge.edits, judges))
    results = {judge: Mutated(judge.found) for judge in edits}
    work = [(judge, edit) for judge in edits for edit in edits[judge]]
    run.advance(0, len(work))
    for done, ((judge, _), judged) in enumerate(run.each(lambda e: e[0].judged(e[1]), work), 1):
        results[judge].mutants.append(judged)
        run.advance(done, len(work))
    weak = [judge for judge, each in results.items() if each.count("survived")]
    for judge, texts in run.each(lambda each: suggestions(each, _survivors(results[each])), weak):
        results[judge].suggestions = texts
    return list(results.values())


def _survivors(result: Mutated) -> list[Judged]:
    return [each for each in result.mutants if each.fate == "survived"]


def _total(results: Sequence[Mutated], fate: Any) -> int:
    return sum(each.count(fate) for each in results)


def _score(results: Sequence[Mutated]) -> float:
    killed, survived = _total(results, "killed"), _total(results, "survived")
    return 100 * killed / (killed + survived) if survived else 100.0


def _text(results: Sequence[Mutated], report: Report) -> str:
    blocks = ["\n".join(map(printable, _lines(each))) for each in results if each.count("survived")]
    blocks += [printable(each.message) for each in report.findings]
    counts = [
        f"{count} {fate}"
        for fate in ("killed", "survived", "equivalent", "undecided")
        if (count := _total(results, fate))
    ]
    functions = f"{len(results)} function{'s' * (len(results) != 1)}"
    summary = f"{functions}: {', '.join(counts) or 'no mutant'}; score {_score(results):.0f}%"
    return "\n\n".join([*blocks, summary] if results else blocks)


def _lines(result: Mutated) -> Iterator[str]:
    name = result.found.file.replace("\\", "/").rpartition("/")[2]
    differing = result.count("survived") + result.count("killed")
    yield f"{result.found.location.key} · {result.count('survived')} of {differing} mutants survive"
    for each in _survivors(result):
        found = each.comparison
        assert found
        yield f"  {name}:{each.edit.line}  `{each.edit.was}` changed to `{each.edit.now}`"
        yield f"      {found.call} {found.old}; the mutant {found.new}"
    yield from (f"  add the claim: {each}" for each in result.suggestions)


def _json(results: Sequence[Mutated], report: Report) -> str:
    functions = [
        {
            "key": each.found.location.key,
            "file": each.found.file,
            "mutants": list(map(_mutant_data, each.mutants)),
            "suggestions": each.suggestions,
        }
        for each in results
    ]
    document = {
        "version": VERSION,
        "exit_code": report.exit_code,
        "errors": report.errors,
        "score": _score(results),
        "functions": functions,
    }
    return json.dumps(strict_json(document), indent=2)


def _mutant_data(judged: Judged) -> dict[str, Any]:
    edit = {"line": judged.edit.line, "was": judged.edit.was, "now": judged.edit.now}
    witness = judged.comparison and judged.comparison.witness
    return {**edit, "fate": judged.fate, "witness": witness}
