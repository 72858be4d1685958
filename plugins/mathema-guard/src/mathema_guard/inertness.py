"""Tell when calls can change nothing that outlives them, so that a worker need not fork.

That is so if all that the code can reach by name is immutable or pure. A doubt only costs a fork.
"""

from __future__ import annotations

import builtins
import dis
import re
import sys
import typing
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any

from mathema.origins import is_project_module
from mathema.semantics.parameters import namespace
from mathema.signatures import annotations_of, nested_code
from mathema.sources.claim import Claim

MAX_REACHED = 300
_ATOMS = (int, float, complex, bool, str, bytes, range, type(None), type(...))
_PURE_MODULES = ("math", "cmath", "itertools", "bisect")
_PURE_NAMES = """
    abs all any bin bool chr complex dict divmod enumerate filter float frozenset hex int isinstance
    iter len list map max min next oct ord pow range repr reversed round set slice sorted str sum
    tuple zip
"""
_PURE_BUILTINS = frozenset(_PURE_NAMES.split())
_ESCAPES = ("STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR", "IMPORT_NAME")
_ESCAPING = frozenset(dis.opmap[name] for name in _ESCAPES)
_PLAIN_ANNOTATION = re.compile(r"((int|float|complex|bool|str|list|tuple|None)\b|[\[\], .|])*")


def is_inert(function: Any, claims: Iterable[Claim]) -> bool:
    """Whether that is so of the function, its arguments, and all that these claims may call."""
    if type(function) is not FunctionType or "." in function.__qualname__:
        return False
    if not all(map(_is_plain_annotation, annotations_of(function).values())):
        return False
    scope = namespace(function)
    pending: list[Any] = [function]
    for claim in claims:
        words = re.findall(r"\w+", claim.text)
        if "let" in words or "L" in words:  # which may name code anywhere
            return False
        pending += claim.funcs.values()
        pending += _named(words, scope)
    seen = set()
    while pending:
        each = pending.pop()
        if type(each) not in _ATOMS and id(each) not in seen:
            seen.add(id(each))
            parts = _parts(each)
            if parts is None or len(seen) > MAX_REACHED:
                return False
            pending += parts
    return True


def _is_plain_annotation(annotation: Any) -> bool:
    is_class = isinstance(annotation, type) and not typing.get_args(annotation)
    text = annotation.__name__ if is_class else str(annotation)
    is_builtin = not is_class or annotation.__module__ == "builtins"
    return is_builtin and bool(_PLAIN_ANNOTATION.fullmatch(text))


def _named(names: list[str], scope: dict[str, Any]) -> Iterator[Any]:
    """What the names stand for. A module stands for those of its members that are among them."""
    for name in filter(scope.__contains__, names):
        value = scope[name]
        is_read_whole = type(value) is not ModuleType or value.__name__ in _PURE_MODULES
        if is_read_whole or not (is_project_module(value) or value.__name__ == "numpy"):
            yield value
        else:
            members = vars(value)
            # A name that numpy does not hold yet may be a part that it loads on first use.
            lazy = [value] if "random" in names or "testing" in names else []
            yield from [members[each] for each in names if each in members] + lazy


def _parts(value: Any) -> list[Any] | None:
    """What else an immutable or pure value leads to; None if it is neither."""
    kind = type(value)
    if kind in (tuple, frozenset):
        return list(value)
    if kind is ModuleType:
        return [] if value.__name__ in _PURE_MODULES else None
    if kind is FunctionType:
        return _function_parts(value)
    if kind is type(len) and getattr(value.__self__, "__name__", "") in _PURE_MODULES:
        return []
    return [] if kind is getattr(sys.modules.get("numpy"), "ufunc", None) else None


def _function_parts(function: FunctionType) -> list[Any] | None:
    codes = nested_code(function.__code__)
    if vars(function) or any(_ESCAPING.intersection(code.co_code[::2]) for code in codes):
        return None
    names = [name for code in codes for name in code.co_names]
    scope = function.__globals__
    if function.__closure__ or any(name.startswith("__") for name in names):
        return None
    if not all(_is_pure_builtin(name) for name in names if name not in scope):
        return None
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return [*defaults, *_named(names, scope)]


def _is_pure_builtin(name: str) -> bool:
    """True too of a name that is no built-in, such as an attribute's."""
    value = getattr(builtins, name, None)
    is_error = isinstance(value, type) and issubclass(value, BaseException)
    return value is None or is_error or name in _PURE_BUILTINS
