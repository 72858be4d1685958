"""The methods of `str`, and the functions of `re`, on symbolic text."""

from __future__ import annotations

import re
import warnings
from functools import partial
from types import FunctionType
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Value, apply

from .. import arithmetic, mappings, sequences, strings, unknowns, words
from ..budgets import MAX_PADDING, MAX_TRANSLATED
from ..concrete import run_pure
from ..machine import Machine
from ..sorts import DICT, INTEGER, ITERABLE, NONE, STR, Family, one_of
from ..strings import Pieces
from ..values import Stream, Unknown, alternatives, is_plain, kind_of, lower
from . import taking_apart
from .catalogue import model

_PATTERN = one_of(str, re.Pattern)
_REPLACEMENT = one_of(str, FunctionType)
_FLAG = one_of(int, re.RegexFlag)
_FLAGS = {re.ASCII: "a", re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


def _of_one(name: str, m: Machine, text: Value, /) -> Value:
    return strings.operate(m, name, text)


def _of_two(name: str, m: Machine, text: Value, part: Value, /) -> Value:
    return strings.operate(m, name, text, part)


for _name in (*ir.strings.CASES, *ir.strings.TESTS):
    model(getattr(str, _name), text=STR)(partial(_of_one, _name))
model(str.__len__, text=STR)(partial(_of_one, "len"))
model(str.count, text=STR, part=STR)(partial(_of_two, "count"))
model(str.find, text=STR, part=STR)(partial(_of_two, "find"))
model(str.__contains__, text=STR, part=STR)(partial(_of_two, "contains"))


@model(str.replace, text=STR, old=STR, new=STR)
def _replace(m: Machine, text: Value, old: Value, new: Value, /) -> Value:
    return strings.operate(m, "replace", text, old, new)


def _has_affix(name: str, m: Machine, text: Value, affix: Value, /) -> Value:
    options = affix if type(affix) is tuple else (affix,)
    strings.need_text(*options)
    return lower(ir.disjunction(ir.node(strings.operate(m, name, text, each)) for each in options))


def _strip(names: tuple[str, ...], m: Machine, text: Value, chars: Value = None, /) -> Value:
    more = [] if chars is None else [chars]
    strings.need_text(text, *more)
    for name in names:
        text = strings.operate(m, name, text, *more)
    return text


def _justify(align: str, m: Machine, text: Value, width: Value, fill: Value = " ", /) -> Value:
    strings.need_text(text)
    if type(fill) is not str or len(fill) != 1:
        raise Declined("the fill is not one fixed character")
    return strings.padded(m, text, arithmetic.whole(m, width), fill, align)


model(str.startswith, text=STR, affix=STR | one_of(tuple))(partial(_has_affix, "startswith"))
model(str.endswith, text=STR, affix=STR | one_of(tuple))(partial(_has_affix, "endswith"))
model(str.lstrip, text=STR, chars=STR | NONE)(partial(_strip, ("lstrip",)))
model(str.rstrip, text=STR, chars=STR | NONE)(partial(_strip, ("rstrip",)))
model(str.strip, text=STR, chars=STR | NONE)(partial(_strip, ("lstrip", "rstrip")))
model(str.ljust, text=STR, width=INTEGER, fill=STR)(partial(_justify, "<"))
model(str.rjust, text=STR, width=INTEGER, fill=STR)(partial(_justify, ">"))
model(str.center, text=STR, width=INTEGER, fill=STR)(partial(_justify, "center"))


@model(str.zfill, text=STR, width=INTEGER)
def zero_filled(m: Machine, text: Value, width: Value, /) -> Value:
    """`text.zfill(width)`, where the zeros go after a sign."""
    signed = _has_affix("startswith", m, text, ("+", "-"))
    gap = apply("sub", arithmetic.whole(m, width), apply("str.len", text))
    zeros = (
        strings.operate(m, "repeat", "0", gap) if _is_small(width) else strings.repeat(m, "0", gap)
    )
    sign, rest = (strings.subscript(m, text, each) for each in (slice(1), slice(1, None)))
    either = strings.concatenate(m, sign, zeros, rest), strings.concatenate(m, zeros, text)
    return lower(apply("ite", signed, *either))


def _is_small(width: Value) -> bool:
    return type(width) is int and abs(width) < MAX_PADDING


@model(str.removeprefix, text=STR, prefix=STR)
def _remove_prefix(m: Machine, text: Value, prefix: Value, /) -> Value:
    found = strings.operate(m, "startswith", text, prefix)
    rest = strings.subscript(m, text, slice(lower(apply("str.len", prefix)), None))
    return lower(apply("ite", found, rest, text))


@model(str.removesuffix, text=STR, suffix=STR)
def _remove_suffix(m: Machine, text: Value, suffix: Value, /) -> Value:
    found = apply("and", strings.operate(m, "endswith", text, suffix), apply("ne", suffix, ""))
    rest = strings.subscript(m, text, slice(lower(apply("neg", apply("str.len", suffix)))))
    return lower(apply("ite", found, rest, text))


@model(str.index, text=STR, part=STR)
def _index(m: Machine, text: Value, part: Value, /) -> Value:
    m.require(strings.operate(m, "contains", text, part), ValueError, "may not find its text")
    return strings.operate(m, "find", text, part)


def _check_separator(m: Machine, text: Value, separator: Value) -> None:
    strings.need_text(text, separator)
    m.require(apply("ne", separator, ""), ValueError, "has an empty separator")


@model(str.partition, text=STR, separator=STR)
def _partition(m: Machine, text: Value, separator: Value, /) -> Value:
    _check_separator(m, text, separator)
    found, at = apply("str.contains", text, separator), apply("str.find", text, separator)
    end = apply("add", at, apply("str.len", separator))
    before, after = (strings.subscript(m, text, each) for each in (slice(at), slice(end, None)))
    pairs = (before, text), (separator, ""), (after, "")
    return tuple(lower(apply("ite", found, *pair)) for pair in pairs)


@model(str.split, text=STR, sep=STR | NONE, maxsplit=one_of(int))
def _split(m: Machine, text: Value, /, sep: Value = None, maxsplit: Value = -1) -> Value:
    if maxsplit != -1 or (words.is_better_spelt(m, text) and type(sep) is not Node):
        return taking_apart.split(str.split, m, text, sep, maxsplit)
    if sep is None:
        bare = _strip(("lstrip", "rstrip"), m, text)
        return strings.as_list(
            m, Pieces(lambda glue: strings.operate(m, "sub", bare, r"\s+", glue))
        )
    _check_separator(m, text, sep)
    pieces = Pieces(
        joined=lambda glue: strings.operate(m, "replace", text, sep, glue),
        count=lambda: lower(apply("add", strings.operate(m, "count", text, sep), 1)),
        first=lambda: _partition(m, text, sep)[0],
    )
    return strings.as_list(m, pieces)


@model(str.join, glue=STR, source=ITERABLE | one_of(Family.OPAQUE))
def _join(m: Machine, glue: Value, source: Value, /) -> Value:
    strings.need_text(glue)
    source = sequences.collect(m, source) if type(source) is Stream else source
    if pieces := strings.pieces_of(m, source):
        return pieces.joined(glue)

    def joined(parts: list[Value]) -> Value:
        strings.need_text(*(each for part in parts for _, each in alternatives(part)))
        return strings.joined(m, [each for part in parts for each in (glue, part)][1:])

    return m.split(sequences.elements(m, source), joined)


@model(str.maketrans, args=STR | DICT)
def _make_table(m: Machine, *args: Value) -> Value:
    given = [mappings.fixed_entries(m, args[0])] if len(args) == 1 else args
    if not is_plain(list(given[0].items()) if len(args) == 1 else args):
        raise Declined("this table is not fixed")
    return m.new(dict, run_pure(m, str.maketrans, *given))


@model(str.translate, text=STR, table=DICT)
def _translate(m: Machine, text: Value, table: Value, /) -> Value:
    strings.need_text(text)
    entries = mappings.fixed_entries(m, table)
    if len(entries) > MAX_TRANSLATED or not is_plain(list(entries.items())):
        raise Declined("this table is too large, or is not fixed")
    body = character = ir.fresh("str", "c")
    for code in entries:
        try:
            old, new = chr(code), chr(code).translate(entries)
        except (TypeError, ValueError, OverflowError):
            raise Declined("this table is not from code points to text") from None
        body = apply("ite", apply("eq", character, old), new, body)
    return ir.bind("str.map", [character], body, text)


def _source(pattern: Any, flags: Any) -> str:
    """A pattern with its flags written into it."""
    if type(pattern) not in (str, re.Pattern) or not isinstance(flags, int):
        raise Declined("this pattern is not fixed")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            given = re.compile(pattern, flags)
            letters = "".join(letter for flag, letter in _FLAGS.items() if given.flags & flag)
            source: str = (f"(?{letters})" if letters else "") + given.pattern
            if re.compile(source).flags == given.flags:
                return source
    except (re.error, TypeError, ValueError, OverflowError, Warning):
        pass
    raise Declined("this pattern is not understood")


@model(re.compile, pattern=_PATTERN, flags=_FLAG)
def _compile(m: Machine, pattern: Value, flags: Value = 0) -> Value:
    _source(pattern, flags)
    return re.compile(pattern, flags)


def _find(name: str, m: Machine, /, pattern: Value, string: Value, flags: Value = 0) -> Value:
    strings.need_text(string)
    source = _source(pattern, flags)
    if type(string) is str:
        return getattr(re, name)(pattern, string, flags)  # the match shows its own pattern
    found: Node | bool = strings.operate(m, name, string, source)
    sought = taking_apart.Sought(name, source, string)
    return m.branch(found, lambda: taking_apart.as_match(m, sought), lambda: None)


def _take_apart(function: Any, how: Any, m: Machine, pattern: Value, string: Value, /) -> Value:
    if type(string) is str:
        return run_pure(m, function, _source(pattern, 0), string)
    return how(m, _source(pattern, 0), string)


for _name, _how in (("findall", taking_apart.find_all), ("split", taking_apart.split_by_pattern)):
    model(getattr(re, _name), getattr(re.Pattern, _name), pattern=_PATTERN, string=STR)(
        partial(_take_apart, getattr(re, _name), _how)
    )


def _fixed_replacement(m: Machine, function: Value) -> str | None:
    """The text that a function gives for any match, without looking at it or doing more."""
    before = dict(m.heap)
    turn = m.rehearse(lambda: m.call(function, Unknown("looks into a match", re.Match)))
    end = turn.end
    is_quiet = end and all(end.heap.get(key, old) is old for key, old in before.items())
    if not end or not is_quiet or turn.failures or turn.exits or type(end.value) is not str:
        return None
    return end.value


@model(re.sub, pattern=_PATTERN, repl=_REPLACEMENT, string=STR, flags=_FLAG)
def _substitute(
    m: Machine, pattern: Value, repl: Value, string: Value, *, flags: Value = 0
) -> Value:
    strings.need_text(string)
    source = _source(pattern, flags)
    if kind_of(repl) is FunctionType:
        if (fixed := _fixed_replacement(m, repl)) is None:
            return taking_apart.substituted(m, source, repl, string)
        return strings.operate(m, "sub", string, source, fixed)
    if type(repl) is not str:
        raise Declined("this replacement is not plain text")
    if "\\" not in repl and not words.is_better_spelt(m, string):
        return strings.operate(m, "sub", string, source, repl)
    run = partial(re.sub, source, repl)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            re.sub(f"{source}|", repl, "")  # which matches, so that the template is read
    except (re.error, IndexError, Warning):
        raise Declined("this replacement is not understood") from None
    if type(string) is str:
        return run(string)
    if words.is_better_spelt(m, string):
        return taking_apart.substituted(m, source, repl, string)
    changed = unknowns.required(m, f"re.sub({source!r}, {repl!r}, _)", run, [string], "str")
    written, alphabet = re.sub(r"\\[1-9](?![0-9])", "", repl), words.alphabet(m, string)
    if alphabet and "\\" not in written:  # taking out every other character changes nothing
        possible = "".join(sorted({*alphabet, *written}))
        changed = apply("str.sub", changed, f"[^{re.escape(possible)}]", "")
    return apply("ite", apply("str.search", string, source), changed, string)


def _find_compiled(name: str, m: Machine, pattern: Value, /, string: Value) -> Value:
    return _find(name, m, pattern, string)


@model(re.Pattern.sub, pattern=_PATTERN, repl=_REPLACEMENT, string=STR)
def _substitute_compiled(m: Machine, pattern: Value, /, repl: Value, string: Value) -> Value:
    return _substitute(m, pattern, repl, string)


for _name in ("fullmatch", "match", "search"):
    model(getattr(re, _name), pattern=_PATTERN, string=STR, flags=_FLAG)(partial(_find, _name))
    model(getattr(re.Pattern, _name), pattern=_PATTERN, string=STR)(partial(_find_compiled, _name))
