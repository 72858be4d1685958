"""A project's one gate: its functions' records, and whatever plugins keep true beside them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mathema.errors import MathemaError
from mathema.registry import registry
from mathema.results import Finding, Record, Report
from mathema.run.exhibits import origins, with_exhibits
from mathema.run.session import Session
from mathema.settings import project_settings
from mathema.sources.places import project_root

from .freshness import Environment
from .store import Store
from .verifying import Verification

if TYPE_CHECKING:
    from mathema.plugin import Gate


def gate(
    run: Session, keys: Sequence[str] = (), everything: bool = False, exhibits: bool = False
) -> Report:
    """Verify the functions with these keys, or the whole project."""
    verification = Verification(run)
    functions = verification.find(keys)
    _refuse_second_store(run.root, [each.found.file for each in functions.values()])
    report = verification.update(everything)
    report.findings += run.findings
    if exhibits:
        found = origins(each.found for each in functions.values())
        report.records = with_exhibits(run, report.records, found)
    for name, plugin in () if keys or run.shard[0] > 1 else plugin_gates(run.root, report.errors):
        try:
            given = plugin.verify(run.root, everything)
            report.records += [_unprovable(each) for each in given if isinstance(each, Record)]
            report.findings += [each for each in given if isinstance(each, Finding)]
        except MathemaError as error:
            report.errors.append(str(error))
        except Exception as error:
            if os.environ.get("MATHEMA_DEBUG"):
                raise
            report.errors.append(f"the `{name}` gate failed: {type(error).__name__}: {error}")
    if functions and not run.share(functions):
        report.findings.append(Finding("shard", "", "this shard is empty", fails=False))
    elif not (report.records or report.errors or any(each.fails for each in report.findings)):
        hint = "write a claim under `Claims:` in a docstring, or in a *.claims.yaml file"
        report.errors.append(f"nothing found to verify in {', '.join(keys) or run.root}; {hint}")
    return report


def _refuse_second_store(root: Path, files: Sequence[str]) -> None:
    """Records made here would know nothing of the locks and acceptances of a project inside."""
    if _has_records(root):
        return
    for inner in sorted({project_root(each) for each in {Path(file).parent for file in files}}):
        if inner != root and inner.is_relative_to(root) and _has_records(inner):
            name = inner.relative_to(root).as_posix()
            raise MathemaError(
                f"`{name}` has records of its own; run `mathema verify --root {name}`"
            )


def _has_records(root: Path) -> bool:
    return (root / ".mathema" / "verified").is_dir()


def _unprovable(record: Record) -> Record:
    return replace(record, results=tuple(replace(r, provable=False) for r in record.results))


def plugin_gates(root: Path, errors: list[str]) -> Iterator[tuple[str, Gate]]:
    """The gates that a project sets up. One that cannot run is an error, and never a pass."""
    tables = [name for name, value in project_settings(root).items() if isinstance(value, dict)]
    present = [*tables, *os.listdir(root)]
    if not (tables or Environment(Store(root)).has_gate(present)):
        return
    providers = registry().providers("gates", present)
    for table in sorted({*tables} - {trigger for each in providers for trigger in each.triggers}):
        cause = f"no installed plugin reads [tool.mathema.{table}]; is its extra installed?"
        errors.append(f"{root / 'pyproject.toml'}: {cause}")
    for provider in providers:
        if (loaded := registry().load(provider)) is None:
            errors.append(f"the `{provider.name}` gate failed to load; `mathema plugins` says why")
        else:
            yield provider.name, loaded
