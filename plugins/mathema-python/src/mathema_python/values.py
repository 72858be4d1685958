"""The values that exist only while lifting, and how the values of two branches become one."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from types import FunctionType, MethodType
from typing import Any

from mathema import ir
from mathema.ir import FALSE, TRUE, Complex, Declined, Instance, Node, Value, Vector, apply
from mathema.libraries import Exact, Foreign

from .budgets import MAX_ALTERNATIVES, MAX_MERGED, MAX_NODES, MAX_SEPARATE_TEXTS
from .classes import hashes_as_usual, is_member, is_named_tuple, is_standard_enum
from .source import Definition

INT_OR_FLOAT = "either"  # begins the name of a real variable that may hold an int
UNBOUND: Any = object()
Truth = Node | bool
Whole = Node | int
Items = tuple[Value, ...] | range | Vector  # what iterating over something would now give
Keywords = Mapping[str, Value]
Consumer = Callable[[Value], object]
# These give an int when they can.
_KEEP_INTS = [f"statistics.{name}" for name in ("mean", "harmonic_mean", "variance", "pvariance")]
_KINDS = {"bool": bool, "int": int, "real": float, "str": str}


class Cell:
    """A variable. Its value is in the heap, which differs from branch to branch."""

    __slots__ = ()


@dataclass(eq=False)
class Ref:
    """A list, dict or object made during the call. Its contents are in the heap.

    They are a tuple or a `Vector` for a list, otherwise a dict, and are replaced, never changed.
    """

    kind: type


@dataclass(eq=False)
class Choice:
    """Values of different shapes, under conditions of which exactly one holds."""

    options: list[tuple[Node, Value]]


@dataclass(eq=False)
class Unknown:
    """A value that may be passed around, such as a message, but not looked into."""

    reason: str
    kind: type = object


TEXT = Unknown("text made from a symbolic value", str)
UNREAD = Unknown("reads a list that is only followed as far as it is appended to")  # its contents


@dataclass(eq=False)
class Scope:
    """The variables that a piece of code sees."""

    function: FunctionType  # the live function, for its globals and its closure
    cells: dict[str, Cell] = field(default_factory=dict)
    own: Collection[str] = ()  # the function's locals, as against those that it closes over
    first: str | None = None  # the first parameter, for `super()`
    emit: Consumer | None = None  # what `yield` does
    handling: Value = None  # what a bare `raise` raises
    followed: set[ast.AST] = field(default_factory=set)  # the statements that were run


@dataclass(eq=False)
class Closure:
    """A function whose source is at hand."""

    definition: Definition
    scope: Scope
    defaults: tuple[Value, ...]
    keyword_defaults: dict[str, Value]


@dataclass(eq=False)
class Partial:
    """A callable with some arguments given, such as a bound method."""

    function: Value
    args: tuple[Value, ...]
    kwargs: dict[str, Value] = field(default_factory=dict)


@dataclass(eq=False)
class Stream:
    """An iterator. `run` pushes each element to a consumer, so it is as lazy as the real one.

    One that only rearranges sequences has `view` instead, which reads them as they now are.
    """

    run: Callable[[Consumer], object] | None = None
    view: Callable[[], Value] | None = None
    watched: tuple[Any, ...] = ()  # the places in the heap whose changes it would see
    reusable: bool = False  # a view of a dict
    began: tuple[Value, ...] = ()  # the contents of what is watched, when this was made


@dataclass(frozen=True, eq=False)
class Progression(Vector):
    """A range with a symbolic end."""

    start: Value = 0
    stop: Value = 0
    step: Value = 1


class Appended(tuple[Value, ...]):
    """The contents of a list inside a symbolic loop: only what this turn has added is known."""


@dataclass(eq=False)
class Sifted:
    """The contents of a list that a symbolic loop appended to under a condition."""

    pairs: Vector  # for each iteration: whether it appended, and what


@dataclass(eq=False)
class Raised:
    """An exception object."""

    kind: type[BaseException]
    span: ir.Span | None = None
    note: str = ""
    fields: Ref | None = None  # what the class's own `__init__` set
    printable: bool = True  # whether writing out its arguments runs only Python's own code
    is_meant: bool = False  # it was first thrown by a `raise` or an `assert`


@dataclass(eq=False)
class Manager:
    """How a context manager, for which an `Unknown` stands, runs the body of its `with`."""

    within: Callable[[Callable[[], Value]], None]


@dataclass(eq=False)
class Super:
    """What `super()` gives."""

    after: type
    instance: Value


def lower(value: Value) -> Value:
    """A constant node that is not a real as the Python value, which is quicker to work on."""
    if type(value) is Node and value.op == "const" and value.type != "real":
        return value.data
    return tuple(map(lower, value)) if type(value) is tuple else value


def kind_of(value: Value) -> type:
    """The class that the running program would see. A real node may also be an int."""
    if isinstance(value, Node):
        return _KINDS.get(value.type, object)
    if isinstance(value, Ref | Vector | Unknown | Raised | Foreign):
        return value.kind
    if isinstance(value, Instance):
        return value.cls
    if isinstance(value, ir.Keyed):
        return dict if value.mapped else set
    return {Complex: complex, Closure: FunctionType, Partial: MethodType}.get(
        type(value), type(value)
    )


def is_number(value: Value) -> bool:
    """Whether this is a bool, an int or a finite float, symbolic or not."""
    kind = type(value)
    if kind is Node:
        return value.type in ("int", "real", "bool")
    return kind is int or kind is bool or (kind is float and math.isfinite(value))


def is_input(value: Value) -> bool:
    """Whether a number is an argument as it was passed. A loop's variables have made-up names."""
    return (
        type(value) is Node and value.op == "var" and value.type != "bool" and "#" not in value.data
    )


