"""Tell the runs that never end from those that are merely long, and stop both early."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from types import FrameType
from typing import Any

from mathema import ir
from mathema.claims import Point
from mathema.ir import Environment, Failure, apply
from mathema.sandbox.calling import Interrupted, guard
from mathema.sandbox.lines import following
from mathema.search.overruns import NeverReturns, largest
from mathema.search.runs import Run
from mathema.search.trials import Trials
from mathema.semantics.cases import Case
from mathema.settings import LARGE

from .repeats import Repeats
from .traps import trap
from .walking import MAX_TURNS, Loop, State, TooLong, Unclear, Walker

FORESEEN_TURNS = 60_000  # of all points; after that, only a call that times out is looked into
TURNS_AFTER_A_FINDING = 200_000  # for the rest of the search, and for shrinking
RUNS_AFTER_A_FINDING = 40  # in all, which is enough for the mathematics to hold
TRAPS, TRAPS_AFTER_A_FINDING = 4, 16  # tries at a proof, for small inputs and for large ones
FULL_RUNS = 5  # long ones that are looked into and then given their full time, for `terminates`
SMALL = 20  # a run on numbers up to this is always given its full time
COUNTLESS = 1e15  # no loop counts up to this, or to its square root, in a call's time
VAST_BITS, SIZE_STRIDE = 500_000, 5  # of an int that makes a run long; lines between two looks
CONFIRMING_LINES, COUNTLESS_LINES = 30_000, 300_000
# The lines of a run where `terminates(f)` is claimed or assumed; fewer after each stop.
PATIENCE = (*[300_000] * 2, *[30_000] * 10, 6000)


def _is_about_ending(failure: Failure) -> bool:
    return failure.error is ir.Unlifted and failure.note == "may never end"


def _may_hide_an_error(failure: Failure) -> bool:
    """Whether a call may end, by raising, at an input where the formula goes on for ever."""
    calls = (n for n in ir.postorder([failure.condition]) if n.op == "recursion")
    is_unlifted = failure.error is ir.Unlifted and not _is_about_ending(failure)
    return is_unlifted or any(each.args[1] is not ir.TRUE for each in calls)


def assuming_ends(case: Case, callees: Sequence[object]) -> Case:
    """The case with premises that the loops of these functions end, in place of those failures."""
    if any(map(_may_hide_an_error, case.model.failures)):
        return case
    places: dict[bool, set[ir.Span | None]] = {True: set(), False: set()}
    for call in case.calls:
        endless = filter(_is_about_ending, call.lifted.failures)
        places[call.term.value in callees].update(each.span for each in endless)
    kept: list[Failure] = []
    premises = list(case.model.premises)
    for failure in case.model.failures:
        if _is_about_ending(failure) and failure.span in places[True] - places[False]:
            earlier = [each.condition for each in kept]
            premises += ir.conjuncts(ir.disjunction([*earlier, apply("not", failure.condition)]))
        else:
            kept.append(failure)
    case.model = replace(case.model, premises=tuple(premises), failures=tuple(kept))
    return case


class Endings:
    """Makes the runs of one search."""

    def __init__(self, trials: Trials) -> None:
        self.trials, self.assumed = trials, trials.problem.assumed_ending
        self._found: set[str] = set()  # the points at which a run never ends
        self._floats, self._reals = Walker(False, self._trap), Walker(True, self._trap)
        self._tries = {True: 0, False: 0}  # by whether the input is small
        self._is_small = self._is_stuck = False
        self._long = ""  # the last point that the formula could not follow to its end
        self._stops = 0
        self._repeats = Repeats()
        self._limits_sizing = False
        if self.assumed:
            self._limit_sizing(PATIENCE[-1])
            runner: Any = trials.runner  # a premise may make a call, and is also tested by itself
            runner.shortfall = _raising_after(CONFIRMING_LINES, NeverReturns())(runner.shortfall)
        problem = trials.problem
        self._is_about_ending = problem.claim.name == "terminates" and "raises" in problem.kinds()

    def _limit_sizing(self, lines: int) -> None:
        """The size of the results is measured by calls at inputs of its own."""
        if not self._limits_sizing:
            sizing, limited = self.trials.runner.sizing, _raising_after(lines, NeverReturns())
            sizing.size, sizing.settle_floors = limited(sizing.size), limited(sizing.settle_floors)
        self._limits_sizing = True

    @property
    def have_enough(self) -> bool:
        """Whether a run is endless, so that further ones would mostly take time."""
        return bool(self._found) and (self.trials.n >= RUNS_AFTER_A_FINDING or not self._has_room)

    @property
    def _has_room(self) -> bool:
        return self._floats.turns < FORESEEN_TURNS + TURNS_AFTER_A_FINDING * bool(self._found)

    def is_endless(self, point: Point) -> bool:
        """Whether a run at this point has been found never to end."""
        return bool(self._found) and repr(dict(point)) in self._found

    def restate(self, cases: Sequence[Case]) -> list[Case]:
        """The cases, less the calls that the claim assumes to end."""
        if any(_is_about_ending(each) for case in cases for each in case.model.failures):
            self._limit_sizing(COUNTLESS_LINES)
        return [assuming_ends(each, self.assumed) if self.assumed else each for each in cases]

    def run(self, point: Point) -> Run:
        """A run. One that is stopped lies outside the claim, or raises `Interrupted`."""
        if self.assumed:
            return self._if_it_ends(point)
        if self._is_about_ending and not self._found:
            return self._unless_it_is_long(point)
        is_long = self._long and self._long == repr(point)
        if self.is_endless(point) or (self._found and (is_long or not self._has_room)):
            return Run(point, "outside", [])  # there is a finding, and this would only take time
        if not (is_long and largest(point) > COUNTLESS):
            return self.trials.runner.run(point)
        # A claim may call the function once for each digit of such a number.
        with _raising_after(COUNTLESS_LINES, NeverReturns(), in_all=True):
            run = self.trials.runner.run(point)
        if _stopped_call(run) is not None:
            raise Interrupted("timeout", "did not return in time")
        return run

    def admits(self, point: Point) -> bool:
        """Whether a point is inside the claim. A call that is assumed to end must do so soon."""
        if not self.assumed:
            return self.trials.runner.run(point).status != "outside"
        run = self._stopped_after(point, CONFIRMING_LINES, NeverReturns())
        return run.status != "outside" and _stopped_call(run, NeverReturns, RecursionError) is None

    def repeat(self, point: Point) -> None:
        """A run that counts for nothing, and whose values may be stand-ins."""
        if self.assumed or self._is_about_ending or self._found:
            self._stopped_after(point, self._patience, NeverReturns())
        else:
            self.trials.runner.run(point)

    def _if_it_ends(self, point: Point) -> Run:
        run = self._stopped_after(point, self._patience, NeverReturns())
        stopped = _stopped_call(run, NeverReturns, RecursionError)
        if stopped is None:
            return run
        call = run.calls[stopped]
        if call.term.value not in self.assumed:
            return self.trials.runner.run(point)
        self._stops += 1
        if self._stops >= len(PATIENCE) and largest(point) > LARGE:
            self.trials.put_aside(point)
        return Run(point, "outside", [])

    def _unless_it_is_long(self, point: Point) -> Run:
        """A run for `terminates`, to which the result of a long one would add little."""
        run = self._stopped_after(point, self._patience, NeverReturns())
        if _stopped_call(run) is None:
            return run
        self._stops += 1
        size = largest(point)
        if size > LARGE:
            raise Interrupted("timeout", "did not return in time")
        if found := self.endless(point, is_stuck=self._stops <= FULL_RUNS):
            return found
        if not self.trials.proven and (size <= SMALL or self._stops <= FULL_RUNS):
            return self.trials.runner.run(point)
        return Run(point, "outside", [])

    @property
    def _patience(self) -> int:
        return PATIENCE[min(self._stops, len(PATIENCE) - 1)]

    def _stopped_after(self, point: Point, lines: int, stop: NeverReturns) -> Run:
        with _raising_after(lines, stop):
            return self.trials.runner.run(point)

    def endless(self, point: Point, is_stuck: bool = False) -> Run | None:
        """A real run that had to be stopped, if it is shown that it would never end."""
        if not (is_stuck or self._found or self._may_not_end(self.trials.case_of(point))):
            return None
        has_long_vector = self.trials.is_long(point) and not self.is_endless(point)
        if has_long_vector or not (is_stuck or self._has_room):
            return None
        self._is_small, self._is_stuck = largest(point) <= LARGE, is_stuck
        try:
            run = self._by_formula(point)
        except TooLong:
            self._long = repr(point)
            return None
        except Unclear:
            run = self._by_watching(point) if is_stuck or self._found else None
        stopped = _stopped_call(run) if run and run.status != "outside" else None
        if run is None or stopped is None:
            return None
        self._found.add(repr(dict(point)))
        return Run(run.point, "broke", run.calls[: stopped + 1])

    def _may_not_end(self, case: Case | None) -> bool:
        return case is not None and any(map(_is_about_ending, case.model.failures))

    def _by_watching(self, point: Point) -> Run | None:
        too_long = NeverReturns()
        with following(self._repeats):
            run = self._stopped_after(point, CONFIRMING_LINES, too_long)
        if not any(each.error is too_long for each in run.calls):
            return run
        self._long = repr(point)
        self._floats.turns += MAX_TURNS
        return None

    def _by_formula(self, point: Point) -> Run | None:
        """Raises `Unclear` if the formula cannot tell."""
        case = self.trials.case_of(point)
        if case is None:
            raise Unclear
        failures = _up_to_last_unlifted(case.model.failures)
        env = self.trials.environment(point)
        found = self._floats.first_failure(failures, env)
        if found is None:
            return None
        is_exact = not any(n.type == "real" for n in ir.postorder(f.condition for f in failures))
        with suppress(Unclear):
            is_exact = is_exact or self._reals.first_failure(failures, env) is not None
        failure, reason = found
        where = f" at {failure.span}" if failure.span else ""
        text = f"it was stopped, as the loop{where} never ends{' in floats' * (not is_exact)}"
        stop = NeverReturns(f"{text}: {reason}")
        stop.over_the_reals = is_exact
        return self._stopped_after(point, CONFIRMING_LINES, stop)

    def _trap(self, walker: Walker, loop: Loop, env: Environment, seen: Sequence[State]) -> str:
        self._tries[self._is_small] += 1
        most = TRAPS_AFTER_A_FINDING if self._found else TRAPS
        may_try = self._is_stuck or self._tries[self._is_small] <= most
        return trap(walker, loop, env, seen) if may_try else ""


def _up_to_last_unlifted(failures: Sequence[Failure]) -> Sequence[Failure]:
    ends = [place for place, each in enumerate(failures, 1) if each.error is ir.Unlifted]
    return failures[: max(ends, default=0)]


def holds_a_vast_int(frame: FrameType) -> bool:
    """A loop that squares an int would take for ever on one line, long before its lines ran out."""
    values = frame.f_locals.values()
    return any(type(each) is int and each.bit_length() > VAST_BITS for each in values)


def _stopped_call(run: Run, *kinds: type[BaseException]) -> int | None:
    errors = (isinstance(each.error, kinds or NeverReturns) for each in run.calls)
    return next((place for place, is_stopped in enumerate(errors) if is_stopped), None)


@contextmanager
def _raising_after(lines: int, stop: NeverReturns, in_all: bool = False) -> Iterator[None]:
    """End a call inside once it, or all of them, have run so many lines, so that it is logged.

    It takes the place of an outer limit, which would go on to raise while this one is undone.
    """
    before = guard.ambient
    ambient, shared = getattr(before, "unlimited", before), iter(range(lines))

    @contextmanager
    def limited() -> Iterator[None]:
        left = shared if in_all else iter(range(lines))

        def count(frame: FrameType) -> None:
            line = next(left, None)
            if line is None or (line % SIZE_STRIDE == 0 and holds_a_vast_int(frame)):
                raise stop

        # Python drops a tracer that raises, so each call needs its own.
        with ambient(), following(lambda frame: count):
            yield

    vars(limited)["unlimited"] = ambient
    guard.ambient = limited
    try:
        yield
    finally:
        guard.ambient = before
