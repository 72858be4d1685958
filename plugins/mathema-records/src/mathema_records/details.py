"""What can decide a verdict, though a function's dependencies leave it out.

Locks pin those dependencies, so their hashes must stay as they are. These go beside them in a
record, and most functions have none.
"""

from __future__ import annotations

import abc
import ast
import dataclasses
import enum
import gc
import inspect
import re
import sys
import typing
from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import FunctionType, MappingProxyType, UnionType, WrapperDescriptorType
from typing import Any, NamedTuple

from mathema.origins import is_project_file
from mathema.plugin import examples
from mathema.semantics.annotations import evaluate, options
from mathema.semantics.parameters import field_hints, hints, namespace, parameters
from mathema.signatures import annotations_of
from mathema.sources.claim import Claim

from .forms import Defined, Definition, digest, source_of
from .libraries import is_library_class
from .prints import DETAILS, INPUTS
from .reach import Reach

# The words by which code reads what a form leaves out.
_READS_ANNOTATIONS = frozenset(
    {"__annotations__", "annotation", "return_annotation", "get_annotations", "get_type_hints"}
    | {"signature", "getfullargspec", "singledispatch", "singledispatchmethod"}
)
_READS_DOCSTRINGS = frozenset({"__doc__", "getdoc"})
_READS_MEMBERS = frozenset({"vars", "__dict__"})
_READS_NAMES = frozenset({"__name__", "__qualname__"})
_MANGLED = re.compile(r"_[^_]\w*__")
# What tells only of a class's source, or is there only on some versions of Python.
_INCIDENTAL = frozenset(
    {"__module__", "__doc__", "__qualname__", "__firstlineno__", "__static_attributes__"}
    | {"__mutable_keys__", "__readonly_keys__", "__slots__"}
)
_FIELD_OPTIONS = ("name", "default", "default_factory", "init", "compare", "hash", "kw_only")


class _Syntax(NamedTuple):
    """What a definition says beyond its form."""

    words: frozenset[str]  # its names and attributes
    keywords: frozenset[str | None]  # that its calls pass; None for `**`
    inner: list[Definition]  # the definitions in it
    declared_global: list[str]


@lru_cache(maxsize=4096)
def _syntax(defined: Defined) -> _Syntax:
    nodes = list(ast.walk(defined.node))
    names = {each.id for each in nodes if isinstance(each, ast.Name)}
    names |= {each.name for each in nodes if isinstance(each, ast.alias)}
    return _Syntax(
        frozenset(names | defined.form.attributes),
        frozenset(each.arg for each in nodes if isinstance(each, ast.keyword)),
        [each for each in nodes[1:] if isinstance(each, Definition)],
        [name for each in nodes if isinstance(each, ast.Global) for name in each.names],
    )


