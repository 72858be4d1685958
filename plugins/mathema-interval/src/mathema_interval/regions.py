"""The set of points that a statement is about, and what can be read off it without a search."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from mathema.ir import (
    NEGATED,
    PI,
    SHAPES,
    Endpoint,
    Node,
    Range,
    apply,
    bounds,
    conjuncts,
    const,
    postorder,
    show,
    variables,
)
from mathema.ir.polynomials import Intractable

from .algebra import Algebra, in_terms_of
from .enclosures import Values, enclose
from .kernel import Interval, between, float_above, float_below

ZERO = const(0)
_MIRRORED = {"le": "ge", "lt": "gt"}
_ANGLES = {"asin": apply("div", PI, 2), "acos": PI, "atan2": PI}  # bounds that no float gives
_ALWAYS_POSITIVE = {op for op, shape in SHAPES.items() if shape.is_open and shape.image[0] == 0}
# What is zero only where its first operand is.
_KEEPS_ZEROS = {"neg", "abs", "div", "pow", "sqrt"}
_KEEPS_ZEROS |= {op for op, shape in SHAPES.items() if shape.trend and shape.values.get(0) == 0}


def is_zero(term: Node) -> bool:
    return term.op == "const" and bool(term.data == 0)


def minus(a: Node, b: Node) -> Node:
    if is_zero(b):
        return a
    return negative(b) if is_zero(a) else apply("sub", a, b)


def negative(term: Node) -> Node:
    if term.op == "sub":
        return apply("sub", *reversed(term.args))
    return term.args[0] if term.op == "neg" else apply("neg", term)


def signed(side: int, term: Node) -> Node:
    return term if side > 0 else negative(term)


def sides(gap: Node) -> tuple[Node, Node]:
    """Two terms whose difference is the gap."""
    if gap.op == "sub":
        return gap.args[0], gap.args[1]
    return (ZERO, gap.args[0]) if gap.op == "neg" else (gap, ZERO)


def comparison(condition: Node) -> tuple[Node, str] | None:
    """A comparison of numbers as a gap that is "ge", "gt", "ne" or "eq" zero."""
    negated = condition.op == "not"
    inner = condition.args[0] if negated else condition
    if inner.op not in NEGATED or inner.args[0].type not in ("int", "real"):
        return None
    op, (a, b) = NEGATED[inner.op] if negated else inner.op, inner.args
    return (minus(b, a), _MIRRORED[op]) if op in _MIRRORED else (minus(a, b), op)


def is_finite(end: Endpoint) -> bool:
    return not isinstance(end, float)


def shown(end: Endpoint) -> str:
    if is_finite(end):
        return show(const(Fraction(end)), 24)
    return "oo" if end > 0 else "-oo"


def meet(a: Range, b: Range) -> Range:
    low, low_open = max((a.low, a.low_open), (b.low, b.low_open))
    high, high_closed = min((a.high, not a.high_open), (b.high, not b.high_open))
    return Range(low, high, low_open, not high_closed)


def ray(start: Endpoint, side: int, is_open: bool) -> Range:
    return Range(low=start, low_open=is_open) if side > 0 else Range(high=start, high_open=is_open)


def _whole_numbers(known: Range) -> Range:
    low, high = known.low, known.high
    if is_finite(low):
        low = math.floor(low) + 1 if known.low_open else math.ceil(low)
    if is_finite(high):
        high = math.ceil(high) - 1 if known.high_open else math.floor(high)
    return Range(low, high)


def _as_range(fact: Node) -> tuple[Node, Range] | None:
    """A fact that only bounds one variable, as that variable's range."""
    compared = comparison(fact)
    if compared is None or compared[1] == "ne" or len(fact.free) != 1:
        return None
    (variable,), algebra = fact.free, Algebra()
    try:
        gap, unknown = algebra.ratio(compared[0]), algebra.ratio(variable)
    except Intractable:
        return None
    if (line := in_terms_of(gap, unknown)) is None:
        return None
    root = -line[1] / line[0]
    if compared[1] == "eq":
        return variable, Range(root, root)
    return variable, ray(root, 1 if line[0] > 0 else -1, compared[1] == "gt")


