"""Which top-level names of the project hold, or can give, what a variable or a file held.

The journal knows the lines that read. From those, this follows names through the source, whatever
the order of the statements, and so errs towards keeping too much private.
"""

from __future__ import annotations

import ast
import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import resolve_name
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from mathema.origins import is_project_folder, is_project_module

from ..forms import chain_of, statement_form, tree_of
from ..reads.journal import journal

Name = tuple[str, str]  # a module's name, and one in it; `*` stands for all of them
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BLOCKS = (ast.stmt, ast.excepthandler, ast.match_case)


@dataclass
class _Flow:
    """One statement, or the head of a block."""

    lines: range
    takes: set[Name] = field(default_factory=set)
    gives: set[Name] = field(default_factory=set)


class _Source:
    """One module's flows, the modules that it may import, and the values that it spells out."""

    def __init__(self, module: ModuleType) -> None:
        self.scope, self.name = vars(module), module.__name__
        tree = tree_of(module.__file__ or "")
        self.literals = {each.value for each in ast.walk(tree) if isinstance(each, ast.Constant)}
        self.imports = {self.name.rpartition(".")[0]}
        for node in ast.walk(tree):
            for home, name, _ in self._imported(node):
                self.imports |= {home, f"{home}.{name}"}
        self._tree = tree
        self._found: tuple[Any, list[_Flow]] = (None, [])

    def flows(self) -> list[_Flow]:
        """They are found anew when a name comes to lead to a module that was loaded late."""
        loaded = self.imports & sys.modules.keys()
        if loaded != self._found[0]:
            self._found = loaded, [flow for each in self._tree.body for flow in self._flows(each)]
        return self._found[1]

    def _imported(self, node: ast.AST) -> Iterator[tuple[str, str, str]]:
        """Each module that a statement imports, the name that it takes, and what it calls that."""
        if isinstance(node, ast.Import):
            yield from ((each.name, "", each.asname or each.name) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                dotted = "." * node.level + (node.module or "")
                home = resolve_name(dotted, self.scope.get("__package__"))
                yield from ((home, each.name, each.asname or each.name) for each in node.names)

    def _flows(self, node: Any) -> Iterator[_Flow]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for home, name, local in self._imported(node):
                starred = [*getattr(sys.modules.get(home), "__dict__", ())] if name == "*" else []
                for theirs, ours in [(name, local), *zip(starred, starred, strict=True)]:
                    if theirs not in ("", "*"):
                        yield _Flow(range(0), {(home, theirs)}, {(self.name, ours)})
        elif isinstance(node, _DEFINITIONS):
            yield self._definition(node)
        else:
            children = list(ast.iter_child_nodes(node))
            blocks = [each for each in children if isinstance(each, _BLOCKS)]
            head = [n for each in children if each not in blocks for n in ast.walk(each)]
            yield self._statement(node, head)
            for each in blocks:
                yield from self._flows(each)

    def _statement(self, node: Any, head: list[Any]) -> _Flow:
        placed = [each for each in (node, *head) if hasattr(each, "lineno")]
        first = min(each.lineno for each in placed)
        last = max((each.end_lineno for each in placed if each is not node), default=first)
        inner = {id(each.value) for each in head if isinstance(each, ast.Attribute)}
        chains = [chain_of(each) for each in head if id(each) not in inner]
        stored = (each for each in head if isinstance(getattr(each, "ctx", None), ast.Store))
        gives = {(self.name, each.id) for each in stored if isinstance(each, ast.Name)}
        gives |= self._changeable(chain for each in (node, *head) for chain in _changed_by(each))
        if not {("globals",), ("vars",), ("locals",), ("exec",)}.isdisjoint(chains):
            gives.add((self.name, "*"))
        return _Flow(range(first, last + 1), {self.name_of(c) for c in chains if c}, gives)

    def _definition(self, node: Any) -> _Flow:
        form, nodes = statement_form(node), list(ast.walk(node))
        takes = {self.name_of(chain) for chain in form.uses} | {(self.name, node.name)}
        for home, name, local in (each for inner in form.imports for each in self._imported(inner)):
            is_module = not name or f"{home}.{name}" in sys.modules
            module = f"{home}.{name}".rstrip(".")
            size = local.count(".") + 1
            members = [c[size : size + 1] for c in form.chains if ".".join(c[:size]) == local]
            takes |= {(module, "".join(m) or "*") for m in members} if is_module else {(home, name)}
        outer = {chain[0] for chain in form.uses}
        changed = (chain for each in nodes for chain in _changed_by(each) if chain[0] in outer)
        declared = (name for each in nodes if isinstance(each, ast.Global) for name in each.names)
        gives = {(self.name, name) for name in (node.name, *declared)}
        data = (chain for chain in changed if not callable(self._value(self.name_of(chain))))
        first = min(each.lineno for each in (node, *node.decorator_list))
        return _Flow(range(first, node.end_lineno + 1), takes, gives | self._changeable(data))

    def name_of(self, chain: tuple[str, ...]) -> Name:
        """What `a.b.c` starts from, once it is past the modules in it."""
        home, scope = self.name, self.scope
        for part in chain:
            if not isinstance(value := scope.get(part), ModuleType):
                return home, part
            home, scope = value.__name__, vars(value)
        return home, "*"

    def _value(self, name: Name) -> Any:
        return getattr(sys.modules.get(name[0]), "__dict__", {}).get(name[1])

    def _changeable(self, chains: Iterable[tuple[str, ...]]) -> set[Name]:
        """Those that can keep what they are handed, under each name that they have."""
        found = set()
        for name in map(self.name_of, chains):
            value, home = self._value(name), sys.modules.get(name[0])
            origin = sys.modules.get(getattr(value, "__module__", "")) if callable(value) else home
            if not is_project_module(origin) or isinstance(value, logging.Logger):
                continue
            if value is not None or name[1] == "*":
                found.add(name)
                homes = (each for each in self.imports if is_project_module(sys.modules.get(each)))
                found |= {(h, name[1]) for h in homes if self._value((h, name[1])) is value}
        return found


def _changed_by(node: ast.AST) -> list[tuple[str, ...]]:
    """What a node assigns into, or calls or hands to a call for the effect."""
    targets: list[Any] = []
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        is_method = isinstance(node.value.func, ast.Attribute)
        targets = [node.value.func, *([] if is_method else node.value.args[:1])]
    elif isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
        targets = [node]
    chains = []
    for target in targets:
        while not chain_of(target) and isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        chains.append(chain_of(target))
    return [each for each in chains if each]


_sources: WeakKeyDictionary[ModuleType, _Source] = WeakKeyDictionary()


def _within_reach(modules: Iterable[ModuleType]) -> dict[str, ModuleType]:
    """The loaded modules of the project that these may import, at any time."""
    found: dict[str, ModuleType] = {}
    pending: list[Any] = list(modules)
    while pending:
        module = pending.pop()
        if is_project_module(module) and module.__name__ not in found:
            found[module.__name__] = module
            if module not in _sources:
                _sources[module] = _Source(module)
            loads = journal.loads.get(f"source:{module.__file__}", ())
            pending += map(sys.modules.get, [*_sources[module].imports, *loads])
    return dict(sorted(found.items()))


def is_anything_read() -> bool:
    """Whether importing the project has read a value at all. Most projects have not."""
    return bool(journal.libraries) or any(journal.lines.values())


def origins_of(modules: Iterable[ModuleType]) -> Origins | None:
    """Those of these modules, unless nothing that they can reach is private."""
    origins = Origins(modules) if is_anything_read() else None
    return origins if origins and origins.reads else None


class Origins:
    """For some modules and all that they import: the read that each private name comes from."""

    def __init__(self, modules: Iterable[ModuleType]) -> None:
        self.modules = _within_reach(modules)
        self.literals = {each for m in self.modules.values() for each in _sources[m].literals}
        self.names: dict[Name, str] = {}
        imports = {name for each in self.modules.values() for name in _sources[each].imports}
        for name in sorted(imports):
            if read := journal.libraries.get(name.partition(".")[0]):
                self.names[name, "*"] = read
        self.reads = set(self.names.values())
        flows = []
        has_read = any(journal.lines.get(each.__file__ or "") for each in self.modules.values())
        for module in self.modules.values() if has_read or self.reads else ():
            lines = journal.lines.get(module.__file__ or "", {})
            lines = {line: read for line, read in lines.items() if not self.is_spelt_out(read)}
            self.reads.update(lines.values())
            for flow in _sources[module].flows():
                flows.append(flow)
                if read := next((lines[each] for each in flow.lines if each in lines), ""):
                    self.names |= dict.fromkeys(sorted(flow.gives), read)
        while self._spread(flows):
            pass

    def is_spelt_out(self, read: str) -> bool:
        """Whether a variable holds what the source says anyway, as after `setdefault`."""
        kind, _, name = read.partition(":")
        return kind == "variable" and name != "*" and os.environ.get(name, "") in self.literals

    def _spread(self, flows: list[_Flow]) -> bool:
        known = len(self.names)
        for flow in flows if known else ():
            if read := max(map(self.of, flow.takes), default=""):
                for name in sorted(flow.gives):
                    self.names.setdefault(name, read)
        return len(self.names) > known

    def of(self, name: Name) -> str:
        """The read behind a name; empty if there is none."""
        home, own = name
        if own == "*" or is_project_folder(sys.modules.get(home)):
            inside = (read for (m, _), read in self.names.items() if f"{m}.".startswith(f"{home}."))
            return max(inside, default="")
        return self.names.get(name) or self.names.get((home, "*"), "")

    def of_code(self, code: Any) -> str:
        """The read behind a function or a class, by the top-level definition that holds it."""
        top = getattr(code, "__qualname__", "").partition(".")[0]
        return self.of((getattr(code, "__module__", None) or "", top))

    def is_public(self, value: Any) -> bool:
        """Whether the source spells a scalar out."""
        is_signed = type(value) in (int, float)
        return (
            isinstance(value, bool | None) or (abs(value) if is_signed else value) in self.literals
        )

    @cached_property
    def _texts(self) -> list[str]:
        kinds = (each.partition(":") for each in self.reads)
        return [os.environ.get(name, "") for kind, _, name in kinds if kind == "variable"]

    def is_as_read(self, value: Any) -> bool:
        """Whether a text holds a variable's value, by whatever way it came there."""
        return type(value) is str and any(len(each) > 3 and each in value for each in self._texts)

    def of_text(self, module: ModuleType, text: str) -> set[str]:
        """The reads behind the dotted names in a claim, or in a function's own name."""
        reads = set()
        for dotted in re.findall(r"[^\W\d][\w.]*", text):
            chain = tuple(dotted.rstrip(".").split("."))
            if module in _sources:
                reads.add(self.of(_sources[module].name_of(chain)))
            reads |= {self.of((".".join(chain[:i]), chain[i])) for i in range(1, len(chain))}
        return reads - {""}
