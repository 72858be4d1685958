"""Watch a network's wires for the truth of one relation.

A pattern's state is part of the network's. A gauge has unboundedly many values, so each state of
the network keeps one summary of the values that reach it.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace

from mathema import ir
from mathema.ir import Node, apply

from . import budgets, patterns
from .alphabet import Unsupported
from .machines import constant
from .network import Network, Signal
from .patterns import ANY, ANYTHING, Items, Recogniser, literal

Lag = tuple[str, str] | None
Extent = tuple[float, float]

_EVERY_CHARACTER = ("isalnum", "isalpha", "isascii", "isdecimal", "isdigit", "isnumeric")
_EVERY_CHARACTER += ("isprintable", "isspace")  # type: ignore[assignment]


@dataclass
class Matches:
    """That a wire's text fits a pattern."""

    wire: int
    recogniser: Recogniser
    is_loose: bool = False  # whether the recogniser also takes texts that do not fit

    def verdict(self, state: int, ended: bool) -> bool | None:
        found = self.recogniser.verdict(state, ended)
        return None if found and self.is_loose else found


@dataclass
class Same:
    """That two wires carry one text. Its value is what each is ahead by; None if unknown."""

    left: int
    right: int
    start = ("", "")

    def advance(self, value: Lag, signals: list[Signal]) -> Lag:
        if value is None:
            return None
        a, b = value[0] + signals[self.left][0], value[1] + signals[self.right][0]
        size = min(len(a), len(b))
        agree = a[:size] == b[:size] and abs(len(a) - len(b)) < budgets.MAX_LAG
        return (a[size:], b[size:]) if agree else None

    def merge(self, old: Lag, new: Lag, widen: bool) -> Lag:
        return old if old == new else None

    def verdict(self, value: Lag) -> bool | None:
        # Never False: texts that differ on the letters tried may be equal on others.
        return True if value == self.start else None


@dataclass
class Lengths:
    """That a weighted sum of lengths compares so with 0. Its value is an interval."""

    op: str
    weights: list[tuple[int, int]]
    start: Extent

    def advance(self, value: Extent, signals: list[Signal]) -> Extent:
        more = sum([weight * len(signals[wire][0]) for wire, weight in self.weights])
        return value[0] + more, value[1] + more

    def merge(self, old: Extent, new: Extent, widen: bool) -> Extent:
        low, high = old
        if new[0] < low:
            low = -math.inf if widen else new[0]
        if new[1] > high:
            high = math.inf if widen else new[1]
        return low, high

    def verdict(self, value: Extent) -> bool | None:
        low, high = value
        holds = ir.COMPARE[self.op]
        truths = {holds(each, 0) for each in (low, high, min(max(low, 0), high))}
        return truths.pop() if len(truths) == 1 else None


def watcher(atom: Node, network: Network) -> Matches | Same | Lengths:
    """Raises `Unsupported`, before anything is wired."""
    if atom.op in ir.COMPARISONS and atom.args[0].type == atom.args[1].type == "int":
        return _counting(atom, network)
    if atom.op == "eq" and atom.args[0].type == "str" and all(a.op != "const" for a in atom.args):
        return Same(*map(network.wire, atom.args))
    try:
        return _matching(*_pattern(atom), network)
    except Unsupported:
        name = atom.op.removeprefix("str.")
        if name not in ("fullmatch", "match", "search"):
            raise
    items = patterns.parse(constant(atom.args[1]), name, loosely=True)
    return replace(_matching(atom.args[0], items, network), is_loose=True)


def _matching(text: Node, items: Items, network: Network) -> Matches:
    patterns.note(items, network.seen)
    recogniser = Recogniser(items)
    return Matches(network.wire(text), recogniser)


def _pattern(atom: Node) -> tuple[Node, Items]:
    if not atom.args or atom.binds or atom.args[0].type != "str":
        raise Unsupported
    name, text, other = atom.op.removeprefix("str."), atom.args[0], atom.args[-1]
    if name in _EVERY_CHARACTER:
        return text, (("repeat", (("class", name),), int(not getattr("", name)()), math.inf),)
    if name in ("fullmatch", "match", "search"):
        return text, patterns.parse(constant(other), name)
    if name == "eq" and text.op == "const":
        text, other = other, text
    if name == "contains" and text.op == "const" and len(text.data) <= budgets.MAX_HAYSTACK:
        whole, ends = text.data, range(len(text.data) + 1)
        parts = dict.fromkeys(whole[start:stop] for start in ends for stop in ends)
        return other, (("either", tuple(map(literal, parts))),)
    if name not in ("eq", "contains", "startswith", "endswith"):
        raise Unsupported
    before = (ANYTHING,) if name in ("contains", "endswith") else ()
    after = (ANYTHING,) if name in ("contains", "startswith") else ()
    return text, (*before, *literal(constant(other)), *after)


def _counting(atom: Node, network: Network) -> Matches | Lengths:
    terms: Counter[Node | None] = Counter()
    _gather(atom.args[0], 1, terms)
    _gather(atom.args[1], -1, terms)
    offset = terms[None]
    weights = {text: weight for text, weight in terms.items() if text is not None and weight}
    if len(weights) != 1 or abs(offset) > budgets.MAX_COUNT:
        wired = [(network.wire(text), weight) for text, weight in weights.items()]
        return Lengths(atom.op, wired, (offset, offset))
    ((text, weight),) = weights.items()
    holds = ir.COMPARE[atom.op]
    sizes = [n for n in range(abs(offset) + 2) if holds(weight * n + offset, 0)]
    firsts = [n for n in sizes if n - 1 not in sizes]
    lasts = [math.inf if n > abs(offset) else n for n in sizes if n + 1 not in sizes]
    runs = tuple((("repeat", (ANY,), *ends),) for ends in zip(firsts, lasts, strict=True))
    return _matching(text, (("either", runs),), network)


def _gather(node: Node, weight: int, terms: Counter[Node | None]) -> None:
    """Add a linear term: a weight for each text's length, and under None the constant."""
    op, args = node.op, node.args
    if abs(weight) > budgets.MAX_WEIGHT or (op == "const" and abs(node.data) > budgets.MAX_WEIGHT):
        raise Unsupported
    if op == "const":
        terms[None] += weight * node.data
    elif op == "str.len":
        terms[args[0]] += weight
    elif op == "str.count" and constant(args[1]):
        terms[apply("str.replace", *args, args[1].data + args[1].data[0])] += weight
        terms[args[0]] -= weight
    elif op in ("add", "sub"):
        _gather(args[0], weight, terms)
        _gather(args[1], weight if op == "add" else -weight, terms)
    elif op == "neg":
        _gather(args[0], -weight, terms)
    elif op == "mul":
        factor, term = args if args[0].op == "const" else args[::-1]
        _gather(term, weight * constant(factor), terms)
    else:
        raise Unsupported
