"""Observe what a function does with nan, None and empty input."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from mathema.claims import Point
from mathema.plain_data import leaves, literal, portable
from mathema.results import Probe
from mathema.sandbox.calling import Interrupted, Raised, guard
from mathema.sandbox.lines import line_limit
from mathema.search.runs import call_text, outcome_text
from mathema.semantics.allowance import RELATIVE_EQUAL, Allowance
from mathema.semantics.problem import Problem
from mathema.semantics.value_reader import BadResult, ConcreteReader, Logged, NoEvidence

MAX_LINES = 50_000


def _call(problem: Problem, sample: Logged, values: list[Any]) -> Logged | None:
    """Repeat a logged call with other arguments; None if it had to be stopped."""
    reader = ConcreteReader()
    guard.announce(dict(zip(map(str, problem.subject.slots(sample.term)), values, strict=True)))
    try:
        with line_limit(iter(range(MAX_LINES))):
            reader.run(sample.term, values, {})
    except (Raised, BadResult):
        pass
    except (Interrupted, TypeError, ValueError):  # stopped, or the container holds no such value
        return None
    finally:
        guard.announce(None)
    return reader.log[-1]


def _with_missing(value: Any, missing: Any) -> Any:
    if not isinstance(value, list):
        return missing
    nested = value and isinstance(value[0], list)
    return [_with_missing(value[0], missing), *value[1:]] if nested else [*value[:-1], missing]


def _replaced(sample: Logged, position: int, value: Any) -> list[Any]:
    return [*sample.values[:position], value, *sample.values[position + 1 :]]


def observe(problem: Problem, sample: Logged) -> Iterator[Probe]:
    """A line for each float or vector parameter. It fails only if `missing` is in the domain."""
    for position, slot in enumerate(problem.subject.slots(sample.term)):
        value, name = sample.values[position], str(slot)
        stated = problem.missing.get(name)
        if stated is False or not isinstance(value, float | list):
            continue
        inputs = {"nan": _with_missing(value, math.nan), "None": _with_missing(value, None)}
        if isinstance(value, list):
            inputs = {"a nan in it": inputs["nan"], "a None in it": inputs["None"]}
            if not (name in problem.regions and problem.regions[name].may_be_empty):
                inputs["empty"] = []
        calls = {
            what: _call(problem, sample, _replaced(sample, position, v))
            for what, v in inputs.items()
        }
        first = next(iter(calls.values()))
        if stated and (first is None or first.error or _has_missing(first.result)):
            text = (
                f"{call_text(first)} {outcome_text(first)}"
                if first
                else "the call had to be stopped"
            )
            witness = {name: portable(next(iter(inputs.values())))}
            yield Probe(
                f"missing[{name}]", "falsified", "policy", counterexample=text, witness=witness, n=1
            )
        else:
            seen = "; ".join(f"{what} {_brief(call)}" for what, call in calls.items())
            note = f"{name}: {seen}" + ("" if stated else " (no policy stated)")
            yield Probe(f"missing[{name}]", "holds", "policy", note=note, n=len(calls))


def _brief(call: Logged | None) -> str:
    if call is None:
        return "is not answered"
    return (
        f"raises {type(call.error).__name__}" if call.error else f"gives {literal(call.result, 30)}"
    )


def _has_missing(result: Any) -> bool:
    return any(
        each is None or type(each).__name__ == "NAType" or each != each for each in leaves(result)
    )


def check_stated(problem: Problem, name: str, points: Sequence[Point]) -> Probe:
    """Check `missing(f, x) propagates`, `raises` or `drops` around each point."""
    assert problem.policy
    parameter, policy = problem.policy.args[1].value, problem.policy.value
    slots = problem.subject.slots(problem.relation)
    if parameter not in slots:
        raise problem.error(
            f"`{parameter}` is not a parameter that is passed", problem.policy.args[1]
        )
    position, count = slots.index(parameter), 0
    reader = ConcreteReader()
    tolerance = problem.claim.tolerance
    same = Allowance(0, RELATIVE_EQUAL) if tolerance is None else Allowance(tolerance, 0, True)
    arguments = [
        reader.value(a.args[0] if a.kind == "keyword" else a) for a in problem.relation.args
    ]
    for point in points:
        try:
            values = [argument(problem.environment(point)) for argument in arguments]
        except NoEvidence:
            continue
        sample, value = Logged(problem.relation, {}, values, None, None), values[position]
        if policy == "drops" and not isinstance(value, list):
            raise problem.error("only a vector can drop a missing value", problem.policy)
        altered = [*value, math.nan] if policy == "drops" else _with_missing(value, math.nan)
        call = _call(problem, sample, _replaced(sample, position, altered))
        clean = _call(problem, sample, values)
        if call is None or clean is None or clean.error or _has_missing(clean.result):
            continue
        count += 1
        if policy == "drops":
            kept = not call.error and reader.compare("eq", call.result, clean.result, same).lenient
        else:
            kept = (
                bool(call.error)
                if policy == "raises"
                else not call.error and _has_missing(call.result)
            )
        if not kept:
            text = f"{call_text(call)} {outcome_text(call)}"
            text += f", but {literal(clean.result, 60)} without the nan" * (policy == "drops")
            witness = {**portable(problem.presentable(point)), parameter: portable(altered)}
            return Probe(name, "falsified", "policy", counterexample=text, witness=witness, n=count)
    if not count:
        return Probe(
            name, "unknown", "policy", reason="too-few-runs", note="no call could be compared"
        )
    return Probe(
        name, "holds", "policy", n=count, note=f"a nan in `{parameter}` {policy} in {count} runs"
    )
