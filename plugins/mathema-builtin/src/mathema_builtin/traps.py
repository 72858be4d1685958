"""Show that a loop has reached a set of states that it never leaves.

The set is guessed from the turns that were seen: bounds, signs and remainders. The provers must
show that every state in it passes the test, and leads to another in it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from mathema import ir
from mathema.ir import Environment, Node, apply, implies
from mathema.plugin import Goal, Proof
from mathema.routing import ProofSession, over_the_reals

from .walking import Loop, State, Unclear, Walker

EFFORT, GOAL_EFFORT = 500, 80
SEEN_TURNS = 40  # the last of a run, from which the set is guessed
MAX_ADDEND = 1e290  # adding less to a float never overflows
_UNROUNDED = frozenset(["var", "const", "ite", "neg", "abs", "min", "max"])


def trap(walker: Walker, loop: Loop, env: Environment, seen: Sequence[State]) -> str:
    """Why the loop is never left from the last state seen; empty if that is not shown."""
    states = list(loop.steering)
    rows = [
        {**env, **{state.data: value for state, value in zip(states, row, strict=True)}}
        for row in seen[-SEEN_TURNS:]
    ]
    try:
        test, *steps = _at_inputs(walker, [loop.test, *loop.steering.values()], states, env)
        guesses = [
            guess
            for subject in _subjects(states, test)
            for guess in _guesses(subject, [walker.value(subject, row) for row in rows])
        ]
        of_test: list[Node] = []
        of_steps: list[Node] = []
        if not walker.exact:
            (test,), of_test = _with_rounding([test], guesses, "test")
            steps, of_steps = _with_rounding(steps, guesses, "step")
    except Unclear:
        return ""
    session, following = ProofSession(EFFORT), dict(zip(states, steps, strict=True))

    def follows(conclusion: Node, *known: Node) -> bool:
        goal = over_the_reals(Goal(conclusion).assuming(*known))
        return isinstance(session.prove(goal, GOAL_EFFORT), Proof)

    while follows(test, *guesses, *of_test):
        known = [*guesses, *of_test, test, *of_steps]
        kept = [each for each in guesses if follows(ir.substitute(each, following), *known)]
        if kept == guesses:
            return "it reaches a state from which its test is proven to pass at every turn"
        guesses = kept
    return ""


def _constant(value: Any) -> Node:
    if not isinstance(value, int | float | Fraction) or value in (math.inf, -math.inf):
        raise Unclear
    if value != value:
        raise Unclear
    return ir.const(Fraction(value) if isinstance(value, float) else value)


def _at_inputs(
    walker: Walker, roots: list[Node], states: list[Node], env: Environment
) -> list[Node]:
    """The graphs with a number in place of each term that stays the same from turn to turn."""

    def is_fixed(each: Node) -> bool:
        return all(v not in states and v.data in env for v in each.free)

    fixed = filter(is_fixed, ir.postorder(roots, lambda each: not is_fixed(each)))
    values = {each: _constant(walker.value(each, env)) for each in fixed if each.op != "const"}
    roots = ir.substitute_all(roots, values)
    if walker.exact:
        return roots
    reals = [n for n in ir.postorder(roots) if n.op == "const" and n.type == "real"]
    return ir.substitute_all(roots, {n: _constant(ir.nearest_float(n.data)) for n in reals})


def _subjects(states: list[Node], test: Node) -> list[Node]:
    """The states, and the gaps between the whole numbers that the test compares."""
    gaps = [
        apply("sub", *each.args)
        for each in ir.postorder([test], lambda each: not each.binds)
        if each.op in ir.COMPARISONS and all(a.type == "int" and a.op == "var" for a in each.args)
    ]
    return [*states, *gaps]


def _guesses(subject: Node, values: list[Any]) -> Iterator[Node]:
    """What is true of these values, and so of the last."""
    if subject.type == "bool":
        if len(set(values)) == 1:
            yield subject if values[0] else apply("not", subject)
        return
    low, high = min(values), max(values)
    if low == high or values[-1] != low:
        yield apply("ge", subject, _constant(values[-1] if values[-1] == high else low))
    if low == high or values[-1] != high:
        yield apply("le", subject, _constant(values[-1] if values[-1] == low else high))
    if low > 0 or high < 0:
        yield apply("gt" if low > 0 else "lt", subject, 0)
    if subject.type == "int":
        stride = math.gcd(*(later - earlier for earlier, later in pairwise(values)))
        if stride > 1:
            yield apply("eq", apply("mod", subject, stride), low % stride)


def _with_rounding(
    roots: list[Node], guesses: list[Node], name: str
) -> tuple[list[Node], list[Node]]:
    """The graphs with an unknown for each rounded sum, and that rounding never passes a float."""
    bounds = [each.args[1] for each in guesses if each.args and each.args[0].type == "real"]
    floats = [each for each in bounds if ir.nearest_float(each.data) == each.data]
    unknowns: dict[Node, Node] = {}
    facts = []
    for each in ir.postorder(roots):
        if each.type != "real" or each.op in _UNROUNDED:
            continue
        if each.height or any(v.data.startswith("#") for v in each.free) or not _is_shift(each):
            raise Unclear
        exact = ir.substitute(each, unknowns)
        unknowns[each] = rounded = ir.var(f"{name}#{len(unknowns)}")
        for mark in (*floats, *exact.args):
            facts += [
                implies(apply(op, exact, mark), apply(op, rounded, mark)) for op in ("ge", "le")
            ]
    return ir.substitute_all(roots, unknowns), facts


def _is_shift(each: Node) -> bool:
    """Whether this adds a float of ordinary size to another."""
    addends = [a.data for a in each.args if a.op == "const"]
    is_ordinary = any(abs(x) < MAX_ADDEND and float(x) == x for x in addends)
    are_floats = all(a.type == "real" or a.op == "const" for a in each.args)
    return each.op in ("add", "sub") and is_ordinary and are_floats
