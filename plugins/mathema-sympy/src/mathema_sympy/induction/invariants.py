"""Guess invariants, keep those that support one another, and find what a loop runs down."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from mathema import ir
from mathema.ir import Node, apply, literal

from .. import budgets
from . import terms
from .folds import Loop
from .scope import ProofScope, narrow
from .terms import comparison, comparisons, numeric, surface, unique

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


def bounds(
    scope: ProofScope, subject: Node, ends: Iterable[Node], strictly: bool = False
) -> Iterator[Node]:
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
        for other in (each for each in others if each.op != "const"):
            ops = (strict, weak) if strictly and subject.type == other.type == "int" else (weak,)
            yield from filter(scope.plausible, (apply(op, subject, other) for op in ops))


def limits(scope: ProofScope, *roots: Node) -> list[Node]:
    """The finite ends of the ranges of these terms, as constants."""
    ends = [end for each in roots if numeric(each) for end in scope.simplify.bounds(each)]
    return [literal(end) for end in ends if abs(end) < math.inf]


def accumulated(
    claim: Node, result: Node, moved: Mapping[Node, Node], weights: Sequence[Node] = ()
) -> Iterator[Node]:
    """What is left to do, combined with what is done: the claim as an accumulator keeps it.

    `moved` takes each input to the state that starts from it. What is left may have a weight.
    """
    sides = [side for _, *pair in comparisons(claim) for side in pair if result not in side.free]
    sides += [each for each in surface(claim) if each.op == "gcd" and result not in each.free]
    for side in unique(sides):
        if not side.free.isdisjoint(moved):
            yield apply("eq", ir.substitute(side, moved), side)
    if numeric(result):
        for rest in unique([*moved.values(), *ir.substitute_all(sides, moved)]):
            if numeric(rest) and result not in rest.free and rest.free & set(moved.values()):
                weighed = (("add", apply("mul", each, rest)) for each in weights)
                for op, part in (("add", rest), ("mul", rest), *weighed):
                    yield ir.substitute(claim, {result: apply(op, result, part)})


def divided(state: Node, loop: Loop) -> Iterator[Node]:
    """A state that each turn divides by one number is its start over that number's power."""
    step = loop.steps[state]
    if step.op == "floordiv" and step.type == "int" and step.args[0] is state:
        divisor, start = step.args[1], loop.starts[state]
        if divisor.free.isdisjoint([loop.turn, *loop.steps]):
            power = apply("ipow", divisor, loop.turn)
            yield apply("le", apply("mul", state, power), start)
            yield apply("lt", start, apply("mul", apply("add", state, 1), power))


def derived(state: Node, steps: Mapping[Node, Node]) -> Iterator[Node]:
    """A state that is computed from the new values of others stays in step with them."""
    others = {step: each for each, step in steps.items() if each is not state and step.free}
    parts = surface(steps[state])
    used = {step: each for step, each in others.items() if step in parts and step.type == each.type}
    formula = ir.substitute(steps[state], used)
    if used and numeric(state) and state not in formula.free:
        yield apply("eq", state, formula)


def euclidean(steps: Mapping[Node, Node]) -> Iterator[tuple[Node, ...]]:
    """Pairs of whole states of which one is reduced by the other, which keeps their gcd."""
    for each in surface(*steps.values()):
        pair = tuple(state for state in steps if state in each.args)
        if each.op in ("mod", "sub") and each.type == "int" and len(pair) == 2:
            yield pair


def sides_kept(scope: ProofScope, *roots: Node) -> Iterator[Node]:
    """A term that is compared with another may never pass it."""
    for op, left, right in comparisons(*roots):
        if op in ("eq", "ne") or left.type == right.type == "int":
            yield from filter(scope.plausible, (apply(op, left, right) for op in ("le", "ge")))


def brackets(state: Node, step: Node) -> Iterator[Node]:
    """A value is stored only when it passes a test, so the state may always pass it too."""
    for each in surface(step):
        found = comparison(each.args[0]) if each.op == "ite" else None
        if found is None or found[0] not in ("lt", "le"):
            continue
        for new in each.args[1:]:
            for stored in filter(numeric, [new, *(new.args[:1] if new.type == "int" else ())]):
                left, right = ir.substitute_all(found[1:], {stored: state})
                if stored.args and (left, right) != found[1:]:
                    yield from (apply(op, left, right) for op in ("lt", "gt", "le", "ge"))
