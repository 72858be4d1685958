"""Whether each printed number is true, and deserves its digits."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from . import noise, printed
from .documents import Occurrence
from .lockfile import Entry
from .student import holm, tail


@dataclass(frozen=True)
class Judgement:
    """The verdict on one printed number."""

    occurrence: Occurrence
    verdict: str  # supported, rounding-limited, violated or unsupported
    note: str = ""
    suggestion: str = ""  # text that would be right in its place
    p: float | None = None
    p_holm: float | None = None

    @property
    def passes(self) -> bool:
        """Only a supported number does."""
        return self.verdict == "supported"

    @property
    def statement(self) -> str:
        """What the document says."""
        each = self.occurrence
        sign = {"eq": "=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}[each.relation]
        subject = f"error of {each.claim}" if each.quantity == "error" else each.claim
        return f"{subject} {sign} {' '.join(each.printed.text.split())}"

    @property
    def explanation(self) -> str:
        """The note, and the text that would be right."""
        advice = self.suggestion and f"`{self.suggestion}` would be right"
        return "; ".join(filter(None, [self.note, advice]))


def judge(
    occurrences: Sequence[Occurrence], entries: Mapping[str, Entry], alpha: float
) -> list[Judgement]:
    """Judge a whole run at once, since its random numbers share one `alpha`."""
    pairs = [(each, entries[each.claim]) for each in occurrences]
    chances = {at: _chance(*pair) for at, pair in enumerate(pairs) if pair[1].standard_error}
    adjusted = dict(zip(chances, holm(list(chances.values())), strict=True))
    return [
        _random(*pair, chances[at], adjusted[at], alpha) if at in chances else _settled(*pair)
        for at, pair in enumerate(pairs)
    ]


def _compared(each: Occurrence, entry: Entry) -> Fraction:
    if each.quantity == "error" and entry.reference:
        return noise.error_of(entry.value, entry.reference)
    # People read the float 0.1 as a tenth, unless they print more digits than that.
    readings = Fraction(repr(entry.value)), Fraction(entry.value)
    return min(readings, key=lambda value: abs(value - each.printed.value))


def _margin(each: Occurrence, entry: Entry) -> Fraction:
    """How far the quantity could move before the printed number became false."""
    value, shown = _compared(each, entry), each.printed
    if each.relation != "eq":
        return shown.value - value if each.relation in ("lt", "le") else value - shown.value
    counted = entry.kind == "exact" and isinstance(entry.value, int) and shown.unit == 1
    allowed = shown.unit / 2 + (0 if counted else noise.tolerance(entry, value))
    return allowed - abs(value - shown.value)


def _verdict(each: Occurrence, entry: Entry) -> str:
    if each.quantity == "error" and entry.reference and each.relation in ("eq", "lt", "le"):
        bound = each.printed.value + (each.printed.unit / 2 if each.relation == "eq" else 0)
        if bound <= printed.read(entry.reference).unit / 2:
            return "unsupported"
    margin, reach = _margin(each, entry), noise.three_sigma(entry)
    if margin < 0 or (margin == 0 and each.relation in ("lt", "gt")):
        return "violated"
    return "rounding-limited" if reach and margin <= reach else "supported"


def _settled(each: Occurrence, entry: Entry) -> Judgement:
    """A number that is the same on every run."""
    if (verdict := _verdict(each, entry)) == "supported":
        return Judgement(each, verdict)
    value, reach = _compared(each, entry), noise.three_sigma(entry)
    if verdict == "unsupported":
        note = f"the reference {entry.reference} has too few digits to show so small an error"
    elif verdict == "rounding-limited":
        spare = float(_margin(each, entry))
        note = f"true by only {spare:.2g}, and rounding noise (3σ) is {float(reach):.2g}"
    elif each.quantity == "error":
        note = f"the error is {float(value):.3g}"
    else:
        note = f"the value is {entry.value!r}{_percentage_hint(each, value)}"
    if each.quantity == "error" and entry.reference:
        reach += printed.read(entry.reference).unit / 2
    return Judgement(each, verdict, note, _supported_text(each, entry, value, reach))


def _percentage_hint(each: Occurrence, value: Fraction) -> str:
    shown = each.printed
    if shown.is_percentage and abs(value / 100 - shown.value) <= shown.unit / 2:
        return " (if that is already a percentage, put the % sign after the marker)"
    return ""


def _supported_text(each: Occurrence, entry: Entry, value: Fraction, reach: Fraction) -> str:
    """The nearest text in the same style that would pass, with fewer digits if need be."""
    coarser = (each.printed.unit * 10**dropped for dropped in range(1, 400))
    for finest in (Fraction(0), *coarser) if each.relation == "eq" else (Fraction(0),):
        text = _restyled(each, value, reach, finest)
        try:
            if _verdict(replace(each, printed=printed.read(text)), entry) == "supported":
                return text
        except ValueError:
            break
        if finest > abs(value):
            break
    return ""


def _restyled(each: Occurrence, value: Fraction, reach: Fraction, finest: Fraction) -> str:
    """A bound is rounded outwards, past the noise."""
    shown, strict = each.printed, each.relation in ("lt", "gt") or bool(reach)
    # A strict bound must be past a float both as it is and as it prints.
    if each.relation in ("lt", "gt") and abs(value) < 1e308 and float(value) == value:
        readings = value, Fraction(repr(float(value)))
        value = max(readings) if each.relation == "lt" else min(readings)
    if each.relation in ("lt", "le"):
        return shown.restyled(
            value + reach, lambda x: math.floor(x) + 1 if strict else math.ceil(x)
        )
    if each.relation in ("gt", "ge"):
        return shown.restyled(
            value - reach, lambda x: math.ceil(x) - 1 if strict else math.floor(x)
        )
    return shown.restyled(value, round, finest)


def _chance(each: Occurrence, entry: Entry) -> float:
    """The p-value of the printed number as a statement about the expected value."""
    t = -_margin(each, entry) / Fraction(entry.standard_error)
    limit = Fraction(10**300)  # a printed number may be beyond any float
    chance = tail(float(max(-limit, min(t, limit))), entry.replicates - 1)
    return min(1.0, 2 * chance) if each.relation == "eq" else chance


def _random(each: Occurrence, entry: Entry, p: float, adjusted: float, alpha: float) -> Judgement:
    mean, finest = Fraction(entry.value), noise.finest_unit(entry, alpha)
    text = _restyled(each, mean, 3 * Fraction(entry.standard_error), finest)
    if adjusted <= alpha:
        note = f"the mean is {entry.value:.6g} ± {entry.standard_error:.2g} (p = {adjusted:.2g})"
        return Judgement(each, "violated", note + _percentage_hint(each, mean), text, p, adjusted)
    note = ""
    if each.relation == "eq" and each.printed.unit < finest and text != each.printed.text:
        note = f"not refuted, but the runs support only `{text}`"
    elif each.relation != "eq" and 1 - p > alpha:
        note = "not refuted, but the runs do not establish it"
    return Judgement(each, "supported", note, "", p, adjusted)
