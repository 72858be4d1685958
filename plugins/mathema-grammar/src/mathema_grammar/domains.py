"""Reads a term as a domain where its position calls for one, and refuses a domain elsewhere."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from mathema.claims import Term

from .builder import mistake
from .printer import show

_SPACES = ("R", "Z", "N", "C")
_ONLY_DOMAINS = ("interval", "set", "subset", "without", "step")
_EXPECTED = "expected a domain, such as `[0, 1]`, `R`, `Z`, `{1, 2}` or `L[unicode]`"


class Reader:
    """`variables` are the names that the claim binds; they shadow `R`, `Z`, `N`, `C` and `L`."""

    def __init__(self, variables: Collection[str]) -> None:
        self.variables = variables

    def value(self, term: Term) -> Term:
        """A term in a place where no domain may stand."""
        if term.kind in _ONLY_DOMAINS:
            raise mistake("a domain can only follow `in` or `be`", term.at)
        if term.kind in ("in", "not in"):
            return replace(term, args=(self.value(term.args[0]), self.either(term.args[1])))
        return self._with_values(term)

    def either(self, term: Term) -> Term:
        """A domain if the term can be one, and otherwise a value."""
        return self.domain(term) if self._is_domain(term) else self.value(term)

    def domain(self, term: Term) -> Term:
        """A term that must be a domain."""
        if term.kind in ("interval", "set"):
            return self._with_values(term)
        if _is_pair(term):
            is_open = term.kind == "tuple"
            return self._with_values(replace(term, kind="interval", value=(is_open, is_open)))
        if term.kind == "name" and term.value in _SPACES:
            return replace(term, kind="space")
        if term.kind == "pow":
            return _array(self.domain(term.args[0]), _dimensions(term.args[1]))
        if term.kind == "subset":
            return _subset(self.domain(term.args[0]), term.args[1])
        if term.kind == "step":
            return _stepped(self.domain(term.args[0]), self.value(term.args[1]))
        if _is_mapping(term):
            if len(term.args) != 3:
                raise mistake("a dict has keys, then values, as in `dict[L[ascii], R]`", term.at)
            return Term("mapping", tuple(map(self.domain, term.args[1:])), at=term.at)
        if term.kind == "without":
            if term.args[1].kind != "set":
                raise mistake("`\\` takes away a set, as in `[-1, 1] \\ {0}`", term.args[1].at)
            return replace(term, args=tuple(map(self.domain, term.args)))
        if _is_language(term):
            return Term("language", (_language(term.args[1]),), at=term.at)
        if term.kind in ("list", "tuple"):
            cause = "an interval has two numeric ends; list values in braces, as in `{1, 2, 3}`"
            raise mistake(cause, term.at)
        raise mistake(_EXPECTED, term.at)

    def _with_values(self, term: Term) -> Term:
        return replace(term, args=tuple(map(self.value, term.args))) if term.args else term

    def _is_domain(self, term: Term) -> bool:
        if term.kind == "pow":
            return self._is_domain(term.args[0])
        if term.kind == "name":
            return term.value in _SPACES and term.value not in self.variables
        if _is_language(term):
            return "L" not in self.variables
        if _is_mapping(term):
            return "dict" not in self.variables
        return term.kind in _ONLY_DOMAINS or _is_pair(term)


def _is_pair(term: Term) -> bool:
    is_sequence = term.kind in ("list", "tuple")
    return is_sequence and len(term.args) == 2 and all(end.kind != "string" for end in term.args)


def _is_language(term: Term) -> bool:
    return term.kind == "index" and term.args[:-1] == (Term("name", value="L"),)


def _is_mapping(term: Term) -> bool:
    return term.kind == "index" and term.args[0] == Term("name", value="dict")


def _stepped(domain: Term, step: Term) -> Term:
    """A step moves inward to the elements, as `subset Z` does."""
    if domain.kind in ("array", "without"):
        return replace(domain, args=(_stepped(domain.args[0], step), *domain.args[1:]))
    if domain.kind not in ("interval", "space", "integers"):
        raise mistake("`step` follows an interval, as in `[0, 100] step 0.01`", step.at)
    return Term("step", (domain, step), at=domain.at)


def _language(term: Term) -> Term:
    if term.kind == "string":
        return term
    if all(part.kind in ("name", "number", "sub") for part in term.walk()):
        name = show(term).replace(" ", "")  # `latin-1` was parsed as a difference
        if name.replace("-", "_").isidentifier():
            return Term("name", value=name, at=term.at)
    raise mistake('a language is a name or a pattern, as in `L[ascii]` or `L["a+"]`', term.at)


def _dimensions(term: Term) -> tuple[Term, ...]:
    sizes = term.args if term.kind == "tuple" and term.args else (term,)
    for size in sizes:
        if size.kind != "name" and not (size.kind == "number" and size.value.isdigit()):
            raise mistake("a dimension is a whole number or a name, as in `R^3` or `R^n`", size.at)
    return sizes


def _array(element: Term, sizes: tuple[Term, ...]) -> Term:
    return Term("array", (element, *sizes), at=element.at)


def _subset(domain: Term, space: Term) -> Term:
    base = space.args[0] if space.kind == "pow" else space
    if base != Term("name", value="Z"):
        raise mistake("only `Z` can follow `subset`, as in `[0, 9] subset Z`", space.at)
    if base is space:
        return _integers(domain)
    sizes, inner = _dimensions(space.args[1]), domain
    while inner.kind == "without":
        inner = inner.args[0]
    if inner.kind != "array":
        return _array(_integers(domain), sizes)
    if inner.args[1:] != sizes:
        raise mistake("the two sides of `subset` have different dimensions", space.at)
    return _integers(domain)


def _integers(domain: Term) -> Term:
    """`subset Z` moves inward to the elements, so that each domain has one form."""
    if domain.kind in ("array", "without"):
        return replace(domain, args=(_integers(domain.args[0]), *domain.args[1:]))
    return domain if domain.kind == "integers" else Term("integers", (domain,), at=domain.at)
