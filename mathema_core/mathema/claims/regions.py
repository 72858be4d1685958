"""What a claim says about one variable's values, and what a domain plugin makes of that."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    from fractions import Fraction
    from random import Random

    from ..ir import Node, Range

# A point gives each variable plain data: a number, a string, a member of a set, or nested lists of
# those. The real container is built from it afresh for each call. Where a region has a `coding`,
# the point's numbers stand for other values.
Point = dict[str, Any]
Sizes = Mapping[str, int]  # a length for each named dimension, such as `n`

DEFAULT_LIMIT = 1e100  # `|inf|` for a parameter that the claim gives no domain


def _line() -> Range:
    from ..ir import Range  # reading records needs no graphs

    return Range()


@dataclass(frozen=True)
class Region:
    """The values of one variable, with the claim's constants worked out."""

    name: str
    kind: Literal["real", "int", "complex", "set", "language"]
    range: Range = field(default_factory=_line)  # of a real or an int; an int's is closed and whole
    members: tuple[Any, ...] = ()  # of a set
    language: Any = None  # a name such as "unicode", a compiled pattern, a class or a schema
    excluded: tuple[Any, ...] = ()
    shape: tuple[int | str, ...] = ()  # a vector's or matrix's; the rest then describes an element
    may_be_empty: bool = False  # whether a named dimension can be 0
    limit: float = DEFAULT_LIMIT  # the largest magnitude to run on, in place of an infinite end
    annotation: Any = None  # the parameter's, if the variable is one and has one
    step: Fraction | None = None  # only its multiples are values
    scalar: Any = None  # the `libraries.Scalar` of a value that is not one of Python's own numbers
    coding: Coding | None = None  # the rest then describes the codes
    landmarks: tuple[Any, ...] = ()  # values that are known to matter, the likeliest first
    grains: tuple[int, ...] = ()  # whole numbers whose multiples are round, the least first


class Coding(Protocol):
    """How numbers stand for a variable's values, as a count of cents does, or of days.

    Samplers, shrinking and provers then need to know nothing of the type.
    """

    described: Region  # the values themselves

    def read(self, code: Any) -> Any:
        """The value that a claim reads. An exact number is a `Fraction`."""

    def symbolic(self, code: Node) -> Any:
        """The same for the graph. Raises `Declined`."""

    def stored(self, code: Any) -> Any:
        """The value as a witness shows it: text or a number."""

    def code_of(self, value: Any) -> Any:
        """The code of a stored value, or the one nearest to a number; None if there is none."""


class Domain(Protocol):
    """The runnable values of a region. Its ends are rounded to the nearest float.

    A language may also have `pattern`, a regular expression for exactly its strings (empty for all
    of them), which lets provers take it, and `shrink(value, still_breaks)`, a shrinker of its own.
    """

    region: Region
    container: type | None  # what `build` makes of a vector; None for a scalar

    def __contains__(self, value: Any) -> bool:
        """Whether plain data is a value of this domain, of the right type and shape."""

    def members(self) -> Sequence[Any] | None:
        """Every value, if there are finitely many. A `range` will do for integers."""

    def edges(self, sizes: Sizes) -> Iterable[Any]:
        """The values most likely to break code, the simplest first."""

    def draw(self, random: Random, sizes: Sizes) -> Any:
        """A random value."""

    def nearest(self, value: Any) -> Iterable[Any]:
        """The few values closest to one from a solver, which may be a Fraction or lie outside."""

    def simpler(self, value: Any) -> Iterable[Any]:
        """Strictly simpler values of the same shape, the simplest first. Chains of them end."""

    def build(self, value: Any) -> Any:
        """What the function is handed: a new container for a vector, the value for a scalar."""
