"""One run of the prover: its budget, its memory, and the order in which it tries things."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from mathema.ir import Node, show
from mathema.ir.polynomials import Intractable
from mathema.plugin import Proof, Session

from . import budgets
from .algebra import Algebra, Factors
from .regions import BoxRegion, is_zero, sides
from .search import BranchAndBound, Relation
from .taylor import size

_SYMBOLS = {"ge": ">=", "gt": ">", "ne": "!="}


@dataclass(frozen=True)
class SignTask:
    """Show that `gap` stands in `relation` to zero at each point of `region` where it is defined.

    So a region may always be widened, and a step that needs a term to be defined must show that.
    """

    gap: Node
    relation: Relation
    region: BoxRegion

    def within(self, region: BoxRegion) -> SignTask:
        return replace(self, region=region)

    @cached_property
    def text(self) -> str:
        left, right = sides(self.gap)
        return f"`{show(left, 70)} {_SYMBOLS[self.relation]} {show(right, 70)}`"


Tactic = Callable[["ProofAttempt", SignTask], Proof | None]


class ProofAttempt:
    """Shows tasks by evidence, then by a glance, then by each tactic on its share of the steps."""

    def __init__(self, session: Session, tactics: Sequence[tuple[Tactic, float]], steps: float):
        self.session, self._tactics = session, tactics
        self.left, self.inverting = steps, False
        self.under_way: list[SignTask] = []  # outermost first
        self.leads: list[dict[Node, float]] = []  # of the outermost tasks that were not shown
        self.searches: dict[SignTask, BranchAndBound] = {}
        self._proofs: dict[SignTask, Proof] = {}
        self._failed: dict[SignTask, float] = {}  # with how many steps; infinite while under way
        self.tight: set[SignTask] = set()  # whose gaps are known to vanish somewhere
        self._false: set[SignTask] = set()

    @property
    def depth(self) -> int:
        return len(self.under_way)

    def spend(self, steps: float) -> bool:
        self.left -= steps
        if not self.session.spend(steps):
            self.left = min(self.left, 0)
        return self.left > 0

    def limited(self, steps: float, work: Callable[[], Proof | None]) -> Proof | None:
        """Run some work on at most so many of the steps that are left."""
        reserve = max(self.left - steps, 0)
        self.left -= reserve
        try:
            return work() if self.spend(0) else None
        except Intractable:
            return None
        finally:
            self.left += reserve

    def show(self, task: SignTask, steps: float = float("inf")) -> Proof | None:
        if task.region.is_empty:
            return Proof("intervals", "")
        task = task.within(task.region.about(task.gap))
        if task in self._proofs:
            return self._proofs[task]
        steps = min(steps, self.left)
        if (
            steps <= 2 * self._failed.get(task, 0)
            or self.depth > budgets.MAX_TASKS_DEEP
            or task in self._false
        ):
            return None
        self._failed[task] = float("inf")
        self.under_way.append(task)
        proof = self.limited(steps, lambda: self._settle(task))
        self.under_way.pop()
        self._failed[task] = steps
        if proof:
            is_trivial = self.depth and not task.gap.free  # not worth a reader's time
            proof = self._proofs[task] = Proof(proof.method, "") if is_trivial else proof
        elif not self.depth and task in self.searches:
            self.leads.append(self.searches[task].lead)
        return proof

    def _settle(self, task: SignTask) -> Proof | None:
        nodes = size(task.gap)
        self.spend(budgets.task(nodes))
        if is_evident(task):
            sketch = f"{task.text} is plain from the ranges" if self.depth == 1 else ""
            return Proof("intervals", sketch)
        if not task.gap.free and task.region.sign(task.gap) == -2:
            return None
        if task.gap.free and (proof := self.bisect(task, budgets.GLANCE + nodes / 4)):
            return proof
        for tactic, share in self._tactics:
            if task in self._false or (nodes > budgets.MAX_TACTIC_NODES and tactic is not bisect):
                continue
            if proof := self.limited(share * self.left, lambda: tactic(self, task)):  # noqa: B023
                return proof
        return None

    def bisect(self, task: SignTask, steps: float) -> Proof | None:
        """Take a task's branch and bound further, noting if it finds the task false."""
        region = task.region
        if task not in self.searches:
            box = region.intervals(region.box)
            self.searches[task] = BranchAndBound(
                task.gap, task.relation, region.facts, box, self.spend
            )
        search = self.searches[task]
        status = search.run(steps)
        if status == "broken" and all(x in region[v] for v, x in search.lead.items()):
            self._false.add(task)
        if status != "proven":
            return None
        where = ", ".join(map(region.describe, region.box))
        form = f", with Taylor forms of order {search.order}" if search.order else ""
        how = f"by interval arithmetic on {search.examined:,} boxes{form}"
        return Proof("intervals", f"{task.text} holds for {where}, {how}")

    def may_hold(self, task: SignTask) -> bool:
        """False if a glance finds a point that breaks the task."""
        task = task.within(task.region.about(task.gap))
        if task.region.sign(task.gap) == -2:
            return False
        if task.gap.free and task not in self.searches:
            self.bisect(task, 1)
        return task not in self._false

    def is_stuck(self, task: SignTask) -> bool:
        """Whether bisection has met a place that it cannot settle."""
        return task not in self.searches or self.searches[task].lost

    def factors(self, term: Node, region: BoxRegion | None = None) -> Factors | None:
        """A term as a product; given a region, after the laws of its functions."""
        algebra = Algebra(region.sign if region else None)
        try:
            return algebra.factors(algebra.ratio(term))
        except Intractable:
            return None
        finally:
            self.spend(budgets.factoring(algebra.work))

    def vanishes(self, term: Node, region: BoxRegion) -> bool:
        """Whether a term is zero wherever it is defined."""
        return any(is_zero(self.normal(term, laws)) for laws in (None, region))

    def normal(self, term: Node, region: BoxRegion | None = None) -> Node:
        """A term as one quotient; given a region, after the laws of its functions."""
        algebra = Algebra(region.sign if region else None)
        try:
            return algebra.node(algebra.ratio(term))
        except Intractable:
            return term
        finally:
            self.spend(budgets.normal_form(algebra.work))

    def tidy(self, term: Node) -> Node:
        """A term after cancelling, if that makes it smaller."""
        return min(self.normal(term), term, key=size)


def is_evident(task: SignTask) -> bool:
    sign = task.region.sign(task.gap)
    if task.relation == "ge" and (sign > 0 or is_zero(task.gap)):
        return True
    if (abs(sign) if task.relation == "ne" else sign) == 2:
        return True
    return size(task.gap) < budgets.MAX_STATED_NODES and task.region.states(task.gap, task.relation)


def bisect(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    if attempt.is_stuck(task):
        return None
    return attempt.bisect(task, attempt.left / (8 if task in attempt.tight else 1))


def show_all(attempt: ProofAttempt, tasks: Sequence[SignTask]) -> tuple[Proof, ...] | None:
    proofs = []
    for task in tasks:
        if (proof := attempt.show(task)) is None:
            return None
        proofs.append(proof)
    return tuple(proofs)
