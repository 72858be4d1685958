"""Prove that two versions' graphs have the same outcome. This runs in a worker."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from mathema import ir
from mathema.ir import FALSE, MIRRORED, TRUE, Node, apply
from mathema.plugin import Disproof, Goal, Proof
from mathema.routing import ProofSession, Shared, combine, over_the_reals
from mathema.sandbox.clock import clock

from .. import budgets
from .formulas import Graphs, Row, nodes_in
from .outcomes import Outcome, Tree

Pair = tuple[Graphs, Graphs]
_FLOAT_IF_ANY_IS = ("add", "sub", "mul", "neg", "abs", "floordiv", "mod", "round_to")
_CHOICES = ("min", "max")


class Duty(NamedTuple):
    """One thing to be shown."""

    assumptions: tuple[Node, ...]
    conclusion: Node
    obstacle: str  # what it means if it is not


@dataclass
class Attempt:
    """A proof, or what stopped it and where to look for a difference."""

    proof: Proof | None = None
    is_bitwise: bool = False
    obstacle: str = ""
    leads: list[tuple[Mapping[str, Any], Any]] = field(default_factory=list)


def prove(pairs: Sequence[Pair], heed_types: bool, seconds: float, progress: Any = None) -> Attempt:
    """That the versions are the same over the reals; and then, that they are so bit for bit."""
    clock.reset()
    leads: list[Any] = []
    shared = Shared(leads.append, time.monotonic() + seconds)
    session, proofs = ProofSession(budgets.EFFORT, shared), []
    for old, new in pairs:
        if (old.box, old.premises) != (new.box, new.premises):
            return Attempt(obstacle="the two versions do not take the same inputs")
        for duty in _duties(old, new, _equal_with_type if heed_types else _equal):
            leads.clear()
            outcome = session.prove(_goal(old, duty))
            if not isinstance(outcome, Proof):
                found = [(old.fixed, dict(each)) for each in leads[-budgets.MAX_LEADS :]]
                late = "the time ran out; raise --timeout" if clock.has_run_out else ""
                return Attempt(obstacle=late or duty.obstacle, leads=found)
            proofs.append(outcome)
    session = ProofSession(budgets.BITWISE_EFFORT, Shared(deadline=shared.deadline))
    is_bitwise = all(_is_bitwise(old, new, session) for old, new in pairs)
    proof = combine(proofs) if proofs else Proof("cancellation", "Both have the same formula.")
    return Attempt(proof, is_bitwise)


def _goal(graphs: Graphs, duty: Duty, *further: Node) -> Goal:
    goal = Goal(duty.conclusion, graphs.box).assuming(*graphs.premises, *duty.assumptions, *further)
    return over_the_reals(goal)


def _duties(old: Graphs, new: Graphs, equal: Any) -> Iterator[Duty]:
    """What is the same graph on both sides cancels, and needs no proof."""
    for graphs in (old, new):
        for at, ending in enumerate(graphs.endings):
            if not ending.error:
                yield Duty(
                    _none_of(graphs.endings[:at]), apply("not", ending.condition), ending.why
                )
    for error in sorted({each.error for each in (*old.endings, *new.endings)} - {""}):
        for first, second in ((old, new), (new, old)):
            wanted = _raises(second, error)
            for at, ending in enumerate(
                first.endings if _raises(first, error) is not wanted else ()
            ):
                if ending.error == error:
                    reached = (*_none_of(first.endings[:at]), ending.condition)
                    yield Duty(reached, wanted, f"no prover showed that both raise {error} alike")
    returns = (*_none_of(old.endings), *_none_of(new.endings))
    for (when, ours), (then, theirs) in product(_returns(old), _returns(new)):
        for inside, conclusion in _equalities(ours, theirs, equal):
            if conclusion is not TRUE:
                assumed = (*returns, when, then, *inside)
                yield Duty(assumed, conclusion, "no prover showed that the results are equal")


def _none_of(endings: Sequence[Any]) -> tuple[Node, ...]:
    return tuple(apply("not", each.condition) for each in endings)


def _raises(graphs: Graphs, error: str) -> Node:
    raised = FALSE
    for ending in reversed(graphs.endings):
        if ending.error == error:
            raised = apply("or", ending.condition, raised)
        elif ending.error:
            raised = apply("and", apply("not", ending.condition), raised)
    return raised


def _returns(graphs: Graphs) -> Iterator[tuple[Node, Any]]:
    """Each result with exactly where it is returned. The last is so wherever no other is."""
    none_yet = TRUE
    for at, (condition, shape) in enumerate(graphs.returns, 1):
        yield none_yet if at == len(graphs.returns) else apply("and", none_yet, condition), shape
        none_yet = apply("and", none_yet, apply("not", condition))


def _equalities(old: Any, new: Any, equal: Any) -> Iterator[tuple[tuple[Node, ...], Node]]:
    """What makes two results the same, each with what may be assumed of its indices."""
    kinds = type(old), type(new)
    if kinds == (Node, Node):
        yield (), TRUE if old is new else equal(old, new)
    elif kinds == (Tree, Tree) and (old.kind, len(old.parts)) == (new.kind, len(new.parts)):
        for ours, theirs in zip(old.parts, new.parts, strict=True):
            yield from _equalities(ours, theirs, equal)
    elif kinds == (Row, Row) and old.kind == new.kind:
        yield (), apply("eq", old.length, new.length)
        in_range = apply("ge", old.position, 0), apply("lt", old.position, old.length)
        for inside, conclusion in _equalities(old.element, new.element, equal):
            yield (*in_range, *inside), conclusion
    elif kinds == (Tree, Row):
        yield from _equalities(new, old, equal)
    elif kinds == (Row, Tree) and old.kind == new.kind:
        yield (), apply("eq", old.length, len(new.parts))
        for at, part in enumerate(new.parts):
            element = _substituted(old.element, {old.position: ir.const(at)})
            yield from _equalities(element, part, equal)
    else:
        is_constant = not {Node, Tree, Row} & {*kinds}
        yield (), ir.const(is_constant and repr(old) == repr(new))


def _substituted(shape: Any, values: Mapping[Node, Node]) -> Any:
    if isinstance(shape, Node):
        return ir.substitute(shape, values)
    if not isinstance(shape, tuple):
        return shape
    parts = [_substituted(each, values) for each in shape]
    return tuple(parts) if type(shape) is tuple else type(shape)(*parts)


def _equal(old: Node, new: Node) -> Node:
    are_numbers = {old.type, new.type} <= {"int", "real"}
    return apply("eq", old, new) if are_numbers or old.type == new.type else FALSE


def _equal_with_type(old: Node, new: Node) -> Node:
    return apply("and", apply("eq", _is_float(old), _is_float(new)), _equal(old, new))


def _is_float(root: Node) -> Node:
    """Where a number is a float, since a branch may have put an int in a float's place."""

    def visit(node: Node, floats: list[Node]) -> Node:
        if node.type != "real":
            return FALSE
        if node.op == "ite":
            return apply("ite", node.args[0], floats[1], floats[2])
        if node.op in _CHOICES:
            takes_second = apply("lt" if node.op == "min" else "gt", *node.args[::-1])
            return apply("ite", takes_second, floats[1], floats[0])
        if node.op == "pow":
            return ir.disjunction([*floats, apply("lt", node.args[1], 0)])
        return ir.disjunction(floats) if node.op in _FLOAT_IF_ANY_IS else TRUE

    return ir.fold(root, visit)


