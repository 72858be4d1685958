"""The normal form of `powers`, with the laws of angles, odd functions, floors and factorials."""

from __future__ import annotations

import math
from fractions import Fraction

from mathema.ir import PI, SHAPES, Node, apply, exact_evaluator, literal
from mathema.ir.polynomials import Ratio

from . import budgets
from .effort import charge
from .powers import Powers
from .terms import POWERS

Turn = tuple[Ratio, Ratio]  # the cosine and the sine of an angle

_HALF = Fraction(1, 2)
_HYPERBOLIC = ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh")
_REWRITTEN = ("expm1", "log1p", "log2", "log10", "tan", "acos", "erfc", "lgamma", *_HYPERBOLIC)


class Laws(Powers):
    """Normal forms of all the elementary functions. Compute with them inside `settle`."""

    defined_away = Powers.defined_away | set(_REWRITTEN)

    def function(self, node: Node, args: list[Ratio]) -> Ratio:
        op = node.op
        if op in POWERS:
            return self.power(*args)
        if op in ("min", "max"):
            spread = self._abs(args[0] - args[1]) * (1 if op == "max" else -1)
            return (args[0] + args[1] + spread) / 2
        if op in ("cos", "sin"):
            cosine, sine = self._turn(args[0])
            return sine if op == "sin" else cosine
        if op in SHAPES and SHAPES[op].parity == "odd":
            return self._odd(op, args[0])
        if op == "sqrt":
            return self._root(args[0], _HALF)
        if op in ("factorial", "gamma") and args[0].constant is None:
            return self._factorial(op, args[0])
        laws = {"exp": self.exp, "log": self.log, "abs": self._abs, "floor": self._floor}
        if op in laws:
            return laws[op](args[0])
        constants = [literal(value) for arg in args if (value := arg.constant) is not None]
        if len(constants) == len(args) and op != "pi":
            charge(self.session, budgets.CONSTANT_FUNCTION)
            (exact,) = exact_evaluator([apply(op, *constants)], precisions=(64,))({})
            if isinstance(exact, int | Fraction):
                return self.ring.number(exact)
        return super().function(node, args)

    def _magnitudes(self, value: Ratio, *given: Node) -> list[tuple[Ratio, int]]:
        """The normal form writes `cos(x)^2` as `1 - sin(x)^2`, which would hide it from a root."""
        found = []
        for position, (_, square) in list(self._relations.items()):
            cosine = Ratio.of(self.ring.context.gen(position))
            if self._meaning(cosine)[0] == "cos" and value and not value.top % square:
                value /= Ratio.of(square)
                found += [(each, 2 * count) for each, count in super()._magnitudes(cosine)]
        return found + super()._magnitudes(value, *given)

    def _factorial(self, op: str, value: Ratio) -> Ratio:
        least, steps = self._shift(op, value)
        rising = (least + (step + (op == "factorial")) for step in range(steps))
        if op == "factorial" and not self.ring.whole(least):
            return self._product(rising) * self._call("gamma", least + 1)
        return self._product(rising) * self._call(op, least)

    def _floor(self, value: Ratio) -> Ratio:
        whole = self.ring.number(0)
        for multiple, term in value.terms():
            if self.ring.whole(term):
                whole += term * math.floor(multiple)
        rest = value - whole
        return whole if rest.constant is not None else whole + self._call("floor", rest)

    def _odd(self, op: str, value: Ratio) -> Ratio:
        if not value:
            return value
        if value.top.leading_coefficient() < 0:
            return -self._odd(op, -value)
        if value.constant is not None and value.constant in SHAPES[op].values:
            return self.value(SHAPES[op].at(value.constant))
        if op == "cbrt":
            if (signed := self._signed(value)) is not None:
                return self._root(signed, Fraction(1, 3)) * (1 if signed is value else -1)
            return self._relate(self._call(op, value), 3, value)
        return self._call(op, value)

    def _turn(self, angle: Ratio) -> Turn:
        result = self.ring.number(1), self.ring.number(0)
        for multiple, term in angle.terms():
            result = self._rotate(result, self._term_turn(multiple, term), 1)
        return result

    def _rotate(self, start: Turn, by: Turn, count: int) -> Turn:
        (x, y), cos, sin = start, by[0], by[1] * (1 if count > 0 else -1)
        for _ in range(abs(count)):
            charge(self.session, budgets.rotation(len(x.top) * len(cos.top)))
            x, y = self.reduce(x * cos - y * sin), self.reduce(x * sin + y * cos)
        return x, y

    def _term_turn(self, multiple: Fraction, term: Ratio) -> Turn:
        zero, one = self.ring.number(0), self.ring.number(1)
        start, turns = (one, zero), term / self.value(PI)
        if turns.constant == 1:
            quarters, multiple = divmod(multiple, _HALF)
            start = self._rotate(start, (zero, one), quarters % 4)
            if not multiple:
                return start
            if (12 * multiple).denominator == 1:  # a twelfth is a third less a quarter
                two, three = (self._root(one * n, _HALF) / 2 for n in (2, 3))
                start = self._rotate(start, (one / 2, three), int(12 * multiple))
                return self._rotate(start, (two, two), -int(12 * multiple))
        elif multiple.denominator == 1 and self.ring.whole(turns):
            return self._alternating(turns) ** int(multiple % 2), zero
        small = multiple.denominator == 1 and abs(multiple) <= budgets.MAX_ANGLES
        if small and (known := self._inverse_turn(term)) is not None:
            return self._rotate(start, known, int(multiple))
        unit = self._unit(("turn", term.key), multiple, budgets.MAX_ANGLES)
        sin, cos = self._call("sin", term * unit), self._call("cos", term * unit)
        self._relate(cos, 2, one - sin * sin)
        return self._rotate(start, (cos, sin), int(multiple / unit))

    def _inverse_turn(self, angle: Ratio) -> Turn | None:
        kind, y, _ = self._meaning(angle)
        x, position = self.ring.number(1), self.ring.position(angle)
        if kind == "asin":
            return self._root(self.reduce(x - y * y), _HALF), y
        if position is not None and self.ring.atoms[position].op == "atan2":
            y, x = map(self.value, self.ring.atoms[position].args)
        elif kind != "atan":
            return None
        square = self.reduce(x * x + y * y)
        if kind != "atan" and not self.shows("gt", square):
            return None
        radius = self._root(square, _HALF)
        return x / radius, y / radius
