"""Rewrites that keep a graph's value over the reals and bring equal counts and indices together."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce

from mathema import ir
from mathema.ir import STEPS, Node, apply

from .. import budgets
from .folds import solve
from .terms import (
    ONE,
    ZERO,
    canonical,
    comparison,
    constant,
    every,
    gap,
    linear,
    numeric,
    polynomial,
    total,
)

_NEUTRAL = {"add": 0, "sub": 0, "mul": 1, "div": 1}


def body(reduction: Node, index: Node) -> Node:
    """A reduction's term at an index."""
    return ir.substitute(reduction.args[0], {reduction.binds[0]: index})


def recount(reduction: Node, count: Node) -> Node:
    """The same reduction over another count."""
    bound, args = ir.unbind(reduction)
    return ir.bind(reduction.op, bound, args[0], count, *args[2:])


class Simplifier:
    """Simplifies graphs, for variables in one box."""

    def __init__(self, box: ir.Box) -> None:
        self.box = box
        self._done: dict[Node, Node] = {}
        self._totals: dict[Node, Node] = {}
        self._bounds: dict[Node, ir.Bound] = {}

    def __call__(self, root: Node) -> Node:
        result = ir.rewrite(root, self._rule, self._done)
        self._done.setdefault(result, result)
        return result

    def bounds(self, term: Node) -> ir.Bound:
        """Bounds that hold even where an operation is undefined, and so is read as 0."""
        return ir.bounds(total(term, self.box, self._totals), self.box, self._bounds)

    def _rule(self, each: Node) -> Node:
        op, args = each.op, each.args
        if op in ("float", "library"):
            return args[0]
        if op in ir.COMPARISONS and numeric(args[0]):
            if args[0] is args[1]:
                return ir.const(op in ("eq", "le", "ge"))
            low, high = self.bounds(each)
            return ir.const(bool(low)) if low == high else each
        if op in ("min", "max"):
            first, second = map(self.bounds, args)
            if first[1] <= second[0] or second[1] <= first[0]:
                return args[1] if (first[1] <= second[0]) == (op == "max") else args[0]
        if op in ("add", "sub", "neg", "mul") and each.type == "int":
            short = canonical(each)
            return short if short.type == "int" and (op != "mul" or not short.args) else each
        if op in ("add", "sub", "neg", "mul", "div") and all(a.op == "const" for a in args):
            return ir.const(constant(polynomial(each)) or Fraction(0))
        if op in _NEUTRAL and args[1].op == "const" and args[1].data == _NEUTRAL[op]:
            return args[0]
        if op in ("add", "mul") and args[0].op == "const" and args[0].data == _NEUTRAL[op]:
            return args[1]
        if op in ("pow", "ipow") and args[1] in (ZERO, ONE):
            return args[0] if args[1] is ONE else ONE
        if op == "rshift" and args[1].op == "const" and 0 <= args[1].data <= budgets.MAX_EXPONENT:
            return apply("floordiv", args[0], 1 << args[1].data)
        for mask, other in (args, args[::-1]) if op == "bitand" else ():
            if mask.op == "const" and mask.data > 0 and not mask.data & (mask.data + 1):
                return apply("mod", other, mask.data + 1)
        if op == "lshift":
            return apply("mul", args[0], apply("ipow", 2, args[1]))
        if op in ("get", "halts") and args[0].op == "loop":
            return self._loop(each)
        if op == "get" and args[0].op == "recursion":
            return ir.get(args[0], each.data)  # its type follows the body's, which may have changed
        return self._reduction(each) if op in STEPS else each

    def _loop(self, each: Node) -> Node:
        loop = solve(each.args[0], lambda hint, type_: ir.fresh(type_, hint))
        if each.op == "halts":
            return ir.TRUE if loop.limit is not None or loop.test is ir.FALSE else each
        state = loop.states[each.data]
        if loop.test is ir.FALSE:
            return loop.starts[state]
        if loop.limit is None or loop.exits or state not in loop.solved:
            return ir.get(each.args[0], each.data)
        final = ir.substitute(loop.solved[state], {loop.turn: loop.limit})
        return self(apply("ite", every(*loop.entry), final, loop.starts[state]))

    def _by_its_ends(self, each: Node) -> Node:
        """A sum that telescopes, or a quantifier over a linear bound on the index."""
        (index,), (term, count) = ir.unbind(each)
        empty, order = apply("le", count, 0), comparison(term)
        if order and order[0] in ("lt", "le") and linear(apply("sub", *order[1:]), index):
            ends = apply(STEPS[each.op], body(each, ZERO), body(each, apply("sub", count, 1)))
            return self(apply("ite", empty, each.op == "all", ends))
        if each.op == "sum" and term.op == "sub":
            for op, (late, early) in (("add", term.args), ("sub", term.args[::-1])):
                if (
                    gap(self(ir.substitute(early, {index: apply("add", index, 1)})), self(late))
                    == 0
                ):
                    last, first = (ir.substitute(early, {index: end}) for end in (count, ZERO))
                    return self(apply("ite", empty, 0, apply(op, 0, apply("sub", last, first))))
        return each

    def _without_appended(self, each: Node) -> Node | None:
        """A reduction over a vector that a few elements were appended to, with those taken off."""
        (index,), (term, count) = ir.unbind(each)
        for test in ir.postorder([term]):
            if test.op != "lt" or test.args[0] is not index or not test.args[1].free <= each.free:
                continue
            size = test.args[1]
            extra = (gap(count, size) or 0) if size.type == "int" else 0
            if extra not in range(1, budgets.MAX_INDEX_SHIFT + 1) or self.bounds(size)[0] < 0:
                continue
            early = ir.bind(each.op, [index], ir.substitute(term, {test: ir.TRUE}), size)
            late = ir.substitute(term, {test: ir.FALSE})
            last = [ir.substitute(late, {index: apply("add", size, i)}) for i in range(int(extra))]
            tail = reduce(lambda x, y: apply(STEPS[each.op], x, y), last)
            whole = apply(STEPS[each.op], early, tail)
            has_neutral = each.op in ir.NEUTRAL
            return self(whole if has_neutral else apply("ite", apply("le", size, 0), tail, whole))
        return None

    def _reduction(self, each: Node) -> Node:
        term, count = each.args
        if count.op == "max" and ZERO in count.args:
            other = count.args[1] if count.args[0] is ZERO else count.args[0]
            return self._reduction(recount(each, other))
        if count.op == "const" and count.data <= budgets.MAX_WRITTEN_OUT:
            terms = [self(body(each, ir.const(i))) for i in range(count.data)]
            empty = ir.const(ir.NEUTRAL.get(each.op, 0))
            return reduce(lambda x, y: apply(STEPS[each.op], x, y), terms or [empty])
        if each.binds[0] in term.free:
            shorter = self._without_appended(each)
            return self._by_its_ends(each) if shorter is None else shorter
        size, empty = self(apply("max", count, 0)), self(apply("le", count, 0))
        if each.op in ("sum", "prod"):
            power = "ipow" if term.type == "int" else "pow"
            return apply("mul" if each.op == "sum" else power, term, size)
        if each.op in ("all", "any"):
            return apply("ite", empty, each.op == "all", term)
        return apply("ite", empty, 0, term)
