"""What is true of each operation on text, for all operands, mostly in terms of lengths."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from mathema import ir
from mathema.ir import Node, apply, implies

from . import budgets
from .patterns import widths

LONGEST_IMAGE = 3  # characters that a change of case makes of one


def size(text: Node) -> Node:
    """Its length."""
    return apply("str.len", text)


def position(end: Node, text: Node) -> Node:
    """The end of a slice, counted from the start and within the text, as Python reads it."""
    if end is size(text):
        return end
    back = apply("max", apply("add", size(text), end), 0)
    return apply("ite", apply("lt", end, 0), back, apply("min", end, size(text)))


def axioms(roots: Iterable[Node]) -> list[Node]:
    """The axioms about each node, and about those that they bring in."""
    found: dict[Node, None] = {}
    given, done = list(roots), set[Node]()
    for _ in range(budgets.AXIOM_ROUNDS):
        for node in ir.postorder([*given, *found], lambda each: not each.binds):
            if node not in done:
                done.add(node)
                found.update(dict.fromkeys(about(node)))
    return [fact for fact in found if fact is not ir.TRUE]


def about(node: Node) -> Iterator[Node]:
    """The axioms about one node."""
    if node.type == "str":
        yield apply("ge", size(node), 0)
        yield from _of_text(node, node.op.removeprefix("str."), *node.args)
    elif node.args and not node.binds and node.args[0].type == "str":
        yield from _of_question(node, node.op.removeprefix("str."), node.args[0], node.args[-1])


def _of_text(node: Node, name: str, *args: Node) -> Iterator[Node]:
    length = size(node)
    if name == "concat":
        yield apply("eq", length, apply("add", *map(size, args)))
        if args[0].op == args[1].op == "str.slice" and args[0].args[0] is args[1].args[0]:
            whole = args[0].args[0]
            a, b, c, d = (position(end, whole) for part in args for end in part.args[1:])
            tile = [apply("eq", *pair) for pair in ((a, 0), (b, c), (d, size(whole)))]
            yield implies(ir.conjunction(tile), apply("eq", node, whole))
    elif name == "ite":
        yield apply("eq", length, apply("ite", args[0], size(args[1]), size(args[2])))
    elif name == "repeat":
        yield apply("eq", length, apply("mul", size(args[0]), apply("max", args[1], 0)))
    elif name == "slice":
        start, stop = (position(end, args[0]) for end in args[1:])
        yield apply("eq", length, apply("max", apply("sub", stop, start), 0))
        if args[0].op == "str.concat":
            ends = apply("eq", start, 0), apply("eq", stop, size(args[0]))
            for part, is_at_end in zip(args[0].args, ends, strict=True):
                fits = apply("and", is_at_end, apply("eq", length, size(part)))
                yield implies(fits, apply("eq", node, part))
    elif name == "replace":
        count, gain = apply("str.count", *args[:2]), apply("sub", size(args[2]), size(args[1]))
        yield apply("eq", length, apply("add", size(args[0]), apply("mul", count, gain)))
        yield implies(apply("eq", count, 0), apply("eq", node, args[0]))
    elif name in ("lstrip", "rstrip"):
        yield apply("str.endswith" if name == "lstrip" else "str.startswith", args[0], node)
    elif name in ir.strings.CASES:
        yield apply("ge", length, size(args[0]))
        yield apply("le", length, apply("mul", LONGEST_IMAGE, size(args[0])))
    elif name == "reverse":
        yield apply("eq", length, size(args[0]))
        if args[0].op == node.op:
            yield apply("eq", node, args[0].args[0])
    elif name == "decimal":
        digits = apply("sub", length, apply("lt", args[0], 0))
        yield apply("ge", digits, 1)
        for power in range(1, budgets.MAX_DIGITS):
            is_small = apply("lt", apply("abs", args[0]), 10**power)
            yield apply("eq", is_small, apply("le", digits, power))
    if name in ("slice", "lstrip", "rstrip"):
        yield implies(apply("eq", length, size(args[0])), apply("eq", node, args[0]))


def _of_question(node: Node, name: str, text: Node, part: Node) -> Iterator[Node]:
    if name in ("eq", "ne"):
        same = apply("eq", text, part)
        yield apply("eq", same, node if name == "eq" else apply("not", node))
        yield implies(same, apply("eq", size(text), size(part)))
        yield implies(apply("eq", apply("add", size(text), size(part)), 0), same)
    elif name in ("contains", "startswith", "endswith"):
        yield implies(node, apply("le", size(part), size(text)))
        yield implies(node, apply("str.contains", text, part))
    elif name == "count":
        yield apply("ge", node, 0)
        yield apply("le", apply("mul", node, size(part)), size(text))
        yield apply("eq", apply("gt", node, 0), apply("str.contains", text, part))
    elif name == "find":
        fits = apply("le", apply("add", node, size(part)), size(text))
        found = apply("and", apply("ge", node, 0), fits)
        yield apply("ite", apply("str.contains", text, part), found, apply("eq", node, -1))
        earlier = apply("str.contains", apply("str.slice", text, 0, node), part)
        yield implies(earlier, apply("eq", size(part), 0))
    elif name in ir.strings.TESTS and not getattr("", name)():
        yield implies(node, apply("ge", size(text), 1))
    elif name == "fullmatch" and part.op == "const":
        least, most = widths(part.data)
        yield implies(node, apply("ge", size(text), least))
        if most < math.inf:
            yield implies(node, apply("le", size(text), most))
