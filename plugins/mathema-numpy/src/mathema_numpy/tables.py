"""What an array holds: a shape, and one formula for the element at any index."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from mathema import ir
from mathema.ir import FALSE, TRUE, Declined, Node, Unlifted, Value, Vector, apply
from mathema.libraries import Foreign, Host

from . import budgets

FLOAT, INT, BOOL = np.dtype(float), np.dtype(np.int64), np.dtype(bool)
ZERO, ONE = ir.const(0), ir.const(1)
UNSET = object()  # the note that a fault may stand for an element that was never set
INFINITE = object()  # the same for an infinity that the code wrote, of which `1 / inf` is real


@dataclass(frozen=True)
class Cell:
    """One element. Its value means nothing where it is missing or has a fault."""

    value: Node
    missing: Node = FALSE  # certainly a nan, or a null in a library that has those
    faults: tuple[Node, ...] = ()  # an infinity or a nan from an undefined operation, in order

    def replacing(self, replacements: dict[Node, Node]) -> Cell:
        """The same with variables replaced."""
        roots = [self.value, self.missing, *self.faults]
        value, missing, *faults = ir.substitute_all(roots, replacements)
        return Cell(value, missing, distinct(faults))


def distinct(faults: Iterable[Node]) -> tuple[Node, ...]:
    """The faults that can occur, once each."""
    return tuple(dict.fromkeys(each for each in faults if each is not FALSE))


def choose(condition: Node, yes: Cell, no: Cell) -> Cell:
    """One of two cells. A fault in the other does no harm."""
    sides = ((condition, yes), (apply("not", condition), no))
    faults = [_both(when, each) for when, cell in sides for each in cell.faults]
    missing = ir.disjunction(_both(when, cell.missing) for when, cell in sides)
    return Cell(either(condition, yes.value, no.value), missing, distinct(faults))


def _both(first: Node, second: Node) -> Node:
    parts = ir.conjuncts(second)
    if apply("not", first) in parts:
        return FALSE
    return second if parts[:1] == [first] else apply("and", first, second)


def either(condition: Node, yes: Node, no: Node) -> Node:
    """An `ite` whose sides do not ask its question again, as they would after two masks."""

    def under(known: Node, value: Node) -> Node:
        while value.op == "ite" and value.args[0] in (known, apply("not", known)):
            side = value.args[1 if value.args[0] is known else 2]
            if side.type != value.type:
                break
            value = side
        return value

    return apply("ite", condition, under(condition, yes), under(apply("not", condition), no))


def select(index: Node, cells: Sequence[Cell]) -> Cell:
    """The cell at an index that is in range."""
    result = cells[-1] if cells else Cell(ir.const(0.0))
    for position in reversed(range(len(cells) - 1)):
        result = choose(apply("eq", index, position), cells[position], result)
    return result


@dataclass(frozen=True, eq=False)
class Table(Foreign):
    """The contents of an array at one moment."""

    shape: tuple[Node, ...]
    index: tuple[Node, ...]  # the variables that `cell` and `keep` are written in
    cell: Cell
    dtype: np.dtype[Any]
    keep: Node = TRUE  # of a vector picked by a mask: which of these elements it holds
    labels: object = None  # of a labelled vector: the first of consecutive labels, or a token

    def at(self, *index: Node) -> Cell:
        """The element at an index that is in range."""
        return self.cell.replacing(dict(zip(self.index, index, strict=True)))

    def kept(self, *index: Node) -> Node:
        """Whether the element at an index is really there."""
        return ir.substitute(self.keep, dict(zip(self.index, index, strict=True)))

    def dense(self) -> Table:
        """Itself, if an element's index is its position."""
        if self.keep is not TRUE:
            raise Declined("needs the positions of elements that a mask picked")
        return self

    def compacted(self) -> Table:
        """The same with each element at its position, if a mask picked them from only a few."""
        count = self.shape[0] if self.shape else ZERO
        if self.keep is TRUE or count.op != "const" or not 0 < count.data <= budgets.MAX_COMPACTED:
            return self.dense()
        places = [ir.const(each) for each in range(count.data)]
        kept = [self.kept(each) for each in places]

        def cell(position: Node) -> Cell:
            found = self.at(places[-1])
            for at in reversed(range(count.data - 1)):
                is_next = apply("eq", Vector.of(kept[:at]).reduce("sum"), position)
                found = choose(apply("and", kept[at], is_next), self.at(places[at]), found)
            return found

        table = tabulate([Vector.of(kept).reduce("sum")], cell, self.dtype)
        return replace(table, labels=None if self.labels is None else object())

    def remapped(self, shape: Sequence[Node], source: Callable[..., Sequence[Node]]) -> Table:
        """Another arrangement: `source` says where each element comes from."""
        self.dense()
        return tabulate(shape, lambda *index: self.at(*source(*index)), self.dtype)

    def flat(self) -> Table:
        """As a vector, row by row."""
        if len(self.shape) == 1:
            return self
        return self.remapped([size(self.shape)], lambda i: unravel(i, self.shape))

    def vector(self, element: Callable[[Cell], Value], at: tuple[Node, ...] = ()) -> Any:
        """As nested vectors."""
        if len(at) == len(self.shape):
            return element(self.at(*at))
        return Vector(self.shape[len(at)], lambda i: self.vector(element, (*at, i)))

    def anywhere(self, host: Host, condition: Node) -> Node:
        """Whether a condition on `index` holds of some element."""
        if condition is FALSE or host.known(condition) is False:
            return FALSE
        found = apply("and", self.keep, condition)
        for index, length in reversed(list(zip(self.index, self.shape, strict=True))):
            found = _exists(host, index, length, found)
        return found

    def sound(self, host: Host, error: type[BaseException] = Unlifted) -> Table:
        """Go on only where no element has a fault."""
        note = "may be an infinity or nan"
        if error is Unlifted:
            note += " that is then looked into"
        if host.notes.get(INFINITE):
            error = Unlifted
        if host.notes.get(UNSET):
            error, note = Unlifted, "may read an element that was never set"
        for fault in self.cell.faults:
            host.require(apply("not", self.anywhere(host, fault)), error, note)
        return replace(self, cell=replace(self.cell, faults=()))

    def complete(self, host: Host, error: type[BaseException] = Unlifted) -> Table:
        """Go on only where no element is missing either."""
        table = self.sound(host, error)
        absent = table.anywhere(host, table.cell.missing)
        host.require(apply("not", absent), error, "holds a missing value")
        return replace(table, cell=Cell(table.cell.value))

    def merged(self, condition: Node, other: Any) -> Table | None:
        if not isinstance(other, Table) or other.labels is not self.labels:
            return None
        if other.shape != self.shape or other.kept(*self.index) is not self.keep:
            return None
        return replace(self, cell=choose(condition, self.cell, other.at(*self.index)))


