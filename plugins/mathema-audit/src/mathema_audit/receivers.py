"""The class of an expression's value, as far as annotations and constructors tell it."""

from __future__ import annotations

import ast
import inspect
import sys
import typing
from collections.abc import Callable
from typing import Any

from mathema.semantics.parameters import namespace, parameters, resolve
from mathema.signatures import annotations_of


class Receivers:
    """Finds what the methods in one function are called on. It serves a listing, not a proof."""

    def __init__(
        self, function: Any, nodes: list[ast.AST], named: Callable[[ast.AST], Any]
    ) -> None:
        """`named` gives the global or imported object that an expression names, or None."""
        self._named = named
        declared = parameters(function) or {}
        self._locals = {name: _as_class(each.annotation) for name, each in declared.items()}
        assignments = (n for n in nodes if isinstance(n, ast.Assign | ast.AnnAssign))
        for node in sorted(assignments, key=lambda each: each.lineno):
            self._assign(node)

    def _assign(self, node: ast.Assign | ast.AnnAssign) -> None:
        if isinstance(node, ast.AnnAssign):
            targets, kind = [node.target], _as_class(self._named(node.annotation))
        else:
            targets, kind = [*node.targets], self.class_of(node.value)  # type: ignore[list-item]
        for target in targets:
            if isinstance(target, ast.Name) and not self._locals.get(target.id):
                self._locals[target.id] = kind

    def class_of(self, node: ast.AST) -> type | None:
        """None if the source does not say."""
        match node:
            case ast.Name(name) if name in self._locals:
                return self._locals[name]
            case ast.Call(callee):
                return self._returned_by(callee)
            case ast.BinOp(left, _, right):
                kinds = (self.class_of(left), self.class_of(right))
                return next((each for each in kinds if hasattr(each, "__array__")), None)
            case ast.Subscript(whole, ast.Slice()):
                return self.class_of(whole)
            case ast.Subscript(table, ast.Constant(str())):
                return _column_of(self.class_of(table))
        value = self._named(node)
        return None if value is None or callable(value) else type(value)

    def _returned_by(self, callee: ast.expr) -> type | None:
        function, receiver = self._named(callee), None
        if function is None and isinstance(callee, ast.Attribute):
            receiver = self.class_of(callee.value)
            function = getattr(receiver, callee.attr, None) if receiver else None
        if isinstance(function, type):
            return function
        if not inspect.isfunction(function):
            return None
        returns = annotations_of(function).get("return")
        if isinstance(returns, str) and returns.startswith("Self"):
            return receiver
        # A library often imports its own classes for the type checker alone.
        names = {**vars(package_of(function)), **namespace(function)}
        return _as_class(resolve(returns, names)) if returns else None


def package_of(thing: Any) -> Any:
    """The top-level module of a class or a function."""
    return sys.modules.get(str(thing.__module__).partition(".")[0], sys.modules["builtins"])


def _as_class(annotation: Any) -> type | None:
    kind = typing.get_origin(annotation) or annotation
    if hasattr(kind, "__value__"):  # an alias made by a `type` statement
        return _as_class(kind.__value__)
    return kind if isinstance(kind, type) else None


def _column_of(table: type | None) -> type | None:
    is_table = table is not None and table.__name__ == "DataFrame"
    return _as_class(getattr(package_of(table), "Series", None)) if is_table else None
