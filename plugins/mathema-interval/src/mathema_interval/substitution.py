"""Tactics that change variables: a claim tight along a curve is then tight at a point."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from mathema.ir import (
    Node,
    Range,
    apply,
    const,
    differentiate,
    fresh,
    operations,
    postorder,
    show,
    substitute,
    substitute_all,
    variables,
)
from mathema.plugin import Proof

from . import budgets
from .algebra import Algebra, Factors
from .attempts import ProofAttempt, SignTask
from .factoring import by_product, variables_in
from .monotonicity import from_point
from .regions import BoxRegion, is_finite, is_zero, meet, minus, negative, ray, signed
from .rewriting import eager
from .search import Relation
from .smoothness import is_defined, is_linear
from .taylor import size

_ARITHMETIC = frozenset(["var", "const", "add", "sub", "mul", "div", "neg"])


def by_substitution(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Name a term, if the gap or each of its factors then has fewer variables."""
    count = len(task.gap.free)
    if count < 2 or task.relation == "ne":
        return None
    name = _new_name(attempt)
    if (term := _wrapper(task.gap)) is not None:
        renamed = substitute(task.gap, {term: name})
        if proof := _in_terms_of(attempt, task, renamed, name, term):
            return proof
    for term, gap, solution in _substitutions(attempt, task, name):
        if not attempt.spend(budgets.SUBSTITUTION):
            return None
        product = None
        if len(gap.free) >= count:
            product = attempt.factors(gap, _named(task.region, name, term))
            if product is None or variables_in(product) >= count:
                continue
        if solution is not None and not is_defined(attempt, solution, task.region):
            continue
        if proof := _in_terms_of(attempt, task, gap, name, term, product):
            return proof
    return None


def _in_terms_of(
    attempt: ProofAttempt,
    task: SignTask,
    gap: Node,
    name: Node,
    term: Node,
    product: Factors | None = None,
) -> Proof | None:
    restated = SignTask(gap, task.relation, _sharpened(attempt, task.region, name, term))
    if product is None:
        proof = attempt.show(restated, attempt.left * 0.8)
    else:
        proof = attempt.limited(attempt.left * 0.8, lambda: by_product(attempt, restated, product))
    return proof and Proof("intervals", f"Put `{show(name)} = {show(term, 70)}`", (proof,))


