"""Proofs about lists of any length, by invariants that are guessed from runs and then proven."""

from __future__ import annotations

from mathema import ir
from mathema.plugin import Goal, Proof, Session

from .. import budgets
from .fusing import without_lists


def prove(goal: Goal, session: Session) -> Proof | None:
    """Take a goal about a list. Of one that is only read in order, others have a glance first."""
    nodes = list(ir.postorder(goal.nodes))
    present = {each.op for each in nodes}
    if len(nodes) > budgets.MAX_NODES or present & ir.NOT_VALUES:
        return None
    if any(len(each.binds) > budgets.MAX_VARIABLES for each in nodes):
        return None
    if not present & ir.LISTS:
        searches = any(map(_is_search, nodes))
        if "item" not in present or (session.effort <= budgets.LONG_LOOK and not searches):
            return None
    from .proving import prove_by_invariants  # which loads z3

    proof = prove_by_invariants(goal, session)
    if proof is None and present & ir.LISTS and (plain := without_lists(goal)):
        outcome = session.prove(plain)
        return outcome if isinstance(outcome, Proof) else None
    return proof


def _is_search(each: ir.Node) -> bool:
    """Whether this is a recursion, or a loop that does more than count up to a fixed end."""
    if each.op != "loop":
        return each.op == "recursion"
    test = each.args[0]
    return test.op != "lt" or not test.args[1].free.isdisjoint(each.binds)
