"""Read the poles of a formula off its ways to fail.

A failure is put aside only if it is known to be no pole. One that cannot be traced to an operation
is a doubt: nothing is proven unless it is ruled out, and a run decides whether it is a pole.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mathema import ir
from mathema.ir import Failure, Node, Span, apply
from mathema.plugin import Formula

from .definedness import first_failures, is_guard, is_meant

# For each operation with a pole, a term that is zero there, given that the operation fails.
_GAPS: dict[str, Callable[..., Node]] = {
    **dict.fromkeys(["div", "floordiv", "mod"], lambda _, divisor: divisor),
    **dict.fromkeys(["log", "log2", "log10"], lambda x: x),
    **dict.fromkeys(["gamma", "lgamma"], lambda x: apply("sub", x, apply("floor", x))),
    "pow": lambda base, _: base,
    "log1p": lambda x: apply("add", x, 1),
    "tan": lambda x: apply("cos", x),
    "atanh": lambda x: apply("sub", apply("abs", x), 1),
}
_REMAINDERS = ("fmod", "remainder")  # library calls that divide, yet raise `ValueError`
# These stay finite up to the edge of their domains.
_POLE_FREE = frozenset(["sqrt", "isqrt", "asin", "acos", "acosh", "factorial", "lshift", "rshift"])
_NOT_ARITHMETIC = (LookupError, TypeError, AssertionError, NameError, AttributeError, StopIteration)


@dataclass
class Pole:
    """Where `condition` holds, an operation is at a singularity, and `gap` is zero."""

    formula: Formula
    condition: Node
    gap: Node
    span: Span | None
    movers: frozenset[str]  # the variables that it is put down to

    @cached_property
    def evaluate(self) -> Any:
        """The condition and the gap in floats, as the code would have them."""
        return ir.float_evaluator([self.condition, self.gap])


def singularities(formula: Formula) -> tuple[list[Pole], list[Node]]:
    """The poles, and the conditions under which there may be others."""
    poles: list[Pole] = []
    doubts: list[Node] = []
    for failure, condition in first_failures(formula):
        if is_guard(failure) or issubclass(failure.error, _NOT_ARITHMETIC) or is_meant(failure):
            continue
        partial = [
            node
            for node, span in formula.lifted.spans.items()
            if span == failure.span and node.op in ir.OPS and ir.OPS[node.op].needs
        ]
        need = _need(failure.condition)
        sources = _sources(need, partial)
        if sources:
            poles += _traced(formula, failure, condition, sources)
            # Python carries on with a complex power, along a path that was not lifted.
            if failure.error is ir.NotReal and any(each.op == "pow" for each in sources):
                doubts.append(condition)
        elif not (partial and failure.error is ValueError and _are_pole_free(partial)):
            poles += _likely(formula, failure, condition, need, partial)
            doubts.append(condition)
    return poles, doubts


def _are_pole_free(operations: list[Node]) -> bool:
    return all(each.op in _POLE_FREE for each in operations)


def _need(condition: Node) -> Node:
    """What the operation needs; or, if it fails all along its path, the last test of that."""
    return apply("not", condition.args[-1] if condition.op == "and" else condition)


def _sources(need: Node, operations: list[Node]) -> list[Node]:
    """The operations that have this need; none unless they account for all of it."""
    parts = set(ir.conjuncts(need))
    needs = {
        each: {condition for condition, _ in ir.needs(each.op, *each.args)} for each in operations
    }
    if not parts <= set().union(*needs.values()):
        return []
    return [each for each in operations if needs[each] & parts]


def _traced(
    formula: Formula, failure: Failure, condition: Node, sources: list[Node]
) -> Iterator[Pole]:
    for each in sources:
        if each.op in _POLE_FREE or (each.op == "pow" and failure.error is ir.NotReal):
            continue
        gap = _GAPS[each.op](*each.args) if each.op in _GAPS else ir.const(0)
        # The exponent matters to a power's pole, as the dividend does not to a division's.
        movers = _names(each if each.op == "pow" else gap)
        at_pole = apply("and", condition, apply("eq", gap, 0))
        yield Pole(formula, at_pole, gap, failure.span, movers)


def _likely(
    formula: Formula, failure: Failure, condition: Node, need: Node, partial: list[Node]
) -> Iterator[Pole]:
    """The part of a doubt that is a pole, as far as its error, its form and its text tell."""
    text = failure.span.text if failure.span else ""
    operations = {each.op for each in partial} or set(re.findall(r"(\w+)\(", text))
    is_singular = failure.error is ZeroDivisionError or bool(operations & {*_GAPS, *_REMAINDERS})
    if need.op == "not" and need.args[0].op in ir.COMPARISONS:
        need = apply(ir.NEGATED[need.args[0].op], *need.args[0].args)
    gap = apply("sub", *need.args) if need.op in ("ne", "gt", "lt") else ir.number(need)
    is_library = failure.error is ir.NotReal
    if is_singular and not partial and not is_library:
        # An operation that fails all along its path leaves no node, so the path is the pole.
        movers = _names(condition) | frozenset(re.findall(r"[\w.]+", text))
        yield Pole(formula, condition, gap, failure.span, movers)
    elif need.op in ("ne", "gt", "lt") and (is_singular or is_library):
        edge = ir.TRUE if need.op == "ne" else apply("eq", *need.args)
        yield Pole(formula, apply("and", condition, edge), gap, failure.span, _names(gap))
    elif is_singular and not is_library:  # somewhere in a loop
        yield Pole(formula, condition, gap, failure.span, _names(gap))


def _names(node: Node) -> frozenset[str]:
    return frozenset(each.data.partition("[")[0] for each in node.free)
