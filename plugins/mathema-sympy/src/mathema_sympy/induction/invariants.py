"""Guess invariants, keep those that support one another, and find what a loop runs down."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product

from mathema import ir
from mathema.ir import Node, apply, literal

from .. import budgets
from . import terms
from .scope import ProofScope, narrow
from .terms import comparison, comparisons, every, numeric, surface, unique

_TINY = Fraction(1, 10**30)


Carries = Callable[[Node], bool]


def inductive(guesses: Iterable[Node], step: Callable[[list[Node]], Carries]) -> list[Node]:
    """The largest set of guesses each of which `step` carries over, given them all."""
    kept = unique(guesses)[: budgets.MAX_GUESSES]
    while True:
        carries = step(kept)
        left = [each for each in kept if carries(each)]
        if len(left) == len(kept):
            return kept
        kept = left


def shown(kept: Iterable[Node]) -> str:
    """Invariants as text, less the constant bounds that earlier ones imply."""
    needed: list[Node] = []
    for each in kept:
        box = narrow(dict.fromkeys(filter(numeric, each.free), ir.Range()), needed)
        if not ir.decide(each, box):
            needed.append(each)
    return terms.quoted(needed)


def bounds(scope: ProofScope, subject: Node, ends: Iterable[Node]) -> Iterator[Node]:
    """The comparisons of a term with others that the samples bear out; the tightest constants."""
    if not numeric(subject):
        choices = (subject, apply("not", subject)) if subject.type == "bool" else ()
        yield from filter(scope.plausible, choices)
        return
    others = [each for each in unique(ends) if numeric(each) and each is not subject]
    constants = sorted({0, 1, *(each.data for each in others if each.op == "const")})
    for weak, strict, ordered in (("ge", "gt", constants[::-1]), ("le", "lt", constants)):
        ops = (weak,) if subject.type == "int" else (strict, weak)
        fits = (
            apply(op, subject, literal(end))
            for end in ordered
            for op in ops
            if op == weak or end == 0
        )
        found = list(filter(scope.plausible, fits))
        yield from found[:1]
        yield from (each for each in found[1:] if each.args[1] is terms.ZERO or weak == "ge")
        relative = (apply(weak, subject, each) for each in others if each.op != "const")
        yield from filter(scope.plausible, relative)


def limits(scope: ProofScope, *roots: Node) -> list[Node]:
    """The finite ends of the ranges of these terms, as constants."""
    ends = [end for each in roots if numeric(each) for end in scope.simplify.bounds(each)]
    return [literal(end) for end in ends if abs(end) < math.inf]


def accumulated(claim: Node, result: Node, moved: Mapping[Node, Node]) -> Iterator[Node]:
    """What is left to do, combined with what is done: the claim as an accumulator keeps it.

    `moved` takes each input to the state that starts from it.
    """
    sides = [side for _, *pair in comparisons(claim) for side in pair if result not in side.free]
    sides += [each for each in surface(claim) if each.op == "gcd" and result not in each.free]
    for side in unique(sides):
        if not side.free.isdisjoint(moved):
            yield apply("eq", ir.substitute(side, moved), side)
    if numeric(result):
        for rest in unique([*moved.values(), *ir.substitute_all(sides, moved)]):
            if numeric(rest) and result not in rest.free and rest.free & set(moved.values()):
                for op in ("add", "mul") if rest.type in (result.type, "int") else ():
                    yield ir.substitute(claim, {result: apply(op, result, rest)})


def euclidean(steps: Mapping[Node, Node]) -> Iterator[tuple[Node, ...]]:
    """Pairs of whole states of which one is reduced by the other, which keeps their gcd."""
    for each in surface(*steps.values()):
        pair = tuple(state for state in steps if state in each.args)
        if each.op in ("mod", "sub") and each.type == "int" and len(pair) == 2:
            yield pair


def brackets(state: Node, step: Node) -> Iterator[Node]:
    """A value is stored only when it passes a test, so the state may always pass it too."""
    for each in surface(step):
        found = comparison(each.args[0]) if each.op == "ite" else None
        if found is None or found[0] not in ("lt", "le"):
            continue
        for new in each.args[1:]:
            for stored in [new, *(new.args[:1] if new.type == "int" else ())]:
                left, right = ir.substitute_all(found[1:], {stored: state})
                if stored.args and (left, right) != found[1:]:
                    yield from (apply(op, left, right) for op in ("lt", "gt", "le", "ge"))


def equations(scope: ProofScope, atoms: Sequence[Node]) -> list[Node]:
    """Polynomial equations of degree up to 2 between the atoms that every sample satisfies."""
    from flint import fmpq_mat
    from mathema.ir.polynomials import fraction, rational

    atoms = [each for each in unique(atoms) if numeric(each)][: budgets.MAX_EQUATION_ATOMS]
    values = unique(tuple(scope.value(atom, s) for atom in atoms) for s in scope.samples)
    rows = [row for row in values if all(isinstance(v, int | Fraction) for v in row)]
    found: list[Node] = []
    for degree in (1, 2):
        places = range(len(atoms))
        columns = [c for d in range(degree + 1) for c in combinations_with_replacement(places, d)]
        if len(rows) < len(columns) + 3:
            break
        scope.work.spend(len(rows) * len(columns) * budgets.PER_MATRIX_ENTRY)
        cells = [Fraction(math.prod(row[i] for i in c)) for row in rows for c in columns]
        entries = [rational(cell) for cell in cells]
        matrix, rank = fmpq_mat(len(rows), len(columns), entries).rref()
        pivots = [next(j for j in range(len(columns)) if matrix[i, j]) for i in range(rank)]
        monomials = [terms.product(atoms[i] for i in column) for column in columns]
        dependent = [j for j in range(len(columns)) if j not in pivots]
        for j in dependent:
            weights = [fraction(matrix[i, j]) for i in range(rank)]
            difference = terms.polynomial(monomials[j])
            for weight, pivot in zip(weights, pivots, strict=True):
                part = terms.scaled(terms.polynomial(monomials[pivot]), -weight)
                difference = terms.plus(difference, part)
            is_simple = all(w.denominator < budgets.MAX_EQUATION_DENOMINATOR for w in weights)
            if is_simple and len(difference) <= budgets.MAX_EQUATION_TERMS:
                found.append(apply("eq", terms.written(terms.cleared(difference)), 0))
        # What a linear equation fixes would only repeat that equation, times each other atom.
        free = [i for i in places if i + 1 not in dependent]
        atoms, rows = [atoms[i] for i in free], [tuple(row[i] for i in free) for row in rows]
    return found[: budgets.MAX_EQUATIONS]


def ranking(
    tests: Sequence[Node],
    states: Sequence[Node],
    moves: Sequence[tuple[ProofScope, Mapping[Node, Node]]],
) -> Node | None:
    """A measure that is never negative and that each move lowers by a fixed amount or more.

    A move is the scope in which it is made, and the next value of each state.
    """
    measures = []
    for op, left, right in comparisons(*tests):
        signed = [terms.canonical(apply("sub", *pair)) for pair in ((right, left), (left, right))]
        measures += signed if op in ("lt", "le") else [apply("abs", signed[1])]
    sizes = [apply("abs", each) for each in states if numeric(each)]
    measures += [*sizes, *(apply("add", *pair) for pair in combinations(sizes, 2))]
    fixed = [v for v in ir.variables(*tests) if v.type == "real" and v not in states]
    amounts = [ir.const(_TINY), *(apply("mul", _TINY, each) for each in fixed)]
    for measure, amount in product(unique(measures), amounts):
        if measure.free.isdisjoint(states) or (measure.type == "int" and amount.free):
            continue
        needed = []
        for scope, following in moves:
            fall = apply("sub", measure, ir.substitute(measure, following))
            falls = apply("ge", fall, 1 if measure.type == "int" else amount)
            needed.append((scope, every(apply("gt", amount, 0), falls, apply("ge", measure, 0))))
        if all(s.plausible(c) for s, c in needed) and all(s.lemma(c) for s, c in needed):
            return measure
    return None
