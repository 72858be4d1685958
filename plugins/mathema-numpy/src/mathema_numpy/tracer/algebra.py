"""Linear algebra by its defining formulas. `models` holds each against the compiled routine."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import budgets
from .array import Traced, traced, value, varies
from .options import harmless, spoils
from .tape import current, recording, refuse

_SINGULAR = "a singular value"


def _minors(a: Traced) -> Callable[[tuple[int, ...], tuple[int, ...]], Any]:
    """The determinant of any rows and columns, by expansion along the first row."""

    @functools.cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Any:
        if len(rows) <= 1:
            return a[..., rows[0], columns[0]] if rows else traced(np.ones(a.shape[:-2]))
        total = None
        for place, column in enumerate(columns):
            entry = a[..., rows[0], column]
            if varies(entry) or np.any(value(entry)):
                term = entry * minor(rows[1:], columns[:place] + columns[place + 1 :])
                term = -term if place % 2 else term
                total = term if total is None else total + term
        return a[..., rows[0], columns[0]] if total is None else total

    if a.shape[-1] > budgets.MAX_DETERMINANT_ROWS:
        refuse(f"the determinant of {a.shape[-1]} rows is too long to write")
    return minor


@harmless("check_finite")
def det(a: Any) -> Any:
    """The determinant."""
    every = tuple(range(traced(a).shape[-1]))
    return _minors(traced(a))(every, every)[()]


def slogdet(a: Any) -> Any:
    """The determinant's sign, and the logarithm of its size."""
    determinant = det(a)
    return np.sign(determinant), np.log(abs(determinant))


def _adjugate(a: Traced) -> tuple[Any, Any]:
    minor, every = _minors(a), tuple(range(a.shape[-1]))
    without = [every[:i] + every[i + 1 :] for i in every]
    signs = (operator.pos, operator.neg)
    rows = [[signs[(i + j) % 2](minor(without[j], without[i])) for j in every] for i in every]
    return np.moveaxis(traced(rows), (0, 1), (-2, -1)), minor(every, every)


@harmless("check_finite")
def inv(a: Any) -> Any:
    """The inverse: the adjugate over the determinant."""
    if not varies(a):
        return np.linalg.inv(value(a))
    adjugate, determinant = _adjugate(traced(a))
    return adjugate / determinant[..., None, None]


def _eliminate(a: Traced, b: Traced) -> Any:
    """Gaussian elimination, which passes over the zeros of a sparse matrix."""
    if current().strict:
        refuse("elimination divides by pivots that may be zero where the matrix is regular")
    rows, right, size = [list(row) for row in a], list(b), len(a)

    def is_there(entry: Any) -> bool:
        return varies(entry) or bool(value(entry))

    for j in range(size):
        pivot = next(i for i in range(j, size) if value(rows[i][j]))
        rows[j], rows[pivot], right[j], right[pivot] = rows[pivot], rows[j], right[pivot], right[j]
        for i in (i for i in range(j + 1, size) if is_there(rows[i][j])):
            factor = rows[i][j] / rows[j][j]
            right[i] = right[i] - factor * right[j]
            for k in (k for k in range(j + 1, size) if is_there(rows[j][k])):
                rows[i][k] = rows[i][k] - factor * rows[j][k]
    for j in reversed(range(size)):
        for k in (k for k in range(j + 1, size) if is_there(rows[j][k])):
            right[j] = right[j] - rows[j][k] * right[k]
        right[j] = right[j] / rows[j][j]
    return traced(right)


@harmless("check_finite")
@spoils(overwrite_a=0, overwrite_b=1)
def solve(a: Any, b: Any, lower: bool = False, *, assume_a: str | None = None) -> Any:
    """Cramer's rule."""
    if assume_a in ("sym", "symmetric", "pos", "positive definite"):  # one triangle is read
        half = np.tril(a) if lower else np.triu(a)
        a = np.where(np.eye(half.shape[-1], dtype=bool), half, half + half.swapaxes(-1, -2))
        if assume_a.startswith("pos") and varies(a):
            for each in a.reshape(-1, *a.shape[-2:]):
                cholesky(each, True)  # which assumes that it is positive definite
    elif assume_a not in (None, "gen", "general"):
        return NotImplemented
    if not varies(a):
        return inv(a) @ traced(b)
    if traced(a).ndim == 2 and traced(b).ndim <= 2 and len(a) > budgets.MAX_DETERMINANT_ROWS:
        return _eliminate(traced(a) * 1.0, traced(b) * 1.0)
    adjugate, determinant = _adjugate(traced(a))
    return adjugate @ traced(b) / determinant[(..., *[None] * min(traced(b).ndim, 2))]


