"""Run z3 on a script, within a number of steps."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from threading import Thread
from typing import Any, TypeVar

import z3  # type: ignore[import-untyped]
from mathema.plugin import Session

from . import budgets
from .script import Script, Unencodable

T = TypeVar("T")
Assignment = dict[str, bool | int | Fraction]  # by the names in a script


@dataclass(frozen=True)
class Strategy:
    """A way to run z3, and how many of its resource units it gets through in a step."""

    make: Callable[[Any], Any]
    units: int


def general(units: int) -> Strategy:
    """z3's solver for any theory."""
    return Strategy(lambda context: z3.SimpleSolver(ctx=context), units)


def _cells(context: Any, **options: Any) -> Any:
    return z3.With(z3.Tactic("qfnra-nlsat", context), **options).solver()


def _blasting(context: Any) -> Any:
    return z3.Then("simplify", "propagate-values", "bit-blast", "sat", ctx=context).solver()


def _matching(context: Any) -> Any:
    """Quantifiers are only instantiated at the terms that occur, so a miss is quick."""
    solver = z3.SimpleSolver(ctx=context)
    solver.set("auto_config", False, "mbqi", False, "arith.nl.nra", False)
    solver.set("qi.eager_threshold", 5.0, "qi.lazy_threshold", 6.0)
    return solver


QUANTIFIED = Strategy(_matching, budgets.QUANTIFIED_UNITS)
GENERAL = general(budgets.GENERAL_UNITS)
GENERAL_ON_CURVES = general(budgets.CURVED_UNITS)
CELLS = Strategy(_cells, budgets.CELL_UNITS)
# The order of the variables decides much.
CELLS_AS_WRITTEN = Strategy(partial(_cells, reorder=False), budgets.CELL_UNITS)
BLASTING = Strategy(_blasting, budgets.BLASTING_UNITS)

_STOPPED = ("timeout", "canceled")


@dataclass(frozen=True)
class Answer:
    """`values` holds a model, by the script's names; it is None if there is none."""

    values: Assignment | None


class Solver:
    """The calls to z3 for one goal, each charged to the session."""

    def __init__(self, session: Session) -> None:
        self.session = session

    @cached_property
    def _context(self) -> Any:
        # What z3 does depends on all that its context has seen, so only a new one repeats itself.
        self.session.spend(budgets.NEW_CONTEXT)
        return z3.Context()

    def solve(self, script: Script, strategy: Strategy, steps: float) -> Answer | None:
        """z3's answer, or None if it has none within `steps`."""
        return self._run(script.lines, strategy, steps, partial(_answer, script.reported))

    def core(
        self, lines: Sequence[str], labels: Sequence[str], strategy: Strategy, steps: float
    ) -> set[str] | None:
        """Some of these bools that leave the lines with no model; None if z3 finds none such."""
        return self._run(lines, strategy, steps, _core, labels)

    def _run(
        self,
        lines: Sequence[str],
        strategy: Strategy,
        steps: float,
        read: Callable[[Any, bool], T | None],
        labels: Sequence[str] = (),
    ) -> T | None:
        steps, text = min(steps, budgets.MAX_STEPS), "\n".join(lines)
        seconds = budgets.seconds(steps)
        check = partial(_check, self._context, strategy, text, labels, read, steps)
        finished = _within(seconds, check)
        if finished is None:
            self._context.interrupt()
        answer, used = finished or (None, math.inf)
        self.session.spend(budgets.call(len(lines)) + min(used, steps))
        if answer is None and used == math.inf:
            del self._context  # an abandoned call may still be using it
            self.session.spend(math.inf)  # the clock stopped it, and would again
        return answer


def _within(seconds: float, work: Callable[[], T]) -> T | None:
    """z3 may be slow to heed its limits, so it runs in a thread that can be left behind."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:  # raised again in the caller's thread
            outcome.set_exception(error)

    thread = Thread(target=run, daemon=True)
    thread.start()
    deadline = time.process_time() + seconds  # not the wall's, which a busy machine would shorten
    while thread.is_alive() and time.process_time() < deadline:
        thread.join(0.05)
    return outcome.result() if outcome.done() else None


def _check(
    context: Any,
    strategy: Strategy,
    text: str,
    labels: Sequence[str],
    read: Callable[[Any, bool], T | None],
    steps: float,
) -> tuple[T | None, float]:
    """The answer and the steps it took, which are infinite if the clock stopped it."""
    solver = strategy.make(context)
    # Its own `timeout` would leave a thread behind, and a worker with threads cannot fork.
    solver.set(rlimit=int(steps * strategy.units), ctrl_c=False)
    solver.from_string(text)
    before = _units_used(solver)
    result = solver.check(*(z3.Bool(each, context) for each in labels))
    used = (_units_used(solver) - before) / strategy.units
    if result == z3.unknown:
        is_stopped = used < 0.9 * steps and solver.reason_unknown() in _STOPPED
        return None, math.inf if is_stopped else used
    return read(solver, result == z3.sat), used


def _answer(names: set[str], solver: Any, has_model: bool) -> Answer:
    if not has_model:
        return Answer(None)
    model = solver.model()
    return Answer({each.name(): _value(model[each]) for each in model if each.name() in names})


def _core(solver: Any, has_model: bool) -> set[str] | None:
    return None if has_model else {each.decl().name() for each in solver.unsat_core()}


def _units_used(solver: Any) -> int:
    statistics = solver.statistics()
    names = statistics.keys()
    return int(statistics.get_key_value("rlimit count")) if "rlimit count" in names else 0


def _value(term: Any) -> bool | int | Fraction:
    if z3.is_bool(term):
        return bool(z3.is_true(term))
    if z3.is_bv_value(term):
        return int(term.as_signed_long())
    if z3.is_algebraic_value(term):
        term = term.approx(40)
    if not z3.is_int_value(term) and not z3.is_rational_value(term):
        raise Unencodable
    if len(text := term.as_string()) > budgets.MAX_NUMERAL_BITS:
        raise Unencodable
    return Fraction(text)
