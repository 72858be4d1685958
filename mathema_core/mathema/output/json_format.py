"""A report as JSON."""

from __future__ import annotations

import json
import math
from dataclasses import asdict
from typing import Any

from ..results import Record, Report

VERSION = 1


def strict_json(value: Any) -> Any:
    """JSON has no nan, infinity or complex number, so those become their text."""
    if isinstance(value, dict):
        return {name: strict_json(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [strict_json(each) for each in value]
    unfit = isinstance(value, complex) or (isinstance(value, float) and not math.isfinite(value))
    return repr(value) if unfit else value


def record_data(record: Record, report: Report) -> dict[str, Any]:
    """A record as plain data."""
    claims = [
        {**asdict(result), "verdict": result.verdict, "passes": report.passes(result)}
        for result in record.results
    ]
    fields = {n: value for n, value in vars(record).items() if n not in ("results", "exhibits")}
    return {**fields, "claims": claims}


def render(report: Report) -> str:
    """The whole run."""
    document = {
        "version": VERSION,
        "exit_code": report.exit_code,
        "errors": report.errors,
        "findings": [asdict(finding) for finding in report.findings],
        "functions": [record_data(record, report) for record in report.records],
    }
    return json.dumps(strict_json(document), indent=2)
