"""The domains on which the audit tries to lift a function, the most general first."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any

from mathema.errors import ClaimError
from mathema.semantics.parameters import VARIADIC, Parameter, region_of
from mathema.semantics.problem import clauses_of
from mathema.sources.claim import Claim
from mathema.sources.docstrings import examples

from .inspections import is_fixed
from .traits import Traits

MAX_CLAIMS, MAX_EXAMPLES, MAX_UNKNOWNS, MAX_LENGTH = 3, 2, 2, 12
_ANY_SIZE = {"count": "Z", "vector": "R^dimension", "matrix": "R^(dimension, dimension)"}
_SCALARS = {None: "R", float: "R", int: "Z"}


def domains(
    function: Any, declared: Mapping[str, Parameter], claims: Sequence[Claim], traits: Traits
) -> Iterator[str]:
    """By annotations and use; by a claim; with optional numbers; by an example; at a fixed size."""
    inputs = [p for p in declared.values() if p.kind not in VARIADIC and p.name != "self"]
    required = [p for p in inputs if p.default is Parameter.empty]
    bare = [p.name for p in required if p.annotation is None]
    used = {name: _ANY_SIZE[use] for name, use in traits.uses.items() if use in _ANY_SIZE}
    usual = {name: used[name] for name in bare if name in used}
    optional = {
        p.name: used.get(p.name, "R") if p.annotation is None else _SCALARS[p.annotation]
        for p in inputs
        if p.default is None and p.annotation in tuple(_SCALARS)
    }
    yield _text(usual)
    for claim in claims[:MAX_CLAIMS]:
        with suppress(ClaimError):  # `check` reports it
            yield clauses_of(claim)
    yield _text(usual | optional)
    shown = list(islice(examples(function, declared), MAX_EXAMPLES))
    for example in shown:
        yield _text(usual | {name: kind for name, kind in optional.items() if name in example})
    for unknown in list(optional)[-MAX_UNKNOWNS:]:  # it solves for the one left out
        yield _text(usual | {name: kind for name, kind in optional.items() if name != unknown})
    if bare:
        yield _text({bare[0]: _ANY_SIZE["vector"]} | usual)
    for example in shown:
        kinds = {p.name: _like(example[p.name], p) for p in inputs if p.name in example}
        if is_fixed(text := _text({name: kind for name, kind in kinds.items() if kind})):
            yield text
    yield from _at_fixed_sizes(required, usual)


def _at_fixed_sizes(required: Sequence[Parameter], usual: Mapping[str, str]) -> Iterator[str]:
    regions = {p.name: region_of(p.name, p.annotation) for p in required}
    ranks = {name: len(region.shape) for name, region in regions.items() if region}
    ranks |= {name: kind.count("dimension") for name, kind in usual.items()}
    sized = [name for name, rank in ranks.items() if rank]
    for size in (4, 3, 2) if sized else ():
        yield _text({**usual, **{name: _shaped([size] * ranks[name]) for name in sized}})
    # Rows may be unpacked or passed on, which does not show them to be rows.
    for size, rank in product((3, 4), (1, 2)) if sized else ():
        rest = dict.fromkeys(sized[1:], _shaped([size] * rank))
        yield _text({**usual, **rest, sized[0]: _shaped([size, size])})


def _like(value: Any, parameter: Parameter) -> str:
    """A domain around an example's argument: any number, any array of its shape, or that word."""
    if isinstance(value, str):
        return f"{{{json.dumps(value)}}}"
    if type(value) in (int, float):
        return "Z" if parameter.annotation is int else "R"
    shape = []
    while isinstance(value, list | tuple) and 0 < len(value) <= MAX_LENGTH:
        shape.append(len(value))
        value = value[0]
    return _shaped(shape) if shape and type(value) in (int, float) else ""


def _shaped(shape: Sequence[int]) -> str:
    return f"R^{shape[0]}" if len(shape) == 1 else f"R^{tuple(shape)}"


def _text(kinds: Mapping[str, str]) -> str:
    return ", ".join(f"{name} in {kind}" for name, kind in kinds.items())