class Details:
    """Those of all that a walk has met. A walk of its own follows them to further code and data."""

    def __init__(self, reach: Reach, claims: Sequence[Claim]) -> None:
        self._first, self._further = reach, Reach(reach.wrapped, reach.origins)
        self._spelt: dict[int, Any] = {}  # annotations, which may contain themselves
        self._inputs: list[type] = []  # the classes of which arguments are built
        self._is_input = True
        self._words: set[str] = set()
        self._keywords: set[str | None] = set()
        self.hashes: dict[str, str] = {}
        with self._further.attempting():
            inputs = list(self._of_inputs(claims))
            self._is_input = False
            others = sorted(map(digest, self._of_all_reached()))
            for name, found in ((INPUTS, inputs), (DETAILS, others)):
                if found:
                    self.hashes[name] = digest(found)
        self.unpinned = self._further.unpinned

    def _of_inputs(self, claims: Sequence[Claim]) -> Iterator[Any]:
        function = self._first.wrapped
        for name, hint in hints(function).items():
            spelt = self._type(hint)
            if not _is_plain(hint):
                yield name, spelt
        # `is_defined` allows these results only where they are declared.
        returned = annotations_of(self._first.subject).get("return", "")
        if returned in (None, "None", complex, "complex"):
            yield "return", returned in (None, "None")
        declared = parameters(function) or {}
        is_guessed = not claims or any(each.annotation is None for each in declared.values())
        if is_guessed and ">>>" in (inspect.getdoc(function) or ""):
            yield from map(self._further.token, examples(function, declared))
        if isinstance(function, type):  # any of its methods may be a step
            self._type(function)
            for name, member in sorted(inspect.getmembers(function)):
                method = member.fset if isinstance(member, property) else member
                if name[0] != "_" and inspect.isroutine(method) and source_of(method):
                    yield name, [self._type(each) for each in hints(method).values()]
        for each in self._first.named_in_claims:
            if isinstance(each, FunctionType):
                yield [self._type(hint) for hint in hints(each).values()]
            elif isinstance(each, type):
                self._type(each)
        for cls in self._inputs:  # which grows meanwhile
            if fields := field_hints(cls):
                yield [(name, self._type(hint)) for name, hint in fields.items()]

    def _type(self, hint: Any) -> Any:
        """An annotation in full: through its aliases, with each alternative and constraint."""
        if id(hint) in self._spelt:
            return "itself"
        self._spelt[id(hint)] = hint
        try:
            return [
                (self._kind(each.annotation), [self._further.token(mark) for mark in each.marks])
                for each in options(hint, with_none=True)
            ]
        finally:
            del self._spelt[id(hint)]

    def _kind(self, annotation: Any) -> Any:
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if origin is typing.Literal:
            return self._further.token(arguments)
        if origin:
            inner = (each if isinstance(each, list) else [each] for each in arguments)
            return self._kind(origin), [[*map(self._type, group)] for group in inner]
        if not isinstance(annotation, type):
            return getattr(annotation, "__name__", type(annotation).__name__)
        if is_library_class(annotation):  # to name a type such as `Path` is not to use it
            return annotation.__module__.partition(".")[0], annotation.__name__
        is_built = self._is_input and not isinstance(annotation, enum.EnumMeta)
        if is_built and annotation not in self._inputs:
            self._inputs.append(annotation)
        if id(annotation) in self._first.met:
            return annotation.__qualname__
        return self._further.token(annotation)

    def _of_all_reached(self) -> Iterator[Any]:
        done: set[int] = set()
        while True:
            self._further.finish()
            for defined in (*self._first.visited, *self._further.visited):
                self._words |= _syntax(defined).words
                self._keywords |= _syntax(defined).keywords
            met = self._first.met | self._further.met
            new = [value for identity, value in met.items() if identity not in done]
            if not new:
                break
            done.update(met)
            for value in new:
                if found := list(self._of_value(value)):
                    yield (
                        value.__qualname__ if isinstance(value, type | FunctionType) else "",
                        found,
                    )
        yield from self._first.shared.values()
        yield from self._further.digests().items()

    def _of_value(self, value: Any) -> Iterator[Any]:
        token = self._further.token
        if isinstance(value, FunctionType):
            yield from self._of_function(value)
        elif isinstance(value, type):
            yield from self._of_class(value)
        elif isinstance(value, property):
            yield from [token(value.fdel)] if value.fdel else ()
        elif type(value) is MappingProxyType:  # what it shows may have a default
            yield token(gc.get_referents(value))
        elif type(value).__name__ in ("NewType", "TypeAliasType", "TypeVar"):
            yield self._type(value)
        elif type(value).__name__ == "_lru_cache_wrapper":
            yield from ["typed"] if value.cache_parameters()["typed"] else ()
        elif type(value).__name__ == "ndarray":
            yield from () if value.flags.writeable else ["read-only"]
            yield from ["a view"] if id(value.base) in self._first.met else ()
        elif type(value).__name__ == "ufunc" and not value.__name__.isidentifier():
            self._further.unpin("a function that numpy has vectorized")

    def _of_function(self, function: FunctionType) -> Iterator[Any]:
        inner = inspect.unwrap(function)
        if inner is not function and _is_from_a_library(function):  # it may enforce annotations
            yield from self._annotations(inner)
        if not _is_from_the_project(function):
            return
        if self._words & _READS_ANNOTATIONS:
            yield from self._annotations(function)
        if self._words & _READS_DOCSTRINGS:
            yield inspect.getdoc(function)
        code, scope = function.__code__, function.__globals__
        for syntax in map(_syntax, source_of(function)):
            for each in syntax.inner:
                yield from self._of_inner(each)
            # The globals that a form may mistake: for a closure's variable, or when it is mangled.
            shadowed = {*syntax.declared_global} & {*code.co_freevars}
            mangled = {*filter(_MANGLED.match, code.co_names)} - syntax.words
            for name in sorted((shadowed | mangled) & scope.keys()):
                yield self._further.named((name,), scope)

    def _of_inner(self, node: Definition) -> Iterator[Any]:
        arguments = [] if isinstance(node, ast.ClassDef) else list(ast.walk(node.args))
        declared = [each for each in arguments if isinstance(each, ast.arg)]
        names = [each.arg for each in declared]
        if names and self._keywords & {*names, None}:  # it may be called from another function
            yield names
        if self._words & _READS_ANNOTATIONS:
            written = [*(each.annotation for each in declared), getattr(node, "returns", None)]
            yield [each and ast.unparse(each) for each in written]
        if self._words & _READS_DOCSTRINGS and not isinstance(node, ast.Lambda):
            yield ast.get_docstring(node)
        if self._words & _READS_NAMES:
            yield getattr(node, "name", "")

    def _annotations(self, owner: Any) -> Iterator[Any]:
        if written := annotations_of(owner):
            names = namespace(owner)
            yield [(name, self._type(evaluate(each, names))) for name, each in written.items()]

    def _of_class(self, cls: type) -> Iterator[Any]:
        if is_library_class(cls):
            return
        token, members = self._further.token, vars(cls)
        yield from self._annotations(cls)  # a quoted name is not among those that its form uses
        if self._words & _READS_DOCSTRINGS:
            yield inspect.getdoc(cls)
        if self._words & _READS_MEMBERS or _is_made_by_a_library(cls):
            yield [name for name in members if name[:2] != "__"]
        if isinstance(cls, enum.EnumMeta):
            for name, member in members.get("_member_map_", {}).items():
                yield name, token({k: v for k, v in vars(member).items() if k[0] != "_"})
            return
        if isinstance(cls, abc.ABCMeta):
            registered = vars(abc)["_get_dump"](cls)[0]
            yield from sorted(token(each()) for each in registered if each())
        yield from self._generated(cls)
        for name, member in sorted(members.items()):
            if name.startswith("_") and name.endswith("_") and _is_a_choice(name, member):
                yield name, token(member)

    def _generated(self, cls: type) -> Iterator[Any]:
        """The fields of a class whose constructor was written for it, and so has no source."""
        token, members = self._further.token, vars(cls)
        if "__dataclass_fields__" in members:
            settings = members["__dataclass_params__"]
            yield settings.init, settings.eq, settings.order, settings.frozen
            for field in members["__dataclass_fields__"].values():
                values = (getattr(field, option) for option in _FIELD_OPTIONS)
                yield [each is dataclasses.MISSING or token(each) for each in values]
                yield token(dict(field.metadata))
        elif issubclass(cls, tuple) and "_fields" in members:
            yield token(getattr(cls.__new__, "__defaults__", None))
        elif "__attrs_attrs__" in members:
            for field in members["__attrs_attrs__"]:
                yield field.name, token([field.default, field.converter, field.validator])
        elif "__pydantic_fields__" in members:
            for name, field in members["__pydantic_fields__"].items():
                yield name, token([field.default, field.default_factory, *field.metadata])


