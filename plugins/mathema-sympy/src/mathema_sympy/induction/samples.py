"""Run graphs on a few small inputs, to weed out guesses before any is handed to a prover.

Nothing here is trusted. Unlike the core's evaluators it compiles nothing, gives up early on a
long loop, and reads sequences at any index.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from random import Random
from typing import Any

from mathema import ir
from mathema.ir import NEUTRAL, STEPS, Node

from .. import budgets

Sample = dict[Node, Any]  # values of variables, and of terms already computed; None if unknown
_TOLERANCE = 1e-9
_PLAIN = [Fraction(n, 2) for n in (0, 1, -1, 2)]


class Elements(dict[tuple[int, ...], int | Fraction]):
    """A sequence whose elements are drawn as they are read."""

    def __init__(self, span: ir.Range, seed: int) -> None:
        self.span, self.random = span, Random(seed)
        self.extreme = (0.0, 0.2, 0.5, 1.0)[seed % 4]
        self.level = seed % 7 == 0  # all elements are equal

    def draw(self, indices: tuple[int, ...], type_: ir.Type) -> Any:
        if self.level and self:
            return next(iter(self.values()))
        if indices not in self:
            self[indices] = draw(self.span, type_, self.random, self.extreme)
        return self[indices]


def draw(span: ir.Range, type_: ir.Type, random: Random, extreme: float = 0.25) -> Any:
    """A simple value in the range. Ints stay small, as they count iterations."""
    if type_ == "seq":
        return Elements(span, random.randrange(1 << 30))
    if type_ not in ("int", "real"):
        return random.random() < 0.5 if type_ == "bool" else None
    reach = random.choice((3, 6, 9, 40)) if type_ == "int" else 10
    low = span.low if span.low > -math.inf else min(span.high, reach) - 2 * reach
    high = span.high if span.high < math.inf else max(low, 0) + reach
    if type_ == "int":
        middle = min(max(0, math.ceil(low)), math.floor(high))
        low, high = max(math.ceil(low), middle - reach), min(math.floor(high), middle + reach)
        value: Any = random.randint(low, max(low, high))
    elif random.random() < extreme / 2 and (plain := random.choice(_PLAIN)) in span:
        return plain
    else:
        share = random.choice((0, 60)) if random.random() < extreme else random.randint(1, 59)
        value = low + (high - low) * Fraction(share, 60)
    if value in span:
        return value
    return low + 1 if type_ == "int" else Fraction(low + high) / 2


class Interpreter:
    """Evaluates nodes, in fractions where it can, and counts the operations."""

    def __init__(self) -> None:
        self.operations = 0
        self._limit = 0
        self._plans: dict[Node, list[Node]] = {}
        self._callers: list[tuple[Node, Sample]] = []

    def value(self, root: Node, sample: Sample) -> Any:
        """The root's value, or None. The sample remembers it."""
        self._limit = self.operations + budgets.FUEL
        return self._value(root, sample)

    def _value(self, root: Node, sample: Sample) -> Any:
        if root not in sample:
            if root not in self._plans:
                self._plans[root] = list(ir.postorder([root], lambda each: not each.binds))
            for each in self._plans[root]:
                if each not in sample:
                    self.operations += 1
                    try:
                        sample[each] = self._step(each, sample)
                    except (ArithmeticError, ValueError, TypeError, LookupError, ir.Undecided):
                        sample[each] = None
        return sample[root]

    def _step(self, each: Node, sample: Sample) -> Any:
        if each.op in ("const", "var"):
            return each.data if each.op == "const" else None
        if each.binds:
            return self._binder(each, sample)
        args = [sample[arg] for arg in each.args]
        if each.op == "item":
            known = args[0] is not None and None not in args[1:]
            return args[0].draw(tuple(args[1:]), each.type) if known else None
        if each.op == "get":
            return args[0][each.data]
        if each.op == "again":
            return self._call(*self._callers[-1], args[1:]) if args[0] else None
        return operate(each.op, *args)

    def _inside(self, binder: Node, outer: Sample, values: Sequence[Any]) -> list[Any]:
        if self.operations > self._limit:
            raise ValueError("out of fuel")
        self.operations += 1
        inner = {**outer, **dict(zip(binder.binds, values, strict=True))}
        return [self._value(arg, inner) for arg in ir.bound_operands(binder)[0]]

    def _call(self, binder: Node, outer: Sample, values: Sequence[Any]) -> list[Any] | None:
        if len(self._callers) > budgets.MAX_CALLS_DEEP:
            return None
        self._callers.append((binder, outer))
        try:
            return self._inside(binder, outer, values)
        finally:
            self._callers.pop()

    def _binder(self, each: Node, sample: Sample) -> Any:
        body, given = ir.bound_operands(each)
        args = [self._value(arg, sample) for arg in given]
        outer = {variable: sample.get(variable) for variable in each.free}
        if each.op == "recursion":
            return self._call(each, outer, args[1:]) if args[0] else None
        for fixed in ir.postorder(body, lambda n: not n.binds):
            if fixed.binds and fixed.free <= each.free:
                outer[fixed] = self._value(fixed, sample)
        if each.op == "loop":
            for _ in range(budgets.MAX_COUNT):
                test, *following = self._inside(each, outer, args)
                if not test:
                    return None if test is None else args
                args = following
            return None
        if args[0] > budgets.MAX_COUNT:
            return None
        terms = [self._inside(each, outer, [i])[0] for i in range(args[0])]
        if each.op == "kth":
            return sorted(terms)[args[1]]
        start = [NEUTRAL[each.op]] if each.op in NEUTRAL else []
        return reduce(lambda x, y: operate(STEPS[each.op], x, y), start + terms)


def operate(op: str, *args: Any) -> Any:
    """One operation on values that may be unknown. A close call in floats is unknown too."""
    if op == "ite":
        condition, yes, no = args
        if condition is None:
            return None
        return yes if condition else no
    if op in ("and", "or"):
        deciding = op == "or"
        if deciding in args:
            return deciding
        return None if None in args else not deciding
    if any(arg is None for arg in args):
        return None
    if op == "halts":
        return True
    if op in ("float", "library"):
        return args[0]
    if op in ir.COMPARISONS and float in map(type, args):
        if args[0] != args[1] and math.isclose(*args, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
            return None
    elif op in ("div", "pow", "ipow", "lshift", "factorial"):
        if op != "div" and abs(args[-1]) > budgets.MAX_EXPONENT:
            return None
        if isinstance(args[0], int) and (op == "div" or (op == "pow" and args[1] < 0)):
            args = (Fraction(args[0]), args[1])
    run = ir.OPS[op].run
    result = run(*args) if run else None
    if op == "exp" and result == 0:
        return None  # it underflowed
    if (
        isinstance(result, Fraction)
        and result.denominator.bit_length() > budgets.MAX_DENOMINATOR_BITS
    ):
        return float(result)
    large = (
        isinstance(result, int | Fraction)
        and result.numerator.bit_length() > budgets.MAX_NUMERATOR_BITS
    )
    return None if large else result
