"""An `always` claim, and the ordinary claims about drivers that it is checked by."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from mathema.claims import DOMAIN_KINDS, Binding, Statement, Term
from mathema.errors import ClaimError, did_you_mean
from mathema.semantics.resolver import dotted
from mathema.sources.claim import Claim, parse

from .generating import generate

_CALL = Term("call", value="f")
_SELF = Term("name", value="self")
# A driver returns its object in a tuple, which is empty if the constructor refused.
_MADE, _REFUSED = (parse(text).relation for text in ("result[0]", "len(result) == 0"))


@dataclass(frozen=True)
class Built(Claim):
    """A claim that was put together from terms."""

    terms: Statement | None = None

    @property
    def statement(self) -> Statement:
        assert self.terms
        return self.terms


@dataclass(frozen=True)
class Clauses:
    """What a claim says about some parameters."""

    domains: tuple[Binding, ...] = ()
    premises: tuple[Term, ...] = ()

    def __add__(self, other: Clauses) -> Clauses:
        return Clauses(self.domains + other.domains, self.premises + other.premises)

    def renaming(self, names: Mapping[str, str]) -> Clauses:
        """The same with new names for some variables, so that a driver can make a call twice."""
        terms = {old: Term("name", value=new) for old, new in names.items()}
        domains = (
            Binding(with_head(b.name, names), _substituted(b.term, terms), b.at)
            for b in self.domains
        )
        return Clauses(tuple(domains), tuple(_substituted(each, terms) for each in self.premises))


def head(variable: str) -> str:
    """The parameter that a variable is, or is a field of."""
    return variable.partition(".")[0]


def with_head(variable: str, names: Mapping[str, str]) -> str:
    """A variable of a parameter that may have a new name."""
    first, dot, rest = variable.partition(".")
    return names.get(first, first) + dot + rest


def _names(term: Term) -> set[str]:
    return {each.value for each in term.walk() if each.kind == "name"}


def lengths(domains: Sequence[Binding]) -> set[str]:
    """The names that these domains use for the lengths of vectors."""
    arrays = (term for each in domains for term in each.term.walk() if term.kind == "array")
    return {size.value for each in arrays for size in each.args[1:] if size.kind == "name"}


def _substituted(term: Term, meanings: Mapping[str, Term]) -> Term:
    if term.kind == "name":
        return meanings.get(term.value, term)
    if term.kind == "language":
        return term
    return replace(term, args=tuple(_substituted(arg, meanings) for arg in term.args))


class Invariant:
    """Raises `ClaimError` for a mistake that shows without the class's methods."""

    def __init__(self, cls: type, claim: Claim) -> None:
        self.cls, self.claim = cls, claim
        statement = claim.statement
        ranging = [each for each in statement.lets if each.term.kind in DOMAIN_KINDS]
        self.domains = (*statement.domains, *ranging)
        of_self: dict[str, Term] = {}  # written out, since `self` is another term in each driver
        self.lets: list[Binding] = []
        for binding in (each for each in statement.lets if each not in ranging):
            term = _substituted(binding.term, of_self)
            if "self" in _names(term):
                of_self[binding.name] = term
            else:
                self.lets.append(binding)
        self.relation = _substituted(statement.relation.args[0], of_self)
        premises = [_substituted(each, of_self) for each in statement.premises]
        self.premises = [each for each in premises if not _is_definedness(each)]
        self.allows_errors = len(self.premises) < len(premises)
        self._readers: dict[str, Callable[..., Any]] = {}
        self._validate()

    def error(self, cause: str, at: Term | Binding) -> ClaimError:
        """A mistake at a place in the claim."""
        return ClaimError(cause, self.claim.statement.source, at.at)

    def _validate(self) -> None:
        if "self" not in _names(self.relation):
            cause = "the relation never reads `self`, so it would check nothing"
            raise self.error(f"{cause}; write it as in `always self.size >= 0`", self.relation)
        for term in self.relation.walk():
            if term.kind in ("call", "prime", "name") and term.value in ("f", "old", "result"):
                cause = f"`always` is about one state, so `{term.value}` has no meaning in it"
                raise self.error(cause, term)
        for each in (*self.domains, *self.lets):
            if head(each.name) == "self":
                cause = "under `always`, fields get their values from the constructor and methods"
                raise self.error(f"{cause}; give their parameters the domains", each)
        for premise in self.premises:
            if "self" in _names(premise):
                cause = "under `always`, a premise is about parameters, not about `self`"
                raise self.error(f"{cause}; let the method refuse the call instead", premise)

    def clauses(self, parameters: Collection[str], of_any_step: Collection[str]) -> Clauses:
        """Those that are about these parameters alone."""
        own = [each for each in self.domains if head(each.name) in parameters]
        known = {*parameters, *lengths(own)}
        variables = {*of_any_step, *lengths(self.domains)}
        premises = (p for p in self.premises if set() < _names(p) & variables <= known)
        return Clauses(tuple(b for b in self.domains if head(b.name) in known), tuple(premises))

    def require_used(self, used: Sequence[Clauses], parameters: Collection[str]) -> None:
        """A clause that applies to no step is a mistake."""
        for binding in self.domains:
            if not any(binding in each.domains for each in used):
                name = head(binding.name)
                cause = f"no public method of `{self.cls.__name__}` has a parameter `{name}`"
                raise self.error(cause + did_you_mean(name, parameters), binding)
        for premise in self.premises:
            if not any(premise in each.premises for each in used):
                raise self.error("no one method has the parameters of this premise", premise)

    def calling(self, clauses: Clauses) -> Claim:
        """A claim that only calls its function."""
        return self._built(clauses, Term("call", (_CALL,), "raises"), {})

    def after(
        self, clauses: Clauses, extra: Sequence[Term] = (), state: Callable[..., Any] | None = None
    ) -> Claim:
        """That a driver's object meets the relations, given that the one from `state` does."""
        relations = [*extra, self.relation]
        whole = reduce(lambda a, b: Term("and", (a, b), at=b.at), relations)
        kept = Term("or", (_REFUSED, self._about(whole, _MADE)))
        if state:
            before = Term("call", value="_state")
            clauses += Clauses(premises=tuple(self._about(each, before) for each in relations))
        return self._built(
            clauses, Term("after", (_CALL, kept)), {"_state": state} if state else {}
        )

    def only_after(self, clauses: Clauses) -> Claim:
        """A claim that lifts a driver, and says nothing of its object."""
        return self._built(clauses, Term("after", (_CALL, _REFUSED)), {})

    def _built(self, clauses: Clauses, relation: Term, funcs: Mapping[str, Any]) -> Claim:
        claim = self.claim
        terms = replace(
            claim.statement,
            relation=relation,
            lets=tuple(self.lets),
            domains=clauses.domains,
            premises=clauses.premises,
        )
        funcs = {**claim.funcs, **self._readers, **funcs}
        return Built(claim.text, claim.name, "both", claim.tolerance, funcs, terms=terms)

    def _about(self, term: Term, subject: Term) -> Term:
        """A term with `subject` for `self`. What a claim cannot read itself, a function does."""
        path = dotted(term)
        if term == _SELF:
            return subject
        if term.kind == "call" and term.value == "len" and term.args == (_SELF,):
            return self._read("len(self)", subject, term)
        if head(path) == "self" and (path.count(".") > 1 or path.startswith("self._")):
            return self._read(path, subject, term)
        return replace(term, args=tuple(self._about(arg, subject) for arg in term.args))

    def _read(self, expression: str, subject: Term, written: Term) -> Term:
        if expression not in self._readers:
            body = [f"return {expression.replace('self', 'it', 1)}"]
            self._readers[expression] = generate(self.cls, {"it": None}, body)
        return Term("call", (subject,), expression, written.at)


def _is_definedness(premise: Term) -> bool:
    return premise.kind == "call" and premise.value == "is_defined"
