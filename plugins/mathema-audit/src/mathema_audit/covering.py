"""Which statements of each function are reached by proofs, by draws and by tests."""

from __future__ import annotations

import ast
import importlib.util
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mathema.errors import ClaimError, MathemaError
from mathema.run.session import Session
from mathema.run.supervisor import Lost
from mathema.run.tasks import Task, placed
from mathema.sources.targets import Found

from .listing import listing
from .stored import Store, Stored, definitions, kept_claims
from .tracing import Lines, Traced, trace_claim

_NO_COVERAGE = (
    "coverage.py is not installed; `pip install coverage` adds the lines that tests reach"
)


@dataclass
class Covered:
    """A function's statements, each by its first line. The first three lists may overlap."""

    key: str
    file: str
    line: int
    statements: list[int]
    proofs: list[int]
    draws: list[int]
    tests: list[int]
    missing: list[int]


@dataclass
class Coverage:
    """`notes` say what was left out, and why."""

    functions: list[Covered] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tests_failed: bool = False

    def total(self, column: str) -> int:
        """How many statements are in one of the lists."""
        return len({(each.file, n) for each in self.functions for n in getattr(each, column)})


def coverage(run: Session, targets: Sequence[str], data: Path | None, run_tests: bool) -> Coverage:
    """Check the project's declared claims under a tracer, and add coverage.py's lines."""
    result, store = Coverage(), Store(run.root)
    if run_tests:
        data = _run_tests(store, result)
    tested = _tested_lines(data, run.root, result.notes)
    listed = listing(run, targets)
    result.notes += listed.skipped
    proofs, draws = _claimed_lines(run, listed.functions, result.notes)
    for found in listed.functions:
        spans, path = _statements(found), os.path.realpath(found.file)
        statements = sorted({*spans.values()})
        reached = [
            sorted({spans[line] for line in spans.keys() & lines.get(path, set())})
            for lines in (proofs, draws, tested)
        ]
        missing = sorted(set(statements).difference(*reached))
        place = found.location.key, store.shown(found.file), found.line
        if statements:
            result.functions.append(
                Covered(*place, statements, reached[0], reached[1], reached[2], missing)
            )
    return result


def _claimed_lines(
    run: Session, functions: Sequence[Found], notes: list[str]
) -> tuple[Lines, Lines]:
    """The lines run under proven claims, and under those that only hold."""

    def trace(task: Task) -> Traced:
        try:
            traced: Traced = run.pool.run(trace_claim, [task], run.settings)
            return traced
        except Lost:
            return Traced("unknown")
        except ClaimError as error:
            raise placed(error, task.claim) from None

    records = Store(run.root).read_all()
    for found in functions:
        if isinstance(record := records.get(found.location.key), Stored):
            names = {each.name for each in found.claims}
            found.claims += [each for each in kept_claims(record) if each.name not in names]
    proofs: Lines = {}
    draws: Lines = {}
    tasks = [task for found in functions if found.claims for task in run.tasks(found)]
    for task, traced in run.each(trace, tasks):
        if traced.verdict in ("proven", "holds"):
            for file, lines in traced.lines.items():
                into = proofs if traced.proven else draws
                into.setdefault(os.path.realpath(file), set()).update(lines)
        elif traced.verdict and task.claim:
            notes.append(
                f"{task.key}: `{task.claim.name}` is {traced.verdict}, so it covers nothing"
            )
    return proofs, draws


def _run_tests(store: Store, result: Coverage) -> Path:
    if importlib.util.find_spec("coverage") is None:
        raise MathemaError(_NO_COVERAGE)
    data = store.cache / "coverage"
    with store.writing():
        data.unlink(missing_ok=True)
    runner = "pytest" if importlib.util.find_spec("pytest") else "unittest"
    tool, options = [sys.executable, "-m", "coverage"], {"cwd": store.root, "stdout": 2}
    options["env"] = {**os.environ, "COVERAGE_FILE": str(data)}
    status = subprocess.call([*tool, "run", "-m", runner], **options)  # type: ignore[arg-type]
    if not data.exists():  # the project's settings ask for a file for each process
        subprocess.call([*tool, "combine", "--quiet"], **options)  # type: ignore[arg-type]
    if status:
        result.notes.append(f"the tests did not pass: {runner} exited with {status}")
        result.tests_failed = True
    return data


def _tested_lines(given: Path | None, root: Path, notes: list[str]) -> Lines:
    path = given or root / os.environ.get("COVERAGE_FILE", ".coverage")
    try:
        from coverage import CoverageData, CoverageException
    except ImportError:
        if given:
            raise MathemaError(_NO_COVERAGE) from None
        notes.append(_NO_COVERAGE)
        return {}
    if not path.is_file():
        notes.append(f"no {path.name} file; --run-tests adds the lines that tests reach")
        return {}
    try:
        data = CoverageData(str(path))
        data.read()
        lines = {
            os.path.realpath(root / f): {*(data.lines(f) or ())} for f in data.measured_files()
        }
    except CoverageException as error:
        raise MathemaError(f"cannot read {path}: {error}") from None
    measured = path.stat().st_mtime
    for file in sorted(filter(os.path.isfile, lines)):
        if os.path.getmtime(file) > measured:
            notes.append(
                f"{Store(root).shown(file)} changed after the tests ran; they are left out"
            )
            del lines[file]
    return lines


def _statements(found: Found) -> dict[int, int]:
    """For each line of a function's body, the first line of the innermost statement there."""
    spans: dict[int, int] = {}
    for each in definitions(found.file):
        if each.line == found.line and isinstance(
            each.node, ast.FunctionDef | ast.AsyncFunctionDef
        ):
            for statement in filter(_runs, _inside(each.node)):
                lines = range(statement.lineno, (statement.end_lineno or 0) + 1)
                spans |= dict.fromkeys(lines, statement.lineno)
    return spans


def _inside(function: ast.AST) -> Iterator[ast.stmt]:
    """Outer statements first."""
    return (
        node for node in ast.walk(function) if isinstance(node, ast.stmt) and node is not function
    )


def _runs(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr | ast.AnnAssign):
        is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        return not (is_text or statement.value is None)
    return not isinstance(statement, ast.Global | ast.Nonlocal)
