"""What the annotations allow beyond the values that a claim would draw. This runs in a worker.

A claim takes one type of a union, never None, and leaves a field at its default. A caller is not so
restrained, so each of those becomes another way to call both versions, or else stops a proof.
"""

from __future__ import annotations

import ast
import inspect
import math
import sys
import typing
from collections import abc
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from inspect import Parameter
from typing import Any

from mathema.origins import is_project_class
from mathema.registry import registry
from mathema.semantics.annotations import Option, is_array, options
from mathema.semantics.parameters import (
    SEQUENCES,
    field_hints,
    hints,
    record_fields,
    region_of,
    scalar_type,
)
from mathema.signatures import signature

from .. import budgets

_CONSTRUCTORS = ("__init__", "__post_init__", "__attrs_post_init__")
_ONLY_READ = ("get", "keys", "values", "items", "index", "count", "copy")
_ANYTHING = "*"
_ARRAY_LIKE = "numpy._typing"  # whose unions list protocols, of which no value can be made


@dataclass(frozen=True)
class Reading:
    """How a version looks at its arguments."""

    attributes: frozenset[str] = frozenset()  # that it, or a method that it names, mentions
    wholes: frozenset[str] = frozenset()  # the names and attributes whose whole value it uses


@dataclass(frozen=True)
class Omission:
    """Inputs that no call covers."""

    text: str
    path: tuple[str, ...] = ()  # the field in which they differ from the others, if just one

    def matters_to(self, reading: Reading) -> bool:
        """Whether a version could tell these inputs from those that are covered."""
        if not self.path or self.path[-1] in reading.attributes:
            return True
        return not reading.wholes.isdisjoint([_ANYTHING, *self.path[:-1]])


@dataclass
class Coverage:
    """The further ways to call a function, and what even those leave out."""

    forms: dict[str, int] = field(default_factory=dict)  # of each parameter that has several
    odd_defaults: list[str] = field(default_factory=list)  # which are not among the drawn values
    whole_defaults: list[str] = field(default_factory=list)  # such as `rate: float = 0`
    fields: list[str] = field(default_factory=list)  # that have a default, and can be drawn
    omissions: list[Omission] = field(default_factory=list)
    arrays: list[str] = field(default_factory=list)  # whose annotation does not give a shape


def _allows_none(hint: Any) -> bool:
    return any(each.kind is type(None) for each in options(hint, with_none=True))


def forms_of(hint: Any) -> list[Any]:
    """Each type of a union, and None, as an annotation of its own. The most usual comes first."""
    annotated: Any = typing.Annotated
    allowed = options(hint)
    if any(str(getattr(each.kind, "__module__", "")).startswith(_ARRAY_LIKE) for each in allowed):
        allowed = [Option(float), Option(sys.modules["numpy"].ndarray)]
    allowed.sort(key=lambda o: (o.kind is not float, region_of("", o.annotation) is None))
    forms = [
        annotated[(each.annotation or Any, *each.marks)] if each.marks else each.annotation or Any
        for each in allowed
    ]
    return [*forms, typing.Literal[None]] if _allows_none(hint) else forms


def has_odd_default(declared: Parameter, hint: Any) -> bool:
    """Whether a parameter's default may be none of the values of its annotation."""
    default = declared.default
    if default is Parameter.empty:
        return False
    if type(default) is float and not math.isfinite(default):
        return True
    if hint is None or (default is None and _allows_none(hint)):
        return False
    if hint is float and type(default) is int:
        return False
    return not any(_has_value(each, default) for each in options(hint))


def _has_value(option: Option, value: Any) -> bool:
    if option.kind is typing.Literal:
        return value in option.arguments
    is_single = region_of("", option.annotation) is not None and not isinstance(value, list | tuple)
    return type(value) is option.kind and is_single and not option.marks


def coverage_of(function: Any, passed: Collection[str], narrowed: Collection[str]) -> Coverage:
    """`narrowed` are the variables, such as `x` or `self.rate`, that the user gave a domain."""
    walk, declared = _Walk(narrowed), signature(function).parameters
    for name, hint in hints(function).items():
        if name not in passed or name in narrowed:
            continue
        has_named_fields = any(each.startswith(f"{name}.") for each in narrowed)
        if len(forms := forms_of(hint)) > 1 and not has_named_fields:
            walk.found.forms[name] = len(forms)
        if has_odd_default(declared[name], hint) and not has_named_fields:
            walk.found.odd_defaults.append(name)
        if hint is float and type(declared[name].default) is int:
            walk.found.whole_defaults.append(name)
        for option in options(hint):
            walk.option((name,), option)
    return walk.found


