"""One version in a worker: run it, lift it, and hold the one against the other."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from types import FrameType
from typing import Any

from mathema.claims import Point
from mathema.errors import ClaimError
from mathema.ir import Declined, Environment
from mathema.origins import is_project_file
from mathema.plain_data import literal, plain, portable
from mathema.plugin import Outcome as Ran
from mathema.plugin import Proof
from mathema.registry import registry
from mathema.run.tasks import Source
from mathema.sandbox.calling import Interrupted, Raised, call, guard, guarding, undoing
from mathema.sandbox.clock import clock
from mathema.sandbox.lines import Listener, following
from mathema.semantics.parameters import hints
from mathema.semantics.problem import Problem
from mathema.semantics.value_reader import NoEvidence
from mathema.settings import Settings
from mathema.signatures import annotations_of
from mathema.verdict.rule import Grounds

from .. import budgets
from .coverage import forms_of
from .exploring import Explorer
from .formulas import Graphs, graphs_of
from .outcomes import Outcome, error_name, tree_of
from .usage import Usage

_UNBUILT = (NoEvidence, TypeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Job:
    """Which function to call, and how."""

    source: Source
    usage: Usage
    settings: Settings


@dataclass
class Survey:
    """What a version does on inputs of its own choosing and on those it was given."""

    outcomes: list[Outcome] = field(default_factory=list)
    graphs: list[Graphs] = field(default_factory=list)
    grounds: Grounds | None = None  # what a proof about the graphs would rest on
    obstacle: str = ""  # why there are no graphs
    guard: str = ""


@dataclass(frozen=True)
class Told:
    """What may be said of a version."""

    runs: list[tuple[str, str]]  # each call as it could be typed, and what it did
    texts: list[str]
    shows_points: bool


def run_all(job: Job, points: Sequence[Point], progress: Any = None) -> list[Outcome]:
    """An outcome for each point."""
    with _version(job) as version:
        return [version.run(each) for each in points]


def search(job: Job, constants: Sequence[Any], count: int, progress: Any = None) -> Survey:
    """Run at most so many points of its own."""
    with _version(job) as version:
        in_force = "" if job.settings.allow_effects else guard.name
        return Survey(version.search(constants, count), guard=in_force)


def lift(job: Job, points: Sequence[Point], progress: Any = None) -> Survey:
    """The graphs, if runs at these points and on each fork agree with them; and the latter runs."""
    with _version(job) as version:
        return version.lift(points)


def near(job: Job, typical: Point, leads: Sequence[Any], progress: Any = None) -> list[Outcome]:
    """Run the points nearest to each of a solver's `(listed values, environment)`."""
    with _version(job) as version:
        return [version.run(p) for lead in leads for p in version.near(typical, *lead)]


def tell(job: Job, points: Sequence[Point], texts: Sequence[str], progress: Any = None) -> Told:
    """Put the runs at these points into words, without what the version was told in private."""
    with _version(job) as version:
        runs = [version.words(each) for each in points]
        veil = registry().service("veil")(getattr(job.source, "location", job.source))
        veiled = [(veil.text(call), veil.text(did)) for call, did in runs]
        return Told(veiled, [veil.text(each) for each in texts], all(map(veil.shows, points)))


def simpler(job: Job, point: Point, progress: Any = None) -> list[Outcome]:
    """Run points that are simpler than this one, the simplest first."""
    with _version(job) as version:
        return [version.run(each) for each in version.simpler(point)]


@contextmanager
def _version(job: Job) -> Iterator[_Version]:
    function = job.source.load()[0]
    _import_what_it_reaches(function)
    clock.reset()
    guard.is_inert = registry().service("is_inert")(function, [job.usage.claim])
    _annotate(inspect.unwrap(function), job.usage)
    with guarding(job.settings.allow_effects), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", RuntimeWarning)
        yield _Version(function, job, caught)


@lru_cache(maxsize=64)
def _import_what_it_reaches(function: Any) -> None:
    """Taking a fingerprint does that. Inside a traced call, a library loads far more slowly."""
    registry().api("records").value_fingerprint(function)


def _annotate(function: Any, usage: Usage) -> None:
    """For this task, give a version the old annotations, and just one type of each union."""
    if not (usage.annotations or usage.forms):
        return
    function = getattr(function, "__func__", function)
    if not inspect.isfunction(function):
        raise ClaimError("its annotations cannot be changed, so not all of their types can be run")
    own = annotations_of(function)
    undoing.callback(setattr, function, "__annotations__", own)
    function.__annotations__ = {n: a for n, a in {**own, **usage.annotations}.items() if a}
    whole = hints(function)
    for name, chosen in usage.forms.items():
        for form in forms_of(whole.get(name))[chosen:][:1]:
            function.__annotations__[name] = form


