"""Inequalities in sines and cosines that are tight along a curve, as the haversine formula's are.

One that is linear in a bounded term holds if it does at both of that term's bounds. And a product
of waves is a sum of waves, which is no less than its constant less their amplitudes.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from mathema.ir import Node, apply, literal, postorder, show, substitute
from mathema.ir.polynomials import Intractable, Ratio
from mathema.plugin import Goal, Proof, Session

from . import budgets
from .effort import Outcome, algebraic, charge
from .facts import comparison
from .terms import Terms, eager

Spectrum = dict[tuple[str, str], Fraction]  # the amplitude of each wave, by its angle's key

_WAVES = ("sin", "cos")
_POLYNOMIAL = ("add", "sub", "neg", "mul", "div", "pow")
_CONSTANT = ("cos", "")
# Twice f(x) * g(y), as a function and its signs at x + y and at x - y.
_PRODUCTS = {
    ("cos", "cos"): ("cos", 1, 1),
    ("sin", "sin"): ("cos", -1, 1),
    ("sin", "cos"): ("sin", 1, 1),
    ("cos", "sin"): ("sin", 1, -1),
}


@algebraic
def prove(goal: Goal, session: Session) -> Outcome:
    compared = comparison(goal.conclusion)
    if compared is None or compared.op in ("eq", "ne"):
        return None
    compared = _without_root(compared)
    if comparison(compared) is None:
        return None
    return _by_amplitudes(compared, session) or _at_ends(goal, compared, session)


def _by_amplitudes(compared: Node, session: Session) -> Proof | None:
    nodes = list(postorder(compared.args, lambda each: each.op in _POLYNOMIAL))
    if any(each.op not in (*_POLYNOMIAL, *_WAVES, "const") for each in nodes):
        return None
    spectra = _Spectra(Terms([compared], session))
    try:
        for each in nodes:
            spectra.add(each)
    except Intractable:
        return None
    sides = compared.args if compared.op in ("gt", "ge") else compared.args[::-1]
    excess = _sum(spectra.of[sides[0]], _scaled(spectra.of[sides[1]], -1))
    least = excess.pop(_CONSTANT, Fraction(0)) - sum(map(abs, excess.values()))
    if least < 0 or (least == 0 and compared.op in ("gt", "lt")):
        return None
    sketch = f"the sides of `{show(compared, 80)}` differ by a constant and a sum of waves"
    return Proof("algebra", f"{sketch}, whose amplitudes add up to no more than it")


class _Spectra:
    """Polynomials in sines and cosines, as sums of them."""

    def __init__(self, terms: Terms) -> None:
        self.terms, self.of = terms, dict[Node, Spectrum]()
        self._angles = {_CONSTANT[1]: terms.ring.number(0)}

    def add(self, node: Node) -> None:
        """Read a node whose operands have been read, unless it is a wave."""
        if node.op in _WAVES:
            self.of[node] = self._wave(node.op, self.terms.value(node.args[0]))
            return
        match node.op, [self.of[each] for each in node.args]:
            case "const", _:
                found = _scaled({_CONSTANT: Fraction(1)}, Fraction(node.data))
            case "neg", [x]:
                found = _scaled(x, -1)
            case "add" | "sub", [x, y]:
                found = _sum(x, _scaled(y, 1 if node.op == "add" else -1))
            case "mul", [x, y]:
                found = self._product(x, y)
            case "pow", [x, y] if y == {_CONSTANT: 2}:
                found = self._product(x, x)
            case "div", [x, y] if set(y) == {_CONSTANT}:
                found = _scaled(x, 1 / y[_CONSTANT])
            case _:
                raise Intractable
        self.of[node] = found

    def _wave(self, op: str, angle: Ratio) -> Spectrum:
        if not angle:
            return {_CONSTANT: Fraction(1)} if op == "cos" else {}
        if angle.top.leading_coefficient() < 0:
            return _scaled(self._wave(op, -angle), 1 if op == "cos" else -1)
        self._angles[angle.key] = angle
        return {(op, angle.key): Fraction(1)}

    def _product(self, first: Spectrum, second: Spectrum) -> Spectrum:
        if len(first) * len(second) > budgets.MAX_WAVE_PRODUCTS:
            raise Intractable
        charge(self.terms.session, budgets.rotation(len(first) * len(second)))
        total: Spectrum = {}
        for ((f, left), p), ((g, right), q) in product(first.items(), second.items()):
            x, y, (op, *signs) = self._angles[left], self._angles[right], _PRODUCTS[f, g]
            for angle, sign in zip((x + y, x - y), signs, strict=True):
                total = _sum(total, _scaled(self._wave(op, angle), sign * p * q / 2))
        return total


def _scaled(spectrum: Spectrum, factor: Fraction | int) -> Spectrum:
    return {wave: amplitude * factor for wave, amplitude in spectrum.items() if factor}


def _sum(first: Spectrum, second: Spectrum) -> Spectrum:
    totals = {wave: first.get(wave, 0) + second.get(wave, 0) for wave in first | second}
    return {wave: Fraction(total) for wave, total in totals.items() if total}


def _at_ends(goal: Goal, compared: Node, session: Session) -> Proof | None:
    for term in _loose_waves(compared):
        ends = (-1, 1) if term.op in _WAVES else (0, 1)
        if not _is_linear(compared, term):
            continue
        proofs = []
        for end in ends:
            outcome = session.prove(goal.showing(substitute(compared, {term: literal(end)})))
            if not isinstance(outcome, Proof):
                return None
            proofs.append(outcome)
        sketch = f"`{show(compared, 80)}` is linear in `{show(term, 40)}`, and holds at both "
        return Proof("algebra", f"{sketch}{ends[0]} and {ends[1]}", tuple(proofs))
    return None


def _without_root(compared: Node) -> Node:
    """A comparison of a square root with a number that is not negative, squared."""
    sides = [
        each.args[0] if each.op == "sqrt" else apply("mul", each, each)
        for each in compared.args
        if each.op == "sqrt" or (each.op == "const" and each.data >= 0)
    ]
    has_root = any(each.op == "sqrt" for each in compared.args)
    return apply(compared.op, *sides) if has_root and len(sides) == 2 else compared


def _loose_waves(compared: Node) -> Iterator[Node]:
    """Those beside other waves. With a variable in common, their bounds would say too little."""
    nodes = list(postorder(compared.args, eager))
    waves = [each for each in nodes if each.op in _WAVES and each.free]
    for wave in waves if len(waves) > 2 else ():
        if wave.free.isdisjoint(substitute(compared, {wave: literal(0)}).free):
            yield from (each for each in nodes if _is_square(each, wave))
            yield wave


def _is_square(node: Node, base: Node) -> bool:
    return (node.op, node.args) in (("mul", (base, base)), ("pow", (base, literal(2))))


def _is_linear(compared: Node, term: Node) -> bool:
    holders = {term}
    for each in postorder(compared.args):
        places = [place for place, arg in enumerate(each.args) if arg in holders]
        if each is term or not places:
            continue
        is_scaled = (each.op, places) in (("mul", [0]), ("mul", [1]), ("div", [0]))
        if each.op not in ("add", "sub", "neg") and not is_scaled:
            return False
        holders.add(each)
    return True
