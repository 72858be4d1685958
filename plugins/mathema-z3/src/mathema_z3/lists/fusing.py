"""Take the lists out of a goal that needs only their lengths and sums, for the other provers."""

from __future__ import annotations

from functools import partial

from mathema import ir
from mathema.ir import Node, apply
from mathema.plugin import Goal

from .terms import ZERO, Reads, plus, tidy


def without_lists(goal: Goal) -> Goal | None:
    """A goal about numbers alone that implies this one, if there is one."""
    fused = ir.rewrite(goal.conclusion, _as_running_total)
    conclusion = ir.rewrite(fused, _sliced)
    if _has_list(conclusion):
        return None
    assumptions = [ir.rewrite(each, _sliced) for each in goal.assumptions]
    kept = [each for each in assumptions if not _has_list(each)]
    if kept != assumptions:  # what is left out may have guarded an operation
        guarded = partial(_guarded, goal.box)
        conclusion, *kept = (ir.rewrite(each, guarded) for each in (conclusion, *kept))
    return Goal(conclusion, goal.box, tuple(kept))


def _guarded(box: ir.Box, each: Node) -> Node:
    """An operation that gives 0 where it is undefined."""
    guard = ir.defined(each)
    return each if ir.decide(guard, box) else apply("ite", guard, each, 0)


def _has_list(*roots: Node) -> bool:
    return any(each.type in ("ints", "reals") for each in ir.postorder(roots))


def _sliced(each: Node) -> Node:
    """A loop's result, or that it ends, from the loop without the lists that play no part."""
    if each.op not in ("get", "halts") or each.args[0].op != "loop":
        return each
    states, (test, *rest) = ir.unbind(each.args[0])
    steps, starts = rest[: len(states)], rest[len(states) :]
    kept = [place for place, state in enumerate(states) if not _has_list(state)]
    parts = [test, *(steps[place] for place in kept), *(starts[place] for place in kept)]
    if len(kept) in (0, len(states)) or _has_list(*parts):
        return each
    loop = ir.bind("loop", [states[place] for place in kept], *parts)
    if each.op == "halts":
        return apply("halts", loop)
    return ir.get(loop, kept.index(each.data)) if each.data in kept else each


def _as_running_total(each: Node) -> Node:
    """A sum over the whole of a list that a loop appends to, as one more state of that loop."""
    if each.op != "sum" or not _has_list(each):
        return each
    index, term, (count,) = Reads({}).unbind(each)
    count = tidy(count)
    if count.op == "max" and count.args[1] is ZERO:
        count = tidy(count.args[0])
    if count.op != "get" or count.args[0].op != "loop":
        return each
    loop = count.args[0]
    reads = [n for n in ir.postorder([term]) if n.op == "item" and _has_list(n.args[0])]
    source = reads[0].args[0] if reads else count
    if not reads or source.op != "get" or source.args[0] is not loop:
        return each
    if any(read.args[0] is not source or tidy(read.args[1]) is not index for read in reads):
        return each
    states, (test, *rest) = ir.unbind(loop)
    steps, starts = rest[: len(states)], rest[len(states) :]
    items, length, total = states[source.data], states[count.data], ir.fresh(each.type)

    def gained(items_after: Node, length_after: Node) -> Node | None:
        """The total after a turn, if that leaves the list as it is or appends to it."""
        if items_after is items and length_after is length:
            return total
        if items_after.op == length_after.op == "ite":
            if items_after.args[0] is not length_after.args[0]:
                return None
            yes, no = map(gained, items_after.args[1:], length_after.args[1:])
            return None if yes is None or no is None else apply("ite", items_after.args[0], yes, no)
        is_stored = items_after.op == "list.put" and items_after.args[:2] == (items, length)
        if not is_stored or tidy(length_after) is not plus(length, 1):
            return None
        stored = {**dict.fromkeys(reads, items_after.args[2]), index: length}
        return apply("add", total, ir.substitute(term, stored))

    step = gained(steps[source.data], steps[count.data])
    if step is None or starts[count.data] is not ZERO:
        return each
    return ir.get(ir.bind("loop", [*states, total], test, *steps, step, *starts, ZERO), len(states))
