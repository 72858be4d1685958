"""Draw a slice as inline SVG. Only numbers get in: names and legends are set in HTML around it."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from typing import Any

import matplotlib
import matplotlib.style
from markupsafe import Markup
from mathema.reporting import Slice
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

MAX_SIDES = 3
VISIBLE = 0.05  # of a plot's height
UNIT = 2.0**-53  # the most that one rounding costs
_FLOOR, _CEILING = -18, 0  # of the error's axis, as powers of ten
# matplotlib needs real colours; these stand for the style sheet's, which follow the theme.
_COLOURS = ("side0", "side1", "side2", "bad", "rule", "soft", "card")
_INK = {name: f"#00010{i}" for i, name in enumerate(_COLOURS)}
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none", "font.size": 9, "axes.edgecolor": _INK["rule"], "axes.grid": True,
    "axes.spines.top": False, "axes.spines.right": False, "axes.spines.left": False,
    "grid.color": _INK["rule"], "grid.linewidth": 0.6, "xtick.color": _INK["soft"],
    "ytick.color": _INK["soft"], "xtick.bottom": False, "ytick.left": False,
    "lines.linewidth": 1.7, "lines.solid_capstyle": "round",
}  # fmt: skip


def values_plot(data: Slice, salt: str) -> Markup:
    """Each side of the claim, with the failing runs shaded and the witness marked."""
    return _svg(data, _draw_values, f"{salt} values")


def hidden_side(data: Slice) -> int | None:
    """The side that the first misses at the witness, if by too little to see among the values."""
    if data.witness is None:
        return None
    places, _ = _values_axis(data)
    at = data.xs.index(data.witness)
    first, *others = places[at :: len(data.xs)]
    misses = {
        side: abs(data.sides[side][1][at] - data.sides[0][1][at])
        for side, place in enumerate(others, 1)
        if abs(place - first) < VISIBLE
    }
    return min(misses, key=misses.__getitem__, default=None)


def gap_plot(data: Slice, side: int, salt: str) -> Markup:
    """The first side less another, on a scale that shows the witness's miss."""
    gaps = [a - b for a, b in zip(data.sides[0][1], data.sides[side][1], strict=True)]
    return _svg(data, partial(_draw_gaps, gaps), f"{salt} gaps")


def error_plot(data: Slice, salt: str) -> Markup:
    """The relative error, from below one rounding up to no correct digit."""
    return _svg(data, _draw_errors, f"{salt} errors")


def short(value: float, digits: int = 3) -> str:
    """A number with few characters."""
    text = f"{value + 0.0:.{digits}g}"
    if 1e3 <= abs(value) < 1e6 and "e" in text:
        text = f"{float(text):.0f}"
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text).replace("-", "−")


def _svg(data: Slice, draw: Callable[[Any, Slice, list[float]], None], salt: str) -> Markup:
    # Plots share a page, so each needs ids of its own.
    salted = {"svg.hashsalt": sha256(ascii((salt, data.xs)).encode()).hexdigest()}
    with matplotlib.style.context(["default", _STYLE | salted]):
        figure = Figure(figsize=(4.5, 2.0))
        axes = figure.add_axes((0.135, 0.115, 0.825, 0.85))
        xs, ticks = _axis(data.xs, data.knee)
        axes.set_xticks(*zip(*ticks, strict=True))
        draw(axes, data, xs)
        axes.set_xlim(-0.02, 1.02)
        figure.savefig(text := io.StringIO(), format="svg", transparent=True)
    svg = text.getvalue()
    svg = svg[svg.index("<svg") :]
    svg = re.sub(
        r"(?s)<metadata>.*?</metadata>|<style.*?</style>|(?<=<g) id=\"\w+(\.\w+)?\"", "", svg
    )
    svg = re.sub(r'<svg[^>]*( viewBox="[^"]*")[^>]*>', r'<svg\1 aria-hidden="true">', svg)
    svg = re.sub(r"font(-family|-size)?: [^;\"]*;? ?| transform=\"rotate\(-0 [^\"]*\"", "", svg)
    svg = re.sub(r"(?<![>\d])(\d+\.\d)\d{2,}(?=[\s\"])", r"\1", re.sub(r"(?<=>)\s+", "", svg))
    for name, colour in _INK.items():
        svg = svg.replace(colour, f"var(--{name})")
    return Markup(re.sub(r"\s+", " ", svg))


def _axis(
    values: Sequence[float], knee: float, finest: float = 1e-14
) -> tuple[list[float], list[tuple[float, str]]]:
    """Each value's place from 0 to 1, and the ticks. matplotlib overflows on the widest ranges."""
    finite = [each for each in values if math.isfinite(each)]
    low, high = min(finite), max(finite)
    if high / 2 - low / 2 <= finest * max(abs(low), abs(high), 1e-290):
        return [0.5 + 0 * each for each in values], [(0.5, short(low, 6))]

    def scaled(x: float) -> float:
        return math.asinh(x / knee) if knee else x / 2

    def place(x: float) -> float:
        return (scaled(x) - scaled(low)) / (scaled(high) - scaled(low))

    if knee:
        top = math.floor(math.log10(max(-low, high)))
        powers = [10.0**k for k in range(top, math.ceil(math.log10(knee)) - 1, -1)]
        marks: list[float] = []
        for x in [0.0, *(sign * each for each in powers for sign in (1, -1))]:
            if low <= x <= high and all(abs(place(x) - place(m)) > 0.15 for m in marks):
                marks.append(x)
    else:
        size = 10.0 ** math.floor(math.log10(max(-low, high)))
        locator = MaxNLocator(5, steps=[1, 2, 5, 10])
        marks = [float(x) * size for x in locator.tick_values(low / size, high / size)]
        marks = [x for x in marks if -0.03 <= place(x) <= 1.03] or [low, high]
    return [*map(place, values)], [*zip(map(place, marks), _labels(marks), strict=True)]


