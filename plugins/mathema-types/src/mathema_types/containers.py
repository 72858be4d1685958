"""Hand vectors to a function in the library's container that it expects."""

from __future__ import annotations

import ast
import inspect
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any, cast, get_origin

from mathema.claims import Domain, Region
from mathema.libraries import Container
from mathema.registry import registry
from mathema.semantics.allowance import DOUBLE
from mathema.semantics.annotations import library_of
from mathema.semantics.parameters import hints, namespace

from .exact import Written
from .held import Held
from .steps import Steps

_NOT_ON_LISTS = (ast.Sub, ast.Div, ast.Pow, ast.MatMult, ast.USub)
_HELPER_DEPTH = 2


class Contained:
    """A domain of lists whose values reach the function in a library's container."""

    def __init__(self, lists: Domain, container: Container) -> None:
        self._lists, self.container = lists, container.kind
        self.build, self.show, self.symbolic = container.build, container.show, container.symbolic
        self.assumes: str = getattr(container, "assumes", "")

    def __contains__(self, value: Any) -> bool:
        return value in self._lists

    def __getattr__(self, name: str) -> Any:
        return getattr(self._lists, name)


def narrowed(region: Region) -> Region:
    """The part of a region that its container can hold, as an array of bytes holds 0 to 255."""
    for _, library in registry().loaded("containers", [library_of(region.annotation)]):
        if region.shape and hasattr(library, "narrowed"):
            region = library.narrowed(region)
    return region


def described(region: Region) -> Region:
    """The region of a variable's values, and not of the numbers that stand for them."""
    return region.coding.described if region.coding else region


def contained(domain: Domain, region: Region) -> Domain | None:
    """The domain in the container that its annotation names; None if no plugin makes that."""
    if not region.shape or domain.container not in (list, tuple):
        return domain
    wanted = replace(described(region), annotation=region.annotation)
    for _, library in registry().loaded("containers", [library_of(region.annotation)]):
        if container := library.container(wanted):
            return _narrow(cast("Domain", Contained(domain, container)), container)
    kind = get_origin(region.annotation) or region.annotation
    return None if hasattr(kind, "__array__") or library_of(kind) == "numpy" else domain


def _narrow(domain: Domain, holder: Any) -> Domain:
    """Only the values that a container or a class of narrow floats can hold."""
    region, bits = domain.region, getattr(holder, "bits", DOUBLE)
    if described(region).kind != "real" or bits >= DOUBLE:
        return domain
    if isinstance(region.coding, Steps):
        region.coding.neighbours = holder.neighbours
        return cast("Domain", Held(domain, lambda code: [code], bits))
    return cast("Domain", Held(domain, holder.neighbours, bits))


def provide(region: Region) -> Domain | None:
    """The first domain that a plugin offers for a region."""
    present = {region.kind, library_of(region.annotation), "array" if region.shape else ""}
    for _, provider in registry().loaded("domains", present):
        domain: Domain | None = provider(region)
        if domain is None:
            continue
        if isinstance(region.coding, Written) and region.scalar.kind is Decimal:
            domain = cast("Domain", Held(domain, region.coding.neighbours))
        return contained(_narrow(domain, region.scalar), region)
    return None


def labelling(cls: Any) -> Any:
    """The `Labels` of a class of series or frames that have an index."""
    libraries = registry().loaded("containers", [library_of(cls)])
    offered = (getattr(library, "Labels", None) for _, library in libraries)
    return next((each for each in offered if each and (get_origin(cls) or cls) in each.KINDS), None)


def table_maker(cls: Any) -> Any:
    """A function from named columns to a `cls`, if that is a library's table."""
    libraries = registry().loaded("containers", [library_of(cls)])
    return next((each.TABLES[cls] for _, each in libraries if cls in each.TABLES), None)


def guess(function: Any, name: str, depth: int = _HELPER_DEPTH) -> type | None:
    """The container that a parameter without an annotation seems to be; None for a list."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, TypeError, SyntaxError):
        return None
    uses, named = set(_uses(tree, name)), set(_libraries(function, _HELPER_DEPTH))
    for callee, taker in _takers(function, tree, name) if depth and not uses else ():
        hint = hints(callee).get(taker)
        if hint is None and (found := guess(callee, taker, depth - 1)):
            return found
        if isinstance(hint, type) and hasattr(hint, "__array__"):
            return hint
    if all(hasattr(list, each) for each in uses - {"__bool__"}) and (not named or uses & _LISTS):
        return None
    present = named if all(hasattr(list, each) for each in uses) else {*sys.modules, "numpy"}
    kinds = [library.VECTOR for _, library in registry().loaded("containers", present)]
    return max(kinds, key=lambda kind: sum(hasattr(kind, each) for each in uses), default=None)


_LISTS = {"__bool__", "append", "extend", "index", "insert", "pop", "remove", "reverse"}


def _takers(function: Any, tree: ast.AST, name: str) -> Iterator[tuple[Any, str]]:
    """The helpers and constructors that a name is handed to, each with its parameter."""
    names = (each for each in ast.walk(tree) if isinstance(each, ast.Name))
    if any(each.id == name and isinstance(each.ctx, ast.Store) for each in names):
        return  # what is handed on may be a conversion of it
    for call in (each for each in ast.walk(tree) if isinstance(each, ast.Call)):
        found = namespace(function).get(getattr(call.func, "id", ""))
        callee = vars(found).get("__init__") if inspect.isclass(found) else found
        if not inspect.isfunction(callee):
            continue
        order = list(inspect.signature(callee).parameters)[inspect.isclass(found) :]
        given = [*zip(order, call.args, strict=False), *((k.arg, k.value) for k in call.keywords)]
        yield from ((callee, p) for p, v in given if p and getattr(v, "id", "") == name)


def _uses(tree: ast.AST, name: str) -> Iterator[str]:
    """The attributes that a name must have."""
    for node in ast.walk(tree):
        mine = [n for n in ast.iter_child_nodes(node) if isinstance(n, ast.Name) and n.id == name]
        op = getattr(node, "op", None)
        if mine and isinstance(node, ast.Attribute):
            yield node.attr
        elif mine and isinstance(op, _NOT_ON_LISTS):
            yield "__sub__"
        elif mine and (isinstance(op, ast.Not) or getattr(node, "test", None) in mine):
            yield "__bool__"
        elif mine and any(isinstance(n, ast.List) for n in ast.iter_child_nodes(node)) and op:
            yield "extend"


def _libraries(function: Any, depth: int) -> Iterator[str]:
    """The packages of containers that a function or its helpers name."""
    packages = {
        each for provider in registry().providers("containers") for each in provider.triggers
    }
    names, code = namespace(function), getattr(inspect.unwrap(function), "__code__", None)
    for found in (names.get(each) for each in (code.co_names if code else ())):
        home = found.__name__ if inspect.ismodule(found) else getattr(found, "__module__", "")
        if (package := str(home).partition(".")[0]) in packages:
            yield package
        elif depth and inspect.isfunction(found):
            yield from _libraries(found, depth - 1)
