"""What must be shown for a claim to be proven, and the ways of splitting it into cases."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from .. import ir
from ..contracts import Disproof, Goal, Proof
from ..ir import Declined, Node, apply
from ..registry import registry
from ..routing import ProofSession, Shared, combine, over_the_reals
from ..search.trials import Trials
from ..semantics.cases import Case, build_case, fixed_points
from ..semantics.problem import Problem

MAX_FACTS = 12  # facts about definedness that are handed on as assumptions
MAX_SPLIT = 1100  # values of integer variables for which the code is lifted afresh
QUICK_POINTS, MAX_POINTS = 300, 200_000  # of a finite domain that is evaluated exactly
MAX_EVALUATED = 4_000_000  # operations in doing so
MAX_LEADS = 200
_COUNTED = frozenset(["loop", "recursion", "factorial", "ipow", "lshift", *ir.REDUCTIONS])


@dataclass
class Attempt:
    """A proof, or where it stopped."""

    proof: Proof | None = None
    obstacle: str = ""
    disproof: Disproof | None = None
    cases: list[Case] = field(default_factory=list)  # those that the proof is about
    not_run: tuple[str, ...] | None = None  # forks, if they were confirmed by runs of its own


class Obligations:
    """Tries to prove one problem. A lead that breaks the claim ends it with `SearchOver`."""

    def __init__(
        self, problem: Problem, trials: Trials, lemmas: Sequence[Case], deadline: float, effort: int
    ) -> None:
        self.problem, self.trials, self.lemmas = problem, trials, lemmas
        self.session = ProofSession(effort, Shared(self._lead, deadline, trials.faults))
        self._case: Case | None = None
        self._leads = 0

    def _lead(self, point: ir.Environment, force: bool = False) -> None:
        self._leads += 1
        if self._case and (force or self._leads <= MAX_LEADS):
            self.trials.attempt_near(self._case.model, point)

    def prove(self, declined: str) -> Attempt:
        """Prove the cases as they are; failing that, for each value of small integer variables."""
        cases = self.trials.cases
        names = self._splittable(cases)
        attempt = Attempt(obstacle=declined)
        if cases:
            attempt = self._exhaust(cases, QUICK_POINTS)
        if cases and not attempt.proof and not attempt.disproof:
            whole, share = self.session, 0.3 if names else 1
            self.session = ProofSession(whole.effort * share, whole.shared, whole)
            attempt, self.session = self.each_case(cases), whole
        if attempt.proof or attempt.disproof:
            return attempt
        for other in (lambda: self._exhaust(cases, MAX_POINTS), lambda: self._split(names)):
            second = other()  # type: ignore[no-untyped-call]
            if second.proof or second.disproof:
                return second
        return attempt

    def each_case(self, cases: Sequence[Case]) -> Attempt:
        """Prove the cases as they are."""
        proofs = []
        for case in cases:
            attempt = self._one(case)
            if attempt.proof is None:
                return attempt
            proofs.append(attempt.proof)
        proof = combine(proofs)
        if len(cases) > 1:
            names = " and ".join(f"`{name}`" for name in cases[0].model.fixed)
            sketch = f"Each of the {len(cases)} cases of {names} is proven on its own; the last:"
            proof = Proof(
                proofs[-1].method if proof.method == "bounds" else proof.method,
                sketch,
                (proofs[-1],),
            )
        return Attempt(proof, cases=list(cases))

    def _one(self, case: Case) -> Attempt:
        self._case, model = case, case.model
        done: dict[Node, Node] = {}
        assumed = (*model.premises, *case.facts, *self._lemma_instances(case))
        goal = over_the_reals(Goal(model.conclusion, model.box, assumed), done)
        defined: list[Proof] = []
        for failure in model.failures:
            safe = over_the_reals(Goal(apply("not", failure.condition)), done).conclusion
            outcome = self.session.prove(goal.showing(safe))
            if not isinstance(outcome, Proof):
                obstacle = _failure_text(self.problem, failure)
                return self._stopped(obstacle, None if failure.error is ir.Unlifted else outcome)
            if outcome.method not in ("bounds", "premises") and len(defined) < MAX_FACTS:
                defined.append(outcome)
                goal = goal.assuming(safe)
        outcome = self.session.prove(goal)
        if not isinstance(outcome, Proof):
            return self._stopped(_hardest(case), outcome)
        if model.failures:
            count = len(model.failures)
            ways = "its one way" if count == 1 else f"each of its {count} ways"
            sketch = f"The code is defined: {ways} to fail is ruled out."
            outcome = Proof(outcome.method, "", (outcome, Proof("definedness", sketch)))
        return Attempt(outcome)

    def _stopped(self, obstacle: str, disproof: Disproof | None) -> Attempt:
        if disproof:
            self._lead(disproof.point, force=True)
        return Attempt(obstacle=obstacle, disproof=disproof)

    def _lemma_instances(self, case: Case) -> list[Node]:
        """Each proven claim, at the arguments of each call here, where those are in its domain."""
        instances = []
        for lemma in self.lemmas:
            inside = [c for v, known in lemma.model.box.items() for c in known.conditions(v)]
            whole = ir.implies(
                ir.conjunction([*inside, *lemma.model.premises]), lemma.model.conclusion
            )
            if any(variable.type == "seq" for variable in lemma.model.box):
                same = all(case.model.box.get(v) == r for v, r in lemma.model.box.items())
                instances += [
                    ir.implies(ir.conjunction(lemma.model.premises), lemma.model.conclusion)
                ] * same
                continue
            mappings = [{v: v for v in case.model.box}]
            for theirs, ours in product(lemma.calls, case.calls):
                pairs = zip(theirs.args, ours.args, strict=False)
                mappings.append(
                    {
                        a: ir.node(b)
                        for a, b in pairs
                        if isinstance(a, Node) and a.op == "var" and isinstance(b, Node | int)
                    }
                )
            for mapping in mappings:
                mapping = {**{v: v for v in case.model.box}, **mapping}
                fits = all(
                    v in mapping and (v.type == "real" or mapping[v].type == v.type)
                    for v in whole.free
                )
                # An argument must be defined everywhere, for the assumption to be well guarded.
                total = not any(
                    n.binds or (n.op in ir.OPS and ir.needs(n.op, *n.args))
                    for v in whole.free
                    if fits
                    for n in ir.postorder([mapping[v]])
                )
                if (
                    fits
                    and total
                    and all(mapping[v].free <= case.model.box.keys() for v in whole.free)
                ):
                    instances.append(ir.substitute(whole, {v: mapping[v] for v in whole.free}))
        return instances

    def _splittable(self, cases: Sequence[Case]) -> list[str]:
        """Integer variables with few values, if they steer a loop, a power or unlifted code."""
        steering = {
            variable.data
            for case in cases
            for each in ir.postorder(case.nodes)
            if each.op in _COUNTED or (each.op == "pow" and each.args[1].free)
            for variable in (each.args[1] if each.op == "pow" else each).free
        }
        unlifted = not cases or any(f.error is ir.Unlifted for c in cases for f in c.model.failures)
        sizes = {
            name: region.range.high - region.range.low + 1
            for name, region in self.problem.regions.items()
            if region.kind == "int"
            and not region.shape
            and (unlifted or name in steering)
            and region.range.high < math.inf
            and region.range.low > -math.inf
        }
        names, total = [], max(1, len(cases))
        for name in sorted(sizes, key=sizes.__getitem__):
            total *= sizes[name]
            names += [name] * (total <= MAX_SPLIT)
        return names

    def _split(self, names: list[str]) -> Attempt:
        if not names:
            return Attempt()
        cases = []
        try:
            for fixed in fixed_points(self.problem, names):
                cases.append(build_case(self.problem, fixed))
                if not self.session.spend(0.5):
                    return Attempt()
        except Declined:
            return Attempt()
        attempt = self.each_case(cases)
        if attempt.proof:
            self.trials.use(cases)  # from here on, real runs are held against these
        return attempt

    def _exhaust(self, cases: Sequence[Case], limit: int) -> Attempt:
        """Evaluate the claim exactly at every point of a finite domain."""
        grids = [_grid(case) for case in cases]
        total = sum(
            math.prod(r.stop - r.start for r in grid.values()) for grid in grids if grid is not None
        )
        size = sum(1 for case in cases[:1] for _ in ir.postorder(case.nodes))
        if not cases or None in grids or total > limit or total * size > MAX_EVALUATED:
            return Attempt()
        for case, grid in zip(cases, grids, strict=True):
            assert grid is not None
            self._case = case
            evaluate = ir.exact_evaluator(case.judgement)
            for values in product(*grid.values()):
                env: dict[str, Any] = dict(zip(grid, values, strict=True))
                breaks, unlifted = evaluate(env)
                if breaks is True:
                    return self._stopped("", Disproof(env))
                if breaks is not False or unlifted is not False or not self.session.spend(0):
                    return Attempt()
        where = f"each of the {total:,} points of the domain" if total > 1 else "the one point"
        return Attempt(
            Proof("exhaustion", f"The claim is evaluated exactly at {where}."), cases=list(cases)
        )


def _grid(case: Case) -> dict[str, range] | None:
    grid = {}
    for variable in ir.variables(*case.nodes):
        known = case.model.box.get(variable, ir.Range())
        if variable.type != "int" or isinstance(known.low, float) or isinstance(known.high, float):
            return None
        grid[variable.data] = range(known.low, known.high + 1)
    return grid


def _failure_text(problem: Problem, failure: ir.Failure) -> str:
    place = f"{failure.span} " if failure.span else ""
    if failure.error is ir.Unlifted:
        return f"{place}{failure.note}"
    what = f"`{failure.span.text}` " if failure.span and failure.span.text else ""
    unless = registry().service("premise")(problem, apply("not", failure.condition))
    how = failure.note or failure.error.__name__
    return f"{place}{what}may fail ({how})" + (unless and f"; `assuming {unless}` would help")


def _hardest(case: Case) -> str:
    """Point at the operation that most likely stopped the provers."""
    easy = {"add", "sub", "neg", "ite", "min", "max", "abs", "float", "get", *ir.COMPARISONS}
    located = [each for each in ir.postorder([case.model.conclusion]) if each in case.spans]
    if not located:
        return "no prover settled the claim"
    ranked = max(
        reversed(located),
        key=lambda n: (bool(n.binds), n.op not in easy | {"mul", "div"}, n.op not in easy),
    )
    span = case.spans[ranked]
    return (
        f"{span} no prover got past `{span.text}`"
        if span.text
        else f"{span} no prover got past this line"
    )


def sketch_of(proof: Proof, limit: int = 8) -> str:
    """A proof's sentences, outermost first."""
    sentences: dict[str, None] = {}
    pending = [proof]
    while pending and len(sentences) <= limit:
        step = pending.pop()
        if step.sketch:
            text = step.sketch[0].upper() + step.sketch[1:]
            sentences[text if text[-1] in ".:" else text + "."] = None
        pending += reversed(step.steps)
    lines = list(sentences)
    return " ".join(lines[:limit]) + (" (Further steps omitted.)" if lines[limit:] else "")
