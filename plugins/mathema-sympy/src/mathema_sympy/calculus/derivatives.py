"""Derivatives, each with a condition under which it exists.

Every condition here guards itself: it can be evaluated anywhere, and where it holds the
expression that it is about is defined.
"""

from __future__ import annotations

from typing import NamedTuple

from mathema.ir import (
    COMPARE,
    FALSE,
    OPS,
    SMOOTH_WHERE,
    TRUE,
    Declined,
    Node,
    apply,
    conjunction,
    conjuncts,
    const,
    differentiate,
    expand,
    instantiate,
    needs,
    number,
    postorder,
    substitute,
    substitute_all,
    unbind,
)
from mathema.ir.polynomials import Intractable, fraction
from mathema.plugin import Session

from .. import budgets
from ..cases import BRANCHING, first_test
from ..effort import charge
from ..facts import comparison
from ..terms import DERIVED, Terms, eager

_STEPPED = BRANCHING | DERIVED | {"round", "round_to"}


class Derivative(NamedTuple):
    """`value` is the derivative wherever both conditions hold."""

    value: Node
    smooth: Node  # the formula has no kink, jump or singularity here
    inside: Node  # the function is defined here and on at least one side


def unfolded(root: Node) -> Node:
    """With every branch written as an `ite` and every jump as a `floor`."""
    return expand(root, _STEPPED)


def branch(root: Node) -> Node | None:
    """A test with no branch in it that is reached whenever this number is."""
    return next((first_test(each) for each in postorder([root], eager) if each.op == "ite"), None)


def all_of(*conditions: Node) -> Node:
    """The conjunction, in order and without repeats."""
    return conjunction(conjuncts(conjunction(conditions)))


def regular(root: Node, x: Node, order: int = 1) -> Node:
    """That a formula with no branches is smooth around `x`; at order 0, continuous at `x`."""
    conditions = []
    for each in postorder([root]):
        if each.op in ("var", "const"):
            continue
        if each.op not in OPS or OPS[each.op].run is None:
            raise Intractable
        defined = [condition for condition, _ in needs(each.op, *each.args)]
        conditions += _regular_step(each, defined, x, order) if x in each.free else defined
    return all_of(*conditions)


def _regular_step(node: Node, defined: list[Node], x: Node, order: int) -> list[Node]:
    first, last = node.args[0], node.args[-1]
    if node.op == "floor":
        return [apply("ne", node, first)]
    if node.op in ("pow", "ipow") and x in last.free:
        return [*defined, apply("gt", first, 0)]
    if node.op in SMOOTH_WHERE and (order or node.op == "atan2"):  # which jumps where defined
        return [instantiate(condition, node.args) for condition in SMOOTH_WHERE[node.op]]
    if node.op == "pow" and order:
        whole = apply("eq", apply("floor", last), last)
        nonzero = apply("or", apply("ge", last, 1), apply("ne", first, 0))
        return [apply("or", apply("and", whole, nonzero), apply("gt", first, 0))]
    return [_strict(condition) for condition in defined] if order else defined


def _strict(condition: Node) -> Node:
    return apply("gt", *condition.args) if condition.op == "ge" else condition


def plain_slope(root: Node, x: Node) -> Node:
    """The derivative of a formula with no branches, wherever it is `regular`."""
    try:
        return differentiate(root, x, piecewise=True)
    except Declined:
        raise Intractable from None


def slope(body: Node, x: Node, session: Session) -> tuple[Node, Node]:
    """The derivative of a formula, and a condition under which it has one."""
    charge(session, sum(1 for _ in postorder([body])) * budgets.PER_NODE_DIFFERENTIATED)
    test = branch(body)
    if test is None:
        return plain_slope(body, x), regular(body, x)
    guard = _steady(test, x)
    if x in test.free:
        value, smooth = _across(body, test, x, session)
    else:
        yes, no = (slope(substitute(body, {test: truth}), x, session) for truth in (TRUE, FALSE))
        value, smooth = (apply("ite", test, *pair) for pair in zip(yes, no, strict=True))
    return value, all_of(guard, smooth)


def _steady(test: Node, x: Node) -> Node:
    """That a test's operands are defined around `x` and continuous there."""
    if test.binds:
        raise Intractable
    return all_of(*(regular(operand, x) for operand in test.args))


