"""Limits, read from an asymptotic series on each side of the point."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from mathema.ir import INFINITY, OPS, TRUE, Node, apply, expand, postorder
from mathema.ir.polynomials import Intractable
from mathema.plugin import Goal, Session

from .. import budgets
from ..facts import comparison
from ..laws import Laws
from ..signs import holds
from ..terms import POWERS
from .derivatives import unfolded
from .scales import ONE
from .series import Expansions, Imprecise, Series

INFINITIES = {1: INFINITY, -1: apply("neg", INFINITY)}


def infinite(node: Node) -> int:
    """1 or -1 for an infinity, and otherwise 0."""
    return next((sign for sign, each in INFINITIES.items() if each is node), 0)


class _Approach:
    """Nodes as series, as `x` nears a point from one side. Only what is reached is expanded."""

    def __init__(self, laws: Laws, order: int, x: Node, to: Node, side: int) -> None:
        self.laws, self.x = laws, x
        self.algebra = algebra = Expansions(laws, order)
        far = algebra.scales.as_scale(-1)
        if infinite(to):
            start: Series = {far: algebra.number(infinite(to))}
        else:
            step: Series = {algebra.scales.power(far, -1): algebra.number(side)}
            start = algebra.add(algebra.constant(laws.value(to)), step)
        self._series, self._truths = {x: start}, dict[Node, bool]()

    def limit(self, body: Node, ok: Node) -> Node | None:
        """The limit, or None if the body ends up undefined."""
        if not self.ends_true(ok):
            return None
        large, centre, _ = self.algebra.parts(self.series(body))
        if large:
            return INFINITIES[self.algebra.sign(large)]
        if centre is None:
            raise Imprecise
        return self.laws.ring.factored(centre)

    def ends_true(self, condition: Node) -> bool:
        """Whether a condition ends up true or ends up false. One of the two must be shown."""
        if condition not in self._truths:
            self._truths[condition] = self._decide(condition)
        return self._truths[condition]

    def _decide(self, condition: Node) -> bool:
        op, args = condition.op, condition.args
        if op == "not":
            return not self.ends_true(args[0])
        if op in ("and", "or"):
            return (all if op == "and" else any)(map(self.ends_true, args))
        if op == "ite":
            return self.ends_true(args[1 if self.ends_true(args[0]) else 2])
        if self.x not in condition.free:
            for truth, case in ((True, condition), (False, apply("not", condition))):
                if holds(self.laws.goal.showing(case), self.laws.session):
                    return truth
        elif comparison(condition) is not None:
            sign = self.algebra.sign(self.series(apply("sub", *args)))
            return bool(OPS[op].run(sign, 0))  # type: ignore[misc]
        raise Intractable

    def series(self, node: Node) -> Series:
        """The series of a number that ends up defined."""
        if node not in self._series:
            self._series[node] = self._expand(node)
        return self._series[node]

    def _expand(self, node: Node) -> Series:
        op, algebra = node.op, self.algebra
        if self.x not in node.free:
            return algebra.constant(self.laws.value(node))
        if op == "ite":
            return self.series(node.args[1 if self.ends_true(node.args[0]) else 2])
        if OPS[op].run is None:
            raise Intractable
        first, last = self.series(node.args[0]), self.series(node.args[-1])
        if op in ("add", "sub"):
            return algebra.add(first, last if op == "add" else algebra.scaled(last, -1))
        if op in ("mul", "div"):
            factor = last if op == "mul" else algebra.power(last, algebra.number(-1))
            return algebra.times(first, factor)
        if op in POWERS:
            exponent = last.get(ONE, algebra.number(0))
            if exponent is not None and last.keys() <= {ONE}:
                return algebra.power(first, exponent)
            return algebra.exp(algebra.times(last, algebra.log(first)))
        if len(node.args) > 1:
            raise Intractable
        return self._function(op, first)

    def _function(self, op: str, operand: Series) -> Series:
        algebra = self.algebra
        if op == "neg":
            return algebra.scaled(operand, -1)
        if op == "sqrt":
            return algebra.power(operand, algebra.number(Fraction(1, 2)))
        if op == "cbrt":
            sign = algebra.sign(operand)
            root = algebra.power(algebra.scaled(operand, sign), algebra.number(Fraction(1, 3)))
            return algebra.scaled(root, sign)
        if op in ("exp", "log"):
            return (algebra.exp if op == "exp" else algebra.log)(operand)
        return algebra.function(op, operand)


def one_sided(
    goal: Goal, x: Node, body: Node, ok: Node, to: Node, side: int, session: Session
) -> Node | None:
    """The limit from above (1) or below (-1), or None if the body has no values on that side."""
    body, ok = (expand(unfolded(each), Laws.defined_away) for each in (body, ok))
    if sum(1 for _ in postorder([body, ok])) > budgets.MAX_LIMIT_NODES:
        raise Intractable
    laws = Laws(goal.showing(TRUE), session, [body, ok, to])
    for order in budgets.SERIES_ORDERS:
        with suppress(Imprecise):
            return laws.settle(lambda: _Approach(laws, order, x, to, side).limit(body, ok))  # noqa: B023
    raise Intractable
