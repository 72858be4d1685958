"""Tactics that find the sign of a gap from the signs of its factors."""

from __future__ import annotations

from mathema.ir import (
    Node,
    apply,
    show,
)
from mathema.ir.polynomials import quotient
from mathema.plugin import Proof

from . import budgets
from .algebra import Factors
from .attempts import ProofAttempt, SignTask, is_evident
from .regions import BoxRegion, negative, signed
from .search import Relation
from .taylor import size


def by_either_sign(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    if task.relation != "ne":
        return None
    above = attempt.show(SignTask(task.gap, "gt", task.region))
    return above or attempt.show(SignTask(negative(task.gap), "gt", task.region))


def by_cancelling(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    """Find that the gap is much simpler than it seems: constant, short, or in fewer variables."""
    for laws in (None, task.region):
        if (product := attempt.factors(task.gap, laws)) is None:
            continue
        is_short = size(*(factor for factor, _ in product[1])) < 0.7 * size(task.gap)
        is_simpler = is_short or variables_in(product) < max(len(task.gap.free), 1)
        is_simpler = is_simpler or all(_has_evident_sign(f, task.region) for f, _ in product[1])
        if is_simpler and (proof := by_product(attempt, task, product)):
            return proof
    return None


def _has_evident_sign(term: Node, region: BoxRegion) -> bool:
    return any(is_evident(SignTask(each, "ge", region)) for each in (term, negative(term)))


def variables_in(product: Factors) -> int:
    return max((len(factor.free) for factor, _ in product[1]), default=0)


def by_factors(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    return by_product(attempt, task, attempt.factors(task.gap))


def by_laws(attempt: ProofAttempt, task: SignTask) -> Proof | None:
    return by_product(attempt, task, attempt.factors(task.gap, task.region))


def by_product(attempt: ProofAttempt, task: SignTask, product: Factors | None) -> Proof | None:
    if product is None:
        return None
    scale, powers = product
    if not scale:
        sketch = f"The two sides of {task.text} are identical"
        return Proof("algebra", sketch) if task.relation == "ge" else None
    only = powers[0][0] if len(powers) == 1 and powers[0][1] == 1 else None
    if only is not None and only.free == task.gap.free and size(only) >= size(task.gap) > 0:
        return None  # nothing is gained
    steps = _signs(attempt, task, 1 if scale > 0 else -1, sorted(powers, key=_difficulty))
    if steps is None:
        return None
    sketch = f"In {task.text} the difference is `{show(quotient(scale, powers), 120)}`"
    return Proof("intervals", sketch, steps)


def _difficulty(power: tuple[Node, int]) -> tuple[bool, int]:
    return power[1] > 0, size(power[0])


def _signs(
    attempt: ProofAttempt, task: SignTask, side: int, powers: list[tuple[Node, int]]
) -> tuple[Proof, ...] | None:
    """Show the task for `side` times a product, from the sign of each factor."""
    if not powers:
        return () if side > 0 or task.relation == "ne" else None
    (factor, times), rest, region = powers[0], powers[1:], task.region
    relation: Relation = "ge" if times < 0 or task.relation == "ge" else "gt"  # no divisor is zero
    options: list[tuple[SignTask, int]]
    if times % 2 == 0 or task.relation == "ne":
        if relation == "ge":
            return _signs(attempt, task, side, rest)
        options = [(SignTask(factor, "ne", region), side)]
    else:
        is_last = not any(k % 2 for _, k in rest)
        if is_last:
            sides = [side]
        elif region.sign(factor) < 0:
            sides = [-1, 1]
        else:
            sides = [1, -1]
        options = [(SignTask(signed(s, factor), relation, region), side * s) for s in sides]
    for option, remaining in options:
        if proof := attempt.show(option, attempt.left / (2 if rest else 1)):
            others = _signs(attempt, task, remaining, rest)
            return None if others is None else (proof, *others)
    if len(options) < 2 or size(factor) > budgets.MAX_SPLIT_FACTOR_NODES:
        return None
    # The factor changes sign, so the others must change with it.
    steps: tuple[Proof, ...] = ()
    if relation == "gt" and not attempt.show(SignTask(factor, "ne", region), budgets.SIDE_STEPS):
        return None
    for s, op in ((1, "gt"), (-1, "lt")):
        case = apply(op, factor, 0)
        others = _signs(attempt, task.within(region.assuming(case)), side * s, rest)
        if others is None:
            return None
        steps += (Proof("intervals", f"Where `{show(case, 60)}`:", others),)
    return steps
