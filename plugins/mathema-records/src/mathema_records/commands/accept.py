"""`mathema accept`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import click
from mathema.cli.options import running_options, session
from mathema.errors import MathemaError
from mathema.output.text import printable, record_text
from mathema.results import Record
from mathema.run.session import Session, parsed
from mathema.sources.claim import Claim, named
from mathema.sources.targets import Found

from .. import deciding
from ..acceptances import KINDS, salvage
from ..entries import result_of
from ..store import Damaged, Stored
from ..verifying import Verification
from ..writing import add_claim, home_of
from .asking import attester, confirm


@click.command("accept")
@click.argument("target", metavar="KEY")
@click.argument("name", required=False, metavar="[CLAIM]")
@click.option("--as", "kind", required=True, type=click.Choice(list(KINDS), case_sensitive=False))
@click.option(
    "--claim",
    "text",
    metavar="TEXT",
    help="In place of CLAIM: a claim that is not declared. The record keeps it.",
)
@click.option(
    "--corrected",
    metavar="CLAIM",
    help="With `discovery`: what is true instead. It is checked, then added to a claims file.",
)
@click.option("--note", default="", help="Why.")
@click.option("--yes", is_flag=True, help="Do not ask. A PIN is still asked for.")
@running_options
def command(
    target: str,
    name: str | None,
    kind: str,
    text: str | None,
    corrected: str,
    note: str,
    yes: bool,
    **running: Any,
) -> None:
    """Record a decision about a claim, bound to the function's present form.

    `evidence` lets a `holds` pass --require proven. `risk` lets an `unknown` pass --lenient.
    `discovery` says that a falsification is right about the code. `historical` retires a claim, or
    with no CLAIM all of them. `reconciled` checks afresh and seals a merged or moved record.
    """
    if corrected and kind != "discovery":
        raise click.UsageError("--corrected goes with `--as discovery`")
    if text is not None and (name or kind == "reconciled"):
        raise click.UsageError("--claim takes the place of CLAIM")
    given = [] if text is None else named(parsed([Claim(text)]))
    name = given[0].name if given else name

    def ask(question: str) -> deciding.Attest:
        if not yes:
            confirm(question)
        return attester("flag" if yes else "prompt")

    with session(**running) as run:
        verification = Verification(run, given)
        key, function = deciding.one_function(verification, target)
        if kind == "reconciled":
            _show_what_is_kept(key, verification.records.get(key))
            deciding.reconcile(verification, key, note, ask(f"Check `{key}` afresh and seal it?"))
            click.echo(printable(f"reconciled {key}"))
            return
        record = _current_record(verification, key, kind)
        names = deciding.chosen_claims(record, name, kind)
        results = tuple(result_of(each, record.claims[each]) for each in names)
        click.echo(record_text(Record(key, results, record.form, tuple(record.effects))))
        better = function and corrected and _passing(run, function.found, f"{name}", corrected)
        attest = ask(f"Accept {', '.join(f'`{each}`' for each in names)} as {kind}?")
        deciding.accept(verification.store, record, names, kind, note, attest)
        click.echo(printable(f"accepted {key} {', '.join(names)} as {kind}"))
        if function and better:
            add_claim(*home_of(run.root, function.found), better)
            verification = Verification(run)
            verification.find([target])
            verification.update()
            click.echo(printable(f"added `{better.name}`: {better.text}"))


def _show_what_is_kept(key: str, record: Stored | Damaged | None) -> None:
    if record is None:
        raise MathemaError(f"`{key}` has no record to reconcile; `mathema verify` makes one")
    record = salvage(key, record) if isinstance(record, Damaged) else record
    for each in record.acceptances:
        what = f"{each.get('claim', key)} as {each['as']}"
        click.echo(printable(f"keeps: {what}, by {each.get('by')} at {each['at']}"))


def _current_record(verification: Verification, key: str, kind: str) -> Stored:
    """The record once it is up to date. A claim that no longer fits the code can be retired."""
    report, function = verification.update(), verification.survey.functions.get(key)
    record = verification.store.read(key)
    excused = ("unattested", "deleted") if kind == "historical" else ("unattested",)
    faults = [f for f in report.findings if f.fails and f.key in ("", key)]
    problems = [each.message for each in faults if each.kind not in excused]
    if kind != "historical" or not isinstance(record, Stored):
        problems += report.errors
    if problems or not isinstance(record, Stored) or not record.claims:
        raise MathemaError("\n".join(problems) or f"`{key}` has no declared claim")
    return replace(record, form=function.fingerprint.form) if function else record


def _passing(run: Session, found: Found, name: str, text: str) -> Claim:
    taken = {each.name for each in found.claims}
    names = (f"{name}_corrected{i if i > 1 else ''}" for i in range(1, len(taken) + 2))
    (claim,) = named(parsed([Claim(text, next(n for n in names if n not in taken))]))
    records = run.check([(found, run.tasks(replace(found, named=True), [claim]))])
    if run.errors:
        raise MathemaError("\n".join(run.errors))
    click.echo(record_text(records[0]))
    if not records[0].ok:
        click.echo("the corrected claim does not pass; nothing was accepted", err=True)
        raise click.exceptions.Exit(1)
    return claim
