"""What traced code gets in place of a float array or a float.

It only claims to be an ndarray. Compiled code cannot read its numbers without asking for them,
so no value can leave the tape unnoticed.
"""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy import asarray
from numpy.ma import MaskedArray  # loaded here, since a run must not be the first to import it

from .tape import INPUT, Array, Tape, active, caller, current, refuse

FLOAT = np.dtype(np.float64)
# What numpy's functions and methods do to traced arrays; filled in by the modules that define it.
FUNCTIONS: dict[Any, Callable[..., Any]] = {}
METHODS: dict[str, Any] = {}


class Traced:
    """Entries of a tape, with the dtype that the real array has. A view shares its `ids`."""

    __array_priority__ = 10_000.0

    def __init__(self, ids: Array, dtype: Any = FLOAT, scalar: type | None = None) -> None:
        self.tape: Tape = current()
        self.ids, self.dtype = asarray(ids), dtype
        self.scalar = scalar or (None if isinstance(ids, np.ndarray) else dtype.type)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self.scalar or np.ndarray

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "ndim", "size", "flags", "strides", "itemsize", "nbytes"):
            return getattr(self.ids, name)
        if name in METHODS and hasattr(self.scalar or np.ndarray, name):
            found = METHODS[name]
            return found.__get__(self) if isinstance(found, property) else partial(found, self)
        if name.startswith("_") or not hasattr(self.__class__, name):
            raise AttributeError(f"{self.__class__.__name__!r} object has no attribute {name!r}")
        return refuse(f"`.{name}` has no formula")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return FUNCTIONS[np.ufunc](ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return FUNCTIONS[Callable](function, args, kwargs)

    def __array_namespace__(self, api_version: str | None = None) -> Any:
        return np

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        if (
            dtype is None and "__array__" in caller().f_code.co_names
        ):  # called by name, not by numpy
            return self
        values = asarray(self._released("an array is handed to compiled code"), dtype)
        values.flags.writeable = bool(copy)  # what is written to it would be lost
        return values

    def _released(self, how: str) -> Array:
        if self.dtype.kind == "f" and varies(self):
            frame = caller()
            if not self.tape.refusal and {"float", "float64"} & {*frame.f_code.co_names}:
                self.tape.converter = frame.f_globals
            refuse(f"{how}, which has no formula")
        return settle(self)

    def __bool__(self) -> bool:
        return bool(settle(self if self.dtype.kind == "b" else cast(self, bool)))

    def __float__(self) -> float:
        return float(self._released("a number is handed to compiled code"))

    def __int__(self) -> int:
        return int(settle(self) if is_whole(self) else self._released("`int` drops a fraction"))

    def __index__(self) -> int:
        if self.dtype.kind == "f":
            raise TypeError("a float cannot be interpreted as an integer")
        return int(self)

    def __hash__(self) -> int:
        if not self.scalar:
            raise TypeError("unhashable type: 'numpy.ndarray'")
        whole = cast(self, np.int64) if _holds_labels(self) else self
        return hash(whole._released("a number is hashed").item())

    def __format__(self, spec: str) -> str:
        shown = self._released("a number becomes text") if self.tape.strict else value(self)
        return format(shown, spec)

    def __repr__(self) -> str:
        return format(self)

    def __reduce_ex__(self, protocol: Any) -> Any:
        refuse("an array is pickled, which has no formula")

    def __copy__(self, memo: Any = None) -> Traced:
        return Traced(self.ids.copy(), self.dtype, self.scalar)

    __deepcopy__ = __copy__

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __contains__(self, wanted: Any) -> bool:
        return bool((self == wanted).any())

    def __getitem__(self, key: Any) -> Any:
        return Traced(self.ids[settle(key)], self.dtype)

    def __setitem__(self, key: Any, new: Any) -> None:
        self.ids[settle(key)] = cast(traced(new), self.dtype).ids

    def __setattr__(self, name: str, new: Any) -> None:
        if name == "shape":
            self.ids.shape = new
        else:
            object.__setattr__(self, name, new)

    def __round__(self, digits: int | None = None) -> Any:
        refuse("`round` has no faithful formula")


_NOT_NUMBERS = (str, type(None), type, dict)
_OPERATORS = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.true_divide,
    "floordiv": np.floor_divide, "mod": np.remainder, "pow": np.power, "matmul": np.matmul,
    "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor, "divmod": np.divmod,
    "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal,
    "eq": np.equal, "ne": np.not_equal,
    "neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert,
}  # fmt: skip


