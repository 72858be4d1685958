"""Prove an equation from other equations: branch by branch, it must lie in their ideal.

flint computes the Gröbner basis. Any term that is not a sum or a product is an unknown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import lcm
from typing import Any, NamedTuple

from mathema import ir
from mathema.ir import Node, apply
from mathema.plugin import Proof

from .. import budgets
from . import arithmetic, terms
from .scope import ProofScope
from .terms import Polynomial, comparison, numeric, quoted, surface, unique

Settle = Callable[[ProofScope, Node], Proof | None]


class Equation(NamedTuple):
    """A term that is 0 if a condition holds."""

    zero: Node
    condition: Node = ir.TRUE


def applies(scope: ProofScope, conclusion: Node) -> bool:
    """Whether this is an equation with products, on which an assumed one may bear."""
    zero = _zero(conclusion)
    known = [each for each in map(_zero, scope.assumptions) if each is not None]
    if zero is None or not any(each.free & zero.free for each in known):
        return False
    return any(
        n.op in ("mul", "pow", "ipow") and sum(bool(a.free) for a in n.args) + (n.op != "mul") > 1
        for n in surface(zero, *known)
    )


def prove(scope: ProofScope, conclusion: Node, settle: Settle) -> Proof | None:
    """`settle` proves side conditions, and the branches that algebra leaves."""
    forks = unique(n.args[0] for n in surface(conclusion) if n.op == "ite" and numeric(n))
    if len(forks) > budgets.MAX_IDEAL_FORKS or not _by_cases(scope, conclusion, settle):
        return None
    sketch = f"{quoted([conclusion])} is a combination of the equations that are known"
    return Proof("polynomial ideals", sketch)


def _by_cases(scope: ProofScope, conclusion: Node, settle: Settle, is_branch: bool = False) -> bool:
    fork = next((n.args[0] for n in surface(conclusion) if n.op == "ite" and numeric(n)), None)
    if fork is None:
        is_shown = conclusion is ir.TRUE or _follows(scope, conclusion, settle)
        return is_shown or bool(is_branch and settle(scope, conclusion))
    for value, case in ((ir.TRUE, fork), (ir.FALSE, apply("not", fork))):
        inside = scope.replacing({fork: value}).assuming(case)
        if not _by_cases(inside, inside.put(conclusion, {fork: value}), settle, True):
            return False
    return True


def _zero(condition: Node) -> Node | None:
    """A term that is 0 just where an equation holds, or one of several."""
    parts = [comparison(each) for each in _disjuncts(condition)]
    gaps = [apply("sub", *each[1:]) for each in parts if each and each[0] == "eq"]
    return terms.product(gaps) if gaps and len(gaps) == len(parts) else None


def _disjuncts(condition: Node) -> list[Node]:
    return [apply("not", each) for each in ir.conjuncts(apply("not", condition))]


def _follows(scope: ProofScope, conclusion: Node, settle: Settle) -> bool:
    zero = _zero(conclusion)
    if zero is None:
        return False
    found = unique(_equations(scope, conclusion))
    sure = [each for each in found if each.condition is ir.TRUE]
    if _in_ideal(scope, zero, sure):
        return True
    likely = [each for each in found if each not in sure and scope.plausible(each.condition)]
    likely = likely[: budgets.MAX_SIDE_CONDITIONS]
    while likely and _in_ideal(scope, zero, [*sure, *likely]):
        needed = likely
        for each in reversed(likely):
            others = [other for other in needed if other is not each]
            needed = others if _in_ideal(scope, zero, [*sure, *others]) else needed
        failed = next((each for each in needed if not settle(scope, each.condition)), None)
        if failed is None:
            return True
        likely = [each for each in likely if each is not failed]
    return False


def _equations(scope: ProofScope, conclusion: Node) -> Iterator[Equation]:
    """The equations in sight. A condition is never trusted: it is proven if it is needed."""
    nodes = surface(conclusion, *scope.assumptions)
    divisions = unique(n.args for n in nodes if n.op in ("floordiv", "mod"))
    for x, y in divisions:
        whole = apply("add", apply("mul", y, apply("floordiv", x, y)), apply("mod", x, y))
        yield Equation(apply("sub", x, whole), scope.simplify(apply("ne", y, 0)))
    powers = [each for each in nodes if arithmetic.is_power(each)]
    for fact in (*scope.assumptions, *map(scope.simplify, arithmetic.recurrences(scope, powers))):
        *unless, last = _disjuncts(fact) or [fact]
        if (zero := _zero(fact)) is not None:
            yield Equation(zero)
        elif (zero := _zero(last)) is not None:
            yield Equation(zero, scope.simplify(apply("not", ir.disjunction(unless))))
    # A remainder, or the gap in an inequality, may be left with one value.
    tight = [apply("mod", x, y) for x, y in divisions if y.op == "const"]
    orders = filter(None, map(comparison, scope.assumptions))
    tight += [apply("sub", right, left) for op, left, right in orders if op in ("lt", "le")]
    for term in tight:
        values = {scope.value(term, sample) for sample in scope.samples} - {None}
        if len(values) == 1 and (term.op == "mod" or values <= {0, 1}) and term.type == "int":
            value = ir.literal(values.pop())
            yield Equation(apply("sub", term, value), scope.simplify(apply("eq", term, value)))


def _in_ideal(scope: ProofScope, zero: Node, known: Sequence[Equation]) -> bool:
    from flint import fmpz_mpoly_ctx, fmpz_mpoly_vec

    target, *given = (terms.polynomial(each) for each in (zero, *(e.zero for e in known)))
    atoms = unique(a for each in (target, *given) for m in each for a, _ in terms.factors(m))
    size = sum(map(len, (target, *given)))
    if not target or len(atoms) > budgets.MAX_IDEAL_ATOMS or size > budgets.MAX_IDEAL_TERMS:
        return not target
    scope.work.spend(budgets.groebner(size))
    ring = fmpz_mpoly_ctx.get(("x", max(len(atoms), 1)), "degrevlex")

    def whole(polynomial: Polynomial) -> dict[tuple[int, ...], int]:
        scale = lcm(*(c.denominator for c in polynomial.values()))
        return {
            tuple(dict(monomial).get(atom, 0) for atom in atoms or [zero]): int(c * scale)
            for monomial, c in polynomial.items()
        }

    generators = [ring.from_dict(whole(each)) for each in given if each]
    if not generators:
        return False
    # A basis that is cut short still lies in the ideal, so a remainder of 0 is a proof.
    basis, _ = fmpz_mpoly_vec(generators, ring).buchberger_naive(limits=budgets.GROEBNER_LIMITS)
    polynomial: Any = ring.from_dict(whole(target))  # flint's stubs lack the method
    return bool(polynomial.reduction_primitive_part(basis).is_zero())
