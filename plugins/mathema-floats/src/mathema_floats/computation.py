"""Prove the computation line: that the claim is true of the float64 run at every input."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

from mathema import ir
from mathema.claims import Point
from mathema.ir import Declined, Node, Range, apply, nearest_float
from mathema.plugin import FloatGoal, Goal, Proof
from mathema.registry import registry
from mathema.routing import ProofSession, Shared, over_the_reals
from mathema.search.trials import Trials
from mathema.semantics.cases import Case, build_case, fixed_points
from mathema.semantics.problem import Problem

from .conversions import SELECTIONS, Conversions
from .float_reader import read_in_floats, rounded, strictly
from .running_sums import with_running_sums, within_premises

EFFORT, ROUNDOFF_EFFORT, UNPROVEN_EFFORT = 1200, 4000, 200
QUICK_POINTS, MAX_POINTS = 300, 20_000  # of a finite domain that is run whole
MAX_UNROLLINGS = 130  # values of the integer variables that steer loops
# A sum of a thousand terms still meets the allowance, whatever the order in which it is added.
SHORT_SUM, LONG_SUM = 1000, 1_000_000
MAX_LENGTH = 2**40  # of a vector that is not summed, as in the models of arrays
MAX_EXPONENT = 100_000  # beyond this an int may not fit in memory
PREMISE_EFFORT = 2  # for a bound on the errors of a premise, which need not be tight
_UNROUNDED = SELECTIONS | {"var", "const", "item", "get", "least", "greatest", "kth"}
_TOTAL = frozenset(["var", "const", "add", "sub", "mul", "neg", "abs", "min", "max", "float"])
_GROWING = frozenset(["pow", "ipow", "lshift", "factorial"])


def error_bound(value: Node, box: ir.Box, effort: int = 400) -> float | None:
    """The best proven bound on a node's absolute round-off error over the floats in a box.

    It holds wherever the node is defined both ways. None if no plugin can give a finite one.
    """
    if ir.strings.has_text(value):
        return None
    integers = {variable: known for variable, known in box.items() if variable.type == "int"}
    floats = {v: integers.get(v) or rounded(box.get(v, Range())) for v in value.free}
    try:
        explicit = Conversions(integers).explicit(value)
    except Declined:
        return None
    found = (
        _guarded(provider, [], bound, explicit, floats, ProofSession(effort))
        for provider, bound in registry().loaded("error_bounds")
    )
    return min(
        (each for each in found if isinstance(each, float) and each < math.inf), default=None
    )


def _guarded(provider: Any, faults: list[str], run: Callable[..., Any], *args: Any) -> Any:
    """A plugin's answer; its reason if it declines; None if it breaks."""
    try:
        return run(*args)
    except Declined as declined:
        return declined
    except Exception as error:
        if os.environ.get("MATHEMA_DEBUG"):
            raise
        faults.append(registry().blame(provider, error))
        return None


def prove_in_floats(goal: FloatGoal, session: ProofSession) -> Proof:
    """A proof by the core, if nothing rounds, or by a float prover. Raises `Declined`."""
    _check_resources(goal)
    if goal.proven is not None and not _is_wholly_lifted(goal, goal.proven, session):
        goal = replace(goal, proven=None)
    if not any(map(_rounds, ir.postorder(goal.nodes))):
        return _without_rounding(goal, session)
    if ir.strings.has_text(*goal.nodes):
        raise Declined("rounding errors are not bounded in code that works on text")
    if ir.operations(*goal.nodes) & {"roundoff", "relative_roundoff"}:
        _check_exact_value(goal, session)
    obstacle = Declined("the `interval` extra may prove it")
    for provider, prover in registry().loaded("float_provers"):
        outcome = _guarded(provider, session.shared.faults, prover, goal, session)
        if isinstance(outcome, Proof):
            return outcome
        obstacle = outcome or Declined("no prover bounded the rounding errors")
    raise obstacle


