"""The `match` statement."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial

from mathema.ir import Declined, Value

from . import arithmetic, attributes, expressions, indexing, names, operators, sequences, slicing
from .classes import lookup
from .machine import Machine
from .sorts import CLASS, SEQUENCE, sort_of
from .values import Cell, Choice, Scope, is_key, kind_of

_MATCH_THEMSELVES = (bool, int, float, str, bytes, tuple, list, dict, set, frozenset)
Check = Callable[[], Value]


def run_match(
    m: Machine, scope: Scope, node: ast.Match, run: Callable[[list[ast.stmt]], None]
) -> None:
    """Pass the block of the first case that fits to `run`."""

    def attempt(subject: Value, cases: Sequence[ast.match_case]) -> None:
        if not cases:
            return
        case, captured = cases[0], {name: m.cell() for name in _captures(cases[0].pattern)}

        def accept() -> Value:  # names are bound only once the whole pattern has matched
            for name, cell in captured.items():
                names.store(m, scope, name, m.heap[cell])
            return case.guard is None or expressions.test(m, scope, case.guard)

        fits = partial(_Matcher(m, scope, captured).fits, case.pattern, subject)
        m.branch(
            _all(m, [fits, accept]), lambda: run(case.body), lambda: attempt(subject, cases[1:])
        )

    m.split(expressions.evaluate(m, scope, node.subject), lambda one: attempt(one, node.cases))


def _captures(pattern: ast.pattern) -> list[str]:
    found = (getattr(n, "name", None) or getattr(n, "rest", None) for n in ast.walk(pattern))
    return [name for name in found if name]


def _distinct(keys: Sequence[Value]) -> Sequence[Value]:
    if not all(map(is_key, keys)):
        raise Declined("a key in this pattern is not a constant")
    if len(set(keys)) < len(keys):
        raise Declined("this pattern asks for one part twice")
    return keys


def _all(m: Machine, checks: Sequence[Check]) -> Value:
    return not checks or m.branch(checks[0](), lambda: _all(m, checks[1:]), lambda: False)


class _Matcher:
    def __init__(self, m: Machine, scope: Scope, captured: dict[str, Cell]) -> None:
        self.m, self.captured = m, captured
        self.value = partial(expressions.evaluate, m, scope)

    def fits(self, node: ast.pattern, subject: Value) -> Value:
        m = self.m
        if type(subject) is Choice:
            return m.split(subject, partial(self.fits, node))
        if isinstance(node, ast.MatchValue):
            return operators.truth(m, operators.binary(m, "eq", subject, self.value(node.value)))
        if isinstance(node, ast.MatchSingleton):
            return operators.identical(m, subject, node.value)
        if isinstance(node, ast.MatchOr):
            misses = [partial(self.misses, each, subject) for each in node.patterns]
            return arithmetic.negate(_all(m, misses))
        if isinstance(node, ast.MatchAs | ast.MatchStar):
            if node.name:
                m.heap[self.captured[node.name]] = subject
            inner = getattr(node, "pattern", None)
            return inner is None or self.fits(inner, subject)
        if isinstance(node, ast.MatchSequence):
            return self.sequence(node.patterns, subject)
        if isinstance(node, ast.MatchClass):
            if sort_of(self.value(node.cls)) not in CLASS:
                raise Declined("this pattern does not name a plain class")
            test = partial(m.call, isinstance, subject, self.value(node.cls))
            return _all(m, [test, partial(self.fields, node, subject)])
        if isinstance(node, ast.MatchMapping) and kind_of(subject) is dict and not node.rest:
            keys = _distinct([self.value(key) for key in node.keys])
            found = [partial(indexing.contains, m, subject, key) for key in keys]
            values = partial(map, partial(indexing.subscript, m, subject), keys)
            return _all(m, [*found, lambda: self.each(node.patterns, list(values()))])
        raise Declined("this pattern is not lifted")

    def misses(self, node: ast.pattern, subject: Value) -> Value:
        return arithmetic.negate(self.fits(node, subject))

    def each(self, patterns: Sequence[ast.pattern], parts: Sequence[Value]) -> Value:
        pairs = zip(patterns, parts, strict=True)
        return _all(self.m, [partial(self.fits, pattern, part) for pattern, part in pairs])

    def sequence(self, patterns: Sequence[ast.pattern], subject: Value) -> Value:
        m, count = self.m, len(patterns)
        if sort_of(subject) not in SEQUENCE:
            if kind_of(subject) not in (*_MATCH_THEMSELVES, type(None)):
                raise Declined(f"whether a `{kind_of(subject).__name__}` is a sequence")
            return False
        star = next((i for i, each in enumerate(patterns) if type(each) is ast.MatchStar), None)
        op, wanted = ("eq", count) if star is None else ("ge", count - 1)
        sized = partial(operators.binary, m, op, sequences.length(m, subject), wanted)
        return _all(
            m, [sized, lambda: self.each(patterns, slicing.unpack(m, subject, count, star))]
        )

    def fields(self, node: ast.MatchClass, subject: Value) -> Value:
        cls = self.value(node.cls)
        if cls in _MATCH_THEMSELVES and len(node.patterns) == 1 and not node.kwd_attrs:
            return self.fits(node.patterns[0], subject)
        declared = lookup(cls, "__match_args__")
        positional = declared[: len(node.patterns)] if type(declared) is tuple else ()
        if len(positional) < len(node.patterns) or any(type(n) is not str for n in positional):
            raise Declined("this class does not name a part for each pattern")
        wanted = _distinct((*positional, *node.kwd_attrs))
        with self.m.not_following(AttributeError):  # which only makes the pattern miss
            parts = [attributes.attribute(self.m, subject, name) for name in wanted]
        return self.each([*node.patterns, *node.kwd_patterns], parts)
