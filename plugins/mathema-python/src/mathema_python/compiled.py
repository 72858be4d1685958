"""Functions that numba compiles, read from their Python source.

Compiled code means what its source does only while nothing fails and every int fits in 64 bits, so
each path on which that is in doubt is given up.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Unlifted, Value, apply
from mathema.libraries import Foreign
from mathema.plugin import Axiom

from .attributes import attribute
from .classes import name_of
from .host import as_number, host_of
from .machine import LARGEST_INT64, Machine
from .sorts import NONE, STR, not_understood, sort_of
from .values import (
    COMPILED_INT,
    Closure,
    Keywords,
    Stream,
    alternatives,
    is_float,
    is_number,
    kind_of,
)

_NUMBA = Axiom("numba", "", pack="does what the Python source says, with globals as they stand")
_JITTED = "numba.core.registry", "CPUDispatcher"
_VECTORISED = "numba.np.ufunc.dufunc", "DUFunc"

# The types of numba's that hold every number of a class.
_HOLDERS: dict[type, list[str]] = {float: ["float64"], int: ["int64", "float64"]}


def _is_of(function: object, module: str, name: str) -> bool:
    return module in sys.modules and type(function) is vars(sys.modules[module]).get(name)


def is_compiled(function: object) -> bool:
    """Whether `numba.jit` or `numba.vectorize` made this."""
    return _is_of(function, *_JITTED) or _is_of(function, *_VECTORISED)


def call(m: Machine, function: Any, args: Sequence[Value], kwargs: Keywords) -> Value:
    """The result of calling such a function."""

    def run(values: list[Value]) -> Value:
        given, keywords = values[: len(args)], dict(zip(kwargs, values[len(args) :], strict=True))
        for each in values:
            _check_argument(m, each)
        if _is_of(function, *_JITTED):
            _check_signature(function, given, keywords)
            result = _follow(m, function, given, keywords)
            _check_result(function, given, result)
            return result if function._can_compile else m.split(result, _as_double)
        numbers = [as_number(m, each) for each in given]
        _check_loops(function, numbers, keywords)
        result = _follow(m, function._dispatcher, numbers, {})
        _check_result(function._dispatcher, numbers, result)
        return m.split(result, _as_double) if function._frozen else result

    result = m.split_all([*args, *kwargs.values()], run)
    return result if m.compiled else m.split(result, _perhaps_widened)


def _perhaps_widened(result: Value) -> Value:
    """Numba makes an int a float if any other path, or another compiled loop, has one there."""
    if type(result) is tuple:
        return tuple(map(_perhaps_widened, result))
    if not is_number(result) or kind_of(result) is bool or is_float(ir.number(result)):
        return result
    return ir.library(COMPILED_INT, apply("float", result))


def _as_double(result: Value) -> Value:
    """A result as a signature that is given in advance converts it."""
    if not is_number(result):
        raise Declined("numba converts the result of this call")
    number = ir.number(result)
    return result if is_float(number) else apply("float", number)


def _check_argument(m: Machine, value: Value) -> None:
    """Numba computes narrow numbers in its own way, and reads a list by its first element."""
    if type(value) is tuple:
        for each in value:
            _check_argument(m, each)
    elif isinstance(value, Foreign) and value.kind.__module__ == "numpy":
        if str(attribute(m, value, "dtype")) not in ("float64", "int64"):
            raise Declined("passes numba an array of narrow numbers")
    elif is_number(value):
        if kind_of(value) is int:
            m.require(apply("le", apply("abs", value), LARGEST_INT64), Unlifted, "may wrap around")
    elif sort_of(value) not in NONE | STR:
        raise not_understood("passing {} to numba", value)


def _name_of_type(value: Value) -> str:
    if is_number(value) and is_float(ir.number(value)):
        return "float64"
    return "int64" if kind_of(value) is int else ""


def _check_signature(function: Any, args: Sequence[Value], kwargs: Keywords) -> None:
    """A signature that is given in advance converts the arguments and the result."""
    if function._can_compile:
        return
    wanted = [_name_of_type(each) for each in args]
    for signature in function.nopython_signatures:
        fits = not kwargs and [str(each) for each in signature.args] == wanted
        if fits and str(signature.return_type) == "float64":
            return
    raise Declined("numba may convert the arguments or the result of this call")


def _check_result(dispatcher: Any, args: Sequence[Value], result: Value) -> None:
    """A signature that is added later converts the result too."""
    kinds = {kind_of(each) for _, each in alternatives(result)}
    wanted = [_name_of_type(each) for each in args]
    for compiled in dispatcher.overloads.values():
        taken, returned = compiled.signature.args, str(compiled.signature.return_type)
        pairs = zip(wanted, map(str, taken), strict=False)
        may_be_chosen = all(ours in ("", theirs) for ours, theirs in pairs)
        if may_be_chosen and any(returned not in _HOLDERS.get(each, [returned]) for each in kinds):
            raise Declined("numba may convert the result of this call")


def check_callee(m: Machine, function: Any) -> None:
    """Compiled code calls what `overload` registered for a function, and not the function."""
    if check_callee not in m.memo:
        m.memo[check_callee] = _overloaded()
    if id(function) in m.memo[check_callee]:
        raise Declined(f"numba has another implementation of `{name_of(function)}`")


def _overloaded() -> set[int]:
    """The callables that code outside numba has implemented anew."""
    found = set()
    for function, kind in sys.modules["numba.core.typing.templates"].builtin_registry.globals:
        for template in getattr(kind, "templates", ()):
            written = getattr(template, "_overload_func", template)
            if str(written.__module__).partition(".")[0] != "numba":
                found.add(id(function))
    return found


def _check_loops(function: Any, args: Sequence[Value], kwargs: Keywords) -> None:
    """numpy picks the first compiled loop that the arguments can be converted for."""
    codes = {code for loop in function.types for code in loop.replace("->", "")}
    allowed = {"d"} if function._frozen else {"d", "l", "?"}
    if kwargs or len(args) != function.nin or not all(map(is_number, args)) or codes - allowed:
        raise Declined("these arguments of a function that numba vectorises are not lifted")


def _follow(m: Machine, dispatcher: Any, args: Sequence[Value], kwargs: Keywords) -> Value:
    if dispatcher.locals:
        raise Declined("numba is told the types of this function's variables")
    if dispatcher.targetoptions.get("parallel"):
        raise Declined("numba may reorder the stores of this function")
    host_of(m).context.rely_on(_NUMBA)
    outer, m.compiled, m.foreign = m.compiled, True, True
    try:
        with m.remembering():  # numba freezes the globals when it compiles
            return m.split(m.call(dispatcher.py_func, *args, **kwargs), _marked)
    finally:
        m.compiled = outer


def _marked(value: Value) -> Value:
    """A result whose last digits may not be Python's."""
    if type(value) is tuple:
        return tuple(map(_marked, value))
    if type(value) in (Stream, Closure):
        raise Declined("compiled code returns something that runs later")
    is_real = type(value) is Node and value.type == "real"
    return ir.library("numba", value) if is_real else value
