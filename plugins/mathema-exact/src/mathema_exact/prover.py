"""Tell the other provers what the fields of a date are, and that nothing else is known.

Each year, month and day that is read from an ordinal becomes a variable, tied to that ordinal by
the calendar's formula. Each hidden integer becomes a variable that is tied to nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from itertools import combinations

from mathema import ir
from mathema.ir import Node, Range, apply
from mathema.plugin import Goal, Proof, Session

from . import HIDDEN
from .gregorian import LAST_ORDINAL, Civil, days_in_month
from .wholes import Whole, bounded, clamped

MAX_ORDERED = 4  # dates whose order is stated for each pair; the provers could derive it, slowly


class _Variables:
    """A goal's new variables, with what is true of them."""

    def __init__(self, goal: Goal) -> None:
        self.box = dict(goal.box)
        self.dates: dict[Node, Civil] = {}  # by ordinal
        self.hides = False

    def _variable(self, name: str, low: int, high: int) -> Whole:
        variable = ir.fresh("int", name)
        self.box[variable] = Range(low, high)
        return bounded(variable, self.box)

    def visit(self, node: Node, args: list[Node]) -> Node:
        if node.op not in HIDDEN:
            return node if node.binds else ir.rebuild(node, args)
        if node.op != "int.of_date" or not _is_total(args[1]):
            self.hides = True
            return ir.fresh("int", "rounded")
        part, ordinal = args
        if ordinal not in self.dates:
            known = bounded(ordinal, self.box)
            ends = (min(max(end, 1), LAST_ORDINAL) for end in (known.low, known.high))
            year = self._variable("year", *(date.fromordinal(end).year for end in ends))
            month, day = self._variable("month", 1, 12), self._variable("day", 1, 31)
            self.dates[ordinal] = Civil(year, month, day)
        civil = self.dates[ordinal]
        return (civil.year, civil.month, civil.day)[part.data].node

    def facts(self) -> Iterator[Node]:
        """Some values of the variables meet these at every point, so they exclude none."""
        counted = []
        for ordinal, civil in self.dates.items():
            counted.append((clamped(ordinal, 1, LAST_ORDINAL), civil))
            yield civil.day <= days_in_month(civil.year, civil.month)
            yield apply("eq", civil.ordinal.node, counted[-1][0].node)
        for (a, first), (b, second) in combinations(counted[:MAX_ORDERED], 2):
            yield apply("eq", a < b, first.rank < second.rank)
            yield apply("eq", a > b, first.rank > second.rank)


def _is_total(root: Node) -> bool:
    """Whether a term is defined everywhere, as one in an assumption must be."""
    return not any(each.binds or ir.defined(each) is not ir.TRUE for each in ir.postorder([root]))


def prove(goal: Goal, session: Session) -> Proof | None:
    """A proof for all values of the new variables. Where there is none, the solver gives a lead."""
    nodes = list(ir.postorder(goal.nodes))
    if any(each.binds for each in nodes) or not session.spend(len(nodes) / 50):
        return None
    variables, done = _Variables(goal), dict[Node, Node]()
    for each in ir.postorder(
        goal.nodes, lambda node: node.op not in HIDDEN or node.op == "int.of_date"
    ):
        done[each] = variables.visit(each, [done.get(arg, arg) for arg in each.args])
    opened = Goal(done[goal.conclusion], variables.box)
    opened = opened.assuming(*variables.facts(), *(done[each] for each in goal.assumptions))
    outcome = session.prove(opened, skip=["exact"])
    if not isinstance(outcome, Proof):
        return None
    said = ["a date is any year, month and day of the calendar"] if variables.dates else []
    if variables.hides:
        said.append("a result that a Decimal's last digit could decide is taken either way")
    return Proof(outcome.method, "; ".join(said), (outcome,))
