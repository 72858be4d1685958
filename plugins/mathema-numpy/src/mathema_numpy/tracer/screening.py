"""Admit only code whose runs depend on nothing but its arguments.

A run shows what the code did once. That stands for every run only if the code cannot reach a
clock, a random number, a file or a counter, so all that it can reach must be known to be pure.
"""

from __future__ import annotations

import builtins
import dis
import inspect
import linecache
import math
import sys
import warnings
from dataclasses import dataclass, field
from importlib import import_module
from types import CodeType, FunctionType, GeneratorType
from typing import Any

from mathema.ir import Declined
from mathema.signatures import nested_code

from .. import budgets
from .purity import FIELDS, LIBRARIES, is_pure, package_of

_WRITES = frozenset(["STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR"])
_CHANGES = frozenset([
    "STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR", "append", "clear", "extend", "fill", "insert",
    "pop", "popitem", "remove", "reverse", "setdefault", "update",
])  # fmt: skip
_READS = frozenset(["LOAD_ATTR", "LOAD_METHOD"])
_PLAIN = (type(None), bool, int, float, str)
# An attribute may be read of any value, so each of these classes that has it must have it listed.
_VALUE_CLASSES = (list, tuple, dict, str, int, float, FunctionType, GeneratorType)
_ABSENT = object()


def as_written(value: Any) -> Any:
    """The value, unless it is a float that the tape would not read back as the decimal written."""
    long = (
        type(value) is float
        and math.isfinite(value)
        and float(f"{value:.{budgets.WRITTEN_DIGITS}g}") != value
    )
    if long and value is not math.pi:
        raise Declined(f"the constant {value!r} may have been rounded")
    return value


def _is_state(name: str, module: dict[str, Any]) -> bool:
    """Whether a function of the module assigns to a global, or may change what it holds."""
    if name not in module:
        return False
    mutable = type(module[name]).__name__ in ("list", "dict", "ndarray")
    things = list(module.values())
    things += [each for cls in things if isinstance(cls, type) for each in vars(cls).values()]
    things = [
        each.__func__ if type(each) in (staticmethod, classmethod) else each for each in things
    ]
    own = (each for each in things if type(each) is FunctionType and each.__globals__ is module)
    for code in (
        code for each in own for code in nested_code(each.__code__) if name in code.co_names
    ):
        steps = [(step.opname, step.argval) for step in dis.get_instructions(code)]
        if ("STORE_GLOBAL", name) in steps or ("DELETE_GLOBAL", name) in steps:
            return True
        if mutable and _CHANGES & {*code.co_names, *(op for op, _ in steps)}:
            return True
    return False


def _items(data: Any) -> list[Any]:
    return [*data, *data.values()] if type(data) is dict else list(data)


def _mark(data: Any) -> Any:
    """What differs if a list, a dict or an array was changed."""
    return [*map(id, _items(data))] if type(data) in (list, dict) else data.tobytes()


def _impure(name: str) -> Declined:
    return Declined(f"`{name}` is not known to depend on nothing but its arguments")


def _is_library(thing: object) -> bool:
    """Whether this is a module whose members may be looked up. Each must then be pure."""
    return inspect.ismodule(thing) and package_of(thing) in (*LIBRARIES, "math")


def _numpy(*names: str) -> tuple[Any, ...]:
    """Some of numpy's classes, or none if nothing has imported it."""
    numpy = sys.modules.get("numpy")
    return tuple(getattr(numpy, name) for name in names) if numpy else ()


def _member(owner: object, name: str) -> object:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a library warns of names that it has retired
        return getattr(owner, name, _ABSENT)


