"""A suggested rewrite in words: what to write, how equal it is, and what it gains."""

from __future__ import annotations

import math

from mathema.ir import Span

from .losses import short
from .rewrites import POOR, Suggestion

_ROUNDING = 2.0**-53  # errors are measured from the nearest float, so none is known to be less


def advice(better: Suggestion, blamed_span: Span | None, before: float) -> list[str]:
    """A line on the rewrite and the witness, and one on the domain if it was judged there."""
    where = "" if better.span == blamed_span else f" for `{better.span.text}`"
    if blamed_span and better.span.line != blamed_span.line:
        where += f" on line {better.span.line}"
    likeness = "it is equal over the reals"
    if better.is_series:
        likeness = "its series is only an approximation over the reals, and the rest is equal"
    if better.provisos:
        likeness += f" where `{' and '.join(better.provisos)}`"
    was = f", not {figure(before)}" if before < math.inf else ""
    gain = f"the relative error here is then {figure(better.error)}{was}"
    if not better.error:
        gain = "the result here is then the nearest float"
    lines = [f"try `{better.text}`{where}: {likeness}, and {gain}"]
    if survey := better.survey:
        change = f"from {_worst(survey.before)} to {_worst(survey.after)}"
        lines.append(f"at {survey.n} {survey.inputs}, the worst relative error goes {change}")
        if survey.poor[1]:
            lines[-1] += f"; {survey.poor[1]} still err by over {POOR}, where {survey.poor[0]} did"
        if survey.bound:
            lines[-1] += f"; it is then proven to be at most {figure(survey.bound)} on the domain"
    return lines


def _worst(error: float) -> str:
    return figure(max(error, _ROUNDING)) if error < math.inf else "no result"


def figure(value: float) -> str:
    """A measurement, to the digit or two that matter."""
    return f"{float(f'{value:.2g}'):g}" if 0.01 <= value < 1000 or not value else short(value, 1)
