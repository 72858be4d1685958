"""What a plugin needs to bring a library's own values, such as arrays, into claims and proofs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol

from .ir import Box, Declined, Node, Require, Value, Vector
from .plain_data import list_literal as list_literal
from .plain_data import literal as literal

if TYPE_CHECKING:
    from .claims import Region
    from .contracts import Axiom

Thunk = Callable[[], Value]
# Among a host's `notes`: a constant int may be a count of a library's bools, and so its own int.
FOLDED_COUNT = object()


class Axioms(Protocol):
    """The core's help in applying rows that have a `form`."""

    box: Box
    lengths: Sequence[Node]  # the variables that are lengths of the claim's vectors

    def candidates(
        self, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]
    ) -> list[tuple[Axiom, dict[str, Value]]]:
        """The rows whose signature and `when` fit a call, each with its arguments by name."""

    def read(
        self, row: Axiom, text: str, names: Mapping[str, Value], require: Require | None = None
    ) -> Value:
        """One of a row's terms. Indices are taken to be in range, and so is all else unless
        `require` is given."""

    def rely_on(self, row: Axiom) -> None:
        """Name a row in the proof. One from outside `math` keeps the float provers away."""


class Host(Protocol):
    """What a model may ask of the lifter that runs it."""

    context: Axioms
    notes: dict[Any, Any]  # the models' own, for one lift

    def known(self, condition: Node) -> bool | None:
        """A condition's value on the current path, if that is plain to see."""

    def require(self, condition: Node, error: type[BaseException], note: str = "") -> None:
        """Go on only where the condition holds; elsewhere `error` is raised."""

    def branch(self, condition: Node, yes: Thunk, no: Thunk) -> Value:
        """Run both sides. The result may only be handed back to the lifter."""

    def load(self, place: object) -> Value:
        """What was last stored in a place, on the current path."""

    def store(self, place: object, contents: Foreign) -> None:
        """Change a place, on the current path."""

    def is_float(self, number: Node) -> bool:
        """Whether a number is certainly a float in the running program."""


# A stand-in for a callable: `model(host, *args, **kwargs)`. Lists arrive as `Vector`s.
Model = Callable[..., Value]


class Foreign:
    """A library's value while a function is lifted.

    Its methods and operators are looked up on `kind`, and lifted by the models of what is found.
    """

    kind: type = object

    def attribute(self, host: Host, name: str) -> Value:
        """An attribute that is not a method, or `NotImplemented`."""
        return NotImplemented

    def number(self, host: Host) -> Value:
        """The Python number that a scalar converts to; anything else gives itself."""
        return self

    def simplified(self, host: Host) -> Value:
        """A plain number if one would behave the same from here on; otherwise itself."""
        return self

    def elements(self, host: Host) -> Vector:
        """What iterating gives."""
        raise Declined(f"iterates over a `{self.kind.__name__}`")

    def returned(self, host: Host) -> Value:
        """What a claim sees when the function returns this."""
        raise Declined(f"returns a `{self.kind.__name__}`")

    def merged(self, condition: Node, other: Any) -> Foreign | None:
        """This where the condition holds and `other` elsewhere, if one value can say that."""
        return None

    def within(self, host: Host, body: Thunk) -> None:
        """Run the body of a `with` statement."""
        raise Declined(f"`with` on a `{self.kind.__name__}`")

    def entered(self, host: Host, body: Callable[[Value], Value]) -> None:
        """The same for one that has `as`. The body takes what is bound."""
        raise Declined(f"`with ... as` on a `{self.kind.__name__}`")


class Exact(Foreign):
    """A value made of ints alone, such as a date. A claim reads it through `exact_terms`.

    Its models have `is_exact`: the numbers that they take and give are all Python's own.
    """

    def observed(self) -> Mapping[str, Node]:
        """The attributes of the real value, as a claim has it, that runs are held against."""
        return {}

    def returned(self, host: Host) -> Value:
        return self


EXACT_VALUES = (Exact, Decimal, Fraction, date, timedelta)


class Container(Protocol):
    """How a vector is handed to a function.

    It may have `assumes`, such as "has the default index", which verdicts then say of the input.
    One of narrow floats also has `bits`, their precision, and `neighbours(x)`, the nearest float
    that it holds followed by the two beside it. Its plugin's module may have `narrowed(region)`,
    which keeps the part of a region that the annotated container can hold.
    """

    kind: type

    def build(self, value: Any) -> Any:
        """The real container of nested lists."""

    def show(self, value: Any) -> str:
        """The same as text that can be pasted."""

    def symbolic(self, vector: Vector) -> Value:
        """The same for a lifter. Raises `Declined`."""


class Scalar(Protocol):
    """A class of single values, such as `Decimal` or `np.float32`.

    One of narrow floats also has `bits` and `neighbours(x)`, as a `Container` does.
    """

    @property
    def kind(self) -> type:
        """The class."""

    def fit(self, region: Region) -> Region | None:
        """The part of a region that the class holds; None if its values are of another kind."""

    def build(self, value: Any) -> Any:
        """An object for what a claim reads or computes. Raises `ValueError` if none is equal."""

    def show(self, value: Any) -> str:
        """The same as text that can be pasted."""

    def symbolic(self, value: Value) -> Value:
        """The same for a lifter. Raises `Declined` unless the lifter has a model of the class."""


class Conversion(Protocol):
    """The last thing done to an argument, which may depend on the claim's variables in `env`.

    A container plugin's `Labels(variable, usual)` is one. It gives each of its `KINDS` the index
    that the variable holds. `Labels.choices(names)` lists those to try if none is stated, for code
    that uses these names and strings.
    """

    def build(self, value: Any, env: Mapping[str, Any]) -> Any:
        """What the function is handed."""

    def show(self, value: Any, text: str, env: Mapping[str, Any]) -> str:
        """The same as text that can be pasted, given the `text` of the value as it is."""

    def symbolic(self, value: Value, env: Mapping[str, Any]) -> Value:
        """The same for a lifter. Raises `Declined`."""
