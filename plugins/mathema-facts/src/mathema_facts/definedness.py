"""`is_defined`: the condition under which the function returns a real value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from typing import Any

from mathema import Result, ir
from mathema.ir import Failure, Node, apply
from mathema.plugin import Fault, Formula, Outcome

from .results import Expected
from .survey import Survey, is_evidence, is_sound
from .values import numbers

MAX_SHOWN, MAX_WIDTH = 10, 80  # parts of a condition, and characters in each


def is_defined(survey: Survey) -> Iterator[Result]:
    """Stated, it claims the whole domain. Otherwise it reports the part on which that is so."""
    expected = Expected.of(survey)
    if survey.subject.asked:
        yield _everywhere(survey, expected)
        return
    outcomes = [each for each in map(survey.scope.run, survey.points) if is_evidence(each)]
    failing = [each for each in outcomes if not expected.is_met(each)]
    accidents = [each for each in failing if not each.deliberate and not is_sound(each)]
    lead = f"for {survey.usage.guesses}: " if survey.usage.guesses else ""
    for each in survey.subject.parameters.values():
        lead += f"with no *{each.name}: " * (each.kind is each.VAR_POSITIONAL)
    if survey.formulas:
        parts = [p for each in survey.formulas for p in _parts(survey, each, failing, expected)]
        text, is_whole = _joined(parts)
        doubts = [(each, when) for each in survey.formulas for when in expected.unclear(each)]
        result = survey.never("is_defined", is_evidence, survey.points, [], doubts)
        premise = f"assuming {text}, " if parts else ""
        suggestion = ", ".join([*survey.usage.clauses, f"{premise}is_defined"]) * is_whole
        yield replace(result, statement=lead + text, suggestion=suggestion)
    elif accidents:
        seen = survey.scope.describe(accidents[0])
        yield survey.subject.unknown("is_defined", "not-lifted", f"{seen}; {survey.obstacle}")
    else:
        errors = " or ".join(sorted({type(each.error).__name__ for each in failing if each.error}))
        exits = [f"raise {errors} on purpose"] if errors else []
        if any(each.returned for each in failing):
            exits.append("return None or a nan")
        where = f"wherever it does not {' or '.join(exits)}" if exits else "everywhere"
        stopped = next((o for o in map(survey.scope.run, survey.points) if o.stopped), None)
        if stopped:
            where += f", if the call ends: {survey.scope.describe(stopped)}"
        result = survey.never("is_defined", is_evidence, survey.points)
        yield replace(result, statement=lead + where, suggestion="is_defined" * (not exits))


def _everywhere(survey: Survey, expected: Expected) -> Result:
    """Once every result is known to be a value, as an ordinary claim that compares it."""
    scope, usage = survey.scope, survey.usage

    def judge(outcome: Outcome) -> Fault | bool:
        return not outcome.stopped and (expected.is_met(outcome) or survey.fault(outcome))

    if not survey.formulas:
        return scope.never("is_defined", "is_defined", judge, survey.everywhere)
    conditions = [
        (formula, condition)
        for formula in survey.formulas
        for _, condition in _ways_to_fail(formula, expected)
    ]
    doubts = [(each, when) for each in survey.formulas for when in expected.unclear(each)]
    are_values = all(
        scope.rules_out(formula, condition)
        for formula in survey.formulas
        for condition in (*expected.unmet(formula), *expected.unclear(formula))
    )
    if are_values and all(any(True for _ in numbers(a.result)) for a in usage.anchors):
        text = ", ".join([*usage.clauses, f"{usage.call()} == {usage.call()}"])
        return survey.subject.check("is_defined", text)
    return scope.never("is_defined", "is_defined", judge, survey.everywhere, conditions, doubts)


def _ways_to_fail(formula: Formula, expected: Expected) -> Iterator[tuple[Failure, Node]]:
    """The failures, and the returns that give no value."""
    yield from first_failures(formula)
    for condition, when in expected.unmet(formula).items():
        yield Failure(when, ir.NotReal), condition


def fails(survey: Survey, formula: Formula, outcome: Outcome) -> Any:
    """Whether a run's point is a failure over the reals; `UNDEFINED` if that is not settled."""
    failing = ir.disjunction(each.condition for each in formula.lifted.failures)
    return ir.exact_evaluator([failing], (192,))(survey.scope.environment(outcome.point))[0]


