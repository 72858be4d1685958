"""Exact feasibility of linear inequalities, by the simplex method of Dutertre and de Moura."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

from mathema.ir.polynomials import fmpq
from mathema.plugin import Session

from . import budgets
from .effort import charge

Row = dict[Hashable, Any]  # a coefficient for each unknown
Inequality = tuple[Row, Any, bool]  # row + constant >= 0, and whether it is strict
_Value = tuple[Any, Any]  # a + b * δ, for an infinitesimal δ
_ZERO = fmpq(0), fmpq(0)


def feasible(inequalities: Iterable[Inequality], session: Session) -> Row | None:
    """Values that meet every inequality, or None if there are none."""
    tableau = _Tableau()
    for inequality in inequalities:
        tableau.add(*inequality)
    return tableau.solve(session)


class _Tableau:
    """Each row defines one numbered variable by those that have no row."""

    def __init__(self) -> None:
        self.numbers: dict[Hashable, int] = {}
        self.rows: dict[int, dict[int, Any]] = {}
        self.lows: dict[int, _Value] = {}
        self.highs: dict[int, _Value] = {}

    def _number(self, name: Hashable) -> int:
        return self.numbers.setdefault(name, len(self.numbers))

    def add(self, row: Row, constant: Any, strict: bool) -> None:
        lead = next(iter(row.values()))
        scaled = {self._number(name): coefficient / lead for name, coefficient in row.items()}
        if len(scaled) == 1:
            (variable,) = scaled
        else:
            variable = self._number(object())
            self.rows[variable] = scaled
        bound = -constant / lead, fmpq(int(strict)) / lead
        ends, tighter = (self.lows, max) if lead > 0 else (self.highs, min)
        ends[variable] = tighter(bound, ends.get(variable, bound))

    def solve(self, session: Session) -> Row | None:
        rows, lows, highs = self.rows, self.lows, self.highs
        charge(session, budgets.tableau(len(self.numbers)))
        if any(variable in highs and low > highs[variable] for variable, low in lows.items()):
            return None
        values = {i: lows.get(i, highs.get(i, _ZERO)) for i in self.numbers.values()}
        while True:
            charge(session, sum(map(len, rows.values())) * budgets.PER_TABLEAU_ENTRY)
            # Always taking the lowest number is Bland's rule, which cannot cycle.
            for basic in sorted(rows):
                row = rows[basic]
                values[basic] = value = (
                    sum(c * values[i][0] for i, c in row.items()),
                    sum(c * values[i][1] for i, c in row.items()),
                )
                rise = value < lows.get(basic, value)
                if rise or value > highs.get(basic, value):
                    break
            else:
                return self._model(values)
            free = [
                i
                for i, c in row.items()
                if values[i] != (highs if (c > 0) == rise else lows).get(i)
            ]
            if not free:
                return None
            values[basic] = (lows if rise else highs)[basic]
            self._pivot(basic, min(free))

    def _pivot(self, leaving: int, entering: int) -> None:
        row = self.rows.pop(leaving)
        lead = row.pop(entering)
        solved = {leaving: 1 / lead, **{i: -c / lead for i, c in row.items()}}
        for other in self.rows.values():
            if scale := other.pop(entering, 0):
                for i, c in solved.items():
                    if total := other.pop(i, 0) + scale * c:
                        other[i] = total
        self.rows[entering] = solved

    def _model(self, values: dict[int, _Value]) -> Row:
        gaps = [(low, values[i]) for i, low in self.lows.items()]
        gaps += [(values[i], high) for i, high in self.highs.items()]
        room = [(b[0] - a[0]) / (a[1] - b[1]) for a, b in gaps if a[1] > b[1]]
        delta = min([fmpq(1), *room]) / 2
        return {name: values[i][0] + values[i][1] * delta for name, i in self.numbers.items()}
