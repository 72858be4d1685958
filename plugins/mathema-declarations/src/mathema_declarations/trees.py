"""Syntax trees that keep their docstrings, even under `python -OO`."""

from __future__ import annotations

import ast
import inspect
import warnings
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
UNREADABLE = (SyntaxError, ValueError, RecursionError)


def syntax_tree(source: bytes | str) -> ast.Module:
    """The tree of some source. Its warnings are left for its import to give."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = compile(source, "", "exec", ast.PyCF_ONLY_AST, dont_inherit=True, optimize=0)
    assert isinstance(tree, ast.Module)
    return tree


def written_docstring(function: Any) -> str | None:
    """The docstring in a function's source."""
    try:
        source = inspect.getsource(function)
        tree = syntax_tree(f"if True:\n{source}" if source[0].isspace() else source)
    except (OSError, TypeError, *UNREADABLE):
        return None
    nodes = (each for each in ast.walk(tree) if isinstance(each, FUNCTIONS))
    return next((ast.get_docstring(each, clean=False) for each in nodes), None)
