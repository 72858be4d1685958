"""The exact result of a long run of arithmetic, against which round-off is measured.

Fractions grow with each turn of a loop, and balls do not.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from mathema import ir
from mathema.ir import Environment, Node

LONG = 200  # operations, beyond which fractions are slow
PRECISIONS = (256, 2048)  # the second is for loops in which a ball's radius doubles each turn
ENOUGH_BITS = 150  # far beyond any rounding error
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": lambda x, _: -x,
}


def exact_result(roots: list[Node]) -> Callable[[Environment], tuple[Any, ...]]:
    """Like `ir.exact_evaluator`, for one root."""
    plain = ir.expand(roots[0], ("float", "library"))
    nodes = list(ir.postorder([plain]))
    if len(nodes) < LONG or not ir.operations(plain) <= {"var", "const", *_ARITHMETIC}:
        return ir.exact_evaluator(roots)
    from mathema.ir.exact import ball, precision  # which loads python-flint

    leaves = [each for each in nodes if not each.args]
    inner = [each for each in nodes if each.args]
    places = {each: i for i, each in enumerate([*leaves, *inner])}
    steps = [(_ARITHMETIC[n.op], places[n.args[0]], places[n.args[-1]]) for n in inner]
    in_fractions = cache(lambda: ir.exact_evaluator(roots))

    def evaluate(environment: Environment) -> tuple[Any, ...]:
        for bits in PRECISIONS:
            with precision(bits):
                values = [ball(environment[n.data] if n.op == "var" else n.data) for n in leaves]
                for operation, first, second in steps:
                    values.append(operation(values[first], values[second]))
            if values[-1].is_finite() and values[-1].rel_accuracy_bits() >= ENOUGH_BITS:
                return (values[-1],)
        return in_fractions()(environment)

    return evaluate
