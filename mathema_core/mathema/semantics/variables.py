"""A claim's variables: their domains, as it states them or as the annotations give them."""

from __future__ import annotations

import enum
import re
from typing import Any

from ..claims import Region, Statement, Term
from ..ir import Declined
from ..ir.ops import Undecided
from ..registry import registry
from . import parameters as signatures
from .graph_reader import SymbolicReader
from .parameters import VARIADIC
from .resolver import Callee, Resolver
from .value_reader import ConcreteReader


class Variables(Resolver):
    """Resolves the names that stand for inputs. One that cannot be run is put in `unserved`."""

    def __init__(self, function: Any, statement: Statement) -> None:
        super().__init__(statement)
        self.function = function
        self.name = getattr(function, "__name__", "f").replace("<lambda>", "f")
        self.subject = Callee(self.name, function, signatures.parameters(function))
        self.parameters = self.subject.parameters or {}
        self.regions: dict[str, Region] = {}
        self.dimensions: dict[str, tuple[str, int]] = {}  # a vector and an axis with that length
        self.premises: list[Term] = []
        self.exact_ends: list[Term] = []  # irrational ends of domains, which only proofs need
        self.missing: dict[str, bool] = {}  # whether `missing` was put in, or left out
        self.unserved: list[Region] = []
        self.partly_drawn: list[str] = []  # variables that miss some values that the claim means
        self.hints = signatures.hints(function)  # by variable; a field's is added when it is met
        self.written = {b.name for b in (*statement.domains, *statement.lets)}
        self.inputs = registry().service("variables")(self)  # reads domains and annotations

    def known_names(self) -> list[str]:
        return [*self.parameters, *super().known_names()]

    def is_declared(self, name: str) -> bool:
        return name in self.written or name in self.dimensions

    def exception_named(self, path: str) -> Any:
        head, *rest = path.split(".")
        found = signatures.namespace(self.function).get(head)
        for name in rest:
            found = getattr(found, name, None)
        return found

    def language(self, term: Term) -> Term:
        region = Region("L[...]", "language", language=self.language_of(term))
        domain = self.inputs.provide(region)
        if domain is None:
            self.unserved.append(region)
        return Term("object", value=domain, at=term.at)

    def language_of(self, term: Term) -> Any:
        """A compiled pattern, a class or schema of the function's module, or else a name."""
        (written,) = term.args
        if written.kind == "string":
            try:
                return re.compile(written.value)
            except (re.error, OverflowError, RecursionError) as error:
                raise self.error(f"this pattern is not valid: {error}", written) from None
        classes = {
            getattr(p.annotation, "__name__", ""): p.annotation for p in self.parameters.values()
        }
        found = (classes | signatures.namespace(self.function)).get(written.value)
        is_record = isinstance(found, type) and found.__module__ != "builtins"
        return found if is_record or isinstance(found, dict | re.Pattern) else written.value

    def add(self, region: Region) -> None:
        """Add a variable."""
        self.regions[region.name] = region
        self.names[region.name] = Term("name", value=region.name)
        for axis, size in enumerate(region.shape):
            if isinstance(size, str):
                self.dimensions.setdefault(size, (region.name, axis))

    def constant(self, term: Term) -> Any:
        """A closed term as a node or as any other object; None if it mentions a variable."""
        resolved = self.resolve(term)
        if any(each.kind in ("name", "invoke", "record") for each in resolved.walk()):
            return None
        self.run_constant(resolved)
        try:
            return SymbolicReader().value(resolved)({})
        except Declined as error:
            raise self.error(error.reason, term) from None

    def run_constant(self, term: Term) -> Any:
        """A resolved, closed term's value in floats."""
        try:
            return ConcreteReader().value(term)({})
        except (Undecided, OverflowError):
            raise self.error("this constant is too large", term) from None
        except (ArithmeticError, ValueError, TypeError, LookupError) as error:
            raise self.error(f"this constant is undefined ({error})", term) from None

    def undeclared(self, name: str, term: Term) -> Term | None:
        head, _, field = name.partition(".")
        parameter = self.parameters.get(head)
        if not field and self.inputs.fields_given(head):
            return self._made(head, None, term)
        if parameter is None or parameter.kind in VARIADIC:
            return self._enum_member(name) if field else None
        if not field:
            return self._made(name, parameter.default, term)
        if head not in self.names:
            self.undeclared(head, term)  # making the object gives each required field a domain
        return self.names.get(name)

    def _made(self, name: str, default: Any, term: Term) -> Term:
        hint = self.hints.get(name)
        if hint is None and type(default) in (bool, str):
            hint = type(default)
        made: Term = self.inputs.make(name, hint, term)
        return made

    def _enum_member(self, path: str) -> Term | None:
        kind, _, member = path.partition(".")
        annotations = [p.annotation for p in self.parameters.values()]
        for each in (signatures.namespace(self.function).get(kind), *annotations):
            if isinstance(each, enum.EnumMeta) and each.__name__ == kind:
                found: Any = each.__members__.get(member)
                return None if found is None else Term("object", value=found)
        return None
