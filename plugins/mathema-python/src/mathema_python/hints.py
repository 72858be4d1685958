"""The annotations of a nested `def`, which Python may evaluate when it runs the `def`."""

from __future__ import annotations

import ast
import builtins
import collections.abc
import operator
import sys
import typing
from collections.abc import Callable
from types import GenericAlias, NoneType, UnionType

from mathema.ir import Declined, Value

from .machine import Machine
from .sorts import CLASS
from .source import LAZY_ANNOTATIONS
from .values import Scope

_MODULES = (builtins, typing, collections, collections.abc)
_STANDARD = {id(each) for module in _MODULES for each in vars(module).values()}
_LITERALS = (NoneType, type(...), bool, int, str)


def check(m: Machine, scope: Scope, node: ast.FunctionDef) -> None:
    """Decline a definition unless evaluating its annotations is sure to succeed."""
    if getattr(node, "type_params", None):
        raise Declined("type parameters are not lifted")
    if sys.version_info >= (3, 14) or scope.function.__code__.co_flags & LAZY_ANNOTATIONS:
        return
    parameters = [each for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg)]
    for annotation in [*(each.annotation for each in parameters), node.returns]:
        if annotation:
            _value(m, scope, annotation)


def _value(m: Machine, scope: Scope, node: ast.expr) -> Value:
    if isinstance(node, ast.Tuple | ast.List):
        parts = [_value(m, scope, each) for each in node.elts]
        return tuple(parts) if isinstance(node, ast.Tuple) else parts
    if isinstance(node, ast.Subscript):
        generic, arguments = _value(m, scope, node.value), _value(m, scope, node.slice)
        is_standard = id(generic) in _STANDARD or _is_alias(generic)
        if is_standard and _is_hint(generic) and _is_hint(arguments):
            return _built(operator.getitem, generic, arguments)
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        options = _value(m, scope, node.left), _value(m, scope, node.right)
        if _is_hint(options):
            return _built(operator.or_, *options)
    else:
        return m.evaluate(scope, node)
    raise Declined("this annotation is not understood")


def _is_alias(value: Value) -> bool:
    cls = type(value)
    return cls in (GenericAlias, UnionType) or vars(typing).get(cls.__name__) is cls


def _is_hint(value: Value) -> bool:
    """Whether building a type from this runs only Python's own code."""
    if type(value) in (tuple, list):
        return all(map(_is_hint, value))
    return type(value) in _LITERALS or type(value) in CLASS or _is_alias(value)


def _built(build: Callable[[Value, Value], Value], a: Value, b: Value) -> Value:
    try:
        return build(a, b)
    except (TypeError, LookupError, SyntaxError):
        raise Declined("this annotation may fail") from None
