"""Compare each function that changed with its old self."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from mathema.errors import ImportEffect, MathemaError, TargetError
from mathema.results import Finding
from mathema.run.session import NOT_LIBRARY_CODE, Session
from mathema.run.supervisor import Lost, Pool
from mathema.sources.targets import Location, locate_file

from ..versions.comparing import Comparison, Wanted, compare
from ..versions.sides import Version
from .nameless import nameless_parts
from .pairing import Change, changes
from .reaching import has_lost_a_function, reached_by
from .surveying import Function, survey
from .trees import History, lay_out

MODULES_A_TASK = 8


@dataclass(frozen=True)
class Row:
    """The verdict on one function."""

    key: str
    file: str
    line: int
    cause: str
    comparison: Comparison

    def data(self) -> dict[str, Any]:
        """As `--format json` gives it."""
        found = asdict(self.comparison)
        return {"key": self.key, **found, "cause": self.cause, "file": self.file, "line": self.line}


@dataclass
class Diff:
    """A whole run."""

    commit: str
    rows: list[Row] = field(default_factory=list)


def diff_data(run: Session, revision: str, targets: Sequence[str]) -> dict[str, Any]:
    """What `mathema diff --format json` prints, without the version."""
    found = diff(run, History.since(run.root, revision), targets, Wanted())
    return document(found, run.errors, run.findings)


def document(found: Diff, errors: Sequence[str], findings: Sequence[Finding]) -> dict[str, Any]:
    """A run as plain data."""
    return {
        "base": found.commit,
        "errors": list(errors),
        "findings": [asdict(each) for each in findings],
        "functions": [row.data() for row in found.rows],
    }


def diff(run: Session, history: History, targets: Sequence[str | Location], wanted: Wanted) -> Diff:
    """What cannot be loaded goes into the session's errors or findings."""
    with Pool() as old_pool:
        for pool in (run.pool, old_pool):
            pool.warm(1, for_checking=True)
        named = [each for target in targets for each in run.locate(target)]
        changed = history.changed()
        reached = reached_by(changed, run.root)
        files = [each for each in reached if _is_wanted(run.root, each, changed.get(each), named)]
        rows = []
        if files:
            with _old_tree(run.root, changed) as folder:
                data = [each for each in changed if each.suffix != ".py"]
                rows = _Differ(run, old_pool, folder, wanted, data).rows(files, named)
    if targets and not rows:
        run.find(targets)  # which reports a name that stands for nothing
    return Diff(history.commit, rows)


def _is_wanted(root: Path, file: Path, was: bytes | None, named: Sequence[Location]) -> bool:
    """A function may have moved, so a module that has lost one is wanted whatever is named."""
    if any(each.file == str(root / file) for each in named):
        return True
    module = f"{locate_file(root / file, root).module}."
    is_named = any(module.startswith(f"{e.key}.") or e.key.startswith(module) for e in named)
    is_wanted = is_named or not named or has_lost_a_function(was, root / file)
    return is_wanted and not NOT_LIBRARY_CODE.fullmatch(file.name)


@contextmanager
def _old_tree(root: Path, changed: Mapping[Path, bytes | None]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="mathema-") as scratch:
        folder = Path(scratch).resolve() / root.name
        lay_out(root, changed, folder)
        yield folder


