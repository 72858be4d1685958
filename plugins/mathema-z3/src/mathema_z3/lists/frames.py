"""Loops and recursions: what a guess about one gives, and what proves it.

Each guess has a label, and every fact that rests on it says "if the label holds". A loop that does
not end is taken to give its start, so an invariant is true of its result in any case.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from mathema import ir
from mathema.ir import TRUE, Node, apply

from .terms import REPEATS, has_repeat, is_loose

LOWEST_RANK = -2  # any bound will do; this one lets a count run just past its end
Kind = Literal["invariant", "rank", "result"]


@dataclass(eq=False)
class Guess:
    """A condition on a frame's variables or on a call's result, or an int that falls."""

    frame: Frame
    kind: Kind
    term: Node
    label: Node = field(default_factory=lambda: ir.fresh("bool", "guess"))


@dataclass(frozen=True)
class Move:
    """A way to give a frame's variables their values: the start, a turn or a recursive call."""

    guard: Node
    values: dict[Node, Node]

    @property
    def nodes(self) -> list[Node]:
        """Every root."""
        return [self.guard, *self.values.values()]


@dataclass(frozen=True)
class Duty:
    """What must be shown in a frame, from the facts about the repeats in `about`."""

    given: Node
    shown: Node
    about: Sequence[Node]
    is_inside: bool  # whether the frame's own invariants may be assumed


class Frame:
    """A loop or a recursion, on general variables, within the frame whose variables it reads."""

    def __init__(self, binder: Node, parent: Frame | None) -> None:
        self.binder, self.parent, self.is_loop = binder, parent, binder.op == "loop"
        self.variables, operands = ir.unbind(binder)
        self.guesses: dict[tuple[Kind, Node], Guess] = {}
        count, self._own = len(self.variables), frozenset(self.variables)
        starts = dict(zip(self.variables, operands[-count:], strict=True))
        if self.is_loop:
            self.test, self.body = operands[0], operands[: count + 1]
            self.moves = [Move(self.test, dict(zip(self.variables, self.body[1:], strict=True)))]
            fixed = [each for each in ir.conjuncts(self.test) if self._own.isdisjoint(each.free)]
        else:
            self.test, self.body, fixed = TRUE, operands[:2], [operands[2]]
            self.calls = _calls(self.body)
            self.moves = [self.move_of(each) for each in self.calls]
            self.results = [ir.fresh(each.type, "result") for each in self.body]
        self.start = Move(TRUE, starts)
        # Where its guesses are made. Elsewhere the code does not reach it.
        self.when: Node = ir.conjunction([parent.inside if parent else TRUE, *fixed])

    @cached_property
    def inside(self) -> Node:
        """What holds wherever the body is run, as far as it rests on no repeat."""
        tests = (each for each in ir.conjuncts(self.test) if not has_repeat(each))
        return ir.conjunction([self.when, *tests])

    @cached_property
    def whole_calls(self) -> dict[Node, Node]:
        """Each recursive call as the whole recursion, which can be evaluated by itself."""
        bound, operands = ir.unbind(self.binder)
        whole: dict[Node, Node] = {}
        for call in self.calls:
            arguments = ir.substitute_all(call.args, whole)
            whole[call] = ir.bind("recursion", bound, *operands[:2], *arguments)
        return whole

    @property
    def lineage(self) -> list[Frame]:
        """The frames that it is within, outermost first, and then itself."""
        return [*(self.parent.lineage if self.parent else ()), self]

    def varies(self, node: Node) -> bool:
        """Whether a node may differ from one turn or call to the next."""
        return not self._own.isdisjoint(node.free) or (not self.is_loop and bool(_calls([node])))

    def move_of(self, call: Node) -> Move:
        """A recursive call's guard and arguments."""
        return Move(call.args[0], dict(zip(self.variables, call.args[1:], strict=True)))

    def results_of(self, source: Node) -> dict[Node, Node]:
        """A loop's variables at its end, or the value of a call and whether it succeeds."""
        named = self.variables if self.is_loop else self.results
        return {each: ir.get(source, i, each.type) for i, each in enumerate(named)}

    def of_kind(self, kind: Kind) -> list[Guess]:
        """The guesses that still stand."""
        return [each for each in self.guesses.values() if each.kind == kind]

    def invariants(self) -> list[Node]:
        """What the guesses say at the start of any turn or call."""
        return [ir.implies(each.label, each.term) for each in self.of_kind("invariant")]

    def facts(self, source: Node) -> list[Node]:
        """What the guesses say of the binder's results, or of those of a recursive call."""
        ends = ir.disjunction(each.label for each in self.of_kind("rank"))
        values, where = self.results_of(source), self.when
        if self.is_loop:
            guesses = self.of_kind("invariant")
        else:
            move = self.start if source is self.binder else self.move_of(source)
            guesses, values = self.of_kind("result"), values | move.values
            where = ir.conjunction([ends, where, move.guard])
        test, *terms = ir.substitute_all([self.test, *(each.term for each in guesses)], values)
        facts = [
            ir.implies(apply("and", each.label, where), term)
            for each, term in zip(guesses, terms, strict=True)
        ]
        if source is self.binder:
            facts.append(ir.implies(apply("and", ends, self.when), apply("halts", source)))
        if self.is_loop:
            facts.append(ir.implies(apply("halts", source), apply("not", test)))
        return facts

    def duties(self, guess: Guess) -> Iterator[Duty]:
        """What proves a guess, given that the others hold.

        A recursive call is judged by the facts of what is computed before it, and never by its own.
        """
        term = guess.term
        if guess.kind == "result":
            shown = ir.substitute(term, dict(zip(self.results, self.body, strict=True)))
            yield Duty(TRUE, shown, self.body, is_inside=True)
            return
        if guess.kind == "invariant":
            yield Duty(TRUE, ir.substitute(term, self.start.values), (), is_inside=False)
        for move in self.moves:
            shown = ir.substitute(term, move.values)
            if guess.kind == "rank":
                shown = apply("and", apply("ge", term, LOWEST_RANK), apply("lt", shown, term))
            yield Duty(move.guard, shown, move.nodes, is_inside=True)


