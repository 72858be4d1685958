"""Restate a goal about every element of a vector as a goal about any one element.

Elements become variables of their own, with the vector's range, so that boxes can be cut. Two that
are really one element are then let differ, which only adds inputs.
"""

from __future__ import annotations

from dataclasses import replace

from mathema import ir
from mathema.ir import Failure, Node, Range, apply
from mathema.plugin import FloatGoal, Goal, Proof, Session

from .. import budgets
from .program import is_unrounded

# By comparison and side, the extreme of which it says the same as of each element.
_OF_EACH = {(op, 0): "least" for op in ("gt", "ge")} | {(op, 1): "least" for op in ("lt", "le")}
_OF_EACH |= {(op, 1 - side): "greatest" for op, side in _OF_EACH}


class _AnyElement:
    def __init__(self, goal: FloatGoal) -> None:
        self.box = dict(goal.box)

    def _body(self, binder: Node) -> Node:
        (index,), (body, count) = ir.unbind(binder)
        self.box[index] = Range(0, max(ir.bounds(count, self.box)[1] - 1, 0))
        return body

    def stronger(self, condition: Node) -> Node:
        """A condition that implies this one, if it holds at every index."""
        op, args = condition.op, condition.args
        if op in ("and", "or"):
            return apply(op, *map(self.stronger, args))
        if op == "all" and is_unrounded(args[1]):
            return self.stronger(self._body(condition))
        if op == "not" and ir.operations(condition) & {"any", "all", "least", "greatest"}:
            return self._denied(args[0])
        for side, each in enumerate(args):
            if _OF_EACH.get((op, side)) == each.op and is_unrounded(each.args[1]):
                sides = [*args[:side], self._body(each), *args[side + 1 :]]
                return self.stronger(apply(op, *sides))
        return condition

    def _denied(self, condition: Node) -> Node:
        op, args = condition.op, condition.args
        if op == "any" and is_unrounded(args[1]):
            return self.stronger(apply("not", self._body(condition)))
        if op in ("and", "or"):
            parts = (self.stronger(apply("not", each)) for each in args)
            return apply("or" if op == "and" else "and", *parts)
        return apply("not", condition)


def _cannot_happen(failure: Failure, goal: FloatGoal, session: Session) -> bool:
    """Whether a failure about lengths and indices, which ranges would take apart, is ruled out."""

    def is_plain(condition: Node) -> bool:
        is_total = all(ir.defined(each) is ir.TRUE for each in ir.postorder([condition]))
        return is_unrounded(condition) and is_total

    if not is_plain(failure.condition):
        return False
    if ir.decide(failure.condition, goal.box) is False:
        return True
    absent = Goal(apply("not", failure.condition), goal.box, tuple(filter(is_plain, goal.premises)))
    return isinstance(session.prove(absent, budgets.ORDER_GLANCE), Proof)


def of_any_element(goal: FloatGoal, session: Session) -> FloatGoal:
    """The same goal, if it has no vector of a symbolic length."""
    if not any(each.type == "seq" for each in goal.box):
        return goal
    generic = _AnyElement(goal)
    failures = [each for each in goal.failures if not _cannot_happen(each, goal, session)]
    roots = [
        generic.stronger(goal.conclusion),
        *(apply("not", generic.stronger(apply("not", each.condition))) for each in failures),
        *goal.premises,
        *(node for pair in goal.computed for node in pair),
    ]
    box, exact, variables = generic.box, dict(goal.proven or {}), {}
    for each in ir.postorder(roots, lambda node: not node.binds):
        if each.op == "item" and each.args[0] in box and is_unrounded(*each.args[1:]):
            variables[each] = variable = ir.fresh(each.type, each.args[0].data)
            box[variable] = box[each.args[0]]
            exact[variable] = exact.get(each.args[0], box[variable])
    for each in ir.variables(*roots):
        if each not in box and each.type == "int" and each.data.startswith("i#"):
            box[each] = Range()  # the index of an element that is only computed
    rest = iter(ir.substitute_all(roots, variables))
    return replace(
        goal,
        conclusion=next(rest),
        failures=tuple(replace(each, condition=next(rest)) for each in failures),
        premises=tuple(next(rest) for _ in goal.premises),
        computed=tuple((next(rest), next(rest)) for _ in goal.computed),
        box=box,
        proven=None if goal.proven is None else exact,
    )
