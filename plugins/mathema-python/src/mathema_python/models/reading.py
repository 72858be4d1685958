"""Between characters and numbers."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Unlifted, Value, apply

from .. import arithmetic, numerals, strings, words
from ..budgets import MAX_ALPHABET
from ..letters import Letter, Word
from ..machine import Machine
from ..sorts import STR, one_of
from ..values import lower
from .catalogue import model

_LATIN = 255  # the last character that is tried for a number with no bounds
_PREFIXES = {2: "bB", 8: "oO", 16: "xX"}
_PLAIN_DECIMAL = re.compile(r"[-+]?([0-9]+)\.?([0-9]*)")
_UNREAD = "reads a number from symbolic text"


@model(ord, text=STR)
def _code_point(m: Machine, text: Value, /) -> Value:
    def code(word: Word) -> Value:
        if len(word) != 1:
            raise Declined("may ask for the code of what is not one character")
        return lower(word[0].number(ord))

    return words.spelt(m, text, code)


@model(chr, number=one_of(int))
def _character(m: Machine, number: Value, /) -> Value:
    low, high = ir.bounds(ir.node(number), m.box)
    low = max(low, 0)
    if high - low >= MAX_ALPHABET or not low <= high <= sys.maxunicode:
        low, high = 0, _LATIN
    inside = apply("and", apply("ge", number, low), apply("le", number, high))
    m.require(inside, Unlifted, "may make an unusual character")
    table = "".join(map(chr, range(low, high + 1)))
    return words.character(m, Letter(table, apply("sub", number, low) if low else ir.node(number)))


def _in_base(function: Any, spec: str, m: Machine, number: Value, /) -> Value:
    return function(number) if type(number) is int else strings.operate(m, "format", number, spec)


for _writer, _spec in ((bin, "#b"), (oct, "#o"), (hex, "#x")):
    model(_writer, number=one_of(int))(partial(_in_base, _writer, _spec))


def read_int(m: Machine, text: Node, base: int) -> Value:
    """`int(text, base)`."""
    if text.op == "str.decimal" and base == 10:
        return text.args[0]
    if not 2 <= base <= 36:
        raise Declined(_UNREAD)

    def value_of(character: str) -> int:
        is_digit = character.isdecimal() or (character.isascii() and character.isalpha())
        return int(character, 36) if is_digit and int(character, 36) < base else -1

    def unsigned(word: Word) -> Value:
        if not word:
            m.fail(ValueError, "is given no digits")
        is_digit = [each.test(lambda c: value_of(c) >= 0) for each in word]
        m.require(ir.conjunction(is_digit), Unlifted, "may be given more than digits")
        return lower(_total([each.number(lambda c: max(value_of(c), 0)) for each in word], base))

    def unprefixed(word: Word) -> Value:
        if len(word) < 3 or base not in _PREFIXES:
            return unsigned(word)
        prefix = apply("and", word[0].test("0".__eq__), word[1].test(_PREFIXES[base].__contains__))
        return m.branch(prefix, partial(unsigned, word[2:]), partial(unsigned, word))

    def signed(word: Word) -> Value:
        if len(word) == 1:
            m.require(word[0].test(lambda c: value_of(c) >= 0), ValueError, "is given no digit")
        if len(word) < 2:
            return unsigned(word)
        return m.branch(
            word[0].test("-".__eq__),
            lambda: arithmetic.operate(m, "neg", unprefixed(word[1:])),
            lambda: unprefixed(word),
        )

    return words.spelt(m, text, signed, _UNREAD)


def read_float(m: Machine, text: Node) -> Value:
    """`float(text)`, for a number that was just written, or for digits and a point."""
    spec = text.args[1].data if text.op == "str.format" else ""
    if re.fullmatch(r"\.[0-9]f", spec):
        number = text.args[0]
        number = number.args[0] if number.data == numerals.WRITTEN and number.args else number
        return m.call(round, m.call(float, number), numerals.places_of(spec))
    if text.op == "str.decimal":
        m.require(apply("le", apply("abs", text.args[0]), 10**300), Unlifted, "may be infinite")
        return m.call(float, text.args[0])

    def read(specimen: str, word: Word) -> Value:
        found = _PLAIN_DECIMAL.fullmatch(specimen)
        if not found:
            raise Declined(_UNREAD)
        digits = word[slice(*found.span(1))] + word[slice(*found.span(2))]
        whole = _total([each.number(int) for each in digits], 10)
        size = arithmetic.operate(m, "div", whole, 10 ** len(found[2]))  # rounded once, as it is
        return arithmetic.operate(m, "neg", size) if specimen.startswith("-") else size

    return words.by_specimen(m, text, lambda each: each in "0123456789" or each, read)


def _total(digits: Sequence[Node], base: int) -> Node:
    total, *rest = digits
    for digit in rest:
        total = apply("add", apply("mul", total, base), digit)
    return total
