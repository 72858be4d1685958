"""Follow a formula's loops at one point, turn by turn, to find one that is never left."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from mathema import ir
from mathema.ir import UNDEFINED, Environment, Failure, Node

MAX_TURNS = 2500  # at one point: halving the widest range of floats takes 2,100
MAX_BITS = 1200  # of a number in a state, which is more than any float needs
State = tuple[Any, ...]


class Endless(Exception):
    """A loop is never left. The message says how that is known."""


class Unclear(Exception):
    """The formula does not say what happens."""


class TooLong(Unclear):
    """A loop was still running when the turns were used up."""


@dataclass(frozen=True)
class Loop:
    """A loop taken apart."""

    states: list[Node]
    test: Node
    steps: list[Node]
    starts: list[Node]

    @classmethod
    def of(cls, binder: Node) -> Loop:
        states, (test, *rest) = ir.unbind(binder)
        return cls(states, test, rest[: len(states)], rest[len(states) :])

    @cached_property
    def steering(self) -> dict[Node, Node]:
        """The steps of the states that the test depends on. A mere count of turns is not one."""
        steps = dict(zip(self.states, self.steps, strict=True))
        needed = set(self.test.free & steps.keys())
        while more := {v for each in needed for v in steps[each].free & steps.keys()} - needed:
            needed |= more
        return {state: step for state, step in steps.items() if state in needed}


# Given a loop, the values around it and the states that steered it: why it is never left, or "".
Trap = Callable[["Walker", Loop, Environment, Sequence[State]], str]


class Walker:
    """Evaluates conditions lazily, in floats or exactly. Raises `Endless` or `Unclear`."""

    def __init__(self, exact: bool, trap: Trap) -> None:
        self.exact, self._trap = exact, trap
        self.turns = 0  # at all points so far
        self._limit = 0
        self._loops: dict[Node, Loop] = {}
        self._evaluators: dict[tuple[Node, ...], Any] = {}

    def first_failure(
        self, failures: Sequence[Failure], env: Environment
    ) -> tuple[Failure, Endless] | None:
        """The failure in whose condition a loop is never left, unless an earlier one happens."""
        self._limit = self.turns + MAX_TURNS
        for failure in failures:
            try:
                happens = self.value(failure.condition, env)
            except Endless as endless:
                return failure, endless
            if happens and failure.error is ir.Unlifted:
                raise Unclear
            if happens:
                break
        return None

    def value(self, root: Node, env: Environment) -> Any:
        return self._values((root,), env)[0]

    def _values(self, roots: tuple[Node, ...], env: Environment) -> State:
        if roots not in self._evaluators:
            self._evaluators[roots] = self._compiled(roots)
        evaluate = self._evaluators[roots]
        values = evaluate(env) if evaluate else tuple(self._lazily(each, env) for each in roots)
        if any(each is UNDEFINED for each in values):
            raise Unclear
        return values

    def _compiled(self, roots: tuple[Node, ...]) -> Any:
        if not ir.operations(*roots).isdisjoint(("loop", "recursion")):
            return None
        return ir.exact_evaluator(roots, (192,)) if self.exact else ir.float_evaluator(roots)

    def _lazily(self, each: Node, env: Environment) -> Any:
        op, args = each.op, each.args
        if not each.height:
            return self.value(each, env)
        if op == "loop":
            return self._last_state(each, env)
        if op in ("any", "all"):
            return self._quantified(each, env)
        if each.binds or op == "item":
            raise Unclear
        first = self.value(args[0], env)
        if op == "ite":
            return self.value(args[1] if first else args[2], env)
        if op in ("and", "or"):
            return self.value(args[1], env) if first == (op == "and") else first
        if op in ("get", "halts"):
            return first[each.data] if op == "get" else True
        return ir.evaluate_step(each, [first, *(self.value(a, env) for a in args[1:])], self.exact)

    def _quantified(self, binder: Node, env: Environment) -> bool:
        (body,), (count,) = ir.bound_operands(binder)
        deciding = binder.op == "any"
        for index in range(self.value(count, env)):
            self.turns += 1
            if self.turns > self._limit:
                raise TooLong
            if self.value(body, {**env, binder.binds[0].data: index}) == deciding:
                return deciding
        return not deciding

    def _last_state(self, binder: Node, outer: Environment) -> State:
        loop = self._loops.get(binder) or self._loops.setdefault(binder, Loop.of(binder))
        names = [each.data for each in loop.states]
        steering = [each.data for each in loop.steering]
        env, steps = dict(outer), tuple(loop.steps)
        state = self._values(tuple(loop.starts), env)
        seen: dict[State, None] = {}
        while True:
            env.update(zip(names, state, strict=True))
            if not self.value(loop.test, env):
                return state
            now = tuple(env[name] for name in steering)
            if not all(isinstance(each, int | float | Fraction | str) for each in now):
                raise Unclear  # a ball around an irrational number
            if now in seen:
                raise Endless("its state repeats")
            seen[now] = None
            self.turns += 1
            if self.turns > self._limit or any(map(_is_huge, state)):
                reason = self._trap(self, loop, outer, list(seen))
                raise Endless(reason) if reason else TooLong
            state = self._values(steps, env)


def _is_huge(value: Any) -> bool:
    if isinstance(value, int | Fraction):
        return max(value.numerator.bit_length(), value.denominator.bit_length()) > MAX_BITS
    return isinstance(value, str) and len(value) > MAX_BITS
