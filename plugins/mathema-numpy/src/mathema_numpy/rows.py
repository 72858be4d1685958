"""Apply a compendium row to arrays: broadcasting, axes, dtypes, missing values and `out`."""

from __future__ import annotations

import builtins
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import FALSE, TRUE, Declined, Node, NotReal, Unlifted, Value, Vector, apply
from mathema.libraries import Host
from mathema.plugin import Axiom

from . import infinities, masks, rounding, tables, tidying, ways
from .arrays import (
    Array,
    constant,
    held,
    is_compiled,
    is_series,
    new,
    result,
    shares_memory,
    table_of,
)
from .dtypes import cast, holding, modelled, within
from .failures import declaring
from .outlines import VARYING, Outline, outline
from .tables import (
    BOOL,
    FLOAT,
    INT,
    ONE,
    ZERO,
    Cell,
    Table,
    choose,
    combine,
    distinct,
    extreme,
    minus,
    tabulate,
)

RAISING = object()  # the note that numpy has been told to raise on an infinity or nan
_ELEMENT = re.compile(r"\[[^:\]]*\]")  # in a definition, a subscript that is not a slice
_MOST = {"f": 1, "b": 2}  # such subscripts that are harmless, by the kind of the result
_MISFIT = "stores a result in an array of another dtype or shape"
_WIDENING = ("numpy.", "pandas.")  # the libraries that widen ints before they reduce them
_LAZY = ("numpy.logical_and", "numpy.logical_or")
_FORMS = ("each", "along", "whole")
_MISSING = ("", "spread", "skipped", "false", "true")
_OWN = ("axis", "keepdims", "ord")  # parameters that are never computed with


def call(
    host: Host,
    function: Any,
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
    real: Callable[..., Any] | None = None,
) -> Value:
    """A call's value by its row. `real` is what is really called, if that is something else."""
    if kwargs.get("dtype") is not None:
        args = _in_floats(host, args, kwargs["dtype"])
    if function is np.negative and args and table_of(host, args[0]).dtype == BOOL:
        raise Declined("negates bools, which each library does its own way")
    check_overlap(host, kwargs.get("out"), args)
    args = [held(host, each) for each in args]
    keywords = {n: held(host, each) for n, each in kwargs.items() if n not in ("out", "dtype")}
    if args and type(keywords.get("axis")) is tuple:
        keywords["axis"] = _one_axis(keywords["axis"], len(table_of(host, args[0]).shape))
    if args and _is_series(args[0]) and type(keywords.get("axis")) is int and not keywords["axis"]:
        del keywords["axis"]  # a series has no other
    if "where" in keywords and type(function) is np.ufunc and function.signature is None:
        return _where_chosen(host, function, args, keywords, kwargs.get("out"))
    if not kwargs and (stand_ins := infinities.stand_ins(host, function, args)):
        return call(host, *stand_ins, {})
    for row, names in host.context.candidates(function, args, keywords):
        if row.form not in _FORMS or row.missing not in _MISSING:  # a newer compendium's
            continue
        # A series may take over one of numpy's functions, with errors of its own.
        errors = () if _has_series(names) else (_error_of(row),)
        use = _Use(declaring(host, errors), row, names, args)
        if use.fits():
            made = outline(host, real or function, args, keywords)
            if not use.is_as_run:
                host.context.rely_on(row)
            out = kwargs.get("out")
            # Only a ufunc broadcasts and casts its result, and not every call takes `out`.
            must_fit = out is not None and not (row.form == "each" and type(function) is np.ufunc)
            if must_fit:
                outline(host, real or function, args, {**keywords, "out": out})
            table = use.table(made)
            if must_fit and not _holds(host, out, table):
                raise Declined(_MISFIT)
            return _delivered(host, table, made, out, use.nulls)
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", "it")
    raise Declined(f"no axiom covers these arguments of `{name}`")