class _Walk:
    """Goes through the elements and the fields of an annotation."""

    def __init__(self, narrowed: Collection[str]) -> None:
        self.found, self._narrowed = Coverage(), narrowed

    def _omit(self, path: tuple[str, ...], text: str, is_field: bool = False) -> None:
        omission = Omission(f"`{'.'.join(path)}` {text}", path if is_field else ())
        self.found.omissions.append(omission)

    def option(self, path: tuple[str, ...], option: Option, is_field: bool = False) -> None:
        if option.kind in (abc.Iterable, abc.Collection):
            self._omit(path, "is only taken as a list", is_field)
        elif is_array(option.kind):
            self.found.arrays.append(".".join(path))
        elif option.kind in SEQUENCES:
            self._elements(path, option, is_field)
        elif isinstance(option.kind, type) and len(path) <= budgets.MAX_FIELD_DEPTH:
            self._record(path, option.kind)

    def _elements(self, path: tuple[str, ...], option: Option, is_field: bool) -> None:
        region = region_of("", option.annotation)
        if region and any(isinstance(size, str) for size in region.shape[1:]):
            self._omit(path, "is only taken with rows of one length", is_field)
            return
        is_fixed = option.kind is tuple and ... not in typing.get_args(option.annotation)
        for place, hint in enumerate(option.arguments):
            if len(forms_of(hint)) > 1:
                self._omit(path, "is only taken with elements of one type", is_field)
            for each in options(hint) if region is None else ():
                self.option((*path, str(place)) if is_fixed else path, each, is_field)

    def _record(self, path: tuple[str, ...], cls: type) -> None:
        is_typed_dict = hasattr(cls, "__required_keys__")
        taken = {} if is_typed_dict else record_fields(cls)
        if taken is None or region_of("", cls) is not None:
            return
        declared = field_hints(cls)
        for name in declared if is_typed_dict else taken:
            inner = (*path, name)
            if ".".join(inner) in self._narrowed:
                continue
            if is_typed_dict and not _is_required(cls, name, declared[name]):
                self._omit(inner, "is always left out")
            elif not is_typed_dict and taken[name].default is not Parameter.empty:
                self._defaulted(inner, cls, taken[name], declared.get(name))
            else:
                self._field(inner, cls, declared.get(name))
        if not _stores_as_given(cls) and signature(cls).parameters.keys() - taken.keys():
            self._omit(path, "is never made with further arguments")
        for name in sorted(_state_of(cls) - _freely_set(cls, taken)):
            if ".".join([*path, name]) not in self._narrowed:
                self._omit((*path, name), "only has the value that the constructor gives it", True)
        for name in sorted(_overridden(cls)):
            self._omit((*path, name), "is not taken from a subclass", True)

    def _field(self, path: tuple[str, ...], cls: type, hint: Any) -> None:
        if len(forms_of(hint)) > 1:
            self._omit(path, "is only taken as one of its types", _stores_as_given(cls))
        for option in options(hint):
            self.option(path, option, _stores_as_given(cls))

    def _defaulted(self, path: tuple[str, ...], cls: type, declared: Parameter, hint: Any) -> None:
        default = declared.default
        hint = type(default) if hint is None and type(default) in (bool, int, float) else hint
        region = region_of("", hint) if hint is not None else None
        is_plain = not any(scalar_type(each.kind) for each in options(hint))
        is_odd = default is None or (type(default) is float and not math.isfinite(default))
        if region and region.kind != "language" and is_plain:
            self.found.fields.append(".".join(path))
            self._field(path, cls, hint)
            if is_odd:
                self._omit(path, "is not at its default while others vary", _stores_as_given(cls))
        else:
            self._omit(path, "keeps its default", _stores_as_given(cls))


def _is_required(cls: Any, key: str, hint: Any) -> bool:
    is_marked = getattr(typing.get_origin(hint), "_name", "") == "NotRequired"
    return key in cls.__required_keys__ and not is_marked


def _methods(cls: type) -> Iterator[tuple[str, Any]]:
    """The functions in a class and in its bases, by the name that each is reached by."""
    for base in filter(is_project_class, cls.__mro__):
        for name, member in vars(base).items():
            inner = (getattr(member, each, None) for each in ("__func__", "fget", "fset", "func"))
            yield from ((name, each) for each in (member, *inner) if inspect.isfunction(each))