def _across(body: Node, test: Node, x: Node, session: Session) -> tuple[Node, Node]:
    """Where a test may flip, the pieces on either side must touch and share a tangent."""
    below, on, above = pieces = _pieces(body, test, session)
    slopes = {piece: slope(piece, x, session) for piece in dict.fromkeys(pieces)}
    (low_rate, low_smooth), (high_rate, high_smooth) = slopes[below], slopes[above]
    joined = [low_smooth, high_smooth, apply("eq", below, above), apply("eq", low_rate, high_rate)]
    if on not in (below, above):  # it is taken at this point alone, if the test's sides cross
        crossing, smooth = slope(apply("sub", *test.args), x, session)
        joined += [slopes[on][1], apply("eq", on, below), smooth, apply("ne", crossing, 0)]
    less, more = (apply(op, *test.args) for op in ("lt", "gt"))
    smooth = apply("ite", less, low_smooth, apply("ite", more, high_smooth, all_of(*joined)))
    return apply("ite", more, high_rate, low_rate), smooth


def _pieces(body: Node, test: Node, session: Session) -> list[Node]:
    """The body where a test's left side is below, on and above its right."""
    terms = Terms([body], session)
    gap = terms.difference(test)
    if gap.constant is not None:
        return [substitute(body, {test: const(COMPARE[test.op](gap.constant, 0))})] * 3
    known: dict[int, dict[Node, Node]] = {-1: {}, 0: {}, 1: {}}
    for each in postorder([body], lambda node: not node.binds):
        if comparison(each) is not each or not (other := terms.difference(each)):
            continue
        scale = fraction(other.top.leading_coefficient() / gap.top.leading_coefficient())
        offset = (other - gap * scale).constant
        # A test on the same quantity flips at the same place, or not at all on one side of it.
        for side in known:
            if offset is not None and side * scale * offset >= 0:
                known[side][each] = const(COMPARE[each.op](side * scale + offset, 0))
    return [substitute(body, decided) for decided in known.values()]


def beside(condition: Node, x: Node, side: int, session: Session) -> Node:
    """Something that makes the condition hold just to one side of `x`, which is 1 or -1."""
    done: dict[tuple[Node, bool], Node] = {}

    def stays(part: Node, truth: bool) -> Node:
        if (part, truth) not in done:
            charge(session, budgets.SIDE_CONDITION)
            done[part, truth] = visit(part, truth)
        return done[part, truth]

    def visit(part: Node, truth: bool) -> Node:
        if part.op == "not":
            return stays(part.args[0], not truth)
        if part.op in ("and", "or"):
            op = "and" if (part.op == "and") == truth else "or"
            return apply(op, *(stays(arg, truth) for arg in part.args))
        if part.op == "ite":
            test, yes, no = part.args
            taken = apply("and", stays(test, True), stays(yes, truth))
            return apply("or", taken, apply("and", stays(test, False), stays(no, truth)))
        wanted = part if truth else apply("not", part)
        if x not in part.free:
            return all_of(slope(number(part), x, session)[1], wanted)
        first = first_test(part)
        if first is part:
            return _comparison_beside(wanted, x, side, session)
        steady = _steady(first, x)
        yes, no = (stays(substitute(part, {first: each}), truth) for each in (TRUE, FALSE))
        settled = apply("ne", *first.args) if x in first.free else TRUE
        return all_of(steady, apply("ite", settled, apply("ite", first, yes, no), all_of(yes, no)))

    return stays(condition, True)


def _comparison_beside(condition: Node, x: Node, side: int, session: Session) -> Node:
    compared = comparison(condition)
    if compared is None or compared.op == "eq":
        return FALSE
    high, low = compared.args[::-1] if compared.op in ("lt", "le") else compared.args
    rate, smooth = slope(apply("sub", high, low), x, session)
    if compared.op == "ne":
        return all_of(smooth, apply("or", compared, apply("ne", rate, 0)))
    rising = apply("gt" if side > 0 else "lt", rate, 0)
    above, level = apply("gt", high, low), apply("ge", high, low)
    return all_of(smooth, level if rising is TRUE else apply("or", above, all_of(level, rising)))


def derivative(x: Node, body: Node, ok: Node, at: Node, session: Session) -> Derivative:
    """The derivative of a body that is defined where `ok`, and may itself hold derivatives."""
    inner = {}
    for each in postorder([body], lambda node: not node.binds):
        if each.op == "derivative":
            (variable,), (formula, defined, point) = unbind(each)
            inner[each] = derivative(variable, formula, defined, point, session)
    body = substitute(body, {each: found.value for each, found in inner.items()})
    at = unfolded(at)
    value, smooth = slope(unfolded(body), x, session)
    around = all_of(*(found.smooth for found in inner.values()))
    smooth = all_of(around, *(beside(around, x, side, session) for side in (1, -1)), smooth)
    ok = unfolded(all_of(ok, *(found.inside for found in inner.values())))
    inside = all_of(ok, apply("or", *(beside(ok, x, side, session) for side in (1, -1))))
    value, smooth, inside = substitute_all([value, smooth, inside], {x: at})
    placed = slope(at, x, session)[1]  # as `x` does not occur in it, this says that it is defined
    return Derivative(value, all_of(placed, smooth), all_of(placed, inside))
