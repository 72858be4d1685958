"""One method for each rule of the grammar. Domains are still plain terms here."""

from __future__ import annotations

from typing import Any

from lark import Token, Transformer
from mathema.claims import Binding, Term
from mathema.errors import ClaimError

from .printer import BINARY, COMPARISONS
from .symbols import GREEK_FUNCTIONS, variable_name

Parts = list[Any]  # the tokens and terms that a rule matched, in order
Clause = tuple[str, list[Any]]  # a keyword, and its bindings or premises

_BINARY = {symbol: kind for kind, (symbol, _) in BINARY.items()} | {"subset": "subset"}
_COMPARISONS = {symbol: name for name, symbol in COMPARISONS.items()}
_CONSTANTS = ("oo", "nan", "True", "False", "None")
_LOOSENED = ("compare", "in", "not in", "equivalent", "and", "or", "implies", "not")


def mistake(cause: str, at: int | None) -> ClaimError:
    """An error whose text `parse` fills in."""
    return ClaimError(cause, at=at)


def _term(kind: str, parts: Parts, value: Any = None, at: int | None = None) -> Term:
    if at is None:
        at = parts[0].at if isinstance(parts[0], Term) else parts[0].start_pos
    return Term(kind, tuple(part for part in parts if isinstance(part, Term)), value, at)


def _ungroup(term: Term) -> Term:
    """LaTeX groups with braces, as in `x^{2}` and `R^{m,n}`."""
    if term.kind != "set" or not term.args:
        return term
    return term.args[0] if len(term.args) == 1 else Term("tuple", term.args, at=term.at)


def _without_keywords(term: Term) -> Term:
    for arg in term.args:
        if arg.kind == "keyword":
            raise mistake("`=` names an argument of a call; write `==` to compare", arg.at)
    return term


