"""Read a tape back as the expression graph that provers take."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce

from mathema import ir
from mathema.ir import Node

from .. import budgets
from .tape import Refusal, Tape

_STEPS = {"sum": "add", "prod": "mul", "least": "min", "greatest": "max", "all": "and", "any": "or"}
_ROUNDED_ALIKE = frozenset(["add", "sub", "mul", "div", "neg", "abs", "min", "max", "sqrt", "ite"])


def simple_fraction(x: float) -> Fraction | None:
    """The fraction with a small denominator that a float is, up to its rounding."""
    near = Fraction(x).limit_denominator(1000)
    return near if abs(x) < 1000 and abs(near - Fraction(x)) <= 2 * math.ulp(x) and near else None


def _truth(node: Node) -> Node:
    return node if node.type == "bool" else ir.apply("ne", node, 0)


class Reader:
    """Nodes for the entries of one tape. `variables` has each parameter's, in numpy's order."""

    def __init__(self, tape: Tape, variables: Mapping[str, Sequence[Node]]) -> None:
        self.tape = tape
        self.rounded: float | None = None  # a constant met so far whose exact value is not known
        self._nodes = {
            each.start + i: node
            for each in tape.inputs
            for i, node in enumerate(variables[each.name])
        }

    def node(self, entry: int) -> Node:
        """One entry's node."""
        stack = [entry]
        while stack:
            op, operands = self.tape.parts(stack[-1])
            missing = [each for each in operands if each not in self._nodes]
            if missing:
                stack += missing
            elif (top := stack.pop()) not in self._nodes:
                args = [self._nodes[each] for each in operands]
                self._nodes[top] = self._constant(top) if op == "const" else _operation(op, args)
        return self._nodes[entry]

    def tests(self) -> list[Node]:
        """Each test that steered the run, the way that it came out."""
        found = []
        for tests, outcomes in self.tape.tests:
            for test, outcome in zip(tests.tolist(), outcomes.tolist(), strict=True):
                node = _truth(self.node(test))
                found.append(node if outcome else ir.apply("not", node))
        return found

    def _constant(self, entry: int) -> Node:
        """Arithmetic on constants is done before the tape sees it, so it must be read back."""
        x = float(self.tape.values[entry])
        if not math.isfinite(x):
            raise Refusal("the result is nan or infinite")
        if float(f"{x:.{budgets.WRITTEN_DIGITS}g}") == x:
            return ir.const(x)
        if abs(math.frexp(x)[0]) == 0.5:
            return ir.const(Fraction(x))
        if ratio := simple_fraction(x):
            return ir.library("numpy", ir.apply("div", ratio.numerator, ratio.denominator))
        if ratio := simple_fraction(x / math.pi):
            scaled = ir.apply("mul", ratio.numerator, ir.PI)
            return ir.library("numpy", ir.apply("div", scaled, ratio.denominator))
        self.rounded = x
        return ir.const(x)


def _operation(op: str, args: list[Node]) -> Node:
    step = _STEPS.get(op, op)
    if step not in ir.OPS:
        raise Refusal(f"`{op}` is not an operation that the provers know")
    if step in ("and", "or", "not"):
        args = [_truth(each) for each in args]
    elif step == "ite":
        args = [_truth(args[0]), *map(ir.number, args[1:])]
    elif step == "pow" and args[1].op == "const" and args[1].data == int(args[1].data):
        args = [args[0], ir.const(int(args[1].data))]
    node = reduce(lambda x, y: ir.apply(step, x, y), args) if op in _STEPS else ir.apply(op, *args)
    alike = node.type != "real" or op in _ROUNDED_ALIKE or step in ("min", "max")
    return node if alike else ir.library(f"numpy.{op}", node)
