"""Prove a condition from the order that rounding keeps, with no error bound at all.

Each rounded result becomes a variable. What is known of it is its range, and that rounding is
monotone and leaves floats alone. The rest is a question about reals, for the other provers.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

import numpy as np
from mathema import ir
from mathema.ir import COMPARISONS, Node, Range, apply, implies
from mathema.plugin import ALLOWANCE, FloatGoal, Goal, Proof, Session

from .. import budgets
from .floats import EXACT_INTS, Floats, largest
from .program import BASIC, MEASURES, SELECTIONS, Step, shown


class _Abstraction:
    def __init__(self, goal: FloatGoal, condition: Node, floats: Floats) -> None:
        self.floats, self.box = floats, dict(goal.box)
        self.terms: dict[Node, Node] = {}
        self.unrounded: dict[Node, Node] = {}  # for each correctly rounded node
        self.opaque: list[Step] = []
        self.steps = list(floats.program.order([*goal.premises, condition]))
        for step in self.steps:
            self.terms[step.node] = self._term(step, [self.terms[n] for n in step.operands])

    def _term(self, step: Step, args: list[Node]) -> Node:
        node, value = step.node, self.floats.range(step.node)
        if step.kind == "var" or (step.kind == "constant" and not step.is_real):
            return node
        if step.kind == "constant" and value.lo[0] == value.hi[0]:
            return ir.const(Fraction(value.lo[0]))
        if step.kind in (ALLOWANCE, "same"):
            return args[0] if step.kind == "same" else apply(node.args[0].op, *args)
        if not step.is_real or step.kind in SELECTIONS:
            return apply(step.kind, *args)
        if step.kind in BASIC:
            self.unrounded[node] = args[0] if step.kind == "float" else apply(step.kind, *args)
        elif step.operands:
            self.opaque.append(step)
        result = ir.fresh("real", "rounded")
        low, high = (Fraction(e) if math.isfinite(e) else e for e in value.ends[:, 0].tolist())
        self.box[result] = Range(low, high)
        return result

    def is_float(self, node: Node) -> bool:
        """Whether rounding leaves a node's value alone, as it may not a huge int."""
        step = self.floats.program[node]
        if node.type == "bool" or step.kind in MEASURES:
            return False
        if largest(self.floats.range(node))[0] <= EXACT_INTS:
            return True
        if step.kind in SELECTIONS:
            return all(self.is_float(each) for each in step.operands if each.type != "bool")
        return step.is_real and (step.kind != "constant" or self.terms[node].op == "const")

    def peeled(self, condition: Node) -> Node:
        """`a <= b` before rounding gives the same after it."""
        step = self.floats.program[condition]
        op = condition.args[0].op if step.kind == ALLOWANCE else step.kind
        if op not in ("le", "ge", "eq") or not all(map(self.is_float, step.operands)):
            return self.terms[condition]
        sides = [self.unrounded.get(each, self.terms[each]) for each in step.operands]
        return apply("and", ir.conjunction(map(_defined, sides)), apply(op, *sides))

    def facts(self) -> Iterator[Node]:
        compared = [
            each
            for step in self.steps
            if step.kind in COMPARISONS or step.kind == ALLOWANCE
            for each in step.operands
            if each not in self.unrounded
        ]
        for node, exact in self.unrounded.items():
            rounded, step = self.terms[node], self.floats.program[node]
            marks = [self.terms[n] for n in (*step.operands, *compared) if self.is_float(n)]
            if step.kind in ("mul", "div"):
                marks += [ir.const(1), ir.const(-1)]
            known = [
                _keeps_order(exact, m, rounded, m) for m in dict.fromkeys([ir.const(0), *marks])
            ]
            if step.kind in ("add", "sub"):  # a sum never underflows
                known.append(implies(apply("eq", rounded, 0), apply("eq", exact, 0)))
            yield implies(_defined(exact), ir.conjunction(known))
        for (a, x), (b, y) in combinations(self.unrounded.items(), 2):
            if a.op == b.op or {a.op, b.op} == {"add", "sub"}:
                first, second = self.terms[a], self.terms[b]
                odd = implies(_are_opposite(x, y), _are_opposite(first, second))
                known = [_keeps_order(x, y, first, second), odd]
                yield implies(apply("and", _defined(x), _defined(y)), ir.conjunction(known))
        yield from self._float32_facts(compared)
        for one, other in combinations(self.opaque, 2):
            if one.is_numpy or other.is_numpy:
                continue
            if one.kind == other.kind and one.kind not in ("atan2", "total", *MEASURES):
                pairs = zip(one.operands, other.operands, strict=True)
                same = ir.conjunction(apply("eq", self.terms[p], self.terms[q]) for p, q in pairs)
                yield implies(same, apply("eq", self.terms[one.node], self.terms[other.node]))

    def _is_float32(self, node: Node) -> bool:
        step = self.floats.program[node]
        if step.kind in SELECTIONS:
            return all(self._is_float32(each) for each in step.operands if each.type != "bool")
        if step.kind == "constant" and self.terms[node].op == "const" and node.type != "bool":
            value = self.terms[node].data
            return bool(abs(value) < 1e38 and value == float(np.float32(float(value))))
        return step.kind == "float32"

    def _float32_facts(self, compared: list[Node]) -> Iterator[Node]:
        """The second rounding keeps order too, but leaves only a float32 alone."""
        narrowed = [step for step in self.opaque if step.kind == "float32"]
        for step in narrowed:
            (wide,) = step.operands
            near = (*self.floats.program[wide].operands, *compared)
            marks = [self.terms[n] for n in near if n.type != "bool" and self._is_float32(n)]
            for mark in dict.fromkeys([*map(ir.const, (0, 1, -1)), *marks]):
                yield _keeps_order(self.terms[wide], mark, self.terms[step.node], mark)
        for one, other in combinations(narrowed, 2):
            nodes = (*one.operands, *other.operands, one.node, other.node)
            yield _keeps_order(*(self.terms[each] for each in nodes))


