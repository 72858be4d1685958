"""Quotients of polynomials whose unknowns, the atoms, stand for nodes.

Common factors cancel, so a ratio equals its node only where that node is defined. This module
loads python-flint, so `mathema.ir` does not import it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import flint

from .build import apply
from .nodes import Node, const, literal

Poly = Any  # a flint.fmpq_mpoly, which has no type stubs
fmpq: Any = flint.fmpq

# A call into flint cannot be interrupted, so these keep each one to a fraction of a second.
MAX_ATOMS = 256
MAX_TERMS = 4000
MAX_DEGREE = 400
MAX_BITS = 20_000  # of a coefficient
_MAX_PRODUCTS = 200_000  # of pairs of terms, in one multiplication
_MAX_FACTORED_TERMS = 600
_MAX_FACTORED_DEGREE = 80
_MAX_FACTORED_NUMBER = 2**64


class Intractable(Exception):
    """A problem is too large, is nowhere defined, or is of a kind that a method does not handle."""


def rational(value: int | Fraction) -> Any:
    """A Python number as flint's."""
    return fmpq(value.numerator, value.denominator)


def fraction(value: Any) -> Fraction:
    """A flint number as Python's."""
    return Fraction(int(value.p), int(value.q))


def common_divisor(numbers: Collection[Fraction]) -> Fraction:
    """The greatest number of which all these are whole multiples."""
    top = math.gcd(*(each.numerator for each in numbers))
    return Fraction(top, math.lcm(*(each.denominator for each in numbers)))


def primes(number: Fraction) -> list[tuple[int, int]]:
    """A positive number's prime factors and their exponents. A long number stays whole."""
    result = []
    for side, whole in ((1, number.numerator), (-1, number.denominator)):
        found = flint.fmpz(whole).factor() if whole < _MAX_FACTORED_NUMBER else [(whole, 1)]
        result += [(int(prime), side * int(count)) for prime, count in found]
    return result


def times(a: Poly, b: Poly) -> Poly:
    """The product, unless it is too large."""
    if len(a) * len(b) > _MAX_PRODUCTS:
        raise Intractable
    result = a * b
    if len(result) > MAX_TERMS or result.total_degree() > MAX_DEGREE:
        raise Intractable
    if result and max(result.coefficient(i).height_bits() for i in (0, len(result) - 1)) > MAX_BITS:
        raise Intractable
    return result


def power(base: Poly, exponent: int) -> Poly:
    """A whole power, unless it is too large."""
    result = base.context().constant(1)
    for bit in bin(exponent)[2:]:
        result = times(result, result)
        if bit == "1":
            result = times(result, base)
    return result


def factors(poly: Poly) -> tuple[Any, list[tuple[Poly, int]]]:
    """A constant and factors with their multiplicities. A large polynomial stays whole."""
    if len(poly) > _MAX_FACTORED_TERMS or poly.total_degree() > _MAX_FACTORED_DEGREE:
        return fmpq(1), [(poly, 1)]
    constant, found = poly.factor()
    ordered = sorted(found, key=lambda pair: (pair[0].total_degree(), str(pair[0])))
    return constant, [(factor, int(count)) for factor, count in ordered]


def unknowns(poly: Poly) -> list[int]:
    """The positions of the atoms that occur."""
    return [position for position, degree in enumerate(poly.degrees()) if degree > 0]


def coefficients(poly: Poly, position: int) -> list[Poly]:
    """The coefficient of each power of one atom, from the constant up."""
    atom, result = poly.context().gen(position), []
    while poly:
        poly, remainder = divmod(poly, atom)
        result.append(remainder)
    return result or [poly]


def eliminate(poly: Poly, position: int, top: Poly, bottom: Poly) -> Poly:
    """The polynomial with `top / bottom` for an atom, times an even power of `bottom`."""
    *lower, result = coefficients(poly, position)
    scale = poly.context().constant(1)
    for coefficient in reversed(lower):
        scale = times(scale, bottom)
        result = times(result, top) + times(coefficient, scale)
    return times(result, bottom) if len(lower) % 2 else result


