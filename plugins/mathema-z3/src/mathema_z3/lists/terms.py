"""Graphs as this prover reads them: a loop, a recursion or a recursive call is a leaf."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from mathema import ir
from mathema.ir import Node, apply

REPEATS = frozenset(["loop", "recursion", "again"])
LIST_TYPES = ("ints", "reals", "seq")
ZERO, ONE = ir.const(0), ir.const(1)
Linear = dict[Node, int]  # the coefficient of each term; that of `ONE` is the constant


def outside_repeats(roots: Iterable[Node]) -> Iterator[Node]:
    """Each node that is not inside a repeat. One inside a reduction has its bound variable."""
    return ir.postorder(roots, lambda each: each.op not in REPEATS)


def has_repeat(root: Node) -> bool:
    """Whether a node rests on a loop or a recursion."""
    return any(each.op in REPEATS for each in outside_repeats([root]))


def is_loose(node: Node) -> bool:
    """Whether a node was taken from inside a binder, and means nothing without it."""
    return any(each.data.startswith("#") for each in node.free)


def replaced(root: Node, replacements: Mapping[Node, Node]) -> Node:
    """Replace nodes outside all binders and recursive calls."""
    return ir.fold(root, _rebuilt, dict(replacements))


def _rebuilt(each: Node, args: list[Node]) -> Node:
    return each if each.binds or each.op == "again" else ir.rebuild(each, args)


def linear(term: Node) -> Linear:
    """An int as a sum of multiples."""
    if term.op == "const":
        return {ONE: term.data} if term.data else {}
    if term.op in ("add", "sub"):
        return _combined(linear(term.args[0]), linear(term.args[1]), 1 if term.op == "add" else -1)
    if term.op == "neg":
        return _combined({}, linear(term.args[0]), -1)
    if term.op == "mul":
        for factor, other in (term.args, term.args[::-1]):
            if factor.op == "const":
                return _combined({}, linear(other), factor.data)
    return {term: 1}


def _combined(first: Linear, second: Linear, factor: int) -> Linear:
    sums = {each: first.get(each, 0) + factor * second.get(each, 0) for each in first | second}
    return {each: total for each, total in sums.items() if total}


def tidy(term: Node) -> Node:
    """An int with its like terms gathered, and the constant last."""
    total = ZERO
    for each, factor in sorted(linear(term).items(), key=lambda p: (p[0] is ONE, p[1] < 0)):
        part = each if abs(factor) == 1 else apply("mul", abs(factor), each)
        is_first = total is ZERO and factor > 0
        total = part if is_first else apply("add" if factor > 0 else "sub", total, part)
    return total


def plus(term: Node, offset: Node | int) -> Node:
    """The tidy sum of two ints."""
    return tidy(apply("add", term, offset))


def slope(term: Node, index: Node) -> tuple[int, Node] | None:
    """The sign and the rest, if an int is `index + rest` or `-index + rest`."""
    sign = linear(term).get(index, 0) if term.type == "int" else 0
    if abs(sign) != 1:
        return None
    rest = plus(term, apply("mul", -sign, index))
    return None if index in rest.free else (sign, rest)


def over(op: str, index: Node, low: Node, high: Node, body: Node) -> Node:
    """`all` or `any` of the indices from `low`, or from 0 if that is later, up to `high`."""
    inside = ir.TRUE if low is ZERO else apply("ge", index, low)
    guarded = ir.implies(inside, body) if op == "all" else apply("and", inside, body)
    return ir.bind(op, [index], guarded, high)


class Reads:
    """Rewrites each read of a changed list into reads of the lists that it was made from."""

    def __init__(self, box: ir.Box) -> None:
        self.box = dict(box)
        self._done: dict[Node, Node] = {}
        self._bounds: dict[Node, ir.Bound] = {}

    def unbind(self, reduction: Node) -> tuple[Node, Node, list[Node]]:
        """A reduction's index, its term, which is only right from 0 up, and its other operands."""
        (index,), (body, *others) = ir.unbind(reduction)
        self.box[index] = ir.Range(0)
        return index, self(body), others

    def __call__(self, root: Node) -> Node:
        return ir.fold(root, self._visit, self._done)

    def _visit(self, each: Node, args: list[Node]) -> Node:
        if each.binds or each.op == "again" or each.op in ("get", "halts"):
            return each
        if each.op == "item":
            return self._read(args[0], [tidy(index) for index in args[1:]], each.type)
        if each.op == "list.size":
            return self._size(args[0])
        if each.op == "ite" and (known := ir.decide(args[0], self.box, self._bounds)) is not None:
            return args[1 if known else 2]
        return ir.rebuild(each, args)

    def _read(self, source: Node, indices: list[Node], type_: ir.Type) -> Node:
        if source.op == "ite":
            sides = (self._read(each, indices, type_) for each in source.args[1:])
            return apply("ite", source.args[0], *sides)
        if source.op == "list.put":
            before, place, value = source.args
            is_there = apply("eq", indices[0], place)
            return apply("ite", is_there, value, self._read(before, indices, type_))
        if source.op in ir.LISTS:
            (index,), (body, _) = ir.unbind(source)
            return self(ir.substitute(body, {index: indices[0]}))
        return ir.item(source, *indices, type_=type_)

    def _size(self, source: Node) -> Node:
        if source.op == "ite":
            return apply("ite", source.args[0], *map(self._size, source.args[1:]))
        if source.op in ir.LISTS:
            return apply("max", self(source.args[1]), 0)
        return apply("list.size", source)
