"""A normal form that knows the laws of powers, roots, exponentials and logarithms.

Each function is broken into atoms that are, as far as possible, independent: an exponential of
one term, a logarithm or a root of one factor. What ties them, such as `sqrt(x)² = x`,
is kept as a relation and divided out. Equal normal forms mean equal values; not the reverse.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from typing import TypeVar

from mathema.ir import Node, apply
from mathema.ir.polynomials import (
    Intractable,
    Poly,
    Ratio,
    coefficients,
    common_divisor,
    factors,
    fraction,
    power,
    primes,
    times,
    unknowns,
)
from mathema.plugin import Goal, Session

from . import budgets
from .effort import charge
from .signs import holds
from .terms import Terms

T = TypeVar("T")

_HALF = Fraction(1, 2)


class Powers(Terms):
    """Normal forms under a goal's assumptions. Compute with them inside `settle`."""

    atoms_per_operation = 4

    def __init__(self, goal: Goal, session: Session, roots: Iterable[Node] = ()) -> None:
        super().__init__([*goal.nodes, *roots], session)
        self.goal = goal
        self._meanings: dict[int | None, tuple[str, Ratio, Fraction]] = {}
        self._relations: dict[int, tuple[int, Poly]] = {}  # a power of an atom, in earlier atoms
        self._seen: dict[Hashable, set[Fraction]] = {}
        self._shown: dict[tuple[str, str], bool] = {}
        self._stale = False

    def settle(self, compute: Callable[[], T]) -> T:
        """Repeat a computation until the atoms stop changing, as `exp(x/2)` changes `exp(x)`."""
        for _ in range(budgets.PASSES):
            self._stale = False
            self.values.clear()
            result = compute()
            if not self._stale:
                break
        return result

    def shows(self, op: str, value: Ratio, *given: Node) -> bool:
        """Whether `value op 0` follows from the assumptions and from further true conditions."""
        key = op, value.key
        if not self._shown.get(key) and (given or key not in self._shown):
            goal = self.goal.assuming(*given).showing(apply(op, self.ring.node(value), 0))
            self._shown[key] = holds(goal, self.session)
        return self._shown[key]

    def reduce(self, value: Ratio) -> Ratio:
        """With the relations divided out, and no root left as a factor of the denominator."""
        top, bottom = value.top, value.bottom
        for position, (degree, lower) in sorted(self._relations.items()):
            count = bottom.term_content().degrees()[position]
            if count % degree and self._meanings.get(position, "-")[0] == "root":
                filler = power(self.ring.context.gen(position), int(-count % degree))
                top, bottom = times(top, filler), times(bottom, filler)
            top, bottom = (self._lower(poly, position, degree, lower) for poly in (top, bottom))
        return Ratio.of(top, bottom) if self._relations else value

    def _lower(self, poly: Poly, position: int, degree: int, lower: Poly) -> Poly:
        if poly.degrees()[position] < degree:
            return poly
        charge(self.session, len(poly) * budgets.PER_TERM_VISITED)
        atom = self.ring.context.gen(position)
        return sum(
            times(coefficient * atom ** (count % degree), power(lower, count // degree))
            for count, coefficient in enumerate(coefficients(poly, position))
            if coefficient
        )

    def _visit(self, node: Node) -> Ratio:
        return self.reduce(super()._visit(node))

    def _atom(self, kind: str, of: Ratio, part: Fraction, node: Node) -> Ratio:
        atom = self.ring.atom((kind, of.key, part, "law"), node)
        self._meanings[self.ring.position(atom)] = kind, of, part
        return atom

    def _call(self, op: str, of: Ratio) -> Ratio:
        return self._atom(op, of, Fraction(1), apply(op, self.ring.node(of)))

    def _meaning(self, value: Ratio) -> tuple[str, Ratio, Fraction]:
        return self._meanings.get(self.ring.position(value), ("", value, Fraction(1)))

    def _relate(self, atom: Ratio, degree: int, lower: Ratio) -> Ratio:
        if lower.bottom.is_one():
            self._relations[unknowns(atom.top)[0]] = degree, lower.top
        return atom

    def _note(self, key: Hashable, number: Fraction, summary: Callable[..., Fraction]) -> Fraction:
        """A summary of the numbers met under a key. If it changes, earlier results are stale."""
        seen = self._seen.setdefault(key, {number})
        before = summary(seen)
        seen.add(number)
        self._stale |= summary(seen) != before
        return summary(seen)

    def _unit(self, key: Hashable, multiple: Fraction, most: int) -> Fraction:
        """A number of which this, and the other multiples of a thing, are small multiples."""
        unit = self._note(key, abs(multiple), common_divisor)
        return unit if max(self._seen[key]) <= most * unit else abs(multiple)

    def _shift(self, key: Hashable, value: Ratio) -> tuple[Ratio, int]:
        """The least value met that differs from this by a small whole number, and that number."""
        constant = sum((c for c, term in value.terms() if term.constant), Fraction(0))
        least = self._note((key, (value - constant).key, constant % 1), constant, min)
        steps = int(constant - least) if constant - least <= budgets.MAX_SHIFT else 0
        return value - steps, steps

    def _magnitudes(self, value: Ratio, *given: Node) -> list[tuple[Ratio, int]]:
        """Non-negative factors of the absolute value, with their exponents."""
        result: list[tuple[Ratio, int]] = []
        unsigned = []
        for side, poly in ((1, value.top), (-1, value.bottom)):
            constant, found = factors(poly)
            charge(self.session, budgets.factoring(len(poly)))
            for prime, count in primes(abs(fraction(constant))):
                result.append((self.ring.number(prime), side * count))
            for factor, count in found:
                if (signed := self._signed(Ratio.of(factor), *given)) is not None:
                    result.append((signed, side * count))
                else:
                    unsigned.append((Ratio.of(factor), side * count))
        if unsigned and given:  # the whole has a sign though its factors have none
            lump = math.prod((f**count for f, count in unsigned), start=self.ring.number(1))
            odd = any(count % 2 for _, count in unsigned)
            if odd and (signed := self._signed(lump, *given)) is not None:
                return [*result, (signed, 1)]
        return result + [(self._relate(self._call("abs", f), 2, f * f), n) for f, n in unsigned]

    def _signed(self, value: Ratio, *given: Node) -> Ratio | None:
        if self._meaning(value)[0] in ("exp", "root", "abs"):
            return value
        return next((each for each in (value, -value) if self.shows("ge", each, *given)), None)

    def _product(self, values: Iterable[Ratio]) -> Ratio:
        result = self.ring.number(1)
        for value in values:
            result = self.reduce(result * value)
        return result

    def _abs(self, value: Ratio) -> Ratio:
        return self._product(f**count for f, count in self._magnitudes(value)) if value else value

    def _root(self, value: Ratio, exponent: Fraction) -> Ratio:
        """A rational power of what cannot be negative."""
        if not value or exponent.denominator == 1:
            return value**exponent.numerator
        found = self._magnitudes(value, apply("ge", self.ring.node(value), 0))
        return self._product(self._factor_root(f, count * exponent) for f, count in found)

    def _factor_root(self, factor: Ratio, exponent: Fraction) -> Ratio:
        kind, of, part = self._meaning(factor)
        if exponent.denominator == 1:
            return factor ** int(exponent)
        if kind == "exp":
            return self.exp(of * (part * exponent))
        if kind == "root":
            return self._factor_root(of, part * exponent)
        whole, rest = divmod(exponent, 1)
        unit = self._unit(("root", factor.key), Fraction(1, rest.denominator), budgets.MAX_MULTIPLE)
        if unit.denominator > budgets.MAX_MULTIPLE:
            unit = rest
        base = self.ring.node(factor)
        node = apply("sqrt", base) if unit == _HALF else apply("pow", base, unit)
        root = self._atom("root", factor, unit, node)
        if unit.numerator == 1:
            self._relate(root, unit.denominator, factor)
        return factor**whole * root ** int(rest / unit)

    def log(self, value: Ratio) -> Ratio:
        """The logarithm of what is positive."""
        if not value:
            raise Intractable
        total = self.ring.number(0)
        for factor, count in self._magnitudes(value, apply("gt", self.ring.node(value), 0)):
            kind, of, part = self._meaning(factor)
            if kind in ("exp", "root"):
                total += (of if kind == "exp" else self.log(of)) * (part * count)
            else:
                total += self._call("log", factor) * count
        return total

    def exp(self, value: Ratio) -> Ratio:
        """The exponential."""
        return self._product(self._exp_term(*each) for each in value.terms())

    def _exp_term(self, multiple: Fraction, term: Ratio) -> Ratio:
        kind, of, _ = self._meaning(term)
        if kind == "log":
            return self._factor_root(of, multiple)
        unit = self._unit(("exp", term.key), multiple, budgets.MAX_MULTIPLE)
        node = apply("exp", self.ring.node(term * unit))
        return self._atom("exp", term, unit, node) ** int(multiple / unit)

    def power(self, base: Ratio, exponent: Ratio) -> Ratio:
        """A power that is defined."""
        if exponent.constant is not None:
            return self._root(base, exponent.constant)
        if not base and self.shows("gt", exponent):
            return base
        if self.shows("gt", base):
            return self.exp(self.reduce(exponent * self.log(base)))
        # The lower power is defined too, so these steps are valid even where the base is zero.
        exponent, steps = self._shift(("pow", base.key), exponent)
        terms = list(exponent.terms())
        if self.ring.whole(exponent) and (
            self.shows("ne", base) or all(c > 0 and self.shows("ge", term) for c, term in terms)
        ):
            return base**steps * self._product(
                self._whole_power(base, term) ** int(c) for c, term in terms
            )
        return base**steps * self._plain_power(base, exponent)

    def _whole_power(self, base: Ratio, exponent: Ratio) -> Ratio:
        if exponent.constant is not None:
            return base
        if not base:
            return self._plain_power(base, exponent)
        constant, found = base.factors()
        parts = [self.power(self.ring.number(abs(constant)), exponent)]
        if constant < 0:
            parts.append(self._alternating(exponent))
        for factor, count in found:
            raised = self.power if self.shows("gt", Ratio.of(factor)) else self._plain_power
            parts.append(raised(Ratio.of(factor), exponent) ** count)
        return self._product(parts)

    def _alternating(self, exponent: Ratio) -> Ratio:
        one = self.ring.number(1)
        return self._relate(self._plain_power(-one, exponent), 2, one)

    def _plain_power(self, base: Ratio, exponent: Ratio) -> Ratio:
        node = apply("pow", self.ring.node(base), self.ring.node(exponent))
        return self.ring.atom(("pow", base.key, exponent.key), node)
