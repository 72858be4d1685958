"""Split and search text that is spelt out. Python does it to a specimen, which shows the places."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from mathema.ir import Declined, Node, Value

from .. import strings, words
from ..concrete import run_pure
from ..letters import Word
from ..machine import Machine
from ..regular import pattern_of
from ..sorts import NONE, STR, Family, one_of
from ..values import Unknown, is_plain, kind_of
from .catalogue import model

_MATCH = one_of(re.Match, Family.OPAQUE)
_GROUP = one_of(int, str)
_REFERENCE = re.compile(r"\\([1-9])(?![0-9])|\\g<([0-9]|[a-zA-Z]\w*)>")
_LOOKS = "looks into a match"


@dataclass(frozen=True)
class Found:
    """A match in a specimen of a word."""

    match: re.Match[str]
    word: Word

    def group(self, m: Machine, key: int | str, default: Value = None) -> Value:
        """What a group took."""
        start, stop = run_pure(m, self.match.span, key)
        return default if start < 0 else words.text_of(m, self.word[start:stop])


@dataclass(frozen=True)
class Sought:
    """A match in symbolic text, which is only worked out if the code looks into it."""

    how: str
    source: str
    text: Node


def as_match(m: Machine, known: Found | Sought) -> Unknown:
    """A value that stands for a match."""
    value = Unknown(_LOOKS, re.Match)
    m.memo[value] = known
    return value


def _by_pattern(m: Machine, source: str, text: Value, use: Callable[[str, Word], Value]) -> Value:
    sort_of = str if type(text) is str else pattern_of(source).sort_of
    return words.by_specimen(m, text, sort_of, use)


def _with_match(m: Machine, match: Value, use: Callable[[Found], Value]) -> Value:
    if type(match) is re.Match and type(match.string) is str:
        return words.spelt(m, match.string, lambda word: use(Found(match, word)))
    known = m.memo.get(match) if type(match) is Unknown else None
    if type(known) is Found:
        return use(known)
    if type(known) is not Sought:
        raise Declined(_LOOKS)

    def again(specimen: str, word: Word) -> Value:
        if found := getattr(re, known.how)(known.source, specimen):
            return use(Found(found, word))
        raise Declined(_LOOKS)  # on a path that is never taken

    return _by_pattern(m, known.source, known.text, again)


def _fixed(*keys: Value) -> None:
    if not is_plain(keys):
        raise Declined("the group of this match is not fixed")


@model(re.Match.group, match=_MATCH, keys=_GROUP)
def _group(m: Machine, match: Value, /, *keys: Value) -> Value:
    def taken(found: Found) -> Value:
        groups = tuple(found.group(m, key) for key in keys or [0])
        return groups if len(groups) > 1 else groups[0]

    _fixed(*keys)
    return _with_match(m, match, taken)


model(re.Match.__getitem__, match=_MATCH, key=_GROUP)(
    lambda m, match, key, /: _group(m, match, key)
)


@model(re.Match.groups, match=_MATCH, default=NONE | _GROUP)
def _groups(m: Machine, match: Value, /, default: Value = None) -> Value:
    def taken(found: Found) -> Value:
        return tuple(found.group(m, key + 1, default) for key in range(found.match.re.groups))

    return _with_match(m, match, taken)


@model(re.Match.groupdict, match=_MATCH)
def _named_groups(m: Machine, match: Value, /) -> Value:
    def taken(found: Found) -> Value:
        return m.new(dict, {name: found.group(m, name) for name in found.match.groupdict()})

    return _with_match(m, match, taken)


def _place(method: Any, m: Machine, match: Value, key: Value = 0, /) -> Value:
    _fixed(key)
    return _with_match(m, match, lambda found: run_pure(m, method, found.match, key))


for _method in (re.Match.start, re.Match.end, re.Match.span):
    model(_method, match=_MATCH, key=_GROUP)(partial(_place, _method))


def find_all(m: Machine, source: str, text: Value) -> Value:
    """`re.findall`."""

    def taken(specimen: str, word: Word) -> Value:
        rows = []
        for match in re.finditer(source, specimen):
            keys = range(1, match.re.groups + 1) or [0]
            groups = tuple(Found(match, word).group(m, key, "") for key in keys)
            rows.append(groups if len(groups) > 1 else groups[0])
        return m.new(list, tuple(rows))

    return _by_pattern(m, source, text, taken)


def split_by_pattern(m: Machine, source: str, text: Value) -> Value:
    """`re.split`."""

    def pieces(specimen: str, word: Word) -> Value:
        found, start = [], 0
        for match in re.finditer(source, specimen):
            found.append(words.text_of(m, word[start : match.start()]))
            found += [Found(match, word).group(m, key + 1) for key in range(match.re.groups)]
            start = match.end()
        return m.new(list, (*found, words.text_of(m, word[start:])))

    return _by_pattern(m, source, text, pieces)


def substituted(m: Machine, source: str, replacement: Value, text: Value) -> Value:
    """`re.sub`, with a function or with a template whose only escapes are groups."""

    def filled(found: Found) -> Value:
        if kind_of(replacement) is not str:
            return m.split(m.call(replacement, as_match(m, found)), _as_text)
        first, *rest = _REFERENCE.split(replacement)
        parts = [first]
        for number, name, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            key = number or name
            parts += [found.group(m, int(key) if key.isdigit() else key, ""), after]
        return strings.concatenate(m, *parts)

    def rewritten(specimen: str, word: Word) -> Value:
        parts, start = [], 0
        for match in re.finditer(source, specimen):
            parts += [words.text_of(m, word[start : match.start()]), filled(Found(match, word))]
            start = match.end()
        return strings.joined(m, [*parts, words.text_of(m, word[start:])])

    if type(replacement) is str and "\\" in _REFERENCE.sub("", replacement):
        raise Declined("this replacement is not understood")
    return _by_pattern(m, source, text, rewritten)


def _as_text(value: Value) -> Value:
    strings.need_text(value)
    return value


def split(method: Any, m: Machine, text: Value, sep: Value, limit: Value) -> Value:
    """`str.split` or `str.rsplit`."""
    if not is_plain((sep, limit)) or abs(limit) > 2**31:
        raise Declined("what this splits at is not fixed")

    def sort_of(character: str) -> object:
        return character.isspace() if sep is None else character in sep and character

    def pieces(specimen: str, word: Word) -> Value:
        found, start = [], 0
        for piece in m.heap[run_pure(m, method, specimen, sep, limit)]:
            start = specimen.index(piece, start) if sep is None else start
            found.append(words.text_of(m, word[start : start + len(piece)]))
            start += len(piece) + len(sep or "")
        return m.new(list, tuple(found))

    return words.by_specimen(m, text, sort_of, pieces)


@model(str.rsplit, text=STR, sep=STR | NONE, maxsplit=one_of(int))
def _split_from_right(m: Machine, text: Value, /, sep: Value = None, maxsplit: Value = -1) -> Value:
    return split(str.rsplit, m, text, sep, maxsplit)


def _from_right(method: Any, m: Machine, text: Value, part: Value, /) -> Value:
    if type(part) is not str:
        raise Declined("what this looks for is not fixed")

    def found(specimen: str, word: Word) -> Value:
        result = run_pure(m, method, specimen, part)
        if type(result) is int:
            return result
        before, _, after = map(len, result)
        ends = word[:before], word[len(word) - after :]
        return words.text_of(m, ends[0]), result[1], words.text_of(m, ends[1])

    return words.by_specimen(m, text, lambda each: each in part and each, found)


for _search in (str.rfind, str.rindex, str.rpartition):
    model(_search, text=STR, part=STR)(partial(_from_right, _search))
