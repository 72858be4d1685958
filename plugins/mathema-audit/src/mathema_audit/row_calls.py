"""The calls on which a row's definition is tested."""

from __future__ import annotations

import inspect
import linecache
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from pkgutil import resolve_name
from random import Random
from typing import Any

from mathema.claims import Point
from mathema.plugin import Axiom
from mathema.semantics.lifting import signature_of
from mathema.semantics.problem import Problem
from mathema.sources.claim import Claim

from .stated import stand_in

REALS = (-7.25, -2.5, -2.0, -1.0, -0.5, -0.0, 0.0, 2**-10, 0.3, 0.5, 1.0, 1.5, 2.675, 3.0, 41.5)
INTS = (-12, -3, -1, 0, 1, 2, 5, 18)
MAX_POINTS, VECTOR_POINTS, VARIANT_POINTS = 120, 20, 8  # the last with a constant argument
_CONSTANTS = ("0", "1", "2", "-1", "True", "False", "0.25", "oo")
_VECTOR = "R^length"
_SHAPES = (("R", _VECTOR, "R^(length, length)"), ("R", "R^2", "R^(2, 2)"), ("R", "R^3", "R^(3, 3)"))
Typing = dict[str, str]  # for each parameter that is passed: a domain, or else a constant


def typings_of(row: Axiom) -> Iterator[list[Typing]]:
    """Ways to call a row: first on numbers, then on vectors and matrices."""
    declared = signature_of(row.signature).parameters.values()
    required = [p.name for p in declared if p.default is p.empty and p.kind != p.VAR_POSITIONAL]
    optional = [p.name for p in declared if p.default is not p.empty]
    counts = range(4) if any(p.kind == p.VAR_POSITIONAL for p in declared) else [0]
    lists = [[*required, *(f"extra{i}" for i in range(count))] for count in counts]

    def typed(names: Sequence[str], kinds: Sequence[str]) -> Typing:
        filled = [*kinds, *[kinds[-1]] * len(names)]
        return {
            n: "Z" if n in row.integers else kind for n, kind in zip(names, filled, strict=False)
        }

    def varied(plain: list[Typing]) -> list[Typing]:
        """With a constant for each optional parameter, and for each that may pick the row."""
        picking = required[max(len(row.ranks), 1) :] if row.when or row.form else []
        names, values = [*picking, *optional], [*_CONSTANTS, "R", *re.findall(r'"\w+"', row.when)]
        bases = plain[:2] if picking[1:] else plain[:1]
        more = [{**base, name: value} for base in bases for name in names for value in values]
        for first, second in pairwise(names if row.when else ()):
            more += [{**plain[0], first: a, second: b} for a, b in product("012", repeat=2)]
        return list({repr(each): each for each in (*plain, *more)}.values())

    if row.ranks:
        yield varied([typed(required, [*(s[rank] for rank in row.ranks), "R"]) for s in _SHAPES])
        return
    if row.form in ("", "each"):
        yield varied([typed(names, kinds) for names in lists for kinds in product("RZ", repeat=2)])
    yield varied([typed(names, [_VECTOR, rest]) for names in lists for rest in (_VECTOR, "R")])


def problem_of(row: Axiom, function: Any, typing: Typing) -> Problem:
    """A problem that makes one call. Raises `ClaimError` if the signature does not allow it."""
    declared = signature_of(row.signature).parameters
    variables = {name: f"v{i}" for i, name in enumerate(typing) if typing[name][0] in "RZ"}
    annotations = {name: _container(row) for name in variables if "^" in typing[name]}
    arguments = [
        f"{name}=" * _goes_by_name(declared.get(name)) + variables.get(name, constant)
        for name, constant in typing.items()
    ]
    clauses = [f"for {variable} in {typing[name]}" for name, variable in variables.items()]
    claim = Claim(", ".join([*clauses, f"raises(f({', '.join(arguments)}))"]))
    return Problem(stand_in(row, _caller(row) if row.call else function, annotations), claim)


def _container(row: Axiom) -> Any:
    """The class that a method belongs to; else the library's series, or an array."""
    owner = resolve_name(row.callable.rpartition(".")[0])
    if inspect.isclass(owner) and hasattr(owner, "__len__"):
        return owner
    series = getattr(sys.modules[row.callable.partition(".")[0]], "Series", None)
    return series or getattr(sys.modules.get("numpy"), "ndarray", list) if row.form else list


def _caller(row: Axiom) -> Any:
    """A row's `call` as a function, with source for a lifter to read."""
    library, *_, last = row.callable.split(".")
    source = f"def call({row.signature}):\n return {row.call.replace('{}', last)}\n"
    name, scope = f"<{row.callable}: {row.call}>", {library: sys.modules[library]}
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec", dont_inherit=True), scope)
    return scope["call"]


def _goes_by_name(parameter: inspect.Parameter | None) -> bool:
    if parameter is None or parameter.kind == parameter.POSITIONAL_ONLY:
        return False
    return parameter.kind == parameter.KEYWORD_ONLY or parameter.default is not parameter.empty


def usual_indices(problem: Problem) -> Point:
    """The index of each series, where a claim would try several."""
    return {name: problem.regions[name].members[0] for name in problem.indices}


def points_of(problem: Problem, typing: Typing) -> list[Point]:
    """The same points each time. Where there are few combinations of numbers, all of them."""
    random, indices = Random(0), usual_indices(problem)
    regions = {name: each for name, each in problem.regions.items() if name not in indices}
    samples = {name: INTS if each.kind == "int" else REALS for name, each in regions.items()}

    def draw(values: Sequence[Any], shape: Sequence[int | str], size: int) -> Any:
        if not shape:
            return random.choice(values)
        return [
            draw(values, shape[1:], size)
            for _ in range(size if isinstance(shape[0], str) else shape[0])
        ]

    has_vectors = any(each.shape for each in regions.values())
    is_variant = len(regions) < len(typing)
    if not (has_vectors or is_variant) and len(regions) <= 2:
        return [dict(zip(regions, each, strict=True)) for each in product(*samples.values())]
    points = []
    for count in range(
        VARIANT_POINTS if is_variant else VECTOR_POINTS if has_vectors else MAX_POINTS
    ):
        pools = {n: [x for x in samples[n] if x > 0 or count % 3] for n in regions}  # as logs need
        drawn = {n: draw(pools[n], r.shape, 1 + count % 5) for n, r in regions.items()}
        points.append(drawn | indices)
    return points
