"""Terms as quotients of polynomials in their transcendental parts, to cancel and to factor.

Every result equals the term wherever that is defined, and is defined there. The deep form also
applies the laws of exp, log, roots and angles; it finds more zeros but bounds worse.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce

from mathema.ir import PI, SHAPES, Node, apply, const, expand, literal, rebuild
from mathema.ir.polynomials import (
    Intractable,
    Poly,
    Ratio,
    Ring,
    coefficients,
    common_divisor,
    fraction,
    primes,
)

from . import budgets

Factors = tuple[Fraction, list[tuple[Node, int]]]

_DEFINED = "expm1 log1p log2 log10 tan acos sinh cosh tanh asinh acosh atanh erfc"
_BY_DEFINITION = frozenset(_DEFINED.split())
_HALF = Fraction(1, 2)
# The squared sine, by twelfths of pi.
_SINE_SQUARED: dict[int, Fraction | int] = {
    0: 0,
    2: Fraction(1, 4),
    3: _HALF,
    4: Fraction(3, 4),
    6: 1,
}


def in_terms_of(ratio: Ratio, other: Ratio) -> tuple[Fraction, Fraction] | None:
    """The scale, not zero, and the shift that turn `other` into `ratio`, if any do."""
    if ratio.bottom != other.bottom or ratio.constant is not None or other.constant is not None:
        return None
    scale = fraction(ratio.top.leading_coefficient() / other.top.leading_coefficient())
    shift = (ratio - other * scale).constant
    return None if shift is None else (scale, shift)


def _too_large(each: Poly) -> bool:
    if len(each) > budgets.MAX_TERMS or each.total_degree() > budgets.MAX_DEGREE:
        return True
    return bool(
        len(each) and each.leading_coefficient().height_bits() > budgets.MAX_COEFFICIENT_BITS
    )


class Algebra:
    """Converts between nodes and ratios. `sign` may say >= 0 (1), > 0 (2), or their negatives."""

    def __init__(self, sign: Callable[[Node], int] | None = None) -> None:
        self._sign = sign  # given for the deep form only
        self._ring = Ring(budgets.MAX_ATOMS, self._count)
        self._relations: list[Poly] = []
        self._units: dict[tuple[str, Node], Fraction] = {}
        self._done: dict[Node, Ratio] = {}
        self._refined = False
        self.work = 0

    def _count(self, terms: int) -> None:
        self.work += terms

    def ratio(self, term: Node) -> Ratio:
        if self._sign is None:
            return self._of(term)
        term = expand(term, _BY_DEFINITION)
        for _ in range(budgets.PASSES):
            self._ring = Ring(budgets.MAX_ATOMS, self._count)
            self._relations, self._done, self._refined = [], {}, False
            result = self._of(term)
            if not self._refined:
                break
        return result

    def factors(self, ratio: Ratio) -> Factors:
        """A number and powers of irreducible terms, whose product is the ratio."""
        if not ratio:
            return Fraction(0), []
        scale, powers = ratio.factors()
        return scale, [(self.node(Ratio.of(each)), times) for each, times in powers]

    def root(self, ratio: Ratio, variable: Node) -> Node | None:
        """Where a ratio vanishes, if its numerator is linear in the variable."""
        position = next((i for i, atom in self._ring.atoms.items() if atom is variable), None)
        if position is None or ratio.top.degrees()[position] != 1:
            return None
        rest, slope = coefficients(ratio.top, position)
        root = self.node(Ratio.of(-rest, slope))
        return None if variable in root.free else root

    def node(self, ratio: Ratio) -> Node:
        return self._ring.node(ratio)

    def _atom(self, node: Node, degree: int = 0, power: Ratio | None = None) -> Ratio:
        """An indivisible part, with what its `degree`-th power equals."""
        is_new = node not in self._ring.atoms.values()
        atom = self._ring.atom(node, node)
        if is_new and power is not None and power.bottom.is_one():
            self._relations.insert(0, atom.top**degree - power.top)
        return atom

    def _of(self, term: Node) -> Ratio:
        stack = [term]
        while stack:  # not `fold`: what lies under a branch may be undefined and must stay there
            node = stack[-1]
            eager = node.args if node.op != "ite" and node.type != "bool" else ()
            if waiting := [arg for arg in eager if arg not in self._done]:
                stack += reversed(waiting)
            elif stack.pop() not in self._done:
                self.work += 1
                self._done[node] = self._reduced(self._step(node, [self._done[a] for a in eager]))
        return self._done[term]

    def _reduced(self, ratio: Ratio) -> Ratio:
        if _too_large(ratio.top) or _too_large(ratio.bottom):
            raise Intractable
        top, bottom = ratio.top, ratio.bottom
        for relation in self._relations:
            top, bottom = top % relation, bottom % relation
        return ratio if (top, bottom) == (ratio.top, ratio.bottom) else Ratio.of(top, bottom)

    def _step(self, node: Node, args: list[Ratio]) -> Ratio:
        match node.op:
            case "const":
                return self._ring.number(node.data)
            case "add":
                return args[0] + args[1]
            case "sub":
                return args[0] - args[1]
            case "mul":
                return args[0] * args[1]
            case "div":
                return args[0] / args[1]
            case "neg":
                return -args[0]
            case "sqrt":
                return self._power(args[0], self._ring.number(_HALF))
            case "pow":
                return self._power(*args)
        if len(args) == 1:
            return self._function(node.op, args[0])
        return self._atom(rebuild(node, [self.node(arg) for arg in args]) if args else node)

    def _function(self, op: str, x: Ratio) -> Ratio:
        if shape := SHAPES.get(op):
            if x.constant is not None and x.constant in shape.values:
                return self._of(shape.at(x.constant))
            if shape.parity and x.top.leading_coefficient() < 0:
                mirrored = self._function(op, -x)
                return -mirrored if shape.parity == "odd" else mirrored
        if self._sign and op == "exp":
            return self._product(self._exp(*part) for part in self._parts(x))
        if self._sign and op == "cbrt" and self._sign(self.node(x)) > 0:
            return self._power(x, self._ring.number(Fraction(1, 3)))
        if self._sign and op == "log":
            logs = (self._log(base) * times for base, times in self._magnitudes(x))
            return reduce(Ratio.__add__, logs, self._ring.number(0))
        if self._sign and op in ("sin", "cos"):
            sine, cosine = reduce(_add_angles, (self._angle(*part) for part in self._parts(x)))
            return sine if op == "sin" else cosine
        return self._atom(apply(op, self.node(x)), 3, x if op == "cbrt" else None)

    def _product(self, parts: Iterable[Ratio]) -> Ratio:
        return reduce(Ratio.__mul__, parts, self._ring.number(1))

    def _power(self, base: Ratio, exponent: Ratio) -> Ratio:
        times = exponent.constant
        if base.constant == 1:
            return base
        if times is not None and times.denominator == 1 and abs(times) <= budgets.MAX_DEGREE:
            return base ** int(times)
        if times is not None and times > 0 and base.constant == 0:
            return base
        if times is not None and 1 < times.denominator <= budgets.MAX_ROOT:
            parts = self._magnitudes(base) if self._sign else [(self.node(base), 1)]
            return self._product(self._root(b, times * k) for b, k in parts)
        if self._sign and self._sign(self.node(base)) == 2:
            return self._function("exp", exponent * self._function("log", base))
        return self._atom(apply("pow", self.node(base), self.node(exponent)))

    def _root(self, base: Node, times: Fraction) -> Ratio:
        """A rational power of what is not negative."""
        if times.denominator == 1:
            return self._of(base) ** int(times)
        if self._sign and base.op == "exp":
            return self._function("exp", self._of(base.args[0]) * times)
        unit = self._unit("pow", base, Fraction(1, times.denominator))
        root = apply("sqrt", base) if unit == _HALF else apply("pow", base, const(unit))
        return self._atom(root, unit.denominator, self._of(base)) ** int(times / unit)

    def _unit(self, op: str, key: Node, scale: Fraction) -> Fraction:
        """A number of which `scale` is a small multiple, as are the others met with this key."""
        unit = self._units.setdefault((op, key), abs(scale))
        common = common_divisor([unit, scale])
        if max(unit, abs(scale)) > budgets.MAX_MULTIPLE * common:
            return abs(scale)
        self._refined |= common != unit
        self._units[op, key] = common
        return common

    def _parts(self, x: Ratio) -> list[tuple[Fraction, Node]]:
        """A ratio as a sum: monomials and a proper fraction, each with a number taken out."""
        quotient, remainder = divmod(x.top, x.bottom)
        parts = [(scale, self.node(term)) for scale, term in Ratio.of(quotient).terms()]
        if remainder:
            lead = remainder.leading_coefficient()
            parts.append((fraction(lead), self.node(Ratio.of(remainder / lead, x.bottom))))
        return parts

    def _magnitudes(self, x: Ratio) -> list[tuple[Node, int]]:
        """The size of a ratio as a product of powers of terms that are not negative."""
        assert self._sign
        scale, powers = self.factors(x)
        if not scale:
            raise Intractable
        result = [(const(prime), times) for prime, times in primes(abs(scale))]
        for base, times in powers:
            sign = self._sign(base)
            if sign > 0:
                result.append((base, times))
            elif sign < 0:
                result.append((self.node(-self._of(base)), times))
            else:
                result.append((apply("abs", base), times))
        return result

    def _log(self, base: Node) -> Ratio:
        if base.op == "exp":
            return self._of(base.args[0])
        if base.op == "sqrt":
            return self._log(base.args[0]) * _HALF
        return self._atom(apply("log", base))

    def _exp(self, scale: Fraction, term: Node) -> Ratio:
        if term.op == "log" and scale.denominator <= budgets.MAX_ROOT:
            return self._root(term.args[0], scale)
        unit = self._unit("exp", term, scale)
        return self._atom(apply("exp", _multiple(unit, term))) ** int(scale / unit)

    def _angle(self, scale: Fraction, term: Node) -> tuple[Ratio, Ratio]:
        """The sine and cosine of a multiple of a term."""
        twelfths = scale * 12
        if term is PI and twelfths.denominator == 1 and math.gcd(int(twelfths), 6) > 1:
            return self._sine(int(twelfths)), self._sine(int(twelfths) + 6)
        unit = self._unit("sin", term, scale)
        angle = _multiple(unit, term)
        sine = self._atom(apply("sin", angle))
        cosine = self._atom(apply("cos", angle), 2, self._ring.number(1) - sine * sine)
        return reduce(
            _add_angles, [(sine if scale > 0 else -sine, cosine)] * int(abs(scale) / unit)
        )

    def _sine(self, twelfths: int) -> Ratio:
        squared = _SINE_SQUARED[min(twelfths % 12, -twelfths % 12)]
        size = self._power(self._ring.number(squared), self._ring.number(_HALF))
        return size if twelfths % 24 < 12 else -size


def _add_angles(a: tuple[Ratio, Ratio], b: tuple[Ratio, Ratio]) -> tuple[Ratio, Ratio]:
    return a[0] * b[1] + a[1] * b[0], a[1] * b[1] - a[0] * b[0]


def _multiple(scale: Fraction, term: Node) -> Node:
    if term is const(1):
        return literal(scale)
    return term if scale == 1 else apply("mul", literal(scale), term)
