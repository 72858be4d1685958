"""States that the loops and recursions of a goal reach on small inputs. They only guide guesses."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

from mathema import ir
from mathema.ir import UNDEFINED, Node

from .. import budgets
from .frames import Frame

Env = dict[str, Any]
_SMALL = range(-3, 8)
_LONGEST = 6  # of the ints that may be lengths. Lists are longer, as no goal says which is theirs.


class Samples:
    """Inputs that meet the premises, and the states that each frame reaches from them."""

    def __init__(self, box: ir.Box, premises: Sequence[Node], roots: Sequence[Node]) -> None:
        self.box, self.random, self.work = box, Random(0), 0
        nodes = list(ir.postorder([*premises, *roots]))
        self._reads = {each.args[0]: each for each in nodes if each.op == "item"}
        compared = (a for each in nodes if each.op in ir.COMPARISONS for a in each.args)
        marks = {math.floor(a.data) for a in compared if a.op == "const" and a.type != "str"}
        self._numbers = sorted({*_SMALL, *(mark + step for mark in marks for step in (-1, 0, 1))})
        self._inputs = self._drawn(premises, ir.variables(*premises, *roots, *box))
        self._states: dict[Frame, list[Env]] = {}
        self.moves: dict[Frame, list[tuple[Env, Env]]] = {}

    def _drawn(self, premises: Sequence[Node], variables: list[Node]) -> list[Env]:
        meets = ir.float_evaluator([ir.conjunction(premises)], limit=budgets.SAMPLED_TURNS)
        counts = [each for each in variables if self._is_count(each)]
        found: list[Env] = []
        sizes: Counter[tuple[int, ...]] = Counter()
        for _ in range(budgets.MAX_DRAWS):
            env = {each.data: self._value(each) for each in variables}
            size = tuple(env[each.data] for each in counts)
            for items in env.values():
                if type(items) is list and size and premises and self.random.random() < 0.7:
                    end = self.random.choice(size)
                    items[:end] = sorted(items[:end], reverse=self.random.random() < 0.1)
            if sizes[size] < budgets.INPUTS / (6 if size else 1) and meets(env)[0] is True:
                sizes[size] += 1
                found.append(env)
            if len(found) == budgets.INPUTS:
                break
        return found

    def _is_count(self, variable: Node) -> bool:
        return variable.type == "int" and self.box.get(variable, ir.Range()).low in (0, 1)

    def _value(self, variable: Node) -> Any:
        if variable.type == "bool":
            return self.random.random() < 0.5
        span = self.box.get(variable, ir.Range())
        numbers = range(_LONGEST + 1) if self._is_count(variable) else self._numbers
        choices: list[Any] = [each for each in numbers if each in span]
        read = self._reads.get(variable, variable)
        if len(choices) < 4:
            low = ir.nearest_float(span.high - 6 if span.low == -math.inf else span.low)
            step = 1 if read.type == "int" else min(1, ir.nearest_float(span.high - low) / 6)
            low = math.ceil(low) if read.type == "int" and math.isfinite(low) else low
            choices = [x for x in (low + step * i for i in range(7)) if x in span] or [0]

        if variable.type == "seq" and self.random.random() < 0.3:  # so that elements repeat
            choices = self.random.sample(choices, min(len(choices), 3))

        def nested(depth: int) -> Any:
            if not depth:
                return self.random.choice(choices)
            return [nested(depth - 1) for _ in range(_LONGEST + 2)]

        return nested(max(len(read.args) - 1, variable.type == "seq"))

    def values(
        self, frame: Frame, nodes: Sequence[Node], envs: Sequence[Env]
    ) -> list[tuple[Any, ...]]:
        """For each node, its value in each state. A variable that is new gets any value."""
        evaluate = self._evaluator(frame, nodes)
        self.work += len(nodes) * len(envs)
        for each in ir.variables(*nodes):
            for env in envs:
                if each.data not in env:
                    env[each.data] = self._value(each)
        return list(zip(*map(evaluate, envs), strict=True)) if envs else [() for _ in nodes]

    def _evaluator(self, frame: Frame, nodes: Sequence[Node]) -> Any:
        for each in reversed(frame.lineage):
            if not each.is_loop:
                nodes = ir.substitute_all(nodes, each.whole_calls)
        return ir.float_evaluator(nodes, limit=budgets.SAMPLED_TURNS)

    def states(self, frame: Frame) -> list[Env]:
        """Some states at the start of a turn or a call, with the result in the second case."""
        if frame not in self._states:
            outer = self.states(frame.parent) if frame.parent else self._inputs
            self._states[frame] = self._traced(frame, [dict(each) for each in outer])
        return self._states[frame]

    def _traced(self, frame: Frame, outer: list[Env]) -> list[Env]:
        names = [each.data for each in frame.variables]
        self.values(frame, ir.variables(frame.binder), outer)
        start = self._evaluator(frame, [frame.when, *frame.start.values.values()])
        moves = [self._evaluator(frame, each.nodes) for each in frame.moves]

        def moved(move: Any, env: Env) -> list[Env]:
            self.work += budgets.WORK_A_MOVE
            guard, *values = move(env)
            if guard is not True or any(each is UNDEFINED for each in values):
                return []
            return [env | dict(zip(names, values, strict=True))]

        states: list[Env] = []
        pairs = self.moves[frame] = []
        self.random.shuffle(outer)
        for env in outer:
            reached = moved(start, env)
            for state in reached:
                if len(reached) < budgets.MAX_TURNS:
                    following = [each for move in moves for each in moved(move, state)]
                    pairs += [(state, each) for each in following]
                    reached += following
            states += reached
            if len(states) > 4 * budgets.MAX_STATES:
                break
        states = self.random.sample(states, min(len(states), budgets.MAX_STATES))
        if not frame.is_loop:
            for result, column in zip(
                frame.results, self.values(frame, frame.body, states), strict=True
            ):
                for state, value in zip(states, column, strict=True):
                    state[result.data] = value
        return states
