"""Small wrong versions of a function. They exist only in a worker's memory."""

from __future__ import annotations

import ast
import copy
import inspect
import linecache
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any

from mathema.errors import TargetError
from mathema.registry import registry
from mathema.sandbox.calling import undoing
from mathema.signatures import nested_code
from mathema.sources.targets import Location

from .. import budgets

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult,),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.LShift: (ast.RShift,),
    ast.RShift: (ast.LShift,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


@dataclass(frozen=True)
class Edit:
    """One change of a function's syntax."""

    number: int  # among all the edits of that function
    line: int
    was: str
    now: str


@dataclass(frozen=True)
class Mutant:
    """A function whose code is replaced for the length of one task."""

    location: Location
    edit: Edit

    def load(self) -> tuple[Any, Mapping[str, Mapping[str, Any]]]:
        """The live function, so that its callers and its own recursion get the edit too."""
        function, bound = self.location.load()
        inner = inspect.unwrap(function)
        node, replacement = list(_replacements(inner))[self.edit.number]
        undoing.callback(setattr, inner, "__code__", inner.__code__)
        inner.__code__ = _compiled(inner.__code__, node, replacement, self.edit.number)
        if forget := getattr(function, "cache_clear", None):
            forget()
            undoing.callback(forget)
        return function, bound


def edits_of(location: Location, progress: Any = None) -> list[Edit]:
    """The edits to try. This runs in a worker."""
    found = [
        Edit(number, node.lineno, _shown(node), _shown(new))
        for number, (node, new) in enumerate(_replacements(inspect.unwrap(location.load()[0])))
    ]
    return found[:: math.ceil(len(found) / budgets.MAX_MUTANTS) or 1]


def _shown(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]


def _replacements(function: Any) -> Iterator[tuple[Any, ast.AST]]:
    """Each node that can be changed, with what it is changed to."""
    written = registry().api("records").source_of(function)
    if len(written) != 1 or not isinstance(written[0].node, ast.FunctionDef | ast.AsyncFunctionDef):
        raise TargetError("only a function that is written with `def` can be mutated")
    code = function.__code__
    local = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
    constants = {name: value for name, value in function.__globals__.items() if name not in local}
    pending: list[ast.AST] = list(reversed(written[0].node.body))
    while pending:
        node = pending.pop()
        yield from _changes(node, constants)
        if not isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr):  # which only make messages
            parts = ast.iter_child_nodes(node)
            pending += reversed([e for e in parts if e is not getattr(node, "annotation", None)])


def _changes(node: ast.AST, constants: Mapping[str, Any]) -> Iterator[tuple[Any, ast.AST]]:
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        for operator in _OPERATORS.get(type(node.op), ()):
            yield node, _with(node, op=operator())
    elif isinstance(node, ast.Compare):
        for at, old in enumerate(node.ops):
            for operator in _OPERATORS[type(old)]:
                yield node, _with(node, ops=[*node.ops[:at], operator(), *node.ops[at + 1 :]])
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.Not):
        yield node, node.operand
    elif isinstance(node, ast.Constant):
        yield from ((node, ast.Constant(each)) for each in _mistyped(node.value))
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield from ((node, ast.Constant(each)) for each in _mistyped(constants.get(node.id)))
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        if node.func.id in _OPPOSITES:
            yield node, _with(node, func=ast.Name(_OPPOSITES[node.func.id], ast.Load()))
        elif node.func.id == "abs" and node.args:
            yield node, node.args[0]
    elif isinstance(node, ast.If) and not node.orelse and isinstance(node.body[-1], _EXITS):
        yield node.test, ast.Constant(False)  # the guard is dropped


def _with(node: Any, **fields: Any) -> ast.AST:
    changed: ast.AST = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _mistyped(value: Any) -> list[Any]:
    if type(value) is bool:
        return [not value]
    if type(value) is int:
        return [value + 1, *([value - 1] if value > 1 else [])]
    if type(value) is float and math.isfinite(value):
        return [float(f"{value * share:.15g}") for share in (0.1, 1.1)] if value else [1.0]
    return []


def _compiled(code: CodeType, node: Any, new: ast.AST, number: int) -> CodeType:
    """The function's code from its file with one edit, which the lifter can read back."""
    # Columns count the bytes of UTF-8, whatever the file's own encoding.
    linecache.checkcache(code.co_filename)
    lines = [each.encode() for each in linecache.getlines(code.co_filename)]
    text = ast.unparse(new)
    padding = "\n" * (node.end_lineno - node.lineno)  # so that later lines keep their numbers
    text = f"({text}{padding})" if isinstance(node, ast.expr) else text + padding
    start, end = lines[node.lineno - 1][: node.col_offset], lines[node.end_lineno - 1]
    lines[node.lineno - 1 : node.end_lineno] = [start + text.encode() + end[node.end_col_offset :]]
    source = b"".join(lines).decode()
    name = str(Path(code.co_filename).with_suffix(f".{code.co_firstlineno}-{number}.mutant"))
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    for each in nested_code(compile(source, name, "exec", dont_inherit=True)):
        if (each.co_name, each.co_firstlineno) == (code.co_name, code.co_firstlineno):
            return each
    raise TargetError(f"`{code.co_name}` is no longer where it was in its file")