def _define_operator(name: str, ufunc: Any) -> None:
    def forward(self: Traced, *others: Any) -> Any:
        defers = any(getattr(type(each), "__array_ufunc__", True) is None for each in others)
        defers = defers or any(isinstance(each, _NOT_NUMBERS) for each in others)
        return NotImplemented if defers else operate(self, *others)

    def operate(*operands: Any) -> Any:
        made = ufunc(*operands)
        if any(each.__class__ not in (float, int, bool) for each in operands):
            return made
        # Python's own floats raise where numpy's give infinity, and its bools add up.
        real = getattr(operator, f"__{name}__", divmod)(*value(operands))
        return bool(made) if type(real) is bool else Traced(traced(made).ids, scalar=type(real))

    def in_place(self: Traced, other: Any) -> Any:
        return forward(self, other) if self.scalar else ufunc(self, other, out=self)

    setattr(Traced, f"__{name}__", forward)
    setattr(Traced, f"__r{name}__", lambda self, other: operate(other, self))
    setattr(Traced, f"__i{name}__", in_place)


for _name, _ufunc in _OPERATORS.items():
    _define_operator(_name, _ufunc)


def leaves(thing: Any) -> Iterator[Traced]:
    """The traced arrays in nested lists, tuples and dicts."""
    if type(thing) is Traced:
        yield thing
    elif isinstance(thing, list | tuple | dict):
        for each in thing.values() if isinstance(thing, dict) else thing:
            yield from leaves(each)
    elif hasattr(type(thing), "__traced__"):
        yield thing.__traced__()
    elif type(thing) is np.poly1d:
        yield from leaves(thing.coeffs)
    elif type(thing) is np.ndarray and thing.dtype == object:
        yield from leaves(thing.tolist())


def holds_traced(thing: Any) -> bool:
    """Whether there is a traced array anywhere in it."""
    return next(leaves(thing), None) is not None


def varies(thing: Any) -> bool:
    """Whether anything in it depends on the inputs."""
    return any(each.tape.varies(each.ids).any() for each in leaves(thing))


def _each(change: Callable[[Traced], Any], thing: Any) -> Any:
    if type(thing) is Traced:
        return change(thing)
    if hasattr(type(thing), "__traced__"):
        return change(thing.__traced__())
    if type(thing) is np.poly1d:
        return _each(change, thing.coeffs)
    if type(thing) in (list, tuple):
        return type(thing)(_each(change, each) for each in thing)
    if type(thing) is dict:
        return {key: _each(change, each) for key, each in thing.items()}
    if type(thing) is slice:
        return slice(*_each(change, (thing.start, thing.stop, thing.step)))
    return thing


def _value(x: Traced) -> Any:
    values = asarray(x.tape.values[x.ids], x.dtype)
    return x.scalar(values[()]) if x.scalar else values


def value(thing: Any) -> Any:
    """The real numbers of this run. Code that is traced must never see them."""
    return _each(_value, thing)


def _settle(x: Traced) -> Any:
    if x.dtype.kind == "b":
        x.tape.assume(x.ids)
    elif varies(x):
        if not is_whole(x):
            refuse("a number that varies is used where a fixed one is needed")
        x.tape.assume_that("eq", x.ids, x.tape.constants(x.tape.values[x.ids]))
    return _value(x)


def settle(thing: Any) -> Any:
    """The real bools and whole numbers, assuming from here on that they are what they are."""
    return _each(_settle, thing)


def is_whole(x: Traced) -> bool:
    """Whether what varies in an array is a whole number for every input."""
    kinds = np.unique(x.tape.kind[x.ids])
    return x.dtype.kind != "f" or all(
        x.tape.kinds[kind][0] in ("const", "floor", "ceil") for kind in kinds
    )


