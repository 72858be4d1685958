"""The library callables that a function's source calls, and whether axioms describe them."""

from __future__ import annotations

import ast
import inspect
import sys
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any, Literal

from mathema.origins import is_project_module
from mathema.semantics.lifting import axioms_for, installed_rows
from mathema.sources.targets import Found

from .receivers import Receivers, package_of
from .stored import innermost, source_of
from .traits import chain_of, local_names, name_of


@dataclass(frozen=True)
class LibraryCall:
    """With no row, Python `source` may still be followed; compiled code is a `black box`."""

    callable: str
    known: Literal["definition", "facts", "other versions", "source", "black box"]
    packs: str
    line: int


def library_calls(found: Found) -> list[LibraryCall]:
    """Those named through a module or an import, and methods of values whose class is plain."""
    function = innermost(found.location.load()[0])
    function = getattr(function, "__func__", function)
    calls = []
    for definition in source_of(function)[:1]:
        nodes = list(ast.walk(definition.node))
        scope = {**function.__globals__, **dict.fromkeys(local_names(function, nodes))}
        scope |= _imported_inside(nodes)
        receivers = Receivers(function, nodes, partial(_value_named, scope))
        for node in (each for each in nodes if isinstance(each, ast.Call)):
            resolved = _named(scope, node.func) or _method(receivers, node.func)
            if resolved and _is_from_library(*resolved):
                calls.append(LibraryCall(resolved[0], *_knowledge(*resolved), node.lineno))
    return calls


def _imported_inside(nodes: list[ast.AST]) -> dict[str, Any]:
    """What the function's own import statements bind, if that is already loaded."""
    bound: dict[str, Any] = {}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if isinstance(node, ast.ImportFrom):
                module = None if node.level else sys.modules.get(node.module or "")
                bound[alias.asname or alias.name] = getattr(module, alias.name, None)
            else:
                name = alias.name if alias.asname else alias.name.partition(".")[0]
                bound[alias.asname or name] = sys.modules.get(name)
    return bound


def _named(scope: dict[str, Any], node: ast.AST) -> tuple[str, Any] | None:
    """The dotted name and the object of an expression such as `np.linalg.norm`."""
    first, *rest = chain_of(node) or [""]
    value = scope.get(first)
    name = name_of(value)
    while rest and isinstance(value, ModuleType | type):
        name, value = f"{name_of(value)}.{rest[0]}", getattr(value, rest.pop(0), None)
    return None if rest or value is None else (name, value)


def _value_named(scope: dict[str, Any], node: ast.AST) -> Any:
    found = _named(scope, node)
    return found[1] if found else None


def _method(receivers: Receivers, node: ast.AST) -> tuple[str, Any] | None:
    if not isinstance(node, ast.Attribute) or not (cls := receivers.class_of(node.value)):
        return None
    package = package_of(cls)
    is_exported = vars(package).get(cls.__name__) is cls
    name = f"{package.__name__}.{cls.__name__}" if is_exported else name_of(cls)
    return f"{name}.{node.attr}", getattr(cls, node.attr, None)


def _is_from_library(name: str, value: Any) -> bool:
    home = str(getattr(value, "__module__", None) or name).partition(".")[0]
    is_own = is_project_module(sys.modules.get(getattr(value, "__module__", None) or home))
    is_error = isinstance(value, type) and issubclass(value, BaseException)
    return callable(value) and not (is_own or is_error or home == "builtins")


def _knowledge(name: str, function: Any) -> tuple[Any, str]:
    rows = axioms_for(function)
    known = "definition" if any(row.definition for row in rows) else "facts"
    if not rows:
        rows, known = (
            [r for r in installed_rows(sys.modules) if r.callable == name],
            "other versions",
        )
    if rows:
        return known, ", ".join({f"{row.pack} {row.versions}".strip(): "" for row in rows})
    inner = function.__init__ if inspect.isclass(function) else function
    return "source" if source_of(inner) else "black box", ""
