"""Every model, by the identity of what it stands for, and the one way in which any is called.

A model is only a formula. Around it, the dispatcher sees to what no model may guess:

- An argument of a sort that the model does not list, or an unknown keyword, declines the call.
- The call is rehearsed on the real library, which must accept it and give the same class of result.
- A failure of a class that the entry does not declare says nothing, instead of "this raises".
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import Any, TypeVar, get_type_hints

import numpy as np
from mathema.ir import Declined, Node, Value, Vector
from mathema.libraries import Foreign, Host, Model
from mathema.plugin import Axiom
from mathema.signatures import bind

from . import constants, rounding, rows
from .arrays import Array, is_compiled, is_series, table_of
from .dtypes import SCALARS
from .failures import Errors, declaring
from .frames import Frame
from .rehearsal import Rehearsal, Sampled
from .sorts import RowArgument, Sort
from .tables import BOOL, FLOAT, INT

M = TypeVar("M", bound=Model)

_OF_NODE = {"bool": Sort.BOOL, "int": Sort.INT, "real": Sort.FLOAT}
_OF_CLASS: dict[type, Sort] = {
    type(None): Sort.NONE,
    bool: Sort.BOOL,
    int: Sort.INT,
    float: Sort.FLOAT,
    str: Sort.TEXT,
    list: Sort.LIST,
    range: Sort.LIST,
    tuple: Sort.TUPLE,
    dict: Sort.DICT,
    slice: Sort.SLICE,
    type(...): Sort.ELLIPSIS,
    np.ufunc: Sort.UFUNC,
    np.ndarray: Sort.ARRAY,
    type(np.r_): Sort.JOINER,
    **dict.fromkeys(SCALARS, Sort.NARROW_INT),
    np.int64: Sort.NUMPY_INT,
    np.bool_: Sort.NUMPY_BOOL,
    np.float64: Sort.NUMPY_FLOAT,
}
_NO_SORT = Sort(0)
_PLAIN_DEFAULTS = (type(None), bool, int, str)


def sort_of(value: Value) -> Sort:
    """An argument's sort, which is empty if it has none."""
    if type(value) is Node:
        return _OF_NODE.get(value.type, _NO_SORT)
    if isinstance(value, Sampled):
        return value.sort
    if isinstance(value, Array):
        return Sort.SERIES if is_series(value.kind) else _OF_CLASS.get(value.kind, _NO_SORT)
    if isinstance(value, Vector):
        return _OF_CLASS.get(value.kind, _NO_SORT) & Sort.SEQUENCE
    if isinstance(value, type | np.dtype):
        return Sort.DTYPE
    return _OF_CLASS.get(type(value), _NO_SORT)


@dataclass(frozen=True)
class Parameters:
    """What a model takes after its host."""

    signature: inspect.Signature
    sorts: Mapping[str, Sort]

    @classmethod
    def of(cls, model: Model) -> Parameters:
        """Raises `TypeError` unless each parameter lists its sorts."""
        _, *parameters = inspect.signature(model).parameters.values()
        hints = get_type_hints(model, include_extras=True)
        sorts = {}
        for each in parameters:
            listed = _listed(hints.get(each.name))
            if listed is None:
                raise TypeError(f"`{model.__qualname__}` lists no sorts for `{each.name}`")
            sorts[each.name] = listed | Sort.NONE if each.default is None else listed
        return cls(inspect.Signature(parameters), sorts)

    def check(self, name: str, args: Sequence[Value], kwargs: Mapping[str, Value]) -> None:
        """Raises `Declined` unless these arguments are all understood."""
        try:
            bound = bind(self.signature, args, kwargs)
        except TypeError:
            raise Declined(f"these arguments of `{name}` have no model") from None
        for parameter, given in bound.arguments.items():
            for value in _each_argument(self.signature.parameters[parameter], given):
                if not sort_of(value) & self.sorts[parameter]:
                    raise Declined(f"`{name}` has no model for a `{_class_name(value)}` here")


def _listed(hint: object) -> Sort | None:
    # Python 3.10 wraps the hint of a parameter whose default is `None` in `Optional`.
    for each in (hint, *getattr(hint, "__args__", ())):
        for extra in getattr(each, "__metadata__", ()):
            if isinstance(extra, Sort):
                return extra
    return None


def _each_argument(parameter: inspect.Parameter, given: Value) -> Iterator[Value]:
    if parameter.kind is parameter.VAR_KEYWORD:
        yield from given.values()
    elif parameter.kind is parameter.VAR_POSITIONAL:
        yield from given
    else:
        yield given


def _class_name(value: Value) -> str:
    if type(value) is Node:
        return "float" if value.type == "real" else value.type
    return _class_of(value).__name__


def _class_of(value: Value) -> type:
    return value.kind if isinstance(value, Foreign | Vector) else type(value)


def _series_class(value: Value) -> type | None:
    if isinstance(value, Frame):
        return value.series
    return value.kind if isinstance(value, Array) and is_series(value.kind) else None


_parameters: dict[CodeType, Parameters] = {}  # the closures of one function share theirs