class _Version:
    def __init__(self, function: Any, job: Job, caught: list[warnings.WarningMessage]) -> None:
        self.problem = Problem(function, job.usage.claim)
        if unserved := self.problem.why_unserved():
            raise ClaimError(unserved[1])
        self._job, self._caught = job, caught
        self._scope = registry().service("call_scope")(self.problem, job.settings)
        self._lines = 0  # of the running call
        self._way: set[tuple[Any, ...]] = set()  # the steps that it took from line to line

    def _restored(self, stored: Point) -> Point | None:
        point = self.problem.restored(stored)
        return point if point.keys() == self.problem.domains.keys() else None

    def _stored(self, point: Point) -> Point:
        stored: Point = portable(self.problem.presentable(point))
        return stored

    def _listener(self, frame: FrameType) -> Listener | None:
        self._lines += 1
        code, last = frame.f_code, 0
        if not is_project_file(code.co_filename):
            return None

        def step(frame: FrameType) -> None:
            nonlocal last
            self._lines += 1
            self._way.add((code.co_firstlineno, last, frame.f_lineno))
            last = frame.f_lineno
            if self._lines > budgets.CALL_LINES:
                guard.stop("timeout", "did not return")

        return step

    def run(self, stored: Point) -> Outcome:
        point = self._restored(stored)
        self._lines, self._way = 0, set()
        self._caught.clear()
        try:
            if point is None:
                raise NoEvidence
            given = self._arguments(point)
            before = tree_of(list(given.values()))
            value, error = self._call(stored, given)
        except _UNBUILT:
            return Outcome(stored, stopped="its arguments could not be made")
        except Interrupted as stopped:
            return Outcome(stored, stopped=stopped.what, lines=self._lines)
        return Outcome(
            stored,
            given=before,
            value=tree_of(value),
            error=error_name(type(error)) if error else "",
            message=str(error or ""),
            left=tree_of(list(given.values())),
            warned=_numpy_warning(self._caught),
            lines=self._lines,
            env=portable(self._scope.environment(point)),
        )

    def _arguments(self, point: Point) -> dict[str, Any]:
        guard.announce(point)  # a constructor may hang too
        try:
            return dict(self._scope.arguments(point))
        except Raised:
            raise NoEvidence from None
        finally:
            guard.announce(None)

    def _call(self, stored: Point, given: dict[str, Any]) -> tuple[Any, BaseException | None]:
        args, kwargs = self._scope.split(given)
        guard.announce(stored)
        try:
            with following(self._listener):
                return call(self.problem.function, args, kwargs), None
        except Raised as raised:
            return None, raised.error
        finally:
            guard.announce(None)

    def words(self, stored: Point) -> tuple[str, str]:
        point = self._restored(stored) or {}
        text = self._scope.describe(Ran(point, stopped=True)).removesuffix(" had to be stopped")
        self._lines = 0
        try:
            given = self._arguments(point)
            before = {name: repr(tree_of(each)) for name, each in given.items()}
            did = _in_words(*self._call(stored, given))
        except Interrupted as stopped:
            return text, stopped.what
        changed = (name for name in given if before[name] != repr(tree_of(given[name])))
        return text, "".join([did, *(f", leaving {n} as {_shown(given[n])}" for n in changed)])

    def search(self, constants: Sequence[Any], count: int) -> list[Outcome]:
        explorer = Explorer(self.problem.domains, constants, self._job.settings.seed)
        outcomes: dict[str, Outcome] = {}
        ways: set[Any] = set()
        lines, stops, allowed = 0, 0, count * budgets.LINES_A_POINT
        for point in islice(explorer.points(), 3 * count):
            if repr(point) in outcomes or not self._scope.admits(point):
                continue
            outcomes[repr(point)] = outcome = self.run(self._stored(point))
            way = frozenset(self._way), outcome.error
            if way not in ways or (not outcome.error and len(outcomes) % 20 == 0):
                ways.add(way)
                explorer.keep(point, not (outcome.error or outcome.stopped))
            lines += min(outcome.lines, allowed // budgets.LEAST_POINTS * 2)
            stops += bool(outcome.stopped and outcome.lines)
            is_tired = lines > allowed and len(outcomes) >= budgets.LEAST_POINTS
            if is_tired or len(outcomes) >= count or stops > budgets.MAX_STOPS:
                break
        return list(outcomes.values())

    def lift(self, stored: Sequence[Point]) -> Survey:
        scope = self._scope
        points = [p for p in map(self._restored, stored) if p is not None and scope.admits(p)]
        if not points:
            return Survey(obstacle="no input could be run")
        if not scope.formulas:
            reached = map(self._stored, scope.blind_spots(points[0]))
            return Survey([self.run(each) for each in reached], obstacle=scope.obstacle)
        for point in points:
            scope.run(point)
        grounds, on_forks = scope.grounds(Proof("", ""), points[0])
        survey = Survey([self.run(self._stored(each)) for each in on_forks], grounds=grounds)
        try:
            survey.graphs = [graphs_of(each) for each in scope.formulas]
        except Declined as declined:
            survey.obstacle = str(declined)
        survey.obstacle = survey.obstacle or scope.obstacle
        if clock.has_run_out:
            return Survey(survey.outcomes, obstacle="the time ran out; raise --timeout")
        return survey

    def near(self, typical: Point, fixed: Point, env: Environment) -> Iterator[Point]:
        start = self._restored({**typical, **fixed})
        if start is not None:
            listed = {name: start[name] for name in fixed}
            yield from map(self._stored, self._scope.points_near(listed, [env], start))

    def simpler(self, stored: Point) -> list[Point]:
        """The points that a shrinker would try first, if none of them were a witness."""
        offered: list[Point] = []

        def note(point: Point) -> bool:
            if len(offered) < budgets.SIMPLER_POINTS and self._scope.admits(point):
                offered.append(self._stored(point))
            return False

        registry().service("shrink")(self.problem, self._restored(stored), note)
        return offered


def _shown(value: Any) -> str:
    has_own_text = any("__repr__" in vars(each) for each in type(value).__mro__[:-1])
    text = literal(value if has_own_text else getattr(value, "__dict__", "an object"), 160)
    return text if "\n" not in text else f"{type(value).__name__}({literal(plain(value), 160)})"


def _in_words(value: Any, error: BaseException | None) -> str:
    if error is None:
        return f"returned {_shown(value)}"
    message = str(error).partition("\n")[0][:160]
    return f"raised {error_name(type(error))}" + (f": {message}" if message else "")


def _numpy_warning(caught: Sequence[warnings.WarningMessage]) -> str:
    texts = [str(each.message) for each in caught if each.category is RuntimeWarning]
    return "overflow" if any("overflow" in each for each in texts) else "invalid" if texts else ""
