"""Apply the laws to the unknown terms of a goal."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, islice, product
from random import Random
from typing import Any

from mathema.ir import (
    DERIVATIVES,
    OPS,
    SHAPES,
    TRUE,
    UNDEFINED,
    Node,
    apply,
    conjunction,
    conjuncts,
    const,
    defined,
    exact_evaluator,
    float_evaluator,
    fold,
    implies,
    instantiate,
    postorder,
    substitute,
    var,
)
from mathema.ir.laws import IDENTITIES, LAWS, NEAR_A_POINT, ROLES, about, identity, parse, roles

from . import budgets
from .lowering import Lowering

_PROBED = frozenset(["add", "sub", "mul", "div", "neg", "mod"])
_ON_INTEGERS = frozenset(["factorial", "gcd", "bitand", "bit_count", "bit_length"])


def _family(term: Node) -> str:
    if term.op in _ON_INTEGERS and any(arg.type != "int" for arg in term.args):
        return ""
    return "pow" if term.op == "ipow" else term.op


def _defined(*terms: Node) -> Node:
    return conjunction(map(defined, terms))


def instance(law: Node, terms: Sequence[Node]) -> Node:
    """A law about these terms, conditional on their being defined."""
    return implies(_defined(*terms), about(law, *terms))


@cache
def is_linear(law: Node) -> bool:
    """Whether a law multiplies no two of its terms or operands."""
    terms = {var(name) for role in ROLES for name in role}
    for node in postorder([law]):
        varying = [not arg.free.isdisjoint(terms) for arg in node.args]
        is_product = node.op == "mul" and all(varying)
        if is_product or (node.op in ("pow", "mod") and any(varying)):
            return False
    return True


def enclosure(constant: Node) -> tuple[Fraction, Fraction] | None:
    """Short fractions on each side of a node without variables, if it has a moderate value."""
    (value,) = exact_evaluator([constant], precisions=(192,))({})
    if value is UNDEFINED or not (value == 0 or 1e-40 < abs(value) < 1e40):
        return None
    if isinstance(value, int | Fraction):
        return Fraction(value), Fraction(value)
    low, high = (int(m) * Fraction(2) ** int(e) for m, e in _ends(value))
    unit = Fraction(2) ** (math.frexp(high)[1] - 36)
    return math.floor(low / unit) * unit, math.ceil(high / unit) * unit


def _ends(ball: Any) -> tuple[Any, Any]:
    return ball.lower().man_exp(), ball.upper().man_exp()


def near(term: Node, c: Fraction, laws: Sequence[str] = ()) -> Iterator[Node]:
    """What the value of a function at `c` says about its value elsewhere."""
    ends = enclosure(apply(term.op, c))
    if ends is None:
        return
    numbers = {var("c"): const(c), var("low"): const(ends[0]), var("high"): const(ends[1])}
    for law in map(parse, laws or NEAR_A_POINT[term.op]):
        if var("slope") in law.free:
            slope = enclosure(instantiate(DERIVATIVES[term.op][0], [const(c)]))
            if slope is None:
                continue
            numbers[var("slope")] = const(slope[0])
        yield instance(substitute(law, numbers), [term])


def facts(terms: Sequence[Node], lowering: Lowering, linear: bool) -> Iterator[Node]:
    """The laws about these terms; if `linear`, without those that are harder on the solver."""
    families: dict[str, list[Node]] = {}
    for term in terms:
        families.setdefault(_family(term), []).append(term)
        if term.op in NEAR_A_POINT and SHAPES[term.op].trend == "rises" and term.free:
            for end in lowering.bounds(term.args[0]):
                if abs(end) < 1e9 and end.denominator < 1e9:
                    yield from near(term, Fraction(end), NEAR_A_POINT[term.op][:1])
    for ops, laws in LAWS.items():
        for group in _groups(ops, families):
            if len(set(group)) == len(group):
                usable = (law for law in map(parse, laws.values()) if is_linear(law) or not linear)
                yield from (instance(law, group) for law in usable)
    yield from _identities(families)
    for family in families.values():
        yield from islice(_congruences(family), budgets.MAX_CONGRUENCES)


def _groups(ops: str, families: dict[str, list[Node]]) -> Iterator[tuple[Node, ...]]:
    members = [families.get(op, []) for op in ops.split()]
    if len(members) > 1:
        members = [each[: budgets.MAX_TERMS] for each in members]
    return product(*members)


def _identities(families: dict[str, list[Node]]) -> Iterator[Node]:
    probe = _prober()
    for ops, identities in IDENTITIES.items():
        for group in _groups(ops, families):
            values = {name: probe(node) for name, node in roles(group).items()}
            for premise, result in identities:
                if _looks_true(premise)(values):
                    yield instance(identity(premise, result), group)


def _prober() -> Callable[[Node], float]:
    """Values at one arbitrary point, where all but plain arithmetic is arbitrary too."""
    random, done = Random(0), dict[Node, float]()

    def visit(node: Node, args: list[float]) -> float:
        run = OPS[node.op].run if node.op in _PROBED else None
        try:
            if node.op == "const" and node.type != "str":
                return float(node.data)
            if node.op == "pow" and node.args[1].op == "const":
                return math.pow(*args)
            return float(run(*args)) if run else random.uniform(1, 2)
        except (ArithmeticError, ValueError):
            return math.nan

    return lambda node: done[node] if node in done else fold(node, visit, done)


@cache
def _looks_true(equations: str) -> Callable[[dict[str, float]], bool]:
    run = float_evaluator([side for part in conjuncts(parse(equations)) for side in part.args])

    def test(values: dict[str, float]) -> bool:
        sides = [math.nan if side is UNDEFINED else side for side in run(values)]
        return all(map(math.isclose, sides[::2], sides[1::2]))

    return test


def _congruences(family: Sequence[Node]) -> Iterator[Node]:
    """Equal operands give equal results."""
    for a, b in combinations(family[: budgets.MAX_CONGRUENT_TERMS], 2):
        same = _same_operands(a, b)
        if same is not None and a.type in ("bool", "int", "real") and a.type == b.type:
            yield implies(apply("and", _defined(a, b), same), apply("eq", a, b))


def _same_operands(a: Node, b: Node) -> Node | None:
    if (a.op, a.data, a.binds, len(a.args)) != (b.op, b.data, b.binds, len(b.args)):
        return None
    same = TRUE
    for x, y in zip(a.args, b.args, strict=True):
        if x is y:
            continue
        if x.type == y.type == "tuple":
            equal = _same_operands(x, y)
        elif not (x.free | y.free).isdisjoint(a.binds) or _is_recursive(x, y):
            equal = None
        else:
            are_numbers = {x.type, y.type} <= {"int", "real"}
            equal = apply("eq", x, y) if are_numbers or x.type == y.type == "bool" else None
        if equal is None:
            return None
        same = apply("and", same, equal)
    return same


def _is_recursive(*nodes: Node) -> bool:
    """Whether a recursive call, which means something else under each binder, is in reach."""
    return any(node.op == "again" for node in postorder(nodes, lambda each: not each.binds))
