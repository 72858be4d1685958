"""`terminates`: every call comes to an end, by returning or by raising."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from mathema import Result

from .survey import Survey

MAX_STOPPED = 8  # calls that are looked into, when nothing was stated


def terminates(survey: Survey) -> Iterator[Result]:
    """Stated, it claims the whole domain. Otherwise it only reports a call that never ends."""
    usage, subject = survey.usage, survey.subject
    # Any claim fails on a call that never ends, and this one says nothing more.
    text = ", ".join([*usage.clauses, f"not raises({usage.call()}, RecursionError)"])
    if subject.asked:
        result = subject.check("terminates", text)
        first, *rest = result.probes
        if first.verdict == "proven" and first.method == "evaluation":  # which is of the relation
            sketch = "Each loop or recursion has a fixed count, or measures that run down."
            first = replace(first, method="termination", sketch=sketch)
        yield replace(result, probes=(first, *rest))
        return
    outcomes = map(survey.scope.run, filter(survey.is_intended, survey.points))
    stopped = [each.point for each in outcomes if each.stopped and not each.effects]
    stopped.sort(key=lambda point: len(repr(point)))
    if stopped:
        result = subject.check("terminates", text, stopped[:MAX_STOPPED])
        if result.verdict == "falsified":
            yield replace(result, statement="terminates(f)")
