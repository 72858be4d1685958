"""Comprehensions and choices.

Every element is read, with no short cut. A graph has no vector for a comprehension with an `if`,
so a reduction over one puts a neutral value in place of each element that is left out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from mathema import ir
from mathema.claims import Term
from mathema.ir import Declined, Node, Vector
from mathema.semantics.allowance import Policy
from mathema.semantics.graph_reader import SymbolicReader
from mathema.semantics.reader import CONDITIONS, Closure, Env, Reader
from mathema.semantics.value_reader import Truth, weakness

from .collections import iterated

PASS_COST = 20  # of one pass through a loop, in elements of a vector
_NEUTRAL = {"sum": 0, "fsum": 0, "prod": 1, "len": 0, "all": True, "any": False}
_EXTREMES = {"min": ("least", "greatest"), "max": ("greatest", "least")}


class _Loop:
    """One `for` of a comprehension, with those after it."""

    def __init__(self, reader: Reader, term: Term) -> None:
        body, collection, *conditions = term.args
        self.reader, (self._target, is_nested) = reader, term.value
        self._position = f"position@{term.at}"  # lets a run's call be matched with the graph's
        self._collection = reader.value(collection)
        self._keeps = reader.value(conditions[0]) if conditions else None
        self.inner = _Loop(reader, body) if is_nested else None
        self.body: Term = self.inner.body if self.inner else body
        self.is_plain = not (conditions or is_nested)

    def _entered(self, env: Env, position: Any, element: Any) -> Env:
        return {**env, self._position: position, **dict(self._unpacked(self._target, element))}

    def _unpacked(self, target: Any, value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(target, str):
            yield target, value
            return
        parts = iterated(self.reader, value)
        parts = parts.elements() if isinstance(parts, Vector) else parts
        if parts is None or len(parts) != len(target):
            raise TypeError(f"an element does not have {len(target)} parts to unpack")
        for name, part in zip(target, parts, strict=True):
            yield from self._unpacked(name, part)

    def scopes(self, env: Env) -> Iterator[Env]:
        """On real values, the environment of each element that is kept."""
        elements = iterated(self.reader, self._collection(env))
        self.reader.spend(PASS_COST * len(elements))
        for position, element in enumerate(elements):
            scope = self._entered(env, position, element)
            if self._keeps is None or self._keeps(scope):
                yield from self.inner.scopes(scope) if self.inner else [scope]

    def vector(self, env: Env, body: Closure, neutral: Any = None) -> Any:
        """As graphs, the value of `body` at each position, or `neutral` where it is left out."""
        elements = iterated(self.reader, self._collection(env))

        def element(position: Node) -> Any:
            scope = self._entered(env, position, elements.at(position))
            if self._keeps is None:
                return body(scope)
            return self.reader.choose(self._keeps(scope), lambda: body(scope), lambda: neutral)

        return self.reader.tabulate(elements.length, element)

    def folded(self, env: Env, op: str, body: Closure, neutral: Any) -> Any:
        """As a graph, a reduction over the elements that are kept."""
        inner = self.inner
        each = (lambda scope: inner.folded(scope, op, body, neutral)) if inner else body
        total = self.reader.reduce(op, self.vector(env, each, ir.node(neutral)))
        is_regrouped = inner and op in ("sum", "prod") and ir.node(total).type == "real"
        return ir.library("the claim's sum", total) if is_regrouped else total


def value(reader: Reader, term: Term) -> Closure:
    """A comprehension, or a call of one."""
    loop = _Loop(reader, term if term.kind == "each" else term.args[0])
    body = reader.value(loop.body)
    finish: Callable[[Any], Any] = (
        reader.function(term) if term.kind == "call" else lambda vector: vector
    )
    if not isinstance(reader, SymbolicReader):
        return lambda env: finish([body(scope) for scope in loop.scopes(env)])
    if loop.is_plain:
        return lambda env: finish(loop.vector(env, body))
    name = term.value if term.kind == "call" else ""
    if name in _EXTREMES and not loop.inner:
        return _extreme(reader, loop, body, *_EXTREMES[name])
    if name not in _NEUTRAL:
        raise Declined("a comprehension with `if` or several `for`s is only proven when reduced")
    op = "sum" if name in ("fsum", "len") else name

    def part(scope: Env) -> Any:
        element = body(scope)
        if name == "len":
            return 1
        return reader.truth(element) if op in ("all", "any") else reader.total(op, element)

    return lambda env: loop.folded(env, op, part, _NEUTRAL[name])


def _extreme(reader: SymbolicReader, loop: _Loop, body: Closure, op: str, other: str) -> Closure:
    def part(scope: Env) -> Any:
        return ir.number(body(scope))

    def read(env: Env) -> Any:
        has_any = loop.folded(env, "any", lambda scope: ir.TRUE, False)
        reader.require(has_any, ValueError, "an empty vector has no extreme")
        return loop.folded(env, op, part, loop.folded(env, other, part, 0))

    return read


def relation(reader: Reader, term: Term, policy: Policy) -> Closure | None:
    """A choice between relations, or `all` or `any` of one. Its comparisons keep their leeway."""
    if not _holds_relations(term):
        return None
    if term.value == "ite":
        return _choice(reader, term, policy)
    loop = _Loop(reader, term.args[0])
    holds = reader.condition(loop.body, policy)
    if isinstance(reader, SymbolicReader):
        return lambda env: loop.folded(env, term.value, holds, term.value == "all")

    def every(env: Env) -> Any:
        scopes = list(loop.scopes(env))
        reader.bounding(scopes)
        return reader.every(scopes, holds)

    def some(env: Env) -> Truth:
        return max(map(holds, loop.scopes(env)), key=weakness, default=Truth(False, False, -1.0))

    return every if term.value == "all" else some


def _holds_relations(term: Term) -> bool:
    if term.kind != "call":
        return term.kind in CONDITIONS
    if term.value == "ite":
        return term.args[0].kind in CONDITIONS | {"call"} and any(
            map(_holds_relations, term.args[1:])
        )
    if term.value not in ("all", "any") or term.args[0].kind != "each":
        return False
    each = term.args[0]
    while each.value[1]:
        each = each.args[0]
    return _holds_relations(each.args[0])


def _choice(reader: Reader, term: Term, policy: Policy) -> Closure:
    test: Callable[[Env], Any] = reader.value(replace(term, args=term.args[:1], value=".truth"))
    yes, no = (reader.condition(each, policy) for each in term.args[1:])
    return lambda env: reader.choose(test(env), lambda: yes(env), lambda: no(env))
