"""The state of a symbolic run: one path and one heap, which fork at a branch and merge after it.

Control that leaves early (return, break, a caught exception) is set aside as an `Exit` until the
construct that it aims at takes it back. An exception that nothing catches becomes a `Failure`.
Failures are ordered, so a path need not say that the earlier ones did not happen.
"""

from __future__ import annotations

import ast
import math
import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NoReturn

from mathema import ir
from mathema.ir import FALSE, TRUE, Declined, Failure, Node, NotReal, Range, Unlifted, Value, apply
from mathema.plugin import SIZE_LIMIT, Lifting

from .budgets import FITS_IN_MEMORY, FORK_STEPS, MAX_NODES, MAX_STEPS, OPERATION_STEPS
from .classes import descends
from .source import span_of
from .trail import Trail, Turning
from .values import UNBOUND, Cell, Choice, Raised, Ref, Scope, Stream, Truth, merge, merge_contents

LARGEST_FLOAT = int(sys.float_info.max)
LARGEST_INT64 = 2**63 - 1
LARGEST_EXPONENT = math.log(sys.float_info.max)  # the last float that `exp` takes
Path = tuple[Node, ...]
Heap = dict[Any, Value]
Thunk = Callable[[], Value]
_EXACT = frozenset(["var", "item", "neg", "abs", "min", "max", "ite"])
_OVERFLOWS = frozenset(["exp", "expm1", "pow", "sinh", "cosh", "gamma", "lgamma", "library"])
_SILENT_OVERFLOWS = frozenset(
    ["add", "sub", "mul", "div", "floordiv", "sum", "prod", "get", "library"]
)
_ROUNDINGS = frozenset(["floor", "ceil", "trunc", "round", "round_to"])
_GROWING = frozenset(["ipow", "lshift", "factorial", "str.repeat"])  # with their last operand
# These say that Python has no rule for an operand, which a model that has none cannot know.
_NEVER_PREDICTED = (TypeError, AttributeError)
_TRUSTED = object()  # a key of the memo, which the lift of a constant's formula shares
_NOTES: dict[type, str] = {
    ZeroDivisionError: "divides by zero",
    ValueError: "is outside its domain",
    IndexError: "is out of range",
    NotReal: "is not a real number",
}


class Stopped(Exception):
    """No path goes on from here."""


class TooLarge(Exception):
    """The run is past a limit, so the whole lift is given up."""


@dataclass
class Exit:
    """A state that is waiting for `target` to resume it."""

    target: object
    path: Path
    heap: Heap
    value: Value


@dataclass(eq=False)
class Handler:
    """An enclosing `try`, and the target of what it catches."""

    catches: tuple[type, ...]
    takes_refusals: bool = False  # whatever a `raise` or an `assert` throws, of any class


class _Recorded(Heap):
    """A heap that notes which places are read, in every copy of it."""

    def __init__(self, heap: Heap, read: set[Any]) -> None:
        super().__init__(heap)
        self.read = read

    def __getitem__(self, place: Any) -> Value:
        self.read.add(place)
        return super().__getitem__(place)

    def copy(self) -> _Recorded:
        return _Recorded(self, self.read)


