"""Multiply out and factor the polynomial parts of a formula, so that equal terms cancel exactly."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from mathema import ir
from mathema.ir import Node, apply
from mathema.ir.polynomials import Intractable, Poly, Ring, fraction, product, written

# A larger polynomial makes no formula that a person would want in their code.
_MAX_DEGREE = 12
_MAX_TERMS = 100


def tidy(formula: Node) -> Node:
    """A formula without double negations and factors of 1."""

    def tidied(node: Node) -> Node:
        first = node.args[0] if node.args else node
        if node.op in ("neg", "abs") and first.op == "neg":
            return first.args[0] if node.op == "neg" else apply("abs", first.args[0])
        if node.op == "mul" and first.op == "const" and first.data == 1:
            return node.args[1]
        return node

    return ir.rewrite(formula, tidied)


def factored(formula: Node) -> Node:
    """A formula with each sum of products multiplied out and factored, if that is shorter."""

    def shorter(node: Node) -> Node:
        if node.op in ("add", "sub"):
            with suppress(Intractable):
                return min(node, _factors(node), key=lambda each: len(ir.show(each)))
        return node

    return tidy(ir.rewrite(formula, shorter))


def _is_polynomial(node: Node) -> bool:
    if node.op == "pow":
        return node.args[1].op == "const" and node.args[1].data in range(_MAX_DEGREE)
    return node.op in ("add", "sub", "mul", "neg", "const")


def _expanded(root: Node) -> tuple[Poly, dict[int, Node]]:
    """A node as a polynomial, and its atoms in the order in which the formula has them."""
    order = list(ir.postorder([root], _is_polynomial))
    atoms = [node for node in order if not _is_polynomial(node)]
    ring = Ring(len(atoms) + 1)
    # The last atom that a ring meets leads its terms, and the formula's first should.
    values = {atom: ring.atom(atom, atom).top for atom in reversed(atoms)}
    for node in filter(_is_polynomial, order):
        if node.op == "const":
            values[node] = ring.number(node.data).top
        elif node.op == "pow":
            values[node] = values[node.args[0]] ** int(node.args[1].data)
        else:
            values[node] = ir.OPS[node.op].run(*map(values.get, node.args))  # type: ignore[misc]
        if values[node].total_degree() > _MAX_DEGREE or len(values[node]) > _MAX_TERMS:
            raise Intractable
    return values[root], dict(reversed(ring.atoms.items()))


def _factors(root: Node) -> Node:
    polynomial, atoms = _expanded(root)
    scale, factors = polynomial.factor()
    factors.sort(key=lambda pair: len(pair[0]))
    for i, (factor, power) in enumerate(factors):
        if scale < 0 and power % 2 and min(factor.coeffs()) < 0:
            scale, factors[i] = -scale, (-factor, power)
    numbers = [scale, *(number for factor, _ in factors for number in factor.coeffs())]
    if not all(_is_decimal(fraction(number)) for number in numbers):
        raise Intractable
    powers = [(written(factor, atoms), int(power)) for factor, power in factors]
    return product(fraction(scale), powers)


def _is_decimal(number: Fraction) -> bool:
    """Whether Python source can spell the number exactly."""
    return number.denominator == 1 or Fraction(repr(float(number))) == number
