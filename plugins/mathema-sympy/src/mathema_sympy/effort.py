"""What every prover here shares: a way to give up, and the checks made on each goal."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps

from mathema.ir import NOT_VALUES, Environment, exact_evaluator, operations, postorder, variables
from mathema.ir.polynomials import Intractable
from mathema.plugin import Disproof, Goal, Proof, Session

from . import budgets

Outcome = Proof | Disproof | None
Prover = Callable[[Goal, Session], Outcome]


def charge(session: Session, steps: float) -> None:
    """Count work, and give up once the effort is used."""
    if not session.spend(steps):
        raise Intractable


def algebraic(prover: Prover) -> Prover:
    """Keep a prover to goals that are only about values, and let it give up."""

    @wraps(prover)
    def prove(goal: Goal, session: Session) -> Outcome:
        if operations(*goal.nodes) & NOT_VALUES:
            return None
        try:
            return prover(goal, session)
        except Intractable:
            return None

    return prove


def disproof(goal: Goal, points: Sequence[Environment], session: Session) -> Disproof | None:
    """The first of the points at which exact evaluation shows the goal to be false."""
    nodes = list(postorder(goal.nodes))
    if any(each.binds or each.type == "seq" for each in nodes):
        return None
    charge(session, len(nodes) * budgets.PER_NODE_EVALUATED)
    ranged = [*variables(*goal.nodes), *(each for each in goal.box if each.op != "var")]
    within = [c for each in ranged if each in goal.box for c in goal.box[each].conditions(each)]
    evaluate = exact_evaluator([*within, *goal.nodes], precisions=(128,))
    for point in points:
        *assumed, concluded = evaluate(point)
        if concluded is False and all(each is True for each in assumed):
            return Disproof(point)
    return None
