"""The Python API."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import ClaimError, TargetError
from .registry import registry
from .results import Record
from .run.exhibits import is_drawn, with_exhibits
from .run.session import Session, make_record, parsed
from .run.supervisor import shared_pool
from .run.tasks import Source, Task, perform, perform_isolated
from .settings import DEFAULT_TIMEOUT, Settings
from .sources.claim import Claim, named
from .sources.docstrings import declared_in
from .sources.files import is_about, read_entries
from .sources.places import project_root
from .sources.targets import locate_file, source_place


def claim(
    text: str,
    name: str | None = None,
    route: str | None = None,
    tolerance: float | None = None,
    funcs: Mapping[str, Callable[..., Any]] | None = None,
) -> Claim:
    """Parse a claim. Raises `ClaimError` at a mistake.

    `route` is "derive" for the mathematics alone, which must then be proven, or "probe" for runs
    alone. `tolerance` replaces the allowance. `funcs` names other functions that the claim calls.
    """
    return parsed([Claim(text, name or "", route or "both", tolerance, dict(funcs or {}))])[0]


def check(
    fn: Callable[..., Any],
    claims: Iterable[Claim | str] | Claim | str | None = None,
    *,
    seed: int = 0,
    timeout: float = DEFAULT_TIMEOUT,
    allow_effects: bool = False,
    isolate: bool = True,
) -> Record:
    """Prove or break claims about `fn`: those given, else those declared, else the built-in ones.

    The function runs in a worker process unless `isolate` is false, which suits a debugger but
    cannot survive a hang or a crash. Nothing is stored.
    """
    if not callable(fn):
        raise TargetError(f"`check` takes a function, not {type(fn).__name__}")
    settings, key = Settings(seed, timeout, allow_effects), key_of(fn)
    given = _given(claims)
    assumes = not given or any(p.kind == "name" for c in given for p in c.statement.premises)
    names = {each.name for each in given}
    declared = [each for each in declared_claims(fn) if each.name not in names] if assumes else []
    source, known = source_of(fn, [*given, *declared], isolate)
    asked: list[Claim | None] = [*known[: len(given) or None]] or [None]
    tasks = [Task(key, source, each, settings, known) for each in asked]
    outcomes = [
        perform_isolated(task, shared_pool()) if isolate else perform(task) for task in tasks
    ]
    record = make_record(key, outcomes, *source_place(fn), registry().service("form")(fn))
    if not record.results:
        raise ClaimError(f"nothing to check: `{key}` has no claims, and no built-in one applies")
    if "ipykernel" in sys.modules and is_drawn("notebook"):
        run = Session(Path.cwd(), shared_pool(), settings)
        return with_exhibits(run, [record], {key: (source, known)}, isolate)[0]
    return record


def _given(claims: Iterable[Claim | str] | Claim | str | None) -> list[Claim]:
    listed = [claims] if isinstance(claims, Claim | str) else list(claims or ())
    return named([each if isinstance(each, Claim) else claim(each) for each in listed])


def write_spec(
    fn: Callable[..., Any],
    claims: Iterable[Claim | str] | Claim | str | None = None,
    *,
    root: str | os.PathLike[str] | None = None,
) -> Record:
    """Check a function as it is saved in its file, and store its record under `.mathema/`.

    Any `claims` join the declared ones, and stay in the record for `verify` to check.
    """
    record: Record = registry().service("write_spec")(fn, _given(claims), root)
    return record


def key_of(fn: Any) -> str:
    """A function's dotted name. In a script it is named after the script's file."""
    inner = getattr(fn, "func", fn)
    module, file = getattr(inner, "__module__", None) or "", source_place(fn)[0]
    if module in ("__main__", "__mp_main__") and os.path.isfile(file):
        module = locate_file(Path(file), Path.cwd()).module
    return f"{module}.{getattr(inner, '__qualname__', type(inner).__name__)}".lstrip(".")


def declared_claims(fn: Any) -> list[Claim]:
    """The claims in a function's docstring and in its project's claims files."""
    key, file = key_of(fn), source_place(fn)[0]
    folders = [Path.cwd(), *([Path(file).parent] if os.path.isfile(file) else [])]
    entries = [e for e in read_entries(map(project_root, folders)) if is_about(e, key, file)]
    return named(parsed([*declared_in(fn), *(each for entry in entries for each in entry.claims)]))


@dataclass(frozen=True)
class _Here:
    function: Any

    def load(self) -> tuple[Any, Mapping[str, Mapping[str, Any]]]:
        return self.function, {}


def source_of(fn: Any, claims: list[Claim], isolate: bool) -> tuple[Source, list[Claim]]:
    if not isolate:
        return _Here(fn), claims
    shipped: tuple[Source, list[Claim]] = registry().service("ship")(fn, claims)
    return shipped