def _is_bitwise(old: Graphs, new: Graphs, session: ProofSession) -> bool:
    """Whether both do the same float operations on each input, whatever those come to."""
    if any(each.op == "library" or each.binds for each in (*old.nodes, *new.nodes)):
        return False  # two libraries or two loops with one meaning may round in two ways
    unknowns: dict[Node, Node] = {}
    done: dict[Node, Node] = {}

    def unrounded(node: Node) -> Node:
        is_exact = node.op in ("var", "const", "item", "ite", "neg", "abs", *_CHOICES)
        return node if is_exact or node.type != "real" else unknowns.setdefault(node, ir.fresh())

    for duty in _duties(old, new, cache(_same_operations)):
        roots = (ir.rewrite(each, unrounded, done) for each in (duty.conclusion, *duty.assumptions))
        goal = Goal(next(roots), old.box).assuming(*roots)
        if not isinstance(session.prove(goal), Proof):
            return False
    return True


def _same_operations(old: Node, new: Node) -> Node:
    """Where two values come from the same operations on the same operands."""

    @cache
    def same(first: Node, second: Node) -> Node:
        if first is second:
            return TRUE
        if "real" not in (first.type, second.type):
            return _equal(first, second)
        for one, other in ((first, second), (second, first)):
            if one.op in _CHOICES:
                return same(ir.instantiate(ir.OPS[one.op].means, one.args), other)
            if one.op == "ite":
                return apply("ite", one.args[0], same(one.args[1], other), same(one.args[2], other))
        if first.op != second.op or not first.args or len(first.args) != len(second.args):
            return FALSE
        orders = [second.args, second.args[::-1]] if first.op in ("add", "mul") else [second.args]
        return ir.disjunction(ir.conjunction(map(same, first.args, each)) for each in orders)

    try:
        return same(old, new)
    except RecursionError:
        return FALSE


