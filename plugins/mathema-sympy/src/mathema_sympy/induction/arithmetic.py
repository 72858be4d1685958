"""Facts about powers, factorials and gcds: the operations that are loops in disguise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from mathema import ir
from mathema.ir import Node, apply, defined, implies
from mathema.ir.laws import stated

from .. import budgets
from .scope import ProofScope, successor
from .terms import ONE, ZERO, every, gap


def is_power(term: Node) -> bool:
    """Whether this is a power with a whole exponent that varies."""
    return term.op in ("pow", "ipow") and term.args[1].type == "int" and bool(term.args[1].free)


def is_iterated(term: Node) -> bool:
    return is_power(term) or term.op in ("factorial", "gcd")


def facts(scope: ProofScope, nodes: Sequence[Node]) -> Iterator[Node]:
    """True statements about these nodes that mention no new power, factorial or gcd."""
    powers = [each for each in nodes if is_power(each)][: budgets.MAX_RELATED]
    for each in powers:
        yield from (implies(defined(each), fact) for fact in _power(each))
    yield from recurrences(scope, powers)
    factorials = [each for each in nodes if each.op == "factorial"][: budgets.MAX_RELATED]
    for each in factorials:
        yield from (implies(defined(each), law) for law in stated(each, "size"))
    for first, second in permutations(factorials, 2):
        m, n = first.args[0], second.args[0]
        following = apply("eq", second, apply("mul", n, first))
        if gap(n, m) == 1 or scope.often(apply("eq", n, successor(m))):
            yield implies(every(defined(first), apply("eq", n, successor(m))), following)
        yield implies(every(defined(first), apply("le", m, n)), apply("le", first, second))
    gcds = [each for each in nodes if each.op == "gcd"][: budgets.MAX_RELATED]
    yield from _gcds(scope, gcds, nodes)
    for first, second in combinations([each for each in nodes if each.op == "item"], 2):
        if first.args[0] is second.args[0]:
            pairs = list(zip(first.args[1:], second.args[1:], strict=True))
            if not any(gap(*pair) for pair in pairs):
                same = every(*(apply("eq", *pair) for pair in pairs))
                yield implies(same, apply("eq", first, second))


def recurrences(scope: ProofScope, powers: Sequence[Node]) -> Iterator[Node]:
    """The laws that relate two of these powers."""
    for first, second in permutations(powers[: budgets.MAX_RELATED], 2):
        both = every(defined(first), defined(second))
        yield from (implies(both, fact) for fact in _powers(scope, first, second))


def tangents(curves: Sequence[Node]) -> Iterator[Node]:
    """`exp` and `log` rise, undo each other, and lie on one side of each of their tangents."""
    points = [
        (n, n.args[0]) if n.op == "log" else (n.args[0], n) for n in curves[: budgets.MAX_CURVES]
    ]
    yield from (apply("gt", each, 0) for each in curves if each.op == "exp")
    for (u, x), (v, y) in permutations([*points, (ZERO, ONE)], 2):  # u is log(x), v is log(y)
        rises = apply("eq", apply("le", x, y), apply("le", u, v))
        below = apply("le", apply("mul", apply("sub", u, v), y), apply("sub", x, y))
        yield implies(every(apply("gt", x, 0), apply("gt", y, 0)), every(rises, below))


def remainder(rest: Node) -> Node:
    """The linear bounds on a remainder whose divisor varies."""
    x, y = rest.args
    no_more = implies(apply("ge", x, 0), apply("le", rest, x))
    below = apply("le", successor(rest), y) if rest.type == "int" else apply("lt", rest, y)
    return implies(apply("gt", y, 0), every(apply("ge", rest, 0), below, no_more))


def _power(power: Node) -> Iterator[Node]:
    base, exponent = power.args
    yield implies(apply("eq", exponent, 0), apply("eq", power, 1))
    yield implies(apply("eq", exponent, 1), apply("eq", power, base))
    yield implies(apply("eq", base, 1), apply("eq", power, 1))
    if base is ir.const(-1):
        yield apply("or", apply("eq", power, 1), apply("eq", power, -1))
    for op in ("gt", "ge", "ne"):
        yield implies(apply(op, base, 0), apply(op, power, 0))
    small = apply("le", apply("abs", base), 1)
    for sign, bound in (("ge", 1), ("gt", base)):
        rising = apply(sign, exponent, 0)
        yield implies(every(rising, apply("ge", base, 1)), apply("ge", power, bound))
        yield implies(every(rising, small), apply("le", apply("abs", power), apply("abs", bound)))


def _powers(scope: ProofScope, first: Node, second: Node) -> Iterator[Node]:
    (a, m), (b, n) = first.args, second.args
    double, square = apply("mul", 2, m), apply("mul", first, first)
    laws = []
    if gap(a, b) == 0:
        laws = [
            (apply("eq", n, m), apply("eq", second, first)),
            (apply("eq", n, apply("neg", m)), apply("eq", apply("mul", first, second), 1)),
        ]
        offset = gap(n, m)
        if offset is not None:
            if 0 <= offset <= 8:
                yield apply("eq", second, apply("mul", first, apply("pow", a, int(offset))))
            return
        yield implies(every(apply("ge", a, 1), apply("le", m, n)), apply("le", first, second))
        fraction = every(apply("gt", a, 0), apply("le", a, 1), apply("le", m, n))
        yield implies(fraction, apply("ge", first, second))
        laws += [
            (apply("eq", n, successor(m)), apply("eq", second, apply("mul", first, a))),
            (apply("eq", n, double), apply("eq", second, square)),
            (apply("eq", n, successor(double)), apply("eq", second, apply("mul", square, a))),
        ]
    elif gap(b, apply("mul", a, a)) == 0:
        laws = [
            (apply("eq", m, apply("mul", 2, n)), apply("eq", first, second)),
            (
                apply("eq", m, successor(apply("mul", 2, n))),
                apply("eq", first, apply("mul", second, a)),
            ),
        ]
    else:
        yield implies(every(apply("eq", a, b), apply("eq", m, n)), apply("eq", first, second))
        if gap(m, n) == 0:
            ordered = every(apply("ge", m, 0), apply("ge", a, 0), apply("le", a, b))
            yield implies(ordered, apply("le", first, second))
            inverse = apply("eq", apply("mul", first, second), 1)
            laws = [(apply("eq", apply("mul", a, b), 1), inverse)]
    # Each law is nonlinear, so offer only those that are seen to apply beyond the trivial case.
    beyond = apply("gt", apply("abs", m), 1)
    yield from (implies(case, law) for case, law in laws if scope.occurs(every(case, beyond)))


def _gcds(scope: ProofScope, gcds: Sequence[Node], nodes: Sequence[Node]) -> Iterator[Node]:
    for each in gcds:
        yield apply("ge", each, 0)
        yield from stated(each, "size", "trivial")
        for x in each.args:
            for rest in nodes:
                if rest.op == "mod" and rest.args[0] is x:
                    yield implies(apply("eq", rest.args[1], each), apply("eq", rest, 0))
    for first, second in permutations(gcds, 2):
        for x, y in (first.args, first.args[::-1]):
            # `x % 0` reads as 0, and is the one remainder that changes the gcd.
            rests = [r for r in nodes if r.op == "mod" and r.args == (x, y)]
            for u, v in (second.args, second.args[::-1]):
                ways = [apply("eq", u, x), apply("eq", u, apply("sub", x, y))]
                ways += [every(apply("ne", y, 0), apply("eq", u, rest)) for rest in rests]
                euclid = every(apply("eq", v, y), ir.disjunction(ways))
                if (v is y and u in (x, *rests)) or scope.often(euclid):
                    yield implies(euclid, apply("eq", first, second))
