"""Prove a goal for text of every length, by visiting each state that its machines can reach."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from mathema import ir
from mathema.ir import FALSE, TRUE, Node, apply
from mathema.plugin import Goal, Proof, Session

from . import budgets
from .alphabet import Unsupported
from .atoms import Lengths, Matches, Same, watcher
from .machines import shape_of
from .network import Network, Signal

Place = tuple[int, tuple[Any, ...], tuple[int, ...]]  # whose turn; the machines; the patterns


def prove(goal: Goal, session: Session) -> Proof | None:
    """Show that no text meets the assumptions and breaks the conclusion."""
    if not is_plain(goal):
        return None
    breaks = ir.conjunction([apply("not", goal.conclusion), *goal.assumptions])
    states = 0
    try:
        for count, case in enumerate(_cases(ir.expand(breaks, ("min", "max", "abs")))):
            search = _Search(case, goal.box, session)
            if count >= budgets.MAX_CASES or not search.finds_nothing():
                return None
            states += len(search.values)
    except Unsupported:
        return None
    claim = ir.show(goal.conclusion, 80)
    return Proof(
        "automata",
        f"`{claim}` holds for text of any length: read a character at a time, over every code "
        f"point, the code reaches {states:,} state{'s' * (states != 1)} and breaks it in none",
    )


def is_plain(goal: Goal) -> bool:
    """Whether a goal is small, and has no loop but those over characters."""
    nodes = list(ir.postorder(goal.nodes))
    return len(nodes) <= budgets.MAX_NODES and all(n.op == "str.map" for n in nodes if n.binds)


def _cases(formula: Node) -> Iterator[Node]:
    """Formulas without a choice between values, of which one holds if this one does."""
    nodes = ir.postorder([formula])
    choices = (n for n in nodes if n.op == "ite" and n.type != "bool")
    choice = next((n for n in choices if n.args[0].free <= formula.free), None)
    if choice is None:
        yield formula
        return
    condition = choice.args[0]
    for value, assumed in ((TRUE, condition), (FALSE, apply("not", condition))):
        yield from _cases(apply("and", ir.substitute(formula, {condition: value}), assumed))


def _is_connective(node: Node) -> bool:
    on_truths = node.op in ("eq", "ne") and node.args[0].type == "bool"
    return on_truths or node.op in ("and", "or", "not", "ite")


def _possible(node: Node, truths: dict[Node, set[bool]]) -> set[bool]:
    """The values that a connective may have, given those of its operands."""
    first, *rest = (truths[arg] for arg in node.args)
    if node.op == "not":
        return {not each for each in first}
    if node.op == "ite":
        return {value for each in first for value in rest[not each]}
    combine = {"and": min, "or": max}.get(node.op) or ir.OPS[node.op].run
    return {combine(a, b) for a in first for b in rest[0]}  # type: ignore[misc]


def _without_ne(node: Node) -> Node:
    return apply("not", apply("eq", *node.args)) if node.op == "ne" else node


class _Search:
    """Looks for inputs that may make a formula true. What it cannot watch may go either way."""

    def __init__(self, formula: Node, box: ir.Box, session: Session) -> None:
        self.session, self.network, self.box = session, Network(), box
        self.matches: dict[Node, Matches] = {}
        self.gauges: dict[Node, Same | Lengths] = {}
        self.fixed: dict[Node, bool | None] = {}
        self.formula = ir.rewrite(formula, _without_ne)
        self._watch()
        for each in self.network.inputs:
            if (shape := shape_of(each, box)) is not None:
                self.formula = apply("and", self.formula, apply("str.fullmatch", each, shape))
        self._watch()
        self.values: dict[Place, tuple[Any, ...]] = {}
        self.may_hold, self.moves = cache(self._may_hold), cache(self._moves)

    def _watch(self) -> None:
        self.order = list(ir.postorder([self.formula], _is_connective))
        for atom in self.order:
            if _is_connective(atom) or any(atom in d for d in (self.matches, self.gauges)):
                continue
            self.fixed[atom] = ir.decide(atom, self.box)
            with suppress(Unsupported):
                if self.fixed[atom] is None:
                    found = watcher(atom, self.network)
                    (self.matches if isinstance(found, Matches) else self.gauges)[atom] = found  # type: ignore[assignment]

    def _may_hold(self, verdicts: tuple[bool | None, ...]) -> bool:
        known = self.fixed | dict(zip([*self.matches, *self.gauges], verdicts, strict=False))
        truths: dict[Node, set[bool]] = {}
        for node in self.order:
            if _is_connective(node):
                truths[node] = _possible(node, truths)
            else:
                value = known[node]
                truths[node] = {False, True} if value is None else {value}
        return True in truths[self.formula]

    def _verdicts(self, states: tuple[int, ...], ended: bool) -> tuple[bool | None, ...]:
        pairs = zip(self.matches.values(), states, strict=True)
        return tuple([each.verdict(state, ended) for each, state in pairs])

    def _after(self, place: Place, turn: int, text: str) -> Iterator[tuple[Place, list[Signal]]]:
        for machines, signals in self.network.step(place[1], turn, text):
            pairs = zip(self.matches.values(), place[2], strict=True)
            states = tuple([m.recogniser.read(state, signals[m.wire][0]) for m, state in pairs])
            if self.may_hold(self._verdicts(states, False)):
                yield (turn, machines, states), signals

    def _moves(self, place: Place) -> list[tuple[str, Place, list[Signal]]]:
        """Each letter that may come next, and the end of the present input, which is empty."""
        turn = place[0]
        events = [(turn + 1, ""), *((turn, c) for c in self.letters if turn >= 0)]
        self.session.spend(budgets.PER_READ * len(events) * (len(place[1]) + len(place[2]) + 2))
        return [(c, *move) for when, c in events for move in self._after(place, when, c)]

    def finds_nothing(self) -> bool:
        """True if the formula is false for all text. What looks otherwise is offered as a lead."""
        if not self.may_hold(()):
            return True
        self.letters = self.network.seen.letters()
        self.session.spend(budgets.alphabet(len(self.network.seen.maps)))
        gauges, last = list(self.gauges.values()), len(self.network.inputs)
        start: Place = (
            -1,
            self.network.start,
            tuple(m.recogniser.start for m in self.matches.values()),
        )
        self.values[start] = tuple(each.start for each in gauges)
        waiting: deque[Place] = deque([start])
        trails: dict[Place, tuple[str, ...]] = {start: ()}  # of the places that are waiting
        changes: Counter[Place] = Counter()
        leads = 0
        while waiting and leads < budgets.MAX_LEADS:
            place = waiting.popleft()
            trail, now = trails.pop(place), self.values[place]
            if place[0] == last:
                verdicts = (each.verdict(value) for each, value in zip(gauges, now, strict=True))
                if self.may_hold((*self._verdicts(place[2], True), *verdicts)):
                    leads += 1
                    self._suggest(trail)
                continue
            moves = self.moves(place)
            if not self.session.spend(budgets.PER_READ * len(moves) * (1 + len(gauges))):
                return False
            changed = set()
            for c, target, signals in moves:
                new: tuple[Any, ...]  # each of the type of its own gauge
                new = tuple([g.advance(v, signals) for g, v in zip(gauges, now, strict=True)])
                old = self.values.get(target)
                if old is not None and old != new:
                    widen = changes[target] > budgets.WIDEN_AFTER and target[0] < last
                    triples = zip(gauges, old, new, strict=True)
                    new = tuple([g.merge(a, b, widen) for g, a, b in triples])
                if new != old:
                    self.values[target] = new
                    changed.add(target)
                    if target not in trails:
                        waiting.append(target)
                    trails[target] = (*trail[:-1], trail[-1] + c) if c else (*trail, "")
            changes.update(changed)
        return not leads

    def _suggest(self, trail: tuple[str, ...]) -> None:
        pairs = zip(self.network.inputs, trail, strict=False)
        self.session.suggest({node.data: text for node, text in pairs if node.op == "var"})
