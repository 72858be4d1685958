"""Read a tape back as sympy, with reductions and loops folded into `Sum` and `Product`.

`term` takes an array of entries with one axis for each enclosing sum, and finds the one expression
in those sums' indices that gives them all. It never looks at the elements one at a time.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import sympy
from mathema import ir

from .. import budgets
from .graphs import simple_fraction
from .special import NAMED
from .tape import REDUCTIONS, Array, Refusal, Tape

Expr = Any
KNOWN = frozenset([*ir.OPS, *NAMED, "const", "input"])
_FAILED = object()
_SERIES = {"sum": (sympy.Add, sympy.Sum), "prod": (sympy.Mul, sympy.Product)}
_IRRATIONAL = [
    (math.pi, sympy.pi), (1 / math.pi, 1 / sympy.pi), (math.e, sympy.E),
    (math.log(2), sympy.log(2)), (math.log(10), sympy.log(10)),
    (math.log(2 * math.pi), sympy.log(2 * sympy.pi)), (math.log(math.pi), sympy.log(sympy.pi)),
]  # fmt: skip


class _Irregular(Exception):
    """The entries have no one expression."""


@cache
def _constant(x: float) -> Expr:
    if not math.isfinite(x):
        return sympy.nan if math.isnan(x) else sympy.oo * int(math.copysign(1, x))
    if x.is_integer() and abs(x) < 1e15:
        return sympy.Integer(int(x))
    if ratio := simple_fraction(x):
        return sympy.Rational(ratio)
    for root in (False, True):
        for value, symbol in [(1.0, sympy.Integer(1)), *_IRRATIONAL[: 2 if root else None]]:
            if 1e-3 < abs(x) < 1e3 and (ratio := simple_fraction((x * x if root else x) / value)):
                exact = sympy.Rational(ratio) * symbol
                return sympy.sqrt(exact) * (1 if x > 0 else -1) if root else exact
    return sympy.Float(x)


def _number(x: Expr) -> Expr:
    is_truth = isinstance(x, sympy.logic.boolalg.Boolean) and not isinstance(x, sympy.Expr)
    return sympy.Piecewise((1, x), (0, True)) if is_truth else x


def _truth(x: Expr) -> Expr:
    return sympy.Ne(_exposed(x), 0) if isinstance(x, sympy.Expr) else x


def _exposed(x: Expr) -> Expr:
    """With each sum of a `Piecewise` written out.

    In a condition or inside another sum, sympy would pull the `Piecewise` out of its index's scope.
    """
    if not x.has(sympy.Piecewise):
        return x
    hiding = [each for each in x.atoms(sympy.Sum, sympy.Product) if each.has(sympy.Piecewise)]
    return x.xreplace({each: _written_out(each) for each in hiding})


def _written_out(series: Expr) -> Expr:
    terms = [series.function]
    for index, low, high in series.limits:
        if len(terms) * (high - low) > budgets.MAX_WRITTEN_CHOICES:
            raise Refusal("sympy cannot nest a long sum of choices")
        terms = [x.xreplace({index: sympy.Integer(i)}) for x in terms for i in range(low, high + 1)]
    return (sympy.Add if isinstance(series, sympy.Sum) else sympy.Mul)(*terms)


def _expanded_size(x: Expr, known: dict[Expr, int]) -> int:
    if x not in known:
        if isinstance(x, sympy.Sum | sympy.Product):
            count = math.prod(int(high) + 1 for _, _, high in x.limits)
            known[x] = count * _expanded_size(x.function, known)
        else:
            parts = () if isinstance(x, sympy.Indexed) else x.args
            known[x] = 1 + sum(_expanded_size(each, known) for each in parts)
    return known[x]


def _extreme(kind: Any, *args: Expr) -> Expr:
    flat = dict.fromkeys(part for x in args for part in (x.args if x.func is kind else [x]))
    return kind(*flat, evaluate=False) if len(flat) > 1 else next(iter(flat))


@cache
def _operation(op: str, count: int) -> Callable[..., Expr]:
    """How an operation is written. sympy is kept from working on what it is slow or wrong at."""
    if op in NAMED:
        return lambda *args: NAMED[op](sympy, *args)
    if op in ir.COMPARISONS:
        relation = getattr(sympy, op.title())
        return lambda x, y: relation(_exposed(x), _exposed(y), evaluate=x.is_number and y.is_number)
    if op in ("min", "max", "least", "greatest"):
        return lambda *args: _extreme(sympy.Min if op in ("min", "least") else sympy.Max, *args)
    if op == "abs":
        return lambda x: sympy.Abs(x, evaluate=x.is_number)
    if op == "lgamma":
        return lambda x: sympy.log(sympy.Abs(sympy.gamma(x), evaluate=False))
    if op not in ir.OPS:
        raise Refusal(f"the result depends on {op}, which has no formula")
    names = [ir.var(f"x{i}") for i in range(count)]
    node = ir.apply(op, *names)
    return lambda *args: ir.to_sympy(node, dict(zip(names, args, strict=True)))


def _apply(op: str, args: list[Expr]) -> Expr:
    if op == "ite":
        return sympy.Piecewise((_number(args[1]), _truth(args[0])), (_number(args[2]), True))
    if op in ("and", "all", "or", "any", "not"):
        logic = sympy.Not if op == "not" else sympy.And if op in ("and", "all") else sympy.Or
        return logic(*map(_truth, args))
    return _operation(op, len(args))(*map(_number, args))


class Folder:
    """Expressions for the entries of one tape."""

    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        taken = {each.name for each in tape.inputs}
        names = [name for name in [*"ijklmn", *(f"i{n}" for n in range(40))] if name not in taken]
        self._indices = [sympy.Symbol(name, integer=True) for name in names]
        self._done: dict[Any, Expr] = {}

    def array(self, ids: Array) -> Expr:
        """A scalar's expression, or an array of them."""
        if not ids.ndim:
            return self.term(ids)
        if (
            ids.size > budgets.MAX_SPELT_ELEMENTS
            and (whole := self._attempt(self.term, ids)) is not _FAILED
        ):
            ranges = [(index, 0, n - 1) for index, n in zip(self._indices, ids.shape, strict=False)]
            return sympy.tensor.array.ArrayComprehension(whole, *ranges)
        return sympy.ImmutableDenseNDimArray([_number(self.term(x)) for x in ids.flat], ids.shape)

    def condition(self, entry: int, outcome: bool) -> Expr:
        """A test, the way that it came out."""
        test = _truth(self.term(np.int64(entry)))
        if outcome or not test.is_Relational:
            return test if outcome else sympy.Not(test)
        return test.negated

    def term(self, ids: Array) -> Expr:
        """The one expression for all of these entries. Raises `_Irregular` if there is none."""
        for axis in range(ids.ndim):  # an axis along which nothing changes needs no index
            first = ids.take([0], axis)
            ids = first if (ids == first).all() else ids
        key = (ids.shape, ids.tobytes())
        if key not in self._done:
            self._done[key] = self._attempt(self._build, ids)
        if self._done[key] is _FAILED:
            raise _Irregular
        return self._done[key]

    def _attempt(self, build: Callable[..., Expr], *args: Any) -> Expr:
        try:
            return build(*args)
        except _Irregular:
            return _FAILED

    def _build(self, ids: Array) -> Expr:
        op, count = self.tape.kinds[_same(self.tape.kind[ids])]
        operands = self.tape.operands[ids]
        if op == "const":
            return self._constants(self.tape.values[ids])
        if op == "input":
            source = self.tape.inputs[_same(operands[..., 0])]
            if not source.shape:
                return sympy.Symbol(source.name)
            places = np.unravel_index(ids - source.start, source.shape)
            return sympy.IndexedBase(source.name)[tuple(map(self._affine, places))]
        if op in REDUCTIONS:
            return self._series(op, self._terms(operands))
        if op in ("add", "mul"):
            return self._series("sum" if op == "add" else "prod", self._chain(ids))
        return _apply(op, [self.term(operands[..., i]) for i in range(count)])

    def _constants(self, values: Array) -> Expr:
        if values.size == 1 or (values == values.flat[0]).all():
            return _constant(float(values.flat[0]))
        return self._affine(values)

    def _affine(self, values: Array) -> Expr:
        """Numbers that step evenly along each axis, in terms of the indices."""
        values = np.asarray(values, float)
        expression, fitted = _constant(float(values.flat[0])), values.flat[0]
        grids = np.indices(values.shape, sparse=True)
        for axis, (index, grid) in enumerate(zip(self._indices, grids, strict=False)):
            if values.shape[axis] > 1:
                step = float(values.take(1, axis).flat[0] - values.flat[0])
                expression, fitted = expression + _constant(step) * index, fitted + step * grid
        if not (fitted == values).all():
            raise _Irregular
        return expression

    def _terms(self, operands: Array) -> Array:
        length, tables, rows = _same(operands[..., 2]), operands[..., 0], operands[..., 1]
        terms = np.empty((*rows.shape, length), np.int64)
        for table in np.unique(tables):
            terms[tables == table] = self.tape.rows[table][rows[tables == table], :length]
        return terms

    def _chain(self, ids: Array) -> Array:
        """The terms that a loop added, or multiplied, one after another."""
        kind, terms = self.tape.kind[ids].flat[0], []
        while (self.tape.kind[ids] == kind).all():
            terms.append(self.tape.operands[ids, 1])
            ids = self.tape.operands[ids, 0]
        return np.stack([ids, *reversed(terms)], -1)

    def _series(self, op: str, terms: Array) -> Expr:
        if op not in _SERIES:
            if op in ("all", "any") and terms.shape[-1] > budgets.MAX_SPELT_ELEMENTS:
                count = self._series("sum", terms)
                return (
                    sympy.Eq(count, terms.shape[-1], evaluate=False)
                    if op == "all"
                    else sympy.Gt(count, 0, evaluate=False)
                )
            return _apply(op, [self.term(terms[..., i]) for i in range(terms.shape[-1])])
        join, series = _SERIES[op]
        return join(*self._parts(series, terms))

    def _parts(self, series: Any, terms: Array) -> Iterator[Expr]:
        """The longest stretches that fold, and the other terms one by one."""
        kinds = self.tape.kind[terms].reshape(-1, terms.shape[-1])
        cuts = np.flatnonzero((kinds[:, 1:] != kinds[:, :-1]).any(0)) + 1
        for start, end in pairwise([0, *cuts.tolist(), terms.shape[-1]]):
            low = high = start
            for lead, trail in ((0, 0), (1, 0), (0, 1), (1, 1)):
                stretch = terms[..., start + lead : end - trail]
                if (
                    stretch.shape[-1] >= budgets.MIN_FOLDED_TERMS + lead + trail
                    and (folded := self._fold(series, stretch)) is not None
                ):
                    low, high = start + lead, end - trail
                    yield folded
                    break
            for position in [*range(start, low), *range(high, end)]:
                yield _number(self.term(terms[..., position]))

    def _fold(self, series: Any, terms: Array) -> Expr:
        """One sum, or two nested ones if the terms run through the rows of a matrix."""
        *outer, count = terms.shape
        widths = sorted({n for each in self.tape.inputs if len(each.shape) > 1 for n in each.shape})
        for shape in [
            (count,),
            *((count // n, n) for n in widths if 1 < n < count and not count % n),
        ]:
            body = self._attempt(self.term, terms.reshape(*outer, *shape))
            if body is not _FAILED:
                large = (
                    count <= budgets.MAX_SPELT_ELEMENTS
                    and _expanded_size(body, {}) > budgets.MAX_SUMMAND_PARTS
                )
                if large and not body.has(sympy.Max, sympy.Min):  # each copy would be compared anew
                    return None
                ranges = [(self._indices[len(outer) + i], 0, n - 1) for i, n in enumerate(shape)]
                return series(_exposed(_number(body)), *reversed(ranges))
        return None


def _same(values: Array) -> int:
    first = int(values.flat[0])
    if not (values == first).all():
        raise _Irregular
    return first
