"""Relate two counted loops, as in a claim that calls a function twice."""

from __future__ import annotations

from collections.abc import Iterator

from mathema import ir
from mathema.ir import Node, apply

from .. import budgets
from .folds import Loop, solve
from .scope import ProofScope, Reduced
from .terms import canonical, every, iterations


def _counted(binder: Node) -> Loop | None:
    """The loop, under the same names as any other, if nothing but its count ends it."""
    if binder.op != "loop":
        return None
    loop = solve(binder, lambda hint, type_: ir.var(f"{hint}#sibling", type_))
    return loop if loop.limit is not None and not loop.exits else None


def _pairs(conclusion: Node, binder: Node) -> Iterator[tuple[Loop, Node, Loop]]:
    others = [each for each in iterations(conclusion) if each is not binder]
    ours = _counted(binder) if others else None
    for other in others:
        if ours and (theirs := _counted(other)):
            yield ours, other, theirs


def _turns(scope: ProofScope, loop: Loop) -> Node:
    return scope.simplify(apply("ite", every(*loop.entry), loop.limit, 0))


def merged(scope: ProofScope, conclusion: Node, binder: Node) -> Reduced | None:
    """The goal with one loop in place of this one and another."""
    for apart, results in _continuations(scope, conclusion, binder):
        if scope.simplify(apart) is ir.TRUE:
            return scope.reduced(
                conclusion, results, "induction", "the longer loop continues the shorter"
            )
    return _fused(scope, conclusion, binder)


def _fused(scope: ProofScope, conclusion: Node, binder: Node) -> Reduced | None:
    """The goal with this loop and another of as many turns run as one."""
    for ours, other, theirs in _pairs(conclusion, binder):
        nested = binder in ir.postorder([other]) or other in ir.postorder([binder])
        if nested or _turns(scope, ours) is not _turns(scope, theirs):
            continue
        (left, (test, *first)), (right, (_, *second)) = ir.unbind(binder), ir.unbind(other)
        m, n = len(left), len(right)
        both = ir.bind("loop", left + right, test, *first[:m], *second[:n], *first[m:], *second[n:])
        results = {ir.get(binder, i): ir.get(both, i) for i in range(m)}
        results.update({ir.get(other, i): ir.get(both, m + i) for i in range(n)})
        return scope.reduced(conclusion, results, "induction", "the two loops are run side by side")
    return None


def _continuations(
    scope: ProofScope, conclusion: Node, binder: Node
) -> Iterator[tuple[Node, dict[Node, Node]]]:
    """When one loop is the other run a few turns more, and then its results in those terms."""
    for ours, other, theirs in _pairs(conclusion, binder):
        if (ours.steps, ours.starts, ours.solved) != (theirs.steps, theirs.starts, theirs.solved):
            continue
        runs = [(binder, _turns(scope, ours)), (other, _turns(scope, theirs))]
        for (short, m), (long, n) in (runs, runs[::-1]):
            state = {each: ir.get(short, ours.states.index(each)) for each in ours.steps}
            for ahead in range(1, budgets.MAX_AHEAD + 1):
                now = {**state, ours.turn: apply("add", m, ahead - 1)}
                state = {each: ir.substitute(step, now) for each, step in ours.steps.items()}
                results = {ir.get(long, ours.states.index(s)): new for s, new in state.items()}
                yield apply("eq", canonical(apply("sub", n, m)), ahead), results
