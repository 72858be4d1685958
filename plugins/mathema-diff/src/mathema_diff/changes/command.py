"""`mathema diff`."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

import click
from mathema.cli.options import finish, renderer, root_of, running_options, session
from mathema.errors import ClaimError, MathemaError
from mathema.output.json_format import strict_json
from mathema.registry import registry
from mathema.results import Report
from mathema.sources.claim import Claim

from ..versions.comparing import Wanted
from ..versions.usage import domain_clauses
from . import showing
from .diffing import Diff, diff, document
from .trees import History

VERSION = 1


@click.command("diff")
@click.argument("words", nargs=-1, metavar="[REV] [TARGET]...")
@click.option(
    "--for",
    "domains",
    multiple=True,
    metavar="DOMAIN",
    help="Narrow a parameter's values, as in 'x in [0, 1]'. Repeatable.",
)
@click.option(
    "--format",
    "format_",
    default="text",
    show_default=True,
    help="text, json, markdown, or any format of `check`.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the report to this file.",
)
@running_options
def command(
    words: tuple[str, ...],
    domains: tuple[str, ...],
    format_: str,
    output: Path | None,
    **running: Any,
) -> None:
    """Prove that a change altered nothing, or show an input on which it did.

    Each function that changed, or reaches something that changed, is compared with its self at the
    merge base with REV, by default HEAD. It needs no claim, and nothing is stored.
    """
    own = {"text": showing.text, "markdown": showing.markdown, "json": _json}.get(format_.lower())
    render = None if own else renderer(format_)
    root, found = root_of(running["root"]), Diff("")
    report = Report(root=str(root))
    try:
        wanted = Wanted(tuple(clause for each in domains for clause in _clauses(each)))
        has_revision = bool(words) and _is_revision(words[0], root)
        history = History.since(root, words[0] if has_revision else "HEAD")
        with session(**running) as run:
            found = diff(run, history, words[has_revision:], wanted)
        report.errors, report.findings = run.errors, run.findings
    except MathemaError as error:
        report.errors.append(str(error))
    report.records = showing.records(found)
    finish(report, render or (lambda finished: own(found, finished)), output)  # type: ignore[misc]


def _is_revision(word: str, root: Path) -> bool:
    if os.path.exists(word.partition(":")[0]):
        return False
    asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{word}^{{commit}}")
    is_commit = bool(registry().api("records").git(root, *asked, may_fail=True))
    # What cannot be a target is taken for a mistyped revision, so that the error says so.
    return is_commit or not (word.replace(".", "").replace(":", "").isidentifier() or ".py" in word)


def _clauses(text: str) -> tuple[str, ...]:
    """Each of `x in [0, 1], y in Z` as a clause of its own, so that it applies where it can."""
    lead = "" if text.split()[:1] == ["for"] else "for "
    claim = Claim(f"{lead}{text}, f() == 0")
    statement = claim.statement
    if statement.premises or statement.lets or not statement.domains:
        raise ClaimError(f"--for takes domains such as `x in [0, 1]`, not `{text}`")
    return domain_clauses(claim)


def _json(found: Diff, report: Report) -> str:
    data = document(found, report.errors, report.findings)
    return json.dumps(
        strict_json({"version": VERSION, "exit_code": report.exit_code, **data}), indent=2
    )
