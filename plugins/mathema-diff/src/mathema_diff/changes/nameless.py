"""Spell a function and all that it reaches, whatever its helpers and constants are called.

Two versions that are spelt alike do the same, so renaming or moving a helper needs no proof.
"""

from __future__ import annotations

import ast
import builtins
import copy
from types import FunctionType, ModuleType
from typing import Any

from mathema.origins import is_project_file
from mathema.registry import registry
from mathema.run.tasks import Source
from mathema.signatures import nested_code

from .. import budgets

_BINDS_BY_NAME = (ast.Global, ast.Import, ast.ImportFrom, ast.ClassDef)
_READS_BY_NAME = ("globals", "locals", "vars", "dir", "eval", "exec", "getattr", "hasattr")
_ABSENT = object()


class _NamesMatter(Exception):
    pass


def nameless_parts(source: Source, progress: Any = None) -> list[Any] | None:
    """The function, and then each value in the order of its first use. None if names may matter."""
    function = source.load()[0]
    # An argument brings the methods and constants of its class, which no global names.
    reached, classes = _Reached(function), registry().api("records").classes_fingerprint(function)
    if not classes:
        return None
    try:
        # The list of values grows as each function in it is read.
        return [*(reached.part(place) for place, _ in enumerate(reached.values)), classes]
    except (_NamesMatter, RecursionError):
        return None


class _Reached:
    def __init__(self, function: Any) -> None:
        self.values = [function]

    def label(self, value: Any, is_called: bool) -> str:
        """A function that is handed on keeps its name, since a library may read that."""
        place = next((i for i, each in enumerate(self.values) if each is value), len(self.values))
        if place == len(self.values):
            self.values.append(value)
        if place > budgets.MAX_NAMELESS:
            raise _NamesMatter
        is_named = type(value) is FunctionType and not is_called
        return (
            f"value {place} {value.__module__}.{value.__qualname__}"
            if is_named
            else f"value {place}"
        )

    def part(self, place: int) -> Any:
        value, records = self.values[place], registry().api("records")
        if not _is_plain_function(value):
            return _hashed(value)
        written = records.source_of(value)
        if len(written) != 1 or not isinstance(written[0].node, ast.FunctionDef):
            raise _NamesMatter
        node = copy.deepcopy(written[0].node)
        if node.decorator_list:
            raise _NamesMatter
        body = [_Relabeller(value, self).visit(each) for each in node.body]
        start = 0 if ast.get_docstring(node) is None else 1
        parameters = [each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)]
        shape = len(node.args.posonlyargs), len(node.args.args), value.__code__.co_flags
        defaults = _hashed((value.__defaults__, value.__kwdefaults__))
        return parameters, shape, defaults, [ast.dump(each) for each in body[start:]]


class _Relabeller(ast.NodeTransformer):
    """Puts a label in the place of each global, and of each member of a global module."""

    def __init__(self, function: FunctionType, reached: _Reached) -> None:
        self._scope, self._reached = function.__globals__, reached
        codes = nested_code(function.__code__)
        self._locals = {name for code in codes for name in (*code.co_varnames, *code.co_cellvars)}
        if any(name in self._scope for code in codes for name in {*code.co_names} & self._locals):
            raise _NamesMatter  # local in one scope, and perhaps global in another
        self._called: ast.AST | None = None

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, _BINDS_BY_NAME) or getattr(node, "id", "") in _READS_BY_NAME:
            raise _NamesMatter
        if isinstance(node, ast.Attribute) and node.attr.startswith("__"):
            raise _NamesMatter
        if isinstance(node, ast.Call):
            self._called = node.func
        value = self._value_of(node)
        if value is _ABSENT:
            return self.generic_visit(node)
        return ast.Name(self._reached.label(value, node is self._called), ast.Load())

    def _value_of(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Name) and node.id not in self._locals:
            if node.id in self._scope:
                return _steady(self._scope, node.id)
            return vars(builtins).get(node.id, _ABSENT)
        holder = self._value_of(node.value) if isinstance(node, ast.Attribute) else None
        if isinstance(node, ast.Attribute) and type(holder) is ModuleType:
            if not isinstance(node.ctx, ast.Load):
                raise _NamesMatter
            return _steady(vars(holder), node.attr) if node.attr in vars(holder) else _ABSENT
        return _ABSENT


def _steady(scope: dict[str, Any], name: str) -> Any:
    """A global that no function changes. One that does might still use the old name."""
    path = str(scope.get("__file__"))
    if path.endswith(".py") and is_project_file(path):
        file = registry().api("python").file_named(path, scope)
        if file is None or (ast.Global, name) in file.rebound or name in file.mutated:
            raise _NamesMatter
    return scope[name]


def _is_plain_function(value: Any) -> bool:
    is_own = type(value) is FunctionType and is_project_file(value.__code__.co_filename)
    return is_own and not (value.__closure__ or vars(value))


def _hashed(value: Any) -> str:
    hashed: str = registry().api("records").value_fingerprint(value)
    if not hashed:
        raise _NamesMatter
    return hashed