def condition_of(
    pairs: Sequence[Pair], differing: Sequence[Outcome], seconds: float, progress: Any = None
) -> str:
    """Conditions outside which the versions are proven the same; empty if none is found."""
    session = ProofSession(budgets.EFFORT, Shared(deadline=time.monotonic() + seconds))
    first = differing[0]
    found = []
    for name in pairs[0][0].fixed:
        elsewhere = [pair for pair in pairs if pair[0].fixed[name] != first.point[name]]
        is_shared = all(each.point[name] == first.point[name] for each in differing)
        if elsewhere and is_shared and _are_same(elsewhere, TRUE, session):
            found.append(f"{name} == {first.point[name]!r}")
    narrowing: list[Node] = []
    for test in _tests_true_of(pairs, differing)[: budgets.MAX_CONDITIONS]:
        if _is_new(test, narrowing, pairs[0][0], session) and _are_same(
            pairs, apply("not", test), session
        ):
            narrowing = [e for e in narrowing if _is_new(e, [test], pairs[0][0], session)] + [test]
    return " and ".join([*found, *map(ir.show, narrowing)][:3])


def _is_new(test: Node, known: Sequence[Node], graphs: Graphs, session: ProofSession) -> bool:
    goal = _goal(graphs, Duty(tuple(known), test, ""))
    return not isinstance(session.prove(goal, budgets.CONDITION_EFFORT), Proof)


def _are_same(pairs: Sequence[Pair], where: Node, session: ProofSession) -> bool:
    outcomes: Iterator[Proof | Disproof | None] = (
        session.prove(_goal(old, duty, where), budgets.CONDITION_EFFORT)
        for old, new in pairs
        for duty in _duties(old, new, _equal_with_type)
    )
    return all(isinstance(each, Proof) for each in outcomes)


def _tests_true_of(pairs: Sequence[Pair], differing: Sequence[Outcome]) -> list[Node]:
    """Short comparisons from the code that hold at each of these runs; those of one side first."""
    sides = [[node for pair in pairs for node in _comparisons(pair[side])] for side in (0, 1)]
    shared = set(sides[0]) & set(sides[1])
    tests = sorted(
        dict.fromkeys([*sides[0], *sides[1]]),
        key=lambda t: (t in shared, t.op not in ("eq", "ne"), len(ir.show(t))),
    )
    values = [ir.float_evaluator(tests)(each.env) for each in differing]
    return [
        test if values[0][at] else apply("not", test)
        for at, test in enumerate(tests)
        if all(row[at] is values[0][at] and type(row[at]) is bool for row in values)
    ]


def _test_in(node: Node) -> Node:
    """The comparison that an operation makes, or else the node itself."""
    if node.op == "abs":
        return apply("lt", node.args[0], 0)
    test = apply("lt", *node.args[::-1]) if node.op in _CHOICES else node
    is_backwards = test.op in MIRRORED and not test.args[0].free
    return apply(MIRRORED[test.op], *test.args[::-1]) if is_backwards else test


def _comparisons(graphs: Graphs) -> Iterator[Node]:
    roots = [*graphs.tests, *(each.condition for each in graphs.endings), *nodes_in(graphs.returns)]
    for part in ir.postorder(roots, lambda each: not each.binds):
        node = _test_in(part)
        is_test = node.op in ir.COMPARISONS and node.free and node.free <= graphs.box.keys()
        if not is_test or node.height or len(ir.show(node)) > budgets.MAX_CONDITION:
            continue
        if all(ir.defined(each) is TRUE for each in ir.postorder([node])):
            yield node
