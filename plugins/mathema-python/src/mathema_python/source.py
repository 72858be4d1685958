"""Find a live function's syntax tree, and check that it is the code that really runs."""

from __future__ import annotations
import __future__

import ast
import copy
import inspect
import linecache
import os
import sys
import warnings
from collections.abc import Iterator
from functools import cached_property, lru_cache
from types import CodeType, FunctionType, MappingProxyType
from typing import Any

from mathema.ir import Declined, Span
from mathema.signatures import nested_code

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_MUTATORS = {name for cls in (list, dict, set) for name in vars(cls)} - {
    *dir(tuple), *dir(frozenset), *dir(MappingProxyType), "fromkeys"
}  # fmt: skip
# Where the syntax holds names that are private inside a class. A call's keywords never are.
_NAME_FIELDS: dict[type, tuple[str, ...]] = {
    ast.Name: ("id",),
    ast.Attribute: ("attr",),
    ast.arg: ("arg",),
    ast.alias: ("name", "asname"),
    ast.MatchMapping: ("rest",),
    **dict.fromkeys([ast.FunctionDef, ast.ExceptHandler, ast.MatchAs, ast.MatchStar], ("name",)),
    **dict.fromkeys([ast.Global, ast.Nonlocal], ("names",)),
}
_MARK = 10**8  # a line number that tells one lambda from the others on its line


class File:
    """One parsed source file."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.lines = name, text.split("\n")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.tree = ast.parse(text)
        self.text = text
        self.found: dict[CodeType, Definition] = {}

    @cached_property
    def rebound(self) -> frozenset[tuple[type, str]]:
        """The names that some function declares `global` or `nonlocal`."""
        if "global " not in self.text and "nonlocal " not in self.text:
            return frozenset()
        nodes = [n for n in ast.walk(self.tree) if isinstance(n, ast.Global | ast.Nonlocal)]
        return frozenset((type(node), name) for node in nodes for name in node.names)

    @cached_property
    def mutated(self) -> frozenset[str]:
        """The outer names whose lists, dicts or objects some function changes."""
        found: set[str | None] = set()
        for definition, _ in _definitions(self.tree, ""):
            body = definition.body if isinstance(definition.body, list) else [definition.body]
            changed = {_changed_by(node) for node in own_nodes(body)} - {None}
            found |= changed and changed - set(layout_of(definition).locals)
        return frozenset(filter(None, found))

    @cached_property
    def last_changes(self) -> dict[str, int]:
        """The last line on which the module's own code rebinds a name or changes its contents."""
        bound: set[str] = set()
        found: dict[str, int] = {}
        for node in own_nodes(self.tree.body):
            line = getattr(node, "lineno", 0)
            for name in _bound_by(node):
                if name in bound:
                    found[name] = line
                bound.add(name)
            if changed := _changed_by(node):
                found[changed] = line
        return found

    @cached_property
    def rebound_locals(self) -> frozenset[str]:
        """The variables that some function with closures sets more than once, or in a loop."""
        found: set[str] = set()
        for definition, _ in _definitions(self.tree, ""):
            if isinstance(definition, ast.Lambda) or not layout_of(definition).captures:
                continue
            nodes = list(own_nodes(definition.body))
            repeated = [each for each in nodes if isinstance(each, ast.For | ast.While)]
            names = [each.arg for each in ast.walk(definition.args) if isinstance(each, ast.arg)]
            names += [name for each in (*nodes, *own_nodes(repeated)) for name in _bound_by(each)]
            found |= {name for name in names if names.count(name) > 1}
        return frozenset(found)

    @cached_property
    def reassigned(self) -> frozenset[str]:
        """The attributes that are set anywhere but in a constructor."""
        found: set[str] = set()
        stack: list[ast.AST] = [self.tree]
        while stack:
            node = stack.pop()
            if isinstance(node, ast.FunctionDef) and node.name in ("__init__", "__post_init__"):
                continue
            if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
                found.add(node.attr)
            stack += ast.iter_child_nodes(node)
        return frozenset(found)

    @cached_property
    def bindings(self) -> dict[str, ast.AST]:
        """The last expression assigned to each module-level name, or the import that binds it."""
        found: dict[str, ast.AST] = {}
        for node in own_nodes(self.tree.body):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    found.update(_pairs(target, node.value))
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                found[node.target.id] = node  # which is no formula
            elif isinstance(node, ast.Import | ast.ImportFrom):
                found.update({alias.asname or alias.name: node for alias in node.names})
        return found

    def adopt(self, tree: ast.AST) -> None:
        """Let each node of a tree say which file it is from."""
        for node in ast.walk(tree):
            if node._fields or node._attributes:  # all trees share the others, such as `ast.Load`
                vars(node)["file"] = self

    def definition(self, code: CodeType) -> Definition:
        """The definition that compiles to this code."""
        if code not in self.found:
            self.found[code] = self._search(code)
        return self.found[code]

    def _search(self, code: CodeType) -> Definition:
        line = code.co_firstlineno
        for top in self.tree.body:
            if not first_line(top) <= line <= (top.end_lineno or line):
                continue
            for node, owner in _definitions(top, ""):
                # A lambda in a decorator or a default starts on its function's first line.
                is_alike = isinstance(node, ast.Lambda) == (code.co_name == "<lambda>")
                if is_alike and first_line(node) == line and self._compiles_to(top, node, code):
                    result = _mangled(node, owner)
                    self.adopt(result)
                    return result
        reason = f"the source of `{code.co_name}` is not the code that is loaded"
        raise Declined(reason, Span(self.name, line))

    def _compiles_to(self, top: ast.stmt, node: Definition, code: CodeType) -> bool:
        place = node.lineno, node.end_lineno
        if isinstance(node, ast.Lambda):
            node.lineno, node.end_lineno = _MARK, _MARK + 1
        line = first_line(node)
        try:
            # Imports change how calls compile, and a notebook compiles each statement alone.
            return any(
                each.co_firstlineno == line and essence(each) == essence(code)
                for body in ([*self._imports, top], [top])
                for each in nested_code(_compile(body, code.co_flags & LAZY_ANNOTATIONS))
            )
        finally:
            node.lineno, node.end_lineno = place

    @cached_property
    def _imports(self) -> list[ast.stmt]:
        imports = (
            n for n in own_nodes(self.tree.body) if isinstance(n, ast.Import | ast.ImportFrom)
        )
        return [node for node in imports if getattr(node, "module", "") != "__future__"]


