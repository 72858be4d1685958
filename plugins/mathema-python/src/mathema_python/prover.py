"""Hand the provers of arithmetic a goal whose text is spelt out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from mathema import ir
from mathema.ir import Declined, Node, Range, apply
from mathema.plugin import Disproof, Goal, Proof, Session

from . import questions
from .budgets import MAX_ALTERNATIVES, MAX_NODES
from .letters import Letter
from .regular import Outline, languages, pattern_of
from .spelling import Speller, Spelling


def prove(goal: Goal, session: Session) -> Proof | None:
    """A proof for every word. What is not spelt out may have any value."""
    outer = ir.postorder(goal.nodes, lambda each: not each.binds)
    if ir.strings.has_text(*(each for each in outer if each.binds and each.op != "str.map")):
        return None
    spelt = _Spelt(goal)
    *assumptions, conclusion = nodes = [spelt.lowered(each) for each in goal.nodes]
    parts = list(ir.postorder(nodes))
    if not spelt.answered or len(parts) > MAX_NODES or not session.spend(len(parts) / 100):
        return None
    if spelt.has_unknowns and not all(ir.decide(ir.defined(each), spelt.box) for each in parts):
        return None  # what guarded an operation may have been lost
    outcome = session.prove(Goal(conclusion, spelt.box).assuming(*spelt.facts, *assumptions))
    if isinstance(outcome, Disproof) and spelt.inputs:
        session.suggest({**outcome.point, **dict(spelt.texts_at(outcome.point))})
    if not isinstance(outcome, Proof):
        return None
    return Proof(outcome.method, "the text is spelt out, with a number for each letter", (outcome,))


class _Spelt:
    """A goal's new variables, and its nodes in terms of them."""

    def __init__(self, goal: Goal) -> None:
        self.box, self.facts = dict(goal.box), list[Node]()
        self.inputs: dict[Node, Spelling] = {}
        self.answered = self.has_unknowns = False
        self._bounds: dict[Node, ir.Bound] = {}
        self._done: dict[Node, Node] = {}
        for variable, pattern in languages(goal.assumptions).items():
            with suppress(Declined):
                self.inputs[variable] = self._input(pattern_of(pattern).outline())
        self._speller = Speller(self.bounds, self.bounds, self.inputs, in_floats=False)

    def bounds(self, node: Node) -> ir.Bound:
        return ir.bounds(node, self.box, self._bounds)

    def _variable(self, name: str, low: ir.Endpoint, high: ir.Endpoint) -> Node:
        variable = ir.fresh("int", name)
        self.box[variable] = Range(low, high)
        return variable if low < high else ir.const(low)

    def _input(self, outline: Outline) -> Spelling:
        letters: dict[tuple[int, frozenset[str]], Letter] = {}
        for at, place in (each for places in outline.values() for each in enumerate(places)):
            if (at, place) not in letters:
                index = self._variable("letter", 0, len(place) - 1)
                letters[at, place] = Letter("".join(sorted(place)), index)
        length = self._variable("length", min(outline), max(outline))
        options = tuple(
            (apply("eq", length, size), tuple(letters[each] for each in enumerate(places)))
            for size, places in sorted(outline.items())
        )
        self.facts.append(ir.disjunction(when for when, _ in options))
        return Spelling(options)

    def texts_at(self, point: ir.Environment) -> Iterator[tuple[str, str]]:
        """The inputs that a point of the new variables spells."""
        env = {each.data: known.low for each, known in self.box.items()} | dict(point)
        for variable, spelling in self.inputs.items():
            for when, word in spelling.options:
                holds, *places = ir.float_evaluator([when, *(each.index for each in word)])(env)
                if holds is True:
                    pairs = zip(word, places, strict=True)
                    yield variable.data, "".join(each.table[int(at)] for each, at in pairs)

    def lowered(self, root: Node) -> Node:
        """The same with no text in it."""
        done = self._done

        def is_open(each: Node) -> bool:
            return each not in done and not each.binds and not questions.is_question(each)

        for each in ir.postorder([root], is_open):
            if each in done:
                continue
            if questions.is_question(each):
                done[each] = self.lowered(self._answer(each))
            elif is_open(each):
                done[each] = self._simplified(ir.rebuild(each, [done[arg] for arg in each.args]))
            else:
                done[each] = each
        return done[root]

    def _simplified(self, node: Node) -> Node:
        if node.op == "mod" and node.type == "int" and node.args[1].op == "const":
            low, high = self.bounds(node.args[0])
            if low >= 0 and high < node.args[1].data:
                return node.args[0]
        return node

    def _answer(self, question: Node) -> Node:
        found = [self._speller.spell(each) for each in questions.texts_of(question)]
        spellings = [each for each in found if each]
        count = math.prod(len(each.options) for each in spellings)
        if len(spellings) < len(found) or count > MAX_ALTERNATIVES:
            return self._unknown(question)
        try:
            cases = [
                (ir.conjunction(c for c, _ in row), questions.answer(question, [w for _, w in row]))
                for row in product(*(each.options for each in spellings))
            ]
        except Declined:
            return self._unknown(question)
        self.answered = True
        is_whole = all(each.is_whole for each in spellings)
        result = cases.pop()[1] if is_whole else self._unknown(question)
        for when, value in reversed(cases):
            result = apply("ite", when, value, result)
        return result

    def _unknown(self, question: Node) -> Node:
        self.has_unknowns = True
        if question.type == "bool":
            return apply("eq", self._variable("truth", 0, 1), 1)
        return self._variable("n", *self.bounds(question))