def is_text(value: Value) -> bool:
    """Whether this is a string, symbolic or not."""
    return type(value) is str or (type(value) is Node and value.type == "str")


def is_special(value: Value) -> bool:
    """Whether this is an infinity or nan."""
    return type(value) is float and not math.isfinite(value)


def is_view(value: Value) -> bool:
    """Whether this is a dict's keys, values or items, which is a collection and no iterator."""
    return type(value) is Stream and value.reusable


def is_tuple(value: Value) -> bool:
    """Whether this is a tuple or a named tuple, of fixed length."""
    return type(value) is tuple or is_named_tuple(value)


def is_plain(value: Value) -> bool:
    """Whether a built-in may really be run on this.

    It is concrete and has no code of the user's. It holds no float, which stands for a decimal,
    and no set, whose order differs from run to run.
    """
    if value is None or type(value) in (int, bool, str, bytes, range, type):
        return True
    if type(value) in (tuple, list):
        return all(map(is_plain, value))
    return is_standard_enum(type(value)) and is_key(vars(value)["_value_"])


def is_key(value: Value) -> bool:
    """Whether this is concrete, and is hashed and compared without running the user's code."""
    if type(value) is int or type(value) is str:
        return True
    if type(value) in (tuple, frozenset):
        return all(map(is_key, value))
    if type(value) is float:
        return not math.isnan(value)
    if is_member(value):
        return hashes_as_usual(type(value))
    return type(value) is date or (type(value) is not list and is_plain(value))


def is_data(value: Value) -> bool:
    """Whether this is made of numbers, constants and tuples, in every shape that it may have."""
    if type(value) is Choice:
        return all(is_data(each) for _, each in value.options)
    if is_tuple(value):
        return all(map(is_data, value))
    return is_number(value) or is_special(value) or is_plain(value) or is_key(value)


def floatness(value: Node) -> Node:
    """When a number is a float in the running program, rather than an int."""
    result = _floatness(value)
    if result is None:
        raise Declined("depends on whether this number is an int or a float")
    return result


def is_float(value: Node) -> bool:
    """Whether a number is certainly a float."""
    return _floatness(value) is TRUE


def may_be_int(value: Value) -> bool:
    """Whether this has the kind `float`, though the running program may have an int."""
    return type(value) is Node and value.type == "real" and not is_float(value)


def _stays_float(source: Node) -> bool:
    if source.op != "loop":
        return False
    ends = zip(source.binds * 2, source.args[1:], strict=True)
    return all(is_float(end) for state, end in ends if state.type == "real")


COMPILED_INT = "numba's int"  # marks an int that compiled code may have made a float
_floats: dict[Node, Node | None] = {}  # or each operation would walk the whole graph below it


def _floatness(value: Node) -> Node | None:
    def visit(each: Node, args: list[Node | None]) -> Node | None:
        if each.type != "real":
            return FALSE
        if each.op in ("var", "const", "item"):
            return None if str(each.data).startswith(INT_OR_FLOAT) else TRUE
        if each.op == "library" and each.data == "numpy.float64":
            return TRUE
        if each.op == "library":
            return None if each.data in (*_KEEP_INTS, COMPILED_INT) else args[0]
        if each.op == "get":
            return TRUE if _stays_float(each.args[0]) else None
        if ir.OPS[each.op].result == "real" and each.op != "pow":
            return TRUE
        selects = each.op in ("ite", "min", "max")
        if TRUE in args and not selects:
            return TRUE
        parts = [arg for arg in args if arg is not None]
        if each.binds or len(parts) < len(args):
            return None
        if selects:
            x, y = each.args[-2:]
            first = apply("le" if each.op == "min" else "ge", x, y)
            return apply("ite", each.args[0] if each.op == "ite" else first, *parts[-2:])
        return ir.disjunction([*parts, apply("lt", each.args[1], 0) if each.op == "pow" else FALSE])

    if len(_floats) > MAX_NODES:
        _floats.clear()
    return ir.fold(value, visit, _floats)


