"""A function's guards and preconditions, as the clauses of a claim."""

from __future__ import annotations

import ast
import inspect
import math
from collections.abc import Iterator, Mapping
from inspect import Parameter
from itertools import pairwise
from typing import Any

from mathema.plain_data import literal

from .decorators import contracts_of
from .statements import definition, opening_guards

_COMPARISONS = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_DENIED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%", ast.Pow: "**"}
Side = str | int | float  # a term, or a number
Comparison = tuple[Side, str, Side]


class _Reader:
    """Finds the comparisons of numbers that a test demands. What it cannot read, it leaves out."""

    def __init__(self, variables: Mapping[str, str], scope: Mapping[str, Any]) -> None:
        self.variables, self.scope = variables, scope  # a variable by the way that it is written

    def demands(self, test: ast.expr, wanted: bool = True) -> Iterator[Comparison]:
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            yield from self.demands(test.operand, not wanted)
        elif isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == wanted:
            for each in test.values:
                yield from self.demands(each, wanted)
        elif isinstance(test, ast.Compare) and (wanted or len(test.ops) == 1):
            sides = map(self._side, [test.left, *test.comparators])
            for kind, (left, right) in zip(test.ops, pairwise(sides), strict=True):
                op = _COMPARISONS.get(type(kind))
                if op and left is not None and right is not None:
                    yield left, op if wanted else _DENIED[op], right

    def _side(self, node: ast.expr) -> Side | None:
        if name := self.variables.get(ast.unparse(node)):
            return name
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            inner = self._side(node.operand)
            return f"(-{inner})" if isinstance(inner, str) else inner and -inner
        if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
            left, right = self._side(node.left), self._side(node.right)
            if left is None or right is None:
                return None
            return f"(({left}) {_OPERATORS[type(node.op)]} ({right}))"
        value = self._value(node)
        return (
            value if type(value) is int or (type(value) is float and math.isfinite(value)) else None
        )

    def _value(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            holder = self._value(node.value)
            return vars(holder).get(node.attr) if inspect.ismodule(holder) else None
        if isinstance(node, ast.Name):
            return self.scope.get(node.id)
        return node.value if isinstance(node, ast.Constant) else None


def _demands(function: Any, numeric: list[str]) -> Iterator[Comparison]:
    """Those of the guards, and those of preconditions that are written as lambdas."""
    for contract in contracts_of(function):
        for each in contract.demands[0] if len(contract.demands) == 1 else ():
            written = definition(each.written)
            if isinstance(written, ast.Lambda):
                own = [arg.arg for arg in (*written.args.args, *written.args.kwonlyargs)]
                variables = {n: n for n in own if n in numeric} | {f"_.{n}": n for n in numeric}
                yield from _Reader(variables, _constants(each.written)).demands(written.body)
    if isinstance(written := definition(function), ast.FunctionDef):
        reader = _Reader({name: name for name in numeric}, _constants(inspect.unwrap(function)))
        for guard in opening_guards(written):
            yield from reader.demands(guard)


def _constants(function: Any) -> dict[str, Any]:
    code = function.__code__
    hidden = {*code.co_varnames, *code.co_freevars, *code.co_cellvars}
    return {name: value for name, value in function.__globals__.items() if name not in hidden}


def clauses(function: Any, parameters: Mapping[str, Parameter]) -> list[str]:
    """Domains and premises that every input which the function accepts lies within."""
    numeric = [
        name
        for name, each in parameters.items()
        if each.default is Parameter.empty and each.annotation in (None, int, float)
    ]
    lows: dict[str, list[tuple[Any, bool]]] = {}
    highs: dict[str, list[tuple[Any, bool]]] = {}
    premises = []
    for left, op, right in _demands(function, numeric):
        if not isinstance(left, str):
            left, op, right = right, _MIRRORED[op], left
        if left not in numeric or isinstance(right, str) or op in ("==", "!="):
            premises.append(f"assuming {left} {op} {right}")
        elif op in (">", ">="):
            lows.setdefault(str(left), []).append((right, op == ">"))
        else:
            highs.setdefault(str(left), []).append((right, op == "<="))
    found = []
    for name in filter({*lows, *highs}.__contains__, numeric):
        low, is_open = max(lows.get(name, ()), default=(-math.inf, True))
        high, is_closed = min(highs.get(name, ()), default=(math.inf, False))
        ends = ", ".join(literal(end).replace("inf", "oo") for end in (low, high))
        found.append(f"for {name} in {'(' if is_open else '['}{ends}{']' if is_closed else ')'}")
    return [*found, *dict.fromkeys(premises)]
