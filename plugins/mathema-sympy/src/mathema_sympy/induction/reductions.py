"""What sums, products, extrema and quantifiers are known to satisfy, at every count."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce

from mathema import ir
from mathema.ir import STEPS, Node, apply, implies

from .. import budgets
from . import terms
from .arithmetic import is_power
from .scope import ProofScope, successor
from .series import closed_form
from .simplify import body
from .terms import ONE, ZERO, every, gap, surface, unique, within

_PROBE = ir.var("i#probe", "int")
_WITNESSED = {
    "least": "a minimum is attained and is at most every term",
    "greatest": "a maximum is attained and is at least every term",
    "kth": "each order statistic is one of the terms",
    "all": "`all` is checked at an arbitrary index",
    "any": "`any` is checked at an arbitrary index",
}


def summed(term: Node, index: Node, count: Node) -> Node:
    return ir.bind("sum", [index], term, count)


def expansion(scope: ProofScope, total: Node) -> Node:
    """A sum by linearity: a combination of sums of monomials, with constant factors outside."""
    (index,), (term, count) = ir.unbind(total)
    result = ZERO
    for monomial, coefficient in terms.polynomial(term).items():
        varying = frozenset(pair for pair in monomial if index in pair[0].free)
        inner = summed(terms.written({varying: Fraction(1)}), index, count)
        outer = terms.written({monomial - varying: coefficient})
        result = apply("add", result, apply("mul", outer, inner))
    return terms.canonical(scope.simplify(result))


class ReductionFacts:
    """Collects facts about the reductions in a goal, and the rules that gave them."""

    def __init__(self, scope: ProofScope, conclusion: Node) -> None:
        self.scope, self.conclusion = scope, conclusion
        self.facts: list[Node] = []
        self.rules: dict[str, None] = {}
        self.seen: list[Node] = []
        self._universals: list[tuple[Node, Callable[[Node], Node]]] = []
        self._instances: set[tuple[int, Node]] = set()
        self.witnesses: dict[Node, Node] = {}  # each with the count that it is an index below
        self.rising: list[Node] = []  # sums none of whose terms is negative
        self.saturate()

    def add(self, fact: Node, rule: str = "") -> None:
        fact = self.scope.simplify(fact)
        if fact is not ir.TRUE and fact not in self.facts:
            self.facts.append(fact)
            if rule:
                self.rules[rule] = None

    def nodes(self) -> list[Node]:
        return surface(self.conclusion, *self.scope.assumptions, *self.facts)

    def term(self, reduction: Node, index: Node) -> Node:
        return self.scope.simplify(body(reduction, index))

    def saturate(self) -> None:
        """Describe each reduction, then those that the descriptions mention, a few times over."""
        for round_ in range(budgets.FACT_ROUNDS):
            found = [n for n in self.nodes() if n.op in ir.REDUCTIONS and n not in self.seen]
            for each in found[: max(0, budgets.MAX_REDUCTIONS - len(self.seen))]:
                self.scope.work.spend(budgets.REDUCTION)
                self._describe(each)
                for other in self.seen:
                    self._relate(each, other)
                    self._relate(other, each)
                self.seen.append(each)
            self._instantiate(nested=round_ == 0)

    def _instantiate(self, nested: bool) -> None:
        """Apply what holds of every term to the indices in play.

        A term that holds a reduction of its own breeds more indices, so it gets one round only.
        """
        read = [i for each in self.nodes() if each.op == "item" for i in each.args[1:]]
        indices = unique([*self.witnesses, *read])[: budgets.MAX_INDICES]
        for position, (reduction, fact) in enumerate(self._universals):
            inner = [n for n in surface(reduction.args[0]) if n.binds and not terms.standalone(n)]
            if inner and not nested:
                continue
            count = reduction.args[1]
            ends = [ZERO, self.scope.simplify(apply("sub", count, 1))] if inner else []
            for index in unique([*indices, *ends]):
                if (position, index) not in self._instances:
                    self._instances.add((position, index))
                    self.scope.work.spend(budgets.INSTANCE)
                    self.add(implies(within(index, count), fact(index)))

    def _describe(self, each: Node) -> None:
        op, count = each.op, each.args[1]
        if op in ("sum", "prod"):
            self.add(implies(apply("le", count, 0), apply("eq", each, int(op == "prod"))))
            if self.scope.depth or op == "prod":
                single = apply("eq", each, self.term(each, ZERO))
                self.add(implies(apply("eq", count, 1), single) if is_flat(each) else ir.TRUE)
            if op == "sum":
                self._rearrange(each)
            else:
                self.add(
                    _as_factorials(each),
                    "a product of consecutive numbers is a ratio of factorials",
                )
            if not self.scope.depth or each in ir.postorder([self.conclusion]):
                self._bound(each)
            return
        self.scope, witness = self.scope.declare("j", "int")
        self.witnesses[witness] = count
        found = within(witness, count)
        attained = every(found, apply("eq", self.term(each, witness), each))
        if op in ("all", "any"):
            settled = each if op == "any" else apply("not", each)
            self.add(implies(settled, attained), _WITNESSED[op])
            self._for_all(each, lambda t: apply("or", settled, apply("eq", t, op == "all")))
        elif op == "kth":
            rank = each.args[2]
            self.add(implies(within(rank, count), attained), _WITNESSED[op])
            first, last = apply("eq", rank, 0), apply("eq", successor(rank), count)
            self._for_all(each, lambda t: implies(first, apply("le", each, t)))
            self._for_all(each, lambda t: implies(last, apply("ge", each, t)))
        else:
            self.add(implies(apply("ge", count, 1), attained), _WITNESSED[op])
            self._for_all(each, lambda t: apply("le" if op == "least" else "ge", each, t))
            self._align(each, witness)

    def _for_all(self, each: Node, fact: Callable[[Node], Node]) -> None:
        self._universals.append((each, lambda index: fact(self.term(each, index))))

    def _align(self, each: Node, witness: Node) -> None:
        """Over a slice, an element's index is not its place: say it in the elements' terms too."""
        (index,), (term, count) = ir.unbind(each)
        place = offset(term, index)
        if place is not None and place is not index:
            slope, start = terms.linear(place, index) or (Fraction(1), ZERO)
            back = apply("mul", int(slope), apply("sub", index, start))
            op = "le" if each.op == "least" else "ge"
            holds = implies(within(back, count), apply(op, each, body(each, back)))
            wide = ir.bind("all", [index], holds, apply("add", count, apply("abs", start)))
            self._universals.append((wide, lambda i: body(wide, i)))

    def _rearrange(self, each: Node) -> None:
        if (formula := closed_form(self.scope, each)) is not None:
            zero = terms.written(terms.cleared(terms.polynomial(apply("sub", formula, each))))
            fact = implies(apply("ge", each.args[1], 0), apply("eq", zero, 0))
            self.add(fact, "a sum of powers is a polynomial")
            return
        expanded = expansion(self.scope, each)
        if expanded is not each:
            self.add(apply("eq", each, expanded), "sums are linear")
            if each not in surface(expanded):
                return
        (index,), (term, count) = ir.unbind(each)
        for condition, fact, rule in _identities(each, index, term, count):
            self.add(implies(condition, fact), rule)

    def _relate(self, first: Node, second: Node) -> None:
        """Compare two reductions of the same terms."""
        if first.op != second.op or first.op in ("all", "any"):
            return
        if body(first, _PROBE) is not body(second, _PROBE):
            return
        m, n = first.args[1], second.args[1]
        if first.op == "kth":
            j, k = first.args[2], second.args[2]
            ordered = every(apply("eq", m, n), within(j, m), within(k, n), apply("le", j, k))
            self.add(implies(ordered, apply("le", first, second)))
            return
        longer_by = gap(n, m)
        for extra in range(budgets.MAX_INDEX_SHIFT + 1):
            case = apply("eq", n, apply("add", m, extra))
            if extra == longer_by or (longer_by is None and extra < 2 and is_flat(first)):
                more = [self.term(first, apply("add", m, i)) for i in range(extra)]
                longer = reduce(lambda x, y: apply(STEPS[first.op], x, y), more, first)
                started = apply("ge", m, int(first.op in ("least", "greatest")))
                fact = implies(every(case, started), apply("eq", second, longer))
                self.add(fact, "the last term is taken off" if extra == longer_by else "")
        if second in self.rising:
            fact = implies(apply("le", m, n), apply("le", first, second))
            self.add(fact, "partial sums of terms that are not negative rise")

    def each_term(self, count: Node, claim: Callable[[Node], Node]) -> bool:
        """Whether a claim can be proven at an arbitrary index."""
        scope, index = self.scope.at_index(count)
        return scope.lemma(claim(index)) is not None

    def _terms_are(self, each: Node, op: str, bound: int) -> bool:
        return self.each_term(each.args[1], lambda i: apply(op, body(each, i), bound))

    def _bound(self, each: Node) -> None:
        count, rule = each.args[1], "each term is bounded"
        some = apply("ge", count, 1)
        if each.op == "prod":
            if self._terms_are(each, "ge", 0):
                self.add(apply("ge", each, 0), rule)
                for op, bound in (("gt", 0), ("ge", 1), ("le", 1)):
                    if self._terms_are(each, op, bound):
                        self.add(apply(op, each, bound), rule)
            return
        scope, index = self.scope.at_index(count)
        low, high = scope.simplify.bounds(self.term(each, index))
        for op, end in (("ge", low), ("le", high)):
            if abs(end) < math.inf:
                fact = apply(op, each, apply("mul", ir.literal(end), count))
                self.add(implies(some, fact), rule)
        for weak, strict, sure in (("ge", "gt", low > 0), ("le", "lt", high < 0)):
            if sure or self._terms_are(each, weak, 0):
                self.add(apply(weak, each, 0), rule)
                self._for_all(each, lambda t, op=weak: apply(op, each, t))  # type: ignore[misc]
                if weak == "ge":
                    self.rising.append(each)
                if sure or self._terms_are(each, strict, 0):
                    self.add(implies(some, apply(strict, each, 0)), rule)
                break


def _as_factorials(product: Node) -> Node:
    (index,), (term, count) = ir.unbind(product)
    line = terms.linear(term, index)
    if line is None or abs(line[0]) != 1 or line[1].type != "int":
        return ir.TRUE
    below = apply("sub", line[1], 1 if line[0] > 0 else count)  # the number before the smallest
    whole = apply("factorial", apply("add", below, count))
    equation = apply("eq", apply("mul", product, apply("factorial", below)), whole)
    return implies(every(apply("ge", below, 0), apply("ge", count, 0)), equation)


def is_flat(reduction: Node) -> bool:
    """Whether naming one of its terms brings in no new reduction."""
    return all(terms.standalone(each) for each in surface(reduction.args[0]) if each.binds)


def offset(term: Node, index: Node) -> Node | None:
    """The first position, rank or exponent in a term that moves one for one with the index."""
    places = [
        place
        for each in surface(term)
        if each.op in ("item", "kth") or is_power(each)
        for place in each.args[2 if each.op == "kth" else 1 :]
        if (line := terms.linear(place, index)) and abs(line[0]) == 1
    ]
    return min(places, key=lambda p: terms.polynomial(p).get(terms.UNIT, 0), default=None)


def _identities(
    total: Node, index: Node, term: Node, count: Node
) -> Iterator[tuple[Node, Node, str]]:
    """Closed forms and changes of index for a sum: where each holds, the equation, its name."""
    natural = apply("ge", count, 0)
    inverted = term.op == "div" and term.args[0] is ONE
    growth = term.args[1] if inverted else term
    if is_power(growth) and growth.args[1] is index and index not in growth.args[0].free:
        ratio, last = growth.args[0], ir.substitute(growth, {index: count})
        left, right = apply("mul", apply("sub", ratio, 1), total), apply("sub", last, 1)
        if inverted:
            left, right = apply("mul", left, last), apply("mul", right, ratio)
        usable = every(natural, apply("ne", ratio, 0)) if inverted else natural
        yield usable, apply("eq", left, right), "the series is geometric"
        yield every(natural, apply("eq", ratio, 1)), apply("eq", total, count), ""
    for each in surface(term):
        if each.op == "kth" and each.args[1:] == (count, index):
            unsorted = body(each, _PROBE)
            plain = ir.substitute(term, {each: unsorted})
            if index not in plain.free:
                yield natural, apply("eq", total, summed(plain, _PROBE, count)), "order is moot"
    place = offset(term, index)
    line = None if place is None else terms.linear(place, index)
    if line is None:
        return
    if line[0] < 0:
        mirror = ir.substitute(term, {index: apply("sub", apply("sub", count, 1), index)})
        yield natural, apply("eq", total, summed(mirror, index, count)), "the sum is reversed"
    elif line[1].op == "const" and 0 < abs(shift := line[1].data) <= budgets.MAX_INDEX_SHIFT:
        moved = ir.substitute(term, {index: apply("sub", index, shift)})
        result = summed(moved, index, apply("add", count, shift))
        for edge in range(min(shift, 0), max(shift, 0)):
            outside = ir.substitute(moved, {index: ir.const(edge)})
            result = apply("sub" if shift > 0 else "add", result, outside)
        yield apply("ge", count, max(0, -shift)), apply("eq", total, result), "the index is shifted"
