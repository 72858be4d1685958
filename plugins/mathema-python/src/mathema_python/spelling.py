"""Spell out a text of bounded length: a word for each length that it may have."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

from mathema import ir
from mathema.ir import FALSE, TRUE, Bound, Declined, Node, apply

from . import numerals
from .budgets import MAX_SPELLING_WORK, MAX_SPELT, USUAL_NUMBER
from .letters import Letter, Word, either, word_of

Option = tuple[Node, Word]

_BY_CHARACTER = ("upper", "lower", "casefold", "swapcase")
_SIGMA = "Σ"  # what it is lowered to depends on the letters around it


@dataclass(frozen=True)
class Spelling:
    """Words of different lengths, under conditions that exclude each other."""

    options: tuple[Option, ...]
    is_whole: bool = True  # whether one of the conditions is sure to hold

    @property
    def word(self) -> Word | None:
        """The one word, if there is no other."""
        return self.options[0][1] if self.is_whole and len(self.options) == 1 else None


def _fixed(word: Word) -> Spelling:
    return Spelling(((TRUE, word),))


class Speller:
    """Spells nodes. `bounds` must hold, and `guess` only says which lengths are worth trying.

    `spend` hears how many letters are handled, and may raise to end the work.
    """

    def __init__(
        self,
        bounds: Callable[[Node], Bound],
        guess: Callable[[Node], Bound],
        inputs: Mapping[Node, Spelling],
        in_floats: bool,
        spend: Callable[[int], None] = lambda letters: None,
    ) -> None:
        self.bounds, self.guess, self.in_floats, self.spend = bounds, guess, in_floats, spend
        self._done: dict[Node, Spelling | None] = dict(inputs)
        self._work = 0

    def spell(self, text: Node) -> Spelling | None:
        """None if the text may be long, or is made in a way that is not understood."""
        self._work, done = 0, self._done
        for each in ir.postorder([text], lambda node: node.type == "str" and node not in done):
            if each.type == "str" and each not in done:
                try:
                    done[each] = self._spelling(each)
                except Declined:
                    done[each] = None
        return done[text]

    def node_of(self, letter: Letter) -> Node:
        """A letter as a text, in a form that is spelt as that letter again."""
        if len(set(letter.table)) == 1:
            return ir.const(letter.table[0])
        index, (low, high) = letter.index, self.bounds(letter.index)
        if low < 0 or high >= len(letter.table):
            index = apply("mod", index, len(letter.table))
        return apply("str.slice", letter.table, index, apply("add", index, 1))

    def _of(self, text: Node) -> Spelling:
        if (found := self._done[text]) is None:
            raise Declined("a part of this text is not spelt out")
        return found

    def _spelling(self, text: Node) -> Spelling:
        name, args = text.op.removeprefix("str."), text.args
        if name == "const":
            return self._gathered([(TRUE, word_of(text.data[: MAX_SPELT + 1]))], True)
        if name == "ite":
            sides = (args[0], self._of(args[1])), (apply("not", args[0]), self._of(args[2]))
            return self._chosen(sides, True)
        if name == "concat":
            return self._joined(*map(self._of, args))
        if name in ("decimal", "format"):
            return self._numeral(args[0], _constant(args[1]) if args[1:] else "")
        if name == "slice":
            return self._slice(*args)
        if name == "repeat":
            return self._repeated(*args)
        if name == "reverse":
            return self._each(args[0], lambda word: _fixed(word[::-1]))
        if name in ("lstrip", "rstrip"):
            characters = _constant(args[1]) if args[1:] else None
            return self._each(args[0], lambda word: self._stripped(name, word, characters))
        source, change = _change_of_each_character(text)
        return self._each(source, lambda word: self._mapped(word, change))

    def _gathered(self, options: Iterable[Option], is_whole: bool) -> Spelling:
        by_length: dict[int, Option] = {}
        for when, word in options:
            self._work += len(word) + 1
            self.spend(len(word) + 1)
            if len(word) > MAX_SPELT or self._work > MAX_SPELLING_WORK:
                raise Declined("this text is too long to spell out")
            if when is FALSE or not self.bounds(when)[1]:
                continue
            if len(word) in by_length:
                earlier, other = by_length[len(word)]
                word = tuple(either(when, a, b) for a, b in zip(word, other, strict=True))
                when = apply("or", earlier, when)
            by_length[len(word)] = when, word
        found = tuple(by_length[length] for length in sorted(by_length))
        is_whole |= any(when is TRUE for when, _ in found)
        if not found:
            raise Declined("this text has no spelling")
        return _fixed(found[0][1]) if is_whole and len(found) == 1 else Spelling(found, is_whole)

    def _chosen(self, cases: Iterable[tuple[Node, Spelling]], is_whole: bool) -> Spelling:
        cases = list(cases)
        options = (
            (apply("and", case, when), word) for case, one in cases for when, word in one.options
        )
        return self._gathered(options, is_whole and all(one.is_whole for _, one in cases))

    def _each(self, text: Node, change: Callable[[Word], Spelling]) -> Spelling:
        whole = self._of(text)
        return self._chosen(((when, change(word)) for when, word in whole.options), whole.is_whole)

    def _joined(self, first: Spelling, second: Spelling) -> Spelling:
        options = (
            (apply("and", when, then), start + end)
            for when, start in first.options
            for then, end in second.options
        )
        return self._gathered(options, first.is_whole and second.is_whole)

    def _numeral(self, number: Node, spec: str) -> Spelling:
        low, high = self.guess(number)
        low = min(-USUAL_NUMBER, high) if low == -math.inf else low
        high = max(USUAL_NUMBER, low) if high == math.inf else high
        if max(-low, high) > 2**MAX_SPELT:
            raise Declined("this number is too long to spell out")
        least, most = self.bounds(number)
        if number.type == "int" and numerals.WHOLE.fullmatch(spec):
            options = numerals.of_int(number, spec, (low, high))
            return self._gathered(options, low <= least and most <= high)
        if not numerals.FIXED_POINT.fullmatch(spec):
            raise Declined("this format is not spelt out")
        return self._gathered(numerals.of_real(number, spec, (low, high), self.in_floats), False)

    def _values(self, number: Node, low: int, high: int) -> tuple[list[tuple[Node, int]], bool]:
        """The values that an int may take between two ends, and whether it takes no other."""
        least, most = self.bounds(number)
        if least == most:
            return [(TRUE, int(least))], True
        values = range(max(least, low), min(most, high) + 1)
        return [(apply("eq", number, each), each) for each in values], low <= least and most <= high

    def _slice(self, text: Node, start: Node, stop: Node) -> Spelling:
        (base, first), (other, last) = _offset(start), _offset(stop)
        if text.op == "const" and base is other and last == first + 1 and text.data:
            inside = apply("and", apply("ge", start, 0), apply("lt", start, len(text.data)))
            if self.bounds(inside)[0]:
                return _fixed((Letter(text.data, start),))

        length = apply("str.len", text)
        reads_length = length in ir.postorder([start, stop])

        def part(word: Word) -> Spelling:
            size, ends = len(word), [start, stop]
            if reads_length:
                ends = ir.substitute_all(ends, {length: ir.const(size)})
            starts, has_all = self._values(ends[0], -size - 1, size + 1)
            if base is other:
                options = ((when, word[at : at + last - first]) for when, at in starts)
                return self._gathered(options, has_all)
            stops, is_whole = self._values(ends[1], -size - 1, size + 1)
            options = ((apply("and", p, q), word[a:b]) for p, a in starts for q, b in stops)
            return self._gathered(options, has_all and is_whole)

        return self._each(text, part)

    def _repeated(self, text: Node, count: Node) -> Spelling:
        word = self._of(text).word
        most = min(self.guess(count)[1], MAX_SPELT // max(len(word or ()), 1))
        if word is None:
            raise Declined("repeats a text of several lengths")
        options = [(apply("eq", count, times), word * times) for times in range(1, most + 1)]
        is_whole = self.bounds(count)[1] <= max(most, 0)
        return self._gathered([(apply("le", count, 0), ()), *options], is_whole)

    def _stripped(self, name: str, word: Word, characters: str | None) -> Spelling:
        step = 1 if name == "lstrip" else -1
        rest, so_far, options = word[::step], TRUE, []
        while rest and so_far is not FALSE:
            goes = rest[0].test(lambda each: not each.strip(characters))
            options.append((apply("and", so_far, apply("not", goes)), rest[::step]))
            rest, so_far = rest[1:], apply("and", so_far, goes)
        return self._gathered([*options, (so_far, ())], True)

    def _mapped(self, word: Word, change: Callable[[str], str]) -> Spelling:
        pieces = (self._gathered(_images(each, change), True) for each in word)
        return reduce(self._joined, pieces, _fixed(()))


def _images(letter: Letter, change: Callable[[str], str]) -> Iterator[Option]:
    images = {each: change(each) for each in letter.table}
    for size in sorted(set(map(len, images.values()))):
        fitting = {each: image for each, image in images.items() if len(image) == size}
        filled = [fitting.get(each) or next(iter(fitting.values())) for each in letter.table]
        tables = ("".join(column) for column in zip(*filled, strict=True))
        yield letter.test(fitting.__contains__), tuple(Letter(t, letter.index) for t in tables)


def _change_of_each_character(text: Node) -> tuple[Node, Callable[[str], str]]:
    """The operand of an operation that rewrites each character by itself, and how it does."""
    name = text.op.removeprefix("str.")
    if name == "replace" and len(_constant(text.args[1])) == 1:
        old, new = map(_constant, text.args[1:])
        return text.args[0], lambda each: each.replace(old, new)
    if name == "map" and text.args[0].free <= {*text.binds}:
        (character,), (body, _) = ir.unbind(text)
        evaluate = ir.float_evaluator([body])
        if all(each.type != "real" for each in ir.postorder([body])):
            return text.args[1], lambda each: _defined(evaluate({character.data: each})[0])
    if name in _BY_CHARACTER:
        return text.args[0], lambda each: _defined(each != _SIGMA and getattr(each, name)())
    raise Declined("this operation on text is not spelt out")


def _defined(image: object) -> str:
    if type(image) is not str:
        raise Declined("a character has no image of its own")
    return image


def _constant(text: Node) -> str:
    if text.op != "const":
        raise Declined("an operand is not a constant")
    return str(text.data)


def _offset(number: Node) -> tuple[Node, int]:
    """An int as a part that varies and a constant."""
    if number.op in ("add", "sub") and number.args[1].op == "const":
        base, offset = _offset(number.args[0])
        return base, offset + (1 if number.op == "add" else -1) * number.args[1].data
    return (ir.const(0), number.data) if number.op == "const" else (number, 0)
