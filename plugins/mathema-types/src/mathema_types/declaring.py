"""Give each variable its region, from the claim or from an annotation.

An object, a dict or a list of records is not one variable. Each field is, or the keys and the
values are, with an axis for every collection around them. The search then needs nothing new.
"""

from __future__ import annotations

import inspect
import types
import typing
from collections import Counter, OrderedDict, abc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mathema.claims import Binding, Region, Term
from mathema.errors import did_you_mean
from mathema.origins import is_project_class
from mathema.semantics import parameters as signatures
from mathema.semantics.annotations import Option, library_of, main_type, options
from mathema.semantics.parameters import SEQUENCES, Parameter
from mathema.semantics.resolver import Blueprint
from mathema.semantics.variables import Variables

from .constraints import is_constrained
from .containers import labelling, provide, table_maker
from .regions import RegionReader
from .sets import of_one_type
from .supply import Supply, arguments_in

MAX_NESTING = 4  # of objects within objects; a class may hold one of its own kind
_MAPPINGS = {
    dict: dict,
    abc.Mapping: dict,
    abc.MutableMapping: dict,
    OrderedDict: OrderedDict,
    Counter: Counter,
}
_SETS = {set: set, abc.Set: set, abc.MutableSet: set, frozenset: frozenset}


@dataclass(frozen=True)
class Axes:
    """The collections around a value."""

    sizes: tuple[int | str, ...] = ()
    may_be_empty: bool = False

    def around(self, hint: Any) -> Any:
        """The annotation of nested lists of such values."""
        for _ in self.sizes if hint is not None else ():
            hint = types.GenericAlias(list, hint)
        return hint