def details_reached(reach: Reach) -> dict[str, str]:
    """The hash of those that bear on what a call does, whatever its inputs; if there are any."""
    return {name: each for name, each in Details(reach, ()).hashes.items() if name == DETAILS}


def _is_a_choice(name: str, member: Any) -> bool:
    """Whether a special member holds something that its author may have assigned."""
    if name in _INCIDENTAL:
        return False
    if type(member) in (tuple, frozenset):
        return bool(member) and all(type(each) is str for each in member)
    is_borrowed = isinstance(member, WrapperDescriptorType)
    is_unhashable = name == "__hash__" and member is None
    return type(member) in (int, float, str) or is_borrowed or is_unhashable


def _is_made_by_a_library(cls: type) -> bool:
    """Whether a library's metaclass built it, which may go through its members in order."""
    home = type(cls).__module__.partition(".")[0]
    return home not in sys.stdlib_module_names and is_library_class(type(cls))


def _is_plain(hint: Any) -> bool:
    """Whether an annotation is its own main type, all the way down, as a signature has it."""
    origin = typing.get_origin(hint)
    if origin in (typing.Annotated, typing.Union, UnionType):
        return False
    if origin is None:
        return hint is None or hint is ... or hint is Any or isinstance(hint, type)
    is_generic = isinstance(origin, type) and all(map(_is_plain, typing.get_args(hint)))
    return is_generic or origin is typing.Literal


def _is_from_the_project(function: FunctionType) -> bool:
    return is_project_file(function.__code__.co_filename)


def _is_from_a_library(function: FunctionType) -> bool:
    """Neither the project's nor Python's. Code that a library generates has no file."""
    home = str(function.__globals__.get("__name__")).partition(".")[0]
    is_own = _is_from_the_project(function) and bool(source_of(function))
    return not (is_own or home in sys.stdlib_module_names)
