"""Really run a pure function of the library's that has no model for a call on constants."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import Declined, Node, Value, Vector
from mathema.libraries import FOLDED_COUNT, Host

from . import budgets
from .arrays import SCALAR_MARK, Array, Memory, new, result, table_of
from .dtypes import SCALARS
from .rehearsal import really
from .tables import Table
from .tracer.purity import is_pure

# These are pure too, but they iterate, so the tracer has no use for them.
_ITERATIVE = (np.roots, np.linalg.eigvalsh, np.linalg.pinv, np.linalg.matrix_rank, np.linalg.cond)
_PLAIN = (type(None), bool, int, str, type(...), *SCALARS)
_ABOUT_MEMORY = ("overwrite", "order", "copy", "out", "write")


class _Varies(Exception):
    """An argument depends on an input, or is not plain data."""


def _number(node: Node) -> Any:
    # What a library computed its own way may differ from its definition in the last digit.
    if node.free or any(n.op == "library" and n.data != SCALAR_MARK for n in ir.postorder([node])):
        raise _Varies
    (value,) = ir.float_evaluator([node])({})
    if value is ir.UNDEFINED:
        raise _Varies
    return value


def _contents(table: Table) -> Any:
    shape = [_number(each) for each in table.shape]
    if table.keep is not ir.TRUE or np.prod(shape) > budgets.MAX_CONSTANT_ELEMENTS:
        raise _Varies
    cells = (table.at(*map(ir.const, index)) for index in np.ndindex(*shape))
    numbers = []
    for cell in cells:
        if cell.faults or cell.missing is not ir.FALSE:
            raise _Varies
        numbers.append(_number(cell.value))
    return np.array(numbers, table.dtype).reshape(shape)


class _Call:
    """Real values for one call's arguments, which it cannot change, and its result."""

    def __init__(self, host: Host, as_float: type = float) -> None:
        self._host, self._as_float = host, as_float
        self._arrays: list[Any] = []
        self._are_fixed = True  # no array that the result may be a view of can change

    def real(self, value: Value) -> Any:
        """Raises `_Varies`."""
        if type(value) is Node:
            value = _number(value)
        if type(value) is float:
            return self._as_float(value)
        if type(value) in _PLAIN or isinstance(value, np.dtype):
            return value
        if type(value) is type and value in (bool, int, float, *SCALARS):
            return value
        if type(value) is slice:
            return slice(*map(self.real, (value.start, value.stop, value.step)))
        if type(value) is tuple:
            return tuple(map(self.real, value))
        if type(value) is Vector and value.kind in (list, tuple) and value.elements() is not None:
            return value.kind(map(self.real, value.elements() or ()))
        if type(value) is np.ndarray and value.dtype.kind in "biuf":
            return self._sealed(value.copy())
        if not isinstance(value, Array) or value.kind not in (np.ndarray, *SCALARS):
            raise _Varies
        array = _contents(value.read(self._host))
        self._are_fixed &= value.memory.fixed is not None
        return self._sealed(array) if value.kind is np.ndarray else array[()]

    def _sealed(self, array: Any) -> Any:
        array.flags.writeable = False
        self._arrays.append(array)
        return array

    def held(self, real: Any) -> Value:
        """A result as the lifter holds it. Raises `_Varies`."""
        if type(real) is tuple:
            return tuple(map(self.held, real))
        if type(real) in (bool, int):
            return real
        if type(real) not in (np.ndarray, float, *SCALARS) or not np.isfinite(real).all():
            raise _Varies
        table = table_of(self._host, real)
        if type(real) is not np.ndarray:
            return result(self._host, table, type(real))
        if not real.size or 0 in real.strides:  # it has no elements, or several in one place
            raise _Varies
        if real.flags.writeable and not any(np.may_share_memory(real, x) for x in self._arrays):
            self._arrays.append(real)
            self._are_fixed = False
            return new(self._host, table)
        if not self._are_fixed:
            raise _Varies
        return Array(np.ndarray, Memory(table))


def constant_value(host: Host, value: Value, what: str) -> Any:
    """An argument as a real value. Raises `Declined` if it depends on an input."""
    try:
        return _Call(host).real(value)
    except _Varies:
        raise Declined(f"{what} is not fixed") from None


def _is_safe(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    """Whether nothing asks for a huge result, or for one that depends on the arguments' memory."""
    if any(name.startswith(_ABOUT_MEMORY) for name in kwargs):
        return False
    if any(type(each) in (bool, np.bool_) or type(each) is str and len(each) == 1 for each in args):
        return False  # it may be such an option, given by position
    given = [*args, *kwargs.values()]
    sizes: list[Any] = [each for each in given if isinstance(each, int | np.integer)]
    if function is np.arange:
        ends = [abs(each) for each in given if isinstance(each, int | float) and each]
        sizes.append(max(ends, default=0) / min([*ends, 1]))
    return all(abs(each) <= budgets.MAX_CONSTANT_OPTION for each in sizes)


def _classes(real: Any) -> Any:
    return tuple(map(_classes, real)) if type(real) is tuple else type(real)


def run(host: Host, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """The real result, or `NotImplemented` unless that is all that there is to the call."""
    is_listed = is_pure(function) or any(function is each for each in _ITERATIVE)
    if not is_listed or FOLDED_COUNT in host.notes:
        return NotImplemented
    try:
        results = []
        for as_float in (np.float64, float):  # a plain number may be either in the running program
            call = _Call(host, as_float)
            given = call.real(tuple(args))
            named = {name: call.real(each) for name, each in kwargs.items()}
            if not _is_safe(function, given, named):
                return NotImplemented
            results.append(_attempt(function, given, named))
        return call.held(results[1]) if len({*map(_classes, results)}) == 1 else NotImplemented
    except (_Varies, Declined):
        return NotImplemented


def _attempt(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    try:
        return really(function, args, kwargs, errors="raise")
    except Exception:  # each library has errors of its own, such as for a write to an argument
        raise _Varies from None