def traced(thing: Any) -> Any:
    """Anything that numpy would make an array of, as a traced array."""
    if hasattr(type(thing), "__traced__"):
        thing = thing.__traced__()
    if type(thing) is np.poly1d:
        thing = thing.coeffs
    if type(thing) is Traced:
        if thing.tape is active.get():
            return thing
        thing = thing.__array__()  # kept by a cache since an earlier run
    if holds_traced(thing):
        parts = [traced(each) for each in thing]
        dtype = np.result_type(*(part.dtype for part in parts))
        return Traced(np.stack([cast(part, dtype).ids for part in parts]), dtype)
    if isinstance(thing, MaskedArray | np.matrix) or hasattr(thing, "iloc"):
        refuse(f"a `{type(thing).__name__}` cannot be traced")
    values = asarray(thing)
    if values.dtype.kind not in "biuf":
        refuse(f"an array of {values.dtype} has no formula over the reals")
    if values.dtype.kind in "iu" and (values.astype(float).astype(values.dtype) != values).any():
        refuse("an integer is too large for a float")
    return Traced(current().constants(values), values.dtype)


def _holds_labels(x: Traced) -> bool:
    """Whether inputs are small whole numbers, such as labels, that a trace may hold fixed."""
    values = x.tape.values[x.ids]
    are_inputs = (x.tape.kind[x.ids] <= INPUT).all()
    are_whole = (values % 1 == 0).all() and (abs(values) < 2**31).all()
    return bool(are_inputs and are_whole and not x.tape.strict)


def cast(x: Traced, dtype: Any) -> Any:
    """The array with another dtype; itself if it has that one."""
    dtype = np.dtype(dtype)
    if dtype == x.dtype:
        return x
    if not varies(x) and dtype.kind in "biuf":
        ids = x.tape.constants(asarray(value(x)).astype(dtype))
    elif dtype.kind == "b":
        ids = x.tape.record("ne", x.tape.values[x.ids] != 0, x.ids, 0)
    elif x.dtype.kind == "b" and not x.tape.strict and x.tape.is_equality(x.ids).any():
        ids = x.tape.constants(settle(x))
    elif dtype == FLOAT or (dtype.kind == "i" and dtype.itemsize == 8 and is_whole(x)):
        if x.tape.strict and dtype != FLOAT and x.dtype == FLOAT and np.any(np.abs(x) >= 2.0**62):
            refuse(f"`astype({dtype})` overflows")
        ids = x.ids.copy()
    elif x.dtype.kind == "b" and dtype.kind in "iuf":
        ids = x.tape.constants(settle(x))
    elif dtype.kind in "iu" and _holds_labels(x):
        x.tape.assume_that("eq", x.ids, x.tape.constants(x.tape.values[x.ids]))
        ids = x.tape.constants(asarray(value(x)).astype(dtype))
    else:
        refuse(f"`astype({dtype})` has no faithful formula")
    return Traced(ids, dtype, x.scalar and dtype.type)


def result(ids: Array, dtype: Any = FLOAT) -> Any:
    """What an operation returns: a scalar for no axes, and real bools or ints if none varies."""
    x = Traced(asarray(ids)[()], dtype)
    return x if dtype.kind == "f" or varies(x) else value(x)


def _follows_memory(options: list[Any]) -> bool:
    """Whether an `order` is that of the memory, and the caller may depend on it."""
    asked = any(type(each) is str and each.upper() in ("A", "K") for each in options)
    only_sums = inspect.unwrap(np.linalg.norm).__code__
    return asked and caller().f_code is not only_sums


def moved(move: Callable[..., Any], x: Any, *args: Any, **kwargs: Any) -> Any:
    """Apply a function that only rearranges elements."""
    x = traced(x)
    if x.tape.strict and x.ndim > 1 and _follows_memory([*args, kwargs.get("order")]):
        refuse("the order of elements in memory is not traced")
    ids = move(x.ids, *settle(args), **settle(kwargs))
    if isinstance(ids, list | tuple):
        return type(ids)(Traced(each, x.dtype) for each in ids)
    return Traced(ids, x.dtype)
