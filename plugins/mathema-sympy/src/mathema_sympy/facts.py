"""Comparisons as polynomial constraints, with what is known of each atom."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

import flint
from mathema.ir import (
    COMPARISONS,
    NEGATED,
    PI,
    SHAPES,
    Bound,
    Box,
    Endpoint,
    Node,
    Range,
    apply,
    bounds,
    conjunction,
    const,
    implies,
    literal,
    postorder,
)
from mathema.ir.laws import stated
from mathema.ir.polynomials import Ratio, rational, times
from mathema.plugin import Session

from . import budgets
from .constraints import Constraint, System
from .terms import POWERS, Terms, eager

_BY_DEFINITION = frozenset(["log2", "log10", "erfc", "acos", "expm1", "log1p", "tan"])
# A root is left out, as its equation says more than its trend.
_INCREASING = {op for op, shape in SHAPES.items() if shape.trend == "rises"}
_INCREASING -= {"cbrt", *_BY_DEFINITION}
_POSITIVE = Range(0, math.inf, low_open=True)
_OPEN_IMAGES = {
    op: Range(*shape.image, low_open=True, high_open=True)
    for op, shape in SHAPES.items()
    if shape.is_open and not shape.is_angle
}
_RELATIONS = {
    "gt": (1, ">"), "ge": (1, ">="), "lt": (-1, ">"), "le": (-1, ">="), "eq": (1, "=="),
    "ne": (1, "!="),
}  # fmt: skip


def comparison(condition: Node) -> Node | None:
    """The condition as a comparison of two numbers, if it is one or the negation of one."""
    inner = condition.args[0] if condition.op == "not" else condition
    if inner.op not in COMPARISONS or inner.args[0].type not in ("int", "real"):
        return None
    return inner if inner is condition else apply(NEGATED[inner.op], *inner.args)


class Facts(Terms):
    """Constraints from conditions that hold together."""

    defined_away = Terms.defined_away | _BY_DEFINITION

    def __init__(self, conditions: Sequence[Node], box: Box, session: Session) -> None:
        super().__init__(conditions, session)
        self._box = box
        self._known: System = []
        given = [self._condition(each) for each in conditions]
        enclosures = _enclosures(list(self.values), box)
        for position, atom in self.ring.atoms.items():
            self._bound(position, atom, box, enclosures)
        self.system = [*self._known, *given]

    def _condition(self, condition: Node) -> Constraint:
        if (compared := comparison(condition)) is not None:
            sign, relation = _RELATIONS[compared.op]
            return self._constraint(self.difference(compared) * sign, relation)
        holds = condition.op != "not"
        truth = self.value(condition if holds else condition.args[0])
        return Constraint(truth.top - int(holds), "==")

    def _constraint(self, value: Ratio, relation: str) -> Constraint:
        if relation in ("==", "!="):
            return Constraint(value.top, relation)
        return Constraint(times(value.top, value.bottom), relation)

    def _visit(self, node: Node) -> Ratio:
        result = super()._visit(node)
        if node.op == "div":
            self._known.append(Constraint(self.values[node.args[1]].top, "!="))
        elif node.op in POWERS:
            self._known.append(Constraint(result.bottom, "!="))
        return result

    def function(self, node: Node, args: list[Ratio]) -> Ratio:
        exponent = {"sqrt": Fraction(1, 2), "cbrt": Fraction(1, 3)}.get(node.op)
        if node.op == "pow":
            exponent = args[1].constant
        if (
            exponent
            and exponent.denominator <= budgets.MAX_ROOT
            and abs(exponent.numerator) <= budgets.MAX_POWER
        ):
            degree = exponent.denominator
            stands_for = apply("pow", node.args[0], Fraction(1, degree))
            if node.op == "cbrt":
                root = super().function(node, args)
            else:
                root = self.ring.atom(("root", degree, args[0].key), stands_for)
                self._known.append(Constraint(root.top, ">="))
            self._known.append(self._constraint(root**degree - args[0], "=="))
            return root**exponent.numerator
        result = super().function(node, args)
        if node.op == "floor":
            self._known.append(self._constraint(args[0] - result, ">="))
            self._known.append(self._constraint(result + 1 - args[0], ">"))
        return result

    def _bound(self, position: int, atom: Node, box: Box, enclosures: dict[Node, Bound]) -> None:
        owner = atom.args[0] if atom.op == "item" else atom
        ranges = [box.get(owner), _OPEN_IMAGES.get(atom.op)]
        if atom.op != "var" and atom.type != "bool" and not _is_root(atom):
            ranges.append(Range(*bounds(atom, box, enclosures)))
        if atom.op in POWERS and bounds(atom.args[0], box, enclosures)[0] > 0:
            ranges.append(_POSITIVE)
        unknown = self.ring.context.gen(position)
        for each in filter(None, ranges):
            for sign, end, is_open in (
                (1, each.low, each.low_open),
                (-1, each.high, each.high_open),
            ):
                if not isinstance(end, float):
                    gap = sign * (unknown - rational(end))
                    self._known.append(Constraint(gap, ">" if is_open else ">="))

    def lemmas(self) -> list[Node]:
        """True statements about the transcendental atoms, the most useful first."""
        atoms = [each for each in self.ring.atoms.values() if eager(each) and each.free]
        pairs = [lemma for a, b in combinations(atoms, 2) for lemma in _pair_lemmas(a, b)]
        return [*pairs, *(lemma for atom in atoms for lemma in _lemmas(atom, self._box))]


def half_turns(angle: Node, box: Box) -> range:
    """Each `k` for which the angle may lie between `k * pi` and the next; or the first few."""
    low, high = bounds(apply("div", angle, PI), box)
    bounded = (
        not isinstance(low, float)
        and not isinstance(high, float)
        and high - low <= budgets.MAX_HALF_TURNS
    )
    return range(math.floor(low), math.floor(high) + 1) if bounded else range(1)


def _is_root(atom: Node) -> bool:
    """Its equation says more than any bound could."""
    exponent = atom.args[1] if atom.op == "pow" else atom
    if exponent.op != "const":
        return False
    is_reciprocal = exponent.data.numerator == 1
    is_low_degree = exponent.data.denominator <= budgets.MAX_ROOT
    return bool(is_reciprocal and is_low_degree)


def _same_order(x: Node, y: Node, fx: Node, fy: Node) -> Node:
    otherwise = apply("ite", apply("gt", x, y), apply("gt", fx, fy), apply("eq", fx, fy))
    return apply("ite", apply("lt", x, y), apply("lt", fx, fy), otherwise)


def _pair_lemmas(a: Node, b: Node) -> Iterator[Node]:
    if a.op == b.op and a.op in _INCREASING:
        yield _same_order(a.args[0], b.args[0], a, b)
    if a.op in POWERS and b.op in POWERS:
        (x, p), (y, q) = a.args, b.args
        if x is y or p is q:
            yield _power_order(x, y, p, q, a, b)


def _power_order(x: Node, y: Node, p: Node, q: Node, a: Node, b: Node) -> Node:
    """How `a = x^p` compares with `b = y^q`, which has the same base or the same exponent."""
    parts = (apply("sub", x, 1), apply("sub", p, q)) if x is y else (apply("sub", x, y), p)
    order = _same_order(apply("mul", *parts), const(0), a, b)
    return implies(apply("and", apply("gt", x, 0), apply("gt", y, 0)), order)


def _lemmas(atom: Node, box: Box) -> Iterator[Node]:
    op, x = atom.op, atom.args[0]
    if op in POWERS and not _is_root(atom):
        p = atom.args[1]
        yield _power_order(x, x, p, const(0), atom, const(1))
        yield _power_order(x, x, p, const(1), atom, x)
        yield conjunction(stated(atom, "sign", "tangent"))
    elif op not in POWERS:
        yield from stated(atom, "tangent", "reciprocal's tangent")
    if op in _INCREASING:
        known = min(SHAPES[op].values)
        yield _same_order(x, literal(known), atom, SHAPES[op].at(known))
    if op in ("sin", "cos"):
        angle = x if op == "sin" else apply("add", x, apply("div", PI, 2))
        for k in half_turns(angle, box):
            start, end = apply("mul", k, PI), apply("mul", k + 1, PI)
            signs = (atom, 0) if k % 2 else (0, atom)
            yield conjunction(
                implies(
                    apply("and", apply(r, start, angle), apply(r, angle, end)), apply(r, *signs)
                )
                for r in ("lt", "le")
            )


def _enclosures(nodes: list[Node], box: Box) -> dict[Node, Bound]:
    """`ir.bounds`, tightened at each increasing function by evaluating it at the ends."""
    done: dict[Node, Bound] = {}
    for each in postorder(nodes, eager):
        if each.op in _INCREASING or each.op == "sqrt":
            (low, high), (start, end) = bounds(each, box, done), bounds(each.args[0], box, done)
            done[each] = max(low, _image(each.op, start, -1)), min(high, _image(each.op, end, 1))
    return done


def _image(op: str, end: Endpoint, side: int) -> Endpoint:
    """A bound from one side on the function's value at a point."""
    ball = None if isinstance(end, float) else getattr(flint.arb(rational(end)), op)()
    if ball is None or not ball.is_finite():
        return side * math.inf
    edge = float(ball.upper() if side > 0 else ball.lower())
    if ball.is_zero() or ball == 1:
        return int(edge)
    if not 1 / budgets.HUGE < abs(edge) < budgets.HUGE:
        return side * math.inf
    return Fraction(math.nextafter(edge, side * math.inf))