def by_two_points(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """See `f(x + 1) - f(x)` as `f(u) - f(x)` with `u > x`, which a slope can settle."""
    for term in eager(task.gap) if attempt.depth < 3 else ():
        if term.op not in ("add", "sub", "mul", "div") or size(term) != 2:
            continue
        (variable,) = term.free
        step = attempt.normal(minus(term, variable))
        if (sign := task.region.sign(step)) == 0:
            continue
        if is_zero(attempt.normal(substitute(task.gap, {term: variable}))):
            name = _new_name(attempt)
            order = apply("gt" if abs(sign) == 2 else "ge", signed(sign, minus(name, variable)), 0)
            region = _named(task.region, name, term).assuming(order)
            moved = SignTask(substitute(task.gap, {term: name}), task.relation, region)
            proof = from_point(attempt, moved, name, variable)
            return proof and Proof("intervals", f"Put `{show(name)} = {show(term)}`", (proof,))
    return None


def by_scaling(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Measure the variables of a homogeneous gap in units of one of them."""
    if len(task.gap.free) not in (3, 4):
        return None
    unit, *others = variables(task.gap)
    if abs(task.region.sign(unit)) < 2:
        return None
    names = {each: fresh(hint=f"{show(each)}'") for each in others}
    region = task.region
    for each, name in names.items():
        region = _named(region, name, apply("div", each, unit))
    gap = substitute(task.gap, {each: apply("mul", name, unit) for each, name in names.items()})
    product = attempt.factors(gap, region)
    if product is None or variables_in(product) > len(others):
        return None
    proof = by_product(attempt, SignTask(gap, task.relation, region), product)
    sketch = f"Write each other variable as a multiple, marked ', of `{show(unit)}`"
    return proof and Proof("intervals", sketch, (proof,))


def by_reciprocal(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Bring infinity to zero, where Taylor's theorem applies."""
    for variable in variables(task.gap) if attempt.depth < 3 else ():
        divides = any(n.op == "div" and variable in n.args[1].free for n in postorder([task.gap]))
        if (
            divides
            and task.region.sign(variable) == 2
            and not is_finite(task.region[variable].high)
        ):
            name, low = _new_name(attempt), task.region[variable].low
            gap = attempt.normal(substitute(task.gap, {variable: apply("div", 1, name)}))
            known = Range(0, 1 / Fraction(low) if low else math.inf, low_open=True)
            proof = attempt.show(SignTask(gap, task.relation, task.region.over(name, known)))
            return proof and Proof(
                "intervals", f"Put `{show(name)} = 1 / {show(variable)}`", (proof,)
            )
    return None


def by_period(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Look at one period of a variable that occurs only in angles."""
    for variable in variables(task.gap):
        waves = {
            node: attempt.normal(differentiate(node.args[0], variable))
            for node in postorder([task.gap])
            if node.op in ("sin", "cos", "tan")
            and variable in node.free
            and is_linear(node.args[0], {variable})
        }
        rates = [rate.args[0] if rate.op == "neg" else rate for rate in waves.values()]
        if variable.type != "real" or any(rate.op != "const" for rate in rates):
            continue
        if variable in substitute(task.gap, {wave: fresh() for wave in waves}).free:
            continue
        reach, known = (
            4 * math.lcm(*(rate.data.denominator for rate in rates)),
            task.region[variable],
        )
        if known.high > known.low + 4 * reach:
            region = task.region.forgetting(variable).over(variable, Range(-reach, reach))
            proof = attempt.show(task.within(region))
            sketch = f"{task.text} is periodic in `{show(variable)}`"
            return proof and Proof("intervals", sketch, (proof,))
    return None


def _wrapper(gap: Node) -> Node | None:
    """A wave in a variable that occurs nowhere else. Only the range of its values matters."""
    for term in reversed(list(eager(gap))):
        is_wave = len(term.free) == 1 and operations(term) & {"sin", "cos"} and term.type == "real"
        if is_wave and not term.free & substitute(gap, {term: fresh()}).free:
            return term
    return None


def _substitutions(
    attempt: ProofAttempt, task: SignTask, name: Node
) -> Iterator[tuple[Node, Node, Node | None]]:
    """Terms, the gap with `name` for each, and what must be defined for the two to be equal."""
    nodes = [node for node in eager(task.gap) if len(node.free) > 1 and node.type != "bool"]
    outermost_first = [node for node in reversed(nodes) if node is not task.gap]
    for term in outermost_first[: budgets.MAX_RENAMED_TERMS]:
        gap = substitute(task.gap, {term: name})
        if len(gap.free) < len(task.gap.free) and gap is not negative(name):
            yield term, gap, None
    operands = [node.args[0] for node in nodes if node.op not in _ARITHMETIC]
    pairs = list(combinations(variables(task.gap), 2))[: budgets.MAX_VARIABLE_PAIRS]
    guesses = [apply(op, *pair) for op in ("div", "sub", "add") for pair in pairs]
    for term in dict.fromkeys([*(t for t in operands if len(t.free) > 1), *guesses]):
        if size(term) > budgets.MAX_SOLVED_NODES or (
            term in guesses and not is_defined(attempt, term, task.region)
        ):
            continue
        algebra = Algebra()
        equation = algebra.ratio(minus(term, name))
        for variable in variables(term):
            if variable.type == "real" and (root := algebra.root(equation, variable)) is not None:
                gap = substitute(substitute(task.gap, {term: name}), {variable: root})
                yield term, attempt.tidy(gap), substitute(root, {name: term})
                break


def _new_name(attempt: ProofAttempt) -> Node:
    """A variable whose letter means nothing else in this part of the argument."""
    taken = {show(each) for outer in attempt.under_way for each in outer.gap.free}
    return fresh(hint=next((letter for letter in "uvwzyst" if letter not in taken), "u'"))


def _named(region: BoxRegion, name: Node, term: Node) -> BoxRegion:
    facts = substitute_all(region.facts, {term: name})
    return BoxRegion(region.ranges).over(name, region.span(term)).assuming(*facts)


def _sharpened(attempt: ProofAttempt, region: BoxRegion, name: Node, term: Node) -> BoxRegion:
    """The region with a name for a term, and what the facts say of it against 0 and 1."""
    named = _named(region, name, term)
    relations: tuple[Relation, ...] = ("gt", "ge")
    for pivot in (0, 1) if region.facts else ():
        for side in (1, -1) if pivot in named[name] else ():
            gap = signed(side, minus(term, const(pivot)))
            for relation in relations:
                if attempt.show(SignTask(gap, relation, region), budgets.SIDE_STEPS):
                    named = named.over(name, meet(named[name], ray(pivot, side, relation == "gt")))
                    break
    return named