def _changed_by(node: ast.AST) -> str | None:
    """The name at the root of what a node assigns into, or calls a changing method of."""
    if not isinstance(node, ast.Attribute | ast.Subscript):
        return None
    if isinstance(node.ctx, ast.Load) and getattr(node, "attr", "") not in _MUTATORS:
        return None
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for part, each in zip(target.elts, value.elts, strict=False):
            yield from _pairs(part, each)


def _compile(body: list[ast.stmt], flags: int) -> CodeType:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        code: CodeType = compile(ast.Module(body, []), "<check>", "exec", flags, dont_inherit=True)
    return code


def first_line(node: ast.stmt | ast.expr) -> int:
    """The line on which a node begins, counting its decorators."""
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])


def _definitions(node: ast.AST, owner: str) -> Iterator[tuple[Definition, str]]:
    stack = [(node, owner)]
    while stack:
        node, owner = stack.pop()
        if isinstance(node, Definition):
            yield node, owner
        inner = node.name if isinstance(node, ast.ClassDef) else owner
        stack.extend((child, inner) for child in ast.iter_child_nodes(node))


def _mangled(definition: Definition, owner: str) -> Definition:
    """A method with its private names spelt as the compiler spells them."""

    def spelt(name: str) -> str:
        is_private = name.startswith("__") and not name.endswith("__")
        return f"_{owner.lstrip('_')}{name}" if is_private else name

    if not owner.strip("_"):
        return definition
    changes: list[tuple[ast.AST, str, str | list[str]]] = []
    for node in ast.walk(definition):
        for field in _NAME_FIELDS.get(type(node), ()):
            written = getattr(node, field)
            if not written or node is definition:
                continue
            names = spelt(written) if isinstance(written, str) else list(map(spelt, written))
            if names != written:
                changes.append((node, field, names))
    if not changes:
        return definition
    copies: dict[int, Any] = {}
    result = copy.deepcopy(definition, copies)
    for node, field, names in changes:
        setattr(copies[id(node)], field, names)
    return result


