"""Route goals to provers, under a budget that counts steps so that verdicts repeat anywhere."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any

from .contracts import Disproof, Goal, Proof
from .ir import (
    CALCULUS,
    LISTS,
    Environment,
    Node,
    conjuncts,
    decide,
    expand,
    operations,
    rewrite,
    show,
    strings,
)
from .registry import registry
from .sandbox.clock import clock

EFFORTS = (150, 2500)  # every prover gets a glance at a goal before any gets a long look
TOTAL_EFFORT = 7000
MAX_DEPTH = 12

Outcome = Proof | Disproof | None


@dataclass
class Shared:
    """What all the calls in one proof have in common."""

    lead: Callable[[Environment], None] = lambda point: None
    deadline: float = math.inf  # on the monotonic clock; only a backstop
    faults: list[str] = field(default_factory=list)
    settled: dict[Any, Proof | Disproof] = field(default_factory=dict)
    failed_with: dict[Any, int] = field(default_factory=dict)  # the most effort that was not enough
    active: set[Any] = field(default_factory=set)
    memo: dict[Any, Any] = field(default_factory=dict)


class ProofSession:
    """The core's side of `plugin.Session`. Each call of a prover gets its own."""

    def __init__(
        self,
        effort: float = TOTAL_EFFORT,
        shared: Shared | None = None,
        parent: ProofSession | None = None,
        skip: frozenset[str] = frozenset(),
    ) -> None:
        self.shared = shared or Shared()
        self.memo = self.shared.memo
        self._left, self._parent, self._skip = effort, parent, skip
        self._depth: int = parent._depth + 1 if parent else 0

    @property
    def effort(self) -> int:
        return max(0, int(self._left))

    def spend(self, steps: float) -> bool:
        if steps == math.inf:  # a solver that did not heed its limit
            clock.has_stopped_a_prover, steps = True, self._left
        self._left -= steps
        if self._parent:
            if not self._parent.spend(steps):
                self._left = 0
        elif clock.is_past(self.shared.deadline):
            self._left = 0
        return self._left > 0

    def suggest(self, point: Environment) -> None:
        self.shared.lead(point)

    def prove(self, goal: Goal, effort: int | None = None, skip: Collection[str] = ()) -> Outcome:
        """Prove each conjunct in turn. What `skip` names stays skipped in deeper subgoals."""
        limit = self._left if effort is None else min(effort, self._left)
        session = ProofSession(limit, self.shared, self, self._skip.union(skip))
        proofs = []
        for part in conjuncts(goal.conclusion):
            outcome = session._prove_part(goal.showing(part))
            if not isinstance(outcome, Proof):
                return outcome
            proofs.append(outcome)
        return combine(proofs)

    def _prove_part(self, goal: Goal) -> Outcome:
        present = operations(*goal.nodes)
        if not present & CALCULUS and (evident := _evident(goal)):
            return evident
        shared = self.shared
        key = (goal.conclusion, frozenset(goal.assumptions), frozenset(goal.box.items()))
        if key in shared.settled:
            return shared.settled[key]
        if key in shared.active or self._depth > 2 * MAX_DEPTH:
            return None
        shared.active.add(key)
        try:
            outcome = self._ask_provers(goal, key, present)
        finally:
            shared.active.discard(key)
        if outcome is not None:
            shared.settled[key] = outcome
        if isinstance(outcome, Disproof):
            self.suggest(outcome.point)
        return outcome

    def _ask_provers(self, goal: Goal, key: Any, present: set[str]) -> Outcome:
        providers = registry().providers("provers", present)
        if strings.has_text(*goal.nodes):  # only those that ask for it are shown text
            providers = [p for p in registry().providers("provers") if "text" in p.triggers]
        elif present & LISTS:  # and the same for lists that change
            providers = [p for p in providers if LISTS.intersection(p.triggers)]
        for effort in EFFORTS:
            for provider in providers:
                # Half of what is left, so that one prover cannot starve the rest.
                allowed = int(min(effort, max(self._left / 2, min(self._left, 40))))
                attempt = (key, provider.name, self._skip)
                if provider.name in self._skip or allowed <= self.shared.failed_with.get(
                    attempt, 0
                ):
                    continue
                prove = registry().load(provider)
                if prove is None:
                    continue
                session = ProofSession(allowed, self.shared, self, self._skip)
                session.spend(0.2)
                try:
                    outcome = prove(goal, session)
                except Exception as error:
                    if os.environ.get("MATHEMA_DEBUG"):
                        raise
                    self.shared.faults.append(registry().blame(provider, error))
                    outcome = None
                if isinstance(outcome, Proof | Disproof):
                    return outcome
                self.shared.failed_with[attempt] = allowed
        return None


def _evident(goal: Goal) -> Proof | None:
    if goal.conclusion in goal.assumptions:
        return Proof("premises", f"`{show(goal.conclusion, 80)}` is assumed")
    known: dict[Node, Any] = {}
    if decide(goal.conclusion, goal.box, known):
        return Proof("bounds", f"`{show(goal.conclusion, 80)}` follows from the variables' ranges")
    if any(decide(each, goal.box, known) is False for each in goal.assumptions):
        return Proof("bounds", "this case cannot occur within the variables' ranges")
    return None


def combine(proofs: list[Proof]) -> Proof:
    """One proof from those of a conjunction's parts, named after the first that took any work."""
    if len(proofs) == 1:
        return proofs[0]
    if not proofs:
        return Proof("evaluation", "both sides are constants")
    main = next((p for p in proofs if p.method not in ("bounds", "premises")), proofs[0])
    return replace(main, sketch="", steps=tuple(proofs))


def over_the_reals(goal: Goal, done: dict[Node, Node] | None = None) -> Goal:
    """A goal without the marks that matter only to float64."""
    results = {} if done is None else done
    *assumptions, conclusion = (expand(each, ("library", "float"), results) for each in goal.nodes)
    if "pi" in operations(conclusion):
        conclusion = rewrite(conclusion, _without_round_trip)
    return Goal(conclusion, goal.box).assuming(*assumptions)


def _without_round_trip(each: Node) -> Node:
    """`x` for `x * (180 / pi) * (pi / 180)`, which would hide an inverse function from its own."""
    if each.op != "mul" or each.args[0].op != "mul":
        return each
    (value, there), back = each.args[0].args, each.args[1]
    are_inverse = there.op == back.op == "div" and there.args == back.args[::-1]
    return value if are_inverse and not there.free and value.type == "real" else each
