"""Integrals, by the fundamental theorem on each stretch where the integrand has no branch."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from mathema.ir import FALSE, PI, TRUE, Box, Node, Range, apply, bounds, const, show, substitute
from mathema.ir.polynomials import Intractable, Poly, Ratio, coefficients, factors, unknowns
from mathema.plugin import Goal, Proof, Session

from .. import budgets
from ..effort import charge
from ..facts import half_turns
from ..signs import holds
from ..terms import Terms
from .antiderivatives import guesses
from .derivatives import branch, plain_slope, regular
from .limits import infinite, one_sided

Value = Callable[[Goal], Node]  # computed under the assumptions of the goal that it is given


def less(a: Node, b: Node) -> Node:
    """That one end, which may be infinite, is below another."""
    return const(infinite(a) < infinite(b)) if infinite(a) or infinite(b) else apply("lt", a, b)


def between(goal: Goal, x: Node, low: Node, high: Node) -> Goal:
    """The goal with a new variable strictly between two ends."""
    start = -math.inf if infinite(low) else bounds(low, goal.box)[0]
    end = math.inf if infinite(high) else bounds(high, goal.box)[1]
    box = {**goal.box, x: Range(start, end, True, True)}
    return replace(goal, box=box).assuming(less(low, x), less(x, high))


def choose(goal: Goal, test: Node, yes: Value, no: Value, session: Session) -> Node:
    """One value or the other, leaving out a case that cannot occur."""
    cases = (test, yes), (apply("not", test), no)
    for case, value in cases:
        if holds(goal.showing(case), session):
            return value(goal)
    return apply("ite", test, *(value(goal.assuming(case)) for case, value in cases))


class Integration:
    """Integrates over `x`. The body must be defined between the ends, and `low` below `high`."""

    def __init__(self, x: Node, session: Session, steps: list[Proof]) -> None:
        self.x, self.session, self.steps = x, session, steps

    def _proves(self, goal: Goal, condition: Node) -> bool:
        outcome = self.session.prove(goal.showing(condition), self.session.effort // 2)
        return isinstance(outcome, Proof)

    def over(self, goal: Goal, body: Node, low: Node, high: Node, *tried: Node) -> Node:
        """The integral. `tried` are the points at which the range has been cut already."""
        charge(self.session, budgets.INTEGRAL_PIECE)
        test = branch(body)
        if test is None:
            return self._by_antiderivative(goal, body, low, high)

        def taking(truth: Node) -> Value:
            return lambda case: self.over(case, substitute(body, {test: truth}), low, high, *tried)

        if self.x not in test.free:
            return choose(goal, test, taking(TRUE), taking(FALSE), self.session)
        inside = between(goal, self.x, low, high)
        cut = next((each for each in self._cuts(goal, test, inside.box) if each not in tried), None)
        for truth, case in ((TRUE, test), (FALSE, apply("not", test))):
            if holds(inside.showing(case), self.session) or (
                cut is None and self._proves(inside, case)
            ):
                return taking(truth)(goal)
        if cut is None:
            raise Intractable

        def whole(case: Goal) -> Node:
            return self.over(case, body, low, high, *tried, cut)

        def halves(case: Goal) -> Node:
            ends = (low, cut), (cut, high)
            return apply("add", *(self.over(case, body, a, b, *tried, cut) for a, b in ends))

        def above_low(case: Goal) -> Node:
            return choose(case, less(cut, high), halves, whole, self.session)

        return choose(goal, less(low, cut), above_low, whole, self.session)

    def _cuts(self, goal: Goal, test: Node, box: Box) -> Iterator[Node]:
        """Points at which a test may flip: the roots of linear factors, sines and cosines."""
        terms = Terms([test, PI], self.session)
        ring = terms.ring
        for zero in self._zeros(terms, terms.difference(test).top, box):
            varying = [i for i in unknowns(zero) if self.x in ring.atoms[i].free]
            if [ring.atoms[i] for i in varying] == [self.x] and zero.degrees()[varying[0]] == 1:
                offset, rate = coefficients(zero, varying[0])
                if holds(goal.showing(apply("ne", ring.node(Ratio.of(rate)), 0)), self.session):
                    yield ring.node(Ratio.of(-offset, rate))

    def _zeros(self, terms: Terms, poly: Poly, box: Box) -> Iterator[Poly]:
        for factor, _ in factors(poly)[1]:
            yield factor
            for atom in (terms.ring.atoms[each] for each in unknowns(factor)):
                if atom.op in ("sin", "cos"):
                    angle, offset = terms.value(atom.args[0]), Fraction(atom.op == "cos", 2)
                    for k in half_turns(atom.args[0], box):
                        yield (angle - terms.value(PI) * (k + offset)).top

    def _by_antiderivative(self, goal: Goal, body: Node, low: Node, high: Node) -> Node:
        x, inside = self.x, between(goal, self.x, low, high)
        for guess in guesses(inside, body, x, self.session):
            if branch(guess) is not None or not self._proves(inside, regular(guess, x)):
                continue
            if self._proves(inside, apply("eq", plain_slope(guess, x), body)):
                value = apply(
                    "sub", self._end(goal, guess, high, -1), self._end(goal, guess, low, 1)
                )
                sketch = (
                    f"`{show(guess, 80)}` is smooth between {show(low, 30)} and {show(high, 30)} "
                    "and its derivative is the integrand, so the integral is the change in it"
                )
                self.steps.append(Proof("calculus", sketch))
                return value
        raise Intractable

    def _end(self, goal: Goal, antiderivative: Node, end: Node, side: int) -> Node:
        """Its limit from inside the range, which must be finite."""
        if not infinite(end):
            continuous = substitute(regular(antiderivative, self.x, order=0), {self.x: end})
            if holds(goal.showing(continuous), self.session):
                return substitute(antiderivative, {self.x: end})
        value = one_sided(goal, self.x, antiderivative, TRUE, end, side, self.session)
        if value is None or infinite(value):
            raise Intractable
        return value
