"""What symbolic code passes around besides nodes, and what lifting a call gives back.

A symbolic value is a `Node`, a `Vector`, a `Complex`, an `Instance`, a tuple, list or dict of
values, or any concrete Python object.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NoReturn

from .binders import bind
from .build import apply, library, needs, node, number
from .nodes import Node, const, fresh
from .ops import NEUTRAL, STEPS

Value = Any
Require = Callable[[Node, type[BaseException]], None]  # this must hold; otherwise that is raised
MAX_UNROLLED = 256


@dataclass(frozen=True)
class Span:
    """A place in a source file, and the text there."""

    file: str
    line: int
    text: str = ""
    column: int = 0
    end_column: int = 0

    def __str__(self) -> str:
        name = self.file.replace("\\", "/").rpartition("/")[2]
        return f"{name}:{self.line}"


class Declined(Exception):
    """Code or a claim that cannot be turned into a graph, with the reason and the place."""

    def __init__(self, reason: str, span: Span | None = None) -> None:
        super().__init__(reason, span)
        self.reason, self.span = reason, span

    def __str__(self) -> str:
        return f"{self.span} {self.reason}" if self.span else self.reason


@dataclass(frozen=True, eq=False)
class Vector:
    """An immutable sequence whose length may be symbolic. A matrix is a vector of vectors."""

    length: Node
    at: Callable[[Node], Value]  # the element at an index from 0 that is in range
    kind: type = list  # the real container

    @classmethod
    def of(cls, values: Sequence[Value], kind: type = list) -> Vector:
        """A vector of these elements."""

        def at(index: Node) -> Value:
            if index.op == "const":
                return values[index.data]
            if not values or not all(isinstance(v, Node | int | float) for v in values):
                raise Declined("a variable index into a sequence that is not all numbers")
            result = node(values[-1])
            for position in reversed(range(len(values) - 1)):
                result = apply("ite", apply("eq", index, position), values[position], result)
            return result

        return cls(const(len(values)), at, kind)

    def elements(self) -> list[Value] | None:
        """Every element, if the length is a small constant."""
        if self.length.op != "const" or self.length.data > MAX_UNROLLED:
            return None
        return [self.at(const(i)) for i in range(self.length.data)]

    def reduce(self, op: str) -> Node:
        """The sum, prod, least, greatest, all or any of the elements, from the left."""
        scalar = node if op in ("all", "any") else number
        elements = self.elements()
        if elements is None:
            index = fresh("int", "i")
            return bind(op, [index], scalar(self.at(index)), self.length)
        terms = [scalar(each) for each in elements] or [const(NEUTRAL.get(op, 0))]
        return reduce(lambda total, term: apply(STEPS[op], total, term), terms)


@dataclass(frozen=True, eq=False)
class Exported(Vector):
    """The elements of a library's container, with the container in case it is passed on."""

    original: Value = None


@dataclass(frozen=True, eq=False)
class Keyed:
    """A set of ints or, with `mapped`, a dict of them, whose size is symbolic.

    A dict's keys differ and are in order. A set's may repeat.
    """

    members: Vector
    mapped: Vector | None = None

    def _refuse(self, *other: object) -> NoReturn:
        raise Declined("this use of a set or a dict of symbolic size is not lifted")

    __eq__ = __iter__ = __len__ = __contains__ = __getitem__ = _refuse
    __hash__ = object.__hash__

    def has(self, key: Node, among: Node | None = None) -> Node:
        """Whether an int is a member, or one of the first so many."""
        count = self.members.length if among is None else among
        return Vector(count, lambda i: apply("eq", self.members.at(i), key)).reduce("any")

    def within(self, other: Keyed) -> Node:
        """Whether each member is one of another's."""
        return Vector(self.members.length, lambda i: other.has(self.members.at(i))).reduce("all")

    def size(self) -> Node:
        """How many members differ."""
        firsts = Vector(
            self.members.length, lambda i: apply("not", self.has(self.members.at(i), i))
        )
        return self.members.length if self.mapped else firsts.reduce("sum")


@dataclass(frozen=True)
class Complex:
    """A complex number, as two real nodes."""

    real: Node
    imag: Node

    @classmethod
    def of(cls, value: Value) -> Complex:
        """Any number as a complex one."""
        if isinstance(value, Complex):
            return value
        if isinstance(value, complex):
            return cls(const(value.real), const(value.imag))
        return cls(number(value), const(0.0))


