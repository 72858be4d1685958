"""Follow a coroutine that is awaited where it is made, which runs as a plain call does.

Nothing that starts a second task has a model, so no other code runs while it waits.
"""

from __future__ import annotations

import ast
import inspect
import math
import sys
from collections.abc import Sequence
from types import FunctionType

from mathema.ir import Declined, Value

from . import functions, recursion
from .machine import Machine
from .source import any_definition_of
from .values import Keywords


def is_coroutine_function(function: Value) -> bool:
    """Whether it was written with `async def`, and does not yield."""
    return type(function) is FunctionType and bool(
        function.__code__.co_flags & inspect.CO_COROUTINE
    )


def awaited(m: Machine, function: Value, args: Sequence[Value], kwargs: Keywords) -> Value:
    """The value of `await function(*args, **kwargs)`."""
    function, args, kwargs = functions.unwrapped(function, args, kwargs)
    if not is_coroutine_function(function):
        raise Declined("awaits something other than a call of an `async def`")
    if function.__globals__ is getattr(sys.modules.get("asyncio.tasks"), "__dict__", None):
        return _pause(function, args, kwargs)
    if m.handlers:  # one of them could tell a StopIteration from the RuntimeError that it becomes
        raise Declined("awaits where exceptions are handled")
    definition = any_definition_of(function)
    if any(map(_iterates_asynchronously, ast.walk(definition))):
        raise Declined("iterates asynchronously")
    callee = functions.closure_of(function, definition)
    return recursion.call(m, callee, functions.bind(m, callee, args, kwargs))


def check_failures(m: Machine) -> None:
    """Python turns a StopIteration that leaves a coroutine into another error."""
    if any(issubclass(failure.error, StopIteration) for failure in m.failures):
        raise Declined("may raise StopIteration in a coroutine")


def _pause(function: FunctionType, args: Sequence[Value], kwargs: Keywords) -> Value:
    is_fixed = len(args) == 1 and type(args[0]) in (int, float) and 0 <= args[0] < math.inf
    if function.__code__.co_name != "sleep" or kwargs or not is_fixed:
        raise Declined(f"this call of `asyncio.{function.__name__}` has no model")
    return None


def _iterates_asynchronously(node: ast.AST) -> bool:
    if isinstance(node, ast.GeneratorExp):
        return any(isinstance(each, ast.Await) for each in ast.walk(node))
    return isinstance(node, ast.comprehension) and bool(node.is_async)
