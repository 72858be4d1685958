"""Look inside live objects, code and imports, for a fingerprint."""

from __future__ import annotations

import ast
import importlib
import inspect
import sys
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

from mathema.origins import is_project_file
from mathema.sandbox.calling import importing

from .forms import source_of


def attributes_of(value: Any) -> list[tuple[str, Any]]:
    """An object's attributes, read past whatever its class overrides."""
    found = {}
    for cls in type(value).__mro__[:-1]:
        for name, slot in vars(cls).items():
            if name == "__dict__" or inspect.ismemberdescriptor(slot):
                with suppress(AttributeError):
                    found[name] = slot.__get__(value)
    return sorted(found.items())


def instructions(code: CodeType) -> Any:
    """What tells apart lambdas that share a line."""
    constants = [instructions(c) if inspect.iscode(c) else c for c in code.co_consts]
    return code.co_code, code.co_names, constants


def bound_by_import(
    node: ast.Import | ast.ImportFrom, alias: ast.alias, scope: dict[str, Any]
) -> tuple[ModuleType | None, tuple[str, ...]]:
    """What an import inside a function binds: a module, and the way on from it."""
    if isinstance(node, ast.Import):
        module = try_import(alias.name, scope)
        return module if alias.asname else module and sys.modules[alias.name.split(".")[0]], ()
    module = try_import("." * node.level + (node.module or ""), scope)
    if module and not hasattr(module, alias.name):
        try_import(f"{module.__name__}.{alias.name}", scope)
    return module, (alias.name,)


def contents(cell: Any) -> Any:
    """What a closure holds; None if it is not set yet."""
    try:
        return cell.cell_contents
    except ValueError:
        return None


def try_import(name: str, scope: dict[str, Any]) -> ModuleType | None:
    """A module as the code with these globals would import it, if it can."""
    try:
        with importing():
            return importlib.import_module(name, scope.get("__package__"))
    except (ImportError, TypeError):
        return None


def is_authored(name: str, member: Any) -> bool:
    """Whether a class's member is the author's, and not one that Python or a decorator adds."""
    inner = member.__func__ if isinstance(member, staticmethod | classmethod) else member
    if isinstance(inner, FunctionType):
        own = [each for each in (inner, inspect.unwrap(inner)) if source_of(each)]
        return name[0] != "_" or any(is_project_file(each.__code__.co_filename) for each in own)
    reserved = name in ("_abc_impl", "_is_protocol") or (name[0] == name[-1] == "_")
    return not (reserved or inspect.ismemberdescriptor(member))
