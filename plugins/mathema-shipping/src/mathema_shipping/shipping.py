"""Carry a live function to a worker with the state that it has now, not that of its file."""

from __future__ import annotations

import dataclasses
import inspect
import io
import linecache
import marshal
import os
import pickle
import re
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType, FunctionType
from typing import Any, ForwardRef

import cloudpickle
from mathema.errors import TargetError
from mathema.origins import is_project_module
from mathema.run.supervisor import worker_environment
from mathema.run.tasks import Source
from mathema.sandbox.calling import guard, undoing
from mathema.semantics.parameters import namespace
from mathema.signatures import annotations_of
from mathema.sources.claim import Claim
from mathema.sources.places import project_root
from mathema.sources.targets import Location, forget_project_modules, locate_file, source_place

from . import ambient, library_state

_registering = threading.Lock()


@dataclass(frozen=True)
class Shipped:
    """A pickled function, with what is needed to read its source and its claims' names."""

    payload: bytes
    paths: list[str]
    folder: str
    sources: Mapping[str, Any]  # of notebook cells, which have no file

    def load(self) -> tuple[Any, Mapping[str, Mapping[str, Any]]]:
        """The function, and the functions bound by each claim."""
        sys.path[:] = dict.fromkeys([*self.paths, *sys.path])
        os.chdir(self.folder)
        forget_project_modules()
        linecache.checkcache()
        linecache.cache.update(self.sources)
        try:
            function, names, funcs = pickle.loads(self.payload)
        except Exception as error:
            raise TargetError(
                f"the function could not be loaded in a worker ({error!r}); try `isolate=False`"
            ) from None
        for each in (getattr(function, "func", function), *_methods(function)):
            own = getattr(inspect.unwrap(each), "__globals__", {})
            is_ours = own.get("__name__") == getattr(function, "__module__", 0)
            for name, value in names.items() if is_ours or not isinstance(function, type) else ():
                own.setdefault(name, value)
        return function, funcs


@dataclass(frozen=True)
class Configured:
    """A function's source, with the state that the caller has outside the function."""

    source: Shipped | Location
    variables: Sequence[library_state.Variable]
    settings: Mapping[str, Any]
    environment: Mapping[str, str]

    def load(self) -> tuple[Any, Mapping[str, Mapping[str, Any]]]:
        """As the source does. The state lasts until the task ends. Raises `StateLost`."""
        undoing.enter_context(ambient.environment(self.environment))
        loaded = self.source.load()
        library_state.adopt(self.variables)
        if self.settings:
            undoing.callback(setattr, guard, "ambient", guard.ambient)
            guard.ambient = ambient.applier(self.settings)
        return loaded


def configured(source: Shipped | Location, function: Any, claims: Sequence[Claim]) -> Configured:
    """Add the present state of what the function and its claims reach."""
    words = sorted({word for claim in claims for word in re.findall(r"\w+", claim.text)})
    named = [
        each
        for word, each in _named(function, claims).items()
        if word in words or inspect.isclass(each)
    ]
    modules = [each for each in named if inspect.ismodule(each)]
    members = [vars(module).get(word) for module in modules for word in words]
    roots = [function, *named, *members, *(dict(claim.funcs) for claim in claims)]
    # A shipped function takes the project's own state along; one that is imported does not.
    with _project_by_value():
        variables = library_state.capture(roots, _dumps_if_possible, isinstance(source, Location))
    return Configured(source, variables, ambient.read(), worker_environment())


def _methods(target: Any) -> list[FunctionType]:
    """The plain functions of a class and its bases, its own first."""
    bases = target.__mro__ if isinstance(target, type) else ()
    return [each for base in bases for each in vars(base).values() if type(each) is FunctionType]


def _named(function: Any, claims: Sequence[Claim]) -> dict[str, Any]:
    """The functions and modules that claims and quoted annotations name."""
    text = " ".join([*(claim.text for claim in claims), getattr(function, "__qualname__", "")])
    annotated = [function, *_methods(function)]
    text += repr([a for f in annotated for a in annotations_of(f).values() if isinstance(a, str)])
    scope = namespace(function)
    return {
        word: scope[word]
        for word in re.findall(r"\w+", text)
        if callable(scope.get(word)) or inspect.ismodule(scope.get(word))
    }


