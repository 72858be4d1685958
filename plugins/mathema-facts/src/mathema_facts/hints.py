"""What a function's own constants say about its inputs."""

from __future__ import annotations

import inspect
from types import CodeType
from typing import Any

from mathema.signatures import constants_of, nested_code


def code_objects(function: Any) -> list[CodeType]:
    """The function's code and that of the functions written inside it."""
    inner = inspect.unwrap(getattr(function, "func", function))
    code = getattr(inner, "__code__", None)
    return nested_code(code) if isinstance(code, CodeType) else []


def writes_infinity(function: Any) -> bool:
    """Whether the function spells out an infinity or a nan, which it may then mean to return."""
    words = (word for code in code_objects(function) for word in (*code.co_names, *code.co_consts))
    return any(str(word).lower().lstrip("+-") in ("inf", "infinity", "nan") for word in words)


def constants(function: Any) -> list[Any]:
    """The numbers and strings written in the function."""
    found: list[Any] = []
    for each in (each for code in code_objects(function) for each in constants_of(code)):
        found += sorted(each, key=repr) if isinstance(each, tuple | frozenset) else [each]
    return [each for each in found if type(each) in (int, float, str)]
