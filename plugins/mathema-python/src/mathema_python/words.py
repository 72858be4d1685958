"""Look into symbolic text by spelling it out, with a fork for each length that it may have."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial

from mathema import ir
from mathema.ir import Declined, Node, Value, Vector, apply

from . import questions
from .budgets import MAX_SPECIMENS
from .letters import Letter, Word, word_of
from .machine import Machine
from .regular import languages, pattern_of
from .spelling import Speller, Spelling
from .values import lower

_NOT_SPELT = "looks into symbolic text that may be long"


def _speller(m: Machine, knows_inputs: bool) -> Speller:
    def guess(number: Node) -> ir.Bound:
        return ir.bounds(number, m.box)

    if knows_inputs not in m.spellers:
        inputs = _inputs(m) if knows_inputs else {}
        m.spellers[knows_inputs] = Speller(m.bounds, guess, inputs, in_floats=True, spend=m.tick)
    speller: Speller = m.spellers[knows_inputs]
    return speller


def _languages(m: Machine) -> dict[Node, str]:
    return languages(getattr(m.context, "premises", ()))


def _inputs(m: Machine) -> dict[Node, Spelling]:
    found = {}
    for variable, pattern in _languages(m).items():
        with suppress(Declined):
            outline, options = pattern_of(pattern).outline(), []
            for size, places in sorted(outline.items()):
                word = (_letter_at(variable, ir.const(at), one) for at, one in enumerate(places))
                options.append((apply("eq", apply("str.len", variable), size), tuple(word)))
            found[variable] = Spelling(tuple(options))
    return found


def _letter_at(text: Node, place: Node, possible: frozenset[str]) -> Letter:
    table = "".join(sorted(possible))
    if len(table) == 1:
        return Letter(table)
    character = apply("str.slice", text, place, apply("add", place, 1))
    return Letter(table, apply("mod", apply("str.find", table, character), len(table)))


def spelling_of(m: Machine, text: Value) -> Spelling | None:
    """A text's words, given what the claim says of the inputs."""
    if type(text) is str:
        return Spelling(((ir.TRUE, word_of(text)),))
    return _speller(m, knows_inputs=True).spell(text)


def spelt(m: Machine, text: Value, use: Callable[[Word], Value], why: str = _NOT_SPELT) -> Value:
    """Use each word that a text may be. `why` is the reason to decline any other."""
    spelling = spelling_of(m, text)
    if spelling is None:
        raise Declined(why)

    def attempt(options: Sequence[tuple[Node, Word]]) -> Value:
        if not options:
            raise Declined(why)
        when, word = options[0]
        if len(options) == 1 and spelling.is_whole:
            return use(word)
        return m.branch(when, partial(use, word), partial(attempt, options[1:]))

    return attempt(spelling.options)


def character(m: Machine, letter: Letter) -> Value:
    """A letter as a value."""
    return lower(_speller(m, knows_inputs=False).node_of(letter))


def text_of(m: Machine, word: Word) -> Value:
    """A word as a value."""
    whole = ir.const("")
    for each in word:
        part = ir.node(character(m, each))
        whole = part if whole is ir.const("") else apply("str.concat", whole, part)
    return lower(whole)


def answered(m: Machine, question: Node) -> Node:
    """A question as arithmetic, if it is about letters that the code has put together."""
    if not questions.is_question(question):
        return question
    speller, words = _speller(m, knows_inputs=False), []
    for text in questions.texts_of(question):
        spelling = speller.spell(text)
        if spelling is None or spelling.word is None:
            return question
        words.append(spelling.word)
    with suppress(Declined):
        return questions.answer(question, words)
    return question


def characters(m: Machine, text: Node) -> Value:
    """A view of a text's characters."""
    spelling, possible = spelling_of(m, text), alphabet(m, text)
    if possible and not (spelling and _is_bounded(m, text)):
        at = partial(_letter_at, text, possible=possible)
        return Vector(apply("str.len", text), lambda place: character(m, at(place)), tuple)
    return spelt(m, text, lambda word: tuple(character(m, each) for each in word))


def is_better_spelt(m: Machine, text: Value) -> bool:
    """Whether a symbolic text is a short input of one length, or is made of bounded numbers."""
    spelling = spelling_of(m, text) if type(text) is Node else None
    if spelling is None or not _is_bounded(m, text):
        return False
    inputs = [spelling_of(m, each) for each in text.free if each.type == "str"]
    return spelling.word is not None or all(each and each.word is not None for each in inputs)


def _is_bounded(m: Machine, text: Node) -> bool:
    """Whether the numbers that a text writes out have bounds, at least over the reals."""
    parts = ir.postorder([text], lambda each: each.type == "str")
    numbers = (each.args[0] for each in parts if each.op in ("str.decimal", "str.format"))
    return all(max(map(abs, ir.bounds(each, m.box))) < math.inf for each in numbers)


def alphabet(m: Machine, text: Node) -> frozenset[str] | None:
    """Every character that a text of any length may hold."""
    found: set[str] = set()
    pending, seen = [text], set[Node]()
    while pending:
        part = pending.pop()
        if part in seen:
            continue
        seen.add(part)
        name = part.op.removeprefix("str.")
        if name == "const":
            found.update(part.data)
        elif name == "decimal":
            found.update("0123456789" if m.known(apply("ge", part.args[0], 0)) else "-0123456789")
        elif name in ("ite", "concat", "slice", "reverse", "repeat", "replace", "lstrip", "rstrip"):
            operands = part.args[::2] if name == "replace" else part.args
            pending += operands[:1] if "strip" in name else [a for a in operands if a.type == "str"]
        elif name == "sub":
            pending += part.args[::2]
        elif part in _languages(m):
            try:
                found |= pattern_of(_languages(m)[part]).alphabet()
            except Declined:
                return None
        else:
            return None
    return frozenset(found)


def by_specimen(
    m: Machine, text: Value, sort_of: Callable[[str], Hashable], use: Callable[[str, Word], Value]
) -> Value:
    """Use a real text whose characters are of the same sorts as those of a symbolic one."""

    def settle(word: Word, specimen: str, settled: Word) -> Value:
        if len(settled) == len(word):
            return use(specimen, settled)
        letter = word[len(settled)]

        def attempt(groups: Sequence[str]) -> Value:
            group = groups[0]
            narrowed = letter.changed(lambda each: each if each in group else group[0])
            go_on = partial(settle, word, specimen + group[0], (*settled, narrowed))
            if len(groups) == 1:
                return go_on()
            return m.branch(letter.test(group.__contains__), go_on, partial(attempt, groups[1:]))

        return attempt(_groups(letter, sort_of))

    def begin(word: Word) -> Value:
        if math.prod(len(_groups(each, sort_of)) for each in word) > MAX_SPECIMENS:
            raise Declined("takes symbolic text apart, which can be done in too many ways")
        return settle(word, "", ())

    if type(text) is str:
        return use(text, word_of(text))
    return spelt(m, text, begin, "takes apart symbolic text that may be long")


def _groups(letter: Letter, sort_of: Callable[[str], Hashable]) -> list[str]:
    groups: dict[Hashable, str] = {}
    for each in dict.fromkeys(letter.table):
        sort = sort_of(each)
        groups[sort] = groups.get(sort, "") + each
    return list(groups.values())
