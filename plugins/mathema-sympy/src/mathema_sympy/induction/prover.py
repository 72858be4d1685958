"""The entry points, and the order in which the methods are tried."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from mathema import ir
from mathema.ir import Node, apply, implies
from mathema.plugin import Goal, Proof, Session

from .. import budgets
from . import arithmetic, ideals, loops, recursion
from .inequalities import (
    apply_inequalities,
    bound_logarithms,
    compare_termwise,
    compare_with_wholes,
)
from .reductions import ReductionFacts, is_flat
from .rolling import rolled
from .scope import Exhausted, ProofScope, Reduced, Work
from .simplify import body
from .terms import iterations, quoted, surface, unique
from .unrolling import unrolled

# The dearer facts that are tried in turn for the goal itself, for a lemma, and for any deeper one.
_STAGES: tuple[Sequence[Callable[[ReductionFacts], None]], ...] = (
    (compare_with_wholes, compare_termwise, apply_inequalities, bound_logarithms),
    (compare_with_wholes, compare_termwise),
    (),
)


def prove(goal: Goal, session: Session) -> Proof | None:
    """Prove a goal about loops, recursion or reductions."""
    nodes = list(ir.postorder(goal.nodes))
    if len(nodes) > budgets.MAX_GOAL_NODES or any(each.op in ir.NOT_VALUES for each in nodes):
        return None
    work = Work(session, establish)
    try:
        work.spend(len(nodes) * budgets.PER_NODE_SIMPLIFIED)
        scope = ProofScope.of(_focused(goal), work)
        conclusion = scope.simplify(goal.conclusion)
        proof = establish(scope, conclusion) if scope.plausible(conclusion) else None
    except Exhausted:
        return None
    return proof and _introduced(proof, scope, goal.conclusion)


def _introduced(proof: Proof, scope: ProofScope, conclusion: Node) -> Proof:
    """The proof, led by what simplifying the conclusion did."""
    results = unique(scope.simplify(each) for each in surface(conclusion) if each.op == "get")
    solved = [each for each in results if not iterations(each)][-2:]
    if solved and proof.method != "induction":
        sketch = f"by induction on its turns, the loop computes {quoted(solved)}"
        return Proof("closed form", sketch, (proof,))
    if proof.sketch or proof.steps:
        return proof
    return Proof("algebra", f"{quoted([conclusion])} is evident once its terms are simplified")


def prove_iterated(goal: Goal, session: Session) -> Proof | None:
    """Prove a goal with no binder, but with whole powers, factorials or gcds that vary."""
    if any(each.height for each in goal.nodes):
        return None
    found = any(arithmetic.is_iterated(n) or n.op == "lshift" for n in surface(goal.conclusion))
    return prove(goal, session) if found else None


def prove_repeated(goal: Goal, session: Session) -> Proof | None:
    """Prove a goal in which a loop with a branch has been written out."""
    if len(surface(goal.conclusion)) > budgets.MAX_GOAL_NODES:
        return None
    conclusion = rolled(goal.conclusion)
    return None if conclusion is goal.conclusion else prove(goal.showing(conclusion), session)


def _focused(goal: Goal) -> Goal:
    """The goal less what it assumes of other loops, which is mostly that they did not fail."""
    own = set(iterations(goal.conclusion))
    kept = [each for each in goal.assumptions if own.issuperset(iterations(each))]
    # So is what it assumes of deeply nested reductions, which breeds more facts than are of use.
    return replace(goal, assumptions=tuple(a for a in kept if iterations(a) or a.height < 3))


def establish(scope: ProofScope, conclusion: Node) -> Proof | None:
    """Prove a simplified conclusion, part by part."""
    proofs = []
    for part in ir.conjuncts(conclusion):
        proof = _by_shape(scope, part)
        if proof is None:
            return None
        proofs.append(proof)
    method = next((each.method for each in proofs if each.method != "bounds"), "bounds")
    return proofs[0] if len(proofs) == 1 else Proof(method, "", tuple(proofs))


def _by_shape(scope: ProofScope, conclusion: Node) -> Proof | None:
    """Move what a conclusion supposes into the scope, where lemmas can use it."""
    if conclusion in scope.assumptions:
        return Proof("bounds", "")
    negated = conclusion.op == "not"
    inner = conclusion.args[0] if negated else conclusion
    if inner.op == ("any" if negated else "all"):
        inside, index = scope.at_index(inner.args[1])
        term = apply("not", body(inner, index)) if negated else body(inner, index)
        proof = establish(inside, inside.simplify(term))
        return proof and Proof(proof.method, "take an arbitrary index i", (proof,))
    denials = _denials(conclusion)
    light = [each for each in denials if not each.height]
    if light and len(light) < len(denials):
        inside = scope.assuming(*light)
        rest = ir.disjunction(apply("not", each) for each in denials if each.height)
        return establish(inside, inside.simplify(rest))
    if found := iterations(conclusion):
        return _without(scope, conclusion, found[0])
    if proof := _at_any_index(scope, conclusion):
        return proof
    if ideals.applies(scope, conclusion) and (proof := ideals.prove(scope, conclusion, _briefly)):
        return proof
    if scope.depth:
        attempts = (_from_facts(each, conclusion) for each in _widening(scope, conclusion))
        return next(filter(None, attempts), None)
    proof = _from_facts(scope, conclusion)
    return proof if proof or scope.hurried else _by_induction(scope, conclusion)


def _briefly(scope: ProofScope, conclusion: Node) -> Proof | None:
    """Hand over a side condition or a branch, with a lemma's effort."""
    inside = replace(scope, depth=scope.depth + 1, hurried=True)
    attempts = (_from_facts(each, conclusion) for each in _widening(inside, conclusion))
    return (
        Proof("bounds", "")
        if conclusion in scope.assumptions
        else next(filter(None, attempts), None)
    )


