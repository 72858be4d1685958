"""Small tools on graphs: polynomials over opaque atoms, and the total reading of operations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from math import lcm
from typing import TypeVar

from mathema import ir
from mathema.ir import Node, apply, defined, literal

from .. import budgets

T = TypeVar("T")
Monomial = frozenset[tuple[Node, int]]
Polynomial = dict[Monomial, Fraction]
UNIT: Monomial = frozenset()
ZERO, ONE = ir.const(0), ir.const(1)


def numeric(term: Node) -> bool:
    return term.type in ("int", "real")


def every(*conditions: Node) -> Node:
    return ir.conjunction(conditions)


def within(index: Node, count: Node) -> Node:
    return every(apply("ge", index, 0), apply("lt", index, count))


def unique(terms: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(terms))


def surface(*roots: Node) -> list[Node]:
    """The nodes that are not inside a binder, operands first."""
    return list(ir.postorder(roots, lambda each: not each.binds))


def standalone(term: Node) -> bool:
    """Whether a term met inside a binder means the same outside it."""
    return not any(each.data.startswith("#") for each in term.free)


def iterations(*roots: Node) -> list[Node]:
    """The standalone loops and recursions, innermost first, but for those in a recursion's body."""
    found: list[Node] = []
    for each in ir.postorder(roots, lambda each: bool(each.height) and each.op != "recursion"):
        if each.op == "recursion":
            found += iterations(*each.args[2:])
        if each.op in ("loop", "recursion") and standalone(each):
            found.append(each)
    return unique(found)


def product(parts: Iterable[Node]) -> Node:
    return reduce(lambda x, y: apply("mul", x, y), parts, ONE)


def quoted(parts: Sequence[Node]) -> str:
    """Terms as a list in a sentence."""
    *rest, last = [f"`{ir.show(each, 100)}`" for each in parts] or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


def comparison(condition: Node) -> tuple[str, Node, Node] | None:
    """A comparison of numbers as `lt`, `le`, `eq` or `ne` and its two sides."""
    negated = condition.op == "not"
    inner = condition.args[0] if negated else condition
    if inner.op not in ir.COMPARISONS or not numeric(inner.args[0]):
        return None
    op, (left, right) = ir.NEGATED[inner.op] if negated else inner.op, inner.args
    mirrored = {"gt": "lt", "ge": "le"}.get(op)
    return (mirrored, right, left) if mirrored else (op, left, right)


def comparisons(*roots: Node) -> list[tuple[str, Node, Node]]:
    return [found for each in surface(*roots) if (found := comparison(each))]


def total(root: Node, box: ir.Box, done: dict[Node, Node] | None = None) -> Node:
    """The graph with each operation made 0 where it is undefined, so that it is well guarded."""
    known: dict[Node, ir.Bound] = {}

    def visit(each: Node, args: list[Node]) -> Node:
        if each.binds:
            return each
        result = ir.rebuild(each, args)
        guard = defined(result)
        return result if ir.decide(guard, box, known) else apply("ite", guard, result, 0)

    return ir.fold(root, visit, done)


def polynomial(root: Node) -> Polynomial:
    """A term multiplied out. `1 / d` is an atom that never cancels, as `d` may be 0."""
    done: dict[Node, Polynomial] = {}
    arithmetic = ("add", "sub", "neg", "mul", "div", "pow")
    for each in ir.postorder([root], lambda each: each.op in arithmetic):
        found = _expand(each, [done[a] for a in each.args]) if each.op in arithmetic else None
        if each.op == "const":
            found = scaled({UNIT: Fraction(1)}, Fraction(each.data))
        done[each] = _atom(each) if found is None else found
    return done[root]


def _atom(term: Node) -> Polynomial:
    return {frozenset([(term, 1)]): Fraction(1)}


def _expand(each: Node, args: list[Polynomial]) -> Polynomial | None:
    if each.op == "neg":
        return scaled(args[0], -1)
    if each.op in ("add", "sub"):
        return plus(args[0], scaled(args[1], 1 if each.op == "add" else -1))
    factors = args if each.op == "mul" else [args[0], _inverse(args[1])]
    if each.op == "pow":
        power = constant(args[1])
        if power not in range(budgets.MAX_EXPANDED_POWER + 1):
            return None
        factors = [args[0]] * int(power or 0)
    result = {UNIT: Fraction(1)}
    for factor in factors:
        if len(result) * len(factor) > budgets.MAX_EXPANDED_TERMS:
            return None
        result = times(result, factor)
    sizes = (max(abs(c.numerator), c.denominator).bit_length() for c in result.values())
    return result if max(sizes, default=0) <= budgets.MAX_COEFFICIENT_BITS else None


