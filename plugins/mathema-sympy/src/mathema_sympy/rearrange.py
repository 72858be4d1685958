"""Rearrange an inequality for the other provers: take its factors, or undo a function in it."""

from __future__ import annotations

from mathema.ir import Node, apply, show
from mathema.ir.polynomials import Ratio, coefficients, factors, unknowns
from mathema.plugin import Goal, Proof, Session

from .effort import Outcome, algebraic
from .facts import comparison
from .laws import Laws
from .terms import Terms

_UNDO = {"exp": "taking logarithms", "log": "taking exponentials", "sqrt": "squaring"}
_SELF = ("rearrange",)  # each of these steps can undo another


@algebraic
def prove(goal: Goal, session: Session) -> Outcome:
    """Try the factors one by one, then the inverse of a function that can be set on one side."""
    compared = comparison(goal.conclusion)
    if compared is None or compared.op in ("eq", "ne"):
        return None
    terms = Terms([compared], session)
    excess = terms.difference(compared) * (1 if compared.op in ("gt", "ge") else -1)
    op = "gt" if compared.op in ("gt", "lt") else "ge"
    if not any(atom.args for atom in terms.ring.atoms.values()):
        return None
    return _by_factors(goal, terms, excess, op) or _by_inverse(goal, terms, excess, op)


def _signed(goal: Goal, value: Node, op: str, session: Session) -> tuple[int, Proof] | None:
    for sign, sides in ((1, (value, 0)), (-1, (0, value))):
        outcome = session.prove(goal.showing(apply(op, *sides)), session.effort // 2, _SELF)
        if isinstance(outcome, Proof):
            return sign, outcome
    return None


def _by_factors(goal: Goal, terms: Terms, excess: Ratio, op: str) -> Proof | None:
    (upper, above), (lower, below) = factors(excess.top), factors(excess.bottom)
    if not excess or sum(count for _, count in [*above, *below]) < 2:
        return None
    # A factor of the denominator is not zero, so its weak sign is its sign.
    needed = [(f, count, "ge") for f, count in below if count % 2]
    needed += [(f, count, op) for f, count in above if count % 2 or op == "gt"]
    sign, proofs = (1 if upper * lower > 0 else -1), []
    for factor, count, relation in sorted(needed, key=lambda each: len(each[0])):
        found = _signed(goal, terms.ring.node(Ratio.of(factor)), relation, terms.session)
        if found is None:
            return None
        sign *= found[0] ** count
        proofs.append(found[1])
    product = show(terms.ring.factored(excess), 80)
    sketch = f"the two sides differ by `{product}`, and each factor keeps one sign"
    return Proof("algebra", sketch, tuple(proofs)) if sign > 0 else None


def _by_inverse(goal: Goal, terms: Terms, excess: Ratio, op: str) -> Proof | None:
    ring, session = terms.ring, terms.session
    for position in unknowns(excess.top):
        atom, parts = ring.atoms[position], coefficients(excess.top, position)
        if atom.op not in _UNDO or not atom.free or len(parts) != 2:
            continue
        if excess.bottom.degrees()[position]:
            continue
        slope = _signed(goal, ring.node(Ratio.of(parts[1], excess.bottom)), "gt", session)
        if slope is None:
            continue
        # The goal now compares the atom with `other`.
        other = ring.factored(Ratio.of(-parts[0], parts[1]))
        domain = apply("gt" if atom.op == "exp" else "ge", other, 0)
        needed = [] if atom.op == "log" else [session.prove(goal.showing(domain), skip=_SELF)]
        if not all(isinstance(each, Proof) for each in needed):
            continue
        inverse = {"exp": "log", "log": "exp"}.get(atom.op)
        image = apply(inverse, other) if inverse else apply("mul", other, other)
        sides = (atom.args[0], image) if slope[0] > 0 else (image, atom.args[0])
        undone = _simplified(goal, apply(op, *sides), session)
        outcome = session.prove(goal.showing(undone), skip=_SELF)
        if isinstance(outcome, Proof):
            steps = tuple(each for each in (slope[1], *needed, outcome) if isinstance(each, Proof))
            sketch = f"{_UNDO[atom.op]} on both sides gives `{show(undone, 80)}`"
            return Proof(outcome.method, sketch, steps)
    return None


def _simplified(goal: Goal, compared: Node, session: Session) -> Node:
    if comparison(compared) is None:
        return compared
    laws = Laws(goal.showing(compared), session)
    difference = laws.settle(lambda: laws.reduce(laws.difference(compared)))
    return apply(compared.op, laws.ring.factored(difference), 0)
