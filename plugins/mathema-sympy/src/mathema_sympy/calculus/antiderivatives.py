"""Guesses at an antiderivative. None of them is trusted: `integrals` checks each one."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from types import FrameType
from typing import Any

from mathema import ir
from mathema.ir import OPS, PI, Box, Node, Range, apply, fold, literal, variables
from mathema.ir.polynomials import Intractable
from mathema.plugin import Goal, Session

from .. import budgets
from ..effort import charge
from .ansatz import Ansatz


class _Spent(BaseException):
    """Stops sympy, which catches many an `Exception` and carries on."""


def guesses(goal: Goal, body: Node, x: Node, session: Session) -> Iterator[Node]:
    """Formulas whose derivative in `x` may be the body. sympy is slow, so it comes last."""
    with suppress(Intractable):
        if (guess := Ansatz(goal, body, x, session).guess()) is not None:
            yield guess
    written_out: int = fold(body, lambda node, sizes: 1 + sum(sizes))
    if session.effort >= budgets.SYMPY_LEAST_EFFORT and written_out <= budgets.SYMPY_MAX_SIZE:
        yield from _from_sympy(body, x, goal.box, session)


def _from_sympy(body: Node, x: Node, box: Box, session: Session) -> Iterator[Node]:
    import sympy
    from sympy.integrals.manualintegrate import manualintegrate

    symbols = {}
    for position, each in enumerate(variables(x, body)):
        span = box.get(each, Range())
        sign = "positive" if span.low >= 0 else "negative" if span.high <= 0 else "real"
        symbols[each] = sympy.Symbol(f"v{position}", **{sign: True})
    names, t = {symbol: each for each, symbol in symbols.items()}, symbols[x]
    integrand = ir.to_sympy(body, symbols)
    methods: list[Callable[[], Any]] = [
        lambda: manualintegrate(integrand, t),
        lambda: sympy.integrate(integrand, t, meijerg=False, conds="none"),
    ]
    for method in methods:
        found = _within_effort(method, min(session.effort / 2, budgets.SYMPY_MOST_EFFORT), session)
        try:
            guess = _node(found, names)
        except Intractable:
            continue
        yield guess


def _within_effort(compute: Callable[[], Any], steps: float, session: Session) -> Any:
    """sympy has no budget of its own, so its function calls are counted. None if it fails."""
    calls, most = 0, steps * budgets.SYMPY_CALLS_A_STEP

    def count(frame: FrameType, event: str, argument: object) -> None:
        nonlocal calls
        calls += 1
        if calls > most and _can_stop(frame):
            raise _Spent

    before = sys.gettrace()
    sys.settrace(count)
    try:
        return compute()
    except (_Spent, Exception):  # the boundary with sympy, which gives up by raising anything
        return None
    finally:
        sys.settrace(before)
        charge(session, calls / budgets.SYMPY_CALLS_A_STEP)


def _can_stop(frame: FrameType) -> bool:
    """Only at one of sympy's constructors: a finaliser, for one, would swallow the exception."""
    return frame.f_code.co_name == "__new__"


def _node(expression: Any, names: dict[Any, Node]) -> Node:
    import sympy

    if expression is None:
        raise Intractable
    if expression in names:
        return names[expression]
    if expression.is_Rational:
        return literal(Fraction(int(expression.p), int(expression.q)))
    if expression in (sympy.pi, sympy.E):
        return PI if expression == sympy.pi else apply("exp", 1)
    if expression.is_Piecewise:
        general = (value for value, case in expression.args if not case.has(sympy.Eq))
        return _node(next(general, None), names)
    op = type(expression).__name__.lower()
    if op not in OPS or not expression.args:
        raise Intractable
    args = [_node(arg, names) for arg in expression.args]
    if op == "log":  # sympy's is complex where the operand is negative
        return apply("div", apply("log", apply("pow", args[0], 2)), 2)
    return apply(op, *args) if len(args) == 1 else reduce(lambda a, b: apply(op, a, b), args)
