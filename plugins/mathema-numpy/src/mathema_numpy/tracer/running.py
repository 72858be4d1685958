"""Run one call on traced arguments."""

from __future__ import annotations

import copy
import dataclasses
import inspect
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from mathema import ir
from mathema.signatures import signature

from .array import Traced, traced, value
from .patching import Namespace, patched
from .tape import PACKAGE, Abandoned, Array, Refusal, Tape, recording

Point = Mapping[str, Array]  # the numbers of each parameter that is a variable
Invoke = Callable[[Callable[..., Any], Sequence[Any], Mapping[str, Any]], Any]


@dataclass(frozen=True)
class Variable:
    """Stands in the arguments for a float, or for an array, list or tuple of them."""

    name: str
    kind: type


@dataclass
class Run:
    """What a traced call recorded, and returned or raised."""

    tape: Tape
    result: Any = None  # traced arrays, in tuples, lists and dicts
    error: Exception | None = None


class Call:
    """A function and its arguments, in which some numbers are variables."""

    def __init__(
        self,
        function: Callable[..., Any],
        args: Any,
        kwargs: Any,
        axioms: Any,
        invoke: Invoke | None = None,
    ) -> None:
        self.function, self.arguments, self.axioms = function, (args, kwargs), axioms
        self._invoke = invoke or (lambda function, args, kwargs: function(*args, **kwargs))
        self._allocate = False
        self._converters: list[Namespace] = []

    def filled(self, arrays: Point) -> tuple[Any, Any]:
        """The positional and keyword arguments, with new objects for the variables."""

        def fill(thing: Any) -> Any:
            if isinstance(thing, Variable):
                return _contained(arrays[thing.name], thing.kind)
            if type(thing) in (list, tuple):
                return type(thing)(map(fill, thing))
            if type(thing) is dict:
                return {key: fill(each) for key, each in thing.items()}
            return copy.copy(thing) if isinstance(thing, np.ndarray) else thing

        args, kwargs = fill(self.arguments)
        return args, kwargs

    def real(self, point: Point) -> Any:
        """The result of the function itself, on real arrays."""
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            return self._invoke(self.function, *self.filled(point))

    def trace(self, point: Point, strict: bool = False) -> Run:
        """Run on traced arrays, replacing more of numpy and Python only where necessary."""
        first = None
        while True:
            run = self._attempt(point, strict)
            refusal, converter = run.tape.refusal, run.tape.converter
            if refusal is None and run.error is None:
                return run
            if refusal is None:
                if _raises(self.real, point) is type(run.error):
                    return run
                assert run.error
                refusal = _unexpected(run.error)
            if converter is not None and not any(converter is each for each in self._converters):
                self._converters.append(converter)
            elif not self._allocate:
                self._allocate, first = True, refusal
            else:
                raise first if first and run.tape.refusal is None else refusal

    def _attempt(self, point: Point, strict: bool) -> Run:
        run = Run(Tape(self.axioms, strict))
        home = getattr(inspect.unwrap(self.function), "__globals__", {})
        with recording(run.tape), warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            arrays = {name: Traced(run.tape.declare(name, each)) for name, each in point.items()}
            try:
                with patched(self._allocate, home, self._converters) as replace:
                    returned = self._invoke(replace(self.function), *self.filled(arrays))
                run.result = structure(returned, traced)
            except Abandoned:
                pass
            except Exception as error:  # the boundary with the user's code
                run.error = error
        return run


def _raises(function: Callable[..., Any], *args: Any) -> type | None:
    try:
        function(*args)
    except Exception as error:
        return type(error)
    return None


def _unexpected(error: Exception) -> Refusal:
    frames = [
        ir.Span(frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not str(frame.f_globals.get("__name__")).startswith(PACKAGE)
    ]
    detail = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:120]}"
    refusal = Refusal(
        f"the code does not accept a traced array: {detail}", frames[-1] if frames else None
    )
    refusal.__cause__ = error
    return refusal


def _contained(x: Any, kind: type) -> Any:
    if kind in (list, tuple):
        return kind(_contained(each, kind if each.ndim else float) for each in x)
    if kind is np.ndarray:
        return x.copy()
    if issubclass(kind, float):
        return Traced(x.ids.copy(), scalar=kind) if type(x) is Traced else kind(x)
    import pandas

    return pandas.Series(x.copy())


def structure(thing: Any, leaf: Callable[[Any], Any]) -> Any:
    """A result with `leaf` applied to each number or array, and plain containers around them."""
    if isinstance(thing, Iterator):
        thing = list(thing)
    if isinstance(thing, tuple | list):
        return (tuple if isinstance(thing, tuple) else list)(structure(x, leaf) for x in thing)
    if dataclasses.is_dataclass(thing):
        thing = {field.name: getattr(thing, field.name) for field in dataclasses.fields(thing)}
    if isinstance(thing, dict):
        return {key: structure(each, leaf) for key, each in thing.items()}
    if isinstance(thing, int | float | np.ndarray | np.generic) or hasattr(thing, "iloc"):
        return leaf(thing)
    if thing is None or isinstance(thing, str):
        return thing
    raise Refusal(f"the result holds a `{type(thing).__name__}`, which is not a number")


def flattened(thing: Any) -> list[Any]:
    """Every number of a real or traced result, as one array a leaf."""
    found: list[Any] = []
    structure(thing, lambda x: found.append(np.asarray(value(x), float)))
    return found


def call_on(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], axioms: Any
) -> tuple[Call, dict[str, Array]]:
    """The call in which each float and each array of numbers is a variable, and their values."""
    point: dict[str, Array] = {}

    def abstract(name: str, thing: Any, kinds: str) -> Any:
        kind = type(thing)
        is_series = kind.__name__ == "Series" and kind.__module__.startswith("pandas")
        if kind in (list, tuple) and _raises(np.asarray, thing):  # ragged
            return kind(abstract(f"{name}_{i}", each, kinds) for i, each in enumerate(thing))
        if not (kind in (float, np.float64, list, tuple, np.ndarray) or is_series):
            return thing
        values = np.asarray(thing)
        if values.dtype.kind not in ("f" if kind is tuple else kinds) or not values.size:
            return thing
        if is_series and not thing.index.equals(thing.reset_index(drop=True).index):
            raise Refusal("a Series with an index of its own cannot be traced")
        point[name] = values.astype(float)
        return Variable(name, kind)

    def with_variables(kinds: str) -> Call:
        point.clear()
        named = zip(_names(function, len(args)), args, strict=True)
        listed = [abstract(name, each, kinds) for name, each in named]
        keywords = {name: abstract(name, each, kinds) for name, each in kwargs.items()}
        return Call(function, listed, keywords, axioms)

    # Arrays of ints are data if floats in their place give the same result; otherwise they steer.
    wider, widened = with_variables("fiu"), dict(point)
    call = with_variables("f")
    if len(widened) == len(point) or _raises(wider.real, widened):
        return call, point
    same = _same(flattened(wider.real(widened)), flattened(call.real(point)))
    return (wider, widened) if same else (call, point)


def _same(ours: list[Array], theirs: list[Array]) -> bool:
    return len(ours) == len(theirs) and all(
        x.shape == y.shape and np.allclose(x, y, 1e-12, 0, equal_nan=True)
        for x, y in zip(ours, theirs, strict=True)
    )


def _names(function: Callable[..., Any], count: int) -> list[str]:
    try:
        parameters = list(signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    names = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD][:count]
    rest = next((p.name for p in parameters if p.kind is p.VAR_POSITIONAL), "x")
    return names + [f"{rest}{i}" for i in range(count - len(names))]
