"""Sums of polynomials in closed form, however deeply they are nested."""

from __future__ import annotations

import math
from functools import reduce

from mathema import ir
from mathema.ir import Node, apply

from .. import budgets
from . import terms
from .scope import ProofScope
from .simplify import body

_RESOLVED = frozenset(["max", "min", "ite", "sum"])
_POLYNOMIAL = _RESOLVED | {"var", "add", "sub", "neg", "mul", "div", "pow"}


def closed_form(scope: ProofScope, total: Node) -> Node | None:
    """The value of a sum of a polynomial, if its count is not negative."""
    count = total.args[1]
    varying = (n for n in ir.postorder([total.args[0]]) if total.binds[0] in n.free)
    if any(n.op not in _POLYNOMIAL and (n.type != "bool" or n.op == "item") for n in varying):
        return None
    inside, index = scope.at_index(count)
    term = inside.simplify(body(total, index))
    while parts := [n for n in terms.surface(term) if index in n.free and n.op in _RESOLVED]:
        part = parts[0]
        plain = _plainly(inside, part)
        if plain is None:
            return None
        term = ir.substitute(term, {part: plain})
    result: terms.Polynomial = {}
    for monomial, coefficient in terms.polynomial(term).items():
        powers = dict(monomial)
        power = powers.pop(index, 0)
        if power > budgets.MAX_EXPANDED_POWER or any(index in atom.free for atom in powers):
            return None
        rest = {frozenset(powers.items()): coefficient}
        result = terms.plus(result, terms.times(rest, terms.polynomial(_power_sum(power, count))))
    return terms.written(result)


def _plainly(scope: ProofScope, part: Node) -> Node | None:
    """A choice that always goes one way, or an inner sum, as a simpler term."""
    if part.op == "sum":
        is_natural = scope.lemma(apply("ge", part.args[1], 0))
        return closed_form(scope, part) if is_natural else None
    values = part.args[-2:]
    return next((each for each in values if scope.lemma(apply("eq", part, each))), None)


def _power_sum(power: int, count: Node) -> Node:
    """The sum of `i ** power` for i below `count`, by telescoping `(i + 1) ** (power + 1)`."""
    result = reduce(lambda x, _: apply("mul", x, count), range(power), count)
    for lower in range(power):
        part = apply("mul", math.comb(power + 1, lower), _power_sum(lower, count))
        result = apply("sub", result, part)
    return apply("div", result, power + 1)
