"""Run a claim at one point, and say in words what happened."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from re import Pattern
from typing import Literal

from ..claims import Point, Term
from ..ir.ops import MIRRORED, Undecided
from ..plain_data import CodedPoint, assignments, is_finite, leaves, literal
from ..registry import registry
from ..sandbox.calling import Raised, guard
from ..semantics.allowance import Allowance, Within
from ..semantics.problem import Problem
from ..semantics.reader import Env
from ..semantics.resolver import passed
from ..semantics.state import BEFORE, REPEATS, state_after
from ..semantics.value_reader import (
    NO_VALUE,
    BadResult,
    ConcreteReader,
    Logged,
    NoEvidence,
    NoValue,
    PremiseReader,
    Refused,
    Truth,
)
from .overruns import NeverReturns, largest

Status = Literal[
    "passed",
    "near",  # it fails, but within the allowance
    "broke",
    "undefined",  # a term of the claim could not be evaluated on what the function returned
    "ambiguous",  # its truth turns on whether a variable is read before or after the call
    "outside",
]
MAX_SHOWN = 8  # calls in whose text a witness's values are looked for
_SYMBOLS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "approx": "~="}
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
    changed: str = ""  # the variable that makes it ambiguous
    size: float = 0.0  # of the values that lead to the comparison that it missed, once measured

    @property
    def margin(self) -> float:
        """Lower is nearer to failing."""
        return -1.0 if self.truth is None or math.isnan(self.truth.margin) else self.truth.margin


def reader_for(problem: Problem, kind: type[ConcreteReader] = ConcreteReader) -> ConcreteReader:
    """A reader that can make a problem's inputs."""
    reader = kind(problem.has_complex)
    reader.assumed_defined, reader.is_exact = problem.assumed_defined, problem.is_exact
    languages = {n: d for n, d in problem.domains.items() if d.region.kind == "language"}
    reader.builders = {name: domain.build for name, domain in languages.items()}
    return reader


