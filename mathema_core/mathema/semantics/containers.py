"""Hand vectors to a function in the library's container that it expects."""

from __future__ import annotations

import ast
import inspect
import math
import sys
import textwrap
from collections.abc import Iterable, Iterator
from random import Random
from typing import Any, cast, get_origin

from ..claims import Domain, Region, Sizes
from ..ir import nearest_float
from ..libraries import Container
from ..plain_data import leaves
from ..registry import registry
from .allowance import DOUBLE
from .annotations import library_of
from .parameters import namespace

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


class Narrow(Contained):
    """The same for a container of narrow floats. It has only the values that those can hold."""

    def __init__(self, lists: Domain, container: Container) -> None:
        super().__init__(lists, container)
        self.bits, self._neighbours = container.bits, container.neighbours  # type: ignore[attr-defined]
        region = lists.region
        self._low, self._high = map(nearest_float, (region.range.low, region.range.high))

    def held(self, value: Any) -> Any:
        """The nearest value that the container can hold, moved inside the range if need be."""
        if isinstance(value, list):
            return [self.held(each) for each in value]
        inside = (x for x in self._neighbours(value) if self._is_inside(x))
        return next(inside, value)

    def _is_inside(self, x: float) -> bool:
        span = self._lists.region.range
        above = x > self._low or (x == self._low and not span.low_open)
        below = x < self._high or (x == self._high and not span.high_open)
        return above and below and math.isfinite(x)

    def __contains__(self, value: Any) -> bool:
        return value in self._lists and all(self._neighbours(x)[0] == x for x in leaves(value))

    def members(self) -> list[Any] | None:
        listed = self._lists.members()
        return None if listed is None else [each for each in listed if each in self]

    def edges(self, sizes: Sizes) -> Iterator[Any]:
        return self._all_held(self._lists.edges(sizes))

    def draw(self, random: Random, sizes: Sizes) -> Any:
        return self.held(self._lists.draw(random, sizes))

    def nearest(self, value: Any) -> Iterator[Any]:
        return self._all_held(self._lists.nearest(value))

    def simpler(self, value: Any) -> Iterator[Any]:
        return (each for each in self._all_held(self._lists.simpler(value)) if each != value)

    def _all_held(self, values: Iterable[Any]) -> Iterator[Any]:
        return (each for each in map(self.held, values) if each in self)


def narrowed(region: Region) -> Region:
    """The part of a region that its container can hold, as an array of bytes holds 0 to 255."""
    for _, library in registry().loaded("containers", [library_of(region.annotation)]):
        if region.shape and hasattr(library, "narrowed"):
            region = library.narrowed(region)
    return region


def contained(domain: Domain, region: Region) -> Domain | None:
    """The domain in the container that its annotation names; None if no plugin makes that."""
    if not region.shape or domain.container not in (list, tuple):
        return domain
    for _, library in registry().loaded("containers", [library_of(region.annotation)]):
        if container := library.container(region):
            is_narrow = region.kind == "real" and getattr(container, "bits", DOUBLE) < DOUBLE
            return cast("Domain", (Narrow if is_narrow else Contained)(domain, container))
    kind = get_origin(region.annotation) or region.annotation
    return None if hasattr(kind, "__array__") or library_of(kind) == "numpy" else domain


def provide(region: Region) -> Domain | None:
    """The first domain that a plugin offers for a region."""
    present = {region.kind, library_of(region.annotation), "array" if region.shape else ""}
    for _, provider in registry().loaded("domains", present):
        domain: Domain | None = provider(region)
        if domain is not None:
            return contained(domain, region)
    return None


def table_maker(cls: Any) -> Any:
    """A function from named columns to a `cls`, if that is a library's table."""
    libraries = registry().loaded("containers", [library_of(cls)])
    return next((each.TABLES[cls] for _, each in libraries if cls in each.TABLES), None)


def guess(function: Any, name: str) -> type | None:
    """The container that a parameter without an annotation seems to be; None for a list."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, TypeError, SyntaxError):
        return None
    uses, named = set(_uses(tree, name)), set(_libraries(function, _HELPER_DEPTH))
    if all(hasattr(list, each) for each in uses - {"__bool__"}) and (not named or uses & _LISTS):
        return None
    present = named if all(hasattr(list, each) for each in uses) else {*sys.modules, "numpy"}
    kinds = [library.VECTOR for _, library in registry().loaded("containers", present)]
    return max(kinds, key=lambda kind: sum(hasattr(kind, each) for each in uses), default=None)


_LISTS = {"__bool__", "append", "extend", "index", "insert", "pop", "remove", "reverse"}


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