@dataclass(eq=False)
class Instance:
    """An object of a real class whose attributes may be symbolic."""

    cls: type
    fields: dict[str, Value]


@dataclass(frozen=True)
class Failure:
    """Where `condition` holds and no earlier failure's did, the call raises `error`.

    `NotReal` and `Unlifted` are markers that the real code never raises.
    """

    condition: Node
    error: type[BaseException]
    span: Span | None = None
    note: str = ""
    spoils_result: bool = False  # of `NotReal`, which `min` or `1 / x` may otherwise absorb


@dataclass(frozen=True)
class Fork:
    """A choice on a symbolic condition, which is reported even if both sides give one value.

    The call gets there where `path` holds and none of the first `after` failures does.
    """

    path: Node
    condition: Node
    span: Span | None = None
    after: int = 0
    # Inside a loop or a recursion that became a binder. The nodes may then mention its bound
    # variables, so that no solver can turn them into an input.
    summarised: bool = False


@dataclass
class Lifted:
    """All that a call can do.

    If no failure applies, the call returns the value beside the first condition that holds.
    Values of one shape are merged with `ite`, so there is usually one.
    """

    returns: list[tuple[Node, Value]]
    failures: list[Failure] = field(default_factory=list)
    spans: dict[Node, Span] = field(default_factory=dict)  # where each node was first computed
    # Each operation that is run, used or not, with the conditions under which it is. Any of them
    # may overflow, so without this list nothing is proven of the float64 run.
    computed: Collection[tuple[tuple[Node, ...], Node]] | None = None
    assumes: str = ""  # a sentence for the sketch, if the lifter takes something on trust
    forks: tuple[Fork, ...] = ()
    # The lines that were lifted, by `(co_filename, co_firstlineno)` of each function whose source
    # was followed. Some may hold no code. A real run that executes another line of one of these
    # functions disagrees with the lift, unless its input is outside the box or meets an `Unlifted`
    # or `NotReal` failure.
    lines: Mapping[tuple[str, int], frozenset[int]] = field(default_factory=dict)
    stands_in: bool = False  # a number in a result is really an enum's member, a float32 or such
    changes_arguments: bool = False  # it may, in a way that nothing here describes


def operate(op: str, operands: Sequence[Value], require: Require) -> Value:
    """An operation on real or complex scalars, reporting what it needs to be defined."""
    if any(isinstance(operand, Complex | complex) for operand in operands):
        return _operate_on_complex(op, operands, require)
    for condition, error in needs(op, *operands):
        require(condition, error)
    return apply(op, *operands)


def _operate_on_complex(op: str, operands: Sequence[Value], require: Require) -> Value:
    def real(name: str, *args: Value) -> Node:
        result: Node = operate(name, args, require)
        return result

    def roughly(z: Complex) -> Complex:
        return Complex(library("complex", z.real), library("complex", z.imag))

    def times(a: Node, b: Node) -> Node:  # marked, since the error in a sum of these may not cancel
        return library("complex", real("mul", a, b))

    x, y = Complex.of(operands[0]), Complex.of(operands[-1])
    norm = real("add", times(y.real, y.real), times(y.imag, y.imag))
    if op in ("add", "sub"):
        return Complex(real(op, x.real, y.real), real(op, x.imag, y.imag))
    if op == "neg":
        return Complex(real(op, x.real), real(op, x.imag))
    if op == "abs":
        return library("complex", apply("sqrt", norm))
    if op in ("eq", "ne"):
        same = real("and", real("eq", x.real, y.real), real("eq", x.imag, y.imag))
        return same if op == "eq" else real("not", same)
    if op == "mul":
        first = real("sub", times(x.real, y.real), times(x.imag, y.imag))
        second = real("add", times(x.real, y.imag), times(x.imag, y.real))
        return roughly(Complex(first, second))
    if op == "div":
        top = operate("mul", [x, Complex(y.real, real("neg", y.imag))], require)
        return roughly(Complex(real("div", top.real, norm), real("div", top.imag, norm)))
    if op == "exp":
        size = real("exp", x.real)
        return Complex(times(size, real("cos", x.imag)), times(size, real("sin", x.imag)))
    whole = y.real.type == "int" and y.real.op == "const" and y.imag is const(0.0)
    if op == "pow" and whole and abs(y.real.data) <= 64:
        power = Complex.of(1.0)
        for _ in range(abs(y.real.data)):
            power = operate("mul", [power, x], require)
        return power if y.real.data >= 0 else operate("div", [1.0, power], require)
    raise Declined(f"`{op}` of a complex number")
