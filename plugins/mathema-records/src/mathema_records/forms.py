"""The form of a definition: its syntax without name, local names, layout, comments or docstring.

Records and locks store forms, so the spelling here must never change, on any version of Python.
"""

from __future__ import annotations

import ast
import inspect
import warnings
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from mathema.sources.targets import source_place

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef
Scope = ChainMap[str, object]  # a token for each local name; None for one declared global
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_IGNORED = frozenset(["ctx", "kind", "type_comment", "type_params", "returns", "simple"])
_READS_LOCALS = frozenset(["locals", "vars", "eval", "exec", "dir"])


def digest(value: Any) -> str:
    """A short hash of built-in data."""
    return sha256(ascii(value).encode()).hexdigest()[:12]


@dataclass
class Form:
    """A definition's hash, and what it takes from outside."""

    digest: str = ""
    uses: dict[tuple[str, ...], None] = field(default_factory=dict)  # such as ("cfg", "K")
    imports: list[ast.Import | ast.ImportFrom] = field(default_factory=list)
    chains: dict[tuple[str, ...], None] = field(default_factory=dict)  # local ones too
    attributes: set[str] = field(default_factory=set)


@dataclass(eq=False)
class Defined:
    """A function or a class in a file."""

    qualname: str
    node: Definition

    @property
    def line(self) -> int:
        """Where it starts, as its code object counts."""
        return min(each.lineno for each in [self.node, *getattr(self.node, "decorator_list", ())])

    @cached_property
    def form(self) -> Form:
        """A class's leaves its methods out, since each has its own."""
        return _Speller(self.node, self.qualname).spell()


def definitions(path: str | Path) -> list[Defined]:
    """Everything defined in a source file, at any depth. Nothing, if it cannot be read."""
    try:
        return definitions_in(Path(path).read_bytes())
    except (OSError, ValueError):
        return []


def definitions_in(source: bytes) -> list[Defined]:
    """The same, of a file's contents."""
    try:
        return _definitions(source)
    except (SyntaxError, ValueError, RecursionError):
        return []


def tree_of(path: str | Path) -> ast.Module:
    """A source file's syntax, which is empty if it cannot be read."""
    try:
        return tree_in(Path(path).read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


@lru_cache(maxsize=64)
def tree_in(source: bytes) -> ast.Module:
    """The same, of a file's contents. Raises what `ast.parse` does."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)


@lru_cache(maxsize=64)
def _definitions(source: bytes) -> list[Defined]:
    pending: list[tuple[ast.AST, str]] = [(tree_in(source), "")]
    found = []
    while pending:
        node, prefix = pending.pop()
        if isinstance(node, Definition):
            found.append(Defined(prefix + getattr(node, "name", "<lambda>"), node))
            prefix = found[-1].qualname + ("." if isinstance(node, ast.ClassDef) else ".<locals>.")
        pending += [(child, prefix) for child in ast.iter_child_nodes(node)][::-1]
    return found


def source_of(function: Any) -> list[Defined]:
    """The definition of a function's code; several if they are lambdas on one line."""
    code = getattr(function, "__code__", None)
    if code is None:
        return []
    find = _remembered_source if type(function) is FunctionType else _source_of
    return find(function, code)


def _source_of(function: Any, code: CodeType) -> list[Defined]:
    file = getattr(function, "__globals__", {}).get("__file__")
    found = definitions(file if file and code.co_filename[:7] == "<frozen" else code.co_filename)
    return [
        each
        for each in found
        if each.line == code.co_firstlineno and each.qualname.rpartition(".")[2] == code.co_name
    ]


_remembered_source = lru_cache(maxsize=256)(_source_of)


def form_of(function: Any, module: Any = None, qualname: str = "") -> str:
    """A function's form. If a wrapper has taken its name in `module`, both count."""
    if inspect.isclass(function):
        written = definitions(source_place(function)[0])
        return class_form(written, function.__qualname__)
    live = source_of(innermost(function))
    if not (live and live[0].qualname == qualname):
        written = definitions(getattr(module, "__file__", None) or "")
        live = [*[each for each in written if each.qualname == qualname][-1:], *live]
    forms = [each.form.digest for each in live]
    return forms[0] if len(forms) == 1 else digest(forms) if forms else ""


def class_form(written: Sequence[Defined], qualname: str) -> str:
    """The form of a class as a target: its own, with the name and form of each of its members."""
    parts = [
        (each.qualname.removeprefix(qualname), each.form.digest)
        for each in written
        if f"{each.qualname}.".startswith(f"{qualname}.")
        and "<" not in each.qualname[len(qualname) :]
    ]
    return digest(sorted(parts)) if parts else ""


def statement_form(statement: ast.stmt | ast.Module) -> Form:
    """The form of a statement outside any definition."""
    return _Speller(statement, "").spell()


def innermost(function: Any) -> Any:
    """A function without its wrappers."""
    return inspect.unwrap(getattr(function, "func", function))


def _own_nodes(nodes: list[Any]) -> Iterator[ast.AST]:
    """The nodes of a scope. A comprehension's targets belong to the comprehension."""
    while nodes:
        node = nodes.pop()
        yield node
        if isinstance(node, ast.comprehension):
            nodes += [node.iter, *node.ifs]
        elif not isinstance(node, Definition):
            nodes += ast.iter_child_nodes(node)


def _bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return getattr(node, "name", None) or getattr(node, "rest", None)


def _says_nothing(node: Any) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass)


