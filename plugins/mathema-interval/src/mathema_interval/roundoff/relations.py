"""Carry premises that relate several variables over to the values that the run computes.

No box can follow `a + b >= c + 0.5`. But `(a + b + c) / 2 - c` is half of that premise's gap plus a
constant, up to a few roundings, so it has a least value that holds on every box.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from mathema import ir
from mathema.ir import Node, apply
from mathema.plugin import FloatGoal

from ..kernel import LARGEST, float_above, float_below
from .floats import TINY, UNIT, Floats, comparisons, largest
from .program import Step

MAX_ATOMS, MAX_STEPS = 8, 400  # of one linear form; of a run that is worth the exact arithmetic


class _Linear(NamedTuple):
    """A float that is within `slack` of `offset` plus these multiples of other floats."""

    terms: Mapping[Node, Fraction]
    offset: Fraction = Fraction(0)
    slack: Fraction = Fraction(0)

    def times(self, factor: Fraction) -> _Linear:
        terms = {atom: factor * each for atom, each in self.terms.items() if factor}
        return _Linear(terms, factor * self.offset, abs(factor) * self.slack)

    def plus(self, other: _Linear) -> _Linear:
        atoms = {**self.terms, **other.terms}
        terms = {each: self.terms.get(each, 0) + other.terms.get(each, 0) for each in atoms}
        kept = {atom: Fraction(each) for atom, each in terms.items() if each}
        return _Linear(kept, self.offset + other.offset, self.slack + other.slack)


class _Forms:
    """Each step as a linear form, on the whole box."""

    def __init__(self, whole: Floats, steps: list[Step]) -> None:
        self.whole = whole
        self.of: dict[Node, _Linear] = {}
        self.is_total: dict[Node, bool] = {}  # whether it has a value on every path
        for step in steps:
            is_leaf = step.kind in ("var", "constant")
            self.is_total[step.node] = is_leaf and self._is_finite(step.node)
            if step.node.type == "bool" or not self._is_finite(step.node):
                continue
            form = self._combined(step)
            self.of[step.node] = form or _Linear({step.node: Fraction(1)})
            if (form and not is_leaf) or step.kind == "mul":
                self.is_total[step.node] = all(self.is_total[each] for each in step.operands)

    def _is_finite(self, node: Node) -> bool:
        return bool(largest(self.whole.range(node))[0] < LARGEST)

    def _combined(self, step: Step) -> _Linear | None:
        if step.kind == "constant" and step.value.lo[0] == step.value.hi[0]:
            return _Linear({}, Fraction(step.value.lo[0]))
        if not step.is_real or not all(each in self.of for each in step.operands):
            return None
        match step.kind, [self.of[each] for each in step.operands]:
            case "add", [x, y]:
                form = x.plus(y)
            case "sub", [x, y]:
                form = x.plus(y.times(Fraction(-1)))
            case "neg", [x]:
                form = x.times(Fraction(-1))
            case "mul", [x, y] if _is_number(x) or _is_number(y):
                form = y.times(x.offset) if _is_number(x) else x.times(y.offset)
            case "div", [x, y] if _is_number(y) and y.offset:
                form = x.times(1 / y.offset)
            case _:
                return None
        rounding = Fraction(largest(self.whole.range(step.node))[0]) * Fraction(UNIT)
        form = form._replace(slack=form.slack + rounding + Fraction(TINY))
        return form if len(form.terms) <= MAX_ATOMS else None

    def least(self, form: _Linear) -> Fraction:
        total = form.offset - form.slack
        for atom, factor in form.terms.items():
            known = self.whole.range(atom)
            total += factor * Fraction((known.lo if factor > 0 else known.hi)[0])
        return total

    def least_given(self, form: _Linear, gaps: list[_Linear]) -> Fraction:
        """Take away any multiple of a gap, which is not negative, that cancels a term."""
        rests = [
            form.plus(gap.times(-factor / gap.terms[atom]))
            for gap in gaps
            for atom, factor in form.terms.items()
            if factor * gap.terms.get(atom, 0) > 0
        ]
        return max(map(self.least, [form, *rests]))


def _is_number(form: _Linear) -> bool:
    return not form.terms and not form.slack


def with_implied_ranges(goal: FloatGoal, whole: Floats) -> FloatGoal:
    """The goal with premises that its own imply, each a bound on one value of the run."""
    facts = [part for premise in goal.premises for part in ir.conjuncts(premise)]
    steps = list(whole.program.order([*facts, goal.conclusion]))
    if not facts or len(steps) > MAX_STEPS or whole.program.reduces(goal.nodes):
        return goal
    measured = {step.node for step in steps if "roundoff" in step.kind}
    plain = [step for step in steps if measured.isdisjoint(ir.postorder([step.node]))]
    forms = _Forms(whole, plain)
    gaps = [
        forms.of[left].plus(forms.of[right].times(Fraction(-1)))
        for left, op, right in comparisons(facts)
        if op in ("ge", "gt", "eq") and left in forms.of and right in forms.of
    ]
    gaps = [gap for gap in gaps if len(gap.terms) > 1]
    used = {step.node for step in whole.program.order([goal.conclusion])}
    wanted = [node for node, is_total in forms.is_total.items() if is_total and node in used]
    implied = [each for node in wanted for each in _bounds(node, forms, gaps)] if gaps else []
    return replace(goal, premises=tuple(dict.fromkeys([*goal.premises, *implied])))


def _bounds(node: Node, forms: _Forms, gaps: list[_Linear]) -> Iterator[Node]:
    form, known = forms.of[node], forms.whole.range(node)
    if node.type != "real" or len(form.terms) < 2:
        return
    low = float_below(forms.least_given(form, gaps))
    high = float_above(-forms.least_given(form.times(Fraction(-1)), gaps))
    if low > known.lo[0] and np.isfinite(low):
        yield apply("ge", node, ir.const(Fraction(low)))
    if high < known.hi[0] and np.isfinite(high):
        yield apply("le", node, ir.const(Fraction(high)))
