"""Every function that some targets hold, with packages opened to any depth."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from mathema.errors import MathemaError
from mathema.origins import is_project_file
from mathema.run.session import Session
from mathema.run.supervisor import Lost
from mathema.sources.places import source_files
from mathema.sources.targets import Found, Location, locate_file

T = TypeVar("T")
Item = TypeVar("Item")
BATCH = 20
_NOT_LIBRARY = {"tests", "test", "conftest", "setup", "__main__"}


@dataclass
class Listing:
    """`skipped` says, for each module of a folder or a package, why it could not be imported."""

    functions: list[Found]
    skipped: list[str]


def listing(run: Session, targets: Sequence[str]) -> Listing:
    """The functions, private ones too. With no target, those of the project outside its tests."""
    named: list[Location] = []
    members: list[Location] = []
    for target in targets or [str(run.root)]:
        if Path(target).is_dir():
            inside = Path(target).resolve()
            places = run.locate(target)
            members += [e for e in places if not is_test(Path(e.file), inside)]
            continue
        for location in run.locate(target):
            modules = [] if location.qualname or location.file else _modules(run, location)
            members += modules
            run.met = {each: True for each in modules if each.file} | run.met
            named += [] if modules else [location]
    found = run.find([*named, *members], private=True) if named or members else []
    excused = tuple(f"importing `{each.module}` " for each in members if each not in named)
    skipped = [each for each in run.errors if each.startswith(excused)]
    skipped += [each.message.removeprefix("skipped: ") for each in run.findings]
    run.errors[:] = [each for each in run.errors if not each.startswith(excused)]
    written = [each for each in found if not each.is_class and not _is_generated(each)]
    return Listing(_distinct(written), skipped)


def _is_generated(found: Found) -> bool:
    """Whether it is a method that nobody wrote, such as the `__eq__` of a dataclass."""
    is_method = "." in found.location.qualname
    return is_method and found.file.startswith("<") and not (found.named or found.claims)


def aliases(
    run: Session, functions: Sequence[Found], keys: Iterable[str]
) -> dict[str, list[Found]]:
    """Those of the keys that are other names of these functions, by each function's own key."""
    own = {_identity(each): each.location.key for each in functions}
    names = {key.rpartition(".")[2] for key in own.values()}
    others = sorted(key for key in {*keys} - {*own.values()} if key.rpartition(".")[2] in names)
    errors, found = [*run.errors], defaultdict(list)
    with suppress(MathemaError):
        for each in run.find(others) if others else ():
            if _identity(each) in own:
                found[own[_identity(each)]].append(each)
    run.errors[:] = errors  # a key that names nothing is for `verify` to report
    return found


def _identity(found: Found) -> tuple[str, int, str]:
    return found.file, found.line, found.location.qualname


def is_test(path: Path, folder: Path) -> bool:
    """Whether a file is a test, or lies among tests below a folder."""
    parts = path.relative_to(folder).parts[:-1] if path.is_relative_to(folder) else ()
    is_named = path.stem.startswith("test_") or path.stem.endswith("_test")
    return is_named or any(part in ("test", "tests") for part in parts)


def is_public(key: str) -> bool:
    """Whether no part of a dotted name starts with an underscore."""
    return not any(part.startswith("_") for part in key.split("."))


def _distinct(found: Sequence[Found]) -> list[Found]:
    """A function that a package re-exports is listed once, by its shortest public name."""
    same: dict[tuple[str, int, str], list[Found]] = {}
    for each in found:
        same.setdefault(_identity(each), []).append(each)

    def rank(each: Found) -> tuple[bool, bool, int]:
        return not each.claims, not is_public(each.location.key), len(each.location.key)

    return [min(group, key=rank) for group in same.values()]


def _modules(run: Session, location: Location) -> list[Location]:
    """A package and all the source modules in it; nothing for anything else."""
    try:
        folders: list[str] = run.pool.run(_package_folders, [location], run.settings)
    except Lost:
        return []
    modules = []
    for folder in map(Path, folders):
        for path in source_files(folder):
            parts = path.relative_to(folder).with_suffix("").parts
            is_library = _NOT_LIBRARY.isdisjoint(parts) and not is_test(path, folder)
            if is_library and all(map(str.isidentifier, parts)):
                name = ".".join([location.module, *parts]).removesuffix(".__init__")
                own = is_project_file(str(path))
                modules.append(
                    locate_file(path, run.root) if own else replace(location, module=name)
                )
    return modules


def _package_folders(location: Location, progress: Any = None) -> list[str]:
    """Where a package's files are. Nothing is imported."""
    first, *rest = location.module.split(".")
    finder = importlib.machinery.PathFinder
    spec = finder.find_spec(first, [*location.paths, *sys.path])
    spec = spec or (None if first in sys.modules else importlib.util.find_spec(first))
    folders = [Path(each, *rest) for each in spec.submodule_search_locations or ()] if spec else []
    return [str(each) for each in folders if each.is_dir()]


def in_workers(
    run: Session, work: Callable[[Item], T], items: Sequence[Item], lost: Callable[[str], T]
) -> Iterator[tuple[Item, T]]:
    """Do some quick work for each item, in batches. A hang or a crash costs only its own."""

    def batch(group: list[Item]) -> list[T]:
        done: list[T] = []
        while len(done) < len(group):
            rest = [work, group[len(done) :], run.settings.timeout / 2]
            try:
                done += run.pool.run(_some, rest, run.settings)
            except Lost as loss:
                done += [*(loss.progress or ()), lost(loss.how)]
        return done

    batches = [list(items[at : at + BATCH]) for at in range(0, len(items), BATCH)]
    for group, results in run.each(batch, batches):
        yield from zip(group, results, strict=True)


def _some(
    work: Callable[[Item], T], group: list[Item], seconds: float, progress: Callable[[Any], None]
) -> list[T]:
    """The results for the first few. It stops early, since a worker's whole task is timed too."""
    deadline, done = time.monotonic() + seconds, []
    for item in group:
        done.append(work(item))
        if time.monotonic() > deadline:
            break
        progress(done)
    return done