@harmless("check_finite")
def solve_triangular(a: Any, b: Any, trans: int | str = 0, lower: bool = False) -> Any:
    """Substitution."""
    a, x = traced(a), traced(b) * 1.0
    a, lower = (a, lower) if trans in (0, "N") else (a.T, not lower)
    for i in range(len(a)) if lower else reversed(range(len(a))):
        known = slice(0, i) if lower else slice(i + 1, None)
        x[i] = (x[i] - a[i, known] @ x[known]) / a[i, i]
    return x


@harmless("check_finite")
def cholesky(a: Any, lower: bool = False) -> Any:
    """The triangular factor, from the same triangle of the matrix."""
    a = traced(a) if lower else traced(a).T
    factor = np.zeros_like(a)
    for j in range(len(a)):
        pivot = a[j, j] - (factor[j, :j] ** 2).sum()
        factor[j, j] = np.sqrt(pivot) if pivot > 0 else np.nan
        factor[j + 1 :, j] = (a[j + 1 :, j] - factor[j + 1 :, :j] @ factor[j, :j]) / factor[j, j]
    return factor if lower else factor.T


@harmless("check_finite")
def cho_factor(real: Callable[..., Any], a: Any, lower: bool = False) -> Any:
    """The factor. Its other triangle holds whatever the routine left there, and has no formula."""
    if type(lower) is not bool or traced(a).ndim != 2:
        return NotImplemented
    with recording(None):
        left = real(value(a), lower)[0]
    junk = Traced(current().record("the unused triangle of a factor", left, varies=left == left))
    inside = np.tri(len(left), dtype=bool)
    return np.where(inside if lower else inside.T, cholesky(a, lower), junk), lower


@harmless("check_finite")
def cho_solve(c_and_lower: Any, b: Any) -> Any:
    """Two substitutions."""
    factor = traced(c_and_lower[0]) if c_and_lower[1] else traced(c_and_lower[0]).T
    return solve_triangular(factor, solve_triangular(factor, b, lower=True), "T", True)


def _gram(a: Traced) -> Any:
    """The smaller of the two Gram matrices, assuming that the matrix has full rank."""
    if current().strict:
        refuse("the numerical rank of a matrix depends on a threshold")
    if np.linalg.matrix_rank(value(a)) < min(a.shape):
        refuse("a matrix without full rank has no formula for its pseudo-inverse")
    gram = a if a.shape[0] == a.shape[1] else a.T @ a if a.shape[0] > a.shape[1] else a @ a.T
    bool(det(gram) != 0)
    return gram


def _negligible(*tolerances: Any) -> None:
    """Refuse a cutoff that would drop singular values of a matrix of full rank."""
    for each in tolerances:
        if each is not None and (varies(each) or np.any(value(each) > budgets.MAX_RANK_TOLERANCE)):
            refuse("this cutoff for singular values has no formula")


@harmless("check_finite")
def pinv(a: Any, rcond: Any = None, *, atol: Any = None, rtol: Any = None) -> Any:
    """The pseudo-inverse of a matrix of full rank, by the normal equations."""
    _negligible(rcond, atol, rtol)
    a = traced(a)
    inverse = inv(_gram(a))
    if a.shape[0] == a.shape[1]:
        return inverse
    return inverse @ a.T if a.shape[0] > a.shape[1] else a.T @ inverse


def matrix_rank(a: Any, tol: Any = None, *, rtol: Any = None) -> Any:
    """The rank, if it is full."""
    _negligible(tol, rtol)
    a = traced(a)
    diagonal = a.ids.diagonal().tolist()
    singular = all(a.tape.parts(each)[0] == _SINGULAR for each in diagonal)
    if not (singular and np.count_nonzero(a.ids) == len(diagonal)):  # their rank is assumed already
        _gram(a)
    return np.int64(min(a.shape))


def singular_values(a: Any) -> Any:
    """Entries that have values but no formula: a result or a test that uses one is refused."""
    a = traced(a)
    real = np.linalg.svd(value(a), compute_uv=False)
    return Traced(a.tape.record(_SINGULAR, real, varies=np.isfinite(real)))


@harmless("check_finite", "lapack_driver")
def lstsq(a: Any, b: Any, rcond: Any = None, *, cond: Any = None) -> Any:
    """Least squares: the solution, the squared residuals, the rank and the singular values."""
    _negligible(rcond, cond)
    a, b = traced(a), traced(b)
    tall = a.shape[0] > a.shape[1]
    x = solve(_gram(a), a.T @ b) if tall else pinv(a) @ b
    squares = ((a @ x - b) ** 2).sum(0).reshape(-1) if tall else np.zeros(0)
    return x, squares, min(a.shape), singular_values(a)


def polyfit(x: Any, y: Any, deg: int) -> Any:
    """The least-squares polynomial."""
    return lstsq(traced(x)[:, None] ** np.arange(deg, -1, -1), y)[0]
