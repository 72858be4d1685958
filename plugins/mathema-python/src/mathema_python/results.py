"""A returned value with nothing left in the heap, and every choice brought to the top."""

from __future__ import annotations

from contextlib import suppress
from enum import Enum

from mathema import ir
from mathema.ir import FALSE, TRUE, Declined, Instance, Node, NotReal, Unlifted, Value, Vector
from mathema.libraries import Foreign

from . import lists, passing_on, sequences
from .axioms import samples
from .budgets import MAX_ALTERNATIVES, MAX_NESTING, MAX_RETURNED_MEMBERS, MAX_RETURNED_TEXTS
from .classes import descends, inherits, is_member, is_python
from .host import host_of
from .imitations import Imitation
from .machine import Machine
from .values import (
    Closure,
    Partial,
    Raised,
    Ref,
    Sifted,
    Stream,
    Super,
    Unknown,
    alternatives,
    as_one_text,
    is_number,
    is_special,
    is_tuple,
)

# What an int does, but for how it is made, written and stored.
_ARITHMETIC = [
    name
    for name in vars(int)
    if name.startswith("__")
    and name.strip("_") not in ("new", "doc", "repr", "str", "format", "hash", "getnewargs")
]
Outcomes = list[tuple[Node, Value]]


def outcomes(m: Machine, value: Value, given: Node = TRUE, depth: int = 0) -> Outcomes:
    """The shapes that a value may have where `given` holds. The others become failures."""
    if depth > MAX_NESTING:
        raise Declined("returns containers that are nested too deeply")
    found: Outcomes = []
    value = _as_int(m, value)
    if len(alternatives(value)) > MAX_RETURNED_TEXTS:
        value = as_one_text(value)
    for when, one in alternatives(value):
        one = sequences.settled_set(m, one)
        for inner, contents in alternatives(m.heap[one] if type(one) is Ref else one):
            here = ir.conjunction([given, when, inner])
            cls = one.kind if type(one) is Ref else type(one)
            if here is not FALSE:
                found += _frozen(m, cls, contents, here, depth)
    if len(found) > MAX_ALTERNATIVES:
        raise Declined(f"returns a value of more than {MAX_ALTERNATIVES} possible shapes")
    return found


def _as_int(m: Machine, value: Value) -> Value:
    """A wide choice between the members of an `IntEnum` as one int, which is not passed on."""
    options = alternatives(value)
    if len(options) <= MAX_RETURNED_MEMBERS or len({type(each) for _, each in options}) > 1:
        return value
    *others, (_, last) = options
    if not _is_int_enum(type(last)):
        return value
    number = ir.const(int.__add__(last, 0))
    for when, each in reversed(others):
        number = ir.apply("ite", when, int.__add__(each, 0), number)
    number, m.stands_in = m.memo.get(value, number), True
    passing_on.note_scalar(m, number)
    return number


def _is_int_enum(cls: type) -> bool:
    return descends(cls, Enum) and inherits(cls, int, *_ARITHMETIC)


def _frozen(m: Machine, cls: type, value: Value, given: Node, depth: int) -> Outcomes:
    if isinstance(value, Foreign):
        return _foreign(m, value, given)
    if type(value) is Sifted:
        with suppress(Declined):
            value = lists.kept(value)
    is_imitation = descends(value.cls if type(value) is Instance else cls, Imitation)
    obstacle = "returns a set or one of `collections`" if is_imitation else _obstacle(value)
    if obstacle:
        m.require(ir.apply("not", given), NotReal if is_special(value) else Unlifted, obstacle)
        return []
    if isinstance(value, Vector):
        return [(given, Vector(value.length, value.at, list) if cls is list else value)]
    if not is_tuple(value) and type(value) not in (list, dict):
        return [(given, value)]
    rows: Outcomes = [(given, ())]
    for part in value.values() if type(value) is dict else value:
        rows = [
            (when, (*row, each))
            for so_far, row in rows
            for when, each in outcomes(m, part, so_far, depth + 1)
        ]
        if len(rows) > MAX_ALTERNATIVES:
            raise Declined(f"returns a value of more than {MAX_ALTERNATIVES} possible shapes")
    return [(when, _container(cls, value, row)) for when, row in rows]


def _foreign(m: Machine, value: Foreign, given: Node) -> Outcomes:
    found: Outcomes = []
    read = value.number if _is_int_enum(value.kind) else value.returned
    m.branch(given, lambda: found.append((given, read(host_of(m)))), lambda: None)
    for _, each in found:
        passing_on.note_scalar(m, each, value)
        m.stands_in |= type(each) in (Node, int, float) and not issubclass(value.kind, float)
    return found


def _container(cls: type, contents: Value, parts: tuple[Value, ...]) -> Value:
    if type(contents) is not dict:
        return list(parts) if cls is list else tuple.__new__(cls, parts)
    fields = dict(zip(contents, parts, strict=True))
    return fields if cls is dict else Instance(cls, fields)


def _obstacle(value: Value) -> str:
    if is_special(value):
        return f"returns {value}"
    is_subclass = descends(type(value), int, float, complex, str) and is_python(type(value))
    if is_subclass and not is_member(value):
        return f"returns a `{type(value).__name__}`, which may not act as its base class does"
    if type(value) is Unknown:
        return value.reason
    if type(value) is Sifted:
        return "returns a list whose length depends on a loop's conditions"
    if type(value) in (Stream, Closure, Partial, Raised, Super, slice):
        return "returns an iterator, a function, a slice or an exception"
    if isinstance(value, Vector) and not all(map(_is_numeric, samples(value))):
        return "returns a list of symbolic length that is not all numbers"
    return ""


def _is_numeric(value: Value) -> bool:
    parts = samples(value) if isinstance(value, Vector) else value
    return all(map(_is_numeric, parts)) if type(parts) in (list, tuple) else is_number(value)