def _is_wholly_lifted(goal: FloatGoal, box: ir.Box, session: ProofSession) -> bool:
    """A proof from a library's facts may cover code that these graphs say nothing about."""
    if not any(each.error is ir.Unlifted for each in goal.failures):
        return True
    try:
        _in_turn(Goal(_is_defined(goal), box, goal.premises), session)
    except Declined:
        return False
    return True


def _is_defined(goal: FloatGoal) -> Node:
    return ir.conjunction(apply("not", each.condition) for each in goal.failures)


def _rounds(each: Node) -> bool:
    return each.type == "real" and each.op not in _UNROUNDED


def _check_resources(goal: FloatGoal) -> None:
    for each in ir.postorder(goal.nodes):
        if each.op == "recursion":
            raise Declined("the depth of the recursion is not bounded", goal.spans.get(each))
        grows = each.op in _GROWING and each.type == "int"
        if grows and ir.bounds(each.args[-1], goal.box)[1] > MAX_EXPONENT:
            raise Declined("an integer may outgrow the memory", goal.spans.get(each))
        if each.op == "str.repeat":  # a length does not count, as that text is in memory already
            lengths = {n: (0, 1) for n in ir.postorder(each.args[1:]) if n.op == "str.len"}
            if max(map(abs, ir.bounds(each.args[1], goal.box, dict(lengths)))) > MAX_EXPONENT:
                raise Declined("text may outgrow the memory", goal.spans.get(each))


def _as_run(each: Node) -> Node:
    """A real constant as the exact value of its float."""
    if each.op != "const" or each.type != "real":
        return each
    if not math.isfinite(value := nearest_float(each.data)):
        raise Declined("a constant is too large for a float")
    return ir.const(Fraction(value))


def _without_rounding(goal: FloatGoal, session: ProofSession) -> Proof:
    """Where no operation rounds, the run is the mathematics on rounded literals."""
    written = [*goal.premises, apply("and", _is_defined(goal), strictly(goal.conclusion))]
    *premises, claim = run = [ir.rewrite(each, _as_run) for each in written]
    sketch = "No operation rounds: the code only does integer arithmetic, compares and selects."
    if ir.strings.has_text(*goal.nodes):
        sketch = "No operation rounds: the code works on text and whole numbers."
    covered = goal.proven is not None and run == written and _is_inside(goal.box, goal.proven)
    # An allowance lets a run go on to terms that the mathematics never reached.
    if covered and (not goal.failures or strictly(goal.conclusion) is goal.conclusion):
        return Proof("exactness", sketch)
    real = Goal(claim, goal.box).assuming(*premises)
    return Proof("exactness", sketch, tuple(_in_turn(real, session)))


def _is_inside(box: ir.Box, proven: ir.Box) -> bool:
    return all(
        known == proven[v] or (known.low in proven[v] and known.high in proven[v])
        for v, known in box.items()
    )


def _in_turn(goal: Goal, session: ProofSession) -> list[Proof]:
    """Prove each conjunct from those before it, which may be what guards it."""
    proofs = []
    for part in ir.conjuncts(goal.conclusion):
        outcome = session.prove(over_the_reals(goal.showing(part)))
        if not isinstance(outcome, Proof):
            what = "what the loops need" if part.height else f"`{ir.show(part, 60)}`"
            raise Declined(f"no prover showed {what} at every float")
        if outcome.method not in ("bounds", "premises"):
            proofs.append(outcome)
            goal = goal.assuming(part)
    return proofs


def _check_exact_value(goal: FloatGoal, session: ProofSession) -> None:
    """Round-off is measured from the exact value, so that must exist at every input."""

    def is_exact(premise: Node) -> bool:
        return not any(_rounds(n) or _as_run(n) is not n for n in ir.postorder([premise]))

    premises: list[Node] = []
    is_guarded = True  # whether all that came before, and may guard a premise, has been kept
    for premise in (part for each in goal.premises for part in ir.conjuncts(each)):
        if is_exact(premise) and (is_guarded or _is_plain_comparison(premise)):
            premises.append(premise)
        else:
            is_guarded = False
            premises += _over_the_reals(premise, goal.box)
    _in_turn(Goal(_is_defined(goal), goal.box, tuple(premises)), session)