class Declarer:
    """Adds variables to one claim."""

    provide = staticmethod(provide)

    def __init__(self, variables: Variables) -> None:
        self.variables = variables
        self._mappings: dict[str, int] = {}  # each `dict[...]`, with the number of axes around it

    def supply(self, terms: Sequence[Term], limit: float | None) -> Supply:
        """The domains of the variables, once all of the claim's terms are resolved."""
        return Supply(self.variables, list(arguments_in(terms, self.variables)), limit)

    def spelt_out(self, bindings: Sequence[Binding]) -> list[Binding]:
        """The bindings, with each dict as a vector of keys and a vector of values."""
        found = [part for each in bindings for part in self._parts(each, ())]
        self.variables.written |= {each.name for each in found}
        return found

    def _parts(self, binding: Binding, sizes: tuple[Term, ...]) -> Iterator[Binding]:
        inner, own = binding.term, sizes
        while inner.kind == "array":
            inner, own = inner.args[0], (*own, *inner.args[1:])
        if inner.kind != "mapping":
            array = Term("array", (binding.term, *sizes), at=binding.at)
            yield replace(binding, term=array) if sizes else binding
            return
        self._mappings[binding.name] = len(own)
        size = Term("name", value=f"len({binding.name})")
        for part, domain in zip(("keys", "values"), inner.args, strict=True):
            yield from self._parts(
                Binding(f"{binding.name}.{part}", domain, domain.at), (*own, size)
            )

    def declare(self, binding: Binding) -> None:
        """Add a variable with the domain that the claim gives it."""
        name, variables = binding.name, self.variables
        reader = RegionReader(name, variables.constant, variables.error)
        region = reader.read(binding.term)
        for term in binding.term.walk():
            if term.kind == "language":
                region = replace(region, language=variables.language_of(term))
        variables.add(of_one_type(region))
        if reader.includes_missing or reader.excludes_missing:
            variables.missing[name] = reader.includes_missing
        for comparison, bound in reader.conditions:
            *exactly, op = comparison.split()
            condition = Term("compare", (Term("name", value=name), variables.resolve(bound)), (op,))
            (variables.exact_ends if exactly else variables.premises).append(condition)

    def fields_given(self, name: str) -> list[str]:
        """The fields of a variable that the claim gives a domain or a value."""
        inside = (each for each in sorted(self.variables.written) if each.startswith(f"{name}."))
        return list(dict.fromkeys(each.removeprefix(f"{name}.").split(".")[0] for each in inside))

    def make(self, name: str, hint: Any, term: Term, axes: Axes | None = None) -> Term:
        """What a name stands for: a variable, or a term that puts a value together from some."""
        axes, variables = axes or Axes(), self.variables
        variables.hints[name] = axes.around(hint)
        if name not in variables.names:
            variables.names[name] = self._made(name, hint, term, axes)
        return variables.names[name]

    def _made(self, name: str, hint: Any, term: Term, axes: Axes) -> Term:
        given, cls = self.fields_given(name), main_type(hint)
        if labelling(cls) and "index" in given:
            given.remove("index")
        if table_maker(cls) and not given:
            example = f"`for {name}.price in [0, 1]^n`"
            cause = f"`{name}` is a table; name its columns, as in {example}"
            raise self.variables.error(cause, term)
        region = None if given else signatures.region_of(name, hint)
        if region is not None:
            return self._variable(region, axes)
        if name.count(".") >= MAX_NESTING and not given:
            return self._unserved(name, hint)
        collections = (self._collection(name, each, term, axes) for each in options(hint))
        if made := next(filter(None, collections), None):
            return made
        if name in self._mappings:
            while len(axes.sizes) < self._mappings[name]:
                axes = self._further(name, axes)
            return self._mapping(name, Option(dict), term, axes)
        return self._record(name, hint, given, term, axes)

    def _variable(self, region: Region, axes: Axes) -> Term:
        taken = {*self.variables.parameters, *self.variables.written}
        shape = tuple(f"{size}'" if size in taken else size for size in region.shape)
        self.variables.add(
            replace(
                region,
                shape=(*axes.sizes, *shape),
                may_be_empty=region.may_be_empty or axes.may_be_empty,
                annotation=axes.around(region.annotation),
            )
        )
        return self.variables.names[region.name]

    def _unserved(self, name: str, hint: Any) -> Term:
        self.variables.unserved.append(Region(name, "set", annotation=main_type(hint)))
        return Term("name", value=name)

    def _further(self, name: str, axes: Axes) -> Axes:
        """One more axis, whose length is that of the columns that the claim names, if any."""
        depth, written = len(axes.sizes), self.variables.written
        columns = [
            r
            for n, r in self.variables.regions.items()
            if n.startswith(f"{name}.") and n in written
        ]
        sizes = {each.shape[depth] if len(each.shape) > depth else None for each in columns}
        if len(sizes) > 1 or None in sizes:
            cause = f"the fields of `{name}` are vectors of one length, as in `[0, 1]^n`"
            raise self.variables.error(cause, self.variables.statement.relation)
        size = next((each for each in sizes if each is not None), f"len({name})" + "'" * depth)
        return Axes((*axes.sizes, size), axes.may_be_empty or not columns)

    def _collection(self, name: str, option: Option, term: Term, axes: Axes) -> Term | None:
        kind, inner = option.kind, option.arguments
        if not isinstance(kind, type) or is_constrained(option):
            return None
        if kind in _MAPPINGS and {*self.fields_given(name)} <= {"keys", "values"}:
            return self._mapping(name, option, term, axes)
        if kind is tuple and inner and ... not in typing.get_args(option.annotation):
            items = tuple(self.make(f"{name}.{i}", h, term, axes) for i, h in enumerate(inner))
            if not axes.sizes:
                return Term("tuple", items, at=term.at)
            fields = [str(i) for i in range(len(items))]
            return self._gathered(name, "list", lambda **parts: (*parts.values(),), fields, axes)
        if kind in _SETS and inner:
            self.make(f"{name}.elements", inner[0], term, self._further(name, axes))
            return self._gathered(
                name, "set", lambda elements: _SETS[kind](elements), ["elements"], axes
            )
        if kind in SEQUENCES and inner:
            made = self._made(name, inner[0], term, self._further(name, axes))
            if made.kind == "record" and kind is tuple:
                made.value.function = _in_tuples(made.value.function, len(axes.sizes))
            return made
        return None

    def _mapping(self, name: str, option: Option, term: Term, axes: Axes) -> Term:
        inner, cls = self._further(name, axes), _MAPPINGS[option.kind]
        unstated = (None, None) if self.fields_given(name) else (str, float)
        hints = (*option.arguments, int)[:2] if option.arguments else unstated
        for part, hint in zip(("keys", "values"), hints, strict=True):
            self.make(f"{name}.{part}", hint, term, inner)

        def make(keys: list[Any], values: list[Any]) -> Any:
            return cls(dict(zip(keys, values, strict=True)))

        return self._gathered(name, "dict", make, ["keys", "values"], axes)

    def _gathered(
        self, name: str, noun: str, make: Callable[..., Any], fields: Sequence[str], axes: Axes
    ) -> Term:
        blueprint = Blueprint(noun, _over(make, len(axes.sizes)), {}, is_gathered=True)
        return self._term(name, blueprint, fields)

    def _term(self, name: str, blueprint: Blueprint, fields: Sequence[str]) -> Term:
        names = self.variables.names
        blueprint.variable = name
        args = tuple(Term("keyword", (names[f"{name}.{each}"],), each) for each in fields)
        return Term("record", args, blueprint, self.variables.statement.relation.at)

    def _record(self, name: str, hint: Any, given: list[str], term: Term, axes: Axes) -> Term:
        """An object made by its constructor. Fields that it does not take are set afterwards."""
        classes = [each.kind for each in options(hint) if library_of(each.kind) != "builtins"]
        cls = next(iter(classes), main_type(hint))
        if classes[1:] and not given:
            self.variables.partly_drawn.append(name)
        required: list[str] = []
        hints: dict[str, Any] = {}
        if cls is None or (given and getattr(cls, "_is_protocol", False)):
            blueprint = Blueprint("object", types.SimpleNamespace, {})
        elif given and (maker := table_maker(cls)):
            blueprint = Blueprint(cls.__name__, maker, {})
        elif hasattr(cls, "__required_keys__") or (given and cls in _MAPPINGS):
            blueprint, hints = Blueprint(cls.__name__, dict, {}), signatures.field_hints(cls)
            required = [key for key in hints if _is_required(cls, key, hints[key])]
        elif self._can_make(cls, given):
            blueprint, hints = self._constructed(cls, given, term), signatures.field_hints(cls)
            taken = blueprint.parameters or {}
            varied = [p for p in taken.values() if f"{name}.{p.name}" in self._varied_defaults()]
            hints |= {p.name: type(p.default) for p in varied if hints.get(p.name) is None}
            required = [p.name for p in taken.values() if p.default is Parameter.empty]
            required += [each.name for each in varied]
        else:
            return self._unserved(name, hint)
        fields = list(dict.fromkeys([*given, *required]))
        if axes.sizes and not fields:  # some column must say how many there are
            fields = list(blueprint.parameters or hints)
        if axes.sizes and not fields:
            return self._unserved(name, hint)
        for field in fields:
            self.make(f"{name}.{field}", hints.get(field), term, axes)
        if not axes.sizes:
            return self._term(name, blueprint, fields)
        return self._gathered(name, "list of records", blueprint.make, fields, axes)

    def _varied_defaults(self) -> Sequence[str]:
        """The fields that have a default, and that a plugin's own claim asks to have drawn."""
        return getattr(getattr(self.variables, "claim", None), "varied_defaults", ())

    def _can_make(self, cls: Any, given: list[str]) -> bool:
        """A library's class is made only from fields that it declares, or that the claim names."""
        taken = signatures.record_fields(cls)
        if taken is None or inspect.isabstract(cls) or getattr(cls, "_is_protocol", False):
            return False
        if any(each.kind == Parameter.POSITIONAL_ONLY for each in taken.values()):
            return False
        is_own = is_project_class(cls) or library_of(cls) == library_of(self.variables.function)
        return is_own or _declares_fields(cls) or bool(given and set(given) <= set(taken))

    def _constructed(self, cls: type, given: list[str], term: Term) -> Blueprint:
        taken, hints = signatures.record_fields(cls) or {}, signatures.field_hints(cls)
        later = tuple(each for each in given if each not in taken)
        for field in later:
            if _declares_fields(cls) and field not in hints and not hasattr(cls, field):
                hint = did_you_mean(field, hints)
                raise self.variables.error(f"`{cls.__name__}` has no field `{field}`{hint}", term)
        return Blueprint(cls.__name__, cls, taken, fields=tuple(given), set_later=later)


def _over(make: Callable[..., Any], depth: int) -> Callable[..., Any]:
    """A function of columns that are nested so deep, from one of single values."""
    if not depth:
        return make
    inner = _over(make, depth - 1)

    def rows(**columns: list[Any]) -> list[Any]:
        each_row = zip(*columns.values(), strict=True)
        return [inner(**dict(zip(columns, row, strict=True))) for row in each_row]

    return rows


def _in_tuples(make: Callable[..., Any], depth: int) -> Callable[..., Any]:
    def at(rows: Any, depth: int) -> Any:
        return [at(row, depth - 1) for row in rows] if depth else tuple(rows)

    return lambda **columns: at(make(**columns), depth)


def _is_required(cls: Any, key: str, hint: Any) -> bool:
    """The class itself misses a mark that is written in a postponed annotation."""
    mark = getattr(typing.get_origin(hint), "_name", "")
    return mark == "Required" or (mark != "NotRequired" and key in cls.__required_keys__)


def _declares_fields(cls: type) -> bool:
    marks = ("__dataclass_fields__", "__attrs_attrs__", "_fields", "model_fields")
    return any(hasattr(cls, each) for each in marks)
