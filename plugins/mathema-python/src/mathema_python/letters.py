"""One character of a symbolic text, as a place in a table of those that it may be.

Whatever is asked of it is asked of Python for each entry, and the answers become arithmetic.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from mathema import ir
from mathema.ir import Node, apply

_FIRST = ir.const(0)


@dataclass(frozen=True)
class Letter:
    """`table[index]`. The index is in range wherever the text has this letter."""

    table: str
    index: Node = _FIRST

    def number(self, of: Callable[[str], int]) -> Node:
        """A function of the character."""
        values = [of(each) for each in self.table]
        return _by_choice(self.index, lambda index: _number_at(values, index), {})

    def test(self, passes: Callable[[str], object]) -> Node:
        """Whether the character passes a test."""
        truths = [bool(passes(each)) for each in self.table]
        return _by_choice(self.index, lambda index: _truth_at(truths, index), {})

    def equals(self, other: Letter) -> Node:
        """Whether two letters are one character."""
        if len(other.table) == 1:
            return self.test(other.table.__eq__)
        if len(self.table) == 1:
            return other.equals(self)
        if set(self.table).isdisjoint(other.table):
            return ir.FALSE
        table = _union(self, other)
        return apply("eq", self.number(table.index), other.number(table.index))

    def changed(self, change: Callable[[str], str]) -> Letter:
        """The letter that a function makes of it, which must give one character for each."""
        return Letter("".join(map(change, self.table)), self.index)


Word = tuple[Letter, ...]


def word_of(text: str) -> Word:
    """A constant text."""
    return tuple(map(Letter, text))


def either(condition: Node, yes: Letter, no: Letter) -> Letter:
    """One of two letters."""
    if yes.table == no.table:
        return Letter(yes.table, apply("ite", condition, yes.index, no.index))
    table = _union(yes, no)
    places = (each.index if each.table == table else each.number(table.index) for each in (yes, no))
    return Letter(table, apply("ite", condition, *places))


def _union(a: Letter, b: Letter) -> str:
    if a.table == b.table:
        return a.table
    return "".join(sorted({*a.table, *b.table}))


def _by_choice(index: Node, at: Callable[[Node], Node], done: dict[Node, Node]) -> Node:
    """A function of a choice between constants, as the same choice between its values."""
    if index not in done:
        if index.op == "ite" and all(each.op in ("const", "ite") for each in index.args[1:]):
            sides = (_by_choice(each, at, done) for each in index.args[1:])
            done[index] = apply("ite", index.args[0], *sides)
        else:
            done[index] = at(index)
    return done[index]


def _runs(values: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """The first place, the last place and the slope of each stretch that is flat or rises by 1."""
    first = 0
    while first < len(values):
        last = first
        slope = int(first + 1 < len(values) and values[first + 1] == values[first] + 1)
        while last + 1 < len(values) and values[last + 1] - values[last] == slope:
            last += 1
        yield first, last, slope
        first = last + 1


def _number_at(values: Sequence[int], index: Node) -> Node:
    if index.op == "const":  # which is out of range only on a side that is never taken
        return ir.const(values[index.data % len(values)])
    result = None
    for first, last, slope in reversed(list(_runs(values))):
        offset = values[first] - first
        rising = apply("add", index, offset) if offset else index
        value = rising if slope else ir.const(values[first])
        result = value if result is None else apply("ite", apply("le", index, last), value, result)
    assert result is not None
    return result


def _truth_at(truths: Sequence[bool], index: Node) -> Node:
    if index.op == "const":
        return ir.const(truths[index.data % len(truths)])
    if all(truths):
        return ir.TRUE
    stretches = []
    for truth, group in groupby(range(len(truths)), truths.__getitem__):
        places = list(group)
        if truth and len(places) == 1:
            stretches.append(apply("eq", index, places[0]))
        elif truth:
            above = apply("ge", index, places[0]) if places[0] else ir.TRUE
            below = apply("le", index, places[-1]) if places[-1] + 1 < len(truths) else ir.TRUE
            stretches.append(apply("and", above, below))
    return ir.disjunction(stretches)
