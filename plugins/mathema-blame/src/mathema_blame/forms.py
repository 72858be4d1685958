"""Search for a better form of one expression: equal forms first, then series and a split."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from itertools import accumulate, combinations, pairwise
from typing import Any, NamedTuple

from mathema import ir
from mathema.ir import UNDEFINED, Node, apply

from .rules import rewritings
from .samples import Samples
from .series import Centre, truncations
from .shadow import evaluate, is_lost, nodes_of, relative_error
from .spelling import Spelling, shown_operands, size

GOOD = 2.0**-47  # a relative error that is not worth a longer formula
BETTER = 100  # times less error at the witness, for a rewrite to be worth suggesting
# A form's cost is the bits that it loses beyond GOOD, on average over a hundred samples, and these.
COST_OF_SYMBOL, COST_OF_PROVISO, _COST_OF_SERIES = 0.2, 1.0, 1.0
_MOST_BITS, _NO_RESULT, _UNMENDED = 50.0, 80.0, 1e6
_MAX_WORK = 30_000  # operations, summed over the forms that are judged at one site
_WORK_OF_SERIES = 3_000  # what one expansion counts as
_MAX_SIZE = 120  # of an equal form
_DEPTH, _BEAM = 4, 6  # rewrites in a row, and the forms that each round goes on from
_MAX_CENTRES, _MAX_BASES, _MAX_SPLITS, _MAX_RIVALS = 6, 4, 3, 24
_ONE_DIGIT = Context(prec=1, Emin=-400, Emax=400, traps=[])
_WORTH_A_SPLIT = 0.3  # of the loss that is left; less would only fit a few odd samples
_NEAR = 0.2  # how close to a centre a part must be, at a bad sample, to be expanded there


class Proviso(NamedTuple):
    """What must hold, wherever the branch is taken, for a form to be equal."""

    condition: Node
    branch: Node = ir.TRUE

    @property
    def node(self) -> Node:
        """Both as one condition."""
        return ir.implies(self.branch, self.condition)


@dataclass(frozen=True)
class Form:
    """A formula for the site, in the source's names, with the result's error at each sample."""

    formula: Node
    provisos: tuple[Proviso, ...] = ()
    is_series: bool = False
    errors: Sequence[float] = ()
    losses: Sequence[float] = ()

    @property
    def weight(self) -> float:
        """The cost of reading it."""
        extras = COST_OF_PROVISO * len(self.provisos) + _COST_OF_SERIES * self.is_series
        return COST_OF_SYMBOL * size(self.formula) + extras

    @property
    def cost(self) -> float:
        """What the search lowers."""
        return sum(self.losses) + self.weight


def mends(before: float, after: float) -> bool:
    """Whether an error has fallen enough to be worth a change."""
    return after < min(0.01, max(before / BETTER, min(GOOD, before / 4)))


def losses(errors: Sequence[float], at_witness: float) -> list[float]:
    """What each sample costs. A form must mend the first, whose error was `at_witness`."""
    share = 100 / len(errors)
    bits = [
        0.0 if e <= GOOD else _NO_RESULT if e == math.inf else min(math.log2(e / GOOD), _MOST_BITS)
        for e in errors
    ]
    costs = [share * each for each in bits]
    if not mends(at_witness, errors[0]):
        costs[0] += _UNMENDED
    return costs


class Site:
    """One expression of the source, whose forms are judged by the error of the whole result."""

    def __init__(
        self, node: Node, spelling: Spelling, value: Node, samples: Samples, at_witness: float
    ) -> None:
        self.node, self.spelling, self.value = node, spelling, value
        self.samples, self._at_witness = samples, at_witness
        self._left = _MAX_WORK
        self._forms = {spelling.formula: self.judged(Form(spelling.formula))}

    def meant(self, formula: Node) -> Node:
        """A formula in the source's names, as a node of the call's graph."""
        return ir.substitute(formula, self.spelling.meanings)

    def result(self, form: Form) -> Node:
        """The result's graph with a form at the site."""
        return ir.substitute(self.value, {self.node: self.meant(form.formula)})

    def judged(self, form: Form) -> Form:
        """A form with its errors at all the samples that there now are."""
        if len(form.errors) == len(self.samples.points):
            return form
        result = self.result(form)
        self._left -= len(nodes_of([result]))
        proviso = self.meant(ir.conjunction(each.node for each in form.provisos))
        errors = self.samples.errors(result, proviso)
        return replace(form, errors=errors, losses=losses(errors, self._at_witness))

    def in_one_step(self) -> list[Form]:
        """The forms that one rule gives, applied to the whole expression."""
        return self._steps(self._forms[self.spelling.formula], [self.spelling.formula])

    def equal_forms(self) -> list[Form]:
        """All the forms that a beam search over the rules meets, the best first."""
        beam = [self._forms[self.spelling.formula]]
        earlier = list(self._forms.values())[1:]
        for _ in range(_DEPTH):
            found = [new for form in beam for new in self._steps(form, self._lossy_parts(form))]
            beam = sorted([*earlier, *found], key=lambda form: form.cost)[:_BEAM]
            earlier = []
            if not beam or not any(beam[0].losses):
                break
        return sorted(self._forms.values(), key=lambda form: form.cost)

    def _steps(self, form: Form, parts: Iterable[Node]) -> list[Form]:
        found = []
        for part in parts:
            for after, proviso in rewritings(part) if self._left > 0 else ():
                formula = ir.substitute(form.formula, {part: after})
                if formula in self._forms or size(formula) > _MAX_SIZE:
                    continue
                provisos = form.provisos
                if proviso is not None and proviso is not ir.TRUE:
                    provisos = tuple(dict.fromkeys([*provisos, Proviso(proviso)]))
                self._forms[formula] = self.judged(Form(formula, provisos))
                found.append(self._forms[formula])
        return found

    def _inputs(self, sample: int) -> dict[str, Any]:
        meanings = self.spelling.meanings
        values = ir.float_evaluator(list(meanings.values()))(self.samples.points[sample])
        return {variable.data: x for variable, x in zip(meanings, values, strict=True)}

    def _bad_samples(self, form: Form) -> list[int]:
        """The witness if it is not mended, and the worst of the others."""
        others = range(1, len(form.losses))
        worst = max(others, key=form.losses.__getitem__, default=0)
        return [i for i in dict.fromkeys([0, worst]) if form.losses[i]]

    def _lossy_parts(self, form: Form) -> list[Node]:
        """The parts of a form whose own values are inaccurate at a bad sample, innermost first."""
        order, lossy = nodes_of([form.formula]), set()
        for inputs in map(self._inputs, self._bad_samples(form)):
            floats, exact = (evaluate(order, inputs, exact) for exact in (False, True))
            lossy |= {
                each
                for each in order
                if exact[each] is not UNDEFINED
                and relative_error(floats[each], exact[each]) > GOOD / 4
            }
        return [each for each in _parts(form.formula) if each in lossy and each.type != "bool"]

    def in_pieces(self, equal: Sequence[Form], with_series: bool) -> Form:
        """The best form, after trying others on the ranges where it is inaccurate."""
        self._left = _MAX_WORK
        original = self._forms[self.spelling.formula]
        rivals = [self.judged(each) for each in _rivals(equal, original)]
        bases = list({each.formula: each for each in rivals}.values())[:_MAX_BASES]
        pieces = [(each, None) for each in rivals] + [*(self._series(bases) if with_series else ())]
        return min((self._split(base, pieces) for base in bases), key=lambda form: form.cost)

    def _series(self, bases: Sequence[Form]) -> Iterator[tuple[Form, Centre | None]]:
        """The first two bases with a lossy part expanded, about centres near their bad samples."""
        for base in bases[:2]:
            lossy = self._lossy_parts(base)
            sums = [each for each in lossy if each.op in ("add", "sub")]
            for part in dict.fromkeys([*lossy[-1:], *sums[-1:]]):
                for centre in list(self._centres(part, base))[:_MAX_CENTRES]:
                    yield from self._lengths(base, part, centre)

    def _lengths(self, base: Form, part: Node, centre: Centre) -> Iterator[tuple[Form, Centre]]:
        """Ever more terms, for as long as they bring some sample closer."""
        best, idle = list(base.losses), 0
        provisos = () if part is base.formula else base.provisos
        self._left -= _WORK_OF_SERIES
        for series in truncations(part, centre) if self._left > 0 else ():
            form = self.judged(Form(ir.substitute(base.formula, {part: series}), provisos, True))
            closer = list(map(min, best, form.losses))
            idle = 0 if closer != best else idle + 1
            if idle > 1:
                return
            best = closer
            yield form, centre

    def _centres(self, whole: Node, form: Form) -> Iterator[Centre]:
        """Each variable, and each part that holds all of one, with what it is near."""
        variables, seen = ir.variables(whole), set()
        blocks = [
            part
            for part in _parts(whole)
            if part.args and part is not whole and part.op != "neg" and len(part.free) > 1
            if part.free - ir.substitute(whole, {part: ir.var("#part")}).free
        ]
        parts = [*blocks[:2], *variables]
        bad = sorted(range(len(form.losses)), key=lambda i: -form.losses[i])[:12]
        values = self.samples.values([self.meant(each) for each in parts])
        for row in (values[i] for i in bad if form.losses[i]):
            known = {part: x for part, x in zip(parts, row, strict=True) if not is_lost(x)}
            for part, x in known.items():
                marks = {ir.const(1): 1, ir.const(-1): -1}
                marks |= {v: known[v] for v in variables if v in known and v not in part.free}
                near: list[Node | None] = [
                    n for n, y in marks.items() if abs(x - y) < 1e-2 * abs(y)
                ]
                others = [abs(known[v]) for v in variables if v in known and v not in part.free]
                if abs(x) < _NEAR * max([1, *others]):
                    near.append(ir.const(0))
                if abs(x) * _NEAR > 1:
                    near.append(None)
                for centre in (Centre(part, at) for at in near):
                    if centre not in seen:
                        seen.add(centre)
                        yield centre

    def _split(self, form: Form, pieces: Sequence[tuple[Form, Centre | None]]) -> Form:
        """Give the range where it helps most to another form, a few times over."""
        axes: dict[Node, _Axis] = {}
        for _ in range(_MAX_SPLITS):
            if not any(form.losses):
                break
            offers = []
            for piece, centre in pieces:
                gains = [old - new for old, new in zip(form.losses, piece.losses, strict=True)]
                if sum(gain for gain in gains if gain > 0) <= piece.weight:
                    continue
                for gain, test in self._tests(piece, centre, gains, axes):
                    is_proviso = Proviso(test) in piece.provisos
                    cost = piece.weight + COST_OF_SYMBOL * size(test) - COST_OF_PROVISO * is_proviso
                    offers.append((gain - cost, test, piece))
            if not offers:
                break
            _, test, piece = max(offers, key=lambda offer: offer[0])
            joined = self.judged(_joined(test, piece, form))
            if form.cost - joined.cost < _WORTH_A_SPLIT * sum(form.losses):
                break
            form = joined
        return form

    def _tests(
        self, piece: Form, centre: Centre | None, gains: Sequence[float], axes: dict[Node, _Axis]
    ) -> Iterator[tuple[float, Node]]:
        """Conditions on which to take a piece, with what each gains."""
        variables = ir.variables(self.spelling.formula)
        if centre:  # a series is only ever taken on the side of its centre
            others = [each for each in variables if each not in centre.part.free][:3]
            scaled = [apply(op, centre.gap, each) for each in others for op in ("mul", "div")]
            sides = ["gt" if centre.at is None else "lt"]
            measures = [apply("abs", each) for each in (centre.gap, *scaled)]
        else:
            for condition, _ in piece.provisos:
                holds = self.samples.values([self.meant(condition)])
                if all(row[0] is not UNDEFINED for row in holds):
                    yield sum(g for g, row in zip(gains, holds, strict=True) if row[0]), condition
            ratios = [apply("div", *pair) for pair in combinations(variables[:3], 2)]
            sides = ["lt", "gt"]
            measures = [*(apply("abs", each) for each in (*variables[:4], *ratios)), *variables[:4]]
        for measure in measures:
            if measure not in axes:
                values = [row[0] for row in self.samples.values([self.meant(measure)])]
                axes[measure] = _Axis(values)
            for side in sides:
                if found := axes[measure].best_cut(gains, side):
                    yield found[0], apply(side, measure, ir.const(found[1]))


