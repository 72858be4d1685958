"""What the graph asks of text, as arithmetic on words."""

from __future__ import annotations

from collections.abc import Sequence

from mathema import ir
from mathema.ir import FALSE, Declined, Node, apply

from .letters import Word
from .regular import pattern_of

_OF_EVERY_CHARACTER = ("isalnum", "isalpha", "isascii", "isdecimal", "isdigit", "isnumeric")
_OF_EVERY_CHARACTER += ("isprintable", "isspace")  # type: ignore[assignment]
_PATTERNS = ("fullmatch", "match", "search")


def is_question(node: Node) -> bool:
    """Whether a node is a number or a truth that is read straight from text."""
    return node.type != "str" and not node.binds and any(arg.type == "str" for arg in node.args)


def texts_of(question: Node) -> Sequence[Node]:
    """The operands that have to be spelt out."""
    name, (first, *rest) = question.op.removeprefix("str."), question.args
    if name in _PATTERNS:
        return [first]
    return question.args if name not in ("contains", "find") or first.op != "const" else rest


def answer(question: Node, words: Sequence[Word]) -> Node:
    """A question's value, where its `texts_of` are these words."""
    name, word = question.op.removeprefix("str."), words[0]
    if name == "len":
        return ir.const(len(word))
    if name in _PATTERNS and question.args[1].op == "const":
        return pattern_of(question.args[1].data).finds(name, word)
    if name in ir.strings.TESTS:
        return _passes(name, word)
    if name in ("contains", "find") and len(words) == 1:
        return _in_constant(name, question.args[0].data, word)
    if len(words) != 2:
        raise Declined("this question about text is not spelt out")
    part = words[1]
    if name in ("eq", "ne"):
        return same(word, part) if name == "eq" else apply("not", same(word, part))
    if name in ("startswith", "endswith"):
        start = 0 if name == "startswith" else max(len(word) - len(part), 0)
        return same(word[start : start + len(part)], part)
    places = [same(word[at : at + len(part)], part) for at in range(len(word) - len(part) + 1)]
    if name == "contains":
        return ir.disjunction(places)
    if name == "find":
        return _first(places)
    if name == "count" and len(part) == 1:
        return ir.Vector.of([each for each in places if each is not FALSE]).reduce("sum")
    raise Declined("this question about text is not spelt out")


def same(a: Word, b: Word) -> Node:
    """`a == b`."""
    if len(a) != len(b):
        return FALSE
    return ir.conjunction(x.equals(y) for x, y in zip(a, b, strict=True))


def compared(op: str, a: Word, b: Word) -> Node:
    """An ordering of two words."""
    result = ir.const(ir.COMPARE[op](len(a), len(b)))
    for x, y in reversed(list(zip(a, b, strict=False))):
        if len(y.table) == 1:
            decides = x.test(lambda each: ir.COMPARE[op](each, y.table))  # noqa: B023
        else:
            decides = apply(op, x.number(ord), y.number(ord))
        result = apply("ite", x.equals(y), result, decides)
    return result


def _first(places: Sequence[Node]) -> Node:
    result = ir.const(-1)
    for at in reversed(range(len(places))):
        result = apply("ite", places[at], at, result)
    return result


def _in_constant(name: str, whole: str, part: Word) -> Node:
    if len(part) == 1:
        return part[0].number(whole.find) if name == "find" else part[0].test(whole.__contains__)
    places = [
        ir.conjunction(each.test(whole[at + i].__eq__) for i, each in enumerate(part))
        for at in range(len(whole) - len(part) + 1)
    ]
    return _first(places) if name == "find" else ir.disjunction(places)


def _passes(name: str, word: Word) -> Node:
    test = getattr(str, name)
    if not word:
        return ir.const(test(""))
    if len(word) == 1 or name in _OF_EVERY_CHARACTER:
        return ir.conjunction(each.test(test) for each in word)
    if name not in ("islower", "isupper"):
        raise Declined("this question about text is not spelt out")
    cased = "a" if name == "islower" else "A"
    none_against = ir.conjunction(each.test(lambda c: test(cased + c)) for each in word)
    return apply("and", none_against, ir.disjunction(each.test(test) for each in word))
