"""Solve a loop that divides away the power which an earlier loop built up."""

from __future__ import annotations

from dataclasses import replace

from mathema import ir
from mathema.ir import Node, apply

from . import terms
from .arithmetic import is_power
from .folds import Loop
from .scope import ProofScope
from .terms import every


def rewound(scope: ProofScope, loop: Loop) -> Loop:
    """The loop with each state that starts as `a * c^n`, and is divided by `c`, solved.

    If the test fails at turn n, no later turn is reached, and so each division is exact.
    """
    powers = {s: p for s in loop.steps if (p := _power_undone(s, loop)) is not None}
    counts = {power.args[1] for power in powers.values()}
    if loop.limit is not None or len(counts) != 1:
        return loop
    (count,) = counts

    def after(turns: Node) -> dict[Node, Node]:
        left = apply("sub", count, turns)
        return {
            state: scope.put(loop.starts[state], {power: apply("ipow", power.args[0], left)})
            for state, power in powers.items()
        }

    last_test = ir.substitute(ir.substitute(loop.test, {loop.turn: count}), after(count))
    if not scope.lemma(every(apply("ge", count, 0), apply("not", last_test))):
        return loop
    now, following = after(loop.turn), after(apply("add", loop.turn, 1))
    forms = {**now, **{loop.steps[state]: following[state] for state in powers}}
    steps = {s: ir.substitute(step, forms) for s, step in loop.steps.items() if s not in powers}
    more = apply("lt", loop.turn, count)
    running = scope.assuming(apply("ge", loop.turn, 0), more)
    exits = [ir.substitute(each, now) for each in loop.exits]
    exits = [each for each in exits if not running.lemma(each)]
    test = every(*loop.entry, more, *exits)
    return replace(loop, steps=steps, solved=loop.solved | now, limit=count, exits=exits, test=test)


def _power_undone(state: Node, loop: Loop) -> Node | None:
    """The power of a state's divisor, if its start is that times whole numbers."""
    step, start = loop.steps[state], terms.polynomial(loop.starts[state])
    if step.op != "floordiv" or step.args[0] is not state or len(start) != 1:
        return None
    ((monomial, coefficient),) = start.items()
    divisor = step.args[1]
    is_whole = coefficient.denominator == 1 and all(a.type == "int" for a, _ in monomial)
    if not is_whole or divisor.op != "const" or divisor.type != "int" or divisor.data < 2:
        return None
    for atom, times in terms.factors(monomial):
        is_alone = not any(atom in ir.postorder([a]) for a, _ in monomial if a is not atom)
        if is_power(atom) and atom.args[0] is divisor and times == 1 and is_alone:
            return atom
    return None
