"""Show that a system of polynomial constraints has no real solution.

Each step replaces a system by cases, at least one of which has a solution if the system has.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator
from typing import Any

from mathema.ir.polynomials import (
    Intractable,
    Poly,
    Ring,
    coefficients,
    eliminate,
    factors,
    fmpq,
    power,
    times,
    unknowns,
)
from mathema.plugin import Session

from . import budgets
from .cells import Point, TooHard, positive_point
from .constraints import Constraint, System, atom_bounds, independent, relax, without_root
from .effort import charge

_HOLDS = {">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}
_SLACK = fmpq(1, 2**44)  # by which a weak inequality is loosened to a strict one


Cases = Iterable[System]


class SystemSolver:
    """`solve` gives None for a system with no solution, and otherwise its best guess at one."""

    def __init__(self, ring: Ring, session: Session, methods: dict[str, None]) -> None:
        self.ring, self.session, self.methods = ring, session, methods
        self._depth = 0

    def solve(self, constraints: Iterable[Constraint], thorough: bool = True) -> Point | None:
        """Unless `thorough`, each product of atoms is just another unknown."""
        system = self._tidy(constraints)
        if system is None:
            return None
        if self._depth > budgets.MAX_SYSTEM_DEPTH:
            raise Intractable
        self._depth += 1
        try:
            if pivot := self._pivot(system):
                return self._substitute(system, *pivot, thorough)
            guess = relax(system, self.session)
            if guess is None or not thorough:
                return guess
            return self._search(system, guess)
        finally:
            self._depth -= 1

    def _search(self, system: System, guess: Point) -> Point | None:
        if self._meets(system, guess):
            return self._round(system, guess)
        parts = independent(system)
        if len(parts) > 1:
            for part in parts:
                if (found := self.solve(part)) is None:
                    return None
                guess.update(found)
            return guess
        for step in (self._by_factors, self._by_terms, self._by_equation):
            # These lose nothing, so no other step would do better.
            if (cases := step(system)) is not None:
                return self._any(cases)
        for found in self._attempts(system, guess):
            if found is None or self._meets(system, found):
                return found
        return guess

    def _attempts(self, system: System, guess: Point) -> Iterator[Point | None]:
        curved = [each for each in system if not each.linear and each.relation != "!="]
        if len(curved) == 1 and curved[0].relation != "==":
            for step in (self._by_ends, self._by_discriminant):
                if (cases := step(system, curved[0])) is not None:
                    yield self._any(cases)
        if curved:
            guess = (found := self._by_cells(system)) or guess
            yield found
        for each in reversed(system):
            rest = [other for other in system if other is not each]
            above = [*rest, Constraint(each.poly, ">")]
            if each.relation == "!=" and not self._meets([each], guess):
                yield self._any([above, [*rest, Constraint(-each.poly, ">")]])
                return
            if each.relation == ">=" and not each.linear:
                yield self._any([above, [*rest, Constraint(each.poly, "==")]])
                return

    def _any(self, cases: Cases) -> Point | None:
        return next((found for case in cases if (found := self.solve(case)) is not None), None)

    def _at(self, poly: Poly, point: Point) -> Any:
        return poly(*(point.get(i, 0) for i in range(self.ring.size)))

    def _meets(self, system: System, point: Point) -> bool:
        charge(self.session, len(system) * budgets.PER_CONSTRAINT_TESTED)
        return all(_HOLDS[relation](self._at(poly, point), 0) for poly, relation in system)

    def _whole(self, position: int) -> bool:
        return self.ring.atoms[position].type == "int"

    def _tidy(self, constraints: Iterable[Constraint]) -> System | None:
        """Without constants and repeats; None if one of them is false."""
        system: dict[tuple[str, str], Constraint] = {}
        for poly, relation in constraints:
            charge(self.session, budgets.arithmetic(len(poly)))
            if poly.is_constant():
                if not _HOLDS[relation](self._at(poly, {}), 0):
                    return None
                continue
            lead = poly.leading_coefficient()
            poly /= lead if relation in ("==", "!=") else abs(lead)
            if poly.total_degree() == 1 and all(map(self._whole, unknowns(poly))):
                constant = self._at(poly, {})
                scale = math.lcm(*(int(c.q) for c in (poly - constant).coeffs()))
                poly, constant = (poly - constant) * scale, constant * scale
                if relation == "==" and constant.q != 1:
                    return None
                if relation == ">":
                    constant, relation = fmpq(constant.ceil() - 1), ">="
                poly += constant.floor() if relation == ">=" else constant
            system[str(poly), relation] = Constraint(poly, relation)
        return list(system.values())

    def _pivot(self, system: System) -> tuple[int, Poly] | None:
        """An atom that an equation gives as a polynomial in the others."""
        options = []
        for each in system:
            for position in unknowns(each.poly) if each.relation == "==" else ():
                slope = each.poly.derivative(position)
                if slope.is_constant():
                    value = self.ring.context.gen(position) - each.poly / slope
                    fractional = any(c.q != 1 for c in value.coeffs())
                    options.append(
                        ((not each.linear, self._whole(position), fractional), position, value)
                    )
        return min(options, key=lambda option: option[0])[1:] if options else None

    def _substitute(
        self, system: System, position: int, value: Poly, thorough: bool
    ) -> Point | None:
        one = self.ring.context.constant(1)
        reduced = [Constraint(eliminate(p, position, value, one), rel) for p, rel in system]
        found = self.solve(reduced, thorough)
        return None if found is None else {**found, position: self._at(value, found)}

    def _round(self, system: System, guess: Point) -> Point | None:
        for position, value in guess.items():
            if value.q != 1 and self._whole(position) and self._depth < budgets.MAX_ROUNDINGS:
                atom = self.ring.context.gen(position)
                sides = value.floor() - atom, atom - value.ceil()
                return self._any([[Constraint(side, ">="), *system] for side in sides])
        return guess

    def _signs(self, poly: Poly, system: System) -> list[int]:
        """Which of 1 and -1 the polynomial's sign may be, as far as the linear constraints go."""
        lead = poly.leading_coefficient()
        for other, relation in system:
            if relation in (">", ">=") and other * lead == poly * other.leading_coefficient():
                return [1 if lead * other.leading_coefficient() > 0 else -1]
        flat = [each for each in system if each.linear and each.relation != "!="]
        return [s for s in (1, -1) if self.solve([*flat, Constraint(s * poly, ">")]) is not None]

    def _by_factors(self, system: System) -> Cases | None:
        for each in reversed(system):
            if each.linear:
                continue
            charge(self.session, budgets.factoring(len(each.poly)))
            found = factors(each.poly)[1]
            if sum(count for _, count in found) == 1:
                continue
            rest = [other for other in system if other is not each]
            if each.relation == "!=":
                return [[*(Constraint(factor, "!=") for factor, _ in found), *rest]]
            if each.relation == "==":
                return [[*rest, Constraint(factor, "==")] for factor, _ in found]
            if (cases := self._cancel_factor(each, found, rest)) is not None:
                self.methods["taking the sign of each factor"] = None
                return cases
        return None

    def _cancel_factor(
        self, whole: Constraint, found: list[tuple[Poly, int]], rest: System
    ) -> Cases | None:
        """Divide by a factor of known sign, or else by a linear one, taking each sign in turn."""
        for factor, count in found:
            signs = self._signs(factor, rest) if count % 2 else [1]
            if len(signs) < 2:
                break
        else:
            factor, count = found[0]
            if factor.total_degree() > 1:
                return None
        quotient = whole.poly / power(factor, count)
        side = ">" if count % 2 and factor.total_degree() == 1 else "!="
        cases = [
            [Constraint(sign * factor, side), *rest, Constraint(sign * quotient, whole.relation)]
            for sign in signs
        ]
        key = factor / factor.leading_coefficient()
        nonzero = any(relation == "!=" and poly == key for poly, relation in rest)
        if whole.relation == ">=" and not nonzero:
            cases.append([*rest, Constraint(factor, "==")])
        return cases

    def _by_terms(self, system: System) -> Cases | None:
        """With each atom measured from an end of its range, a sum may have no positive term."""
        lows, highs = atom_bounds(system)
        for each in reversed(system):
            used = unknowns(each.poly)
            if each.linear or each.relation in ("==", "!=") or not set(used) <= {*lows, *highs}:
                continue
            charge(self.session, len(each.poly) * len(used) * budgets.PER_TERM_VISITED)
            poly, one, distances = each.poly, self.ring.context.constant(1), {}
            for i in used:
                atom = self.ring.context.gen(i)
                shifted = atom + min(lows[i], 0) if i in lows else max(highs[i], 0) - atom
                distances[i] = atom - min(lows[i], 0) if i in lows else shifted
                poly = poly if shifted == atom else eliminate(poly, i, shifted, one)
            if all(coefficient < 0 for coefficient in poly.coeffs()):
                self.methods["the sign of each term"] = None
                zeros = [
                    Constraint(math.prod((distances[i] for i in used if e[i]), start=one), "==")
                    for e in poly.monoms()
                ]
                rest = [other for other in system if other is not each]
                return [] if each.relation == ">" else [[*rest, *zeros]]
        return None

    def _by_equation(self, system: System) -> Cases | None:
        options = [
            (each, position, coefficients(each.poly, position))
            for each in system
            if each.relation == "=="
            for position in unknowns(each.poly)
        ]
        for each, position, (low, *high) in options:
            rest = [other for other in system if other is not each]
            square = len(high) == 2 and not high[0] and high[1].is_constant()
            if square and self._signs(self.ring.context.gen(position), rest) == [1]:
                self.methods["squaring both sides"] = None
                return without_root(rest, position, -low / high[1])
        for each, position, (low, *high) in options:
            if len(high) == 1:
                rest = [other for other in system if other is not each]
                solved = [Constraint(eliminate(p, position, -low, high[0]), r) for p, r in rest]
                degenerate = [*rest, Constraint(low, "=="), Constraint(high[0], "==")]
                return [[Constraint(high[0], "!="), *solved], degenerate]
        for each, position, (c, *high) in options:
            if len(high) == 2 and high[1].is_constant():  # such as a sum of squares
                discriminant = times(high[0], high[0]) - 4 * high[1] * c
                if self.solve([Constraint(discriminant, ">")]) is None:
                    self.methods["a discriminant"] = None
                    zeros = discriminant, each.poly.derivative(position)
                    rest = [other for other in system if other is not each]
                    return [[*rest, *(Constraint(poly, "==") for poly in zeros)]]
        return None

    def _by_ends(self, system: System, curved: Constraint) -> Cases | None:
        """What is linear in an atom is greatest at an end of that atom's range."""
        flat = [each for each in system if each.linear and each.relation != "!="]
        options = [
            ([each for each in flat if each.degree(position)], position)
            for position in unknowns(curved.poly)
            if curved.degree(position) == 1
        ]
        ends, position = min(options, key=lambda option: len(option[0]), default=([], None))
        if position is None or len(ends) > budgets.MAX_ENDS:
            return None
        self.methods["checking the ends of a range"] = None
        rest = [each for each in system if not each.degree(position)]
        low, slope = coefficients(curved.poly, position)
        closed = [*rest, *(Constraint(poly, ">=") for poly, _ in ends)]
        cases = []
        for poly, relation in ends:
            offset, rate = coefficients(poly, position)
            at_end = [*closed, Constraint(curved.poly, ">" if relation == ">" else curved.relation)]
            cases.append([Constraint(eliminate(p, position, -offset, rate), r) for p, r in at_end])
        for sign in (1, -1):
            if all(sign * poly.derivative(position).leading_coefficient() > 0 for poly, _ in ends):
                cases.append([*rest, *ends, Constraint(sign * slope, ">")])
        if not ends or (curved.relation == ">=" and any(rel == ">" for _, rel in ends)):
            level = Constraint(slope, "=="), Constraint(low, curved.relation)
            cases.append([*rest, *ends, *level])
        return cases

    def _by_discriminant(self, system: System, curved: Constraint) -> Cases | None:
        """A quadratic that does not open upwards is positive only if it has roots, or is level."""
        used = unknowns(curved.poly)
        flat = [each for each in system if each.linear and each.relation != "!="]
        for position in used if len(used) > 2 else ():
            if curved.degree(position) == 2:
                c, b, a = coefficients(curved.poly, position)
                if self.solve([*flat, Constraint(a, ">")]) is None:
                    self.methods["a discriminant"] = None
                    polys = times(b, b) - 4 * times(a, c), c
                    return [[*flat, Constraint(poly, curved.relation)] for poly in polys]
        return None

    def _by_cells(self, system: System) -> Point | None:
        flat = [each for each in system if each.linear and each.relation != "!="]
        # Every point of a solid polyhedron is near its inside, so its faces need no test.
        if relax([Constraint(poly, ">") for poly, _ in flat], self.session) is None:
            for poly, _ in flat:
                if relax([*flat, Constraint(poly, ">")], self.session) is None:
                    return self.solve([*system, Constraint(poly, "==")])
        polys = [poly for poly, _ in flat]
        for poly, relation in (each for each in system if not each.linear):
            loosened = {">": [poly], ">=": [poly + _SLACK], "==": [poly + _SLACK, _SLACK - poly]}
            polys += loosened.get(relation, [])
        try:
            found = positive_point(polys, self.session)
        except TooHard:
            return {}
        if found is None:
            self.methods["testing each region between the polynomials' real roots"] = None
        return found