@dataclass(frozen=True, eq=False)
class Ratio:
    """A quotient in lowest terms. `bottom` is not zero wherever its node is defined."""

    top: Poly
    bottom: Poly

    @staticmethod
    def of(top: Poly, bottom: Poly | None = None) -> Ratio:
        """The quotient, reduced."""
        if bottom is None:
            return Ratio(top, top.context().constant(1))
        if not bottom:
            raise Intractable
        if not bottom.is_constant():
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        lead = bottom.leading_coefficient()
        return Ratio(top / lead, bottom / lead)

    def _like(self, other: Ratio | int | Fraction) -> Ratio:
        if isinstance(other, Ratio):
            return other
        return Ratio.of(self.top.context().constant(rational(other)))

    def __add__(self, other: Ratio | int | Fraction) -> Ratio:
        other = self._like(other)
        if self.bottom == other.bottom:
            return Ratio.of(self.top + other.top, self.bottom)
        top = times(self.top, other.bottom) + times(other.top, self.bottom)
        return Ratio.of(top, times(self.bottom, other.bottom))

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio | int | Fraction) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio | int | Fraction) -> Ratio:
        other = self._like(other)
        return Ratio.of(times(self.top, other.top), times(self.bottom, other.bottom))

    def __truediv__(self, other: Ratio | int | Fraction) -> Ratio:
        return self * self._like(other) ** -1

    def __pow__(self, exponent: int) -> Ratio:
        parts = power(self.top, abs(exponent)), power(self.bottom, abs(exponent))
        return Ratio.of(*(parts if exponent >= 0 else parts[::-1]))

    def __bool__(self) -> bool:
        return bool(self.top)

    @property
    def key(self) -> str:
        """Equal for equal ratios of one ring."""
        return f"{self.top}|{self.bottom}"

    @property
    def constant(self) -> Fraction | None:
        """The value, if it has no atoms."""
        if self.top.is_constant() and self.bottom.is_one():
            return fraction(self.top.leading_coefficient()) if self else Fraction(0)
        return None

    def factors(self) -> tuple[Fraction, list[tuple[Poly, int]]]:
        """A number and factors with their exponents, which are negative in the denominator."""
        (upper, above), (lower, below) = factors(self.top), factors(self.bottom)
        return fraction(upper / lower), [*above, *((factor, -count) for factor, count in below)]

    def terms(self) -> Iterator[tuple[Fraction, Ratio]]:
        """Multiples that add up to this, split as finely as can be done in one way only."""
        whole, rest = divmod(self.top, self.bottom)
        for top, bottom in ((whole, None), (rest, self.bottom)):
            for exponents, coefficient in top.terms():
                yield fraction(coefficient), Ratio.of(top.context().term(1, exponents), bottom)


class Ring:
    """The atoms of one problem. A later atom is the greater, so division removes it first.

    `on_write` hears the number of terms in each polynomial that is written as a node.
    """

    def __init__(self, size: int, on_write: Callable[[int], None] = lambda terms: None) -> None:
        # flint keeps a context for each size, so sizes are rounded up to a multiple of 8.
        self.size = min(MAX_ATOMS, size + -size % 8)
        self._on_write = on_write
        self.context: Any = flint.fmpq_mpoly_ctx.get(("a", self.size), "lex")
        self.atoms: dict[int, Node] = {}
        self._positions: dict[Hashable, int] = {}

    def number(self, value: int | Fraction) -> Ratio:
        """A constant."""
        return Ratio.of(self.context.constant(rational(value)))

    def atom(self, key: Hashable, node: Node) -> Ratio:
        """The atom with this key; if it is new, it stands for `node`."""
        if key not in self._positions:
            if len(self.atoms) == self.size:
                raise Intractable
            self._positions[key] = position = self.size - 1 - len(self.atoms)
            self.atoms[position] = node
        return Ratio.of(self.context.gen(self._positions[key]))

    def position(self, value: Ratio) -> int | None:
        """Which atom this is, if it is just one."""
        top = value.top
        single = len(top) == top.total_degree() == 1 and top.leading_coefficient() == 1
        return unknowns(top)[0] if single and value.bottom.is_one() else None

    def whole(self, value: Ratio) -> bool:
        """Whether this is plainly an integer."""
        return (
            value.bottom.is_one()
            and all(self.atoms[each].type == "int" for each in unknowns(value.top))
            and all(coefficient.q == 1 for coefficient in value.top.coeffs())
        )

    def node(self, value: Ratio) -> Node:
        """The ratio as a node."""
        top = self._sum(value.top)
        return top if value.bottom.is_one() else apply("div", top, self._sum(value.bottom))

    def factored(self, value: Ratio) -> Node:
        """The ratio as a node, in factors."""
        if value.constant is not None:
            return literal(value.constant)
        scale, found = value.factors()
        return quotient(scale, [(self._sum(factor), count) for factor, count in found])

    def _sum(self, poly: Poly) -> Node:
        self._on_write(len(poly))
        return written(poly, self.atoms)


def written(poly: Poly, atoms: Mapping[int, Node]) -> Node:
    """A polynomial as a node, its negative terms last. Each term has its atoms in this order."""
    total = None
    degrees = poly.degrees()
    used = [(position, atom) for position, atom in atoms.items() if degrees[position] > 0]
    for exponents, coefficient in sorted(poly.terms(), key=lambda term: term[1] < 0):
        powers = [(atom, int(exponents[i])) for i, atom in used if exponents[i]]
        if total is None:
            total = product(fraction(coefficient), powers)
        else:
            term = product(abs(fraction(coefficient)), powers)
            total = apply("add" if coefficient > 0 else "sub", total, term)
    return const(0) if total is None else total


def product(scale: Fraction, powers: Iterable[tuple[Node, int]]) -> Node:
    """A number times positive powers of nodes."""
    parts = [base if count == 1 else apply("pow", base, count) for base, count in powers]
    if not parts or abs(scale) != 1:
        return reduce(partial(apply, "mul"), parts, literal(scale))
    result = reduce(partial(apply, "mul"), parts)
    return result if scale > 0 else apply("neg", result)


def quotient(scale: Fraction, powers: Collection[tuple[Node, int]]) -> Node:
    """A number times powers of nodes, with the negative powers as a denominator."""
    top = product(scale, [(base, count) for base, count in powers if count > 0])
    below = [(base, -count) for base, count in powers if count < 0]
    return apply("div", top, product(Fraction(1), below)) if below else top