def _calls(roots: Sequence[Node]) -> list[Node]:
    nodes = ir.postorder(roots, lambda each: each.op != "recursion")
    return [each for each in nodes if each.op == "again"]


class Frames:
    """The frames of one claim."""

    def __init__(self) -> None:
        self.by_binder: dict[Node, Frame] = {}

    def repeats(self, roots: Sequence[Node]) -> list[Node]:
        """The repeats that are run once for these nodes, each after those that it rests on."""
        found: list[Node] = []
        for each in ir.postorder(roots, lambda each: each.op != "recursion"):
            if each.op in REPEATS and not is_loose(each):
                is_recursion = each.op == "recursion"
                found += [*self.repeats(each.args[2:]), each] if is_recursion else [each]
        return list(dict.fromkeys(found))

    def of(self, repeat: Node, within: Frame | None) -> Frame:
        """A repeat's frame. That of a recursive call is the recursion's."""
        lineage = within.lineage if within else []
        if repeat.op == "again":
            return next(each for each in reversed(lineage) if not each.is_loop)
        if repeat not in self.by_binder:
            parent = next((each for each in reversed(lineage) if each.varies(repeat)), None)
            self.by_binder[repeat] = Frame(repeat, parent)
        return self.by_binder[repeat]

    def facts(
        self, roots: Sequence[Node], within: Frame | None, used: dict[Frame, None]
    ) -> list[Node]:
        """What the guesses say of the repeats in some nodes. Their frames are added to `used`."""
        facts: list[Node] = []
        covered: set[Node] = set()
        repeats = self.repeats(roots)
        for repeat in repeats:
            if repeat in covered:
                continue
            frame = self.of(repeat, within)
            used[frame] = None
            facts += frame.facts(repeat)
            if not frame.is_loop:
                continue
            # What is known of an inner loop on any turn is known of it on the last.
            inner = [each for each in self.repeats(frame.body) if frame.varies(each)]
            values = frame.results_of(repeat)
            lasts = ir.substitute_all(inner, values)
            needed = {*repeats, *ir.substitute_all(self.repeats([frame.test]), values)}
            wanted = [each for each, last in zip(inner, lasts, strict=True) if last in needed]
            covered.update(lasts)
            facts += ir.substitute_all(self.facts(wanted, frame, used), values)
        return list(dict.fromkeys(facts))

    def hypotheses(self, frame: Frame, duty: Duty, used: dict[Frame, None]) -> list[Node]:
        """All that may be assumed for one of a frame's duties."""
        around = frame.lineage if duty.is_inside else frame.lineage[:-1]
        earlier = [n for each in frame.lineage for n in self.repeats([each.binder])[:-1]]
        used.update(dict.fromkeys(around))
        invariants = [fact for each in around for fact in each.invariants()]
        facts = self.facts([*earlier, *duty.about], frame, used)
        return [frame.when, duty.given, *invariants, *facts]
