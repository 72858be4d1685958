"""Carry a live function to a worker with the state that it has now, not that of its file."""

from __future__ import annotations

import inspect
import io
import linecache
import marshal
import os
import pickle
import re
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import CodeType
from typing import Any

import cloudpickle

from ...claims.claim import Claim
from ...errors import TargetError
from ...signatures import annotations_of
from ..meaning.parameters import namespace
from ..scheduling.targets import forget_project_modules
from .origins import is_project_module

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
        own = getattr(inspect.unwrap(getattr(function, "func", function)), "__globals__", {})
        for name, value in names.items():
            own.setdefault(name, value)
        return function, funcs


def ship(function: Any, claims: Sequence[Claim]) -> tuple[Shipped, list[Claim]]:
    """The function ready to send, and its claims without their Python objects."""
    text = " ".join([*(claim.text for claim in claims), getattr(function, "__qualname__", "")])
    text += repr([a for a in annotations_of(function).values() if isinstance(a, str)])
    scope = namespace(function)
    names = {
        word: scope[word]
        for word in re.findall(r"\w+", text)
        if callable(scope.get(word)) or inspect.ismodule(scope.get(word))
    }
    cargo = (function, names, {claim.name: dict(claim.funcs) for claim in claims})
    cells = {
        name: entry
        for name, entry in linecache.cache.items()
        if len(entry) == 4 and entry[1] is None
    }
    shipped = Shipped(_pickled(cargo), [os.path.abspath(p) for p in sys.path], os.getcwd(), cells)
    return shipped, [replace(claim, funcs={}) for claim in claims]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):  # cloudpickle would drop its file's name
            return marshal.loads, (marshal.dumps(obj),)
        return super().reducer_override(obj)


def _pickled(cargo: Any) -> bytes:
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
            _Pickler(buffer := io.BytesIO()).dump(cargo)
            return buffer.getvalue()
        except Exception as error:
            raise Unshippable(repr(error)) from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


class Unshippable(TargetError):
    """The function refers to something that cannot be pickled, such as a lock."""