def reduced(host: Host, function: Any, series: Array) -> Table:
    """What a series' reduction gives, as one element that may be missing."""
    for row, names in host.context.candidates(function, [series], {}):
        use = _Use(declaring(host, ()), row, names, [series])
        if row.form == "along" and row.missing in _MISSING and not row.shape and use.fits():
            host.context.rely_on(row)
            return use.table(outline(host, function, [series], {}))
    raise Declined(f"no axiom covers `{function.__name__}` here")


def _one_axis(axes: tuple[Value, ...], rank: int) -> int | None:
    """A tuple of axes as one of them, or as None for all. The rehearsal refuses a bad one."""
    if not axes or any(type(each) is not int for each in axes) or len(axes) not in (1, rank):
        raise Declined("reduces along some axes of several")
    return None if len(axes) > 1 else int(axes[0])


def _in_floats(host: Host, args: Sequence[Value], dtype: Value) -> list[Value]:
    """The arguments of a call with `dtype=float`, which converts them before it computes."""
    if modelled(constant(dtype, "a dtype")) != FLOAT or not args or any(map(_is_series, args)):
        raise Declined("this `dtype` has no model here")
    return [new(host, cast(host, table_of(host, args[0]), FLOAT)), *args[1:]]


def _where_chosen(
    host: Host, ufunc: Any, args: Sequence[Value], keywords: dict[str, Value], out: Value
) -> Value:
    """A ufunc with `where`, which leaves the other elements of `out` as they were."""
    where = keywords.pop("where")
    if getattr(out, "kind", None) is not np.ndarray or any(map(_is_series, (*args, where))):
        raise Declined("`where` has a model only on ndarrays, and with `out`")
    mask, old = table_of(host, where).complete(host), table_of(host, out)
    computed = table_of(host, call(host, ufunc, args, keywords))
    if mask.dtype != BOOL or computed.dtype != old.dtype:
        raise Declined(_MISFIT)
    both = combine(host, [mask, computed, old], lambda c, a, b: choose(c.value, a, b), old.dtype)
    return assign(host, out, both)


def _has_series(names: Mapping[str, Value]) -> bool:
    return any(map(_is_series, names.values()))


def _is_series(value: Value) -> bool:
    return isinstance(value, Array) and is_series(value.kind)


def _error_of(row: Axiom) -> type[BaseException]:
    error: type[BaseException] = getattr(ir, row.raises, None) or getattr(builtins, row.raises)
    return error


def _holds(host: Host, out: Value, table: Table) -> bool:
    """Whether an array has a result's dtype and shape."""
    if table_of(host, out).dtype != table.dtype:
        return False
    shape = table_of(host, out).shape
    for a, b in zip(shape, table.shape, strict=False):
        tables.same_length(host, a, b)
    return len(shape) == len(table.shape)


def _delivered(host: Host, table: Table, made: Outline, out: Value, nulls: bool) -> Value:
    if table.cell.faults and (host.notes.get(RAISING) or not rounding.is_quiet(host.context)):
        table = table.sound(host)
    if made.relabelled:
        table = replace(table, labels=object())
    if out is not None:
        if nulls or getattr(out, "kind", None) is not np.ndarray:
            raise Declined("a series has no model as `out`, or beside it")
        stored = assign(host, out, table)
        if not is_series(made.kind):
            return stored
        return stored.shared(host, replace(stored.read(host), labels=table.labels), made.kind)
    if nulls and not table.shape:
        cell = table.sound(host, NotReal).cell
        return host.branch(cell.missing, lambda: None, lambda: cell.value)
    return result(host, table, made.kind)


def check_overlap(host: Host, out: Value, operands: Sequence[Value]) -> None:
    """numpy copies an operand that a result would overwrite before it is read. numba does not."""
    if is_compiled(host) and any(each is not out and shares_memory(each, out) for each in operands):
        raise Declined("numba may overwrite an operand before it reads it")


