"""Says in plain words why the parser stopped at a token."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Sequence

from mathema.errors import did_you_mean

from .lexer import CLAUSES, Lexeme
from .symbols import ASCII

_SHAPE = "as in `for x in [0, 1], f(x) >= 0`"
_ADVICE = {
    "=": "write `==` to compare; `=` only follows a name in a `let` or a call",
    "!==": "write `!=` for unequal, or `n! == ...` for a factorial",
    "!!": "there is no double factorial; write `(n!)!` for a factorial of a factorial",
    "->": "write `=>` for implication, or `lim(f(x), x, a)` for a limit",
    "&": "write `and`; a claim has no bitwise operators",
    "~": "write `~=` for nearly equal, or `not`",
    "‖": "write `norm(v)` for a norm",
    ";": f"separate clauses with commas, {_SHAPE}",
}
_NO_ELSE = "a choice needs an `else`, as in `x if x > 0 else 0`"
_OPERANDS = ("NAME", "NUMBER", "STRING", "(", "√", "ROOT")


def explain(tokens: Sequence[Lexeme], stop: int, expected: Collection[str]) -> str:
    """Why `tokens[stop]` cannot come next. `stop` is past the end if the text ran out."""
    if not tokens:
        return "the claim is empty"
    if stop == len(tokens):
        return _explain_end(tokens, expected)
    token, before = tokens[stop], tokens[stop - 1] if stop else Lexeme("", "", 0)
    if "else" in expected and token.kind in (",", "THEN", ")", "]"):
        return _NO_ELSE
    if token.kind == "for" and "TIMES" in expected and _is_in_brackets(tokens[:stop]):
        return "a comprehension needs brackets of its own, as in `sum(x for x in xs)`"
    if before.text == "%" and stop > 1 and tokens[stop - 2].kind == "NUMBER":
        return "`%` is a remainder; write a share as the number that the function takes"
    if "raises" in (before.text, token.text) and token.kind in _OPERANDS:
        return "write `raises(f(x), ValueError)` to claim that a call raises"
    if token.kind in _ADVICE:
        return _ADVICE[token.kind]
    if token.kind == "THEN" and "THEN" not in expected and tokens[0].kind not in CLAUSES:
        return f"the clauses come first and the relation last, {_SHAPE}"
    if token.kind in CLAUSES:
        return f"`{token.text}` starts a clause, before the relation and after a comma, {_SHAPE}"
    if token.kind == ":":
        is_slice = any(earlier.kind == "[" for earlier in tokens[:stop]) and "]" in expected
        return "a slice has three parts at most" if is_slice else f"write a comma here, {_SHAPE}"
    starts_clause = stop <= 1 or tokens[stop - 2].kind in (",", "THEN")
    is_word = before.kind == "NAME" and starts_clause and token.kind in _OPERANDS
    if is_word and (hint := did_you_mean(before.text, CLAUSES)):
        return f"`{before.text}` does not start a clause{hint}"
    if "TIMES" not in expected and before.kind == "NAME":
        if "in" in expected:
            return f"expected `in` and a domain for each variable, {_SHAPE}"
        if "be" in expected:
            return "expected `be` or `=`, as in `let c be [0, 5]`"
    if "TIMES" in expected and token.kind in _OPERANDS:
        return _explain_neighbours(tokens, stop)
    if token.kind == "," and "TIMES" in expected:
        return "a claim has one relation; join several with `and`"
    if token.kind.startswith("\\") and len(token.kind) > 1:
        commands = [symbol for symbol in ASCII if symbol.startswith("\\")]
        return f"unknown LaTeX command `{token.text}`{did_you_mean(token.text, commands)}"
    if "NUMBER" in expected:
        return f"expected a term, not {_quoted(token)}"
    return f"did not expect {_quoted(token)} here"


def _is_in_brackets(tokens: Sequence[Lexeme]) -> bool:
    kinds = [token.kind for token in tokens]
    return sum(map(kinds.count, "([{")) > sum(map(kinds.count, ")]}"))


def _explain_end(tokens: Sequence[Lexeme], expected: Collection[str]) -> str:
    if "TIMES" not in expected:
        return f"the claim ends too soon, after {_quoted(tokens[-1])}"
    if "else" in expected:
        return _NO_ELSE
    if "|" in expected:
        return "a `|` is never closed"
    return f"the clauses need a comma and a relation after them, {_SHAPE}"


def _explain_neighbours(tokens: Sequence[Lexeme], stop: int) -> str:
    before, token = tokens[stop - 1], tokens[stop]
    if token.kind == "(" and stop > 1 and tokens[stop - 2].kind == ".":
        return f"a dotted name cannot be called; write `{before.text}(...)`, or name it with `let`"
    if before.kind == "NUMBER" and token.kind == "NAME" and _touch(before, token):
        return f"write `{before.text}*{token.text}` to multiply"
    return f"expected an operator, such as `*`, or a comma before {_quoted(token)}"


def _touch(first: Lexeme, second: Lexeme) -> bool:
    return first.at + len(first.text) == second.at


def _quoted(token: Lexeme) -> str:
    if token.kind == "STRING":
        return "a string"
    if token.text.isprintable():
        return f"`{token.text}`"
    return f"the character U+{ord(token.text[0]):04X} {unicodedata.name(token.text[0], '')}".strip()
