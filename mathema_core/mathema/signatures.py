"""Read the signatures, annotations and constants of code alike on every Python.

From 3.14 an annotation is evaluated when it is first read, and reading one that names something
imported under `TYPE_CHECKING` raises. Here such a name is a `ForwardRef`, as if it were quoted.
"""

from __future__ import annotations

import dis
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from types import CodeType
from typing import Any

if sys.version_info >= (3, 14):
    from annotationlib import Format, get_annotations

    _LENIENT = {"annotation_format": Format.FORWARDREF}
else:
    _LENIENT: dict[str, Any] = {}


def signature(function: Callable[..., Any], *, follow_wrapped: bool = True) -> inspect.Signature:
    """`inspect.signature`, for code whose annotations may not evaluate."""
    return inspect.signature(function, follow_wrapped=follow_wrapped, **_LENIENT)


def bind(
    declared: inspect.Signature, args: Iterable[Any], kwargs: Mapping[str, Any]
) -> inspect.BoundArguments:
    """`Signature.bind`, which in 3.14 lets a keyword name a parameter that is only positional."""
    kinds = {name: each.kind for name, each in declared.parameters.items()}
    takes_any_keyword = inspect.Parameter.VAR_KEYWORD in kinds.values()
    for name in kwargs:
        if kinds.get(name) is inspect.Parameter.POSITIONAL_ONLY and not takes_any_keyword:
            raise TypeError(f"`{name}` is only positional")
    return declared.bind(*args, **kwargs)


def annotations_of(thing: Any) -> dict[str, Any]:
    """The annotations written on a function or in a class's own body. Anything else has none."""
    if sys.version_info >= (3, 14):
        if hasattr(thing, "__annotate__"):
            return get_annotations(thing, format=Format.FORWARDREF)
    elif isinstance(thing, type):
        return inspect.get_annotations(thing)
    return dict(getattr(thing, "__annotations__", {}))


def nested_code(code: CodeType) -> list[CodeType]:
    """The code, and then that of each function written inside it, at any depth."""
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [code, *(found for each in inner for found in nested_code(each))]


def constants_of(code: CodeType) -> tuple[Any, ...]:
    """`co_consts`, with the small ints and the bounds of slices that 3.14 leaves out of it."""
    if sys.version_info >= (3, 14):
        small = [i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_SMALL_INT"]
        slices = [(c.start, c.stop, c.step) for c in code.co_consts if isinstance(c, slice)]
        return (*code.co_consts, *small, *slices)
    return code.co_consts
