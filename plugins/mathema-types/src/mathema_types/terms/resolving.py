"""Resolve the terms that this plugin reads. All but a comprehension become calls."""

from __future__ import annotations

import inspect
from dataclasses import replace
from typing import Any

from mathema.claims import Term
from mathema.semantics.reader import CONDITIONS, offered
from mathema.semantics.resolver import Bound, Resolver, passed

REDUCTIONS = ("sum", "fsum", "prod", "mean", "median", "min", "max", "var", "std", "norm")
REDUCTIONS += ("all", "any")  # type: ignore[assignment]


def resolve(resolver: Resolver, term: Term, bound: Bound) -> Term:
    """A term with every name resolved."""
    if term.kind == "each":
        return _comprehension(resolver, term.args[0], term.args[1:], bound)
    if term.kind == "call":
        return (
            _call(resolver, term, bound) if offered(term.value) else _along(resolver, term, bound)
        )
    args = [resolver.resolve(arg, bound) for arg in term.args]
    if term.kind == "choice":
        return Term("call", (_condition(args[0]), *args[1:]), "ite", term.at)
    name = "dot" if term.kind == "matmul" else f".{term.value}()"
    return Term("call", tuple(args), name, term.at)


def _condition(term: Term) -> Term:
    """After `if`, any value is true or false as it is in Python."""
    return term if term.kind in CONDITIONS else Term("call", (term,), ".truth", term.at)


def _comprehension(resolver: Resolver, body: Term, loops: tuple[Term, ...], bound: Bound) -> Term:
    target, collection, *conditions = loops[0].args
    # A name is marked with its place, so that it can never take over a variable inside a `let`.
    names = {t.value: f"{t.value}@{t.at}" for t in target.walk() if t.kind == "name"}
    inner = {**bound, **names}

    def pattern(term: Term) -> Any:
        return names[term.value] if term.kind == "name" else tuple(map(pattern, term.args))

    is_nested = len(loops) > 1
    args = (
        _comprehension(resolver, body, loops[1:], inner)
        if is_nested
        else resolver.resolve(body, inner),
        resolver.resolve(collection, bound),
        *(_condition(resolver.resolve(each, inner)) for each in conditions),
    )
    return Term("each", args, (pattern(target), is_nested), loops[0].at)


def _call(resolver: Resolver, term: Term, bound: Bound) -> Term:
    """A call with all of its arguments by position."""
    function = offered(term.value)
    assert function
    positional = [arg for arg in term.args if arg.kind != "keyword"]
    keywords = {arg.value: passed(arg) for arg in term.args if arg.kind == "keyword"}
    try:
        call = inspect.signature(function).bind(None, *positional, **keywords)
    except TypeError as error:
        raise resolver.error(f"this call does not fit `{term.value}`: {error}", term) from None
    call.apply_defaults()
    args = (
        resolver.resolve(arg, bound) if isinstance(arg, Term) else Term("object", value=arg)
        for arg in call.args[1:]
    )
    return replace(term, args=tuple(args))


def _along(resolver: Resolver, term: Term, bound: Bound) -> Term:
    (axis,) = (arg for arg in term.args if arg.kind == "keyword" and arg.value == "axis")
    others = tuple(arg for arg in term.args if arg is not axis)
    takes_more = term.value in ("var", "std")
    if term.value not in REDUCTIONS or (len(others) > 1 and not takes_more):
        raise resolver.error("`axis` goes with a reduction, as in `sum(A, axis=1)`", axis)
    whole = resolver.resolve(replace(term, args=others), bound)
    args = (Term("string", value=term.value), resolver.resolve(passed(axis), bound), *whole.args)
    return Term("call", args, ".along", term.at)
