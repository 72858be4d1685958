"""Prove a float64 run finite, free of failures and true to its claim, by the cheapest means."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
from mathema import ir
from mathema.ir import Box, Declined, Node, apply
from mathema.plugin import FloatGoal, Proof, Session

from ..kernel import Array, between, float_above, float_below
from .adjoints import Run
from .crossings import cases, measured, unstable_tests
from .cutting import Cutting, is_shown, proof_by_boxes
from .elements import of_any_element
from .hazards import hazards
from .margins import by_margins
from .order import by_order
from .paving import Batch, Paving, cost, thresholds
from .program import MEASURES, Program
from .relations import with_implied_ranges
from .zonotopes import LongRun

MAX_STEPS, MAX_MEASURED_STEPS = 4000, 8000  # operations of one run; in a claim about round-off
LONG = 150  # operations, beyond which such a run is also followed with affine arithmetic
MAX_KINKS = 3  # that are split into cases
MAX_TESTS = 6  # the same in a bound on round-off, where most cases are empty
_GLANCE, _PATIENCE = 8, 120  # steps of cutting before the other provers are asked, and after
_BEFORE_SPLITTING = 60  # and before a bound on round-off is split at its branches
_CLOSE_ENOUGH = 1.01


def prove(goal: FloatGoal, session: Session) -> Proof:
    """Raises `Declined` with what could not be shown."""
    with np.errstate(all="ignore"):
        return _Prover(of_any_element(goal, session), session).prove()


def bound(value: Node, box: Box, session: Session) -> float:
    """A bound on a node's absolute error. Cutting stops within 1% of the best that it can give."""
    program = Program()

    def measure(batch: Batch) -> tuple[Array, int]:
        run = Run(program, batch)
        return run.bound(value), run.operations

    with np.errstate(all="ignore"):
        paving = Paving(box, thresholds(program, [value]), measure)
        while session.spend(paving.refine(paving.lower * _CLOSE_ENOUGH)):
            if not paving.open or paving.upper <= paving.lower * _CLOSE_ENOUGH:
                break
    return paving.upper