def _is_plain_comparison(condition: Node) -> bool:
    """Whether a condition compares numbers that have a value at every input."""

    def is_total(each: Node) -> bool:
        return each.op in _TOTAL or (each.op in ("div", "pow") and ir.defined(each) is ir.TRUE)

    return condition.op in ir.COMPARISONS and all(map(is_total, ir.postorder(condition.args)))


def _over_the_reals(premise: Node, box: ir.Box) -> list[Node]:
    """What a premise that holds in floats says of the exact values, which is a little less."""
    if not _is_plain_comparison(premise) or premise.op not in ("lt", "le", "gt", "ge"):
        return []
    less, more = premise.args if premise.op in ("lt", "le") else premise.args[::-1]
    errors = [error_bound(side, box, PREMISE_EFFORT) for side in (less, more)]
    if errors[0] is None or errors[1] is None:
        return []
    slack = Fraction(2) ** math.frexp(max(errors[0], errors[1], 2.0**-200))[1] * 2
    return [apply("le", less, apply("add", more, ir.const(slack)))]


def _within(goal: FloatGoal, lengths: list[Node], longest: int, session: ProofSession) -> Proof:
    box = dict(goal.box)
    if all(box[each].high <= longest for each in lengths):
        return prove_in_floats(goal, session)
    for each in lengths:
        box[each] = Range(min(box[each].low, longest), min(box[each].high, longest))
    is_empty = any(goal.box[each].low > longest for each in lengths)
    if is_empty or ir.decide(ir.conjunction(goal.premises), box) is False:
        raise Declined("the vectors are too long for a bound on their rounding errors")
    proof = prove_in_floats(replace(goal, box=box), session)
    sketch = f"This holds for vectors of up to {longest:,} elements. {proof.sketch}"
    return replace(proof, sketch=sketch.strip())