def _at_any_index(scope: ProofScope, conclusion: Node) -> Proof | None:
    """What is true of every term of an extreme is true of it. This spares nested facts."""
    for each in surface(conclusion):
        if each.op not in ("least", "greatest") or is_flat(each):
            continue
        inside, index = replace(scope, hurried=True).at_index(each.args[1])
        general = inside.put(conclusion, {each: body(each, index)})
        is_likely = inside.samples and inside.plausible(general)
        if is_likely and scope.lemma(apply("ge", each.args[1], 1)):
            proof = establish(inside, general)
            sketch = f"{quoted([each])} is one of its terms, so take an arbitrary one"
            return proof and Proof(proof.method, sketch, (proof,))
    return None


def _widening(scope: ProofScope, lemma: Node) -> Iterator[ProofScope]:
    """For a lemma with no sum or power: the scope without those, then whole if they bear on it."""
    heavy = [each for each in scope.assumptions if _is_heavy(each)]
    if heavy and not _is_heavy(lemma):
        yield replace(scope, assumptions=tuple(a for a in scope.assumptions if a not in heavy))
        if all(v.type == "seq" for each in heavy for v in each.free & lemma.free):
            return
    yield scope


def _is_heavy(condition: Node) -> bool:
    return any(n.op in ("sum", "prod") or arithmetic.is_iterated(n) for n in surface(condition))


def _denials(condition: Node) -> list[Node]:
    """Conditions that all hold just where this one fails."""
    return ir.conjuncts(apply("not", condition))


def _without(scope: ProofScope, conclusion: Node, binder: Node) -> Proof | None:
    """Put what is known of a loop or a recursion in its place, and prove what is left."""
    for reduced in _reductions(scope, conclusion, binder):
        proof = establish(reduced.scope, reduced.conclusion)
        if proof:
            return Proof(reduced.method, reduced.sketch, (proof,))
    return None


