"""Dearer facts about reductions: each is guessed from samples, and rests on a lemma."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from mathema import ir
from mathema.ir import Node, apply, defined, implies

from . import terms
from .reductions import ReductionFacts, expansion, offset, summed
from .scope import ProofScope, successor
from .simplify import body, recount
from .terms import ONE, ZERO, every, surface, unique


def compare_with_wholes(known: ReductionFacts) -> None:
    """Bound each sum by a sum that it is a slice of."""
    for total in [each for each in known.seen if each.op == "sum"]:
        count = total.args[1]
        _, index = known.scope.declare("i", "int")
        for whole in known.rising:
            start = _start(known, total, whole, index)
            if start is not None:
                end = apply("add", start, count)
                fits = every(apply("ge", start, 0), apply("le", end, whole.args[1]))
                rule = "a slice of terms that are not negative sums to no more than them all"
                known.add(implies(fits, apply("le", total, whole)), rule)


def _start(known: ReductionFacts, part: Node, whole: Node, index: Node) -> Node | None:
    """Where one sum's terms begin among another's, if they are a run of them."""
    term = known.term(part, index)
    places = offset(term, index), offset(known.term(whole, index), index)
    if part is whole or places[0] is None or places[1] is None:
        return None
    start = terms.canonical(apply("sub", places[0], places[1]))
    if index in start.free or start.type != "int":
        return None
    return start if known.term(whole, apply("add", index, start)) is term else None


def compare_termwise(known: ReductionFacts) -> None:
    """Write each comparison in the conclusion as one sum, and find the sign of its terms."""
    sums = [each for each in surface(known.conclusion) if each.op == "sum"]
    expanded = {each: expansion(known.scope, each) for each in sums}
    for _, left, right in terms.comparisons(known.conclusion):
        for difference in _alternatives(apply("sub", left, right)):
            for form in unique([ir.substitute(difference, expanded), difference]):
                if _signed(known, terms.cleared(terms.polynomial(form))):
                    break
    known.saturate()


def _signed(known: ReductionFacts, whole: terms.Polynomial) -> bool:
    sums = unique(a for m in whole for a, _ in terms.factors(m) if a.op == "sum")
    if not sums:
        return False
    count = sums[0].args[1]
    sums = [each for each in sums if each.args[1] is count]

    def share(index: Node) -> Node:
        """The term at this index of a sum that equals `count` times the whole."""
        result = ZERO
        for monomial, coefficient in whole.items():
            powers = dict(monomial)
            chosen, factor = next((each for each in sums if each in powers), None), ONE
            if chosen is not None:
                powers[chosen] -= 1
                factor = apply("mul", count, body(chosen, index))
            rest = terms.written({frozenset(p for p in powers.items() if p[1]): coefficient})
            result = apply("add", result, apply("mul", rest, factor))
        parts = terms.polynomial(result)
        if all(count in dict(monomial) for monomial in parts):  # it is positive: divide by it
            lowered = ([(a, p - (a is count)) for a, p in monomial] for monomial in parts)
            keys = [frozenset(pair for pair in pairs if pair[1]) for pairs in lowered]
            parts = dict(zip(keys, parts.values(), strict=True))
        return terms.written(parts)

    scope, index = known.scope.at_index(count)
    term = share(index)
    for op in ("eq", "lt", "gt", "le", "ge"):
        if scope.lemma(apply(op, term, 0)):
            fact = implies(apply("ge", count, 1), apply(op, terms.written(whole), 0))
            known.add(fact, f"`{ir.show(apply(op, term, 0), 80)}` holds at each index i")
            return True
    return False


def apply_inequalities(known: ReductionFacts) -> None:
    """Apply the classic inequalities between sums, and telescope products."""
    sums = [each for each in known.seen if each.op == "sum"]
    for count in unique(each.args[1] for each in sums):
        ranges = {w: size for w, size in known.witnesses.items() if w in count.free}
        inside = [terms.within(witness, size) for witness, size in ranges.items()]
        scope, index = known.scope.sampling(ranges).assuming(*inside).at_index(count)
        group = {each: known.term(each, index) for each in sums if each.args[1] is count}
        extremes = [e for e in known.seen if e.op in ("least", "greatest")]
        for fact, needed, rule in _inequalities(scope, count, group, extremes):
            if scope.samples and scope.plausible(needed) and scope.lemma(needed):
                known.add(implies(every(*inside, apply("ge", count, 1)), fact), rule)
    for each in known.seen:
        if each.op == "prod":
            _telescope(known, each)
    known.saturate()


def bound_logarithms(known: ReductionFacts) -> None:
    """Bound each sum of the conclusion by one that has a tangent in the place of a logarithm."""
    for total in [each for each in surface(known.conclusion) if each.op == "sum"]:
        count = total.args[1]
        scope, index = known.scope.at_index(count)
        term = known.term(total, index)
        logarithms = [each for each in surface(term) if each.op == "log" and index in each.free]
        for part in logarithms if scope.samples else ():
            for bound, law in _tangents(part, count):
                simpler = terms.cancelled(ir.substitute(term, {part: bound}))
                for op in ("le", "ge"):
                    if scope.assuming(law).lemma(apply(op, term, simpler)):
                        shown = (ir.show(scope.simplify(each), 40) for each in (part, bound))
                        rule = "`{}` is bounded by `{}`".format(*shown)
                        known.add(apply(op, total, summed(simpler, index, count)), rule)
    known.saturate()


def _tangents(logarithm: Node, count: Node) -> Iterator[tuple[Node, Node]]:
    """Bounds that touch a logarithm at 1 or at 1 / count, each with a law that is always true."""
    (operand,) = logarithm.args
    for scale, shift in ((ONE, ZERO), (count, apply("log", count))):
        scaled = apply("mul", scale, operand)
        positive = every(apply("gt", operand, 0), apply("gt", scale, 0))
        # 1 - 1/y <= log(y) <= y - 1, for y = scale * operand.
        for op, line in (("ge", apply("div", -1, scaled)), ("le", apply("sub", scaled, 2))):
            bound = apply("sub", apply("add", line, 1), shift)
            yield bound, implies(positive, apply(op, logarithm, bound))


def _telescope(known: ReductionFacts, product: Node) -> None:
    """A product of ratios of neighbours is the ratio of the ends."""
    count = product.args[1]
    scope, index = known.scope.at_index(count)
    so_far = recount(product, successor(index))
    for each in surface(known.term(product, index)):
        if each.op != "item" or index not in each.free:
            continue
        for first in (ir.substitute(each, {index: ir.const(i)}) for i in (0, -1)):
            for ratio in (apply("div", each, first), apply("div", first, each)):
                claim = apply("eq", so_far, ratio)
                if not scope.plausible(claim):
                    continue
                later = scope.assuming(claim, apply("lt", successor(index), count))
                opening = scope.lemma(ir.substitute(claim, {index: ZERO}))
                if opening and later.lemma(ir.substitute(claim, {index: successor(index)})):
                    whole = ir.substitute(claim, {index: apply("sub", count, 1)})
                    known.add(implies(apply("ge", count, 1), whole), "the product telescopes")
                    return


def _alternatives(term: Node, most: int = 6) -> list[Node]:
    """The values that a term can take, as its `min`, `max`, `abs` and `ite` of sums go each way."""
    pending, found = [term], list[Node]()
    while pending and len(found) < most:
        current = pending.pop()
        forks = (each for each in surface(current) if each.op in ("min", "max", "abs", "ite"))
        fork = next((f for f in forks if terms.numeric(f) and "sum" in ir.operations(f)), None)
        if fork is None:
            found.append(current)
        else:
            ways = (
                (fork.args[0], apply("neg", fork.args[0])) if fork.op == "abs" else fork.args[-2:]
            )
            pending += [ir.substitute(current, {fork: way}) for way in ways]
    return found


def _inequalities(
    scope: ProofScope, count: Node, group: dict[Node, Node], extremes: Sequence[Node]
) -> Iterator[tuple[Node, Node, str]]:
    """Facts about sums of one count, each with what the terms must satisfy and its name."""
    for a, x in group.items():
        (index,), (term, _) = ir.unbind(a)
        if x.op == term.op and term.op in ("exp", "log"):
            mean = apply("div", summed(term.args[0], index, count), count)
            bound = apply("mul", count, apply(x.op, mean))
            jensen = apply("ge" if x.op == "exp" else "le", a, bound)
            yield jensen, defined(x), "Jensen's inequality applies"
    padded = {**group, count: ONE}
    for (a, x), (b, y) in combinations(padded.items(), 2):
        for c, z in padded.items():
            if c is not a and c is not b:
                square = apply("eq", apply("mul", z, z), apply("mul", x, y))
                needed = every(square, apply("ge", x, 0), apply("ge", y, 0))
                fact = apply("le", apply("mul", c, c), apply("mul", a, b))
                yield fact, needed, "the Cauchy-Schwarz inequality applies"
    for (a, x), (b, y) in permutations(group.items(), 2):
        ends = [ir.literal(e) for e in scope.simplify.bounds(x) if abs(e) < math.inf]
        for low, high in [*combinations(ends, 2), *combinations(extremes, 2)]:
            between = apply("le", apply("mul", apply("sub", x, low), apply("sub", x, high)), 0)
            squares = apply("add", b, apply("mul", count, apply("mul", low, high)))
            fact = apply("le", squares, apply("mul", apply("add", low, high), a))
            rule = "(x - low) * (high - x) is not negative for any term x"
            yield fact, every(apply("eq", y, apply("mul", x, x)), between), rule
