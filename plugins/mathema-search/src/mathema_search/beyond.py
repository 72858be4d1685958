"""The values of a term where its real run overflows, from its lifted formula in exact arithmetic.

A run that overflows says nothing of what lies further out, and the last values before it may not
be near the limit at all.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from mathema import ir
from mathema.claims import Term
from mathema.ir import UNDEFINED, Declined, Node
from mathema.semantics.graph_reader import Choices, ClaimUndefined, SymbolicReader, symbolic
from mathema.semantics.lifting import LiftingContext
from mathema.semantics.reader import Env

_BITS = (256, 1024)
_SHARP = 1e-15  # the widest enclosure, relative to its value, that is taken for a number


def exact_body(term: Term, env: Env) -> Callable[[float], float] | None:
    """The body of an integral or a limit as a function of its variable; None if it is not lifted.

    The function raises `ValueError` where the body has no value, or none that is known.
    """
    variable = ir.var(term.value, "real")
    reader = SymbolicReader(LiftingContext({}).lift, ClaimUndefined)
    names = {name: symbolic(value) for name, value in env.items()}
    try:
        value = reader.value(term.args[0])({**names, term.value: variable})
    except (Declined, TypeError, ValueError, LookupError):
        return None
    if not isinstance(value, Node) or reader.choices != Choices() or reader.calculus:
        return None
    fails = ir.disjunction(each.condition for each in reader.failures)
    evaluate = ir.exact_evaluator([fails, value], _BITS)

    def at(x: float) -> float:
        failed, result = evaluate({term.value: x})
        if failed is not False or result is UNDEFINED:
            raise ValueError
        return _sharp(result)

    return at


def _sharp(number: Any) -> float:
    value = ir.nearest_float(number)
    radius = float(number.rad()) if hasattr(number, "rad") else 0.0
    if not math.isfinite(value) or radius > max(_SHARP * abs(value), 1e-40):
        raise ValueError
    return value
