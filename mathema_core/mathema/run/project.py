"""A project and its workers, for plugins that add commands or drive mathema from another tool."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from ..errors import ClaimError, MathemaError
from ..registry import registry
from ..results import Report, Result
from ..sandbox.calling import Interrupted, Raised, call, guarding
from ..settings import Settings, project_settings
from ..sources.claim import Claim, named
from ..sources.places import project_root
from ..sources.targets import Found
from .confining import Confined
from .session import Session, parsed
from .supervisor import Lost, Pool
from .tasks import Task

T = TypeVar("T")


@dataclass(frozen=True)
class Function:
    """A function that a target names, with its declared claims."""

    key: str
    file: str
    line: int
    form: str
    claims: tuple[Claim, ...]
    _found: Found = field(repr=False, compare=False)

    def veil(self, public: str = "") -> Any:
        """In a worker: what hides its private values, other than those that `public` spells out."""
        return registry().service("veil")(self._found.location, [Claim(public)])


class Project:
    """A context manager. Its workers keep what they import, so open another after an edit."""

    def __init__(
        self, root: str | os.PathLike[str] | None = None, *, confined: bool = False, **settings: Any
    ) -> None:
        """`settings` are `seed`, `timeout` and `allow_effects`, as `mathema.check` takes them.

        If `confined`, a target that leads out of the root is an error.
        """
        self._confined = confined
        self.root = Path(root).resolve() if root else project_root(Path.cwd())
        self.settings = project_settings(self.root)  # the `[tool.mathema]` table
        written = {name: self.settings[name] for name in self.settings.keys() & {"seed", "timeout"}}
        self._settings, self._pool = Settings(**written | settings), Pool()

    def __enter__(self) -> Project:
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.close()

    def _session(self, targets: Sequence[str] = ()) -> Session:
        kind = Confined if self._confined and targets else Session
        return kind(self.root, self._pool, self._settings, min(os.cpu_count() or 1, 8))

    def functions(
        self, targets: Sequence[str] = (), errors: list[str] | None = None
    ) -> list[Function]:
        """Those that the targets name; with no target, each one that has a declared claim.

        Given `errors`, a module that fails to load is added to it, and a claim with a mistake is
        kept for `check` to report. Otherwise either one raises.
        """
        run = self._session(targets)
        functions = [f for _, f in run.each(_function, run.find(targets))]
        if errors is not None:
            errors += run.errors
        elif run.errors:
            raise MathemaError("\n".join(run.errors))
        else:
            parsed([claim for each in functions for claim in each.claims])
        return functions

    def check(
        self, functions: Sequence[Function], claims: Sequence[Claim] = (), *, recall: bool = False
    ) -> Report:
        """These claims, else the declared ones, else the built-in ones. Nothing is stored.

        With `recall`, stored witnesses are run first and acceptances apply, as in `verify`.
        """
        run = self._session()
        plan = [(each._found, _tasks(run, each, claims)) for each in functions]
        records = registry().service("recall")(run, plan) if recall else run.check(plan)
        if not records and not run.errors:
            run.errors.append("nothing found to check")
        return self._judged(Report(records, run.errors, root=str(self.root)))

    def verify(self, keys: Sequence[str] = (), everything: bool = False) -> Report:
        """What `mathema verify` does."""
        return self._judged(registry().service("verify")(self._session(keys), keys, everything))

    def suggest(self, function: Function) -> list[tuple[Claim, Result]]:
        """The built-in claims that are true of a function and that it does not yet declare."""
        return list(registry().service("suggest")(self._session(), function._found))

    def lock(self, target: str, by: str, note: str = "", deep: bool = False) -> Mapping[str, Any]:
        """What `mathema lock` does. It gives the `key`, `form`, `deep` and `by` of the lock."""
        return dict(registry().service("lock")(self._session([target]), target, by, note, deep))

    def audit(self, targets: Sequence[str] = ()) -> Mapping[str, Any]:
        """What `mathema audit --format json` prints, without the version."""
        run = self._session(targets)
        return dict(registry().service("audit")(run, targets).data(run.errors))

    def diff(self, revision: str = "HEAD", targets: Sequence[str] = ()) -> Mapping[str, Any]:
        """What `mathema diff --format json` prints, without the version."""
        return dict(registry().service("diff")(self._session(targets), revision, targets))

    def _judged(self, report: Report) -> Report:
        strict, lenient = (self.settings.get(name) is True for name in ("strict", "lenient"))
        proofs = self.settings.get("require") == "proven"
        return replace(report, strict=strict, lenient=lenient, require_proven=proofs)

    def run(self, function: Function, work: Callable[..., T], *args: Any) -> T:
        """`work(the live function, *args)`, in a worker and under the guard on side effects."""
        arguments = [function, work, args, self._settings.allow_effects]
        try:
            result: T = self._pool.run(_apply, arguments, self._settings)
        except Lost as lost:
            raise MathemaError(f"`{function.key}` {lost.how}") from None
        return result


def _function(found: Found) -> Function:
    sound: list[Claim] = []
    broken = []
    for claim in found.claims:
        try:
            sound += parsed([claim])
        except ClaimError:
            broken.append(replace(claim, name=claim.name or f"line_{claim.line}"))
    claims, found = (*named(sound), *broken), replace(found, claims=sound)
    return Function(found.location.key, found.file, found.line, found.form, claims, found)


def _tasks(run: Session, function: Function, claims: Sequence[Claim]) -> list[Task]:
    """A declared claim must fit its function, even if that was found as one of a module's."""
    declared = all(each in function.claims for each in claims)
    found = replace(function._found, named=function._found.named or declared)
    return run.tasks(found, claims or function.claims)


def _apply(function: Function, work: Any, args: Any, allow_effects: bool, progress: Any) -> Any:
    live = function._found.location.load()[0]
    try:
        with guarding(allow_effects):
            return call(work, [live, *args], {})
    except Interrupted as stopped:
        cause = f"`{function.key}` {stopped.what}"
    except Raised as raised:
        if isinstance(raised.error, MathemaError):
            raise raised.error from None
        cause = f"{type(raised.error).__name__}: {raised.error}"
    raise MathemaError(function.veil().text(cause))
