"""Import what a target names and list its functions. This runs user code, so only in a worker."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import os
import pkgutil
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import ImportEffect, MathemaError, NotFound, TargetError, did_you_mean
from ..origins import is_project_file, is_project_folder, is_project_module
from ..registry import registry
from ..sandbox.calling import Interrupted, importing
from .claim import Claim
from .docstrings import declared_in
from .setups import is_meddled_with

_search_paths: list[str] = []  # what this process last put in front of `sys.path`
_latest: dict[Location, ModuleType] = {}  # the module last asked for
_by_file: dict[str, ModuleType] = {}  # modules whose name something else has taken
_early: set[str] = set()  # modules that were loaded ahead of the user's code


@dataclass(frozen=True)
class Location:
    """Where a module, or a function in it, can be imported from."""

    module: str
    qualname: str = ""
    paths: tuple[str, ...] = ()
    file: str = ""  # if it was named by its file

    @property
    def key(self) -> str:
        """The dotted name."""
        return f"{self.module}.{self.qualname}".rstrip(".")

    def load(self) -> tuple[Any, Mapping[str, Mapping[str, Any]]]:
        """The function; no claim of it binds other functions from Python."""
        return _attribute(imported(self), self.qualname, self.module), {}


@dataclass
class Found:
    """A function or a class that a target names."""

    location: Location
    file: str
    line: int
    named: bool  # by itself, and not as one of a module's or a class's
    claims: list[Claim] = field(default_factory=list)
    form: str = ""
    is_class: bool = False

    @property
    def is_public(self) -> bool:
        """Whether no part of its name within the module starts with an underscore."""
        return not any(part.startswith("_") for part in self.location.qualname.split("."))


def forget_project_modules() -> None:
    """Make the next import of the user's code read it afresh."""
    _by_file.clear()
    _latest.clear()
    for name, module in list(sys.modules.items()):
        is_ours = is_project_module(module) or is_project_folder(module)
        if name != "__main__" and is_ours and not _has_extensions(name):
            del sys.modules[name]
    importlib.invalidate_caches()


@contextmanager
def loading_early() -> Iterator[None]:
    """What is imported meanwhile gives way to a project's own module of that name."""
    before = set(sys.modules)
    yield
    _early.update(n for n in sys.modules.keys() - before if n.partition(".")[0] not in before)


def _give_way(paths: Sequence[str]) -> None:
    own = {each.name for each in pkgutil.iter_modules(paths if _early else ())}
    for name in [each for each in _early if each.partition(".")[0] in own]:
        _early.remove(name)
        sys.modules.pop(name, None)


def _has_extensions(name: str) -> bool:
    """A package with compiled parts cannot be imported twice."""
    package = name.partition(".")[0] + "."
    files = (
        getattr(m, "__file__", "") for n, m in list(sys.modules.items()) if n.startswith(package)
    )
    return any(str(file).endswith((".so", ".pyd")) for file in files)


def imported(location: Location) -> ModuleType:
    """A location's module, as it is when nothing else of the project was imported before."""
    place = Location(location.module, "", location.paths, location.file)
    if place in _latest and sys.modules.get(_latest[place].__name__) is _latest[place]:
        return _latest[place]
    module = _imported(location)
    if module not in _latest.values():
        registry().service("vet_import")(module)
        if is_meddled_with(module):
            forget_project_modules()
            module = _imported(location)
    _latest.clear()
    _latest[place] = module
    return module


def _imported(location: Location) -> ModuleType:
    if list(location.paths) != _search_paths:
        forget_project_modules()
        _give_way(location.paths)
        sys.path[:] = [*location.paths, *(path for path in sys.path if path not in _search_paths)]
        _search_paths[:] = location.paths
    try:
        with importing(), registry().service("watch_import")():
            if location.file:
                return _import_file(location)
            return importlib.import_module(location.module)
    except Interrupted as stopped:
        forget_project_modules()  # it may have swallowed the refusal, and be half set up
        raise ImportEffect(
            f"importing `{location.module}` {stopped.what}{_place_of(stopped)}; move that into a "
            'function or under `if __name__ == "__main__":`, or pass --allow-effects'
        ) from None
    except ModuleNotFoundError as error:
        if f"{location.module}.".startswith(f"{error.name}."):
            raise
        raise _import_failure(location, error) from None
    except BaseException as error:
        raise _import_failure(location, error) from None


def _import_file(location: Location) -> ModuleType:
    if location.file in _by_file:
        return _by_file[location.file]
    taken = sys.modules.get(location.module)
    spec = getattr(taken, "__spec__", None) if taken else importlib.util.find_spec(location.module)
    if spec and spec.origin and os.path.realpath(spec.origin) == location.file:
        return importlib.import_module(location.module)
    # A module that is already loaded, such as `statistics`, has this name.
    alias = f"_target_{location.module.replace('.', '_')}"
    loader = importlib.machinery.SourceFileLoader(alias, location.file)
    spec = importlib.util.spec_from_file_location(alias, location.file, loader=loader)
    assert spec
    sys.modules[alias] = module = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return _by_file.setdefault(location.file, module)