class _Differ:
    def __init__(
        self, run: Session, old_pool: Pool, old_root: Path, wanted: Wanted, data: Sequence[Path]
    ) -> None:
        self._run, self._old_pool, self._old_root, self._wanted = run, old_pool, old_root, wanted
        self._data = data  # the files that changed and are not Python

    def rows(self, files: Sequence[Path], named: Sequence[Location]) -> list[Row]:
        with ThreadPoolExecutor(1) as thread:
            old = thread.submit(self._survey, self._old_pool, self._old_root, files)
            after = self._survey(self._run.pool, self._run.root, files)
            before = old.result()
        loaded = [file for file in files if self._has_loaded(file, before[file], after[file])]
        sides = ([f for file in loaded for f in side[file]] for side in (before, after))
        found = _chosen(changes(*sides), named)
        return [row for _, row in self._run.each(self._row, found)]

    def _survey(self, pool: Pool, root: Path, files: Sequence[Path]) -> dict[Path, Any]:
        found: dict[Path, Any] = {file: [] for file in files}
        pending = [file for file in files if (root / file).is_file()]
        size, data = MODULES_A_TASK, [root / each for each in self._data]
        while pending:
            group, folder = pending[:size], str(self._moved(Path.cwd(), root))
            locations = [self._locate(file, root) for file in group]
            try:
                surveyed = pool.run(survey, [locations, folder, data], self._run.settings)
            except Lost as lost:
                if size > 1:
                    size = 1
                    continue
                surveyed = [TargetError(f"importing `{locations[0].module}` {lost.how}")]
            found |= dict(zip(group, surveyed, strict=True))
            pending = pending[size:]
        return found

    def _moved(self, path: Path, root: Path) -> Path:
        """A folder of the project, as it is in this tree."""
        path = path.resolve()
        if not path.is_relative_to(self._run.root):
            return path
        there = root / path.relative_to(self._run.root)
        return there if there.is_dir() else root

    def _locate(self, file: Path, root: Path) -> Location:
        """Wherever Python would find the project's modules, it must find this tree's."""
        location = locate_file(root / file, root)
        installed = (
            p for p in sys.path if "site-packages" not in Path(p).parts and os.path.isdir(p)
        )
        own = [p for p in installed if Path(p).resolve().is_relative_to(self._run.root)]
        paths = (str(self._moved(Path(each), root)) for each in (*location.paths, *own))
        return replace(location, paths=tuple(dict.fromkeys(paths)))

    def _has_loaded(self, file: Path, before: Any, after: Any) -> bool:
        """A module that loaded and no longer does is an error. Any other failure is a note."""
        run, errors = (
            self._run,
            [each for each in (after, before) if isinstance(each, MathemaError)],
        )
        if not errors:
            return True
        said = str(errors[0]).replace(str(self._old_root), str(run.root))
        if errors == [after] and not isinstance(after, ImportEffect):
            run.errors.append(said)
        else:
            when = "" if errors[0] is after else "in the old version, "
            message = f"not compared: {when}{said}"
            run.findings.append(Finding("skipped", "", message, str(run.root / file), fails=False))
        return False

    def _row(self, change: Change) -> Row:
        found = change.function.found
        file = found.file.replace(str(self._old_root), str(self._run.root))
        return Row(change.function.key, file, found.line, change.cause, self._compare(change))

    def _compare(self, change: Change) -> Comparison:
        if not (change.old and change.new):
            return Comparison("added" if change.new else "removed")
        was, now = change.old.access, change.new.access
        if was and now and was != now:
            return Comparison("differs", f"was {was}, and is now {now}", call="(...)")
        if obstacle := change.old.member.obstacle or change.new.member.obstacle:
            return Comparison("unknown", f"it is not run, as {obstacle}")
        if change.is_only_spelling:
            return Comparison("identical", "It is the same code, and reaches the same code.")
        old = Version(change.old.source, self._old_pool, self._run.settings, change.old.settings)
        new = Version(change.new.source, self._run.pool, self._run.settings, change.new.settings)
        if change.has_same_settings and _is_only_renamed(old, new):
            return Comparison("identical", "Only the names of its helpers or constants changed.")
        return compare(old, new, self._wanted)


def _is_only_renamed(old: Version, new: Version) -> bool:
    try:
        before = old.ask(nameless_parts, old.source)
        return before is not None and before == new.ask(nameless_parts, new.source)
    except (Lost, MathemaError):  # which the comparison will report
        return False


def _chosen(found: Sequence[Change], named: Sequence[Location]) -> list[Change]:
    """Those that the targets name. An unnamed private helper is judged by its callers."""

    def is_named(function: Function, exactly: bool) -> bool:
        keys = (each.key for each in named)
        return any(
            function.key == k or (not exactly and function.key.startswith(f"{k}.")) for k in keys
        )

    def is_judged_alone(change: Change) -> bool:
        function = change.function
        # Each method is compared on objects that the constructor made.
        has_same_form = change.old and change.new and change.old.form == change.new.form
        only_makes = has_same_form and function.key.endswith(("__init__", "__post_init__"))
        is_public = function.is_public and not only_makes
        if is_public or function.found.claims or is_named(function, exactly=True):
            return True
        return not any(each.reaches(function) for each in public if each is not change)

    wanted = [each for each in found if not named or is_named(each.function, exactly=False)]
    public = [each for each in wanted if each.function.is_public]
    return list(filter(is_judged_alone, wanted))
