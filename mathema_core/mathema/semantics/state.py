"""A claim's variables as a call leaves them.

Besides the variables, an environment may hold the keys below, which no name can be.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ..plain_data import Returned, plain
from ..sandbox.calling import Raised, call
from .reader import Env

STATE = " state"  # the objects that the call was given, by name
BEFORE = " before"  # the values that the variables had
RESULT = " result"  # what the call returned
POINT = " point"  # the point, if some of its numbers stand for other values
REPEATS = " repeats"  # present if calls are to be made as they were before


def state_after(env: Env, handed: Mapping[str, Any], whole: Collection[str]) -> Env:
    """The environment with each variable read back from what a call was handed.

    The variables in `whole` hold records as data, and are read as the objects themselves.
    """
    changed = {}
    for name, before in env.items():
        head, *path = name.split(".")
        if head not in handed or name in whole:
            continue
        try:
            value = handed[head]
            for field in path:
                value = read_field(value, field)
        except (AttributeError, LookupError, Raised):  # the constructor keeps it by another name
            continue
        if (after := _as_lists(value)) != before:
            changed[name] = after
    before_call = {name: env[name] for name in changed}
    return {**env, **changed, STATE: dict(handed), BEFORE: before_call}


def as_before(env: Env) -> Env:
    """The environment as it was before the call."""
    return {**env, **env[BEFORE], STATE: {}} if BEFORE in env else env


def for_a_call(env: Env) -> Env:
    """The environment in which the arguments of a call are read."""
    return as_before(env) if REPEATS in env else env


def read_field(value: Any, name: str) -> Any:
    """An attribute, an entry or a column. Raises `Raised` if a property of the user's does."""
    if isinstance(value, dict):
        return value[name]
    if type(value) is list and not hasattr(list, name):  # a column of a list of records
        return [read_field(each, name) for each in value]
    whole = value.original if type(value) is Returned else value
    cls: Any = type(whole)
    runs_no_code = cls.__getattribute__ is object.__getattribute__ and not hasattr(cls, name)
    if runs_no_code and cls.__dictoffset__ and name in vars(whole):
        return vars(whole)[name]
    try:
        return call(getattr, (whole, name), {})
    except Raised as raised:
        if not isinstance(raised.error, AttributeError) or hasattr(type(whole), name):
            raise
    if type(whole).__name__ == "LazyFrame":
        whole = call(whole.collect, (), {})
    if name in getattr(whole, "columns", ()):
        return whole[name]
    raise AttributeError(f"a {type(whole).__name__} has no field `{name}`")


def _as_lists(value: Any) -> Any:
    value = plain(value)
    if isinstance(value, list) and {*map(type, value)} <= {int, float}:
        return list(value)
    return [_as_lists(each) for each in value] if isinstance(value, list | tuple) else value
