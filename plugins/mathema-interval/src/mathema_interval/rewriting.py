"""Tactics that restate a task: by cases, by merging branches, or through an inverse function."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from mathema.ir import (
    FALSE,
    TRUE,
    Node,
    Range,
    apply,
    const,
    literal,
    operations,
    postorder,
    show,
    substitute,
    substitute_all,
    variables,
)
from mathema.plugin import Proof

from . import budgets
from .attempts import ProofAttempt, SignTask, show_all
from .enclosures import kink
from .regions import BoxRegion, comparison, is_finite, meet, minus, ray, sides, signed
from .smoothness import is_defined
from .taylor import size


def eager(root: Node) -> Iterator[Node]:
    """The nodes that are defined wherever `root` is, operands first."""
    order, reached = list(postorder([root])), {root}
    for node in reversed(order):
        if node in reached:
            reached.update(node.args[:1] if node.op in ("ite", "and", "or") else node.args)
    return (node for node in order if node in reached)


def by_cases(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Split at the first branch, or on each side of an excluded value."""
    region = task.region
    if pinned := {v: literal(r.low) for v, r in region.box.items() if r.low == r.high}:
        gap, *facts = substitute_all([task.gap, *region.facts], pinned)
        return attempt.show(SignTask(gap, task.relation, BoxRegion(region.ranges).assuming(*facts)))
    for node in eager(task.gap):
        if (condition := kink(node)) is not None:
            cases = [_case(task, node, condition, taken) for taken in (True, False)]
            sketch = f"Take `{show(condition, 60)}` and its opposite in turn"
            steps = show_all(attempt, cases)
            return Proof("intervals", sketch, steps) if steps else None
    for fact in region.facts:
        if fact.op == "or" or (fact.op == "ne" and comparison(fact) and fact.free <= task.gap.free):
            rest = replace(region, facts=tuple(f for f in region.facts if f is not fact))
            halves = (
                fact.args if fact.op == "or" else [apply(op, *fact.args) for op in ("lt", "gt")]
            )
            steps = show_all(attempt, [task.within(rest.assuming(half)) for half in halves])
            sketch = f"Take `{show(halves[0], 50)}` and `{show(halves[1], 50)}` in turn"
            return Proof("intervals", sketch, steps) if steps else None
    return None


def _case(task: SignTask, node: Node, condition: Node, taken: bool) -> SignTask:
    if node.op == "abs":
        branch = signed(-1 if taken else 1, node.args[0])
    elif node.op == "ite":
        branch = node.args[1] if taken else node.args[2]
    else:  # the condition of a `min` or a `max` picks its second operand
        branch = node.args[1] if taken else node.args[0]
    chosen = {node: branch, condition: TRUE if taken else FALSE}
    gap, *facts = substitute_all([task.gap, *task.region.facts], chosen)
    assumed = condition if taken else apply("not", condition)
    return SignTask(gap, task.relation, BoxRegion(task.region.ranges).assuming(assumed, *facts))


def by_merging(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Replace a term by one of its branches, if they are all one function, written for floats."""
    nodes = [node for node in eager(task.gap) if node.type != "bool"]
    for term in nodes if any(kink(node) is not None for node in nodes) else ():
        kinks = [node for node in postorder([term]) if kink(node) is not None]
        if not 0 < len(kinks) < 3 or term is task.gap or (term in kinks and term.op != "ite"):
            continue
        if not operations(term) & {"exp", "sqrt", "log"} or not attempt.spend(budgets.MERGING):
            continue
        pieces = list(_pieces(SignTask(term, "ge", task.region)))
        merged = min((piece.gap for piece in pieces), key=size, default=term)
        same = all(attempt.vanishes(minus(merged, each.gap), each.region) for each in pieces)
        if pieces and same and is_defined(attempt, merged, task.region):
            proof = attempt.show(replace(task, gap=substitute(task.gap, {term: merged})))
            sketch = f"`{show(term, 70)}` is `{show(merged, 70)}` on each of its branches"
            return proof and Proof("intervals", sketch, (proof,))
    return None


def _pieces(task: SignTask) -> Iterator[SignTask]:
    """The task in each case that is not evidently impossible."""
    node = next((each for each in eager(task.gap) if kink(each) is not None), None)
    if node is None or (condition := kink(node)) is None:
        yield task
        return
    for taken, opposite in ((True, apply("not", condition)), (False, condition)):
        gap, relation = comparison(opposite) or (condition, "eq")
        if relation == "eq" or not task.region.states(gap, relation):
            yield from _pieces(_case(task, node, condition, taken))


def off_a_root(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Treat on its own the edge where the base of a root or a power is zero, and has no slope."""
    for node in eager(task.gap):
        is_root = node.op == "sqrt" or (node.op == "pow" and node.args[1].free)
        for variable in variables(node.args[0]) if is_root else ():
            known = task.region[variable]
            for side, end in ((1, known.low), (-1, known.high)):
                if variable.type != "real" or not is_finite(end) or end not in known:
                    continue
                if attempt.vanishes(substitute(node.args[0], {variable: const(end)}), task.region):
                    parts = Range(end, end), meet(known, ray(end, side, True))
                    cases = [task.within(task.region.over(variable, part)) for part in parts]
                    sketch = f"Take `{show(variable)} = {show(const(end))}` on its own"
                    steps = show_all(attempt, cases)
                    return Proof("intervals", sketch, steps) if steps else None
    return None


def by_inverse(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Apply to both sides the increasing function that undoes a root, a power or a logarithm."""
    if task.relation == "ne" or attempt.inverting:
        return None
    left, right = sides(task.gap)
    present = {node.op for side in (left, right) for node in _outermost(side)}
    positive = [SignTask(side, "gt", task.region) for side in (left, right)]
    inverses: list[tuple[set[str], str, Callable[[Node], Node], list[SignTask]]] = [
        ({"sqrt"}, "Square", lambda x: apply("pow", x, 2), [SignTask(left, "ge", task.region)]),
        ({"cbrt"}, "Cube", lambda x: apply("pow", x, 3), []),
        ({"exp", "pow"}, "Take logarithms of", partial(apply, "log"), positive),
        ({"log", "log1p"}, "Take exponentials of", partial(apply, "exp"), []),
    ]
    attempt.inverting = True  # one of these steps would undo another
    try:
        for ops, how, function, needed in inverses:
            if present & ops and all(attempt.show(each, budgets.SIDE_STEPS) for each in needed):
                gap = attempt.normal(minus(function(left), function(right)), task.region)
                if proof := attempt.show(SignTask(gap, task.relation, task.region)):
                    return Proof("intervals", f"{how} both sides of {task.text}", (proof,))
    finally:
        attempt.inverting = False
    return None


def _outermost(term: Node) -> Iterator[Node]:
    """The functions of variables that a term multiplies together."""
    for node in postorder([term], lambda n: n.op in ("mul", "div")):
        if node.free and not (node.op == "pow" and node.args[1].op == "const"):
            yield node
