"""A report as SARIF 2.1.0: one result for all that did not simply pass."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mathema import Report, __version__
from mathema.reporting import Place, Row, headline, repository_of, rows

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"error": "error", "failure": "error", "warning": "warning", "note": "note"}
_RULES = {  # what each means, and what to do about it
    "error": ("Something could not be checked", "Fix the cause that the message names."),
    "falsified": (
        "An input breaks the claim",
        "Run the input in the message, then fix the code or correct the claim.",
    ),
    "unknown": (
        "The claim could not be decided",
        "Do what the message says, or accept the risk with `mathema accept`.",
    ),
    "holds": (
        "The claim survived its runs, but is not proven",
        "The message says what stopped the proof. Remove that, or accept the evidence.",
    ),
    "invalidated": (
        "A claim that held now fails",
        "Undo the change that broke it, or accept the discovery with `mathema accept`.",
    ),
    "weakened": (
        "A claim's verdict is weaker than it was",
        "`mathema review` shows what changed.",
    ),
    "lock": ("A lock was broken", "Restore the function, or have a person run `mathema unlock`."),
    "damaged": ("A record is not as mathema wrote it", "Restore the file from git."),
    "skipped": (
        "A module was not checked, as importing it tries a side effect",
        "Move the effect into a function, or behind a test of `__name__`.",
    ),
}


def render(report: Report) -> str:
    """The whole run. An error is a result too, since few viewers show notifications.

    What was accepted is no result: GitHub ignores `suppressions`, and would open an alert for it.
    """
    listed = [row for row in rows(report) if row.level != "pass"]
    found = [row for row in listed if not row.accepted]
    rules = [_rule(kind) for kind in sorted({row.kind for row in found})]
    invocation = {
        "executionSuccessful": not report.errors,
        "exitCode": report.exit_code,
        "exitCodeDescription": headline(report),
        "toolExecutionNotifications": [
            {"level": _LEVELS[row.level], "message": _message(f"{row.title}\n{row.text}")}
            for row in listed
            if row.level == "error" or row.accepted
        ],
    }
    # GitHub rejects a file in which a result has no location.
    root = Path(report.root).resolve()
    project = Place((root / "pyproject.toml").relative_to(repository_of(root)).as_posix())
    run = {
        "tool": {"driver": {"name": "mathema", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(row, row.place if row.place.path else project) for row in found],
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(kind: str) -> dict[str, Any]:
    meaning, remedy = _RULES.get(kind, (f"mathema reports: {kind}", "Do what the message says."))
    return {
        "id": kind,
        "shortDescription": _message(meaning),
        "fullDescription": _message(f"{meaning}. {remedy}"),
        "help": _message(remedy),
    }


def _message(text: str) -> dict[str, str]:
    """Braces would be placeholders, and `[text](target)` a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _result(row: Row, place: Place) -> dict[str, Any]:
    region = {"startLine": place.line or 1}
    if place.column:
        region |= {"startColumn": place.column, "endColumn": place.last_column + 1}
    uri = quote(place.path, errors="backslashreplace")
    artifact = {"uri": uri, "uriBaseId": "%SRCROOT%"}
    return {
        "ruleId": row.kind,
        "level": _LEVELS[row.level],
        "message": _message(f"{row.title}\n{row.text}"),
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
    }