@dataclass(frozen=True)
class Entry:
    """A library's callable and its model."""

    function: Any
    model: Model
    parameters: Parameters
    real: Callable[..., Any]  # what a rehearsal calls
    raises: Errors
    owners: set[type] = field(default_factory=set)  # of a method, the classes that it is listed for

    @classmethod
    def of(
        cls, function: Any, model: Model, real: Callable[..., Any] | None, raises: Errors
    ) -> Entry:
        if model.__code__ not in _parameters:
            _parameters[model.__code__] = Parameters.of(model)
        if real is None:
            real = function if callable(function) else function.__get__
        return cls(function, model, _parameters[model.__code__], real, raises)

    def call(self, host: Host, /, *args: Value, **kwargs: Value) -> Value:
        """The model's result, if nothing about the call had to be guessed."""
        name, written = name_of(self.function), kwargs
        kwargs = _without_defaults(self.function, written)
        self.parameters.check(name, args, kwargs)
        if self.owners and not (args and _class_of(args[0]) in self.owners):
            raise Declined(f"`{name}` is called on something that does not have it")
        libraries = {_series_class(each) for each in (*args, *kwargs.values())} - {None}
        if len(libraries) > 1:
            raise Declined(f"`{name}` is given the series of two libraries")
        rehearsal = Rehearsal(host, args, written)
        result = self.model(declaring(host, self.raises), *args, **kwargs)
        if is_compiled(host):
            _check_widths(host, name, [*args, *kwargs.values(), result])
        rehearsal.confirm(self.real, result, self.raises)
        return result


def _check_widths(host: Host, name: str, values: Sequence[Value]) -> None:
    """numba widens narrow numbers before it computes with them, where numpy wraps around."""
    for each in values:
        is_numpys = isinstance(each, Array | np.ndarray | np.generic)
        if is_numpys and table_of(host, each).dtype not in (FLOAT, INT, BOOL):
            raise Declined(f"numba has its own `{name}` for narrow numbers")


ENTRIES: dict[int, Entry] = {}


def name_of(function: Any) -> str:
    """A callable's name, for a message."""
    names = (getattr(function, each, None) for each in ("__qualname__", "__name__"))
    return next((each for each in names if type(each) is str), "it")  # `pl.col` has every attribute


@dataclass(frozen=True)
class Method:
    """What a class holds under some name."""

    owner: type
    function: Any


def methods(cls: type, names: str) -> list[Method]:
    """A class's methods, for those of some names that it has."""
    found = (inspect.getattr_static(cls, name, None) for name in names.split())
    return [Method(cls, each) for each in found if each is not None]


def models(
    *callables: Any, raises: Errors = (), real: Callable[..., Any] | None = None
) -> Callable[[M], M]:
    """Register a stand-in for these callables.

    `raises` has the exceptions that it may say the library raises. `real` is what to rehearse, if
    Python calls more than the callable, as it does for an operator.
    """

    def register(model: M) -> M:
        for each in callables:
            function = each.function if isinstance(each, Method) else each
            # Several classes may inherit one method. The first model of it stands.
            entry = ENTRIES.setdefault(id(function), Entry.of(function, model, real, raises))
            if isinstance(each, Method):
                entry.owners.add(each.owner)
        return model

    return register


def by_rows(function: Any) -> Model:
    """The model that is a callable's rows."""

    def run(host: Host, /, *args: RowArgument, **kwargs: RowArgument) -> Value:
        return rows.call(host, function, args, kwargs)

    return run


def _without_defaults(function: Any, kwargs: dict[str, Value]) -> dict[str, Value]:
    """Keywords less those that only repeat a default of the library's own signature."""
    source = getattr(function, "__wrapped__", None) if type(function) is type(np.sum) else function
    if not kwargs or type(source) is not FunctionType:
        return kwargs
    parameters = inspect.signature(source, follow_wrapped=False).parameters.values()
    defaults = {p.name: p.default for p in parameters if type(p.default) in _PLAIN_DEFAULTS}

    def is_default(name: str, value: Value) -> bool:
        return name in defaults and type(value) is type(defaults[name]) and value == defaults[name]

    return {name: value for name, value in kwargs.items() if not is_default(name, value)}


def lookup(function: Any, described: Sequence[Axiom], library: Axiom) -> Model | None:
    """A callable's model. Rows of facts are left."""
    own = ENTRIES.get(id(function))
    by_row = own is None and any(row.form for row in described)
    if own is None and described and not by_row:
        return None
    entry = Entry.of(function, by_rows(function), None, ()) if by_row else own

    def modelled(host: Host, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        if entry is None:
            raise Declined(f"no axiom describes {library.callable}'s `{name_of(function)}`")
        if own and not (library.callable in rounding.LIBRARIES and rounding.is_wanted(host)):
            host.context.rely_on(library)
        rounding.check_error_modes(host)
        return entry.call(host, *args, **kwargs)

    def run(host: Host, /, *args: Value, **kwargs: Value) -> Value:
        try:
            return modelled(host, args, kwargs)
        except Declined:
            result = constants.run(host, function, args, kwargs)
            if result is NotImplemented:
                raise
        if not rounding.is_wanted(host):
            name = f"{library.callable}.{name_of(function)}"
            host.context.rely_on(Axiom(name, "", pack="a real call on constants"))
        return result

    return run