def first_failures(formula: Formula) -> Iterator[tuple[Failure, Node]]:
    """Each way to fail, with the well guarded condition that it is the one that happens."""
    passed = ir.TRUE
    for failure in formula.lifted.failures:
        if failure.error is not ir.Unlifted:
            yield failure, apply("and", passed, failure.condition)
        passed = apply("and", passed, apply("not", failure.condition))


def applies(formula: Formula, outcome: Outcome) -> bool:
    """Whether a run falls under a formula's case."""
    return all(outcome.point[name] == value for name, value in formula.model.fixed.items())


def _parts(
    survey: Survey, formula: Formula, failing: list[Outcome], expected: Expected
) -> Iterator[str]:
    """What must hold for each failure not to happen, leaving out those that never can."""
    failures = list(_ways_to_fail(formula, expected))
    evaluate = ir.exact_evaluator([condition for _, condition in failures], (192,))
    own = [each for each in failing if applies(formula, each)][:20]
    rows = [evaluate(survey.scope.environment(each.point)) for each in own]
    case = [f"{name} != {_literal(value)}" for name, value in formula.model.fixed.items()]
    lengths = {
        ir.var(region.shape[0], "int"): ir.var(f"dim({name})", "int")
        for name, region in reversed(survey.values.regions.items())
        if region.shape and isinstance(region.shape[0], str)
    }
    for position, (failure, condition) in enumerate(failures):
        happened = any(row[position] is True for row in rows)
        if not happened and survey.scope.rules_out(formula, condition):
            continue
        for part in ir.conjuncts(_negated(ir.substitute(failure.condition, lengths))):
            text = ir.show(part, MAX_WIDTH + 1)
            if len(text) > MAX_WIDTH or part.height:
                text = _in_words(failure)
            yield " or ".join(case if part is ir.FALSE else [*case, text]) or "«nowhere»"


def _literal(value: object) -> str:
    return f"{type(value).__name__}.{value.name}" if isinstance(value, Enum) else repr(value)


def is_guard(failure: Failure) -> bool:
    """Whether the code fails there on purpose."""
    return bool(failure.span and re.match(r"(raise|assert)\b", failure.span.text))


def is_meant(failure: Failure) -> bool:
    """Whether the code ends by returning an infinity or a nan that it spells out."""
    return failure.note.startswith("returns")


def _in_words(failure: Failure) -> str:
    """In place of a condition that is too long to read."""
    if is_guard(failure):
        return f"«no {failure.error.__name__} at {failure.span}»"
    if failure.span and 0 < len(failure.span.text) <= 40:
        return f"«`{failure.span.text}` is defined at {failure.span}»"
    return f"«{failure.span or 'the code'} goes through»"


def _negated(condition: Node, depth: int = 6) -> Node:
    """The opposite, with the `not` pushed down to the comparisons."""
    if condition.op in ("and", "or") and depth:
        op = "or" if condition.op == "and" else "and"
        return apply(op, *(_negated(each, depth - 1) for each in condition.args))
    return apply("not", condition)


def _joined(parts: list[str]) -> tuple[str, bool]:
    """The whole condition, and whether nothing had to be left out of it."""
    parts = list(dict.fromkeys(parts))
    shown = [f"({p})" if " or " in p and len(parts) > 1 else p for p in parts[:MAX_SHOWN]]
    rest = [f"«{len(parts) - MAX_SHOWN} more»"] if parts[MAX_SHOWN:] else []
    text = " and ".join([*shown, *rest]) or "everywhere"
    return text, "«" not in text
