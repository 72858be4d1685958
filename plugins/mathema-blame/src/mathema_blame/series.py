"""Expand a formula in powers of a small quantity, with exact coefficients.

The terms that cancel in floats cancel exactly here. Powers may be negative or fractional, and a
coefficient may hold other variables. A part that has no expansion is carried as a coefficient.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import count, pairwise
from typing import NamedTuple

from mathema import ir
from mathema.ir import Node, apply
from mathema.ir.polynomials import Intractable, Ratio, Ring

from .factoring import over_one_denominator, tidy
from .spelling import size

_ORDERS = (20, 13, 7)  # the powers kept; fewer where coefficients hold other variables
_MAX_PRODUCTS = 8_000  # of coefficients' terms, at one order
_MAX_ATOMS = 24
_MAX_SIZE = 150  # of a series that a person might put in their code
_ROOTS = {"sqrt": Fraction(1, 2), "cbrt": Fraction(1, 3)}
Power = int | Fraction


class Centre(NamedTuple):
    """A part of a formula, and the value that it is near. None stands for infinity."""

    part: Node
    at: Node | None

    @property
    def gap(self) -> Node:
        """What is small near the centre, or large near infinity."""
        if self.at is None or self.at.data == 0:
            return self.part
        if self.at.op == "const" and self.at.data < 0:
            return apply("add", self.part, -self.at.data)
        return apply("sub", self.part, self.at)


class _Series(NamedTuple):
    """Nonzero coefficients by power. Those of `cut` and above are not known."""

    terms: dict[Power, Ratio]
    cut: Power | float = math.inf

    @property
    def lead(self) -> Power | float:
        return min(self.terms, default=self.cut)


def truncations(formula: Node, centre: Centre) -> Iterator[Node]:
    """The first term of a formula's series, then the first two, and so on."""
    has_others = len(ir.substitute(formula, {centre.part: ir.var("#part")}).free) > 1
    for order in _ORDERS[1:] if has_others else _ORDERS:
        with suppress(Intractable):
            expansion = _Expansion(centre, order)
            terms = sorted(expansion.of(formula).terms.items())
            break
    else:
        return
    written = []
    for power, coefficient in terms:
        sign = 1 if coefficient.top.leading_coefficient() > 0 else -1
        written.append((power, sign, expansion.node(coefficient * sign)))
        polynomial = _nested(written, centre)
        if size(polynomial) > _MAX_SIZE:
            return
        yield polynomial


def _nested(terms: list[tuple[Power, int, Node]], centre: Centre) -> Node:
    """Terms of (power, sign, magnitude) in Horner's form."""

    def scaled(value: Node, power: Power) -> Node:
        if not power:
            return value
        factor = centre.gap
        if abs(power) != 1:
            factor = apply("pow", factor, ir.literal(max(power, -power)))
        if (power < 0) != (centre.at is None):
            return apply("div", value, factor)
        return factor if value.data == 1 else apply("mul", factor, value)

    total = terms[-1][2]
    for (power, sign, magnitude), (higher, next_sign, _) in reversed(list(pairwise(terms))):
        op = "add" if sign == next_sign else "sub"
        total = apply(op, magnitude, scaled(total, higher - power))
    total = scaled(total, terms[0][0])
    return tidy(total if terms[0][1] > 0 else apply("neg", total))