def _labels(marks: Sequence[float]) -> list[str]:
    """With just enough digits to tell them apart."""
    for digits in range(4, 18):
        labels = [short(each, digits) for each in marks]
        if len(set(labels)) == len(labels):
            break
    return labels


def _knee(values: Sequence[float]) -> float:
    """Where a logarithmic scale should start, if an even one would flatten most of the values."""
    sizes = sorted(abs(each) for each in values if math.isfinite(each) and each)
    if not sizes or sizes[len(sizes) * 3 // 4] > 1e-3 * sizes[-1]:
        return 0.0
    return max(sizes[len(sizes) // 10], sizes[-1] / 1e300)


def _values_axis(data: Slice) -> tuple[list[float], list[tuple[float, str]]]:
    values = [y for _, side in data.sides[:MAX_SIDES] for y in side]
    # Magnified noise would look like a failure where there is none.
    return _axis(values, _knee(values), 1e-14 if any(data.broken) else 1e-8)


def _draw_values(axes: Any, data: Slice, xs: list[float]) -> None:
    _draw_sides(axes, data, xs, *_values_axis(data))


def _draw_gaps(gaps: list[float], axes: Any, data: Slice, xs: list[float]) -> None:
    miss = abs(gaps[data.xs.index(data.witness)])
    largest = max(abs(each) for each in gaps if math.isfinite(each))
    # Each decade has the same height, so the more lie above the miss, the more it gets below.
    is_slight = 0 < miss < 0.2 * largest
    knee = max(miss * (miss / largest) ** 0.3, largest / 1e300, 1e-300) if is_slight else 0.0
    _draw_sides(axes, data, xs, *_axis([*gaps, *[0.0] * len(gaps)], knee))


def _draw_sides(
    axes: Any, data: Slice, xs: list[float], places: list[float], ticks: list[tuple[float, str]]
) -> None:
    axes.set_yticks(*zip(*ticks, strict=True))
    widest = max(len(label) for _, label in ticks)
    left = max(0.135, 0.03 + 0.0165 * widest)
    axes.set_position((left, 0.115, 0.96 - left, 0.85))
    edges = [
        xs[0] - 0.004,
        *((a + b) / 2 for a, b in zip(xs, xs[1:], strict=False)),
        xs[-1] + 0.004,
    ]
    shade = {"fill": True, "color": _INK["bad"], "alpha": 0.13, "linewidth": 0}
    if any(data.broken):
        axes.stairs([1.1 if each else -0.1 for each in data.broken], edges, baseline=-0.1, **shade)
    sides = [places[i : i + len(xs)] for i in range(0, len(places), len(xs))]
    for i, ys in enumerate(sides):
        dots = {"marker": "o", "markersize": 2.5} if len(xs) <= 30 else {}
        axes.plot(xs, ys, color=_INK[f"side{i}"], linestyle=("-", "--", ":")[i], **dots)
    axes.set_ylim(-0.08, 1.08)
    _mark_witness(axes, data, xs, sides[0])


def _draw_errors(axes: Any, data: Slice, xs: list[float]) -> None:
    ys = [
        math.nan if math.isnan(e) else math.log10(min(max(e, 10.0**_FLOOR), 10.0**_CEILING))
        for e in data.errors
    ]
    axes.axhline(math.log10(UNIT), color=_INK["soft"], linewidth=1, linestyle="--")
    # Rounding errors do not vary smoothly, so each run is a dot. A stub of line takes few bytes.
    dots = [[v for each in values for v in (each, each + 1e-4, math.nan)] for values in (xs, ys)]
    axes.plot(*dots, color=_INK["side0"], linewidth=2.8, snap=False)
    axes.set_yticks([_FLOOR, -12, -8, -4, _CEILING], ["0", "1e−12", "1e−8", "1e−4", "≥ 1"])
    axes.set_ylim(_FLOOR - 1.2, _CEILING + 1.2)
    _mark_witness(axes, data, xs, ys)


def _mark_witness(axes: Any, data: Slice, xs: list[float], ys: Sequence[float]) -> None:
    if data.witness is not None:
        i = data.xs.index(data.witness)
        axes.axvline(xs[i], color=_INK["bad"], linewidth=1)
        ring = {"markeredgecolor": _INK["card"], "markeredgewidth": 1.5, "markersize": 8.5}
        y = axes.get_ylim()[0] if math.isnan(ys[i]) else ys[i]  # on the axis, if it has no value
        axes.plot([xs[i]], [y], "o", clip_on=False, zorder=3, color=_INK["bad"], **ring)
