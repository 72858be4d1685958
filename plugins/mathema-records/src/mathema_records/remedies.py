"""Commands that a report offers, written so that they run from where the report was made."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from mathema.origins import is_project_file
from mathema.results import Record, Report, Result
from mathema.sources.targets import import_paths, locate_file


def remedy(record: Record, result: Result, report: Report) -> str:
    """The line that a report prints under a claim that can be accepted."""
    command = accept_command(record, result, report)
    is_rounding = any(probe.verdict == "proven" or probe.blame for probe in result.probes)
    lead = "to accept the loss" if is_rounding else "if it is only rounding, to accept the loss"
    return command and f"{lead}: {command}"


def accept_command(record: Record, result: Result, report: Report) -> str:
    """What accepts a claim that fails only in its computation; empty for any other."""
    falsified = {probe.line for probe in result.probes if probe.verdict == "falsified"}
    is_loss = "computation" in falsified and "mathematics" not in falsified
    if not is_loss or report.passes(result) or not result.provable:
        return ""
    if result.file or record.why:  # it is declared, or its record keeps it
        claim = [result.name]
    elif report.root:
        claim = ["--claim", result.statement]
    else:
        return ""  # it was given from Python, perhaps for a function that has no file
    target = _target(record, Path(report.root))
    return shlex.join(["mathema", "accept", target, *claim, "--as", "discovery", *report.options])


def _target(record: Record, root: Path) -> str:
    """The key if the project can import the function by it, and otherwise `FILE:FUNCTION`."""
    if not (os.path.isfile(record.file) and is_project_file(record.file)):
        return record.key
    location = locate_file(Path(record.file), root)
    qualname = record.key.removeprefix(f"{location.module}.")
    if location.paths[0] in import_paths(root) or qualname == record.key:
        return record.key
    file = Path(location.file)
    shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    return f"{shown}:{qualname}"