def _place_of(error: BaseException) -> str:
    """The last line of the project's that an error passed through."""
    stack = traceback.walk_tb(error.__traceback__)
    own = [(f, n) for f, n in stack if not str(f.f_globals.get("__name__")).startswith("mathema")]
    places = [(f.f_code.co_filename, n) for f, n in own if is_project_file(f.f_code.co_filename)]
    return f" at {places[-1][0]}:{places[-1][1]}" if places else ""


def _import_failure(location: Location, error: BaseException) -> TargetError:
    forget_project_modules()  # or the parts of a broken package that did load would seem sound
    cause = (
        f"it called sys.exit({error.code!r})"
        if isinstance(error, SystemExit)
        else f"{type(error).__name__}: {error}"
    )
    return TargetError(f"importing `{location.module}` failed{_place_of(error)}: {cause}")


def _attribute(holder: Any, qualname: str, module: str) -> Any:
    for name in filter(None, qualname.split(".")):
        if not hasattr(holder, name):
            known = [each for each in dir(holder) if callable(getattr(holder, each, None))]
            owners = [each for each in known if inspect.isclass(getattr(holder, each))]
            known += [f"{each}.{name}" for each in owners if name in vars(getattr(holder, each))]
            raise NotFound(f"`{module}` has no function `{qualname}`{did_you_mean(name, known)}")
        holder = getattr(holder, name)
    return holder.fget if isinstance(holder, property) else holder


def discover_each(
    locations: Sequence[Location], progress: Any = None
) -> list[list[Found] | MathemaError]:
    """For each location, its functions or what went wrong."""
    outcomes: list[list[Found] | MathemaError] = []
    for location in locations:
        try:
            outcomes.append(discover(location))
        except MathemaError as error:
            outcomes.append(error)
    return outcomes


def discover(location: Location) -> list[Found]:
    """The functions at a location. A dotted name is split where its module ends."""
    try:
        module = imported(location)
    except ModuleNotFoundError:
        parent, _, name = location.module.rpartition(".")
        if not parent:
            known = [each.name for each in pkgutil.iter_modules(location.paths)]
            raise NotFound(
                f"no file, module or function `{name}`{did_you_mean(name, known)}"
            ) from None
        return discover(Location(parent, f"{name}.{location.qualname}".rstrip("."), location.paths))
    target = _attribute(module, location.qualname, location.module)
    if inspect.ismodule(target) or inspect.isclass(target):
        members = _members(target, location.qualname, module)
        return [_found(location, qualname, each, each is target) for qualname, each in members]
    if not callable(target):
        raise TargetError(f"`{location.key}` is a {type(target).__name__}, not a function")
    return [_found(location, location.qualname, target, True)]


def _members(holder: Any, prefix: str, module: ModuleType) -> Iterator[tuple[str, Any]]:
    seen = set()
    if inspect.isclass(holder):
        yield prefix, holder
    # A package answers for what it re-exports, unless its own files are listed one by one.
    package = (
        f"{module.__name__}."
        if hasattr(module, "__path__") and not is_project_module(module)
        else "\0"
    )
    for name, member in list(vars(holder).items()):
        member = getattr(
            member, "__func__", member.fget if isinstance(member, property) else member
        )
        home = str(getattr(member, "__module__", ""))
        if (
            id(member) in seen
            or name in ("__annotate__", "__annotate_func__")  # written by Python 3.14
            or not callable(member)
            or not (home == module.__name__ or home.startswith(package))
        ):
            continue
        seen.add(id(member))
        qualname = f"{prefix}.{name}".lstrip(".")
        if inspect.isclass(member) and member.__qualname__ == qualname:
            yield from _members(member, qualname, module)
        elif inspect.isfunction(inspect.unwrap(member)) and not inspect.isclass(member):
            yield qualname, member


def _found(location: Location, qualname: str, function: Any, named: bool) -> Found:
    place = Location(location.module, qualname, location.paths, location.file)
    form = registry().service("form")(function, imported(location), qualname)
    claims, is_class = declared_in(function), inspect.isclass(function)
    return Found(place, *source_place(function), named, claims, form, is_class)


def source_place(function: Any) -> tuple[str, int]:
    """The file and line of a function's or a class's definition, if it has one."""
    if inspect.isclass(function):
        place: tuple[str, int] = registry().service("declarations").class_place(function)
        return place
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else ("", 0)


def locate_file(path: Path, root: Path, qualname: str = "") -> Location:
    """A source file's module name, by the packages that hold it."""
    path = path.resolve()
    folder, parts = path.parent, [] if path.stem == "__init__" else [path.stem]
    while (folder / "__init__.py").exists() and folder.name.isidentifier():
        folder, parts = folder.parent, [folder.name, *parts]
    paths = tuple(dict.fromkeys([str(folder), *import_paths(root)]))
    return Location(".".join(parts) or path.parent.name, qualname, paths, str(path))


def import_paths(root: Path) -> tuple[str, ...]:
    """Where a project's dotted names are looked up."""
    folders = (str(root), os.path.join(root, "src"), os.getcwd())
    return tuple(dict.fromkeys(map(os.path.realpath, filter(os.path.isdir, folders))))