class _Axis:
    """The samples in the order of one measure, and the round numbers that lie between them."""

    def __init__(self, values: Sequence[Any]) -> None:
        self._order: list[int] = []
        self._cuts: dict[str, list[tuple[int, float]]] = {"lt": [], "gt": []}
        if any(map(is_lost, values)):  # a test that can fail is of no use
            return
        self._order = sorted(range(len(values)), key=values.__getitem__)
        ordered = [-math.inf, *(ir.nearest_float(values[i]) for i in self._order), math.inf]
        for count, (low, high) in enumerate(pairwise(ordered)):
            # A cut stays close to the samples that it takes: nothing is known of the gap.
            if low <= 0 < high and count:
                self._cuts["gt"].append((count, 0))
            elif math.isfinite(high) and (cut := -_round_above(-high)) >= low:
                self._cuts["gt"].append((count, cut))
            if low < 0 <= high and count:
                self._cuts["lt"].append((count, 0))
            elif math.isfinite(low) and (cut := _round_above(low)) <= high:
                self._cuts["lt"].append((count, cut))

    def best_cut(self, gains: Sequence[float], side: str) -> tuple[float, float] | None:
        """The most that the samples on one side of a cut gain together, and that cut."""
        below = [0.0, *accumulate(map(gains.__getitem__, self._order))]
        cuts = [(count, cut) for count, cut in self._cuts[side] if math.isfinite(cut)]
        if side == "lt":
            found = [(below[count], cut) for count, cut in cuts]
        else:
            found = [(below[-1] - below[count], cut) for count, cut in reversed(cuts)]
        # Of the cuts that gain the most, the middle one has a margin on both sides.
        most = max((gain for gain, _ in found), default=0)
        best = [each for each in found if each[0] >= most - 1e-9]
        return best[min(len(best) // 2, 3)] if best else None


def _round_above(value: float) -> float:
    """The least number greater than this that has one digit."""
    above = float(_ONE_DIGIT.next_plus(Decimal(repr(value or sys.float_info.min))))
    return int(above) if 1 <= abs(above) < 1e6 else above


def _parts(formula: Node) -> list[Node]:
    """Each part that a formula's text shows, innermost first."""
    inner = [part for each in shown_operands(formula) for part in _parts(each)]
    return list(dict.fromkeys([*inner, formula]))


def _rivals(equal: Sequence[Form], original: Form) -> list[Form]:
    """The best form, the original, and the cheapest of those that are best at some sample."""
    winners = {
        min(equal, key=lambda form: (form.losses[i], form.weight)).formula  # noqa: B023
        for i in range(len(equal[0].losses))
    }
    found = [equal[0], original, *(form for form in equal if form.formula in winners)]
    return list({form.formula: form for form in found}.values())[:_MAX_RIVALS]


def _joined(test: Node, piece: Form, rest: Form) -> Form:
    provisos = [
        Proviso(condition, apply("and", taken, branch))
        for taken, form in ((test, piece), (apply("not", test), rest))
        for condition, branch in form.provisos
        if condition is not taken
    ]
    formula = _conditional(test, piece.formula, rest.formula)
    return Form(formula, tuple(provisos), piece.is_series or rest.is_series)


def _conditional(test: Node, yes: Node, no: Node) -> Node:
    """One formula or the other, with what they share around the choice written once."""
    if yes.op == no.op and yes.op not in ("ite", "library") and len(yes.args) == len(no.args):
        pairs = list(zip(yes.args, no.args, strict=True))
        if sum(a is not b for a, b in pairs) == 1:
            return apply(yes.op, *(a if a is b else _conditional(test, a, b) for a, b in pairs))
    return apply("ite", test, yes, no)