class Computation:
    """Tries to prove one problem's computation line. A run that breaks it raises `SearchOver`."""

    def __init__(self, problem: Problem, trials: Trials, proven: bool, deadline: float) -> None:
        self.problem, self.trials, self.proven = problem, trials, proven
        self._roundoff = "roundoff" in problem.kinds()
        effort = ROUNDOFF_EFFORT if self._roundoff else EFFORT if proven else UNPROVEN_EFFORT
        self.session = ProofSession(effort, Shared(self._lead, deadline, trials.faults))
        self._case: Case | None = None
        self._leads = 0
        self._leaves_out_long_vectors = False

    def _lead(self, point: ir.Environment) -> None:
        self._leads += 1
        if self._case and self._leads <= 20:
            self.trials.attempt_near(self._case.model, point)

    def prove(self) -> Proof:
        """Raises `Declined` with what stood in the way."""
        if self._roundoff and self.problem.only_where_defined:
            raise Declined("the exact value may be undefined where the float one is not")
        if proof := self._exhaust(QUICK_POINTS):
            return proof
        try:
            proof = self._by_graphs()
        except Declined:
            if proof := self._exhaust(MAX_POINTS):
                return proof
            raise
        if self._leaves_out_long_vectors:  # which are not run once both lines are proven
            kinds = {region.kind for region in self.problem.regions.values()}
            samplers = registry().providers("samplers", kinds)
            self.trials.sample([each for each in samplers if each.name == "long vectors"], 1)
        return proof

    def _by_graphs(self) -> Proof:
        try:
            return self._all(self.trials.cases)
        except Declined:
            names = self._counters()
            if not names:
                raise
        cases = [build_case(self.problem, fixed) for fixed in fixed_points(self.problem, names)]
        proof = self._all(cases[::-1])  # the longest loop is the likeliest to fail
        self.trials.use(cases)  # from here on, real runs are held against these
        return proof

    def _all(self, cases: Sequence[Case]) -> Proof:
        self.trials.runner.sizing.settle_floors()
        proofs = []
        for self._case in cases:
            if not self.session.spend(1):
                raise Declined("there are too many cases to bound")
            goals = read_in_floats(self.problem, self._case.model.fixed, self.proven)
            proofs.append([self._up_to_a_length(goal) for goal in goals][-1])
        if len(cases) == 1:
            return proofs[0]
        names = " and ".join(f"`{name}`" for name in cases[0].model.fixed)
        sketch = f"Each of the {len(cases)} cases of {names} is proven on its own; the first:"
        return Proof(proofs[0].method, sketch, (proofs[0],))

    def _up_to_a_length(self, goal: FloatGoal) -> Proof:
        """The error of a sum grows with its length, so a proof that has one states the longest."""
        lengths = [each for each in goal.box if each.data in self.problem.dimensions]
        rounded = [each for each in ir.postorder(goal.nodes) if _rounds(each)]
        if not lengths or not rounded:
            return prove_in_floats(goal, self.session)
        if not any(each.op == "sum" for each in rounded):
            return _within(goal, lengths, MAX_LENGTH, self.session)
        if bounded := within_premises(goal, lengths, LONG_SUM):
            return prove_in_floats(with_running_sums(bounded), self.session)
        if not self.proven:  # the claim may be false of longer vectors, however they are summed
            raise Declined("a sum of any length is bounded only once the mathematics is proven")
        proof = _within(goal, lengths, SHORT_SUM, self.session)
        try:
            return _within(goal, lengths, LONG_SUM, self.session)
        except Declined:
            # Longer vectors may miss the allowance, but must not fail or overflow.
            computed = (*goal.computed, (ir.TRUE, strictly(goal.conclusion)))
            finite = replace(goal, conclusion=ir.TRUE, computed=computed)
            _within(finite, lengths, LONG_SUM, self.session)
            self._leaves_out_long_vectors = True
            return proof

    def _counters(self) -> list[str]:
        """The integer variables that steer loops, if they have few enough values to unroll."""
        cases = self.trials.cases
        steering = {v.data for n in ir.postorder(cases[0].nodes) if n.binds for v in n.free}
        regions = self.problem.regions.items()
        names = [n for n, r in regions if n in steering and r.kind == "int" and not r.shape]
        spans = (self.problem.regions[name].range for name in names)
        sizes = [min(each.high - each.low + 1, MAX_UNROLLINGS + 1) for each in spans]
        few = len(cases) * math.prod(sizes) <= MAX_UNROLLINGS
        return [*dict.fromkeys([*cases[0].model.fixed, *names])] if names and few else []

    def _points(self, limit: int) -> Iterator[Point] | None:
        members = [domain.members() for domain in self.problem.domains.values()]
        listed = [values[: limit + 1] for values in members if values is not None]
        if len(listed) < len(members) or math.prod(map(len, listed)) > limit:
            return None
        return (dict(zip(self.problem.domains, each, strict=True)) for each in product(*listed))

    def _exhaust(self, limit: int) -> Proof | None:
        """Run every point. The lifted formula vouches that a second run would do the same."""
        trials, points = self.trials, self._points(limit)
        unlifted = any(f.error is ir.Unlifted for c in trials.cases for f in c.model.failures)
        if points is None or self._roundoff or (unlifted and not self.proven):
            return None
        count = 0
        for point in points:
            count += 1
            skipped = trials.attempt(point) is None and not trials.shortfall(point)
            if skipped or trials.breaking:
                return None
        where = f"each of the {count:,} points of the domain" if count > 1 else "the one point"
        return Proof("exhaustion", f"The function is run at {where}.")
