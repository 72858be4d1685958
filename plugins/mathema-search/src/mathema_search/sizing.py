"""How large a claim's sides are on its domain, which is what the allowance's floor is a share of.

The inputs come from a generator of their own, so the size does not depend on `--seed`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from random import Random
from typing import Any

from mathema import ir
from mathema.claims import Domain, Point, Term
from mathema.ir.ops import Undecided
from mathema.plain_data import leaves, precision_of
from mathema.sandbox.calling import Interrupted, Raised, guard
from mathema.search.runs import reader_for
from mathema.semantics.allowance import DOUBLE, Allowance, is_plain_number
from mathema.semantics.cases import Case, environment
from mathema.semantics.problem import Problem
from mathema.semantics.reader import Closure, Env
from mathema.semantics.value_reader import BadResult, ConcreteReader, NoEvidence

from .floats import with_floats

POINTS, TRIES = 12, 200
SPREAD = 1000  # how far above the middle size the size of them all may be
LENGTH = 4  # of a vector
REACH = 10  # how far a range with no end is sampled
NUDGE = 1e-9  # the stand-in for rounding: large enough to measure, too small to change a branch
_NO_SIZE = (Raised, BadResult, NoEvidence, Undecided, ArithmeticError, ValueError, TypeError)
_NO_SIZE += (LookupError, AttributeError)  # type: ignore[assignment]


class Sizing:
    """Measures one problem. `admits` says whether a point meets the premises."""

    def __init__(self, problem: Problem, admits: Callable[[Point], bool]) -> None:
        self.problem, self._admits = problem, admits
        self.cases: Sequence[Case] = ()
        self._spare: list[Point] = []
        self._bits = min(
            (getattr(d, "bits", DOUBLE) for d in problem.domains.values()), default=DOUBLE
        )
        self._inner: dict[int, Callable[[Env], float]] = {}

    def remember(self, point: Point) -> None:
        """Keep a point that meets the premises, in case few draws do."""
        if len(self._spare) < POINTS:
            self._spare.append(point)

    def settle_floors(self) -> bool:
        """Give each allowance of the claim its floor; False if all had theirs."""
        unsettled = self.problem.allowances.unsettled
        sizes = [self.size(each, _is_residual(each)) for each in unsettled]
        for allowance, size in zip(unsettled, sizes, strict=True):
            allowance.settle(size, self._bits)
        unsettled.clear()
        return bool(sizes)

    def size(self, allowance: Allowance, on_the_way: bool) -> float:
        """That of the function's results in a comparison, or of the values that lead to them."""
        if self._has_only_whole_numbers():
            return 0.0
        called = [side for side in allowance.sides if _has(side, "invoke", "result")]
        # Where the values on the way cannot be seen, a residual is as large as its arguments.
        by_arguments = allowance.has_floor and _is_residual(allowance)
        size = self._largest(called or allowance.sides, on_the_way, by_arguments)
        others = [side for side in allowance.sides if side not in called]
        if on_the_way or not (called and others):
            return size
        # Results that dwarf their bound elsewhere must not excuse a miss as large as the bound.
        return min(size, self._largest(others, False, False) or size)

    def _largest(self, sides: Sequence[Term], on_the_way: bool, by_arguments: bool) -> float:
        sizes = []
        for point in self._points:
            guard.announce(point)
            try:
                with suppress(*_NO_SIZE):
                    sizes.append(max(self._at(s, point, on_the_way, by_arguments) for s in sides))
            except Interrupted:
                break
            finally:
                guard.announce(None)
        ranked = sorted(each for each in sizes if 0 < each < math.inf) or [0.0]
        # The very largest may lie beside a pole, and a few vast results say nothing of the rest.
        return min(ranked[max(len(ranked) - 2, 0)], SPREAD * ranked[(len(ranked) - 1) // 2])

    def _has_only_whole_numbers(self) -> bool:
        """Then nothing rounds, and runs on large numbers would only waste time."""
        nodes = ir.postorder([root for case in self.cases for root in case.nodes])
        is_whole = all(f.error is not ir.Unlifted for c in self.cases for f in c.model.failures)
        return bool(self.cases) and is_whole and all(each.type != "real" for each in nodes)

    @cached_property
    def _points(self) -> list[Point]:
        random, domains = Random(0), self.problem.domains
        sizes = dict.fromkeys(self.problem.dimensions, LENGTH)
        draws = (
            {name: _even_draw(domain, random, sizes) for name, domain in domains.items()}
            for _ in range(TRIES)
        )
        found: list[Point] = []
        with suppress(Interrupted):
            found += islice(filter(self._is_inside, draws), POINTS)
        return list(islice(chain(found, self._spare), POINTS))

    def _is_inside(self, point: Point) -> bool:
        inside = all(point[name] in domain for name, domain in self.problem.domains.items())
        return inside and self._admits(point)

    def _at(self, side: Term, point: Point, on_the_way: bool, by_arguments: bool) -> float:
        """A side's magnitude, or that of what cancels in it: how far nudging each step moves it."""
        calls, env = reader_for(self.problem), self.problem.environment(point)
        if self.problem.relation.kind == "after":
            env = calls.state_left_by(self.problem.relation.args[0])(env)
        is_bare = not _has(side, "add", "sub", skip="invoke")

        def inner(call: Term) -> float:
            lifted = self._lifted_size(call)(environment(self.problem, point)) if on_the_way else 0
            arguments = _magnitude(calls.log[-1].values) if by_arguments and is_bare else 0
            return arguments if math.isnan(lifted) else lifted

        reader = _NudgedReader(calls, inner)
        read = reader.value(side)
        value = read(env)
        reader.nudge = NUDGE
        moved = _distance(value, read(env))
        self._bits = min([self._bits, *(precision_of(each.original) for each in calls.log)])
        return max(_magnitude(value), moved / NUDGE)

    def _lifted_size(self, term: Term) -> Callable[[Env], float]:
        if id(term) not in self._inner:
            found = (c for case in self.cases[:1] for c in case.calls if c.term is term)
            roots = [n for c in islice(found, 1) for _, v in c.lifted.returns for n in _numbers(v)]
            self._inner[id(term)] = _size_inside(roots)
        return self._inner[id(term)]


class _NudgedReader(ConcreteReader):
    """Moves every step by `nudge` of its size. Each call is made once, on its true arguments."""

    def __init__(self, calls: ConcreteReader, inner: Callable[[Term], float]) -> None:
        super().__init__(calls.allow_complex)
        self.builders, self.is_exact, self.nudge = calls.builders, calls.is_exact, 0.0
        self._calls, self._inner, self._random = calls, inner, Random(0)

    def value(self, term: Term) -> Closure:
        if term.kind in ("name", "number", "slice", "record", "object", "string"):
            return super().value(term)
        read = self._call(term) if term.kind == "invoke" else _unsized(super().value(term))

        def nudged(env: Env) -> Any:
            value, size = read(env)
            if not self.nudge:
                return value
            return with_floats(value, lambda x: x + _step(self._random, max(abs(x), size)))

        return nudged

    def _call(self, term: Term) -> Closure:
        call, made = self._calls.value(term), dict[str, tuple[Any, float]]()

        def once(env: Env) -> tuple[Any, float]:
            key = repr([each for each in env.values() if isinstance(each, int | float)])
            if key not in made:
                made[key] = call(env), self._inner(term)
            return made[key]

        return once


def _unsized(read: Closure) -> Closure:
    return lambda env: (read(env), 0.0)


def _step(random: Random, size: float) -> float:
    return size * NUDGE * random.choice((-1, 1)) * random.uniform(0.5, 1)


def _size_inside(roots: Sequence[ir.Node]) -> Callable[[Env], float]:
    """The same measure on lifted code; nan where there is none."""
    if not roots:
        return lambda env: math.nan

    def marked(each: ir.Node) -> ir.Node:
        rounds = each.type == "real" and each.op in ir.OPS and bool(ir.OPS[each.op].run)
        return ir.library("rounding", each) if rounds else each

    random = Random(0)
    plain = ir.float_evaluator(roots)
    nudged = ir.float_evaluator(
        [ir.rewrite(root, marked) for root in roots],
        lambda value, size: value + _step(random, size) if type(value) is float else value,
    )

    def size(env: Env) -> float:
        pairs = zip(plain(env), nudged(env), strict=True)
        moves = [abs(a - b) for a, b in pairs if a is not ir.UNDEFINED and b is not ir.UNDEFINED]
        return float(max(moves, default=math.nan) / NUDGE)

    return size


def _numbers(value: Any) -> Iterator[ir.Node]:
    if isinstance(value, ir.Vector):
        yield from _numbers(value.elements() or [value.at(ir.const(0))])
    elif isinstance(value, list | tuple):
        yield from (number for each in value for number in _numbers(each))
    elif isinstance(value, ir.Node) and value.type in ("real", "int"):
        yield value


def _sizes(value: Any) -> Iterator[Any]:
    return (each for each in leaves(value) if isinstance(each, int | float | complex))


def _magnitude(value: Any) -> float:
    return float(max(map(abs, _sizes(value)), default=0))


def _distance(first: Any, second: Any) -> float:
    pairs = zip(_sizes(first), _sizes(second), strict=False)
    return float(max((abs(a - b) for a, b in pairs), default=0))


def _has(term: Term, *kinds: str, skip: str = "") -> bool:
    inside = term.kind != skip and any(_has(arg, *kinds, skip=skip) for arg in term.args)
    return term.kind in kinds or inside


def _is_residual(allowance: Allowance) -> bool:
    """Whether one side is claimed to be 0."""
    plain = (side for side in allowance.sides if is_plain_number(side))
    return any(ConcreteReader().value(side)({}) == 0 for side in plain)


def _even_draw(domain: Domain, random: Random, sizes: dict[str, int]) -> Any:
    """A value spread evenly over the range. A domain's own draws favour its extremes."""
    value, span = domain.draw(random, sizes), domain.region.range
    if domain.region.kind not in ("real", "int", "complex"):
        return value
    low, high = ir.nearest_float(span.low), ir.nearest_float(span.high)
    centre = min(max(0.0, low), high)
    reach = REACH * max(1.0, abs(centre))
    low = centre - reach if low == -math.inf else low
    high = centre + reach if high == math.inf else high

    def even(each: Any) -> Any:
        if isinstance(each, list):
            return [even(element) for element in each]
        share = random.random()
        number = low * (1 - share) + high * share
        return complex(number, even(0.0)) if isinstance(each, complex) else number

    return next(iter(domain.nearest(even(value))), value)
