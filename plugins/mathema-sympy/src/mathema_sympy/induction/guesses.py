"""What a loop might keep true, in rounds from the likeliest guesses to the loosest."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from mathema import ir
from mathema.ir import Node, apply

from .. import budgets
from . import invariants, terms
from .arithmetic import is_power
from .equations import equations
from .folds import Loop
from .scope import ProofScope
from .terms import ZERO, surface


class Guesses:
    """Guesses about a loop. `scope` has samples of its states; `claim` is about the last one."""

    def __init__(self, scope: ProofScope, loop: Loop, claim: Node, inputs: list[Node]) -> None:
        self.scope, self.loop, self.claim, self.inputs = scope, loop, claim, inputs
        # Whether a loop ends turns only on the states that steer it.
        self.states = loop.steering() if claim is ir.TRUE else list(loop.steps)
        self.read = [each for each in surface(*loop.steps.values()) if each.op == "item"]

    def rounds(self, sampled: Callable[[], ProofScope]) -> Iterator[Iterator[Node]]:
        """`sampled` gives the scope with more samples."""
        yield self._plain()
        yield self._equations(sampled, 2)
        yield self._conserved()
        yield self._equations(sampled, budgets.MAX_EQUATION_DEGREE)
        yield self._loose()

    @cached_property
    def _shortened(self) -> list[tuple[Node, Node]]:
        """Each variable that sets the count, with the value that would end the loop now."""
        count = ZERO if self.loop.limit is None else self.scope.simplify(self.loop.limit)
        count = count.args[0] if count.op == "max" else count
        return [
            (n, apply("sub", self.loop.turn, line[1]))
            for n in ir.variables(count)
            if n.type == "int" and (line := terms.linear(count, n)) and line[0] == 1
        ]

    def _claims(self) -> Iterator[Node]:
        yield self.claim
        yield from (ir.substitute(self.claim, {n: now}) for n, now in self._shortened)
        for each in surface(self.loop.test):  # an iteration often closes in from one side
            if each.op == "abs":
                yield from (apply(op, each.args[0], 0) for op in ("ge", "le"))
        for form in self.loop.solved.values():  # a term of the claim may be its last value
            if self.loop.limit is not None and any(map(is_power, surface(form))):
                last = self.scope.put(form, {self.loop.turn: self.loop.limit})
                if last in self.inputs:
                    yield ir.substitute(self.claim, {last: form})

    def _plain(self) -> Iterator[Node]:
        """The claim, that the loop does not leave early, and constant bounds."""
        yield from self._claims()
        yield from self.loop.exits if self.loop.limit is not None else ()
        if self.loop.limit is None:
            yield from invariants.sides_kept(self.scope, self.loop.test)
        for state in self.states:
            start = self.loop.starts[state]
            read = [each for each in self.read if each.type == state.type]
            ends = [start, *invariants.limits(self.scope, start, *read)]
            yield from invariants.bounds(self.scope, state, ends)

    def _conserved(self) -> Iterator[Node]:
        """Relations between the states."""
        loop, scope, states = self.loop, self.scope, self.states
        for pair in invariants.euclidean(loop.steps):
            yield apply("eq", apply("gcd", *pair), apply("gcd", *map(loop.starts.get, pair)))
        moved = {loop.starts[s]: loop.now(s) for s in loop.states if loop.starts[s].op == "var"}
        if loop.limit is None and loop.turn in self.claim.free:  # the result counts the turns
            yield from invariants.accumulated(self.claim, loop.turn, moved)
        for state in states:
            yield from invariants.divided(state, loop)
            yield from invariants.derived(state, loop.steps)
        for position, state in enumerate(states):
            if state in self.claim.free:
                yield from invariants.accumulated(self.claim, state, moved, self._signs)
            yield from invariants.bounds(scope, state, states[position:], strictly=True)
            yield from invariants.brackets(state, loop.steps[state])
        results = [each for each in states if each in self.claim.free]
        if loop.limit is None:  # two states may close in on the result, one from each side
            yield from (ir.substitute(self.claim, {results[0]: e}) for e in self._alike(results))
        forks = [each.args[0] for each in surface(*loop.steps.values()) if each.op == "ite"]
        yield from invariants.sides_kept(scope, *(each for each in forks if not each.height))

    @cached_property
    def _signs(self) -> list[Node]:
        """The powers of -1 that the loop keeps."""
        powers = filter(is_power, surface(*self.loop.solved.values()))
        return [each for each in powers if each.args[0] is ir.const(-1)]

    def _equations(self, sampled: Callable[[], ProofScope], degree: int) -> Iterator[Node]:
        """Polynomial equations between the states, the inputs and the terms that the turn sets."""
        loop, states = self.loop, [each for each in self.states if terms.numeric(each)]
        seen = surface(self.claim, *loop.solved.values())
        grown = [n for n in seen if is_power(n) and loop.turn in n.args[1].free]
        scaled = [form for form in loop.solved.values() if any(n in grown for n in surface(form))]
        stepped = surface(*loop.steps.values())
        if not scaled:  # a step may weigh its term by a power that no state holds
            scaled = [n for n in stepped if is_power(n) and n.args[1].free == {loop.turn}][:1]
        atoms = [*self._powers(), *self._partial_sums(), *self.inputs, *scaled]
        room = max(0, budgets.MAX_EQUATION_ATOMS - len(states) - 1)
        if states:
            yield from equations(sampled(), [*atoms[:room], *states, loop.turn], degree)

    def _loose(self) -> Iterator[Node]:
        """The claim at some turns only, or of another state, and bounds by any term in sight."""
        loop, claim = self.loop, self.claim
        yield apply("or", loop.test, claim)
        yield from (apply("or", apply("le", loop.turn, 0), each) for each in self._claims())
        results = [each for each in self.states if each in claim.free]
        for other in self._alike(results):
            for n, now in self._shortened:
                for shift in (0, 1, -1):
                    yield ir.substitute(claim, {n: apply("add", now, shift), results[0]: other})
        sides = [side for _, *pair in terms.comparisons(claim) for side in pair]
        ends = [loop.turn, *self.inputs, *loop.starts.values()]
        ends += [side for side in sides if side.free.isdisjoint([loop.turn, *self.states])]
        for state in self.states:
            yield from invariants.bounds(self.scope, state, ends)

    def _alike(self, results: list[Node]) -> list[Node]:
        """The states that could stand in the place of the one result."""
        return [each for each in self.states if [each.type] == [r.type for r in results]]

    def _partial_sums(self) -> list[Node]:
        """The sums so far of the elements read and their squares, if the claim has a sum."""
        if "sum" not in ir.operations(self.claim):
            return []
        turn, index = self.loop.turn, ir.fresh("int", "i")
        read = [each for each in self.read if each.free.isdisjoint(self.states)]
        items = ir.substitute_all(read[:2], {turn: index})
        parts = [part for each in items for part in (each, apply("pow", each, 2))]
        return [ir.bind("sum", [index], part, turn) for part in parts]

    def _powers(self) -> list[Node]:
        """The power of a constant that the steps divide by."""
        nodes = surface(*self.loop.steps.values())
        bases = [n.args[1].data for n in nodes if n.op == "div" and n.args[1].op == "const"]
        bases += [1 / n.data for n in nodes if n.op == "const" and n.type == "real" and n.data]
        whole = [int(base) for base in bases if base > 1 and base == int(base)]
        return [apply("ipow", base, self.loop.turn) for base in whole[:1]]
