"""Polynomial constraints, and what can be done to a system of them without a search."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from mathema.ir.polynomials import Poly, coefficients, fmpq, power, times, unknowns
from mathema.plugin import Session

from . import budgets
from .cells import Point
from .effort import charge
from .linear import Inequality, feasible


class Constraint(NamedTuple):
    """That a polynomial stands in this relation to zero."""

    poly: Poly
    relation: str

    @property
    def linear(self) -> bool:
        return bool(self.poly.total_degree() <= 1)

    def degree(self, position: int) -> int:
        return int(self.poly.degrees()[position])


System = list[Constraint]


def relax(system: System, session: Session) -> Point | None:
    """A solution when each product of atoms is just another unknown, if there is one."""
    rows: list[Inequality] = []
    for poly, relation in system:
        used = unknowns(poly)
        row = {tuple((i, int(e[i])) for i in used if e[i]): c for e, c in poly.terms()}
        constant = row.pop((), fmpq(0))
        charge(session, len(poly) * budgets.PER_TERM_VISITED)
        if relation != "!=":
            rows.append((dict(row.items()), constant, relation == ">"))
        if relation == "==":
            rows.append(({m: -c for m, c in row.items()}, -constant, False))
    found = feasible([*rows, *_monomial_bounds(rows)], session)
    if found is None:
        return None
    used = sorted({i for each in system for i in unknowns(each.poly)})
    return {i: found.get(((i, 1),), fmpq(0)) for i in used}


def without_root(system: System, position: int, square: Poly) -> Iterator[System]:
    """The cases of a system in which one atom is the non-negative root of `square`."""
    choices = []
    for poly, relation in system:
        a = b = 0 * poly
        for count, coefficient in enumerate(coefficients(poly, position)):
            term = times(coefficient, power(square, count // 2))
            a, b = (a, b + term) if count % 2 else (a + term, b)
        gap = times(a, a) - times(times(b, b), square) if a and b else a  # a + b * root, squared
        if not b:
            options = [[(a, relation)]]
        elif relation == "!=":
            options = [[(square, "!=")] if not a else []]
        elif not a:
            options = [[(times(b, square), relation)]]
        elif relation == "==":
            options = [[(-times(a, b), ">="), (gap, "==")]]
        else:
            pairs = (a, b), (a, gap), (b, -gap)
            options = [
                [(part, relation) for part in pair]
                for pair in pairs
                if not any(part.is_constant() and part.leading_coefficient() < 0 for part in pair)
            ]
        choices.append(options)
    for choice in product(*choices):
        yield [Constraint(square, ">="), *(Constraint(*each) for part in choice for each in part)]


def atom_bounds(system: System) -> tuple[Point, Point]:
    """The lower and the upper bounds on single atoms."""
    lows: Point = {}
    highs: Point = {}
    for poly, relation in system:
        if (
            relation in (">", ">=")
            and poly.total_degree() == 1
            and len(used := unknowns(poly)) == 1
        ):
            offset, rate = (each.leading_coefficient() for each in coefficients(poly, used[0]))
            ends, tighter = (lows, max) if rate > 0 else (highs, min)
            ends[used[0]] = tighter(-offset / rate, ends.get(used[0], -offset / rate))
    return lows, highs


def independent(system: System) -> list[System]:
    """Groups of constraints that share no atom, that of the last constraint first."""
    groups: list[tuple[set[int], list[int]]] = []
    for index, each in enumerate(system):
        used, members = set(unknowns(each.poly)), [index]
        for group in [group for group in groups if group[0] & used]:
            groups.remove(group)
            used, members = used | group[0], members + group[1]
        groups.append((used, members))
    return [[system[index] for index in sorted(members)] for _, members in reversed(groups)]


def _monomial_bounds(rows: list[Inequality]) -> Iterator[Inequality]:
    """Bounds on each product of atoms, from the bounds on the atoms."""
    lows: dict[Any, Any] = {}
    highs: dict[Any, Any] = {}
    monomials: dict[Any, None] = {}
    for row, constant, _ in rows:
        monomials.update(dict.fromkeys(row))
        if len(row) == 1:
            ((monomial, lead),) = row.items()
            ends, tighter = (lows, max) if lead > 0 else (highs, min)
            ends[monomial] = tighter(-constant / lead, ends.get(monomial, -constant / lead))
    for monomial in monomials:
        if sum(count for _, count in monomial) == 1:
            continue
        spans: list[tuple[Any, Any, int]]
        spans = [(lows.get(((i, 1),)), highs.get(((i, 1),)), count) for i, count in monomial]
        if all(low is not None and high is not None for low, high, _ in spans):
            values = [fmpq(1)]
            for low, high, count in spans:
                extremes = [low**count, high**count, *([0] if low < 0 < high else [])]
                values = [pick(a * b for a in values for b in extremes) for pick in (min, max)]
            yield {monomial: fmpq(1)}, -values[0], False
            yield {monomial: fmpq(-1)}, values[1], False
        elif all(count % 2 == 0 or (low is not None and low >= 0) for low, _, count in spans):
            least = math.prod(max(low or 0, 0) ** count for low, _, count in spans)
            yield {monomial: fmpq(1)}, -fmpq(1) * least, False