def _exists(host: Host, index: Node, length: Node, condition: Node) -> Node:
    if index in condition.free:
        return Vector(length, lambda i: ir.substitute(condition, {index: i})).reduce("any")
    some = apply("ge", length, 1)
    return condition if host.known(some) else apply("and", some, condition)


def tabulate(shape: Sequence[Node], cell: Callable[..., Cell], dtype: np.dtype[Any]) -> Table:
    """A table from its element at any index."""
    index = tuple(ir.fresh("int", "i") for _ in shape)
    return Table(tuple(shape), index, cell(*index), dtype)


def size(shape: Sequence[Node]) -> Node:
    """How many elements a shape has."""
    total = ONE
    for length in shape:
        if length is not ONE:
            total = length if total is ONE else apply("mul", total, length)
    return total


def unravel(position: Node, shape: Sequence[Node]) -> list[Node]:
    """The index of the element at a position, counting row by row."""
    index = []
    for axis in reversed(range(len(shape))):
        if shape[axis] is ONE or size(shape[:axis]) is ONE:
            index.append(ZERO if shape[axis] is ONE else position)
        else:
            index.append(apply("mod", position, shape[axis]))
            position = apply("floordiv", position, shape[axis])
    return index[::-1]


def offset_of(number: Node) -> tuple[Node, int]:
    """An int as a term and a constant that is added to it."""
    if number.op == "const":
        return ZERO, number.data
    if number.op in ("add", "sub") and number.args[1].op == "const":
        term, constant = offset_of(number.args[0])
        return term, constant + number.args[1].data * (1 if number.op == "add" else -1)
    return number, 0


