"""Regular expressions on words. Python's own engine says which characters each part takes."""

from __future__ import annotations

import re
import sys
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from itertools import islice
from typing import Any

from mathema import ir
from mathema.ir import FALSE, TRUE, Declined, Node, apply

from .budgets import MAX_ALPHABET, MAX_SPELT
from .letters import Word

_NEW = sys.version_info >= (3, 11)
_parser: Any = import_module("re._parser" if _NEW else "sre_parse")
_compiler: Any = import_module("re._compiler" if _NEW else "sre_compile")

_ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT")
_INPUT = ("var", "const")
_LOOKS = ("ASSERT", "ASSERT_NOT")

Outline = dict[int, tuple[frozenset[str], ...]]  # by length, what each place may hold
Ends = dict[int, Node]  # where a match may have got to, and when


@cache
def _everything() -> str:
    codes = array("I", range(sys.maxunicode + 1))
    return codes.tobytes().decode(f"utf-32-{sys.byteorder[0]}e", "surrogatepass")


class Pattern:
    """A pattern with no backreference, no possessive part and no flag for only a part of it."""

    def __init__(self, source: str) -> None:
        self.tree = _parser.parse(source)
        self._classes: dict[int, re.Pattern[str]] = {}
        self._members: dict[int, frozenset[str]] = {}
        self._asks_edges = "\\b" in source.lower()
        self._parts = list(self._single_characters(self.tree))

    def _single_characters(self, sequence: Any) -> Iterator[Any]:
        for part in sequence:
            kind, value = str(part[0]), part[1]
            if kind in _ONE_CHARACTER:
                alone = _parser.SubPattern(self.tree.state, [part])
                self._classes[id(part)] = _compiler.compile(alone)
                yield part
            elif kind == "BRANCH":
                for each in value[1]:
                    yield from self._single_characters(each)
            elif kind in (*_REPEATS, *_LOOKS) or (kind == "SUBPATTERN" and not any(value[1:3])):
                yield from self._single_characters(value[-1])
            elif kind != "AT":
                raise Declined("this pattern is not understood")

    def sort_of(self, character: str) -> tuple[bool, ...]:
        """All that the pattern can tell of a character."""
        is_word = re.match(r"\w", character, self.tree.state.flags & re.ASCII)
        fits = [bool(each.match(character)) for each in self._classes.values()]
        return (*fits, character == "\n", self._asks_edges and bool(is_word))

    def _taken_by(self, part: Any) -> frozenset[str]:
        if id(part) not in self._members:
            if str(part[0]) == "LITERAL" and not self.tree.state.flags & re.IGNORECASE:
                found = [chr(part[1])]
            else:
                matches = self._classes[id(part)].finditer(_everything())
                found = [each[0] for each in islice(matches, MAX_ALPHABET + 1)]
            if not 0 < len(found) <= MAX_ALPHABET:
                raise Declined("this pattern takes too many characters")
            self._members[id(part)] = frozenset(found)
        return self._members[id(part)]

    def alphabet(self) -> frozenset[str]:
        """Every character that a whole match can hold."""
        return frozenset().union(*map(self._taken_by, self._parts))

    def outline(self) -> Outline:
        """Every whole match fits this, and perhaps other texts do."""
        if self.tree.getwidth()[1] > MAX_SPELT:
            raise Declined("this pattern takes long texts")
        return self._outline(self.tree)

    def _outline(self, sequence: Any) -> Outline:
        result: Outline = {0: ()}
        for part in sequence:
            kind, value = str(part[0]), part[1]
            if kind in _ONE_CHARACTER:
                result = _followed(result, {1: (self._taken_by(part),)})
            elif kind == "BRANCH":
                result = _followed(result, _any_of(map(self._outline, value[1])))
            elif kind == "SUBPATTERN":
                result = _followed(result, self._outline(value[-1]))
            elif kind in _REPEATS:
                if value[1] > MAX_SPELT:
                    raise Declined("this pattern takes long texts")
                body, counts = self._outline(value[-1]), [result]
                for _ in range(value[1]):
                    counts.append(_followed(counts[-1], body))
                result = _any_of(counts[value[0] :])
        return result

    def finds(self, how: str, word: Word) -> Node:
        """Whether `re.fullmatch`, `re.match` or `re.search` finds it in a word."""
        starts = dict.fromkeys(range(len(word) + 1 if how == "search" else 1), TRUE)
        ends = self._advanced(self.tree, word, starts)
        return ends.get(len(word), FALSE) if how == "fullmatch" else ir.disjunction(ends.values())

    def _advanced(self, sequence: Any, word: Word, ends: Ends) -> Ends:
        for part in sequence:
            kind, value = str(part[0]), part[1]
            if kind in _ONE_CHARACTER:
                takes = self._classes[id(part)].match
                inside = (at for at in ends if at < len(word))
                ends = {at + 1: apply("and", ends[at], word[at].test(takes)) for at in inside}
            elif kind == "BRANCH":
                ends = _united([self._advanced(each, word, ends) for each in value[1]])
            elif kind == "SUBPATTERN":
                ends = self._advanced(value[-1], word, ends)
            elif kind in _REPEATS:
                ends = self._repeated(value, word, ends)
            else:
                holds = self._assertion(kind, value, word)
                ends = {at: apply("and", when, holds(at)) for at, when in ends.items()}
            ends = {at: when for at, when in ends.items() if when is not FALSE}
        return ends

    def _repeated(self, repeat: Any, word: Word, ends: Ends) -> Ends:
        least, most, body = repeat
        if least > MAX_SPELT or not body.getwidth()[0] and most > 1:
            raise Declined("this pattern repeats what may be empty, or repeats too often")
        counts = [ends]
        while counts[-1] and len(counts) <= most:
            counts.append(self._advanced(body, word, counts[-1]))
        return _united(counts[least:])

    def _assertion(self, kind: str, value: Any, word: Word) -> Callable[[int], Node]:
        size, name = len(word), str(value) if kind == "AT" else ""
        if self.tree.state.flags & re.MULTILINE or not name.startswith(("AT_BEGIN", "AT_END")):
            raise Declined("this pattern looks around")

        def holds(at: int) -> Node:
            if name == "AT_END" and at == size - 1:
                return word[at].test("\n".__eq__)
            return ir.const(at == (size if name.startswith("AT_END") else 0))

        return holds


pattern_of = lru_cache(maxsize=256)(Pattern)


def _united(options: list[Ends]) -> Ends:
    result: Ends = {}
    for ends in options:
        for at, when in ends.items():
            result[at] = apply("or", result.get(at, FALSE), when)
    return result


def _any_of(outlines: Iterable[Outline]) -> Outline:
    result: Outline = {}
    for places in (places for outline in outlines for places in outline.values()):
        pairs = zip(result.get(len(places), places), places, strict=True)
        result[len(places)] = tuple(a | b for a, b in pairs)
    return result


def _followed(first: Outline, second: Outline) -> Outline:
    return _any_of({0: a + b} for a in first.values() for b in second.values())


def languages(facts: Iterable[Node]) -> dict[Node, str]:
    """The pattern that each text variable is known to match."""
    matches = (each.args for each in facts if each.op == "str.fullmatch")
    return {text: source.data for text, source in matches if (text.op, source.op) == _INPUT}