class Machine(ABC):
    """The current state, and all that has been set aside.

    Python's rules depend on each other in a circle: an operator calls a method, whose body has
    operators. The lower ones reach the higher through the abstract methods here.
    """

    def __init__(self, context: Lifting) -> None:
        self.context = context
        self.box = {each: _in_floats(each, span) for each, span in context.box.items()}
        self.path: Path = ()
        self.given: Path = ()  # the path outside the binder whose body is being run
        self.heap: Heap = {}
        self.exits: list[Exit] = []
        self.failures: list[Failure] = []
        self.handlers: tuple[Handler, ...] = ()
        self.spans: dict[Node, ir.Span] = {}
        self.run: dict[tuple[Path, Node], None] = {}  # each operation, with the path to it
        self.where: Any = None  # the syntax being run
        self.trail = Trail()
        self.steps = 0
        self.calls: list[Any] = []
        self.rehearsals = 0  # how many binders' bodies are being run
        self.foreign = False  # whether a number may be a library's scalar, such as numpy's
        self.changes_settings = False  # whether the code sets a decimal context or an error mode
        self.shifts_time = False  # whether a result is computed earlier than it is asked for
        self.stands_in = False  # whether a number is returned in place of another class's value
        self.sets_outside = False  # whether a path ended at setting an argument's private field
        self.compiled = False  # whether numba compiles the code being run
        self.remembers = False  # whether that code may answer from the state at an earlier call
        self.removals: Counter[Ref] = Counter()  # of keys from each dict, on any path
        self.memo: dict[Any, Value] = {}
        self.spellers: dict[bool, Any] = {}
        self.powers: dict[Failure, Node] = {}  # each power that may be complex, by its failure
        self.inspects_numbers = False  # whether the code asks for a number's class or parts
        self._unfollowed: tuple[type, ...] = ()
        self._bounds: dict[Node, Any] = {}
        self._seen: dict[Node, None] = {}

    @abstractmethod
    def call(self, function: Value, /, *args: Value, **kwargs: Value) -> Value:
        """The result of any call."""

    @abstractmethod
    def awaited(self, function: Value, /, *args: Value, **kwargs: Value) -> Value:
        """The result of a call that is awaited at once."""

    @abstractmethod
    def binary(self, op: str, a: Value, b: Value) -> Value:
        """An arithmetic operator or a rich comparison."""

    @abstractmethod
    def truth(self, value: Value) -> Truth:
        """What `if` makes of a value."""

    @abstractmethod
    def evaluate(self, scope: Scope, node: ast.expr) -> Value:
        """An expression's value."""

    def tick(self, steps: int = 1) -> None:
        """Count some steps."""
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooLarge(f"takes more than {MAX_STEPS:,} steps to follow")

    @property
    def size(self) -> int:
        """How many nodes have been computed."""
        return len(self._seen)

    def trust(self, sentence: str) -> None:
        """Note for the sketch something that the graph takes as given."""
        self.memo.setdefault(_TRUSTED, {})[sentence] = None

    @property
    def trusted(self) -> str:
        """All such notes."""
        return " ".join(self.memo.get(_TRUSTED, ()))

    def refuse_foreign(self, what: str) -> None:
        """Give up on something in which a library's scalars differ from Python's."""
        if self.foreign:
            raise Declined(f"{what} depends on whether a number is a library's scalar")

    def note_timing(self, changes_settings: bool = False, shifts_time: bool = False) -> None:
        """Give up once a result might be computed under other settings than Python's."""
        self.changes_settings |= changes_settings
        self.shifts_time |= shifts_time
        if self.changes_settings and self.shifts_time:
            raise Declined("a cache or a zipped generator is used beside changed settings")

    def cell(self, value: Value = UNBOUND) -> Cell:
        """A new variable."""
        cell = Cell()
        self.heap[cell] = value
        return cell

    def new(self, kind: type, contents: Value) -> Ref:
        """A new list, dict or object."""
        ref = Ref(kind)
        self.heap[ref] = contents
        return ref

    def update(self, ref: Ref, change: Callable[[Value], Value]) -> None:
        """Replace the contents of a list, dict or object by a function of them."""
        self.split(self.heap[ref], lambda old: self._put(ref, change(old)))

    def narrow(self, ref: Ref, run: Thunk) -> Value:
        """Run once for each shape that the contents of a list, dict or object may have."""

        def narrowed(contents: Value) -> Value:
            self.heap[ref] = contents
            return run()

        return self.split(self.heap[ref], narrowed)

    def _put(self, ref: Ref, contents: Value) -> None:
        self.heap[ref] = contents

    def stream(self, **parts: Any) -> Stream:
        """A new iterator. The heap says whether it has been used."""
        stream = Stream(**parts)
        stream.began = tuple(self.heap[ref] for ref in stream.watched)
        self.heap[stream] = False
        return stream

    def computed(self, root: Node) -> None:
        """Note where new nodes come from."""
        self.tick(OPERATION_STEPS)
        span, seen = span_of(self.where), self._seen
        self.run[self.path, root] = None
        if root.op in _GROWING and root.type != "real":
            self.unless_caught(root.args[-1], FITS_IN_MEMORY, OverflowError, MemoryError)
        if self.catches_overflow:
            self._refuse_overflow(root)
        if self.compiled and root.type == "int":
            self.require(
                apply("le", apply("abs", root), LARGEST_INT64), Unlifted, "may wrap around"
            )
        for each in ir.postorder([root], lambda n: n not in seen and not n.binds):
            if each not in seen:
                seen[each] = None
                if span and each.args:
                    self.spans.setdefault(each, span)
        if len(seen) > MAX_NODES:
            raise TooLarge(f"needs more than {MAX_NODES:,} operations")

    def limit(self, value: Value, most: int) -> None:
        """Note that the real run fails on a larger int, for a reason that the reals ignore."""
        number = ir.number(value)
        if number.type == "int" and max(map(abs, self.bounds(number))) > most:
            self.run[self.path, ir.library(SIZE_LIMIT, number, [ir.const(most)])] = None
            self.unless_caught(number, most, OverflowError, MemoryError)

    def converted(self, value: Value) -> None:
        """Note that a number is made a float, which an int can be too large for."""
        if ir.node(value).type == "int" and self.catches_overflow:
            self.unless_caught(value, LARGEST_FLOAT, OverflowError)

    def unless_caught(self, value: Value, most: int, *errors: type[Exception]) -> None:
        """Give up on a larger number if it raises one of these, and a handler would go on."""
        if not any(descends(error, *each.catches) for each in self.handlers for error in errors):
            return
        number = ir.number(value)
        # No length is over `sys.maxsize`, and no loop takes so many turns.
        counts: dict[Node, Any]
        counts = {n: (0, sys.maxsize) for n in ir.postorder([number]) if self.is_count(n)}
        if max(map(abs, ir.bounds(number, self.box, counts))) > most:
            fits = apply("le", apply("abs", number), most)
            self.require(fits, Unlifted, "may overflow, which is caught")

    def unless_infinity_caught(self, number: Node) -> None:
        """Give up where a float may have overflowed on its way, if a `ValueError` is handled."""
        if any(descends(ValueError, *handler.catches) for handler in self.handlers):
            for each in ir.postorder([number], lambda n: n.type == "real" and not n.binds):
                if each.type == "real" and each.op in _SILENT_OVERFLOWS:
                    self.unless_caught(each, LARGEST_FLOAT // 2, ValueError)

    def is_count(self, number: Node) -> bool:
        """Whether a number is a length, or counts the turns of a loop."""
        is_index = number.op == "var" and number.data.startswith("i#")
        context: Any = self.context
        return is_index or number.op == "str.len" or number in context.lengths

    @property
    def catches_overflow(self) -> bool:
        """Whether an `OverflowError` here would be handled."""
        return any(descends(OverflowError, *handler.catches) for handler in self.handlers)

    def _refuse_overflow(self, root: Node) -> None:
        """The reals do not overflow, so the graph cannot say what a handler of that does."""
        if root.op in _OVERFLOWS and root.type == "real":
            grows = root.op in ("exp", "expm1")
            size, limit = (root.args[0], LARGEST_EXPONENT) if grows else (apply("abs", root), 1e308)
            self.require(apply("le", size, limit), Unlifted, "may overflow, which is caught")
        if root.binds or root.op in _EXACT or root.op in ("get", "library"):
            return
        for operand in root.args if root.type == "real" else ():
            self.converted(operand)
        if root.op in _ROUNDINGS and not _is_given(root.args[0]):  # it may be infinite
            self.unless_caught(root.args[0], LARGEST_FLOAT // 2, OverflowError)

    def bounds(self, root: Node) -> tuple[Any, Any]:
        """Bounds that hold both over the reals and in floats: nothing is assumed of rounding."""
        done = self._bounds
        for each in ir.postorder([root], lambda n: n not in done and not n.binds):
            if each.type == "real" and not _keeps_order(each):
                done[each] = -math.inf, math.inf
        return ir.bounds(root, self.box, done)

    def known(self, condition: Node | bool) -> bool | None:
        """A condition's value on the current path, if that is plain to see."""
        if isinstance(condition, bool):
            return condition
        facts = self.given + self.path
        if condition in facts:
            return True
        if facts and apply("not", condition) in facts:
            return False
        low, high = self.bounds(condition)
        return bool(low) if low == high else None

    def attempt(self, run: Thunk) -> list[Exit]:
        """Run to the end, giving the state there if any path gets so far."""
        try:
            value = run()
        except Stopped:
            return []
        except Declined as declined:
            span = declined.span or span_of(self.where)
            self.failures.append(Failure(self.reached, Unlifted, span, declined.reason))
            return []
        return [Exit(None, self.path, self.heap, value)]

    @property
    def reached(self) -> Node:
        """The path as one condition."""
        return ir.conjunction(self.path)

    def branch(self, condition: Node | bool, yes: Thunk, no: Thunk) -> Value:
        """Run both sides of a condition, and go on from the two merged."""
        known = self.known(condition)
        if known is not None:
            return yes() if known else no()
        assert isinstance(condition, Node)
        return self.fork([(condition, yes), (apply("not", condition), no)])

    def fork(self, cases: Sequence[tuple[Node, Thunk]]) -> Value:
        """The same for any cases of which exactly one holds."""
        # With two cases, the second is the other side of the first.
        for condition, _ in cases[:1] if len(cases) == 2 else cases:
            self.trail.turnings.append(self._turning(condition))
        return self._run_cases(cases)

    def _turning(self, condition: Node) -> Turning:
        path, span = self.given + self.path, span_of(self.where)
        return Turning(path, condition, span, len(self.failures), summarised=self.rehearsals > 0)

    def _run_cases(self, cases: Sequence[tuple[Node, Thunk]]) -> Value:
        path, heap, where, waiting = self.path, self.heap, self.where, len(self.exits)
        ends = []
        for condition, run in cases:
            self.tick(FORK_STEPS + len(heap) // 8)  # it is copied here, and merged afterwards
            self.path, self.heap, self.where = (*path, condition), heap.copy(), where
            ends += self.attempt(run)
        self.where = where
        return self.resume(ends, path, waiting)

    def split(self, value: Value, use: Callable[[Value], Value]) -> Value:
        """Use each shape that a value may have."""
        if type(value) is not Choice:
            return use(value)
        options = [(when, each) for when, each in value.options if self.known(when) is not False]
        for when, each in options:
            if len(options) == 1 or self.known(when):
                return use(each)
        return self.fork([(when, _bind(use, each)) for when, each in options])

    def split_all(self, values: Sequence[Value], use: Callable[[list[Value]], Value]) -> Value:
        """Use each combination of shapes."""
        at = next((i for i, value in enumerate(values) if type(value) is Choice), None)
        if at is None:
            return use(list(values))
        return self.split(
            values[at], lambda one: self.split_all([*values[:at], one, *values[at + 1 :]], use)
        )

    def leave(self, target: object, value: Value = None) -> NoReturn:
        """Set the current state aside for `target`."""
        self.exits.append(Exit(target, self.path, self.heap, value))
        raise Stopped

    def take(self, target: object, since: int) -> list[Exit]:
        """Take back the states set aside for `target`."""
        recent = self.exits[since:]
        self.exits[since:] = [each for each in recent if each.target != target]
        return [each for each in recent if each.target == target]

    def catch(self, target: object, run: Thunk) -> Value:
        """Run, and go on from the end merged with every exit to `target`."""
        path, waiting = self.path, len(self.exits)
        ends = self.attempt(run)
        return self.resume(self.take(target, waiting) + ends, path, waiting)

    def resume(self, ends: list[Exit], path: Path = (), waiting: int = -1) -> Value:
        """Go on from several states that began at `path`, when `waiting` exits were set aside."""
        if not ends:
            raise Stopped
        end = join(ends)
        self.heap = end.heap
        self.path = path if len(self.exits) == waiting else end.path
        return end.value

    def fail(self, error: type[BaseException], note: str = "") -> NoReturn:
        """Raise an exception that a model expects of the values that it understands."""
        if error in _NEVER_PREDICTED:
            raise Declined(note or f"may raise {error.__name__}")
        self._raise(error, note)

    def fail_as(self, witnessed: Exception) -> NoReturn:
        """Raise what Python really raised when it was asked."""
        self._raise(type(witnessed), "")

    def _raise(self, error: type[BaseException], note: str) -> NoReturn:
        note = note or _NOTES.get(error) or f"raises {error.__name__}"
        if self.foreign and error is ZeroDivisionError:
            error = NotReal  # a library's scalar gives an infinity or nan instead
        self.throw(Raised(error, span_of(self.where), note))

    def throw(self, raised: Raised) -> NoReturn:
        """Send an exception to its handler, or record it as a failure."""
        error = raised.kind
        if error is NotReal and self.handlers:
            error = Unlifted  # Python goes on, and may raise something that is caught
        if self.compiled or issubclass(error, self._unfollowed):
            error = Unlifted
        for handler in reversed(self.handlers):
            is_refusal = handler.takes_refusals and raised.is_meant and descends(error, Exception)
            if error is not Unlifted and (is_refusal or descends(error, *handler.catches)):
                self.leave(handler, raised)
        self.failures.append(Failure(self.reached, error, raised.span, raised.note))
        raise Stopped

    def require(self, condition: Node | bool, error: type[BaseException], note: str = "") -> None:
        """Go on only where the condition holds; elsewhere `error` is raised."""
        holds = condition is TRUE or (condition is not FALSE and self.known(condition))
        if holds:
            return
        if holds is False:
            self.fail(error, note)
        assert isinstance(condition, Node)
        turning, waiting = self._turning(condition), len(self.exits)
        otherwise = apply("not", condition)
        self._run_cases([(condition, lambda: None), (otherwise, lambda: self.fail(error, note))])
        if len(self.exits) > waiting:  # a handler took it, so no failure stands for this side
            self.trail.turnings.append(turning)

    @contextmanager
    def handling(self, handlers: tuple[Handler, ...]) -> Iterator[None]:
        """Run with other handlers."""
        saved, self.handlers = self.handlers, handlers
        try:
            yield
        finally:
            self.handlers = saved

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Run code that may have been cached or compiled while the program had another state."""
        saved, self.remembers = self.remembers, True
        try:
            yield
        finally:
            self.remembers = saved

    @contextmanager
    def not_following(self, error: type[BaseException]) -> Iterator[None]:
        """Run where Python itself would act on an exception, and give up if it is raised."""
        saved, self._unfollowed = self._unfollowed, (*self._unfollowed, error)
        try:
            yield
        finally:
            self._unfollowed = saved

    @contextmanager
    def reading(self) -> Iterator[set[Any]]:
        """Run, and gather which of the variables and containers that exist now are read."""
        outer, read = self.heap, set[Any]()
        self.heap = _Recorded(outer, read)
        try:
            yield read
        finally:
            if isinstance(outer, _Recorded):
                outer.read |= read
                self.heap = _Recorded(self.heap, outer.read)
            else:
                self.heap = dict(self.heap)
            read &= {place for place in outer if type(place) is not Stream}

    @contextmanager
    def out_of_order(self) -> Iterator[None]:
        """Run code earlier than Python would, and give up wherever that could show."""
        before, first = dict(self.heap), len(self.failures)
        try:
            with self.handling(()):
                yield
        finally:
            self.failures[first:] = [replace(f, error=Unlifted) for f in self.failures[first:]]
        changed = (key for key, old in before.items() if self.heap.get(key, old) is not old)
        if any(type(key) is not Stream and before[key] is not UNBOUND for key in changed):
            raise Declined("a generator with effects runs beside another iterator")

    def checkpoint(self) -> Callable[[], None]:
        """A function that undoes everything from now on."""
        path, given, heap, where = self.path, self.given, self.heap.copy(), self.where
        exits, failures, size = len(self.exits), len(self.failures), self.size
        turnings = len(self.trail.turnings)

        def restore() -> None:
            self.path, self.given, self.heap, self.where = path, given, heap.copy(), where
            del self.exits[exits:], self.failures[failures:], self.trail.turnings[turnings:]
            while self.size > size:
                self._seen.popitem()

        return restore

    def rehearse(self, run: Thunk) -> Rehearsal:
        """What running would do, with paths that start here. The state is left as it was."""
        restore, exits, failures = self.checkpoint(), len(self.exits), len(self.failures)
        self.given, self.path = self.given + self.path, ()
        self.rehearsals += 1
        first = len(self.trail.turnings)
        try:
            ends = self.attempt(run)
            turnings = [replace(each, after=failures) for each in self.trail.turnings[first:]]
            end = ends[0] if ends else None
            return Rehearsal(end, self.exits[exits:], self.failures[failures:], turnings)
        finally:
            self.rehearsals -= 1
            restore()


@dataclass
class Rehearsal:
    """How a piece of code ends, leaves early and fails."""

    end: Exit | None
    exits: list[Exit]
    failures: list[Failure]
    turnings: list[Turning]  # for the trail, if this is the rehearsal that is used


def _bind(use: Callable[[Value], Value], value: Value) -> Thunk:
    return lambda: use(value)


def _is_given(number: Node) -> bool:
    return number.op == "var" or (number.op == "item" and number.args[0].type == "seq")


def _keeps_order(real: Node) -> bool:
    """Whether a node compares in floats as it does over the reals, if its arguments do."""
    if real.op != "const":
        return real.op in _EXACT
    return bool(abs(real.data) <= 2**53 and Fraction(repr(float(real.data))) == real.data)


def _in_floats(variable: Node, span: Range) -> Range:
    """A range widened to hold the floats that its ends round to."""
    if variable.type == "int":
        return span

    def readings(end: Any) -> list[Any]:
        rounded = ir.nearest_float(end)
        if not math.isfinite(rounded):
            return [end]
        return [end, Fraction(rounded) if abs(end) > 2**53 else Fraction(repr(rounded))]

    return Range(min(readings(span.low)), max(readings(span.high)))


def _shared(a: Path, b: Path) -> int:
    differences = (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x is not y)
    return next(differences, min(len(a), len(b)))


def join(ends: list[Exit]) -> Exit:
    """Several states as one. Those that parted last merge first, which keeps conditions short."""
    stack: list[Exit] = []
    for end in ends:
        while len(stack) > 1:
            older, newer = stack[-2].path, stack[-1].path
            if _shared(older, newer) <= _shared(newer, end.path):
                break
            stack[-2:] = [_join_two(*stack[-2:])]
        stack.append(end)
    while len(stack) > 1:
        stack[-2:] = [_join_two(*stack[-2:])]
    return stack[0]


def _join_two(a: Exit, b: Exit) -> Exit:
    shared = _shared(a.path, b.path)
    mine, theirs = a.path[shared:], b.path[shared:]
    if not mine or not theirs:  # two states never overlap, so the narrower one is never reached
        return b if mine else a
    either = apply("or", ir.conjunction(mine), ir.conjunction(theirs))
    condition = mine[0] if apply("not", mine[0]) is theirs[0] else ir.conjunction(mine)
    heap = b.heap.copy()
    for key, value in a.heap.items():
        other = heap.get(key, value)
        combine = merge_contents if type(key) is Ref else merge
        heap[key] = value if other is value else combine(condition, value, other)
    path = a.path[:shared] + (() if either is TRUE else (either,))
    return Exit(a.target, path, heap, merge(condition, a.value, b.value))