def _inverse(divisor: Polynomial) -> Polynomial:
    if len(divisor) != 1:
        return _atom(apply("div", 1, written(divisor))) if divisor else {}
    ((monomial, coefficient),) = divisor.items()
    return {frozenset((apply("div", 1, a), p) for a, p in monomial): 1 / coefficient}


def scaled(terms: Polynomial, factor: Fraction | int) -> Polynomial:
    return {monomial: c * factor for monomial, c in terms.items()} if factor else {}


def plus(first: Polynomial, second: Polynomial) -> Polynomial:
    result = dict(first)
    for monomial, coefficient in second.items():
        result[monomial] = result.get(monomial, 0) + coefficient
    return {monomial: c for monomial, c in result.items() if c}


def times(first: Polynomial, second: Polynomial) -> Polynomial:
    result: Polynomial = {}
    for left, a in first.items():
        for right, b in second.items():
            powers = dict(left)
            powers.update({atom: powers.get(atom, 0) + power for atom, power in right})
            key = frozenset(powers.items())
            result[key] = result.get(key, 0) + a * b
    return {monomial: c for monomial, c in result.items() if c}


def constant(terms: Polynomial) -> Fraction | None:
    return terms.get(UNIT, Fraction(0)) if set(terms) <= {UNIT} else None


def gap(first: Node, second: Node) -> Fraction | None:
    """`first - second`, if that is a constant."""
    return constant(polynomial(apply("sub", first, second)))


@lru_cache(maxsize=4096)
def _order(atom: Node) -> tuple[str, str]:
    return ir.show(atom, 200), atom.data if atom.op == "var" else ""


def factors(monomial: Monomial) -> list[tuple[Node, int]]:
    return sorted(monomial, key=lambda factor: _order(factor[0]))


def written(terms: Polynomial) -> Node:
    """A polynomial as a graph, in one fixed order."""
    result = ZERO
    for monomial in sorted(terms, key=lambda m: (not m, [(_order(a), p) for a, p in factors(m)])):
        subtract = terms[monomial] < 0 and result is not ZERO
        size = literal(-terms[monomial] if subtract else terms[monomial])
        parts = [a if p == 1 else apply("pow", a, p) for a, p in factors(monomial)]
        if parts and size.data == -1:
            parts[0] = apply("neg", parts[0])
        elif not parts or size is not ONE:
            parts.insert(0, size)
        term = reduce(lambda x, y: apply("mul", x, y), parts)
        result = term if result is ZERO else apply("sub" if subtract else "add", result, term)
    return result


def canonical(term: Node) -> Node:
    return written(polynomial(term))


def linear(term: Node, variable: Node) -> tuple[Fraction, Node] | None:
    """`(a, b)` where the term is `a * variable + b` for a constant `a` other than 0."""
    terms = dict(polynomial(term))
    slope = terms.pop(frozenset([(variable, 1)]), None)
    rest = written(terms)
    return None if slope is None or variable in rest.free else (slope, rest)


def cancelled(term: Node) -> Node:
    """A term with each `d / d` taken as 1. This only makes a guess, so zeros do not matter."""
    result: Polynomial = {}
    for monomial, coefficient in polynomial(term).items():
        powers: dict[Node, int] = {}
        for atom, power in monomial:
            while atom.op == "div" and atom.args[0] is ONE:
                atom, power = atom.args[1], -power
            powers[atom] = powers.get(atom, 0) + power
        kept = ((a if p > 0 else apply("div", 1, a), abs(p)) for a, p in powers.items() if p)
        result = plus(result, {frozenset(kept): coefficient})
    return written(result)


def cleared(terms: Polynomial) -> Polynomial:
    """A polynomial times its denominators. This only guides a search, so zeros do not matter."""
    for _ in range(budgets.MAX_CLEARED):
        inverses = (a for m in terms for a, _ in factors(m) if a.op == "div" and a.args[0] is ONE)
        inverse = next(inverses, None)
        if inverse is None or len(terms) > budgets.MAX_CLEARED_TERMS:
            break
        result: Polynomial = {}
        for monomial, coefficient in terms.items():
            powers = dict(monomial)
            factor = {UNIT: Fraction(1)} if inverse in powers else polynomial(inverse.args[1])
            powers[inverse] = powers.get(inverse, 1) - 1
            rest = frozenset(pair for pair in powers.items() if pair[1])
            result = plus(result, times({rest: coefficient}, factor))
        terms = result
    return scaled(terms, lcm(*(c.denominator for c in terms.values())))
