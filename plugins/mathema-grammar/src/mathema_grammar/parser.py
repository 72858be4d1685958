"""`parse`: claim text to a `Statement`."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedToken
from lark.lexer import Lexer
from mathema.claims import Binding, Statement, Term
from mathema.errors import ClaimError

from . import limits
from .builder import Builder, Clause, mistake
from .domains import Reader
from .lexer import Lexeme, tokenize
from .mistakes import explain
from .printer import show_statement


def parse(text: str) -> Statement:
    """Parse a claim, or a bare term. A mistake raises `ClaimError` with its place in `text`."""
    try:
        _check_length(text)
        statement = _statement(*_reduce(tokenize(text), len(text.rstrip())))
        canonical = show_statement(statement)
        _check_length(canonical)
    except ClaimError as error:
        raise ClaimError(error.cause, text, error.at) from None
    return replace(statement, text=canonical, source=text)


class _Fed(Lexer):
    """Stands in for Lark's lexer, since tokens are fed to the parser one by one."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *state: object) -> Iterator[Token]:
        return iter(())


@cache
def _parser() -> tuple[Lark, dict[str, str]]:
    """The parser, and Lark's name for each token that the grammar spells out."""
    grammar = Path(__file__).with_name("claim.lark")
    # The tables are a pickle, so they are kept with the bytecode and never in a shared folder.
    tables = grammar.parent / "__pycache__" / f"claim.{sys.implementation.cache_tag}.lalr"
    lark = Lark(
        grammar.read_text(encoding="utf-8"),
        parser="lalr",
        lexer=_Fed,
        transformer=Builder(),
        keep_all_tokens=True,
        cache=str(tables),
    )
    return lark, {terminal.pattern.value: terminal.name for terminal in lark.terminals}


def _reduce(tokens: list[Lexeme], end: int) -> Any:
    lark, names = _parser()
    state = lark.parse_interactive("")
    for stop, (kind, text, at) in enumerate([*tokens, Lexeme("$END", "", end)]):
        try:
            result = state.feed_token(Token(names.get(kind, kind), text, at))
        except UnexpectedToken:
            raise mistake(explain(tokens, stop, _expected(tokens[:stop])), at) from None
    return result


def _expected(tokens: list[Lexeme]) -> set[str]:
    """The kinds of token that can follow these. The failed parser has already reduced too far."""
    lark, names = _parser()
    state = lark.parse_interactive("")
    for kind, text, at in tokens:
        state.feed_token(Token(names.get(kind, kind), text, at))
    kinds = {name: kind for kind, name in names.items()}
    return {kinds.get(name, name) for name in state.accepts()}  # type: ignore[no-untyped-call]


def _statement(clauses: list[Clause], relation: Term) -> Statement:
    lets, domains, premises, calls = (
        [item for keyword, items in clauses if keyword == wanted for item in items]
        for wanted in ("let", "for", "assuming", "after")
    )
    if len(calls) > 1:
        raise mistake("a claim has one `after`", calls[1].at)
    if calls and calls[0].kind != "call":
        raise mistake("`after` takes one call, as in `after f(x)`", calls[0].at)
    if calls and relation.kind == "always":
        raise mistake("`always` is about every state, so it takes no `after`", calls[0].at)
    if calls:
        relation = Term("after", (calls[0], relation), at=relation.at)
    bindings = sorted((binding for binding, _ in lets + domains), key=lambda binding: binding.at)
    _check_depth([relation, *premises, *(binding.term for binding in bindings)])
    reader = Reader(_distinct_names(bindings))
    read = {"in": reader.domain, "be": reader.either, "=": reader.value}
    return Statement(
        lets=tuple(replace(let, term=read[word](let.term)) for let, word in lets),
        domains=tuple(replace(each, term=read[word](each.term)) for each, word in domains),
        premises=tuple(map(reader.value, premises)),
        relation=reader.value(relation),
    )


def _distinct_names(bindings: Iterable[Binding]) -> set[str]:
    names: set[str] = set()
    for binding in bindings:
        if binding.name in names:
            raise mistake(f"`{binding.name}` is bound twice", binding.at)
        names.add(binding.name)
    return names


def _check_length(text: str) -> None:
    if len(text) > limits.LENGTH:
        cause = f"the claim is longer than the limit of {limits.LENGTH:,} characters"
        raise mistake(cause, None)


def _check_depth(terms: list[Term]) -> None:
    for _ in range(limits.DEPTH):
        terms = [arg for term in terms for arg in term.args]
    if terms:
        raise mistake(f"terms nest deeper than the limit of {limits.DEPTH}", terms[0].at)