@dataclass(frozen=True)
class BoxRegion:
    """The points of a box at which each fact is defined and true."""

    ranges: tuple[tuple[Node, Range], ...] = ()
    facts: tuple[Node, ...] = ()

    @cached_property
    def box(self) -> dict[Node, Range]:
        return dict(self.ranges)

    @cached_property
    def _values(self) -> Values:
        return self.intervals(self.box)

    def __getitem__(self, variable: Node) -> Range:
        return self.box.get(variable, Range())

    @property
    def is_empty(self) -> bool:
        return const(False) in self.facts or any(
            r.low > r.high or (r.low == r.high and (r.low_open or r.high_open))
            for r in self.box.values()
        )

    def over(self, variable: Node, known: Range) -> BoxRegion:
        """With another range for a variable."""
        known = _whole_numbers(known) if variable.type == "int" else known
        return replace(self, ranges=tuple({**self.box, variable: known}.items()))

    def forgetting(self, variable: Node) -> BoxRegion:
        """Without the facts about a variable."""
        return replace(self, facts=tuple(f for f in self.facts if variable not in f.free))

    def assuming(self, *conditions: Node) -> BoxRegion:
        region = self
        for fact in (part for condition in conditions for part in conjuncts(condition)):
            if bound := _as_range(fact):
                region = region.over(bound[0], meet(region[bound[0]], bound[1]))
            elif fact not in region.facts:
                compared = comparison(fact)
                fact = apply(compared[1], compared[0], 0) if compared else fact
                region = replace(region, facts=tuple(dict.fromkeys([*region.facts, fact])))
        return region

    def about(self, term: Node) -> BoxRegion:
        """Only what bears on a term, directly or through other facts."""
        free = set(term.free)
        for _ in self.facts:
            free.update(*(fact.free for fact in self.facts if fact.free & free))
        facts = tuple(fact for fact in self.facts if fact.free & free)
        return BoxRegion(tuple((each, self[each]) for each in variables(term, *facts)), facts)

    def intervals(self, among: Iterable[Node]) -> Values:
        return {v: between(float_below(self[v].low), float_above(self[v].high)) for v in among}

    def enclosure(self, term: Node) -> Interval:
        enclose([term], self._values)
        return self._values[term]

    def span(self, term: Node) -> Range:
        """A range that holds a term wherever it is defined."""
        if term.op == "var":
            return self[term]
        ends = self.enclosure(term).ends[:, 0].tolist()
        low, high = (Fraction(end) if math.isfinite(end) else end for end in ends)
        known = Range(low, high)
        if abs(sign := self.sign(term)) == 2:
            known = meet(known, ray(0, sign, True))
        return meet(known, Range(*bounds(term, self.box)))

    def sign(self, term: Node, depth: int = 8) -> int:
        """2 if a term is evidently positive, 1 if not negative, their negatives, or else 0."""
        low, high = self.enclosure(term).ends[:, 0].tolist()
        if low > 0 or high < 0:
            return 2 if low > 0 else -2
        if low != 0 and high != 0:
            return 0
        side = 1 if low == 0 else -1
        return 2 * side if depth and self._is_never_zero(term, depth - 1) else side

    def _is_never_zero(self, term: Node, depth: int) -> bool:
        if term.op == "var":
            return 0 not in self[term]
        signs = [self.sign(arg, depth) for arg in term.args]
        if term.op in ("add", "sub"):
            number, variable = sorted(term.args, key=lambda arg: arg.op)
            if (number.op, variable.op) == ("const", "var"):
                return (number.data if term.op == "sub" else -number.data) not in self[variable]
            return abs(signs[0] + (signs[1] if term.op == "add" else -signs[1])) > 2
        if term.op == "mul":
            return abs(signs[0] * signs[1]) == 4
        if term.op in _KEEPS_ZEROS:
            return abs(signs[0]) == 2
        return term.op in _ALWAYS_POSITIVE

    def states(self, gap: Node, relation: str) -> bool:
        """Whether a fact or the end of a range says as much, up to a scale and a shift."""
        ends = [end for each in gap.free for end in self[each].conditions(each)]
        for angle in (node for node in postorder([gap]) if node.op in _ANGLES):
            ends += [apply("le", signed(side, angle), _ANGLES[angle.op]) for side in (1, -1)]
        stated = [c for f in (*self.facts, *ends) if f.free == gap.free and (c := comparison(f))]
        algebra = Algebra()
        try:
            ratio = algebra.ratio(gap)
            lines = [(in_terms_of(ratio, algebra.ratio(term)), op) for term, op in stated]
        except Intractable:
            return False
        return any(_follows(relation, op, *line) for line, op in lines if line)

    def describe(self, variable: Node) -> str:
        known = self[variable]
        low, high = shown(known.low), shown(known.high)
        opens = "(" if known.low_open or not is_finite(known.low) else "["
        closes = ")" if known.high_open or not is_finite(known.high) else "]"
        return f"`{show(variable)}` in {opens}{low}, {high}{closes}"


def _follows(relation: str, stated: str, scale: Fraction, shift: Fraction) -> bool:
    """Whether `scale * t + shift` stands in a relation to zero, given how `t` does."""
    if stated == "ne":
        return relation == "ne" and shift == 0
    if relation == "ne":
        return _follows("gt", stated, scale, shift) or _follows("gt", stated, -scale, -shift)
    if scale < 0 and stated != "eq":
        return False
    return shift > 0 or (shift == 0 and (relation == "ge" or stated == "gt"))