class Screen:
    """What a function can reach. Raises `Declined` unless all of it is harmless."""

    def __init__(self, function: Any) -> None:
        self.gains = False  # whether it uses a library, or has no source to read
        self._data: list[tuple[Any, Any]] = []  # what can be changed, and a copy of it
        self._seen: dict[int, Any] = {}
        self._owners: list[object] = []  # the library objects that the code may hold as values
        self._attributes: set[str] = set()  # what it reads of values that are not known here
        self._own_attributes: set[str] = set()  # those that its functions carry
        self._admit(getattr(function, "__name__", "function"), function)
        self._admit_attributes()

    def restore(self) -> None:
        """Undo what a run did to the data that it can reach, and then raise `Declined`."""
        changed = [(now, old) for now, old in self._data if _mark(now) != _mark(old)]
        for now, old in changed:
            if type(now) is dict:
                now.clear()
                now.update(old)
            else:
                now[slice(None) if type(now) is list else ...] = old
        if changed:
            raise Declined("the function changes data outside itself")

    def _admit(self, name: str, thing: Any) -> None:
        if id(thing) in self._seen:
            return
        self._seen[id(thing)] = thing
        kind = type(thing)
        if kind in _PLAIN:
            as_written(thing)
        elif kind in (tuple, list, dict):
            self._admit_container(name, thing)
        elif kind in _numpy("ndarray") or _is_numpy_scalar(thing):
            self._data.append((thing, thing.copy()))
            self._admit(name, thing.tolist())
        elif _is_library(thing) or is_pure(thing):
            self.gains |= package_of(thing) in LIBRARIES
            self._owners.append(thing)
        elif kind in _numpy("vectorize", "poly1d"):
            self.gains = True
            self._admit(name, thing.pyfunc if hasattr(thing, "pyfunc") else thing.coeffs)
        elif kind is FunctionType and package_of(thing) not in LIBRARIES:
            self._admit_function(thing)
        elif not _is_built_in_error(thing):
            raise _impure(name)

    def _admit_container(self, name: str, container: Any) -> None:
        for each in _items(container):
            self._admit(name, each)
            if callable(each) or inspect.ismodule(each):
                raise Declined(f"`{name}` holds code, which a traced function must not")
        if type(container) is not tuple:
            self._data.append((container, container.copy()))

    def _admit_function(self, function: FunctionType) -> None:
        code = function.__code__
        self.gains |= code.co_filename.startswith("<") and not linecache.getlines(code.co_filename)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            self._admit(name, cell.cell_contents)
        for name, attribute in vars(function).items():
            if not name.startswith("__"):  # reading any other declines the function
                self._own_attributes.add(name)
                self._admit(name, attribute)
        for default in (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()):
            self._admit("a default", default)
        for each in nested_code(code):
            self._admit_code(function, _steps(each))

    def _admit_code(self, function: FunctionType, steps: list[_Step]) -> None:
        for at, step in enumerate(steps):
            op, name = step.op, step.argument
            if op in _WRITES or (op == "STORE_DEREF" and name in function.__code__.co_freevars):
                raise Declined(f"the function assigns to `{name}`, outside itself")
            if op == "LOAD_BUILD_CLASS":
                raise Declined("the function defines a class")
            if op.endswith("_CONST"):
                for constant in name if type(name) is tuple else [name]:
                    as_written(constant)
            elif op == "LOAD_GLOBAL":
                self._admit_global(function, name, step.attributes)
            elif op == "IMPORT_NAME":
                self._admit_import(name, level=steps[at - 2].argument)
            elif op in _READS or op == "IMPORT_FROM":
                self._attributes.add(name)
            elif op == "MATCH_CLASS":
                raise Declined("the function reads attributes in a pattern")

    def _admit_global(self, function: FunctionType, name: str, attributes: list[str]) -> None:
        """A global, or what `np.linalg.norm` and the like lead to."""
        if _is_state(name, function.__globals__):
            raise Declined(f"`{name}` is changed by a function, outside any one call")
        thing = function.__globals__.get(name, getattr(builtins, name, None))
        remaining = list(attributes)
        while remaining and _is_library(thing):
            self.gains |= package_of(thing) in LIBRARIES
            name = f"{name}.{remaining[0]}"
            thing = _member(thing, remaining.pop(0))
            if type(thing) is float:  # such as `np.pi`, which the tape reads back for itself
                break
        else:
            self._admit(name, thing)
        self._attributes.update(remaining)

    def _admit_import(self, name: str, level: int) -> None:
        package = name.partition(".")[0]
        if level or package not in (*LIBRARIES, "math"):
            raise _impure(name)
        try:
            modules = [import_module(package), import_module(name)]
        except ImportError:
            raise Declined(f"`{name}` cannot be imported") from None
        for module in modules:
            self._admit(name, module)

    def _admit_attributes(self) -> None:
        """Whatever an attribute leads to, on anything that the code may hold, must be pure."""
        unclaimed = self._attributes - FIELDS - self._own_attributes
        owners = [*_VALUE_CLASSES, *_numpy("ndarray", "generic", "ufunc")]
        while owners or self._owners:
            owner = (owners or self._owners).pop()
            for name in sorted(self._attributes):
                member = _member(owner, name)
                if member is _ABSENT:
                    continue
                unclaimed.discard(name)
                if type(member) is float and inspect.ismodule(owner):
                    continue
                if not (_is_library(member) or is_pure(member)):
                    raise _impure(name)
                self._admit(name, member)
        if unclaimed:
            raise _impure(min(unclaimed))


def _is_numpy_scalar(thing: object) -> bool:
    return isinstance(thing, _numpy("generic")) and package_of(thing) == "numpy"


def _is_built_in_error(thing: object) -> bool:
    is_error = inspect.isclass(thing) and issubclass(thing, Exception)
    return is_error and package_of(thing) == "builtins"


@dataclass
class _Step:
    """An instruction. One that loads a global holds the attributes that are then read of it."""

    op: str
    argument: Any
    attributes: list[str] = field(default_factory=list)


def _steps(code: CodeType) -> list[_Step]:
    steps: list[_Step] = []
    joins = False  # whether another branch arrives here, with another value
    for each in dis.get_instructions(code):
        joins |= each.is_jump_target
        if each.opname == "EXTENDED_ARG":
            continue
        if each.opname in _READS and steps[-1].op == "LOAD_GLOBAL" and not joins:
            steps[-1].attributes.append(each.argval)
        else:
            steps.append(_Step(each.opname, each.argval))
        joins = False
    return steps
