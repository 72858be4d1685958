"""Calls that may recur: written out where that ends soon, and otherwise a `recursion` binder."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from mathema import ir
from mathema.ir import Declined, Failure, Node, Range, Unlifted, Value, Vector, apply

from . import functions
from .budgets import (
    MAX_CALL_DEPTH,
    MAX_RECURSION_ROUNDS,
    MAX_UNCERTAIN_CALLS,
    MAX_UNCERTAIN_DEPTH,
    SHALLOW_DEPTH,
)
from .lists import ListResult, ListShape, contents_of, is_list
from .machine import Heap, Machine, Path, Rehearsal, Stopped
from .shapes import LOST, Shape
from .values import Closure, Ref, Sifted, alternatives, lower

_STEPS = frozenset(["add", "sub", "mul", "div", "floordiv", "mod", "rshift"])
Bound = Mapping[str, Value]


@dataclass(eq=False)
class _Frame:
    """The outermost running call of a function."""

    callee: Closure
    bound: Bound
    paths: list[Path] = field(default_factory=list)  # at each level of the recursion
    uncertain_calls: int = 0
    advances: bool = False  # whether an argument counts down or up, rather than being reflected
    binder: _Binder | None = None
    obstacle: Declined | None = None


class _TooDeep(Exception):
    def __init__(self, frame: _Frame) -> None:
        self.frame = frame


def call(m: Machine, callee: Closure, bound: Bound) -> Value:
    """Run a function that is not a generator."""
    for frame in m.calls:
        if type(frame) is _Frame and _same_function(frame.callee, callee):
            return _again(m, frame, bound)
    frame, restore = _Frame(callee, bound), m.checkpoint()
    m.calls.append(frame)
    try:
        try:
            return _enter(m, frame, bound)
        except _TooDeep as error:
            if error.frame is not frame:
                raise
        restore()
        frame.obstacle = Declined("calls itself more deeply than is followed")
        if frame.advances:
            try:
                return _Binder(m, frame, bound).result()
            except Declined as declined:
                frame.obstacle = declined
                restore()
        return _enter(m, frame, bound)
    finally:
        m.calls.pop()


def _same_function(a: Closure, b: Closure) -> bool:
    same_code = a.definition is b.definition and a.scope.function is b.scope.function
    return same_code and a.scope.cells == b.scope.cells


def _enter(m: Machine, frame: _Frame, bound: Bound) -> Value:
    frame.paths.append(m.given + m.path)
    try:
        return functions.enter(m, frame.callee, bound)
    finally:
        frame.paths.pop()


def _again(m: Machine, frame: _Frame, bound: Bound) -> Value:
    if frame.binder:
        return frame.binder.again(bound)
    depth, uncertain = len(frame.paths), len({*frame.paths, m.given + m.path}) - 1
    if frame.obstacle and depth > SHALLOW_DEPTH:
        raise frame.obstacle
    frame.advances |= depth == MAX_CALL_DEPTH or (
        depth == 1 and any(map(_advances, frame.bound.values(), bound.values()))
    )
    pairs = zip(frame.bound.values(), bound.values(), strict=True)
    if depth == 1 and not frame.obstacle and any(_is_resized(m, *each) for each in pairs):
        frame.advances = True
        raise _TooDeep(frame)
    frame.uncertain_calls += bool(uncertain)
    too_many = uncertain > MAX_UNCERTAIN_DEPTH or frame.uncertain_calls > MAX_UNCERTAIN_CALLS
    if not frame.obstacle and (too_many or depth >= MAX_CALL_DEPTH):
        raise _TooDeep(frame)
    settled = all(condition.free for condition in m.given + m.path)
    if (
        not settled
        or frame.callee.scope.cells
        or any(type(each) is not int for each in bound.values())
    ):
        return _enter(m, frame, bound)
    # A function of ints alone is run once for each, or a double recursion would take for ever.
    key, before = (frame, *bound.values()), (len(m.failures), len(m.exits))
    if key in m.memo:
        return m.memo[key]
    result = _enter(m, frame, bound)
    if type(result) in (int, float) and before == (len(m.failures), len(m.exits)):
        m.memo[key] = result
    return result


def _is_resized(m: Machine, old: Value, value: Value) -> bool:
    """Whether a list of symbolic length is followed by one of another length."""
    if not is_list(old) or not is_list(value):
        return False
    before, after = (contents_of(each, m.heap) for each in (old, value))
    if type(after) is not Vector:
        return type(after) is Sifted
    return type(before) is not Vector or before.length is not after.length


def _advances(old: Value, value: Value) -> bool:
    if type(old) is type(value) is int:
        return bool(old != value)
    if value is old:
        return False
    if type(value) is not Node or value.op not in _STEPS:
        return False
    return value.type == "int" or value.op == "mod" or not value.args[1].free


class _Binder:
    """A function's body on general parameters, which are widened until its calls fit them."""

    def __init__(self, m: Machine, frame: _Frame, bound: Bound) -> None:
        self.m, self.frame, self.bound = m, frame, bound
        self.before = dict(m.heap)
        self.parameters: dict[str, Shape | ListShape] = {n: Shape(v) for n, v in bound.items()}
        self.returns: Shape | ListResult | None = None
        self.returns_argument = False  # whether the result may be a list that the call was given
        self.part = ir.fresh("int", "part")  # which number of a result with several is meant
        self.fails = self.grown = False
        self.level, self.first_failure = m.rehearsals + 1, len(m.failures)

    def result(self) -> Value:
        """The outermost call's value."""
        m = self.m
        if any(type(each) is _Frame and each.binder for each in m.calls):
            raise Declined("one recursion runs inside another")
        if any(
            issubclass(e, h.catches) for h in m.handlers for e in (OverflowError, RecursionError)
        ):
            raise Declined("a recursion runs where its overflow would be caught")
        rehearsal = self._settled()
        assert rehearsal.end and self.returns
        m.trail.turnings += rehearsal.turnings
        parts = [
            *self.returns.encode(
                _held(self.returns, rehearsal.end.value, rehearsal.end.heap)
            ).values()
        ]
        value = parts[-1]
        for position in reversed(range(len(parts) - 1)):
            value = apply(
                "ite", apply("eq", self.part, position), *map(ir.number, (parts[position], value))
            )
        variables = [v for shape in self.parameters.values() for v in shape.variables()]
        if any(each.type == "ints" for each in (*variables, value)):
            m.refuse_foreign("a recursion on a list of ints")
        variables += [self.part] * (len(parts) > 1)
        ok = _none_of(rehearsal.failures)

        def binder(position: int) -> Node:
            arguments = self._arguments(self.bound, position)
            return ir.bind("recursion", variables, value, ok, m.reached, *arguments)

        m.require(apply("halts", binder(0)), Unlifted, "may never end")
        own = [each for each in rehearsal.failures if each.error is not _Deeper]
        if own:
            first = next((each for each in own if each.error is Unlifted), own[0])
            error = first.error if len({each.error for each in own}) == 1 else Unlifted
            m.require(ir.get(binder(0), 1), error, first.note)
        return self._value([binder(position) for position in range(len(parts))], self.bound)

    def _settled(self) -> Rehearsal:
        m, before = self.m, self.before
        for _ in range(MAX_RECURSION_ROUNDS):
            general = {name: self._general(shape) for name, shape in self.parameters.items()}
            if any(each is LOST for value in general.values() for _, each in alternatives(value)):
                raise Declined("recurs on something other than numbers")
            self.grown, self.frame.binder = False, self
            try:
                with m.handling(()):
                    rehearsal = m.rehearse(lambda: functions.enter(m, self.frame.callee, general))  # noqa: B023
            finally:
                self.frame.binder = None
            end = rehearsal.end
            if end and any(end.heap.get(key, old) is not old for key, old in before.items()):
                raise Declined("a recursion changes something outside itself")
            if end and is_list(end.value) and type(self.returns) is not Shape:
                self._widen_list_result(end.value, end.heap)
            elif end and self.returns:
                self.grown |= self.returns.widen(_held(self.returns, end.value, end.heap))
            elif end:
                self.returns, self.grown = Shape(end.value), True
                self.returns.loosen(lasting=False)
            if rehearsal.failures and not self.fails:
                self.fails = self.grown = True
            if not self.grown:
                if end and self.returns and self.returns.variables():
                    return rehearsal
                break
        raise Declined("this recursion does not settle on numbers")

    def _general(self, shape: Shape | ListShape) -> Value:
        """A parameter's general value. A list among them cannot be changed."""
        if not isinstance(shape, ListShape):
            return shape.value()
        if shape.kind is None:
            raise Declined("recurs on lists that are all empty")
        self.m.box[shape.length] = Range(0)
        return shape.value()

    def _widen_list_result(self, value: Value, heap: Heap) -> None:
        if any(each in self.before for _, each in alternatives(value)):
            raise Declined("a recursion returns a list from outside itself")
        is_given = any(type(each) is not Ref for _, each in alternatives(value))
        self.grown |= self.returns is None or (is_given and not self.returns_argument)
        self.returns_argument |= is_given
        self.returns = self.returns or ListResult(contents_of(value, heap))
        self.grown |= self.returns.widen(contents_of(value, heap))

    def again(self, bound: Bound) -> Value:
        """The value of a recursive call."""
        m = self.m
        if m.rehearsals != self.level or m.handlers:
            raise Declined("calls itself inside a loop or a `try`")
        for name, shape in self.parameters.items():
            is_other_list = bound[name] is not shape.start and is_list(bound[name])
            if type(shape) is Shape and is_other_list and is_list(shape.start):
                shape = self.parameters[name] = ListShape(contents_of(shape.start, self.before))
                self.grown = True
            self.grown |= shape.widen(_held(shape, bound[name], m.heap))
        if self.returns is None or self.grown:
            raise Stopped  # this round only finds the shapes
        guard = apply("and", _none_of(m.failures[self.first_failure :]), m.reached)
        count = max(len(self.returns.variables()), 1)
        made = [ir.again(guard, *self._arguments(bound, position)) for position in range(count)]
        if self.fails:
            m.require(ir.get(made[0], 1, "bool"), _Deeper)
        return self._value(made, bound)

    def _arguments(self, bound: Bound, position: int) -> list[Node]:
        assert self.returns
        found = [
            value
            for name, shape in self.parameters.items()
            for value in shape.encode(_held(shape, bound[name], self.m.heap)).values()
        ]
        return found + [ir.const(position)] * (len(self.returns.variables()) > 1)

    def _value(self, made: list[Node], bound: Bound) -> Value:
        assert self.returns
        variables = self.returns.variables()
        types = {each.type for each in variables}
        shared: ir.Type = "real" if "real" in types else "int"

        def read(variable: Node) -> Node:
            if len(variables) == 1:
                return ir.get(made[0], 0, variable.type)
            value = ir.get(made[variables.index(variable)], 0, shared)
            if variable.type == "bool":
                return apply("ne", value, 0)
            return apply("trunc", value) if variable.type == "int" else value

        result = lower(self.returns.value(read))
        if not isinstance(self.returns, ListResult):
            return result
        if not self.returns_argument:
            return self.m.new(list, result)
        # The result may be one of these lists, so neither may change from now on.
        given = (bound[name] for name, s in self.parameters.items() if isinstance(s, ListShape))
        for each in (one for value in given for _, one in alternatives(value) if type(one) is Ref):
            self.m.heap[each] = LOST
        return result if type(result) is Vector else Vector.of([])


def _held(shape: Shape | ListShape, value: Value, heap: Heap) -> Value:
    """A value as its shape takes it."""
    return contents_of(value, heap) if isinstance(shape, ListShape) else value


class _Deeper(Exception):
    """Marks the failure of a recursive call, whatever it raised."""


def _none_of(failures: list[Failure]) -> Node:
    return ir.conjunction(apply("not", failure.condition) for failure in failures)
