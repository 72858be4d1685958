"""Tell a function's guards from the asserts that follow its work."""

from __future__ import annotations

import ast
import builtins
import inspect
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from mathema.ir import Declined

from . import lifter

# Calls that only look at an argument or convert it, so that a test of their value is a guard.
_LOOKS = """len float int str list tuple set dict sorted type isinstance asarray array atleast_1d
atleast_2d asanyarray shape ndim size copy get strip lower upper Decimal Fraction Path"""
_OTHER_ERRORS = {name for name in dir(builtins) if name.endswith("Error")} - {"AssertionError"}


def definition(function: Any) -> ast.FunctionDef | ast.Lambda | None:
    """The syntax of a function without its wrappers, if its source can be had."""
    inner = inspect.unwrap(function)
    try:
        return lifter.definition_of(inner) if type(inner) is FunctionType else None
    except Declined:
        return None


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _is_work(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        return name not in _LOOKS.split()
    return isinstance(node, ast.BinOp | ast.AugAssign | ast.For | ast.While | ast.comprehension)


def _worked_on(statement: ast.stmt, worked: set[str]) -> set[str]:
    """The names that hold something computed, once a statement has run."""
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        is_computed = any(map(_is_work, ast.walk(statement))) or _names(statement) & worked
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        is_stored = any(isinstance(each, ast.Attribute | ast.Subscript) for each in targets)
        return {name for each in targets for name in _names(each) if is_computed or is_stored}
    call = statement.value if isinstance(statement, ast.Expr) else None
    if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
        return _names(call.func)  # such as `xs.sort()`
    return set()


def late_asserts(function: ast.FunctionDef) -> list[ast.Assert]:
    """The asserts about something that the function has computed. The others guard its inputs."""
    worked: set[str] = set()
    found = []
    for node in lifter.own_nodes(function.body):
        if isinstance(node, ast.Assert) and _names(node.test) & worked:
            found.append(node)
        elif isinstance(node, ast.For | ast.While):  # each turn follows the work of the last
            for each in lifter.own_nodes(node.body):
                worked |= _worked_on(each, worked) if isinstance(each, ast.stmt) else set()
        elif isinstance(node, ast.stmt):
            worked |= _worked_on(node, worked)
    return found


def may_be_caught(statement: ast.Assert, function: ast.AST) -> bool:
    """Whether an assert is in a `try` that could swallow its error, or raise another."""
    for node in ast.walk(function):
        handlers = getattr(node, "handlers", None)
        if handlers is None or not any(statement in ast.walk(each) for each in node.body):  # type: ignore[attr-defined]
            continue
        caught = {name for each in handlers for name in _names(each.type or ast.Name("Exception"))}
        if not caught <= _OTHER_ERRORS:
            return True
    return False


def opening_guards(function: ast.FunctionDef) -> Iterator[ast.expr]:
    """What a call must meet to get past the first statements, which do nothing but refuse."""
    for statement in function.body:
        while isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Raise):
            leaves = (ast.Return, ast.Yield, ast.YieldFrom)
            if any(isinstance(each, leaves) for each in lifter.own_nodes(statement.body)):
                return
            yield ast.UnaryOp(ast.Not(), statement.test)
            if len(statement.orelse) > 1:
                return
            (statement,) = statement.orelse or [ast.Pass()]
        is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if isinstance(statement, ast.Assert):
            yield statement.test
        elif not (is_text or isinstance(statement, ast.Pass)):
            return
