"""Put the built-in questions to one function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from mathema import ClaimError, Result
from mathema.plugin import Subject

from . import definedness, ending, inputs, magnitudes, poles, shapes, state
from .survey import Survey
from .usage import find_usage

_QUESTIONS: dict[str, Callable[[Survey], Iterable[Result]]] = {
    "is_defined": definedness.is_defined,
    "terminates": ending.terminates,
    "is_pole_safe": poles.is_pole_safe,
    "is_overflow_safe": magnitudes.is_overflow_safe,
    "is_numerically_stable": magnitudes.is_numerically_stable,
    "is_deterministic": state.is_deterministic,
    "is_empty_safe": inputs.is_empty_safe,
    "is_representation_safe": inputs.is_representation_safe,
}


def examine(subject: Subject) -> Iterator[Result]:
    """Answer the claims that were asked for, or every one that applies."""
    untouched = state.snapshot(subject.function)
    try:
        survey = Survey(subject, find_usage(subject))
    except ClaimError as error:
        if subject.asked and error.at is not None:
            raise
        yield subject.unknown("is_defined", "needs-domain", error.cause)
        return
    wanted = subject.asked or [*_QUESTIONS, "is_state_safe"]
    changes = [state.is_state_safe(survey, untouched)] if "is_state_safe" in wanted else []
    runs = subject.asked or any(each.returned for each in survey.usage.anchors)
    answers = (question(survey) for name, question in _QUESTIONS.items() if runs and name in wanted)
    is_function = True
    for result in chain(chain.from_iterable(answers), changes):
        is_function &= (result.name, result.verdict) != ("is_deterministic", "falsified")
        yield _with_guesses(survey, result)
    if is_function and not subject.asked:
        yield from shapes.describe(survey)


def _with_guesses(survey: Survey, result: Result) -> Result:
    """A stated claim says which domains were chosen for it."""
    if not (survey.subject.asked and survey.usage.guesses):
        return result
    first, *rest = result.probes
    note = "; ".join(filter(None, [first.note, f"taking {survey.usage.guesses}"]))
    return replace(result, probes=(replace(first, note=note), *rest))
