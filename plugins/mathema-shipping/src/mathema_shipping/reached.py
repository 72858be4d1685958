"""Find the variables of libraries that a function may read, by the names in the code it reaches."""

from __future__ import annotations

import contextvars
import dis
import enum
import inspect
import os
import re
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from types import CodeType, FunctionType, MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any

from mathema.origins import is_project_module
from mathema.signatures import annotations_of, nested_code

Address = tuple[str, ...]  # a module's name, then attributes

# The walk is breadth first, so in a huge library it is the farthest code that is left out.
MAX_VISITS = 20_000
MAX_ITEMS = 200  # of a container, that are searched for code
MAX_DEPTH = 4  # of an address, as in `module.config.display.digits`
# A worker runs on these too, so their variables are not the function's to set.
# `ambient.py` carries their settings.
_SHARED = frozenset(
    ["cloudpickle", "flint", "mpmath", "numpy", "pandas", "polars", "scipy", "sympy", "z3"]
)
_COMPILERS = frozenset(["llvmlite", "numba"])  # whose variables are what they have compiled so far
_PLAIN_HOLDERS = (SimpleNamespace, threading.local)
CONTAINERS = (list, tuple, set, frozenset, dict, deque)


def is_followed(module_name: Any) -> bool:
    """Whether a module is the project's, or a library's that a worker has no use for itself."""
    package = str(module_name).partition(".")[0]
    if package.startswith("mathema") or package in _SHARED | _COMPILERS:
        return False
    return package not in sys.stdlib_module_names or is_project_module(sys.modules.get(package))


def fields_of(thing: Any) -> dict[str, Any]:
    """What an object stores, read without running any of its properties."""
    try:
        found = dict(object.__getattribute__(thing, "__dict__"))
    except AttributeError:
        found = dict(vars(thing)) if isinstance(thing, threading.local) else {}
    for cls in type(thing).__mro__:
        for name, slot in vars(cls).items() if "__slots__" in vars(cls) else ():
            if type(slot) is MemberDescriptorType:
                try:
                    found[name] = slot.__get__(thing)
                except AttributeError:  # never set
                    continue
    return found


def has_fields(thing: Any) -> bool:
    """Whether an object's state lies in its attributes, each of which has an address."""
    kind = type(thing)
    if issubclass(kind, (type, ModuleType, enum.Enum, int, float, str, bytes, *CONTAINERS)):
        return False
    return issubclass(kind, _PLAIN_HOLDERS) or is_followed(kind.__module__)


def _names_in(code: CodeType) -> Iterator[str]:
    """Its strings too, which `getattr` may be given."""
    for each in nested_code(code):
        yield from each.co_names
        yield from (c for c in each.co_consts if isinstance(c, str) and c.isidentifier())


def _imported_by(code: CodeType) -> Iterator[str]:
    """The modules that its own `import` statements name, without any leading dots."""
    for each in nested_code(code):
        if dis.opmap["IMPORT_NAME"] in each.co_code[::2]:  # disassembling is slow
            yield from (i.argval for i in dis.get_instructions(each) if i.opname == "IMPORT_NAME")


def _is_left_alone(name: Any) -> bool:
    """Python's own attributes, and caches, which a worker fills for itself."""
    return not isinstance(name, str) or bool(re.search(r"^__|^_abc_|cache|memo$", name, re.I))


