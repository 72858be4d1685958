"""Calls through `functools.cache` and `lru_cache`."""

from __future__ import annotations

import ast
import operator
from collections.abc import Sequence
from typing import Any

from mathema.ir import Declined, Value, node

from . import mappings
from .machine import Machine
from .values import Closure, Keywords, Ref, alternatives, is_data, is_float, is_number, kind_of


def cached(m: Machine, function: Value, args: Sequence[Value], kwargs: Keywords) -> Value:
    """A call through a cache, which shows only if it has effects or gives something mutable."""
    given = (*args, *kwargs.values())
    mappings.check_hashable(given)
    if any(type(each) is Ref for each in given) or _sees_changes(m, function):
        raise Declined("a cached function depends on something that can change")
    _keep_kinds(m, (function, len(args), *kwargs), given)
    before = dict(m.heap)
    result = m.call(function, *args, **kwargs)
    if any(m.heap[key] is not old for key, old in before.items()) or not is_data(result):
        raise Declined("a cached function has effects or returns something that can change")
    return result


def _keep_kinds(m: Machine, key: tuple[Any, ...], given: Value) -> None:
    """1, 1.0 and True are one key to a cache, so each argument must keep to one class."""
    for _, each in alternatives(given):
        if isinstance(each, tuple):
            for at, part in enumerate(each):
                _keep_kinds(m, (*key, at), part)
        elif is_number(each):
            is_sure = kind_of(each) is not float or is_float(node(each))
            kind = kind_of(each) if is_sure else object()
            if m.memo.setdefault((cached, *key), kind) is not kind:
                raise Declined("a cache may take an int for the float that equals it")


def _sees_changes(m: Machine, function: Value) -> bool:
    """Whether a variable that a nested function reads has changed since its first call."""
    if type(function) is not Closure:
        return False
    read = {each.id for each in ast.walk(function.definition) if type(each) is ast.Name}
    values = [m.heap[cell] for name, cell in function.scope.cells.items() if name in read]
    values += [m.heap[each] for each in values if type(each) is Ref]
    first = m.memo.setdefault(function, values)
    return len(first) != len(values) or any(map(operator.is_not, first, values))
