"""Code that a function does not call, but that sets the scene for it."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from mathema.origins import is_project_module
from mathema.sources.setups import loaded_with, setup_of

from .forms import chain_of, digest, statement_form, tree_of
from .private.origins import origins_of
from .reach import Reach

# Libraries that have no setting which changes a result.
_UNSETTABLE = frozenset(
    {"builtins", "collections", "dataclasses", "enum", "functools", "itertools", "logging", "math"}
    | {"operator", "os", "pathlib", "posix", "posixpath", "re", "sys", "typing", "warnings"}
)
# What changes the whole process, and not one library.
_FOR_ALL = frozenset(
    {"setlocale", "tzset", "putenv", "setrecursionlimit", "set_int_max_str_digits"}
)
_NOT_RUN = ("__name__ == '__main__'", "TYPE_CHECKING", "typing.TYPE_CHECKING")


class _Setting(NamedTuple):
    libraries: set[str]
    is_for_all: bool
    digest: str


_settings: WeakKeyDictionary[ModuleType, list[_Setting]] = WeakKeyDictionary()


def setups(module: ModuleType, reach: Reach) -> dict[str, str]:
    """A hash of each thing that may bear on a function, beyond what it reaches."""
    found, own = {}, loaded_with(module)
    for name, each in own.items():
        if each not in _settings:
            _settings[each] = list(_settings_of(each))
        bearing = [s for s in _settings[each] if s.is_for_all or s.libraries & reach.packages]
        if bearing:
            found[f"what importing {name} sets up"] = digest([s.digest for s in bearing])
    for name, each in late_modules(module, reach).items():
        whole = statement_form(tree_of(each.__file__ or ""))
        found[f"the module {name}, which a call imports"] = whole.digest
    return found


def late_modules(module: ModuleType, reach: Reach) -> dict[str, ModuleType]:
    """The project's modules that only a call imports. Each may fill a registry as it loads."""
    late = {name: each for late in reach.imported for name, each in loaded_with(late).items()}
    own = loaded_with(module) if late else {}
    return {name: each for name, each in sorted(late.items()) if name not in own}


def _settings_of(module: ModuleType) -> Iterator[_Setting]:
    """Each top-level statement that may set something by way of the project's own functions."""
    scope = vars(module)
    direct = {statement.lineno for _, statement in setup_of(module).configures}
    for statement in tree_of(module.__file__ or "").body:
        run = list(_run_at_import(statement))
        called = [chain_of(each.func) for each in run if isinstance(each, ast.Call)]
        if not (any(_is_own(chain, scope) for chain in called) or _is_for_all(run)):
            continue
        form, reach = statement_form(statement), Reach(None, origins_of([module]))
        stored = {(n.id,) for n in run if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
        form.uses = {chain: None for chain in form.uses if chain not in stored}
        with reach.attempting():
            reach.add("", (form.digest, reach.uses(form, scope)))
            reach.finish()
        nodes = [node for each in reach.visited for node in ast.walk(each.node)]
        is_for_all = _is_for_all([*run, *nodes])
        if is_for_all or statement.lineno in direct or any(map(_is_effect, nodes)):
            yield _Setting(reach.packages - _UNSETTABLE, is_for_all, digest(reach.digests()))


def _run_at_import(node: ast.AST) -> Iterator[ast.AST]:
    is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    if not (is_function or (isinstance(node, ast.If) and ast.unparse(node.test) in _NOT_RUN)):
        yield node
        for each in ast.iter_child_nodes(node):
            yield from _run_at_import(each)


def _is_own(chain: tuple[str, ...], scope: dict[str, Any]) -> bool:
    value: Any = None
    for name in chain:
        value = scope.get(name)
        if not isinstance(value, ModuleType):
            break
        scope = vars(value)
    owner = value if callable(value) else type(value)
    return is_project_module(sys.modules.get(getattr(owner, "__module__", None) or ""))


def _target(node: ast.AST) -> ast.AST | None:
    """What is assigned into, or called for its effect."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return node.value.func
    if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
        return node.value
    return None


def _is_effect(node: ast.AST) -> bool:
    target = _target(node)
    return target is not None and chain_of(target) != ("self",)


def _is_for_all(nodes: list[ast.AST]) -> bool:
    chains = (chain_of(target) for target in map(_target, nodes) if target)
    return any("environ" in chain or not _FOR_ALL.isdisjoint(chain) for chain in chains)
