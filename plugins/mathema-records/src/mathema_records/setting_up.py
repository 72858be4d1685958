"""Code that a function does not call, but that sets the scene for it."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from mathema.origins import is_project_folder, is_project_module
from mathema.sources.setups import loaded_with, setup_of

from .forms import chain_of, digest, source_of, statement_form, tree_of
from .libraries import is_library_class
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
    | {"register_error", "copyreg"}
)
_SETTER = re.compile(r"(set|register|configure|enable|disable)\w+|\w+_limit|enter_context")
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
    """Each top-level statement that may set something in a library, in the order of running."""
    scope, body = vars(module), tree_of(module.__file__ or "").body
    direct = {statement.lineno for _, statement in setup_of(module).configures}
    runs = [list(_run_at_import(statement)) for statement in body]
    homes = _homes_of_imports(node for run in runs for node in run)
    for statement, run in zip(body, runs, strict=True):
        changed = {_root(target) for target in map(_changed_by, run) if target}
        lenders = {homes[name] for name in changed if name in homes}
        is_direct = bool(lenders) or any(_is_a_librarys(scope.get(name)) for name in changed)
        calls_own = any(_is_own(chain, scope) for chain in _called_in(run))
        if not (is_direct or calls_own or _is_for_all(run)):
            continue
        form, reach = statement_form(statement), Reach(None, origins_of([module]))
        stored = {(n.id,) for n in run if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
        form.uses = {chain: None for chain in form.uses if chain not in stored}
        if isinstance(statement, ast.FunctionDef):  # only its decorators run, unless they call it
            is_called = any(_calls_its_argument(each, scope) for each in statement.decorator_list)
            if not is_called:
                continue
        # Where a changed object came from says whether it is the library's own or a copy.
        makers = [each for each in body if _binds(each, changed - homes.keys())] * is_direct
        with reach.attempting():
            made = [statement_form(each).digest for each in makers]
            reach.add("", (form.digest, reach.uses(form, scope), *made))
            reach.finish()
        nodes = [node for each in reach.visited for node in ast.walk(each.node)]
        for each in run:  # the statement's own functions, which it may call
            is_decorated = each is statement and isinstance(each, ast.FunctionDef)
            if is_decorated or isinstance(each, ast.Lambda):
                nodes += ast.walk(each)
        is_for_all = _is_for_all([*run, *nodes])
        if is_for_all or is_direct or statement.lineno in direct or any(map(_is_effect, nodes)):
            libraries = (reach.packages | lenders) - _UNSETTABLE
            yield _Setting(libraries, is_for_all, digest(reach.digests()))


def _run_at_import(node: ast.AST) -> Iterator[ast.AST]:
    inner: Iterable[ast.AST] = ast.iter_child_nodes(node)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        inner = ()
    elif isinstance(node, ast.If) and ast.unparse(node.test) in _NOT_RUN:
        inner = node.orelse
    yield node
    for each in inner:
        yield from _run_at_import(each)


def _called_in(run: list[ast.AST]) -> Iterator[tuple[str, ...]]:
    for node in run:
        if isinstance(node, ast.Call):
            yield chain_of(node.func)
        elif isinstance(node, ast.FunctionDef):
            yield from map(chain_of, node.decorator_list)


def _calls_its_argument(decorator: ast.expr, scope: dict[str, Any]) -> bool:
    """Whether a decorator runs the function at once, and not in a wrapper that it returns."""
    for defined in source_of(scope.get(decorator.id) if isinstance(decorator, ast.Name) else None):
        if isinstance(defined.node, ast.FunctionDef):
            given = {(each.arg,) for each in defined.node.args.args}
            run = [node for each in defined.node.body for node in _run_at_import(each)]
            return not given.isdisjoint(_called_in(run))
    return False


def _homes_of_imports(nodes: Iterable[ast.AST]) -> dict[str, str]:
    """The library of each name that is imported from one."""
    homes = {}
    for node in nodes:
        if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
            for alias in node.names:
                home = (getattr(node, "module", None) or alias.name).partition(".")[0]
                loaded = sys.modules.get(home)
                if loaded and not (is_project_module(loaded) or is_project_folder(loaded)):
                    homes[alias.asname or alias.name.partition(".")[0]] = home
    return homes


def _is_a_librarys(value: Any) -> bool:
    """Whether it is a library's object that may hold settings, as a container does not."""
    kind = type(value)
    return kind.__module__ != "builtins" and is_library_class(kind) and not hasattr(kind, "__len__")


def _binds(statement: ast.stmt, names: set[str]) -> bool:
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    return any(isinstance(each, ast.Name) and each.id in names for each in targets)


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_own(chain: tuple[str, ...], scope: dict[str, Any]) -> bool:
    value: Any = None
    for name in chain:
        value = scope.get(name)
        if not isinstance(value, ModuleType):
            break
        scope = vars(value)
    owner = value if callable(value) else type(value)
    return is_project_module(sys.modules.get(getattr(owner, "__module__", None) or ""))


def _changed_by(node: ast.AST) -> ast.AST | None:
    """What is assigned into, or called for its effect. A setter may return the old setting."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return node.value.func
    if isinstance(node, ast.Call):
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        return node.func if _SETTER.fullmatch(name) else None
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return node.value
    return None


def _is_effect(node: ast.AST) -> bool:
    target = _changed_by(node)
    return target is not None and chain_of(target) != ("self",)


def _is_for_all(nodes: list[ast.AST]) -> bool:
    chains = [chain_of(target) for target in map(_changed_by, nodes) if target]
    return any("environ" in chain or not _FOR_ALL.isdisjoint(chain) for chain in chains)
