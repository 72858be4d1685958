"""Prove comparisons whose two sides have the same normal form, or differ by a constant."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial
from random import Random

from mathema.ir import (
    COMPARE,
    PI,
    TRUE,
    Environment,
    Node,
    Range,
    apply,
    conjunction,
    conjuncts,
    postorder,
    rewrite,
    show,
    substitute_all,
    variables,
)
from mathema.ir.polynomials import Ratio, coefficients, common_divisor, eliminate, unknowns
from mathema.plugin import Goal, Proof, Session

from . import budgets
from .effort import Outcome, algebraic, disproof
from .facts import comparison
from .laws import Laws
from .signs import holds
from .signs import prove as by_signs
from .terms import ARITHMETIC, POWERS, eager

_INVERSES = {("asin", "sin"): "le", ("atan", "tan"): "lt", ("acos", "cos"): "le"}


@algebraic
def prove(goal: Goal, session: Session) -> Outcome:
    """Compare the normal forms, using the equations among the assumptions."""
    compared = comparison(goal.conclusion)
    if compared is None:
        return None
    claim = show(goal.conclusion, 80)
    if compared.op == "eq" and (found := disproof(goal, _points(goal), session)):
        return found
    goal = _without_inverses(_without_definitions(goal.showing(compared)), session)
    if comparison(goal.conclusion) is None:  # the equations left only constants
        outcome = session.prove(goal)
        return outcome if isinstance(outcome, Proof) else None
    laws = Laws(goal, session)
    difference = laws.settle(lambda: laws.reduce(laws.difference(goal.conclusion)))
    gap, using = difference.constant, ""
    if gap is None and laws.settle(lambda: _vanishes_by_equations(goal, laws)):
        gap, using = Fraction(0), " and the assumed equations"
    if gap is not None:
        if not COMPARE[compared.op](gap, 0):
            return None
        result = f"differ by {gap}" if gap else "are the same"
        return Proof(
            "algebra", f"the two sides of `{claim}` {result} once expanded{_laws(goal)}{using}"
        )
    if compared.op == "eq" and (
        proof := _by_undoing(goal, laws) or _by_squaring(goal, laws) or _by_bases(goal, session)
    ):
        return proof
    return _by_simplifying(goal, laws, difference) if _functions(goal.conclusion) else None


def _by_simplifying(goal: Goal, laws: Laws, difference: Ratio) -> Proof | None:
    """Hand on the normal form without its factors of known sign, if that is simpler."""
    scale, found = difference.factors()
    rest = laws.ring.number(1 if scale > 0 else -1)
    for factor, count in found:
        value = Ratio.of(factor)
        if len(factor) > budgets.MAX_SIGNED_TERMS or not laws.shows("gt", value):
            rest *= value**count
    before, simpler = goal.conclusion, apply(goal.conclusion.op, laws.ring.factored(rest), 0)
    if _functions(simpler) >= _functions(before) or _size(simpler) > 2 * _size(before):
        # Handing this on might go round in circles, but a short sum is worth a look here.
        short = before.op != "eq" and len(rest.top) <= 2 * budgets.MAX_SIGNED_TERMS
        outcome = by_signs(goal.showing(simpler), laws.session) if short else None
    else:
        outcome = laws.session.prove(goal.showing(simpler))
    if not isinstance(outcome, Proof):
        return None
    sketch = f"the two sides of `{show(before, 80)}` differ by "
    if simpler is TRUE:
        return Proof("algebra", f"{sketch}a product of factors whose signs are known")
    left = show(simpler.args[0] if simpler.args else simpler, 80)
    if len(left) > 80:  # nobody wrote it, and nobody could follow an argument about it
        sketch = (
            f"`{show(before, 80)}` is simplified, and what is left is shown by {outcome.method}"
        )
        return Proof(outcome.method, sketch)
    return Proof(outcome.method, f"{sketch}positive factors times `{left}`", (outcome,))


def _by_undoing(goal: Goal, laws: Laws) -> Proof | None:
    """A difference is zero if its exponential is one, or if it is a small angle whose cosine is."""
    difference, session = laws.difference(goal.conclusion), laws.session
    if not laws.ring.node(Ratio.of(difference.bottom)).free:  # as pi, from a change to degrees
        difference = Ratio.of(difference.top)
    ops = [(laws.ring.node(term).op, abs(c)) for c, term in difference.terms()]
    for outer, inner in (("exp", ("log",)), ("cos", ("asin", "atan", "atan2"))):
        if not (multiples := {c for op, c in ops if op in inner}):
            continue
        scaled = laws.ring.node(difference / common_divisor(multiples))
        image = apply(outer, scaled)
        again = Laws(goal, session, [image])
        value = again.settle(partial(again.value, image))
        is_one = value.constant == 1
        if not is_one and (outer == "exp" or again.reduce(value * value - 1)):
            continue
        sketch = f"`{show(image, 80)}` is 1{'' if is_one else ' or -1'}, so the two sides are equal"
        if outer == "exp":
            return Proof("algebra", sketch)
        period, turn = (apply("mul", 2, PI), "a whole") if is_one else (PI, "half a")
        small = session.prove(goal.showing(apply("lt", apply("abs", scaled), period)))
        if isinstance(small, Proof):
            return Proof("algebra", f"{sketch} unless they differ by {turn} turn", (small,))
    return None


def _by_squaring(goal: Goal, laws: Laws) -> Proof | None:
    """Two sides with equal squares are equal if neither is negative."""
    sides = goal.conclusion.args
    if laws.reduce(laws.value(sides[0]) ** 2 - laws.value(sides[1]) ** 2):
        return None
    signs = laws.session.prove(goal.showing(conjunction(apply("ge", each, 0) for each in sides)))
    sketch = f"the two sides of `{show(goal.conclusion, 80)}` have equal squares and equal signs"
    return Proof("algebra", sketch, (signs,)) if isinstance(signs, Proof) else None


def _by_bases(goal: Goal, session: Session) -> Proof | None:
    """The laws of powers need a positive base, so take the case of a zero base apart."""
    for each in postorder(goal.conclusion.args, eager):
        if each.op == "pow" and each.args[1].free and (base := each.args[0]).op == "var":
            zero, positive = apply("eq", base, 0), apply("gt", base, 0)
            if holds(goal.showing(apply("ge", base, 0)), session) and not any(
                holds(goal.showing(case), session) for case in (zero, positive)
            ):
                found = [session.prove(goal.assuming(case)) for case in (positive, zero)]
                steps = tuple(proof for proof in found if isinstance(proof, Proof))
                sketch = f"`{show(base)}` is zero or positive"
                return Proof("algebra", sketch, steps) if len(steps) == len(found) else None
    return None


def _is_function(node: Node) -> bool:
    if node.op in POWERS:
        exponent = node.args[1]
        return exponent.op != "const" or exponent.data.denominator != 1
    return eager(node) and bool(node.free) and node.op not in (*ARITHMETIC, "float")


def _functions(root: Node) -> int:
    return sum(map(_is_function, postorder([root])))


def _size(root: Node) -> int:
    return sum(1 for _ in postorder([root]))


def _laws(goal: Goal) -> str:
    used = {each.op for each in postorder([goal.conclusion]) if _is_function(each)}
    names = sorted({"powers" if op in POWERS else op for op in used})
    return f" by the laws of {', '.join(names) or 'arithmetic'}"


def _points(goal: Goal) -> list[Environment]:
    """A few unremarkable points of the box."""
    random = Random(0)

    def draw(variable: Node) -> int | Fraction:
        span = goal.box.get(variable, Range())
        low = max(span.low, min(span.high, 0) - 8)
        high = min(span.high, max(span.low, 0) + 8)
        value: Fraction = low + (high - low) * Fraction(random.randrange(1, 1024), 1024)
        return math.ceil(value) if variable.type == "int" else value

    numbers = [each for each in variables(*goal.nodes) if each.type in ("int", "real")]
    return [{each.data: draw(each) for each in numbers} for _ in range(budgets.SPOT_CHECKS)]


def _equations(goal: Goal) -> list[Node]:
    found = (comparison(part) for each in goal.assumptions for part in conjuncts(each))
    return [each for each in found if each is not None and each.op == "eq"]


def _without_definitions(goal: Goal) -> Goal:
    """Put what an assumption says a variable equals in its place, from that assumption on."""
    nodes = list(goal.nodes)
    for place in range(len(nodes) - 1):
        equation = comparison(nodes[place])
        if equation is not None and equation.op == "eq":
            for name, value in (equation.args, equation.args[::-1]):
                if name.op == "var" and name not in value.free and value.type in (name.type, "int"):
                    nodes[place + 1 :] = substitute_all(nodes[place + 1 :], {name: value})
                    break
    return Goal(nodes[-1], goal.box).assuming(*nodes[:-1])


def _without_inverses(goal: Goal, session: Session) -> Goal:
    """Cancel `asin(sin(x))` and its like where `x` is in the principal range."""
    goal = goal.showing(rewrite(goal.conclusion, _without_tangent))
    reached = set(postorder(goal.conclusion.args, eager))

    def cancel(node: Node) -> Node:
        if node.op == "atan" and node in reached and (plain := _as_tangent(goal, session, node)):
            node = plain[0]
            reached.add(node)
        op = _INVERSES.get((node.op, node.args[0].op)) if node.args and node in reached else None
        if op is None:
            return node
        angle, quarter = node.args[0].args[0], apply("div", PI, 2)
        offset = apply("sub", angle, quarter) if node.op == "acos" else angle
        principal = apply(op, apply("abs", offset), quarter)
        return angle if holds(goal.showing(principal), session) else node

    if not any(each.op in ("asin", "acos", "atan") for each in reached):
        return goal
    return goal.showing(rewrite(goal.conclusion, cancel))


def _without_tangent(node: Node) -> Node:
    return node.args[0].args[0] if node.op == "tan" and node.args[0].op == "atan" else node


def _as_tangent(goal: Goal, session: Session, node: Node) -> list[Node]:
    """`atan(tan(x))`, if that is what an arctangent such as `atan(c * tan(x) / c)` comes to."""
    tangents = [each for each in postorder(node.args, eager) if each.op == "tan"]
    if len(tangents) != 1 or tangents[0] is node.args[0]:
        return []
    gap = apply("sub", node.args[0], tangents[0])
    laws = Laws(goal, session, [gap])
    is_same = laws.settle(lambda: laws.reduce(laws.value(gap))).constant == 0
    return [apply("atan", tangents[0])] if is_same else []


def _vanishes_by_equations(goal: Goal, laws: Laws) -> bool:
    """Solve each equation for an atom, or else divide by it, and see whether anything is left."""
    equations = _equations(goal)
    if not equations:
        return False
    values = [laws.reduce(laws.difference(each)) for each in (*equations, goal.conclusion)]
    divisors = [value.bottom for value in values]
    polys = [value.top for value in values]
    while len(polys) > 1:
        equation, *polys = polys
        if equation.is_constant():
            continue
        linear = [(i, c) for i in unknowns(equation) if len(c := coefficients(equation, i)) == 2]
        for position, (rest, slope) in sorted(linear, key=lambda o: o[1][1].total_degree()):
            if any(not each % slope for each in divisors) or laws.shows("ne", Ratio.of(slope)):
                polys = [eliminate(poly, position, -rest, slope) for poly in polys]
                break
        else:
            polys = [poly % equation for poly in polys]
        polys = [laws.reduce(Ratio.of(poly)).top for poly in polys]
    return not polys[0]
