"""From targets on the command line to tasks, and from their results to a report."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ..errors import ClaimError, ImportEffect, MathemaError, NotFound, TargetError, did_you_mean
from ..registry import registry
from ..results import Finding, Record, Result
from ..settings import Settings
from ..sources.claim import Claim, named
from ..sources.docstrings import mentions_claims
from ..sources.places import project_root, source_files
from ..sources.targets import Found, Location, discover_each, import_paths, locate_file
from .supervisor import Lost, Pool
from .tasks import Checked, Task, perform_isolated, placed

if TYPE_CHECKING:
    from ..sources.files import Entry

T = TypeVar("T")
U = TypeVar("U")
Plan = Sequence[tuple[Found, Sequence[Task]]]
NOT_LIBRARY_CODE = re.compile(r"(setup|conftest|noxfile|conf|__main__|test_.*|.*_test)\.py")


@dataclass
class Session:
    """One run over a project. What cannot be done goes into `errors`, and the rest goes on."""

    root: Path
    pool: Pool
    settings: Settings = field(default_factory=Settings)
    jobs: int = 1
    errors: list[str] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)  # each name not found, with its error
    findings: list[Finding] = field(default_factory=list)  # the modules that were skipped
    met: dict[Location, bool] = field(default_factory=dict)  # true if only met in a folder
    shard: tuple[int, int] = (1, 1)
    delegate: tuple[Callable[[Task], Checked], int] | None = None  # and how many at once
    advance: Callable[[int, int], None] = lambda done, total: None  # noqa: E731

    def share(self, functions: Mapping[str, T]) -> list[T]:
        """This shard's part of the functions, by key."""
        return [functions[key] for key in sorted(functions)[self.shard[0] - 1 :: self.shard[1]]]

    def each(
        self, work: Callable[[T], U], items: Sequence[T], width: int = 0, in_order: bool = True
    ) -> Iterator[tuple[T, U]]:
        """Do the work for each item, several at once; yield those that succeed."""

        def attempt(item: T) -> U | MathemaError:
            try:
                return work(item)
            except MathemaError as error:
                return error

        threads = ThreadPoolExecutor(width or self.jobs)
        try:
            futures = {threads.submit(attempt, item): item for item in items}
            for future in futures if in_order else as_completed(futures):
                if not isinstance(outcome := future.result(), MathemaError):
                    yield futures[future], outcome
            for future in futures:
                error = future.result()
                if isinstance(error, MathemaError) and str(error) not in self.errors:
                    self.errors.append(str(error))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def find(
        self, targets: Sequence[str | Location], private: bool = False, classes: bool = False
    ) -> list[Found]:
        """The functions that the targets name, and the classes that have claims or all `classes`.

        With no target: every function of the project that has a declared claim.
        """
        from ..sources.files import read_entries

        locations = [each for target in targets for each in self.locate(target)]
        roots = [
            project_root(Path(folder))
            for folder in {os.path.dirname(e.file): 0 for e in locations if e.file}
        ]
        entries = read_entries([self.root, *roots], deep=not targets)
        sources = registry().service("declarations")
        if not targets:
            locations = sources.mentioning(self.root)
        scope = [Path(t).resolve() for t in targets or [str(self.root)] if isinstance(t, str)]
        optional = [each for each in locations if self.met.get(each) or not targets]
        idle, unclaimed = sources.triage(optional, entries if targets else (), private)
        failed: set[Location] = set()
        wanted = [e for e in locations if e not in (idle if targets else unclaimed)]
        every = list(self._discover(wanted, failed, unclaimed))
        keys = {each.location.key for each in every if targets}
        is_due = cache(lambda folder: any(map(Path(folder).is_relative_to, scope)))
        due = [e for e in entries if is_due(os.path.dirname(e.place))]
        due += sources.reexporting(entries, every) if targets and scope else []
        keyed = [p for e in due if e.key not in keys for p in self._locate_key(e.key, e)]
        every += [replace(each, named=not targets) for each in self._discover(keyed, failed)]
        found: dict[tuple[str, str], Found] = {}
        real = cache(os.path.realpath)
        for each in every:
            first = found.setdefault((each.location.key, real(each.file)), each)
            first.named |= each.named
        modules = [e.module for e in locations if not e.qualname and e.file]
        sources.attach(self, entries, list(found.values()), modules, {e.key for e in due})
        loaded = [each for each in locations if each not in failed]
        self.errors += [e for e in sources.unchecked(loaded, every) if e not in self.errors]
        return [
            each
            for each in found.values()
            if each.claims or (targets and (private or each.named or each.is_public))
            if each.claims or classes or not each.is_class
        ]

    def _discover(
        self, locations: Sequence[Location], failed: set[Location], spare: Container[Location] = ()
    ) -> Iterator[Found]:
        """Neighbours in one module go to one worker, so that only it need import the module."""
        runs = groupby(dict.fromkeys(locations), lambda e: e.file or e.key.rpartition(".")[0] or e)
        for group, outcomes in self.each(self._discover_group, [list(run) for _, run in runs]):
            for location, outcome in zip(group, outcomes, strict=True):
                if isinstance(outcome, NotFound):
                    self.missing[location.key] = str(outcome)
                if not isinstance(outcome, MathemaError):
                    yield from outcome
                    continue
                failed.add(location)
                if isinstance(outcome, ImportEffect) and location in spare:
                    said = f"skipped: {outcome}"
                    self.findings.append(Finding("skipped", "", said, location.file, fails=False))
                elif str(outcome) not in self.errors:
                    self.errors.append(str(outcome))

    def _discover_group(self, group: Sequence[Location]) -> list[list[Found] | MathemaError]:
        try:
            return list(self.pool.run(discover_each, [group], self.settings))
        except Lost as lost:
            if len(group) == 1:
                return [TargetError(f"importing `{group[0].module}` {lost.how}")]
        return [alone for _, (alone,) in self.each(self._discover_group, [[e] for e in group])]

    def locate(self, target: str | Location) -> list[Location]:
        """The modules, or the function, that a target names."""
        if isinstance(target, Location):
            return [target]
        head, _, name = target.rpartition(":")
        path = Path(head.rstrip(":")) if head and not Path(target).exists() else None
        if path and path.is_file():
            return [locate_file(path, self.root, name)]
        if Path(target).is_dir():
            files = source_files(Path(target))
            kept = (
                p for p in files if not NOT_LIBRARY_CODE.fullmatch(p.name) or mentions_claims(p)
            )
            locations = [locate_file(each, self.root) for each in kept]
            self.met = dict.fromkeys(locations, True) | self.met
            return locations
        if Path(target).is_file() and target.lower().endswith((".py", ".pyw")):
            location = locate_file(Path(target), self.root)
            self.met[location] = False
            return [location]
        if not re.fullmatch(r"\w+(\.\w+)*(:\w+(\.\w+)*)?", target) or re.search(
            r"\.py(:|$)", target
        ):
            missing = path or Path(target)
            near = did_you_mean(missing.name, [p.name for p in missing.parent.glob("*.py")])
            cause = (
                "is not a Python file"
                if missing.exists()
                else "is not a file, a folder or a dotted name"
            )
            near = "; put --claim before a claim" if "f(" in target else near
            raise TargetError(f"`{missing}` {cause}{near}")
        if head:
            return [Location(head, name, import_paths(self.root))]
        return self._locate_key(target)

    def _locate_key(self, key: str, entry: Entry | None = None) -> list[Location]:
        """A dotted name; or the end of one, if just one function of the project has it."""
        first, *rest = key.split(".")
        paths, place = import_paths(self.root), entry.place if entry else ""
        tops = (os.path.join(path, name) for path in paths for name in (first, f"{first}.py"))
        if any(not entry or entry.may_mean(top) for top in filter(os.path.exists, tops)):
            return [Location(key, "", paths)]
        defines = re.compile(
            rb"^\s*(?:def|class)\s+%s\s*[(\[:]" % re.escape([first, *rest][-1].encode()), re.M
        )
        candidates = [
            locate_file(p, self.root)
            for p in source_files(self.root)
            if defines.search(p.read_bytes()) and (not entry or entry.may_mean(str(p)))
        ]
        if rest:
            candidates = [
                c for c in candidates if first in c.module.split(".") or first[0].isupper()
            ]
        found = self._discover(candidates, set())
        matches = [each.location for each in found if f".{each.location.key}".endswith(f".{key}")]
        if len(matches) > 1:
            listed = ", ".join(each.key for each in matches)
            raise TargetError(
                f"{place}{': ' * bool(place)}`{key}` could be any of {listed}; give the dotted name"
            )
        return matches or [Location(key, "", paths)]

    def tasks(self, found: Found, given: Sequence[Claim] = ()) -> list[Task]:
        """A task for each given claim; else for each declared one; else for the built-in ones."""
        task = Task(found.location.key, found.location, None, self.settings)
        try:
            claims = named([*given, *parsed(found.claims)])
        except ClaimError as error:
            self.errors.append(str(error))
            return []
        task = replace(task, siblings=claims, if_it_fits=bool(given) and not found.named)
        if given:
            own = (each for each in named(given) if not found.is_class or each.is_invariant)
            return [replace(task, claim=c) for c in own if found.named or found.is_public]
        return [replace(task, claim=c) for c in claims] or ([] if found.is_class else [task])

    def outcomes(
        self, plan: Plan, finished: Callable[[int, list[Checked]], None] = lambda i, outcomes: None
    ) -> list[list[Checked]]:
        """Do each function's tasks. One that could not be done has no outcome.

        As soon as a function has all its outcomes, `finished` gets them with its place in the plan.
        """
        work = [(i, task) for i, (_, tasks) in enumerate(plan) for task in tasks]
        outcomes: list[list[Checked]] = [[] for _ in plan]
        by_task: dict[int, Checked] = {}
        misfits: dict[str, str] = {}
        if work:
            self.advance(0, len(work))
        perform, width = self.delegate or (lambda task: perform_isolated(task, self.pool), 0)
        results = self.each(lambda item: perform(item[1]), work, width, in_order=False)
        for done, ((i, task), checked) in enumerate(results, 1):
            by_task[id(task)] = checked
            outcomes[i] = [by_task[id(each)] for each in plan[i][1] if id(each) in by_task]
            if len(outcomes[i]) == len(plan[i][1]):
                finished(i, outcomes[i])
            self.advance(done, len(work))
        for task in (task for _, task in work if id(task) in by_task):
            misfit = by_task[id(task)].misfit
            if task.claim and task.if_it_fits and misfits.get(task.claim.text) != "":
                misfits[task.claim.text] = misfit and f"{task.key}: {misfit}"
        fitted = {task.claim.text for _, task in work if task.claim and not task.if_it_fits}
        self.errors += [
            f"no function fits `{text}`; {why}"
            for text, why in misfits.items()
            if why and text not in fitted
        ]
        return outcomes

    def check(self, plan: Plan) -> list[Record]:
        """Do each function's tasks, and gather them into its record."""
        records = (
            make_record(found.location.key, outcomes, found.file, found.line, found.form)
            for (found, _), outcomes in zip(plan, self.outcomes(plan), strict=True)
        )
        return [record for record in records if record.results]


def parsed(claims: Sequence[Claim]) -> Sequence[Claim]:
    """The claims, once each is known to parse."""
    for claim in claims:
        try:
            claim.statement  # noqa: B018
        except ClaimError as error:
            raise placed(error, claim) from None
    return claims


def make_record(key: str, outcomes: Sequence[Checked], file: str, line: int, form: str) -> Record:
    """A function's record. A policy that was only observed is shown once, not under each claim."""
    results: list[Result] = []
    shown: set[str] = set()
    for result in (result for checked in outcomes for result in checked.results):
        kept = tuple(
            p
            for p in result.probes
            if p.line != "policy" or p.verdict != "holds" or p.name not in shown
        )
        shown.update(probe.name for probe in kept if probe.line == "policy")
        results.append(replace(result, probes=kept))
    effects = tuple(dict.fromkeys(effect for checked in outcomes for effect in checked.effects))
    guard = max((checked.guard for checked in outcomes), default="")
    return Record(key, tuple(results), form, effects, file, line, guard=guard)
