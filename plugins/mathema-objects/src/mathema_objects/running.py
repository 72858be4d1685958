"""Run a script on the real class, and read the relation after each step."""

from __future__ import annotations

import copy
import inspect
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from mathema.plain_data import leaves
from mathema.sandbox.calling import Raised, call, guard
from mathema.search.runs import Run, explain, reader_for
from mathema.semantics.allowance import DOUBLE
from mathema.semantics.problem import Problem
from mathema.semantics.state import RESULT
from mathema.semantics.value_reader import NO_VALUE, BadResult, NoEvidence, Truth

from . import lifter
from .generating import generate
from .invariant import Clauses, Invariant
from .scripts import Move, Script, script_text

MAX_BITS = 4096  # an int that has grown beyond this ends its script, as the next step may not
MAX_READ = 32  # numbers of one field that are looked at
STRIDE = 100  # repeats of one call between two readings, once the object holds more than that
_COLLECTIONS = (list, tuple, dict, set, deque)
MAX_DEPTH = 3  # of objects within objects


@dataclass(frozen=True)
class Fault:
    """A script whose last step broke the relation, or failed by accident."""

    script: Script
    truth: Truth | None
    error: BaseException | None
    refused: tuple[int, ...]  # the positions of the steps that were refused
    has_floats: bool


def fields_of(subject: Any) -> dict[str, Any]:
    """What an object stores, in its dict or in its slots."""
    slots = {
        name: slot
        for base in type(subject).__mro__
        for name, slot in vars(base).items()
        if type(slot).__name__ == "member_descriptor"
    }
    fields = dict(getattr(subject, "__dict__", {}) if type(subject).__dictoffset__ else {})
    for name, slot in slots.items():
        try:
            fields[name] = slot.__get__(subject)
        except AttributeError:
            continue
    return fields


def snapshot(subject: Any, depth: int = 0) -> dict[str, Any]:
    """The fields of an object and of those that it holds, by their paths."""
    state = {}
    for name, value in fields_of(subject).items():
        state[name] = copy.copy(value) if type(value) is list else value
        if depth < MAX_DEPTH and type(value).__module__ == type(subject).__module__:
            state |= {f"{name}.{k}": v for k, v in snapshot(value, depth + 1).items()}
    return state


def numbers_in(values: Any) -> Iterator[int | float]:
    """Some of the numbers in some values."""
    for value in values:
        found = islice(leaves(value), MAX_READ)
        yield from (each for each in found if type(each) in (int, float))


class Judge:
    """The relation, compiled for real objects."""

    def __init__(self, invariant: Invariant) -> None:
        self.cls = invariant.cls
        self.problem = Problem(generate(self.cls, {}, ["pass"]), invariant.after(Clauses()))
        self._reader = reader_for(self.problem)
        relation = self.problem.relation.args[1].args[1]
        self._holds = self._reader.condition(relation, self.problem.allowances)
        self.misfit = ""  # why the relation could not be read, if that has happened
        self.misuse = ""  # a step that does not take the values that were guessed for it
        self.calls = 0

    def truth(self, subject: Any, size: float) -> Truth | None:
        """None if the relation has no value in this state. `size` gives the allowance its floor."""
        for allowance in self.problem.allowances.unsettled:
            allowance.settle(size, DOUBLE)
        self._reader.reset()
        try:
            truth: Truth = self._holds({RESULT: (subject,)})
        except (*NO_VALUE, BadResult, NoEvidence, ArithmeticError):
            return None
        except (Raised, TypeError, AttributeError) as error:
            cause = error.error if isinstance(error, Raised) else error
            self.misfit = self.misfit or f"{type(cause).__name__}: {cause}"
            return None
        return truth

    def play(self, script: Script) -> Fault | None:
        """The first fault of a script, cut off there."""
        walk = Walk(self)
        for move in script:
            if not walk.take(move):
                break
        return walk.fault

    def describe(self, fault: Fault) -> str:
        """A fault, as a script and what came of it."""
        text, last = script_text(self.cls, fault.script), len(fault.script) - 1
        if fault.error:
            message = str(fault.error).partition("\n")[0][:200]
            return f"{text}  # raises {type(fault.error).__name__}: {message}"
        reading = explain(Run({}, "broke", [], fault.truth)).removeprefix("so ")
        refused = [f"`{fault.script[i].action.step.name}`" for i in fault.refused]
        if fault.refused == (last,):
            return f"{text}  # raises, and then {reading}"
        lead = f"{', '.join(refused)} raises; go on, and " if refused else ""
        return f"{text}  # {lead}{reading or 'the relation is false'}"


class Walk:
    """One object, as a script is run on it."""

    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.script: list[Move] = []
        self.subject: Any = judge.cls
        self.fault: Fault | None = None
        self.numbers: list[int | float] = []  # in the object now
        self.judged = 0  # states in which the relation had a value
        self._refused: list[int] = []
        self._size, self._has_floats = 0.0, False

    def take(self, move: Move) -> bool:
        """Make a move, and say whether the script can go on. Raises `Interrupted`."""
        self.script.append(move)
        try:
            for done in range(1, move.times + 1):
                self.script[-1] = move._replace(times=done)
                if not self._once(move, is_due=done == move.times or done % STRIDE == 0):
                    return False
            return True
        finally:
            guard.announce(None)

    def _once(self, move: Move, is_due: bool) -> bool:
        action, judge = move.action, self.judge
        judge.calls += 1
        try:
            arguments = action.arguments(move.point)
        except (NoEvidence, Raised, BadResult, OverflowError):
            return False
        guard.announce({action.step.name: move.point})
        try:
            given = (action.step.refusals, action.run, self.subject, *arguments)
            made = call(lifter.unless_refused, given, {})
        except Raised as raised:
            if action.guessed and isinstance(raised.error, TypeError | AttributeError):
                name = action.step.name
                judge.misuse = f"`{name}` takes no real `{action.guessed[0]}`; give it a `for`"
                return False
            return self._fail(None, raised.error)
        if made and inspect.isgenerator(made[0]):
            action.step.unproven = f"`{action.step.name}` gives a generator, which runs later"
        if len(self.script) == 1:
            if not made:
                return False
            (self.subject,) = made
        elif not made and len(self.script) - 1 not in self._refused:
            self._refused.append(len(self.script) - 1)
        fields = fields_of(self.subject).values()
        if not is_due and any(type(v) in _COLLECTIONS and len(v) > MAX_READ for v in fields):
            return True
        self.numbers = list(numbers_in(fields))
        if any(type(each) is int and each.bit_length() > MAX_BITS for each in self.numbers):
            return False
        floats = [abs(x) for x in (*self.numbers, *numbers_in(arguments)) if type(x) is float]
        self._has_floats |= bool(floats)
        self._size = max([self._size, *filter(math.isfinite, floats)])
        truth = judge.truth(self.subject, self._size)
        self.judged += truth is not None
        return self._fail(truth, None) if truth and not truth.lenient else True

    def _fail(self, truth: Truth | None, error: BaseException | None) -> bool:
        self.fault = Fault(list(self.script), truth, error, tuple(self._refused), self._has_floats)
        return False
