"""Solve loops: a state that accumulates is a reduction, and a counter fixes the number of turns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from mathema import ir
from mathema.ir import Node, apply, literal

from .terms import ONE, ZERO, canonical, comparison, linear, numeric, surface


@dataclass
class Loop:
    """A loop in terms of the number of turns made so far, with what can be solved put in."""

    turn: Node
    states: list[Node]
    starts: dict[Node, Node]
    steps: dict[Node, Node]  # of the states that are not solved
    solved: dict[Node, Node]  # each one's value after `turn` turns, if the loop gets that far
    entry: list[Node]  # the parts of the test that never change
    limit: Node | None  # the most turns that the counters allow
    exits: list[Node]  # the other parts of the test
    test: Node

    def now(self, state: Node) -> Node:
        """A state at this turn."""
        return self.solved.get(state, state)

    def steering(self) -> list[Node]:
        """The states that are not solved, and that the test depends on."""
        needed = set(self.test.free & self.steps.keys())
        while more := {v for s in needed for v in self.steps[s].free & self.steps.keys()} - needed:
            needed |= more
        return [each for each in self.steps if each in needed]


def solve(binder: Node, name: Callable[[str, ir.Type], Node], sums: bool = True) -> Loop:
    """Take a loop apart. `name` makes the variables. Without `sums`, no state becomes one."""
    turn = name("k", "int")
    states = [name(f"s{position}", each.type) for position, each in enumerate(binder.binds)]
    test, *rest = ir.substitute_all(binder.args, dict(zip(binder.binds, states, strict=True)))
    passed = {
        part.args[0] if part.op == "not" else part: ir.const(part.op != "not")
        for part in ir.conjuncts(test)
    }
    steps = dict(zip(states, ir.substitute_all(rest[: len(states)], passed), strict=True))
    starts = dict(zip(states, rest[len(states) :], strict=True))
    solved: dict[Node, Node] = {}
    for _ in states:
        for state in list(steps):
            alone = steps[state].free.isdisjoint(steps.keys() - {state})
            form = _closed_form(state, steps[state], starts[state], turn) if alone else None
            if form is not None and (sums or form.height <= starts[state].height):
                solved[state] = form
                del steps[state]
                steps = {s: ir.substitute(step, {state: form}) for s, step in steps.items()}
    entry = [part for part in ir.conjuncts(test) if part.free.isdisjoint(states)]
    test = ir.substitute(test, solved)
    parts = [part for part in ir.conjuncts(test) if part not in entry]
    counts = {part: _count(part, turn) for part in parts if part.free.isdisjoint(states)}
    limits = [count for count in counts.values() if count is not None]
    limit = apply("max", reduce(lambda x, y: apply("min", x, y), limits), 0) if limits else None
    exits = [part for part in parts if counts.get(part) is None]
    return Loop(turn, states, starts, steps, solved, entry, limit, exits, test)


def _count(test: Node, turn: Node) -> Node | None:
    """The first turn at which a test that is linear in it fails, if that is not negative."""
    op, left, right = comparison(test) or ("", ZERO, ZERO)
    if op not in ("lt", "le") or left.type != "int" or right.type != "int":
        return None
    line = linear(apply("sub", right, left), turn)
    if line is None or line[0] > 0:
        return None
    stride = literal(-line[0])
    room = canonical(apply("sub", apply("add", line[1], stride), int(op == "lt")))
    return room if stride is ONE else apply("floordiv", room, stride)


def _closed_form(state: Node, step: Node, start: Node, turn: Node) -> Node | None:
    def over(op: str, body: Node) -> Node:
        index = ir.fresh("int", "i")
        return ir.bind(op, [index], ir.substitute(body, {turn: index}), turn)

    def power(base: Node) -> Node:
        return apply("ipow" if base.type == "int" else "pow", base, turn)

    unstarted = apply("le", turn, 0)
    if step is state:
        return start
    if state not in step.free:
        return apply("ite", unstarted, start, ir.substitute(step, {turn: apply("sub", turn, 1)}))
    if state.type == "bool":
        on, off = (ir.substitute(step, {state: value}) for value in (ir.TRUE, ir.FALSE))
        if on is ir.TRUE:
            return apply("or", start, over("any", off))
        return apply("and", start, over("all", on)) if off is ir.FALSE else None
    if not numeric(state):
        return None
    if extreme := _extreme(state, step):
        best = over("least" if extreme[0] == "min" else "greatest", extreme[1])
        return apply("ite", unstarted, start, apply(extreme[0], start, best))
    line = _affine(state, step)
    if line is None:
        return None
    factor, term = line
    if canonical(factor) is ONE:
        steady = turn if term is ONE else apply("mul", term, turn)
        gain = over("sum", term) if turn in term.free else steady
        return gain if canonical(start) is ZERO else apply("add", start, gain)
    if canonical(term) is ZERO:
        return apply("mul", start, over("prod", factor) if turn in factor.free else power(factor))
    if turn in factor.free | term.free:
        return None
    growth = power(canonical(factor))
    return apply("add", apply("mul", start, growth), apply("mul", term, over("sum", growth)))


def series(loop: Loop, state: Node) -> Node | None:
    """An unsolved state as a sum, if each turn scales it by one factor and adds a term."""
    step = loop.steps.get(state)
    if step is None or not numeric(state) or step.free & loop.steps.keys() != {state}:
        return None
    line, turn, index = _affine(state, step), loop.turn, ir.fresh("int", "i")
    if line is None or turn in line[0].free:
        return None
    factor, term = canonical(line[0]), ir.substitute(line[1], {turn: index})
    power = "ipow" if state.type == "int" else "pow"
    weight = apply(power, factor, apply("sub", apply("sub", turn, 1), index))
    total = ir.bind("sum", [index], apply("mul", term, weight), turn)
    return apply("add", apply("mul", loop.starts[state], apply(power, factor, turn)), total)


def _extreme(state: Node, step: Node) -> tuple[str, Node] | None:
    """`min` or `max` and a term, if the step takes that of the state and the term."""
    op, pair = step.op, step.args[-2:]
    order = comparison(step.args[0]) if op == "ite" else None
    if order and order[0] in ("lt", "le") and set(order[1:]) == set(pair):
        op = "min" if pair[0] is order[1] else "max"
    others = [each for each in pair if each is not state]
    fits = op in ("min", "max") and len(others) == 1 and state not in others[0].free
    return (op, others[0]) if fits else None


def _affine(state: Node, step: Node) -> tuple[Node, Node] | None:
    """`(a, b)` where the step is `a * state + b`."""
    lines = {state: (ONE, ZERO)}
    for each in surface(step):
        if each is state or state not in each.free:
            continue
        varying = [i for i, arg in enumerate(each.args) if state in arg.free]
        allowed = {"mul": ([0], [1]), "div": ([0],), "ite": ([1], [2], [1, 2])}
        if each.op not in ("add", "sub", "neg") and varying not in allowed.get(each.op, ()):
            return None
        added = range(len(each.args)) if each.op not in ("mul", "div") else varying
        sides = []
        for side in (0, 1):
            args = [
                lines.get(arg, (ZERO, arg))[side] if i in added and numeric(arg) else arg
                for i, arg in enumerate(each.args)
            ]
            result = apply(each.op, *args)
            short = canonical(result)
            sides.append(short if short.op == "const" else result)
        lines[each] = sides[0], sides[1]
    return lines[step]
