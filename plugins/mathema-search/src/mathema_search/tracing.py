"""Find the boundaries in code that has no model, by watching what it does with its numbers."""

from __future__ import annotations

from collections import deque
from typing import Any

from mathema.claims import Point
from mathema.plugin import Model, Search

from .axes import Axis, Space
from .corners import whole_domain
from .crossings import Measure, Surveyor
from .draws import EXHAUSTIVE
from .points import Drawer, is_numeric
from .watched import Notes, Site

_OPERATIONS_A_POINT = 40  # watching so many costs about as much as a run
_SHARE = 100  # runs for one visit to a site
_VISITS = 3


def sample(search: Search) -> None:
    """Cross each comparison, pole and rounding step that runs reach, and those found beyond."""
    if search.models and not any(map(_has_loops, search.models)):
        return
    if whole_domain(search, EXHAUSTIVE * search.draws) is None:
        _Tracer(Drawer(search), Space(search)).run(search.draws * (0.3 if search.proven else 0.7))


def _has_loops(model: Model) -> bool:
    conditions = (failure.condition for failure in model.failures)
    return any(node.height for node in (model.conclusion, *conditions))


class _Tracer(Surveyor):
    def __init__(self, drawer: Drawer, space: Space) -> None:
        super().__init__(drawer, space, {})
        self._numeric = [
            name
            for name, d in self.search.domains.items()
            if is_numeric(d) and not (d.region.coding or d.region.scalar)
        ]
        self._reached: dict[Site, list[Point]] = {}
        self._waiting: deque[Site] = deque()

    def run(self, budget: float) -> None:
        for start in self.starts:
            if self.spent < budget / 4:
                self._trace(start)
        for _ in range(_VISITS):
            while self._waiting and self.spent < budget:
                self._visit(self._waiting.popleft())
            self._waiting.extend(self._reached)

    def _visit(self, site: Site) -> None:
        measure: Measure = lambda point: self._trace(point).get(site)  # noqa: E731
        points = self.random.choices(self._reached[site], k=2)
        starts = ((point, self._axes(point, measure)) for point in points)
        for point in self.approach(site[0], measure, starts, self.spent + _SHARE):
            self._trace(point)

    def _axes(self, point: Point, measure: Measure) -> list[Axis]:
        """Those that the measure is seen to depend on; all, if it seems to depend on none."""
        axes, value = self.space.axes(point), measure(point)

        def matters(axis: Axis) -> bool:
            moved = (axis.put(point, axis.line.draw(self.random, {})) for _ in range(2))
            return any(measure(each) not in (value, None) for each in moved)

        return (axes[1:] and list(filter(matters, axes))) or axes

    def _trace(self, point: Point) -> dict[Site, Any]:
        """Attempt a point, then run it again with its numbers watched."""
        self.spent += 1
        if self.search.attempt(point) is None:
            return {}
        notes = Notes()
        self.search.rehearse({**point, **{n: notes.watch(point[n]) for n in self._numeric}})
        self.spent += notes.operations / _OPERATIONS_A_POINT
        for site in notes.values:
            points = self._reached.setdefault(site, [])
            if not points:  # a later pass of a loop is less likely to show anything new
                (self._waiting.append if site[-1] else self._waiting.appendleft)(site)
            if len(points) < 8:
                points.append(point)
        return notes.values