def plus(a: Node | int, b: Node | int, op: str = "add") -> Node:
    """A sum or a difference of ints, written so that equal lengths are the same node."""
    (x, m), (y, n) = offset_of(ir.node(a)), offset_of(ir.node(b))
    constant = m + n if op == "add" else m - n
    if y is ZERO:
        term = x
    elif op == "add" and x is ZERO:
        term = y
    elif op == "sub" and x is y:
        term = ZERO
    else:
        term = apply(op, x, y)
    return apply("add" if constant > 0 else "sub", term, abs(constant)) if constant else term


def minus(a: Node | int, b: Node | int) -> Node:
    """A difference of ints."""
    return plus(a, b, "sub")


def extreme(host: Host, op: str, a: Node, b: Node) -> Node:
    """The `min` or `max` of two ints, without the operation if their order is known."""
    for first, second in ((a, b), (b, a)):
        if host.known(apply("le" if op == "min" else "ge", minus(first, second), 0)):
            return first
    return apply(op, a, b)


def same_length(host: Host, a: Node, b: Node) -> Node:
    """The length of two axes that must match."""
    host.require(apply("eq", a, b), Unlifted, "combines arrays whose lengths may differ")
    return a


def broadcast(host: Host, shapes: Iterable[Sequence[Node]]) -> tuple[Node, ...]:
    """The shape that several broadcast to. A symbolic length is never stretched."""
    result: tuple[Node, ...] = ()
    for shape in shapes:
        rank = max(len(result), len(shape))
        pairs = zip(*(((ONE,) * rank + tuple(s))[len(s) :] for s in (result, shape)), strict=True)
        result = tuple(
            b if a is ONE else a if b is ONE else same_length(host, a, b) for a, b in pairs
        )
    return result


def not_stretched(host: Host, tables: Sequence[Table]) -> None:
    """Beside a series, go on only with vectors of its length: libraries stretch differently."""
    shapes = [each.shape for each in tables if each.shape]
    for shape in shapes:
        if len(shape) != 1:
            raise Declined("combines a series with a matrix")
        same_length(host, shapes[0][0], shape[0])


def stretched(table: Table, index: Sequence[Node]) -> list[Node]:
    """A table's own index for an index into a shape that it broadcasts to."""
    own = index[len(index) - len(table.shape) :]
    return [ZERO if length is ONE else i for i, length in zip(own, table.shape, strict=True)]


def combine(
    host: Host, tables: Sequence[Table], cell: Callable[..., Cell], dtype: np.dtype[Any]
) -> Table:
    """A function of the elements of tables that broadcast together."""
    if any(each.labels is not None for each in tables):
        not_stretched(host, tables)
    shape = broadcast(host, (each.shape for each in tables))
    result = tabulate(shape, lambda *i: cell(*(t.at(*stretched(t, i)) for t in tables)), dtype)
    keeps = {each.kept(*stretched(each, result.index)) for each in tables if each.shape}
    if len(keeps) > 1:
        raise Declined("combines arrays that different masks picked")
    return replace(result, keep=next(iter(keeps), TRUE), labels=shared_labels(tables))


def shared_labels(tables: Sequence[Table]) -> object:
    """The labels of vectors that are combined position by position."""
    labels = {each.labels for each in tables} - {None}
    if len(labels) > 1:
        raise Declined("aligns series whose indexes may differ")
    return next(iter(labels), None)
