"""Decide strict polynomial inequalities by testing one rational point in each open cell.

This is cylindrical algebraic decomposition without its hard part. The solutions of strict
inequalities form an open set, so if there are any, some fill a cell of full dimension. Over a
region where no leading coefficient, discriminant or resultant vanishes, real roots neither meet
nor appear, so one point of the region speaks for all of it.
"""

from __future__ import annotations

from itertools import combinations, pairwise
from typing import Any

import flint
from mathema.ir.polynomials import Intractable, Poly, coefficients, factors, fmpq, unknowns
from mathema.plugin import Session

from . import budgets
from .effort import charge

Point = dict[int, Any]  # a rational for each atom's position


class TooHard(Exception):
    """The decomposition would be too large."""


def positive_point(polys: list[Poly], session: Session) -> Point | None:
    """A point at which every polynomial is positive, or None if there is none."""
    used = sorted({position for poly in polys for position in unknowns(poly)})
    if len(used) > budgets.MAX_UNKNOWNS:
        raise TooHard
    order = sorted(used, key=lambda i: sorted((p.degrees()[i] for p in polys), reverse=True))
    levels, pending = [], polys
    for position in order:
        basis = {str(factor): factor for poly in pending for factor, _ in factors(poly)[1]}
        own = [poly for poly in basis.values() if poly.degrees()[position] > 0]
        tested = [p for p in polys if min(unknowns(p), key=order.index) == position]
        levels.append((position, own, tested))
        pending = [poly for poly in basis.values() if poly.degrees()[position] == 0]
        if position != order[-1]:
            pending += _project(own, position, session)
    return _lift(levels, {}, session)


def _project(polys: list[Poly], position: int, session: Session) -> list[Poly]:
    result = [coefficients(poly, position)[-1] for poly in polys]
    pairs = [(poly, poly.derivative(position)) for poly in polys if poly.degrees()[position] > 1]
    for a, b in [*pairs, *combinations(polys, 2)]:
        m, n = a.degrees(), b.degrees()
        degrees = [int(m[position] * j + n[position] * i) for i, j in zip(m, n, strict=True)]
        del degrees[position]
        terms = 1
        for degree in degrees:
            terms *= degree + 1
        if terms > budgets.MAX_PROJECTED_TERMS or max(degrees) > budgets.MAX_CELL_DEGREE:
            raise TooHard
        charge(session, budgets.resultant(terms, int(m[position] + n[position])))
        result.append(a.resultant(b, position))
    if not all(result):  # a polynomial too large to factor had a repeated or a shared factor
        raise TooHard
    return result


def _lift(
    levels: list[tuple[int, list[Poly], list[Poly]]], point: Point, session: Session
) -> Point | None:
    if not levels:
        return point
    *rest, (position, own, tested) = levels
    roots = [root for p in own for root in _roots(_restrict(p, position, point), session)]
    tests = [_restrict(poly, position, point) for poly in tested]
    for sample in _between(sorted(roots)):
        charge(session, budgets.CELL_SAMPLE)
        if all(test(sample) > 0 for test in tests):
            found = _lift(rest, {**point, position: sample}, session)
            if found is not None:
                return found
    return None


def _restrict(poly: Poly, position: int, point: Point) -> Any:
    """A polynomial in one atom, with the others at the point."""
    terms = {int(exponents[position]): c for exponents, c in poly.subs(point).terms()}
    return flint.fmpq_poly([terms.get(i, 0) for i in range(max(terms, default=0) + 1)])


def _roots(poly: Any, session: Session) -> list[tuple[Any, Any]]:
    """An interval around each real root."""
    if poly.degree() == 1:
        charge(session, budgets.LINEAR_ROOT)
        return [(-poly[0] / poly[1],) * 2]
    if poly.degree() > budgets.MAX_CELL_DEGREE:
        raise TooHard
    charge(session, budgets.real_roots(poly.degree(), poly.numer().height_bits()))
    with flint.ctx.workprec(budgets.ROOT_BITS):
        real = [root.real for root, _ in poly.numer().complex_roots() if root.imag.is_zero()]
        return [(_exact(root.lower()), _exact(root.upper())) for root in real]


def _exact(number: Any) -> Any:
    mantissa, exponent = number.man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def _between(roots: list[tuple[Any, Any]]) -> list[Any]:
    """A short number in each gap between the roots, and beyond them on both sides."""
    if not roots:
        return [fmpq(0)]
    samples = [fmpq(roots[0][0].ceil() - 1), fmpq(roots[-1][1].floor() + 1)]
    for (_, low), (high, _) in pairwise(roots):
        if low >= high:
            raise Intractable
        scale = 1 << int((1 / (high - low)).floor()).bit_length()
        samples.append(fmpq((low * scale).floor() + 1, scale))
    return samples