def essence(code: Any) -> Any:
    """What two pieces of code share if they do the same, wherever they were written."""
    if isinstance(code, frozenset):
        return frozenset(map(essence, code))
    if not isinstance(code, CodeType):
        return code if type(code) is int else repr(code)
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    handlers = getattr(code, "co_exceptiontable", b"")
    return code.co_code, handlers, names, counts, [essence(each) for each in code.co_consts]


_parse = lru_cache(maxsize=64)(File)
_verified: dict[tuple[str, CodeType], Definition] = {}


def file_named(name: str, namespace: dict[str, Any]) -> File | None:
    """The parsed source of a file or a notebook cell, if it can be had."""
    if name.startswith("<frozen "):
        name = namespace.get("__file__") or name
    linecache.checkcache(name)
    text = "".join(linecache.getlines(name, namespace))
    try:
        return _parse(name, text) if text else None
    except (SyntaxError, ValueError):
        return None


def home_of(function: object) -> str:
    """The module in whose file a Python function was written, if that is its own module too."""
    if type(function) is not FunctionType:
        return ""
    name = str(function.__globals__.get("__name__"))
    module, file = sys.modules.get(name), str(function.__globals__.get("__file__"))
    is_own = module is not None and vars(module) is function.__globals__
    same_file = os.path.basename(file) == os.path.basename(function.__code__.co_filename)
    return name if is_own and same_file else ""


def definition_of(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """The syntax tree of a function whose body is run by calling it."""
    code = function.__code__
    if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise Declined(f"`{code.co_name}` is asynchronous, and is not awaited at once")
    definition = any_definition_of(function)
    assert not isinstance(definition, ast.AsyncFunctionDef)
    return definition


def any_definition_of(function: FunctionType) -> Definition:
    """The syntax tree of a function's own code."""
    code = function.__code__
    key = code.co_filename, code
    if key not in _verified:
        file = file_named(code.co_filename, function.__globals__)
        if file is None:
            raise Declined(f"the source of `{code.co_name}` is not available")
        _verified[key] = file.definition(code)
    return _verified[key]


def own_nodes(body: list[Any]) -> Iterator[ast.AST]:
    """The nodes of a block in source order, leaving out the scopes nested in it."""
    stack = body[::-1]
    while stack:
        node = stack.pop()
        yield node
        if isinstance(node, ast.comprehension):
            stack += [*node.ifs, node.iter]
        elif isinstance(node, Definition):  # its decorators and defaults are evaluated out here
            defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
            stack += reversed([*getattr(node, "decorator_list", ()), *defaults])
        elif not isinstance(node, _SCOPES):
            stack += reversed(list(ast.iter_child_nodes(node)))


class Layout:
    """What a definition binds, and whether it is a generator or leaves closures behind."""

    def __init__(self, definition: Definition) -> None:
        body = definition.body
        nodes = list(own_nodes(body if isinstance(body, list) else [body]))
        a = definition.args
        parameters = [*a.posonlyargs, *a.args, *a.kwonlyargs, a.vararg, a.kwarg]
        names = [each.arg for each in parameters if each]
        names += [name for node in nodes for name in _bound_by(node)]
        self.globals = {n for node in nodes if isinstance(node, ast.Global) for n in node.names}
        outer = {n for node in nodes if isinstance(node, ast.Nonlocal) for n in node.names}
        self.locals = [n for n in dict.fromkeys(names) if n not in self.globals | outer]
        self.generates = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes)
        self.captures = any(isinstance(node, (*_SCOPES, ast.GeneratorExp)) for node in nodes)


def _bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    name = getattr(node, "name", None) or getattr(node, "rest", None)
    return [name] if isinstance(name, str) else []


layout_of = lru_cache(maxsize=1024)(Layout)


def span_of(node: Any) -> Span | None:
    """Where a node is, and its text."""
    if node is None:
        return None
    if "span" not in vars(node):
        line = node.file.lines[node.lineno - 1].encode()
        end = node.end_col_offset if node.end_lineno == node.lineno else len(line)
        before, text = line[: node.col_offset].decode(), line[node.col_offset : end].decode()
        node.span = Span(node.file.name, node.lineno, text, len(before), len(before + text))
    span: Span = node.span
    return span
