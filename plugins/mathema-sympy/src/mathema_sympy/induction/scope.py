"""What is known at one place in a proof, and the only door to the other provers."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any

from mathema import ir
from mathema.ir import Node, apply
from mathema.plugin import Goal, Proof, Session

from .. import budgets
from . import PROVIDERS
from .samples import Interpreter, Sample, draw
from .simplify import Simplifier
from .terms import comparison, numeric, surface, total, unique, within

OPAQUE = frozenset([*ir.REDUCTIONS, "item", "get", "halts"])
NATURAL = ir.Range(0)
_OWN = tuple(provider.name for provider in PROVIDERS)


class Exhausted(Exception):
    """The effort is used up."""


@dataclass
class Work:
    """What all the scopes of one proof share."""

    session: Session
    prover: Callable[[ProofScope, Node], Proof | None]
    interpreter: Interpreter = field(default_factory=Interpreter)
    answers: dict[Hashable, Proof | None] = field(default_factory=dict)
    simplifiers: dict[Hashable, Simplifier] = field(default_factory=dict)

    def spend(self, steps: float) -> None:
        if not self.session.spend(steps):
            raise Exhausted


@dataclass(frozen=True)
class ProofScope:
    """Ranges, assumptions, and samples that meet them. Every free variable is in the box."""

    work: Work
    box: Mapping[Node, ir.Range]
    assumptions: tuple[Node, ...] = ()
    samples: Sequence[Sample] = ()
    depth: int = 0  # how many lemmas this is nested in
    hurried: bool = False  # whether to leave out the attempts that take long to fail

    @classmethod
    def of(cls, goal: Goal, work: Work) -> ProofScope:
        """The scope of a goal."""
        box = {each: goal.box.get(each, _widest(each.type)) for each in ir.variables(*goal.nodes)}
        scope = cls(work, box).assuming(*goal.assumptions)
        return replace(scope, samples=list(islice(scope.drawn(0), budgets.SAMPLES)))

    def drawn(self, seed: int) -> Iterator[Sample]:
        """Some new samples."""
        random = Random(seed)
        for _ in range(6 * budgets.SAMPLES):
            sample = {each: draw(span, each.type, random) for each, span in self.box.items()}
            if all(self.value(each, sample) is not False for each in self.assumptions):
                yield sample

    @cached_property
    def simplify(self) -> Simplifier:
        return self.work.simplifiers.setdefault(tuple(self.box.items()), Simplifier(self.box))

    def put(self, root: Node, replacements: Mapping[Node, Node]) -> Node:
        return self.simplify(ir.substitute(root, replacements))

    def declare(
        self, hint: str, type_: ir.Type, span: ir.Range | None = None
    ) -> tuple[ProofScope, Node]:
        """A new variable. Its name repeats from run to run, so that the core's cache is of use."""
        variable = ir.var(f"{hint}#of{len(self.box)}", type_)
        while variable in self.box:
            variable = ir.var(variable.data + "'", type_)
        return replace(self, box={**self.box, variable: span or _widest(type_)}), variable

    def assuming(self, *conditions: Node) -> ProofScope:
        parts = [part for each in conditions for part in ir.conjuncts(self.simplify(each))]
        samples = [s for s in self.samples if all(self.value(p, s) is not False for p in parts)]
        assumptions = tuple(unique([*self.assumptions, *parts]))
        scope = replace(self, box=narrow(self.box, parts), assumptions=assumptions, samples=samples)
        return scope if scope.box == self.box else scope.replacing({})

    def replacing(self, replacements: Mapping[Node, Node]) -> ProofScope:
        """The scope with terms in its assumptions replaced by equal ones."""
        assumptions = ir.substitute_all(self.assumptions, replacements)
        return replace(self, assumptions=()).assuming(*assumptions)

    def reduced(
        self, conclusion: Node, replacements: Mapping[Node, Node], method: str, sketch: str
    ) -> Reduced:
        """A goal with terms replaced by equal ones throughout."""
        scope = self.replacing(replacements)
        return Reduced(scope, scope.put(conclusion, replacements), method, sketch)

    def thinned(self) -> ProofScope:
        """The scope with no more samples than a lemma needs."""
        return replace(self, samples=self.samples[:: 1 + len(self.samples) // budgets.SAMPLES])

    def sampling(self, indices: Mapping[Node, Node]) -> ProofScope:
        """The scope with samples for variables that are indices below these counts."""
        samples = self.samples
        for index, count in indices.items():
            sizes = (self.value(count, sample) for sample in samples)
            pairs = enumerate(zip(samples, sizes, strict=True))
            samples = [
                {**{v: x for v, x in sample.items() if index not in v.free}, index: at % size}
                for at, (sample, size) in pairs
                if size and size > 0
            ]
        return replace(self, samples=samples)

    def at_index(self, count: Node) -> tuple[ProofScope, Node]:
        """The scope with a new variable that is any index below `count`."""
        scope, index = self.declare("i", "int", NATURAL)
        samples = []
        for position, sample in enumerate(self.samples):
            size = self.value(count, sample)
            if size is not None and 0 < size <= budgets.MAX_COUNT:
                picks = dict.fromkeys([position // 2 % size, (size - 1) * (position % 2)])
                samples += [{**sample, index: pick} for pick in picks]
        return replace(scope, samples=samples[: 2 * budgets.SAMPLES]).assuming(
            within(index, count)
        ), index

    def value(self, term: Node, sample: Sample) -> Any:
        if term in sample:
            return sample[term]
        interpreter = self.work.interpreter
        before = interpreter.operations
        result = interpreter.value(term, sample)
        self.work.spend((interpreter.operations - before) * budgets.PER_SAMPLE_OPERATION)
        return result

    def plausible(self, condition: Node) -> bool:
        """Whether no sample breaks the condition."""
        return all(self.value(condition, sample) is not False for sample in self.samples)

    def occurs(self, condition: Node) -> bool:
        """Whether some sample meets the condition."""
        return any(self.value(condition, sample) for sample in self.samples)

    def often(self, condition: Node) -> bool:
        """Whether more than a few samples meet the condition."""
        return 5 * sum(bool(self.value(condition, s)) for s in self.samples) > len(self.samples)

    def lemma(self, condition: Node) -> Proof | None:
        """Prove a step on the way, with less effort than the goal gets."""
        condition = self.simplify(condition)
        if condition is ir.TRUE or condition in self.assumptions:
            return Proof("bounds", "")
        if self.depth >= budgets.MAX_LEMMA_DEPTH or not self.plausible(condition):
            return None
        key, answers = (condition, self.assumptions, tuple(self.box.items())), self.work.answers
        if key not in answers:
            answers[key] = None
            answers[key] = self.work.prover(
                replace(self, depth=self.depth + 1, hurried=True), condition
            )
        return answers[key]

    def _span(self, term: Node) -> ir.Range:
        """A term's bounds in short numbers. Simplifying drops the facts that they imply."""
        low, high = self.simplify.bounds(term)
        return ir.Range(
            math.floor(low) if low > -budgets.LARGE_BOUND else -math.inf,
            math.ceil(high) if high < budgets.LARGE_BOUND else math.inf,
        )

    def ask(
        self, conclusion: Node, facts: Sequence[Node], hide: Iterable[Node], effort: int
    ) -> Proof | None:
        """Hand over a scalar goal, in which binders, elements and the terms `hide` are unknowns.

        Facts are true whatever the samples say. A disproof may rest on the unknowns, so is dropped.
        """
        roots = [*self.assumptions, *facts, conclusion]
        scope, hidden, names = self, set(hide), {}
        nodes = surface(*roots)
        self.work.spend(budgets.handing_over(len(nodes)))
        for each in nodes:
            if each.op in OPAQUE or each in hidden:
                span = self.box.get(each.args[0]) if each.op == "item" and numeric(each) else None
                span = self._span(each) if each in hidden else span
                scope, names[each] = scope.declare(ir.show(each, 60), each.type, span)
        *assumed, conclusion = ir.substitute_all(roots, names)
        assumed = [part for each in assumed for part in ir.conjuncts(each)]
        box, done = narrow(scope.box, assumed), dict[Node, Node]()
        if any(span.low > span.high for span in box.values()):
            return Proof("bounds", "this case cannot occur")
        *assumed, conclusion = (total(each, box, done) for each in (*assumed, conclusion))
        used = ir.variables(*assumed, conclusion)
        goal = Goal(conclusion, {v: box[v] for v in used if v in box and numeric(v)}).assuming(
            *assumed
        )
        outcome = self.work.session.prove(goal, effort, _OWN)
        return outcome if isinstance(outcome, Proof) else None


@dataclass(frozen=True)
class Reduced:
    """A goal that implies an earlier one, and the step between them."""

    scope: ProofScope
    conclusion: Node
    method: str
    sketch: str


def _widest(type_: ir.Type) -> ir.Range:
    return ir.Range(0, 1) if type_ == "bool" else ir.Range()


def narrow(box: Mapping[Node, ir.Range], conditions: Iterable[Node]) -> dict[Node, ir.Range]:
    """The box, cut down by each condition that compares a variable with a constant."""
    result = dict(box)
    for op, left, right in filter(None, map(comparison, conditions)):
        if op not in ("lt", "le"):
            continue
        if left.op == "const" and right in result:
            end = math.floor(left.data) + 1 if op == "lt" and right.type == "int" else left.data
            if end > result[right].low:
                result[right] = replace(result[right], low=end, low_open=False)
        elif right.op == "const" and left in result:
            end = math.ceil(right.data) - 1 if op == "lt" and left.type == "int" else right.data
            if end < result[left].high:
                result[left] = replace(result[left], high=end, high_open=False)
    return result


def successor(term: Node) -> Node:
    return apply("add", term, 1)