def _syntax(function: Any) -> list[ast.AST]:
    """Empty for a method that a decorator wrote."""
    written = registry().api("records").source_of(inspect.unwrap(function))
    return [each.node for each in written]


def _stores_as_given(cls: type) -> bool:
    """Whether each argument of the constructor goes only into the field of its name."""
    return not any(name in _CONSTRUCTORS and _syntax(each) for name, each in _methods(cls))


def _freely_set(cls: type, taken: Collection[str]) -> set[str]:
    """The fields to which the constructor can give any value."""
    written = [n for name, each in _methods(cls) if name in _CONSTRUCTORS for n in _syntax(each)]
    nodes = [node for root in written for node in ast.walk(root)]
    if any(isinstance(each, ast.Raise | ast.Assert | ast.If) for each in nodes):
        return set()
    free, computed = set(taken), set[str]()
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            is_copy = getattr(node.value, "id", "") in taken and not isinstance(node, ast.AugAssign)
            (free if is_copy else computed).update(_changed_fields(node))
    return free - computed


def _changed_fields(root: ast.AST) -> Iterator[str]:
    for node in ast.walk(root):
        is_stored = not isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        target = node if is_stored else None
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = next(iter(node.value.args), None)  # as in `heappush(self.queue, job)`
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            target = None if node.func.attr in _ONLY_READ else node.func.value
        while isinstance(target, ast.Attribute | ast.Subscript):
            yield from [target.attr] if isinstance(target, ast.Attribute) else []
            target = target.value


def _state_of(cls: type) -> set[str]:
    """The fields that other code than a constructor may change, in the files of a class."""
    own, files = set(field_hints(cls)), set()
    for base in filter(is_project_class, cls.__mro__):
        own |= {name for name, each in vars(base).items() if not hasattr(each, "__get__")}
        files.add(getattr(inspect.getmodule(base), "__file__", None) or "")
    for _, method in _methods(cls):
        own.update(name for node in _syntax(method) for name in _changed_fields(node))
    written = (each.node for file in files for each in registry().api("records").definitions(file))
    later = (n for n in written if isinstance(n, ast.FunctionDef) and n.name not in _CONSTRUCTORS)
    return own & {name for node in later for name in _changed_fields(node)}


def _overridden(cls: type) -> set[str]:
    """The members that a subclass replaces."""
    found: set[str] = set()
    subclasses: list[type] = list(type.__subclasses__(cls))
    for each in subclasses:
        subclasses += type.__subclasses__(each)
        found |= {name for name in vars(each) if hasattr(cls, name) and not name.startswith("__")}
    return found - {"_abc_impl"}


def reading_of(function: Any) -> Reading:
    """What a function mentions, with the methods of its arguments that it may call."""
    roots = _syntax(function)
    if not roots or inspect.unwrap(function) is not function:
        return Reading(wholes=frozenset([_ANYTHING]))
    methods = [each for cls in _classes_of(function) for each in _methods(cls)]
    attributes, wholes = set[str](), set[str]()
    for root in roots:
        nodes = list(ast.walk(root))
        holders = {id(each.value) for each in nodes if isinstance(each, ast.Attribute)}
        ends = (each for each in nodes if id(each) not in holders)
        used = {getattr(each, "attr", None) or getattr(each, "id", "") for each in ends}
        is_method = root is not roots[0]
        # A method's name for its object says nothing of which argument that is.
        wholes |= {_ANYTHING} if "super" in used or (is_method and "self" in used) else used
        named = {each.attr for each in nodes if isinstance(each, ast.Attribute)} - attributes
        attributes |= named
        reached = (each for name, each in methods if name in named or name.startswith("__getattr"))
        roots += [node for each in reached for node in _syntax(each) if node not in roots]
    return Reading(frozenset(attributes), frozenset(wholes))


def _classes_of(function: Any) -> list[type]:
    found: list[type] = []
    pending = [(hint, 0) for hint in hints(function).values()]
    for hint, depth in pending:
        for option in options(hint) if depth <= budgets.MAX_FIELD_DEPTH else ():
            inner = list(option.arguments) if option.kind in SEQUENCES else []
            if record_fields(option.kind) is not None and option.kind not in found:
                found.append(option.kind)
                inner = list(field_hints(option.kind).values())
            pending += [(each, depth + 1) for each in inner]
    return found