class Runner:
    """A claim compiled for real runs."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.ceiling = math.inf  # larger numbers have proved too slow to run
        self.refusal = ""  # why an object could not be made, if that has happened
        self.reader = reader_for(problem)
        self.sizing = registry().service("sizing")(problem, self._may_measure)
        self._premises = [self.reader.condition(each) for each in problem.premises]
        self._careful = careful = reader_for(problem, PremiseReader)
        self._premises += [careful.condition(e) for e in problem.premises if _needs_care(e)]
        self._relation = self.reader.condition(problem.relation, problem.allowances)
        self._sizes: dict[Allowance, float] = {}
        self._mutable = _mutable_names(problem)

    def shortfall(self, point: Point) -> float:
        """How far a point is from meeting the premises; 0 if it meets them."""
        env, total = self.problem.environment(point), 0.0
        self.reader.reset()
        self._careful.reset()
        guard.announce(self.problem.presentable(point))
        try:
            for premise in self._premises:
                truth = premise(env)
                total += 0 if truth.strict else max(-truth.margin, 5e-324)
        except Refused as refusal:
            self.refusal = str(refusal)
            return math.inf
        except (Raised, BadResult, NoEvidence, *_ARITHMETIC, *_MISFIT):
            return total or math.inf
        finally:
            guard.announce(None)
        return math.inf if math.isnan(total) else total

    def run(self, point: Point) -> Run:
        """Raises `Interrupted` if mathema had to stop the function."""
        point = self.problem.presentable(point)
        if self._premises and self.shortfall(point):
            return Run(point, "outside", [])
        run = self._attempt(point)
        if run.status != "outside":
            self.sizing.remember(point)
        if run.status == "broke" and run.truth and self.sizing.settle_floors():
            again = self._attempt(point)  # the floors are only measured once something misses
            # No floor makes a miss exact, so such a call has depended on an earlier one.
            return run if again.status == "passed" else again
        return run

    def _may_measure(self, point: Point) -> bool:
        return largest(point) <= self.ceiling and not self.shortfall(point)

    def measure(self, run: Run) -> None:
        """Find how large the values are that lead to the comparison that a run missed."""
        leeway = run.truth.leeway if run.truth else None
        if isinstance(leeway, Allowance) and leeway.sides:
            if leeway not in self._sizes:
                self._sizes[leeway] = self.sizing.size(leeway, on_the_way=True)
            run.size = self._sizes[leeway]

    def _attempt(self, point: Point) -> Run:
        self.reader.reset()
        env = self.problem.environment(point)
        guard.announce(point)
        try:
            run = self._read(point, env)
            return self._with_state(run, env) if self._mutable and run.truth else run
        finally:
            guard.announce(None)

    def _read(self, point: Point, env: Env) -> Run:
        reader = self.reader
        try:
            truth = self._relation(env)
        except NoEvidence as cause:
            self.refusal = str(cause) if isinstance(cause, Refused) else self.refusal
            return Run(
                point, "outside", reader.log, error=cause if isinstance(cause, NoValue) else None
            )
        except (Raised, BadResult):
            return Run(point, "broke", reader.log)
        except (*_ARITHMETIC, *_MISFIT) as error:
            return Run(point, self._without_truth(env, error), reader.log, error=error)
        if truth.lenient:
            status: Status = "passed" if truth.strict else "near"
            return Run(point, status, reader.log, truth, vacuous=reader.vacuous)
        overflowed = (
            truth.deciding and not is_finite(truth.deciding[1:]) and not self._has_infinity()
        )
        return Run(point, "undefined" if overflowed else "broke", reader.log, truth)

    def _without_truth(self, env: Env, error: BaseException) -> Status:
        """What it means that a term could not be evaluated."""
        if isinstance(error, NO_VALUE):
            is_empty = any(env[name] == 0 for name in self.problem.may_be_empty)
            return "outside" if is_empty else "undefined"
        results = [each.result for each in self.reader.log if each.term.value.returns_values]
        lacks_value = any(each is None for each in leaves(results))
        return "broke" if lacks_value and isinstance(error, _MISFIT) else "undefined"

    def _with_state(self, run: Run, env: Env) -> Run:
        """The run, unless reading its variables after the call would give another answer."""
        reader = self.reader
        after = state_after(env, reader.handed, reader.builders)
        objects = {name for name in reader.handed if name not in env or name in reader.builders}
        changed = self._mutable & {*after[BEFORE], *objects}
        if not changed:
            return run
        reader.reset()
        other = self._read(run.point, {**after, REPEATS: True})
        if other.truth is None or (other.status == "broke") == (run.status == "broke"):
            return run
        return Run(run.point, "ambiguous", run.calls, changed=min(changed))

    def _has_infinity(self) -> bool:
        return any(t.kind == "object" and not is_finite(t.value) for t in self.problem.terms())


def _mutable_names(problem: Problem) -> set[str]:
    """What a claim with no `after` reads outside its calls, and a call might change."""

    def read(term: Term) -> Iterator[str]:
        if term.kind == "record":
            yield term.value.variable
        elif term.kind == "name" and (region := problem.regions.get(term.value)):
            is_record = region.kind == "language" and not isinstance(region.language, str | Pattern)
            if region.shape or "." in region.name or is_record:
                yield region.name
        elif term.kind not in ("invoke", "old", "after"):
            yield from (name for arg in term.args for name in read(arg))

    return set(read(problem.relation))


def _needs_care(premise: Term) -> bool:
    terms = list(premise.walk())
    rounds = any(t.kind == "call" and t.value in PremiseReader.FUNCTIONS for t in terms)
    return rounds and not any(t.kind in ("invoke", "record") for t in terms)


def call_text(call: Logged) -> str:
    """A logged call as it could be typed."""
    callee = call.term.value
    known = callee.parameters or {}
    parts = []
    for slot, arg, value in zip(callee.slots(call.term), call.term.args, call.values, strict=True):
        if id(arg) in call.remake:
            with suppress(NoEvidence):
                value = call.remake[id(arg)](call.env)
        by_position = isinstance(slot, int) or (slot in known and not known[slot].kind)
        domain = callee.containers.get(slot)
        show = getattr(domain, "show", literal) if isinstance(value, list) else literal
        text, conversion = show(value), callee.conversions.get(slot)
        if conversion and passed(arg).kind != "invoke":
            text = conversion.show(value, text, call.env)
        parts.append(text if by_position else f"{slot}={text}")
    return f"{callee.name}({', '.join(parts)})"


def outcome_text(call: Logged) -> str:
    """What a logged call did."""
    if isinstance(call.error, SystemExit):
        return f"called sys.exit({literal(call.error.code, 40)})"
    if isinstance(call.error, NeverReturns):
        return f"did not return; {str(call.error) or 'it was stopped'}"
    if call.error is not None:
        message = str(call.error).partition("\n")[0][:200]
        return f"raised {type(call.error).__name__}" + (f": {message}" if message else "")
    is_exact = any(type(each) is Fraction for each in islice(leaves(call.result), 1))
    result = call.original if is_exact and call.original is not None else call.result
    return f"returned {literal(result, 200)}"


def _within_text(leeway: Allowance | Within) -> str:
    if isinstance(leeway, Allowance):
        return ""
    return f" within {literal(leeway.amount)}" + (" relative" if leeway.is_relative else "")


def _evident(call: Logged, point: Point) -> Iterator[str]:
    """The variables that a call's text shows in another form than a point has them."""
    callee = call.term.value
    for slot, arg in zip(callee.slots(call.term), map(passed, call.term.args), strict=True):
        conversion = callee.conversions.get(slot)
        yield getattr(conversion, "variable", "")
        is_converted = conversion is not None or isinstance(point, CodedPoint)
        if arg.value.is_gathered if arg.kind == "record" else arg.kind == "name" and is_converted:
            yield from (each.value for each in arg.walk() if each.kind == "name")


