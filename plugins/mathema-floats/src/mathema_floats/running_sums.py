"""Goals about vectors whose length the claim bounds, and the sums that Python makes of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from mathema import ir
from mathema.ir import Node, Range
from mathema.plugin import FloatGoal


def within_premises(goal: FloatGoal, lengths: Sequence[Node], longest: int) -> FloatGoal | None:
    """The goal with each length's range ended where the premises end it; None past `longest`."""
    box = dict(goal.box)
    parts = ir.conjuncts(ir.conjunction(goal.premises))
    for length in lengths:
        # A comparison of a length with a whole number is the same in floats and over the reals.
        limits = ir.conjunction(
            each
            for each in parts
            if each.op in ir.COMPARISONS and length in each.args
            if any(_is_small_whole(side, longest + 1) for side in each.args)
        )
        ends = [
            int(n.data) + step
            for n in ir.postorder([limits])
            if n.op == "const"
            for step in (0, -1)
        ]
        ruled = [end for end in ends if ir.decide(limits, {length: Range(end + 1)}) is False]
        high = min([box[length].high, *ruled])
        if not box[length].low <= high <= longest:
            return None
        box[length] = Range(box[length].low, high)
    return replace(goal, box=box)


def _is_small_whole(node: Node, most: int) -> bool:
    return node.op == "const" and node.data.denominator == 1 and 0 <= node.data <= most


def with_running_sums(goal: FloatGoal) -> FloatGoal:
    """Mark each sum that a loop or the built-in `sum` is seen to add up one term at a time.

    Its partial sums are then covered by the bound on the whole, and are not listed as computed.
    """
    nodes = list(ir.postorder(goal.nodes))
    additions = {each: _term_added(each, goal) for _, each in goal.computed}
    marked: dict[Node, Node] = {}
    covered: set[Node] = set()
    for each in nodes:
        is_built_in = each.op == "library" and each.data == "sum" and each.args[0] in marked
        if is_built_in and each.args[0].op == "sum":
            # It may be compensated, so it is not the float that a loop gives.
            marked[each] = ir.library("built-in sum", marked[each.args[0]].args[0])
        elif each.op == "library" and any(n.op == "sum" for n in _summands(each.args[0])):
            marked[each] = each  # added up in that library's own way
        elif each.op == "sum" and each.type == "real":
            own = {
                add for add, term in additions.items() if term is not None and _is_term(term, each)
            }
            if own:
                marked[each] = ir.library("running sum", ir.substitute(each, marked))
                covered |= own
    if not covered:
        return goal

    def new(root: Node) -> Node:
        return ir.substitute(root, marked)

    return replace(
        goal,
        conclusion=new(goal.conclusion),
        premises=tuple(map(new, goal.premises)),
        failures=tuple(replace(each, condition=new(each.condition)) for each in goal.failures),
        computed=tuple(
            (new(when), new(each)) for when, each in goal.computed if each not in covered
        ),
    )


def _term_added(node: Node, goal: FloatGoal) -> Node | None:
    """The term, if a node adds one to what a loop has so far."""
    if node.op != "add" or node.type != "real":
        return None
    for state, term in (node.args, node.args[::-1]):
        if state.op == "var" and state.type == "real" and state not in goal.box:
            return None if state in term.free else term
    return None


def _is_term(term: Node, total: Node) -> bool:
    (index,), (body, _) = ir.unbind(total)
    indices = (each for each in term.free - total.free if each.type == "int")
    return any(ir.substitute(body, {index: each}) is term for each in indices)


def _summands(total: Node) -> list[Node]:
    return list(ir.postorder([total], lambda each: each.op in ("add", "float")))
