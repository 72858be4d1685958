"""Guess an antiderivative as a sum of likely terms with unknown constant multiples.

This is the idea of Risch and Norman: differentiate each term, and solve a linear system.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import Any

from mathema.ir import TRUE, Node, apply, const, postorder
from mathema.ir.polynomials import Intractable, Poly, Ratio, coefficients, factors, times, unknowns
from mathema.plugin import Goal, Session

from .. import budgets
from ..effort import charge
from ..laws import Laws
from .derivatives import plain_slope

Vector = dict[Any, Ratio]


class Ansatz:
    """Guesses for one integrand, under the assumptions of a goal."""

    def __init__(self, goal: Goal, body: Node, x: Node, session: Session) -> None:
        self.body, self.x, self.session = body, x, session
        self.laws = Laws(goal.showing(TRUE), session, [body, plain_slope(body, x)])
        self.ring = self.laws.ring

    def guess(self) -> Node | None:
        """A formula whose derivative has the normal form of the integrand."""
        return self.laws.settle(self._guess)

    def _guess(self) -> Node | None:
        target = self.laws.value(self.body)
        slopes = {}
        for term in list(dict.fromkeys(self._terms(target)))[: budgets.MAX_ANSATZ_TERMS]:
            with suppress(Intractable):
                slopes[term] = self.laws.value(plain_slope(term, self.x))
        common = reduce(
            lambda a, b: times(a, b / a.gcd(b)), (s.bottom for s in slopes.values()), target.bottom
        )

        def vector(value: Ratio) -> Vector:
            return self._collected(self.laws.reduce(value * Ratio.of(common)).top)

        found = _solve({t: vector(s) for t, s in slopes.items()}, vector(target), self.session)
        if found is None:
            return None
        parts = [apply("mul", self.ring.factored(c), term) for term, c in found.items()]
        return reduce(lambda a, b: apply("add", a, b), parts) if parts else const(0)

    def _varying(self, poly: Poly) -> list[int]:
        return [i for i in unknowns(poly) if self.x in self.ring.atoms[i].free]

    def _collected(self, poly: Poly) -> Vector:
        """The constant multiple of each product of the atoms that vary."""
        charge(self.session, len(poly) * budgets.PER_TERM_COLLECTED)
        varying, context = self._varying(poly), self.ring.context
        result: dict[Any, Poly] = {}
        for exponents, coefficient in poly.terms():
            key = tuple((i, exponents[i]) for i in varying if exponents[i])
            fixed = [0 if i in varying else count for i, count in enumerate(exponents)]
            result[key] = result.get(key, 0) + context.term(coefficient, fixed)
        return {key: Ratio.of(each) for key, each in result.items()}

    def _terms(self, target: Ratio) -> Iterator[Node]:
        """The likely terms, the simplest first."""
        yield self.x
        for value in (target, self.laws.value(plain_slope(self.body, self.x))):
            yield from self._like(value)
            if value is target:
                yield from self._new_functions(target)

    def _like(self, value: Ratio) -> Iterator[Node]:
        """Each term of a value with other powers of `x`, and over a simpler denominator."""
        ring, x = self.ring, self.laws.value(self.x)
        below = [(Ratio.of(f), n) for f, n in factors(value.bottom)[1] if self._varying(f)]
        for key in self._collected(value.top):
            term, degree = ring.number(1), 0
            for position, count in key:
                if position == ring.position(x):
                    degree = int(count)
                else:
                    term *= Ratio.of(ring.context.gen(position)) ** int(count)
            for factor, count in below:
                term /= factor**count
            for each in (term, *(term * f for f, _ in below if len(f.top) > 1)):
                yield from (ring.factored(each * x**power) for power in range(degree + 2))

    def _new_functions(self, target: Ratio) -> Iterator[Node]:
        """The logarithms, arctangents and so on that integration brings in."""
        for factor, count in factors(target.bottom)[1]:
            if self._varying(factor):
                node = self.ring.node(Ratio.of(factor))
                yield apply("log", apply("pow", node, 2))
                yield from (apply("pow", node, -power) for power in range(1, count + 1))
                for shifted, a, level in self._squares(Ratio.of(factor)):
                    yield from self._of_root("atan", shifted, a, level)
        yield from (self.ring.atoms[position] for position in self._varying(target.top))
        for each in postorder([self.body]):
            if self.x in each.free and each.op == "pow":
                yield apply("mul", each, each.args[0])
            if self.x in each.free and each.op in ("exp", "sqrt"):
                yield each
                for shifted, a, level in self._squares(self.laws.value(each.args[0])):
                    if each.op == "exp":
                        yield from self._of_root("erf", shifted, -a, self.ring.number(1))
                    else:
                        yield from self._of_root("asin", shifted, -a, level)
                        yield from self._of_root("asinh", shifted, a, level)

    def _squares(self, value: Ratio) -> Iterator[tuple[Ratio, Ratio, Ratio]]:
        """The value as `a * shifted² + level`, if it is a quadratic in one atom that varies."""
        varying = self._varying(value.top)
        if len(varying) == 1 and not self._varying(value.bottom):
            parts = [Ratio.of(each, value.bottom) for each in coefficients(value.top, varying[0])]
            if len(parts) == 3:
                c, b, a = parts
                atom = Ratio.of(self.ring.context.gen(varying[0]))
                yield atom + b / a / 2, a, c - b * b / a / 4

    def _of_root(self, op: str, shifted: Ratio, top: Ratio, bottom: Ratio) -> Iterator[Node]:
        if bottom and self.laws.shows("gt", top / bottom):
            root = self.laws.value(apply("sqrt", self.ring.node(top / bottom)))
            yield apply(op, self.ring.factored(root * shifted))


def _solve(vectors: dict[Node, Vector], target: Vector, session: Session) -> Vector | None:
    """Multiples of the vectors that add up to the target, by Gaussian elimination.

    Each row carries the combination that it came from, under keys that are nodes.
    """
    pivots: dict[Any, Vector] = {}

    def reduced(row: Vector) -> Vector:
        for key, pivot in pivots.items():
            if key in row:
                charge(session, len(pivot) * budgets.PER_RATIO_ELIMINATED)
                scale = row[key] / pivot[key]
                changed = {k: -(v * scale) + row.get(k, 0) for k, v in pivot.items()}
                row = {k: v for k, v in {**row, **changed}.items() if v}
        return row

    for term, vector in vectors.items():
        if vector:
            row = reduced({**vector, term: next(iter(vector.values())) ** 0})
            if keys := [key for key in row if not isinstance(key, Node)]:
                pivots[max(keys)] = row
    rest = reduced(target)
    if not all(isinstance(key, Node) for key in rest):
        return None
    return {term: -multiple for term, multiple in rest.items()}