def ship(function: Any, claims: Sequence[Claim]) -> tuple[Shipped, list[Claim]]:
    """The function ready to send, and its claims without their Python objects."""
    names = _named(function, claims)
    cargo = (function, names, {claim.name: dict(claim.funcs) for claim in claims})
    cells = {
        name: entry
        for name, entry in linecache.cache.items()
        if len(entry) == 4 and entry[1] is None
    }
    with _project_by_value():
        payload = _dumps(cargo)
    shipped = Shipped(payload, [os.path.abspath(p) for p in sys.path], os.getcwd(), cells)
    return shipped, [replace(claim, funcs={}) for claim in claims]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):  # cloudpickle would drop its file's name
            return marshal.loads, (marshal.dumps(obj),)
        if obj is dataclasses.MISSING:  # a copy would pass for a field's default
            return getattr, (dataclasses, "MISSING")
        if type(obj).__module__.startswith("numba.") and (name := _name_in_library(obj)):
            return resolve_name, (name,)  # numba's copy would lose its module, and its globals
        if sys.version_info >= (3, 14):
            return self._with_annotations(obj)
        return super().reducer_override(obj)

    def _with_annotations(self, obj: Any) -> Any:
        """cloudpickle evaluates a function's deferred annotations, and drops those of a class."""
        if isinstance(obj, ForwardRef):  # which holds every global of its module
            return ForwardRef, (obj.__forward_arg__,)
        try:
            reduced = super().reducer_override(obj)
        except (NameError, AttributeError, TypeError):
            if not isinstance(obj, FunctionType):
                raise
            return super().reducer_override(_with_evaluated_annotations(obj))
        if isinstance(obj, type) and reduced is not NotImplemented and len(reduced) > 2:
            attributes, _ = reduced[2]
            attributes["__annotations__"] = annotations_of(obj)
        return reduced


def _name_in_library(compiled: Any) -> str:
    """The name by which a worker can import a library's compiled function, if it has one."""
    module = sys.modules.get(getattr(compiled, "__module__", ""))
    name = getattr(compiled, "__name__", "")
    if module is None or is_project_module(module) or vars(module).get(name) is not compiled:
        return ""
    return f"{module.__name__}:{name}" if module.__name__ != "__main__" else ""


def _with_evaluated_annotations(function: FunctionType) -> FunctionType:
    code, scope = function.__code__, function.__globals__
    twin = FunctionType(code, scope, function.__name__, function.__defaults__, function.__closure__)
    for name in ("__qualname__", "__module__", "__doc__", "__kwdefaults__", "__dict__"):
        setattr(twin, name, getattr(function, name))
    twin.__annotations__ = annotations_of(function)
    return twin


@contextmanager
def _project_by_value() -> Iterator[None]:
    with _registering:
        theirs = cloudpickle.list_registry_pickle_by_value()
        modules = [
            module
            for name, module in list(sys.modules.items())
            if is_project_module(module) and module.__name__ == name and name not in theirs
        ]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


class _SettingPickler(_Pickler):
    def persistent_id(self, obj: Any) -> Any:
        return library_state.keeping_identity(obj)


def _dumps(cargo: Any, pickler: type[_Pickler] = _Pickler) -> bytes:
    try:
        pickler(buffer := io.BytesIO()).dump(cargo)
    except Exception as error:
        raise Unshippable(repr(error)) from None
    return buffer.getvalue()


def _dumps_if_possible(value: Any) -> bytes | None:
    try:
        return _dumps(value, _SettingPickler)
    except Unshippable:
        return None


class Unshippable(TargetError):
    """The function refers to something that cannot be pickled, such as a lock."""


def source_for(fn: Any, claims: list[Claim]) -> tuple[Source, list[Claim]]:
    """A way for a worker to get a live function: by value, or else from its file."""
    try:
        shipped, bare = ship(fn, claims)
    except Unshippable as error:
        file, qualname = source_place(fn)[0], getattr(fn, "__qualname__", "<>")
        importable = os.path.isfile(file) and "<" not in qualname and fn.__module__ != "__main__"
        if not importable or inspect.ismethod(fn) or any(each.funcs for each in claims):
            raise TargetError(
                f"the function cannot be sent to a worker ({error}); use `isolate=False`"
            ) from None
        location = locate_file(Path(file), project_root(Path.cwd()), qualname)
        return configured(location, fn, claims), claims
    return configured(shipped, fn, claims), bare