def _reductions(scope: ProofScope, conclusion: Node, binder: Node) -> Iterator[Reduced]:
    """A short try with each description, then a long one with the fullest, then unrolling."""
    fullest = None
    for fullest in (loops if binder.op == "loop" else recursion).describe(
        scope, conclusion, binder
    ):
        yield replace(fullest, scope=replace(fullest.scope, hurried=True))
    if fullest and not scope.hurried:
        yield fullest
    yield from unrolled(scope, conclusion, binder)


def _from_facts(scope: ProofScope, conclusion: Node) -> Proof | None:
    """Hand over the goal with the facts about its reductions, adding dearer ones as needed."""
    facts, known = ReductionFacts(scope, conclusion), -1
    stages = _STAGES[min(scope.depth, len(_STAGES) - 1)] if facts.seen else ()
    for stage in (None, *stages):
        if stage:
            stage(facts)
        if len(facts.facts) > known and (proof := _hand_over(facts, budgets.LEMMA_EFFORT)):
            return proof
        known = len(facts.facts)
    return None if scope.hurried else _hand_over(facts, budgets.FINAL_EFFORT)


def _hand_over(facts: ReductionFacts, effort: int) -> Proof | None:
    scope, nodes = facts.scope, facts.nodes()
    hidden = [each for each in nodes if arithmetic.is_iterated(each)]
    laws = [scope.simplify(each) for each in arithmetic.facts(scope, nodes)]
    proof = scope.ask(facts.conclusion, [*facts.facts, *laws], hidden, effort)
    names = unique("powers" if arithmetic.is_power(each) else each.op for each in hidden)
    rules = [*facts.rules, *(f"the laws of {name} apply" for name in names)]
    curved = [each for each in nodes if each.op in ("exp", "log") and each.free]
    rests = [each for each in nodes if each.op == "mod" and each.args[1].free]
    if proof is None and (curved or rests):
        more = [*arithmetic.tangents(curved), *map(arithmetic.remainder, rests)]
        known = [*facts.facts, *laws, *map(scope.simplify, more)]
        proof = scope.ask(facts.conclusion, known, [*hidden, *curved, *rests], effort)
    if proof is None and hidden and effort == budgets.FINAL_EFFORT:
        proof = scope.ask(facts.conclusion, facts.facts, (), effort)
    if proof is None or not rules:
        return proof
    method = "sums and extrema" if facts.rules else proof.method
    lead = "at every length: " if facts.rules else ""
    sketch = f"{lead}{'; '.join(rules)}. {quoted([facts.conclusion])} follows by {proof.method}"
    return Proof(method, sketch)


def _by_induction(scope: ProofScope, conclusion: Node) -> Proof | None:
    """Induction on a whole variable that is a count, an exponent or a factorial's operand."""
    counts = [
        each.args[1] if each.op != "factorial" else each.args[0]
        for each in surface(conclusion)
        if each.op in ("sum", "prod", "factorial") or arithmetic.is_power(each)
    ]
    for n in ir.variables(*counts)[: budgets.MAX_INDUCTIONS]:
        low = scope.simplify.bounds(n)[0]
        if n.type != "int" or low == -math.inf:
            continue
        about = ir.conjunction(each for each in scope.assumptions if n in each.free)
        previous = ir.substitute(implies(about, conclusion), {n: apply("sub", n, 1)})
        later = (
            replace(scope, depth=1, hurried=True).assuming(apply("gt", n, low)).assuming(previous)
        )
        first = replace(scope, depth=1, hurried=True, samples=()).replacing({n: ir.const(low)})
        if not establish(first, first.put(conclusion, {n: ir.const(low)})):
            continue
        if step := establish(later, later.simplify(conclusion)):
            name = ir.show(n)
            sketch = (
                f"by induction on {name}: {quoted([conclusion])} holds at {name} = {low}, "
                f"and follows at {name} from {name} - 1"
            )
            return Proof("induction", sketch, (step,))
    return None
