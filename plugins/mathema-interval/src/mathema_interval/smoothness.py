"""The side conditions of calculus: that a term is defined, continuous or differentiable."""

from __future__ import annotations

from collections.abc import Iterator, Set

from mathema.ir import (
    DERIVATIVES,
    ENTIRE,
    OPS,
    SMOOTH_WHERE,
    Formula,
    Node,
    apply,
    const,
    instantiate,
    postorder,
)

from . import budgets
from .attempts import ProofAttempt, SignTask
from .regions import BoxRegion, minus
from .search import Relation

_MIRRORED: dict[str, Relation] = {"le": "ge", "lt": "gt"}


def _conditions(node: Node, edge: Relation) -> list[tuple[Node, Relation]] | None:
    """What makes an operation continuous (`edge` is "ge") or differentiable ("gt"), if anything."""
    if node.op in ENTIRE or node.op in ("var", "const"):
        return []
    if node.op == "pow":
        x, y = node.args
        if y.op == "const" and y.data.denominator == 1:
            return [] if y.data >= 0 else [(x, "ne")]
        return [(x, "gt")] if edge == "gt" else [(x, "ge"), (y, "gt")]
    if node.op not in DERIVATIVES:
        return None
    if edge == "gt":
        return [_as_gap(condition, node) for condition in SMOOTH_WHERE[node.op]]
    # An operation with a derivative is continuous wherever it is defined.
    return [_as_gap(condition, node) for condition, _ in OPS[node.op].needs]


def _as_gap(condition: Formula, node: Node) -> tuple[Node, Relation]:
    """A comparison of a formula in a node's operands with a number, as the sign of a gap."""
    op, formula, end = condition
    subject = instantiate(formula, node.args)
    if op in _MIRRORED:
        return minus(const(end), subject), _MIRRORED[op]
    return apply("add", -end, subject) if end < 0 else minus(subject, const(end)), op


def _varying(term: Node, variable: Node | None) -> Iterator[Node]:
    return (node for node in postorder([term]) if variable is None or variable in node.free)


def _meets(attempt: ProofAttempt, node: Node, edge: Relation, region: BoxRegion) -> bool:
    conditions = _conditions(node, edge)
    return conditions is not None and all(
        attempt.show(SignTask(*condition, region), budgets.SMOOTHNESS_STEPS)
        for condition in conditions
    )


def is_elementary(term: Node, variable: Node) -> bool:
    """Whether a term has neither kinks nor jumps in a variable."""
    return all(_conditions(node, "gt") is not None for node in _varying(term, variable))


def is_defined(
    attempt: ProofAttempt, term: Node, region: BoxRegion, variable: Node | None = None
) -> bool:
    """Whether a term, or each part of it that holds `variable`, is defined and continuous.

    Operands come first, so each condition is about a term already known to be defined.
    """
    return all(
        _meets(attempt, node, "ge", region)
        or (node.op == "pow" and _meets(attempt, node, "gt", region))
        for node in _varying(term, variable)
    )


def is_smooth(attempt: ProofAttempt, term: Node, region: BoxRegion, variable: Node) -> bool:
    """Whether a term is differentiable in a variable, wherever its other parts are defined."""
    return all(_meets(attempt, node, "gt", region) for node in _varying(term, variable))


def is_linear(term: Node, among: Set[Node]) -> bool:
    """Whether a term is of the first degree in these variables together."""
    for node in postorder([term], lambda n: bool(n.free & among)):
        holders = [arg for arg in node.args if arg.free & among]
        scaled = node.op == "mul" or (node.op == "div" and node.args[1] not in holders)
        if holders and node.op not in ("add", "sub", "neg") and not (scaled and len(holders) == 1):
            return False
    return True
