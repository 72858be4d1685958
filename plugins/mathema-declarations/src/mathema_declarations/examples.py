"""The calls that a function's docstring shows."""

from __future__ import annotations

import ast
import inspect
import operator
import re
from collections.abc import Iterator, Mapping
from typing import Any

_EXAMPLE = re.compile(r"^\s*>>> (.*(?:\n\s*\.\.\. .*)*)", re.M)
_ARITHMETIC: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def examples(
    function: Any, parameters: Mapping[str, inspect.Parameter]
) -> Iterator[dict[str, Any]]:
    """The arguments of each `>>>` call of the function that passes only constants."""
    name = getattr(function, "__name__", "")
    for source in _EXAMPLE.findall(inspect.getdoc(function) or ""):
        try:
            for call in ast.walk(ast.parse(re.sub(r"\n\s*\.\.\. ", "\n", source))):
                if isinstance(call, ast.Call) and ast.unparse(call.func).split(".")[-1] == name:
                    yield _bound(parameters, call)
        except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError):
            continue


def _constant(node: ast.expr) -> Any:
    """A literal, or arithmetic on numbers, such as `0.05 / 12`. Raises `ValueError` otherwise."""
    if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
        left, right = _constant(node.left), _constant(node.right)
        if type(left) in (int, float) and type(right) in (int, float):
            return _ARITHMETIC[type(node.op)](left, right)
    return ast.literal_eval(node)


def _bound(parameters: Mapping[str, inspect.Parameter], call: ast.Call) -> dict[str, Any]:
    args = [_constant(each) for each in call.args]
    kwargs = {each.arg or "": _constant(each.value) for each in call.keywords}
    signature = inspect.Signature([p for p in parameters.values() if p.name != "self"])
    return dict(signature.bind(*args, **kwargs).arguments)
