"""The machines of a goal wired together, so that all of them read the input in one pass.

The variables are read one after another. Text that no machine computes is one more variable.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from mathema import ir
from mathema.ir import Node

from . import budgets
from .alphabet import Distinctions, Unsupported
from .machines import Transducer, machine_for

Signal = tuple[str, bool]  # what a wire carries in one step, and whether that is the last of it
Options = list[tuple[Any, Signal]]
Step = Callable[..., Options]  # from a state and the signals that come in
State = tuple[Any, ...]


class Network:
    """One wire for each text, in an order in which each follows those that it reads."""

    def __init__(self) -> None:
        self.seen = Distinctions()
        self.inputs: list[Node] = []
        self.start: State = ()
        self._wires: dict[Node, int] = {}
        self._parts: list[tuple[Step | None, tuple[int, ...]]] = []

    def wire(self, node: Node) -> int:
        """The number of the wire that carries a node's text."""
        if node not in self._wires:
            start, step, sources = self._part(node)
            self._wires[node] = len(self._parts)
            self._parts.append((step and cache(step), sources))
            self.start += (start,)
        return self._wires[node]

    def _part(self, node: Node) -> tuple[Any, Step | None, tuple[int, ...]]:
        if node.op == "const":
            self.seen.constants.update(node.data)
            return False, lambda sent: [(True, ("" if sent else node.data, True))], ()
        if node.op == "str.concat":
            fixed = (n.data for n in ir.postorder(node.args[1:]) if n.op == "const")
            room = 1 + 3 * sum(len(each) for each in fixed if isinstance(each, str))
            return "", _joining(room), tuple(map(self.wire, node.args))
        try:
            source, machine = machine_for(node, self.seen)
        except Unsupported:
            self.inputs.append(node)
            return None, None, (len(self.inputs) - 1,)
        return (machine.start,), _running(machine), (self.wire(source),)

    def step(self, state: State, turn: int, text: str) -> Iterator[tuple[State, list[Signal]]]:
        """What may happen when the input whose turn it is gives `text`. Those before have ended."""
        runs: list[tuple[list[Any], list[Signal]]] = [([], [])]
        for own, (step, sources) in zip(state, self._parts, strict=True):
            following = []
            for states, signals in runs:
                if step is None:
                    options = [(None, (text if sources[0] == turn else "", sources[0] < turn))]
                else:
                    options = step(own, *[signals[each] for each in sources])
                following += [([*states, after], [*signals, signal]) for after, signal in options]
            runs = following
            if len(runs) > budgets.MAX_GUESSES:
                raise Unsupported
        return ((tuple(states), signals) for states, signals in runs)


def _joining(room: int) -> Step:
    def step(held: str, first: Signal, second: Signal) -> Options:
        held += second[0]
        if first[1]:
            return [("", (first[0] + held, second[1]))]
        if len(held) > room:
            raise Unsupported  # it would take unbounded memory
        return [(held, first)]

    return step


def _running(machine: Transducer) -> Step:
    """A running machine's state is kept in a tuple, which is empty once it has ended."""

    def step(state: tuple[Any, ...], signal: Signal) -> Options:
        if not state:
            return [((), ("", True))]
        runs = [(state[0], "")]
        for c in signal[0]:
            runs = [
                (after, so_far + more) for s, so_far in runs for after, more in machine.read(s, c)
            ]
            if len(runs) > budgets.MAX_GUESSES:
                raise Unsupported
        if not signal[1]:
            return [((s,), (written, machine.is_spent(s))) for s, written in runs]
        ends = ((written, machine.end(s)) for s, written in runs)
        return [((), (written + last, True)) for written, last in ends if last is not None]

    return step
