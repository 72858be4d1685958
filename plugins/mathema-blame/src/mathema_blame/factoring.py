"""Multiply out and factor the polynomial parts of a formula, so that equal terms cancel exactly."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from mathema import ir
from mathema.ir import Node, apply
from mathema.ir.polynomials import Intractable, Poly, Ratio, Ring, fraction, quotient, written

# A larger polynomial makes no formula that a person would want in their code.
_MAX_DEGREE = 12
_MAX_TERMS = 100
_ONES = (ir.const(1), ir.const(1.0))


def tidy(formula: Node) -> Node:
    """A formula without double negations, factors of 1, terms of 0 or `log(1 + x)`."""

    def tidied(node: Node) -> Node:
        first = node.args[0] if node.args else node
        if node.op in ("neg", "abs") and first.op == "neg":
            return first.args[0] if node.op == "neg" else apply("abs", first.args[0])
        if node.op == "log" and first.op == "add" and first.args[0] in _ONES:
            return apply("log1p", first.args[1])
        if first.op == "const" and (node.op, first.data) in (("mul", 1), ("add", 0)):
            return node.args[1]
        return node

    return ir.rewrite(formula, tidied)


def factored(formula: Node) -> Node:
    """A formula with each sum multiplied out and factored, if that is shorter."""

    def shorter(node: Node) -> Node:
        forms = [node]
        for divides in (False, True) if node.op in ("add", "sub") else ():
            with suppress(Intractable):
                forms.append(_factors(node, divides))
        return min(forms, key=lambda each: len(ir.show(each)))

    return tidy(ir.rewrite(formula, shorter))


def over_one_denominator(formula: Node) -> Node:
    """A formula as one quotient of factors, with what is common to both sides cancelled."""
    with suppress(Intractable):
        return tidy(_factors(formula, divides=True))
    return formula


def _expanded(root: Node, divides: bool) -> tuple[Ratio, dict[int, Node]]:
    """A node as a quotient of polynomials, and its atoms in the order that the formula has them."""

    def is_rational(node: Node) -> bool:
        if node.op == "pow":
            return node.args[1].op == "const" and node.args[1].data in range(_MAX_DEGREE)
        return node.op in ("add", "sub", "mul", "neg", "const") or (divides and node.op == "div")

    order = list(ir.postorder([root], is_rational))
    atoms = [node for node in order if not is_rational(node)]
    ring = Ring(len(atoms) + 1)
    # The last atom that a ring meets leads its terms, and the formula's first should.
    values = {atom: ring.atom(atom, atom) for atom in reversed(atoms)}
    for node in filter(is_rational, order):
        if node.op == "const":
            values[node] = ring.number(node.data)
        elif node.op == "pow":
            values[node] = values[node.args[0]] ** int(node.args[1].data)
        else:
            values[node] = ir.OPS[node.op].run(*map(values.get, node.args))  # type: ignore[misc]
        for side in (values[node].top, values[node].bottom):
            if side.total_degree() > _MAX_DEGREE or len(side) > _MAX_TERMS:
                raise Intractable
    return values[root], dict(reversed(ring.atoms.items()))


def _factors(root: Node, divides: bool) -> Node:
    value, atoms = _expanded(root, divides)
    (upper, above), (lower, below) = value.top.factor(), value.bottom.factor()
    scale = fraction(upper / lower)
    factors: list[tuple[Poly, int]] = [*above, *((factor, -power) for factor, power in below)]
    factors.sort(key=lambda pair: (pair[1] < 0, len(pair[0])))
    for i, (factor, power) in enumerate(factors):
        if scale < 0 and power % 2 and min(factor.coeffs()) < 0:
            scale, factors[i] = -scale, (-factor, power)
    powers = [(written(factor, atoms), int(power)) for factor, power in factors]
    if scale.denominator > 1 and (divides or not is_decimal(scale)):
        return quotient(Fraction(scale.numerator), [(ir.const(scale.denominator), -1), *powers])
    return quotient(scale, powers)


def is_decimal(number: Fraction) -> bool:
    """Whether Python source can spell the number exactly."""
    return number.denominator == 1 or Fraction(repr(float(number))) == number
