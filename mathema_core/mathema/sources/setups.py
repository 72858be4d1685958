"""What importing a module of the project does to other modules, as far as its source shows."""

from __future__ import annotations

import ast
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import resolve_name
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from ..origins import is_project_folder, is_project_module


@dataclass
class Setup:
    """A module's statements outside its functions."""

    imports: set[str] = field(default_factory=set)
    meddles: bool = False  # it may patch, or register with, another module of the project
    calls_own_code: bool = False  # for its effect, which may be on a library
    configures: list[tuple[str, ast.stmt]] = field(default_factory=list)  # with each, its library


_setups: WeakKeyDictionary[ModuleType, Setup] = WeakKeyDictionary()


def setup_of(module: ModuleType) -> Setup:
    """That of a loaded module."""
    if module not in _setups:
        _setups[module] = setup = Setup()
        with suppress(OSError, SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            _read(ast.parse(Path(module.__file__ or "").read_bytes()), module, setup)
    return _setups[module]


def loaded_with(module: ModuleType) -> Mapping[str, ModuleType]:
    """The project's modules that importing this one loads, whatever else was imported."""
    return _loaded_with(module, len(sys.modules))


@lru_cache(maxsize=4)
def _loaded_with(module: ModuleType, modules_so_far: int) -> Mapping[str, ModuleType]:
    found: dict[str, ModuleType] = {}
    pending = [module.__name__]
    while pending:
        name = pending.pop()
        each: Any = sys.modules.get(name)
        if name and name not in found:
            pending.append(name.rpartition(".")[0])
            if is_project_module(each):
                found[name] = each
                pending += setup_of(each).imports
    return dict(sorted(found.items()))


def is_meddled_with(module: ModuleType) -> bool:
    """Whether a module that was imported for another's sake may have changed what this one does."""
    own = {"__main__", *loaded_with(module)}
    others = [
        m for name, m in list(sys.modules.items()) if name not in own and is_project_module(m)
    ]
    return any(setup_of(each).meddles for each in others)


def _read(tree: ast.Module, module: ModuleType, setup: Setup) -> None:
    imported: set[str] = set()
    for statement in tree.body:
        for node in _run_at_import(statement):
            if isinstance(node, ast.Import | ast.ImportFrom):
                setup.imports.update(_modules(node, module.__package__))
                imported.update(each.asname or each.name.split(".")[0] for each in node.names)
            is_definition = hasattr(node, "decorator_list")
            for name in map(_root, _changed_by(node)):
                value = vars(module).get(name)
                if library := _library(value):
                    setup.configures += [(library, statement)] * (not is_definition)
                elif value is not None:
                    runs_own_code = isinstance(node, ast.Expr) and type(value) is FunctionType
                    setup.calls_own_code |= runs_own_code
                    setup.meddles |= runs_own_code or not imported.isdisjoint([name, "*"])


def _run_at_import(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if isinstance(node, ast.If) and _is_false_at_import(ast.unparse(node.test)):
        inner: list[ast.AST] = [*node.orelse]
    else:
        inner = [] if hasattr(node, "args") else list(ast.iter_child_nodes(node))
    for each in inner:
        if not isinstance(each, ast.expr):
            yield from _run_at_import(each)


def _is_false_at_import(test: str) -> bool:
    return test in ("__name__ == '__main__'", "TYPE_CHECKING", "typing.TYPE_CHECKING")


def _modules(node: ast.Import | ast.ImportFrom, package: str | None) -> list[str]:
    if isinstance(node, ast.Import):
        return [each.name for each in node.names]
    try:
        parent = resolve_name("." * node.level + (node.module or ""), package)
    except ImportError:
        return []
    return [f"{parent}.{each.name}" for each in node.names]


def _changed_by(node: ast.AST) -> list[ast.expr]:
    """What a statement assigns into, calls for its effect, or hands a definition to."""
    if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        return call.args[:1] if _root(call) == "setattr" else [call]
    assigned = [*getattr(node, "targets", ()), getattr(node, "target", None)]
    into = [each for each in assigned if isinstance(each, ast.Attribute | ast.Subscript)]
    return [*into, *getattr(node, "decorator_list", ()), *getattr(node, "bases", ())]


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _library(value: Any) -> str:
    """The installed package that a value is part of. A container is part of none."""
    if type(value) is ModuleType:
        home = value.__name__
    elif issubclass(type(value), type | FunctionType | type(len)):
        home = value.__module__
    else:
        home = "" if hasattr(type(value), "__len__") else type(value).__module__
    module = sys.modules.get(home) if value is not None else None
    is_ours = is_project_module(module) or is_project_folder(module)
    return "" if not module or is_ours else home.partition(".")[0]
