"""Run a claim at one point, and say in words what happened."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from ...claims import Point, Term
from ...ir.ops import Undecided
from ...signatures import annotations_of
from ..meaning.concrete import BadResult, ConcreteReader, Logged, NoEvidence, PremiseReader, Truth
from ..meaning.data import assignments, is_finite, literal
from ..meaning.problem import Problem
from ..workers.calling import Raised, guard

# near: it fails, but within the allowance. undefined: the claim's own arithmetic failed.
Status = Literal["passed", "near", "broke", "undefined", "outside"]
_SYMBOLS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "approx": "~="}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_ARITHMETIC = (ArithmeticError, ValueError, Undecided)
_MISFIT = (TypeError, LookupError, AttributeError)


@dataclass(slots=True)
class Run:
    """What the claim did at a point."""

    point: Point
    status: Status
    calls: list[Logged]
    truth: Truth | None = None
    error: BaseException | None = None  # of the claim's own terms
    vacuous: bool = False  # it passed by bounding the elements of an empty vector

    @property
    def margin(self) -> float:
        """Lower is nearer to failing."""
        return -1.0 if self.truth is None or math.isnan(self.truth.margin) else self.truth.margin


class Runner:
    """A claim compiled for real runs."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        returns = annotations_of(problem.function).get("return")
        has_complex = (
            returns in (complex, "complex")
            or any(region.kind == "complex" for region in problem.regions.values())
            or any(t.kind == "number" and t.value.endswith("j") for t in problem.terms())
        )
        self.reader = ConcreteReader(problem.claim.tolerance, has_complex)
        self.reader.builders = {
            name: domain.build
            for name, domain in problem.domains.items()
            if domain.region.kind == "language"
        }
        self._premises = [self.reader.condition(each) for each in problem.premises]
        careful = PremiseReader(problem.claim.tolerance, has_complex)
        self._premises += [careful.condition(e) for e in problem.premises if _needs_care(e)]
        self._relation = self.reader.condition(problem.relation)

    def shortfall(self, point: Point) -> float:
        """How far a point is from meeting the premises; 0 if it meets them."""
        env, total = self.problem.environment(point), 0.0
        self.reader.reset()
        guard.announce(point)
        try:
            for premise in self._premises:
                truth = premise(env)
                total += 0 if truth.strict else max(-truth.margin, 5e-324)
        except (Raised, BadResult, NoEvidence, *_ARITHMETIC, *_MISFIT):
            return total or math.inf
        finally:
            guard.announce(None)
        return math.inf if math.isnan(total) else total

    def run(self, point: Point) -> Run:
        """Raises `Interrupted` if mathema had to stop the function."""
        if self._premises and self.shortfall(point):
            return Run(point, "outside", [])
        reader = self.reader
        reader.reset()
        guard.announce(point)
        try:
            truth = self._relation(self.problem.environment(point))
        except NoEvidence:
            return Run(point, "outside", reader.log)
        except (Raised, BadResult):
            return Run(point, "outside" if self.problem.only_where_defined else "broke", reader.log)
        except _ARITHMETIC as error:
            return Run(point, "undefined", reader.log, error=error)
        except _MISFIT as error:
            return Run(point, "broke" if reader.log else "undefined", reader.log, error=error)
        finally:
            guard.announce(None)
        if truth.lenient:
            status: Status = "passed" if truth.strict else "near"
            return Run(point, status, reader.log, truth, vacuous=reader.vacuous)
        overflowed = (
            truth.deciding and not is_finite(truth.deciding[1:]) and not self._has_infinity()
        )
        return Run(point, "undefined" if overflowed else "broke", reader.log, truth)

    def _has_infinity(self) -> bool:
        return any(t.kind == "object" and not is_finite(t.value) for t in self.problem.terms())


def _needs_care(premise: Term) -> bool:
    terms = list(premise.walk())
    rounds = any(t.kind == "call" and t.value in PremiseReader.FUNCTIONS for t in terms)
    return rounds and not any(t.kind in ("invoke", "record") for t in terms)


def call_text(call: Logged) -> str:
    """A logged call as it could be typed."""
    callee = call.term.value
    known = callee.parameters or {}
    parts = []
    for slot, value in zip(callee.slots(call.term), call.values, strict=True):
        by_position = isinstance(slot, int) or (slot in known and not known[slot].kind)
        domain = callee.containers.get(slot)
        show = getattr(domain, "show", literal) if isinstance(value, list) else literal
        parts.append(show(value) if by_position else f"{slot}={show(value)}")
    return f"{callee.name}({', '.join(parts)})"


def outcome_text(call: Logged) -> str:
    """What a logged call did."""
    if isinstance(call.error, SystemExit):
        return f"called sys.exit({literal(call.error.code, 40)})"
    if call.error is not None:
        message = str(call.error).partition("\n")[0][:200]
        return f"raised {type(call.error).__name__}" + (f": {message}" if message else "")
    return f"returned {literal(call.result, 200)}"


def explain(run: Run, estimated: bool = False) -> str:
    """Why a run broke the claim."""
    texts = list(dict.fromkeys(f"{call_text(c)} {outcome_text(c)}" for c in run.calls))
    if run.truth is None and run.error is None:
        texts = texts[-1:]
    elif estimated:
        texts = []
    calls = "; ".join(texts[:4]) + (f" (and {len(texts) - 4} more calls)" if texts[4:] else "")
    unseen = {
        n: v
        for n, v in run.point.items()
        if f"{n}={literal(v)}" not in calls and literal(v) not in calls
    }
    lead = f"at {assignments(unseen)}{', ' * bool(calls)}" if unseen else ""
    if run.error is not None:
        return f"{lead}{calls}, and the claim's own terms then fail: {run.error}".lstrip(", ")
    if run.truth is None or run.truth.deciding is None:
        return lead + calls
    op, left, right = run.truth.deciding
    if op.endswith("raises"):
        return f"{lead}{calls}" + ("" if op.startswith("not") else f", and no {left}")
    negated, _, op = op.rpartition(" ")
    result = run.calls[-1].result if len(texts) == 1 and op != "in" and not negated else run
    if result is right and result is not left:
        op, left, right = _MIRRORED.get(op, op), right, left
    if result is left:
        return f"{lead}{calls}, not {'' if op == 'eq' else _SYMBOLS[op] + ' '}{literal(right, 200)}"
    reading = f"{literal(left, 200)} {_SYMBOLS.get(op, op)} {literal(right, 200)}"
    reading = f"not ({reading})" if negated.count("not") % 2 else reading
    source = "by an estimate from real runs, " if estimated else "so "
    return f"{lead}{calls}, {source}the claim reads {reading}".lstrip(", ")