class _Expansion:
    """Series about one centre. Raises `Intractable`."""

    def __init__(self, centre: Centre, order: int) -> None:
        self.centre, self.order = centre, order
        self.ring, self._left = Ring(_MAX_ATOMS), _MAX_PRODUCTS
        self._one = self.ring.number(1)
        self._taylors: dict[tuple[str, str, int], dict[Power, Ratio]] = {}

    def of(self, formula: Node) -> _Series:
        part, at = self.centre
        start = _Series({-1: self._one})
        if at is not None:
            start = self._sum(self._fold(at, {}, self.order), _Series({1: self._one}))
        return self._fold(formula, {part: start}, self.order)

    def node(self, value: Ratio) -> Node:
        if value.constant is not None:
            return ir.literal(value.constant)
        return over_one_denominator(self.ring.node(value))

    def _atom(self, node: Node) -> _Series:
        return _Series({0: self.ring.atom(node, node)})

    def _number(self, value: Power) -> _Series:
        return _Series({0: self.ring.number(value)} if value else {})

    def _fold(self, root: Node, given: dict[Node, _Series], order: int) -> _Series:
        return ir.fold(root, lambda node, args: self._step(node, args, order), given)

    def _step(self, node: Node, args: list[_Series], order: int) -> _Series:
        op = node.op
        if op == "const":
            return self._number(node.data)
        if op == "library":
            return args[0]
        if op in ("add", "sub", "neg"):
            last = args[-1] if op == "add" else self._product(self._number(-1), args[-1])
            return last if op == "neg" else self._sum(args[0], last)
        if op in ("mul", "div"):
            return self._product(
                args[0], args[1] if op == "mul" else self._raised(args[1], -1, order)
            )
        if op in _ROOTS:
            return self._raised(args[0], _ROOTS[op], order)
        if op == "pow" and (exponent := _constant(args[1])) is not None:
            return self._raised(args[0], exponent, order)
        if op == "pow":
            logarithm = self._product(args[1], self._logarithm(args[0], order))
            if logarithm.lead >= 0 and logarithm.terms.keys() - {0}:
                return self._composed("exp", logarithm, order)
        elif op == "log":
            return self._logarithm(args[0], order)
        elif op in ir.DERIVATIVES and args[0].lead >= 0:
            return self._composed(op, args[0], order)
        return self._atom(node)

    def _sum(self, first: _Series, second: _Series) -> _Series:
        terms, cut = dict(first.terms), min(first.cut, second.cut)
        for power, value in second.terms.items():
            terms[power] = terms[power] + value if power in terms else value
        return _Series({p: value for p, value in terms.items() if value and p < cut}, cut)

    def _product(self, first: _Series, second: _Series, cut: Power | float = math.inf) -> _Series:
        cut = min(cut, first.cut + second.lead, second.cut + first.lead)
        terms: dict[Power, Ratio] = {}
        for p, x in first.terms.items():
            for q, y in second.terms.items():
                if p + q < cut:
                    self._left -= len(x.top) * len(y.top) + len(x.bottom) * len(y.bottom) - 1
                    terms[p + q] = terms[p + q] + x * y if p + q in terms else x * y
            if self._left < 0:
                raise Intractable
        return _Series({p: value for p, value in terms.items() if value}, cut)

    def _in_powers(
        self, coefficient: Callable[[int], Ratio], small: _Series, order: int
    ) -> _Series:
        """The sum of `coefficient(k) * small ** k`, where `small` has only positive powers."""
        if not small.terms:
            return self._sum(_Series({0: coefficient(0)}), small)
        cut = min(small.cut, order * min(small.lead, 1))
        total, power = _Series({}, cut), _Series({0: self._one})
        for k in count():
            if not power.terms:
                break
            if value := coefficient(k):
                total = self._sum(total, self._product(_Series({0: value}), power))
            power = self._product(power, small, cut)
        return total

    def _split(self, series: _Series) -> tuple[Power, Ratio, _Series]:
        """A series as its leading power and coefficient, times one plus something small."""
        if not series.terms:
            raise Intractable
        lead = min(series.terms)
        first = series.terms[lead]
        rest = {p - lead: value / first for p, value in series.terms.items() if p != lead}
        return lead, first, _Series(rest, series.cut - lead)

    def _raised(self, base: _Series, exponent: Power, order: int) -> _Series:
        if exponent in range(_ORDERS[0]):
            result = _Series({0: self._one})
            for _ in range(int(exponent)):
                result = self._product(result, base)
            return result
        lead, first, small = self._split(base)
        if exponent.denominator == 1 or first.constant == 1:
            scale = first**exponent.numerator
        else:
            scale = self._atom(apply("pow", self.node(first), ir.literal(exponent))).terms[0]

        def binomial(k: int) -> Ratio:
            falling = math.prod(Fraction(exponent) - i for i in range(k))
            return self.ring.number(Fraction(falling) / math.factorial(k))

        power = Fraction(lead * exponent)
        leading = _Series({int(power) if power.denominator == 1 else power: scale})
        return self._product(leading, self._in_powers(binomial, small, order))

    def _logarithm(self, series: _Series, order: int) -> _Series:
        lead, first, small = self._split(series)
        total = self._sum(self._value("log", first), self._composed("log1p", small, order))
        if not lead:
            return total
        times = self._number(-lead if self.centre.at is None else lead)
        return self._sum(total, self._product(times, self._atom(apply("log", self.centre.gap))))

    def _value(self, op: str, at: Ratio) -> _Series:
        shape = ir.SHAPES.get(op)
        if shape and at.constant is not None and at.constant in shape.values:
            return self._fold(shape.at(at.constant), {}, self.order)
        return self._atom(apply(op, self.node(at)))

    def _composed(self, op: str, series: _Series, order: int) -> _Series:
        if series.cut <= 0:
            raise Intractable
        zero = self.ring.number(0)
        small = _Series({p: value for p, value in series.terms.items() if p}, series.cut)
        taylor = self._taylor(op, series.terms.get(0, zero), order if small.terms else 1)
        return self._in_powers(lambda k: taylor.get(k, zero), small, order)

    def _taylor(self, op: str, at: Ratio, order: int) -> dict[Power, Ratio]:
        """A function's coefficients, by integrating the series of its derivative."""
        key = op, at.key, order
        if key not in self._taylors:
            terms = dict(self._value(op, at).terms)
            if order > 1:
                z = ir.var("#z")
                near = self._sum(_Series({0: at}), _Series({1: self._one}))
                slope = self._fold(ir.instantiate(ir.DERIVATIVES[op][0], [z]), {z: near}, order - 1)
                if any(power < 0 or power.denominator > 1 for power in slope.terms):
                    raise Intractable  # the function is not smooth here
                terms |= {p + 1: value / (p + 1) for p, value in slope.terms.items()}
            self._taylors[key] = terms
        return self._taylors[key]


def _constant(series: _Series) -> Power | None:
    if series.cut < math.inf or series.terms.keys() - {0}:
        return None
    return series.terms[0].constant if series.terms else 0