class Reached:
    """`variables` holds the present value at each address that some of the code names."""

    def __init__(self, roots: Iterable[Any], with_project: bool) -> None:
        self.variables: dict[Address, Any] = {}
        self._with_project = with_project
        self._seen: dict[Any, Any] = {}  # holds each object, so that its id is not used again
        self._pending: deque[tuple[Any, Address, tuple[str, ...]]] = deque()
        for root in roots:
            self._reach(root)
        while self._pending and len(self._seen) < MAX_VISITS:
            self._visit(*self._pending.popleft())

    def _reach(self, thing: Any, address: Address = (), names: tuple[str, ...] = ()) -> None:
        """`names` are those in the code that mentions it, which it may look up in a module."""
        if type(thing) not in (int, float, str, bytes, bool, type(None)):
            self._pending.append((thing, address, names))

    def _visit(self, thing: Any, address: Address, names: tuple[str, ...]) -> None:
        kind = type(thing)
        mark = id(thing), names if issubclass(kind, ModuleType) else bool(address)
        if mark in self._seen:
            return
        self._seen[mark] = thing
        if kind is FunctionType:
            self._function(thing)
        elif issubclass(kind, ModuleType):
            self._module(thing, names)
        elif issubclass(kind, type):
            self._class(thing)
        elif issubclass(kind, CONTAINERS):
            for item in islice(dict.values(thing) if kind is dict else thing, MAX_ITEMS):
                self._reach(item)
        elif has_fields(thing):
            self._reach(kind)
            self._attributes(fields_of(thing), address)
        elif kind is partial:
            self._reach((thing.func, thing.args, thing.keywords))
        elif kind is property:
            self._reach(thing.fget)
        elif kind is not contextvars.ContextVar:
            for name in ("__func__", "__self__", "__wrapped__", "func"):
                if inspect.getattr_static(thing, name, None) is not None:
                    self._reach(getattr(thing, name))

    def _function(self, function: FunctionType) -> None:
        scope = function.__globals__
        for cell in function.__closure__ or ():
            try:
                self._reach(cell.cell_contents)
            except ValueError:  # not assigned yet
                continue
        if not is_followed(scope.get("__name__")):
            self._reach(vars(function).get("__wrapped__"))
            return
        names = tuple(dict.fromkeys(_names_in(function.__code__)))
        self._reach((function.__defaults__, function.__kwdefaults__, annotations_of(function)))
        home = sys.modules.get(scope.get("__name__", ""))
        address = self._address(home) if home and vars(home) is scope else ()
        self._attributes({name: scope[name] for name in names if name in scope}, address, names)
        for name in _imported_by(function.__code__):
            for dotted in (name, f"{scope.get('__package__')}.{name}".rstrip(".")):
                self._reach(sys.modules.get(dotted), names=names)

    def _module(self, module: ModuleType, names: tuple[str, ...]) -> None:
        scope = fields_of(module)
        if is_followed(scope.get("__name__")):
            named = {name: scope[name] for name in names if name in scope}
            self._attributes(named, self._address(module), names)

    def _class(self, cls: type) -> None:
        if not is_followed(cls.__module__):
            return
        self._reach(cls.__bases__)
        for member in vars(cls).values():
            if callable(member) or hasattr(type(member), "__get__"):
                self._reach(member)
        home = self._address(sys.modules.get(cls.__module__))
        address = (*home, *cls.__qualname__.split("."))
        is_fixed = issubclass(cls, enum.Enum) or not home or value_at(address) is not cls
        data = {
            name: member
            for name, member in vars(cls).items()
            if not (callable(member) or hasattr(type(member), "__get__"))
        }
        self._attributes(data, () if is_fixed else address)

    def _address(self, module: ModuleType | None) -> Address:
        """Empty for a module whose variables are not wanted, or that a worker cannot import."""
        scope = fields_of(module)
        name, file = scope.get("__name__"), scope.get("__file__")
        if not file or name == "__main__" or sys.modules.get(str(name)) is not module:
            return ()
        return (str(name),) if self._with_project or not is_project_module(module) else ()

    def _attributes(
        self, values: Mapping[str, Any], holder: Address, names: tuple[str, ...] = ()
    ) -> None:
        for name, value in values.items():
            if _is_left_alone(name) or any(value is each for each in (os.environ, sys.modules)):
                continue
            address = (*holder, name) if 0 < len(holder) < MAX_DEPTH else ()
            if address:
                self.variables[address] = value
            self._reach(value, address, names)


ABSENT = object()


def value_at(address: Address) -> Any:
    """What is at an address in a module that is loaded, or `ABSENT`."""
    found = sys.modules.get(address[0], ABSENT)
    for name in address[1:]:
        found = fields_of(found).get(name, ABSENT)
    return found
