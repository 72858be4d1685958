"""A loop of unknown length as `loop` and reduction binders.

One turn is rehearsed on a general state, which is widened until the turn leads back into it. The
binder runs the turns that end normally. The turn that leaves early is then run for real.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from mathema import ir
from mathema.ir import FALSE, TRUE, Declined, Failure, Node, Range, Unlifted, Value, apply

from . import views
from .budgets import MAX_LOOP_ROUNDS
from .lists import UNFOLLOWED
from .machine import Machine, Rehearsal, Stopped
from .source import span_of
from .state import State
from .values import lower

Turn = Callable[[Value], object]  # runs the body, given how many turns came before
Values = dict[Node, Node]


def summarise(m: Machine, turn: Turn, count: Node | None, done: object = None) -> None:
    """Run `count` turns or, with no count, until one leaves for `done`."""
    summary = _summary(m, turn, count, done)
    if not summary.depends_on_form():
        return summary.run()

    # A start such as None or an infinity is usually gone after one turn.
    def peeled() -> None:
        turn(0)
        rest = None if count is None else views.plus(count, -1)
        _summary(m, lambda index: turn(lower(views.plus(index, 1))), rest, done).run()

    starts = TRUE if count is None else apply("ge", count, 1)
    m.catch(done or peeled, lambda: m.branch(starts, peeled, lambda: None))
    return None


def _summary(m: Machine, turn: Turn, count: Node | None, done: object) -> _Summary:
    """Lists are left out of the state if they can be, since more provers take such a loop."""
    plain, with_lists = State(m.heap), State(m.heap, follows_lists=True)
    try:
        summary = _Summary(m, turn, count, done, plain)
    except Declined:
        if None not in plain.places.values():
            raise
        return _Summary(m, turn, count, done, with_lists)
    if summary.loses_a_list():
        with suppress(Declined):
            return _Summary(m, turn, count, done, with_lists)
    return summary


class _Summary:
    def __init__(
        self, m: Machine, turn: Turn, count: Node | None, done: object, state: State
    ) -> None:
        self.m, self.turn, self.count, self.done = m, turn, count, done
        self.index, self.state, self.where = ir.fresh("int", "i"), state, m.where
        self.more = TRUE if count is None else apply("lt", self.index, count)
        m.box[self.index] = Range(0) if count is None else Range(0, max(m.bounds(count)[1] - 1, 0))
        self.rehearsal = self._settled()
        end = self.rehearsal.end
        self.passes = ir.conjunction(end.path) if end else FALSE
        self.starts = {self.index: ir.const(0), **self.state.encode(m.heap)}
        if any(each.type == "ints" for each in self.starts):
            m.refuse_foreign("a list of ints that a loop changes")
        steps = self.state.encode(end.heap) if end else {}
        self.steps = {self.index: apply("add", self.index, 1), **steps}

    def _settled(self) -> Rehearsal:
        m = self.m

        def general_turn() -> None:
            m.heap.update(self.state.general())
            m.box.update(dict.fromkeys(self.state.lengths(), Range(0)))
            m.given += (self.more,)
            self.turn(self.index)

        for _ in range(MAX_LOOP_ROUNDS):
            rehearsal = m.rehearse(general_turn)
            if rehearsal.end is None or not self.state.widen(rehearsal.end.heap):
                if rehearsal.end is None and self.state.places:
                    self._decline(rehearsal.failures)
                return rehearsal
        raise Declined("the values in this loop keep changing their shape")

    def _decline(self, failures: Sequence[Failure]) -> None:
        """No general turn ends, though the first did."""
        for failure in failures:
            if failure.error is Unlifted:
                raise Declined(failure.note, failure.span)
        raise Declined("this loop is not understood")

    def loses_a_list(self) -> bool:
        """Whether following only what is appended to the lists is not enough."""
        end, failures = self.rehearsal.end, self.rehearsal.failures
        if end is None or None not in self.state.places.values():
            return False
        is_read = any(each.error is Unlifted and each.note == UNFOLLOWED for each in failures)
        variables = self.starts.keys() - {self.index}
        return is_read or self.state.loses_a_list(end.heap, variables, self.count is not None)

    def depends_on_form(self) -> bool:
        """Whether a turn asks which form a value has."""
        tags, failures = self.state.tags(), self.rehearsal.failures
        reads = [
            step for variable, step in self.steps.items() if variable not in self.state.spare()
        ]
        reads += [self.passes, *(failure.condition for failure in failures)]
        return any(not tags.isdisjoint(each.free) for each in reads)

    def run(self) -> None:
        """Go on from the end of the loop."""
        m, count = self.m, self.count
        m.trail.turnings += self.rehearsal.turnings
        if count is None:
            self._check(apply("and", m.reached, self.passes))
            last = self._until(apply("and", m.reached, self.passes))
            return self._leave(last)
        self._check(apply("and", self.more, self.passes))
        if not self.rehearsal.exits:
            return self._enter(self._after(count))
        last = self._until(apply("and", self.more, self.passes))
        if self._by_index(self.passes) and not self.rehearsal.failures:
            leaves = self._any(apply("not", self.passes))
            m.branch(leaves, partial(self._leave, last), lambda: self._enter(self._after(count)))
        else:
            leaves = apply("lt", last[self.index], count)
            m.branch(leaves, partial(self._leave, last), partial(self._enter, last))
        return None

    def _check(self, goes_on: Node) -> None:
        """Record how the loop can fail. What follows may assume that it did not."""
        m, failures = self.m, self.rehearsal.failures
        simple = self.count is not None and not self.rehearsal.exits
        simple &= len({failure.error for failure in failures}) <= 1
        if simple and self._by_index(*(failure.condition for failure in failures)):
            conditions = [self._any(failure.condition) for failure in failures]
        else:
            safe = [apply("not", failure.condition) for failure in failures]
            guard = m.reached if self.count is None else self.more
            test = ir.conjunction([guard, *safe, *ir.conjuncts(goes_on)])
            if self.count is None:
                endless = apply("not", apply("halts", self._binder(test)[1]))
                self._record(Failure(endless, Unlifted, span_of(self.where), "may never end"))
            here = [apply("and", self.more, failure.condition) for failure in failures]
            conditions = ir.substitute_all(here, self._until(test)) if here else []
        for failure, condition in zip(failures, conditions, strict=True):
            self._record(replace(failure, condition=condition))

    def _record(self, failure: Failure) -> None:
        condition = apply("and", self.m.reached, failure.condition)
        if condition is not FALSE:
            self.m.failures.append(replace(failure, condition=condition))

    def _by_index(self, *roots: Node) -> bool:
        return all(root.free & self.starts.keys() <= {self.index} for root in roots)

    def _any(self, condition: Node) -> Node:
        return ir.bind("any", [self.index], condition, self.count)

    def _leave(self, last: Values) -> None:
        """Run the last turn, which neither fails nor reaches its end."""
        m = self.m
        self._enter(last)

        def final() -> None:
            failures, turnings = len(m.failures), m.trail.turnings
            first = len(turnings)
            m.attempt(lambda: self.turn(lower(last[self.index])))
            m.failures[failures:] = [f for f in m.failures[failures:] if f.error is Unlifted]
            turnings[first:] = [replace(each, after=failures) for each in turnings[first:]]
            raise Stopped

        m.catch(self.done or final, final)

    def _enter(self, values: Values) -> None:
        self.m.where = self.where
        end = self.rehearsal.end
        if end:
            self.m.heap.update(self.state.final(end.heap, values, self.index, self._after))

    def _binder(self, test: Node, *wanted: Node) -> tuple[list[Node], Node]:
        """A loop over the variables that last, those wanted, and all that they depend on."""
        spare = self.state.spare()
        needed = {v for v in self.starts if v is not self.index and v not in spare}
        needed |= {*wanted, *(test.free & self.starts.keys())}
        needed = needed or {self.index}
        while more := {v for n in needed for v in self.steps[n].free if v in self.starts} - needed:
            needed |= more
        states = [each for each in self.starts if each in needed]
        parts = [table[each] for table in (self.steps, self.starts) for each in states]
        return states, ir.bind("loop", states, test, *parts)

    def _until(self, test: Node) -> Values:
        """Each variable's value once a test fails."""
        values, main = {}, self._binder(test)
        for variable in self.starts:
            states, loop = main if variable in main[0] else self._binder(test, variable)
            values[variable] = ir.get(loop, states.index(variable))
        return values

    def _after(self, count: Node) -> Values:
        """Each variable's value after so many whole turns."""
        if len(self.starts) == 1:
            return {self.index: count}
        values = self._until(apply("lt", self.index, count))
        for variable, start in self.starts.items():
            step = self.steps[variable]
            op, neutral = {"add": ("sum", 0), "mul": ("prod", 1)}.get(step.op, ("", None))
            if op and start.op == "const" and start.data == neutral and variable in step.args:
                term = step.args[step.args[0] is variable]
                if term.type == variable.type and self.index in term.free and self._by_index(term):
                    values[variable] = ir.bind(op, [self.index], term, count)
        return values | {self.index: count}
