"""Replace each derivative, integral and limit by its value, and hand on what is left."""

from __future__ import annotations

from mathema.ir import (
    CALCULUS,
    TRUE,
    Node,
    apply,
    conjuncts,
    const,
    operations,
    rebuild,
    show,
    unbind,
)
from mathema.ir.polynomials import Intractable
from mathema.plugin import Goal, Proof, Session

from .. import budgets
from ..effort import Outcome, charge
from .derivatives import derivative, unfolded
from .integrals import Integration, between, choose, less
from .limits import infinite, one_sided


def prove(goal: Goal, session: Session) -> Outcome:
    """Show that each binder exists and find its value, under the conditions that lead to it."""
    values = _Values(session)
    plain = Goal(TRUE, goal.box)
    try:
        for assumption in goal.assumptions:
            plain = plain.assuming(values.of(assumption, plain))
        plain = plain.showing(values.of(goal.conclusion, plain))
    except (Intractable, RecursionError):
        return None
    outcome = session.prove(plain)
    if not isinstance(outcome, Proof):
        return outcome
    return Proof("calculus", "", (*values.steps, outcome))


class _Values:
    """Rewrites nodes without calculus. A goal stands for its box and its assumptions."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.steps: list[Proof] = []
        self._found: dict[Node, tuple[Goal, Node]] = {}

    def of(self, node: Node, goal: Goal) -> Node:
        """An equal node without calculus."""
        present = operations(node)
        if not present & CALCULUS:
            return node
        if present & {"roundoff", "relative_roundoff"}:
            raise Intractable
        charge(self.session, budgets.CALCULUS_BINDER)
        if node.op in CALCULUS:
            if infinite(value := self._binder(node, goal)):
                raise Intractable
            return value
        if node.op == "eq" and node.args[0].op == "limit" and infinite(node.args[1]):
            if self._binder(node.args[0], goal) is not node.args[1]:
                raise Intractable
            return TRUE
        if node.binds:
            raise Intractable
        first = self.of(node.args[0], goal)
        truths = {"and": [True], "or": [False], "ite": [True, False]}.get(node.op)
        cases = [goal.assuming(first if truth else apply("not", first)) for truth in truths or ()]
        later = zip(node.args[1:], cases or [goal] * len(node.args), strict=False)
        return rebuild(node, [first, *(self.of(arg, case) for arg, case in later)])

    def _binder(self, node: Node, goal: Goal) -> Node:
        earlier, value = self._found.get(node, (None, node))
        if earlier and earlier.box == goal.box and {*earlier.assumptions} <= {*goal.assumptions}:
            return value
        (x,), (body, ok, *ends) = unbind(node)
        find = {"derivative": self._derivative, "integral": self._integral, "limit": self._limit}
        value = find[node.op](goal, x, body, ok, [self.of(end, goal) for end in ends])
        self._found[node] = goal, value
        return value

    def _require(self, goal: Goal, condition: Node) -> None:
        for part in conjuncts(condition):
            if not isinstance(self.session.prove(goal.showing(part)), Proof):
                raise Intractable

    def _derivative(self, goal: Goal, x: Node, body: Node, ok: Node, ends: list[Node]) -> Node:
        ok = self.of(ok, goal)
        if operations(body) & {"integral", "limit"}:
            body = self.of(body, goal.assuming(ok))
        found = derivative(x, body, ok, ends[0], self.session)
        self._require(goal, apply("and", found.inside, found.smooth))
        sketch = f"the derivative exists throughout, and is `{show(found.value, 80)}`"
        self.steps.append(Proof("calculus", sketch))
        return found.value

    def _integral(self, goal: Goal, x: Node, body: Node, ok: Node, ends: list[Node]) -> Node:
        def upwards(case: Goal, low: Node, high: Node) -> Node:
            inside = between(case, x, low, high)
            self._require(inside, self.of(ok, inside))
            plain = unfolded(self.of(body, inside))
            return Integration(x, self.session, self.steps).over(case, plain, low, high)

        def downwards(case: Goal) -> Node:
            return apply("neg", upwards(case, *ends[::-1]))

        def otherwise(case: Goal) -> Node:
            return choose(case, less(*ends[::-1]), downwards, lambda _: const(0), self.session)

        return choose(goal, less(*ends), lambda case: upwards(case, *ends), otherwise, self.session)

    def _limit(self, goal: Goal, x: Node, body: Node, ok: Node, ends: list[Node]) -> Node:
        (to,), ok = ends, self.of(ok, goal)
        body = self.of(body, goal.assuming(ok))
        sides = [-infinite(to)] if infinite(to) else [1, -1]
        found = (one_sided(goal, x, body, ok, to, side, self.session) for side in sides)
        values = [value for value in found if value is not None]
        if not values or infinite(values[0]) != infinite(values[-1]):
            raise Intractable
        if values[0] is not values[-1]:
            self._require(goal, apply("eq", *values))
        how = "from both sides" if len(values) > 1 else "from the one side that has values"
        where = f"towards {show(to)}" if infinite(to) else f"at {show(to, 30)}, {how},"
        sketch = f"expanding in a series {where} gives the limit `{show(values[0], 80)}`"
        self.steps.append(Proof("calculus", sketch))
        return values[0]
