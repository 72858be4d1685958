"""Derivatives, integrals and limits from real runs alone.

Each gives `(value, error)`. These falsify claims, so the error is generous, and it is infinite
whenever the runs do not plainly converge. A feature that no run comes near cannot be seen.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise, product
from typing import Any

Estimate = tuple[float, float]
UNKNOWN: Estimate = (math.nan, math.inf)

_NOISE = 1e-13  # the relative error granted to one run
_FLOOR = 1e-9  # the least error ever reported, relative to the estimate and to the function
_SAFETY = 10
_HALVINGS = range(3, 42)
_EXTRAPOLATIONS = 3
_REACH = 3.75  # of the double-exponential variable: from 1e-14 to 1e14 on a half-line
_PIECES, _MAX_RUNS = 251, 20_000  # of an integral with kinks; a prime, which no period matches
_LEVEL = 20  # of a limit's last steps, over which its exact values must not move
_RATIO = 2.31  # between a limit's steps; not a round number, which a period could match


def _run(function: Callable[[Any], float], argument: Any) -> float:
    """The function's value, or nan where it has none."""
    try:
        value = float(function(argument))
    except (ArithmeticError, ValueError):
        return math.nan
    return value if math.isfinite(value) else math.nan


def in_own_units(
    estimate: Callable[[Callable[[Any], float]], Estimate],
    function: Callable[[Any], float],
    places: Sequence[Any],
) -> Estimate:
    """An estimate made as if the function's values at these places were not tiny."""
    sizes = [abs(_run(function, place)) for place in places]
    unit = min(1.0, max((size for size in sizes if size > 1e-290), default=1.0))
    value, error = estimate(lambda argument: function(argument) / unit)
    return value * unit, error * unit


def agree(
    first: Callable[[float], float], second: Callable[[float], float], places: Sequence[float]
) -> bool:
    """Whether two functions have values at some of these places, and the same at each of those."""
    pairs = [(_run(first, x), y) for x in places if not math.isnan(y := _run(second, x))]
    return bool(pairs) and all(math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-12) for a, b in pairs)


def _padded(value: float, error: float) -> Estimate:
    error = _SAFETY * error + _FLOOR * (1 + abs(value))
    return (value, error) if math.isfinite(error) else UNKNOWN


def _agreed(sides: Sequence[Estimate]) -> Estimate:
    """One estimate from those made on each side, if they overlap."""
    if not sides or any(math.isinf(error) for _, error in sides):
        return UNKNOWN
    value, least = min(sides, key=lambda side: side[1])
    if any(abs(other - value) > least + error for other, error in sides):
        return UNKNOWN
    return value, max(abs(other - value) + error for other, error in sides)


def _last_run(values: list[Estimate]) -> list[Estimate]:
    """Those after the last that could not be computed."""
    failed = [i for i, (value, _) in enumerate(values) if not math.isfinite(value)]
    return values[failed[-1] + 1 :] if failed else values


def derivative(
    function: Callable[[list[float]], float], at: Sequence[float], orders: Sequence[int]
) -> Estimate:
    """The partial derivative taken `orders[i]` times in `at[i]`, from each side with values."""
    run = cache(lambda point: _run(function, list(point)))
    sides = []
    for signs in product(*([1, -1] if order else [1] for order in orders)):
        scales = [sign * max(abs(x), 1.0) for sign, x in zip(signs, at, strict=True)]
        quotients = _last_run(
            [_quotient(run, at, orders, [scale / 2**k for scale in scales]) for k in _HALVINGS]
        )
        if quotients:
            sides.append(_extrapolated(quotients))
    return _agreed(sides)


def _quotient(
    run: Callable[[Any], float], at: Sequence[float], orders: Sequence[int], steps: list[float]
) -> Estimate:
    """A one-sided difference quotient, and how much rounding may have moved it."""
    total = size = 0.0
    centre = run(tuple(at))
    for offsets in product(*(range(order + 1) for order in orders)):
        value = run(tuple(x + j * h for x, j, h in zip(at, offsets, steps, strict=True)))
        weight = math.prod(
            (-1) ** (n - j) * math.comb(n, j) for n, j in zip(orders, offsets, strict=True)
        )
        total += weight * (value - centre)
        size += abs(weight) * (1 + abs(value))
    for step, order in zip(steps, orders, strict=True):
        for _ in range(order):
            total, size = total / step, size / abs(step)
    return total, _NOISE * size


def _extrapolated(quotients: list[Estimate]) -> Estimate:
    """Richardson's extrapolation at its best step, if no smaller step contradicts it."""
    for order in range(1, _EXTRAPOLATIONS + 1):
        gain = 2**order
        quotients = [
            ((gain * fine - coarse) / (gain - 1), (gain * noise + rough) / (gain - 1))
            for (coarse, rough), (fine, noise) in pairwise(quotients)
        ]
    candidates = [
        (abs(a - b) + abs(b - c) + noise, position, c)
        for position, ((a, _), (b, _), (c, noise)) in enumerate(
            zip(quotients, quotients[1:], quotients[2:-4], strict=False), 2
        )
    ]
    if not candidates:
        return UNKNOWN
    error, position, value = min(candidates)
    if all(abs(other - value) <= error + noise for other, noise in quotients[position:]):
        return _padded(value, error)
    return UNKNOWN


