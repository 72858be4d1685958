"""Show that a loop or a recursion ends, by measures that run down one after another.

A measure that never rises can fall by a fixed amount only so often before it is below a bound. So
an endless run would at last make only the other moves, and the next measure need only deal with
those. This covers lexicographic orders and phases alike.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from fractions import Fraction
from itertools import combinations, islice, product

from mathema import ir
from mathema.ir import Node, apply

from .. import budgets
from . import terms
from .scope import ProofScope
from .terms import comparisons, every, numeric, quoted, unique

_TINY = Fraction(1, 10**30)
Move = tuple[ProofScope, Mapping[Node, Node]]  # where it is made, and the next value of each state


def ending(
    tests: Sequence[Node], states: Sequence[Node], moves: Sequence[Move], known: AbstractSet[Node]
) -> str | None:
    """Why the moves cannot go on for ever. The `known` variables are fixed, or set by each move."""
    steps = [step for _, following in moves for step in following.values()]
    gaps = _moving(_gaps(*tests), states)
    sizes = [apply("abs", each) for each in states if numeric(each)]
    finals = unique([*gaps, *sizes, *(apply("add", *pair) for pair in combinations(sizes, 2))])
    fixed = [v for v in ir.variables(*tests) if v.type == "real" and v not in states]
    amounts = [ir.const(_TINY), *(apply("mul", _TINY, each) for each in fixed)]
    signed = [m for s in states if numeric(s) for m in (s, apply("neg", s))]
    rises = [terms.canonical(apply("neg", _fall(m, move))) for m in gaps for _, move in moves]
    speeds = [each for each in rises if "ite" not in ir.operations(each)]
    phases = _moving([*gaps, *speeds, *signed, *_gaps(*steps)], states)[: budgets.MAX_MEASURES]
    finals += _moving(_gaps(*steps), states)
    finals, phases = ([m for m in each if m.free <= known] for each in (finals, phases))
    earlier: list[Node] = []
    for _ in range(budgets.MAX_PHASES + 1):
        for measure, amount in product(unique(finals), amounts):
            if (measure.type != "int" or not amount.free) and _ranks(measure, amount, moves):
                lead = f"{quoted(earlier)} can fall only so far, and after that " * bool(earlier)
                return f"{lead}{quoted([measure])} is never negative and falls"
        spent = _running_down([each for each in phases if each not in earlier], moves)
        if not spent:
            break
        earlier += spent
        moves = [(s.assuming(*(apply("not", _drops(m, to)) for m in spent)), to) for s, to in moves]
    return None


def _gaps(*roots: Node) -> Iterator[Node]:
    for op, left, right in comparisons(*roots):
        signed = [terms.canonical(apply("sub", *pair)) for pair in ((right, left), (left, right))]
        yield from signed if op in ("lt", "le") else [apply("abs", signed[1])]


def _moving(measures: Iterator[Node] | Sequence[Node], states: Sequence[Node]) -> list[Node]:
    return [each for each in unique(measures) if not each.free.isdisjoint(states)]


def _fall(measure: Node, following: Mapping[Node, Node]) -> Node:
    return apply("sub", measure, ir.substitute(measure, following))


def _drops(measure: Node, following: Mapping[Node, Node]) -> Node:
    """The bound is below 0, so a speed that has passed it moves something by a fixed amount."""
    falls = apply("ge", _fall(measure, following), 1 if measure.type == "int" else _TINY)
    return every(falls, apply("ge", measure, -1))


def _all_proven(needed: Sequence[tuple[ProofScope, Node]]) -> bool:
    return all(s.plausible(c) for s, c in needed) and all(s.lemma(c) for s, c in needed)


def _ranks(measure: Node, amount: Node, moves: Sequence[Move]) -> bool:
    """Whether a measure is never negative, and each move lowers it by a fixed amount or more."""
    least = 1 if measure.type == "int" else amount
    bounded = every(apply("gt", amount, 0), apply("ge", measure, 0))
    falls = ((s, apply("ge", _fall(measure, move), least)) for s, move in moves)
    return _all_proven([(s, every(each, bounded)) for s, each in falls])


def _running_down(measures: Sequence[Node], moves: Sequence[Move]) -> list[Node]:
    """Measures that never rise: the first that is seen to fall, or else all of them."""

    def never_rises(measure: Node) -> bool:
        return _all_proven([(s, apply("ge", _fall(measure, move), 0)) for s, move in moves])

    seen = (m for m in measures if any(s.occurs(_drops(m, move)) for s, move in moves))
    return list(islice(filter(never_rises, seen), 1)) or list(filter(never_rises, measures))
