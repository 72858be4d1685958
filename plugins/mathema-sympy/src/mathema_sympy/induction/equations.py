"""Guess polynomial equations from samples: each lies in the null space of their monomials."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any

from mathema.ir import Node, apply

from .. import budgets
from . import terms
from .scope import ProofScope
from .terms import numeric, unique

Column = tuple[int, ...]  # a monomial, as the places of its factors among the atoms


def equations(scope: ProofScope, atoms: Sequence[Node], most: int = 2) -> list[Node]:
    """Equations between the atoms, up to a degree, that every sample satisfies."""
    atoms = [each for each in unique(atoms) if numeric(each)][: budgets.MAX_EQUATION_ATOMS]
    values = unique(tuple(scope.value(atom, s) for atom in atoms) for s in scope.samples)
    rows = [row for row in values if all(isinstance(v, int | Fraction) for v in row)]
    found: list[Node] = []
    leading: list[Counter[int]] = []
    columns: list[Column] = [()]
    for degree in range(1, most + 1):
        if degree > 2:  # high powers of long numbers are dear
            rows = [row for row in rows if all(map(_is_short, row))]
        # A multiple of an equation's leading monomial would only give a multiple of that equation.
        new = combinations_with_replacement(range(len(atoms)), degree)
        columns += [c for c in new if not any(each <= Counter(c) for each in leading)]
        if len(rows) < len(columns) + 3 or len(columns) > budgets.MAX_EQUATION_MONOMIALS:
            break
        scope.work.spend(len(rows) * len(columns) * budgets.PER_MATRIX_ENTRY)
        for last, weights in list(_dependencies(rows, columns)):
            columns.remove(last)
            leading.append(Counter(last))
            is_simple = all(
                w.denominator < budgets.MAX_EQUATION_DENOMINATOR for w in weights.values()
            )
            if is_simple and len(weights) <= budgets.MAX_EQUATION_TERMS:
                found.append(_written(atoms, weights))
    return found[: budgets.MAX_EQUATIONS]


def _is_short(value: Any) -> bool:
    return isinstance(value, int) and value.bit_length() <= budgets.MAX_EQUATION_BITS


def _dependencies(
    rows: Sequence[Sequence[Any]], columns: Sequence[Column]
) -> Iterator[tuple[Column, dict[Column, Fraction]]]:
    """Each monomial that earlier ones determine, with the weights under which they sum to 0."""
    from flint import fmpq_mat
    from mathema.ir.polynomials import fraction, rational

    cells = (math.prod(row[i] for i in column) for row in rows for column in columns)
    entries = [cell if isinstance(cell, int) else rational(cell) for cell in cells]
    matrix, rank = fmpq_mat(len(rows), len(columns), entries).rref()
    pivots: list[int] = []
    for j, column in enumerate(columns):
        if len(pivots) < rank and matrix[len(pivots), j]:
            pivots.append(j)
        else:
            weights = {columns[p]: -fraction(matrix[i, j]) for i, p in enumerate(pivots)}
            yield column, {column: Fraction(1), **{c: w for c, w in weights.items() if w}}


def _written(atoms: Sequence[Node], weights: dict[Column, Fraction]) -> Node:
    total: terms.Polynomial = {}
    for column, weight in weights.items():
        monomial = terms.polynomial(terms.product(atoms[i] for i in column))
        total = terms.plus(total, terms.scaled(monomial, weight))
    return apply("eq", terms.written(terms.cleared(total)), 0)