def integral(function: Callable[[float], float], low: float, high: float) -> Estimate:
    """The integral by the double-exponential rule, which never runs the function at an end."""
    if low == high:
        return _padded(0.0, 0.0)
    if low > high:
        value, error = integral(function, high, low)
        return -value, error

    @cache
    def term(t: float) -> float:
        x, weight = _abscissa(t, low, high)
        return weight * _run(function, x) if low < x < high else 0.0

    for per_unit in (64, 128, 256):
        last = int(_REACH * per_unit)
        terms = [term(k / per_unit) / per_unit for k in range(-last, last + 1)]
        size = sum(map(abs, terms))
        if not _FLOOR < size < math.inf:  # all the mass may lie between the runs
            return UNKNOWN
        value = math.fsum(terms)
        error = abs(value - 2 * math.fsum(terms[::2])) + per_unit * (abs(terms[0]) + abs(terms[-1]))
        if error <= _FLOOR * size / 10:
            return _padded(value, _FLOOR * size)
    direct = _piecewise(function, low, high) if math.isfinite(high - low) else UNKNOWN
    ends = abs(term(-_REACH)) + abs(term(_REACH))
    if math.isinf(direct[1]) and ends <= _FLOOR * size * 100:  # a kink, and a far or singular end
        value, error = _piecewise(term, -_REACH, _REACH)
        return value, error + _SAFETY * ends
    return direct


def _piecewise(function: Callable[[float], float], low: float, high: float) -> Estimate:
    """The integral of a function with kinks, by halving each piece until Simpson's rule settles."""
    run = cache(lambda x: _run(function, x))

    def simpson(a: float, b: float) -> float:
        return (b - a) / 6 * (run(a) + 4 * run((a + b) / 2) + run(b))

    cuts = [low + (high - low) * k / _PIECES for k in range(_PIECES)]
    pending = list(pairwise([*cuts, high]))
    size = sum(abs(simpson(a, b)) for a, b in pending)
    parts = []
    while pending:
        a, b = pending.pop()
        middle = (a + b) / 2
        fine = simpson(a, middle) + simpson(middle, b)
        if abs(fine - simpson(a, b)) <= _FLOOR * size / 10:
            parts.append(fine)
        elif math.isfinite(fine) and a < middle < b and run.cache_info().currsize < _MAX_RUNS:
            pending += [(a, middle), (middle, b)]
        else:
            return UNKNOWN
    return _padded(math.fsum(parts), len(parts) * _FLOOR * size)


def _abscissa(t: float, low: float, high: float) -> tuple[float, float]:
    """The point of the range that `t` stands for, and its derivative in `t`."""
    u, slope = math.pi / 2 * math.sinh(t), math.pi / 2 * math.cosh(t)
    if math.isinf(low) and math.isinf(high):
        return math.sinh(u), slope * math.cosh(u)
    if math.isinf(low) or math.isinf(high):
        gap = math.exp(u)
        return (high - gap if math.isinf(low) else low + gap), slope * gap
    gap = (high - low) / (1 + math.exp(2 * abs(u)))
    return (high - gap if t > 0 else low + gap), (high - low) / 2 * slope / math.cosh(u) ** 2


def limit(function: Callable[[float], float], to: float, is_exact: bool = False) -> Estimate:
    """The limit from both sides, or from the only one that has values."""
    if math.isinf(to):
        approaches = [[math.copysign(_RATIO**k, to) for k in range(-3, 83)]]
    else:
        steps = [(abs(to) or 1.0) / _RATIO**k for k in range(1, 41 if to else 83)]
        approaches = [[to + sign * step for step in steps] for sign in (1, -1)]
    runs = [_last_run([(_run(function, x), 0.0) for x in points]) for points in approaches]
    settled = _level if is_exact else _settled
    return _agreed([settled([value for value, _ in run]) for run in runs if run])


def _level(values: list[float]) -> Estimate:
    """The same for exact values, which no cancellation can make level."""
    last = values[-_LEVEL:]
    spread = max(last) - min(last)
    is_level = len(last) == _LEVEL and spread <= _NOISE * (1 + abs(last[-1]))
    return _padded(last[-1], spread) if is_level else _settled(values)


def _settled(values: list[float]) -> Estimate:
    """The last value, if the changes die away. Cancellation ends in a jump instead."""
    changes = [abs(a - b) for a, b in pairwise(values)]
    moving = [i for i, change in enumerate(changes) if change > _NOISE * abs(values[i])]
    if len(moving) < 4:
        return UNKNOWN
    *_, before, last = (changes[i] for i in moving)
    shrinking = last < 0.9 * before and last <= 1e-7 * min(max(changes), 1 + abs(values[-1]))
    return _padded(values[-1], _SAFETY * last) if shrinking else UNKNOWN