class Builder(Transformer[Token, Any]):
    """Builds terms as the parser reduces, so that no step recurses."""

    def start(self, parts: Parts) -> tuple[list[Clause], Term]:
        return parts[:-1:2], parts[-1]

    def clause(self, parts: Parts) -> Clause:
        return parts[0].value, parts[1::2]

    def binding(self, parts: Parts) -> tuple[Binding, str]:
        first, *fields = (token.value for token in parts[:-2:2])
        if (name := variable_name(first)) in _CONSTANTS:
            raise mistake(f"`{first}` is a constant and cannot be a variable", parts[0].start_pos)
        return Binding(".".join([name, *fields]), parts[-1], parts[0].start_pos), parts[-2].value

    def bound(self, parts: Parts) -> tuple[Binding, str]:
        if variable_name(parts[1].value) != "oo":
            raise mistake("only `|inf|` can be named between bars", parts[1].start_pos)
        return Binding("|inf|", parts[-1], parts[0].start_pos), "="

    def binary(self, parts: Parts) -> Term:
        return _term(_BINARY[parts[1].value], parts)

    def always(self, parts: Parts) -> Term:
        return _term("always", parts)

    def choice(self, parts: Parts) -> Term:
        yes, condition, no = parts[::2]
        return Term("choice", (condition, yes, no), at=yes.at)

    def each(self, parts: Parts) -> Term:
        return _term("each", parts)

    def loop(self, parts: Parts) -> Term:
        return _term("loop", parts)

    def targets(self, parts: Parts) -> Term:
        names = [each for part in parts[::2] for each in part.walk() if each.kind == "name"]
        for position, name in enumerate(names):
            if name.value in _CONSTANTS:
                raise mistake(f"`{name.value}` is a constant and cannot be a variable", name.at)
            if name.value != "_" and name in names[:position]:
                raise mistake(f"`{name.value}` is bound twice", name.at)
        return _term("tuple", parts) if parts[1:] else parts[0]

    def listed(self, parts: Parts) -> Term:
        if parts[0] + parts[2] not in ("()", "[]"):
            raise mistake(f"`{parts[2]}` cannot close `{parts[0]}`", parts[2].start_pos)
        inner: Term = parts[1]
        return inner

    def method(self, parts: Parts) -> Term:
        return _term("method", parts, parts[2].value)

    def prefix(self, parts: Parts) -> Term:
        operand: Term = parts[1]
        if parts[0] == "√":
            return self.root(parts)
        return operand if parts[0] == "+" else _term("neg" if parts[0] == "-" else "not", parts)

    def root(self, parts: Parts) -> Term:
        return _term("call", parts, "sqrt")

    def power(self, parts: Parts) -> Term:
        return _term("pow", [parts[0], _ungroup(parts[2])])

    def compare(self, parts: Parts) -> Term:
        return _term("compare", parts, tuple(_COMPARISONS[sign.value] for sign in parts[1::2]))

    def member(self, parts: Parts) -> Term:
        return _term("not in" if parts[1] == "not" else "in", parts)

    def within(self, parts: Parts) -> Term:
        if parts[0].kind not in _LOOSENED:
            cause = "`within` follows a comparison, as in `f(x) == sin(x) within 1e-9`"
            raise mistake(cause, parts[1].start_pos)
        return _term("within", parts, "relative" if len(parts) == 4 else "absolute")

    def equivalent(self, parts: Parts) -> Term:
        for side in parts[::2]:
            if side.kind != "name":
                raise mistake("`=:=` joins the names of two functions, as in `f =:= g`", side.at)
        return _term("equivalent", parts)

    def policy(self, parts: Parts) -> Term:
        call, policy = parts
        shape = (call.kind, call.value, [arg.kind for arg in call.args])
        if shape != ("call", "missing", ["name", "name"]):
            raise mistake(f"a policy is written `missing(f, x) {policy}`", call.at)
        return Term("policy", call.args, policy.value, call.at)

    def factorial(self, parts: Parts) -> Term:
        return _term("factorial", parts)

    def field(self, parts: Parts) -> Term:
        return _term("field", parts, parts[2].value)

    def index(self, parts: Parts) -> Term:
        return _term("index", parts)

    def slice(self, parts: Parts) -> Term:
        colon = next(part for part in parts if isinstance(part, Token))
        absent = Term("name", value="None", at=colon.start_pos or 0)
        ends = [absent]
        for part in parts:
            if isinstance(part, Token):
                ends.append(absent)
            else:
                ends[-1] = part
        return _term("slice", ends[:2] if ends[2:] == [absent] else ends)

    def number(self, parts: Parts) -> Term:
        return _term("number", parts, parts[0].value)

    def string(self, parts: Parts) -> Term:
        return _term("string", parts, parts[0].value)

    def name(self, parts: Parts) -> Term:
        return _term("name", parts, variable_name(parts[0].value))

    def keyword(self, parts: Parts) -> Term:
        return _term("keyword", parts, parts[0].value)

    def call(self, parts: Parts) -> Term:
        name = GREEK_FUNCTIONS.get(parts[0].value) or variable_name(parts[0].value)
        if parts[1].type == "PRIMES":
            term = _term("prime", parts, (name, len(parts[1])))
        else:
            term = _term("call", parts, name)
        named: set[str] = set()
        for arg in term.args:
            if arg.kind == "keyword":
                if arg.value in named:
                    raise mistake(f"the argument `{arg.value}` is given twice", arg.at)
                named.add(arg.value)
            elif named:
                raise mistake("a positional argument cannot follow a keyword argument", arg.at)
        return term

    def absolute(self, parts: Parts) -> Term:
        return _term("abs", parts)

    def braces(self, parts: Parts) -> Term:
        return _without_keywords(_term("set", parts))

    def brackets(self, parts: Parts) -> Term:
        term = _without_keywords(_term("list" if parts[0] == "[" else "tuple", parts))
        is_open = (parts[0] == "(", parts[-1] == ")")
        if is_open[0] == is_open[1]:
            is_group = is_open[0] and len(parts) == 3
            return term.args[0] if is_group else term
        if len(term.args) != 2:
            raise mistake(f"`{parts[-1]}` cannot close `{parts[0]}`", parts[-1].start_pos)
        return _term("interval", parts, is_open)