def chain_of(node: ast.AST) -> tuple[str, ...]:
    """The names in `a.b.c`; nothing if it does not start with a name."""
    names: tuple[str, ...] = ()
    while isinstance(node, ast.Attribute):
        names, node = (node.attr, *names), node.value
    return (node.id, *names) if isinstance(node, ast.Name) else ()


class _Speller:
    def __init__(self, root: ast.AST, qualname: str) -> None:
        self.root, self.qualname, self.form = root, qualname, Form()
        nodes = list(ast.walk(root))
        self.keywords = {node.arg for node in nodes if isinstance(node, ast.keyword)}
        self.form.attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        self.keeps_names = any(
            isinstance(node, ast.ClassDef) or getattr(node, "id", "") in _READS_LOCALS
            for node in nodes
        )
        self.labels: dict[object, int] = {}

    def spell(self) -> Form:
        words: list[Any] = []
        pending: list[tuple[Any, Scope]] = [(self.root, ChainMap())]
        while pending:
            item, scope = pending.pop()
            if isinstance(item, ast.AST):
                pending += [(")", scope), *reversed(list(self._parts(item, scope)))]
            elif isinstance(item, list):
                kept = [each for each in item if not _says_nothing(each)]
                pending += [(each, scope) for each in reversed(["[", *kept, "]"])]
            else:
                words.append(item)
        self.form.digest = digest(words)
        return self.form

    def _label(self, name: str, scope: Scope) -> int | str:
        token = scope.get(name)
        if token is None or self.keeps_names:
            return "#self" if name == self.qualname else name
        return self.labels.setdefault(token, len(self.labels))

    def _parts(self, node: ast.AST, scope: Scope) -> Iterator[tuple[Any, Scope]]:
        if isinstance(node, ast.AnnAssign) and not isinstance(self.root, ast.ClassDef):
            node = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        yield type(node).__name__, scope
        if isinstance(node, ast.Name | ast.Attribute) and (chain := chain_of(node)):
            self.form.chains[chain] = None
            if self.keeps_names or scope.get(chain[0]) is None:
                self.form.uses[chain] = None
            yield (self._label(chain[0], scope), *chain[1:]), scope
        elif isinstance(node, ast.Constant):
            yield (hex(node.value) if type(node.value) is int else ascii(node.value),), scope
        elif isinstance(node, ast.JoinedStr):
            yield _joined(node), scope
        elif isinstance(node, ast.alias):
            label = self._label(_bound_by(node) or "", scope)
            yield (node.name, "." in node.name and not node.asname, label), scope
        elif isinstance(node, ast.Nonlocal):
            yield [self._label(name, scope) for name in node.names], scope
        else:
            yield from self._fields(node, scope)

    def _fields(self, node: ast.AST, scope: Scope) -> Iterator[tuple[Any, Scope]]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            self.form.imports.append(node)
        inner = self._inner_scope(node, scope)
        for name, value in sorted(ast.iter_fields(node)):
            if name in _IGNORED or value in (None, []) or (name == "name" and node is self.root):
                continue
            yield name, scope
            if isinstance(value, ast.arguments):
                yield [*value.defaults, *value.kw_defaults], scope
                groups = (value.posonlyargs, value.args, [value.vararg], value.kwonlyargs)
                for group in (*groups, [value.kwarg]):
                    yield [self._parameter(each.arg, node, inner) for each in group if each], scope
            elif name in ("name", "rest"):
                yield self._label(value, scope), scope
            elif name == "generators":
                for i, each in enumerate(value):
                    yield each.iter, inner if i else scope
                    yield [each.target, each.is_async, *each.ifs], inner
            elif name == "body" and node is self.root and isinstance(node, ast.ClassDef):
                yield [each for each in value if not isinstance(each, Definition)], scope
            else:
                yield value, scope if name == "decorator_list" else inner

    def _parameter(self, name: str, owner: ast.AST, scope: Scope) -> Any:
        """A name matters if a call in the body may pass it by keyword."""
        called_inside = owner is not self.root and self.keywords & {name, None}
        return (self._label(name, scope), name) if called_inside else self._label(name, scope)

    def _inner_scope(self, node: ast.AST, scope: Scope) -> Scope:
        if isinstance(node, _COMPREHENSIONS):
            nodes = list(_own_nodes([each.target for each in node.generators]))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            nodes = list(_own_nodes([*node.body] if isinstance(node.body, list) else [node.body]))
        else:
            return scope
        arguments = ast.iter_child_nodes(node.args) if isinstance(node, Definition) else ()
        names = [each.arg for each in arguments if isinstance(each, ast.arg)]
        own: dict[str, object] = {n: object() for n in [*names, *map(_bound_by, nodes)] if n}
        for each in nodes:
            if isinstance(each, ast.Global | ast.Nonlocal):
                is_global = isinstance(each, ast.Global)
                own |= {name: None if is_global else scope.get(name) for name in each.names}
        return scope.new_child(own)


def _joined(node: ast.JoinedStr) -> list[Any]:
    """An f-string's parts, whose text each version of Python splits in its own way."""
    parts: list[Any] = []
    for is_text, run in groupby(node.values, lambda each: isinstance(each, ast.Constant)):
        if not is_text:
            parts += run
        elif text := "".join(each.value for each in run):  # type: ignore[attr-defined]
            parts.append((text,))
    return parts