class _Prover:
    def __init__(self, goal: FloatGoal, session: Session) -> None:
        self.goal, self.session, self.program = goal, session, Program(goal.spans, goal.box)
        self.steps = list(self.program.order(goal.nodes))
        self._is_measured = bool(ir.operations(goal.conclusion) & MEASURES)
        if len(self.steps) > (MAX_MEASURED_STEPS if self._is_measured else MAX_STEPS):
            raise Declined("the run has too many operations to bound")
        if any(step.kind == "var" and step.node not in goal.box for step in self.steps):
            raise Declined("rounding errors are not bounded over a loop of any length")
        if not self._allows_only_more(goal.conclusion):
            raise Declined("the claim uses one of its relations as a value")
        self._wholes: dict[tuple[Node, ...], Run] = {}

    def _allows_only_more(self, relation: Node) -> bool:
        """Whether each allowance stands where it can only help the claim."""
        if relation.op in ("and", "or"):
            return all(map(self._allows_only_more, relation.args))
        return all(map(self.program.is_strict, self.program[relation].operands))

    def _whole(self, goal: FloatGoal) -> Run:
        """The run on the box in one piece."""
        if goal.premises not in self._wholes:
            box = {v: between(float_below(r.low), float_above(r.high)) for v, r in goal.box.items()}
            is_long = self._is_measured and len(self.steps) > LONG
            is_followed = is_long and not self.program.reduces(self.goal.nodes)
            kind = LongRun if is_followed else Run
            self._wholes[goal.premises] = kind(self.program, box, goal.premises, self.goal.proven)
        return self._wholes[goal.premises]

    def prove(self) -> Proof:
        goal = self.goal
        if self._is_measured:
            goal = with_implied_ranges(goal, self._whole(goal))
        for condition, obstacle in hazards(goal, self.steps, self._whole(goal)):
            if None in self._parts(replace(goal, conclusion=condition, proven=None)):
                raise obstacle
        proofs = []
        for proof in self._parts(goal):
            if proof is None:
                raise Declined("no bound on the rounding errors was tight enough")
            proofs.append(proof)
        method = next((p.method for p in proofs if p.method != "float intervals"), None)
        steps = [*proofs[:4], Proof("float intervals", "No operation fails or overflows")]
        used = [step for step in self.steps if step.is_real and step.ulps]
        if used:
            each = {f"{'numpy ' * step.is_numpy}`{step.kind}` {step.ulps}" for step in used}
            stated = ", ".join(sorted(each))
            sketch = f"Library errors are taken to be under these ulps, as tested here: {stated}"
            steps.append(Proof("accuracy", sketch))
        return Proof(method or "float intervals", "", tuple(steps))

    def _parts(self, goal: FloatGoal) -> Iterator[Proof | None]:
        """A proof of each conjunct. What guards one becomes a premise, which narrows the ranges."""
        for part in ir.conjuncts(goal.conclusion):
            narrower = replace(goal, conclusion=part)
            guarded = self._guarded(part)
            if guarded is None or self._is_evident(narrower):
                yield self._settle(narrower)
            else:
                premises = (*goal.premises, *ir.conjuncts(guarded[0]))
                yield from self._parts(replace(goal, conclusion=guarded[1], premises=premises))

    def _guarded(self, condition: Node) -> tuple[Node, Node] | None:
        """A condition as a guard and what must then hold."""
        if condition.op == "or" and self.program.is_strict(condition.args[0]):
            return apply("not", condition.args[0]), condition.args[1]
        if condition.op == "not" and condition.args[0].op == "and":
            return condition.args[0].args[0], apply("not", condition.args[0].args[1])
        return None

    def _is_evident(self, goal: FloatGoal) -> bool:
        whole = self._whole(goal)
        before = whole.operations
        evident = is_shown(whole, goal).all()
        self.session.spend(cost(whole.operations - before, 1))
        return bool(evident)

    def _settle(self, goal: FloatGoal) -> Proof | None:
        session, whole = self.session, self._whole(goal)
        if self._is_evident(goal):
            return proof_by_boxes(goal, 1, bool(whole.is_certain(goal.conclusion).all()))
        if not session.effort:
            return None
        cutting = Cutting(goal, self.program, session)
        if ir.operations(goal.conclusion) & MEASURES:
            proof = (
                cutting.run(_BEFORE_SPLITTING)
                or self._across_branches(goal, session.effort / 2)
                or cutting.run(session.effort)
            )
        elif self.program.reduces([*goal.premises, goal.conclusion]):
            proof = cutting.run(_GLANCE)  # no case or order holds of all the elements at once
        else:
            proof = (
                cutting.run(_GLANCE)
                or self._by_cases(goal)
                or self._by_other_provers(goal)
                or cutting.run(_PATIENCE)
            )
        if proof is None and not any(each.type == "seq" for each in goal.box):
            cutting.suggest()
        return proof

    def _across_branches(self, goal: FloatGoal, reserve: float) -> Proof | None:
        """Bound round-off on each side of a rounded test, and where the runs part at it."""
        error = measured(goal.conclusion)
        tests = unstable_tests(error, self._whole(goal)) if error is not None else []
        parts = cases(goal, tests[0], self._whole) if 0 < len(tests) <= MAX_TESTS else None
        if parts is None:
            return None
        for part in parts:
            part = with_implied_ranges(part, self._whole(part))
            if self._is_evident(part):
                continue
            if self.session.effort <= reserve:
                return None
            cutting = Cutting(part, self.program, self.session)
            is_bounded = self._across_branches(part, reserve)
            if not (is_bounded or cutting.run(self.session.effort - reserve)):
                return None
        sketch = "The errors are bounded in each branch, and where rounding may reverse a test"
        return Proof("error bounds", sketch)

    def _by_other_provers(self, goal: FloatGoal) -> Proof | None:
        """A truth over the reals is likelier to hold with a margin, and the rest by order."""
        order = partial(by_order, goal, self._whole(goal), self.session)
        margins = partial(by_margins, goal, self.program, self.session)
        return order() or margins() if goal.proven is None else margins() or order()

    def _kinks(self, condition: Node) -> Iterator[tuple[Node, Node, Node, Node]]:
        """Each selection, innermost first, with its test and its two values."""
        for step in self.program.order([condition]):
            if step.kind in ("ite", "min", "max"):
                *given, x, y = step.operands
                test = given[0] if given else apply("le" if step.kind == "min" else "ge", x, y)
                # Its branch may not be taken, so a test must have a value regardless.
                steps = self.program.order([test])
                if not any(each.kind in ir.OPS and ir.OPS[each.kind].needs for each in steps):
                    yield step.node, test, x, y

    def _by_cases(self, goal: FloatGoal) -> Proof | None:
        """Split on a few selections, since no box can follow a test such as `a < b`."""
        kinks = list(islice(self._kinks(goal.conclusion), MAX_KINKS + 1))
        if not 0 < len(kinks) <= MAX_KINKS:
            return None
        selection, test, yes, no = kinks[0]
        for value, fact in ((yes, test), (no, apply("not", test))):
            conclusion = ir.substitute(goal.conclusion, {selection: value})
            case = replace(goal, conclusion=conclusion, premises=(*goal.premises, fact))
            if not self._is_evident(case):
                cutting = Cutting(case, self.program, self.session)
                if not (cutting.run(0) or (self.session.effort and self._by_cases(case))):
                    return None
        return Proof("error bounds", "The errors are bounded for each way that the code branches")