def assign(host: Host, target: Value, table: Table) -> Array:
    """Put a result in an array that is there already."""
    if not isinstance(target, Array):
        raise Declined("changes an array that outlives the call")
    old = target.read(host)
    casting: Any = "same_kind" if target.kind is np.ndarray else "no"  # a series takes a new dtype
    if not np.can_cast(table.dtype, old.dtype, casting) or len(table.shape) > len(old.shape):
        raise Declined(_MISFIT)
    both = combine(host, [old, cast(host, table, old.dtype)], lambda _, cell: cell, old.dtype)
    if both.shape != old.shape:
        raise Declined(_MISFIT)
    target.write(host, replace(both, labels=old.labels))
    return target


@dataclass
class _Use:
    """One row, on one call's arguments."""

    host: Host
    row: Axiom
    names: dict[str, Value]
    args: Sequence[Value]

    def __post_init__(self) -> None:
        arrays = [each for each in self.names.values() if isinstance(each, Array)]
        self.nulls = any(each.flavour.nulls for each in arrays)
        self.operands = {
            name: table_of(self.host, value)
            for name, value in self.names.items()
            if name not in _OWN and value is not None and not isinstance(value, str)
        }
        self.mode = self.row.missing
        self.is_as_run = rounding.covers(self.host, self.row) and not self.nulls
        if _has_series(self.names) and "numexpr" in sys.modules:  # pandas hands it long series
            self.is_as_run = False
        converts = self.row.form != "each" and self.row.callable.startswith(("numpy.", "scipy."))
        for name, table in self.operands.items():
            given = self.names[name]
            has_nulls = isinstance(given, Array) and given.flavour.nulls
            if self.nulls and (converts or not has_nulls):
                self.operands[name] = table.complete(self.host)  # a nan is no null
        if self.nulls and self.mode in ("false", "true"):
            self.mode = "spread"

    def fits(self) -> bool:
        """Whether the arguments have as many axes as the row is about."""
        ranks = [len(each.shape) for each in self.operands.values()]
        is_method = ".Series." in self.row.callable
        if not ranks or (is_method and not _is_series(next(iter(self.names.values())))):
            return False
        wanted, asked = self.row.ranks, re.findall(r"\w+", self.row.when or "")
        if any(each.shape for name, each in self.operands.items() if name in asked):
            return False  # `when` is about numbers
        if self.row.form == "whole":
            return tuple(ranks[: len(wanted)]) == wanted and not any(ranks[len(wanted) :])
        return self.row.form == "each" or not any(ranks[1:])

    def table(self, made: Outline) -> Table:
        """The result's contents."""
        table = self._each(made) if self.row.form == "each" else self._on_arrays(made)
        value = table.cell.value
        if made.dtype.kind in "iu" and value.type == "real":
            if value.op != "pow":
                raise Declined(VARYING)
            negative = table.anywhere(self.host, apply("lt", value.args[1], 0))
            self.host.require(apply("not", negative), Unlifted, "has a negative integer power")
            table = replace(table, cell=replace(table.cell, value=apply("ipow", *value.args)))
        return cast(self.host, table, made.dtype)

    def _read(self, text: str, names: Mapping[str, Value], needs: list[Node] | None = None) -> Any:
        def need(condition: Node, error: type[BaseException]) -> None:
            assert needs is not None
            needs.append(condition)

        others = {name: each for name, each in self.names.items() if name not in self.operands}
        require = None if needs is None else need
        found = self.host.context.read(self.row, text, {**others, **names}, require)
        return tidying.plain_truth(found) if type(found) is Node else found

    def _marked(self, value: Node) -> Node:
        if self.is_as_run:
            return value
        # polars divides by a number by way of its reciprocal.
        is_same = self.row.same_floats and not (self.nulls and value.op == "div")
        rounds = value.type == "real" and not is_same and value.op != "library"
        return ir.library(self.row.callable, value) if rounds else value

    def _each(self, made: Outline) -> Table:
        host, operands = self.host, list(self.operands.values())
        if _has_series(self.names):
            tables.not_stretched(host, operands)
            self._fit_scalars(made)
        if self.row.integers and made.dtype.kind in "iu":
            raise Declined("rounds ints to some digits, which numpy may do in floats")
        for digits in (t.cell.value for n, t in self.operands.items() if n in self.row.integers):
            few = apply("le", apply("abs", digits), sys.float_info.max_10_exp)
            host.require(few, Unlifted, "rounds to more digits than a float has")
        for name, table in self.operands.items():
            if table.dtype.kind == "i" and made.dtype.kind in "iu" and _is_weak(self.names[name]):
                within(host, table, made.dtype)
        if self._defers_faults(made):
            host.notes[tables.INFINITE] = True  # such a truth is not known, but is no nan
        elif self.mode != "spread" or made.dtype != FLOAT or self.row.raises == "Unlifted":
            operands = [t.sound(host) if self.mode else t.complete(host) for t in operands]
        if self.is_as_run and FLOAT in (made.dtype, *(each.dtype for each in operands)):
            operands = [cast(host, each, FLOAT) for each in operands]
        elif made.dtype == FLOAT:
            operands = [
                cast(host, t, FLOAT) if self._is_converted(name, t) else t
                for name, t in zip(self.operands, operands, strict=True)
            ]
        is_approximate = (
            self.is_as_run and made.dtype == FLOAT and self.row.callable in rounding.APPROXIMATE
        )

        def cell(*cells: Cell) -> Cell:
            names = dict(zip(self.operands, (each.value for each in cells), strict=True))
            needs = [self._read(self.row.defined, names)] if self.row.defined else []
            value = ir.node(self._read(self.row.definition, names, needs))
            if is_approximate:
                value = rounding.applied(host, self.row, value, list(names.values()))
            missing = ir.disjunction(each.missing for each in cells)
            there = apply("not", missing)
            own = [apply("and", there, apply("not", c)) for c in needs if not host.known(c)]
            faults = distinct([*(fault for each in cells for fault in each.faults), *own])
            if self.row.callable in _LAZY and made.dtype == BOOL and cells[0].value.type == "bool":
                faults = _lazily(self.row.callable, *cells)
            if self.mode == "false":
                return Cell(apply("and", there, value), faults=faults)
            if self.mode == "true":
                return Cell(apply("or", missing, value), faults=faults)
            return Cell(value if made.dtype != FLOAT else self._marked(value), missing, faults)

        table = combine(host, operands, cell, made.dtype)
        if is_approximate:
            table = holding(table, rounding.approximate(host, table.cell.value, table.index))
        return table.sound(host) if self.row.raises == "Unlifted" else table

    def _is_converted(self, name: str, table: Table) -> bool:
        """Whether an operand must be made floats for a definition. A lone int may stay as it is."""
        is_truth = table.dtype == BOOL and name not in self.row.integers
        return is_truth or (bool(table.shape) and table.dtype != FLOAT)

    def _defers_faults(self, made: Outline) -> bool:
        """Whether this is a test on scalars that may have faults, whose truth may go unused."""
        operands = self.operands.values()
        is_test = self.mode in ("false", "true") or self.row.callable in _LAZY
        if not is_test or made.kind is not np.bool_ or not ways.current().keeps_scalars:
            return False
        has_faults = any(each.cell.faults for each in operands)
        return has_faults and all(each.cell.missing is FALSE for each in operands)

    def _fit_scalars(self, made: Outline) -> None:
        """A series may convert an int, even one of numpy's, to its own dtype, and then raise."""
        if made.dtype.kind == "f" and not self.nulls:
            return
        ints = {n: t for n, t in self.operands.items() if t.dtype.kind in "iu"}
        scalars = [t for n, t in ints.items() if not t.shape and n not in self.row.integers]
        for name, series in ints.items():
            if _is_series(self.names[name]):
                for scalar in scalars:
                    within(self.host, scalar, series.dtype)

    def _on_arrays(self, made: Outline) -> Table:
        first, rank = next(iter(self.operands.items()))[0], len(self.row.ranks) or 1
        arrays = dict(list(self.operands.items())[:rank])
        labels = tables.shared_labels(list(arrays.values()))
        has_narrow_ints = any(t.dtype.kind in "iu" and t.dtype != INT for t in arrays.values())
        if has_narrow_ints and (self.nulls or not self.row.callable.startswith(_WIDENING)):
            raise Declined("reduces ints that the library may add up in their own narrow dtype")
        subscripts = len(_ELEMENT.findall(self.row.definition))
        if subscripts and any(ZERO in each.shape for each in arrays.values()):
            raise Declined("picks elements of an array that has none")
        if made.dtype.kind in _MOST and subscripts > _MOST[made.dtype.kind]:
            for each in arrays.values():
                self._leave_room(each)
        if self.row.same_floats and made.dtype == FLOAT != arrays[first].dtype:
            for lag in (self.names[name] for name in self.row.integers):
                if isinstance(lag, Node):  # ints become floats only to hold what goes missing
                    self.host.require(apply("ne", lag, 0), Unlifted, "may shift ints by nothing")
        if self.row.form == "along":
            table = self._along(first, arrays[first], made)
        else:
            table = self._applied({name: self._clean(t) for name, t in arrays.items()}, made)
        return replace(table, labels=labels)

    def _leave_room(self, table: Table) -> None:
        """Elements are combined in their own dtype, where bools do not add up and ints wrap."""
        if table.dtype == INT:
            largest = apply("mul", 2, table.cell.value)
            for name, factor in self.operands.items():
                if factor.dtype == INT and not factor.shape and name not in self.row.integers:
                    within(self.host, holding(table, largest), INT)
                    largest = apply("mul", largest, factor.cell.value)
            within(self.host, holding(table, largest), INT)
        elif table.dtype != FLOAT:
            raise Declined("combines elements in a dtype that may not hold what they make")

    def _clean(self, table: Table) -> Table:
        # An infinity survives a sum, but not a maximum or a library that skips nans.
        hides = self.mode == "skipped" or self.row.same_floats
        return table.sound(self.host, Unlifted if hides else NotReal).complete(self.host)

    def _along(self, name: str, table: Table, made: Outline) -> Table:
        axis = _number(self.names.get("axis"), "an axis")
        keepdims, rank = _number(self.names.get("keepdims"), "`keepdims`"), len(table.shape)
        if axis is None or rank < 2:
            lane = self._lane(name, table.flat(), made)
            return lane.remapped([ONE] * rank, lambda *_: ()) if keepdims else lane
        axis %= rank
        table = self._clean(table)
        others = replace(table, shape=_less(table.shape, axis), index=_less(table.index, axis))
        one = replace(table, shape=(table.shape[axis],), index=(table.index[axis],))
        lane = self._applied({name: one}, made, others)
        shape, index = (lane.shape, lane.index) if not keepdims else ((ONE,), (ir.fresh("int"),))
        return replace(
            lane,
            shape=(*table.shape[:axis], *shape, *table.shape[axis + 1 :]),
            index=(*table.index[:axis], *index, *table.index[axis + 1 :]),
        )

    def _lane(self, name: str, table: Table, made: Outline) -> Table:
        host = self.host
        if self.mode == "skipped" and self.row.definition == "len(x)":  # it reads no element
            rounding.must_not_overflow(host, table)
        if self.mode == "skipped" and not self.nulls:
            table = masks.with_nans(host, table)
        if self.mode != "skipped" or table.cell.missing is FALSE:
            return self._applied({name: self._clean(table)}, made)
        if not self.row.shape:
            return self._applied({name: masks.without_gaps(host, table)}, made)
        skipped = masks.leading(host, table.cell.missing, table.index[0])
        if skipped is None:
            return self._applied({name: self._clean(table)}, made)
        rest = self._applied({name: masks.without_gaps(host, table)}, made)
        absent = Cell(rest.cell.value, TRUE)

        def cell(i: Node) -> Cell:
            inner, started = rest.at(minus(i, skipped)), apply("ge", i, skipped)
            faults = distinct(apply("and", started, each) for each in inner.faults)
            return replace(
                absent,
                value=inner.value,
                faults=faults,
                missing=apply("or", apply("not", started), inner.missing),
            )

        return tabulate(table.shape, cell, rest.dtype)

    def _applied(
        self, arrays: dict[str, Table], made: Outline, lanes: Table | None = None
    ) -> Table:
        """The row on arrays that hold real numbers only, once for each of `lanes`."""
        host, row = self.host, self.row
        numbers = {
            n: t.complete(host).cell.value for n, t in self.operands.items() if n not in arrays
        }
        if made.dtype == FLOAT:
            arrays = {name: cast(host, each, FLOAT) for name, each in arrays.items()}
        adds_up = self.is_as_run and made.dtype == FLOAT and row.callable in rounding.SUMMING
        apart = partial(apply, "float") if adds_up else self._marked  # from the row's own terms
        arrays = {n: replace(t, cell=Cell(apart(t.cell.value))) for n, t in arrays.items()}
        index = tuple(ir.fresh("int", "i") for _ in row.shape)

        def terms(vectors: Sequence[Vector]) -> list[Node]:
            names: dict[str, Value] = {**numbers, **dict(zip("ij", index, strict=False))}
            names |= dict(zip(arrays, vectors, strict=True))
            texts = [row.definition, row.present or "True", row.defined or "True", *row.shape]
            return [ir.node(self._read(text, names)) for text in texts]

        given = list(arrays.values())
        vectors = [each for each in given if len(each.shape) == len(given[0].shape) == 1]
        if len({each.kept(*given[0].index) for each in vectors}) > 1:
            raise Declined("combines arrays that different masks picked")
        if all(each.keep is TRUE for each in given):
            found = terms([each.vector(lambda cell: cell.value) for each in given])
        elif index or any(len(each.shape) != 1 for each in given):
            raise Declined("needs the positions of elements that a mask picked")
        else:
            for each in given[1:]:
                tables.same_length(host, given[0].shape[0], each.shape[0])
            found = masks.over_kept(given, terms)
        value, there, defined, *lengths = found
        if adds_up:
            value = rounding.in_any_order(host, value, [*index, *(lanes.index if lanes else ())])
        there = TRUE if host.known(there) else there
        shape = tuple(extreme(host, "max", tables.plus(each, 0), ZERO) for each in lengths)
        faults = [
            apply("and", there, apply("not", c)) for c in ir.conjuncts(defined) if not host.known(c)
        ]
        table = Table(
            shape,
            index,
            Cell(self._marked(value), apply("not", there), distinct(faults)),
            made.dtype,
        )
        if row.raises == "NotReal":
            return table
        for need in ir.conjuncts(defined):
            # A need that is not about one element stands even if the result has none.
            broken = apply("not", need)
            of_element = not need.free.isdisjoint(index)
            found_in = table.anywhere(host, apply("and", there, broken)) if of_element else broken
            if lanes and not found_in.free.isdisjoint(lanes.index):
                found_in = lanes.anywhere(host, found_in)
            host.require(apply("not", found_in), _error_of(row))
        return replace(table, cell=replace(table.cell, faults=()))


def _lazily(name: str, first: Cell, second: Cell) -> tuple[Node, ...]:
    """The faults of `and` or `or`. Those of the second operand count only if it has a say."""
    has_say = first.value if name == "numpy.logical_and" else apply("not", first.value)
    return distinct([*first.faults, *(apply("and", has_say, each) for each in second.faults)])


def _is_weak(value: Value) -> bool:
    """Whether this is a Python number, which takes the dtype of the array beside it."""
    return type(value) in (Node, int)


def _number(value: Value, what: str) -> Any:
    found = value.data if isinstance(value, Node) and value.op == "const" else constant(value, what)
    if found is not None and type(found) not in (int, bool):
        raise Declined(f"{what} is not one whole number")
    return found


def _less(items: tuple[Node, ...], axis: int) -> tuple[Node, ...]:
    return (*items[:axis], *items[axis + 1 :])