def _pick(condition: Node, yes: Node, no: Node) -> Node:
    if yes is TRUE or yes is FALSE:
        taken = condition if yes is TRUE else apply("not", condition)
        return apply("or" if yes is TRUE else "and", taken, no)
    if no is TRUE or no is FALSE:
        return _pick(apply("not", condition), no, yes)
    return apply("ite", condition, yes, no)


def _alike(a: Value, b: Value) -> bool:
    if a is b:
        return True
    if is_number(a) and is_number(b):
        return (kind_of(a) is bool) == (kind_of(b) is bool)
    if Node in (type(a), type(b)) and is_text(a) and is_text(b):
        return True
    if type(a) is not type(b):
        return False
    if is_tuple(a) and is_tuple(b):
        return len(a) == len(b)
    if type(a) is list:
        return _is_table(a, b)
    if type(a) is Vector:
        return a.kind is b.kind and a.length is b.length
    if type(a) in (str, bytes, float):
        return bool(a == b)  # never so for nan, which is known by its identity
    return type(a) is Complex


def _is_table(a: Value, b: Value) -> bool:
    """Whether these are floats in lists of one shape. One from outside never changes."""
    if type(a) is list and type(b) is list:
        return 0 < len(a) == len(b) <= MAX_MERGED and all(map(_is_table, a, b))
    return all(is_number(each) and kind_of(each) is float for each in (a, b))


def merge(condition: Node, yes: Value, no: Value) -> Value:
    """The value that is `yes` where the condition holds and `no` elsewhere."""
    if yes is no:
        return yes
    if isinstance(yes, Foreign) and (both := yes.merged(condition, no)):
        return both
    if isinstance(no, Exact) and (both := no.merged(apply("not", condition), yes)):
        return both
    if not _alike(yes, no):
        return _choose(condition, yes, no, _alike, merge)
    if is_number(yes) or is_text(yes):
        return lower(_pick(condition, ir.node(yes), ir.node(no)))
    if is_tuple(yes):
        parts = [merge(condition, a, b) for a, b in zip(yes, no, strict=True)]
        return tuple.__new__(type(yes), parts)
    if type(yes) is list:
        return [merge(condition, a, b) for a, b in zip(yes, no, strict=True)]
    if isinstance(yes, Vector):
        return Vector(yes.length, lambda i: merge(condition, yes.at(i), no.at(i)), yes.kind)
    if isinstance(yes, Complex):
        return Complex(_pick(condition, yes.real, no.real), _pick(condition, yes.imag, no.imag))
    return yes


def merge_contents(condition: Node, yes: Value, no: Value) -> Value:
    """`merge` for what is inside a `Ref`, where a dict has no identity of its own."""

    def alike(a: Value, b: Value) -> bool:
        if type(a) is dict and type(b) is dict:
            return same_keys(a, b)
        return _alike(a, b)

    if not alike(yes, no):
        return _choose(condition, yes, no, alike, merge_contents)
    if type(yes) is dict:
        return {key: merge(condition, value, no[key]) for key, value in yes.items()}
    return merge(condition, yes, no)


def same_keys(a: Collection[Value], b: Collection[Value]) -> bool:
    """Whether two dicts have the same keys in the same order. 1, 1.0 and True all differ here."""

    def same(x: Value, y: Value) -> bool:
        if type(x) is tuple and type(y) is tuple:
            return same_keys(x, y)
        return x is y or (type(x) is type(y) and bool(x == y))

    return len(a) == len(b) and all(map(same, a, b))


def alternatives(value: Value) -> list[tuple[Node, Value]]:
    """A value's possible shapes, under conditions that exclude each other."""
    return value.options if type(value) is Choice else [(TRUE, value)]


def as_one_text(value: Value) -> Value:
    """A choice between texts as one symbolic text; anything else as it is."""
    *others, (_, result) = options = alternatives(value)
    if not others or not all(is_text(each) for _, each in options):
        return value
    for when, each in reversed(others):
        result = apply("ite", when, each, result)
    return lower(result)


def _choose(
    condition: Node,
    yes: Value,
    no: Value,
    alike: Callable[[Value, Value], bool],
    combine: Callable[[Node, Value, Value], Value],
) -> Value:
    options, others = [], list(alternatives(no))
    for when, value in alternatives(yes):
        twin = next((i for i, (_, other) in enumerate(others) if alike(value, other)), None)
        otherwise, other = (FALSE, value) if twin is None else others.pop(twin)
        options.append((_pick(condition, when, otherwise), combine(condition, value, other)))
    options += [(_pick(condition, FALSE, when), value) for when, value in others]
    if len(options) > MAX_SEPARATE_TEXTS and all(is_text(each) for _, each in options):
        return as_one_text(Choice(options))
    if len(options) > MAX_ALTERNATIVES:
        raise Declined(f"a value has more than {MAX_ALTERNATIVES} possible shapes")
    return Choice(options) if len(options) > 1 else options[0][1]
