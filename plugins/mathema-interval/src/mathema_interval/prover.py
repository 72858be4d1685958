"""The entry point: reduce a goal to signs of gaps, and offer the worst point if that fails."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from typing import cast

import numpy as np
from mathema.ir import (
    CALCULUS,
    NOT_VALUES,
    Box,
    Node,
    Range,
    apply,
    bounds,
    conjunction,
    conjuncts,
    exact_evaluator,
    expand,
    fresh,
    implies,
    operations,
    postorder,
    show,
    substitute_all,
    variables,
)
from mathema.plugin import Disproof, Goal, Proof, Session

from . import budgets, convexity, factoring, monotonicity, rewriting, substitution
from .attempts import ProofAttempt, SignTask, Tactic, bisect
from .enclosures import is_opaque
from .regions import BoxRegion, comparison, negative, sides, signed
from .search import Relation

_NOT_OURS = NOT_VALUES | {"loop", "recursion"}
# Each with its share of the steps that are left when its turn comes.
_TACTICS: tuple[tuple[Tactic, float], ...] = (
    (factoring.by_cancelling, 0.6),
    (substitution.by_period, 0.7),
    (bisect, 0.03),
    (rewriting.by_merging, 0.7),
    (substitution.by_two_points, 0.6),
    (rewriting.by_cases, 0.8),
    (factoring.by_either_sign, 0.5),
    (monotonicity.from_plain_slopes, 0.6),
    (monotonicity.from_limits_in_many, 0.4),
    (substitution.by_substitution, 0.5),
    (substitution.by_scaling, 0.6),
    (convexity.by_convexity, 0.5),
    (rewriting.by_inverse, 0.3),
    (monotonicity.from_zeros, 0.7),
    (monotonicity.from_limits, 0.5),
    (bisect, 0.15),
    (rewriting.off_a_root, 0.5),
    (substitution.by_reciprocal, 0.4),
    (factoring.by_factors, 0.5),
    (factoring.by_laws, 0.4),
    (monotonicity.from_edges, 0.6),
    (bisect, 1),
)


def prove(goal: Goal, session: Session) -> Proof | Disproof | None:
    if operations(goal.conclusion) & _NOT_OURS or operations(*goal.nodes) & CALCULUS:
        return None
    with np.errstate(all="ignore"):
        conclusion, region = _numeric(goal)
        if len(conclusion.free) > budgets.MAX_VARIABLES:
            return None
        attempt = ProofAttempt(session, _TACTICS, min(session.effort, budgets.MAX_STEPS))
        if proof := _show(attempt, conclusion, region):
            return Proof("intervals", "", (proof,))
    return _follow_leads(goal, attempt, session)


def _numeric(goal: Goal) -> tuple[Node, BoxRegion]:
    """The goal with a new variable for each part that intervals cannot enter."""
    nodes = [expand(each, ("library", "float", "ipow")) for each in goal.nodes]
    region, unknowns = BoxRegion(), {}
    for node in postorder(nodes, lambda n: not is_opaque(n)):
        if node.op == "var" and node.type != "bool":
            region = region.over(node, goal.box.get(node, Range()))
        elif is_opaque(node):
            unknown = fresh("real" if node.type == "real" else "int", show(node, 30))
            region = region.over(unknown, Range(*bounds(node, goal.box)))
            unknowns[node] = apply("gt", unknown, 0) if node.type == "bool" else unknown
    *assumptions, conclusion = substitute_all(nodes, unknowns)
    return conclusion, region.assuming(*assumptions)


def _show(
    attempt: ProofAttempt, conclusion: Node, region: BoxRegion, depth: int = 0
) -> Proof | None:
    steps = []
    for part in conjuncts(conclusion):
        if (proof := _show_part(attempt, part, region, depth)) is None:
            return None
        steps.append(proof)
    return Proof("intervals", "", tuple(steps))


def _show_part(attempt: ProofAttempt, part: Node, region: BoxRegion, depth: int) -> Proof | None:
    if not attempt.spend(budgets.CONNECTIVE):
        return None
    deeper = partial(_show, attempt, depth=depth + 1)
    if part.op == "not" and part.args[0].op == "and":
        part = apply("or", *(apply("not", arg) for arg in part.args[0].args))
    if part.op == "or" and depth < budgets.MAX_CONNECTIVES_DEEP:
        first, second = part.args
        otherwise = partial(deeper, second, region.assuming(apply("not", first)))
        return attempt.limited(attempt.left * 0.7, otherwise) or deeper(first, region)
    if part.op == "ite" and depth < budgets.MAX_CONNECTIVES_DEEP:
        test, yes, no = part.args
        return deeper(conjunction([implies(test, yes), apply("or", test, no)]), region)
    compared = comparison(part)
    if compared is None:
        return attempt.show(SignTask(apply("ite", part, 1, -1), "gt", region))
    gap, relation = compared
    if relation == "eq":
        return deeper(conjunction(apply("ge", g, 0) for g in (gap, negative(gap))), region)
    bound, size = sides(gap)
    if relation != "ne" and size.op == "abs" and depth < budgets.MAX_CONNECTIVES_DEEP:
        both = (apply(relation, bound, signed(side, size.args[0])) for side in (1, -1))
        return deeper(conjunction(both), region)
    return attempt.show(SignTask(gap, cast("Relation", relation), region))


def _follow_leads(goal: Goal, attempt: ProofAttempt, session: Session) -> Disproof | None:
    """Offer each worst point, moved into the box; it is a disproof if exact evaluation agrees."""
    free = variables(*goal.nodes)
    if any(each.type not in ("int", "real") for each in free):
        return None
    breaks = conjunction([*goal.assumptions, apply("not", goal.conclusion)])
    for lead in filter(None, attempt.leads):
        point = {each.data: _inside(each, lead.get(each, 1.0), goal.box) for each in free}
        session.suggest(point)
        inside = all(point[each.data] in goal.box.get(each, Range()) for each in free)
        if inside and exact_evaluator([breaks])(point)[0] is True:
            return Disproof(point)
    return None


def _inside(variable: Node, value: float, box: Box) -> int | Fraction:
    known = box.get(variable, Range())
    nearest = min(max(Fraction(value), known.low), known.high)
    return round(nearest) if variable.type == "int" else Fraction(nearest)
