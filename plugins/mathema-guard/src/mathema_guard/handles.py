"""Find a live connection, socket, process or open file that a function can reach."""

from __future__ import annotations

import inspect
import io
import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from mathema.origins import is_project_class, is_project_file, is_project_module
from mathema.semantics.parameters import owner
from mathema.signatures import annotations_of, nested_code

MAX_VISITS = 3000
MAX_ITEMS = 50  # of one container
MAX_DEPTH = 4  # of attributes inside a library's objects
_ATOMS = (int, float, complex, bool, str, bytes, type(None))
_KINDS = {"socket.socket": "socket", "subprocess.Popen": "process", "mmap.mmap": "file"}
_QUIET = ("logging", "loguru", "structlog", "numpy", "pandas", "typing", "re", "enum")
Lead = tuple[str, Any, tuple[str, ...]]  # a name for it, the thing, and the names that code uses


def live_handle(function: Any) -> str:
    """Words for the first one found, as "the open file `LOG`"; empty if there is none."""
    pending: deque[tuple[Lead, int]] = deque([(("", function, ()), 0)])
    pending.append((("self", owner(function), ()), 0))
    seen: dict[tuple[int, tuple[str, ...]], Any] = {}
    while pending and len(seen) < MAX_VISITS:
        (name, thing, names), depth = pending.popleft()
        mark = id(thing), names if type(thing) is ModuleType else ()
        if type(thing) in _ATOMS or mark in seen or depth > MAX_DEPTH:
            continue
        seen[mark] = thing
        if kind := _kind_of(thing):
            return f"the open {kind} `{name}`"
        is_foreign = not is_project_class(type(thing)) and type(thing).__module__ != "builtins"
        pending += [(lead, depth + is_foreign) for lead in _leads(name, thing, names)]
    return ""


def _kind_of(thing: Any) -> str:
    kind = type(thing)
    if issubclass(kind, io.IOBase):
        is_standard = any(thing is each for each in (sys.stdin, sys.stdout, sys.stderr))
        is_in_memory = issubclass(kind, io.StringIO | io.BytesIO)
        return "" if is_standard or is_in_memory or thing.closed else "file"
    for base in kind.__mro__:
        if found := _KINDS.get(f"{base.__module__}.{base.__name__}"):
            return found
    # Connections and cursors of the Python database API.
    is_database = any(
        all(hasattr(kind, method) for method in methods)
        for methods in (("cursor", "commit"), ("execute", "fetchone"))
    )
    return "connection" if is_database and not is_project_class(kind) else ""


def _leads(name: str, thing: Any, names: tuple[str, ...]) -> Iterator[Lead]:
    kind = type(thing)
    if kind is FunctionType:
        yield from _leads_of_function(thing)
    elif kind is ModuleType:
        members = vars(thing) if is_project_module(thing) else {}
        yield from ((f"{name}.{each}", members[each], names) for each in names if each in members)
    elif issubclass(kind, type):
        for base in filter(is_project_class, thing.__mro__):
            yield from ((f"{base.__name__}.{n}", each, ()) for n, each in vars(base).items())
    elif issubclass(kind, list | tuple | set | frozenset | deque | dict):
        items = dict.values(thing) if issubclass(kind, dict) else thing
        yield from ((name, each, ()) for each in islice(items, MAX_ITEMS))
    elif kind is partial:
        yield name, (thing.func, thing.args, thing.keywords), ()
    elif kind in (MethodType, type(len), staticmethod, classmethod, property):
        parts = (getattr(thing, each, None) for each in ("__self__", "__func__", "fget"))
        yield from ((name, each, ()) for each in parts)
    elif kind.__module__.partition(".")[0] not in _QUIET:
        yield name, kind, ()
        yield from ((f"{name}.{n}", each, ()) for n, each in _fields(thing).items())


def _fields(thing: Any) -> dict[str, Any]:
    """What an object stores, read without running any code of its own."""
    try:
        fields = dict(object.__getattribute__(thing, "__dict__"))
    except AttributeError:
        fields = {}
    for name, slot in inspect.getmembers(type(thing), inspect.ismemberdescriptor):
        try:
            fields.setdefault(name, slot.__get__(thing))
        except (AttributeError, TypeError):  # never set, or the slot of the class's own class
            continue
    return {name: value for name, value in fields.items() if name not in ("__dict__", "__class__")}


def _leads_of_function(function: FunctionType) -> Iterator[Lead]:
    code = function.__code__
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield name, cell.cell_contents, ()
        except ValueError:  # not yet assigned
            continue
    yield "", vars(function).get("__wrapped__"), ()
    if not is_project_file(code.co_filename):
        return
    names, scope = tuple(dict.fromkeys(_names_in(code))), function.__globals__
    for name in names:
        # A module that the function imports itself may be loaded already.
        yield name, scope[name] if name in scope else sys.modules.get(name), names
    defaults = function.__defaults__, function.__kwdefaults__
    yield f"a default of {function.__name__}", defaults, ()
    yield "", annotations_of(function), ()


def _names_in(code: CodeType) -> Iterator[str]:
    return (name for each in nested_code(code) for name in each.co_names)
