"""A claim's variables: their domains, as it states them or as the annotations give them."""

from __future__ import annotations

import dataclasses
import enum
import inspect
import re
import types
import typing
from typing import Any

from ..claims import Binding, Region, Statement, Term
from ..errors import did_you_mean
from ..ir import Declined
from ..ir.ops import Undecided
from ..origins import is_project_class
from . import parameters as signatures
from .annotations import Option, library_of, main_type, options
from .containers import provide, table_maker
from .domains import RegionReader, of_one_type
from .graph_reader import SymbolicReader
from .parameters import VARIADIC, Parameter
from .resolver import Blueprint, Callee, Resolver
from .value_reader import ConcreteReader

MAX_NESTING = 4  # of objects within objects; a class may hold one of its own kind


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
        region = Region("L[...]", "language", language=self._language(term))
        domain = provide(region)
        if domain is None:
            self.unserved.append(region)
        return Term("object", value=domain, at=term.at)

    def _language(self, term: Term) -> Any:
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

    def declare(self, binding: Binding) -> None:
        """Add a variable with the domain that the claim gives it."""
        name = binding.name
        reader = RegionReader(name, self.constant, self.error)
        region = reader.read(binding.term)
        for term in binding.term.walk():
            if term.kind == "language":
                region = dataclasses.replace(region, language=self._language(term))
        self._add(region)
        if reader.includes_missing or reader.excludes_missing:
            self.missing[name] = reader.includes_missing
        for comparison, bound in reader.conditions:
            *exactly, op = comparison.split()
            condition = Term("compare", (Term("name", value=name), self.resolve(bound)), (op,))
            (self.exact_ends if exactly else self.premises).append(condition)

    def _add(self, region: Region) -> None:
        self.regions[region.name] = of_one_type(region)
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
        if not field and self._fields_given(head):
            return self._record(head, self.hints.get(head), term)
        if parameter is None or parameter.kind in VARIADIC:
            return self._enum_member(name) if field else None
        if not field:
            return self._from_annotation(name, self.hints[name], parameter.default, term)
        if head not in self.names:
            self.undeclared(head, term)  # making the object gives each required field a domain
        return self.names.get(name)

    def _fields_given(self, name: str) -> list[str]:
        inside = (each for each in sorted(self.written) if each.startswith(f"{name}."))
        return [each.removeprefix(f"{name}.") for each in inside]

    def _from_annotation(self, name: str, hint: Any, default: Any, term: Term) -> Term:
        if hint is None and type(default) in (bool, str):
            hint = type(default)
        self.hints[name], cls = hint, main_type(hint)
        if table_maker(cls):
            example = f"`for {name}.price in [0, 1]^n`"
            raise self.error(f"`{name}` is a table; name its columns, as in {example}", term)
        region = signatures.region_of(name, hint)
        if region is not None:
            taken = {*self.parameters, *self.written}
            shape = tuple(f"{size}'" if size in taken else size for size in region.shape)
            self._add(dataclasses.replace(region, shape=shape))
        elif Option(cls).kind is tuple and ... not in typing.get_args(cls):
            parts = enumerate(Option(cls).arguments)
            items = (self._from_annotation(f"{name}.{i}", each, None, term) for i, each in parts)
            self.names[name] = Term("tuple", tuple(items), at=term.at)
        else:
            return self._record(name, hint, term)
        return self.names[name]

    def _record(self, name: str, hint: Any, term: Term) -> Term:
        """An object made by its constructor. Fields that it does not take are set afterwards."""
        given = self._fields_given(name)
        classes = [each.kind for each in options(hint) if not _is_builtin(each.kind)]
        cls = next(iter(classes), main_type(hint))
        if cls is None or (given and getattr(cls, "_is_protocol", False)):
            blueprint = Blueprint("object", types.SimpleNamespace, {})
        elif given and (maker := table_maker(cls)):
            blueprint = Blueprint(cls.__name__, maker, {})
        elif name.count(".") < MAX_NESTING and self._can_make(cls, given):
            blueprint = self._constructed(name, cls, given, term)
        else:
            self.unserved.append(Region(name, "set", annotation=main_type(hint)))
            self.names[name] = Term("name", value=name)
            return self.names[name]
        required = [
            p.name for p in (blueprint.parameters or {}).values() if p.default is Parameter.empty
        ]
        fields = dict.fromkeys([*given, *required])
        args = tuple(Term("keyword", (self.names[f"{name}.{each}"],), each) for each in fields)
        blueprint.variable = name
        self.names[name] = Term("record", args, blueprint, term.at)
        return self.names[name]

    def _can_make(self, cls: Any, given: list[str]) -> bool:
        """A library's class is made only from fields that it declares, or that the claim names."""
        taken = signatures.record_fields(cls)
        if taken is None or inspect.isabstract(cls) or getattr(cls, "_is_protocol", False):
            return False
        if any(each.kind == Parameter.POSITIONAL_ONLY for each in taken.values()):
            return False
        is_own = is_project_class(cls) or library_of(cls) == library_of(self.function)
        return is_own or _declares_fields(cls) or bool(given and set(given) <= set(taken))

    def _constructed(self, name: str, cls: type, given: list[str], term: Term) -> Blueprint:
        taken, hints = signatures.record_fields(cls) or {}, signatures.field_hints(cls)
        later = tuple(each for each in given if each not in taken)
        for field in later:
            if _declares_fields(cls) and field not in hints and not hasattr(cls, field):
                hint = did_you_mean(field, hints)
                raise self.error(f"`{cls.__name__}` has no field `{field}`{hint}", term)
        self.hints |= {f"{name}.{field}": hints.get(field) for field in given}
        for field, parameter in taken.items():
            if field not in given and parameter.default is Parameter.empty:
                self._from_annotation(f"{name}.{field}", hints.get(field), None, term)
        return Blueprint(cls.__name__, cls, taken, fields=tuple(given), set_later=later)

    def _enum_member(self, path: str) -> Term | None:
        kind, _, member = path.partition(".")
        annotations = [p.annotation for p in self.parameters.values()]
        for each in (signatures.namespace(self.function).get(kind), *annotations):
            if isinstance(each, enum.EnumMeta) and each.__name__ == kind:
                found: Any = each.__members__.get(member)
                return None if found is None else Term("object", value=found)
        return None


def _is_builtin(cls: Any) -> bool:
    return library_of(cls) == "builtins"


def _declares_fields(cls: type) -> bool:
    marks = ("__dataclass_fields__", "__attrs_attrs__", "_fields", "model_fields")
    return any(hasattr(cls, each) for each in marks)