def explain(run: Run, estimated: bool = False) -> str:
    """Why a run broke the claim."""
    texts = list(dict.fromkeys(f"{call_text(c)} {outcome_text(c)}" for c in run.calls))
    if run.truth is None and run.error is None:
        texts = texts[-1:]
    elif estimated:
        texts = []
    calls = "; ".join(texts[:4]) + (f" (and {len(texts) - 4} more calls)" if texts[4:] else "")
    shown = (c for c in run.calls[:MAX_SHOWN] if call_text(c) in calls)
    evident = {name for call in shown for name in _evident(call, run.point)}
    values = run.point.stored() if isinstance(run.point, CodedPoint) else run.point
    unseen = {n: v for n, v in values.items() if n not in evident and literal(v) not in calls}
    lead = f"at {assignments(unseen)}{', ' * bool(calls)}" if unseen else ""
    if run.error is not None:
        return f"{lead}{calls}, and the claim's own terms then fail: {run.error}".lstrip(", ")
    if run.truth is None or run.truth.deciding is None:
        return lead + calls
    op, left, right = run.truth.deciding
    if op.endswith("raises"):
        return f"{lead}{calls}" + ("" if op.startswith("not") else f", and no {left}")
    negated, _, op = op.rpartition(" ")
    if op == "lengths":
        sizes = f"{literal(left, 200)} with {literal(right, 200)}, which has another length"
        return f"{lead}{calls}, so the claim compares {sizes}".lstrip(", ")
    leeway = _within_text(run.truth.leeway)
    result = run.calls[-1].result if len(texts) == 1 and op != "in" and not negated else run
    if result is right and result is not left:
        op, left, right = MIRRORED.get(op, op), right, left
    if result is left:
        sign = "" if op == "eq" else f"{_SYMBOLS[op]} "
        return f"{lead}{calls}, not {sign}{literal(right, 200)}{leeway}"
    reading = f"{literal(left, 200)} {_SYMBOLS.get(op, op)} {literal(right, 200)}{leeway}"
    reading = f"not ({reading})" if negated.count("not") % 2 else reading
    source = "by an estimate from real runs, " if estimated else "so "
    return f"{lead}{calls}, {source}the claim reads {reading}".lstrip(", ")
