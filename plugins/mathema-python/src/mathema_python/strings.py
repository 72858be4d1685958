"""Symbolic text: operators and slices. Its methods are in `models.methods`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mathema import ir
from mathema.ir import Declined, Node, Value, apply

from . import arithmetic, views, words
from .budgets import MAX_PADDING, MAX_TEXTS
from .machine import Machine
from .source import span_of
from .values import TEXT, Ref, Unknown, alternatives, as_one_text, is_plain, is_text, lower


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
    result = words.answered(m, apply(f"str.{name}", *operands))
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


def length(m: Machine, text: Value) -> Value:
    """`len(text)`, which is a constant if the claim gives the inputs one length."""
    spelling = words.spelling_of(m, text) if type(text) is Node else None
    word = spelling and spelling.word
    return len(word) if word else operate(m, "len", text)


def subscript(m: Machine, text: Value, key: Value) -> Value:
    """`text[key]`."""
    size = length(m, text)
    if type(key) is not slice:
        at = arithmetic.whole(m, key)
        arithmetic.position(m, size, at)
        after = views.plus(at, 1)
        if not m.known(apply("ge", at, 0)):
            after = apply("ite", apply("eq", after, 0), size, after)
        return operate(m, "slice", text, at, after)
    parts = key.start, key.stop, key.step
    start, stop, step = (None if part is None else arithmetic.whole(m, part) for part in parts)
    if (start, stop, step) == (None, None, -1):
        return operate(m, "reverse", text)
    if step not in (None, 1):
        if not step or not is_plain((start, stop, step)):
            raise Declined("this step in a slice of text")
        return words.spelt(m, text, lambda word: words.text_of(m, word[start:stop:step]))
    return operate(m, "slice", text, 0 if start is None else start, size if stop is None else stop)


def joined(m: Machine, parts: Sequence[Value]) -> Value:
    """`concatenate`, for parts that may have several shapes."""
    if math.prod(len(alternatives(part)) for part in parts) > MAX_TEXTS:
        parts = [as_one_text(part) for part in parts]
        return concatenate(m, *parts)
    return m.split_all(parts, lambda each: concatenate(m, *each))
