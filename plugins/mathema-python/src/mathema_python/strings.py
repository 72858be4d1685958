"""Symbolic text: operators and slices. Its methods are in `models.methods`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from mathema import ir
from mathema.ir import Declined, Node, Value, apply

from . import arithmetic, views
from .budgets import MAX_PADDING
from .machine import Machine
from .source import span_of
from .values import TEXT, Ref, Unknown, is_text, lower


@dataclass
class Pieces:
    """What is known of a list of strings, which is otherwise not looked into."""

    joined: Callable[[Value], Value]  # given what goes between them
    count: Callable[[], Value] | None = None
    first: Callable[[], Value] | None = None


def as_list(m: Machine, pieces: Pieces) -> Unknown:
    """A value that stands for a list of these pieces."""
    value = Unknown("looks into a list made from symbolic text")
    m.memo[value] = pieces
    return value


def pieces_of(m: Machine, value: Value) -> Pieces | None:
    """The pieces that a value stands for, if it does."""
    contents = m.heap[value] if type(value) is Ref else value
    found = m.memo.get(contents) if type(contents) is Unknown else None
    return found if type(found) is Pieces else None


def need_text(*values: Value) -> None:
    """Decline unless each value is a string that can be looked into."""
    for value in values:
        if not is_text(value):
            known = type(value) is Unknown
            raise Declined(value.reason if known else "an argument here is not plain text")


def operate(m: Machine, name: str, *operands: Value) -> Value:
    """One operation on text. None of them fails or rounds."""
    result = apply(f"str.{name}", *operands)
    if result.args and (span := span_of(m.where)):
        m.spans.setdefault(result, span)
    return lower(result)


def concatenate(m: Machine, *parts: Value) -> Value:
    """The parts, one after another."""
    if not all(map(is_text, parts)):
        return TEXT
    whole = ""
    for part in parts:
        if type(whole) is type(part) is str:
            whole += part
        elif part != "":
            whole = part if whole == "" else operate(m, "concat", whole, part)
    return whole


def repeat(m: Machine, text: Value, count: Value) -> Value:
    """`text * count`, which counts as computed because it may exhaust the memory."""
    need_text(text)
    result = operate(m, "repeat", text, count)
    if type(result) is Node:
        m.computed(result)
    return result


def padded(m: Machine, text: Value, width: Value, fill: Value, align: str) -> Value:
    """Text filled to a width: `<`, `>` and `^` as in a format, and `center` as the method does."""
    gap = apply("sub", width, apply("str.len", text))
    left = {"<": ir.const(0), ">": gap}.get(align, apply("floordiv", gap, 2))
    if align == "center":
        is_odd = apply("eq", apply("mod", width, 2), 1)
        left = apply("ite", is_odd, apply("sub", gap, left), left)
    right = gap if align == "<" else apply("sub", gap, left)
    pad = operate if type(width) is int and abs(width) < MAX_PADDING else _counted
    before = "" if align == "<" else pad(m, "repeat", fill, left)
    return concatenate(m, before, text, "" if align == ">" else pad(m, "repeat", fill, right))


def _counted(m: Machine, name: str, fill: Value, count: Value) -> Value:
    return repeat(m, fill, count)


def subscript(m: Machine, text: Value, key: Value) -> Value:
    """`text[key]`."""
    size = lower(apply("str.len", text))
    if type(key) is not slice:
        at = arithmetic.whole(m, key)
        arithmetic.position(m, size, at)
        after = views.plus(at, 1)
        return operate(m, "slice", text, at, apply("ite", apply("eq", after, 0), size, after))
    parts = key.start, key.stop, key.step
    start, stop, step = (None if part is None else arithmetic.whole(m, part) for part in parts)
    if (start, stop, step) == (None, None, -1):
        return operate(m, "reverse", text)
    if step not in (None, 1):
        raise Declined("this step in a slice of text")
    return operate(m, "slice", text, 0 if start is None else start, size if stop is None else stop)


def spelt_out(m: Machine, text: Value) -> tuple[Value, ...] | None:
    """The characters of a text that is put together from a fixed number of them."""
    found: list[Value] = []
    pending = [ir.node(text)]
    while pending:
        part = pending.pop()
        if part.op == "str.concat":
            pending += reversed(part.args)
        elif part.op == "const":
            found += part.data
        elif _options(m, part):
            found.append(part)
        else:
            return None
    return tuple(found)


def _options(m: Machine, text: Node) -> list[Node]:
    """The constants and digits that a text chooses between, if each is one character."""
    leaves, seen, pending = [], set[Node](), [text]
    while pending:
        part = pending.pop()
        if part.op == "ite":
            pending += [each for each in part.args[1:] if each not in seen]
            seen.update(part.args[1:])
            continue
        low, high = m.bounds(part.args[0]) if part.op == "str.decimal" else (-1, -1)
        if not (0 <= low <= high <= 9 or (part.op == "const" and len(part.data) == 1)):
            return []
        leaves.append(part)
    return leaves


def by_character(m: Machine, text: Value, of: Callable[[Node], Node]) -> Node | None:
    """A function of such a choice, as the same choice between its values."""
    if type(text) is not Node or not (leaves := _options(m, text)):
        return None
    done = {leaf: of(leaf) for leaf in leaves}

    def chosen(part: Node) -> Node:
        if part not in done:
            done[part] = apply("ite", part.args[0], *map(chosen, part.args[1:]))
        return done[part]

    return chosen(text)


def same_character(m: Machine, a: Value, b: Value) -> Value:
    """`a == b` with no text in it, if one is such a choice and the other a constant; or None."""
    choice, fixed = (b, a) if type(a) is str else (a, b)

    def equals(leaf: Node) -> Node:
        if leaf.op == "const":
            return ir.const(leaf.data == fixed)
        is_digit = len(fixed) == 1 and fixed in "0123456789"
        return apply("eq", leaf.args[0], int(fixed)) if is_digit else ir.FALSE

    return lower(by_character(m, choice, equals)) if type(fixed) is str else None


def digit(m: Machine, text: Value) -> Node | None:
    """`int(text)`, if the text is such a choice between digits."""
    leaves = _options(m, text) if type(text) is Node else []
    if any(leaf.op == "const" and leaf.data not in "0123456789" for leaf in leaves):
        return None
    return by_character(
        m, text, lambda leaf: ir.const(int(leaf.data)) if leaf.op == "const" else leaf.args[0]
    )