def _defined(term: Node) -> Node:
    needs = ir.needs(term.op, *term.args) if term.op in ("div", "sqrt") else []
    return ir.conjunction(condition for condition, _ in needs)


def _are_opposite(x: Node, y: Node) -> Node:
    return apply("eq", x, apply("neg", y))


def _keeps_order(x: Node, y: Node, rounded_x: Node, rounded_y: Node) -> Node:
    return ir.conjunction(
        implies(apply(op, x, y), apply(op, rounded_x, rounded_y)) for op in ("le", "ge")
    )


def is_total(nodes: list[Node], box: ir.Box, session: Session) -> bool:
    """Whether every operation is defined all over the box, so that a goal is well guarded."""
    needs = (
        condition
        for each in ir.postorder(nodes)
        if each.op in ir.OPS
        for condition, _ in ir.needs(each.op, *each.args)
    )
    return all(
        isinstance(session.prove(Goal(each, box), budgets.ORDER_GLANCE), Proof) for each in needs
    )


def by_order(goal: FloatGoal, floats: Floats, session: Session) -> Proof | None:
    """`floats` has the ranges over the whole box."""
    condition = goal.conclusion
    model = _Abstraction(goal, condition, floats)
    premises = [model.terms[each] for each in goal.premises]
    if not is_total(list(model.terms.values()), model.box, session):
        return None
    bare = Goal(model.peeled(condition), model.box).assuming(*premises)
    outcome = session.prove(bare, budgets.ORDER_GLANCE)
    has_roundings = model.unrounded or any(step.kind == "float32" for step in model.opaque)
    is_small = len(model.unrounded) <= budgets.MAX_ROUNDINGS
    if not isinstance(outcome, Proof) and has_roundings and is_small:
        outcome = session.prove(
            bare.showing(model.terms[condition]).assuming(*model.facts()), budgets.ORDER_EFFORT
        )
    if not isinstance(outcome, Proof):
        return None
    sketch = f"`{shown(condition)}` holds exactly, because rounding keeps order"
    return Proof("monotone rounding", sketch)
